"""Indices that are weighted sums of normalised indicators.

Entropy weights: Zou, Yun and Sun 2006. CRITIC: Diakoulaki, Mavrotas and Papayannakis 1995. TOPSIS: Hwang and Yoon 1981.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import Problem, StudyError, collecting
from ksweep_steps.facts import CompositeFacts, Index, listed
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.names import expand
from ksweep_steps.options import Names
from ksweep_steps.rounding import column_sizes, without_noise
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Step
from ksweep_steps.transform.loadings import correlations
from ksweep_steps.transform.scale import Scaler, shift_and_spread


@dataclass(frozen=True)
class _Positions:
    """Of the columns that the options name."""

    groups: list[list[int]]
    reverse: list[int]
    weighted: list[int]


def _entropy_weights(values: Floats) -> Floats:
    """Weights that sum to 1. A column spread evenly over the rows has a high entropy, and weighs little."""
    if (values < 0).any():
        raise StudyError(say("error_entropy_negative")).under("weights")
    shares = values / values.sum(axis=0)
    entropy = -np.where(shares > 0, shares * np.log(shares), 0).sum(axis=0) / np.log(len(values))
    information = np.where(values.any(axis=0), 1 - entropy, 0)
    return information / (information.sum() or 1)


def _critic_weights(values: Floats) -> Floats:
    """Weights that sum to 1. A column weighs more if it is widely spread, and tells what the others do not."""
    spreads = np.nan_to_num(values.std(axis=0) / np.ptp(values, axis=0))
    conflicts = np.nansum(1 - correlations(values), axis=0)
    information = spreads * (conflicts if conflicts.max() > 1e-12 else 1)
    return information / (information.sum() or 1)


_WEIGHTS_FROM_DATA: dict[str, Callable[[Floats], Floats]] = {
    "entropy": lambda values: _entropy_weights(values - values.min(axis=0)),
    "raw_entropy": _entropy_weights,
    "critic": _critic_weights,
}


def _closeness(state: State, normalised: Floats) -> Floats:
    """Rows by indices: how much nearer a row is to the best of every indicator than to the worst."""
    to_best, to_worst = (
        np.sqrt(np.einsum("ij,jk->ik", (normalised - state[end]) ** 2, state["weights"] ** 2))
        for end in ("best", "worst")
    )
    return np.where(to_best + to_worst > 0, to_worst / (to_best + to_worst), 0.5)


class Composite(Step):
    """Replace the columns by indices, each made of a group of weighted indicators. A single one ranks the rows."""

    kind = "composite"
    groups: dict[str, Annotated[Names, Field(min_length=1)]] = Field(
        min_length=1, description="Each index with its indicators. Columns in no group are dropped."
    )
    normalise: Scaler | Literal["vector"] = Field(
        "mean",
        description="How each indicator is scaled first; see `scale`. vector divides by its root sum of squares.",
    )
    weights: Literal["equal", "entropy", "raw_entropy", "critic"] | dict[str, Annotated[float, Field(ge=0)]] = Field(
        "equal",
        description="equal: 1 each. entropy, raw_entropy or critic: from the data, summing to 1 in each group. "
        "Or a weight for each column; the others get 1.",
    )
    reverse: Names = Field([], description="Indicators for which less is more. They become max + min - x first.")

    combine: Literal["sum", "topsis"] = Field(
        "sum", description="The weighted sum, or TOPSIS: from 0 at the worst of every indicator to 1 at the best."
    )

    def _positions(self, space: Space) -> _Positions:
        groups = []
        with collecting() as attempt:
            for name, members in self.groups.items():
                with attempt():
                    groups.append(self.numbers(space, expand(members, space.columns), ("groups", name)))
            with attempt():
                reverse = self.numbers(space, expand(self.reverse, space.columns), ("reverse",))
            with attempt():
                weighted = self.numbers(space, list(self._given_weights), ("weights",))
        grouped = {i for group in groups for i in group}
        for key, positions in (("reverse", reverse), ("weights", weighted)):
            stray = [space.columns[i] for i in positions if i not in grouped]
            if stray:
                raise StudyError(Problem(say("error_in_no_group", stray=stray[0]), (key, stray[0])))
        return _Positions(groups=groups, reverse=reverse, weighted=weighted)

    @property
    def _given_weights(self) -> dict[str, float]:
        return self.weights if isinstance(self.weights, dict) else {}

    def _weights(self, values: Floats, positions: _Positions) -> Floats:
        """Columns by indices."""
        given = np.ones(values.shape[1])
        given[positions.weighted] = list(self._given_weights.values())
        from_data = _WEIGHTS_FROM_DATA.get(str(self.weights))
        weights = np.zeros((values.shape[1], len(positions.groups)))
        for j, group in enumerate(positions.groups):
            weights[group, j] = from_data(values[:, group]) if from_data else given[group]
        return weights

    def outline(self, space: Space) -> Space:
        self._positions(space)
        return space.derived(np.empty((0, len(self.groups))), self.groups)

    def reads(self, made: set[str], space: Space) -> set[str]:
        groups = zip(self.groups, self._positions(space).groups, strict=True)
        return {space.columns[i] for index, group in groups if index in made for i in group}

    def fit(self, space: Space, seed: int) -> State:
        positions = self._positions(space)
        count = len(space.columns)
        to_reverse = space.values[:, positions.reverse]
        sign = np.ones(count)
        sign[positions.reverse] = -1
        mirror = np.zeros(count)
        mirror[positions.reverse] = to_reverse.max(axis=0) + to_reverse.min(axis=0)
        directed = space.derived(mirror + sign * space.values)

        used = sorted({i for group in positions.groups for i in group})
        shift = np.zeros(count)
        spread = np.ones(count)
        if self.normalise == "vector":
            lengths = np.linalg.norm(directed.values[:, used], axis=0)
            spread[used] = lengths + (lengths == 0)
        else:
            shift[used], spread[used] = shift_and_spread(directed.take(used), self.normalise)
        # The reversal is folded into the shift and the spread, so `apply` need not know of it.
        return {
            "shift": sign * (shift - mirror),
            "spread": sign * spread,
            "weights": self._weights(directed.values, positions),
            "best": (directed.values.max(axis=0) - shift) / spread,
            "worst": (directed.values.min(axis=0) - shift) / spread,
        }

    def apply(self, state: State, space: Space) -> Space:
        normalised = (space.values - state["shift"]) / state["spread"]
        if self.combine == "topsis":
            return space.derived(_closeness(state, normalised), self.groups)
        indices = space.derived(np.einsum("ij,jk->ik", normalised, state["weights"]), self.groups)
        if not len(space):
            return indices
        # Indicators such as x and 100 - x cancel, and leave the rounding of their own, larger, values.
        term_sizes = column_sizes(space.values) / np.abs(state["spread"])
        return without_noise(indices, term_sizes @ state["weights"])

    def overall(self, state: State, result: Space) -> Floats | None:
        """A single index is a ranking."""
        return result.values[:, 0] if len(self.groups) == 1 else None

    def facts(self, state: State, space: Space) -> CompositeFacts:
        positions = self._positions(space)
        indices = []
        for j, (name, group) in enumerate(zip(self.groups, positions.groups, strict=True)):
            members = [space.columns[i] for i in group]
            directed = space.values[:, group] * np.sign(state["spread"][group] * state["weights"][group, j])
            index = Index(
                name=name,
                columns=members,
                weights=listed(state["weights"][group, j]),
                reversed=[space.columns[i] for i in group if i in positions.reverse],
                correlation=listed(correlations(directed)),
            )
            indices.append(index)
        return CompositeFacts(indices=indices)
