"""Reads the study's machine code, with no GPU: each variant must use the memory that its policies name, and no default
may spill in an inner loop.

A variant is a host function whose name holds its policies. Its kernels are those that its relocations lead to.
"""

import os
import re
import shutil
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("APERTURE_BUILD_DIR", ROOT / "build"))
OBJECTS = sorted(BUILD.glob("benchmarks/CMakeFiles/study_*.dir/study/*.o"))
SEARCH = os.environ["PATH"] + ":/usr/local/cuda/bin"


def output_of(*command, given=None):
    return subprocess.run(command, input=given, env={"PATH": SEARCH}, capture_output=True, text=True, check=True).stdout


def plain_name(symbol):
    """The host's name for a kernel has an L for internal linkage, and may leave out a struct's last zeros."""
    return re.sub(r"(L[bi]0E)+(?=E)", "", symbol.replace("detailL12block_kernel", "detail12block_kernel"))


def kernels_of(path):
    """Each kernel's instructions, as (address, opcode, text)."""
    kernels = {}
    for listing in output_of("cuobjdump", "-sass", path).split("Function : ")[1:]:
        found = re.findall(r"/\*([0-9a-f]{4,})\*/\s+(@!?\w+ )?([A-Z0-9_]+)(.*?);", listing)
        kernels[plain_name(listing.split()[0])] = [
            (int(at, 16), code, text) for at, guard, code, text in found if guard != "@!PT "
        ]
    return kernels


def variants_of(path):
    """The block programs that each variant can launch, by its policies."""
    calls = defaultdict(set)
    for section in output_of("objdump", "-r", path).split("RELOCATION RECORDS FOR [")[1:]:
        if name := re.match(r"\.(?:text|data\.rel\.ro)\S*?\.(_Z\w+)", section):
            calls[name[1]] |= set(re.findall(r"_Z\w+", section))
    kernels = kernels_of(path)
    variants = {}
    roots = [name for name in calls if re.match(r"_ZN10benchmarks5study\d+(run|plan)_variant", name)]
    for root, name in zip(
        roots, output_of("c++filt", "--no-recurse-limit", given="\n".join(roots)).splitlines(), strict=True
    ):
        reached, waiting = set(), {root}
        while waiting:
            reached |= waiting
            waiting = set().union(*(calls.get(symbol, ()) for symbol in waiting)) - reached
        policies = frozenset(re.findall(r"tune::(\w+(?:<[^<>]*>)?)", name))
        launched = set(map(plain_name, reached))
        variants[policies] = {symbol: kernels[symbol] for symbol in launched & kernels.keys()}
    return variants


def inner_loops(kernel):
    """The opcodes of each loop that holds no other."""
    jumps = ((at, re.search(r"0x([0-9a-f]+)\s*$", text)) for at, code, text in kernel if code == "BRA")
    spans = [(int(target[1], 16), at) for at, target in jumps if target and int(target[1], 16) < at]
    inner = [a for a in spans if not any(a != b and a[0] <= b[0] and b[1] <= a[1] for b in spans)]
    return [[code for at, code, _ in kernel if first <= at <= last] for first, last in inner]


def distance_to_use(kernel, load):
    """How many instructions after a load of 16 bytes one of its four registers is first read."""
    first = int(re.search(r"R(\d+)", kernel[load][2])[1])
    read = re.compile(rf",.*\bR({'|'.join(str(first + i) for i in range(4))})\b")
    return next(distance for distance, (_, _, text) in enumerate(kernel[load + 1 :], 1) if read.search(text))


def main_kernels(kernels):
    """Those that the memory policy is about. A tiled backprojection also has a direct kernel to fall back on."""
    for program in ("tiled_program", "direct_program", "two_tap_program", "chain_program", "roll_program"):
        if chosen := [code for name, code in kernels.items() if program in name]:
            return chosen
    return []


def count(kernel, *codes):
    return sum(code in codes for _, code, _ in kernel)


def copies_to_shared(kernel):
    """Whether something goes from global to shared memory with no arithmetic, as a result never does."""
    loaded = set()
    for _, code, text in kernel:
        registers = re.findall(r"\bR\d+", text)
        if code == "LDGSTS" or (code == "STS" and registers and registers[-1] in loaded):
            return True
        if registers and not code.startswith(("ST", "ISETP")):
            shuffled = code in ("MOV", "PRMT", "SHF", "LOP3", "SEL") and loaded & set(registers[1:])
            (loaded.add if code == "LDG" or shuffled else loaded.discard)(registers[0])
    return False


