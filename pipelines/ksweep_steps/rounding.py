"""Telling rounding noise from real differences.

Shares that add up to 1 give 1 ± 2e-16, and scaling would blow that up to a whole column's worth of variance. Noise is
judged against the size of the numbers that were rounded, so a column in tiny units keeps its differences.
"""

from typing import Any

import numpy as np

from ksweep_steps.space import Floats, Ints, Space

_RELATIVE_NOISE = 5e-14
"""A few units in the 15th digit, the last that Excel and R save."""
_EXACT_WHOLE_NUMBERS = 2.0**53
_GLANCE_ROWS = 100


def noise(size: Any) -> Any:
    """The largest difference that rounding explains between numbers of this size, or of each of these sizes."""
    relative = _RELATIVE_NOISE * size
    # Long whole numbers, such as times in microseconds, are exact: a difference of 1 between them is real.
    return np.where(size < _EXACT_WHOLE_NUMBERS, np.minimum(relative, 0.5), relative)


def _spans(values: Floats) -> Floats:
    return np.fmax.reduce(values) - np.fmin.reduce(values)


def column_sizes(values: Floats) -> Floats:
    """The largest absolute value in each column, passing over NaN. 0 for a constant one, which adds no noise."""
    low = np.fmin.reduce(values)
    high = np.fmax.reduce(values)
    return np.where(low < high, np.fmax(high, -low), 0.0)


def without_noise(space: Space, sizes: Floats | None = None) -> Space:
    """The space with each column that varies only by rounding made constant. NaN stays NaN.

    For columns that are sums, `sizes` gives the size of their terms, which may be far above their own.
    """
    if not len(space):
        return space
    # A few rows are enough to clear nearly every column.
    glance = space.values[:_GLANCE_ROWS]
    varies = _spans(glance) > 2 * noise(column_sizes(glance) if sizes is None else sizes)
    values = space.values
    for i in np.flatnonzero(~varies):
        column = space.values[:, i]
        size = column_sizes(column) if sizes is None else sizes[i]
        if 0 < _spans(column) <= noise(size) < np.inf:
            if values is space.values:
                values = values.copy()
            values[~np.isnan(column), i] = np.nanmedian(column)
    return space if values is space.values else space.derived(values)


def cleaned(result: Floats, sizes: Floats) -> Floats:
    """A column of arithmetic, given for each row the size of its largest term.

    Terms that cancel give exactly 0, and results that all agree but for rounding become one number.
    """
    finite = np.isfinite(result) & np.isfinite(sizes)
    if not finite.any():
        return result
    allowed = noise(sizes)
    result = np.where(finite & (np.abs(result) <= allowed), 0.0, result)
    most_exact = result[finite][sizes[finite].argmin()]
    if (np.abs(result - most_exact) <= allowed)[finite].all():
        return np.where(finite, most_exact, result)
    return result


def firsts_of_runs(same_as_previous: np.ndarray) -> Ints:
    """For each cell, the row at which its run down the column starts. The mask starts at the second row."""
    first_row = np.zeros((1, *same_as_previous.shape[1:]), np.intp)
    rows = np.ones_like(same_as_previous, np.intp).cumsum(axis=0)
    return np.maximum.accumulate(np.concatenate([first_row, np.where(same_as_previous, 0, rows)]), axis=0)


def power_of_two_above(size: Any) -> Any:
    """The least power of two above `size`, or above each of an array of sizes; 1 for a size of 0.

    Dividing by it is exact, and brings values near 1, where their squares neither overflow nor vanish.
    """
    _, exponent = np.frexp(size)
    return np.ldexp(1.0, exponent)
