"""Runs sar_image in a scratch folder."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
except ImportError as missing:
    raise unittest.SkipTest("it needs NumPy") from missing

PROGRAM = Path(os.environ.get("APERTURE_BUILD_DIR", Path(__file__).parents[2] / "build")) / "examples/sar_image"
DEVICE = os.environ.get("APERTURE_DEVICE", "cpu")


def little_memory(mebibytes):
    """The flag for this much, beyond what the threads need."""
    return f"--memory {mebibytes + 0.6 * len(os.sched_getaffinity(0))}MiB"


def error_db(got, want):
    return 10 * np.log10(float(np.sum(abs(got - want) ** 2) / np.sum(abs(want) ** 2)) + 1e-300)


class Image:
    """An .npy that sar_image wrote, with its grid."""

    def __init__(self, path, said):
        self.pixels = np.load(path, mmap_mode="r")
        self.grid = json.loads(path.with_suffix(".json").read_text())
        self.said = said

    def at(self, x, y):
        column, row = ((np.array([x, y]) - self.grid["origin"][:2]) / self.grid["spacing"]).round(6)
        assert column % 1 == 0 and row % 1 == 0 and min(column, row) >= 0, "it is not on a pixel"
        return self.pixels[int(row), int(column)]

    def sample(self, count=150):
        """Some pixels' coordinates and values."""
        rows, columns = np.random.default_rng(1).integers(0, self.pixels.shape, (count, 2)).T
        steps = np.outer(columns, self.grid["column_step"]) + np.outer(rows, self.grid["row_step"])
        return self.grid["origin"] + steps, self.pixels[rows, columns]


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def allow_mpi(self):
        if not shutil.which("mpirun"):
            self.skipTest("it needs MPI")
        allowed = ("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe")
        os.environ |= dict.fromkeys(allowed, "1") | {"PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}

    def command(self, flags):
        return [str(PROGRAM), "--device", DEVICE, *flags.split()]

    def run_program(self, flags, launcher=()):
        done = subprocess.run(
            [*launcher, *self.command(flags)], cwd=self.folder, capture_output=True, text=True, timeout=280, check=False
        )
        if "was built without" in done.stderr:
            self.skipTest(done.stderr)
        return done.returncode, done.stdout + done.stderr

    def succeeds(self, flags, launcher=()):
        status, said = self.run_program(flags, launcher)
        self.assertEqual(status, 0, said)
        return said

    def form(self, flags, launcher=(), name="out.npy"):
        return Image(self.folder / name, self.succeeds(f"{flags} -o {name}", launcher))

    def refuses(self, flags, *words, launcher=()):
        """It fails with one line that has these words, and leaves the folder as it was."""
        before = sorted(self.folder.iterdir())
        status, said = self.run_program(f"{flags} -o refused.npy", launcher)
        lines = [line for line in said.splitlines() if line.startswith("sar_image:") and "warning" not in line]
        self.assertEqual((status, len(lines)), (1, 1), said)
        for word in words:
            self.assertIn(word, lines[0])
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def assert_near(self, got, want, share=0.005):
        self.assertLess(abs(got - want), share * abs(want), f"{got} is not {want}")
