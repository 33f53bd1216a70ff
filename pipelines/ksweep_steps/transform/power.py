"""The power transform of Yeo and Johnson (2000)."""

from typing import Any

import numpy as np

from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise


class Power(Columnwise):
    """Yeo-Johnson: makes a column more symmetric, and takes zeros and negatives. Scale afterwards."""

    kind = "power"
    backend = "scipy.stats"

    def learn(self, chosen: Space) -> State:
        from scipy.stats import yeojohnson_normmax

        return {"lambdas": np.array([yeojohnson_normmax(x) if np.ptp(x) else 1.0 for x in chosen.values.T])}

    def change(self, state: State, values: Floats) -> Floats:
        from scipy.stats import yeojohnson

        return np.column_stack([yeojohnson(x, power) for x, power in zip(values.T, state["lambdas"], strict=True)])

    def facts(self, state: State, space: Space) -> dict[str, Any]:
        return {"lambdas": state["lambdas"]}
