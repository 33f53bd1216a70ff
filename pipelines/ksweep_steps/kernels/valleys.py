"""How much thinner the rows lie between two crowded places than at either.

A depth is (peak - valley) / sqrt(peak + valley + 1), for counts of rows in windows of one width.
"""

import math
from typing import Any

import numpy as np

from ksweep_steps.kernels.compiling import kernel, part, ready, square
from ksweep_steps.space import Floats, Ints

_BINS = 48
_WINDOWS = (3, 6, 12)
"""Their widths, in bins."""


@part
def _depth(peak: float, valley: float) -> float:
    return (peak - valley) / math.sqrt(peak + valley + 1)


@kernel
def _between_centres(points: Any, centres: Any, labels: Any, tables: Any) -> float:
    k = len(centres)
    for a in range(k):
        for b in range(k):
            tables[0, a, b] = square(centres, a, centres, b)
    for row in range(len(points)):
        a = labels[row]
        own = square(points, row, centres, a)
        for b in range(k):
            place = (square(points, row, centres, b) - own) / tables[0, a, b]  # 0 at the border, 1 at its centre
            tables[1, a, b] += 0.5 <= place < 1.5
            tables[2, a, b] += place < 0.5
    deepest = -np.inf
    for a in range(k):
        for b in range(a):
            adjacent = True  # a third cluster between them would take the valley's rows
            for c in range(k):
                adjacent &= tables[0, a, c] + tables[0, b, c] >= tables[0, a, b]
            peak = tables[1, a, b] if tables[1, a, b] < tables[1, b, a] else tables[1, b, a]
            depth = _depth(peak, tables[2, a, b] + tables[2, b, a])
            deepest = depth if adjacent and depth > deepest else deepest
    return deepest


def between_centres(points: Floats, centres: Floats, labels: Ints) -> float:
    """The deepest valley between two neighbouring k-means clusters, along the line through their centres."""
    return _between_centres(ready(points), ready(centres), labels, np.zeros((3, len(centres), len(centres))))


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
