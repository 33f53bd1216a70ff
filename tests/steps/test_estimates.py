"""The two figures that come from random draws: the sampled silhouette and the gap statistic."""

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from ksweep_steps import fitting
from ksweep_steps.cluster.given import Given
from ksweep_steps.cluster.kmeans import Kmeans
from ksweep_steps.evidence import choice_of_k
from ksweep_steps.geometry import Geometry
from ksweep_steps.kernels import kmeans
from ksweep_steps.scores import sampled_silhouette
from ksweep_steps.space import Space

STAGE = fitting.Stage(Space(tuple("abcde"), np.random.default_rng(0).normal(size=(5000, 5))))
GEOMETRY = Geometry.of(STAGE.space)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(sampled_silhouette, "_MOST_ROWS", 600)


@pytest.mark.parametrize("k", [3, 40])
def test_the_interval_covers_the_true_silhouette_95_times_in_100(small_sample, k):
    clusterings = fitting.cluster(STAGE, STAGE, Kmeans(starts=1), None, None, 0, [k])
    truth = silhouette_samples(STAGE.space.values, clusterings[0].labels).mean()
    estimates = [sampled_silhouette.estimate(GEOMETRY, clusterings, seed)[0] for seed in range(200)]
    covered = sum(low < truth < high for low, high in (estimate.interval for estimate in estimates))
    assert 181 <= covered <= 198  # the middle 99.7% of a binomial
    means = np.array([estimate.mean for estimate in estimates])
    assert abs(means.mean() - truth) < 3 * means.std() / np.sqrt(200)


def test_noise_is_left_out_and_a_small_cluster_is_measured_whole(small_sample):
    labels = (STAGE.space.values[:, 0] > 0).astype(int)
    labels[:1000] = -1
    labels[1000:1007] = 2
    (given,) = fitting.cluster(STAGE, STAGE, Given(column="x"), labels, None, 0, [0])
    (other,) = fitting.cluster(STAGE, STAGE, Kmeans(starts=1), None, None, 0, [50])
    (estimate,) = sampled_silhouette.estimate(GEOMETRY, [given], 0)
    exact = silhouette_samples(STAGE.space.values[1000:], labels[1000:])
    assert estimate.by_cluster[2] == pytest.approx(exact[:7].mean())
    assert estimate.mean == pytest.approx(exact.mean(), abs=0.015)
    assert sampled_silhouette.estimate(GEOMETRY, [other, given], 0)[1].interval == estimate.interval


def test_the_gap_statistic_fits_the_table_and_its_references_alike(monkeypatch):
    efforts = []
    sweep = kmeans.optima

    def recording(points, ks, starts, seed, effort):
        efforts.append((starts, effort))
        return sweep(points, ks, starts, seed, effort)

    monkeypatch.setattr(choice_of_k, "optima", recording)
    choice_of_k.gap(STAGE, 0, 4, [2, 3])
    assert len(efforts) == 5 and len(set(efforts)) == 1
