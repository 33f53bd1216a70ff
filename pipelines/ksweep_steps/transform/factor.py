"""Exploratory factor analysis. Maximum likelihood follows Lawley and Maxwell 1971, with R's floor on uniquenesses."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from ksweep_steps.errors import StudyError
from ksweep_steps.facts import ComponentFacts, listed
from ksweep_steps.method import State
from ksweep_steps.space import Floats, Space
from ksweep_steps.transform import loadings
from ksweep_steps.transform.base import Reduction
from ksweep_steps.transform.scale import Scale

_LEAST_UNIQUENESS = 0.005


def _likeliest(correlation: Floats, factors: int, seed: int) -> Floats:
    from scipy.optimize import minimize

    d = len(correlation)

    def given(unique: Floats) -> tuple[Floats, Floats]:
        values, vectors = np.linalg.eigh(correlation / np.sqrt(np.outer(unique, unique)))
        common = vectors[:, -factors:] * np.sqrt(np.maximum(values[-factors:] - 1, 0))
        return np.sqrt(unique)[:, None] * common, np.append(values[:-factors], np.minimum(values[-factors:], 1))

    def discrepancy(logs: Floats) -> tuple[float, Floats]:
        unique = np.exp(logs)
        pattern, rest = given(unique)
        return (rest - np.log(rest) - 1).sum(), ((pattern**2).sum(axis=1) + unique - 1) / unique

    usual = (1 - 0.5 * factors / d) / np.diag(np.linalg.inv(correlation))
    starts = np.log([usual, *np.random.default_rng(seed).uniform(0.05, 0.95, (4, d))])
    bounds = [(np.log(_LEAST_UNIQUENESS), 0)] * d
    fits = [minimize(discrepancy, start, jac=True, bounds=bounds, tol=1e-12) for start in starts]
    return given(np.exp(min(fits, key=lambda fit: fit.fun).x))[0]


class Factor(Reduction):
    """Factor analysis of the correlations. The space is the regression scores."""

    kind = "factor"
    prefix = "F"
    backend = "scipy.optimize"
    components: loadings.Count = Field("kaiser", description=loadings.COUNT_HELP)
    extraction: Literal["pc", "ml"] = Field("pc", description="Principal components (as SPSS) or maximum likelihood.")
    rotation: Literal["none", "varimax", "promax"] = Field("varimax", description="promax lets factors correlate.")

    def fit(self, space: Space, seed: int) -> State:
        scaling = Scale(default="standard_sample")
        scale = scaling.fit(space, seed)
        z = scaling.apply(scale, space).values
        correlation, d = z.T @ z / (len(z) - 1), z.shape[1]
        eigenvalues, vectors = loadings.eigen(z)
        kept = loadings.how_many(self.components, z, eigenvalues, seed)
        plain = vectors[:, :kept] * np.sqrt(eigenvalues[:kept])
        if self.extraction == "ml":
            if loadings.singular_because(space):
                raise StudyError(
                    "Maximum likelihood needs more rows than columns, and no constant or perfectly dependent columns. "
                    "Use `extraction: pc`."
                )
            if (d - kept) ** 2 < d + kept:
                raise StudyError(f"{d} columns are too few for {kept} factors by maximum likelihood. Use fewer, or pc.")
            plain = _likeliest(correlation, kept, seed)
        rotation = loadings.rotate(plain, self.rotation)
        pattern, between = plain @ rotation, np.linalg.inv(rotation.T @ rotation)
        return {
            "centre": scale["shift"],
            "weights": np.linalg.pinv(correlation, 1e-12) @ pattern @ between / scale["spread"][:, None],
            "spread": scale["spread"],
            "eigenvalues": eigenvalues,
            "loadings": pattern,
            "between": between,
            "variances": np.diag(between @ pattern.T @ pattern),
            "communalities": (plain**2).sum(axis=1),
        }

    def facts(self, state: State, space: Space) -> ComponentFacts:
        return replace(
            loadings.summary(space, state, coefficients=state["weights"] * state["spread"][:, None]),
            communalities=listed(state["communalities"]),
            uniquenesses=listed(1 - state["communalities"]),
            factor_correlation=listed(state["between"]),
        )
