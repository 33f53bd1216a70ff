"""Noticing that a column of new rows is on another scale than the study's, as with grams for kilograms.

Values that are too small are seldom far outside the original range, so the check of each row cannot see this.
"""

import numpy as np

from ksweep.result.schema.details import DistributionRecord
from ksweep_steps.space import Floats

_ENOUGH_VALUES = 10
_RATIO_WITHIN_RANGE = 30
"""For enough values, wherever they lie. Chance and a skewed column seldom give as much."""
_FEW_VALUES = 3
_RATIO_OUTSIDE_RANGE = 8
"""For a few values that all lie outside the original range."""
_RATIO_OF_ONE_VALUE = 100


def ratio_if_odd(values: Floats, original: DistributionRecord) -> float | None:
    """The typical size of the values over that of the original ones, if it is too far from 1 to be chance."""
    original_size = max(abs(original.q1), abs(original.q3))
    shares = [0.25, 0.75]
    if original_size == 0:  # mostly zeros, so only the extremes tell the scale
        original_size = max(abs(original.min), abs(original.max))
        shares = [0, 1]
        values = values[values != 0]
    if not len(values) or original_size == 0:
        return None
    size = float(np.abs(np.quantile(values, shares)).max())
    if size == 0:
        return None
    ratio = size / original_size
    factor = max(ratio, 1 / ratio)
    if len(values) >= _ENOUGH_VALUES and factor >= _RATIO_WITHIN_RANGE:
        return ratio
    all_outside = ((values < original.min) | (values > original.max)).all()
    needed = _RATIO_OUTSIDE_RANGE if len(values) >= _FEW_VALUES else _RATIO_OF_ONE_VALUE
    return ratio if all_outside and factor >= needed else None
