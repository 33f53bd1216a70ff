"""Columns that are parts of one whole, or counts of one kind. A row's pattern may then matter more than its size."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ksweep_steps.message import say
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import Keys, Shape, Stage, recogniser
from ksweep_steps.shapes.clues import measurements, share_a_top
from ksweep_steps.space import Floats, evenly_spaced
from ksweep_steps.table.roles.alone import MEASUREMENT, judge
from ksweep_steps.table.table import Table, is_whole

_FEWEST_PARTS = 3
_FEWEST_COUNTS = 5
_MOST_COLUMNS = 100
_MOST_ROWS = 500
_WHOLES = (1, 100)
_SHORTFALL = 0.1
"""An analysis of a sample seldom finds all of it."""
_EXCESS = 0.02
_NEARLY_ALL = 0.9
_SPREAD_OF_PARTS = 4
"""The parts vary so many times as much as their sum."""
_SPARSE = 0.25
"""In counts of species or of words, the typical column has this share of zeros or more."""
_SIZES_DIFFER = 3
"""The largest tenth of the rows are so many times the smallest tenth."""
_FOLLOWS_SIZE = 0.5


@dataclass(frozen=True)
class _Fit:
    miss: float
    """The mean, as a share of the whole."""
    columns: slice
    whole: int


def _sample(columns: list[Floats]) -> Floats:
    rows = evenly_spaced(len(columns[0]), _MOST_ROWS)
    return np.array([column[rows] for column in columns]).T


def _parts_of_a_whole(values: Floats) -> slice | None:
    """The adjoining columns that best add up to 1 or 100 in each row, blanks aside."""
    running = np.pad(np.nancumsum(values, axis=1), ((0, 0), (1, 0)))
    fits = []
    for first, whole in product(range(values.shape[1] - _FEWEST_PARTS + 1), _WHOLES):
        ends = np.arange(first + _FEWEST_PARTS, values.shape[1] + 1)
        misses = np.abs((running[:, ends] - running[:, [first]]) / whole - 1).mean(axis=0)
        fits.append(_Fit(misses.min(), slice(first, ends[misses.argmin()]), whole))
    best = min(fits, key=lambda fit: fit.miss)
    parts = np.nan_to_num(values[:, best.columns]) / best.whole
    # Steady columns may come near 100 by chance. Parts vary, make up for each other, and never pass the whole by much.
    make_up = _SPREAD_OF_PARTS * parts.sum(axis=1).std() < np.sqrt(parts.var(axis=0).sum())
    stays_within = np.quantile(parts.sum(axis=1), _NEARLY_ALL) <= 1 + _EXCESS
    return best.columns if best.miss <= _SHORTFALL and make_up and stays_within else None


def _blanks_are_zeros(parts: Floats) -> bool:
    """Whether the rows that have blanks add up as well as any."""
    gaps = np.isnan(parts)
    totals = np.nansum(parts, axis=1)
    incomplete = totals[gaps.any(axis=1) & ~gaps.all(axis=1)]
    return len(incomplete) > 0 and bool(np.median(incomplete) >= (1 - _SHORTFALL) * totals.max())


@recogniser(Stage.PARTS)
def composition(table: Table) -> Shape | None:
    if len(table.numbers) > _MOST_COLUMNS:
        return None
    measured = measurements(table)
    sparse = [name for name, column in table.columns.items() if column.numeric and column.mostly_empty]
    amounts = {name: own for name, own in table.numbers.items() if name in (*measured, *sparse) and not (own < 0).any()}
    values = _sample(list(amounts.values())) if len(amounts) >= _FEWEST_PARTS else None
    columns = None if values is None else _parts_of_a_whole(values[~np.isnan(values).all(axis=1)])
    if values is None or columns is None:
        return None
    parts = list(amounts)[columns]
    if not _blanks_are_zeros(values[:, columns]):
        return Shape(seen=say("shape_composition", count=len(parts)), parts=parts)
    keys: Keys = {"missing": "zero"}
    if any(np.isnan(own).any() for name, own in measured.items() if name not in parts):
        keys = {"derive": {name: f"fill({wording.column(name)}, 0)" for name in parts if np.isnan(amounts[name]).any()}}
    seen = say("shape_blanks_are_zeros", count=len(parts))
    return Shape(seen=seen, keys=keys, roles=dict.fromkeys(parts, MEASUREMENT), parts=parts)


def _are_sparse_counts(values: Floats) -> bool:
    """Whether nearly all columns have zeros, and most have many. So may ratings, but those all end at one top."""
    zeros = (values == 0).mean(axis=0)
    return bool(np.median(zeros) >= _SPARSE and (zeros > 0).mean() >= _NEARLY_ALL and not share_a_top(list(values.T)))


def _follow_their_rows_size(values: Floats) -> bool:
    """Whether rows differ much in size, and nearly all columns rise and fall with it."""
    logarithms = pd.DataFrame(np.log1p(values[:, :_MOST_COLUMNS]))
    smallest, largest = np.quantile(np.nansum(values, axis=1), [0.1, 0.9])
    with np.errstate(all="ignore"):
        follow = logarithms.corrwith(logarithms.mean(axis=1)) >= _FOLLOWS_SIZE
    return bool(largest > _SIZES_DIFFER * smallest and follow.mean() >= _NEARLY_ALL)


@recogniser(Stage.PARTS)
def counts(table: Table) -> Shape | None:
    measured = measurements(table)
    are_whole = all(is_whole(own) and not (own < 0).any() for own in measured.values())
    if len(measured) < _FEWEST_COUNTS or not are_whole:
        return None
    values = _sample(list(measured.values()))
    if _are_sparse_counts(values):
        # Beside other rare things, one that is never found twice is no yes-or-no question.
        flags = [name for name, own in table.columns.items() if judge(name, own).reason.code == "role_flag"]
        parts = [name for name, own in table.numbers.items() if name in measured or (name in flags and 0 in own)]
    elif _follow_their_rows_size(values):
        parts = list(measured)
    else:
        return None
    return Shape(seen=say("shape_counts", count=len(parts)), roles=dict.fromkeys(parts, MEASUREMENT), parts=parts)
