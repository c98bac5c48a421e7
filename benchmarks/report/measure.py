"""Runs the benchmark program, alone and under Nsight Compute."""

import csv
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .ladders import LADDERS
from .results import SIZES, ReportError, Results, Row, from_google_benchmark

QUICK = r"-^more/|^taps/|orbit|(u8|rgb8|f16|f32)_cpu/threads:1/"

METRICS = {
    "smsp__thread_inst_executed.sum": "instructions",
    "smsp__issue_active.avg.pct_of_peak_sustained_active": "issue_percent",
    "l1tex__throughput.avg.pct_of_peak_sustained_elapsed": "l1_percent",
    "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed": "memory_percent",
    "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active": "fp64_percent",
    "gpu__time_duration.sum": "profiled_nanoseconds",
}


def pattern_for(names: list[str]) -> str:
    """Names hold no character that a regular expression would take for more than itself."""
    return f"--benchmark_filter=^({'|'.join(names)})/iterations"


def names_matching(program: Path, pattern: str) -> list[str]:
    command = [str(program), "--benchmark_list_tests", f"--benchmark_filter={pattern}"]
    listing = subprocess.run(command, capture_output=True, text=True, check=False)
    names = [line.split("/iterations:")[0] for line in listing.stdout.splitlines() if "/iterations:" in line]
    if listing.returncode == 2:
        raise ReportError(listing.stderr.strip())
    if not names:
        raise ReportError(f"there is no row for '{pattern}'. {listing.stderr.strip()}")
    return names


def own_pattern(program: Path) -> str:
    """The rows of a user's kernel, the default's at the same sizes, and the GPU's rungs of that subject's ladder."""
    listed = names_matching(program, ".")
    own = [name for name in listed if "/own/" in name]
    if not any("/default/" in name for name in listed):
        raise ReportError("the kernel is built, but there is no GPU to run it on")
    if not own:
        raise ReportError("the file enters no kernel: it needs a call of benchmarks::study::enter")
    rungs = [rung.row for ladder in LADDERS if ladder.own_row in own for rung in ladder.steps if "/large" in rung.row]
    return f"^({'|'.join([*own, *(name.replace('/own/', '/default/') for name in own), *rungs])})/iterations"


def batches_of(names: list[str]) -> Iterator[list[str]]:
    """The rows of one subject and size share their buffers, so they stay together."""

    def fixture_of(name: str) -> list[str]:
        words = name.split("/")
        return [*words[:2], words[-1]] if words[-1] in SIZES else []

    for _, group in itertools.groupby(names, fixture_of):
        rows = list(group)
        yield from (rows[first : first + 80] for first in range(0, len(rows), 80))


def hardware_of(context: dict[str, Any]) -> dict[str, str]:
    description = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", description.read_text()) if description.exists() else None
    known = {key: str(context[key]) for key in ("GPU", "CUDA", "compiler", "threads") if key in context}
    return {"date": context["date"][:10], "CPU": model[1] if model else "unknown"} | known


def measure(program: Path, pattern: str) -> tuple[int, Results]:
    """The status is 1 if a row gave a wrong result, or none. Each batch has a process, so a crash loses only that."""
    results = Results({}, {})
    failed = False
    for names in batches_of(names_matching(program, pattern)):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "rows.json"
            status = subprocess.run(
                [str(program), pattern_for(names), f"--benchmark_out={output}"], check=False
            ).returncode
            failed = failed or status != 0
            try:
                report = json.loads(output.read_text())
            except (OSError, ValueError):
                ending = signal.Signals(-status).name if status < 0 else f"status {status}"
                results.rows |= {name: Row(problem=f"its batch ended with {ending}") for name in names}
                failed = True
                continue
        results.hardware = hardware_of(report["context"])
        results.rows |= from_google_benchmark(report)
    return int(failed), results


def longest_kernels(log: str) -> list[dict[str, float]]:
    """The counters of each row's longest kernel. A kernel named row_begins comes before each row's."""
    kernels: dict[str, dict[str, float]] = {}
    rows: list[list[dict[str, float]]] = []
    for line in csv.DictReader(text for text in log.splitlines() if text.startswith('"')):
        if line["ID"] not in kernels:
            kernels[line["ID"]] = {}
            if "row_begins" in line["Kernel Name"]:
                rows.append([])
            else:
                rows[-1].append(kernels[line["ID"]])
        kernels[line["ID"]][METRICS[line["Metric Name"]]] = float(line["Metric Value"].replace(",", ""))
    return [max(row, key=lambda kernel: kernel["profiled_nanoseconds"], default={}) for row in rows]


def profile(program: Path, rows: dict[str, Row]) -> None:
    """Adds the profiler's counters to the ladders' rungs."""
    profiler = shutil.which("ncu") or shutil.which("ncu", path="/usr/local/cuda/bin")
    if not profiler:
        raise ReportError("--profile needs Nsight Compute (ncu)")
    rungs = {rung.row for ladder in LADDERS for rung in ladder.steps if "cpu" not in rung.row}
    rungs |= {ladder.own_row for ladder in LADDERS}
    names = [name for name, row in rows.items() if name in rungs and row.seconds]
    if not names:
        return
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "counters.csv"
        command = [
            profiler,
            "--profile-from-start",
            "off",
            "--csv",
            "--print-units",
            "base",
            "--log-file",
            str(log),
            "--metrics",
            ",".join(METRICS),
            str(program),
        ]
        subprocess.run([*command, pattern_for(names)], env=os.environ | {"APERTURE_PROFILE": "1"}, check=False)
        found = longest_kernels(log.read_text())
    if len(found) != len(names):
        raise ReportError(f"the profiler saw {len(found)} rows of {len(names)}; may this user read the GPU's counters?")
    for name, counters in zip(names, found, strict=True):
        rows[name].counters |= counters
