"""Indices that are weighted sums of normalised indicators. Entropy weights: Zou, Yun and Sun 2006."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import Problem, StudyError, collecting
from ksweep_steps.facts import CompositeFacts, Index, listed
from ksweep_steps.method import State
from ksweep_steps.options import Names
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Step
from ksweep_steps.transform.loadings import correlations
from ksweep_steps.transform.scale import Scaler, shift_and_spread


def _entropy_weights(values: Floats) -> Floats:
    above = values - values.min(axis=0)
    shares = above / above.sum(axis=0)
    entropy = -np.where(shares > 0, shares * np.log(shares), 0).sum(axis=0) / np.log(len(values))
    information = np.where(above.any(axis=0), 1 - entropy, 0)
    return information / (information.sum() or 1)


class Composite(Step):
    """Replace the columns by indices, each the weighted sum of a group of normalised indicators."""

    kind = "composite"
    groups: dict[str, Annotated[Names, Field(min_length=1)]] = Field(
        min_length=1, description="Each index with its indicators. Columns in no group are dropped."
    )
    normalise: Scaler = Field("mean", description="How each indicator is scaled before the sum; see `scale`.")
    weights: Literal["equal", "entropy"] | dict[str, Annotated[float, Field(ge=0)]] = Field(
        "equal",
        description="equal: 1 each. entropy: by the entropy method, summing to 1 in each group. "
        "Or a weight for each column; the others get 1.",
    )
    reverse: Names = Field([], description="Indicators for which less is more. They become max + min - x first.")

    def _positions(self, space: Space) -> tuple[list[list[int]], list[int], list[int]]:
        given = list(self.weights) if isinstance(self.weights, dict) else []
        named = [(("groups", name), members) for name, members in self.groups.items()]
        found = []
        with collecting() as attempt:
            for where, names in [*named, (("reverse",), self.reverse), (("weights",), given)]:
                with attempt():
                    found.append(self.numbers(space, names, where))
        *groups, reverse, weighted = found
        for key, positions in (("reverse", reverse), ("weights", weighted)):
            if stray := [space.columns[i] for i in positions if not any(i in group for group in groups)]:
                raise StudyError(Problem(f"'{stray[0]}' is in none of the groups.", (key, stray[0])))
        return groups, reverse, weighted

    def outline(self, space: Space) -> Space:
        self._positions(space)
        return Space(tuple(self.groups), np.empty((0, len(self.groups))))

    def fit(self, space: Space, seed: int) -> State:
        groups, reverse, weighted = self._positions(space)
        values, d = space.values.copy(), len(space.columns)
        sign, mirror, given = np.ones(d), np.zeros(d), np.ones(d)
        sign[reverse], mirror[reverse] = -1, values[:, reverse].max(axis=0) + values[:, reverse].min(axis=0)
        values = mirror + sign * values
        if isinstance(self.weights, dict):
            given[weighted] = list(self.weights.values())
        shift, spread, weights = np.zeros(d), np.ones(d), np.zeros((d, len(groups)))
        for j, group in enumerate(groups):
            weights[group, j] = _entropy_weights(values[:, group]) if self.weights == "entropy" else given[group]
        used = sorted({i for group in groups for i in group})
        shift[used], spread[used] = shift_and_spread(Space(space.columns, values).take(used), self.normalise)
        return {"shift": sign * (shift - mirror), "spread": sign * spread, "weights": weights}

    def apply(self, state: State, space: Space) -> Space:
        normalised = (space.values - state["shift"]) / state["spread"]
        return Space(tuple(self.groups), np.einsum("ij,jk->ik", normalised, state["weights"]))

    def facts(self, state: State, space: Space) -> CompositeFacts:
        groups, reverse, _ = self._positions(space)
        indices = []
        for j, (name, group) in enumerate(zip(self.groups, groups, strict=True)):
            members = [space.columns[i] for i in group]
            directed = space.values[:, group] * np.sign(state["spread"][group] * state["weights"][group, j])
            index = Index(
                name=name,
                columns=members,
                weights=listed(state["weights"][group, j]),
                reversed=[space.columns[i] for i in group if i in reverse],
                correlation=listed(correlations(directed)),
            )
            indices.append(index)
        return CompositeFacts(indices=indices)
