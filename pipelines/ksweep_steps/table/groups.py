"""Rows that share their cells in some columns."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ksweep_steps.space import Ints
from ksweep_steps.table.table import Cells, Column, Table


def joined_text(table: Table, names: Sequence[str]) -> Cells:
    """The cells of these columns as written, with a space between."""
    return pc.binary_join_element_wise(*(table.columns[name].text for name in names), " ")


def _codes(column: Column) -> Ints:
    return pc.index_in(column.text, pc.unique(column.text)).to_numpy().astype(np.int64)


def _combined(rows: int, columns: Iterable[Ints]) -> Ints:
    groups: Ints = np.zeros(rows, np.int64)
    for codes in columns:
        groups = pd.factorize(groups * rows + codes)[0]
    return groups


def groups_of(table: Table, names: Sequence[str]) -> Ints:
    """Each row's group, numbered from 0 in order of appearance."""
    return _combined(len(table), (_codes(table.columns[name]) for name in names))


def count_groups(table: Table, names: Sequence[str]) -> int:
    return int(groups_of(table, names).max(initial=-1)) + 1


def first_rows(groups: Ints) -> Ints:
    """Where each group first appears."""
    return np.unique(groups, return_index=True)[1]


def is_constant_within(column: Column, groups: Ints) -> bool:
    codes = _codes(column)
    return bool((codes == codes[first_rows(groups)][groups]).all())


def determines(table: Table, key: str, name: str) -> bool:
    """Whether all rows that share the key share their cell in the named column too."""
    column = table.columns[name]
    could = column.distinct <= table.columns[key].spellings
    return could and is_constant_within(column, groups_of(table, [key]))


def telling_apart(table: Table, names: Sequence[str], keeping: Collection[str]) -> list[str]:
    """The fewest of these columns that tell the rows apart as well as all do, the most varied first.

    The least varied are the first to go, as flags and units of measure are.
    """
    codes = {name: _codes(table.columns[name]) for name in names}

    def count(kept: list[str]) -> int:
        return int(_combined(len(table), (codes[name] for name in kept)).max()) + 1

    def chance_of_a_match(name: str) -> float:
        return float(((np.bincount(codes[name]) / len(table)) ** 2).sum())

    kept = sorted(names, key=chance_of_a_match)
    wanted = count(kept)
    for name in reversed(kept):
        rest = [other for other in kept if other != name]
        if name not in keeping and count(rest) == wanted:
            kept = rest
    return kept
