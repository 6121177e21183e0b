"""clgauge capture, on real applications and on one that uses each feature of OpenCL."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import tomllib
from pathlib import Path

import pytest

from applications import FFMPEG, OPENCV, PYOPENCL, features
from support import PROGRAM, clgauge, environment, kernel_file, measure


def capture(command, *options, out="kernels", **more):
    done = clgauge("capture", "--out", out, *options, "--", *command, **more)
    done.files = {path.stem: tomllib.loads(path.read_text()) for path in Path(out).glob("*.toml")}
    return done


def alone(command):
    return subprocess.run(command, env=environment(), capture_output=True, text=True, check=True).stdout


def outputs(file):
    return [name for name, buffer in file["buffers"].items() if "expect" in buffer]


@pytest.mark.parametrize(
    "command, least", [(FFMPEG, 12), (OPENCV, 10), (PYOPENCL, 10)], ids=["ffmpeg", "opencv", "pyopencl"]
)
def test_a_real_applications_kernels_all_replay_and_are_measured(command, least):
    expected = alone(command)  # which also fills its cache of binaries
    done = capture(command)
    assert done.stdout == expected
    assert len(done.files) >= least and f"{len(done.files)} of {len(done.files)} kernel files" in done.stderr
    assert all("source" in file for file in done.files.values())
    Path("kernels").rename("moved here")
    result = measure("--kernel", *Path("moved here").glob("*.toml"))
    assert len(result.rows) == len(done.files) and not result.unmeasured


def test_each_feature_is_captured_as_a_readable_file():
    command = features(*"plain parts hidden values images shared linked headers threads child".split())
    done = capture(command)
    assert done.stdout == alone(command) and "12 of 12" in done.stderr
    files = {name.split("-")[0]: file for name, file in done.files.items()}
    assert {"plain-128", "plain-256", "left-256", "right-256", "hidden-256"} < set(done.files)
    assert (outputs(files["plain"]), outputs(files["images"]), outputs(files["values"])) == (["y"], ["to"], ["out"])
    assert files["parts"]["launch"][0]["args"] == ["x", "y", "x[256:384]"]
    assert files["alias"]["launch"][0]["args"] == ["x", "x"]
    (launch,) = files["values"]["launch"]
    given = {"on": 1, "gain": 0.1, "range": [3, 4]}
    assert launch["args"] == ["out", "x", given, "local[16]", "hex:0000807f", "hex:fdffffffffffffff", "NULL", [1, 2]]
    assert (launch["offset"], files["values"]["buffers"]["out"]["type"]) == ([32], "body[256]")
    assert files["linked"]["link"][0]["options"] == "-DGAIN=7"
    # One ramp is the input of many kernels, and no file is left over.
    named = re.findall(r"data/\w+\.bin", "".join(path.read_text() for path in Path("kernels").glob("*.toml")))
    stored = [path.read_bytes() for path in Path("kernels/data").iterdir()]
    assert len(named) > len(set(named)) == len(stored) == len(set(stored))
    shutil.rmtree("inc")
    assert "12 of 12 rows passed" in clgauge("check", "--kernel", *Path("kernels").glob("*.toml")).stdout


def test_an_edited_kernel_is_held_to_the_applications_output():
    capture(features("plain"))
    file, source = Path("kernels/plain-256.toml"), Path("kernels/plain.cl")
    source.write_text(source.read_text().replace("2 *", "GAIN *"))
    file.write_text(file.read_text() + "\n[tune]\nGAIN = [2, 3]\nlocal = [8, 64]\n")
    tuning = measure("-k", file).rows["kernel/plain-256/tuned/256"]["tuning"]
    assert {each["variant"]["GAIN"] for each in tuning["rejected"]} == {3}


def test_two_versions_have_the_same_names_and_can_be_gated():
    old, new = (capture(features("threads", "plain"), out=out, FACTOR=factor) for out, factor in [("a", 2), ("b", 3)])
    assert set(old.files) == set(new.files) and Path("a/plain.cl").read_text() != Path("b/plain.cl").read_text()
    sides = [f"{PROGRAM} -k {out}/*.toml" for out in "ab"]
    done = clgauge("ab", "--base", sides[0], "--new", sides[1], "--budget", 0.5, "--format", "json", code=None)
    compared = [row["name"].split("/")[1] for row in json.loads(done.stdout)["devices"][0]["rows"] if "ratio" in row]
    assert sorted(compared) == sorted(old.files)


def test_outputs_that_vary_are_recognised_and_what_cannot_be_replayed_is_named():
    done = capture(features("racing", "unchanged", "gated"))
    assert outputs(done.files["zero-256"]) == ["y"] and "file" not in done.files["zero-256"]["buffers"]["y"]
    assert "nothing to check" in Path("kernels/idle-256.toml.unverified").read_text().splitlines()[0]
    assert re.search(r"gated-256, not captured.*\n.*sets later", done.stderr)
    if len(os.sched_getaffinity(0)) > 1:
        assert done.files["append-1048576"]["buffers"]["list"]["order"] == "any"
        assert outputs(done.files["rank-1048576"]) == ["count"] and "spread: it varies" in done.stderr
    clgauge("check", "--kernel", *Path("kernels").glob("*.toml"))


def test_a_crash_from_poisoned_indices_is_not_blamed_on_the_kernel():
    done = capture(features("indexed"))
    assert not done.files and re.search(r"no launch changed its memory, and .* poisoned .* died", done.stderr)


def test_a_cached_binary_yields_its_source_if_a_capture_has_seen_that_and_is_kept_otherwise():
    for out in "first", "second":
        assert capture(features("cached"), out=out).files["cached-256"]["source"] == "cached.cl"
    shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "clgauge"))
    device = capture(features("cached")).files["cached-256"]["binary"]["device"]
    file = Path("kernels/cached-256.toml")
    assert measure("-k", file).context["device"]["name"] == device
    file.write_text(file.read_text().replace(device, "another"))
    assert "is for the device another" in clgauge("-k", file, code=2).stdout


def test_a_crash_keeps_what_was_captured():
    assert set(capture(features("plain", "crash"), code=-signal.SIGABRT).files) == {"plain-128", "plain-256"}


def test_the_data_limit_and_the_filter_leave_launches_out():
    done = capture(features("plain", "racing", "hidden"), "--data-limit", "64K", "--filter", "-hidden")
    assert set(done.files) == {"plain-128", "plain-256"} and done.stderr.count("raise --data-limit") == 2
    before = sorted(Path("kernels").rglob("*"))
    assert "not empty" in capture(features("plain"), code=2).stderr and sorted(Path("kernels").rglob("*")) == before


def test_data_that_cannot_be_written_costs_only_its_own_launch():
    command = [PROGRAM, "capture", "--out", "kernels", "--", *features("plain", "racing", "hidden")]

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_900_000, 3_900_000))

    done = subprocess.run(command, env=environment(), preexec_fn=small_files, capture_output=True, text=True)
    assert done.returncode == 0 and "3 of 5" in done.stderr and done.stderr.count("File too large") == 2
    assert not list(Path("kernels").rglob(".*"))


@pytest.mark.parametrize(
    "change, message",
    [
        ('link = [{ source = "absent.cl" }]', "no file"),
        ('link = [{ source = "k.cl", option = "" }]', "did you mean 'options'"),
        ('binary = { file = "k.cl", device = "x" }', "built already"),
    ],
)
def test_mistakes_in_the_keys_that_a_capture_writes_are_named(change, message):
    assert message in clgauge("list", "-k", kernel_file("", more=change), code=2).stderr
