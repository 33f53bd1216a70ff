"""Means and sums of squares by cluster, without a copy of the table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ksweep_steps.kernels.compiling import kernel, ready
from ksweep_steps.space import Floats, Ints


@dataclass(frozen=True, eq=False)
class Moments:
    sizes: Ints
    means: Floats
    """Clusters by columns."""
    squares: Floats
    """Clusters by columns: the sum of squared deviations from the cluster's mean."""
    radii: Floats
    """Each row's distance to its cluster's mean."""

    @property
    def between(self) -> Floats:
        """Each column's sum of squares between clusters."""
        occupied = self.sizes > 0
        sizes = self.sizes[occupied, None]
        means = self.means[occupied]
        offsets = means - means[:1]
        grand_mean = (sizes * offsets).sum(axis=0) / sizes.sum()
        return (sizes * (offsets - grand_mean) ** 2).sum(axis=0)


@kernel
def _accumulate(points: Any, labels: Any, sizes: Any, anchors: Any, means: Any, squares: Any, radii: Any) -> None:
    """Deviations are taken from each cluster's first row, so identical rows give exactly 0 and offsets do no harm."""
    for row in range(len(points)):
        j = labels[row]
        if j >= 0:
            anchors[j] = anchors[j] if sizes[j] else row
            sizes[j] += 1
            own = points[row]
            anchor = points[anchors[j]]
            mean = means[j]
            for c in range(points.shape[1]):
                mean[c] += own[c] - anchor[c]
    for j in range(len(means)):
        for c in range(points.shape[1]):
            means[j, c] /= sizes[j]
    for row in range(len(points)):
        j = labels[row]
        if j >= 0:
            own = points[row]
            anchor = points[anchors[j]]
            mean = means[j]
            own_squares = squares[j]
            radius = 0.0
            for c in range(points.shape[1]):
                gap = own[c] - anchor[c] - mean[c]
                own_squares[c] += gap * gap
                radius += gap * gap
            radii[row] = radius


def moments(points: Floats, labels: Ints, k: int) -> Moments:
    """`labels` count from 0; rows labelled -1 are passed over. An empty cluster's means are NaN."""
    points = ready(points)
    sizes = np.zeros(k, np.int64)
    anchors = np.zeros(k, np.int64)
    means = np.zeros((k, points.shape[1]))
    squares = np.zeros_like(means)
    radii = np.zeros(len(points))
    _accumulate(points, ready(labels, np.int16), sizes, anchors, means, squares, radii)
    return Moments(sizes=sizes, means=means + points[anchors], squares=squares, radii=np.sqrt(radii))
