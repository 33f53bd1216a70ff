"""The first rows of a grid, and what the later of them show of the table's shape."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_high

from ksweep_steps.message import Message
from ksweep_steps.space import Ints
from ksweep_steps.table.formats.grid import Grid
from ksweep_steps.table.spelling import is_absent, is_flagged, is_number
from ksweep_steps.table.table import place_of

Row = list[str]

_MOST_ROWS = 120
_FEWEST_ROWS = 10
_MOST_CELLS = 100_000


def count_filled(row: Row) -> int:
    return sum(map(bool, row))


def is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(1[89]|20)\d\d(\.0)?", cell))


def _pattern(cell: str) -> str:
    """r7 and r12 have the same pattern."""
    return re.sub(r"\d+", "0", cell)


class Top:
    """Blank rows are left out, so a position here counts only the rows that hold something."""

    def __init__(self, grid: Grid, filled: Ints, na: Sequence[str]) -> None:
        seen = filled[: max(_FEWEST_ROWS, min(_MOST_ROWS, _MOST_CELLS // len(grid.columns)))]
        self.na = na
        self.unit = grid.unit
        self.rows = grid.rows(seen)
        self.lines: list[int] = grid.lines[seen].tolist()
        self.widths: list[int] = grid.widths[seen].tolist()
        self.adjoins = [False, *(below == above + 1 for above, below in pairwise(seen.tolist()))]
        """For each row, whether no blank row parts it from the one above."""

        with_numbers = [position for position, row in enumerate(self.rows) if any(map(is_number, row))]
        # Notes below a short table are not a sample of its rows.
        sample = with_numbers[len(with_numbers) // 2 :] or range(len(seen) // 2, len(seen))
        self.data_rows = [self.rows[position] for position in sample]
        """Rows far enough down to be data."""
        self.width = median_high(self.widths[position] for position in sample)
        self.usually_filled = median_high(count_filled(row) for row in self.data_rows)
        columns = list(zip(*self.data_rows, strict=True))
        self.numeric = [column for column, cells in enumerate(columns) if self._mostly_numbers(cells)]
        self.textual = [
            column for column, cells in enumerate(columns) if any(cells) and not self._mostly_numbers(cells)
        ]

    def _tells_nothing(self, cell: str) -> bool:
        """A gap is neither a number nor a word. Nor is `3 d`, which may be a flagged value or a column's name."""
        return is_absent(cell, self.na) or is_flagged(cell)

    def _mostly_numbers(self, cells: Sequence[str]) -> bool:
        present = [cell for cell in cells if not is_absent(cell, self.na)]
        numbers = [cell for cell in present if is_number(cell) or is_flagged(cell)]
        return bool(present) and 2 * len(numbers) >= len(present)

    def numbers(self, row: Row) -> list[str]:
        """The cells that hold numbers where the table has numbers."""
        return [row[column] for column in self.numeric if is_number(row[column])]

    def words(self, row: Row) -> list[str]:
        """The cells that hold text where the table has numbers."""
        cells = (row[column] for column in self.numeric)
        return [cell for cell in cells if not is_number(cell) and not self._tells_nothing(cell)]

    def names_every_number(self, row: Row) -> bool:
        return len(self.words(row)) == len(self.numeric) > 0

    def is_mostly_filled(self, column: int) -> bool:
        return 2 * sum(bool(row[column]) for row in self.data_rows) > len(self.data_rows)

    def is_sparse(self, row: Row) -> bool:
        return self.usually_filled > 1 and count_filled(row) <= max(1, self.usually_filled // 2)

    def is_named_like_data(self, row: Row) -> bool:
        """Whether a row has an id or a category like those of the data, whatever stands in place of its numbers."""
        for column in self.textual:
            cell = row[column]
            others = [other[column] for other in self.data_rows if other is not row]
            if is_absent(cell, self.na) or not others:
                continue
            alike = sum(_pattern(other) == _pattern(cell) for other in others)
            if cell in others or 2 * alike > len(others):
                return True
        return False

    def holds_years(self) -> bool:
        """Whether most of the table's numbers could be years."""
        cells = [cell for row in self.data_rows for cell in self.numbers(row)]
        return 2 * sum(map(is_year, cells)) > len(cells)

    def place(self, position: int) -> Message:
        return place_of(self.unit, self.lines[position])
