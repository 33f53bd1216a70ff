"""Which of the rows below a header are data, and which are notes, headings or the header again."""

import re
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import listing
from ksweep_steps.space import Ints
from ksweep_steps.table.formats.grid import Grid
from ksweep_steps.table.ledger import Entry, not_data
from ksweep_steps.table.reading import subheads
from ksweep_steps.table.reading.header import Header
from ksweep_steps.table.reading.top import Row, Top, count_filled
from ksweep_steps.table.table import as_text, mask, pick

_MOST_NOTES = 50
_MOST_NOTES_APART = 5000
"""Below a blank row there may be a whole table of definitions."""
_MOST_GAPS = 200
"""With more blank rows than this, they only space the data."""
_MOST_TITLES = 3
_NOTE = re.compile(
    r"(notes?|sources?|data from|last updated)\b|[*#`\x1a]|注[:：\d释]|备注|说明|(数据|资料)?来源", re.IGNORECASE
)


def data_rows(grid: Grid, top: Top, header: Header, below: Ints, *, is_stated: bool) -> tuple[Ints, list[Entry]]:
    """Those of the rows `below` the header that are data, and entries for the others.

    Blocks under the same header are one table. Of separate tables, a header that `is_stated` takes its own.
    """
    names = [] if header.row is None else top.rows[header.row]
    repeats = _rows_like(grid, below, names) if count_filled(names) > 1 else below[:0]
    other_headers = np.setdiff1d(_other_headers(grid, top, below), repeats) if names else below[:0]
    starts = np.union1d(repeats, other_headers)
    if len(repeats):
        # A page break brings the title and the units again too.
        repeats = np.unique(np.concatenate([_rows_like(grid, below, row) for row in top.rows[: header.start]]))
    rest = np.delete(below, np.searchsorted(below, repeats))
    blocks = [block for block in np.split(rest, np.searchsorted(rest, starts)) if len(block)]
    if not blocks:
        raise StudyError(say("error_no_data_rows"))
    # Only a few blocks are parted by notes. Thousands come from files that were joined end to end.
    searched = blocks if len(blocks) <= _MOST_GAPS else blocks[-1:]
    notes = [block[len(block) - _count_notes(grid, top, block) :] for block in searched]

    if len(other_headers) or _lists_the_same_rows_again(grid, top, blocks, notes):
        if not is_stated:
            raise _several_tables(grid, [top.lines[header.row or 0], *grid.lines[starts].tolist()])
        own = np.setdiff1d(blocks[0], notes[0])
        others = below[len(own) :]
        return own, [not_data(len(others), say("read_other_tables", first=int(grid.lines[others[0]])))]

    entries = [not_data(len(repeats), say("read_header_again", count=len(repeats)))] if len(repeats) else []
    for own in filter(len, notes):
        entries.append(not_data(len(own), say("read_notes", first=int(grid.lines[own[0]]), count=len(own))))
    rows = np.delete(rest, np.searchsorted(rest, np.concatenate(notes)))
    headings = _headings(grid, top, rows)
    if len(headings):
        texts = ["".join(row) for row in grid.rows(rows[headings])]
        entries.append(not_data(len(headings), say("read_headings", headings=listing(texts))))
    return np.delete(rows, headings), entries


def _rows_like(grid: Grid, rows: Ints, model: Row) -> Ints:
    """Those of the rows that have just these cells."""
    filled_first = sorted(zip(model, grid.columns, strict=True), key=lambda pair: not pair[0])
    for cell, column in filled_first:
        if len(rows):
            rows = rows[mask(pc.equal(as_text(pick(column, rows)), cell))]
    return rows


def _after_blanks(rows: Ints) -> list[int]:
    """The positions among the rows of those that follow a blank one."""
    positions = np.flatnonzero(np.diff(rows) > 1) + 1
    return positions.tolist() if len(positions) <= _MOST_GAPS else []


