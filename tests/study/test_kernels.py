"""The plain kernels that a student copies: nvcc takes them, and on the CPU they give SciPy's and NumPy's results."""

import ctypes
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    from scipy import ndimage
except ImportError as missing:
    raise unittest.SkipTest("it needs SciPy") from missing

ROOT = Path(__file__).parents[2]
NVCC = os.environ.get("APERTURE_HAS_CUDA") != "0" and shutil.which(
    "nvcc", path=os.environ["PATH"] + ":/usr/local/cuda/bin"
)


class Problem(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_void_p) for name in ("profiles", "antennas")),
        *((name, ctypes.c_int) for name in ("pulses", "bins", "side")),
        *((name, ctypes.c_double) for name in ("corner", "spacing", "first_bin", "bin_spacing", "reference", "cycles")),
    ]


@unittest.skipUnless(NVCC, "it needs nvcc")
class Kernels(unittest.TestCase):
    def built(self, name):
        scratch = tempfile.TemporaryDirectory(prefix="é ")
        self.addCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        source = shutil.copy(ROOT / f"benchmarks/study/kernels/{name}.cu", folder / "mine.cu")
        strict = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror", "--default-stream=per-thread"]
        subprocess.run([NVCC, "-std=c++20", "-I", ROOT, *strict, "-c", "mine.cu"], cwd=folder, check=True)

        plain = re.sub(r"(\S+)<<<(.*)>>>(\(.*\));", r"emulate(\2, [&] { \1\3; });", source.read_text())
        (folder / "plain.cpp").write_text(f'#include "tests/study/emulated_cuda.cpp"\n{plain}')
        includes = ["-I", ROOT, "-isystem", Path(NVCC).resolve().parents[1] / "include"]
        flags = ["-std=c++20", "-shared", "-fPIC", "-fno-gnu-unique", "plain.cpp", "-o", "plain.so"]
        subprocess.run(["g++", *includes, *flags], cwd=folder, check=True)
        return ctypes.CDLL(str(folder / "plain.so"))

    def filtered(self, name, image):
        output = np.zeros_like(image)
        self.built(name).on_images(image.ctypes, output.ctypes, *image.shape[::-1])
        return output

    def test_sobel(self):
        image = np.random.default_rng(1).integers(0, 96, (37, 70), np.uint8)
        want = sum(abs(ndimage.sobel(image.astype(int), axis, mode="nearest")) for axis in (0, 1))
        np.testing.assert_array_equal(self.filtered("sobel", image), want.clip(0, 255))

    def test_both_gaussians(self):
        image = np.random.default_rng(2).integers(0, 256, (37, 70), np.uint8)
        weights = np.exp(-(np.arange(-15, 16) ** 2) / 50)
        taps = np.diff(np.round(256 * weights.cumsum() / weights.sum()), prepend=0)  # Each passes its error on.
        want = ndimage.correlate(image.astype(float), np.outer(taps, taps), mode="nearest")
        for name in ("gaussian", "separable"):
            np.testing.assert_array_equal(self.filtered(name, image), (want + 32768) // 65536)

    def test_backprojection(self):
        profiles = np.random.default_rng(3).normal(size=(9, 400)).astype(np.float32).view(np.complex64)
        antennas = np.column_stack([np.full(9, 7000.0), np.linspace(-200, 200, 9), np.full(9, 7141.4)])
        image = np.zeros((41, 41), np.complex64)
        problem = Problem(profiles.ctypes.data, antennas.ctypes.data, 9, 200, 41, -4, 0.2, 9994, 0.0625, 1e4, 64.04)
        self.built("backprojection").on_pulses(ctypes.byref(problem), image.ctypes)

        y, x = -4 + 0.2 * np.mgrid[:41, :41]
        want = 0
        for profile, at in zip(profiles, antennas, strict=True):
            ranges = np.sqrt((x - at[0]) ** 2 + (y - at[1]) ** 2 + at[2] ** 2)
            echo = np.interp(ranges, 9994 + 0.0625 * np.arange(200), profile)
            want += echo * np.exp(2j * np.pi * 64.04 * (ranges - 1e4))
        self.assertLess(abs(image - want).max(), 1e-5 * abs(want).max())
