"""Exploratory factor analysis. Maximum likelihood follows Lawley and Maxwell 1971, with R's floor on uniquenesses."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field
lazy from scipy.optimize import minimize
lazy from scipy.sparse.linalg import LinearOperator, eigsh

from ksweep_steps.errors import StudyError
from ksweep_steps.facts import ChiSquare, ComponentFacts, listed
from ksweep_steps.message import say
from ksweep_steps.method import Effort, State
from ksweep_steps.rounding import column_sizes
from ksweep_steps.space import Floats, Matrix, Space
from ksweep_steps.transform import loadings
from ksweep_steps.transform.components import Components
from ksweep_steps.transform.polychoric import polychoric
from ksweep_steps.transform.rotation import rotate, variances
from ksweep_steps.transform.scale import Scale
from ksweep_steps.transform.stand_in import stand_in

_LEAST_UNIQUENESS = 0.005
_RANDOM_STARTS = 4
_MOST_ITERATIONS = 2000
_MOST_DENSE_COLUMNS = 100


def _likeliest(correlation: Floats, factors: int, seed: int, effort: Effort) -> tuple[Floats, float]:
    """The loadings of maximum likelihood, and their discrepancy. The search is over the log uniquenesses."""
    columns = len(correlation)

    def best_for(uniquenesses: Floats) -> tuple[Floats, Floats]:
        """The likeliest loadings for these uniquenesses, and the eigenvalues that they leave unexplained."""
        values, vectors = np.linalg.eigh(correlation / np.sqrt(np.outer(uniquenesses, uniquenesses)))
        leading = values[-factors:]
        common = vectors[:, -factors:] * np.sqrt(np.maximum(leading - 1, 0))
        unexplained = np.append(values[:-factors], np.minimum(leading, 1))
        return np.sqrt(uniquenesses)[:, None] * common, unexplained

    def discrepancy_and_gradient(logs: Floats) -> tuple[float, Floats]:
        uniquenesses = np.exp(logs)
        pattern, unexplained = best_for(uniquenesses)
        discrepancy = (unexplained - np.log(unexplained) - 1).sum()
        gradient = ((pattern**2).sum(axis=1) + uniquenesses - 1) / uniquenesses
        return float(discrepancy), gradient

    usual_start = (1 - 0.5 * factors / columns) / np.diag(np.linalg.inv(correlation))
    count, tolerance = (0, 1e-5) if effort is Effort.ROUGH else (_RANDOM_STARTS, 1e-12)
    random_starts = np.random.default_rng(seed).uniform(0.05, 0.95, (count, columns))
    bounds = [(np.log(_LEAST_UNIQUENESS), 0)] * columns
    fits = [
        minimize(discrepancy_and_gradient, start, jac=True, bounds=bounds, tol=tolerance)
        for start in np.log([usual_start, *random_starts])
    ]
    best = min(fits, key=lambda fit: fit.fun)
    pattern, _ = best_for(np.exp(best.x))
    return pattern, float(best.fun)


def _likelihood_test(discrepancy: float, rows: int, columns: int, factors: int) -> ChiSquare | None:
    """That these factors suffice, with Bartlett's correction. None where the model has no degree of freedom left."""
    df = ((columns - factors) ** 2 - columns - factors) // 2
    chi2 = (rows - 1 - (2 * columns + 5) / 6 - 2 * factors / 3) * discrepancy
    return loadings.chi_square(chi2, df) if df > 0 else None


def _leading_axes(z: Floats, correlation: Floats | None, communalities: Floats, factors: int) -> tuple[Floats, Floats]:
    """The greatest eigenvalues, rising, and the vectors of the correlations with `communalities` on their diagonal.

    A wide table is not given its `correlation`, since products with its rows are far quicker.
    """
    if correlation is not None:
        np.fill_diagonal(correlation, communalities)
        values, vectors = np.linalg.eigh(correlation)
        return values[-factors:], vectors[:, -factors:]
    rows, columns = z.shape
    uniquenesses = np.einsum("ij,ij->j", z, z) / (rows - 1) - communalities

    def times(vector: Floats) -> Floats:
        return z @ vector @ z / (rows - 1) - uniquenesses * vector

    start = np.random.default_rng(0).normal(size=columns)
    return eigsh(LinearOperator((columns, columns), times, dtype=float), factors, which="LA", v0=start)


def _principal_axes(z: Floats, factors: int, singular: bool, effort: Effort) -> Floats:
    """The loadings of iterated principal axes, started from the squared multiple correlations where those exist."""
    rows, columns = z.shape
    correlation = _correlation(z) if columns <= max(rows, _MOST_DENSE_COLUMNS) else None
    communalities = np.ones(columns)
    if correlation is not None and not singular:
        communalities -= 1 / np.diag(np.linalg.inv(correlation))
    for _ in range(_MOST_ITERATIONS):
        values, vectors = _leading_axes(z, correlation, communalities, factors)
        pattern = vectors * np.sqrt(np.maximum(values, 0))
        previous = communalities
        communalities = np.minimum((pattern**2).sum(axis=1), 1)  # in a Heywood case they would grow without end
        if np.abs(communalities - previous).max() < (1e-3 if effort is Effort.ROUGH else 1e-9):
            break
    common = int((values > 1e-6).sum())
    if common < factors:
        raise StudyError(say("error_too_few_common_factors", common=common, factors=factors))
    return pattern


