"""Geometry against SciPy, for points and for a matrix."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from ksweep_steps.distance import METRIC
from ksweep_steps.geometry import Geometry, Need
from ksweep_steps.space import Space

DISTANCES = [name for name in METRIC if name != "jaccard"]  # its distances tie, so its neighbours have no one order


def space(values):
    return Space(tuple(f"x{i}" for i in range(values.shape[1])), values)


def scipys(values, distance):
    if distance == "abs_correlation":
        return 1 - np.abs(np.corrcoef(values))
    if distance == "gower":
        return squareform(pdist(values / np.ptp(values, axis=0), "cityblock")) / values.shape[1]
    return squareform(pdist(values, "cityblock" if distance == "manhattan" else distance))


@pytest.mark.parametrize("from_matrix", [False, True])
@pytest.mark.parametrize("columns", [4, 30])
@pytest.mark.parametrize("distance", DISTANCES)
def test_distances_and_neighbours_equal_scipys(distance, columns, from_matrix):
    values = np.random.default_rng(0).normal(size=(50, columns))
    expected = scipys(values, distance)
    geometry = Geometry.of_matrix(expected) if from_matrix else Geometry.of(space(values), distance)
    assert len(geometry) == 50
    assert geometry.square() == pytest.approx(expected)
    assert geometry.condensed() == pytest.approx(squareform(expected, checks=False))

    some = np.array([40, 3, 17, 8])
    others = np.arange(20, 35)
    assert geometry.subset(some).square() == pytest.approx(expected[np.ix_(some, some)])
    assert geometry.nearest(some, others).tolist() == expected[np.ix_(some, others)].argmin(axis=1).tolist()

    near = geometry.neighbours(5)
    assert near.rows.tolist() == expected.argsort(axis=1)[:, 1:6].tolist()
    power = 2 if geometry.metric == "sqeuclidean" else 1
    assert near.distances**power == pytest.approx(np.sort(expected, axis=1)[:, 1:6])
    assert geometry.neighbours(5) is near


def test_duplicates_are_the_same_from_points_and_from_a_matrix():
    values = np.array([[1.0, 2], [3, 4], [1, 2], [5, 0], [3, 4]])
    for geometry in (Geometry.of(space(values)), Geometry.of_matrix(scipys(values, "euclidean"))):
        assert geometry.first_duplicates().tolist() == [0, 1, 0, 3, 1]


def test_only_numbers_offer_coordinates():
    values = np.array([[0.0], [1.0]])
    categories = Geometry.of(Space(("a",), values, {"a": ("x", "y")}))
    assert Geometry.of(space(values)).offers(Need.COORDINATES)
    assert categories.condensed().tolist() == [1]
    for geometry in (categories, Geometry.of_matrix(1 - np.eye(2))):
        assert geometry.offers(Need.DISTANCES) and not geometry.offers(Need.COORDINATES)
