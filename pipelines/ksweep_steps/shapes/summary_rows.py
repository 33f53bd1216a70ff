"""Rows that sum up other rows: subtotals, statistics, and groups of countries. They would be a cluster of their own."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ksweep_steps.message import Message, say
from ksweep_steps.shapes import wording
from ksweep_steps.shapes.base import Shape, Stage, recogniser
from ksweep_steps.shapes.clues import COUNTRY, is_measurement, is_named
from ksweep_steps.shapes.country_groups import groups_among
from ksweep_steps.shapes.panels import crossing
from ksweep_steps.shapes.sums import block_sums, close_to, last_digits
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.groups import groups_of
from ksweep_steps.table.limits import LARGEST_VALUE
from ksweep_steps.table.roles import words_of
from ksweep_steps.table.table import Table

MOST_ROWS = 5000
_SURELY_TOTAL = re.compile(
    r"(.* )?(sub ?total|grand total|zwischensumme)( .*)?|.*(小计|合计|总计|小計|合計|總計)|全国(平均.*)?"
)
_MAYBE_TOTAL = re.compile(r"(.* )?(totals?|sum|all|world|gesamt|insgesamt|summe)( .*)?|.*(汇总|总和|全省|全市)|")
_STATISTICS: dict[str, Callable[..., Any]] = {
    r"(.* )?(mean|average|avg|mittelwert|durchschnitt)|.*(平均|均值).*": np.nanmean,
    r"median|中位数": np.nanmedian,
    r"min|minimum|lowest|最小值?|最低.?": np.nanmin,
    r"max|maximum|highest|最大值?|最高.?": np.nanmax,
    r"s ?d|std|stdev|(std|st|standard) dev(iation)?|standardabweichung|标准差": partial(np.nanstd, ddof=1),
    r"var|variance|varianz|方差": partial(np.nanvar, ddof=1),
    r"n|count|anzahl|样本量|样本数|计数": lambda values, axis: np.isfinite(values).sum(axis=axis),
}
_ANY_STATISTIC = re.compile("|".join(_STATISTICS))
_FEWEST_ROWS = 6
_MOST_SUMMARIES = 0.4
_COVERED = 0.6
"""Sums with no telling name are believed if their blocks hold this share of the rows."""
_BY_CHANCE = 1e-4
_NEAR = 0.002
"""A row that is named as a statistic may be off by this share."""
_MOST_LABEL_COLUMNS = 3
_MOST_COLUMNS = 50
_MOST_ON_OWN_LINES = 8
_LONGEST_LIST = 1500


def _subtotals(values: Floats, words: list[str], rows: Ints) -> list[int]:
    """Those of `rows` that are sums of a block of others. Without them, the totals above them show in turn."""
    subtotals: list[int] = []
    while len(rows) >= _FEWEST_ROWS:
        level = []
        for sums, covered in block_sums(values[rows]):
            believed = covered >= _COVERED * len(rows)
            level += [row for row in rows[sums].tolist() if believed or _MAYBE_TOTAL.fullmatch(words[row])]
        if not level:
            break
        subtotals += level
        rows = np.setdiff1d(rows, level)
    return subtotals


def _statistics(values: Floats, words: list[str], named: list[int], others: Floats) -> list[int]:
    """Max is also a person and SD a state, so the numbers must bear the name out, or a neighbour's must."""
    proven = set()
    for row in named:
        statistic = next(function for pattern, function in _STATISTICS.items() if re.fullmatch(pattern, words[row]))
        expected = statistic(others, axis=0)
        near = close_to(values[row], expected, others) | np.isclose(values[row], expected, rtol=_NEAR)
        if near.mean() > 0.5:
            proven.add(row)
    for row in [*named, *reversed(named)]:
        if proven & {row - 1, row + 1}:
            proven.add(row)
    return sorted(proven)


def _unnamed_means(values: Floats, rows: Ints) -> list[int]:
    """A first or last row that is the mean of the others more exactly than chance allows, as a nation among states."""
    means = []
    for row in rows[[0, -1]].tolist():
        others = values[rows[rows != row]]
        chance = np.prod(np.minimum(last_digits(others) / np.nanstd(others, axis=0), 1))
        if chance < _BY_CHANCE and close_to(values[row], np.nanmean(others, axis=0), others).all():
            means.append(row)
    return means


