"""ab, compare and history, end to end."""

import json
import math
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import PROGRAM, ROOT, VENDORS, clgauge, fault, kernel_file, measure, times_fired

ROW = "kernel/k/plain/64"


def counting_kernel(directory, steps, start="x[i]"):
    """A kernel whose time is in proportion to its steps."""
    Path(directory).mkdir()
    body = f"float v = {start}; for (int s = 0; s < {steps}; ++s) v = v * x[0] + x[0]; y[i] = v;"
    return kernel_file(body, f"{directory}/k", expect=f'"x + {steps}"')


def gate(*arguments, code=0, **changes):
    report = json.loads(clgauge(*arguments, "--format", "json", code=code, **changes).stdout)
    assert report["passed"] == (code == 0)
    return {row["name"]: row for device in report["devices"] for row in device["rows"]}


def ab(base, new, *arguments, **options):
    return gate("ab", "--base", f"{PROGRAM} {base}", "--new", f"{PROGRAM} {new}", *arguments, **options)


def with_fault(name, kernel=""):
    """The words that go before one side's command."""
    return " ".join(f"{variable}={value}" for variable, value in fault(name, kernel).items())


def test_ab_fails_a_kernel_made_several_times_slower_and_never_a_speed_up():
    fast, slow = counting_kernel("fast", 2000), counting_kernel("slow", 10000)
    row = ab(f"-k {fast}", f"-k {slow}", "--budget", 60, "--out", "v.md", "--out", "v.xml", code=1)[ROW]
    assert row["verdict"] == "slower" and 1.05 < row["interval"][0] < row["ratio"] < row["interval"][1]
    assert f"| {ROW} | slower |" in Path("v.md").read_text()
    assert ElementTree.parse("v.xml").find(f".//testcase[@name='{ROW}']/failure") is not None
    assert ab(f"-k {slow}", f"-k {fast}", "--budget", 60)[ROW]["verdict"] == "faster"


def test_ab_stops_when_a_row_is_decided_and_says_what_an_open_one_needs():
    file = counting_kernel("only", 2000)
    assert ab(f"-k {file}", f"-k {file}", "--threshold", 300, "--budget", 600)[ROW]["verdict"] == "same"
    # At so small a threshold one gate in a hundred finds a change, so any verdict must do.
    limits = ["--threshold", 1e-6, "--budget", 0.1, "--format", "json"]
    done = clgauge("ab", "--base", f"{PROGRAM} -k {file}", "--new", f"{PROGRAM} -k {file}", *limits, code=None)
    (row,) = json.loads(done.stdout)["devices"][0]["rows"]
    assert row["processes"] == 3 and (row["verdict"] != "inconclusive" or "--budget" in row["note"])


def test_ab_starts_a_command_once_for_each_pair():
    side = f"{PROGRAM} --filter dispatch/roundtrip"
    counted = f"echo >> starts; {side}"
    (row,) = gate("ab", "--base", side, "--new", counted, "--budget", 0.1, "--threshold", 1e6).values()
    assert len(Path("starts").read_text()) == row["processes"] == 3


def test_ab_fails_rows_that_are_wrong_or_missing():
    right, wrong = counting_kernel("right", 10), counting_kernel("wrong", 10, start="0")
    rows = ab(f"-k {right} --sizes 64,128", f"-k {wrong} --sizes 64,256", code=1)
    assert [row["verdict"] for row in rows.values()] == ["wrong", "missing", "wrong"]
    assert ab(f"-k {right}", f"-k {right} --sizes 64,128", "--threshold", 1e4)["kernel/k/plain/128"]["verdict"] == "new"


def test_ab_goes_on_after_a_crash_with_both_sides_on_one_variant():
    rows = "--filter 'mul/plain|scale/tuned' --sizes 64K"
    broken = with_fault("launch_crashes", "mul")
    found = gate(
        "ab",
        "--base",
        f"{PROGRAM} {rows}",
        "--new",
        f"{broken} {PROGRAM} {rows}",
        "--budget",
        1,
        "--threshold",
        1e4,
        code=1,
    )
    assert times_fired() == 1 and found["kernel/mul/plain/65536"]["verdict"] == "crashed"
    assert (
        found["kernel/scale/tuned/65536"]["processes"] >= 3
        and "variant" not in found["kernel/scale/tuned/65536"]["note"]
    )


def test_ab_gives_up_on_a_side_that_keeps_dying():
    broken = with_fault("context_crashes")
    rows = gate("ab", "--base", PROGRAM, "--new", f"{broken} {PROGRAM}", "--filter", "/1024$", code=1)
    assert times_fired() == 6 and {row["verdict"] for row in rows.values()} == {"crashed", "inconclusive"}


def test_ab_goes_by_the_hosts_clock_when_its_audit_crashes():
    side = f"{PROGRAM} --filter add/plain --sizes 1K"
    broken = with_fault("launch_crashes", "spin")
    (row,) = gate("ab", "--base", side, "--new", f"{broken} {side}", "--budget", 1, "--threshold", 1e6).values()
    assert times_fired() == 1 and row["processes"] >= 3 and "the timers differ" in row["note"]


def test_a_slow_side_shows_life_as_often_as_abs_own_timeout_needs():
    rows = "--filter mul/plain --sizes 1K"
    # This fills the driver's cache: a compiler gives no sign of life.
    clgauge(*rows.split(), "--rounds", 1)
    slow = f"{with_fault('slow_launches', 'mul')} {PROGRAM} {rows}"
    (row,) = gate("ab", "--base", slow, "--new", f"{PROGRAM} {rows}", "--timeout", 2, "--budget", 0.1).values()
    assert times_fired() > 0 and row["processes"] == 3


