"""Numbers with readable units, and tables as text, Markdown and CSV. Names from files stay text in each."""

import csv
import io
import re
import unicodedata
from functools import lru_cache
from typing import Iterable

from .results import Figure

Table = list[list[str]]


def _scaled(value: float, prefixes: list[str], unit: str) -> str:
    step = 0
    while value >= 999.5 and step + 1 < len(prefixes):
        value /= 1000
        step += 1
    decimals = 0 if value >= 99.95 else 1 if value >= 9.995 else 2
    return f"{value:.{decimals}f} {prefixes[step]}{unit}"


def format_time(nanoseconds: float) -> str:
    return _scaled(nanoseconds, ["n", "µ", "m", ""], "s")


def format_energy(nanojoules: float) -> str:
    return _scaled(nanojoules, ["n", "µ", "m", "", "k"], "J")


def format_rate(per_second: float, unit: str) -> str:
    return _scaled(per_second, ["", "k", "M", "G", "T", "P"], unit)


def format_figure(value: float, unit: str) -> str:
    """The unit is "ns", "nJ", "×" or that of a rate."""
    formats = {"ns": format_time, "nJ": format_energy, "×": format_speedup}
    return formats[unit](value) if unit in formats else format_rate(value, unit)


def format_interval(figure: Figure, unit: str) -> str:
    low, high = format_figure(figure.low, unit), format_figure(figure.high, unit)
    return f"{low.removesuffix(' ' + high.partition(' ')[2])} to {high}"


def tick_label(value: float, unit: str) -> str:
    """For round values: 2 µs, not 2.00 µs."""
    return f"{value:g}{unit}" if unit in ("×", "") else re.sub(r"\.0+ |(?<=\.[1-9])0 ", " ", format_figure(value, unit))


def format_size(count: int, unit: str = "") -> str:
    """In powers of 1024, where that is exact."""
    for power, prefix in (30, "G"), (20, "M"), (10, "K"):
        if count > 0 and count % 2**power == 0:
            return f"{count >> power} {prefix}i{unit}" if unit else f"{count >> power}{prefix}"
    return f"{count} {unit}".strip()


def format_speedup(ratio: float) -> str:
    return f"{ratio:.0f}×" if ratio >= 9.995 else f"{ratio:.2f}×" if ratio >= 0.1 else f"{ratio:#.2g}×"


def format_spread(figure: Figure, unit: str) -> str:
    """How far the interval reaches above the figure; of a wide one, its ends."""
    reach = figure.high / figure.value
    if reach > 1.25:
        return f"({format_interval(figure, unit)})"
    return f"±{reach - 1:.0%}" if reach >= 1.0095 else f"±{max(reach - 1, 0.001):.1%}"


def format_change(ratio: float) -> str:
    return f"{ratio - 1:+.1%}" if ratio < 10 else format_speedup(ratio)


def format_moment(date: str) -> str:
    return date[:16].replace("T", " ")


def shortened(text: str, most: int) -> str:
    """Names often differ only at their end, so it is the middle that goes."""
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _padded(table: Table, left: int) -> Table:
    """So many columns to the left, the others to the right."""
    widths = [max(3, *map(_width, column)) for column in zip(*table)]
    return [
        [
            cell + " " * (width - _width(cell)) if at < left else " " * (width - _width(cell)) + cell
            for at, (cell, width) in enumerate(zip(line, widths))
        ]
        for line in table
    ]


def as_text(table: Table, left: int) -> str:
    lines = _padded([[printable(cell) for cell in line] for line in table], left)
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def _markdown_cell(text: str) -> str:
    # An underscore within a word, as in a_sin_b, means nothing to Markdown.
    return re.sub(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", printable(text))


def as_markdown(table: Table, left: int) -> str:
    lines = _padded([[_markdown_cell(cell) for cell in line] for line in table], left)
    rule = ["-" * (_width(cell) - 1) + ("-" if at < left else ":") for at, cell in enumerate(lines[0])]
    return "".join(f"| {' | '.join(line)} |\n" for line in [lines[0], rule, *lines[1:]])


@lru_cache(maxsize=4096)
def _csv_cell(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    plain = printable(text).strip()
    return "'" + plain if plain.startswith(("=", "+", "-", "@")) else plain


def as_csv(table: Iterable[list[str]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([_csv_cell(cell) for cell in line] for line in table)
    return out.getvalue()
