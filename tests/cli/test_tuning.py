"""Searches: their spaces, the variants that go wrong, and going on after a stop."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import PROGRAM, Result, all_fired, clgauge, environment, fault, kernel_file, measure

TUNED = "kernel/k/tuned/64"
CRASH = "y[i + (1ul << 40)] = 0;"
HANG = "volatile global float* p = y; p[i] = 0; while (p[i] == 0);"


def values(trials, macro="V"):
    return sorted(trial["variant"][macro] for trial in trials)


def journal():
    return [json.loads(line) for line in Path("trials.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("damage, reason", [(CRASH, "signal"), (HANG, "5 s")])
def test_a_variant_that_crashes_or_hangs_is_rejected_and_the_search_goes_on(damage, reason):
    file = kernel_file(f"if (V == 3) {{ {damage} }} y[i] = 2 * x[i];", more="tune.V = [1, 2, 3, 4]")
    result = measure("-k", file, "--sizes", "64,128", "--ranking", "--timeout", 5 if damage == HANG else 60)
    for size in 64, 128:
        tuning = result.rows[f"kernel/k/tuned/{size}"]["tuning"]
        assert (values(tuning["ranking"]), values(tuning["rejected"]), tuning["tried"]) == ([1, 2, 4], [3], 4)
    assert reason in result.rows[TUNED]["tuning"]["rejected"][0]["reason"]
    assert ("smaller size" in tuning["rejected"][0]["reason"]) == (damage == HANG)


def search_with_an_empty_cache(faults, *options):
    """The tuning of a kernel that is slow to compile, and the log."""
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one core has no room for compilers")
    body = "float v = x[i];\n#pragma unroll\nfor (int j = 0; j < 40; ++j) v += 0 * sin(v + V);\ny[i] = 2 * v;"
    file = kernel_file(body, more=f"tune.V = {list(range(1, 11))}")
    arguments = ["-k", file, "-f", "tuned", "--ranking", "--rounds", 1, "--out", "result.json", "-v", *options]
    log = clgauge(*arguments, POCL_CACHE_DIR=Path("cache").resolve(), **faults).stderr
    assert "started compiler 2" in log
    return Result(Path("result.json").read_text()).rows[TUNED]["tuning"], log


def test_variants_are_compiled_ahead_but_never_during_a_sample():
    tuning, _ = search_with_an_empty_cache(fault("watch_compilers+compiler_ran_in_a_sample", "k"))
    assert values(tuning["ranking"]) == list(range(1, 11))
    assert all_fired("watch_compilers")  # a sample saw one standing still, and none saw one running


def test_compilers_are_given_up_if_the_driver_keeps_no_cache():
    tuning, log = search_with_an_empty_cache({"POCL_KERNEL_CACHE": 0})
    assert len(tuning["ranking"]) == 10 and "compiling ahead gains nothing" in log


@pytest.mark.parametrize(
    "name, timeout, reason", [("compiler_crashes_on_5", 60, "signal 11"), ("compiler_hangs_on_5", 10, "10 s")]
)
def test_a_variant_that_kills_or_stalls_its_compiler_is_rejected(name, timeout, reason):
    tuning, _ = search_with_an_empty_cache(fault(name), "--timeout", timeout)
    assert all_fired(name) and (len(tuning["ranking"]), values(tuning["rejected"])) == (9, [5]), tuning["rejected"]
    assert reason in tuning["rejected"][0]["reason"]


def test_a_row_whose_variants_all_crash_has_crashed():
    result = measure("-k", kernel_file(CRASH, more="tune.V = [1, 2]"), "-f", "tuned", code=1)
    assert result.statuses == {TUNED: "crashed"}


def test_the_plain_variant_is_the_first_that_meets_the_constraints():
    space = 'tune = { A = [2, 4], B = [1, 2, 4] }\nconstraints = ["A == B"]'
    result = measure("-k", kernel_file("y[i] = 2 * x[i] * A / B;", more=space), "--pipelines", "-f", "kernel|pinned")
    assert result.rows["kernel/k/plain/64"]["variant"] == {"A": 2, "B": 2} and not result.unmeasured


def test_fractions_and_types_are_tuned_and_the_options_to_paste_are_whole():
    more = 'tune = { T = ["float", "int"], HALF = [0.5, 1] }\noptions = "-DONE=1"\ndefine.TWO = "(1 + ONE)"'
    file = kernel_file("y[i] = TWO * (T)x[i] * (HALF / 2 * 2 / HALF);", more=more)
    result = measure("-k", file, "--ranking")
    row = result.rows[TUNED]
    assert values(row["tuning"]["ranking"], "T") == ["float", "float", "int", "int"]
    assert values(row["tuning"]["ranking"], "HALF") == [0.5, 0.5, 1, 1]
    chosen = "-DHALF={HALF} -DT={T}".format(**row["variant"])
    assert f'options = "{chosen} -DTWO=\\"(1 + ONE)\\" -DONE=1";' in result.table
    Path("result.json").rename("old.json")
    assert measure("-k", file, "--pin", "old.json").rows[TUNED]["variant"] == row["variant"]
    spaced = kernel_file("", more='tune.T = ["unsigned int"]')
    assert "one word" in clgauge("list", "-k", spaced, code=2).stderr


def test_the_ranking_accounts_for_variants_beyond_the_device():
    file = kernel_file("y[i] = 2 * x[i];", more="tune.local = [8, 1048576]")
    tuning = measure("-k", file, "--sizes", "1M", "--ranking").rows["kernel/k/tuned/1048576"]["tuning"]
    assert (len(tuning["ranking"]), values(tuning["unsupported"], "local"), tuning["tried"]) == (2, [1 << 20], 3)


@pytest.mark.parametrize("size, cache, tried", [("4K", "warm", {0}), ("4K", "cold", {0, 1}), ("64M", "warm", {0, 1})])
def test_a_cpu_tries_streaming_stores_only_on_data_that_is_not_in_its_cache(size, cache, tried):
    (row,) = measure("--filter", "copy/tuned", "--sizes", size, "--cache", cache, "--ranking").rows.values()
    assert set(values(row["tuning"]["ranking"], "STREAM")) == tried


def test_a_million_variants_among_a_trillion_are_searched_within_a_budget():
    macros = "".join(f"tune.{name} = {list(range(10))}\n" for name in "ABCDEFGHIJKL")
    rules = [f"{a} == {b}" for a, b in zip("ACEGIK", "BDFHJL")]
    file = kernel_file("y[i] = 2 * x[i] + A - B + K - L;", more=f"{macros}constraints = {rules}")
    result = measure("-k", file, "--tune-budget", 0)
    tuning = result.rows[TUNED]["tuning"]
    assert (tuning["variants"], tuning["tried"], tuning["cut_short"]) == (10**6, 1, True)
    assert "cut short at 1 of 1000000" in result.table


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_search_that_was_stopped_goes_on_from_its_journal(stop):
    # The fourth variant hangs for as long as a header says so, and that header is no part of the source.
    body = f"#define HEADER <stall.h>\n#include HEADER\nif (STALL && V == 4) {{ {HANG} }} y[i] = 2 * x[i];"
    file = kernel_file("\n" + body, more='tune.V = [1, 2, 3, 4, 5]\noptions = "-I."')
    Path("stall.h").write_text("#define STALL 1\n")
    options = ["-k", file, "-f", "tuned", "--tune", "exhaustive", "--tune-journal", "trials.jsonl"]
    run = subprocess.Popen([PROGRAM, *options, "--out", "stopped.json"], env=environment(POCL_KERNEL_CACHE=0))
    while run.poll() is None and (not Path("trials.jsonl").exists() or len(journal()) < 3):
        time.sleep(0.05)
    run.send_signal(stop)
    run.wait()
    if stop == signal.SIGINT:
        row = Result(Path("stopped.json").read_text()).unmeasured[TUNED]
        assert values(row["tuning"]["ranking"]) == [1, 2, 3] and "the best so far is V=" in row["reason"]

    Path("stall.h").write_text("#define STALL 0\n")
    with open("trials.jsonl", "a") as half_written:
        half_written.write('{"search":"12')
    result = measure(*options, "--ranking", POCL_KERNEL_CACHE=0)
    assert values(result.rows[TUNED]["tuning"]["ranking"]) == [1, 2, 3, 4, 5]
    later = [json.loads(line) for line in Path("trials.jsonl").read_text().splitlines()[4:]]
    assert [trial["variant"]["V"] for trial in later[:2]] == [4, 5]


def test_a_journal_serves_only_the_same_search_and_no_other_file_is_taken_for_one():
    def tried(body, *more):
        file = kernel_file(body, more="tune.V = [1, 2, 3]")
        rows = measure("-k", file, "-f", "tuned", "--tune-journal", "trials.jsonl", *more).rows
        return [row["tuning"]["tried"] for row in rows.values()]

    assert tried("y[i] = 2 * x[i];") == [3]
    assert tried("y[i] = 2 * x[i];", "--tune-budget", 0, "--sizes", "64,128") in ([3, 1], [3, 2])
    assert tried("y[i] = x[i] * 2;", "--tune-budget", 0) == [1]
    before = Path("result.json").read_text()
    assert "no journal" in clgauge("-k", "k.toml", "--tune-journal", "result.json", code=2).stderr
    assert Path("result.json").read_text() == before
    assert "inputs" in clgauge("-k", "k.toml", "--tune-journal", "a.json", "--out", "a.json", code=2).stderr


def test_a_journal_does_not_hold_on_to_what_a_wrong_reference_rejected():
    file = kernel_file("y[i] = 0;", expect='{ file = "y.bin" }', more="tune.V = [1, 2]")
    for reference, code in (b"\x40" * 256, 1), (bytes(256), 0):
        Path("y.bin").write_bytes(reference)
        result = measure("-k", file, "-f", "tuned", "--tune-journal", "trials.jsonl", code=code)
    assert result.rows[TUNED]["tuning"]["tried"] == 2
