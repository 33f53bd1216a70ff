"""The ledger: what became of each column and row of a file, and why.

Reading, reshaping and preparing all write to it. The terminal, the report and `inspect` show it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from ksweep_steps.message import Message, say

Role = Literal["id", "feature", "describe", "truth", "source", "left out"]
"""A source is not clustered itself, but a feature is made from it."""
Fate = Literal["not data", "left out", "summed", "pivoted", "used", "filled", "emptied", "not summed"]
"""The last three are those of cells."""

MOST_NAMED = 200


@dataclass(frozen=True)
class ColumnRole:
    name: str
    role: Role
    reason: Message
    numeric: bool
    missing: int

    def because(self, reason: Message | None) -> ColumnRole:
        return replace(self, reason=reason) if reason and self.role != "source" else self


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Rows or cells that share a fate."""

    fate: Fate
    count: int
    reason: Message
    key: str = ""
    """The key of `dataset` that undoes it, if any does."""
    names: list[str] = field(default_factory=list)
    """The first of the rows' ids, or the cells' columns. Rows that fail a filter are not named: that would tell who
    they are."""

    @property
    def is_of_each_row(self) -> bool:
        """Whether the reason goes on from "each row", and is no sentence of its own."""
        return self.reason.code.startswith("row_")


@dataclass(frozen=True, kw_only=True)
class Ledger:
    columns: list[ColumnRole] = field(default_factory=list)
    rows: list[Entry] = field(default_factory=list)
    """Blank rows aside, every row of the file is in one entry. Those after "summed" or "pivoted" count the new rows."""
    cells: list[Entry] = field(default_factory=list)

    def plus(
        self, *, columns: Iterable[ColumnRole] = (), rows: Iterable[Entry] = (), cells: Iterable[Entry] = ()
    ) -> Ledger:
        return Ledger(columns=[*self.columns, *columns], rows=[*self.rows, *rows], cells=[*self.cells, *cells])

    @property
    def left_out(self) -> list[Entry]:
        """The study's own rows that are not used. Those of the file that never became such rows are not among them."""
        reshaped = [place for place, entry in enumerate(self.rows, 1) if entry.fate in ("summed", "pivoted")]
        return [entry for entry in self.rows[max(reshaped, default=0) :] if entry.is_of_each_row]

    @property
    def sentences(self) -> list[Message]:
        """The reasons that can be told alone."""
        entries = [*self.rows, *self.cells]
        return [entry.reason for entry in entries if entry.fate != "used" and not entry.is_of_each_row]


def not_data(count: int, reason: Message) -> Entry:
    """For rows of a file that are no rows of its table, such as a title."""
    return Entry(fate="not data", count=count, reason=reason)


def used_rows(count: int) -> Entry:
    return Entry(fate="used", count=count, reason=say("prep_used", count=count))
