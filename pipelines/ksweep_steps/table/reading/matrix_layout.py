"""Finding a matrix in a file's cells: square or one triangle, with or without its diagonal and its names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.method import check_memory
from ksweep_steps.names import find_columns, fold
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.formats.grid import Grid
from ksweep_steps.table.reading.cells import parse
from ksweep_steps.table.resolved import resolved
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.spelling import is_absent, is_number
from ksweep_steps.table.table import Cells, Column, Table, as_text, pick, place_of

_MOST_TITLES = 20
_BYTES_A_CELL = 80
_NO_NUMBERS = say("error_no_matrix")


@dataclass(frozen=True, eq=False, kw_only=True)
class WrittenMatrix:
    """A matrix as its file has it. Nothing is checked but its shape."""

    values: Floats
    """Square. A cell that the file leaves out is NaN."""
    names: list[str] | None
    id_name: str
    lower: bool
    """Whether it is written as a lower triangle."""
    named_twice: bool
    """Whether the rows and the columns both have names, and the same ones."""
    beside: dict[str, Column]
    """Columns that are no part of the matrix."""
    decisions: list[Message]


@dataclass(frozen=True, kw_only=True)
class _Labels:
    """The names around the rows of numbers. Any of them may be missing."""

    columns: list[str]
    rows: list[str]
    above: str
    """On a row without numbers just above the others: the first of a lower triangle that has no diagonal."""
    below: str

    @property
    def best(self) -> list[str] | None:
        """The rows' names, unless they only count the rows."""
        only_counted = _counts_up(self.rows) and len(self.columns) == len(self.rows)
        if only_counted:
            return self.columns
        return self.rows or self.columns or None


def _is_word(cell: str, na: Sequence[str]) -> bool:
    return not is_absent(cell, na) and not is_number(cell.rstrip("*"))


def _counts_up(cells: list[str]) -> bool:
    """Whether the cells are 1, 2, 3, ... or 0, 1, 2, ..."""
    runs = ([str(first + step) for step in range(len(cells))] for first in (0, 1))
    return len(cells) > 1 and cells in runs


def _find_header(grid: Grid, filled: Ints, reading: Reading) -> int | None:
    """Its position among the filled rows."""
    if grid.starts_with_names:
        return 0
    if reading.header_row is not None:
        stated = np.flatnonzero(grid.lines[filled] == reading.header_row)
        if reading.header_row and not len(stated):
            raise StudyError(
                Problem(say("error_nothing_on_line", place=place_of(grid.unit, reading.header_row)), ("header_row",))
            )
        return int(stated[0]) if len(stated) else None
    top = grid.rows(filled[:_MOST_TITLES])
    position = next((position for position, row in enumerate(top) if any(row[1:])), None)
    if position is None:
        return None
    corner, *rest = top[position]
    rest = [cell for cell in rest if cell]
    if 2 * sum(_is_word(cell, reading.na) for cell in rest) > len(rest):
        return position
    # Numbers are names if they stand over as many rows, and either count up or come again down the first column.
    below = as_text(pick(grid.columns[0], filled[position + 1 :])).to_pylist()
    if is_number(corner):
        return position if _counts_up([corner, *rest]) and len(below) > len(rest) else None
    if len(below) < len(rest):
        return None
    repeated = len(set(rest)) == len(rest) and rest == below[: len(rest)]
    # With an empty diagonal, a matrix that has no names looks just like one with numbers for names.
    if repeated and not _counts_up(rest) and is_absent(corner) and is_absent(top[position + 1][1], reading.na):
        if all(cell.isdigit() for cell in rest):
            line = grid.lines[filled[position]]
            text = say("error_numbers_or_names", place=place_of(grid.unit, line), line=line)
            raise StudyError(Problem(text, ("header_row",)))
        return None
    return position if repeated or _counts_up(rest) else None


