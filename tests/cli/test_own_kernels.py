"""From a .cl file to a measurement, and the examples."""

import re
import sys
from pathlib import Path

import numpy
import pytest

from support import BUILD, ROOT, clgauge, kernel_file, measure

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(
    "name, size",
    [
        ("saxpy", 1024),
        ("matmul", 32),
        ("stencil", 101),
        ("histogram", 5003),
        ("reduce", 20011),
        ("sharpen", 32),
        ("nbody", 64),
    ],
)
def test_the_examples_are_measured_and_clean(name, size, monkeypatch):
    # The python3 that has NumPy.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    options = ["--kernel", EXAMPLES / f"{name}.toml", "--sizes", size]
    result = measure(*options, "--ranking")
    assert result.statuses == {} and "Fastest for" in result.table and "variants tried" in result.table
    tuned = result.rows[f"kernel/{name}/tuned/{size}"]
    assert tuned["tuning"]["rejected"] == [] and tuned.get("variant", {}) in [
        entry["variant"] for entry in tuned["tuning"]["ranking"]
    ]
    assert "2 of 2 rows passed" in clgauge("check", "--sanitize", *options).stdout


def test_the_cpp_example_has_the_whole_command_line():
    result = measure("--sizes", "5003", "--pipelines", rounds=2, program=BUILD / "examples/prefix_sum/prefix_sum")
    assert result.rows["kernel/prefix_sum/plain/5003"]["check"]["elements"] == 5003
    assert result.rows["kernel/prefix_sum/tuned/5003"]["tuning"]["tried"] == 3
    assert list(result.statuses) == ["pipeline/prefix_sum/overlapped/5003"] and len(result.rows) == 8


def test_init_and_one_line_make_a_measurement():
    Path("mes noyaux é").mkdir()
    source, file = Path("mes noyaux é/saxpy 2.cl"), Path("mes noyaux é/saxpy 2.toml")
    source.write_text((EXAMPLES / "saxpy.cl").read_text(), encoding="utf-8-sig", newline="\r\n")
    clgauge("init", source)
    assert "expect = " in clgauge("--kernel", file, code=2).stderr
    assert "exists already" in clgauge("init", source, code=2).stderr
    file.write_text(
        file.read_text().replace('# expect = "..."', 'expect = "a * x + y"'), encoding="utf-8-sig", newline="\r\n"
    )
    assert list(measure("--kernel", file).rows) == ["kernel/saxpy 2/plain/1024", "kernel/saxpy 2/plain/1048576"]


@pytest.mark.parametrize("body, bytes", [("y[i] = 2 * x[i];", 8), ("y[i] = 0; y[i] += 2 * x[i];", 12)])
def test_init_does_not_count_a_pure_output_as_read(body, bytes):
    Path(kernel_file(body)).unlink()
    clgauge("init", "k.cl")
    Path("k.toml").write_text(Path("k.toml").read_text().replace('# expect = "..."', 'expect = "2 * x"'))
    assert measure("--kernel", "k.toml", "--sizes", 100).rows["kernel/k/plain/100"]["work"]["bytes"] == 100 * bytes


def test_init_knows_spaces_dimensions_and_options():
    clgauge("init", EXAMPLES / "stencil.cl", "--out", "sub/s.toml")
    assert (
        'global = ["n", "n"]' in Path("sub/s.toml").read_text()
        and 'space = "constant"' in Path("sub/s.toml").read_text()
    )
    assert "matmul.cl:" in clgauge("init", EXAMPLES / "matmul.cl", "--out", "m.toml", code=1).stderr
    macros = "--options=-DTILE=8 -DDEPTH=8 -DROWS=1 -DCOLUMNS=1"
    assert "--entry: naive, tiled" in clgauge("init", EXAMPLES / "matmul.cl", "--out", "m.toml", macros, code=2).stderr
    assert not Path("m.toml").exists()
    clgauge("init", EXAMPLES / "matmul.cl", "--out", "m.toml", macros + " -DMORE", "--entry", "tiled")
    assert (
        'options = "-DMORE"' in Path("m.toml").read_text()
        and "\nTILE = [8]\nDEPTH = [8]\n" in Path("m.toml").read_text()
    )


def test_inputs_and_references_from_files():
    x = numpy.linspace(-1, 1, 64, dtype="float32")
    x.tofile("x.bin")
    file = Path(kernel_file("y[i] = exp(x[i]);", expect='{ file = "y.npy" }'))
    file.write_text(file.read_text().replace('fill = "i + 1"', 'file = "x.bin"'))
    numpy.save("y.npy", numpy.exp(x).reshape(8, 8))
    clgauge("check", "--kernel", file)
    assert "float[65] takes 260" in clgauge("check", "--kernel", file, "--sizes", 65, code=2).stderr
    numpy.save("y.npy", numpy.exp(x + numpy.float32(1e-3)))
    assert "64 of 64 elements of y are wrong" in clgauge("check", "--kernel", file, code=1).stdout


def test_a_wrong_result_says_where_and_with_which_inputs():
    result = measure("--kernel", kernel_file("y[i] = 2 * x[i] + (i >= 60);"), code=1)
    assert re.search(
        r"4 of 64 elements of y are wrong, from index 60 to 63; y\[60\] is 123, expected 122.*x = 61", result.table
    )


def test_a_file_that_differs_from_the_signature_is_a_bad_file():
    result = measure(
        "--kernel", kernel_file("y[i] = 2 * x[i];", signature="global const int* x, global float* y"), code=2
    )
    assert "k.toml:6: type" in result.table


def test_options_reach_the_compiler():
    clgauge(
        "check",
        "--kernel",
        kernel_file("y[i] = FACTOR * x[i] + OFFSET;", more='options = "-DFACTOR=2"\ndefine.OFFSET = "(1 - 1)"'),
    )


def test_a_kernel_is_placed_against_the_ceilings():
    file = kernel_file("y[i] = 2 * x[i];", more='flops = "1000 * n"')
    result = measure("--kernel", file, "--ceilings")
    row, peak = result.rows["kernel/k/plain/64"], result.rows["peak/fp32"]
    assert row["roofline"] == {
        "bound": "arithmetic",
        "share": pytest.approx(row["flops_per_second"] / peak["flops_per_second"]),
    }


@pytest.mark.parametrize("computes_in_half", [False, True])
def test_a_kernel_is_held_against_fp16_only_if_it_can_compute_in_half(computes_in_half):
    file = Path(kernel_file("y[i] = 2 * vload_half(i, x);", signature="global const half* x, global float* y"))
    file.write_text(file.read_text().replace("float[n]", "half[n]", 1))
    pragma = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
    Path("k.cl").write_text(pragma * computes_in_half + Path("k.cl").read_text())
    assert measure("-k", file).rows["kernel/k/plain/64"]["work"]["flop_type"] == ("fp32", "fp16")[computes_in_half]
    assert ("peak/fp16" in clgauge("list", "-k", file, "--ceilings").stdout) == computes_in_half


def test_a_file_cannot_have_the_name_of_a_workload():
    file = kernel_file("y[i] = 2 * x[i];", "prefix_sum")
    assert "rename one" in clgauge("list", "-k", file, program=BUILD / "examples/prefix_sum/prefix_sum", code=2).stderr


def test_pipelines_for_any_kernel():
    files = [f"--kernel={EXAMPLES / name}.toml" for name in ("saxpy", "histogram")]
    result = measure(*files, "--pipelines", "--filter", "^pipeline", "--sizes", 140001)
    assert result.statuses == {"pipeline/histogram/overlapped/140001": "unsupported"} and len(result.rows) == 13
