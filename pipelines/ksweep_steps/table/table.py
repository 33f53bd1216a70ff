"""A table as it was read: named columns that remember how their cells were written."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.ledger import ColumnRole, Ledger, Role
from ksweep_steps.table.recipe import Origin

Bools = NDArray[np.bool_]
type Cells = pa.Array | pa.ChunkedArray

_PADDING = " \t\r\n\0\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
EXACT_WHOLE = 2.0**53
"""From here on, neighbouring whole numbers are the same float."""


def trim(cell: str) -> str:
    return cell.strip(_PADDING)


def as_text(cells: Cells) -> Cells:
    """Cells of any type as text without padding. An empty cell is ''."""
    if pa.types.is_floating(cells.type):
        values = cells.to_numpy(zero_copy_only=False)
        if is_whole(values):
            cells = pa.array(values, from_pandas=True).cast(pa.int64(), safe=False)
    return pc.utf8_trim(cells.cast(pa.string()), _PADDING).fill_null("")


def mask(flags: Cells) -> Bools:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def matching(text: Cells, pattern: str) -> Bools:
    return mask(pc.match_substring_regex(text, pattern))


def is_whole(values: Floats) -> bool:
    # The first few values spare most columns of measurements the full pass.
    parts = (values[:64], values)
    return not any(((np.floor(part) < part) | (np.abs(part) >= EXACT_WHOLE)).any() for part in parts)


def pick(cells: Cells, rows: Ints) -> Cells:
    """The cells at these rising positions, without a copy where they adjoin."""
    if not len(rows):
        return cells[:0]
    span = cells[int(rows[0]) : int(rows[-1]) + 1]
    return span if len(span) == len(rows) else span.take(rows - rows[0])


@dataclass(frozen=True, eq=False)
class Column:
    cells: Cells
    """As the file has them."""
    absent: Bools
    values: Floats | None = None
    """The numbers, if most cells are numbers. NaN where a cell is absent or unreadable."""
    unreadable: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The positions of cells like `12o` among numbers."""
    duration: bool = False
    """Whether the values are seconds, written as h:mm:ss."""
    codes: Floats | None = None
    """For a category that the file stores as numbers, those numbers. The cells are then its labels."""
    value_labels: dict[str, str] = field(default_factory=dict)
    """The label of each of those codes."""

    @classmethod
    def of_numbers(cls, values: Floats) -> Column:
        return cls(pa.array(values, from_pandas=True), np.isnan(values), values)

    @property
    def numeric(self) -> bool:
        return self.values is not None and not len(self.unreadable)

    @property
    def mostly_empty(self) -> bool:
        return 2 * int(self.absent.sum()) > len(self.absent)

    @cached_property
    def text(self) -> Cells:
        return as_text(self.cells)

    @property
    def blank(self) -> Bools:
        """Which cells are empty. In a key, a mark such as NA is a value."""
        return mask(pc.equal(self.text, ""))

    @cached_property
    def spelt_as_code(self) -> bool:
        """Whether reading the cells as numbers loses something: leading zeros, or the last of many digits."""
        if self.values is None or not is_whole(np.fmod(self.values[:64], 1)):
            return False
        written = self.text.filter(pa.array(~self.absent))
        if not len(written) or not mask(pc.ascii_is_decimal(written)).all():
            return False
        lengths = pc.binary_length(written).to_numpy(zero_copy_only=False)
        zero_padded = (mask(pc.starts_with(written, "0")) & (lengths > 1)).any()
        all_long = lengths.min() == lengths.max() > 15
        return bool(zero_padded or all_long)

    @cached_property
    def told_apart_by_value(self) -> bool:
        """Whether cells with the same number mean the same, as 1 and 1.0 do and 7 and 007 or two long ids may not."""
        if self.values is None or not self.numeric or self.spelt_as_code:
            return False
        return pa.types.is_floating(self.cells.type) or not self._has_long_ids(self.values)

    def _has_long_ids(self, values: Floats) -> bool:
        rounded = np.flatnonzero(np.abs(values) >= EXACT_WHOLE)
        return bool(len(rounded)) and bool(mask(pc.ascii_is_decimal(self.text.take(rounded))).all())

    @cached_property
    def labels(self) -> Cells:
        """The cells as names of categories, null where absent. 1 and 1.0 are the same category."""
        by_value = self.told_apart_by_value and not self.duration
        text = as_text(pa.array(self.values, from_pandas=True)) if by_value else self.text
        return pc.if_else(pa.array(self.absent), None, text)

    @cached_property
    def distinct(self) -> int:
        if self.values is not None and self.told_apart_by_value:
            return len(pd.unique(self.values[~self.absent]))
        return pc.count_distinct(self.labels).as_py()

    @cached_property
    def spellings(self) -> int:
        """How many different cells there are as written, counting marks for a missing value."""
        return pc.count_distinct(self.text).as_py()

    def series(self) -> Any:
        """The column for pandas: numbers, unless that would lose how an id is written."""
        if self.values is None or not self.told_apart_by_value:
            return self.labels.to_pandas()
        whole = not self.absent.any() and is_whole(self.values)
        return pd.Series(self.values.astype(np.int64) if whole else self.values, copy=False)

    def take(self, rows: Ints) -> Column:
        return replace(
            self,
            cells=self.cells.take(rows),
            absent=self.absent[rows],
            values=None if self.values is None else self.values[rows],
            unreadable=np.flatnonzero(np.isin(rows, self.unreadable)),
            codes=None if self.codes is None else self.codes[rows],
        )

    def without(self, codes: list[float]) -> Column:
        """With a gap in the place of each of these numbers."""
        if self.values is None or not codes:
            return self
        absent = self.absent | np.isin(self.values, codes)
        return replace(self, absent=absent, values=np.where(absent, np.nan, self.values))

    def in_role(self, name: str, role: Role, reason: Message) -> ColumnRole:
        """Its line in the ledger."""
        return ColumnRole(name, role, reason, numeric=self.values is not None, missing=int(self.absent.sum()))

    def as_category(self, value_labels: dict[str, str]) -> Column:
        """These numbers as the codes of a category. A code with no label stands for itself."""
        codes = pc.unique(self.labels).drop_null()
        shown = pa.array([value_labels.get(code, code) for code in codes.to_pylist()], pa.string())
        cells = shown.take(pc.index_in(self.labels, codes))
        return Column(cells, self.absent, codes=self.values, value_labels=value_labels)


