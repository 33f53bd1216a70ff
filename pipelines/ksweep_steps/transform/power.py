"""The power transform of Yeo and Johnson (2000)."""

import numpy as np

from ksweep_steps.facts import PowerFacts, listed
from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise


def _yeo_johnson(column: Floats, power: float, unit: float) -> Floats:
    """Yeo-Johnson but for a shift and a factor, which `unit` sets unless it is 0.

    Large values to a negative power would all round to one number, so they are first divided by the unit.
    """
    from scipy.special import boxcox
    from scipy.stats import yeojohnson

    plain = yeojohnson(column, power)
    if not unit:
        return plain
    if_positive = boxcox((1 + column) / unit, power)
    if_negative = (plain - boxcox(unit, power)) / unit**power
    return np.where(column >= 0, if_positive, if_negative)


def _raised(values: Floats, state: State) -> Floats:
    columns = zip(values.T, state["lambdas"], state["units"], strict=True)
    return np.column_stack([_yeo_johnson(column, power, unit) for column, power, unit in columns])


class Power(Columnwise):
    """Yeo-Johnson, then z-scores: makes a column more symmetric, and takes zeros and negatives."""

    kind = "power"
    backend = "scipy.stats"

    def learn(self, chosen: Space) -> State:
        from scipy.stats import yeojohnson_normmax

        values = chosen.values
        state = {
            "lambdas": np.array([yeojohnson_normmax(x) if np.ptp(x) else 1.0 for x in values.T]),
            "units": np.where(values.min(axis=0) > 1, np.median(values, axis=0), 0),
        }
        raised = _raised(values, state)
        spread = np.where(np.ptp(raised, axis=0) > 0, raised.std(axis=0), 1)
        return state | {"shift": raised.mean(axis=0), "spread": spread}

    def change(self, state: State, values: Floats) -> Floats:
        return (_raised(values, state) - state["shift"]) / state["spread"]

    def facts(self, state: State, space: Space) -> PowerFacts:
        return PowerFacts(lambdas=listed(state["lambdas"]))
