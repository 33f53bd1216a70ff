"""`cluster: []`, and coordinates.csv."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import ksweep
from ksweep import api
from ksweep.cli import console
from ksweep.study import rows
from studies import CONFIGS

ARRESTS = CONFIGS / "data/usarrests.csv"
PCA = {"pipelines": {"pca": [{"scale": "standard_sample"}, {"pca": 2}]}, "cluster": []}


@pytest.fixture
def arrests():
    return pd.read_csv(ARRESTS)


def test_a_pca_alone_gives_scores_a_report_and_an_export(arrests, tmp_path, capsys):
    arrests.iloc[2, 1] = np.nan
    arrests = pd.concat([arrests, pd.read_csv(ARRESTS).iloc[[2]]], ignore_index=True)
    expect = {"figure": "variance_kept", "value": "0.8675"}  # summary(prcomp(USArrests, scale. = TRUE))
    dataset = {"id": arrests.columns[0], "missing": "drop"}
    result = ksweep.run(PCA | {"dataset": dataset, "expect": expect}, arrests, out=tmp_path / "out")
    assert result.reproduced and result.chosen is None and result.results["candidates"] == []

    scores = ksweep.load(tmp_path / "out").coordinates
    # prcomp(USArrests, scale. = TRUE)$x["Alabama", 1:2], up to the signs
    assert list(scores.loc["Alabama"].abs()) == pytest.approx([0.9756604, 1.1220012])
    assert list(scores.columns) == ["pca/PC1", "pca/PC2"] and scores.iloc[2].isna().all()

    page = result.files.file("report.html").decode()
    assert page.index("86.8% of the variance in 2") < page.index('<section id="data"')
    assert '<section id="clusters"' not in page and "86.8%" in result._repr_html_()
    console.show(api.TerminalNarrator(result.files).blocks())
    assert "62.0%" in capsys.readouterr().out

    result.export(tmp_path / "export")
    sheet = openpyxl.load_workbook(tmp_path / "export" / "tables.xlsx")["Rows"]
    columns = {head: values for head, *values in sheet.iter_cols(values_only=True)}
    assert abs(columns["pca/PC1"][0]) == pytest.approx(0.9756604) and "Cluster" not in columns


def test_what_needs_clusters_says_that_there_are_none(arrests, tmp_path):
    result = ksweep.run(PCA, arrests, out=tmp_path / "out", report=False)
    needs = [
        lambda: result.profile,
        lambda: result.predict(arrests),
        lambda: api.compare([tmp_path / "out"] * 2, tmp_path),
    ]
    for need in needs:
        with pytest.raises(ksweep.StudyError, match="no clusters"):
            need()
    assert "out/results.json" in api.write_index(tmp_path, {}).read_text(encoding="utf-8")


def test_no_k_can_be_chosen(arrests):
    with pytest.raises(ksweep.StudyError, match="is about clusters"):
        ksweep.run(PCA | {"choose": {"k": 3}}, arrests, report=False)


def test_findings_on_the_columns_still_speak(arrests):
    result = ksweep.run({"pipelines": {"raw": [{"pca": 2}]}, "cluster": []}, arrests, report=False)
    assert "dominant_column" in [finding.code for finding in result.findings]


def test_a_large_clustering_keeps_only_the_axes_that_it_made(arrests, monkeypatch):
    monkeypatch.setattr(rows, "_MOST_RESCALED_CELLS", 100)
    spec = {"pipelines": PCA["pipelines"] | {"raw": []}, "k": 2, "evidence": {"resamples": 0, "null_draws": 0}}
    assert list(ksweep.run(spec, arrests, report=False).coordinates) == ["pca/PC1", "pca/PC2"]
