"""A command loads no large library that it does not use."""

import subprocess
import sys

import pytest

from studies import CONFIGS

SCRIPT = """
import atexit, sys
from ksweep.__main__ import start
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
start()
"""


def modules_after(*words):
    command = [sys.executable, "-c", SCRIPT, *words]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())


@pytest.mark.parametrize("word, unused", [("--help", {"numpy", "pydantic"}), ("methods", {"numba", "scipy", "pandas"})])
def test_looking_something_up(word, unused):
    loaded = modules_after(word)
    assert "typer" in loaded
    assert not loaded & unused


def test_an_unchanged_rerun(tmp_path):
    words = ("run", CONFIGS / "poverty.yaml", "--out", tmp_path / "out")
    modules_after(*words)
    assert not modules_after(*words) & {"numba", "scipy", "pandas"}
