"""The report, as a browser shows it."""

import json
import os
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from made_up import cluster, device, model_rows, row, write
from support import ROOT, clgauge

REFERENCE = ROOT / "results/reference"
QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


class Page:
    def __init__(self, browser, width):
        self.browser = browser
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get(Path("report.html").resolve().as_uri())

    def each(self, selector, expression="e.textContent.trim().replace(/\\s+/g, ' ')"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        return self.browser.execute_script(script, selector)

    def assert_sound(self):
        assert self.each("html", "e.scrollWidth - e.clientWidth") == [0]
        assert not self.each("script, img, iframe, b, [src], a:not([href^='#'])")
        assert all(self.each("a", "document.querySelector(e.getAttribute('href')) !== null"))
        assert self.browser.execute_script("return performance.getEntriesByType('resource').length") == 0
        assert not self.browser.get_log("browser")
        # No label is cut off at its plot's edge, or too small to read.
        inside = """(([a, b]) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.height >= 8 || e.textContent)(
            [e, e.ownerSVGElement].map(each => each.getBoundingClientRect()))"""
        assert {*self.each(".plot text", inside)} <= {True}


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for argument in ["--headless", "--disable-gpu", *QUIET.split(), *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as running:
        yield running


@pytest.fixture
def report(browser):
    def opened(*arguments, width=1280):
        assert clgauge("report", *arguments).stderr.count("\n") == 1
        page = Page(browser, width)
        page.assert_sound()
        return page

    return opened


@pytest.mark.parametrize("width, across", [(1280, 3), (360, 1)])
def test_the_reference_results(report, width, across):
    page = report(REFERENCE, width=width)
    sections = ["ceilings", "checks", "offload", "transfers", "kernels", "pipelines", "roofline", "latency", "runs"]
    assert page.each("section", "e.id") == sections
    assert all(page.each(f"#{name} > .how") for name in sections[:-1])
    assert len(page.each("#ceilings thead th")) == len(page.each("#roofline .plot")) == len(list(REFERENCE.iterdir()))
    assert len(page.each("#kernels .plot")) == 7 and len(page.each("#transfers .plot")) == 8
    assert len(set(page.each("#kernels .plot", "e.offsetLeft"))) == across
    assert all(page.each("#kernels .plot, #transfers .plot", "e.querySelectorAll('[style*=fill-opacity]').length"))
    assert page.each("#pipelines .part[title^=upload]") and page.each("#latency .interval")
    assert not any("not measured" in cell for cell in page.each("#offload td"))
    assert len(page.each("#kernels tbody tr")) == 7 and all(page.each("#kernels .variant"))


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
    assert page.each(".status .bad") == ["1 row failed", "1 run incomplete"]
    (file,) = Path("figures").glob("kernels-*.svg")
    assert {name, kernel, "_b   (incomplete)"} < set(ElementTree.parse(file).getroot().itertext())


def test_a_cluster_is_one_column_with_its_outliers(report):
    page = report(cluster("nodes", 500, slow_link=17, wrong=23))
    assert page.each("#ceilings thead th") == ["Card (500 runs) 1"]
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
    assert "verdicts.json: the gate failed" in page.each(".status .bad")
    assert page.each("#verdicts > .figures .label") == page.each("#history figcaption") == ["peak/fp32"]
    assert page.each("#verdicts .alarm") == ["slower, +100.0%"] and len(page.each("#verdicts .point")) > 200
    assert page.each("#history td")[3] == "c7" and any(
        re.fullmatch(r"\+99\.\d% c7", text) for text in page.each("#history text")
    )
    assert len(page.each("#history use:not([style*=fill-opacity])")) == 12 * len(runs)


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
