"""The methods that rest on the neighbour search, the spanning tree and the linkage kernel, against other libraries."""

from functools import partial

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from ksweep_steps import threads
from ksweep_steps.cluster import cophenetic
from ksweep_steps.cluster.hdbscan import Hdbscan
from ksweep_steps.cluster.hierarchical import Hierarchical
from ksweep_steps.cluster.laplacian import Laplacian
from ksweep_steps.geometry import Geometry
from ksweep_steps.kernels import linkage
from ksweep_steps.space import Space


def clouds(rows, columns, decimals=15):
    random = np.random.default_rng([rows, columns])
    centres = random.normal(size=(4, columns)) * 5 / np.sqrt(columns)
    values = random.normal(size=(rows, columns)) + centres[random.integers(4, size=rows)]
    return Space(tuple(f"x{i}" for i in range(columns)), values.round(decimals))


@pytest.mark.parametrize(
    "rows, columns, decimals", [(2, 1, 15), (33, 2, 15), (64, 40, 15), (2100, 3, 0), (2100, 8, 15)]
)
def test_neighbours_are_exact_and_the_earlier_row_wins_a_tie(rows, columns, decimals):
    space = clouds(rows, columns, decimals)
    to_others = cdist(space.values, space.values, "sqeuclidean")
    np.fill_diagonal(to_others, np.inf)
    count = min(10, rows - 1)
    expected = to_others.argsort(axis=1, kind="stable")[:, :count]
    for thread_count in (1, 3):
        with threads.limited(thread_count):
            near = Geometry.of(space).neighbours(count)
        assert np.array_equal(near.rows, expected)
        assert near.distances**2 == pytest.approx(np.take_along_axis(to_others, expected, axis=1))


@pytest.mark.parametrize("size, samples", [(2, 1), (5, 5), (25, 10), (20, 80), (2000, 3)])
@pytest.mark.parametrize("rows, columns, decimals", [(150, 4, 1), (1100, 2, 0), (1100, 3, 15), (300, 25, 15)])
def test_hdbscan_gives_scikit_learns_labels_even_where_distances_tie(
    rows, columns, decimals, size, samples, monkeypatch
):
    space = clouds(rows, columns, decimals)
    algorithm = Hdbscan(min_cluster_size=size, min_samples=samples)
    with algorithm.running():
        labels = algorithm.fit(algorithm.job(space, 0), 0).labels
    # Left alone, scikit-learn orders tied links as the processor's own sort does.
    monkeypatch.setattr(np, "argsort", partial(np.argsort, kind="stable"))
    expected = HDBSCAN(min_cluster_size=size, min_samples=samples, copy=True).fit_predict(space.values)
    assert np.array_equal(labels < 0, expected < 0)
    assert adjusted_rand_score(labels, expected) == 1


@pytest.mark.parametrize("name", ["single", "complete", "average", "mcquitty"])
def test_a_large_tree_equals_scipys(name):
    space = clouds(2050, 5)
    algorithm = Hierarchical(linkage=name)
    expected = hierarchy.linkage(space.values, "weighted" if name == "mcquitty" else name)
    np.testing.assert_allclose(algorithm.share(algorithm.job(space, 0)), expected, rtol=1e-12)


@pytest.mark.parametrize("name, measure", [("complete", np.max), ("average", np.mean)])
def test_where_distances_tie_each_height_is_still_that_of_its_two_clusters(name, measure):
    points = clouds(300, 2, decimals=0).values
    members = [[row] for row in range(len(points))]
    for left, right, height, size in linkage.tree(points, name):
        members.append(members[int(left)] + members[int(right)])
        assert len(members[-1]) == size
        assert height == pytest.approx(measure(cdist(points[members[int(left)]], points[members[int(right)]])))


@pytest.mark.parametrize("rows, name", [(3, "single"), (90, "centroid"), (1500, "average")])
def test_the_cophenetic_correlation_equals_scipys(rows, name):
    space = clouds(rows, 3)
    merges = hierarchy.linkage(space.values, name)
    expected, _ = hierarchy.cophenet(merges, pdist(space.values))
    assert cophenetic.correlation(merges, Geometry.of(space)) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("columns, thin", [(1, True), (10, False)])
def test_both_iterations_find_lapacks_eigenvalues(columns, thin):
    laplacian = Laplacian(Geometry.of(clouds(600, columns)).neighbours(10), seed=0)
    vectors = laplacian.eigenvectors(10)
    expected = np.linalg.eigvalsh(laplacian.matrix.toarray())[:10]
    assert laplacian._is_thin == thin
    np.testing.assert_allclose(vectors.T @ laplacian.matrix @ vectors, np.diag(expected), atol=1e-4 * expected[-1])
