"""The first screen and the terminal, and how figures and colours are shown."""

import numpy as np
import pandas as pd
import pytest

from ksweep.report.blocks import number
from ksweep.report.brief import brief
from ksweep.report.narrator import Narrator
from ksweep.report.render.page import render
from ksweep.report.sections.clusters import layout
from studies import blobs, frame, quick_command, run, write_study

WITH_EVIDENCE = {"resamples": 25, "null_draws": 20}


def told(result):
    return brief(Narrator(result.files))


@pytest.fixture
def two_strays():
    values = np.random.default_rng(0).normal(size=(31, 3))
    values[:2] = [[30, 0, 0], [0, 30, 0]]
    return frame(values)


def test_a_clustering_that_was_asked_for_is_not_argued_down(two_strays):
    spec = {"pipelines": {"raw": []}, "cluster": [{"hierarchical": "single"}], "k": [2, 3]}
    assert told(run(two_strays, **spec)).headline.startswith("No clustering here is worth using")
    for wish in ({"choose": {"k": 3}}, {"k": 3}):
        result = run(two_strays, **spec | wish)
        answer = told(result)
        assert answer.headline.endswith("3 clusters, as you chose")
        words = " ".join([*answer.sentences, *answer.findings, *result.results["choice"]["reasons"]])
        assert "in small clusters of their own" in words
        assert not any(slight in words for slight in ("not recommended", "least bad", "flatters"))


def test_the_headline_says_when_noise_has_nothing_worth_using():
    noise = frame(np.random.default_rng(0).normal(size=(150, 12)))
    assert "none is natural or stable" in told(run(noise, k="2..4", evidence=WITH_EVIDENCE)).headline
    assert told(run(blobs(), k="2..4", evidence=WITH_EVIDENCE)).headline.endswith("fall into 3 clusters")


def test_warnings_about_other_pipelines_are_kept_off_the_first_screen():
    table = blobs().assign(d=np.random.default_rng(1).normal(scale=1000, size=120))
    answer = told(run(table, pipelines={"raw": [], "scaled": [{"scale": "standard"}]}, choose={"pipeline": "scaled"}))
    assert any("In pipeline raw" in finding for finding in answer.other_findings)
    assert not any("raw" in finding for finding in answer.findings)


def test_the_terminal_gives_the_shortlist_in_the_reports_language(tmp_path, capsys):
    english = quick_command(capsys, "run", write_study(tmp_path, "k: 2..4"), "--out", tmp_path / "en").out
    assert "recommended" in english and "Splits the cluster of 40 at k = 2 into 20 + 20" in english
    spec = write_study(tmp_path, "k: 2..4\nreport: {language: zh}", "zh.yaml")
    chinese = quick_command(capsys, "run", spec, "--out", tmp_path / "zh").out
    assert "含 40 个样本的类分为 20 + 20" in chinese and "报告：" in chinese
    assert not any(word in chinese.lower().split() for word in ("the", "of", "rows", "in", "sizes", "and"))


def test_close_means_are_told_apart_and_a_year_has_no_comma(blocks_of):
    group = np.arange(40) % 2
    table = pd.DataFrame({"dose": 0.00120 + 0.00004 * group, "year": 2003 + 10 * group, "pay": 20_000 + 9000 * group})
    files = run(table, dataset={"features": list(table)}, k=2).files
    means = {column: {entry.text for entry in cells[:2]} for column, *cells in blocks_of(files)["means"].rows}
    assert means == {"dose": {"0.0012000", "0.0012400"}, "year": {"2003.000", "2013.000"}, "pay": {"20,000", "29,000"}}
    assert number(1.2345e-11).text == "1.23e-11"


def test_a_cluster_keeps_its_colour_whatever_its_number(poverty):
    narrator = Narrator(poverty)
    labels = poverty.labels
    for candidate in poverty.results.candidates:
        assert len(set(narrator.palette(candidate))) == candidate.k + 1
    # A tree only splits, so the clusters that a further cut leaves whole must keep their colours.
    renumbered = 0
    for k in range(2, 8):
        coarse, fine = (narrator.candidates[f"pca/hierarchical(ward.D2)/k={one}"] for one in (k, k + 1))
        for (old, new), size in labels.groupby([coarse.name, fine.name]).size().items():
            if size == coarse.sizes[old - 1]:
                assert narrator.palette(coarse)[old] == narrator.palette(fine)[new]
                renumbered += old != new
    assert renumbered


def test_a_broad_study_of_a_wide_table_has_a_small_page(blocks_of):
    values = np.random.default_rng(0).normal(size=(300, 60)) + 3 * np.eye(4, 60)[np.arange(300) % 4]
    pipelines = {name: [{"scale": name}] for name in ("standard", "minmax", "robust", "maxabs")}
    algorithms = [{"kmeans": {"starts": 1}}, {"hierarchical": ["ward.D2", "complete", "average"]}]
    table = pd.DataFrame(values).add_prefix("x")
    files = run(table, pipelines=pipelines, cluster=algorithms, k="2..10").files
    assert len(files.results.candidates) == 144 and len(render(files).encode()) < 3_000_000
    other = next(one for one in files.results.candidates if layout.is_abridged(Narrator(files), one))
    assert len(blocks_of(files)["means"].rows) == 60
    assert "the 16 of 60 columns that differ most" in blocks_of(files, other.name)["means"].note
