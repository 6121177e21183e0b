"""A run that is stopped, or cannot save, loses nothing and leaves nothing behind."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import PROGRAM, Result, clgauge, environment, fault, kernel_file, measure, times_fired


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def workers():
    """The living processes that were started with this test's fault log."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if str(Path("fault.log").resolve()).encode() in (process / "environ").read_bytes():
                found.append(process)
        except OSError:
            pass
    return found


def start_hanging_run():
    run = subprocess.Popen(
        [PROGRAM, "--filter", "kernel/(add|mul|scale)/plain", "--sizes", "1K", "--out", "result.json"],
        env=environment(**fault("launch_hangs", "mul")),
        start_new_session=True,
    )
    wait_until(times_fired)
    assert len(workers()) >= 2
    return run


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_writes_what_it_measured(stop):
    run = start_hanging_run()
    os.killpg(run.pid, stop)
    assert run.wait(60) == 130 and workers() == []
    result = Result(Path("result.json").read_text())
    assert result.context["clgauge"]["complete"] is False and list(result.rows) == ["kernel/add/plain/1024"]
    assert list(result.statuses.values()) == ["interrupted"] * 2


def test_killing_the_supervisor_kills_its_workers():
    run = start_hanging_run()
    run.kill()
    run.wait()
    wait_until(lambda: workers() == [])
    assert not Path("result.json").exists()


@pytest.mark.parametrize("out", ["result.json", "results"])
def test_finished_rounds_survive_a_kill(out):
    run = subprocess.Popen([PROGRAM, "--filter", "dispatch", "--rounds", "1000", "--out", out], env=environment())

    def saved():
        return [Result(path.read_text()) for path in Path().rglob("*.json")]

    wait_until(lambda: any(len(result.rows["dispatch/launch"]["rounds"]) > 1 for result in saved()))
    run.kill()
    run.wait()
    (result,) = saved()
    assert result.context["clgauge"]["complete"] is False and len(result.rows) == 3


def test_a_gate_that_is_killed_leaves_its_pairs_and_has_not_passed():
    side = f"{PROGRAM} --filter dispatch"
    limits = ["--budget", "600", "--threshold", "0.000001", "--out", "verdicts.json"]
    run = subprocess.Popen([PROGRAM, "ab", "--base", side, "--new", side, *limits], env=environment())
    wait_until(Path("verdicts.json").exists)
    run.kill()
    run.wait()
    report = json.loads(Path("verdicts.json").read_text())
    assert not report["passed"] and all(row["processes"] > 0 for row in report["devices"][0]["rows"])


def test_a_stream_gets_one_document():
    done = clgauge("--filter", "dispatch/launch", "--benchmark_out=/dev/stderr", "--rounds", 3)
    assert Result(done.stderr).context["clgauge"]["complete"]


def test_a_full_disk_is_reported_and_the_results_still_come_out():
    done = clgauge("--filter", "dispatch/launch", "--benchmark_out=/dev/full", code=2)
    assert (
        "No space left on device" in done.stderr
        and '"name":"dispatch/launch"' in done.stderr
        and "dispatch/launch" in done.stdout
    )


def test_a_failed_write_leaves_the_earlier_file_whole():
    Path("result.json").write_text("earlier")
    run = subprocess.Popen(
        [PROGRAM, "--filter", "dispatch/launch", "--rounds", "1", "--benchmark_min_time=2s", "--out", "result.json"],
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    # Only the supervisor is limited, once it has started its worker: the driver writes files too.
    wait_until(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text)
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (500, 500))
    assert "File too large" in run.communicate()[1] and run.returncode == 2
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("result.json", "earlier")]


def test_kernels_that_really_crash_and_hang():
    files = [
        kernel_file("y[i + (1L << 44)] = 1;", "a"),
        kernel_file("while (((volatile global float*)x)[i] > 0) {}", "b"),
        kernel_file('printf("}"); y[i] = 2 * x[i];', "c"),
    ]
    result = measure(*(f"--kernel={file}" for file in files), "--timeout", 6, code=1, ASAN_OPTIONS="handle_segv=0")
    assert result.statuses == {"kernel/a/plain/64": "crashed", "kernel/b/plain/64": "timed_out"}
    assert "kernel/c/plain/64" in result.rows and "}" not in result.table


def test_a_busy_machine_is_reported_and_its_clock_not_accused():
    spinners = [
        subprocess.Popen(["timeout", "100", "sh", "-c", "while :; do :; done"]) for _ in range(2 * os.cpu_count())
    ]
    try:
        result = measure("--filter", "triad/plain|transfer/.*/pinned|dispatch", "--sizes", "1K,4M", rounds=3)
    finally:
        for spinner in spinners:
            spinner.terminate()
            spinner.wait()
    assert [row for row in result.rows.values() if "timer_reason" in row] == []
    assert result.context["clgauge"]["other_load"] > 0.25 and "disturbed" in result.table
    for row in result.rows.values():
        wide = row["interval"][1] > 1.25 * row["real_time"]
        assert row.get("unstable", False) == (wide and "negligible_below" not in row)
