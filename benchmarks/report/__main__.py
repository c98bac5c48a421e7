"""The commands behind benchmarks/run."""

import argparse
import sys
from pathlib import Path

from . import jobs, manual, measure, summary
from .compare import regressions
from .page import page_of
from .results import ReportError, Results, load, save, write_whole


def write_report(results: Results, beside: Path) -> None:
    path = beside.with_suffix(".html") if beside.suffix != ".html" else beside.with_suffix(".report.html")
    write_whole(path, page_of(results).encode())
    print(f"Report: {path}")


def run_measure(asked: argparse.Namespace) -> int:
    usual = measure.own_pattern(asked.program) if asked.kernel else measure.QUICK if asked.quick else "."
    status, results = measure.measure(asked.program, asked.filter or usual)
    own = summary.own_summary(results)
    for name, time, default, ratio, _ in own.lines:
        print(
            f"{name}: {results.rows[name].problem or time}"
            + (f", {ratio} times the default's {default}" if ratio else "")
        )
    try:
        if asked.profile:
            measure.profile(asked.program, results.rows)
    finally:
        save(results, asked.results)
        print(f"Results: {asked.results}")
        write_report(results, asked.results)
    return status


def run_jobs(asked: argparse.Namespace) -> int:
    results = load(asked.results) if asked.results.exists() else Results({}, {})
    rows = jobs.measure(asked.program, asked.filter)
    results.rows |= rows
    save(results, asked.results)
    print(f"Results: {asked.results}")
    return int(any(row.problem for row in rows.values()))


def run_report(asked: argparse.Namespace) -> int:
    write_report(load(asked.results), asked.results)
    return 0


def run_manual(asked: argparse.Namespace) -> int:
    for path in manual.update(asked.project):
        print(f"Rewrote {path}")
    return 0


def run_compare(asked: argparse.Namespace) -> int:
    old, new = load(asked.old), load(asked.new)
    shared = old.timed().keys() & new.rows.keys()
    if not shared:
        raise ReportError(f"{asked.old} and {asked.new} have no row in common")
    for part in ("GPU", "CPU"):
        if old.hardware.get(part) != new.hardware.get(part):
            print(
                f"The {part} differs: {old.hardware.get(part, 'none')} then, and {new.hardware.get(part, 'none')} now."
            )
    slower = regressions(old, new, asked.percent / 100)
    print(*slower, f"{len(slower)} of {len(shared)} rows got slower.", sep="\n")
    return 1 if slower else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/run")
    commands = parser.add_subparsers(required=True)
    measuring = commands.add_parser("measure")
    measuring.add_argument("program", type=Path)
    measuring.add_argument("--filter")
    measuring.add_argument("--quick", action="store_true")
    measuring.add_argument("--kernel", action="store_true")
    measuring.add_argument("--profile", action="store_true")
    timing = commands.add_parser("jobs")
    timing.add_argument("program", type=Path)
    timing.add_argument("--filter", default=".")
    for command, run in ((measuring, run_measure), (timing, run_jobs), (commands.add_parser("report"), run_report)):
        command.add_argument("results", type=Path)
        command.set_defaults(run=run)
    updating = commands.add_parser("manual")
    updating.add_argument("project", type=Path, nargs="?", default=Path(__file__).parents[2])
    updating.set_defaults(run=run_manual)
    comparing = commands.add_parser("compare")
    comparing.add_argument("old", type=Path)
    comparing.add_argument("new", type=Path)
    comparing.add_argument("--percent", type=float, default=5, help="how much slower a row may get (5)")
    comparing.set_defaults(run=run_compare)

    asked = parser.parse_args()
    try:
        return int(asked.run(asked))
    except (ReportError, OSError) as failure:
        print(f"benchmarks/run: {failure}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