def memory_read_by(kernel, is_backprojection):
    """Backprojection keeps other things in shared memory too, so only its busiest loop counts."""
    codes = [code for _, code, _ in kernel]
    if {"TEX", "TLD"} & set(codes):
        return "texture"
    if is_backprojection:
        busiest = max(inner_loops(kernel), key=lambda loop: loop.count("FFMA") + loop.count("DFMA"))
        return "global" if "LDG" in busiest else "shared" if "LDS" in busiest else "none"
    return "shared" if copies_to_shared(kernel) else "global"


@unittest.skipUnless(
    OBJECTS and shutil.which("cuobjdump", path=SEARCH), "it needs the benchmarks' kernels, and cuobjdump"
)
class MachineCode(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.parts = {path.parts[-3].removesuffix(".dir"): variants_of(path) for path in OBJECTS}
        for number, precision in enumerate(("float", "double")):  # Their defaults are compiled in aperture::sar.
            if variants := cls.parts.get(f"study_backprojections_{number}"):
                variants[frozenset()] = kernels_of(next(BUILD.glob(f"src/**/projection_{precision}.cu.o")))

    def each_variant(self):
        for part, variants in self.parts.items():
            self.assertIn(frozenset(), variants, f"{part} has no default")
            for policies, kernels in variants.items():
                self.assertTrue(main_kernels(kernels), f"{part} {sorted(policies)} leads to no kernel")
                yield part, policies, kernels

    def test_pixels_and_profiles_are_read_where_the_policy_says(self):
        for part, policies, kernels in self.each_variant():
            for claim in (
                match[1] for policy in policies if (match := re.fullmatch(r"(\w+)_(pixels|profiles)", policy))
            ):
                with self.subTest(part=part, policies=sorted(policies)):
                    self.assertEqual(
                        {memory_read_by(kernel, "backproj" in part) for kernel in main_kernels(kernels)}, {claim}
                    )

    def test_constant_coefficients_save_global_loads(self):
        """A resize also has a kernel for tables that are too large, so each variant's leanest one counts."""
        compared = set()
        for part, policies, kernels in self.each_variant():
            for policy in policies & {"constant_taps", "constant_pulses"}:
                if twin := self.parts[part].get(policies - {policy} | {policy.replace("constant", "global")}):
                    loads = [min(count(kernel, "LDG", "LD") for kernel in main_kernels(one)) for one in (kernels, twin)]
                    self.assertLess(*loads, f"{part} {sorted(policies)}")
                    compared.add(part)
        self.assertIn("study_stencils_0", compared)

    def test_the_lessons_quote_instructions_that_their_kernels_have(self):
        if "sm_90" not in output_of("cuobjdump", "-lelf", OBJECTS[0]):
            self.skipTest("they are an H100's")
        lessons = {"stencils": "stencils_0", "gaussian": "stencils_4", "fftshift": "shifts_0"}
        for lesson, part in (lessons | {"interpolation": "resizes_0", "backprojection": "backprojections_0"}).items():
            page = (ROOT / f"docs/lessons/{lesson}.md").read_text()
            quoted = {line.split()[0] for line in re.search("```sass\n(.*?)```", page, re.S)[1].splitlines()}
            kernels = main_kernels(self.parts[f"study_{part}"][frozenset()])
            used = {code + text.partition(" ")[0] for kernel in kernels for _, code, text in kernel}
            self.assertEqual(quoted - used, set(), lesson)

    def test_cubic_backprojection_issues_its_look_ups_ahead_of_their_use(self):
        """Two registers too few make ptxas put each load just before its use, which costs 6%."""
        if "sm_90" not in output_of("cuobjdump", "-lelf", OBJECTS[0]):
            self.skipTest("the schedule is an H100's")
        (kernel,) = (
            code
            for name, code in self.parts["study_backprojections_0"][frozenset()].items()
            if re.search(r"tiled_program.*range_modelE0E.*Li3ELb1", name)
        )
        loads = [at for at, (_, code, text) in enumerate(kernel) if code == "LDS" and text.startswith(".128")]
        look_ups = min((loads[i : i + 64] for i in range(len(loads) - 63)), key=lambda run: run[-1] - run[0])
        self.assertGreaterEqual(min(distance_to_use(kernel, at) for at in look_ups), 8)

    def test_no_default_spills_in_an_inner_loop(self):
        spills = [
            (part, name)
            for part, policies, kernels in self.each_variant()
            for name, kernel in kernels.items()
            if not policies and any({"LDL", "STL"} & set(loop) for loop in inner_loops(kernel))
        ]
        self.assertEqual(spills, [])
