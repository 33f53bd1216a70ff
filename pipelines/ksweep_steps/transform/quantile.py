"""Values replaced by their place in the column."""

from typing import Literal

import numpy as np
from pydantic import Field

from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise


class Quantile(Columnwise):
    """Replace each value by (rank - 1/2) / n, with ties averaged. Outliers lose their pull, and gaps close."""

    kind = "quantile"
    to: Literal["uniform", "normal"] = Field("uniform", description="normal turns those shares into normal scores.")

    def learn(self, chosen: Space) -> State:
        n = len(chosen)
        return {"knots": np.sort(chosen.values, axis=0)[np.linspace(0, n - 1, min(n, 10_000)).round().astype(int)]}

    def change(self, state: State, values: Floats) -> Floats:
        from scipy.special import ndtri

        shares = np.empty_like(values)
        for i, knots in enumerate(state["knots"].T):
            distinct, counts = np.unique(knots, return_counts=True)
            shares[:, i] = np.interp(values[:, i], distinct, (counts.cumsum() - counts / 2) / len(knots))
        return ndtri(shares) if self.to == "normal" else shares
