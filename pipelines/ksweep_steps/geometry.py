"""Rows as far as their distances go: points under a metric, or a matrix of distances."""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

import numpy as np
lazy from scipy.spatial import KDTree

from ksweep_steps.distance import (
    GIVEN,
    METRIC,
    POWER,
    between,
    blocks,
    distances_of,
    effective,
    first_duplicates,
    nearest_among,
    recode,
    within,
)
from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats, Ints, Space
lazy from ksweep_steps.kernels import neighbours, spanning
lazy from ksweep_steps.kernels.boxes import Boxes

_MOST_LISTED = 64
"""Beyond so many neighbours, a list of them all costs too much where only the last is wanted."""


class Need(Enum):
    """What a method, a score or a piece of evidence must know of the rows."""

    LABELS = "labels"
    """Nothing but the partition."""
    DISTANCES = "distances"
    COORDINATES = "coordinates"
    """Columns of numbers, in which a mean makes sense."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each row, its nearest others, the nearest first."""

    distances: Floats
    rows: Ints


@dataclass(frozen=True, eq=False)
class Geometry:
    """Make one with `of` or `of_matrix`."""

    distance: str
    """Its name in a spec."""
    points: Floats | None = None
    """Rows re-coded so that `metric` between them is the distance. None where only the matrix is known."""
    matrix: Floats | None = None
    coordinates: Floats | None = None
    """The space's own values, or their compact form. None where it holds categories, or only the matrix is known."""
    _neighbours: dict[int, Neighbours] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, space: Space, distance: str = "euclidean") -> Geometry:
        """Raises StudyError where the distance is undefined for some row."""
        distance = effective(space, distance)
        if space.matrix:
            return cls(distance, matrix=distances_of(space.matrix, distance))
        return cls(distance, points=recode(space, distance), coordinates=None if space.levels else space.values)

    @classmethod
    def of_matrix(cls, matrix: Floats) -> Geometry:
        return cls(GIVEN, matrix=matrix)

    def __len__(self) -> int:
        return len(self.matrix if self.matrix is not None else self.as_points())

    @property
    def metric(self) -> str:
        """A value of `METRIC`, or precomputed."""
        return METRIC[self.distance] if self.matrix is None else "precomputed"

    def offers(self, need: Need) -> bool:
        return need is not Need.COORDINATES or self.coordinates is not None

    @property
    def lacks_coordinates(self) -> Message | None:
        """Why sums of squares are undefined here, if they are."""
        if self.coordinates is not None:
            return None
        return say("undefined_categories" if self.matrix is None else "undefined_matrix")

    def as_points(self) -> Floats:
        if self.points is None:
            raise ValueError("Only the distances between these rows are known.")
        return self.points

    def subset(self, rows: Ints) -> Geometry:
        """These rows, at the distances that they have in the whole."""
        return Geometry(
            self.distance,
            points=None if self.points is None else self.points[rows],
            matrix=None if self.matrix is None else self.matrix[np.ix_(rows, rows)],
            coordinates=None if self.coordinates is None else self.coordinates[rows],
        )

    def first_duplicates(self) -> Ints:
        """For each row, the first row at no distance from it."""
        # In a matrix two rows can be at 0 from each other and still differ in their distances to the rest.
        return first_duplicates(self.as_points() if self.matrix is None else self.matrix)

    def condensed(self) -> Floats:
        """Each pair's distance once, in SciPy's order. The array is the caller's to change."""
        if self.matrix is not None:
            return self.matrix[np.triu_indices(len(self), 1)]
        return within(self.as_points(), self.metric)

    def from_rows(self, rows: slice | Ints) -> Floats:
        """The distances from these rows to all. The array may be the geometry's own."""
        if self.matrix is not None:
            return self.matrix[rows]
        points = self.as_points()
        return between(points[rows], points, self.metric)

    def square(self) -> Floats:
        return self.from_rows(slice(None))

    def principal_coordinates(self, most: int) -> tuple[Floats, Floats]:
        """Up to `most` axes of classical scaling, and the share of each in the sum of the positive eigenvalues."""
        products = -0.5 * self.square() ** 2
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
        values, vectors = np.linalg.eigh(products)
        real = np.flatnonzero(values > 1e-8 * values[-1])[::-1]
        kept = real[:most]
        return vectors[:, kept] * np.sqrt(values[kept]), values[kept] / values[real].sum()

    def nearest(self, rows: Ints, among: Ints) -> Ints:
        """For each of `rows`, the position in `among` of the row nearest to it."""
        if self.matrix is not None:
            return self.matrix[np.ix_(rows, among)].argmin(axis=1)
        points = self.as_points()
        return nearest_among(points[rows], points[among], self.metric)

    def neighbours(self, count: int) -> Neighbours:
        """The search is done once, however many ask. Unless the metric is Euclidean, the rows must be distinct.

        Under a squared metric the distances are their roots, which order the rows alike.
        """
        if count not in self._neighbours:
            self._neighbours[count] = self._search(count)
        return self._neighbours[count]

    def reach(self, count: int) -> Floats:
        """Each row's Euclidean distance to the last of its `count` nearest others."""
        if count == 0:
            return np.zeros(len(self))
        if count <= _MOST_LISTED:
            return self.neighbours(count).distances[:, -1]
        distances, _ = KDTree(self.points).query(self.points, [count + 1])
        return distances[:, 0]

    def spanning_tree(self, floors: Floats | None = None) -> tuple[Ints, Floats]:
        """The two rows of each link of the minimum spanning tree, and its Euclidean length.

        With `floors`, a link counts as no shorter than the floor of either of its rows.
        """
        return spanning.links(self._boxes, np.zeros(len(self)) if floors is None else floors)

    @cached_property
    def _boxes(self) -> Boxes:
        return Boxes.of(self.as_points())

    def _search(self, count: int) -> Neighbours:
        if self.metric not in POWER:
            return self._search_all_pairs(count)
        if POWER[self.metric] == 2:
            return Neighbours(*neighbours.search(self._boxes, count))
        points = self.as_points()
        # A row's first neighbour is itself.
        distances, rows = KDTree(points).query(points, range(2, count + 2), p=POWER[self.metric])
        return Neighbours(distances, rows)

    def _search_all_pairs(self, count: int) -> Neighbours:
        distances = np.empty((len(self), count))
        rows = np.empty((len(self), count), np.intp)
        for block in blocks(len(self), len(self)):
            to_others = self.from_rows(block).copy()
            np.fill_diagonal(to_others[:, block], np.inf)
            rows[block] = np.argsort(to_others, axis=1, kind="stable")[:, :count]
            distances[block] = np.take_along_axis(to_others, rows[block], axis=1)
        return Neighbours(distances, rows)
