"""A space in three dimensions or fewer, for drawing."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.evidence.structure import points_of
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.transform.loadings import eigen

_TYPICAL = 3


@dataclass(frozen=True, eq=False)
class View:
    projected: bool
    """Whether the axes are the space's principal axes, rather than its own columns."""
    axes: list[str]
    shares: Floats
    """Of the space's variance."""
    points: Floats

    def centres(self, labels: Ints, k: int) -> Floats:
        return np.array([self.points[labels == j].sum(axis=0) / (labels == j).sum() for j in range(1, k + 1)])


def of(space: Space) -> View:
    points = points_of(space)
    total = points.var(axis=0).sum()
    if (len(space.columns) <= 3 and not space.levels) or not np.ptp(points, axis=0).any():
        axes = list(space.columns[:3])
        return View(False, axes, points.var(axis=0)[: len(axes)] / total, points[:, : len(axes)])
    points = (points - points.mean(axis=0)) @ eigen(points)[1][:, :3]
    return View(True, [f"PC{i + 1}" for i in range(points.shape[1])], points.var(axis=0) / total, points)


def typical(space: Space, labels: Ints, k: int) -> list[Ints]:
    """For each cluster, the rows nearest its mean."""
    points, found = points_of(space), list[Ints]()
    for rows in (np.flatnonzero(labels == j) for j in range(1, k + 1)):
        gaps = ((points[rows] - points[rows].sum(axis=0) / len(rows)) ** 2).sum(axis=1)
        found.append(rows[np.argsort(gaps, kind="stable")[:_TYPICAL]])
    return found
