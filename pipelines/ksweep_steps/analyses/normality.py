"""Tests of normality: Shapiro and Wilk's (1965) for each column, and Mardia's (1970) for all together."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field
lazy from scipy import stats

from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.analyses.scatter_matrices import dependent_columns, whitening
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.options import Names
from ksweep_steps.space import Floats, Space, sample_rows
from ksweep_steps.table.dataset import Dataset

_FEWEST_ROWS = 3
_MOST_ROWS = 5000
"""Beyond this, the p-value of Shapiro and Wilk's test is not known."""
_MOST_JOINT_COLUMNS = 100


@dataclass(frozen=True, kw_only=True)
class NormalityTest:
    name: str
    statistic: float
    p: float


@dataclass(frozen=True, kw_only=True)
class NormalityRecord:
    rows: int
    shapiro: list[NormalityTest]
    mardia: list[NormalityTest]
    """Skewness and kurtosis. Empty for one column, and where the covariance has no inverse."""


def _third_moments(white: Floats) -> float:
    """The sum over all pairs of rows of their product cubed, without forming the pairs."""
    return float(sum((((white * column[:, None]).T @ white) ** 2).sum() for column in white.T))


def _mardia(space: Space) -> list[NormalityTest]:
    """With the sample covariance, as in R's psych."""
    rows, p = space.values.shape
    if not 1 < p <= min(rows - 2, _MOST_JOINT_COLUMNS):
        return []
    covariance = np.cov(space.values, rowvar=False)
    if dependent_columns(covariance, space.columns):
        return []
    white = (space.values - space.values.mean(axis=0)) @ whitening(covariance)
    skewness = _third_moments(white) / rows**2
    kurtosis = float(((white**2).sum(axis=1) ** 2).mean())
    z = (kurtosis - p * (p + 2)) / np.sqrt(8 * p * (p + 2) / rows)
    of_skewness = stats.chi2.sf(rows * skewness / 6, p * (p + 1) * (p + 2) / 6)
    return [
        NormalityTest(name="skewness", statistic=skewness, p=float(of_skewness)),
        NormalityTest(name="kurtosis", statistic=kurtosis, p=float(2 * stats.norm.sf(abs(z)))),
    ]


class Normality(AnalysisMethod[NormalityRecord]):
    """Tests of whether the columns are normally distributed, one by one and together."""

    kind = "normality"
    shorthand = "columns"
    columns: Names | None = Field(None, description="The features to test. Default: all that are numbers.")

    def check(self, dataset: Dataset) -> None:
        if len(self.columns_of(dataset.features, self.columns, ("columns",))) < _FEWEST_ROWS:
            raise StudyError(say("error_analysis_rows", kind=self.kind, least=_FEWEST_ROWS))

    def analyse(self, dataset: Dataset, seed: int) -> NormalityRecord:
        space = self.columns_of(dataset.features, self.columns, ("columns",))
        space = space.rows(sample_rows(len(space), _MOST_ROWS, seed))
        shapiro = []
        for name, values in zip(space.columns, space.values.T, strict=True):
            w, p = stats.shapiro(values)
            shapiro.append(NormalityTest(name=name, statistic=float(w), p=float(p)))
        return NormalityRecord(rows=len(space), shapiro=shapiro, mardia=_mardia(space))
