"""Rescaling that changes no digit."""

from typing import Any

import numpy as np


def power_of_two_above(size: Any) -> Any:
    """The least power of two above `size`, or above each of an array of sizes; 1 for a size of 0.

    Dividing by it is exact, and brings values near 1, where their squares neither overflow nor vanish.
    """
    _, exponent = np.frexp(size)
    return np.ldexp(1.0, exponent)
