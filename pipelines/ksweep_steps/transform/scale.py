"""Put columns on a common scale."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import StudyError
from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform.base import Step

Scaler = Literal["none", "standard", "standard_sample", "minmax", "mean", "robust", "maxabs"]


def shift_and_spread(column: Floats, scaler: str, name: str) -> tuple[float, float]:
    """What to subtract, and what to divide by. A constant column is not divided; a finding names it."""
    low, high = column.min(), column.max()
    if scaler == "none":
        return 0, 1
    if scaler == "maxabs":
        return 0, max(high, -low) or 1
    if scaler == "mean":
        if (mean := column.mean()) <= 1e-12 * max(high, -low):
            shown = "0" if mean > -1e-12 * max(high, -low) else f"{mean:.4g}"
            raise StudyError(f"'{name}' cannot be divided by its mean, which is {shown}. Use minmax or standard.")
        return 0, mean
    if low == high or scaler == "minmax":
        return low, high - low or 1
    if scaler == "robust":
        first, median, third = np.quantile(column, [0.25, 0.5, 0.75])
        if first == third:
            raise StudyError(f"'{name}' has no robust scale: half its values are {median:g}. Use standard for it.")
        return median, third - first
    size = 2.0 ** np.frexp(high - low)[1]  # exact, and keeps the squares within the range of floats
    return column.mean(), (column / size).std(ddof=int(scaler == "standard_sample")) * size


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
        columns = (np.ascontiguousarray(column) for column in space.values.T)
        shift, spread = np.array(list(map(shift_and_spread, columns, self._scalers(space), space.columns)), float).T
        return {"shift": shift, "spread": spread}

    def apply(self, state: State, space: Space) -> Space:
        values = space.values - state["shift"]
        values /= state["spread"]
        return Space(space.columns, values, space.levels)

    def facts(self, state: State, space: Space) -> dict[str, Any]:
        return {"scalers": dict(zip(space.columns, self._scalers(space), strict=True))}
