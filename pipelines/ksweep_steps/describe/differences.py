"""Tests of whether a column differs between clusters."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
lazy from scipy.special import chdtrc, fdtrc

from ksweep_steps.facts import OMITTED_IF_NONE
from ksweep_steps.space import Floats, Ints, Space

_MOST_LEVELS = 200
"""With more, a column is a list of names rather than of categories."""


@dataclass(frozen=True, kw_only=True)
class Difference:
    column: str
    test: Literal["anova", "kruskal_wallis", "chi2"]
    statistic: float
    df: list[int]
    p: float
    mean_squares: list[float] | None = field(default=None, metadata=OMITTED_IF_NONE)
    """Of an ANOVA: between the clusters, and within them."""
    sparse: bool | None = field(default=None, metadata=OMITTED_IF_NONE)
    """Of a χ² test: whether the counts are too small for a close p, by Cochran's rule."""


def _sums_of_squares(values: Floats, groups: Ints) -> tuple[float, float]:
    """Between the groups, and within them."""
    centred = values - values.mean()
    sizes = np.bincount(groups)
    means = np.bincount(groups, centred) / sizes
    return float((sizes * means**2).sum()), float(((centred - means[groups]) ** 2).sum())


def _anova(column: str, values: Floats, groups: Ints) -> Iterator[Difference]:
    between, within = _sums_of_squares(values, groups)
    count = int(groups.max()) + 1
    df = [count - 1, len(values) - count]
    if within > 1e-20 * between and np.isfinite(between + within):
        squares = [between / df[0], within / df[1]]
        f = squares[0] / squares[1]
        yield Difference(column=column, test="anova", statistic=f, df=df, p=float(fdtrc(*df, f)), mean_squares=squares)


def _kruskal_wallis(column: str, codes: Ints, groups: Ints) -> Difference:
    """H is n - 1 times the share of the ranks' variance that lies between groups, which also corrects for ties."""
    counts = np.bincount(codes)
    midranks = counts.cumsum() - (counts - 1) / 2
    between, within = _sums_of_squares(midranks[codes], groups)
    h = (len(codes) - 1) * between / (between + within)
    df = int(groups.max())
    return Difference(column=column, test="kruskal_wallis", statistic=h, df=[df], p=float(chdtrc(df, h)))


def _chi2(column: str, codes: Ints, groups: Ints) -> Difference:
    """Pearson's, with no correction for continuity."""
    codes = _without_gaps(codes)
    shape = (int(groups.max()) + 1, int(codes.max()) + 1)
    observed = np.bincount(np.ravel_multi_index((groups, codes), shape), minlength=shape[0] * shape[1]).reshape(shape)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(codes)
    chi2 = float(((observed - expected) ** 2 / expected).sum())
    df = (shape[0] - 1) * (shape[1] - 1)
    sparse = bool(expected.min() < 1 or (expected < 5).mean() > 0.2)
    return Difference(column=column, test="chi2", statistic=chi2, df=[df], p=float(chdtrc(df, chi2)), sparse=sparse)


def _without_gaps(codes: Ints) -> Ints:
    """Renumbered from 0, in the same order."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


class Tester:
    """Tests of the same columns for one clustering after another. Noise and rows that lack the value are left out."""

    def __init__(self, space: Space, anova_only: bool = False) -> None:
        self._space = space
        self._anova_only = anova_only
        self._codes: dict[str, Ints] = {}

    def _codes_of(self, name: str, values: Floats) -> Ints:
        """Each value's place among the distinct values."""
        if name not in self._codes:
            self._codes[name] = np.unique(values, return_inverse=True)[1]
        return self._codes[name]

    def differences(self, labels: Ints) -> Iterator[Difference]:
        """A test that is not defined, as for one cluster or a constant column, is left out."""
        for name, values in zip(self._space.columns, self._space.values.T, strict=True):
            rows = (labels > 0) & ~np.isnan(values)
            if not rows.any() or not np.ptp(values[rows]):
                continue
            groups = _without_gaps(labels[rows])
            if not 0 < groups.max() < len(groups) - 1:
                continue
            levels = self._space.levels.get(name)
            if levels is None:
                yield from _anova(name, values[rows], groups)
            if self._anova_only:
                continue
            if levels is None:
                yield _kruskal_wallis(name, self._codes_of(name, values)[rows], groups)
            elif len(levels) <= _MOST_LEVELS:
                yield _chi2(name, self._codes_of(name, values)[rows], groups)
