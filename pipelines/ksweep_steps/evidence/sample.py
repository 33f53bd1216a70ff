"""The rows that simulations work on: few enough to refit many times, and as points for k-means."""

import numpy as np

from ksweep_steps.fitting import Stage
from ksweep_steps.space import Floats, Space, sample_rows

MOST_ROWS = 1000
STARTS = 5
"""Of k-means, on each simulated table."""


def sampled(stage: Stage, seed: int) -> Space:
    space = stage.space
    return space.rows(space.sorted_order[sample_rows(len(space), MOST_ROWS, seed)])


def compact(points: Floats) -> Floats:
    """The same distances in no more columns than there are rows."""
    if points.shape[1] <= len(points):
        return points
    centred = points - points.mean(axis=0)
    values, vectors = np.linalg.eigh(centred @ centred.T)
    return vectors * np.sqrt(np.maximum(values, 0))
