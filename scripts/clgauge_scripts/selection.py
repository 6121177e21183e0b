"""What the options choose from the files: the columns, the baseline among them, and the rows."""

import re
from pathlib import Path
from typing import Callable, NamedTuple, Optional

from .columns import Column, arrange
from .device_names import hardware, runtime, short_name
from .errors import InputError
from .inputs import Inputs, files_of, load
from .names import in_order
from .results import Run

TYPES = ("cpu", "gpu")


def _fullest(columns: list[Column]) -> Column:
    """The one with the most figures; of equals, the latest."""
    return max(columns, key=lambda one: (sum(row.ok for row in one.rows.values()), max(run.date for run in one.runs)))


class Selection(NamedTuple):
    inputs: Inputs
    columns: list[Column]
    baseline: Optional[Column]
    names: list[str]  # of the rows that the filter lets through
    wanted: Callable[[str], bool]

    @property
    def base(self) -> Column:
        """The baseline. Without one, the CPU that work would be offloaded from, or else the first column."""
        cpus = [column for column in self.columns if column.model.type == "cpu"]
        return self.baseline or (_fullest(cpus) if cpus else self.columns[0])


def _row_filter(pattern: str) -> Callable[[str], bool]:
    try:
        compiled = re.compile(pattern.removeprefix("-"))
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"the filter '{pattern}' is not a regular expression: {error}") from error
    return lambda name: bool(compiled.search(name)) != pattern.startswith("-")


def _known_as(column: Column) -> str:
    model = column.model
    return "\n".join((column.title, model.name, short_name(model), model.platform, runtime(model)))


def _baseline(columns: list[Column], wanted: str, apart: list[Run]) -> Column:
    if apart:
        found = [column for column in columns if column.runs[0] in apart]
    elif wanted in TYPES:
        found = [column for column in columns if column.model.type == wanted]
        found = [_fullest(found)] if found else []
    else:
        found = [column for column in columns if wanted == column.title] or [
            column for column in columns if wanted.casefold() in _known_as(column).casefold()
        ]
        if len({hardware(column.model) for column in found}) == 1:
            found = [_fullest(found)]
    if len(found) != 1:
        choices = "; ".join(column.title for column in (found or columns)[:20])
        cause = "matches several columns, so name a file" if found else "is no result file, and matches no column"
        raise InputError(f"the baseline '{wanted}' {cause}: {choices}")
    return found[0]


def select(files: list[Path], pattern: str, baseline: Optional[str], each: bool, exact: bool) -> Selection:
    wanted = _row_filter(pattern)
    base_files = files_of(Path(baseline)) if baseline and baseline not in TYPES and Path(baseline).exists() else []
    inputs = load([*files, *base_files])
    if base_files:
        resolved = {file.resolve() for file in base_files}
        apart = [run for run in inputs.runs if run.path.resolve() in resolved]
    else:
        apart = [run for run in inputs.runs if baseline and baseline not in TYPES and run.label == baseline]
    columns = arrange(inputs.runs, each, apart, exact)
    base = _baseline(columns, baseline, apart) if baseline else None
    columns.sort(key=lambda column: column is not base)
    names = in_order(filter(wanted, {name for run in inputs.runs for name in run.rows}))
    if not names and inputs.runs or not (inputs.runs or inputs.gates or inputs.profiles or inputs.changes is not None):
        raise InputError(f"no row matches the filter '{pattern}'" if pattern else "the files have no rows")
    return Selection(inputs, columns, base, names, wanted)
