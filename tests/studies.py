"""Small tables and shortcuts that many tests share."""

import json
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import ksweep
from ksweep import cli

ROOT = Path(__file__).parents[1]
CONFIGS = ROOT / "configs"
CASES = ROOT / "tests/data/cases"
R = json.loads((ROOT / "tests/data/r.json").read_text(encoding="utf-8"))
MULTIVARIATE = json.loads((ROOT / "tests/data/multivariate.json").read_text(encoding="utf-8"))
NO_EVIDENCE = {"resamples": 0, "null_draws": 0}
RESAMPLED = {"null_draws": 0}
RAW = {"raw": []}
OPTIONS_NEEDED = {
    "composite": {"groups": {"x": ["a"], "y": ["b"], "z": ["c"]}},
    "weight": {"a": 1.5},
    "given": {"column": "kind"},
    "canonical": {"first": ["a"], "second": ["b", "c"]},
    "correlations": None,
    "discriminant": {"classes": "kind"},
    "normality": None,
    "reliability": {"scales": {"s": ["a", "b", "c"]}},
}
"""By the methods that have no defaults, on a table of a, b, c and kind."""


def table(name):
    return pd.read_csv(CONFIGS / "data" / f"{name}.csv", index_col="Country" if name == "poverty" else 0)


def frame(values):
    return pd.DataFrame(values).rename(columns=lambda i: "abcdefghijklmnopqrstuvwxyz"[i])


def blobs(rows=120, columns=3, k=3, apart=10, seed=0):
    """Round clusters at the corners of a simplex. Row i is in cluster i % k."""
    centres = np.eye(k, columns) * apart / np.sqrt(2)
    return frame(centres[np.arange(rows) % k] + np.random.default_rng(seed).normal(size=(rows, columns)))


def run(data=None, **spec):
    """A study without its report and, unless asked for, without its evidence."""
    return ksweep.run({"evidence": NO_EVIDENCE} | spec, data, report=False)


def codes(result):
    return {finding.code for finding in result.findings}


def step(result, position=-1):
    return next(iter(result.results["pipelines"].values()))["steps"][position]


def transformed(data, *steps, **dataset):
    return run(data, dataset=dataset, pipelines={"p": list(steps)}, k=2).pipeline[:-1].transform(data)


def same_partition(a, b):
    return np.array_equal(pd.factorize(np.asarray(a))[0], pd.factorize(np.asarray(b))[0])


def command(*words, cwd=None, code=0, **more):
    done = subprocess.run(
        [sys.executable, "-m", "ksweep", *map(str, words)], cwd=cwd, capture_output=True, encoding="utf-8", **more
    )
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stdout + done.stderr
    return done


def write_study(folder, text="", name="study.yaml"):
    """A quick spec on three clusters, with `text` added."""
    folder.mkdir(parents=True, exist_ok=True)
    blobs(60).to_csv(folder / "t.csv", index=False)
    spec = f"dataset: {{path: t.csv}}\nevidence: {{resamples: 0, null_draws: 0}}\n{text}\n"
    (folder / name).write_text(spec, encoding="utf-8")
    return folder / name


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name[0] != "." and file.is_file()}


def quick_command(capture, *words, code=0):
    """The command line in this process. `capture` is pytest's capsys or capfd."""
    capture.readouterr()
    with mock.patch.object(sys, "argv", ["ksweep", *map(str, words)]), pytest.raises(SystemExit) as ended:
        cli.main()
    printed = capture.readouterr()
    assert (ended.value.code or 0) == code, printed.out + printed.err
    return printed
