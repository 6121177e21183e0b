"""Numbers with readable units, and tables as text, Markdown and CSV. Names from files stay text in each."""

import csv
import io
import re
import unicodedata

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


def format_rate(per_second: float, unit: str) -> str:
    return _scaled(per_second, ["", "k", "M", "G", "T", "P"], unit)


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _padded(table: Table) -> Table:
    """The first column to the left, the others to the right."""
    widths = [max(3, *map(_width, column)) for column in zip(*table)]
    return [
        [
            cell + " " * (width - _width(cell)) if at == 0 else " " * (width - _width(cell)) + cell
            for at, (cell, width) in enumerate(zip(line, widths))
        ]
        for line in table
    ]


def as_text(table: Table) -> str:
    lines = _padded([[printable(cell) for cell in line] for line in table])
    return "".join("  ".join(line).rstrip() + "\n" for line in lines)


def _markdown_cell(text: str) -> str:
    # An underscore within a word, as in a_sin_b, means nothing to Markdown.
    return re.sub(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", printable(text))


def as_markdown(table: Table) -> str:
    lines = _padded([[_markdown_cell(cell) for cell in line] for line in table])
    rule = ["-" * (_width(cell) - 1) + (":" if at else "-") for at, cell in enumerate(lines[0])]
    return "".join(f"| {' | '.join(line)} |\n" for line in [lines[0], rule, *lines[1:]])


def _csv_cell(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    plain = printable(text).strip()
    return "'" + plain if plain.startswith(("=", "+", "-", "@")) else plain


def as_csv(table: Table) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([_csv_cell(cell) for cell in line] for line in table)
    return out.getvalue()
