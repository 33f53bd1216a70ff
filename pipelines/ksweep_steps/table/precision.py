"""How finely a file gives its numbers, which says how nearly a sum or a mean in it can come out."""

import numpy as np

from ksweep_steps.space import Floats
from ksweep_steps.table.table import Bools

FINE = 0.05
"""A sum proves nothing unless its rounding is below this share of its size."""
FLOAT_NOISE = 1e-9
_HALF_A_DIGIT = 0.51
"""How far rounding moves a value, with a little to spare."""
_THIRD_DECIMAL = 1e-3
_MOST_DECIMALS = 8
_GLANCE = 1000


def _last_digit(values: Floats) -> float:
    known = values[np.isfinite(values)][:_GLANCE]
    for decimals in range(_MOST_DECIMALS):
        if np.allclose(known, known.round(decimals), rtol=1e-13, atol=0):
            return 10.0**-decimals
    return 10.0**-_MOST_DECIMALS


def last_digits(values: Floats) -> Floats:
    """What each column was rounded to: 1 for whole numbers, 0.1 for one decimal, and so on."""
    return np.array([_last_digit(column) for column in values.T])


def close_to(row: Floats, statistic: Floats, others: Floats) -> Bools:
    """In which columns a row is this statistic of the others, as far as rounding goes."""
    digits = last_digits(row[None])
    # A cell that happens to be round, such as 12, is held to the decimals of its column, but to no more than three.
    digits = np.minimum(digits, np.maximum(last_digits(others), _THIRD_DECIMAL))
    return np.abs(row - statistic) <= _HALF_A_DIGIT * digits + FLOAT_NOISE * np.abs(statistic)
