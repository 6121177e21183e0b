"""The report, as a browser shows it."""

import json
import os
import random
import re
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest

import browsers
from applications import features
from made_up import cluster, device, model_rows, row, write
from pages import Page
from support import ROOT, clgauge

REFERENCE = ROOT / "results/reference"


@pytest.fixture(scope="module")
def report():
    with browsers.chromium(None) as browser:
        yield partial(Page, browser)


@pytest.mark.parametrize("width, across", [(1280, 3), (360, 1)])
def test_the_reference_results(report, width, across):
    page = report(REFERENCE, width=width)
    sections = ["ceilings", "checks", "offload", "transfers", "kernels", "pipelines", "roofline", "latency", "runs"]
    assert page.each("section", "e.id") == sections
    assert all(page.each(f"#{name} > .how") for name in sections[:-1])
    assert len(page.each("#ceilings thead th")) == len(page.each("#roofline .plot")) == len(list(REFERENCE.iterdir()))
    assert len(page.each("#kernels .plot")) == 7 and len(page.each("#transfers .plot")) == 10
    assert len(set(page.each("#kernels .plot", "e.offsetLeft"))) == across
    assert all(page.each("#kernels .plot, #transfers .plot", "e.querySelectorAll('[style*=fill-opacity]').length"))
    assert re.match(r"upload [\d.]+ ms, kernel", page.shown("#pipelines .remark")[0]) and page.each(
        "#latency .interval"
    )
    assert {"overlapped", "write_read"} < set(page.each("#pipelines dt")) and "pinned" in page.each("#transfers dt")
    assert len(page.each("#kernels tbody tr")) == 7 and len(page.each("#kernels .variant")) == 7 * 5
    answers = page.shown("#offload .match tbody tr", "[...e.cells].map(cell => cell.textContent)")
    # A default run has pipelines only for mul.
    assert {tuple("not measured" in cell for cell in line[1:]) for line in answers if line[0] == "mul"} == {
        (False,) * 3
    }
    assert not any("not measured" in cell for line in answers for cell in line[1:3])
    assert all(page.each(".plot [data-readings]", "JSON.parse(e.dataset.readings).length"))
    assert not [title for title in page.each(".match figcaption") if title.count("AMD EPYC") > 1]
    assert "The timers differ" in page.each("#transfers .plot small")[0]


def test_bars_are_to_scale(report):
    phases = {"upload": 600, "kernel": 100, "download": 300}
    rows = [row("pipeline/k/pinned/64", 1000, phases=phases), row("pipeline/k/overlapped/64", 500, phases=phases)]
    page = report(write("a.json", "A", rows))
    widths = page.each("#pipelines .part", "e.getBoundingClientRect().width")
    assert [width / sum(widths) * 1500 for width in widths] == pytest.approx([300, 50, 150, 600, 100, 300], abs=3)
    assert page.each("#pipelines .label") == ["overlapped", "pinned"]


def test_names_stay_text_and_failures_are_named(report):
    name = "</style></svg><b>$\\frac$ {{7*7}} _日本 \"'&"
    kernel = "<b>$^$&"
    write("a.json", name, model_rows(20, kernel=kernel), [("kernel/<img>/plain/64", "wrong")], host=name, label=name)
    write("b.json", "_b\033\ud800", model_rows(2000, 50, kernel=kernel), type="gpu", complete=False)
    page = report("a.json", "b.json", "--plots", "figures", width=360)
    assert name in page.each("#kernels .legend li") and page.each("#kernels figcaption") == [kernel]
    assert f"{kernel} 100%" in page.each("#roofline text")
    assert page.each("#checks td") == [
        name,
        "wrong",
        "kernel/<img>/plain/64",
        f"{name} 0:0 {name}",
        "<i>kernel/<img>/plain/64why",
    ]
    assert page.each(".status li")[:2] == page.each(".status .bad") == ["1 row failed", "1 run incomplete"]
    page.press("right", within="#kernels [data-readings]")
    assert page.reading[0].startswith(f"{name}, plain: ") and not page.each("b")
    (file,) = Path("figures").glob("kernels-*.svg")
    assert {name, kernel, "_b   (incomplete)"} < set(ElementTree.parse(file).getroot().itertext())


def test_a_cluster_is_one_column_with_its_outliers(report):
    page = report(cluster("nodes", 500, slow_link=17, wrong=23))
    assert page.each("#ceilings thead th") == ["Card (500 runs)"]
    assert page.each("#outliers td:first-child") == ["node23 0:0", "node17 0:0"]
    assert "node17" in page.each("#outliers text") and page.each("body", "e.offsetHeight")[0] < 5000


