"""Rows that share their cells in some columns."""

from collections.abc import Sequence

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


def groups_of(table: Table, names: Sequence[str]) -> Ints:
    """Each row's group, numbered from 0 in order of appearance."""
    groups: Ints = np.zeros(len(table), np.int64)
    for name in names:
        groups = pd.factorize(groups * len(table) + _codes(table.columns[name]))[0]
    return groups


def count_groups(table: Table, names: Sequence[str]) -> int:
    return int(groups_of(table, names).max(initial=-1)) + 1


def first_rows(groups: Ints) -> Ints:
    """Where each group first appears."""
    return np.unique(groups, return_index=True)[1]


def is_constant_within(column: Column, groups: Ints) -> bool:
    codes = _codes(column)
    return bool((codes == codes[first_rows(groups)][groups]).all())
