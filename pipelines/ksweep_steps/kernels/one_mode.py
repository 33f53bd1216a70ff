"""The nearest density with one mode: the gaps between sorted values must first shrink and then grow."""

import math
from typing import Any

import numpy as np

from ksweep_steps.kernels.compiling import kernel, part, ready
from ksweep_steps.space import Floats

_MODES_TRIED = 21


@part
def _grow_outwards(gaps: Any, first: int, end: int, step: int, fit: Any, means: Any, counts: Any) -> None:
    """Isotonic regression of the gaps from `first` towards `end`, by pooling neighbours that are out of order."""
    pools = 0
    for i in range(first, end, step):
        means[pools] = gaps[i]
        counts[pools] = 1
        pools += 1
        while pools > 1 and means[pools - 2] > means[pools - 1]:
            pools -= 1
            counts[pools - 1] += counts[pools]
            means[pools - 1] += (means[pools] - means[pools - 1]) * counts[pools] / counts[pools - 1]
    at = first
    for pool in range(pools):
        for _ in range(counts[pool]):
            fit[at] = means[pool]
            at += step


@kernel
def _likeliest(gaps: Any, least: float, best: Any, fit: Any, means: Any, counts: Any) -> None:
    """`least` is added to every gap, so that tied values do not make one fit infinitely likely."""
    lowest = np.inf
    for tried in range(_MODES_TRIED):
        mode = 1 + tried * (len(gaps) - 2) // (_MODES_TRIED - 1)
        for end, step in ((-1, -1), (len(gaps), 1)):
            _grow_outwards(gaps, mode + min(step, 0), end, step, fit, means, counts)
        cost = 0.0
        for gap in fit:
            cost += math.log(gap + least)
        if cost < lowest:
            lowest = cost
            for i in range(len(fit)):
                best[i] = fit[i]


def one_mode(rising: Floats) -> Floats:
    """Sorted values with the valleys of their density filled in."""
    gaps = ready(np.diff(rising))
    best, fit, means = np.empty((3, len(gaps)))
    _likeliest(gaps, 1e-3 * gaps.mean(), best, fit, means, np.empty(len(gaps), np.int64))
    return rising[0] + np.append(0, best.cumsum())
