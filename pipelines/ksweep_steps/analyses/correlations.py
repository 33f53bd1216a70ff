"""Correlations with their tests, as R's `cor.test` gives them by Student's t."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field
lazy from scipy.special import betainc
lazy from scipy.stats import rankdata

from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.errors import StudyError
from ksweep_steps.facts import listed
from ksweep_steps.message import say
from ksweep_steps.options import Names
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.loadings import correlations

_FEWEST_ROWS = 3
_MOST_COLUMNS = 60


@dataclass(frozen=True, kw_only=True)
class CorrelationsRecord:
    method: str
    variables: list[str]
    r: list[list[float]]
    p: list[list[float]]
    """Two-sided, and not adjusted for the number of tests."""


class Correlations(AnalysisMethod[CorrelationsRecord]):
    """The correlation of each pair of columns, with a test of whether it is zero."""

    kind = "correlations"
    shorthand = "method"
    method: Literal["pearson", "spearman"] = Field("pearson", description="spearman correlates the ranks.")
    columns: Names | None = Field(None, description="The features to correlate. Default: all that are numbers.")

    def check(self, dataset: Dataset) -> None:
        space = self.columns_of(dataset.features, self.columns, ("columns",))
        if not 2 <= len(space.columns) <= _MOST_COLUMNS:
            raise StudyError(say("error_correlations_columns", count=len(space.columns), most=_MOST_COLUMNS))
        if len(space) < _FEWEST_ROWS:
            raise StudyError(say("error_analysis_rows", kind=self.kind, least=_FEWEST_ROWS))

    def analyse(self, dataset: Dataset, seed: int) -> CorrelationsRecord:
        space = self.columns_of(dataset.features, self.columns, ("columns",))
        r = correlations(rankdata(space.values, axis=0) if self.method == "spearman" else space.values)
        p = betainc((len(space) - 2) / 2, 0.5, np.clip(1 - r**2, 0, 1))
        return CorrelationsRecord(method=self.method, variables=list(space.columns), r=listed(r), p=listed(p))
