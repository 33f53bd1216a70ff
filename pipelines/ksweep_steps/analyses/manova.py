"""Tests of whether classes differ in their means, as R's `summary.manova` gives them, and in their covariances."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
lazy from scipy.special import chdtrc, fdtrc

from ksweep_steps.analyses.scatter_matrices import ClassScatter, log_determinant, whitening
from ksweep_steps.facts import ChiSquare
from ksweep_steps.space import Floats

F_TO_ENTER = 3.84
F_TO_REMOVE = 2.71
_LEAST_TOLERANCE = 0.001
"""These three are SPSS's."""


@dataclass(frozen=True, kw_only=True)
class FTest:
    name: str
    statistic: float
    f: float
    df: list[float]
    p: float | None


@dataclass(frozen=True, kw_only=True)
class Selection:
    """One step of a stepwise selection."""

    column: str
    entered: bool
    f: float
    wilks: float


def _test(name: str, statistic: float, f: float, above: float, below: float) -> FTest:
    p = float(fdtrc(above, below, max(f, 0))) if below > 0 else None
    return FTest(name=name, statistic=float(statistic), f=float(f), df=[above, below], p=p)


def of_all_columns(scatter: ClassScatter, roots: Floats) -> list[FTest]:
    """Wilks' first. `roots` are the eigenvalues of between against within."""
    p = scatter.means.shape[1]
    q = len(scatter.sizes) - 1
    s = min(p, q)
    m = (abs(p - q) - 1) / 2
    n = (scatter.df - p - 1) / 2
    wilks = float(np.prod(1 / (1 + roots)))
    root = np.sqrt(((p * q) ** 2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1
    rao_df = float((scatter.df - (p - q + 1) / 2) * root - (p * q - 2) / 2)
    pillai = (roots / (1 + roots)).sum()
    trace = float(roots.sum())
    trace_df = s * (2 * m + s + 1)
    widest = max(p, q)
    roy_df = scatter.df - widest + q
    return [
        _test("wilks", wilks, (wilks ** (-1 / root) - 1) * rao_df / (p * q), p * q, rao_df),
        _test(
            "pillai", pillai, (2 * n + s + 1) / (2 * m + s + 1) * pillai / (s - pillai), trace_df, s * (2 * n + s + 1)
        ),
        _test("lawley", trace, 2 * (s * n + 1) * trace / (s * trace_df), trace_df, 2 * (s * n + 1)),
        _test("roy", roots[0], roots[0] * roy_df / widest, widest, roy_df),
    ]


def of_each_column(scatter: ClassScatter, names: list[str]) -> list[FTest]:
    """One-way ANOVA. Its statistic is the column's own Wilks' lambda."""
    q = len(scatter.sizes) - 1
    ratios = np.diag(scatter.between) / np.diag(scatter.within)
    return [
        _test(name, 1 / (1 + own), own * scatter.df / q, q, scatter.df) for name, own in zip(names, ratios, strict=True)
    ]


def of_each_pair(scatter: ClassScatter, classes: list[str]) -> list[FTest]:
    """Hotelling's T², with the covariance pooled over all the classes."""
    means = scatter.means @ whitening(scatter.pooled)
    p = means.shape[1]
    df = scatter.df - p + 1
    tests = []
    for a, b in combinations(range(len(classes)), 2):
        t2 = ((means[a] - means[b]) ** 2).sum() / (1 / scatter.sizes[a] + 1 / scatter.sizes[b])
        tests.append(_test(f"{classes[a]} – {classes[b]}", t2, t2 * df / (p * scatter.df), p, df))
    return tests


def box_m(scatter: ClassScatter) -> tuple[float, ChiSquare]:
    """Box's (1949) statistic, and its approximation by χ². Each class's covariance must have an inverse."""
    dfs = scatter.sizes - 1
    count, p = scatter.means.shape
    volumes = [log_determinant(own / df) for own, df in zip(scatter.scatters, dfs, strict=True)]
    m = max(0.0, float(scatter.df * log_determinant(scatter.pooled) - dfs @ volumes))
    bias = ((1 / dfs).sum() - 1 / scatter.df) * (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (count - 1))
    df = p * (p + 1) * (count - 1) // 2
    chi2 = float(m * (1 - bias))
    return m, ChiSquare(chi2=chi2, df=df, p=float(chdtrc(df, chi2)))


def stepwise(scatter: ClassScatter, names: list[str]) -> tuple[list[int], list[Selection]]:
    """The columns that lower Wilks' lambda enough, and the steps that led to them."""
    within = scatter.within
    total = within + scatter.between
    q = len(scatter.sizes) - 1

    def left_over(matrix: Floats, column: int, given: list[int]) -> float:
        """The column's sum of squares after its regression on the given ones."""
        products = matrix[given, column]
        return float(matrix[column, column] - products @ np.linalg.solve(matrix[np.ix_(given, given)], products))

    def partial_f(column: int, given: list[int]) -> float:
        residue = left_over(within, column, given)
        if residue <= _LEAST_TOLERANCE * within[column, column]:
            return 0
        return (left_over(total, column, given) / residue - 1) * (scatter.df - len(given)) / q

    kept: list[int] = []
    steps: list[Selection] = []
    for _ in range(2 * len(names)):
        to_remove = {column: partial_f(column, [own for own in kept if own != column]) for column in kept}
        to_enter = {column: partial_f(column, kept) for column in range(len(names)) if column not in kept}
        if to_remove and min(to_remove.values()) < F_TO_REMOVE:
            column = min(to_remove, key=to_remove.__getitem__)
            kept.remove(column)
        elif to_enter and max(to_enter.values()) >= F_TO_ENTER:
            column = max(to_enter, key=to_enter.__getitem__)
            kept.append(column)
        else:
            break
        block = np.ix_(kept, kept)
        wilks = float(np.exp(log_determinant(within[block]) - log_determinant(total[block])))
        steps.append(
            Selection(column=names[column], entered=column in kept, f=(to_remove | to_enter)[column], wilks=wilks)
        )
    return sorted(kept), steps
