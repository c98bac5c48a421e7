"""Other projects get the library in every way that the manual gives."""

import json
import os
import re
import shutil
import tempfile

from tools import BUILD, CLANG, HAS_GPU, HERE, NVCC, ROOT, ScratchTest, headers, quoted

RIGHT = "target 3, edge 400\n"
KNOWN_FLAGS = {"-isystem", "-std", "-o", "-c", "-DAPERTURE_FFTW_THREADS"}
LIBRARY = f"cmake -S {quoted(ROOT)} -B library -DAPERTURE_EXAMPLES=OFF -DAPERTURE_TESTS=OFF"


class Consumers(ScratchTest):
    @classmethod
    def setUpClass(cls):
        objects = tempfile.TemporaryDirectory()
        cls.addClassCleanup(objects.cleanup)
        os.environ["OBJECTS"] = objects.name

    def check_consumer(self, options):
        """clang is the quicker without optimisation, and the README's line covers GCC."""
        compiler = f"-DCMAKE_CXX_COMPILER={CLANG}" if CLANG else ""
        options += f" -DCMAKE_CXX_COMPILER_LAUNCHER={quoted(HERE / 'compile_once')}"
        self.succeeds(f"cmake -G Ninja -S {quoted(HERE / 'consumer')} -B consumer {compiler} {options}")
        self.assertNotIn("warning", self.succeeds("cmake --build consumer"))
        self.assertEqual(self.succeeds("consumer/consumer"), RIGHT)

        (unit,) = json.loads((self.folder / "consumer/compile_commands.json").read_text())
        self.assertEqual(set(re.findall(r" (-[^\s=]+)", unit["command"])) - KNOWN_FLAGS, set())
        self.assertNotRegex(self.succeeds("ninja -C consumer -t commands"), "matio|pugixml|cufft|png|doctest")
        self.assertNotIn("CMAKE_BUILD_TYPE:STRING=Release", (self.folder / "consumer/CMakeCache.txt").read_text())
        self.succeeds("cmake --install consumer --prefix theirs")
        self.assertFalse((self.folder / "theirs").exists())

    def test_find_package_in_a_prefix_that_was_moved(self):
        self.succeeds(f"{LIBRARY} && cmake --install library --prefix installed && mv installed moved && rm -r library")
        self.check_consumer('-DFROM=package -DCMAKE_PREFIX_PATH="$PWD/moved"')

    def test_find_package_in_a_cpack_archive(self):
        self.succeeds(f"{LIBRARY} && cpack --config library/CPackConfig.cmake && rm -r library _CPack_Packages")
        self.succeeds("mkdir unpacked && tar -xf aperture-1.*.tar.gz -C unpacked --strip-components 1")
        self.check_consumer('-DFROM=package -DCMAKE_PREFIX_PATH="$PWD/unpacked"')

    def test_fetch_content_from_git(self):
        self.succeeds(
            f"mkdir origin && to=$PWD/origin && cd {quoted(ROOT)} && "
            + 'cp -r CMakeLists.txt LICENSE cmake include src "$to"'
        )
        self.succeeds(
            "cd origin && git init -qb main && git add . && git -c user.name=t -c user.email=t@invalid commit -qm all"
        )
        self.check_consumer('-DFROM=git -DWHERE="file://$PWD/origin"')

    def test_add_subdirectory(self):
        self.check_consumer(f"-DFROM=folder -DWHERE={quoted(ROOT)}")

    def build_as_the_readme_says(self, compiler):
        (line,) = re.findall(rf"^{re.escape(compiler)} .*", (ROOT / "README.md").read_text(), re.M)
        shutil.copytree(HERE / "consumer", self.folder, dirs_exist_ok=True)
        (self.folder / "aperture").symlink_to(ROOT)
        self.succeeds(line if HAS_GPU else line.replace("-arch=native", "-arch=compute_90"))
        return self.succeeds("./a.out")

    def test_plain_gcc(self):
        self.assertEqual(self.build_as_the_readme_says("g++"), RIGHT)

    def test_plain_nvcc(self):
        self.need(NVCC)
        self.assertEqual(self.build_as_the_readme_says("nvcc"), RIGHT if HAS_GPU else "no GPU\n")

    def test_extern_template_keeps_the_kernels_out_of_a_file(self):
        plans = "".join(f"EXTERN template class sar::{plan}<float, cpu>;" for plan in ("image_former", "backprojector"))
        (self.folder / "plans.hpp").write_text(f"#include <aperture/sar.hpp>\nnamespace aperture {{ {plans} }}")
        command = f"{CLANG or 'g++'} {self.include} -include plans.hpp -c"
        user = quoted(HERE / "consumer/main.cpp")
        self.all_succeed([f"{command} -fPIC -DEXTERN= -xc++ /dev/null -o plans.o", f"{command} -DEXTERN=extern {user}"])
        self.assertIn("tiled_program", self.succeeds("nm plans.o"))
        self.assertNotIn("tiled_program", self.succeeds("nm main.o"))
        self.assertEqual(self.succeeds("g++ main.o plans.o -lfftw3f -lfftw3 -pthread && ./a.out"), RIGHT)
        self.succeeds("g++ -shared plans.o -o libplans.so -lfftw3f -lfftw3")
        self.assertEqual(self.succeeds("g++ main.o -L. -lplans '-Wl,-rpath,$ORIGIN' && ./a.out"), RIGHT)

    def test_the_compiled_kernels_from_a_prefix_that_was_moved(self):
        self.succeeds(f"cmake --install {quoted(BUILD)} --component library --prefix installed && mv installed moved")
        options = '-DFROM=package -DCMAKE_PREFIX_PATH="$PWD/moved" -DTARGET=sar'
        self.succeeds(f"cmake -G Ninja -S {quoted(HERE / 'consumer')} -B consumer {options} && cmake --build consumer")
        self.assertEqual(self.succeeds("consumer/consumer"), RIGHT)
        self.assertNotRegex(
            self.succeeds("nm consumer/CMakeFiles/consumer.dir/main.cpp.o"), "tiled_program|load_spectrum"
        )

    def test_the_compiled_kernels_are_built_for_a_project_that_links_them(self):
        self.succeeds(f"cmake -G Ninja -S {quoted(HERE / 'consumer')} -B consumer -DWHERE={quoted(ROOT)} -DTARGET=sar")
        self.assertRegex(self.succeeds("ninja -C consumer -t commands"), r"-O3 .*projection_float\.cpp")

    def test_a_cpp17_project_keeps_it_in_one_library(self):
        self.need(NVCC)
        self.succeeds(f"{LIBRARY} && cmake --install library --prefix installed")
        source = quoted(ROOT / "examples/snippets/cpp17")
        self.succeeds(f'cmake -S {source} -B viewer -DCMAKE_PREFIX_PATH="$PWD/installed" && cmake --build viewer')
        self.assertRegex(self.succeeds("viewer/viewer"), r"C\+\+ 201703\n" + ("edge 36" if HAS_GPU else "no GPU"))

    def test_the_programs_run_from_a_prefix(self):
        self.succeeds(f"cmake --install {quoted(BUILD)} --component programs --prefix installed && mv installed moved")
        programs = sorted(path.name for path in (self.folder / "moved/bin").iterdir())
        self.assertEqual(" ".join(programs), "edge_detect filter_image phase_contrast refocus resize_image sar_image")
        for program in programs:
            self.assertRegex(self.succeeds(f"moved/bin/{program} --version"), r"^1\.\d+\.\d+\n")
        self.succeeds("moved/bin/sar_image --size 40x30 -o a.png && moved/bin/edge_detect a.png -o b.png")
        self.assertEqual((self.folder / "b.png").read_bytes()[16:24], bytes([0, 0, 0, 40, 0, 0, 0, 30]))

    def test_units_that_include_everything_link_as_one_program_and_as_two_shared_libraries(self):
        self.need(NVCC)
        units = quoted(HERE / "units")
        every, plain = headers(".hpp", ".cuh"), headers(".hpp")
        nvcc = (
            f"nvcc {self.include} -include {self.header_with('every.cuh', every)} -Xcompiler -fPIC -c {units}/unit.cu"
        )
        gcc = f"g++ {self.include} -include {self.header_with('plain.hpp', plain)} -c {units}/main.cpp"
        self.all_succeed([gcc, *(f"{nvcc} -DUNIT={name} -o {name}.o" for name in ("first", "second"))])
        right = "36 36 36\n" if HAS_GPU else "36 -1 -1\n"
        self.assertEqual(self.succeeds("nvcc main.o first.o second.o -o whole && ./whole"), right)
        self.succeeds("nvcc -shared first.o -o libfirst.so && nvcc -shared second.o -o libsecond.so")
        self.assertEqual(self.succeeds("g++ main.o -L. -lfirst -lsecond '-Wl,-rpath,$ORIGIN' && ./a.out"), right)
