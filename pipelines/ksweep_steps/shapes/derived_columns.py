"""A column that is the sum or the mean of others, and would count them twice.

Births are deaths plus growth, yet growth is the one that was worked out. So a sum is taken for derived only if it
follows three parts, has four or more, or is named as a total.
"""

import re
from collections.abc import Iterator

import numpy as np

from ksweep_steps.message import Message, say
from ksweep_steps.shapes.base import Shape, Stage, recogniser
from ksweep_steps.shapes.clues import is_named, measurements
from ksweep_steps.space import Floats, evenly_spaced
from ksweep_steps.table.limits import LARGEST_VALUE
from ksweep_steps.table.precision import FINE, FLOAT_NOISE, last_digits
from ksweep_steps.table.roles.alone import Guess
from ksweep_steps.table.table import Table

_TOTAL = re.compile(r"(.* )?((sub)?total|tot|sum|all|gesamt|summe)( .*)?|.*([总合小][计分和]|总额|总数).*")
_MEAN = re.compile(r"(mean|average|avg|overall|annual)( (score|mark|grade|rating|mean|average))?|.*(平均|均分|均值).*")
_FEWEST_ROWS = 8
_MOST_ROWS = 300
_MOST_COLUMNS = 80
_MOST_GAPS = 0.2
_MOST_ROWS_AGREE = 0.95
_WIDEST_GAP = 0.25
"""However coarse the rounding, a total is this near its parts, in its own standard deviations."""


def _adds_up(values: Floats, digits: Floats, position: int, parts: list[int], divisor: int) -> bool:
    """Whether, in nearly every row, the column at `position` is the sum of the parts over `divisor`."""
    total = values[:, position]
    slack = (digits[position] + np.sqrt(len(parts)) * digits[parts].max() / divisor) / 2
    if slack > FINE * total.std() and divisor == 1:
        slack = 0
    telling_parts = (values[:, parts].std(axis=0) > 2 * slack).sum()
    gaps = np.abs(values[:, parts].sum(axis=1) / divisor - total)
    agrees = (gaps <= slack + FLOAT_NOISE * np.abs(total)) & ~(gaps > _WIDEST_GAP * total.std())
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
        picked = [other for other, weight in zip(others, weights, strict=True) if weight > weights.max() / 2]
        if len(picked) >= 2:
            yield picked


def _what_it_sums(values: Floats, digits: Floats, names: list[str], position: int, free: list[int]) -> Message | None:
    name = names[position]
    for parts in _likely_parts(values, position, free):
        part_names = [names[part] for part in parts]
        is_broken_down = len(parts) > (2 if position > parts[-1] else 3)
        if (is_broken_down or is_named(_TOTAL, name)) and _adds_up(values, digits, position, parts, 1):
            return say("role_total", parts=part_names)
        # A smooth series is the mean of its neighbours by chance.
        if is_named(_MEAN, name) and _adds_up(values, digits, position, parts, len(parts)):
            return say("role_mean", parts=part_names)
    return None


def totals_among(columns: dict[str, Floats]) -> dict[str, Message]:
    """The columns that only sum up others, each with what it is."""
    if not 2 < len(columns) <= _MOST_COLUMNS:
        return {}
    sample = evenly_spaced(len(next(iter(columns.values()))), _MOST_ROWS)
    names = [name for name, column in columns.items() if np.isnan(column[sample]).mean() <= _MOST_GAPS]
    values = np.array([columns[name][sample] for name in names]).reshape(len(names), len(sample)).T
    values = values[(np.abs(values) < LARGEST_VALUE).all(axis=1)]
    if len(values) < _FEWEST_ROWS:
        return {}
    digits = last_digits(values)
    free = list(range(len(names)))
    totals: dict[str, Message] = {}
    # One total blurs the regression for another, so the search is repeated without those that were found.
    found = -1
    while len(totals) > found:
        found = len(totals)
        for position in list(free):
            what = _what_it_sums(values, digits, names, position, free)
            if what:
                totals[names[position]] = what
                free.remove(position)
    return {name: totals[name] for name in names if name in totals}


@recogniser(Stage.COLUMNS)
def total_columns(table: Table) -> Shape | None:
    totals = totals_among(measurements(table)) if len(table.columns) <= 2 * _MOST_COLUMNS else {}
    roles = {name: Guess("describe", reason) for name, reason in totals.items()}
    return Shape(seen=say("shape_total_columns", columns=list(roles)), roles=roles) if roles else None
