"""What a reader can do on the report's page, in Chromium and in Firefox."""

import pytest

import browsers
from made_up import model_rows, write
from pages import Page

MARKER = "#kernels g[data-device='{}'] use[x]:nth-child(2)"


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def files():
    """The twin's lines are exactly the card's."""
    write("cpu.json", "Host", model_rows(20, pipelines=True), [("kernel/k/plain/64", "wrong")])
    cards = [write(f"{name}.json", name, model_rows(2000, 50, pipelines=True), type="gpu") for name in ("Card", "Twin")]
    return ["cpu.json", *cards]


def test_values_are_read_by_pointer_touch_and_keyboard(browser, files):
    page = Page(browser, *files)
    assert page.reading == []
    page.point_at(MARKER.format(0))
    assert page.reading == ["Host, plain: 4K: 20.0 GB/s (19.8 to 20.2 GB/s)"]
    assert set(page.each("#kernels .faded", "e.dataset.device")) == {"1", "2"}
    page.point_at("#kernels h2")
    assert page.reading == [] and not page.each(".faded")

    # Lines that coincide have their markers side by side, and are read together.
    card, twin = (page.each(MARKER.format(at), "e.getBoundingClientRect().left")[0] for at in (1, 2))
    page.point_at(MARKER.format(2), "touch", press=True)
    assert twin - card > 3 and [text.split(":")[0] for text in page.reading] == ["Twin, plain", "Card, plain"]
    page.point_at("#kernels h2", "touch", press=True)
    assert page.reading == []

    page = Page(browser)
    page.press("tab", within="#transfers figure:last-child [data-readings]")
    assert page.reading[0].startswith("Host, plain: 1K: ")
    page.press("right", "right", "down")
    assert page.reading == ["Card, plain: 16K: 2.00 TB/s (1.98 to 2.02 TB/s)"]
    page.press("end", "up", "up")
    assert page.reading[0].startswith("Twin, plain: 16M: ")
    page.press("escape")
    assert page.reading == [] and not browser.errors()


def test_devices_can_be_hidden_and_the_baseline_chosen(browser, files):
    page = Page(browser, *files)
    ratios = "#ceilings tbody tr:nth-child(3) .ratio"
    assert page.shown(ratios) == ["baseline", "100× ±1%", "100× ±1%"]
    assert page.shown("#offload .match figcaption") == [
        f"When is {card} faster than Host?" for card in ("Card", "Twin")
    ]
    page.press("down", within="#controls select")
    assert page.shown(ratios) == ["0.010× ±1%", "baseline", "1.00× ±1%"]
    assert page.shown("#offload .match figcaption") == ["When is Host faster than Card?"]
    assert page.shown("#ceilings .how span") == ["A ratio is how many times as fast as Card."]
    assert len(page.shown("#offload .plot")) == 1

    page.point_at("#controls input[value='0']", press=True)
    assert page.shown("#ceilings thead th") == ["Card", "Twin"] and not page.shown("[data-device='0']")
    page.point_at(MARKER.format(1))
    page.press("down", "down", within="#kernels [data-readings]")
    assert page.reading and "Host" not in page.reading[0]
    page.press("space", within="#controls input[value='0']")
    assert page.shown("#ceilings thead th") == ["Host", "Card", "Twin"] and not browser.errors()


def test_a_phone_has_the_main_columns_in_view_and_the_dark_is_followed(browser, files):
    brightness = "getComputedStyle(e).{}.match(/\\d+/g).reduce((sum, part) => sum + part / 765, 0)"
    for dark in False, True:
        page = Page(browser, *files * (not dark), width=360, dark=dark)
        (paper,) = page.each("body", brightness.format("backgroundColor"))
        assert (paper < 0.2) == dark
        assert min(abs(ink - paper) for ink in page.shown(".plot text", brightness.format("fill"))) > 0.4
    cells = page.shown(".listing td, .match td", "e.getBoundingClientRect().right")
    assert len(cells) > 20 and max(cells) <= 360
    page.each("#ceilings .scroll", "e.scrollLeft = 999")
    assert 0 < min(page.each("#ceilings tbody th", "e.getBoundingClientRect().left")) < 20
    page.point_at(MARKER.format(0), "touch", press=True)
    assert page.shown("#reading", "(box => box.left >= 0 && box.right <= 360)(e.getBoundingClientRect())") == [True]
