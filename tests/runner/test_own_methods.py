"""Steps and algorithms from a program, and from an installed package."""

import json
import os
import subprocess
import sys
import zipfile

import docx
import numpy as np
import pytest

import ksweep
from ksweep.methods import Algorithm, Columnwise, Partition
from studies import blobs, command, run, same_partition, write_study

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "tiny"
version = "1"
[project.entry-points."ksweep.methods"]
stretch = "tiny:Stretch"
gone = "tiny:Gone"
"""
PLUG_IN = """
from ksweep.methods import Columnwise, Field

class Stretch(Columnwise):
    "Each column over its range, times a factor."
    kind = "stretch"
    factor: float = Field(2, description="The new range.")

    def learn(self, chosen):
        return {"range": chosen.values.max(axis=0) - chosen.values.min(axis=0)}

    def change(self, state, values):
        return values / state["range"] * self.factor

    def facts(self, state, space):
        return {"widest": state["range"].max()}
"""


def test_a_plug_in_appears_everywhere(tmp_path):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny/__init__.py").write_text(PLUG_IN, encoding="utf-8")
    (tmp_path / "pyproject.toml").write_text(PROJECT, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site-packages")
    spec = write_study(tmp_path / "work", "pipelines: {p: [stretch: {factor: 3}]}\nk: 3")
    out = tmp_path / "work/out"

    def with_it(*words):
        return command(*words, cwd=spec.parent, env=os.environ | {"PYTHONPATH": str(site)})

    def within_ss():
        with_it("run", spec, "--out", out)
        return ksweep.load(out).scores.within_ss.iloc[0]

    listed = with_it("methods")
    assert "Each column over its range" in listed.stdout and "tiny:Gone could not be loaded" in listed.stderr
    assert json.loads(with_it("schema").stdout)["$defs"]["Stretch"]["properties"]["factor"]["default"] == 2

    first = within_ss()
    widest = f"{np.ptp(blobs(60), axis=0).max():.2f}"
    page = (out / "report.html").read_text("utf-8")
    assert "applies stretch (factor = 3)" in page and f">{widest}<" in page
    with_it("export", out)
    paper = docx.Document(out / "export/paper.docx")
    assert "transformed by stretch (factor = 3)" in " ".join(paragraph.text for paragraph in paper.paragraphs)
    assert widest in [cell.text for table in paper.tables for row in table.rows for cell in row.cells]
    assert "Assigned 60 of 60" in with_it("predict", out, "t.csv").stderr
    with pytest.raises(ksweep.StudyError, match="stretch comes from a package that is not installed"):
        ksweep.load(out).predict(blobs())

    assert within_ss() == first and ksweep.load(out).files.run.steps.computed == 0
    (site / "tiny/__init__.py").write_text(PLUG_IN.replace("* self.factor", "* self.factor * 10"), encoding="utf-8")
    assert within_ss() == pytest.approx(100 * first)


FACTOR = 1


def enlarged(values):
    return values * FACTOR


class Enlarge(Columnwise):
    kind = "enlarge"

    def change(self, state, values):
        return enlarged(values)


class Slices(Algorithm):
    kind = "slices"
    column: int = 0

    def fit(self, job, k):
        return Partition(job.space.values[:, self.column].argsort().argsort() * k // len(job.space))


def test_own_methods_run_from_python_but_are_not_saved(tmp_path):
    data = blobs(60)
    result = ksweep.run({"pipelines": {"p": [Enlarge]}, "cluster": Slices(column=1), "k": 2}, data, out=tmp_path)
    assert result.chosen == "p/slices(column=1)/k=2"
    assert same_partition(result.labels[result.chosen], data.b > data.b.median())
    assert result.predict(data).cluster.tolist() == result.labels[result.chosen].tolist()
    with pytest.raises(ksweep.StudyError, match="a class of your own"):
        ksweep.load(tmp_path).predict(data)


def test_the_key_covers_own_code_and_what_it_names(monkeypatch):
    def study():
        result = run(blobs(), pipelines={"p": [Enlarge()]}, k=3)
        return result.scores.within_ss.iloc[0], result.files.run.steps.computed > 0

    first, _ = study()
    assert study() == (first, False)
    monkeypatch.setitem(globals(), "FACTOR", 2)
    assert study() == (pytest.approx(4 * first), True)
    monkeypatch.setitem(globals(), "enlarged", lambda values: values * 3)
    assert study() == (pytest.approx(9 * first), True)


def test_code_that_no_key_can_cover_is_not_cached(monkeypatch):
    monkeypatch.setitem(globals(), "FACTOR", np.random.default_rng())
    monkeypatch.setitem(globals(), "enlarged", lambda values: values * FACTOR.uniform(1, 2))
    first, second = (run(blobs(), pipelines={"p": [Enlarge()]}, k=3).scores.within_ss.iloc[0] for _ in range(2))
    assert first != second


def test_facts_may_have_any_keys():
    class Odd(Enlarge):
        kind = "odd"

        def facts(self, state, space):
            return {"columns": 7, "lambdas": "none"}

    [step] = ksweep.run({"pipelines": {"p": [Odd()]}, "cluster": []}, blobs()).results["pipelines"]["p"]["steps"]
    assert step["columns"] == ["a", "b", "c"] and step["facts"] == {"columns": 7, "lambdas": "none"}
