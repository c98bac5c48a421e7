"""The ladders: from the plainest code to the default, one idea to a rung."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rung:
    idea: str
    row: str


@dataclass(frozen=True)
class Ladder:
    name: str
    title: str
    item: str
    subject: str
    rungs: tuple[Rung, ...]
    with_transfers: str


def ladder(name: str, title: str, item: str, subject: str, *rungs: tuple[str, str]) -> Ladder:
    """A rung's variant is at the large size, unless it names another or is a whole name that starts with a slash."""

    def row_of(variant: str) -> str:
        if variant.startswith("/"):
            return variant[1:]
        return f"{subject}/{variant}" + ("" if variant.endswith(("/small", "/usual")) else "/large")

    steps = tuple(Rung(idea, row_of(row)) for idea, row in rungs)
    return Ladder(name, title, item, subject, steps, row_of("with_transfers"))


LADDERS = (
    ladder(
        "backprojection",
        "Backprojection in float",
        "backprojection",
        "backproject/f32",
        ("a loop on one core", "/textbook/backproject_cpu/threads:1"),
        ("a thread for each pixel, a launch for each pulse", "per_pulse"),
        ("sums stay in registers", "global/direct"),
        ("profiles through a texture", "texture/direct"),
        ("tiles, and a polynomial for the range", "global/polynomial"),
        ("profiles in shared memory", "shared/polynomial"),
        ("phases by recurrence: the default", "default"),
    ),
    ladder(
        "fftshift",
        "fftshift of complex float",
        "element",
        "fftshift/c64",
        ("a loop on one core", "cpu_loop/usual"),
        ("a thread for each element", "textbook"),
        ("any type and pitch, with aligned stores", "global/32x8/p1"),
        ("through a texture", "texture/32x8/p1"),
        ("through shared memory", "shared/32x8/p1"),
        ("two loads in flight", "global/32x8/p2"),
        ("a wide block: the default", "default"),
    ),
    ladder(
        "stencils",
        "Sobel on bytes",
        "pixel",
        "sobel/u8",
        ("a loop on one core", "cpu_loop/usual"),
        ("the same loop on one GPU thread", "one_thread/small"),
        ("a 2-D grid", "textbook"),
        ("any taps and border, from a table", "global/32x8/p1/global_taps"),
        ("constant taps", "global/32x8/p1/constant_taps"),
        ("texture reads", "texture/32x8/p1/constant_taps"),
        ("a tile in shared memory", "shared/32x8/p1/constant_taps"),
        ("16 pixels in a row, as pairs", "shared/32x8/p16/constant_taps"),
        ("sliding down six rows", "shared/32x8/constant_taps"),
        ("taps in the instructions: the default", "default"),
    ),
    ladder(
        "interpolation",
        "Doubling an image of bytes",
        "pixel",
        "resize/u8",
        ("a loop on one core", "cpu_loop/usual"),
        ("a thread for each pixel", "textbook"),
        ("any ratio, exactly, from a block's taps", "global/32x8/p1/c1"),
        ("texture reads", "texture/32x8/p1/c1"),
        ("sliding down 16 rows", "global/32x8/p16/c1"),
        ("eight columns for each thread", "global/32x8/p64"),
        ("rows in shared memory", "shared/32x8/p64"),
        ("a taller tile: the default", "default"),
    ),
)
