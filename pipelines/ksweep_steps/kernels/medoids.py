"""The swap phase of k-medoids, taking each improving swap at once (FasterPAM: Schubert and Rousseeuw 2021).

The `kmedoids` package does the same, but under the GPL.
"""

from typing import Any, NamedTuple

import numpy as np

from ksweep_steps.kernels.compiling import kernel, part, ready
from ksweep_steps.space import Floats, Ints


class Medoids(NamedTuple):
    cost: float
    """The total distance from the rows to their medoids."""
    rows: Ints


@part
def _rank(distances: Any, medoids: Any, own: Any, near: Any) -> float:
    """Each row's medoid, and its distances to the nearest two. Gives the total distance."""
    cost = 0.0
    for row in range(len(distances)):
        first = second = np.inf
        for j in range(len(medoids)):
            x = distances[medoids[j], row]
            if x < first:
                own[row], first, second = j, x, first
            elif x < second:
                second = x
        near[row, 0] = first
        near[row, 1] = second
        cost += first
    return cost


@kernel
def _swap(distances: Any, medoids: Any, own: Any, near: Any, losses: Any) -> float:
    n = len(distances)
    cost = _rank(distances, medoids, own, near)
    idle = 0
    new = 0
    while idle < n:
        gain = 0.0
        for j in range(len(medoids)):
            losses[j] = 0.0
        for row in range(n):
            x = distances[new, row]
            first = near[row, 0]
            second = near[row, 1]
            if x < first:
                gain += first - x
            else:
                losses[own[row]] += (x if x < second else second) - first
        old = 0
        for j in range(len(medoids)):
            old = j if losses[j] < losses[old] else old
        idle += 1
        if gain - losses[old] > 1e-13 * cost:
            medoids[old] = new
            cost = _rank(distances, medoids, own, near)
            idle = 0
        new = (new + 1) % n
    return cost


def improve(distances: Floats, start: Ints) -> Medoids:
    """The medoids that are reached from `start` once no single swap helps."""
    medoids = start.astype(np.int64)
    own = np.empty(len(distances), np.int64)
    near = np.empty((len(distances), 2))
    losses = np.empty(len(medoids))
    cost = _swap(ready(distances), medoids, own, near, losses)
    return Medoids(cost, medoids)
