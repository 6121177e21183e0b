"""Kernel files from a few lines, and what `check` says of them."""

from pathlib import Path

from support import clgauge, measure

INDEX = "const int i = get_global_id(0);"


def written(source, text, sizes="sizes = [64]"):
    Path("k.cl").write_text(source)
    Path("k.toml").write_text(f'source = "k.cl"\n{sizes}\n{text}')
    return "k.toml"


def check(source, text, *options, code=0, sizes="sizes = [64]"):
    done = clgauge("check", "-k", written(source, text, sizes), *options, code=code)
    return done.stdout + done.stderr


def works_everywhere(file, *options, unsupported=("overlapped",)):
    """Timed alone and in each pipeline, and clean under the sanitizer."""
    result = measure("-k", file, "--pipelines", *options)
    assert {name.split("/")[2] for name in result.statuses} == set(unsupported)
    assert all(row["timer"] == "event" for name, row in result.rows.items() if name.startswith("kernel/"))
    assert "unsupported" not in clgauge("check", "--sanitize", "-k", file, *options).stdout
    return result
