"""Show result files side by side: a line for each row, a column for each device."""

import argparse
from typing import Optional

from . import command, offload
from .cells import (
    ENERGY_METRICS,
    METRICS,
    TIMER_METRICS,
    legend,
    readable,
    readable_ratio,
    speedup_of,
    unit_of,
    value_of,
)
from .columns import Column, arrange, row_counts
from .errors import InputError
from .formats import Table, as_csv, as_markdown, as_text
from .names import headlines
from .outliers import OUTLIER_HEADINGS, find_outliers
from .selection import Selection
from .tidy import tidy_table
from .troubles import troubles

LAYOUTS = {"text": as_text, "markdown": as_markdown}


def _readable_table(columns: list[Column], baseline: Optional[Column], names: list[str], metric: str) -> Table:
    table = [["row"], *([name] for name in names)]
    for column in columns:
        table[0].append(column.title)
        for name, line in zip(names, table[1:]):
            line.append(readable(column.rows.get(name), metric))
        if baseline and column is not baseline:
            table[0].append("ratio")
            for name, line in zip(names, table[1:]):
                line.append(readable_ratio(column.rows.get(name), baseline.rows.get(name), metric))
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


def _offload_table(selection: Selection, numeric: bool) -> Table:
    base = selection.base
    details = ["largest_size", "speedup", "routes", "remark"] if numeric else ["at the largest size"]
    table = [["device", "against", "kernel", "counting", "wins", *details]]
    for rival in [column for column in selection.columns if column is not base]:
        for kernel, answers in offload.answers(rival, base, selection.names).items():
            for measure, found in answers.items():
                figures = [str(found.size), f"{found.speedup:.6g}"] if found.size else ["", ""]
                details = [*figures, found.routes, found.remark] if numeric else [found.detail]
                table.append([rival.title, base.title, kernel, measure.value, found.text, *details])
    if len(table) == 1:
        raise InputError(
            f"--offload needs a kernel that was measured, with the same --cache, on {base.title} and on another device"
        )
    return table


def _notes(selection: Selection, names: list[str], metric: str) -> str:
    notes = legend(
        ([column.rows.get(name) for column in selection.columns] for name in names),
        with_ratios=selection.baseline is not None and metric in TIMER_METRICS,
    )
    if selection.baseline:
        notes.append(
            f"ratio: how many times as {'frugal' if metric in ENERGY_METRICS[:3] else 'fast'} as the first column"
        )
    if any(len(column.runs) > 1 for column in selection.columns):
        notes.append("A column of several runs shows each row's median run; --each shows them all.")
    return "".join(f"\n{note}\n" for note in notes)


def _for_people(selection: Selection, names: list[str], options: argparse.Namespace) -> str:
    layout, columns = LAYOUTS[options.format], selection.columns
    if options.offload:
        text = layout(_offload_table(selection, numeric=False), 6)
    else:
        text = layout(_readable_table(columns, selection.baseline, names, options.metric), 1) + _notes(
            selection, names, options.metric
        )
    # What the table leaves out is no reason to overlook a row.
    if options.offload or options.summary or any(len(column.runs) > 1 for column in columns):
        faults, _ = troubles(columns, selection.names)
        lines = [[each.device, each.status, each.rows, each.where] for each in faults]
        text += "\nRows that failed:\n\n" + layout([["device", "status", "rows", "where"], *lines], 4) if lines else ""
    if outliers := find_outliers(selection.inputs.runs, selection.names):
        lines = [outlier.cells() for outlier in outliers]
        text += "\nOutliers among the runs of identical devices:\n\n" + layout([OUTLIER_HEADINGS, *lines], 4)
    return text


def render(options: argparse.Namespace) -> str:
    selection = command.selection_of(options, exact_titles=options.format not in LAYOUTS)
    if not selection.columns:
        raise InputError("none of the files is a result file; `clgauge report` shows verdicts, histories and profiles")
    if options.offload and options.metric != "rate":
        raise InputError("--offload compares times by rules of its own, so it takes no --metric")
    names = headlines(row_counts(selection.columns, selection.names)) if options.summary else selection.names
    if options.format in LAYOUTS:
        return _for_people(selection, names, options)
    if options.offload:
        return as_csv(_offload_table(selection, numeric=True))
    if options.format == "tidy":
        return as_csv(tidy_table(selection, names, options.metric))
    return as_csv(
        _numeric_table(arrange(selection.inputs.runs, each=True, exact=True), selection.baseline, names, options.metric)
    )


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
    parser.add_argument(
        "--metric",
        choices=METRICS,
        default="rate",
        help="a row without such a figure shows its time; the last four need a run with --energy",
    )
    views = parser.add_mutually_exclusive_group()
    views.add_argument(
        "--summary", action="store_true", help="only the ceilings, and the kernels at their largest size"
    )
    views.add_argument(
        "--offload", action="store_true", help="for each kernel, from which size a device beats the baseline"
    )
    return command.run(parser, arguments, lambda options: command.write_output(render(options)))
