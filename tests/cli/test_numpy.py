"""NumPy's files as people save them, and the data command."""

import json
import sys
from pathlib import Path

import numpy
import pytest

from files import INDEX, check, written
from gates import gate
from support import PROGRAM, clgauge, measure

GRID = numpy.arange(64).reshape(4, 2, 8)


def copying(type, x='file = "x.npy"', y='expect = { file = "y.npy" }', length="n", more=""):
    source = f"kernel void k(global const {type}* x, global {type}* y) {{ {INDEX} y[i] = x[i]; }}"
    return (
        source,
        f"""entry = "k"
global = "length(x)"
{more}
arg = [{{ name = "x", type = "{type}[{length}]"{x and ", "}{x} }},
       {{ name = "y", type = "{type}[{length}]"{y and ", "}{y} }}]""",
    )


@pytest.mark.parametrize(
    "type, saved, meant",
    [
        ("float2", (GRID + 1j * GRID**2).astype("complex64"), numpy.stack([GRID, GRID**2], -1)),
        ("float2", GRID - 0.5j, numpy.stack([GRID, GRID * 0 - 0.5], -1)),
        ("uchar", GRID % 3 == 0, GRID % 3 == 0),
        ("float", numpy.asfortranarray(GRID, "f4"), GRID),
        ("int", GRID.astype(">i8").T.copy().T, GRID),
        ("float", GRID / 7, (GRID / 7).astype("f4")),
        ("short", GRID - 30.0, GRID - 30),
        ("float3", numpy.arange(192.0).reshape(64, 3), numpy.pad(numpy.arange(192).reshape(64, 3), [(0, 0), (0, 1)])),
        (
            "int2",
            numpy.array([(at, -at) for at in range(64)], [("a", "u1"), ("b", "i8")]),
            numpy.stack([GRID, -GRID], -1),
        ),
    ],
)
def test_an_array_means_the_same_however_it_was_saved(type, saved, meant):
    plain = numpy.ascontiguousarray(meant, {"f": "f4", "u": "u1", "i": "i4", "s": "i2"}[type[0]])
    numpy.save("x.npy", saved)
    plain.tofile("raw")
    check(*copying(type, y='expect = { file = "raw" }'))
    check(*copying(type, 'file = "raw"', 'expect = { file = "x.npy" }'))
    plain.flat[5] += 2
    plain.tofile("raw")
    assert "1 of " in check(*copying(type, 'file = "raw"', 'expect = { file = "x.npy" }'), code=1)


def test_a_byte_may_have_a_byte_order_and_a_wide_reference_wraps():
    numpy.save("x.npy", GRID.astype("u1"))
    Path("x.npy").write_bytes(Path("x.npy").read_bytes().replace(b"|u1", b"<u1"))
    numpy.save("y.npy", GRID + 256)
    check(*copying("uchar"))
    assert "its value 256, at index 0, does not fit the type uchar" in check(
        *copying("uchar", 'file = "y.npy"'), code=2
    )


@pytest.mark.parametrize(
    "saved, cause",
    [
        (GRID + 0.5, "its value 0.5, at index 0, does not fit the type int"),
        (numpy.array(["text"] * 64), "its type '<U4' is no integer"),
        (numpy.array([None] * 64), "its type '|O' is no integer"),
        (GRID[:3], "it holds long[48], but the buffer is int[64]"),
    ],
)
def test_what_cannot_be_converted_is_named(saved, cause):
    numpy.save("x.npy", saved)
    assert cause in check(*copying("int", y='expect = "x"'), code=2)


@pytest.mark.parametrize("save", [numpy.savez, numpy.savez_compressed])
def test_an_archives_arrays_go_by_name_and_give_the_size(save):
    save("all.npz", x=GRID[:3], result=GRID[:3])
    source, text = copying("float", 'file = "all.npz"', 'expect = { file = "all.npz:result" }', "")
    assert list(measure("-k", written(source, text, sizes="")).rows) == ["kernel/k/plain/48"]
    assert "no array 'y.expected'; name one of x, result" in check(source, text.replace(":result", ""), code=2)
    whole = Path("all.npz").read_bytes()
    Path("all.npz").write_bytes(whole[:200] + bytes([whole[200] ^ 1]) + whole[201:])
    assert "all.npz: " in check(source, text, code=2)


def test_a_files_name_may_depend_on_the_size():
    for size in 32, 64:
        numpy.save(f"x{size}.npy", numpy.arange(size))
    files = copying("int", 'file = "x{n}.npy"', 'expect = "i"')
    assert "2 of 2 rows passed" in check(*files, sizes="sizes = [32, 64]")
    assert "x16.npy" in check(*files, "--sizes", 16, code=2)


def with_data(script, y=""):
    Path("sub").mkdir(exist_ok=True)
    head = "import numpy, sys\nn, out = int(sys.argv[-2]), sys.argv[-1]\nprint(n, file=open('calls', 'a'))\n"
    Path("sub/make it.py").write_text(head + script)
    source, text = copying("float", "", y, "", f'data = {json.dumps([sys.executable, "make it.py"])}')
    Path("sub/k.cl").write_text(source)
    Path("sub/k.toml").write_text(f'source = "k.cl"\nsizes = [32, 64]\ntune.local = [8]\n{text}')
    return "sub/k.toml"


SAVES = "x = numpy.random.rand(2 * n)\nnumpy.save(out + '/x', x)\nnumpy.save(out + '/y.expected.npy', x)\n"


def test_the_data_command_runs_once_for_each_size_and_leaves_nothing():
    Path("scratch").mkdir()
    file = with_data(SAVES + "print('chatter')")
    result = measure("-k", file, "--pipelines", rounds=3, TMPDIR=Path("scratch").resolve())
    assert result.rows["kernel/k/tuned/32"]["check"]["elements"] == 64 and "chatter" not in result.table
    assert Path("sub/calls").read_text().split() == ["32", "64"] and not list(Path("scratch").iterdir())
    clgauge("check", "--sanitize", "-k", file)
    side = f"{PROGRAM} -k {file}"
    assert len(gate("ab", "--base", side, "--new", side, "--threshold", 1e4)) == 4


def test_a_tolerance_applies_to_the_data_commands_reference():
    script = SAVES.replace("npy', x", "npy', x + 1e-3")
    assert "are wrong" in clgauge("check", "-k", with_data(script), code=1).stdout
    clgauge("check", "-k", with_data(script, "tolerance.absolute = 2e-3"))


@pytest.mark.parametrize(
    "script, cause",
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import os; os.abort()", "died of signal 6"),
        ("exit(1)", ": data: the data command"),
        ("", "saved neither x.npy nor x.expected.npy"),
        (SAVES + "numpy.save(out + '/z.expected.npy', x)", "saved z.expected.npy, which is for no buffer"),
    ],
)
def test_a_data_command_that_fails_shows_its_own_error_and_runs_once(script, cause):
    assert cause in measure("-k", with_data(script), "--sizes", 8, code=2).table
    assert Path("sub/calls").read_text() == "8\n"


def test_a_data_command_that_hangs_is_named():
    result = measure("-k", with_data("import time; time.sleep(100)"), "--sizes", 8, "--timeout", 3, code=2)
    assert "with the data command" in result.table and Path("sub/calls").read_text() == "8\n"
