"""Times whole commands of sar_image, from a file in the page cache to an output that is synced to disk."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .results import ReportError, Row

WRITER = Path(__file__).parents[2] / "tests/programs/test_full_size.py"
PROMISE_DB = -75


@dataclass(frozen=True)
class Job:
    source: str
    output: str
    flags: str = ""
    device: str = "gpu"


JOBS = {
    "more/job_floor": Job("spot", ".npy", "--size 8x8"),
    "headline/job_map": Job("spot", ".tif"),
    "more/job_map_dem": Job("spot", ".tif", "--dem dem.tif"),
    "more/job_complex": Job("spot", ".npy"),
    "more/job_picture": Job("spot", ".png"),
    "more/job_map_cpu": Job("spot", ".tif", device="cpu"),
    "more/job_bistatic": Job("bistatic", ".tif"),
    "more/job_stripmap": Job("strip", ".tif"),
}


def write_hills(path: Path) -> None:
    """Of 150 m, at one second of arc."""
    import numpy as np
    import tifffile

    north, east = np.indices((721, 721)) * 30.0
    geographic = (1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1, 2048, 0, 1, 4326)
    tags: Any = [
        (33550, "d", 3, (1 / 3600, 1 / 3600, 0)),
        (33922, "d", 6, (0, 0, 0, 11.5, 48.2, 0)),
        (34735, "H", len(geographic), geographic),
    ]
    tifffile.imwrite(path, (520 + 150 * np.sin(north / 700) * np.cos(east / 900)).astype("f4"), extratags=tags)


def some_rows_of(path: Path) -> Any:
    """Every seventh, which shares no factor with a tile's height."""
    import numpy as np
    import tifffile
    from PIL import Image

    if path.suffix == ".png":
        Image.MAX_IMAGE_PIXELS = None
        return np.asarray(Image.open(path))[::7].astype(float)
    return np.array((np.load(path, mmap_mode="r") if path.suffix == ".npy" else tifffile.imread(path))[::7])


def check(found: Path, direct: Path) -> dict[str, float]:
    """Against the direct method. A picture may differ by one grey."""
    import numpy as np

    got, want = some_rows_of(found), some_rows_of(direct)
    if not np.array_equal(np.isnan(got), np.isnan(want)):
        raise ReportError("its no-data pixels are not the direct method's")
    miss = np.nan_to_num(abs(got - want)).astype(float)
    if found.suffix == ".png":
        if np.mean(miss > 1) > 1e-4:
            raise ReportError("its greys are not the direct method's")
        return {}
    error_db = float(10 * np.log10(max((miss**2).sum() / np.nansum(abs(want).astype(float) ** 2), 1e-30)))
    if error_db > PROMISE_DB:
        raise ReportError(f"it errs by {error_db:.1f} dB")
    return {"error_db": round(error_db, 2)}


def time_job(program: Path, job: Job, folder: Path) -> Row:
    def run(output: Path, flags: str) -> tuple[float, str]:
        output.unlink(missing_ok=True)
        os.sync()
        start = time.monotonic()
        command = [str(program), "in.cphd", *f"{job.flags} {flags} --timings -o {output.name}".split()]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise ReportError(done.stderr.strip())
        return time.monotonic() - start, done.stdout

    found, direct = folder / f"out{job.output}", folder / f"direct{job.output}"
    runs = [run(found, f"--device {job.device}")]
    while len(runs) < 3 and runs[0][0] < 10:
        runs.append(run(found, f"--device {job.device}"))
    print(runs[-1][1], flush=True)
    direct_seconds = run(direct, "--method direct")[0]
    counters = check(found, direct) | {"direct_seconds": round(direct_seconds, 2)}
    counters |= zip(("host_mib", "gpu_mib"), map(float, re.findall(r"(\d+) MiB", runs[-1][1])), strict=False)
    found.unlink()
    direct.unlink()
    return Row(float(f"{statistics.median(seconds for seconds, _ in runs):.4g}"), counters)


def measure(program: Path, pattern: str) -> dict[str, Row]:
    """It needs 5 GB in the folder for temporary files."""
    chosen = {name: job for name, job in JOBS.items() if re.search(pattern, name)}
    if not chosen:
        raise ReportError(f"there is no job for '{pattern}'")
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, written = Path(scratch), ""
        write_hills(folder / "dem.tif")
        for name, job in chosen.items():
            if job.source != written:
                subprocess.run([sys.executable, "-B", str(WRITER), job.source, str(folder / "in.cphd")], check=True)
                written = job.source
            try:
                rows[name] = time_job(program.resolve(), job, folder)
            except ReportError as failure:
                rows[name] = Row(problem=str(failure))
            print(name, rows[name], flush=True)
    return rows
