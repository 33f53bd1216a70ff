"""Rows as points: what steps transform and algorithms cluster."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

FEW_VALUES = 10
"""A numeric column with no more values than this is a rating, a flag or a small count."""


@dataclass(frozen=True, eq=False)
class Matrix:
    """A number for each pair of things. It is square, symmetric and complete."""

    kind: str
    """distances, similarities, correlations or covariances."""
    names: tuple[str, ...]
    values: Floats
    observations: int | None = None
    """The rows that correlations or covariances were computed from, if that is known."""

    @property
    def of_variables(self) -> bool:
        return self.kind in ("correlations", "covariances")

    def as_correlations(self) -> Matrix:
        """Of a matrix `of_variables`."""
        deviations = np.sqrt(np.diag(self.values))
        return replace(self, kind="correlations", values=self.values / np.outer(deviations, deviations))

    def among(self, rows: Ints) -> Matrix:
        return replace(self, names=tuple(self.names[row] for row in rows), values=self.values[np.ix_(rows, rows)])


class Compact:
    """Rows at their own Euclidean distances, in no more columns than there are rows.

    Work that passes over the rows many times, as k-means does, then costs no more on a wide table than on a square one.
    """

    def __init__(self, values: Floats) -> None:
        self._values = values
        self._is_wide = values.shape[1] > len(values)

    @cached_property
    def _centre(self) -> Floats:
        return self._values.mean(axis=0)

    @cached_property
    def _axes(self) -> Floats:
        return np.linalg.qr((self._values - self._centre).T).Q

    @cached_property
    def points(self) -> Floats:
        """The values themselves, unless they are wide."""
        if not self._is_wide:
            return self._values
        turned = np.transpose(np.linalg.qr((self._values - self._centre).T, mode="r"))
        # Identical rows must stay identical to the last digit.
        first_with: dict[bytes, int] = {}
        return turned[[first_with.setdefault(row.tobytes(), i) for i, row in enumerate(self._values)]]

    def in_columns(self, places: Floats) -> Floats:
        """Places among the `points`, such as the means of clusters, in the columns of the values."""
        return self._centre + places @ self._axes.T if self._is_wide else places


@dataclass(frozen=True, eq=False)
class Space:
    """Named float64 columns. A categorical column holds positions in its `levels`; -1 is a level not seen before."""

    columns: tuple[str, ...]
    values: Floats
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    matrix: Matrix | None = None
    """All that is known of the rows, where the table was a matrix. Such a space has no columns."""
    weights: Floats | None = None
    """How much each row counts. None where all count alike."""
    classes: Ints | None = None
    """Each row's known class, from 0, or -1 where it is blank. None where the study names no `truth`."""

    @classmethod
    def of_matrix(cls, matrix: Matrix) -> Space:
        return cls((), np.empty((len(matrix.names), 0)), matrix=matrix)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def numeric(self) -> list[int]:
        """The positions of the columns that are not categorical."""
        return [i for i, name in enumerate(self.columns) if name not in self.levels]

    @cached_property
    def compact(self) -> Compact:
        """For a space of numbers alone."""
        return Compact(self.values)

    @cached_property
    def name_order(self) -> list[int]:
        """The positions of the columns by their names. Work in this order cannot depend on their order in the file."""
        return sorted(range(len(self.columns)), key=self.columns.__getitem__)

    def by_name(self) -> Space:
        return self.take(self.name_order)

    @cached_property
    def sorted_order(self) -> Ints:
        """The positions that sort the rows, by each column in `name_order`.

        Work that goes through the rows in this order cannot depend on their order in the file.
        """
        if self.matrix:
            return np.argsort(self.matrix.names)
        order = np.arange(len(self))
        # Each column sorts only the rows that still tie, which mostly are none after the first.
        tied = np.arange(len(self))
        groups = np.zeros(len(self), np.intp)
        for position in self.name_order:
            values = self.values[order[tied], position]
            refined = np.lexsort((values, groups)) if groups.any() else np.argsort(values)
            order[tied] = order[tied[refined]]
            is_new = np.append(True, (np.diff(values[refined]) != 0) | (np.diff(groups) != 0))
            still_tied = ~(is_new & np.append(is_new[1:], True))
            if not still_tied.any():
                break
            tied = tied[still_tied]
            groups = is_new.cumsum()[still_tied]
        return order

    def rows(self, index: Any) -> Space:
        """These rows, chosen by positions, a mask or a slice."""
        return replace(
            self,
            values=self.values[index],
            matrix=self.matrix and self.matrix.among(np.arange(len(self))[index]),
            weights=None if self.weights is None else self.weights[index],
            classes=None if self.classes is None else self.classes[index],
        )

    def derived(
        self, values: Floats, columns: Iterable[str] | None = None, levels: dict[str, tuple[str, ...]] | None = None
    ) -> Space:
        """The same rows, with their weights and classes, and these values: by default in the same columns."""
        if columns is None:
            return replace(self, values=values)
        return replace(self, values=values, columns=tuple(columns), levels=levels or {}, matrix=None)

    def take(self, positions: Sequence[int]) -> Space:
        """These columns, in this order."""
        columns = tuple(self.columns[i] for i in positions)
        if columns == self.columns:
            return self
        levels = {name: self.levels[name] for name in columns if name in self.levels}
        return self.derived(np.ascontiguousarray(self.values[:, list(positions)]), columns, levels)


def evenly_spaced(rows: int, most: int) -> Ints:
    """Up to `most` positions, from the first row to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(int)


@lru_cache(maxsize=8)
def sample_rows(rows: int, most: int, seed: int) -> Ints:
    """Up to `most` positions, rising. For one seed, a smaller sample lies within a larger."""
    sample = np.arange(rows) if rows <= most else np.sort(np.random.default_rng(seed).permutation(rows)[:most])
    sample.flags.writeable = False  # every caller gets the same array
    return sample
