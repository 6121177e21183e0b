"""Devices under the names that people know them by."""

import re

from .results import Model

RUNTIMES = {
    "Portable Computing Language": "PoCL",
    "Intel(R) OpenCL": "Intel OpenCL",
    "Intel(R) CPU Runtime for OpenCL(TM) Applications": "Intel OpenCL",
    "rusticl": "rusticl",
}
# PoCL puts its own driver and LLVM's name for the processor in front: pthread-skylake-avx512-AMD EPYC.
POCL_PREFIX = re.compile(r"^(?:pthread|basic|cpu)-(?:(?:[a-z0-9_]+-)*(?=[A-Z]|\d+\w\w Gen))?")
ORNAMENTS = re.compile(r"\((?:R|TM)\)|(?: CPU)? @ [\d.]+ ?GHz| \d+-Core Processor| \(LLVM [^()]*\)", re.IGNORECASE)


def runtime(model: Model) -> str:
    return RUNTIMES.get(model.platform, model.platform)


def hardware(model: Model) -> str:
    """The same for one processor under every runtime."""
    name = POCL_PREFIX.sub("", model.name) if runtime(model) == "PoCL" else model.name
    return ORNAMENTS.sub("", name).strip() or model.name


def short_name(model: Model) -> str:
    """A card goes by its product. On a CPU the runtime matters as much, so it comes first: PoCL 3.1, AMD EPYC."""
    if model.type != "cpu" or model.platform not in RUNTIMES:
        return hardware(model)
    version = re.match(r"\d+(\.\d+)?", model.driver)
    return f"{runtime(model)}{' ' + version[0] if version else ''}, {hardware(model)}"