def test_ab_refuses_another_byte_order():
    done = clgauge("ab", "--base", PROGRAM, "--new", f"{with_fault('big_endian')} {PROGRAM}", code=2)
    assert times_fired() > 0 and "--new: the device is big-endian" in done.stderr


def test_ab_of_two_drivers_names_them_and_never_mixes_their_clocks():
    row = f"{PROGRAM} --filter add/plain --sizes 1K"
    broken = with_fault("zero_durations")
    other = f"env OCL_ICD_VENDORS={VENDORS}/rusticl.icd RUSTICL_ENABLE=llvmpipe {broken} {row}"
    text = clgauge("ab", "--base", row, "--new", other, "--budget", 1, "--threshold", 1e6).stdout
    assert "Portable Computing Language -> rusticl" in text and "the timers differ" in text


@pytest.mark.parametrize(
    "new, cause",
    [
        ("true", "did not start a working clgauge"),
        (f"{PROGRAM} --nonsense", "--nonsense"),
        (f"{PROGRAM} --filter peak", "no row in common"),
        (f"POCL_DEVICES='pthread pthread' {PROGRAM}", "choose one with --device"),
    ],
)
def test_ab_names_a_command_that_it_cannot_use(new, cause):
    assert cause in clgauge("ab", "--base", f"{PROGRAM} --filter dispatch", "--new", new, code=2).stderr


def test_compare_fails_a_kernel_made_many_times_slower():
    for name, steps in ("base", 1000), ("new", 100000):
        clgauge("-k", counting_kernel(name, steps), "--rounds", 7, "--out", f"{name}.json")
    assert gate("compare", "base.json", "new.json", code=1)[ROW]["verdict"] == "slower"
    assert gate("compare", "new.json", "base.json")[ROW]["verdict"] == "faster"


def test_a_run_takes_its_variants_from_a_baseline():
    options = ["--filter", "copy/tuned", "--sizes", "4K"]
    baseline = measure(*options).document
    odd = {"CONTIGUOUS": 1, "ITEMS": 4, "STREAM": 1, "WIDTH": 1, "local": 256}
    for variant in odd, {**odd, "WIDTH": 3}:
        baseline["benchmarks"][0]["variant"] = variant
        Path("base.json").write_text(json.dumps(baseline))
        row = measure(*options, "--pin", "base.json", rounds=2).rows["kernel/copy/tuned/4096"]
        assert (row["variant"] == variant) == (row["tuning"]["tried"] == 0) == (variant is odd)


def store(path, times, day=1, unmeasured=(), driver="1", device="Card <&|>", timer="event", **own):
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
            "rounds": [time * 0.999, time, time * 1.001],
            "work": {},
            "check": {},
        }
        for name, time in times.items()
    ]
    context = {
        "date": f"2027-{day:03}",
        "host_name": "h",
        "clgauge": {"format": 1, "complete": True, **own},
        "device": {"name": device, "driver": driver},
    }
    others = [{"name": name, "status": status, "reason": "why"} for name, status in unmeasured]
    Path(path).parent.mkdir(exist_ok=True)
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
        "new.json", {"same": 1001, "slower": 2000, "faster": 500, "inconclusive": 1045, "new": 1}, 9, fates, driver="2"
    )
    rows = gate("compare", "base", "new.json", code=1)
    assert {name: row["verdict"] for name, row in rows.items() if row["verdict"] != name} == {
        "lost": "missing",
        "old": "wrong",
    }
    assert [name for name, row in rows.items() if row["fails"]] == ["slower", "wrong", "crashed", "missing", "lost"]
    assert rows["slower"]["ratio"] == pytest.approx(2) and "runs a side" in rows["inconclusive"]["note"]
    assert "driver: 1 -> 2" in clgauge("compare", "base", "new.json", "-o", "v.xml", "-o", "v.md", code=1).stdout
    assert ElementTree.parse("v.xml").find("testsuite").attrib == {
        "name": "Card <&|>",
        "tests": "10",
        "failures": "5",
        "skipped": "1",
    }
    assert r"Card \<\&\|\>" in Path("v.md").read_text()

    timed = ["compare", "base", "new.json", "--filter", "same|slower|faster|inconclusive"]
    gate(*timed, "--threshold", "^slow=150")
    gate(*timed, "--threshold", "^slow=150", "--strict", code=1)


def test_compare_never_holds_event_time_against_host_time():
    row = gate("compare", store("a.json", {"k": 100}), store("b.json", {"k": 600}, timer="host"))["k"]
    assert row["ratio"] == pytest.approx(1) and "timers differ" in row["note"]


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
    assert "†0.83" in table and "timing method 2" in table and "different methods" in table and "Outlier" not in table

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
    row = gate("compare", "runs/0.json", "runs/11.json")["k"]
    assert row["ratio"] == 1 and "too short" in row["note"]
    assert json.loads(clgauge("history", "runs", "--format", "json").stdout)["changes"] == []
    assert gate("compare", "runs/0.json", store("long.json", {"k": 5000}), code=1)["k"]["verdict"] == "slower"


def test_compare_joins_devices_by_name():
    for side in "base", "new":
        store(f"{side}/one.json", {"k": 100}, device="One")
    store("base/two.json", {"other": 100}, device="Two")
    assert gate("compare", "base", "new", code=1)["other"]["verdict"] == "missing"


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
        (lambda text: text.replace('"k"', '"other"'), "no row of one device in common"),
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
