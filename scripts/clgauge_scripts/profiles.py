"""What `clgauge profile` saw of an application, from its JSON. Nothing in it was checked. Times are in nanoseconds."""

from typing import Any, NamedTuple

from .formats import format_size
from .results import Model, positive, require_format


class Commands(NamedTuple):
    """The launches of one kernel with one size, or the transfers of one kind and size."""

    title: str
    is_kernel: bool
    calls: int
    time: float  # of all of them; 0 if the device's clock failed its audit
    shortest: float
    longest: float


class Profile(NamedTuple):
    """One device's part of a file."""

    file: str
    model: Model
    commands: list[Commands]
    span: float
    idle: float
    clock_fault: str


def _time(entry: dict[str, Any], key: str) -> float:
    return positive(entry[key], key, "the profile") if entry.get(key) else 0.0


def _commands(entry: dict[str, Any]) -> Commands:
    if is_kernel := "name" in entry:
        title = f"{entry['name']}, {' × '.join(map(str, entry['global']))}"
    else:
        title = f"{entry['kind']}, {format_size(int(entry['size']), 'B')}"
    return Commands(
        title, is_kernel, int(entry["count"]), *(_time(entry, key) for key in ("time", "shortest", "longest"))
    )


def read_profiles(file: str, document: dict[str, Any]) -> list[Profile]:
    """A trace has none."""
    require_format(document["clgauge_profile"], 1)
    return [
        Profile(
            file=file,
            model=Model(str(each["name"]), str(each["platform"]), str(each["driver"]), str(each["type"]), 0, 0),
            commands=[*map(_commands, [*each["kernels"], *each["transfers"]])],
            span=_time(each, "span"),
            idle=_time(each, "idle"),
            clock_fault=str(each.get("clock_fault") or each.get("transfer_clock_fault", "")),
        )
        for each in document.get("devices", [])
    ]
