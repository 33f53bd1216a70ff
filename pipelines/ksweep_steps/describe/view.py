"""A space in three dimensions or fewer, for drawing."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.geometry import Geometry
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.transform.loadings import eigen, signs

_MOST_AXES = 3
_TYPICAL = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    projected: bool
    """Whether the axes are the space's principal axes, rather than its own columns."""
    axes: list[str]
    shares: Floats
    """Of the space's variance; for components, of the variance that went into them."""
    points: Floats

    def centres(self, labels: Ints, k: int) -> Floats:
        """NaN for a cluster that has no row here."""
        members = [self.points[labels == label] for label in range(1, k + 1)]
        return np.array([points.sum(axis=0) / len(points) for points in members])


def _map_of(geometry: Geometry) -> View:
    points, shares = geometry.principal_coordinates(_MOST_AXES)
    if not points.size:
        return View(projected=True, axes=["MDS1"], shares=np.ones(1), points=np.zeros((len(geometry), 1)))
    axes = [f"MDS{i + 1}" for i in range(len(shares))]
    return View(projected=True, axes=axes, shares=shares, points=points * signs(points))


def view_of(space: Space, explained: list[float] | None = None, distance: str = "euclidean") -> View:
    """`explained` is given for a space of components, which is seen along its own first axes.

    A matrix is drawn by its `distance`.
    """
    if space.matrix:
        return _map_of(Geometry.of(space, distance))
    if explained:
        count = len(explained) if len(explained) <= _MOST_AXES else 2
        own = space.take(range(count))
        return View(projected=False, axes=list(own.columns), shares=np.array(explained[:count]), points=own.values)
    points = Geometry.of(space).as_points()
    total = points.var(axis=0).sum()
    drawable = len(space.columns) <= _MOST_AXES and not space.levels
    if drawable or not np.ptp(points, axis=0).any():
        axes = list(space.columns[:_MOST_AXES])
        shares = points.var(axis=0)[: len(axes)] / total
        return View(projected=False, axes=axes, shares=shares, points=points[:, : len(axes)])
    _, vectors = eigen(points)
    projected = (points - points.mean(axis=0)) @ vectors[:, :_MOST_AXES]
    axes = [f"PC{i + 1}" for i in range(projected.shape[1])]
    return View(projected=True, axes=axes, shares=projected.var(axis=0) / total, points=projected)


def typical_rows(space: Space, labels: Ints, k: int, distance: str = "euclidean") -> list[Ints]:
    """For each cluster, the rows nearest its mean. In a matrix, they are those nearest its other rows by `distance`."""
    geometry = Geometry.of(space, distance) if space.matrix else Geometry.of(space)
    typical: list[Ints] = []
    for label in range(1, k + 1):
        rows = np.flatnonzero(labels == label)
        if space.matrix:
            remoteness = geometry.subset(rows).square().sum(axis=1)
        else:
            points = geometry.as_points()[rows]
            remoteness = ((points - points.sum(axis=0) / len(rows)) ** 2).sum(axis=1)
        typical.append(rows[np.argsort(remoteness, kind="stable")[:_TYPICAL]])
    return typical
