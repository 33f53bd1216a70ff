"""Rows as far as their distances go: points under a metric, or a matrix of distances."""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from ksweep_steps.distance import METRIC, POWER, between, blocks, effective, first_twins, nearest_among, recode, within
from ksweep_steps.space import Floats, Ints, Space

_MOST_TREE_COLUMNS = 20
"""In more columns a search tree prunes nothing, and one matrix product is faster."""
_BLOCK_ROWS = 4000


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
    """The space's own values. None where it holds categories, or only the matrix is known."""
    _neighbours: dict[int, Neighbours] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, space: Space, distance: str = "euclidean") -> "Geometry":
        """Raises StudyError where the distance is undefined for some row."""
        distance = effective(space, distance)
        return cls(distance, points=recode(space, distance), coordinates=None if space.levels else space.values)

    @classmethod
    def of_matrix(cls, matrix: Floats) -> "Geometry":
        return cls("given", matrix=matrix)

    def __len__(self) -> int:
        return len(self.matrix if self.matrix is not None else self.as_points())

    @property
    def metric(self) -> str:
        """A value of `METRIC`, or precomputed."""
        return METRIC.get(self.distance, "precomputed")

    def offers(self, need: Need) -> bool:
        return need is not Need.COORDINATES or self.coordinates is not None

    def as_points(self) -> Floats:
        if self.points is None:
            raise ValueError("Only the distances between these rows are known.")
        return self.points

    def subset(self, rows: Ints) -> "Geometry":
        """These rows, at the distances that they have in the whole."""
        return Geometry(
            self.distance,
            points=None if self.points is None else self.points[rows],
            matrix=None if self.matrix is None else self.matrix[np.ix_(rows, rows)],
            coordinates=None if self.coordinates is None else self.coordinates[rows],
        )

    def first_twins(self) -> Ints:
        """For each row, the first row at no distance from it."""
        return first_twins(self.as_points()) if self.matrix is None else (self.matrix == 0).argmax(axis=1)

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

    def nearest(self, rows: Ints, among: Ints) -> Ints:
        """For each of `rows`, the position in `among` of the row nearest to it."""
        if self.matrix is not None:
            return self.matrix[np.ix_(rows, among)].argmin(axis=1)
        points = self.as_points()
        return nearest_among(points[rows], points[among], self.metric)

    def neighbours(self, count: int) -> Neighbours:
        """The search is done once, however many ask. The rows must be distinct.

        Under a squared metric the distances are their roots, which order the rows alike.
        """
        if count not in self._neighbours:
            self._neighbours[count] = self._search(count)
        return self._neighbours[count]

    def _search(self, count: int) -> Neighbours:
        from scipy.spatial import KDTree

        if self.metric not in POWER:
            return self._search_all_pairs(count)
        points = self.as_points()
        if points.shape[1] > _MOST_TREE_COLUMNS and POWER[self.metric] == 2:
            return _by_product(points, count)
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


def _by_product(points: Floats, count: int) -> Neighbours:
    """Euclidean neighbours from inner products, a block of rows at a time."""
    centred = points - np.median(points, axis=0)
    lengths = (centred**2).sum(axis=1)
    blocks = []
    for start in range(0, len(points), _BLOCK_ROWS):
        # A row's own squared length is left out, since it changes no order.
        closeness = lengths - 2 * centred[start : start + _BLOCK_ROWS] @ centred.T
        np.fill_diagonal(closeness[:, start:], np.inf)
        blocks.append(np.argpartition(closeness, count, axis=1)[:, :count].copy())
    rows = np.vstack(blocks)
    distances = np.column_stack([np.linalg.norm(points - points[others], axis=1) for others in rows.T])
    return Neighbours(np.sort(distances, axis=1), np.take_along_axis(rows, distances.argsort(axis=1), axis=1))
