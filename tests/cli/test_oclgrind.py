"""Under Oclgrind: the built-in kernels are clean, and a user's faults are found by their line."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import clgauge, kernel_file, measure


def test_every_built_in_kernel_and_variant_leaves_an_empty_log():
    lines = clgauge("check", "--sanitize", "--sizes", "2503", "--tune", "exhaustive").stdout
    assert re.findall(r"^unsupported: (\S+)", lines, re.M) == [
        "transfer/write/svm/2503",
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
        ("local float t[64]; t[i] += x[i]; y[i] = 2 * t[i]; t[i] = 0;", "Uninitialized value"),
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


@pytest.mark.parametrize(
    "body",
    [
        "local volatile float t[20000]; t[19999 - i] = x[i]; y[i] = 2 * t[19999 - i];",
        # Its optimiser turns this sum into arithmetic on 33 bits, which it cannot run.
        "int t = 0; for (int k = 0; k < (int)x[9]; ++k) t += i + (int)x[2] * k; y[i] = 2 * x[i] + t - 10 * i - 135;",
    ],
)
def test_the_simulators_own_limits_are_no_fault_of_a_kernel(body):
    file = kernel_file(body, more="local = 64")
    assert "1 of 1 rows passed" in clgauge("check", "--sanitize", "--kernel", file).stdout


def test_a_row_of_many_launches_does_not_pay_for_the_buffers_of_the_clocks_audit():
    assert "1 of 1 rows passed" in clgauge("check", "--sanitize", "-f", "dispatch/batched", "--timeout", 15).stdout


def test_what_is_read_from_an_image_is_not_taken_for_uninitialised():
    sampler = "const sampler_t s = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;"
    body = f"{sampler} y[i] = 2 * read_imagef(x, s, (int2)(i, 0)).x;"
    file = Path(kernel_file(body, signature="read_only image2d_t x, global float* y"))
    file.write_text(file.read_text().replace("fill =", 'width = "n", fill ='))
    done = clgauge("check", "--sanitize", "--kernel", file)
    assert "1 of 1 rows passed" in done.stdout and "cannot track uninitialised memory" in done.stderr


@pytest.mark.parametrize("option, passed", [("--uninitialized", 0), ("--no-such-option", 1)])
def test_a_row_has_not_passed_until_the_second_pass_is_over(option, passed):
    Path("oclgrind").write_text(
        f'#!/bin/sh\ncase "$*" in *{option}*) kill -INT $PPID;; esac\nexec {shutil.which("oclgrind")} "$@"\n'
    )
    Path("oclgrind").chmod(0o755)
    file, path = kernel_file("y[i] = 2 * x[i];"), f"{Path.cwd()}:{os.environ['PATH']}"
    report = clgauge("check", "--sanitize", "-k", file, code=0 if passed else 130, PATH=path).stdout
    assert f"{passed} of 1 rows passed" in report and ("interrupted: kernel/k" in report) != passed


def test_an_interrupted_first_pass_leaves_no_row_passed():
    Path("oclgrind").write_text(f'#!/bin/sh\necho $PPID > supervisor\nexec {shutil.which("oclgrind")} "$@"\n')
    Path("oclgrind").chmod(0o755)
    interrupt = 'data = ["sh", "-c", "kill -INT $(cat supervisor); sleep 60"]'
    first, second = kernel_file("y[i] = 2 * x[i];", "a"), Path(kernel_file("y[i] = 2 * x[i];", "b", more=interrupt))
    second.write_text(second.read_text().replace(', fill = "i + 1"', ""))
    path = f"{Path.cwd()}:{os.environ['PATH']}"
    report = clgauge("check", "--sanitize", "-k", first, second, code=130, PATH=path).stdout
    assert "0 of 2 rows passed" in report and "stopped before its second pass" in report


def test_a_simulator_is_measured_at_small_sizes_and_spared_the_large():
    simulator = {"OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so"}
    result = measure("--filter", "add/(plain|tuned)/(1024|16777216)$|pinned/1024$", **simulator)
    assert set(result.statuses.values()) == {"unsupported"} and len(result.rows) == 5
    assert "name the size with --sizes" in result.unmeasured["kernel/add/plain/16777216"]["reason"]


def test_a_missing_oclgrind_is_named():
    assert "apt install oclgrind" in clgauge("check", "--sanitize", code=2, PATH="/none").stderr


def test_false_reports_of_one_kernel_hide_no_fault_of_the_next():
    vectors = "float3 t[2]; t[i % 2] = (float3)(x[i]); y[i] = t[i % 2].x + t[i % 2].z;"
    faulty = "local float t[64]; t[i] += x[i]; y[i] = 2 * t[i]; t[i] = 0;"
    files = kernel_file(vectors, "a", more="local = 64"), kernel_file(faulty, "b", more="local = 64")
    report = clgauge("check", "--sanitize", "-k", *files, code=1).stdout
    assert "wrong: kernel/b/" in report and "Uninitialized" in report and "wrong: kernel/a/" not in report
