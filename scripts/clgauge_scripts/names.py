"""Row names: their parts, their order, and the few rows that stand for a whole run."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import Iterable, NamedTuple

KINDS = ["transfer", "dispatch", "kernel", "pipeline", "peak"]

LARGE = 2**24  # elements: the largest default size, and past most caches

# By family, in the order in which a summary shows them.
CEILINGS = {
    "transfer/write/pinned": "Host to device",
    "transfer/read/pinned": "Device to host",
    "transfer/duplex/pinned": "Both ways at once",
    "peak/global_read": "Memory read",
    "peak/global_write": "Memory write",
    "peak/global_read_strided": "Strided read",
    "peak/global_write_strided": "Strided write",
    "peak/local_read": "Local memory read",
    "peak/image_read": "Image read",
    "peak/memory_latency": "Memory latency",
    **{f"peak/{kind}": kind for kind in "fp32 fp64 fp16 int8 int16 int24 int32 int64".split()},
    "peak/int8_dot": "int8 dot product",
    "dispatch/launch": "Launch latency",
}


class Name(NamedTuple):
    """kernel/mul/tuned/1024/cold has the kind kernel, the subject mul, the way tuned and the size 1024."""

    family: str
    kind: str
    subject: str
    way: str
    size: int
    cold: bool

    @property
    def topic(self) -> str:
        """Cold rows are never mixed with warm ones."""
        return f"{self.subject}, cold cache" if self.cold else self.subject


@lru_cache(maxsize=None)
def parse(name: str) -> Name:
    sized = re.fullmatch(r"(.*)/([0-9]{1,15})(/cold)?", name, re.DOTALL)
    family, size, cold = sized.groups() if sized else (name, "0", "")
    kind, subject, way = [*family.split("/", 2), "", ""][:3]
    return Name(family, kind, subject, way, int(size), bool(cold))


def in_order(names: Iterable[str]) -> list[str]:
    def place(name: str) -> tuple[int, list[str], int, str]:
        parts = parse(name)
        return KINDS.index(parts.kind) if parts.kind in KINDS else len(KINDS), parts.family.split("/"), parts.size, name

    return sorted(names, key=place)


def families_of(names: list[str], kind: str) -> dict[str, dict[str, list[str]]]:
    """The names of one kind, by topic and way."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in names:
        if (parts := parse(name)).kind == kind and parts.size:
            found[parts.topic][parts.way].append(name)
    return found


def largest_sizes(names: "Counter[str]") -> list[str]:
    """One row of each family: the largest that all devices have or, if that is small, that half of them have."""
    families = defaultdict(list)
    for name in names:
        families[parse(name).family, parse(name).cold].append(name)
    chosen = []
    for family in families.values():
        family.sort(key=lambda name: parse(name).size)
        most = max(names[name] for name in family)
        usual = [name for name in family if 2 * names[name] >= most]
        large = [name for name in usual if parse(name).size >= LARGE]
        shared = [name for name in large if names[name] == most]
        chosen.append(shared[-1] if shared else large[0] if large else usual[-1])
    return in_order(chosen)


def ceilings(names: "Counter[str]") -> list[str]:
    places = {family: at for at, family in enumerate(CEILINGS)}
    chosen = [name for name in largest_sizes(names) if parse(name).family in places or parse(name).kind == "peak"]
    return sorted(chosen, key=lambda name: places.get(parse(name).family, len(places)))


def best_kernels(names: "Counter[str]") -> list[str]:
    """Each kernel at its largest size, tuned if it can be."""
    families = families_of(largest_sizes(names), "kernel")
    return [name for ways in families.values() for name in ways.get("tuned") or next(iter(ways.values()))]


def headlines(names: "Counter[str]") -> list[str]:
    """The ceilings, each kernel at its best, and the pipelines of the largest size."""
    largest = largest_sizes(names)
    sizes = {name: parse(name).size for name in largest if parse(name).kind == "pipeline"}
    pipelines = [name for name, size in sizes.items() if size == max(sizes.values())]
    return ceilings(names) + best_kernels(names) + pipelines or largest


def telling(names: "Counter[str]") -> list[str]:
    """A handful of rows to plot: one each for the link, the memory, arithmetic and latency, if there are such."""
    families = "transfer/write/pinned", "transfer/read/pinned", "peak/global_read", "peak/fp32", "dispatch/launch"
    main = headlines(names)
    return [name for name in main if parse(name).family in families] or main[: len(families)]
