"""How much thinner the rows lie between two crowded places than at either.

A depth is the rows in a window on the lower peak, less those in one on the valley, in standard errors.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from ksweep_steps.kernels.compiling import kernel, part, ready, square
from ksweep_steps.space import Floats, Ints

_REACH = 0.7
"""Of a triangular window between two centres, as a share of the way from a centre to the border."""
_NO_VALLEY = -10.0
_BINS = 48
_WINDOWS = (3, 6, 12)
"""Their widths, in bins."""


@part
def _window(place: float) -> float:
    return max(0.0, 1 - abs(place) * (1 / _REACH))


@partial(part, fastmath={"reassoc", "arcp"})  # so that the sums over rows become vector code
def _pair_depth(a: int, b: int, apart: Any, squares: Any, inside: Any) -> float:
    """Along the line through centres a and b, which lie at places 1 and -1.

    Rows count if they are inside a tube around the line that keeps other clusters out. The rows of clusters a and b
    would not do: those clusters narrow towards their border, which looks like a valley even in an even cloud.
    """
    length = apart[a, b]
    for row in range(len(inside)):
        inside[row] = 1.0
    for c in range(len(apart)):
        place = (apart[b, c] - apart[a, c]) / length
        if c != a and c != b and abs(place) < 1 + _REACH:
            # The tube's wall is halfway between centre c and its foot on the line, which is a share t from a to b.
            t = (1 - place) / 2
            for row in range(len(inside)):
                to_foot = (1 - t) * squares[a, row] + t * squares[b, row] - t * (1 - t) * length
                inside[row] = inside[row] if to_foot < squares[c, row] else 0.0
    shallower = np.inf
    for centre in (1.0, -1.0):
        excess = 0.0
        variance = 1.0
        for row in range(len(inside)):
            place = (squares[b, row] - squares[a, row]) / length
            weight = (_window(place - centre) - _window(place)) * inside[row]
            excess += weight
            variance += weight * weight
        shallower = min(shallower, excess / math.sqrt(variance))
    return shallower


@kernel
def _between_centres(points: Any, centres: Any, apart: Any, squares: Any, inside: Any) -> float:
    k = len(centres)
    for a in range(k):
        for b in range(k):
            apart[a, b] = square(centres, a, centres, b)
        for row in range(len(points)):
            squares[a, row] = square(points, row, centres, a)
    deepest = _NO_VALLEY
    for a in range(k):
        for b in range(a):
            adjacent = apart[a, b] > 0
            for c in range(k):
                adjacent &= apart[a, c] + apart[b, c] >= apart[a, b]
            if adjacent:
                deepest = max(deepest, _pair_depth(a, b, apart, squares, inside))
    return deepest


def between_centres(points: Floats, centres: Floats) -> float:
    """The deepest valley between two neighbouring k-means clusters, along the line through their centres."""
    k = len(centres)
    rows = len(points)
    return _between_centres(ready(points), ready(centres), np.empty((k, k)), np.empty((k, rows)), np.empty(rows))


def _histograms(ordered: Floats) -> Ints:
    """Columns by bins. The bins span the middle 96% of each sorted column."""
    rows, columns = ordered.shape
    low = ordered[rows // 50]
    high = ordered[-1 - rows // 50]
    places = (ordered - low) / np.where(high > low, high - low, 1) * _BINS + 1
    slots = _BINS + 2  # one more at each end takes the rows beyond
    bins = np.clip(places, 0, slots - 1).astype(np.intp)
    counts = np.bincount((bins + np.arange(columns) * slots).ravel(), minlength=columns * slots)
    return counts.reshape(columns, slots)[:, 1:-1]


def along_columns(ordered: Floats) -> float:
    """The deepest valley in the histogram of any column. Each column is sorted, and not constant."""
    margin = max(_WINDOWS)
    running = np.pad(_histograms(ordered), ((0, 0), (margin, margin))).cumsum(axis=1)
    deepest = 0.0
    for width in _WINDOWS:
        windows = running[:, width:] - running[:, :-width]
        highest_before = np.maximum.accumulate(windows, axis=1)
        highest_after = np.maximum.accumulate(windows[:, ::-1], axis=1)[:, ::-1]
        peaks = np.minimum(highest_before, highest_after)
        depths = (peaks - windows) / np.sqrt(peaks + windows + 1)
        deepest = max(deepest, depths.max(initial=0))
    return deepest
