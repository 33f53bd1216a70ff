"""A space in three dimensions or fewer, for drawing."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.geometry import Geometry
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.transform.loadings import eigen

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


def view_of(space: Space, explained: list[float] | None = None) -> View:
    """`explained` is given for a space of components, which is seen along its own first axes."""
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
    projected = (points - points.mean(axis=0)) @ eigen(points)[1][:, :_MOST_AXES]
    axes = [f"PC{i + 1}" for i in range(projected.shape[1])]
    return View(projected=True, axes=axes, shares=projected.var(axis=0) / total, points=projected)


def typical_rows(space: Space, labels: Ints, k: int) -> list[Ints]:
    """For each cluster, the rows nearest its mean."""
    points = Geometry.of(space).as_points()
    typical: list[Ints] = []
    for label in range(1, k + 1):
        rows = np.flatnonzero(labels == label)
        mean = points[rows].sum(axis=0) / len(rows)
        squared_distances = ((points[rows] - mean) ** 2).sum(axis=1)
        typical.append(rows[np.argsort(squared_distances, kind="stable")[:_TYPICAL]])
    return typical
