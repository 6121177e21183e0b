"""Under Oclgrind: the built-in kernels are clean, and a user's faults are found by their line."""

import re

import pytest

from support import clgauge, kernel_file, measure


def test_every_built_in_kernel_and_variant_leaves_an_empty_log():
    lines = clgauge("check", "--sanitize", "--sizes", "2503", "--tune", "exhaustive").stdout
    assert re.findall(r"^unsupported: (\S+)", lines, re.M) == [
        "pipeline/mul/use_host_ptr/16777216",
        "peak/fp16",
        "peak/int8_dot",
    ]
    assert re.search(r"^ok +kernel/triad/tuned/2503 .* 101 variants", lines, re.M)


@pytest.mark.parametrize(
    "body, finding",
    [
        ("y[i] = 2 * x[i] + (x[i + 1] > 1e30f);", "Invalid read"),
        ("y[i] = 2 * x[i]; y[i + 1] = 2 * (i + 2);", "Invalid write"),
        ("local int t[64]; t[i] = 1; y[i] = 2 * x[i] + (t[i ^ 1] == 12345);", "race"),
    ],
)
def test_a_fault_that_gives_the_right_result_still_fails(body, finding):
    bad, good = kernel_file(body, "bad", more="local = 64"), kernel_file("y[i] = 2 * x[i];", "good")
    lines = clgauge("check", "--sanitize", "--kernel", bad, "--kernel", good, code=1).stdout
    assert (
        finding in lines
        and re.search(r"At line 3 .*of .*bad.cl", lines)
        and re.search(r"^ok +kernel/good", lines, re.M)
    )


def test_a_simulator_is_measured_at_small_sizes_and_spared_the_large():
    simulator = {"OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so"}
    result = measure("--filter", "add/(plain|tuned)/(1024|16777216)$|pinned/1024$", **simulator)
    assert set(result.statuses.values()) == {"unsupported"} and len(result.rows) == 5
    assert "would take about" in result.unmeasured["kernel/add/plain/16777216"]["reason"]


def test_a_missing_oclgrind_is_named():
    assert "apt install oclgrind" in clgauge("check", "--sanitize", code=2, PATH="/none").stderr
