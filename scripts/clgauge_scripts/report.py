"""Write one self-contained HTML page, with plots, from result files, and from the JSON of ab, compare and history."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from . import command
from .errors import InputError

SYSTEM_PYTHON = "/usr/bin/python3"


def _replace(path: Path, text: str) -> None:
    """A page that cannot be written whole leaves the last one as it was."""
    try:
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".clgauge-") as drafts:
            draft = Path(drafts, "draft")
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _write(options: argparse.Namespace) -> None:
    # `clgauge report --out *.json` would otherwise write the page over a result.
    if options.out != "-" and Path(options.out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {options.out}: the name must end in .html, or be - for standard output")
    if options.plots and options.plots.is_file():
        raise InputError(f"--plots {options.plots}: it is a file, not a directory")
    try:
        from .page.plots import svg_file
        from .page.render import render
    except ImportError as error:
        # The distribution's packages are for its own Python, which pyenv or conda may have put in the shade.
        if sys.executable != SYSTEM_PYTHON and os.path.exists(SYSTEM_PYTHON):
            os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
        cure = "install python3-jinja2 and python3-matplotlib, or `pip install jinja2 matplotlib`"
        raise InputError(f"a report needs Jinja2 and matplotlib ({error}): {cure}") from error

    page, sections = render(command.selection_of(options), options.filter)
    if options.out == "-":
        command.write_output(page)
    else:
        _replace(Path(options.out), page)
        print(f"clgauge: info: wrote {options.out}", file=sys.stderr)
    for section in sections if options.plots else []:
        for at, plot in enumerate(section.plots, 1):
            name = re.sub(r"[^a-z0-9_]+", "-", f"{section.key}-{at}-{plot.title[:60]}".lower()).strip("-")
            _replace(options.plots / f"{name}.svg", svg_file(plot, section.legend))


def main(arguments: list[str]) -> int:
    examples = [
        "results/ --out report.html",
        "cpu.json gpu.json --baseline cpu --filter 'transfer|mul' --plots figures/",
        "nightly/ changes.json verdicts.json --out nightly.html",
    ]
    parser = command.new_parser("report", __doc__, examples)
    parser.add_argument("-o", "--out", default="report.html", metavar="FILE.html", help="where to write (report.html)")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="also save each line plot there, as SVG")
    return command.run(parser, arguments, _write)
