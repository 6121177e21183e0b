import gc
import os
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
def without_remembered_variants(tmp_path_factory, monkeypatch):
    """Other programs keep their caches, which are slow to fill."""
    usual, own = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"), tmp_path_factory.mktemp("cache")
    for name in "pocl", "mesa_shader_cache", "matplotlib", "fontconfig":
        (usual / name).mkdir(parents=True, exist_ok=True)
        (own / name).symlink_to(usual / name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(own))


@pytest.fixture(autouse=True)
def without_sensors_or_a_quota(tmp_path_factory, monkeypatch):
    """A throttled row would change the verdicts that the tests expect."""
    own = tmp_path_factory.mktemp("sysfs")
    (own / "devices").symlink_to("/sys/devices")
    monkeypatch.setenv("CLGAUGE_SYSFS", str(own))


@pytest.fixture(autouse=True)
def with_interpreter_restored():
    """A script's main, called in this process, sets these for the rest of its life."""
    yield
    gc.enable()
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
