"""The cells of a text file or a sheet, before it is known where in them the table lies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.message import Message
from ksweep_steps.space import Ints
from ksweep_steps.table.formats.quotes import not_closed
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.table import Cells, RawTable, as_text, mask, pick, trim

_BATCH = 20_000


@dataclass(frozen=True)
class MergedDown:
    """One cell of a sheet that spans several rows. All are counted from 0."""

    column: int
    first_row: int
    last_row: int


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Cells]
    """Text. An empty cell, or one beyond the end of a short row, is '' or null."""
    lines: Ints
    widths: Ints
    """How many cells each row had."""
    origin: Origin
    decisions: list[Message]
    merged_down: list[MergedDown] = field(default_factory=list)
    starts_with_names: bool = False
    """Whether the format itself says that the first row is the header."""
    open_quote: int | None = None
    """The line of a quote that is not closed."""
    uncomputed: dict[int, int] = field(default_factory=dict)
    """By column, how many cells hold a formula but not its value."""

    @classmethod
    def of_table(cls, table: RawTable) -> Grid:
        """From a format whose columns come with names."""
        named = zip(table.names, table.columns, strict=True)
        columns = [pa.chunked_array([[name], as_text(cells).to_pylist()], pa.string()) for name, cells in named]
        lines = np.append(0, table.lines)
        widths = np.full(len(lines), len(columns))
        return cls(columns, lines, widths, table.origin, table.decisions, starts_with_names=True)

    @classmethod
    def of_rows(cls, rows: Iterable[Sequence[str]], origin: Origin, decisions: list[Message]) -> Grid:
        """From rows of equal width. They are packed a batch at a time, as a Python string takes ten times the room."""
        rows = iter(rows)
        batches = []
        while batch := list(islice(rows, _BATCH)):
            batches.append(
                [pa.array([cell or None for cell in cells], pa.string()) for cells in zip(*batch, strict=True)]
            )
        columns = [pa.chunked_array(chunks) for chunks in zip(*batches, strict=True)]
        count = len(columns[0]) if columns else 0
        return cls(columns, np.arange(1, count + 1), np.full(count, len(columns)), origin, decisions)

    @property
    def delimiter(self) -> str | None:
        """None for a sheet."""
        return self.origin.delimiter

    @property
    def unit(self) -> str:
        return "line" if self.delimiter else "row"

    def check_quotes(self, notes_from: int | None = None) -> None:
        """Raises StudyError for an open quote, unless it lies among the notes that start in this row."""
        if self.open_quote and (notes_from is None or self.open_quote < self.lines[notes_from]):
            raise not_closed(self.open_quote)

    def filled(self) -> Ints:
        """The positions of the rows that are not blank."""
        blank = np.arange(len(self.lines))
        for column in self.columns:
            if len(blank):
                blank = blank[mask(pc.equal(as_text(pick(column, blank)), ""))]
        return np.delete(np.arange(len(self.lines)), blank)

    def rows(self, positions: Ints) -> list[list[str]]:
        columns = [pick(column, positions).to_pylist() for column in self.columns]
        return [[trim(cell or "") for cell in row] for row in zip(*columns, strict=True)]
