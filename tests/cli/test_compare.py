"""compare and history, end to end."""

import json
import math
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from clgauge_scripts.gates import device_series
from clgauge_scripts.inputs import load
from gates import ROW, counting_kernel, gate, summary
from support import ROOT, clgauge, measure

H200 = ROOT / "results/reference/h200.json"


def test_compare_fails_a_kernel_made_many_times_slower():
    for name, steps in ("base", 1000), ("new", 100000):
        clgauge("-k", counting_kernel(name, steps), "--rounds", 7, "--out", f"{name}.json")
    assert gate("compare", "base.json", "new.json", code=1)[ROW]["verdict"] == "slower"
    assert gate("compare", "new.json", "base.json")[ROW]["verdict"] == "faster"


def test_a_run_takes_its_variants_from_a_baseline():
    options = ["--filter", "copy/tuned", "--sizes", "4K"]
    baseline = measure(*options).document
    odd = {"CONTIGUOUS": 1, "ITEMS": 4, "STREAM": 0, "WIDTH": 1, "local": 256}
    for variant in odd, {**odd, "WIDTH": 3}:
        baseline["benchmarks"][0]["variant"] = variant
        Path("base.json").write_text(json.dumps(baseline))
        row = measure(*options, "--pin", "base.json", rounds=2).rows["kernel/copy/tuned/4096"]
        assert (row["variant"] == variant) == (row["tuning"]["tried"] == 0) == (variant is odd)


def store(path, times, day=1, unmeasured=(), driver="1", device="Card <&|>", timer="event", **own):
    platform, spread = own.pop("platform", ""), 1 + own.pop("scatter", 0.001)
    rows = [
        {
            "name": name,
            "iterations": 9,
            "real_time": time,
            "cpu_time": 1,
            "time_unit": "ns",
            "timer": timer,
            "event_time": time,
            "host_time": time + (500 if timer == "event" else 0),
            "interval": [time, time],
            "rounds": [time / spread, time, time * spread],
            "work": {},
            "check": {},
        }
        for name, time in times.items()
    ]
    context = {
        "date": f"2027-{day:03}",
        "host_name": "h",
        "clgauge": {"format": 1, "complete": True, **own},
        "device": {"name": device, "driver": driver, "platform": platform},
    }
    others = [{"name": name, "status": status, "reason": "why"} for name, status in unmeasured]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps({"context": context, "benchmarks": rows, "unmeasured": others}, indent=1))
    return path


def test_compare_has_a_word_for_each_fate():
    before = dict.fromkeys(["same", "slower", "faster", "inconclusive", "wrong", "crashed", "missing", "lost"], 1000)
    for day in range(6):
        store(f"base/{day}.json", before, day, [("old", "wrong"), ("never", "unsupported")])
    fates = [
        ("wrong", "wrong"),
        ("crashed", "crashed"),
        ("lost", "unsupported"),
        ("old", "wrong"),
        ("never", "unsupported"),
    ]
    store(
        "new.json", {"same": 1001, "slower": 2000, "faster": 500, "inconclusive": 1047, "new": 1}, 9, fates, driver="2"
    )
    rows = gate("compare", "base", "new.json", code=1)
    assert {name: row["verdict"] for name, row in rows.items() if row["verdict"] != name} == {
        "lost": "missing",
        "old": "wrong",
    }
    assert [name for name, row in rows.items() if not row["fails"]] == ["same", "faster", "inconclusive", "new"]
    assert rows["slower"]["ratio"] == pytest.approx(2) and "more stored runs" in rows["inconclusive"]["note"]
    assert "driver: 1 -> 2" in clgauge("compare", "base", "new.json", "-o", "v.xml", "-o", "v.md", code=1).stdout
    assert ElementTree.parse("v.xml").find("testsuite").attrib == {
        "name": "Card <&|>",
        "tests": "10",
        "failures": "6",
        "skipped": "1",
    }
    assert r"Card \<\&\|\>" in Path("v.md").read_text()

    timed = ["compare", "base", "new.json", "--filter", "same|slower|faster|inconclusive"]
    gate(*timed, "--threshold", "^slow=150")
    gate(*timed, "--threshold", "^slow=150", "--strict", code=1)


