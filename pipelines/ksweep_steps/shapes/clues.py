"""What the columns of a table say about its shape, for several recognisers."""

import re
from collections import Counter

import numpy as np

from ksweep_steps.names import words_of
from ksweep_steps.space import Floats
from ksweep_steps.table.dates import are_recent_years, holds_dates, holds_day_numbers
from ksweep_steps.table.roles.alone import judge
from ksweep_steps.table.table import Column, Table, is_whole

_PERIOD = re.compile(
    r"((fiscal|survey|report|reporting|ref|calendar) )?(year|yr|fy|period|wave|quarter|month|week|season|round|date)"
    r"|time|time period|ano|año|anno|jahr|année|annee|tahun"
    r"|(统计|会计)?(年份?|年度|季度|月份?|年月|时期|期间|时间|日期)|期数|轮次"
)
_CODE_LIKE = 0.8
"""A column of codes has more than this share of capitals, digits and joining marks."""


def is_named(pattern: re.Pattern[str], name: str) -> bool:
    """Whether the pattern matches all the words of a column's name."""
    return bool(pattern.fullmatch(words_of(name)))


def is_period(name: str, column: Column) -> bool:
    """Whether a column may say when a row was measured."""
    if column.values is None:
        return is_named(_PERIOD, name) or holds_dates(column)
    if not column.numeric or column.absent.all() or not is_whole(column.values) or column.duration:
        return False
    return is_named(_PERIOD, name) or are_recent_years(column.values) or holds_day_numbers(name, column)


def measurements(table: Table) -> dict[str, Floats]:
    """The columns that hold quantities, and not the numbers of things."""
    return {name: values for name, values in table.numbers.items() if judge(name, table.columns[name]).is_measurement}


def most_readable(table: Table, names: list[str]) -> str:
    """Of columns that say the same, such as AUS and Australia, the one to show."""

    def readability(name: str) -> tuple[bool, int, int]:
        column = table.columns[name]
        cells = "".join(column.text[:100].to_pylist())
        code_like = len(re.findall(r"[A-Z0-9_.]", cells)) > _CODE_LIKE * len(cells)
        return column.values is None, not code_like, len(cells)

    return max(names, key=readability)


def share_a_top(columns: list[Floats]) -> bool:
    """Whether most columns end at one value, as ratings do and counts do not."""
    tops = [np.nanmax(column) for column in columns]
    return 2 * max(Counter(tops).values(), default=0) >= len(tops)
