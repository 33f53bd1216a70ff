"""The power transform of Yeo and Johnson (2000)."""

import numpy as np
lazy from scipy.special import boxcox, boxcox1p

from ksweep_steps.facts import PowerFacts, listed
from ksweep_steps.method import Effort, State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise
from ksweep_steps.transform.scale import shift_and_spread

_MOST_ROUNDS = 80
_CLEAR_OF_0 = 0.01
_LARGEST_EXPONENT = 336.87
"""Above e to this, the square of a raised value would come near overflow. It is SciPy's bound."""
# These are in units of a column's largest logarithm, in which the likelihood has much the same shape for all.
_NUDGE = 1e-4
_LONGEST_STEP = 3
_TOLERANCE = 1e-6
_ROUGH_TOLERANCE = 0.1


def _cost(logs: Floats, signs: Floats, powers: Floats) -> Floats:
    """Minus the log-likelihood a row, but for a constant. The arrays are columns by rows."""
    exponents = np.where(signs > 0, powers[:, None], 2 - powers[:, None])
    exponents[exponents == 0] = 1e-100
    raised = signs * np.expm1(exponents * logs) / exponents
    return np.log(raised.var(axis=1)) / 2 - powers * (signs * logs).mean(axis=1)


def _likeliest_powers(columns: Floats, tolerance: float) -> Floats:
    """Newton's method for all columns at once. The cost is convex, so each slope also narrows a bracket."""
    signs = np.where(columns >= 0, 1.0, -1.0)
    logs = np.log1p(np.abs(columns))
    has_positives = (signs > 0).any(axis=1)
    has_negatives = (signs < 0).any(axis=1)
    # Within one sign, a shift of the logarithms only scales the result. Centred, they cannot overflow.
    logs -= np.where(has_positives & has_negatives, 0, logs.mean(axis=1))[:, None]
    units = 1 / np.abs(logs).max(axis=1)

    reach = _LARGEST_EXPONENT / np.log1p(20 * np.abs(columns).max(axis=1))
    low = np.where(has_negatives, 2 - reach, -reach)
    high = np.where(has_positives, reach, 2 + reach)
    powers = np.clip(1.0, low, high)
    moving = np.flatnonzero(np.ptp(logs * signs, axis=1) > 0)
    for _ in range(_MOST_ROUNDS):
        if not len(moving):
            break
        now = powers[moving]
        unit = units[moving]
        below, here, above = (_cost(logs[moving], signs[moving], now + side * _NUDGE * unit) for side in (-1, 0, 1))
        slope = (above - below) / (2 * _NUDGE)
        bend = np.maximum((above - 2 * here + below) / _NUDGE**2, 1e-9)
        low[moving] = np.where(slope < 0, now, low[moving])
        high[moving] = np.where(slope > 0, now, high[moving])
        step = np.clip(slope / bend, -_LONGEST_STEP, _LONGEST_STEP) * unit
        # A step past the middle of the bracket could swing between its two ends for ever.
        is_short = np.abs(step) <= (high[moving] - low[moving]) / 2
        powers[moving] = np.where(is_short, now - step, (low[moving] + high[moving]) / 2)
        moving = moving[np.abs(powers[moving] - now) > tolerance * unit]
    return powers


def _units(values: Floats) -> Floats:
    """For a column that keeps clear of 0, a typical 1 + |x| with the column's sign. For any other, 0."""
    is_clear = (values.min(axis=0) > _CLEAR_OF_0) | (values.max(axis=0) < -_CLEAR_OF_0)
    medians = np.median(values, axis=0)
    return np.where(is_clear, medians + np.sign(medians), 0)


def _raised(values: Floats, state: State) -> Floats:
    """Yeo-Johnson but for a shift and a factor, which a column's unit sets unless it is 0.

    Values far from 0 to a negative power would all round to one number, so they are first divided by the unit.
    """
    # The transform of -x with the power p is minus that of x with 2 - p.
    mirror = np.where(state["units"] < 0, -1, 1)
    values = values * mirror
    powers = np.where(mirror < 0, 2 - state["lambdas"], state["lambdas"])
    is_negative = values < 0
    raised = np.copysign(boxcox1p(np.abs(values), np.where(is_negative, 2 - powers, powers)), values)

    clear = np.flatnonzero(state["units"])
    units = np.abs(state["units"][clear])
    if_positive = boxcox((1 + values[:, clear]) / units, powers[clear])
    if_negative = (raised[:, clear] - boxcox(units, powers[clear])) / units ** powers[clear]
    raised[:, clear] = np.where(is_negative[:, clear], if_negative, if_positive)
    return raised * mirror


class Power(Columnwise):
    """Yeo-Johnson, then z-scores: makes a column more symmetric, and takes zeros and negatives."""

    kind = "power"
    backend = "scipy.special"

    def learn(self, chosen: Space) -> State:
        values = chosen.values
        tolerance = _ROUGH_TOLERANCE if self.effort is Effort.ROUGH else _TOLERANCE
        state = {"lambdas": _likeliest_powers(np.ascontiguousarray(values.T), tolerance), "units": _units(values)}
        shift, spread = shift_and_spread(chosen.derived(_raised(values, state)), "standard")
        return state | {"shift": shift, "spread": spread}

    def change(self, state: State, values: Floats) -> Floats:
        return (_raised(values, state) - state["shift"]) / state["spread"]

    def facts(self, state: State, space: Space) -> PowerFacts:
        variables = [space.columns[position] for position in self._chosen(space)]
        return PowerFacts(lambdas=listed(state["lambdas"]), variables=variables)
