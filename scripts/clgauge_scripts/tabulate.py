"""Show result files side by side: a line for each row, a column for each device."""

import argparse
import sys
from typing import Optional

from . import command, offload
from .cells import MARKS, METRICS, readable, speedup_of, unit_of, value_of
from .columns import Column, arrange, row_counts
from .command import Selection
from .formats import Table, as_csv, as_markdown, as_text, format_speedup
from .inputs import InputError
from .names import headlines
from .outliers import OUTLIER_HEADINGS, find_outliers
from .tidy import tidy_table


def _readable_table(columns: list[Column], baseline: Optional[Column], names: list[str], metric: str) -> Table:
    table = [["row"], *([name] for name in names)]
    for column in columns:
        table[0].append(column.title)
        for name, line in zip(names, table[1:]):
            line.append(readable(column.rows.get(name), metric))
        if baseline and column is not baseline:
            table[0].append("ratio")
            for name, line in zip(names, table[1:]):
                speedup = speedup_of(column.rows.get(name), baseline.rows.get(name), metric)
                line.append(format_speedup(speedup) if speedup else "-")
    return table


def _numeric_table(columns: list[Column], baseline: Optional[Column], names: list[str], metric: str) -> Table:
    """Plain numbers, in one unit to a line."""
    ratios = [f"{column.title}: ratio" for column in columns] if baseline else []
    table = [["row", "unit", *(column.title for column in columns), *ratios]]
    for name in names:
        rows = [column.rows.get(name) for column in columns]
        units = {unit_of(row, metric) for row in rows if row and row.ok}
        unit = units.pop() if len(units) == 1 else "ns"
        line = [f"{value_of(row, metric, unit):.6g}" if row and row.ok else row.status if row else "" for row in rows]
        if baseline:
            speedups = (speedup_of(row, baseline.rows.get(name), metric) for row in rows)
            line += [f"{speedup:.6g}" if speedup else "" for speedup in speedups]
        table.append([name, unit, *line])
    return table


def _offload_table(selection: Selection) -> Table:
    base = selection.baseline or offload.usual_base(selection.columns)
    base_costs = offload.costs(base)
    table = [["device", "against", "kernel", "counting", "it wins", "speed-up at the largest size"]]
    for rival in selection.columns:
        found = offload.answers(offload.costs(rival), base_costs, selection.names) if rival is not base else {}
        for kernel, answers in found.items():
            for measure, answer in zip(offload.MEASURES, answers):
                table.append([rival.title, base.title, kernel, measure, answer.text, answer.detail])
    if len(table) == 1:
        raise InputError(f"--offload needs a kernel that was measured on {base.title} and on another device")
    return table


def _for_people(selection: Selection, names: list[str], options: argparse.Namespace) -> str:
    layout = as_markdown if options.format == "markdown" else as_text
    table = _readable_table(selection.columns, selection.baseline, names, options.metric)
    cells = {cell for line in table[1:] for cell in line[1:]}
    notes = [f"{mark} {meaning}" for mark, meaning in MARKS.items() if any(mark in cell for cell in cells)]
    if selection.baseline:
        notes.append("ratio: how many times as fast as the first column")
    if any(len(column.runs) > 1 for column in selection.columns):
        notes.append("A column of several runs shows each row's median run; --each shows them all.")
    text = layout(table) + "".join(f"\n{note}\n" for note in notes)
    # A summary is no reason to overlook a row.
    if outliers := find_outliers(selection.inputs.runs, selection.names):
        lines = [outlier.cells() for outlier in outliers]
        text += "\nOutliers among identical devices:\n\n" + layout([OUTLIER_HEADINGS, *lines], left=4)
    return text


def render(options: argparse.Namespace) -> str:
    selection = command.select(options)
    if not selection.columns:
        raise InputError("none of the files is a result file; `clgauge report` shows verdicts and histories")
    if options.offload:
        table = _offload_table(selection)
        layout = {"text": as_text, "markdown": as_markdown}.get(options.format)
        return layout(table, len(table[0])) if layout else as_csv(table)
    names = headlines(row_counts(selection.columns, selection.names)) if options.summary else selection.names
    if options.format == "tidy":
        return as_csv(tidy_table(selection, names, options.metric))
    if options.format == "csv":
        files = arrange(selection.inputs.runs, each=True)
        return as_csv(_numeric_table(files, selection.baseline, names, options.metric))
    return _for_people(selection, names, options)


def _print(options: argparse.Namespace) -> None:
    sys.stdout.buffer.write(render(options).encode())
    sys.stdout.buffer.flush()


def main(arguments: list[str]) -> int:
    examples = [
        "results/ --summary --baseline cpu",
        "a.json b.json --filter ^peak/ --format markdown",
        "cpu.json gpu.json --offload",
        "results/ --format tidy > all.csv",
    ]
    parser = command.new_parser("tabulate", __doc__, examples)
    parser.add_argument(
        "--format",
        choices=["text", "markdown", "csv", "tidy"],
        default="text",
        help="csv is this table, for spreadsheets; tidy is CSV with a line for each row of each file, for pandas or R",
    )
    parser.add_argument("--metric", choices=METRICS, default="rate", help="a row without such a rate shows its time")
    views = parser.add_mutually_exclusive_group()
    views.add_argument(
        "--summary", action="store_true", help="only the ceilings, and the kernels at their largest size"
    )
    views.add_argument(
        "--offload", action="store_true", help="for each kernel, from which size a device beats the baseline"
    )
    return command.run(parser, arguments, _print)
