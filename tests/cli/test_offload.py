"""From which size one device beats another."""

import io
import random
import re

import pandas
import pytest

from clgauge_scripts.costs import Cost
from clgauge_scripts.offload import Outcome, answer

from made_up import SIZES, model_rows, row, write
from support import clgauge, measure


def offload(*arguments):
    table = clgauge("tabulate", *arguments, "--offload").stdout.split("\n\n")[0]
    return {line[3]: line[4:] for line in (re.split("  +", line) for line in table.splitlines()[1:])}


@pytest.fixture
def cpu():
    return write("cpu.json", "Host", model_rows(memory=20, pipelines=True))


def gpu(link, more=()):
    return write(
        "gpu.json", "Card", [*model_rows(2000, link, start=5000, launch=20000, pipelines=True), *more], type="gpu"
    )


def test_the_sizes_are_those_of_the_model(cpu):
    # An element takes the host 0.6 ns, the card 0.006 and its link 0.24. Fixed costs differ by 5, 24 and 25.5 µs.
    assert offload(gpu(link=50), cpu) == {
        "kernel alone": ["from 16K", "95× at 16M"],
        "with its launch": ["from 64K", "80× at 16M"],
        "with transfers": ["from 256K", "2.42× at 16M, pinned against mapped"],
    }
    assert offload(cpu, "gpu.json", "--baseline", "gpu")["with transfers"][0] == "only up to 64K"


def test_a_slow_link_does_not_pay_as_far_as_was_tried(cpu):
    assert offload(cpu, gpu(link=10))["with transfers"] == [
        "not up to 16M",
        "0.50× at 16M, pinned against mapped, overlap was not tried",
    ]


def test_a_measured_pipeline_counts_where_it_is_the_cheapest_route(cpu):
    pipelines = [row(f"pipeline/mul/overlapped/{SIZES[-1]}", 5e6), row("pipeline/mul/copy_host_ptr/10000", 1)]
    assert offload(cpu, gpu(10, pipelines))["with transfers"] == [
        "from 16M",
        "2.01× at 16M, overlapped against mapped",
    ]


def test_nothing_is_guessed_without_the_rows_for_it(cpu):
    rows = [{**each, "timer": "host", "timer_reason": "constant"} for each in model_rows(2000, 50)]
    found = offload(cpu, write("gpu.json", "Card", rows, type="gpu"))
    assert found["kernel alone"] == ["not measured", "a clock failed its audit"]
    assert found["with its launch"][0] == "always, from 1K" and "--pipelines" in found["with transfers"][1]
    assert "another device" in clgauge("tabulate", cpu, "--offload", code=2).stderr


def test_an_answer_says_that_rows_of_its_kernel_failed(cpu):
    wrong = f"kernel/mul/plain/{SIZES[-1]}"
    write(
        "gpu.json", "Card", [each for each in model_rows(2000, 50) if each["name"] != wrong], [(wrong, "wrong")], "gpu"
    )
    assert offload(cpu, "gpu.json")["kernel alone"][1] == "100× at 4M, but some of its rows failed"


def test_no_processor_is_held_against_itself(cpu):
    again = write("again.json", "Host", model_rows(memory=30, pipelines=True), driver="2")
    assert "another device" in clgauge("tabulate", cpu, again, "--offload", code=2).stderr
    assert {line.split()[0] for line in clgauge("tabulate", cpu, again, gpu(50), "--offload").stdout.splitlines()} == {
        "device",
        "Card",
    }


def test_csv_has_plain_numbers(cpu):
    frame = pandas.read_csv(io.StringIO(clgauge("tabulate", cpu, gpu(50), "--offload", "--format", "csv").stdout))
    assert list(frame.speedup.round()) == [95, 80, 2]


def test_a_real_run_with_pipelines_has_an_answer_with_transfers(cpu):
    measure("--sizes", "1K,4K", "--pipelines", "--filter", "mul/.*/(1024|4096)$")
    assert re.fullmatch(r"[\d.]+× at 4K, \w+ against mapped", offload(cpu, "result.json")["with transfers"][1])


def curves(pattern):
    """The rival wins at each +, loses at each -, and within the intervals is ahead at each = and behind at each _."""
    times = [{"+": 1, "-": 100, "=": 9, "_": 11}[sign] for sign in pattern]
    return {n: Cost(t, t / 1.2, t * 1.2) for n, t in zip(SIZES, times)}, dict.fromkeys(SIZES, Cost(10, 9, 11))


@pytest.mark.parametrize(
    "pattern, text",
    [
        ("++++", "always, from 1K"),
        ("-=+=+", "from 16K"),
        ("++--", "only up to 4K"),
        ("-+=+-", "only 4K to 64K"),
        ("+--++", "at 1K and from 64K"),
        ("-+=", "at 4K, then unclear"),
        ("-+-", "only at 4K"),
        ("-+_++", "at 4K and from 64K"),
        ("=--", "not up to 16K"),
        ("--=", "not up to 4K, then unclear"),
        ("==", "unclear"),
        ("+", "at 1K"),
        ("-", "not at 1K"),
    ],
)
def test_each_shape_has_its_words(pattern, text):
    assert answer(*curves(pattern)).text == text


def test_two_devices_never_both_win_at_the_largest_size():
    chance = random.Random(3)
    for _ in range(500):
        pattern = "".join(chance.choices("+-=_", k=chance.randint(1, 8)))
        rival, base = curves(pattern)
        forth, back = answer(rival, base), answer(base, rival)
        assert (forth.outcome == Outcome.WINS, back.outcome == Outcome.WINS) == (pattern[-1] == "+", pattern[-1] == "-")
        assert (forth.outcome == Outcome.NONE) == ("+" not in pattern)
