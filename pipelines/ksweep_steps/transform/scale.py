"""Put columns on a common scale."""

from typing import Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import StudyError
from ksweep_steps.facts import ScaleFacts
from ksweep_steps.message import say
from ksweep_steps.method import State
from ksweep_steps.rounding import noise, power_of_two_above
from ksweep_steps.space import Floats, Matrix, Space
from ksweep_steps.transform.base import Step

Scaler = Literal["none", "standard", "standard_sample", "minmax", "mean", "robust", "maxabs"]


def _positive_means(names: tuple[str, ...], columns: Floats, sizes: Floats) -> Floats:
    means = columns.mean(axis=1)
    for name, mean, size in zip(names, means, sizes, strict=True):
        rounding = 1e-12 * size
        if mean <= rounding:
            shown = "0" if mean >= -rounding else f"{mean:.4g}"
            raise StudyError(say("error_mean_unusable", name=name, shown=shown))
    return means


def _medians_and_ranges(names: tuple[str, ...], columns: Floats, varies: np.ndarray) -> tuple[Floats, Floats]:
    """The ranges are interquartile."""
    lower, medians, upper = np.quantile(columns, [0.25, 0.5, 0.75], axis=1)
    for i, name in enumerate(names):
        if varies[i] and upper[i] - lower[i] <= noise(abs(medians[i])):
            raise StudyError(say("error_no_robust_scale", name=name, median=medians[i]))
    return medians, upper - lower


def shift_and_spread(space: Space, scaler: str) -> tuple[Floats, Floats]:
    """What to subtract from each column, and what to divide it by. A constant one is not divided."""
    no_shift = np.zeros(len(space.columns))
    if scaler == "none":
        return no_shift, np.ones(len(space.columns))
    columns = space.values.T
    if len(space) > len(space.columns):  # NumPy is fastest, and adds most exactly, along long runs of memory
        columns = np.ascontiguousarray(columns)
    low = columns.min(axis=1)
    high = columns.max(axis=1)
    sizes = np.maximum(high, -low)
    if scaler == "maxabs":
        return no_shift, np.where(sizes > 0, sizes, 1)
    if scaler == "mean":
        return no_shift, _positive_means(space.columns, columns, sizes)

    varies = low < high
    spread: Floats
    if scaler == "minmax":
        shift = low
        spread = high - low
    elif scaler == "robust":
        shift, spread = _medians_and_ranges(space.columns, columns, varies)
    else:
        unit = power_of_two_above(high - low)
        ddof = 1 if scaler == "standard_sample" else 0
        shift = columns.mean(axis=1)
        spread = (columns / unit[:, None]).std(axis=1, ddof=ddof) * unit
    return np.where(varies, shift, low), np.where(varies, spread, 1)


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
        positions = self.numbers(space, list(self.columns), ("columns",)) if self.columns else []
        for i, scaler in zip(positions, self.columns.values(), strict=True):
            scalers[i] = scaler
        return scalers

    def outline(self, space: Space) -> Space:
        self._scalers(space)
        return space

    def outline_matrix(self, matrix: Matrix) -> Space:
        """Standardising the variables turns their covariances into correlations."""
        if not matrix.of_variables or self.columns or self.default not in ("standard", "standard_sample"):
            return super().outline_matrix(matrix)
        return Space.of_matrix(matrix.as_correlations())

    def fit_matrix(self, matrix: Matrix, seed: int) -> tuple[Space, ScaleFacts]:
        return self.outline_matrix(matrix), ScaleFacts(scalers=dict.fromkeys(matrix.names, self.default))

    def fit(self, space: Space, seed: int) -> State:
        scalers = self._scalers(space)
        shift = np.empty(len(scalers))
        spread = np.empty(len(scalers))
        if len(set(scalers)) == 1:
            shift[:], spread[:] = shift_and_spread(space, scalers[0])
        else:
            for scaler in dict.fromkeys(scalers):
                own = [i for i, name in enumerate(scalers) if name == scaler]
                shift[own], spread[own] = shift_and_spread(space.take(own), scaler)
        return {"shift": shift, "spread": spread}

    def apply(self, state: State, space: Space) -> Space:
        values = space.values - state["shift"]
        values /= state["spread"]
        return space.derived(values)

    def facts(self, state: State, space: Space) -> ScaleFacts:
        return ScaleFacts(scalers=dict(zip(space.columns, self._scalers(space), strict=True)))
