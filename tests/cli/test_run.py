"""A run on PoCL: its rows, its file, its table and its options."""

import csv
import io
import json
import math
import os
import pty
import re
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from support import PROGRAM, SCHEMA, Result, clgauge, environment, kernel_file, measure

ONE_ROW = ["--filter", "kernel/add/plain", "--sizes", "1K"]
RECIPES = [
    "pipeline/add/copy_host_ptr/1024",
    "pipeline/a_sin_b/copy_host_ptr/10000",
    "pipeline/mul/use_host_ptr/16777216",
]


def test_a_default_run_measures_every_row():
    result = measure(rounds=2)
    assert set(result.statuses) <= {"peak/fp16", "peak/int8_dot"} and set(result.statuses.values()) <= {"unsupported"}
    assert result.context["clgauge"]["complete"] and result.context["clgauge"]["format"] == 1
    for name, row in result.rows.items():
        assert row["check"]["elements"] > 0 and len(row["rounds"]) == 2, name
        assert 0 < row["interval"][0] <= row["real_time"] <= row["interval"][1], name
        assert row["real_time"] <= row["host_time"] and "timer_reason" not in row, name
        assert (row["timer"] == "host") == name.startswith(("pipeline/", "dispatch/roundtrip")), name
        assert re.search(rf"^({name}|{name.rpartition('/')[0]}) ", result.table, re.M)
    lines = result.table.splitlines()
    assert len(lines) <= 90 and max(map(len, lines)) <= 120
    rates = re.search(r"^kernel/mul/tuned +GB/s(.*)", result.table, re.M)[1].split()
    largest = result.rows["kernel/mul/tuned/16777216"]["bytes_per_second"]
    assert float(rates[7].lstrip("~")) == pytest.approx(largest / 1e9, rel=0.01)
    assert "the data fits the cache" in result.table
    for power in range(10, 25, 2):
        row = result.rows[f"kernel/mul/tuned/{2**power}"]
        assert row["bytes_per_second"] == pytest.approx(12 * 2**power / row["real_time"] * 1e9)
        assert row["tuning"]["tried"] > 1 and "WIDTH" in row["variant"] and row["queue_time"] > 0
    for name in RECIPES:
        assert {"create", "kernel", "download"} <= set(result.rows[name]["phases"])
    assert "local" not in result.rows[RECIPES[1]]["variant"] and result.rows[RECIPES[2]]["variant"]["local"] == 4096
    mapped = result.rows["transfer/read/mapped/16777216"]
    assert mapped["label"] == "zero-copy" and "bytes_per_second" not in mapped
    assert (
        result.rows["kernel/copy/tuned/1024"]["fits_cache"] and "roofline" not in result.rows["kernel/copy/tuned/1024"]
    )
    assert re.search(r"memory read .*\n.*memory write(.*\n)+.*fp32(.*\n)+.*best pipeline", result.table)


def test_sizes_are_columns_and_details_have_a_line_for_each_row():
    options = "-k", kernel_file("y[i] = 2 * x[i];"), "--sizes", ",".join(map(str, range(4096, 4106)))
    result = measure(*options)
    headings = [line.split()[1:-2] for line in result.table.splitlines() if line.startswith("rows ")]
    assert headings == [["4K", *map(str, range(4097, 4105))], ["4105"]]
    time = re.search(r"^kernel/k/plain +µs +[<~]?(\S+).*\n +[MG]B/s ", result.table, re.M)[1]
    assert float(time) == pytest.approx(max(result.rows["kernel/k/plain/4096"]["real_time"], 100) / 1000, rel=0.01)
    assert len(re.findall(r"^kernel/k/plain/\d+ ", measure(*options, "--details").table, re.M)) == 10


def test_standard_output_as_a_file_keeps_what_it_holds():
    Path("log").write_text("before\n")
    clgauge("-c", '"$0" "$@" >> log', PROGRAM, *ONE_ROW, "--benchmark_out=/dev/stdout", program="sh")
    text = Path("log").read_text()
    assert text.startswith("before\n{") and text.count('"benchmarks"') == 1 and "1 row checked" in text


