"""Rows that sum up other rows, and would be a cluster of their own. The reader, the draft and a finding all ask here.

A name only says what to test. Total is also a company, Max a person and SD a state, so the numbers must bear it out.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
lazy from scipy.special import chdtr

from ksweep_steps.names import words_of
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.country_groups import is_group_of_countries, is_nothing_but_a_group
from ksweep_steps.table.limits import LARGEST_VALUE
from ksweep_steps.table.precision import FINE, close_to, last_digits

DOUBT = "doubt"
MOST_ROWS = 5000
"""Among more, only the first and last rows are looked at."""
_SUM = r"((sub|grand) ?)?total[se]?|sum|(ins)?gesamt|(zwischen)?summe|[小合总總共][计計]|汇总|总和"
_MEAN = r"overall|mean|average|avg|全国|全省|全市|平均值?|均值"
_WHOLE = re.compile(rf"(.* )?({_SUM}|{_MEAN})( .*)?|all( \w+)?|.*(?=[^\x00-\x7f])({_SUM}|{_MEAN}).*")
"""The whole of some rows: for each column, their sum or their mean, perhaps weighted."""
_CLAIMS_A_MEAN = re.compile(rf"{_MEAN}|.* (mean|average|avg)|.*(平均|均值).*")
_NAMES_NO_THING = re.compile(r"(.* )?((sub|grand) ?total|zwischensumme)( .*)?|.*[小合总總][计計].*|全国")
_STATISTICS: dict[str, Callable[..., Any]] = {
    r"mittelwert|durchschnitt": np.nanmean,
    r"median|中位数": np.nanmedian,
    r"min|minimum|lowest|最小值?|最低.?": np.nanmin,
    r"max|maximum|highest|最大值?|最高.?": np.nanmax,
    r"s ?d|std|stdev|(std|st|standard) dev(iation)?|standardabweichung|标准差": partial(np.nanstd, ddof=1),
    r"var|variance|varianz|方差": partial(np.nanvar, ddof=1),
    r"n|count|anzahl|样本量|样本数|计数": lambda values, axis: np.isfinite(values).sum(axis=axis),
}
_FEWEST_PARTS = 2
_FEWEST_TO_SEARCH = 6
_MOST_SUMMARIES = 0.4
_COVERED = 0.6
"""Sums with no telling name are believed if their blocks hold this share of the rows."""
_BY_CHANCE = 1e-4
_NEAR = 0.002
"""A row that is named as a statistic may be off by this share."""
_TOWERS = 2
"""A sum that takes in rows that are not listed is at least so many times the largest that is."""
_CENTRAL = 0.5
"""A weighted mean lies within so many standard deviations of the plain one. An ordinary row lies about 1 away."""
_UNLIKELY = 0.02
_FEWEST_GROUPS = 3
_GROUP_SHARE = 0.02
"""Among a thousand airports, a few have the code of a group of countries."""
_MOST_COLUMNS = 50
_MOST_COLUMNS_SUMMED = 12


def is_called_total(label: str) -> bool:
    """Whether the label is Total, Average or the like, and nothing more."""
    return bool(re.fullmatch(f"{_SUM}|{_MEAN}", re.sub(r"\W", "", label.lower())))


def _is_named_as_summary(label: str) -> bool:
    words = words_of(label)
    return bool(_WHOLE.fullmatch(words)) or is_nothing_but_a_group(label) or _statistic(words) is not None


def _statistic(words: str) -> Callable[..., Any] | None:
    return next((function for pattern, function in _STATISTICS.items() if re.fullmatch(pattern, words)), None)


def _agrees(row: Floats, expected: Floats, others: Floats) -> np.ndarray:
    return close_to(row, expected, others) | np.isclose(row, expected, rtol=_NEAR)


def _is_sum(row: Floats, others: Floats) -> np.ndarray:
    """In which columns. That 0 is the sum of zeros, or a number of itself and zeros, proves nothing."""
    has_parts = (np.nan_to_num(others) != 0).sum(axis=0) >= _FEWEST_PARTS
    return _agrees(row, np.nansum(others, axis=0), others) & has_parts & (row > np.nanmax(others, axis=0))


def _is_whole_of(row: Floats, others: Floats, *, claims_a_mean: bool) -> bool:
    """Whether a row could be the sum of the others in some columns, and their weighted mean in the rest."""
    largest = np.nanmax(others, axis=0)
    is_sum = _is_sum(row, others)
    towers = (largest > 0) & (row >= _TOWERS * largest)
    distances = (row - np.nanmean(others, axis=0)) / np.nanstd(others, axis=0)
    distances = distances[np.isfinite(distances) & ~is_sum & ~towers]
    is_central = np.sqrt(np.mean(distances**2)) < _CENTRAL
    if not claims_a_mean:
        # A total of rates is a mean too, but then it must lie nearer to the middle than an ordinary row would.
        is_central &= chdtr(len(distances), np.sum(distances**2)) < _UNLIKELY
    mostly_towers = towers.any() and towers.sum() >= len(distances)
    return bool(is_sum.any() or mostly_towers or is_central)


def _is_borne_out(label: str, row: Floats, others: Floats) -> bool:
    known = np.isfinite(row)
    statistic = _statistic(words_of(label))
    if statistic:
        return bool(2 * _agrees(row, statistic(others, axis=0), others).sum() > known.sum())
    if not label:
        return bool(_is_sum(row, others).sum() >= max(_FEWEST_PARTS, known.sum() / 2))
    claims_a_mean = bool(_CLAIMS_A_MEAN.fullmatch(words_of(label))) or is_nothing_but_a_group(label)
    return not known.any() or _is_whole_of(row, others, claims_a_mean=claims_a_mean)


def _usable(values: Floats) -> Floats:
    values = values[:, :_MOST_COLUMNS]
    return np.where(np.abs(values) < LARGEST_VALUE, values, np.nan)


def borne_out(labels: dict[int, str], values: Floats) -> list[int]:
    """Those of the rows with these labels whose numbers sum up the rest. One with no label must be their very sum."""
    values = _usable(values)
    others = np.delete(values, list(labels), axis=0)
    if len(others) < _FEWEST_PARTS or not values.size:
        return []
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):  # a column may be empty or constant
        proven = {row for row, label in labels.items() if _is_borne_out(label, values[row], others)}
    # Statistics come in runs, and a program's own formula for one may differ from ours.
    statistics = [row for row, label in labels.items() if _statistic(words_of(label))]
    for row in [*statistics, *reversed(statistics)]:
        if proven & {row - 1, row + 1}:
            proven.add(row)
    return sorted(proven)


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
            agree = (np.abs(running[end] - running - values) <= slack) & (slack < FINE * np.abs(values))
            agreeing = np.where(sizes >= _FEWEST_PARTS, agree.sum(axis=1), 0)
            better = (agreeing >= max(2, width / 2)) & (agreeing > most_agreeing)
            ends[better] = end[better]
            most_agreeing[better] = agreeing[better]
    return ends


def _block_sums(values: Floats) -> Iterator[tuple[Ints, int]]:
    """The rows that are the sum of a block below them, and how many rows those blocks hold. Then the same for above."""
    values = values[:, :_MOST_COLUMNS_SUMMED]
    for order in (np.arange(len(values)), np.arange(len(values))[::-1]):
        ends = _block_ends(values[order])
        sums = np.flatnonzero(ends >= 0)
        covered = np.zeros(len(values), bool)
        for row in sums:
            covered[row : ends[row] + 1] = True
        yield order[sums], int(covered.sum())


def _subtotals(values: Floats, rows: Ints, named: dict[int, str]) -> list[int]:
    """Those of `rows` that are sums of a block of others. Without them, the totals above them show in turn."""
    subtotals: list[int] = []
    while len(rows) >= _FEWEST_TO_SEARCH:
        level = []
        for sums, covered in _block_sums(values[rows]):
            believed = covered >= _COVERED * len(rows)
            level += [row for row in rows[sums].tolist() if believed or row in named]
        if not level:
            break
        subtotals += level
        rows = np.setdiff1d(rows, level)
    return subtotals


def _unnamed_means(values: Floats, rows: Ints) -> list[int]:
    """A first or last row that is the mean of the others more exactly than chance allows, as a nation among states."""
    means = []
    for row in rows[[0, -1]].tolist() if len(rows) >= _FEWEST_TO_SEARCH else []:
        others = values[rows[rows != row]]
        chance = np.prod(np.minimum(last_digits(others) / np.nanstd(others, axis=0), 1))
        if chance < _BY_CHANCE and close_to(values[row], np.nanmean(others, axis=0), others).all():
            means.append(row)
    return means


def summaries(labels: list[str], values: Floats) -> dict[int, str]:
    """The rows that sum up others, each with its kind: total, statistic or group.

    One whose name can mean nothing else, but whose numbers do not bear it out, is of the kind DOUBT.
    """
    if not _FEWEST_TO_SEARCH <= len(labels) <= MOST_ROWS:
        return {}
    values = _usable(values)
    # Among G01 to G48, G20 is a sample.
    series = Counter(re.sub(r"\d+", "0", label) for label in set(labels))
    unique = (label for label in set(labels) if 2 * series[re.sub(r"\d+", "0", label)] < len(labels))
    telling = {label for label in unique if not label or _is_named_as_summary(label)}
    named = {row: label for row, label in enumerate(labels) if label in telling}
    # Where a label only says to which kind a row belongs, as Africa or Average may, it is no summary's name.
    names_rows = 2 * len(set(labels)) > len(labels)
    # An income group is neither a sum nor near the mean. But the publishers' own names, several at once, are no chance.
    groups = [row for row, label in enumerate(labels) if names_rows and is_group_of_countries(label)]
    kinds = dict.fromkeys(groups if len(groups) >= max(_FEWEST_GROUPS, _GROUP_SHARE * len(labels)) else [], "group")
    statistics = [row for row, label in named.items() if _statistic(words_of(label))]

    def rows_left(without: list[int]) -> Ints:
        return np.delete(np.arange(len(labels)), [*kinds, *without])

    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        kinds |= dict.fromkeys(_subtotals(values, rows_left(without=statistics), named), "total")
        rest = rows_left(without=[])
        claims = {place: named[row] for place, row in enumerate(rest.tolist()) if names_rows and named.get(row)}
        for row in rest[borne_out(claims, values[rest])].tolist():
            kinds[row] = "statistic" if row in statistics else "total"
        kinds |= dict.fromkeys(_unnamed_means(values, rows_left(without=[])), "statistic")
    for row, label in named.items() if names_rows else ():
        if _NAMES_NO_THING.fullmatch(words_of(label)) or is_nothing_but_a_group(label):
            kinds.setdefault(row, DOUBT)
    return dict(sorted(kinds.items())) if len(kinds) <= _MOST_SUMMARIES * len(labels) else {}
