"""The schema, and results of every released format."""

import csv
import io
import json

import jsonschema
import pytest

from support import ROOT, SCHEMA, Result, clgauge

STORED = sorted([*(ROOT / "tests/stored").iterdir(), *(ROOT / "results/reference").iterdir()])


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_a_stored_result_fits_the_schema_and_opens_whole(path):
    result = Result(path.read_text())
    lines = csv.DictReader(io.StringIO(clgauge("tabulate", path, "--format", "tidy").stdout))
    times = {line["name"]: line["time_ns"] and float(line["time_ns"]) for line in lines}
    assert times == {
        **{name: row["real_time"] for name, row in result.rows.items()},
        **dict.fromkeys(result.unmeasured, ""),
    }
    # At the default threshold, a noisy machine's file leaves the gate undecided even against itself.
    (device,) = json.loads(clgauge("compare", path, path, "--threshold", 1000, "--format", "json").stdout)["devices"]
    assert {row["name"]: round(row["ratio"], 9) for row in device["rows"] if "ratio" in row} == dict.fromkeys(
        result.rows, 1
    )


def test_the_first_release_makes_a_report_beside_this_one():
    assert (
        "NVIDIA H200"
        in clgauge("report", ROOT / "tests/stored", ROOT / "results/reference/pocl-3.1.json", "-o", "-").stdout
    )


@pytest.mark.parametrize(
    "change", [{"real_time": 0}, {"timer": "guess"}, {"timer_reason": "x"}, {"check": {}}, {"new": 1}]
)
def test_the_schema_refuses_a_row_that_breaks_the_format(change):
    jsonschema.Draft202012Validator.check_schema(json.loads((ROOT / "docs/result.schema.json").read_text()))
    document = json.loads((ROOT / "results/reference/h200.json").read_text())
    document["benchmarks"] = [{**document["benchmarks"][-1], **change}]
    assert not SCHEMA.is_valid(document)


def test_the_manual_explains_each_key_of_a_row():
    manual, parts = (ROOT / "docs/results.md").read_text(), SCHEMA.schema["$defs"]
    keys = [*parts["row"]["properties"], *parts["row"]["properties"]["work"]["properties"]]
    assert [key for key in keys if f"`{key}`" not in manual] == []
