"""The check is right in both directions, and no rate is printed that the device cannot reach."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

from support import BUILD, PROGRAM, ROOT, Result, clgauge, environment, kernel_file, measure


def kernel(body, expect, fill="random(-1, 1)", output="float", name="k", size=4096, reference=None, more=""):
    """`reference` is the body of the kernel `naive`."""
    signature = f"(global const float* x, global {output}* y) {{ const int i = get_global_id(0);"
    Path(f"{name}.cl").write_text(
        f"kernel void k{signature} {body} }}\n"
        + (f"kernel void naive{signature} {reference} }}\n" if reference else "")
    )
    Path(f"{name}.toml").write_text(
        f"""source = "{name}.cl"
entry = "k"
sizes = [{size}]
global = "n"
{more}
arg = [{{ name = "x", type = "float[n]", fill = "{fill}" }}, {{ name = "y", type = "{output}[n]", expect = {expect} }}]
"""
    )
    return f"--kernel={name}.toml"


def check(*arguments, code=0):
    return clgauge("check", *arguments, code=code).stdout


NAIVE = '{ kernel = "naive" }'


def test_a_quick_part_of_the_mutation_campaign():
    command = [sys.executable, ROOT / "scripts/mutate", "--program", PROGRAM, "--mutants", "2", "--rewrites", "1"]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert sum(map(int, re.findall(r"(\d+) mutants caught", done.stdout))) > 40 and "32 rewrites that" in done.stdout


@pytest.mark.parametrize(
    "right, wrong",
    [
        ("y[i] = i % 100 ? 2 * x[i] + 1 : -1e30f;", "y[i] = i % 100 ? 0 : -1e30f;"),
        ("y[i] = exp(20 * x[i]);", "y[i] = x[i] > -0.9f ? exp(20 * x[i]) : 0;"),
        ("y[i] = i ? x[i] : 1e10f;", "y[i] = i ? fabs(x[i]) : 1e10f;"),
    ],
)
def test_large_elements_do_not_widen_the_bound_of_small_ones(right, wrong):
    assert "elements of y are wrong" in check(kernel(wrong, NAIVE, reference=right), code=1)
    shown = check(kernel(right, NAIVE, reference=right), "--show", 4096)
    numpy.save("y.npy", numpy.array(re.findall(r"-> y = (\S+)", shown), dtype="float32"))
    check(kernel(right, '{ file = "y.npy" }'))
    assert "elements of y are wrong" in check(kernel(wrong, '{ file = "y.npy" }'), code=1)


@pytest.mark.parametrize(
    "right, wrong",
    [("i + 1", "i"), ("-1 - i", "-i"), ("(1 << 20) - i", "(1 << 20) - 1 - i"), ("(i + 1) / 3", "i / 3")],
)
def test_a_long_prefix_sum_that_is_shifted_by_one_place_is_wrong(right, wrong):
    def giving(value):
        return kernel(f"y[i] = {value};", NAIVE, size=1 << 20, reference=f"y[i] = {right};")

    check(giving(f"({right}) * 1.000001f"))
    assert "elements of y are wrong" in check(giving(wrong), code=1)


def test_a_rising_output_may_still_begin_with_cancellation():
    numpy.save("y.npy", numpy.expm1(numpy.arange(1 << 20) / (1 << 20)))
    check(kernel("y[i] = exp(x[i]) - 1;", '{ file = "y.npy" }', fill="i / n", size=1 << 20))


@pytest.mark.parametrize("expect", ['"(x + 1e9) - 1e9"', '{ sum = "(i % 2 ? -1 : 1) * (1 + x * 1e-9)" }'])
def test_a_bound_that_would_pass_zeros_is_refused(expect):
    assert "an output of zeros would pass" in check(kernel("y[i] = 0;", expect), code=2)


@pytest.mark.parametrize("expect", ['"(x + 1e9) - 1e9"', '{ sum = "(x + 1e9) - 1e9" }'])
def test_that_holds_for_integer_outputs_too(expect):
    file = kernel("y[i] = 0;", expect, fill="random(1, 50)", output="int")
    assert "an output of zeros would pass" in check(file, code=2)


def test_a_kernel_that_is_erratic_beside_a_few_huge_elements_does_not_widen_its_own_bound():
    numpy.save("y.npy", numpy.where(numpy.arange(4096) % 100, 1, -1e30).astype("float32"))
    erratic = "y[i] = i % 100 == 0 ? -1e30f : i % 7 ? 1 : 2 + as_uint(x[i]) % 16;"
    assert "elements of y are wrong" in check(kernel(erratic, '{ file = "y.npy" }'), code=1)


def test_a_sum_may_be_more_accurate_than_its_reference_but_not_less():
    def summing(statement):
        loop = "for (int k = 0; k < 400000; ++k)"
        naive = f"float s = 0; {loop} s += x[k % 16]; y[i] = s;"
        body = f"double s = 0; {loop} s += x[k % 16]; {statement}"
        return kernel(body, NAIVE, "random(0, 1)", size=16, reference=naive)

    check(summing("y[i] = s;"))
    check(summing("y[i] = s * 1.01;"), code=1)


def test_each_output_and_each_scalar_has_its_own_reference():
    def pair(name, second, scale=1):
        signature = "(global const float* x, global float* s, global float* c, float a) { int i = get_global_id(0);"
        Path(f"{name}.cl").write_text(f"kernel void k{signature} s[i] = sin(x[i]); c[i] = {second}; }}")
        Path("naive.cl").write_text(f"kernel void naive{signature} s[i] = sin(x[i]); c[i] = a * cos(x[i]); }}")
        outputs = "".join(
            f'{{ name = "{each}", type = "float[n]", expect = {{ kernel = "naive", source = "naive.cl" }} }}, '
            for each in "sc"
        )
        Path(f"{name}.toml").write_text(
            f'source = "{name}.cl"\nentry = "k"\nsizes = [64]\nglobal = "n"\narg = [{{ name = "x", type = "float[n]", '
            f'fill = "i" }}, {outputs}{{ name = "a", type = "float", value = {scale} }}]'
        )
        return f"--kernel={name}.toml"

    files = pair("a", "cos(x[i])"), pair("b", "2 * cos(x[i])", 2), pair("c", "cos(x[i])", 3), pair("d", "sin(x[i])")
    assert re.findall(r"^ok +kernel/(\w)", check(*files, code=1), re.M) == ["a", "b"]


@pytest.mark.parametrize(
    "write, place",
    [("y[-1]", "before y is damaged, from 4 bytes"), ("y[4096 + 9000]", "after y is damaged, from 36000 bytes")],
)
def test_writes_before_a_buffer_and_pages_past_it(write, place):
    result = measure(kernel(f"y[i] = 2 * x[i]; if (i == 0) {write} = 0;", '"2 * x"'), code=1)
    assert place in result.unmeasured["kernel/k/plain/4096"]["reason"]


@pytest.mark.parametrize("command", [["check"], ["--rounds", 1], []])
def test_a_kernel_that_is_wrong_in_one_launch_of_ten(command):
    # The poison in a scratch buffer differs from launch to launch.
    body = "y[i] = 2 * x[i]; if (i == 7 && (chance[0] & 127) % 10 == 0) y[i] = 0;"
    file = Path(kernel_file(body, signature="global const float* x, global float* y, global uint* chance"))
    file.write_text(file.read_text().replace(" }]", ' }, { name = "chance", type = "uint[1]", scratch = true }]'))
    assert "from index 7 to 7" in clgauge(*command, "--kernel", file, code=1).stdout


@pytest.mark.parametrize(
    "output, body, expect",
    [
        ("float", "floor(x[i] * 1000)", '"floor(x * 1000)"'),
        ("int", "x[i] * 1000", '"trunc(x * 1000)"'),
        ("int", "x[i] * 1000", '"x * 1000"'),
        ("uchar", "convert_uchar_sat_rte(x[i] * 255)", '"round(x * 255)"'),
        ("uchar", "(int)(x[i] * 100000)", '"x * 100000"'),
        ("int", "(int)(x[i] * 30000) % 3 == 1", '"floor(x * 30000) % 3 == 1"'),
        ("float", "sin(x[i] * 30000) > 0.1f ? 7 : x[i]", '"sin(x * 30000) > 0.1 ? 7 : x"'),
        ("float", "x[(int)(x[i] * 30000)]", '"x[x * 30000]"'),
        ("uint", "x[i] * 30000", '{ sum = "floor(x * 30000)" }'),
    ],
)
def test_a_step_may_go_either_way_only_where_its_operand_straddles_it(output, body, expect):
    check(kernel(f"y[i] = {body};", expect, "random(0, 1)", output, size=2**20))
    off = "(i % 64 == 0)" if "sum" in expect else "(i == 5)"
    check(kernel(f"y[i] = {body}; y[i] += {off} * 9;", expect, "random(0, 1)", output, size=2**20), code=1)


@pytest.mark.parametrize("expect, fill", [("floor(i / 64)", "0"), ("floor(x * 0.015625)", "i")])
def test_a_step_on_an_exact_value_is_exact(expect, fill):
    check(kernel("y[i] = i / 64;", f'"{expect}"', fill))
    check(kernel("y[i] = (i - 1) / 64;", f'"{expect}"', fill), code=1)


@pytest.mark.parametrize(
    "right, expect",
    [
        ("x[i] > 0 ? x[i] : -INFINITY", "x > 0 ? x : -INFINITY"),
        ("sqrt(x[i])", "sqrt(x)"),
        ("exp(200 * x[i])", "exp(200 * x)"),
    ],
)
def test_infinities_and_nans_that_the_reference_has_too(right, expect):
    for reference in f'"{expect}"', NAIVE:
        stored = f"y[i] = {right};"
        outcomes = [stored, f"if (isfinite({right})) {stored}", f"y[i] = fmin(fabs({right}), 9e30f);"]
        files = [kernel(body, reference, name=f"k{at}", reference=outcomes[0]) for at, body in enumerate(outcomes)]
        assert re.findall(r"^ok +kernel/(\w+)", check(*files, code=1), re.M) == ["k0"]


@pytest.mark.parametrize("expect", ['"2 * x"', NAIVE])
def test_an_output_whose_order_is_free(expect):
    def appending(value):
        return kernel(f"y[i ^ 21] = {value};", f'{expect}, order = "any"', reference="y[i] = 2 * x[i];")

    assert measure(appending("2 * x[i]"), "--pipelines").statuses == {"pipeline/k/overlapped/4096": "unsupported"}
    assert "of sorted y are wrong" in check(appending("2 * x[i == 9 ? 8 : i]"), code=1)


@pytest.mark.parametrize("output", ["float", "uchar"])
def test_a_reference_kernel_that_leaves_an_element_out_is_named(output):
    file = kernel("y[i] = i;", NAIVE, output=output, reference="if (i != 3) y[i] = i;")
    assert "the reference kernel naive did not write y[3]" in check(file, code=2)
    check(kernel("y[i] = i;", NAIVE, output=output, reference="y[i] = i;"))


def test_scratch_keeps_nothing_from_one_launch_to_the_next():
    body = "y[i] = seen[i] == 1 ? 0 : 2 * x[i]; seen[i] = 1;"
    file = Path(kernel_file(body, signature="global const float* x, global float* y, global int* seen"))
    # A launch that found the last one's marks would write the complement that the spot check has put there.
    Path("k.cl").write_text(Path("k.cl").read_text().replace("? 0 :", "? y[i] :"))
    file.write_text(file.read_text().replace(" }]", ' }, { name = "seen", type = "int[n]", scratch = true }]'))
    lasting_buffers = "plain|write_read|pinned|overlapped"
    assert len(measure("--kernel", file, "--pipelines", "--filter", lasting_buffers).rows) == 4


def test_a_guessed_byte_count_that_the_device_cannot_have_moved_gives_no_rate():
    def lookup(more=""):
        file = Path(kernel_file("y[i] = x[i];", expect='"x"', more=more))
        file.write_text(file.read_text().replace('"x", type = "float[n]"', '"x", type = "float[n * 1000000]"'))
        result = measure("--kernel", file)
        return result.rows["kernel/k/plain/64"], result.table

    row, table = lookup()
    assert "bytes_per_second" not in row and "set `bytes`" in row["rate_reason"] and row["rate_reason"] in table
    row, _ = lookup('bytes = "8 * n"')
    assert row["work"]["bytes"] == 512 and "rate_reason" not in row


def test_a_workload_that_hands_back_only_some_of_its_events_is_timed_by_the_host():
    rows = measure(program=BUILD / "tests/library_calls").rows
    assert {name.split("/")[1]: row["timer"] for name, row in rows.items()} == {
        "both_events": "event",
        "first_event": "host",
        "last_event": "host",
    }
    assert all("miss part of the work" in row["timer_reason"] for row in rows.values() if row["timer"] == "host")


ONE_ROW = ["--filter", "dispatch/launch", "--rounds", 1]


def test_no_output_replaces_an_input():
    Path("runs").mkdir()
    for name in "runs/a.json", "b.json":
        clgauge(*ONE_ROW, "--out", name)
    Path("link.json").symlink_to("b.json")
    file = kernel_file("y[i] = 2 * x[i];")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    for command in (
        ["compare", "runs", "b.json", "--out", "runs/a.json"],
        ["compare", "runs", "b.json", "--out", "link.json"],
        ["history", "runs", "--out", "./runs/a.json"],
        [*ONE_ROW, "--pin", "runs", "--out", "runs/a.json"],
        ["--kernel", file, "--benchmark_out", file],
        ["--kernel", file, "--benchmark_out", "k.cl"],
    ):
        assert "one of the inputs" in clgauge(*command, code=2).stderr
    assert before == {path: path.read_bytes() for path in Path().rglob("*.*")}


def test_a_run_that_measured_nothing_replaces_no_results():
    clgauge(*ONE_ROW, "--out", "r.json")
    before = Path("r.json").read_text()
    done = clgauge("--kernel", kernel_file("y[i] = 3;"), "--out", "r.json", code=1)
    assert Path("r.json").read_text() == before and "stays as it was" in done.stderr
    assert list(Result(Path("r-2.json").read_text()).statuses.values()) == ["wrong"]


def test_sizes_as_people_write_them():
    names = clgauge("list", "--filter", "add/plain", "--sizes", "1e6,1_000_001,16Mi,2^20").stdout.split()
    assert [int(name.split("/")[-1]) for name in names] == [10**6, 10**6 + 1, 2**20, 2**24]
    for sizes in "1,024", "1,000,000":
        assert "a comma separates sizes" in clgauge("list", "--sizes", sizes, code=2).stderr


def test_a_name_of_another_format_does_not_become_a_directory():
    assert "--benchmark_out_format=csv" in clgauge(*ONE_ROW, "--out", "r.csv", code=2).stderr
    assert list(Path().iterdir()) == []
    clgauge(*ONE_ROW, "--out", "v0.3.0")
    assert json.loads(next(Path("v0.3.0").iterdir()).read_text())["benchmarks"]
