"""Workbooks: one sheet as a grid, with each cell spelt as a CSV saved from the sheet would have it."""

import datetime as dt
import io
import re
import zipfile
from dataclasses import replace
from decimal import Decimal
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import find_columns, fold
from ksweep_steps.table.formats import appearance
from ksweep_steps.table.formats.appearance import Appearance, Style
from ksweep_steps.table.formats.content import reading_as, refusal
from ksweep_steps.table.formats.grid import Grid, MergedDown
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.resolved import ResolvedReading
from ksweep_steps.table.spelling import is_number, spell_duration
from ksweep_steps.table.table import trim

_ODS_DURATION = re.compile(r"PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S")
"""How calamine passes on a day or more from an ods file."""


def read_sheet(data: bytes, reading: ResolvedReading) -> Grid:
    as_stored = reading.usual.ignores_cell_formats
    with reading_as("a workbook"):
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        parts = archive.namelist() if archive else []
        is_ods = "content.xml" in parts
        is_xlsb = "xl/workbook.bin" in parts
        if is_xlsb and not as_stored:
            # Nothing here can tell its percentages from fractions.
            raise refusal(say("error_format_xlsb"))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name = _choose_sheet(book, reading)
        cells = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        check_shape(cells.total_height, cells.total_width)
        rows = cells.to_python(skip_empty_area=False)
        if archive is None:
            shown = appearance.of_xls(data, name)
        elif is_ods:
            shown = appearance.of_ods(archive, name)
        else:
            shown = Appearance() if is_xlsb else appearance.of_xlsx(archive, name)
        ranges = [] if is_ods else cells.merged_cell_ranges
    merged = [MergedDown(left, top, bottom) for (top, left), (bottom, _) in ranges if bottom > top]

    decisions = [say("read_sheet", sheet=name), *_hidden_notices(rows, shown)]
    styles = {} if as_stored else shown.styles
    if as_stored and any(style.percent for row in shown.styles.values() for style in row.values()):
        decisions.append(say("read_old_percent"))
    spelt = (_spell_row(row, styles.get(position, {})) for position, row in enumerate(rows))
    grid = Grid.of_rows(spelt, Origin(sheet=name), decisions)
    return replace(grid, merged_down=[*merged, *shown.merged_down], uncomputed=_uncomputed(rows, shown))


def _uncomputed(rows: list[list[Any]], shown: Appearance) -> dict[int, int]:
    """A program that writes a formula leaves its value to the next spreadsheet that saves the file."""

    def is_empty(row: int, column: int) -> bool:
        return row >= len(rows) or column >= len(rows[row]) or rows[row][column] == ""

    counts = {column: sum(is_empty(row, column) for row in own) for column, own in shown.formulas.items()}
    return {column: count for column, count in counts.items() if count}


def _choose_sheet(book: CalamineWorkbook, reading: ResolvedReading) -> str:
    stated = reading.sheet
    sheets = [meta for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    names = [meta.name for meta in sheets]
    if stated is not None:
        return (
            _at_position(names, stated) or names[find_columns([stated], names, ("sheet",), say("error_what_sheet"))[0]]
        )

    for sheet in reading.usual.sheets:
        namesakes = [name for name in names if fold(name) == fold(sheet)]
        usual = sheet if sheet in names else _at_position(names, sheet) or next(iter(namesakes), None)
        if usual:
            return usual

    candidates = [meta.name for meta in sheets if meta.visible == SheetVisibleEnum.Visible]
    if len(candidates) > 1:
        candidates = [name for name in candidates if _holds_numbers(book, name)] or candidates
    if not candidates:
        raise StudyError(say("error_empty_workbook"))
    if len(candidates) > 1:
        text = say("error_several_sheets", count=len(candidates), names=candidates)
        raise StudyError(Problem(say("error_choose_sheet", text=text), ("sheet",)))
    return candidates[0]


def _at_position(names: list[str], sheet: str) -> str | None:
    is_position = sheet not in names and re.fullmatch("[0-9]{1,4}", sheet) and 1 <= int(sheet) <= len(names)
    return names[int(sheet) - 1] if is_position else None


def _holds_numbers(book: CalamineWorkbook, name: str) -> bool:
    """Whether a sheet could be the table, and is not blank or a page of notes."""
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=200)
    return sum(any(is_number(trim(str(cell))) for cell in row) for row in rows) > 1


def _hidden_notices(rows: list[list[Any]], shown: Appearance) -> list[Message]:
    """Hidden cells are read like any other, so the user is told of those that hold something."""
    width = len(rows[0]) if rows else 0
    hidden_rows = [row for run in shown.hidden_rows for row in rows[run.start : run.stop]]
    hidden_columns = [column for run in shown.hidden_columns for column in range(run.start, min(run.stop, width))]
    row_count = sum(any(cell != "" for cell in row) for row in hidden_rows)
    column_count = sum(any(row[column] != "" for row in rows) for column in hidden_columns)
    counts = {"read_hidden_rows": row_count, "read_hidden_columns": column_count}
    return [say(code, count=count) for code, count in counts.items() if count]


def _spell_row(row: list[Any], styles: dict[int, Style]) -> list[str]:
    spelt = [_spell(cell) for cell in row]
    for column, style in styles.items():
        cell = row[column] if column < len(row) else None
        if type(cell) not in (int, float):
            continue
        if style.percent:
            # In decimals, since 0.07 * 100 is 7.000000000000001.
            spelt[column] = _spell(float(Decimal(repr(cell)) * 100)) + "%"
        elif spelt[column].isdigit():
            spelt[column] = spelt[column].zfill(style.digits)
    return spelt


def _spell(cell: Any) -> str:
    """A cell as text that reads back as the same value."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal shows that the point in 1.234 is no thousands mark.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, dt.timedelta):
        return spell_duration(cell.total_seconds())
    if isinstance(cell, str):
        long_duration = _ODS_DURATION.fullmatch(cell)
        return ":".join(long_duration.groups()) if long_duration else cell
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        return str(cell.date())
    return str(cell)
