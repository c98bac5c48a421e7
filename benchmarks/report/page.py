"""The report: one HTML file that needs no other."""

import base64
from html import escape

from . import charts, summary, tables
from .ladders import LADDERS
from .results import Results

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1a202c; max-width: 76em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2em .7em; border-bottom: 1px solid #e2e8f0; min-width: 3em }
td:first-child { white-space: nowrap } img { display: block }
img { max-width: 100% } h2 { margin-top: 2em } small { display: block; color: #4a5568 } summary { cursor: pointer }
details { margin-bottom: 2em }
"""

CEILINGS = (
    "For images the ceiling is a plain copy of as many bytes. For backprojection it is the bandwidth of shared "
    "memory, at two complex numbers each. Both were measured in this run."
)
SUMMARY = "Each default beside its fastest peer. For images the ceiling is a copy of as many bytes."
BLOCKS = (
    "Each cell of the table is the best time in that memory and block, over the default's, at the large size. "
    "Constant memory holds the coefficients, and not the pixels. "
    "A dash in a heat map is a variant with no time; the last section says why."
)


def text(tag: str, words: str) -> str:
    return f"<{tag}>{escape(words)}</{tag}>"


def table_of(table: tables.Table) -> str:
    if not table.lines:
        return ""
    head = "".join(text("th", cell) for cell in table.header)
    body = "".join(f"<tr>{''.join(text('td', cell) for cell in line)}</tr>\n" for line in table.lines)
    notes = "".join(text("small", f"[{number}] {note}") for number, note in enumerate(table.notes, 1))
    return f"<table><tr>{head}</tr>\n{body}</table>{notes}"


def picture_of(png: bytes | None, description: str) -> str:
    return (
        f'<img alt="{escape(description)}" src="data:image/png;base64,{base64.b64encode(png).decode()}">' if png else ""
    )


def section(title: str, *parts: str, introduction: str = "") -> str:
    """Nothing if every part is empty."""
    return (
        text("h2", title) + (text("p", introduction) if introduction else "") + "\n".join(parts) if any(parts) else ""
    )


def sweeps_of(results: Results, subject: str) -> str:
    table = table_of(tables.sweep_table(results, subject))
    folded = f"<details>{text('summary', f'{subject}: pixels for each thread, and coefficients')}{table}</details>"
    return picture_of(charts.block_chart(results, subject), f"Block shapes for {subject}") + (folded if table else "")


def page_of(results: Results) -> str:
    hardware = tables.Table(["", ""], [[key, str(value)] for key, value in results.hardware.items()])
    ladders = [
        text("h3", ladder.title)
        + picture_of(charts.ladder_chart(results, ladder), ladder.title)
        + table_of(tables.ladder_table(results, ladder))
        + picture_of(charts.roofline_chart(results, ladder), f"The roofline of {ladder.title}")
        + table_of(tables.counter_table(results, ladder))
        for ladder in LADDERS
        if any(rung.row in results.rows for rung in ladder.with_own(results).steps)
    ]
    sections = [
        section("Your kernel", table_of(summary.own_summary(results))),
        section("Summary", table_of(summary.default_summary(results)), introduction=SUMMARY),
        section("Whole commands", table_of(summary.command_summary(results))),
        section("Hardware", table_of(hardware)),
        section("Ladders", *ladders),
        section(
            "Share of the ceiling",
            picture_of(charts.ceiling_chart(results), "Shares of the ceiling"),
            table_of(tables.default_table(results, results.subjects())),
            introduction=CEILINGS,
        ),
        section(
            "Block shapes and memory spaces",
            table_of(tables.memory_table(results, results.subjects())),
            *(sweeps_of(results, subject) for subject in results.subjects()),
            introduction=BLOCKS,
        ),
        section("Filters: time against taps", picture_of(charts.taps_chart(results), "Time against taps")),
        section("SAR: time against size", picture_of(charts.growth_chart(results), "Time against size")),
        section("Headline rows and peers", table_of(tables.peer_table(results))),
        section("Rows with no time", table_of(tables.problem_table(results))),
    ]
    head = f'<meta charset="utf-8"><title>aperture benchmarks</title><style>{STYLE}</style>'
    body = f"<h1>aperture benchmarks</h1>\n{''.join(sections)}"
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>{body}</body></html>\n'
