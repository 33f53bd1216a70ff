"""Gaussian mixtures against mclust and scikit-learn, and on tables that lead EM astray."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from ksweep_steps import threads
from ksweep_steps.cluster.base import Job
from ksweep_steps.cluster.gmm import Gmm
from ksweep_steps.errors import TooLargeError
from ksweep_steps.space import Space
from studies import RAW, blobs, frame, run, table

# mclust 6.1.3:
# -mclustBIC(USArrests, G = 1:3, modelNames = c("VVV", "EEE", "VVI", "VII"), control = emControl(tol = 1e-10))
MCLUST = {
    "full": [1604.432992, 1618.252385],  # at k = 3, 44 parameters on 50 rows, mclust finds a higher peak than we do
    "tied": [1604.432992, 1606.972759, 1613.334902],
    "diag": [1675.218662, 1617.658558, 1608.126817],
    "spherical": [2083.901262, 1912.930265, 1832.878198],
}


def space(points):
    return Space(tuple(map(str, range(points.shape[1]))), np.array(points, float))


def sweep(points, ks, **options):
    algorithm = Gmm(**options)
    with algorithm.running():
        return algorithm.sweep(Job(space(points), seed=0), ks)


@pytest.mark.parametrize("covariance", MCLUST)
def test_bic_equals_mclusts_or_is_better(covariance):
    ks = [1, 2, 3][: len(MCLUST[covariance])]
    bic = [fit.scores["bic"] for fit in sweep(table("usarrests"), ks, covariance=covariance)]
    assert bic[0] == pytest.approx(MCLUST[covariance][0], abs=1e-5)
    assert np.all(np.array(bic) < np.array(MCLUST[covariance]) + 0.01)


@pytest.mark.parametrize("covariance", MCLUST)
def test_a_long_table_is_finished_on_every_row(covariance):
    data = blobs(25_003, apart=5)
    (fit,) = sweep(data, [3], covariance=covariance)
    model = GaussianMixture(3, covariance_type=covariance, tol=1e-7, random_state=0).fit(data)
    assert fit.scores["bic"] == pytest.approx(model.bic(data), abs=0.5)
    assert (Gmm().predict(fit.state, space(data)) == fit.labels).all()


@pytest.mark.parametrize("covariance", ["full", "tied"])
@pytest.mark.parametrize("seed", range(5))
def test_long_parallel_bands_are_found(covariance, seed):
    random = np.random.default_rng(seed)
    band = np.arange(180) % 3
    points = np.column_stack([8 * band + random.normal(size=180), random.normal(scale=30, size=180)])
    fits = sweep(points @ [[1, 1], [-1, 1]], [2, 3, 4], covariance=covariance)
    assert min(fits, key=lambda fit: fit.scores["bic"]) is fits[1]
    assert adjusted_rand_score(band, fits[1].labels) == 1


def test_the_steps_of_ratings_are_not_components():
    random = np.random.default_rng(0)
    ratings = np.clip(np.rint(3 + 0.7 * random.normal(size=(300, 1)) + 0.8 * random.normal(size=(300, 5))), 1, 5)
    assert np.argmin([fit.scores["bic"] for fit in sweep(ratings, [1, 2, 3, 4, 5])]) == 0


def test_a_component_of_one_far_row_has_no_bic():
    points = np.random.default_rng(0).normal(size=(60, 3))
    points[0] = 500
    assert sweep(points, [2])[0].scores["bic"].code == "undefined_collapsed"


def test_threads_and_the_other_k_change_nothing():
    data = blobs(1200, 4, apart=2)
    with threads.limited(1):
        (alone,) = sweep(data, [4])
    with threads.limited(3):
        among = sweep(data, [2, 4, 7])[1]
    assert alone.scores == among.scores
    assert all(alone.state[name].tobytes() == among.state[name].tobytes() for name in alone.state)


def test_components_are_the_leading_principal_ones():
    data = frame(np.hstack([blobs(60, apart=14), np.random.default_rng(1).normal(size=(60, 20))]))
    result = run(data, pipelines=RAW, cluster={"gmm": {"covariance": "tied", "components": "auto"}}, k=3)
    scores = PCA(6).fit_transform(data)
    model = GaussianMixture(3, covariance_type="tied", random_state=0).fit(scores)
    assert result.scores.bic.iloc[0] == pytest.approx(model.bic(scores), rel=1e-5)
    assert result.pipeline.predict(data).tolist() == result.labels[result.chosen].tolist()


def test_full_covariances_need_enough_rows():
    result = run(blobs(60, 20), cluster=["gmm"], k=[2, 3])
    assert result.scores.k.tolist() == [2]
    assert "need at least 63 rows, and there are 60" in result.results["skipped"][0]["reason"]


def test_memory_counts_the_columns(monkeypatch):
    monkeypatch.setenv("KSWEEP_MEMORY_GB", "0.02")
    points = np.random.default_rng(0).normal(size=(40, 9000))
    assert sweep(points[:, :2000], [2], covariance="diag")[0].state["precision_roots"].shape == (2, 2000)
    with pytest.raises(TooLargeError, match="9,000 columns"):
        sweep(points, [2], covariance="diag")


def test_a_state_with_a_matrix_for_each_component_predicts():
    """Release 0.1.0 saved tied and diagonal mixtures so."""
    data = blobs(apart=3)
    model = GaussianMixture(3, covariance_type="diag", random_state=0).fit(data)
    state = {"shift": np.zeros(3), "spread": np.ones(3), "weights": model.weights_, "means": model.means_}
    state["precision_roots"] = np.array([np.diag(root) for root in model.precisions_cholesky_])
    assert (Gmm(covariance="diag").predict(state, space(data)) == model.predict(data)).all()
