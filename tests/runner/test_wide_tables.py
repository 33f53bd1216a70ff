"""Tables with more columns than rows, and columns with thousands of classes."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score

import ksweep
from ksweep.report.render.page import render
from ksweep_steps.space import Compact
from ksweep_steps.transform.loadings import eigen

QUICK = {"evidence": {"resamples": 0, "null_draws": 0}}


@pytest.fixture
def wide():
    random = np.random.default_rng(0)
    values = random.normal(size=(30, 400)) + random.normal(size=(3, 400))[np.arange(30) % 3]
    return pd.DataFrame(values).add_prefix("gene")


def test_compact_points_keep_distances_duplicates_and_means(wide):
    values = wide.to_numpy()[[*range(30), 4]]
    compact = Compact(values)
    assert compact.points.shape == (31, 31)
    assert pdist(compact.points) == pytest.approx(pdist(values))
    assert np.array_equal(compact.points[4], compact.points[30])
    assert compact.in_columns(compact.points[:7].mean(axis=0)) == pytest.approx(values[:7].mean(axis=0))


@pytest.mark.parametrize("largest", [1, 1e7])
def test_the_axes_of_a_wide_table_equal_scikit_learns(wide, largest):
    values = wide.to_numpy() * np.append(largest, np.ones(399))
    eigenvalues, vectors = eigen(values)
    expected = PCA(29, svd_solver="full").fit(values)
    assert eigenvalues[:29] == pytest.approx(expected.explained_variance_)
    assert np.abs(vectors.T) == pytest.approx(np.abs(expected.components_), abs=1e-7)


@pytest.mark.parametrize("algorithm", ["kmeans", "fuzzy", "birch"])
def test_scores_and_new_rows_are_in_the_tables_own_columns(wide, algorithm):
    result = ksweep.run({"pipelines": {"raw": []}, "cluster": [algorithm], "k": 3, **QUICK}, wide)
    candidate = result.files.results.candidate()
    labels = result.files.details.candidates[candidate.name].labels
    assert adjusted_rand_score(labels, np.arange(30) % 3) == 1
    assert candidate.scores["calinski_harabasz"] == pytest.approx(calinski_harabasz_score(wide, labels))
    assert result.pipeline.predict(wide + 0.01).tolist() == result.pipeline.predict(wide).tolist()
    assert adjusted_rand_score(labels, result.pipeline.predict(wide)) == 1


def test_only_the_chosen_candidate_has_a_profile_of_every_column(wide):
    names = {"by": "gene399", "labels": ["low", "high"]}
    result = ksweep.run({"k": [2, 3], "choose": {"k": 3}, "report": {"names": names}, **QUICK}, wide)
    other, chosen = result.files.details.candidates.values()
    most_telling = wide.columns[np.argsort(-f_classif(wide, other.labels)[0])[:12]]
    assert list(chosen.numeric) == list(wide)
    assert set(other.numeric) == {*most_telling, "gene399"}
    assert "These are the first 200 of 400 lines." in render(result.files)


def test_a_method_whose_columns_would_pass_the_memory_limit_is_refused(wide, monkeypatch):
    monkeypatch.setenv("KSWEEP_MEMORY_GB", "0.005")
    with pytest.raises(ksweep.StudyError, match=r"factor would need .* for 30 rows of 400 columns"):
        ksweep.run({"pipelines": {"p": [{"factor": {"components": 2, "extraction": "paf"}}]}, **QUICK}, wide)


def test_a_truth_column_with_many_classes_lists_the_commonest_and_scores_them_all():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 2)), columns=["x", "y"])
    frame["owner"] = [f"person {max(row, 49)}" for row in range(600)]
    result = ksweep.run({"dataset": {"features": ["x", "y"], "truth": "owner"}, "k": 2, **QUICK}, frame)
    candidate = result.files.results.candidate()
    labels = result.files.details.candidates[candidate.name].labels
    assert candidate.truth.classes[0] == "person 49"
    assert candidate.scores["adjusted_rand"] == pytest.approx(adjusted_rand_score(frame["owner"], labels))
    assert "The 20 commonest of 551 classes" in render(result.files)
