"""Fisher's (1936) discriminant functions, scaled as in SPSS and R's `MASS::lda`."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.analyses.scatter_matrices import ClassScatter, remaining_roots, whitening
from ksweep_steps.facts import ChiSquare, listed
from ksweep_steps.transform.loadings import signs


@dataclass(frozen=True, kw_only=True)
class Function:
    eigenvalue: float
    share: float | None
    correlation: float
    wilks: float
    """Of this function and all later ones."""
    test: ChiSquare | None
    constant: float
    coefficients: list[float]
    standardised: list[float]
    structure: list[float]
    """Each column's correlation with it, within the classes."""
    centroids: list[float]


def functions(scatter: ClassScatter) -> list[Function]:
    """Each has variance 1 within the classes, and mean 0."""
    count, columns = scatter.means.shape
    kept = min(count - 1, columns)
    turn = whitening(scatter.pooled)
    values, vectors = np.linalg.eigh(turn.T @ scatter.between @ turn / scatter.df)
    roots = values[::-1][:kept].clip(0)
    spreads = np.sqrt(np.diag(scatter.pooled))[:, None]
    coefficients = turn @ vectors[:, ::-1][:, :kept]
    coefficients *= signs(coefficients * spreads)
    structure = scatter.pooled @ coefficients / spreads
    tests = remaining_roots(1 / (1 + roots), scatter.rows, columns, count - 1)
    return [
        Function(
            eigenvalue=float(roots[i]),
            share=listed(roots[i] / roots.sum()),
            correlation=float(np.sqrt(roots[i] / (1 + roots[i]))),
            wilks=wilks,
            test=test,
            constant=float(-scatter.centre @ coefficients[:, i]),
            coefficients=listed(coefficients[:, i]),
            standardised=listed(coefficients[:, i] * spreads[:, 0]),
            structure=listed(structure[:, i]),
            centroids=listed((scatter.means - scatter.centre) @ coefficients[:, i]),
        )
        for i, (wilks, test) in enumerate(tests)
    ]
