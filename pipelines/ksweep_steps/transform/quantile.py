"""Values replaced by their place in the column."""

from typing import Literal

import numpy as np
from pydantic import Field

from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space, evenly_spaced
from ksweep_steps.transform.base import Columnwise

_MOST_KNOTS = 10_000


class Quantile(Columnwise):
    """Replace each value by (rank - 1/2) / n, with ties averaged. Outliers lose their pull, and gaps close."""

    kind = "quantile"
    to: Literal["uniform", "normal"] = Field("uniform", description="normal turns those shares into normal scores.")

    def learn(self, chosen: Space) -> State:
        ordered = np.sort(chosen.values, axis=0)
        return {"knots": ordered[evenly_spaced(len(ordered), _MOST_KNOTS)]}

    def change(self, state: State, values: Floats) -> Floats:
        from scipy.special import ndtri

        shares = np.empty_like(values)
        for i, knots in enumerate(state["knots"].T):
            distinct, counts = np.unique(knots, return_counts=True)
            middle_shares = (counts.cumsum() - counts / 2) / len(knots)
            shares[:, i] = np.interp(values[:, i], distinct, middle_shares)
        return ndtri(shares) if self.to == "normal" else shares