def _has_row_names(first_column: list[str], header: list[str], na: Sequence[str]) -> bool:
    cells = [cell for cell in first_column if cell]
    if 2 * sum(_is_word(cell, na) for cell in cells) > len(cells):
        return True
    if not header:
        return False
    # Numbers for names: under an empty corner, or the same as those of the columns.
    column_names = set(header[1:]) - {""}
    like_the_columns = len(set(cells)) == len(cells) and len(column_names ^ set(cells)) <= 1
    return not header[0] or like_the_columns


def _typed(cells: Cells, grid: Grid, reading: Reading) -> Column:
    empty = Table(columns={}, lines=np.resize(grid.lines, len(cells)), unit=grid.unit, origin=grid.origin)
    return parse({"the matrix": cells}, empty, resolved(reading)).columns["the matrix"]


def _numbers(grid: Grid, columns: list[int], rows: Ints, reading: Reading) -> Floats:
    """All cells are typed as one column, so that they share a decimal mark. Stars for significance are dropped."""
    check_memory(_BYTES_A_CELL * len(rows) * len(columns), "ksweep", say("error_for_matrix"), say("error_use_smaller"))
    if not columns or not len(rows):
        raise StudyError(_NO_NUMBERS)
    parts = [pick(grid.columns[column], rows) for column in columns]
    text = pc.utf8_rtrim(as_text(pa.concat_tables(pa.table({"cells": part}) for part in parts)["cells"]), "*")
    typed = _typed(text, grid, reading)
    unreadable = np.flatnonzero(~typed.absent) if typed.values is None else typed.unreadable
    if len(unreadable):
        first = int(unreadable[0])
        place = place_of(grid.unit, grid.lines[rows[first % len(rows)]])
        raise StudyError(say("error_matrix_text", text=text[first], place=place))
    if typed.values is None or typed.absent.all():
        raise StudyError(_NO_NUMBERS)
    return typed.values.reshape(len(columns), len(rows)).T


def _lower_names(labels: _Labels, count: int) -> list[str] | None:
    """The names of a lower triangle of `count` rows that has no diagonal."""
    if not labels.rows:
        return labels.columns if len(labels.columns) > count else None
    by_row = not labels.columns or (_counts_up(labels.columns) and bool(labels.above))
    first = labels.above if by_row else labels.columns[0]
    if not first or first in labels.rows:
        raise StudyError(say("error_triangle_names", count=count, other_count=count + 1))
    return [first, *labels.rows]


def _has_diagonal(values: Floats, labels: _Labels, expects_diagonal: bool) -> bool:
    """Of a lower triangle. The names tell, if they can; and else a diagonal is all 0, or all the largest value."""
    if labels.columns and not _counts_up(labels.columns):
        shared = set(labels.columns) & set(labels.rows)
        if shared or not labels.rows:
            return len({*labels.columns, *labels.rows}) == len(values)
    edge = np.diag(values)
    is_extreme = edge[0] in (0, np.nanmax(values))
    return expects_diagonal or (len(values) > 1 and is_extreme and bool((edge == edge[0]).all()))


def _from_lower(values: Floats, labels: _Labels, expects_diagonal: bool) -> tuple[Floats, list[str] | None]:
    count = len(values)
    lower = np.full((count, count), np.nan)
    lower[np.tril_indices(count)] = values[~np.isnan(values)]
    if _has_diagonal(lower, labels, expects_diagonal):
        return lower, labels.best
    return np.pad(lower, ((1, 0), (0, 1)), constant_values=np.nan), _lower_names(labels, count)


def _from_upper(values: Floats, labels: _Labels, expects_diagonal: bool) -> tuple[Floats, list[str] | None]:
    """Read from its last cell backwards, it is a lower triangle."""
    only_numbered = _counts_up(labels.columns) and bool(labels.rows) and not _counts_up(labels.rows)
    columns = [] if only_numbered else labels.columns[::-1]
    backwards = _Labels(columns=columns, rows=labels.rows[::-1], above=labels.below, below=labels.above)
    square, names = _from_lower(values[::-1, ::-1], backwards, expects_diagonal)
    return square[::-1, ::-1], names and names[::-1]


