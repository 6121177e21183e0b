"""What tabulate and report share: their common options, and the boundary where errors become messages."""

import argparse
import gc
import signal
import sys
from pathlib import Path
from typing import Callable, Optional

from .errors import InputError
from .formats import printable
from .selection import Selection, select


def new_parser(command: str, job: Optional[str], examples: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"clgauge {command}",
        description=job,
        epilog="Examples:\n" + "".join(f"  clgauge {command} {example}\n" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file, or a directory of them")
    parser.add_argument(
        "-f", "--filter", default="", metavar="REGEX", help="only the rows that match; after a leading -, the others"
    )
    parser.add_argument(
        "--baseline",
        metavar="WHICH",
        help="what the others are held against: cpu, gpu, a result file, a directory of one device's runs, a label, "
        "or part of a device's or platform's name",
    )
    parser.add_argument("--each", action="store_true", help="a column for each file; do not group identical devices")
    return parser


def selection_of(options: argparse.Namespace, exact_titles: bool = False) -> Selection:
    return select(options.files, options.filter, options.baseline, options.each, exact_titles)


def write_output(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _with_filters_joined(arguments: list[str]) -> list[str]:
    """argparse would take a filter with a leading - for an option."""
    words = iter(arguments)
    return [f"--filter={next(words, '')}" if word in ("-f", "--filter") else word for word in words]


def run(parser: argparse.ArgumentParser, arguments: list[str], job: Callable[[argparse.Namespace], None]) -> int:
    """The exit code."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Nearly all that is made lasts to the end, so looking for garbage among it would only take time.
    gc.disable()
    try:
        job(parser.parse_intermixed_args(_with_filters_joined(arguments)))
    except (InputError, OSError) as error:
        print(f"clgauge: error: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
