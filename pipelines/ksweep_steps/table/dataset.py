"""A table made ready for a study. It holds no pandas object, so loading it from the cache is quick."""

from dataclasses import dataclass, field
from typing import Any

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import find_columns
from ksweep_steps.space import Ints, Space
from ksweep_steps.table.ledger import MOST_NAMED, Entry, Ledger


@dataclass(frozen=True, eq=False)
class LeftOut:
    """Rows left out for one reason, as positions among all rows."""

    reason: Message
    rows: Ints
    key: str = ""
    """The key of `dataset` that would bring them back."""

    def entry(self, ids: list[str] | None) -> Entry:
        """For the ledger. `ids` has one for each row; without them, rows are named by their number."""
        named = [] if self.key == "filter" else self.rows[:MOST_NAMED].tolist()
        names = [ids[row] if ids else str(row + 1) for row in named]
        return Entry(fate="left out", count=len(self.rows), reason=self.reason, key=self.key, names=names)


@dataclass(frozen=True, eq=False)
class RowNote:
    """Something to tell about rows that are used, as positions among all rows."""

    text: Message
    rows: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Panel:
    """Units that were measured in several periods."""

    unit_name: str
    period_name: str
    units: list[str]
    periods: list[str]
    """The earliest first."""
    unit_of: Ints
    """For each used row, a position in `units`."""
    period_of: Ints

    def find_period(self, wanted: str | None) -> int:
        """The position of a period, or of the last one."""
        return (
            len(self.periods) - 1
            if wanted is None
            else find_columns([wanted], self.periods, what=say("error_what_period"))[0]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """The rows of a study: those of the file, or one for each key after `aggregate`."""

    rows: int
    id_name: str
    ids: list[str] | None
    """One for each row, used or not. None where rows are known by their number, counted from 1."""
    used: Ints
    """The positions of the rows that are clustered, rising."""
    features: Space
    """The used rows, complete and finite, in original units."""
    filled: Ints
    """The rows of `features` in which a missing value was filled in."""
    gaps: dict[str, Ints] = field(default_factory=dict)
    """For each feature that had any, the rows of `features` in which it was filled in."""
    labels: dict[str, str] = field(default_factory=dict)
    """What the file itself says that a column holds, by its name."""
    row_notes: list[RowNote] = field(default_factory=list)
    """For new rows: which of their values were filled in. A row has at most one note."""
    extras: Space
    """The used rows of the describe, truth and otherwise requested columns. NaN marks a missing cell."""
    describe: tuple[str, ...]
    truth: str | None
    ledger: Ledger
    left_out: list[LeftOut]
    decisions: list[Message]
    """How the file was read and prepared, besides what the ledger tells."""
    recipe: dict[str, Any]
    """Plain JSON values: all that is needed to prepare new rows in the same way."""
    transposed: bool = False
    """Whether the rows are the file's columns."""
    panel: Panel | None = None
    times: Ints | None = None
    """Where the rows are named by dates or years, each used row's place in time."""

    @property
    def told(self) -> list[Message]:
        return [*self.decisions, *self.ledger.sentences]

    @property
    def described(self) -> Space:
        """The `describe` and `truth` columns."""
        names = (*self.describe, self.truth)
        return self.extras.take([i for i, name in enumerate(self.extras.columns) if name in names])

    def ids_of(self, rows: Ints) -> list[str]:
        """The ids at these positions among all rows."""
        return [self.ids[i] if self.ids else str(i + 1) for i in rows.tolist()]

    def find_rows(self, ids: list[str]) -> list[int]:
        """The position among the used rows of each id. Raises StudyError if one names no such row, or several."""
        if not ids:
            return []
        used = self.ids_of(self.used)
        rows = find_columns(ids, used, what=say("error_what_row"))
        for row in rows:
            if used.count(used[row]) > 1 or rows.count(row) > 1:
                raise StudyError(Problem(say("error_repeated_id", used=used[row]), (used[row],)))
        return rows