def _is_measured(top: Top, row: Row) -> bool:
    return 2 * len(top.numbers(row)) > len(top.numeric)


def _other_headers(grid: Grid, top: Top, below: Ints) -> Ints:
    """The rows of names that stand soon after a blank row, above numbers."""
    headers = set()
    for start in _after_blanks(below):
        near = below[start : start + _MOST_TITLES + 2]
        for position, (row, following) in zip(near, pairwise(grid.rows(near)), strict=False):
            is_names = top.names_every_number(row) and subheads.is_wording(top, row)
            if is_names and not subheads.is_units(top, row) and _is_measured(top, following):
                headers.add(position)
    return np.array(sorted(headers), np.intp)


def _lists_the_same_rows_again(grid: Grid, top: Top, blocks: list[Ints], notes: list[Ints]) -> bool:
    """Whether the second block has a title of its own and the first one's rows, and so holds other figures."""
    if not 1 < len(blocks) <= _MOST_GAPS or not len(notes[0]):
        return False
    names = grid.columns[top.textual[0] if top.textual else 0]
    first, second = (set(as_text(pick(names, block)).to_pylist()) for block in blocks[:2])
    return 2 * len(first & second) > min(len(first), len(second))


def _several_tables(grid: Grid, lines: list[int]) -> StudyError:
    text = say(
        "error_stacked_tables", count=len(lines), unit=say(f"error_what_{grid.unit}"), names=listing(map(str, lines))
    )
    return StudyError(Problem(text, ("header_row",)))


def _count_notes(grid: Grid, top: Top, block: Ints) -> int:
    """How many of the last rows are remarks. A row that only lacks its measurements is not one."""
    end = _start_of_notes_apart(grid, top, block)
    tail = block[:end][-_MOST_NOTES:]
    rows = grid.rows(tail)
    count = 0
    for position in range(len(tail) - 1, 0, -1):
        row = rows[position]
        short = grid.widths[tail[position]] < top.width
        marked = bool(_NOTE.match(next(filter(None, row))))
        after_blank = tail[position] != tail[position - 1] + 1
        measured = top.numbers(row) and not (marked and (short or top.is_sparse(row)))
        could_be_note = top.is_sparse(row) or (marked and top.usually_filled > 1)
        if measured or not could_be_note or (not marked and top.is_named_like_data(row)):
            break
        if marked or short or after_blank or top.words(row):
            count = len(tail) - position
    return count + len(block) - end


def _start_of_notes_apart(grid: Grid, top: Top, block: Ints) -> int:
    """Where the rows start that a blank row parts from the last of the numbers. They may be as wide as the data."""
    start = len(block)
    checked = len(block)
    for position in reversed(_after_blanks(block) if top.numeric else []):
        if len(block) - position > _MOST_NOTES_APART:
            break
        rows = grid.rows(block[position:checked])
        if any(_is_measured(top, row) for row in rows):
            break
        checked = position
        first = rows[0]
        is_whole_row = count_filled(first) >= top.usually_filled and not top.names_every_number(first)
        if not (is_whole_row or top.numbers(first) or top.is_named_like_data(first)):
            start = position
    return start


def _headings(grid: Grid, top: Top, rows: Ints) -> Ints:
    """The positions of the rows that head sections: one text alone, from the first row on, and each above data."""
    none = np.empty(0, np.intp)
    (first,) = grid.rows(rows[:1])
    if count_filled(first) > 1 or top.numbers(first) or top.words(first) or len(top.numeric) < 2:
        return none
    if top.is_named_like_data(first):
        return none
    filled = sum(mask(pc.not_equal(as_text(pick(column, rows)), "")).astype(int) for column in grid.columns)
    alone = np.flatnonzero(filled == 1)
    sections = np.diff(alone, append=len(rows)) - 1
    is_text = not any(map(top.numbers, grid.rows(rows[alone[:_MOST_GAPS]])))
    return alone if len(alone) > 1 and sections.min() > 1 and is_text else none
