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
RECORDED = "--sample-rate 7.2e8 --carrier 9.6e9 --first-delay 4e-3 --chirp-rate 3e14 --pulse-length 2e-6"
SQUARE = "--center 0,0 --size 8192x8192 --spacing 0.2"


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
    "more/job_echoes": Job("echoes", ".npy", f"{RECORDED} {SQUARE}"),
    "more/job_echo_spectra": Job("spectra", ".npy", SQUARE),
}


def write_arrays(kind: str, folder: Path) -> None:
    """Noise as 8,192 echoes of 10,240 samples, or as many frequency samples as the matched filter makes of those."""
    import numpy as np

    folder.mkdir(exist_ok=True)
    light, pulses, length = 299792458, 8192, 12500
    middle = light / 2 * (4e-3 + 4400 / 7.2e8)
    azimuth = np.linspace(-0.025, 0.025, pulses)
    np.save(folder / "positions.npy", middle * np.c_[0.8 * np.cos(azimuth), 0.8 * np.sin(azimuth), 0.6 + 0 * azimuth])
    hertz = 9.6e9 + np.arange(-5208, 5209) * 7.2e8 / length
    width = 10240 if kind == "echoes" else len(hertz)
    noise = np.random.default_rng(1).random((pulses, 2 * width), np.float32) - np.float32(0.5)
    np.save(folder / ("echoes.npy" if kind == "echoes" else "samples.npy"), noise.view(np.complex64))
    if kind == "spectra":
        np.save(folder / "frequencies.npy", hertz)
        np.save(folder / "reference_ranges.npy", np.full(pulses, middle))


def write_source(kind: str, folder: Path) -> str:
    """Returns the input's name."""
    if kind in ("echoes", "spectra"):
        write_arrays(kind, folder / kind)
        return kind
    subprocess.run([sys.executable, "-B", str(WRITER), kind, str(folder / "in.cphd")], check=True)
    return "in.cphd"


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


def time_job(program: Path, job: Job, folder: Path, source: str) -> Row:
    def run(output: Path, flags: str) -> tuple[float, str]:
        output.unlink(missing_ok=True)
        os.sync()
        start = time.monotonic()
        command = [str(program), source, *f"{job.flags} {flags} --timings -o {output.name}".split()]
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
    counters = check(found, direct)
    if job.device != "cpu":  # The reference is formed on the GPU, so its time says nothing of the CPU.
        counters["direct_seconds"] = round(direct_seconds, 2)
    counters |= zip(("host_mib", "gpu_mib"), map(float, re.findall(r"(\d+) MiB", runs[-1][1])), strict=False)
    found.unlink()
    direct.unlink()
    return Row(float(f"{statistics.median(seconds for seconds, _ in runs):.4g}"), counters)


def measure(program: Path, pattern: str) -> dict[str, Row]:
    """It needs 6 GB in the folder for temporary files."""
    chosen = {name: job for name, job in JOBS.items() if re.search(pattern, name)}
    if not chosen:
        raise ReportError(f"there is no job for '{pattern}'")
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, written, source = Path(scratch), "", ""
        write_hills(folder / "dem.tif")
        for name, job in chosen.items():
            if job.source != written:
                written, source = job.source, write_source(job.source, folder)
            try:
                rows[name] = time_job(program.resolve(), job, folder, source)
            except ReportError as failure:
                rows[name] = Row(problem=str(failure))
            print(name, rows[name], flush=True)
    return rows
