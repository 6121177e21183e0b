"""Result files side by side: a line for each row, a column for each device."""

import argparse
import re
import signal
import sys
from pathlib import Path
from typing import Optional

from .formats import Table, as_csv, as_markdown, as_text, format_rate, format_time, printable
from .results import InputError, Row, Run, load_runs, titles

KINDS = ["transfer", "dispatch", "kernel", "pipeline", "peak"]
MARKS = {
    "~": "unstable: its interval stayed wide",
    "†": "timed by the host, because the device's clock failed its audit",
}


def _order(name: str) -> tuple[int, list[tuple[int, str]]]:
    parts = name.split("/")
    kind = KINDS.index(parts[0]) if parts[0] in KINDS else len(KINDS)
    return kind, [(len(part) if part.isdecimal() else 0, part) for part in parts]


def row_names(runs: list[Run], pattern: str) -> list[str]:
    try:
        wanted = re.compile(pattern)
    except re.error as error:
        raise InputError(f"the filter '{pattern}' is not a regular expression: {error}") from error
    names = sorted(filter(wanted.search, {name for run in runs for name in run.rows}), key=_order)
    if not names:
        raise InputError(f"no row matches the filter '{pattern}'" if pattern else "the files have no rows")
    return names


def _readable(row: Optional[Row], rates: bool) -> str:
    if row is None:
        return "-"
    if row.status != "ok":
        return row.status
    figure = format_rate(row.rate, row.rate_unit) if rates and row.rate else format_time(row.time_ns)
    marks = ("~" if row.unstable else "") + ("†" if row.bad_clock else "")
    return f"{row.label} {marks}{figure}".strip()


def readable_table(runs: list[Run], names: list[str], rates: bool) -> Table:
    lines = [[name, *(_readable(run.rows.get(name), rates) for run in runs)] for name in names]
    return [["row", *titles(runs)], *lines]


def numeric_table(runs: list[Run], names: list[str], rates: bool) -> Table:
    """Plain numbers, in one unit to a line."""
    table = [["row", "unit", *titles(runs)]]
    for name in names:
        rows = [run.rows.get(name) for run in runs]
        units = {row.rate_unit for row in rows if row and row.status == "ok"}
        unit = (units.pop() if rates and len(units) == 1 else "") or "ns"
        table.append(
            [
                name,
                unit,
                *(
                    ""
                    if row is None
                    else row.status
                    if row.status != "ok"
                    else f"{row.time_ns if unit == 'ns' else row.rate:.6g}"
                    for row in rows
                ),
            ]
        )
    return table


def render(runs: list[Run], names: list[str], style: str, rates: bool) -> str:
    if style == "csv":
        return as_csv(numeric_table(runs, names, rates))
    table = readable_table(runs, names, rates)
    legend = [
        [mark, meaning]
        for mark, meaning in MARKS.items()
        if any(mark in cell for line in table[1:] for cell in line[1:])
    ]
    text = as_markdown(table) if style == "markdown" else as_text(table)
    return text + "".join(f"\n{mark} {meaning}\n" for mark, meaning in legend)


def main(arguments: list[str]) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    parser = argparse.ArgumentParser(
        prog="clgauge tabulate",
        description=__doc__,
        epilog="Example: clgauge tabulate results --filter ^peak/ --format markdown",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a result file, or a directory of them")
    parser.add_argument("--format", choices=["text", "markdown", "csv"], default="text")
    parser.add_argument("-f", "--filter", default="", metavar="REGEX", help="only the rows that match")
    parser.add_argument(
        "--metric", choices=["rate", "time"], default="rate", help="a row without a rate shows its time"
    )
    options = parser.parse_args(arguments)
    try:
        runs = load_runs(options.files)
        text = render(runs, row_names(runs, options.filter), options.format, options.metric == "rate")
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    except (InputError, OSError) as error:
        print(f"clgauge: error: {printable(str(error))}", file=sys.stderr)
        return 2
    return 0
