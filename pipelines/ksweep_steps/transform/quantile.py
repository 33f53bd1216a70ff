"""Values replaced by their place in the column."""

from typing import Literal

import numpy as np
from pydantic import Field

from ksweep_steps.method import State
from ksweep_steps.rounding import join_runs, noise
from ksweep_steps.space import Floats, Space, evenly_spaced
from ksweep_steps.transform.base import Columnwise

_MOST_KNOTS = 10_000


def _with_ties_restored(ordered: Floats) -> Floats:
    """0.1 + 0.2 ties with 0.3. The limit by the range keeps the ranks of values that share a large offset."""
    allowed = np.minimum(noise(np.abs(ordered[1:])), 1e-9 * (ordered[-1] - ordered[0]))
    return join_runs(ordered, np.diff(ordered) <= allowed)


class Quantile(Columnwise):
    """Replace each value by (rank - 1/2) / n, with ties averaged. Outliers lose their pull, and gaps close."""

    kind = "quantile"
    to: Literal["uniform", "normal"] = Field("uniform", description="normal turns those shares into normal scores.")

    def learn(self, chosen: Space) -> State:
        ordered = np.sort(chosen.values, axis=0)
        knots = ordered[evenly_spaced(len(ordered), _MOST_KNOTS)]
        for column in knots.T:
            column[:] = _with_ties_restored(column)
        return {"knots": knots}

    def change(self, state: State, values: Floats) -> Floats:
        from scipy.special import ndtri

        shares = np.empty_like(values)
        for i, knots in enumerate(state["knots"].T):
            distinct, counts = np.unique(knots, return_counts=True)
            middle_shares = (counts.cumsum() - counts / 2) / len(knots)
            shares[:, i] = np.interp(values[:, i], distinct, middle_shares)
        return ndtri(shares) if self.to == "normal" else shares