def test_sizes_that_divide_by_nothing():
    result = measure("--sizes", "1,3,10007,200003", "--filter", "/(1|3|10007|200003)$", "--pipelines")
    assert result.statuses == {} and "pipeline/dot/overlapped/200003" in result.rows


def test_every_variant_passes_at_a_ragged_size():
    done = clgauge("check", "--filter", "(triad|dot)/tuned", "--sizes", "70001", "--tune", "exhaustive")
    assert len(re.findall(r"^ok .* \d\d variants", done.stdout, re.M)) == 2


def test_check_shows_the_first_ten_sums():
    lines = re.findall(
        r"\[(\d+)\] a = (\S+), b = (\S+) -> c = (\S+)", clgauge("check", "--filter", RECIPES[0], "--show", 10).stdout
    )
    assert len(lines) == 10
    for i, line in enumerate(lines):
        assert list(map(float, line)) == pytest.approx(
            [i, math.cos(i), math.sin(i), math.cos(i) + math.sin(i)], abs=2e-7
        )


def test_cold_rows_say_so():
    result = measure(*ONE_ROW, "--cache", "cold")
    assert "fits_cache" not in result.rows["kernel/add/plain/1024/cold"]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--nonsense"], "--nonsense"),
        (["rnu"], "unknown command"),
        (["--rounds", "0"], "--rounds"),
        (["--rounds", "-1"], "--rounds"),
        (["--timeout", "nan"], "--timeout"),
        (["--sizes", "1.5M"], "'1.5M' is not a size"),
        (["--sizes", "2000G"], "limit"),
        (["--cache", "tepid"], "--cache"),
        (["--benchmark_min_time=soon"], "soon"),
        (["--device", "abacus"], "no device matches 'abacus'"),
        (["--device", "gpu"], "no device matches"),
        (["--filter", "nothing"], "no row matches"),
        (["--filter", "("], "not a regular expression"),
        (["--out", "/proc/none/x.json"], "/proc/none"),
        (["--out", "/proc"], "cannot write /proc"),
        (["--kernel", "missing.toml"], "missing.toml"),
        (["--kernel", "k.cl"], "clgauge init k.cl"),
    ],
)
def test_bad_input_stops_before_any_measuring(arguments, cause):
    done = clgauge(*arguments, "--verbose", code=2)
    assert cause in done.stderr and done.stdout == "" and "took" not in done.stderr
    assert list(Path().iterdir()) == []


