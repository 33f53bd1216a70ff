"""Put columns on a common scale."""

from typing import Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import StudyError
from ksweep_steps.facts import ScaleFacts
from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Step

Scaler = Literal["none", "standard", "standard_sample", "minmax", "mean", "robust", "maxabs"]


def shift_and_spread(space: Space, scaler: str) -> tuple[Floats, Floats]:
    """What to subtract from each column, and what to divide it by. A constant one is not divided."""
    columns = np.ascontiguousarray(space.values.T)
    low, high, zero = columns.min(axis=1), columns.max(axis=1), np.zeros(len(columns))
    size = np.maximum(high, -low)
    if scaler in ("none", "maxabs"):
        return zero, np.where((size > 0) & (scaler == "maxabs"), size, 1)
    if scaler == "mean":
        mean = columns.mean(axis=1)
        for i in np.flatnonzero(mean <= 1e-12 * size):
            shown = "0" if mean[i] >= -1e-12 * size[i] else f"{mean[i]:.4g}"
            text = f"'{space.columns[i]}' cannot be divided by its mean, which is {shown}. Use minmax or standard."
            raise StudyError(text)
        return zero, mean
    if scaler == "minmax":
        shift, spread = low, high - low
    elif scaler == "robust":
        first, shift, third = np.quantile(columns, [0.25, 0.5, 0.75], axis=1)
        for i in np.flatnonzero(((spread := third - first) == 0) & (low < high)):
            text = f"'{space.columns[i]}' has no robust scale: half its values are {shift[i]:g}. Use standard for it."
            raise StudyError(text)
    else:
        unit = 2.0 ** np.frexp(high - low)[1]  # exact, and keeps the squares within the range of floats
        shift = columns.mean(axis=1)
        spread = (columns / unit[:, None]).std(axis=1, ddof=int(scaler == "standard_sample")) * unit
    return np.where(low < high, shift, low), np.where(low < high, spread, 1)


class Scale(Step):
    """Put columns on a common scale."""

    kind = "scale"
    shorthand = "default"
    default: Scaler = Field(
        "standard",
        description="standard: z-scores, dividing by n. standard_sample: by n - 1, as R and SPSS do. minmax: 0 to 1. "
        "mean: divide by the mean. robust: median and interquartile range. maxabs: divide by the largest size.",
    )
    columns: dict[str, Scaler] = Field({}, description="Another scaler for these columns.")

    def _scalers(self, space: Space) -> list[str]:
        scalers: list[str] = ["none" if name in space.levels else self.default for name in space.columns]
        for i, scaler in zip(self.numbers(space, list(self.columns), ("columns",)), self.columns.values(), strict=True):
            scalers[i] = scaler
        return scalers

    def outline(self, space: Space) -> Space:
        self._scalers(space)
        return space

    def fit(self, space: Space, seed: int) -> State:
        scalers, (shift, spread) = self._scalers(space), np.empty((2, len(space.columns)))
        for scaler in dict.fromkeys(scalers):
            own = [i for i, name in enumerate(scalers) if name == scaler]
            shift[own], spread[own] = shift_and_spread(space.take(own), scaler)
        return {"shift": shift, "spread": spread}

    def apply(self, state: State, space: Space) -> Space:
        values = space.values - state["shift"]
        values /= state["spread"]
        return Space(space.columns, values, space.levels)

    def facts(self, state: State, space: Space) -> ScaleFacts:
        return ScaleFacts(scalers=dict(zip(space.columns, self._scalers(space), strict=True)))
