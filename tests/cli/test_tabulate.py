"""Result files side by side."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from support import ROOT, clgauge

REFERENCE = ROOT / "results/reference"


def write(name, device, rows, unmeasured=(), **own):
    Path(name).write_text(
        json.dumps(
            {
                "context": {
                    "date": "2027-01-01",
                    "host_name": "h",
                    "clgauge": {"format": 1, "complete": True, **own},
                    "device": {"name": device, "driver": "1"},
                },
                "benchmarks": [{"time_unit": "ns", **row} for row in rows],
                "unmeasured": [{"name": name, "status": status} for name, status in unmeasured],
            },
            indent=1,
        )
    )
    return name


@pytest.fixture
def files():
    return [
        write(
            "a.json",
            "One",
            [
                {"name": "kernel/k/plain/1024", "real_time": 500, "bytes_per_second": 2.5e9},
                {"name": "kernel/k/plain/16", "real_time": 1500, "unstable": True},
            ],
            [("peak/fp16", "unsupported")],
        ),
        write(
            "b.json",
            "=Two|<b>\033",
            [{"name": "peak/fp16", "real_time": 1, "flops_per_second": 3e12}],
            [("kernel/k/plain/1024", "wrong")],
            complete=False,
        ),
    ]


def test_text_has_a_column_for_each_device_and_shows_gaps(files):
    assert (
        clgauge("tabulate", *files).stdout
        == clgauge(*files, program=ROOT / "scripts/tabulate").stdout
        == (
            "row                          One  =Two|<b>  (incomplete)\n"
            "kernel/k/plain/16       ~1.50 µs                       -\n"
            "kernel/k/plain/1024    2.50 GB/s                   wrong\n"
            "peak/fp16            unsupported            3.00 TFLOP/s\n"
            "\n~ unstable: its interval stayed wide\n"
        )
    )


def test_names_stay_text_in_markdown_and_csv(files):
    assert r"=Two\|\<b\>" in clgauge("tabulate", *files, "--format", "markdown").stdout
    lines = list(csv.reader(io.StringIO(clgauge("tabulate", *files, "--format", "csv", "--filter", "1024").stdout)))
    assert lines == [
        ["row", "unit", "One", "'=Two|<b>  (incomplete)"],
        ["kernel/k/plain/1024", "B/s", "2.5e+09", "wrong"],
    ]


def test_a_file_saved_again_by_an_editor_reads_the_same(files):
    before = clgauge("tabulate", files[0]).stdout
    Path(files[0]).write_text(Path(files[0]).read_text(), encoding="utf-8-sig", newline="\r\n")
    assert clgauge("tabulate", files[0]).stdout == before


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda text: text[:200], "cut short"),
        (lambda text: "[]", "not a clgauge result"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "newer clgauge"),
        (lambda text: text.replace("1500", "NaN"), "not a positive number"),
        (lambda text: text.replace("/16", "/1024"), "2 rows called"),
        (lambda text: "[" * 100_000, "recursion"),
    ],
)
def test_a_bad_file_is_named(files, change, cause):
    Path("a.json").write_text(change(Path("a.json").read_text()))
    assert re.search(f"a.json.*{cause}", clgauge("tabulate", *files, code=2).stderr)


def test_the_reference_results_open_whole():
    lines = list(csv.reader(io.StringIO(clgauge("tabulate", REFERENCE, "--format", "csv").stdout)))
    assert len(lines[0]) == 2 + len(list(REFERENCE.glob("*.json"))) > 3 and len(lines) > 200
    assert not {"", "wrong", "failed", "crashed", "timed_out"} & {cell for line in lines for cell in line}
