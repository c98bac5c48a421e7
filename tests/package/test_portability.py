"""Other processors, compilers and toolkits, and the time to compile. These take too long for every change.

cd tests/package && APERTURE_OTHER_NVCC=/path/to/nvcc python3 -m unittest test_portability
"""

import os
import re
import shutil
import timeit

from tools import CLANG, HAS_GPU, HERE, NVCC, ROOT, ScratchTest, headers, quoted

RIGHT = "target 3, edge 400\n"
EVERY_MODULE = quoted(ROOT / "examples/snippets/fragments.cu")
ONCE = ROOT / "examples/snippets/compiled_once"
LINKS_SAR_GPU = "-DAPERTURE_LINKS_SAR_GPU"
LINKS_SAR = f"{LINKS_SAR_GPU} -DAPERTURE_LINKS_SAR_CPU"

CALLS = {
    "core fill": "ap::fill(gpu, image, 1);",
    "image sobel_magnitude": "ap::sobel_magnitude(gpu, image, image);",
    "image resize": "ap::resize(gpu, image, image);",
    "image gaussian_blur": "ap::gaussian_blur(gpu, image, image, {.sigma = 2});",
    "fourier fft_plan": "ap::make_fft_plan<float>(gpu, field.size()).forward(field);",
    "optics microscope": "ap::optics::make_microscope<float>(gpu, image.size(), {}).observe(image, image);",
    "sar range_compressor": "ap::sar::make_range_compressor<float>(gpu, {}).compress({field, {}});",
    "sar image_former": "ap::sar::make_image_former<float>(gpu, ap::sar::plane{}, {}).finish(field);",
}


class Portability(ScratchTest):
    def test_every_architecture_of_the_toolkit(self):
        self.need(NVCC)
        codes = [code for code in re.findall(r"sm_(\d+)", self.succeeds("nvcc --list-gpu-code")) if int(code) >= 75]
        command = f"nvcc {self.include} -Werror all-warnings --cubin {EVERY_MODULE}"
        self.all_succeed(f"{command} -arch=sm_{code} -o {code}.cubin" for code in codes)
        print("Compiled for", *codes)

    def test_another_toolkit(self):
        self.need(nvcc := os.environ.get("APERTURE_OTHER_NVCC"))
        command = f"{nvcc} {self.include} -arch=sm_80 -Werror all-warnings -Xcompiler=-Wall,-Werror"
        self.all_succeed([f"{command} -c {EVERY_MODULE}", f"{command} {quoted(HERE / 'consumer/main.cu')} -lcufft"])
        self.assertEqual(self.succeeds("./a.out"), RIGHT if HAS_GPU else "no GPU\n")

    def test_the_kernels_compiled_in_a_file_of_their_own(self):
        self.need(NVCC)
        command = f"nvcc {self.include} -arch={'native' if HAS_GPU else 'sm_90'} -Werror all-warnings -c"
        user = f"-include {quoted(ONCE / 'former.cuh')} {quoted(HERE / 'consumer/main.cu')}"
        self.all_succeed([f"{command} {quoted(ONCE / 'former.cu')}", f"{command} {user}"])
        self.assertNotIn("tiled_program", self.succeeds("nm main.o"))
        self.assertEqual(self.succeeds("nvcc main.o former.o -lcufft && ./a.out"), RIGHT if HAS_GPU else "no GPU\n")

    def test_each_header_alone_under_each_compiler(self):
        """With no standard header parsed beforehand, so that a missing one shows."""
        flags = f"{self.include} -Wall -Wextra -Werror -fsyntax-only -xc++ -"
        for compiler in {"g++", CLANG or "g++"}:
            self.all_succeed(f"echo '#include <{header}>' | {compiler} {flags}" for header in headers(".hpp"))
        self.need(NVCC)
        names = [self.header_with(f"{i}.cu", [header]) for i, header in enumerate(headers(".cuh"))]
        self.all_succeed(f"nvcc {self.include} -Werror all-warnings -c {name}" for name in names)

    def test_aarch64(self):
        """FFTW's header is the host's own, so only what needs no FFTW is linked and run."""
        self.need(shutil.which("aarch64-linux-gnu-g++"), shutil.which("qemu-aarch64"))
        command = f"aarch64-linux-gnu-g++ {self.include} -idirafter /usr/include -O2 -Wall -Wextra -Werror"
        sources = sorted((ROOT / "tests/interface").glob("*.cpp"))
        self.all_succeed(f"{command} -c {quoted(source)}" for source in sources)
        (self.folder / "none.cpp").write_text(
            'extern "C" float first() { return 1; } extern "C" float second() { return 2; }'
        )
        self.succeeds(f"{command} -static {quoted(HERE / 'units/main.cpp')} none.cpp")
        self.assertEqual(self.succeeds("qemu-aarch64 a.out"), "36 1 2\n")


class CompileTimes(ScratchTest):
    def seconds(self, name, header, call, flags=""):
        arguments = "ap::gpu gpu, ap::device_view<float> image, ap::device_view<ap::complex<float>> field"
        source = f"#include <{header}>\nnamespace ap = aperture;\nvoid f({arguments}) {{ {call} }}"
        (self.folder / "one.cu").write_text(source)
        times = timeit.repeat(
            lambda: self.succeeds(f"nvcc {self.include} -O3 -arch=sm_90 {flags} -c one.cu"), number=1, repeat=3
        )
        print(f"{name}: {min(times):.1f} s")
        return min(times)

    def test_fill_and_a_linked_former_are_within_their_bounds(self):
        self.need(NVCC)
        (self.folder / "empty.cu").write_text("")
        empty = min(
            timeit.repeat(lambda: self.succeeds("nvcc -std=c++20 -O3 -arch=sm_90 -c empty.cu"), number=1, repeat=3)
        )
        print(f"an empty file: {empty:.1f} s")
        fill = self.seconds("core fill", "aperture/core.cuh", CALLS["core fill"])
        linked = self.seconds("linked", "aperture/sar.cuh", CALLS["sar image_former"], LINKS_SAR)
        self.assertLessEqual(fill, 4 * empty)
        self.assertLessEqual(linked, 2 * fill)

    def test_one_call(self):
        self.need(NVCC)
        for name, call in CALLS.items():
            self.seconds(name, f"aperture/{name.split()[0]}.cuh", call)
        self.seconds(
            "sar image_former, linked to sar_gpu", "aperture/sar.cuh", CALLS["sar image_former"], LINKS_SAR_GPU
        )
        self.seconds("sar image_former, compiled elsewhere", ONCE / "former.cuh", CALLS["sar image_former"])