def test_compare_never_holds_event_time_against_host_time():
    row = gate("compare", store("a.json", {"k": 100}), store("b.json", {"k": 600}, timer="host"))["k"]
    assert row["ratio"] == pytest.approx(1) and "timers differ" in row["note"]


def test_one_throttled_run_of_a_baseline_hides_no_regression_and_an_incomplete_one_is_named():
    for day in range(5):
        store(f"old/{day}.json", {"k": 1000 if day else 3000}, day)
    slow = json.loads(Path("old/0.json").read_text())
    slow["benchmarks"][0]["throttled"] = "heat"
    Path("old/0.json").write_text(json.dumps(slow))
    assert gate("compare", "old", store("new.json", {"k": 1600}, 9), code=1)["k"]["verdict"] == "slower"
    store("old/2.json", {"k": 1000}, 2, complete=False)
    assert "incomplete: old/2.json" in clgauge("compare", "old", "new.json", code=1).stdout


def retimed(path, name, method, day=1, factor=1):
    """Method 2 reads a small kernel's event far lower, and its host time as before."""
    document = json.loads(Path(store(path, {name: 1000 * factor / (1 if method == 1 else 4)}, day)).read_text())
    document["benchmarks"][0]["host_time"] = 20000 * factor * (1.2 if method == 2 else 1)
    if method > 1:
        document["context"]["clgauge"]["method"] = method
    Path(path).write_text(json.dumps(document))
    return path


def test_a_change_of_method_alone_makes_no_verdict_and_no_ratio():
    for day in range(6):
        retimed(f"old/{day}.json", "k", 1, day)
    old, new = "old/0.json", retimed("new.json", "k", 2, 9)
    for sides in ("old", new), (new, old):
        row = gate("compare", *sides)["k"]
        assert row["verdict"] == "same" and "methods differ" in row["note"] and 0.8 < row["ratio"] < 1.25
    assert "timing method: 1 -> 2" in clgauge("compare", old, new).stdout
    assert gate("compare", "old", retimed("slow.json", "k", 2, 9, factor=3), code=1)["k"]["verdict"] == "slower"
    table = clgauge("tabulate", "old", new, "--baseline", old).stdout
    assert "†0.83" in table and "timing method 2" in table and "or timing methods" in table and "Outlier" not in table

    # Once the baseline has a run of the new method, that alone counts.
    retimed("old/later.json", "k", 2, 8)
    row = gate("compare", "old", new)["k"]
    assert row["ratio"] == pytest.approx(1) and row["threshold"] == 0.05 and "methods" not in row["note"]


def test_a_change_of_method_is_no_change_point():
    noise = random.Random(2)
    for day in range(30):
        factor = math.exp(noise.gauss(0, 0.01)) * (1.3 if day >= 22 else 1)
        retimed(f"runs/{day}.json", "k", 1 if day < 12 else 2, day, factor)
    (change,) = json.loads(clgauge("history", "runs", "--format", "json").stdout)["changes"]
    assert change["date"] == "2027-022" and change["ratio"] == pytest.approx(1.3, rel=0.03)


def test_times_that_are_too_short_to_mean_anything_are_equal():
    for day in range(12):
        store(f"runs/{day}.json", {"k": 20 if day < 6 else 90}, day)
    row = gate("compare", "runs/0.json", "runs/11.json", code=2)["k"]
    assert row["ratio"] == 1 and "too short" in row["note"]
    assert json.loads(clgauge("history", "runs", "--format", "json").stdout)["changes"] == []
    assert gate("compare", "runs/0.json", store("long.json", {"k": 5000}), code=1)["k"]["verdict"] == "slower"


