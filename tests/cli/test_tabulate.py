"""Result files side by side."""

import csv
import io
import random
import re
from pathlib import Path

import pandas
import pytest

from clgauge_scripts.device_names import short_name
from clgauge_scripts.results import Model
from made_up import cluster, device, row, write
from support import ROOT, Result, clgauge

REFERENCE = ROOT / "results/reference"
POCL = "Portable Computing Language"


@pytest.fixture
def files():
    return [
        write(
            "a.json",
            "One",
            [
                {"name": "kernel/k/plain/1024", "real_time": 500, "bytes_per_second": 2.5e9},
                {"name": "kernel/k/plain/16", "real_time": 1500, "unstable": True},
            ],
            [("peak/fp16", "unsupported")],
        ),
        write(
            "b.json",
            "=Two|<b>\033",
            [{"name": "peak/fp16", "real_time": 1, "flops_per_second": 3e12}],
            [("kernel/k/plain/1024", "wrong")],
            complete=False,
        ),
    ]


def test_text_has_a_column_for_each_device_and_shows_gaps(files):
    assert (
        clgauge("tabulate", *files).stdout
        == clgauge(*files, program=ROOT / "scripts/tabulate").stdout
        == (
            "row                          One  =Two|<b>  (incomplete)\n"
            "kernel/k/plain/16       ~1.50 µs                       -\n"
            "kernel/k/plain/1024    2.50 GB/s                   wrong\n"
            "peak/fp16            unsupported            3.00 TFLOP/s\n"
            "\n~ unstable: its interval stayed wide\n"
        )
    )


def test_names_stay_text_in_markdown_and_csv(files):
    assert r"=Two\|\<b\>" in clgauge("tabulate", *files, "--format", "markdown").stdout
    lines = list(csv.reader(io.StringIO(clgauge("tabulate", *files, "--format", "csv", "--filter", "1024").stdout)))
    assert lines == [
        ["row", "unit", "One", "'=Two|<b>  (incomplete)"],
        ["kernel/k/plain/1024", "B/s", "2.5e+09", "wrong"],
    ]


def test_a_file_saved_again_by_an_editor_reads_the_same(files):
    before = clgauge("tabulate", files[0]).stdout
    Path(files[0]).write_text(Path(files[0]).read_text(), encoding="utf-8-sig", newline="\r\n")
    assert clgauge("tabulate", files[0]).stdout == before


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda text: text[:200], "cut short"),
        (lambda text: "[]", "not a clgauge result"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "newer clgauge"),
        (lambda text: text.replace("1500", "NaN"), "not a positive number"),
        (lambda text: text.replace("/16", "/1024"), "2 rows called"),
        (lambda text: "[" * 100_000, "recursion"),
    ],
)
def test_a_bad_file_is_named(files, change, cause):
    Path("a.json").write_text(change(Path("a.json").read_text()))
    assert re.search(f"a.json.*{cause}", clgauge("tabulate", *files, code=2).stderr)


def test_the_reference_results_open_whole():
    lines = list(csv.reader(io.StringIO(clgauge("tabulate", REFERENCE, "--format", "csv").stdout)))
    files = sorted(REFERENCE.glob("*.json"))
    assert len(lines[0]) == 2 + len(files) > 3 and len(lines) > 200
    assert all(cell for line in lines for cell in line)
    for at, file in enumerate(files, 2):
        result = Result(file.read_text())
        assert {line[0] for line in lines[1:] if line[at]} == {*result.rows, *result.unmeasured}
        assert set(result.statuses.values()) <= {"unsupported"}


def lines_of(*arguments, **options):
    return [re.split(r"  +", line) for line in clgauge("tabulate", *arguments, **options).stdout.splitlines() if line]


@pytest.fixture
def pair():
    mul = "kernel/mul/plain/1024"
    slow = [row(mul, 4000, bytes=12000, flops=1000, host_time=5000), row("peak/fp32", 100, flops=1e9)]
    write("slow.json", "Slow", slow, label="v1")
    write("fast.json", "Fast", [row(mul, 1000, bytes=12000, flops=1000, host_time=10000)], type="gpu")
    return "fast.json", "slow.json"


@pytest.mark.parametrize("baseline", ["slow.json", "./slow.json", "cpu", "v1", "sLo", "Slow"])
def test_the_baseline_comes_first_and_the_others_get_ratios(pair, baseline):
    assert lines_of(*pair, "--baseline", baseline)[:3] == [
        ["row", "Slow", "Fast", "ratio"],
        ["kernel/mul/plain/1024", "3.00 GB/s", "12.0 GB/s", "4.00×"],
        ["peak/fp32", "10.0 PFLOP/s", "-", "-"],
    ]


def test_a_baseline_need_not_be_among_the_files_but_must_be_one_column(pair):
    assert lines_of("fast.json", "--baseline", "slow.json") == lines_of(*pair, "--baseline", "cpu")
    for wanted, cause in ("s", "name a file: Fast; Slow"), ("x.json", "matches no column"), (".", "several columns"):
        assert cause in clgauge("tabulate", *pair, "--baseline", wanted, code=2).stderr


