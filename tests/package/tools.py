"""What the tests of the package share: compilers, a scratch folder, and the lists of headers."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = ROOT / "tests/package"
BUILD = Path(os.environ.get("APERTURE_BUILD_DIR", ROOT / "build"))
os.environ["PATH"] += ":/usr/local/cuda/bin"
NVCC = os.environ.get("APERTURE_HAS_CUDA") != "0" and shutil.which("nvcc")  # A build for the CPU compiles no CUDA.
CLANG_22 = shutil.which("clang++-22")
CLANG = CLANG_22 or shutil.which("clang++")
HAS_GPU = bool(shutil.which("nvidia-smi")) and not subprocess.run("nvidia-smi", capture_output=True).returncode
NEEDS = {"io/cphd": "pugixml.hpp", "io/detail/cphd": "pugixml.hpp", "io/detail/xml": "pugixml.hpp"} | {
    "io/sicd": "pugixml.hpp",
    "io/detail/sicd": "pugixml.hpp",
    "io/npz": "zip.h",
    "io/gotcha": "matio.h",
    "io/detail/mat": "matio.h",
    **dict.fromkeys(("io/map", "io/geotiff", "io/elevation", "io/detail/maps"), "geotiff/geotiffio.h"),
}


def clang_for_cuda():
    """None without clang 22: a distribution's usual clang may be too old to parse the toolkit's headers."""
    if not NVCC or not CLANG_22:
        return None
    cuda = Path(NVCC).resolve().parents[1]
    flags = f"-x cuda --cuda-host-only --cuda-path={cuda} -nocudalib -isystem {cuda}/include/cccl"
    return f"{CLANG_22} {flags} -Wno-unknown-cuda-version"


def headers(*suffixes):
    """Those whose optional library is here."""

    def is_here(name):
        return not subprocess.run(
            ["g++", "-E", "-xc++", "-"], input=f"#include <{name}>".encode(), capture_output=True
        ).returncode

    absent = tuple(f"aperture/{start}" for start, name in NEEDS.items() if not is_here(name))
    found = (path.relative_to(ROOT / "include") for path in (ROOT / "include").rglob("*") if path.suffix in suffixes)
    return sorted(str(path) for path in found if not str(path).startswith(absent))


def quoted(path):
    return shlex.quote(str(path))


class ScratchTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.include = f"-std=c++20 -I {quoted(ROOT / 'include')} -isystem /usr/include/geotiff"

    def need(self, *tools):
        if not all(tools):
            self.skipTest("a compiler is missing")

    def attempt(self, command):
        """Where no kernel will run, none is optimised."""
        quick = {} if HAS_GPU else {"NVCC_APPEND_FLAGS": os.environ.get("APERTURE_QUICK_NVCC", "")}
        return subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=os.environ | quick,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def succeeds(self, command):
        done = self.attempt(command)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout[-3000:]}")
        return done.stdout

    def all_succeed(self, commands):
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return list(pool.map(self.succeeds, commands))

    def header_with(self, name, included):
        (self.folder / name).write_text("".join(f"#include <{header}>\n" for header in included))
        return name