def test_compare_joins_devices_by_name():
    for side in "base", "new":
        store(f"{side}/one.json", {"k": 100}, device="One")
    store("base/two.json", {"other": 100}, device="Two")
    assert gate("compare", "base", "new", code=1)["other"]["verdict"] == "missing"


def test_sides_without_a_row_in_common_decide_nothing():
    sides = ["compare", store("a.json", {"k": 100}), store("b.json", {"other": 100})]
    gate(*sides, code=2)
    gate(*sides, "--allow-no-base", code=2)
    gate(*sides, "--allow-no-base", "--removed", "k")


def test_an_incomplete_run_never_passes():
    whole, cut = store("a.json", {"k": 100}), store("b.json", {"k": 100}, complete=False)
    for sides in (whole, cut), (cut, whole):
        assert "incomplete" in clgauge("compare", *sides, code=1).stdout


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda text: text[:300], "b.json: not valid JSON, or cut short"),
        (lambda text: '{"context": {}, "benchmarks": []}', "b.json: it is not a clgauge result file"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer clgauge"),
        (lambda text: text.replace('"real_time": 100', '"real_time": 0'), "not positive"),
        (lambda text: '{"clgauge_verdicts": 1}', "b.json: it is the report of a gate"),
        (lambda text: "[" * 1_000_000, "nests deeper"),
    ],
)
def test_compare_names_what_it_cannot_use(change, cause):
    Path("b.json").write_text(change(Path(store("a.json", {"k": 100})).read_text()))
    assert cause in clgauge("compare", "a.json", "b.json", code=2).stderr


def test_stored_results_compare_with_themselves_however_they_were_saved():
    reference = ROOT / "results/reference/h200.json"
    Path("saved.json").write_text(
        json.dumps(json.loads(reference.read_text()), indent=4), encoding="utf-8-sig", newline="\r\n"
    )
    assert {round(row["ratio"], 9) for row in gate("compare", reference, "saved.json").values()} == {1}
    gate("compare", reference.parent, reference.parent)


def test_history_places_a_change_with_its_label_and_driver():
    noise = random.Random(1)
    for day in range(30):
        times = {"flat": 1000, "stepped": 1500 if day >= 17 else 1000}
        times = {name: time * math.exp(noise.gauss(0, 0.03)) for name, time in times.items()}
        store(f"runs/{noise.random()}.json", times, day, driver="new" if day >= 17 else "old", label=f"commit{day}")
    (change,) = json.loads(clgauge("history", "runs", "--format", "json").stdout)["changes"]
    assert (change["name"], change["label"], change["note"]) == ("stepped", "commit17", "driver: old -> new")
    assert re.search(r"2027-017 +commit17 +stepped .* \+\d\d\.\d%", clgauge("history", "runs").stdout)


def slowed(source, path, share, factor, seed=0):
    """The names of the rows that the copy has slower."""
    document = json.loads(Path(source).read_text())
    rows = random.Random(seed).sample(document["benchmarks"], round(share * len(document["benchmarks"])))
    for row in rows:
        row.update({key: row[key] * factor for key in ("real_time", "event_time", "host_time") if key in row})
        row["rounds"] = [time * factor for time in row["rounds"]]
    Path(path).write_text(json.dumps(document))
    return {row["name"] for row in rows if "negligible_below" not in row}


@pytest.mark.parametrize("share", [0.01, 0.15, 0.5, 0.8, 1])
@pytest.mark.parametrize("device", ["h200", "pocl-3.1"])
def test_a_broad_regression_is_not_drift(device, share):
    base = H200.with_name(f"{device}.json")
    names = slowed(base, "new.json", share, 100)
    rows = gate("compare", base, "new.json", code=1)
    assert {name for name, row in rows.items() if row["fails"]} >= names != set()


