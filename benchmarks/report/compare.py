"""Finds what got slower between two runs."""

from .results import Results, duration


def regressions(old: Results, new: Results, tolerance: float) -> list[str]:
    """A row counts if it lost its time, or grew by more than `tolerance` and more than its two spreads together."""
    lines = []
    for name, before in old.timed().items():
        if name not in new.rows:
            continue
        now = new.rows[name]
        noise = old.rows[name].counters.get("spread", 0) + now.counters.get("spread", 0)
        if now.seconds is None:
            lines.append(f"{name}: took {duration(before)}, but now: {now.problem}")
        elif now.seconds > before * (1 + max(tolerance, noise)):
            lines.append(f"{name}: {duration(before)} to {duration(now.seconds)}, {now.seconds / before - 1:+.0%}")
    return lines
