import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.preprocessing import scale

import ksweep
from ksweep_steps.describe.fidelity import fidelity
from ksweep_steps.fitting import Stage
from ksweep_steps.space import Space


def stage(values):
    return Stage(Space(tuple(f"x{i}" for i in range(values.shape[1])), values))


def test_a_study_records_what_scikit_learn_and_scipy_give():
    pipelines = {"pca": [{"scale": "standard"}, {"pca": {"components": 2}}], "raw": []}
    spec = {"pipelines": pipelines, "k": 3, "evidence": {"resamples": 0, "null_draws": 0}}
    table = load_wine(as_frame=True).data
    results = ksweep.run(spec | {"dataset": {"features": list(table)}}, table, report=False).results
    original = scale(table)
    for name, space in {"pca": PCA(2).fit_transform(original), "raw": table.to_numpy()}.items():
        kept = results["pipelines"][name]["fidelity"]
        assert kept["trustworthiness"] == pytest.approx(trustworthiness(original, space, n_neighbors=10))
        assert kept["continuity"] == pytest.approx(trustworthiness(space, original, n_neighbors=10))
        assert kept["distance_correlation"] == pytest.approx(pearsonr(pdist(original), pdist(space)).statistic)


def test_a_small_table_has_fewer_neighbours():
    values = np.random.default_rng(0).normal(size=(12, 4))
    kept = fidelity(stage(values), stage(values[:, :1]), 0)
    assert kept.neighbours == 5
    assert kept.trustworthiness == pytest.approx(trustworthiness(values, values[:, :1], n_neighbors=5))
    assert fidelity(stage(values[:2]), stage(values[:2]), 0) is None


def test_ties_cost_an_unchanged_space_nothing():
    answers = stage(np.random.default_rng(0).integers(3, size=(200, 3)).astype(float))
    kept = fidelity(answers, answers, 0)
    assert (kept.trustworthiness, kept.continuity) == (1, 1)


def test_a_long_table_is_sampled_whatever_the_order_of_its_rows():
    values = np.random.default_rng(0).normal(size=(2500, 4))
    kept = fidelity(stage(values), stage(values[:, :2]), 0)
    assert kept.rows == 1000
    assert kept.trustworthiness == pytest.approx(trustworthiness(values, values[:, :2], n_neighbors=10), abs=0.02)
    assert fidelity(stage(values[::-1]), stage(values[::-1, :2]), 0) == kept
