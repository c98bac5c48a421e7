"""What the report opens with: the defaults beside their peers and ceilings, and the whole commands."""

import re

from .results import Results, duration, figure
from .tables import PEERS, Table, percent


def share_of_ceiling(results: Results, work: str) -> float | None:
    """Of a copy of as many bytes: one that was timed for this work, or else the largest."""
    row = results.rows[f"headline/{work}"]
    times = results.timed()
    if f"ceiling/{work}" in times:
        return times[f"ceiling/{work}"] / times[f"headline/{work}"]
    if "bytes_per_second" in row.counters and "ceiling/copy_f32" in times:
        return row.counters["bytes_per_second"] / results.rows["ceiling/copy_f32"].counters["bytes_per_second"]
    if work == "backproject_air" and "backproject/f32/default/large" in times:  # The study has the same scene.
        twin = "backproject/f32/default/large"
        return results.rows[twin].counters["share_of_ceiling"] * times[twin] / times[f"headline/{work}"]
    return None


def default_summary(results: Results) -> Table:
    """The GPU's headlines, or in a run with none, the CPU's."""
    times = results.timed()
    works = [name.removeprefix("headline/") for name in times if re.match("headline/(?!job_)", name)]
    table = Table(["work", "aperture", "its fastest peer", "the peer's time", "over aperture's", "of the ceiling"])
    for work in [work for work in works if "_cpu" not in work] or works:
        own = times[f"headline/{work}"]
        keys = [key for key in ("npp", "opencv", "cufft", "textbook") if f"{key}/{work}" in times]
        peer = min(((times[f"{key}/{work}"], PEERS[key]) for key in keys), default=None)
        beside = [peer[1], duration(peer[0]), f"{figure(peer[0] / own)}x"] if peer else ["", "", ""]
        share = None if "_cpu" in work else share_of_ceiling(results, work)
        table.lines.append([work, duration(own), *beside, percent(share)])
    return table


def command_summary(results: Results) -> Table:
    table = Table(["sar_image", "from start to exit", "error", "with the direct method", "host memory", "GPU memory"])
    for name, seconds in results.timed().items():
        if job := re.fullmatch(r"\w+/job_(\w+)", name):
            counters = results.rows[name].counters
            error = counters.get("error_db", -300)
            table.lines.append(
                [
                    job[1],
                    duration(seconds),
                    f"{error:.0f} dB" if error > -300 else "",
                    duration(counters["direct_seconds"]) if "direct_seconds" in counters else "",
                    *(f"{counters[key]:,.0f} MiB" if key in counters else "" for key in ("host_mib", "gpu_mib")),
                ]
            )
    return table


def own_summary(results: Results) -> Table:
    """A kernel that `benchmarks/run --kernel` added."""
    table = Table(["your kernel", "time", "the default", "yours over the default's", "of the ceiling"])
    for name, row in results.rows.items():
        if "/own/" not in name:
            continue
        default = results.timed().get(name.replace("/own/", "/default/"))
        if row.seconds is None:
            table.lines.append([name, table.empty_cell(row.problem), "", "", ""])
        else:
            beside = [duration(default), figure(row.seconds / default)] if default else ["", ""]
            table.lines.append([name, duration(row.seconds), *beside, percent(row.counters.get("share_of_ceiling"))])
    return table
