"""Kernel files with several launches, and rows that vary over more than n."""

import re
from pathlib import Path

import pytest

from files import INDEX, check, works_everywhere, written
from gates import gate
from support import PROGRAM, SIX_TIMED_LAUNCHES, clgauge, fault, measure, times_fired

SOURCE = f"""
kernel void scale(global const float* from, global float* to, float factor) {{ {INDEX} to[i] = factor * from[i]; }}
kernel void add(global const float* a, constant float* b, global float* c) {{ {INDEX} c[i] = a[i] + b[i]; }}
kernel void shift(global int* x, int by) {{ {INDEX} x[i] += by; }}
kernel void mark(global int* x, int2 pair, global int* none) {{ {INDEX} x[i] = none ? -1 : pair.x - pair.y; }}
"""

TWO_STEPS = """
global = "n"
tune.local = [8, 32]
[buffers]
x = { type = "float[n]", fill = "random(1, 2)" }
between = { type = "float[n]", scratch = true }
y = { type = "float[n]", expect = "3 * x" }
[[launch]]
entry = "scale"
args = ["x", "between", 2]
[[launch]]
entry = "add"
args = ["between", "x", "y"]
"""


def test_a_sequence_has_its_whole_time_and_each_kernels_share():
    result = works_everywhere(written(SOURCE, TWO_STEPS), unsupported=())
    row = result.rows["kernel/k/tuned/64"]
    assert set(row["phases"]) == {"scale", "add", "between launches"} and re.search(r"scale \d+%", result.table)
    assert 0 < row["phases"]["scale"] < row["real_time"] and row["tuning"]["variants"] == 3
    side = f"{PROGRAM} -k k.toml"
    assert len(gate("ab", "--base", side, "--new", side, "--threshold", 1e4)) == 2
    assert "64 of 64 elements of y are wrong" in check(SOURCE, TWO_STEPS.replace(", 2]", ", 2.001]"), code=1)


def test_a_launch_that_is_dropped_from_a_timed_sequence_is_caught():
    broken = fault("drops_one_timed_launch", "scale")
    result = measure("-k", written(SOURCE, TWO_STEPS), "--filter", "plain", SIX_TIMED_LAUNCHES, code=1, **broken)
    assert times_fired() > 0 and "a timed run left y[" in result.table


@pytest.mark.parametrize("repeats", [3, 4])
def test_buffers_swap_their_roles(repeats):
    text = f"""
buffers.a = {{ type = "float[n]", fill = "i + 1", expect = "a * {[24, 120][repeats - 3]}" }}
buffers.b = {{ type = "float[n]" }}
launch = [{{ entry = "scale", global = "n", args = ["a", "b", "step + 2"], repeat = {repeats}, swap = ["a", "b"] }}]
"""
    works_everywhere(written(SOURCE, text), unsupported=())
    assert "are wrong" in check(
        SOURCE, text.replace(', swap = ["a", "b"]', "").replace('n]" }', 'n]", scratch = true }'), code=1
    )


def test_loops_offsets_parts_and_one_buffer_passed_twice():
    text = """
[buffers]
x = { type = "int[4 * n]", fill = 0, expect = "i >= 3 * n ? 5 : 3 * floor(i / n) + 3 + 100 * (i < n)" }
f = { type = "float[n]", fill = "i" }
twice = { type = "float[n]", expect = "2 * f" }

[[launch]]
repeat = 3
counter = "block"
launch = [
  { entry = "shift", global = "n", offset = "block * n", args = ["x", "block + step"], repeat = 3 },
  { entry = "shift", global = "n", args = ["x[block > 0 ? n : 0 : 2 * n]", 100], repeat = "block == 0" },
]

[[launch]]
entry = "mark"
global = "n"
args = ["x[3 * n:]", [7, 2], "NULL"]

[[launch]]
entry = "add"
global = "n"
args = ["f", "f", "twice"]
"""
    works_everywhere(written(SOURCE, text), "--sizes", 256)
    assert "the device needs a multiple of" in check(SOURCE, text, "--sizes", 3, code=2)


