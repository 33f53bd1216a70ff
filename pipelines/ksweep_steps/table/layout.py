"""Cutting the table out of a grid: without titles, notes and blank rows, and with every cell under its own name."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.space import Ints
from ksweep_steps.table.grid import Grid, pick
from ksweep_steps.table.header import Top
from ksweep_steps.table.spec import WHITESPACE, Reading
from ksweep_steps.table.table import Cells, Table

_MOST_NOTES = 50
_NOTE = re.compile(
    r"(notes?|sources?|data from|last updated)\b|[*#`\x1a]|注[:：\d释]|备注|说明|(数据|资料)?来源", re.IGNORECASE
)


def cut(grid: Grid, reading: Reading, known: Sequence[str]) -> tuple[list[str], list[Cells], Table]:
    """The names, the cells under each, and a table with no columns yet that says where the rows were."""
    filled = grid.filled()
    if not len(filled):
        raise StudyError("The file is empty.")
    # Leaving out what is far above a stated header lets it lie any way down.
    skipped = max(0, int(np.searchsorted(grid.lines[filled], reading.header_row or 0)) - 1)
    top = Top(grid, filled[skipped:], reading)
    header = top.header(known)
    start, row = header.start + skipped, None if header.row is None else header.row + skipped
    body = filled[start:]
    if not len(body):
        raise StudyError("The file has column names but no rows of data.")
    notes = _count_notes(grid, top, body)
    lines = grid.lines[filled]
    decisions = [*grid.decisions, say("read_no_header") if row is None else say("read_header", line=int(lines[row]))]
    if above := start if row is None else row:
        decisions.append(say("read_title", first=int(lines[0]), count=above))
    if row is not None:
        decisions += [say("read_units", line=int(line)) for line in lines[row + 1 : start]]
    if notes:
        decisions.append(say("read_notes", first=int(lines[-notes]), count=notes))
        body = body[:-notes]
    names = header.names
    if row is None:
        _check_widths(grid, body, int(np.bincount(grid.widths[body]).argmax()), "most lines have")
    else:
        width, first = int(grid.widths[filled[row]]), int(grid.widths[body[0]])
        if first != width and (grid.widths[body] == first).all():
            extra = grid.columns[min(first, width) : max(first, width)]
            if not any(names[first:]) and not len(
                replace(grid, columns=[pick(c, body) for c in extra], lines=body).filled()
            ):
                width = first
            elif first == width + 1 and grid.delimiter != ",":
                # R writes no header cell for its row names.
                names, width = ["", *names[:-1]], first
                decisions.append(say("read_row_names"))
        _check_widths(grid, body, width, "the header has")
    return names, [pick(column, body) for column in grid.columns], Table({}, grid.lines[body], grid.unit, decisions)


def _count_notes(grid: Grid, top: Top, body: Ints) -> int:
    """How many of the last rows are remarks. A row that only lacks its measurements is not one."""
    tail = body[-min(_MOST_NOTES, len(body)) :]
    rows = grid.rows(tail)
    count = 0
    for i in range(len(tail) - 1, 0, -1):
        row, short = rows[i], grid.widths[tail[i]] < top.width
        marked = _NOTE.match(next(filter(None, row)))
        if (top.numbers(row) and not (marked and short)) or not (top.is_sparse(row) or (marked and top.usual > 1)):
            break
        if marked or short or top.words(row) or tail[i] != tail[i - 1] + 1:
            count = len(tail) - i
    return count


def _check_widths(grid: Grid, body: Ints, width: int, reference: str) -> None:
    wrong = body[grid.widths[body] != width]
    if not len(wrong):
        return
    found = int(grid.widths[wrong[0]])
    start = (" " if grid.delimiter == WHITESPACE else str(grid.delimiter)).join(grid.rows(wrong[:1])[0][:found])
    mark = {"\t": "a tab", WHITESPACE: "a space"}.get(str(grid.delimiter), f"'{grid.delimiter}'")
    cure = f"Put quotes around a cell that holds {mark}" if found > width else "Add the missing cells, even if empty"
    others = f" {len(wrong):,} lines differ in all." if len(wrong) > 1 else ""
    text = (
        f"Line {grid.lines[wrong[0]]} has {found} cells where {reference} {width}: '{start[:80]}'.{others} "
        f"{cure}; or set `delimiter` or `header_row`."
    )
    raise StudyError(Problem(text, ("delimiter",)))