def test_more_devices_than_colours_are_all_in_the_tables(report):
    page = report(*(device(f"{at}.json", f"Card {at}", 100 + at) for at in range(30)))
    assert len(page.each("#ceilings thead th")) == 30 and len(page.each("#roofline .plot")) == 8
    assert "The plots show 8 of the 30 devices" in page.each("main")[0]


def test_the_labels_of_a_full_roofline_keep_apart(report):
    rows = model_rows(100)[:2] + [
        row(f"kernel/a_rather_long_name_{at}/plain/64", 10, bytes=900, flops=99) for at in range(12)
    ]
    page = report(write("a.json", "A", rows))
    tops = sorted(
        top
        for top in page.each("#roofline text", "e.textContent.includes('…') && e.getBoundingClientRect().top")
        if top
    )
    assert len(tops) == 12 and min(after - before for before, after in zip(tops, tops[1:])) > 10


def nightly_runs():
    """Twelve runs of a real file's rows; from the seventh on, one of them takes twice as long."""
    Path("runs").mkdir()
    for night in range(1, 13):
        run = json.loads((REFERENCE / "h200.json").read_text())
        run["context"]["date"] = f"2027-01-{night:02}T00:00:00+00:00"
        run["context"]["clgauge"]["label"] = f"c{night}"
        (slowed,) = (each for each in run["benchmarks"] if each["name"] == "peak/fp32")
        factor = (2 if night > 6 else 1) + night % 3 / 100
        slowed.update({key: slowed[key] * factor for key in ("real_time", "event_time", "host_time")})
        slowed.update({key: [time * factor for time in slowed[key]] for key in ("rounds", "interval")})
        Path(f"runs/{night}.json").write_text(json.dumps(run))


@pytest.mark.parametrize("runs", [["runs"], []])
def test_verdicts_and_change_points_are_those_that_clgauge_found(report, runs):
    nightly_runs()
    clgauge("history", "runs", "--out", "changes.json")
    clgauge("compare", "runs/3.json", "runs/12.json", "--out", "verdicts.json", code=1)
    page = report(*runs, "changes.json", "verdicts.json", width=360)
    assert page.each(".status li")[0].startswith("verdicts.json: the gate failed: 1 slower, ")
    assert not page.each(".status .good") and page.each("section", "e.id")[0] == "verdicts"
    assert page.each("#verdicts > .figures .label") == page.each("#history figcaption") == ["peak/fp32"]
    assert page.each("#verdicts .figure.alarm") == ["slower, +100.0%"] and len(page.each("#verdicts .point")) > 200
    assert page.each("#history td")[5] == "c7" and any(
        re.fullmatch(r"\+99\.\d% c7", text) for text in page.each("#history text")
    )
    assert len(page.each("#history use:not([style*=fill-opacity])")) == 12 * len(runs)


def test_a_history_follows_the_energy_of_the_runs_that_have_it(report):
    Path("runs").mkdir()
    run = json.loads((REFERENCE / "h200.json").read_text())
    (ceiling,) = (each for each in run["benchmarks"] if each["name"] == "peak/fp32")
    for night in range(1, 13):
        figures = {"watts": 300, "joules": (0.6 if night > 6 else 0.4) + night % 3 / 1000, "sustained_ns": 2e6}
        load = {key: {"value": value, "interval": [value] * 2, "rounds": [value]} for key, value in figures.items()}
        run["benchmarks"] = [{**ceiling, "energy": {**load, "units_per_launch": 1}} if night != 3 else ceiling]
        run["context"]["date"] = f"2027-02-{night:02}T00:00:00Z"
        Path(f"runs/{night}.json").write_text(json.dumps(run))
    printed = clgauge("history", "runs", "--out", "changes.json").stdout
    assert re.search(r"2027-02-07.* peak/fp32/energy +401 mJ +601 mJ +\+49\.9%", printed) and "1 change in" in printed
    page = report("runs", "changes.json")
    assert page.each("#history td")[:4] == ["peak/fp32/energy", "+49.9%", "401 mJ", "601 mJ"]
    assert len(page.each("#history use:not([style*=fill-opacity])")) == 11 and "500 mJ" in page.each("#history text")


