"""Which pipeline and which method did best, and how to adopt another."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import silhouette_score

from ksweep.report.narrator import Narrator
from ksweep.report.rivals import standings, words
from ksweep.report.rivals.confounding import are_confounded
from ksweep.report.sections.clusters.overview import choose_lines
from studies import blobs, run, table

PCA = {"pca": 2}


def told(result, find=standings.of_pipelines):
    narrator = Narrator(result.files)
    found = find(narrator)
    return " ".join([words.verdict(narrator, found), *words.paragraphs(narrator, found)])


def test_the_pipeline_that_keeps_the_groups_wins_by_the_figures_of_other_libraries():
    data = blobs(90, columns=4)
    result = run(data, pipelines={"blind": [{"select": ["a", "d"]}, "scale"], "whole": [PCA]}, k=3)
    whole, blind = (result.labels[f"{name}/kmeans/k=3"].to_numpy(int) for name in ("whole", "blind"))
    widths = [silhouette_score((data - data.mean()) / data.std(), labels) for labels in (whole, blind)]
    counts = pd.crosstab(whole, blind).to_numpy()
    moved = 90 - counts[linear_sum_assignment(counts, maximize=True)].sum()
    text = told(result)
    assert text.startswith("Of the 2 pipelines, “whole” did best.")
    assert f"{widths[0]:.3f} and {widths[1]:.3f}" in text and f"{moved} of the 90 rows" in text


def test_a_pipeline_that_was_imposed_is_not_called_the_best():
    pipelines = {"blind": [{"select": ["a", "d"]}, "scale"], "whole": [PCA]}
    assert "“whole” did best" in told(run(blobs(90, columns=4), pipelines=pipelines, k=3, choose={"pipeline": "blind"}))


def test_like_results_and_a_toss_up_are_said_to_be_so():
    assert "nearly the same clusters" in told(
        run(blobs(), cluster=["kmeans", "hierarchical"], k=3), standings.of_methods
    )
    half = np.random.default_rng(0).normal(size=(40, 2))
    mirrored = pd.DataFrame(np.vstack([half, half[:, ::-1]]), columns=["a", "b"])
    assert "a toss-up" in told(run(mirrored, pipelines={name: [{"select": [name]}] for name in "ab"}, k=3))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["scale"], ["scale", PCA], False),
        (["scale", PCA], [{"scale": "minmax"}, PCA], False),
        ([{"scale": "standard_sample"}, PCA], [{"factor": 2}], False),
        ([{"scale": "minmax"}], ["scale", PCA], True),
        (["scale"], ["log", "scale", PCA], True),
        ([{"composite": {"groups": {"x": ["Murder"], "y": ["Rape"]}}}], ["scale", PCA], True),
    ],
)
def test_scaling_and_reduction_are_confounded_only_where_both_differ(first, second, expected):
    pipelines = run(table("usarrests"), pipelines={"a": first, "b": second}, cluster=[]).files.results.pipelines
    assert are_confounded(pipelines["a"], pipelines["b"]) is expected


def test_the_lines_shown_make_a_candidate_the_answer():
    cluster = ["kmeans", {"kmeans": {"starts": 1}}, {"hierarchical": ["ward.D", "ward.D2"]}, {"dbscan": {"eps": 2}}]
    spec = {"pipelines": {"no": [], "标准, z": ["scale"]}, "cluster": cluster, "k": [2, 3]}
    first = run(blobs(45), **spec)
    assert len(set(map(Narrator(first.files).method, Narrator(first.files).methods))) == len(cluster) + 1
    for candidate in first.files.results.candidates:
        assert (
            run(blobs(45), **spec, **yaml.safe_load(choose_lines(Narrator(first.files), candidate))).chosen
            == candidate.name
        )
