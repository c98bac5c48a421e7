"""The headers, the public names, the compiler's messages, and the code that the manual quotes."""

import re
import shlex

from public_names import public_names
from tools import CLANG_22, HERE, NVCC, ROOT, ScratchTest, clang_for_cuda, headers, quoted

STANDARD = ROOT / "tests/support/standard_headers.hpp"
STRICT = "-Wall -Wextra -Werror -fsyntax-only"
CUDA = r"\.cuh|/cuda[/_]"

# The library's own parts call these members. docs/using.md says that they are not promised.
OF_STAGES = {"bind", "is_linear", "is_stage", "result", "stages"}
NOT_PROMISED = OF_STAGES | {"has", "has_only", "value_or", "affine", "ref", "texture_ref"}

DEVICE_LAMBDA = """
#include <aperture/core.cuh>
#include <aperture/image/pointwise.hpp>
using namespace aperture;
void f(device_view<float> x) {
  apply(gpu{}, x, x, stage::transform{[] __device__(float v) { return 2 * v; }} | stage::normalize{});
}
"""


class Headers(ScratchTest):
    def as_modules(self, compiler, folder, names):
        """A command that parses each header once. As a module of its own, each sees only what it includes."""
        parts = "".join(f'module part{i} {{ header "{folder / name}" export * }}\n' for i, name in enumerate(names))
        (self.folder / "parts.modulemap").write_text(f"module whole {{ {parts} }}")
        modules = "-fmodule-map-file=parts.modulemap -fmodule-name=whole -Xclang -fmodules-local-submodule-visibility"
        source = self.header_with("all.cpp", names)
        return f"{compiler} {self.include} -I {quoted(folder)} -include {quoted(STANDARD)} {modules} {STRICT} {source}"

    def test_a_missing_include_is_found(self):
        self.need(CLANG_22)
        (self.folder / "first.hpp").write_text("struct pulse {};")
        (self.folder / "second.hpp").write_text("inline pulse sent;")
        said = self.attempt(self.as_modules(CLANG_22, self.folder, ["first.hpp", "second.hpp"])).stdout
        self.assertRegex(said, "second.hpp.* error: .*pulse")

    def test_each_hpp_includes_what_it_uses(self):
        self.need(CLANG_22)
        self.assertNotRegex(self.succeeds(self.as_modules(f"{CLANG_22} -H", ROOT / "include", headers(".hpp"))), CUDA)

    def test_each_cuh_includes_what_it_uses(self):
        self.need(clang_for_cuda())
        self.succeeds(self.as_modules(clang_for_cuda(), ROOT / "include", headers(".hpp", ".cuh")))

    def test_every_hpp_under_gcc(self):
        source = self.header_with("all.cpp", headers(".hpp"))
        self.assertNotRegex(self.succeeds(f"g++ {self.include} -H {STRICT} {source}"), CUDA)


class Names(ScratchTest):
    def test_the_interface_test_uses_every_public_name(self):
        self.need(clang_for_cuda())
        source = self.header_with("all.cu", headers(".hpp", ".cuh"))
        names = public_names([*clang_for_cuda().split(), *shlex.split(self.include), self.folder / source])
        self.assertIn("aperture::sar::image_former::finish", names)
        code = "".join(path.read_text() for path in (ROOT / "tests/interface").iterdir())
        used = set(re.findall(r"\w+", re.sub(r"//.*", "", code)))
        names = {name for name in names if NOT_PROMISED.isdisjoint(name.split("::"))}
        self.assertEqual(sorted(name for name in names if name.split("::")[-1] not in used), [])

    def test_the_version_is_stated_alike(self):
        numbers = re.findall(r"VERSION_\w+ (\d+)", (ROOT / "include/aperture/core/version.hpp").read_text())
        self.assertIn(f"VERSION {'.'.join(numbers)} ", (ROOT / "CMakeLists.txt").read_text())

    def test_a_wrong_pixel_type_or_memory_gives_one_short_error(self):
        modules = self.header_with("modules.hpp", [f"aperture/{name}.hpp" for name in ("image", "optics", "sar")])
        self.succeeds(f"g++ {self.include} {modules}")  # Precompiled, they are parsed only once.
        command = f"g++ {self.include} -include {modules} -fsyntax-only {quoted(HERE / 'misuse.cpp')}"
        self.succeeds(f"{command} -DMISUSE=0")
        cases = re.findall(r"MISUSE == (\d+) +// (.*)", (HERE / "misuse.cpp").read_text())
        self.assertGreater(len(cases), 10)
        for number, words in cases:
            said = self.attempt(f"{command} -DMISUSE={number}").stdout
            errors = re.findall("error: .*", said)
            self.assertTrue(len(errors) == 1 and words in errors[0] and said.count("\n") < 30, said)

    def test_a_device_lambda_amid_a_chain_is_explained(self):
        self.need(NVCC)
        (self.folder / "lambda.cu").write_text(DEVICE_LAMBDA)
        said = self.attempt(f"nvcc {self.include} --extended-lambda -c lambda.cu").stdout
        self.assertIn("must be `__host__ __device__`", re.findall("error.*", said)[0])


class Manual(ScratchTest):
    def test_its_code_is_quoted_from_the_snippets_or_the_file_that_it_links(self):
        """Part by part, whatever the spaces. A blank line or `// ...` ends a part."""
        snippets = "".join(path.read_text() for path in (ROOT / "examples/snippets").rglob("*") if path.is_file())
        for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
            for link, block in re.findall(r"(?:\]\((\S+\.[ch]\w+)\):\n\n)?```cpp\n(.*?)```", page.read_text(), re.S):
                source = "".join(((page.parent / link).read_text() if link else snippets).split())
                for part in re.split(r"\n\n|// \.\.\.\n", block):
                    self.assertTrue("".join(part.split()) in source, f"{page.name}: {part}")

    def test_its_links_lead_somewhere(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
            for file, heading in re.findall(
                r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
            ):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page.name}: {file}")
                if heading:
                    titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                    anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
                    self.assertIn(heading, anchors, page.name)