def gate_file(outcome, verdicts, cause="", complete=True, interval=(0.9, 1.1)):
    times = {"ratio": 1, "interval": interval, "base_time": 1, "new_time": 1, "threshold": 0.05}
    rows = [
        {"name": f"k{at}", "verdict": word, "fails": word == "slower", "note": "", **times}
        for at, word in enumerate(verdicts)
    ]
    devices = [{"device": "Card", "differences": [], "complete": complete, "rows": rows}]
    document = {"clgauge_verdicts": 1, "passed": outcome == "passed", "devices": devices}
    Path("v.json").write_text(json.dumps({**document, "outcome": outcome, "cause": cause} if cause else document))
    return "v.json"


@pytest.mark.parametrize(
    "gate, colour, text",
    [
        (("passed", ["same"] * 2), "good", "passed: 2 same"),
        (("passed", ["inconclusive"] * 3), "unsure", "passed: 3 inconclusive"),
        (("undecided", ["inconclusive"], "it was blind"), "unsure", "is undecided: it was blind; 1 inconclusive"),
        (("failed", [], "", False), "bad", "failed: a run was incomplete; no row was compared"),
        (("failed", ["same", "slower"]), "bad", "failed: 1 slower, 1 same"),
    ],
)
def test_a_gates_outcome_comes_first_with_its_counts_and_cause(report, gate, colour, text):
    page = report(device("a.json", "A", 1), gate_file(*gate), "--filter", "peak")
    assert page.each(".status li")[0] == f"v.json: the gate {text}"
    assert page.each(".status li", "e.className") == [colour, "good" if colour == "good" else ""]
    assert page.each("#verdicts .outcome") and page.each("#verdicts .label") == ["k1"] * ("slower" in gate[1])


def test_a_whisker_that_is_cut_off_has_no_cap(report):
    page = report(gate_file("passed", ["inconclusive"], interval=(0.99, 5)))
    caps = "[getComputedStyle(e).borderLeftWidth, getComputedStyle(e).borderRightWidth]"
    assert page.each("#verdicts .interval", caps) == [["1px", "0px"]]


def test_rankings_and_profiles_are_plotted(report):
    ranking = [{"variant": {"V": at}, "time": 100 + at} for at in range(5000)]
    write("a.json", "A", [row("kernel/k/tuned/64", 100, variant={"V": 0}, tuning={"ranking": ranking})])
    clgauge("profile", "--out", "p.json", "--trace", "trace.json", "--", *features("plain"))
    page = report("a.json", "p.json", "trace.json", width=360)
    page.press("end", within="#rankings [data-readings]")
    assert page.reading == ["A: 5000 of 5000, V=4999: 5.10 µs, 50.99× the best"]
    assert {"plain, 256", "plain, 128"} < set(page.each("#profiles .label"))
    assert (
        page.each("#profiles figcaption")[0].startswith("p.json: PoCL")
        and "Unchecked" in page.each("#profiles figure")[0]
    )
    assert report("p.json").each("section", "e.id") == ["profiles"]


def test_a_page_is_never_written_over_a_result_or_after_an_error():
    before = Path(device("a.json", "A", 1)).read_text()
    assert "must end in .html" in clgauge("report", "--out", "a.json", device("b.json", "B", 1), code=2).stderr
    assert Path("a.json").read_text() == before
    page = clgauge("a.json", "--out", "-", program=ROOT / "scripts/report").stdout
    clgauge("report", "a.json", "--out", "new/page.html")
    Path("b.json").write_text("{")
    assert "b.json:1" in clgauge("report", ".", "--out", "new/page.html", code=2).stderr
    assert Path("new/page.html").read_text() == page and os.listdir("new") == ["page.html"]
    assert "cannot write" in clgauge("report", "a.json", "--out", "a.json/page.html", code=2).stderr


def test_any_few_rows_of_real_files_make_a_page():
    from clgauge_scripts import report

    chance = random.Random(5)
    documents = [json.loads(path.read_text()) for path in sorted(REFERENCE.iterdir())]
    for _ in range(25):
        share = chance.choice([0.005, 0.02, 0.1])
        files = [f"{at}.json" for at in range(chance.randint(1, 5))]
        for file, document in zip(files, chance.choices(documents[: chance.randint(1, 5)], k=5)):
            rows = [each for each in document["benchmarks"] if chance.random() < share]
            Path(file).write_text(json.dumps({**document, "benchmarks": rows or document["benchmarks"][-1:]}))
        assert report.main(files) == 0 and not re.search(r"\b(nan|inf)\b", Path("report.html").read_text())