@dataclass(frozen=True, eq=False, kw_only=True)
class RawTable:
    """What every format is turned into, before any column is given a type."""

    names: list[str]
    columns: list[Cells]
    lines: Ints
    unit: str = "row"
    decisions: list[Message] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
    categories: dict[str, dict[str, str]] = field(default_factory=dict)
    """The columns that the file itself calls categories, with the label of each code that has one."""
    uncomputed: dict[int, int] = field(default_factory=dict)
    """By column, how many cells hold a formula but not its value."""
    weights: tuple[str, ...] = ()
    """The columns that the file itself calls sampling weights."""
    labels: dict[str, str] = field(default_factory=dict)
    """What the file itself says that a column holds, by its name."""
    ledger: Ledger = field(default_factory=Ledger)


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, Column]
    lines: Ints
    """Where each row is in its file, counted from 1."""
    unit: str = "row"
    """What `lines` counts: lines of text, or rows."""
    decisions: list[Message] = field(default_factory=list)
    empty: tuple[str, ...] = ()
    """The names of the columns that were dropped for having no values."""
    decimal: str | None = None
    """The decimal mark, if the file has one throughout."""
    origin: Origin = field(default_factory=Origin)
    weights: tuple[str, ...] = ()
    """The columns that the file itself calls sampling weights."""
    labels: dict[str, str] = field(default_factory=dict)
    """What the file itself says that a column holds, by its name."""
    ledger: Ledger = field(default_factory=Ledger)
    """Of the file's columns and rows that this table no longer has."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def told(self) -> list[Message]:
        return [*self.decisions, *self.ledger.sentences]

    @property
    def numbers(self) -> dict[str, Floats]:
        """The values of the columns that hold numbers."""
        return {name: column.values for name, column in self.columns.items() if column.values is not None}

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The rows, with numbers parsed. Codes such as 007 stay text."""
        return pd.DataFrame({name: column.series() for name, column in self.columns.items()})

    def take(self, rows: Ints) -> Table:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def place(self, row: int) -> Message:
        return place_of(self.unit, self.lines[row])


def place_of(unit: str, number: int) -> Message:
    """`unit` is line or row."""
    return say(f"error_place_{unit}", number=int(number))
