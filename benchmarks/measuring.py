"""Running a contestant in a process of its own, and printing a row of a Markdown table."""

import json
import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
CONFIGS = HERE.parent / "configs"
scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(scratch.name)
OUT = SCRATCH / "out"


def process(*words, **env):
    """Wall time, peak resident memory in MB, and what it printed last."""
    start = time.perf_counter()
    peak = 0
    with tempfile.TemporaryFile() as output:
        child = psutil.Popen([sys.executable, *map(str, words)], stdout=output, stderr=output, env=os.environ | env)
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        output.seek(0)
        printed = output.read().decode()
    if child.returncode:
        raise RuntimeError(printed)
    return {"wall": seconds, "mb": peak / 1e6, "last": (printed.splitlines() or [""])[-1]}


def contestant(*words, script="contestants.py", **env):
    done = process(HERE / script, *words, **env)
    return done | json.loads(done["last"])


def ksweep(spec, *words, cache=None, **env):
    if isinstance(spec, dict):
        (SCRATCH / "spec.yaml").write_text(json.dumps(spec, default=str), encoding="utf-8")
        spec = SCRATCH / "spec.yaml"
    cache = str(cache or tempfile.mkdtemp(dir=SCRATCH))
    shutil.rmtree(OUT, ignore_errors=True)  # a folder that holds another study is never overwritten
    done = process("-m", "ksweep", "run", spec, "--out", OUT, *words, KSWEEP_CACHE=cache, **env)
    return done | {"page": (OUT / "report.html").stat().st_size / 1e6}


def median(work, runs=5):
    return in_turns([work], runs)[0]


def in_turns(works, runs):
    """The median run of each. They take turns, since a shared machine's speed drifts."""
    rounds = [[work() for work in works] for _ in range(runs)]
    return [sorted(own, key=lambda done: done["wall"])[runs // 2] for own in zip(*rounds, strict=True)]


def row(*cells):
    print("|", " | ".join(f"{cell:.3g} s" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def versus(work, ours, peer, theirs, note=""):
    row(work, ours, peer, theirs, f"{theirs / ours:.2f}x", note)