def _from_square(values: Floats, labels: _Labels) -> tuple[Floats, list[str] | None]:
    rows, columns = values.shape
    if rows != columns:
        raise StudyError(say("error_matrix_shape", rows=rows, columns=columns))
    if len(set(labels.rows)) == rows and sorted(labels.rows) == sorted(labels.columns):
        values = values[:, find_columns(labels.rows, labels.columns)]
    # A triangle is often padded with zeros.
    upper = np.triu(np.ones_like(values, bool), 1)
    for half, other in ((upper, upper.T), (upper.T, upper)):
        if not np.nan_to_num(values[half]).any() and np.nan_to_num(values[other]).any():
            values = np.where(half, np.nan, values)
    return values, labels.best


def _arranged(values: Floats, labels: _Labels, expects_diagonal: bool) -> tuple[str, Floats, list[str] | None]:
    """How the numbers lie, the square that they make, and its names."""
    counts = (~np.isnan(values)).sum(axis=1).tolist()
    rising = list(range(1, len(values) + 1))
    if counts == rising:
        return "lower", *_from_lower(values, labels, expects_diagonal)
    if counts == rising[::-1]:
        return "upper", *_from_upper(values, labels, expects_diagonal)
    return "square", *_from_square(values, labels)


def _column_names(header: list[str], row_names: list[str], width: int) -> tuple[str, list[str]]:
    """The corner cell, and the names after it. R and aligned text write no corner, so their header is a cell short."""
    last_filled = max((position for position, cell in enumerate(header) if cell), default=-1)
    cells = header[: last_filled + 1]
    has_corner = bool(row_names and cells) and len(cells) > width and cells[0] not in row_names
    corner = cells.pop(0) if has_corner else ""
    return corner, [cell for cell in cells if cell]


def find_matrix(
    grid: Grid, reading: Reading, others: Sequence[str] = (), *, expects_diagonal: bool = False
) -> WrittenMatrix:
    """`others` may name columns that are no part of it. Raises StudyError if the cells make no matrix."""
    filled = grid.filled()
    if not len(filled):
        raise StudyError(say("error_empty_file"))
    position = _find_header(grid, filled, reading)
    header = [] if position is None else grid.rows(filled[position : position + 1])[0]
    rows = filled if position is None else filled[position + 1 :]
    first_column = as_text(pick(grid.columns[0], rows)).to_pylist()

    set_apart = set(map(fold, others)) - set(map(fold, first_column))
    beside = {name: column for column, name in enumerate(header) if column and fold(name) in set_apart}
    header = [name for name in header if name not in beside]
    has_row_names = _has_row_names(first_column, header, reading.na)
    columns = [column for column in range(int(has_row_names), len(grid.columns)) if column not in beside.values()]
    values = _numbers(grid, columns, rows, reading)

    present = ~np.isnan(values)
    first, last = np.flatnonzero(present.any(axis=1))[[0, -1]]
    width = int(np.flatnonzero(present.any(axis=0))[-1]) + 1
    row_names = first_column if has_row_names else []
    corner, column_names = _column_names(header, row_names, width)
    labels = _Labels(
        columns=column_names,
        rows=row_names[first : last + 1],
        above=row_names[first - 1] if row_names and first else "",
        below=row_names[last + 1] if last + 1 < len(row_names) else "",
    )
    layout, square, names = _arranged(values[first : last + 1, :width], labels, expects_diagonal)
    if names and len(names) != len(square):
        raise StudyError(say("error_matrix_name_count", count=len(square), other_count=len(names)))
    if beside and (not names or names != row_names[: len(names)]):
        raise StudyError(say("error_matrix_rows_unnamed"))
    own_rows = rows[: len(square)]
    return WrittenMatrix(
        values=square,
        names=names,
        id_name=corner or "name",
        lower=layout == "lower",
        named_twice=bool(row_names and column_names) and set(column_names) <= set(names or []),
        beside={name: _typed(pick(grid.columns[column], own_rows), grid, reading) for name, column in beside.items()},
        decisions=[*grid.decisions, say(f"read_matrix_{layout}", count=len(square))],
    )
