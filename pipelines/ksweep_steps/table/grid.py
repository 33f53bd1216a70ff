"""The cells of a text file or a sheet, before it is known where in them the table lies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.message import Message
from ksweep_steps.space import Ints
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.table import Cells, as_text, mask, trim

_BATCH = 20_000


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Cells]
    """Text. Short rows are filled up with ''."""
    lines: Ints
    widths: Ints
    """How many cells each row had."""
    delimiter: str | None
    """None for a sheet."""
    decisions: list[Message]

    @classmethod
    def of_rows(
        cls, rows: Iterable[tuple[int, Sequence[str]]], delimiter: str | None, decisions: list[Message]
    ) -> "Grid":
        """From numbered rows. They are packed a batch at a time, since a Python string takes ten times the room."""
        rows = iter(rows)
        lines: list[int] = []
        widths: list[int] = []
        chunks: list[list[Cells]] = []
        while batch := list(islice(rows, _BATCH)):
            before = len(lines)
            lines += [line for line, _ in batch]
            widths += [len(cells) for _, cells in batch]
            width = max(len(chunks), *widths[before:])
            check_shape(len(lines), width)
            chunks += [[pa.repeat("", before)] for _ in range(width - len(chunks))]
            across = zip_longest(*(cells for _, cells in batch), fillvalue="")
            for column, cells in zip_longest(chunks, across):
                column.append(pa.array(cells, pa.string()) if cells else pa.repeat("", len(batch)))
        columns = [pa.chunked_array(column) for column in chunks]
        return cls(columns, np.array(lines, np.int64), np.array(widths, np.int64), delimiter, decisions)

    @property
    def unit(self) -> str:
        return "line" if self.delimiter else "row"

    def filled(self) -> Ints:
        """The positions of the rows that are not blank."""
        blank = np.arange(len(self.lines))
        for column in self.columns:
            if len(blank):
                blank = blank[mask(pc.equal(as_text(pick(column, blank)), ""))]
        return np.delete(np.arange(len(self.lines)), blank)

    def rows(self, positions: Ints) -> list[list[str]]:
        return [
            list(map(trim, row)) for row in zip(*(pick(c, positions).to_pylist() for c in self.columns), strict=True)
        ]


def pick(cells: Cells, rows: Ints) -> Cells:
    """The cells at these rising positions, without a copy where they adjoin."""
    if not len(rows):
        return cells[:0]
    span = cells[int(rows[0]) : int(rows[-1]) + 1]
    return span if len(span) == len(rows) else span.take(rows - rows[0])