def test_a_gate_says_what_it_could_see_and_that_is_true():
    rows = gate("compare", H200, H200, "--filter", "^(kernel|peak)/")
    percent, count = map(int, re.search(r"would have caught (\d+)% or more on (\d+) of 128 rows", summary()).groups())
    assert percent < 15 and count >= 115 and sum(row["verdict"] == "same" for row in rows.values()) > 115
    slowed(H200, "new.json", 1, 1 + percent / 100)
    rows = gate("compare", H200, "new.json", "--filter", "^(kernel|peak)/", code=1)
    assert sum(row["fails"] for row in rows.values()) >= count and f"changes is +{percent}.0%" in summary()


def test_a_machine_that_drifted_as_a_whole_raises_no_alarm():
    Path("base").mkdir()
    for day, factor in enumerate([1, 1.12, 0.93, 1.05, 0.88]):
        slowed(H200, f"base/{day}.json", 1, factor)
    slowed(H200, "new.json", 1, 1.2)
    gate("compare", "base", "new.json")


def test_a_gate_that_could_not_see_a_doubling_is_undecided():
    names = [f"k{at}" for at in range(10)]
    noisy = store("noisy.json", dict.fromkeys(names, 1000), scatter=1)
    gate("compare", noisy, noisy, code=2)
    assert "a doubling on only 0 of 10 rows" in summary()
    gate("compare", noisy, store("slow.json", dict.fromkeys(names, 1000) | {"k0": 1e6}, scatter=1), code=1)


def test_the_tuners_luck_is_no_regression_unless_the_variant_was_pinned():
    slowed(H200, "new.json", 1, 1.1)
    document, name = json.loads(Path("new.json").read_text()), "kernel/add/tuned/16777216"
    for tried, word in (5, "inconclusive"), (0, "slower"):
        next(row for row in document["benchmarks"] if row["name"] == name).update(variant={}, tuning={"tried": tried})
        Path("new.json").write_text(json.dumps(document))
        assert gate("compare", H200, "new.json", code=1)[name]["verdict"] == word


def kernels(path, **times):
    return store(path, {f"kernel/{name}/plain/{size}": time for name, time in times.items() for size in (64, 128)})


def test_renames_and_removals_can_be_declared():
    sides = ["compare", kernels("a.json", keep=500, old=500, older=500), kernels("b.json", keep=500, new=1000)]
    assert gate(*sides, code=1)["kernel/old/plain/64"]["verdict"] == "missing"
    for rename in "old=new", "kernel/old/=kernel/new/", "bench/old.toml = bench/new.toml":
        rows = gate(*sides, "--rename", rename, "--removed", "/older/", "--filter=/64$", code=1)
        assert [row["verdict"] for row in rows.values()] == ["same", "slower", "removed"]
    Path(".clgauge-gate.toml").write_text('rename = ["old=mid", "mid=new"]\nremoved = "/older/"\nthreshold = 150\n')
    assert gate(*sides)["kernel/new/plain/128"]["ratio"] == pytest.approx(2)
    # Once both names are kernels of their own, the entry does no harm.
    both = kernels("c.json", old=500, mid=5000)
    assert {row["verdict"] for row in gate("compare", both, both).values()} == {"same"}
    assert gate("compare", both, both, "--rename", "old=mid", code=1)["kernel/mid/plain/64"]["verdict"] == "slower"


@pytest.mark.parametrize(
    "text, cause",
    [
        ('renames = ["a=b"]', "g.toml:1: unknown key 'renames'; did you mean 'rename'?"),
        ('\nrename = ["a"]', "g.toml:2: rename: the rename 'a' is not OLD=NEW"),
        ('removed = ["("]', "g.toml:1: removed: "),
        ('removed = [""]', "would declare every row removed"),
    ],
)
def test_a_mistake_in_the_gates_file_is_named(text, cause):
    Path("g.toml").write_text(text)
    assert cause in clgauge("compare", H200, H200, "--config", "g.toml", code=2).stderr


