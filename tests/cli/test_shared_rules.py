"""The rules that both the C++ and the scripts have, by one set of cases. The unit tests have the C++'s texts."""

import csv
import json
from pathlib import Path

import pytest

from clgauge_scripts import formats
from clgauge_scripts.gates import device_series
from clgauge_scripts.inputs import load
from clgauge_scripts.names import parse
from made_up import row, write
from support import ROOT, clgauge

RULES = json.loads((ROOT / "tests/fixtures/shared_rules.json").read_text())


def stored(path, time, host_time, day=1, method=2, device={}, **keys):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    entry = row("k", time, host_time=host_time, event_time=time, rounds=[time * 0.999, time, time * 1.001], **keys)
    write(
        path,
        "Card",
        [{"iterations": 9, "cpu_time": 1, "work": {}, "check": {}, **entry}],
        date=f"2027-{day:03}",
        method=method,
    )
    document = json.loads(Path(path).read_text())
    document["context"]["device"].update(device)
    Path(path).write_text(json.dumps(document))
    return path


def tidy(*arguments):
    return list(csv.DictReader(clgauge("tabulate", *arguments, "--format", "tidy").stdout.splitlines()))


@pytest.mark.parametrize(
    "rule, text_of",
    {
        "times": formats.format_time,
        "rates": lambda rate: formats.format_rate(rate, "B/s"),
        "nanojoules": formats.format_energy,
        "changes": formats.format_change,
        "sizes": formats.format_size,
        "markdown": lambda text: formats.as_markdown([[text]], 1).splitlines()[0][2:-2],
        "spreadsheet": lambda text: formats.as_csv([[text]]).rstrip("\n"),
    }.items(),
)
def test_texts(rule, text_of):
    assert [[given, text_of(given)] for given, _ in RULES[rule]] == RULES[rule]


def test_names():
    assert [[name, parse(name).family, parse(name).size, parse(name).cold] for name, *_ in RULES["names"]] == RULES[
        "names"
    ]


@pytest.mark.parametrize("case", RULES["divided"])
def test_which_times_are_divided(case):
    for side, event, host in ("base", 50 if "negligible_below" in case["base"] else 200, 4000), ("new", 600, 5000):
        stored(f"{side}.json", event if case[side]["timer"] == "event" else host, host, **case[side])
    expected = pytest.approx({"own": 3, "host": 1.25}[case["times"]])
    report = json.loads(clgauge("compare", "base.json", "new.json", "--format", "json", code=None).stdout)
    assert report["devices"][0]["rows"][0]["ratio"] == expected
    assert 1 / float(tidy("new.json", "--baseline", "base.json")[0]["speedup"]) == expected
    assert ("†0.80×" in clgauge("tabulate", "new.json", "--baseline", "base.json").stdout) == (case["times"] == "host")


def test_a_directory_means_the_same_to_every_command():
    counted = RULES["directory"]["counted"]
    for day, name in enumerate([*counted, *RULES["directory"]["left_out"]]):
        stored(f"results/{name}", 1000 if name in counted else 9000, 9999, day)
    Path("results/latest.json").symlink_to("a.json")
    for _ in "twice":
        clgauge("compare", "results", "results/a.json", "--out", "results/verdicts.json")
        changes = clgauge("history", "results", "--format", "json", "--out", "results/changes.json").stdout
    assert sorted(line["file"] for line in tidy("results")) == sorted(f"results/{name}" for name in counted)
    assert json.loads(changes)["runs"] == len(counted)
    report = clgauge("compare", "results", stored("results/new.json", 2000, 9999, 9), "--format", "json", code=1)
    assert json.loads(report.stdout)["devices"][0]["rows"][0]["ratio"] == pytest.approx(2)


@pytest.mark.parametrize("case", RULES["devices"])
def test_which_runs_are_of_one_device(case):
    for day in range(12):
        for at, device in enumerate(case["runs"]):
            stored(f"runs/{day}-{at}.json", 1000 if day < 6 else 2000, 9999, 2 * day + at, device=device)
    changes = json.loads(clgauge("history", "runs", "--format", "json").stdout)["changes"]
    assert sorted(change["device"] for change in changes) == case["series"]
    series = device_series(load([Path("runs")]).runs)
    assert {title: len(runs) for title, runs in series.items()} == dict.fromkeys(case["series"], 12)
