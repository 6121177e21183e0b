"""What tabulate and report share: their options, what those select, and the boundary where errors become messages."""

import argparse
import gc
import re
import signal
import sys
from pathlib import Path
from typing import Callable, NamedTuple, Optional

from .columns import Column, arrange, find
from .formats import printable
from .inputs import InputError, Inputs, files_of, load
from .names import in_order


class Selection(NamedTuple):
    inputs: Inputs
    columns: list[Column]
    baseline: Optional[Column]
    names: list[str]  # of the rows that the filter lets through
    wanted: "re.Pattern[str]"


def new_parser(command: str, job: Optional[str], examples: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"clgauge {command}",
        description=job,
        epilog="Examples:\n" + "".join(f"  clgauge {command} {example}\n" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file, or a directory of them")
    parser.add_argument("-f", "--filter", default="", metavar="REGEX", help="only the rows that match")
    parser.add_argument(
        "--baseline",
        metavar="WHICH",
        help="what the others are held against: a result file, a directory of one device's runs, cpu, gpu, a label, "
        "or part of a column's title",
    )
    parser.add_argument("--each", action="store_true", help="a column for each file; do not group identical devices")
    return parser


def select(options: argparse.Namespace) -> Selection:
    try:
        wanted = re.compile(options.filter)
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"the filter '{options.filter}' is not a regular expression: {error}") from error
    base_path = Path(options.baseline) if options.baseline and Path(options.baseline).exists() else None
    inputs = load([*options.files, *([base_path] if base_path else [])])
    base_files = {file.resolve() for file in files_of(base_path)} if base_path else set()
    apart = [run for run in inputs.runs if run.path.resolve() in base_files]
    columns = arrange(inputs.runs, options.each, apart)
    baseline = find(columns, options.baseline) if options.baseline and not base_path else None
    if base_path:
        found = [column for column in columns if column.runs[0] in apart]
        if len(found) != 1:
            raise InputError(f"the baseline {base_path} makes {len(found)} columns, not one; name one result file")
        baseline = found[0]
    if baseline:
        columns.sort(key=lambda column: column is not baseline)
    names = in_order(filter(wanted.search, {name for column in columns for name in column.rows}))
    if inputs.runs and not names:
        raise InputError(
            f"no row matches the filter '{options.filter}'" if options.filter else "the files have no rows"
        )
    return Selection(inputs, columns, baseline, names, wanted)


def run(parser: argparse.ArgumentParser, arguments: list[str], job: Callable[[argparse.Namespace], None]) -> int:
    """The exit code."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Nearly all that is made lasts to the end, so looking for garbage among it would only take time.
    gc.disable()
    try:
        job(parser.parse_intermixed_args(arguments))
    except (InputError, OSError) as error:
        print(f"clgauge: error: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