@pytest.mark.parametrize(
    "metric, cells",
    [
        ("time", ["4.00 µs", "1.00 µs", "4.00×"]),
        ("host_time", ["5.00 µs", "10.0 µs", "0.50×"]),
        ("flops", ["250 MFLOP/s", "1.00 GFLOP/s", "4.00×"]),
        ("bytes", ["3.00 GB/s", "12.0 GB/s", "4.00×"]),
    ],
)
def test_metrics(pair, metric, cells):
    assert lines_of(*pair, "--baseline", "cpu", "--metric", metric)[1][1:] == cells


def test_a_ratio_never_holds_a_failed_clock_against_events(pair):
    write("fast.json", "Fast", [row("kernel/mul/plain/1024", 2500, timer="host", timer_reason="constant")])
    assert lines_of(*pair, "--baseline", "Slow")[1][2:] == ["†2.50 µs", "†2.00×"]


def test_the_summary_has_the_ceilings_and_each_kernel_at_its_best():
    write("small.json", "Small", [row("transfer/write/pinned/1024", 5)])
    names = [line[0] for line in lines_of(REFERENCE / "h200.json", "small.json", "--summary")]
    assert {"transfer/write/pinned/16777216", "peak/fp32", "dispatch/launch", "kernel/dot/tuned/16777216"} < set(names)
    assert len(names) < 40 and not any("plain" in name or name.endswith("/1024") for name in names)
    assert lines_of("small.json", REFERENCE, "--summary", "-f", "pageable")[1][0] == "transfer/read/pageable/16777216"


def test_one_partial_run_does_not_change_the_size_of_a_summary():
    write("part.json", "Part", [row(f"kernel/triad/tuned/{size}", 5) for size in (2**20, 2**26)])
    for files in [REFERENCE], [REFERENCE / "h200.json"]:
        assert lines_of(*files, "part.json", "--summary", "-f", "triad")[1][0] == "kernel/triad/tuned/16777216"


def test_a_summary_names_the_rows_that_failed_at_other_sizes():
    write("a.json", "A", [row("kernel/k/plain/4096", 5)], [("kernel/k/plain/1000", "wrong")])
    assert ["A", "wrong", "kernel/k/plain/1000", "h 0:0"] in lines_of("a.json", "--summary")


def test_filters_and_nested_directories_work_as_in_the_gates(pair):
    Path("runs/monday").mkdir(parents=True)
    Path("slow.json").rename("runs/monday/slow.json")
    assert lines_of("runs", "-f", "-^kernel", "--metric", "time") == [["row", "Slow"], ["peak/fp32", "100 ns"]]


def test_a_card_with_labelled_runs_shows_its_latest_version():
    for day in range(1, 10):
        device(f"{day}.json", "Card", 1000 if day < 8 else 100, date=f"2027-01-0{day}", label=f"c{day}")
    lines = lines_of(".", "-f", "global_read")
    assert lines[:2] == [["row", "Card (the latest 1 of 9 runs)"], ["peak/global_read", "100 GB/s"]] and len(lines) == 3
    assert lines_of(".", "-f", "global_read", "--baseline", "c2")[:2] == [
        ["row", "Card, c2", "Card, c9 (the latest 1 of 8 runs)", "ratio"],
        ["peak/global_read", "1.00 TB/s", "100 GB/s", "0.10×"],
    ]


def test_a_type_as_the_baseline_is_the_fullest_run_of_it(pair):
    Path("cpu").mkdir()
    write("part.json", "Part", [row("peak/fp32", 1)], date="2028-01-01")
    assert lines_of("part.json", *pair, "--baseline", "cpu")[0][1] == "Slow"


def test_pandas_reads_tidy_csv_as_it_is(files, pair):
    done = clgauge("tabulate", *files, *pair, "--format", "tidy", "--baseline", "slow.json")
    frame = pandas.read_csv(io.StringIO(done.stdout)).set_index(["file", "name"])
    assert len(frame) == 8 and frame.index.is_unique
    assert {frame[key].dtype.kind for key in ["size", "time_ns", "bytes_per_second", "speedup"]} == {"f"}
    assert {frame[key].dtype.kind for key in ["complete", "unstable", "outlier"]} == {"b"}
    fast, wrong = frame.loc["fast.json", "kernel/mul/plain/1024"], frame.loc["b.json", "kernel/k/plain/1024"]
    assert list(fast[["subject", "way", "size", "time_ns", "bytes_per_second", "speedup"]]) == [
        "mul",
        "plain",
        1024,
        1000,
        12e9,
        4,
    ]
    assert wrong.status == "wrong" and pandas.isna(wrong.time_ns) and wrong.device == "'=Two|<b>"


