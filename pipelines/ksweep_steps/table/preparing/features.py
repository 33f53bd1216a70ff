"""From a reshaped table to rows of features: the part that a study's own rows and new rows share."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, in_turn, say
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.table.dataset import LeftOut
from ksweep_steps.table.groups import joined_text
from ksweep_steps.table.ledger import ColumnRole, Ledger, used_rows
from ksweep_steps.table.limits import LARGEST_VALUE
from ksweep_steps.table.preparing.reshape import Reshaped
from ksweep_steps.table.reading.cells import not_a_number
from ksweep_steps.table.table import Bools, Column, Table

Levels = dict[str, tuple[str, ...]]

_MOST_PATTERNS = 10


def check_numbers(shaped: Reshaped, listed: dict[str, list[str]], categorical: Collection[str], cure: Message) -> None:
    """Raises a fault for each column, listed under a key of the spec, that has a cell which is no usable number."""
    problems = []
    for key, names in listed.items():
        for name in names:
            fault = None if name in categorical else not_a_number(shaped.table, name, shaped.kept)
            if fault is None and key == "features":
                fault = _too_large(shaped, name)
            if fault:
                problems.append(Problem(in_turn(fault, cure), (key, name)))
    if problems:
        raise StudyError(*problems)


def _too_large(shaped: Reshaped, name: str) -> Message | None:
    values = shaped.table.columns[name].values
    if values is None:
        return None
    rows = np.flatnonzero((np.abs(values) > LARGEST_VALUE) & shaped.kept)
    if not len(rows):
        return None
    place = shaped.table.place(int(rows[0]))
    return say("error_value_too_large", value=values[rows[0]], name=name, place=place, largest_value=LARGEST_VALUE)


def gaps_in(table: Table, names: list[str]) -> Bools:
    """Rows by columns: which cells are missing."""
    return np.array([table.columns[name].absent for name in names]).T


def usable_rows(shaped: Reshaped, names: list[str], gaps: Bools, filling: bool) -> tuple[Ints, list[LeftOut]]:
    """The rows to cluster, and the others by reason. With `filling`, a row needs only one value."""
    left_out = list(shaped.left_out)
    hollow = shaped.kept & gaps.all(axis=1)
    if hollow.any():
        left_out.append(LeftOut(say("row_no_values"), np.flatnonzero(hollow)))
    usable = shaped.kept & ~hollow
    incomplete = np.flatnonzero(usable & gaps.any(axis=1))
    if filling or not len(incomplete):
        return np.flatnonzero(usable), left_out

    usable[incomplete] = False
    groups = by_pattern_of_gaps(names, gaps, incomplete)
    if len(groups) <= _MOST_PATTERNS:
        left_out += [LeftOut(say("row_incomplete", columns=columns), rows, "missing") for columns, rows in groups]
    else:
        columns = [names[column] for column in np.flatnonzero(gaps[incomplete].any(axis=0))]
        left_out.append(LeftOut(say("row_incomplete_some", columns=columns), incomplete, "missing"))
    return np.flatnonzero(usable), left_out


def closed_ledger(
    shaped: Reshaped, columns: list[ColumnRole], ids: list[str] | None, left_out: list[LeftOut], used: Ints
) -> Ledger:
    """The ledger of every column and row. `columns` are those of the reshaped table, in their roles."""
    features = [column.name for column in columns if column.role == "feature"]
    earlier = shaped.table.ledger
    rows = [
        *(group.entry(ids) for group in left_out),
        used_rows(len(used)),
    ]
    return replace(
        earlier.plus(rows=rows), columns=[*shaped.with_sources([*columns, *shaped.gone], features), *earlier.columns]
    )


def by_pattern_of_gaps(names: list[str], gaps: Bools, rows: Ints) -> list[tuple[list[str], Ints]]:
    """These rows in groups that lack the same columns, each group after the names of those columns."""
    if not len(rows):
        return []
    _, pattern, sizes = np.unique(np.packbits(gaps[rows], axis=1), axis=0, return_inverse=True, return_counts=True)
    groups = np.split(rows[np.argsort(pattern.ravel(), kind="stable")], np.cumsum(sizes)[:-1])
    return [([names[column] for column in np.flatnonzero(gaps[group[0]])], group) for group in groups]


def levels_of(column: Column, rows: Ints) -> tuple[str, ...]:
    """The categories in these rows, in the order of their numbers if they have any, or else of the alphabet."""
    labels = column.labels.take(rows)
    present = pc.unique(labels).drop_null()
    numbers = column.values if column.numeric else column.codes
    if numbers is None:
        return tuple(sorted(present.to_pylist()))
    first_rows = pc.index_in(present, labels).to_numpy()
    number_of = dict(zip(present.to_pylist(), numbers[rows][first_rows], strict=True))
    return tuple(sorted(number_of, key=number_of.__getitem__))


def _encode(column: Column, levels: tuple[str, ...]) -> Floats:
    """The position of each cell among the levels: -1 if it is none of them, and NaN if it is missing."""
    known = pa.array(levels, pa.string())
    # New rows can all be numbers in a column that was text, so a level is also sought as it is written.
    positions = pc.coalesce(pc.index_in(column.text, known), pc.index_in(column.labels, known)).fill_null(-1)
    return np.where(column.absent, np.nan, positions.to_numpy(zero_copy_only=False))


def space_of(columns: dict[str, Column], levels: Levels, rows: Ints) -> Space:
    """These rows of the columns as numbers, with NaN for a gap."""
    values = np.full((len(columns), len(rows)), np.nan)
    for target, (name, column) in zip(values, columns.items(), strict=True):
        source = _encode(column, levels[name]) if name in levels else column.values
        if source is not None:
            target[:] = source if len(rows) == len(source) else source[rows]
    own_levels = {name: levels[name] for name in columns if name in levels}
    return Space(tuple(columns), np.ascontiguousarray(values.T), own_levels)


def ids_of(table: Table, names: list[str]) -> list[str] | None:
    return joined_text(table, names).to_pylist() if names else None


def frame_of(table: Table, names: Iterable[str], id_names: list[str]) -> pd.DataFrame:
    """These columns for pandas, with the ids as they are written."""
    columns = {name: table.columns[name] for name in names}
    return pd.DataFrame(
        {name: column.text.to_pandas() if name in id_names else column.series() for name, column in columns.items()}
    )
