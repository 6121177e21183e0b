"""Reads the files that a command names, and names the one that is at fault."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterable, Optional

from .errors import InputError
from .gates import Change, Gate, read_changes, read_gate
from .google_benchmark import read_unchecked_run
from .profiles import Profile, read_profiles
from .results import Run, read_run

MAX_FILE_BYTES = 256 * 2**20


@dataclass
class Inputs:
    runs: list[Run] = field(default_factory=list)
    gates: list[Gate] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    changes: Optional[list[Change]] = None  # a history that found none has an empty list


def files_of(path: Path) -> list[Path]:
    """A directory stands for the .json files in it and below it, but for hidden ones and folders called reference."""
    if not path.is_dir():
        return [path]
    files = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".") and name.lower() != "reference"]
        files += [Path(folder, name) for name in names if not name.startswith(".") and name.lower().endswith(".json")]
    if not files:
        raise InputError(f"{path} has no .json file")
    return sorted(files)


def _document(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError("it is over the limit of 256 MiB")
    # Google Benchmark writes that, and Python reads only NaN.
    document = json.loads(data.replace(b'": -NaN', b'": NaN'))
    return document if isinstance(document, dict) else {}


def _add(path: Path, inputs: Inputs) -> None:
    document = _document(path)
    if "clgauge_verdicts" in document:
        inputs.gates.append(read_gate(path.name, document))
    elif "clgauge_changes" in document:
        inputs.changes = [*(inputs.changes or []), *read_changes(document)]
    elif "clgauge" in document.get("context", {}):
        inputs.runs.append(read_run(path, document))
    elif "clgauge_profile" in document:
        inputs.profiles += read_profiles(path.name, document)
    else:
        inputs.runs.append(read_unchecked_run(path, document))


def load(paths: Iterable[Path]) -> Inputs:
    """A file that is named twice counts once."""
    inputs = Inputs()
    seen = set()
    for path in [file for path in paths for file in files_of(path)]:
        try:
            if (resolved := path.resolve()) not in seen:
                seen.add(resolved)
                _add(path, inputs)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        except json.JSONDecodeError as error:
            raise InputError(f"{path}:{error.lineno}: not valid JSON, or cut short: {error.msg}") from error
        except KeyError as error:
            raise InputError(f"{path}: {error} is missing or unknown") from error
        except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RuntimeError) as error:
            raise InputError(f"{path}: {error}") from error
    return inputs
