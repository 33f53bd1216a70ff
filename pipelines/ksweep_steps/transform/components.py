"""The options that PCA and factor analysis share: names for the axes, and the weights of the overall score."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.facts import ComponentFacts, listed
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.options import Names
from ksweep_steps.space import Floats, Matrix, Space
from ksweep_steps.transform import loadings
from ksweep_steps.transform.base import Reduction
from ksweep_steps.transform.stand_in import knows_observations, stand_in


class Components(Reduction):
    """A reduction whose state has `eigenvalues`, `loadings`, `unrotated` and each kept axis's `variances`."""

    names: Names | None = Field(None, description="Names for the first axes, in place of their numbers.")
    score_weights: Literal["kept", "all"] = Field(
        "kept",
        description="The overall score weighs each axis by its share of the variance that is kept, or of all of it.",
    )

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        names = self.names or []
        count = getattr(self, "components", None)
        if isinstance(count, int) and len(names) > count:
            raise ValueError(say("error_too_many_names", count=len(names), other_count=count))
        numbered = [name for name in names if name.removeprefix(self.prefix).isdigit() and not name.isdigit()]
        if len(set(names)) < len(names) or any(name != f"{self.prefix}{names.index(name) + 1}" for name in numbered):
            raise ValueError(say("error_axis_names"))
        return self

    def axes(self, values: Floats) -> Space:
        numbered = super().axes(values)
        names = (self.names or [])[: len(numbered.columns)]
        return Space((*names, *numbered.columns[len(names) :]), numbered.values)

    def outline_matrix(self, matrix: Matrix) -> Space:
        if not matrix.of_variables:
            return super().outline_matrix(matrix)
        if getattr(self, "components", None) == "parallel" and not knows_observations(matrix):
            text = say("error_parallel_on_matrix")
            raise StudyError(Problem(text, ("components",)))
        return self.outline_axes(len(matrix.names))

    def fit_matrix(self, matrix: Matrix, seed: int) -> tuple[Space, ComponentFacts]:
        """There are no rows to score, so the space holds the variables, each at its loadings."""
        rows = stand_in(matrix)
        facts = self.facts(self.fit(rows, seed), rows)
        assert isinstance(facts, ComponentFacts)
        facts = replace(facts, overall_weights=None)
        if not knows_observations(matrix):
            facts = replace(facts, bartlett=None, likelihood_test=None)
        return self.axes(np.array(facts.rescaled_loadings)), facts

    def _overall_weights(self, state: State) -> Floats:
        """Each axis is turned to point the way that most of its variables do."""
        whole = state["eigenvalues" if self.score_weights == "all" else "variances"].sum()
        return state["variances"] / whole * loadings.directions(state["loadings"])

    def overall(self, state: State, result: Space) -> Floats:
        return result.values @ self._overall_weights(state)

    def summary(self, state: State, space: Space, coefficients: Floats, deviations: Floats) -> ComponentFacts:
        """`deviations` are those of the columns, in the units of the loadings."""
        # A constant column has loadings of 0, and keeps them.
        units = (deviations + (deviations == 0))[:, None]
        is_rotated = not np.allclose(state["unrotated"] / units, state["loadings"] / units)
        return replace(
            loadings.summary(space, state, coefficients),
            rescaled_loadings=listed(state["loadings"] / units),
            rescaled_unrotated=listed(state["unrotated"] / units) if is_rotated else None,
            rescaled_communalities=listed(((state["unrotated"] / units) ** 2).sum(axis=1)),
            unrotated_ss_loadings=listed((state["unrotated"] ** 2).sum(axis=0)),
            overall_weights=listed(self._overall_weights(state)),
        )
