"""Sums of squares and products, and what it takes to invert them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import chdtrc

from ksweep_steps.facts import ChiSquare
from ksweep_steps.space import Floats, Ints

_NO_VARIANCE = 1e-10
_TAKES_PART = 1e-4


@dataclass(frozen=True, eq=False)
class ClassScatter:
    sizes: Ints
    means: Floats
    """Classes by columns."""
    scatters: Floats
    """Each class's, about its own mean."""

    @classmethod
    def of(cls, values: Floats, classes: Ints, count: int) -> ClassScatter:
        """Rows of class -1 have no part in it."""
        means = np.empty((count, values.shape[1]))
        scatters = np.empty((count, values.shape[1], values.shape[1]))
        for label in range(count):
            members = values[classes == label]
            means[label] = members.mean(axis=0)
            members -= means[label]
            scatters[label] = members.T @ members
        return cls(np.bincount(classes[classes >= 0], minlength=count), means, scatters)

    def among(self, columns: list[int]) -> ClassScatter:
        return ClassScatter(self.sizes, self.means[:, columns], self.scatters[:, columns][:, :, columns])

    @property
    def rows(self) -> int:
        return int(self.sizes.sum())

    @property
    def df(self) -> int:
        """Within the classes."""
        return self.rows - len(self.sizes)

    @property
    def centre(self) -> Floats:
        return self.sizes @ self.means / self.rows

    @property
    def within(self) -> Floats:
        return self.scatters.sum(axis=0)

    @property
    def between(self) -> Floats:
        offsets = self.means - self.centre
        return offsets.T * self.sizes @ offsets

    @property
    def pooled(self) -> Floats:
        return self.within / self.df


def dependent_columns(scatter: Floats, names: Sequence[str], scale: Floats | None = None) -> list[str]:
    """Those that leave it without an inverse. Each is measured against its entry in `scale`, or on the diagonal."""
    spreads = np.sqrt(np.diag(scatter) if scale is None else scale)
    spreads[spreads == 0] = 1
    values, vectors = np.linalg.eigh(scatter / np.outer(spreads, spreads))
    takes_part = np.abs(vectors[:, values < _NO_VARIANCE]).sum(axis=1) > _TAKES_PART
    return [name for name, is_dependent in zip(names, takes_part, strict=True) if is_dependent]


def whitening(covariance: Floats) -> Floats:
    """The matrix that turns rows with this covariance into uncorrelated ones of variance 1."""
    spreads = np.sqrt(np.diag(covariance))
    lower = np.linalg.cholesky(covariance / np.outer(spreads, spreads))
    return np.linalg.inv(lower).T / spreads[:, None]


def log_determinant(matrix: Floats) -> float:
    return float(np.linalg.slogdet(matrix)[1])


def remaining_roots(unexplained: Floats, rows: int, first: int, second: int) -> list[tuple[float, ChiSquare]]:
    """Wilks' lambda, and Bartlett's test that the canonical correlations from each one on are all zero.

    `unexplained` is 1 less the square of each correlation between sets of `first` and `second` columns.
    """
    tests = []
    for skipped in range(len(unexplained)):
        wilks = float(unexplained[skipped:].prod())
        chi2 = float(-(rows - 1 - (first + second + 1) / 2) * np.log(unexplained[skipped:]).sum())
        df = (first - skipped) * (second - skipped)
        tests.append((wilks, ChiSquare(chi2=chi2, df=df, p=float(chdtrc(df, max(chi2, 0))))))
    return tests
