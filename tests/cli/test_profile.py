"""clgauge profile, and how an application fares under it."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from applications import FFMPEG, features
from support import PROGRAM, VENDORS, all_fired, clgauge, environment, fault, measure


def profile(*command, code=0, options=(), **changes):
    done = clgauge("profile", "--out", "profile.json", *options, "--", *command, code=code, **changes)
    return done, json.loads(Path("profile.json").read_text())


def counts(document):
    (device,) = document["devices"]
    return {(each["name"], *each["global"]): each["count"] for each in device["kernels"]}


def test_ffmpeg_gives_the_same_frames_and_its_time_is_accounted_for():
    alone = subprocess.run(FFMPEG, env=environment(), capture_output=True, text=True, check=True)
    done, document = profile(*FFMPEG, options=["--trace", "trace.json"])
    assert done.stdout == alone.stdout and "kernel, unchecked" in done.stderr and document["checked"] is False
    (device,) = document["devices"]
    assert (counts(document)["sobel_global", 128, 64], counts(document)["sobel_global", 64, 32]) == (5, 10)
    times = [each["time"] for each in device["kernels"]]
    assert times == sorted(times, reverse=True) and document["builds"]["count"] == 5
    for kind in "write", "read":
        assert sum(each["bytes"] for each in device["transfers"] if each["kind"] == kind) == 5 * 128 * 64 * 3 // 2

    events = [each for each in json.loads(Path("trace.json").read_text())["traceEvents"] if each["ph"] == "X"]
    on_device = sorted((each["ts"], each["ts"] + each["dur"]) for each in events if each["name"] != "build")
    assert len(on_device) == sum(each["count"] for each in device["kernels"] + device["transfers"])
    busy = sum(
        end - max(start, min(end, max((e for _, e in on_device[:at]), default=0)))
        for at, (start, end) in enumerate(on_device)
    )
    assert busy * 1000 == pytest.approx(device["span"] - device["idle"], rel=1e-3)
    for track in {each["tid"] for each in events}:
        own = sorted((each["ts"], each["dur"]) for each in events if each["tid"] == track)
        assert all(start + length <= after + 0.002 for (start, length), (after, _) in zip(own, own[1:]))


def test_threads_child_processes_and_idle_time_are_counted():
    _, document = profile(*features("threads", "rest", "child", "gated"))
    assert counts(document) == {("left", 256): 20, ("right", 256): 20, ("hidden", 256): 1, ("gated", 256): 1}
    assert document["devices"][0]["idle"] > 0.3e9


def test_more_launches_than_the_ring_holds_are_all_timed():
    _, document = profile(*features("flood"))
    assert counts(document) == {("flood", 1): 100_000} and document["devices"][0]["kernels"][0]["shortest"] > 0


def test_a_loader_that_ignores_layers_is_reached_as_a_driver():
    # The CUDA toolkit's loader reads OCL_ICD_FILENAMES by itself. ocl-icd has to be shown its library.
    script = f'mkdir v; cp {VENDORS}/pocl.icd v; echo "$OCL_ICD_FILENAMES" > v/own.icd; '
    script += 'unset OPENCL_LAYERS; OCL_ICD_VENDORS=v "$@"'
    done, document = profile("sh", "-c", script, "-", *features("plain"))
    assert counts(document) == {("plain", 256): 3, ("plain", 128): 1}
    assert done.stdout.splitlines()[-1] == "0"  # the queue's properties are the application's own


@pytest.mark.parametrize("name", ["fast_clock", "short_durations", "no_timestamps"])
def test_a_clock_that_fails_its_audit_gives_no_time(name):
    done, document = profile(*features("plain"), **fault(name))
    (device,) = document["devices"]
    assert all_fired(name) and "failed its audit" in done.stderr and device["clock_fault"] in done.stderr
    assert device["kernels"][0]["count"] == 3 and "time" not in device["kernels"][0] and "idle" not in device


def test_streams_signal_handling_and_the_exit_code_are_the_applications():
    script = "cat; grep -E 'SigIgn|SigBlk' /proc/self/status; ls /proc/self/fd; echo said >&2; exit 7"
    alone, under = (
        subprocess.run([*before, "sh", "-c", script], input="fed\n", capture_output=True, text=True)
        for before in ([], [PROGRAM, "profile", "--"])
    )
    assert (under.returncode, under.stdout) == (7, alone.stdout)
    assert under.stderr.startswith("said\n") and "made no OpenCL call" in under.stderr
    assert "cannot start absent" in clgauge("profile", "--", "absent", code=127).stderr
    assert "after --" in clgauge("profile", "true", code=2).stderr


def test_an_application_that_crashes_keeps_its_profile():
    _, document = profile(*features("plain", "crash"), code=-signal.SIGABRT)
    assert counts(document)["plain", 256] == 3


def test_a_signal_reaches_the_application_and_the_profile_is_kept():
    run = subprocess.Popen(
        [PROGRAM, "profile", "-o", "profile.json", "--", *features("plain", "sleep")], env=environment()
    )
    while run.poll() is None and not Path("asleep").exists():
        time.sleep(0.05)
    run.terminate()
    assert run.wait() == -signal.SIGTERM and counts(json.loads(Path("profile.json").read_text()))["plain", 256] == 3


def test_a_profile_among_result_files_is_no_run():
    profile(*features("plain"), options=["--trace", "trace.json"])
    measure("--filter", "add/plain/1024")
    assert clgauge("tabulate", ".").stdout == clgauge("tabulate", "result.json").stdout
    assert clgauge("history", ".", code=None).stdout == clgauge("history", "result.json", code=None).stdout
