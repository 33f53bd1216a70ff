"""Three-line tables that fit the page."""

import math
from collections.abc import Sequence

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm, Length
from docx.table import _Cell

from ksweep.report import charts
from ksweep.report.blocks import Cell, Table, cell
from ksweep.report.render.word.elements import add_cell_text, add_child
from ksweep.report.render.word.styles import TEXT_WIDTH

_ROOM_FOR_NAMES = 150
"""A table is set in parts rather than leave its names fewer pixels."""
_PAGE_PIXELS = 620
"""The width of the text, as `charts.text_width` measures."""
_NARROW = 90
"""A column of text that needs fewer pixels is never squeezed."""
_NARROWEST_SQUEEZED = 80
_WIDEST = 450
_WIDEST_HEAD = 70
_PADDING = 16
_MOST_ROWS_TOGETHER = 11
_MOST_LETTERS_TOGETHER = 1200
"""A table with fewer, and with few rows, is kept on one page."""
_THICK = 10
_THIN = 5
"""In eighths of a point."""


def _naming_columns(table: Table) -> int:
    """How many of the first columns name a row: those with a filter, or else one or two columns of text."""
    if table.filters:
        return len(table.filters)
    return 1 if table.numeric[1] else 2


def column_groups(table: Table) -> list[list[int]]:
    """The columns of each of the parts in which a table is set. All begin with the columns that name a row."""
    count = len(table.head)
    naming = _naming_columns(table) if count > 2 else count
    columns = [[cell(entry) for entry in column] for column in zip(table.head, *table.rows, strict=True)]
    needs = [_pixels_needed(column) for column in columns]
    room = _PAGE_PIXELS - min(sum(needs[:naming]), _ROOM_FOR_NAMES)
    others = [need if is_number else min(need, _NARROW) for need, is_number in zip(needs, table.numeric, strict=True)]
    parts = math.ceil(sum(others[naming:]) / room)
    if parts < 2:
        return [list(range(count))]
    per_part = math.ceil((count - naming) / parts)
    return [[*range(naming), *range(start, min(start + per_part, count))] for start in range(naming, count, per_part)]


def _pixels_needed(column: Sequence[Cell]) -> float:
    """The head may wrap between its words."""
    head, *body = column
    longest_word = max((charts.text_width(word) for word in head.written.split()), default=0)
    longest_entry = max((charts.text_width(entry.written) for entry in body), default=0)
    needed = max(min(longest_word, _WIDEST_HEAD), longest_entry)
    return _PADDING + min(needed, _WIDEST)


def _widths(rows: list[list[Cell]], numeric: Sequence[bool]) -> list[Length]:
    """Figures must not wrap, so it is the wide columns of text that give way."""
    needs = [_pixels_needed(column) for column in zip(*rows, strict=True)]
    rigid = [is_number or need < _NARROW for need, is_number in zip(needs, numeric, strict=True)]
    rigid_pixels = sum(need for need, is_rigid in zip(needs, rigid, strict=True) if is_rigid)
    flexible_pixels = max(sum(needs) - rigid_pixels, 1)
    squeeze = min(1, max(0.2, (_PAGE_PIXELS - rigid_pixels) / flexible_pixels))
    pixels = [
        need if is_rigid else max(_NARROWEST_SQUEEZED, need * squeeze)
        for need, is_rigid in zip(needs, rigid, strict=True)
    ]
    return [Cm(TEXT_WIDTH * share / sum(pixels)) for share in pixels]


def _add_lines(place: _Cell, **sizes: int) -> None:
    borders = add_child(place._tc.tcPr, "tcBorders")
    for side, size in sizes.items():
        add_child(borders, side, val="single", sz=size, color="000000")


def add_grid(document: Document, rows: list[list[Cell]], numeric: Sequence[bool], marked: int | None = None) -> None:
    """The first row is the head. `marked` counts the rows below it."""
    table = document.add_table(len(rows), len(numeric))
    table.autofit = False
    widths = _widths(rows, numeric)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    style = document.styles["Cell"].style_id
    letters = sum(len(entry.text) for row in rows for entry in row)
    fits_one_page = len(rows) <= _MOST_ROWS_TOGETHER and letters < _MOST_LETTERS_TOGETHER

    for i, (row, entries) in enumerate(zip(table.rows, rows, strict=True)):
        is_head = i == 0
        properties = row._tr.get_or_add_trPr()
        add_child(properties, "cantSplit")
        if is_head:
            add_child(properties, "tblHeader")
        for place, entry, is_number, width in zip(row.cells, entries, numeric, widths, strict=True):
            place.width = width
            paragraph = place.paragraphs[0]
            paragraph._p.style = style  # by id: looking the style up for every cell is slow
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
            paragraph.paragraph_format.keep_with_next = i < 2 or fits_one_page
            add_cell_text(paragraph, entry._replace(strong=entry.strong or is_head))
            if is_head:
                _add_lines(place, top=_THICK, bottom=_THIN)
            elif i == len(rows) - 1:
                _add_lines(place, bottom=_THICK)
            if i - 1 == marked:
                add_child(place._tc.tcPr, "shd", val="clear", fill="EEF3F8")
