"""Cronbach's (1951) alpha with item statistics, as R's `psych::alpha` gives them. Its interval is Feldt's (1965)."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field
lazy from scipy.special import fdtri

from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.errors import StudyError, collecting
from ksweep_steps.facts import listed
from ksweep_steps.message import say
from ksweep_steps.options import Names
from ksweep_steps.space import Floats, Space
from ksweep_steps.table.dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class Item:
    name: str
    reversed: bool
    mean: float
    sd: float
    with_rest: float | None
    """Its correlation with the sum of the other items."""
    alpha_without: float | None


@dataclass(frozen=True, kw_only=True)
class ScaleRecord:
    alpha: float | None
    """None where the items cancel, so that their sum does not vary."""
    interval: list[float | None]
    """At 95%."""
    standardised_alpha: float | None
    items: list[Item]


def _alpha(count: int, sum_of_variances: Floats, variance_of_sum: Floats) -> Floats:
    return np.divide(count, count - 1) * (1 - sum_of_variances / variance_of_sum)


def _scale(items: Space, is_reversed: list[bool]) -> ScaleRecord:
    rows, count = items.values.shape
    mirrored = items.values.min() + items.values.max() - items.values  # the items share one scale of answers
    values = np.where(is_reversed, mirrored, items.values)
    covariance = np.cov(values, rowvar=False)
    variances = np.diag(covariance)
    deviations = np.sqrt(variances)

    alpha = _alpha(count, variances.sum(), covariance.sum())
    correlation = covariance / np.outer(deviations, deviations)
    with_rest = covariance.sum(axis=0) - variances
    of_rest = covariance.sum() - 2 * with_rest - variances
    without = _alpha(count - 1, variances.sum() - variances, of_rest)
    ratios = fdtri(rows - 1, (rows - 1) * (count - 1), [0.975, 0.025])
    return ScaleRecord(
        alpha=listed(alpha),
        interval=listed(1 - (1 - alpha) * ratios),
        standardised_alpha=listed(_alpha(count, np.trace(correlation), correlation.sum())),
        items=[
            Item(
                name=name,
                reversed=is_reversed[i],
                mean=float(values[:, i].mean()),
                sd=float(deviations[i]),
                with_rest=listed(with_rest[i] / np.sqrt(variances[i] * of_rest[i])),
                alpha_without=listed(without[i]),
            )
            for i, name in enumerate(items.columns)
        ],
    )


class Reliability(AnalysisMethod[dict[str, ScaleRecord]]):
    """Cronbach's alpha: whether the items of a questionnaire's scale measure one thing."""

    kind = "reliability"
    shorthand = "scales"
    scales: dict[str, Names] = Field(min_length=1, description="Each scale's name and its items, as `trust: [Q1..Q4]`.")
    reverse: Names = Field([], description="Items that are worded the other way round.")

    def _items(self, scale: str, features: Space) -> Space:
        items = self.columns_of(features, self.scales[scale], ("scales", scale))
        if len(items.columns) < 2:
            raise StudyError(say("error_one_item", scale=scale)).under("scales", scale)
        return items

    def check(self, dataset: Dataset) -> None:
        with collecting() as attempt:
            for scale in self.scales:
                with attempt():
                    self._items(scale, dataset.features)
            with attempt():
                self.columns_of(dataset.features, self.reverse, ("reverse",))

    def analyse(self, dataset: Dataset, seed: int) -> dict[str, ScaleRecord]:
        reverse = self.columns_of(dataset.features, self.reverse, ("reverse",)).columns
        items = {scale: self._items(scale, dataset.features) for scale in self.scales}
        return {scale: _scale(own, [name in reverse for name in own.columns]) for scale, own in items.items()}
