"""Rows as points: what steps transform and algorithms cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Space:
    """Named float64 columns. A categorical column holds positions in its `levels`; -1 is a level not seen before."""

    columns: tuple[str, ...]
    values: Floats
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def numeric(self) -> list[int]:
        """The positions of the columns that are not categorical."""
        return [i for i, name in enumerate(self.columns) if name not in self.levels]

    @cached_property
    def sorted_order(self) -> Ints:
        """The positions that sort the rows, by the first column and then by the others.

        Work that goes through the rows in this order cannot depend on their order in the file.
        """
        order = np.arange(len(self))
        # Each column sorts only the rows that still tie, which mostly are none after the first.
        tied = np.arange(len(self))
        groups = np.zeros(len(self), np.intp)
        for column in self.values.T:
            values = column[order[tied]]
            refined = np.lexsort((values, groups)) if groups.any() else np.argsort(values)
            order[tied] = order[tied[refined]]
            is_new = np.append(True, (np.diff(values[refined]) != 0) | (np.diff(groups) != 0))
            still_tied = ~(is_new & np.append(is_new[1:], True))
            if not still_tied.any():
                break
            tied = tied[still_tied]
            groups = is_new.cumsum()[still_tied]
        return order

    def rows(self, index: Any) -> "Space":
        """These rows, chosen by positions, a mask or a slice."""
        return Space(self.columns, self.values[index], self.levels)

    def take(self, positions: Sequence[int]) -> "Space":
        """These columns, in this order."""
        columns = tuple(self.columns[i] for i in positions)
        if columns == self.columns:
            return self
        levels = {name: self.levels[name] for name in columns if name in self.levels}
        return Space(columns, np.ascontiguousarray(self.values[:, list(positions)]), levels)


def evenly_spaced(rows: int, most: int) -> Ints:
    """Up to `most` positions, from the first row to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(int)


@lru_cache(maxsize=8)
def sample_rows(rows: int, most: int, seed: int) -> Ints:
    """Up to `most` positions, rising. For one seed, a smaller sample lies within a larger."""
    sample = np.arange(rows) if rows <= most else np.sort(np.random.default_rng(seed).permutation(rows)[:most])
    sample.flags.writeable = False  # every caller gets the same array
    return sample
