"""The offload answers and their plots, for each device that the page offers as its baseline."""

from typing import NamedTuple

from .. import offload
from ..columns import Column
from ..costs import Measure
from ..selection import Selection
from .curves import speedups
from .section import MOST_PLOTS, Device, Section

MOST_MATCHES = 4
# The plots are drawn beforehand, for every baseline.
MOST_PLOTS_OF_OTHERS = 8


class Match(NamedTuple):
    rival: Column
    answers: dict[str, dict[Measure, offload.Answer]]


class Against(NamedTuple):
    base: Device
    shown: list[Match]
    folded: list[Match]
    section: Section


def _against(base: Device, devices: list[Device], selection: Selection) -> Against:
    is_first = base.column is selection.base
    rivals = selection.columns if is_first else [device.column for device in devices]
    matches = [Match(each, found) for each in rivals if (found := offload.answers(each, base.column, selection.names))]
    # Offloading is from one type of device to another.
    across = [match for match in matches if match.rival.model.type != base.column.model.type]
    shown = (across or matches)[:MOST_MATCHES]
    plotted = [device for device in devices if any(device.column is match.rival for match in matches)]
    section = speedups(plotted, base.column, selection.names, MOST_PLOTS if is_first else MOST_PLOTS_OF_OTHERS)
    return Against(base, shown, [match for match in matches if match not in shown], section)


def offload_answers(devices: list[Device], selection: Selection) -> list[Against]:
    """Empty if no two devices have a kernel in common."""
    found = [_against(device, devices, selection) for device in devices]
    return found if any(each.shown for each in found) else []
