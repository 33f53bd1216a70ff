"""The columns that name or number the rows."""

import re
from collections.abc import Collection
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.names import words_of
from ksweep_steps.space import Floats
from ksweep_steps.table.dates import could_be_years, holds_dates
from ksweep_steps.table.roles.survey import platform_columns
from ksweep_steps.table.table import Column, Table, is_whole

FEWEST_FOR_PATTERN = 10
"""In fewer rows, 1, 2, 3... or a pair of proportional columns may be chance."""
MOST_LEVELS = 30
"""Text with more different values than this is no category."""
_TIES_EXPECTED = 7
"""Where so many ties are expected, measurements have none in one table of a thousand."""
_SHORTEST_RUNS = 5
_LONGEST_NAME = 80
_NEARLY_ALL = 0.9
_SMALLEST_KEY = 1000
"""Numbers that start lower and have no ties may be places in a ranking, or a row for each age."""

_SERIAL = re.compile(
    r"^(col1|unnamed 0|index|idx|no|nr|num|obs|row|rownames|(s|sl|sr|row|serial) (no|number)|serial|序号|行号|#)$"
)
KEY = re.compile(
    r"(^| )(id|uid|uuid|guid|key)$|^id |^(cust|customer|user|client|student|order|row|hh|[fhp])id$|^idno$"
    r"|.(?<! of) (no|number)$|编号|号码|代号|学号|工号|账号|卡号"
)
_CYCLE = re.compile(r"(^| )(hour|hr|day|weekday|week|month|quarter|year|period|time|age)( |$)|[时日周月季年龄]")


def nearly_unique(column: Column) -> bool:
    rows = len(column.absent)
    return column.spellings >= min(_NEARLY_ALL * rows, max(rows - 1, 2)) and not column.mostly_empty


def has_no_ties_by_design(column: Column) -> bool:
    """Whether whole numbers lie too close together to be all different by chance, as keys and rankings do."""
    values = column.values
    if values is None or len(values) < FEWEST_FOR_PATTERN or column.absent.any() or not is_whole(values):
        return False
    pairs = len(values) * (len(values) - 1) / 2
    is_dense = np.ptp(values) == len(values) - 1 or pairs / (np.ptp(values) + 1) >= _TIES_EXPECTED
    return bool(is_dense) and column.distinct == len(values) and not could_be_years(values)


def _follows_the_rows(values: Floats) -> bool:
    """Whether the values count up from 0 or 1 in the file's order, or down to it. Tied places share a number."""
    rising = values if values[0] <= values[-1] else values[::-1]
    is_new = np.diff(rising, prepend=-1) != 0
    in_place = rising == np.arange(len(values)) + rising[0]
    return bool(rising[0] in (0, 1) and is_new.mean() > 0.5 and in_place[is_new].mean() >= _NEARLY_ALL)


def _starts_again(values: Floats, *, evenly_too: bool) -> bool:
    """Whether the values count up from 1 in runs. Runs that are all alike may be the levels of an experiment."""
    starts = np.flatnonzero(np.diff(values, prepend=np.inf) != 1)
    if not 1 < len(starts) <= len(values) / _SHORTEST_RUNS or (values[starts] != 1).any():
        return False
    return evenly_too or bool(np.ptp(np.diff(starts, append=len(values))))


def names_rows(name: str, column: Column) -> bool:
    """Whether a column is named as an id or a serial number, and has the values of one."""
    words = words_of(name)
    if not (KEY.search(words) or _SERIAL.match(words)):
        return False
    if column.values is None or column.spelt_as_code:
        return nearly_unique(column)
    if not is_whole(column.values) or not nearly_unique(column):
        return False
    if re.search(r"^(col1|no|num|index)$| number$", words):
        # These can also be measurements: nitric oxide, a price index, a room number.
        return has_no_ties_by_design(column) or bool((np.diff(column.values) > 0).all())
    return True


def numbers_rows(name: str, column: Column) -> bool:
    """Whether a column is a key or a serial number."""
    if names_rows(name, column):
        return True
    values = column.values
    if values is None or len(values) < FEWEST_FOR_PATTERN or column.absent.any() or not is_whole(values):
        return False
    words = words_of(name)
    restarts = not _CYCLE.search(words) and _starts_again(values, evenly_too=bool(_SERIAL.match(words)))
    is_large = bool(values.min() >= _SMALLEST_KEY)
    return _follows_the_rows(values) or restarts or (is_large and has_no_ties_by_design(column))


def _is_short_text(column: Column) -> bool:
    return not holds_dates(column) and pc.mean(pc.utf8_length(column.text)).as_py() <= _LONGEST_NAME


def _unique_together(first: Column, second: Column) -> bool:
    pairs = pc.binary_join_element_wise(first.text, second.text, "\0")
    return pc.count_distinct(pairs).as_py() == len(pairs)


def _is_partly_text(column: Column) -> bool:
    """Whether it is like 01, 02, 03a, 03b: whole numbers but for several cells."""
    return column.values is not None and len(column.unreadable) > 1 and is_whole(column.values)


def find_id(table: Table, taken: Collection[str] = ()) -> list[str]:
    """The columns that name the rows: a name or a key; else names that repeat, or dates; else a serial number."""
    passed_over = {*taken, *platform_columns(table)}
    free = [name for name in table.columns if name not in passed_over]
    first_column = next(iter(table.columns))
    second_best = []
    serials = []
    for before, name in pairwise(["", *free]):
        column = table.columns[name]
        if column.values is None and nearly_unique(column) and _is_short_text(column):
            # A model's name may need its maker's, in the column before it.
            repeats = column.spellings < len(table)
            after_text = bool(before) and table.columns[before].values is None
            if repeats and after_text and _unique_together(table.columns[before], column):
                return [before, name]
            return [name]
        if column.values is None:
            are_names = column.distinct > max(MOST_LEVELS, len(table) / 2) and _is_short_text(column)
            is_series = name in free[:2] and column.distinct == len(table) and holds_dates(column)
            if are_names or is_series:
                second_best.append(name)
        elif names_rows(name, column):
            if not _SERIAL.match(words_of(name)):
                return [name]
            serials.append(name)
        elif name == first_column and (column.spelt_as_code or _is_partly_text(column) or numbers_rows(name, column)):
            serials += [name] if nearly_unique(column) else []
    return [*second_best, *serials][:1]
