"""Columns made to count for more or less."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ksweep_steps.method import State
from ksweep_steps.space import Space
from ksweep_steps.transform.base import Step


class Weight(Step):
    """Multiply columns. Put it after `scale`, which would undo it."""

    kind = "weight"
    shorthand = "columns"
    columns: dict[str, Annotated[float, Field(gt=0)]] = Field(description="Each column's factor; the others get 1.")

    def outline(self, space: Space) -> Space:
        return self.apply({}, space)

    def apply(self, state: State, space: Space) -> Space:
        factors = np.ones(len(space.columns))
        factors[self.numbers(space, list(self.columns), ("columns",))] = list(self.columns.values())
        return space.derived(space.values * factors)
