"""Values replaced by their place in the column."""

from typing import Literal

import numpy as np
from pydantic import Field
lazy from scipy.special import ndtri

from ksweep_steps.method import State
from ksweep_steps.rounding import firsts_of_runs, noise
from ksweep_steps.space import Floats, Space, evenly_spaced
from ksweep_steps.transform.base import Columnwise

_MOST_KNOTS = 10_000


def _with_ties_restored(ordered: Floats) -> Floats:
    """0.1 + 0.2 ties with 0.3. The limit by the range keeps the ranks of values that share a large offset."""
    allowed = np.minimum(noise(np.abs(ordered[1:])), 1e-9 * (ordered[-1] - ordered[0]))
    return np.take_along_axis(ordered, firsts_of_runs(np.diff(ordered, axis=0) <= allowed), axis=0)


def _middle_shares(knots: Floats) -> Floats:
    """For each knot, the share of its column that is below it, plus half the share that ties with it."""
    ties = knots[1:] == knots[:-1]
    below = firsts_of_runs(ties)
    above = firsts_of_runs(ties[::-1])[::-1]
    return (below + len(knots) - above) / 2 / len(knots)


class Quantile(Columnwise):
    """Replace each value by (rank - 1/2) / n, with ties averaged. Outliers lose their pull, and gaps close."""

    kind = "quantile"
    to: Literal["uniform", "normal"] = Field("uniform", description="normal turns those shares into normal scores.")

    def learn(self, chosen: Space) -> State:
        ordered = np.sort(chosen.values, axis=0)
        return {"knots": _with_ties_restored(ordered[evenly_spaced(len(ordered), _MOST_KNOTS)])}

    def change(self, state: State, values: Floats) -> Floats:
        shares = np.empty_like(values)
        for i, (knots, own_shares) in enumerate(zip(state["knots"].T, _middle_shares(state["knots"]).T, strict=True)):
            shares[:, i] = np.interp(values[:, i], knots, own_shares)
        return ndtri(shares) if self.to == "normal" else shares
