"""Charts as PNG files in memory."""

import io
import math
import re

from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .ladders import Ladder
from .results import SIZES, Results, figure
from .tables import MEMORIES, model_suffix, variants_of

BLUE, ORANGE, GREY = "#2b6cb0", "#dd6b20", "#a0aec0"


def png_of(chart: Figure) -> bytes:
    content = io.BytesIO()
    chart.savefig(content, format="png", dpi=90, metadata={"Software": None})
    return content.getvalue()


def draw_bars(axes: Axes, names: list[str], values: list[float], colours: list[str], unit: str = "") -> None:
    bars = axes.barh(range(len(names)), values, color=colours)
    axes.bar_label(bars, [figure(value) + unit for value in values], padding=3)
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.margins(x=0.12, y=0.02)
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)


def ladder_chart(results: Results, ladder: Ladder) -> bytes | None:
    rungs = [rung for rung in ladder.rungs if rung.row in results.timed()]
    if len(rungs) < 2:
        return None
    rates = [results.rows[rung.row].counters["items_per_second"] / 1e9 for rung in rungs]
    chart = Figure(figsize=(9, 1.2 + 0.34 * len(rungs)), layout="constrained")
    axes = chart.subplots()
    axes.set_xscale("log")
    colours = [ORANGE if rate < max(rates[: place + 1]) * 0.98 else BLUE for place, rate in enumerate(rates)]
    draw_bars(axes, [rung.idea for rung in rungs], rates, colours)
    axes.set_xlabel(f"10⁹ {ladder.item}s a second; orange is slower than an earlier rung")
    axes.set_title(ladder.title, loc="left")
    return png_of(chart)


def block_times(results: Results, subject: str, memory: str, size: str) -> dict[tuple[int, int], float | None]:
    pattern = rf"{re.escape(subject)}/{memory}/(\d+)x(\d+){model_suffix(results, subject)}/{size}"
    return {
        (int(match[1]), int(match[2])): row.seconds
        for name, row in results.rows.items()
        if (match := re.fullmatch(pattern, name))
    }


def draw_blocks(axes: Axes, times: dict[tuple[int, int], float | None], best: float) -> None:
    widths = sorted({width for width, _ in times})
    heights = sorted({height for _, height in times})
    ratios = [[(times.get((width, height)) or math.nan) / best for width in widths] for height in heights]
    axes.imshow(ratios, cmap="YlOrRd", norm=LogNorm(1, 8), aspect="auto")
    for y, line in enumerate(ratios):
        for x, ratio in enumerate(line):
            axes.text(
                x,
                y,
                "–" if math.isnan(ratio) else figure(ratio),
                ha="center",
                va="center",
                color="white" if ratio > 3.5 else "black",
            )
    axes.set_xticks(range(len(widths)), [str(width) for width in widths])
    axes.set_yticks(range(len(heights)), [str(height) for height in heights])


def block_chart(results: Results, subject: str) -> bytes | None:
    """Each cell is a block's time over the best of any variant at that size."""
    memories = [
        memory for memory in MEMORIES if any(len(block_times(results, subject, memory, size)) > 1 for size in SIZES)
    ]
    if not memories:
        return None
    chart = Figure(figsize=(9, 0.8 + 1.5 * len(memories)), layout="constrained")
    grid = chart.subplots(len(memories), len(SIZES), squeeze=False)
    for line, memory in zip(grid, memories, strict=True):
        for axes, size in zip(line, SIZES, strict=True):
            axes.set_title(f"{memory}, {size}", fontsize=10)
            if times := block_times(results, subject, memory, size):
                draw_blocks(axes, times, min(variants_of(results, subject, size).values(), default=1))
            else:
                axes.set_axis_off()
    chart.suptitle(f"{subject}: time over the best variant's", x=0.01, ha="left")
    chart.supxlabel("the block's width", fontsize=10)
    chart.supylabel("height", fontsize=10)
    return png_of(chart)


def growth_chart(results: Results) -> bytes | None:
    """Time against size, for each processor that has rows."""
    lines = {"direct_cubic": ("direct", ORANGE), "factorized": ("factorised", BLUE), "autofocus": ("autofocus", GREY)}

    def times_of(row: str) -> dict[int, float]:
        found = ((re.fullmatch(rf"more/{row}/(\d+)", name), seconds) for name, seconds in results.timed().items())
        return dict(sorted((int(match[1]), 1e3 * seconds) for match, seconds in found if match))

    panels = {title: suffix for title, suffix in (("GPU", ""), ("CPU", "_cpu")) if times_of(f"factorized{suffix}")}
    if not panels:
        return None
    chart = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (title, suffix) in zip(chart.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for row, (label, colour) in lines.items():
            times = times_of(row + suffix)
            axes.loglog(list(times), list(times.values()), "o-", color=colour, label=label)
        sides = list(times_of(f"factorized{suffix}"))
        axes.set_xticks(sides, [str(side) for side in sides])
        axes.set_xticks([], minor=True)
        axes.set(xlabel="pixels to a side; the pulses grow with them", ylabel="ms")
        axes.set_title(title, loc="left")
        axes.legend(frameon=False)
    return png_of(chart)


def taps_chart(results: Results) -> bytes | None:
    """A Gaussian's time against its size, for each pixel type."""
    lines = {"u8": ("bytes", BLUE), "rgb8": ("RGB bytes", GREY), "f32": ("float", ORANGE)}
    chart = Figure(figsize=(9, 3.6), layout="constrained")
    axes = chart.subplots()
    for pixel, (label, colour) in lines.items():
        found = ((re.fullmatch(rf"taps/gaussian(\d+)_{pixel}", name), time) for name, time in results.timed().items())
        if times := dict(sorted((int(match[1]), 1e6 * time) for match, time in found if match)):
            axes.plot(list(times), list(times.values()), "o-", markersize=3, color=colour, label=label)
    if not axes.lines:
        return None
    axes.set(xlabel="taps on each axis", ylabel="µs", ylim=0)
    axes.set_title("gaussian_blur of 8192 x 8192 pixels", loc="left")
    axes.legend(frameon=False)
    return png_of(chart)


def ceiling_chart(results: Results) -> bytes | None:
    names = [
        f"{subject}/default/large" for subject in results.subjects() if f"{subject}/default/large" in results.timed()
    ]
    if not names:
        return None
    chart = Figure(figsize=(9, 1.2 + 0.3 * len(names)), layout="constrained")
    axes = chart.subplots()
    shares = [100 * results.rows[name].counters["share_of_ceiling"] for name in names]
    draw_bars(axes, [name.removesuffix("/default/large") for name in names], shares, [BLUE] * len(names), "%")
    axes.axvline(100, color=GREY, zorder=0)
    axes.set_title("The default tunings at the large size, as a share of the ceiling", loc="left")
    return png_of(chart)
