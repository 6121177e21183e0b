import gc
import signal
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def with_interpreter_restored():
    """A script's main, called in this process, sets these for the rest of its life."""
    yield
    gc.enable()
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