def _check_for_likelihood(space: Space, factors: int) -> None:
    if loadings.singular_because(space):
        raise StudyError(say("error_likelihood_singular"))
    columns = len(space.columns)
    if (columns - factors) ** 2 < columns + factors:  # the model would have negative degrees of freedom
        raise StudyError(say("error_likelihood_columns", columns=columns, factors=factors))


def _correlation(z: Floats) -> Floats:
    return z.T @ z / (len(z) - 1)


def _with_correlations(space: Space, correlation: Floats) -> Space:
    """As many standardised rows, which have exactly these correlations."""
    return stand_in(Matrix("correlations", space.columns, correlation, observations=len(space)))


class Factor(Components):
    """Factor analysis of the correlations. The space is the regression scores."""

    kind = "factor"
    prefix = "F"
    backend = "scipy.optimize"
    components: loadings.Count = Field("kaiser", description=loadings.COUNT_HELP)
    extraction: Literal["pc", "paf", "ml"] = Field(
        "pc", description="Principal components (as SPSS), principal axes, or maximum likelihood with its test."
    )
    rotation: Literal["none", "varimax", "promax", "oblimin", "oblimin_kaiser"] = Field(
        "varimax",
        description="promax and oblimin let factors correlate. oblimin is as in R's psych; oblimin_kaiser first "
        "normalises the rows, as SPSS does.",
    )

    correlations: Literal["pearson", "polychoric"] = Field(
        "pearson", description="polychoric takes each column for a rating: a normal variable, cut into a few answers."
    )

    @property
    def standardises(self) -> bool:
        return True

    def bytes_for_columns(self, rows: int, columns: int) -> int:
        """Principal axes and likelihood hold the correlations of all columns, and several matrices of that size."""
        squares = 6 if self.extraction in ("ml", "paf") else 0
        return super().bytes_for_columns(rows, columns) + squares * 8 * columns**2

    def fit(self, space: Space, seed: int) -> State:
        scaling = Scale(default="standard_sample")
        scale = scaling.fit(space, seed)
        z = scaling.apply(scale, space).values
        fit: State = {}
        if self.correlations == "polychoric":
            fit["polychoric"] = polychoric(space)
            z = _with_correlations(space, fit["polychoric"]).values
        eigenvalues, vectors = loadings.eigen(z, column_sizes(space.values) / scale["spread"])
        kept = loadings.how_many(self.components, z, eigenvalues, seed, self.effort)
        if self.extraction == "ml":
            _check_for_likelihood(space, kept)
            unrotated, discrepancy = _likeliest(_correlation(z), kept, seed, self.effort)
            fit["discrepancy"] = np.array(discrepancy)
        elif self.extraction == "paf":
            unrotated = _principal_axes(z, kept, singular=bool(loadings.singular_because(space)), effort=self.effort)
        else:
            unrotated = vectors[:, :kept] * np.sqrt(eigenvalues[:kept])
        unrotated = unrotated @ rotate(unrotated, "none")
        rotation = rotate(unrotated, self.rotation, self.effort)
        pattern = unrotated @ rotation
        between = np.linalg.inv(rotation.T @ rotation)  # the correlations between the factors
        # The pseudo-inverse of the correlations, applied without forming it.
        rank = int((eigenvalues > 1e-12 * eigenvalues[0]).sum())
        coefficients = vectors[:, :rank] / eigenvalues[:rank] @ (vectors[:, :rank].T @ pattern @ between)
        return fit | {
            "centre": scale["shift"],
            "weights": coefficients / scale["spread"][:, None],
            "spread": scale["spread"],
            "eigenvalues": eigenvalues,
            "loadings": pattern,
            "unrotated": unrotated,
            "between": between,
            "variances": variances(unrotated, rotation),
            "communalities": (unrotated**2).sum(axis=1),
        }

    def facts(self, state: State, space: Space) -> ComponentFacts:
        columns, factors = state["loadings"].shape
        if "polychoric" in state:
            space = _with_correlations(space, state["polychoric"])
        test = None
        if "discrepancy" in state:
            test = _likelihood_test(float(state["discrepancy"]), len(space), columns, factors)
        return replace(
            self.summary(state, space, state["weights"] * state["spread"][:, None], deviations=np.ones(columns)),
            likelihood_test=test,
            communalities=listed(state["communalities"]),
            uniquenesses=listed(1 - state["communalities"]),
            factor_correlation=listed(state["between"]),
        )