def summaries(labels: list[str], values: Floats, *, called_countries: bool) -> dict[int, str]:
    """The rows that sum up others, each with its kind: total, statistic or group."""
    if not _FEWEST_ROWS <= len(labels) <= MOST_ROWS:
        return {}
    values = np.where(np.abs(values) < LARGEST_VALUE, values, np.nan)[:, :_MOST_COLUMNS]
    plain = {label: words_of(label) for label in set(labels)}
    words = [plain[label] for label in labels]
    # Where a label only says in which country a row lies, Africa is no summary.
    names_rows = 2 * len(plain) > len(labels)
    groups = set(groups_among(list(plain), called_countries=called_countries) if names_rows else [])
    kinds = {row: "group" for row, label in enumerate(labels) if label in groups}
    kinds |= {row: "total" for row, label in enumerate(words) if _SURELY_TOTAL.fullmatch(label)}
    named_statistics = [row for row, label in enumerate(words) if _ANY_STATISTIC.fullmatch(label)]

    def ordinary_rows(without: list[int]) -> Ints:
        return np.delete(np.arange(len(labels)), [*kinds, *without])

    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):  # a column may be empty or constant
        kinds |= dict.fromkeys(_subtotals(values, words, ordinary_rows(without=named_statistics)), "total")
        others = ordinary_rows(without=named_statistics)
        if len(others) >= _FEWEST_ROWS - 1:
            kinds |= dict.fromkeys(_statistics(values, words, named_statistics, values[others]), "statistic")
            kinds |= dict.fromkeys(_unnamed_means(values, ordinary_rows(without=[])), "statistic")
    return dict(sorted(kinds.items())) if len(kinds) <= _MOST_SUMMARIES * len(labels) else {}


def _one_period(table: Table) -> Table:
    """A panel has its summaries in each period. Those of the fullest will do."""
    pair = crossing(table)
    if pair is None:
        return table
    periods = groups_of(table, [pair.period])
    return table.take(np.flatnonzero(periods == np.bincount(periods).argmax()))


def _conditions(name: str, kinds: dict[str, str]) -> dict[str, Message]:
    """A line for each label, or a list with a label on each line."""
    column = wording.column(name)
    if len(kinds) <= _MOST_ON_OWN_LINES:
        return {f"{column} != {wording.text(label)}": say(f"note_{kind}") for label, kind in kinds.items()}
    lists = [""]
    for label in kinds:
        if len(lists[-1]) > _LONGEST_LIST:
            lists.append("")
        lists[-1] += f"{wording.text(label)},\n"
    return {f"{column} not in [\n{labels}]": say("note_summaries") for labels in lists}


@recogniser(Stage.ROWS)
def summary_rows(table: Table) -> Shape | None:
    texts = [name for name, column in table.columns.items() if column.values is None][:_MOST_LABEL_COLUMNS]
    if not texts:
        return None
    table = _one_period(table)
    if len(table) > MOST_ROWS:
        return None
    first_columns = list(table.columns.items())[: 2 * _MOST_COLUMNS]
    measured = [column.values for name, column in first_columns if is_measurement(name, column)]
    if not measured:
        return None
    values = np.array(measured).T
    conditions: dict[str, Message] = {}
    names = []
    kept = np.arange(len(table))
    for name in texts:
        labels = table.columns[name].text.take(kept).to_pylist()
        rows = summaries(labels, values[kept], called_countries=is_named(COUNTRY, name))
        # A label that an ordinary row has too, such as its region's, cannot pick out the summary.
        ordinary = {label for row, label in enumerate(labels) if row not in rows}
        kinds = {labels[row]: kind for row, kind in rows.items() if labels[row] not in ordinary}
        conditions |= _conditions(name, kinds)
        names += [label or '""' for label in kinds]
        kept = kept[[label not in kinds for label in labels]]
    if not conditions:
        return None
    return Shape(seen=say("shape_summary_rows", rows=names), keys={"filter": list(conditions)}, notes=conditions)
