"""Winsorising."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Columnwise


class Clip(Columnwise):
    """Cap extreme values at quantiles, or at given limits."""

    kind = "clip"
    tails: float = Field(0.01, ge=0, lt=0.5, description="The share to cap at each end, unless min or max is given.")
    min: float | None = Field(None, description="Raise smaller values to this.")
    max: float | None = Field(None, description="Lower larger values to this.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError(say("error_clip_range", min=self.min, max=self.max))
        return self

    def learn(self, chosen: Space) -> State:
        given = self.min is not None or self.max is not None
        return {} if given else {"limits": np.quantile(chosen.values, [self.tails, 1 - self.tails], axis=0)}

    def change(self, state: State, values: Floats) -> Floats:
        low, high = state.get("limits", (self.min, self.max))
        return np.clip(values, low, high)