def test_a_reference_may_be_a_sequence_too():
    launches = '[{ entry = "scale", args = ["x", "between", 6] }, { entry = "scale", args = ["between", "y", 0.5] }]'
    text = TWO_STEPS.replace('"3 * x"', f"{{ launch = {launches} }}")
    check(SOURCE, text)
    assert "are wrong" in check(SOURCE, text.replace("0.5", "0.501"), code=1)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"between", 2', '"betwen", 2', "unknown name 'betwen'"),
        ('"between", 2', '"between"', "scale takes 3 arguments (from, to, factor), but its launch gives it 2"),
        ('"between", 2', '"between", "x"', "'x' is a global pointer to float here, but argument 3 of scale, 'factor'"),
        ('"between", 2', "1, 2", "argument 2 of scale, 'to', is a global pointer to float"),
        ('"between", 2', '"between", [1, 2]', "give one value, not 2"),
        ('"between", 2', '"between[1:2 * n]", 2', "between[1:128] at n = 64 is empty, or not within"),
        ('"scale"', '"scael"', "k.toml:11: entry: the source has no kernel 'scael'; did you mean 'scale'?"),
        ('"scale"', '"scale"\nrepeat = 1e9', "the limit of 100000 launches"),
        ('"scale"', '"scale"\nrepeat = -1', "must be a whole number"),
        ('between = { type = "float[n]"', 'between = { type = "int[n]"', "is a global pointer to int here"),
        (", scratch = true", "", "'between' has no input and no reference"),
        ('global = "n"', 'global = "n"\nentry = "add"', "either entry and [[arg]], or [buffers] and [[launch]]"),
    ],
)
def test_a_mistake_in_a_sequence_is_named(old, new, cause):
    assert cause in check(SOURCE, TWO_STEPS.replace(old, new), code=2)


def test_rows_vary_over_parameters_and_types_from_several_sources():
    Path("head.h").write_text('// For a C++ program to include.\nR"(\ntypedef T real;\n)"\n')
    Path("k.cl").write_text(f"kernel void k(global real* y, real a) {{ {INDEX} y[i] = a * i + OFFSET; }}")
    Path("k.toml").write_text(
        """source = ["head.h", "k.cl"]
sizes = [64]
define = { T = ["float", "int"], OFFSET = [1, 2] }
params.factor = [3]
buffers.y = { type = "T[n]", expect = "factor * i + OFFSET" }
launch = [{ entry = "k", global = "n", args = ["y", "factor"] }]
"""
    )
    names = [f"kernel/k,T:{type},OFFSET:{offset},factor:3/plain/64" for type in ("float", "int") for offset in (1, 2)]
    assert list(measure("-k", "k.toml").rows) == names
    Path("k.toml").write_text(Path("k.toml").read_text().replace("[3]", "[0.5]"))
    assert "0.5 does not fit the type int" in clgauge("check", "-k", "k.toml", code=2).stdout


def test_init_writes_a_sequence():
    Path("k.cl").write_text(
        f"""kernel void first(global const float* x, global float* t, local float* room) {{ {INDEX} t[i] = 2 * x[i]; }}
kernel void second(global const float* t, global float* y, float a) {{ {INDEX} y[i] = a * t[i]; }}"""
    )
    clgauge("init", "k.cl")
    Path("k.toml").write_text(Path("k.toml").read_text().replace('# expect = "..."', 'expect = "5 * x"'))
    assert set(measure("-k", "k.toml", "--sizes", 128).rows["kernel/k/plain/128"]["phases"]) > {"first", "second"}


def test_launches_cannot_be_their_own_reference():
    launch = '[{ entry = "k", global = "n", args = ["y"] }]'
    text = f'launch = {launch}\nbuffers.y = {{ type = "float[n]", expect = {{ launch = {launch} }} }}'
    assert "its own reference" in check("kernel void k(global float* y) { y[0] = 1; }", text, code=2)


def test_work_in_place_on_a_few_elements_is_spot_checked():
    text = """entry = "k"
global = 1
arg = [{ name = "y", type = "float[n]", fill = 1, expect = "i == 5 ? 2 : 1" }]"""
    file = written("kernel void k(global float* y) { y[5] += 1; }", text)
    result = measure("-k", file, SIX_TIMED_LAUNCHES, code=1, **fault("drops_a_launch_within_a_train", "k"))
    assert times_fired() > 0 and "a timed run left y[5]" in result.table


def test_two_inputs_from_one_file_are_two_buffers():
    Path("x.bin").write_bytes(bytes(256))
    source = (
        f"kernel void k(global const int* a, global const int* b, global int* y) {{ {INDEX} y[i] = 1 + (a == b); }}"
    )
    inputs = "".join(f'{{ name = "{name}", type = "int[n]", file = "x.bin" }}, ' for name in "ab")
    text = f'entry = "k"\nglobal = "n"\narg = [{inputs}{{ name = "y", type = "int[n]", expect = 1 }}]'
    assert "1 of 1 rows passed" in check(source, text)