def test_a_first_run_has_no_baseline():
    gate("compare", "baseline", H200, "--allow-no-base")
    assert "nothing was compared" in summary() and "baseline" in summary()


def test_the_reference_results_are_no_baseline():
    shutil.copytree(H200.parent, "results/reference")
    assert "has no .json file" in clgauge("compare", "results", H200, code=2).stderr
    assert len(gate("compare", Path(shutil.copy(H200, "results")).parent, H200)) == 220


@pytest.mark.parametrize("difference", ["platform", "driver"])
def test_two_drivers_of_one_device_are_not_pooled(difference):
    for day in range(12):
        for driver, time in ("A", 1500 if day >= 6 else 1000), ("B", 5000):
            store(
                f"runs/{'late' if day >= 6 else 'early'}/{day}{driver}.json", {"k": time}, day, **{difference: driver}
            )
    gate("compare", "runs/early", "runs/late", code=1)
    devices = json.loads(Path("v.json").read_text())["devices"]
    assert [each["rows"][0]["verdict"] for each in devices] == ["slower", "same"]
    assert devices[0]["device"] != devices[1]["device"]
    (change,) = json.loads(clgauge("history", "runs", "--format", "json").stdout)["changes"]
    assert change["ratio"] == pytest.approx(1.5)


def foreign(path, time, day=1, aggregates_only=False):
    """As Google Benchmark writes it, with bare NaN, an error, a skip and a complexity."""
    entries = [{"run_type": "iteration", "real_time": time * each} for each in (0.99, 1, 1.01) if not aggregates_only]
    for name, value in {"mean": time, "median": time, "stddev": time / 100, "cv": math.nan}.items():
        entries.append({"name": f"sort/64_{name}", "run_type": "aggregate", "aggregate_name": name, "real_time": value})
    entries = [{"name": "sort/64", "run_name": "sort/64", "time_unit": "us", **entry} for entry in entries]
    entries += [
        {"name": "sort_BigO", "run_name": "sort", "aggregate_name": "BigO", "big_o": "NlgN"},
        {"name": "NaN is a name", "skipped": True, "skip_message": "no disk", "real_time": 0, "rate": -math.inf},
    ]
    context = {"date": f"2027-01-{day:02}T01:00:00+02:00", "executable": "./build/sorts"}
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps({"context": context, "benchmarks": entries}).replace(": NaN", ": -NaN"))
    return path


def test_plain_google_benchmark_files_work_and_are_marked_unchecked():
    for day in range(2, 14):
        foreign(f"runs/{day}.json", 12.5 if day < 8 else 25, day, aggregates_only=day % 2)
    (row,) = gate("compare", "runs/2.json", "runs/9.json", code=1).values()
    assert (row["base_time"], row["ratio"]) == pytest.approx((12500, 2)) and "unchecked" in summary()
    (change,) = json.loads(clgauge("history", "runs", "--format", "json").stdout)["changes"]
    assert (change["device"], change["date"], change["note"]) == ("sorts", "2027-01-07T23:00:00+00:00", "unchecked")
    assert change["date"] in [run.date for run in device_series(load([Path("runs")]).runs)["sorts"]]
    table = clgauge("tabulate", "runs/2.json", "runs/9.json").stdout
    assert re.search(r"sort/64 +12.5 µs +25.0 µs", table) and "(unchecked)" in table and "unsupported" in table

    Path("bare.json").write_text('{"benchmarks": [{"name": "sort/64", "real_time": 12.5, "time_unit": "us"}]}')
    Path("error.json").write_text('{"benchmarks": [{"name": "sort/64", "error_occurred": true, "error_message": "x"}]}')
    assert gate("compare", "bare.json", "bare.json")["sort/64"]["ratio"] == 1
    assert gate("compare", "bare.json", "error.json", code=1)["sort/64"]["verdict"] == "failed"