def test_identical_devices_share_a_column_and_the_slow_link_stands_out():
    cluster("nodes", 40, slow_link=17, wrong=23)
    lines = lines_of("nodes", device("other.json", "Card", 1, driver="2"), "--summary")
    assert lines[0] == ["row", "Card, 1 (40 runs)", "Card, 2"]
    wrong, slow = [line for line in lines if line[0].startswith("node")]
    assert (wrong[0], wrong[3], wrong[4]) == ("node23 0:0", "kernel/mul/plain/1024", "wrong")
    assert (slow[0], slow[2]) == ("node17 0:0", "2 transfer") and 0.45 < float(slow[-1][:-1]) < 0.55
    assert lines_of("nodes", "-f", "plain/1024$")[1][1].startswith("!")
    assert len(lines_of("nodes", "--each")[0]) == 41
    assert len(clgauge("tabulate", "nodes", "--format", "csv").stdout.splitlines()[0].split('","')) == 40
    frame = pandas.read_csv(io.StringIO(clgauge("tabulate", "nodes", "--format", "tidy").stdout))
    assert set(frame[frame.outlier].host) == {"node17", "node23"}


def test_a_few_runs_of_one_card_stay_apart_and_a_file_counts_once():
    runs = [device(f"{at}.json", "Card", 1) for at in ("before", "after")]
    assert lines_of(*runs, ".", runs[0])[0] == ["row", "Card, before", "Card, after"]


def test_runs_that_clgauge_named_are_told_apart_by_their_day_and_order():
    dates = ["2027-01-01T10:00", "2027-01-02T12:00", "2027-01-02T11:00"]
    runs = [device(f"2027010{at}T000000Z_h.json", "Card", 1, date=date) for at, date in enumerate(dates)]
    assert lines_of(*runs)[0][1:] == ["Card, 2027-01-01", "Card, 2027-01-02, run 2", "Card, 2027-01-02, run 1"]
    assert dates[1] in clgauge("tabulate", *runs, "--format", "csv").stdout


@pytest.mark.parametrize(
    "name, platform, driver, short",
    [
        ("pthread-skylake-avx512-AMD EPYC", POCL, "3.1+debian", "PoCL 3.1, AMD EPYC"),
        ("cpu-haswell-13th Gen Intel(R) Core(TM) i7-13700", POCL, "5.0", "PoCL 5.0, 13th Gen Intel Core i7-13700"),
        ("cpu-znver3-AMD Ryzen 9 5950X 16-Core Processor", POCL, "7.1", "PoCL 7.1, AMD Ryzen 9 5950X"),
        ("pthread-cortex-a72", POCL, "", "PoCL, cortex-a72"),
        ("Intel(R) Xeon(R) CPU @ 2.20GHz", "Intel(R) OpenCL", "2026.22.10", "Intel OpenCL 2026.22, Intel Xeon"),
        ("llvmpipe (LLVM 15.0.6, 256 bits)", "rusticl", "22.3.6", "rusticl 22.3, llvmpipe"),
        ("cpu-thing", "Unknown", "1", "cpu-thing"),
    ],
)
def test_devices_have_short_names(name, platform, driver, short):
    assert short_name(Model(name, platform, driver, "cpu", 1, 2)) == short


def test_a_runtime_as_the_baseline_and_timers_that_differ_by_design():
    assert lines_of(REFERENCE, "--baseline", "pocl")[0][1].startswith("PoCL ")
    files, name = [REFERENCE / "pocl-3.1.json", REFERENCE / "h200.json"], "transfer/write/pageable/1024"
    cpu, card = (Result(file.read_text()).rows[name] for file in files)
    ratio = lines_of(*files, "--baseline", "pocl", "-f", name + "$")[1][-1]
    assert "pthread-" in clgauge("tabulate", *files, "--baseline", "PoCL 3.1", "--offload", "--format", "csv").stdout
    assert cpu["timer"] != card["timer"] and ratio == f"†{cpu['host_time'] / card['host_time']:.2f}×"


def test_noise_alone_seldom_makes_an_outlier_and_half_the_rate_always_does():
    from clgauge_scripts import inputs, outliers

    def found(directory, count, **options):
        runs = inputs.load([cluster(directory, count, seed=count, noise=0.03, **options)]).runs
        return [outlier.findings[0].run.host for outlier in outliers.find_outliers(runs, list(runs[0].rows))]

    counts = [3, 4, 5, 6, 8, 12, 20, 50, 100]
    assert not [host for count in counts for host in found(f"fine{count}", count)]
    assert all(found(f"slow{count}", count, slow_link=1) == ["node1"] for count in counts)


def test_damage_anywhere_in_a_file_gives_its_name_or_a_table_but_no_crash(capfd):
    from clgauge_scripts import tabulate

    chance = random.Random(7)
    cluster("nodes", 3)
    text = Path(device("x.json", "Other", 3, type="cpu")).read_text()
    values = list(re.finditer(r'-?[0-9][0-9.e+]*|"[^"]*"|\[[^]{]*\]|\{[^{}]*\}', text))
    codes = set()
    for _ in range(300):
        at = chance.choice(values)
        damage = chance.choice(["null", "-1", "0", "1e999", '""', '"\\ud800"', "[]", "{}", "true", "[[]]", "9" * 400])
        Path("x.json").write_text(damage.join([text[: at.start()], text[slice(at.end(), None)]]))
        code = tabulate.main(["x.json", "nodes", chance.choice(["--summary", "--offload", "--format=tidy"])])
        assert code == 0 or "x.json" in capfd.readouterr().err
        codes.add(code)
    assert codes == {0, 2}
