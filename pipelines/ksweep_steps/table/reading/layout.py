"""Cutting the table out of a grid: without titles, notes and blank rows, and with every cell under its own name."""

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.space import Ints
from ksweep_steps.table.formats.grid import Grid
from ksweep_steps.table.ledger import Entry, Ledger, not_data
from ksweep_steps.table.reading import subheads
from ksweep_steps.table.reading.body import data_rows
from ksweep_steps.table.reading.header import MOST_GROUP_ROWS, Header, guess_header, stated_header, usual_header
from ksweep_steps.table.reading.top import Top
from ksweep_steps.table.resolved import ResolvedReading
from ksweep_steps.table.spec import WHITESPACE
from ksweep_steps.table.table import Cells, RawTable, as_text, mask, pick


def cut(grid: Grid, reading: ResolvedReading) -> RawTable:
    """The names and the rows of data. Raises StudyError if a row has more or fewer cells than it should."""
    filled = grid.filled()
    if not len(filled):
        raise StudyError(say("error_empty_file"))
    offset, top, header = _find_header(grid, filled, reading)
    rows = filled[offset:]
    body, skipped = data_rows(grid, top, header, rows[header.start :], is_stated=reading.header_row is not None)
    grid.check_quotes(notes_from=next(iter(rows[np.searchsorted(rows, body[-1]) + 1 :]), None))
    decisions = [*grid.decisions, *([say("read_no_header")] if header.row is None else [])]

    names = header.names
    if header.row is None:
        _check_widths(grid, body, int(np.bincount(grid.widths[body]).argmax()), say("error_most_lines_have"))
    else:
        width = top.widths[header.row]
        body_width = int(grid.widths[body[0]])
        if body_width != width and (grid.widths[body] == body_width).all():
            surplus = grid.columns[min(body_width, width) : max(body_width, width)]
            if not any(names[body_width:]) and all(_is_blank(pick(column, body)) for column in surplus):
                width = body_width
            elif body_width == width + 1 and grid.delimiter != ",":
                # R writes no header cell for its row names.
                names = ["", *names[:-1]]
                width = body_width
                decisions.append(say("read_row_names"))
        _check_widths(grid, body, width, say("error_header_has"))

    columns = [pick(column, body) for column in grid.columns]
    merged = _merged_sources(grid, body)
    for column, sources in merged.items():
        columns[column] = grid.columns[column].take(sources[body])
    if merged:
        decisions.append(say("read_merged", columns=[names[column] or f"col{column + 1}" for column in merged]))
    return RawTable(
        names=names,
        columns=columns,
        lines=grid.lines[body],
        unit=grid.unit,
        decisions=decisions,
        origin=grid.origin.model_copy(update={"label_rows": len(header.skipped)}),
        categories={name: {} for name in header.categories},
        uncomputed=grid.uncomputed,
        labels=_labels(top, header),
        ledger=Ledger(rows=[*_header_entries(top, header, offset, int(grid.lines[filled[0]])), *skipped]),
    )


def _find_header(grid: Grid, filled: Ints, reading: ResolvedReading) -> tuple[int, Top, Header]:
    """How many filled rows were passed over, the top of those that follow, and the header in it."""

    def top_near(line: int | None) -> tuple[int, Top]:
        # Leaving out what is far above a stated header lets it lie any way down.
        offset = max(0, int(np.searchsorted(grid.lines[filled], line or 0)) - MOST_GROUP_ROWS)
        return offset, Top(grid, filled[offset:], reading.na)

    usual = reading.usual
    if not usual.names or reading.header_row is not None:
        offset, top = top_near(reading.header_row)
        if reading.header_row is None:
            return offset, top, guess_header(top)
        return offset, top, stated_header(top, reading.header_row)
    # A new file may or may not have the rows that stood above the study's header.
    for line in dict.fromkeys([None, usual.header_row]):
        offset, top = top_near(line)
        header = usual_header(top, usual)
        if header:
            return offset, top, header
    offset, top = top_near(None)
    return offset, top, stated_header(top, 0) if usual.headerless else guess_header(top)


def _header_entries(top: Top, header: Header, offset: int, first_line: int) -> list[Entry]:
    """For the rows above the data."""
    titles = offset + (header.start if header.row is None else min([header.row, *header.joined]))
    entries = [] if header.row is None else [not_data(1, say("read_header", line=top.lines[header.row]))]
    if titles:
        entries.append(not_data(titles, say("read_title", first=first_line, count=titles)))
    entries += [not_data(1, say("read_joined", line=top.lines[position])) for position in header.joined]
    return entries + [not_data(1, say("read_units", line=top.lines[position])) for position in header.skipped]


def _labels(top: Top, header: Header) -> dict[str, str]:
    """From a row that spells the names out, as a survey's questions do."""
    for position in header.skipped:
        row = top.rows[position]
        if subheads.spells_out(top, header.names, row):
            return {name: label for name, label in zip(header.names, row, strict=True) if name and label}
    return {}


def _is_blank(cells: Cells) -> bool:
    return bool(mask(pc.equal(as_text(cells), "")).all())


def _merged_sources(grid: Grid, body: Ints) -> dict[int, Ints]:
    """For each column with cells merged down rows of data, the row that every row takes its cell from."""
    sources: dict[int, Ints] = {}
    for merged in grid.merged_down:
        if body[0] <= merged.first_row <= body[-1] and merged.column < len(grid.columns):
            if merged.column not in sources:
                sources[merged.column] = np.arange(len(grid.lines))
            sources[merged.column][merged.first_row : merged.last_row + 1] = merged.first_row
    return dict(sorted(sources.items()))


def _check_widths(grid: Grid, body: Ints, width: int, reference: Message) -> None:
    wrong = body[grid.widths[body] != width]
    if not len(wrong):
        return
    count = int(grid.widths[wrong[0]])
    separator = " " if grid.delimiter == WHITESPACE else str(grid.delimiter)
    start = separator.join(grid.rows(wrong[:1])[0][:count])
    mark = {"\t": say("error_a_tab"), " ": say("error_a_space")}.get(separator, f"'{separator}'")
    cure = say("error_quote_the_cell", mark=mark) if count > width else say("error_add_cells")
    others = say("error_lines_differ", count=len(wrong)) if len(wrong) > 1 else ""
    text = say(
        "error_line_width",
        line=grid.lines[wrong[0]],
        count=count,
        reference=reference,
        width=width,
        start=start[:80],
        others=others,
        cure=cure,
    )
    raise StudyError(Problem(text, ("delimiter",)))