def test_runs_into_a_directory_never_replace_each_other():
    runs = [
        subprocess.Popen([PROGRAM, *ONE_ROW, "--rounds", "1"], env=environment(), stdout=subprocess.DEVNULL)
        for _ in range(3)
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert [len(Result(path.read_text()).rows) for path in Path("results").iterdir()] == [1, 1, 1]


def test_google_benchmarks_flags():
    names = clgauge(
        "--benchmark_list_tests=true", "--benchmark_filter=-^(kernel|transfer|pipeline|peak)"
    ).stdout.split()
    assert names == ["dispatch/launch", "dispatch/roundtrip", "dispatch/batched"]
    done = clgauge(
        "--benchmark_filter=dispatch/launch",
        "--benchmark_repetitions=2",
        "--benchmark_min_time=3000x",
        "--benchmark_format=json",
        "--benchmark_out=rows.csv",
        "--benchmark_out_format=csv",
        BENCHMARK_LIST_TESTS="true",
        BENCHMARK_OUT="leak",
    )
    (row,) = [each for each in json.loads(done.stdout)["benchmarks"] if each["name"] == "dispatch/launch_median"]
    assert len(row["rounds"]) == 2 and row["iterations"] >= 6000
    (line,) = csv.DictReader(io.StringIO(Path("rows.csv").read_text()))
    assert float(line["real_time"]) == pytest.approx(row["real_time"], rel=1e-5)
    assert [path.name for path in Path().iterdir()] == ["rows.csv"]


def compare_py(*options):
    for name in "ab":
        clgauge(*ONE_ROW, *options, f"--benchmark_out={name}.json")
    command = [sys.executable, "/usr/share/benchmark/compare.py", "--no-color", "benchmarks", "a.json", "b.json"]
    return subprocess.check_output(command, text=True)


def test_compare_py_reads_the_files_and_gets_its_u_test():
    assert re.search(r"kernel/add/plain/1024 +[+-]\d", compare_py())
    assert re.search(
        r"1024_pvalue +[\d.]+ +[\d.]+ +U Test, Repetitions: 9 vs 9", compare_py("--benchmark_repetitions=9")
    )


@pytest.mark.parametrize("only_aggregates", [False, True])
def test_repetitions_in_another_unit_are_read_back_whole(only_aggregates):
    flags = ["--benchmark_time_unit=us", f"--benchmark_report_aggregates_only={str(only_aggregates).lower()}"]
    table = clgauge(*ONE_ROW, "--benchmark_repetitions=3", *flags, "--details", "--out", "r.json").stdout
    document = json.loads(Path("r.json").read_text())
    SCHEMA.validate(document)
    *repetitions, mean, median, deviation, _ = document["benchmarks"]
    assert [each["real_time"] for each in repetitions] == ([] if only_aggregates else median["rounds"])
    assert mean["real_time"] == pytest.approx(statistics.mean(median["rounds"]))
    assert deviation["real_time"] == pytest.approx(statistics.stdev(median["rounds"]))
    assert median["time_unit"] == "us" and re.search(r"1024 +[\d.]+ us +[\d.]+ us", table)
    nanoseconds = median["work"]["bytes"] / median["bytes_per_second"] * 1e9
    assert median["real_time"] * 1000 == pytest.approx(nanoseconds)
    (line,) = csv.DictReader(clgauge("tabulate", "r.json", "--format", "tidy").stdout.splitlines())
    verdicts = json.loads(clgauge("compare", "r.json", "r.json", "--format", "json", code=None).stdout)
    (row,) = verdicts["devices"][0]["rows"]
    assert line["name"] == row["name"] == "kernel/add/plain/1024"
    assert float(line["time_ns"]) == pytest.approx(nanoseconds) and row["base_time"] == pytest.approx(
        max(nanoseconds, 100)
    )


def test_a_warm_up_runs_but_is_not_sampled():
    result = measure(*ONE_ROW, "--benchmark_min_warmup_time=1.5")
    assert result.context["clgauge"]["duration"] > 1.5 and result.rows["kernel/add/plain/1024"]["iterations"] < 5000


def test_progress_shows_only_on_a_terminal():
    assert "%" not in clgauge(*ONE_ROW).stderr
    reader, terminal = pty.openpty()
    subprocess.run([PROGRAM, *ONE_ROW], env=environment(), stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert re.search(r"\[ +\] +0% kernel/add/plain/1024", os.read(reader, 65536).decode())


@pytest.mark.parametrize("command", ["run", "devices", "list", "check", "init", "ab", "compare", "history", "tabulate"])
def test_help_has_an_example(command):
    assert re.search(r"Examples?:\s+clgauge", clgauge(command, "--help").stdout)


def test_the_programs_own_help_has_examples():
    assert re.search(r"Examples:\s+clgauge", clgauge("--help").stdout)


def test_each_row_has_what_ci_dashboards_parse():
    result = measure(*ONE_ROW, "--samples", rounds=2)
    assert {"type", "level", "size", "num_sharing"} == set(result.context["caches"][0])
    (row,) = result.rows.values()
    assert row["time_unit"] == "ns" and row["real_time"] > 0 and row["cpu_time"] > 0 and row["threads"] == 1
    assert len(row["samples"]) == row["iterations"]
