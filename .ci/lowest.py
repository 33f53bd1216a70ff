"""Installs ksweep with each dependency at its lower bound in pyproject.toml, and runs one study from three formats."""

import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SPEC = """
dataset: {path: table.csv, id: Country}
pipelines:
  standardised: [scale]
  factors: [power, factor: 2]
cluster: [kmeans, hierarchical, gmm, spectral, hdbscan]
k: 2..4
evidence: {resamples: 5, null_draws: 19}
report: {map: world}
"""
SAVE_IN_OTHER_FORMATS = """
import pandas, pyreadstat
table = pandas.read_csv("table.csv")
table.to_excel("table.xlsx", index=False, engine="xlsxwriter")
pyreadstat.write_sav(table, "table.sav")
"""


def lowest_versions() -> list[str]:
    """Each requirement, pinned to its lower bound."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    oldest_python = project["requires-python"].removeprefix(">=")
    if f"{sys.version_info.major}.{sys.version_info.minor}" != oldest_python:
        print(f"The lowest versions were NOT tried: they have wheels for Python {oldest_python}, not for this one.")
        sys.exit()
    return [requirement.replace(">=", "==") for requirement in project["dependencies"]]


def try_versions(pins: list[str], folder: Path) -> None:
    venv.create(folder / "venv")
    python = folder / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    environment = os.environ | {"KSWEEP_CACHE": str(folder / "cache"), "PYTHONPATH": ""}

    def call(*words: str | Path) -> None:
        done = subprocess.run(words, cwd=folder, env=environment, capture_output=True)
        if done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace")
            sys.exit(f"{output}\nAt the lowest versions, this failed: {' '.join(map(str, words))}")

    def ksweep(*words: str) -> None:
        call(python, "-m", "ksweep", *words)

    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "--only-binary=:all:", ROOT, *pins)
    (folder / "study.yaml").write_text(SPEC, encoding="utf-8")
    (folder / "table.csv").write_bytes((ROOT / "configs/data/poverty.csv").read_bytes())
    call(python, "-c", SAVE_IN_OTHER_FORMATS)

    ksweep("--help")
    ksweep("run", "--help")
    ksweep("run", "study.yaml", "--out", "csv")
    ksweep("export", "csv")
    for suffix in ("sav", "xlsx"):
        ksweep("run", "study.yaml", "--data", f"table.{suffix}", "--out", suffix, "--no-report")
        if (folder / suffix / "labels.csv").read_bytes() != (folder / "csv/labels.csv").read_bytes():
            sys.exit(f"At the lowest versions, the .{suffix} file gives other clusters than the CSV file.")
    # A library that is too old for one algorithm would only cause a skip.
    header = (folder / "csv/labels.csv").read_text(encoding="utf-8-sig").splitlines()[0]
    candidates = header.count(",")
    if candidates != 26:
        sys.exit(f"At the lowest versions, only {candidates} of 26 candidates were fitted.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try_versions(lowest_versions(), Path(scratch))
    print("The lowest versions work.")
