"""Rows and columns of numbers that only sum up others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.table import Bools

_FINE = 0.05
"""A sum proves nothing unless its rounding is below this share of its size."""
_MOST_ROWS_AGREE = 0.95
_MOST_COLUMNS_SUMMED = 12
_HALF_A_DIGIT = 0.51
"""How far rounding moves a value, with a little to spare."""
_THIRD_DECIMAL = 1e-3
_MOST_DECIMALS = 8
_GLANCE = 1000
_FLOAT_NOISE = 1e-9
_WIDEST_GAP = 0.25
"""However coarse the rounding, a total is this near its parts, in its own standard deviations."""


def _last_digit(values: Floats) -> float:
    known = values[np.isfinite(values)][:_GLANCE]
    for decimals in range(_MOST_DECIMALS):
        if np.allclose(known, known.round(decimals), rtol=1e-13, atol=0):
            return 10.0**-decimals
    return 10.0**-_MOST_DECIMALS


def last_digits(values: Floats) -> Floats:
    """What each column was rounded to: 1 for whole numbers, 0.1 for one decimal, and so on."""
    return np.array([_last_digit(column) for column in values.T])


def _block_ends(values: Floats) -> Ints:
    """For each row, the last row of the block below it that sums to that row in most columns; -1 if there is none."""
    count, width = values.shape
    digits = last_digits(values)
    running = np.nan_to_num(values).cumsum(axis=0)
    rows = np.arange(count)
    ends = np.full(count, -1)
    most_agreeing = np.zeros(count, np.intp)
    for lead in np.flatnonzero(~(values < 0).any(axis=0)):
        # The block that suits this column is the one to try on the others.
        wanted = running[:, lead] + np.nan_to_num(values[:, lead])
        above = np.minimum(np.searchsorted(running[:, lead], wanted), count - 1)
        for end in (above - 1, above):
            sizes = end - rows
            slack = np.sqrt(np.maximum(sizes, 1))[:, None] * digits + 1e-12 * np.abs(running[end])
            agree = (np.abs(running[end] - running - values) <= slack) & (slack < _FINE * np.abs(values))
            agreeing = np.where(sizes >= 2, agree.sum(axis=1), 0)
            better = (agreeing >= max(2, width / 2)) & (agreeing > most_agreeing)
            ends[better] = end[better]
            most_agreeing[better] = agreeing[better]
    return ends


def block_sums(values: Floats) -> Iterator[tuple[Ints, int]]:
    """The rows that are the sum of a block below them, and how many rows those blocks hold. Then the same for above."""
    values = values[:, :_MOST_COLUMNS_SUMMED]
    for order in (np.arange(len(values)), np.arange(len(values))[::-1]):
        ends = _block_ends(values[order])
        sums = np.flatnonzero(ends >= 0)
        covered = np.zeros(len(values), bool)
        for row in sums:
            covered[row : ends[row] + 1] = True
        yield order[sums], int(covered.sum())


def close_to(row: Floats, statistic: Floats, others: Floats) -> Bools:
    """In which columns a row is this statistic of the others, as far as rounding goes."""
    digits = last_digits(row[None])
    # A cell that happens to be round, such as 12, is held to the decimals of its column, but to no more than three.
    digits = np.minimum(digits, np.maximum(last_digits(others), _THIRD_DECIMAL))
    return np.abs(row - statistic) <= _HALF_A_DIGIT * digits + _FLOAT_NOISE * np.abs(statistic)


@dataclass(frozen=True, kw_only=True)
class ColumnSum:
    position: int
    parts: list[int]
    is_mean: bool


def _adds_up(values: Floats, digits: Floats, position: int, parts: list[int], divisor: int) -> bool:
    """Whether, in nearly every row, the column at `position` is the sum of the parts over `divisor`."""
    total = values[:, position]
    slack = (digits[position] + np.sqrt(len(parts)) * digits[parts].max() / divisor) / 2
    if slack > _FINE * total.std() and divisor == 1:
        slack = 0
    telling_parts = (values[:, parts].std(axis=0) > 2 * slack).sum()
    gaps = np.abs(values[:, parts].sum(axis=1) / divisor - total)
    agrees = (gaps <= slack + _FLOAT_NOISE * np.abs(total)) & ~(gaps > _WIDEST_GAP * total.std())
    # In sparse columns, 0 is the sum of 0 and 0 in most rows.
    has_several_parts = (values[:, parts] != 0).sum(axis=1) > 1
    return bool(telling_parts >= 2 and has_several_parts.mean() > 0.5 and agrees.mean() >= _MOST_ROWS_AGREE)


def _likely_parts(values: Floats, position: int, free: list[int]) -> Iterator[list[int]]:
    """The adjoining columns that come nearest to adding up to this one, and then those that a regression picks."""
    total = values[:, position]
    before = [other for other in reversed(free) if other < position]
    after = [other for other in free if other > position]
    for side in (before, after):
        if len(side) >= 2:
            gaps = np.abs(values[:, side].cumsum(axis=1) - total[:, None]).sum(axis=0)
            yield sorted(side[: int(gaps[1:].argmin()) + 2])
    others = sorted([*before, *after])
    if 2 <= len(others) < len(values) - 2:
        weights = np.linalg.lstsq(values[:, others], total)[0]
        yield [other for other, weight in zip(others, weights, strict=True) if weight > weights.max() / 2]


def _as_sum(values: Floats, digits: Floats, position: int, free: list[int], may_be_mean: bool) -> ColumnSum | None:
    for parts in _likely_parts(values, position, free):
        if len(parts) < 2:
            continue
        if _adds_up(values, digits, position, parts, 1):
            return ColumnSum(position=position, parts=parts, is_mean=False)
        if may_be_mean and _adds_up(values, digits, position, parts, len(parts)):
            return ColumnSum(position=position, parts=parts, is_mean=True)
    return None


def column_sums(values: Floats, may_be_mean: list[bool]) -> list[ColumnSum]:
    """The columns that are the sum of others; or their mean, which smooth series also have by chance."""
    digits = last_digits(values)
    free = list(range(values.shape[1]))
    sums: list[ColumnSum] = []
    # One total blurs the regression for another, so the search is repeated without those that were found.
    while True:
        before = len(sums)
        for position in list(free):
            column_sum = _as_sum(values, digits, position, free, may_be_mean[position])
            if column_sum:
                sums.append(column_sum)
                free.remove(position)
        if len(sums) == before:
            return sorted(sums, key=lambda column_sum: column_sum.position)
