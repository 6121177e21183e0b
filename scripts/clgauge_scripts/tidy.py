"""Tidy CSV: a line for each row of each file, and one kind of value in each column."""

from typing import Iterator

from .cells import speedup_of
from .names import parse
from .outliers import far_rows
from .results import Row
from .selection import Selection

RUN_FIELDS = "file device platform driver type host card date label complete".split()
NAME_FIELDS = "name kind subject way size cache".split()
FIGURE_FIELDS = "time_ns time_low_ns time_high_ns host_time_ns bytes_per_second flops_per_second ops_per_second".split()


def _figures(row: Row) -> list[str]:
    rates = (row.rates.get(unit) for unit in ("B/s", "FLOP/s", "OP/s"))
    return [repr(value) if value else "" for value in (row.time, row.low, row.high, row.host_time, *rates)]


def tidy_table(selection: Selection, names: list[str], metric: str) -> Iterator[list[str]]:
    baseline = selection.baseline
    far = {(finding.run, finding.name) for finding in far_rows(selection.inputs.runs, names)}
    yield [
        *(RUN_FIELDS + NAME_FIELDS + ["status", "reason", "timer", "per"] + FIGURE_FIELDS + ["unstable", "outlier"]),
        *(["speedup"] if baseline else []),
        *["throttled", "watts", "joules", "sustained_ns"],
    ]
    for run in selection.inputs.runs:
        model = run.model
        source = [str(run.path), model.name, model.platform, model.driver, model.type]
        source += [run.host, run.card, run.date, run.label, str(run.complete)]
        for name in [name for name in names if name in run.rows]:
            row, parts = run.rows[name], parse(name)
            line = [*source, name, parts.kind, parts.subject, parts.way, str(parts.size or "")]
            status = "unchecked" if row.ok and not run.checked else row.status
            line += ["cold" if parts.cold else "warm", status, row.reason or row.clock_fault, row.timer, row.per]
            line += [*_figures(row), str(row.unstable), str((run, name) in far)]
            if baseline:
                line.append(str(speedup_of(row, baseline.rows.get(name), metric) or ""))
            load = [row.energy.watts, row.energy.joules, row.energy.time] if row.energy else []
            yield [*line, row.throttled, *([repr(figure.value) for figure in load] or ["", "", ""])]
