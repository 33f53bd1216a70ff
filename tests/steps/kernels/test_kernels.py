import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples

from ksweep_steps import threads
from ksweep_steps.kernels import kmeans, moments, pairs, ward
from studies import blobs, same_partition


@given(
    n=st.integers(4, 600),
    d=st.integers(1, 7),
    seed=st.integers(0, 999),
    metric=st.sampled_from(["euclidean", "cityblock", "sqeuclidean"]),
    offset=st.sampled_from([0, 1e9]),
    scale=st.sampled_from([1, 1e-100, 1e50]),
    duplicates=st.booleans(),
)
def test_pairs_agree_with_scikit_learn(n, d, seed, metric, offset, scale, duplicates):
    random = np.random.default_rng(seed)
    points = ((random.integers(3, size=(n, d)) if duplicates else random.normal(size=(n, d))) + offset) * scale
    labelings = [random.permutation(np.arange(n) % min(k, n - 1)) for k in (2, 5, 90)]
    labelings.append((np.arange(n) == 1).astype(int))
    distances = cdist(points, points, metric)
    for labels, summary in zip(labelings, pairs.summarise(points, labelings, metric), strict=True):
        same = labels[:, None] == labels
        assert summary.silhouettes == pytest.approx(
            silhouette_samples(distances, labels, metric="precomputed"), abs=1e-10
        )
        expected = [distances[~same].min(), distances[same].max(), distances[same].sum() / 2]
        measured = [summary.separation, summary.diameter, summary.within_sum]
        rounding = 1e-15 * distances.max()  # the kernel shifts the rows, which rounds a tiny gap at their own size
        assert measured == pytest.approx(expected, rel=1e-10, abs=rounding)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "sqeuclidean"])
@pytest.mark.parametrize("n", [256, 701])
def test_chosen_rows_get_their_exact_silhouettes(n, metric):
    random = np.random.default_rng(n)
    points = random.normal(size=(n, 3)) + 1e9
    labelings = [random.integers(3, size=n), random.integers(-1, 40, size=n), (np.arange(n) == 5).astype(int)]
    chosen = [random.permutation(np.flatnonzero(labels >= 0))[:70] for labels in labelings]
    together = pairs.silhouettes_of(points, labelings, chosen, metric)
    for labels, rows, silhouettes in zip(labelings, chosen, together, strict=True):
        kept = labels >= 0
        expected = np.full(n, np.nan)
        distances = cdist(points[kept], points[kept], metric)
        expected[kept] = silhouette_samples(distances, labels[kept], metric="precomputed")
        assert silhouettes == pytest.approx(expected[rows], abs=1e-10)
        with threads.limited(1):
            (alone,) = pairs.silhouettes_of(points, [labels], [rows], metric)
        assert alone.tobytes() == silhouettes.tobytes()


def test_results_depend_on_neither_threads_nor_the_other_k():
    points = np.random.default_rng(0).normal(size=(5000, 5))
    with threads.limited(1):
        ((centres, labels, _),) = kmeans.sweep(points, [4], 10, 0)
        (alone,) = pairs.summarise(points, [labels])
    with threads.limited(3):
        fits = kmeans.sweep(points, [2, 4, 7], 10, 0)
        together = pairs.summarise(points, [fit.labels for fit in fits])[1]
    assert centres.tobytes() == fits[1].centres.tobytes()
    assert alone.silhouettes.tobytes() == together.silhouettes.tobytes()
    assert together.silhouettes == pytest.approx(silhouette_samples(points, labels), abs=1e-10)


@pytest.mark.parametrize("rows", [300, 9000])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-100), (0, 1e60)])
def test_kmeans_is_as_tight_as_scikit_learns(rows, offset, scale):
    base = blobs(rows, 4, 4, apart=4).to_numpy()
    ks = [2, 3, 4, 5, 6]
    fits = kmeans.sweep((base + offset) * scale, ks, 10, 0)
    ours = [
        sum(base[labels == j].var(axis=0).sum() * (labels == j).sum() for j in set(labels)) for _, labels, _ in fits
    ]
    theirs = [KMeans(k, n_init=10, random_state=0).fit(base).inertia_ for k in ks]
    assert np.mean(np.divide(ours, theirs)) < 1.002
    assert [fit.within_ss / scale**2 for fit in fits] == pytest.approx(ours, rel=1e-3)


def test_kmeans_sees_fine_structure_beside_a_far_row():
    points = np.vstack([blobs(9000).to_numpy(), [[1e9, 0, 0]]])
    assert same_partition(kmeans.sweep(points, [4], 10, 0)[0].labels, [*np.arange(9000) % 3, 3])


def test_kmeans_gives_each_distinct_row_a_cluster():
    points = np.repeat(np.arange(5.0)[:, None], [9000, 20_000, 1, 1, 3], axis=0)
    assert same_partition(kmeans.sweep(points, [5], 10, 0)[0].labels, points[:, 0])


def test_one_run_from_given_rows_is_lloyds():
    points = np.random.default_rng(1).normal(size=(400, 3))
    expected = KMeans(4, init=points[:4], n_init=1, tol=0).fit(points).cluster_centers_
    assert kmeans.descend_from(points, points[:4]).centres == pytest.approx(expected)


@given(n=st.integers(2, 1200), d=st.integers(1, 6), seed=st.integers(0, 999), offset=st.sampled_from([0, 1e6]))
def test_wards_tree_equals_scipys(n, d, seed, offset):
    points = np.random.default_rng(seed).normal(size=(n, d)) + offset
    np.testing.assert_allclose(hierarchy.cophenet(ward.tree(points)), hierarchy.cophenet(hierarchy.ward(points)), 1e-9)


@given(seed=st.integers(0, 999))
def test_wards_tree_accounts_for_all_the_variance_despite_ties(seed):
    points = np.random.default_rng(seed).integers(4, size=(300, 3)) / 10
    merges = ward.tree(points)
    assert hierarchy.is_valid_linkage(merges) and (merges[:, 2] > 0).sum() == len(np.unique(points, axis=0)) - 1
    assert (merges[:, 2] ** 2).sum() / 2 == pytest.approx(300 * points.var(axis=0).sum())


def test_moments_pass_over_noise():
    data = blobs().assign(label=np.arange(120) % 4 - 1)
    groups = data[data.label >= 0].groupby("label")
    sums = moments.moments(data[["a", "b", "c"]].to_numpy() + 1e9, data.label.to_numpy(), 3)
    assert sums.means - 1e9 == pytest.approx(groups.mean().to_numpy(), abs=1e-6)
    assert sums.squares == pytest.approx(groups.var(ddof=0).to_numpy() * 30)


def test_kernels_are_right_on_a_processor_without_wide_vectors(tmp_path):
    script = """
import numpy as np
from sklearn.metrics import silhouette_samples
from ksweep_steps.kernels import kmeans, lanes, pairs
truth = np.arange(7000) % 3
points = np.random.default_rng(0).normal(size=(7000, 3)) + 20 * np.eye(3)[truth]
labels = kmeans.sweep(points, [3], 3, 0)[0].labels[:900]
gap = pairs.summarise(points[:900], [labels])[0].silhouettes - silhouette_samples(points[:900], truth[:900])
print(lanes.BYTES, abs(gap).max() < 1e-10)
"""
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True).split() == ["128", "True"]
