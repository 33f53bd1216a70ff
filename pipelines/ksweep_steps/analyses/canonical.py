"""Canonical correlation (Hotelling 1936), with Stewart and Love's (1968) redundancy."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from ksweep_steps.analyses.base import AnalysisMethod, WithRows
from ksweep_steps.analyses.scatter_matrices import dependent_columns, remaining_roots, whitening
from ksweep_steps.errors import StudyError
from ksweep_steps.facts import ChiSquare, listed
from ksweep_steps.message import say
from ksweep_steps.names import listing
from ksweep_steps.options import Names
from ksweep_steps.space import Floats, Space
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.loadings import signs
from ksweep_steps.transform.stand_in import knows_observations, stand_in

_MOST_SCORED = 3
_MOST_COLUMNS = 500


@dataclass(frozen=True, kw_only=True)
class VariableSet:
    """A matrix has a row for each variable, and a column for each pair of variates."""

    variables: list[str]
    coefficients: list[list[float]]
    standardised: list[list[float]]
    loadings: list[list[float]]
    cross_loadings: list[list[float]]
    extracted: list[float]
    """The share of the set's variance that each of its own variates holds."""
    redundancy: list[float]
    """The share that each variate of the other set explains."""


@dataclass(frozen=True, kw_only=True)
class CanonicalRecord:
    correlations: list[float]
    wilks: list[float]
    tests: list[ChiSquare]
    """That this correlation and all later ones are zero."""
    first: VariableSet
    second: VariableSet


def _described(space: Space, covariance: Floats, coefficients: Floats, correlations: Floats) -> VariableSet:
    spreads = np.sqrt(np.diag(covariance))[:, None]
    loadings = covariance @ coefficients / spreads
    extracted = (loadings**2).mean(axis=0)
    return VariableSet(
        variables=list(space.columns),
        coefficients=listed(coefficients),
        standardised=listed(coefficients * spreads),
        loadings=listed(loadings),
        cross_loadings=listed(loadings * correlations),
        extracted=listed(extracted),
        redundancy=listed(extracted * correlations**2),
    )


class Canonical(AnalysisMethod[CanonicalRecord]):
    """Canonical correlation: the weighted sums of two sets of columns that correlate most."""

    kind = "canonical"
    first: Names = Field(min_length=1, description="The columns of one set.")
    second: Names = Field(min_length=1, description="The columns of the other.")

    def _sets(self, dataset: Dataset) -> tuple[Space, Space]:
        features = dataset.features
        if features.matrix and features.matrix.of_variables:
            if not knows_observations(features.matrix):
                raise StudyError(say("error_needs_observations", kind=self.kind))
            features = stand_in(features.matrix)
        first = self.columns_of(features, self.first, ("first",))
        second = self.columns_of(features, self.second, ("second",))
        shared = [name for name in second.columns if name in first.columns]
        if shared:
            raise StudyError(say("error_in_both_sets", columns=listing(shared))).under("second")
        count = len(first.columns) + len(second.columns)
        if count > _MOST_COLUMNS:
            raise StudyError(say("error_analysis_columns", kind=self.kind, count=count, most=_MOST_COLUMNS))
        if len(first) <= count + 1:
            raise StudyError(say("error_canonical_wide", columns=count, needed=count + 2, rows=len(first)))
        return first, second

    def check(self, dataset: Dataset) -> None:
        self._sets(dataset)

    def analyse(self, dataset: Dataset, seed: int) -> WithRows[CanonicalRecord]:
        first, second = self._sets(dataset)
        centred = np.hstack([first.values, second.values])
        centred -= centred.mean(axis=0)
        covariance = centred.T @ centred / (len(centred) - 1)
        dependent = dependent_columns(covariance, [*first.columns, *second.columns])
        if dependent:
            raise StudyError(say("error_canonical_singular", columns=listing(dependent)))
        ours = slice(len(first.columns))
        theirs = slice(len(first.columns), None)
        left = whitening(covariance[ours, ours])
        right = whitening(covariance[theirs, theirs])
        u, correlations, v = np.linalg.svd(left.T @ covariance[ours, theirs] @ right, full_matrices=False)
        loadings = covariance[ours, ours] @ left @ u / np.sqrt(np.diag(covariance)[ours, None])
        a = left @ u * signs(loadings)
        b = right @ v.T * signs(loadings)
        tests = remaining_roots(1 - correlations**2, len(centred), len(first.columns), len(second.columns))
        record = CanonicalRecord(
            correlations=listed(correlations),
            wilks=[wilks for wilks, _ in tests],
            tests=[test for _, test in tests],
            first=_described(first, covariance[ours, ours], a, correlations),
            second=_described(second, covariance[theirs, theirs], b, correlations),
        )
        scores = {}
        for pair in range(0 if dataset.features.matrix else min(len(correlations), _MOST_SCORED)):
            scores[f"U{pair + 1}"] = centred[:, ours] @ a[:, pair]
            scores[f"V{pair + 1}"] = centred[:, theirs] @ b[:, pair]
        return WithRows(record=record, scores=scores)
