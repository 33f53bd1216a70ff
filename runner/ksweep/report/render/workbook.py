"""The Excel workbook: every row with its cluster, and every table of the report."""

import io
import re
from datetime import datetime
from typing import NamedTuple

import pandas as pd
import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from ksweep.report import charts
from ksweep.report.analyses import analyses_of, lead_of
from ksweep.report.blocks import Cell, Table, cell, printable
from ksweep.report.narrator import Narrator
from ksweep.result.folder import COORDINATES

MOST_ROWS = 1_048_575
"""Of one sheet, below its header."""
_MOST_COLUMNS = 16_384
_MOST_LETTERS = 32_767
_LONGEST_SHEET_NAME = 31
_NOT_IN_SHEET_NAME = re.compile(r"[\[\]:*?/\\']")
_HEAD_ROW = 2
"""A table's sheet begins with its title and an empty row."""
_OPTIONS = {
    "strings_to_formulas": False,
    "strings_to_urls": False,
    "constant_memory": True,
    "nan_inf_to_errors": True,
    "remove_timezone": True,
    "use_zip64": True,
    "default_date_format": "yyyy-mm-dd",
}


class _Column(NamedTuple):
    title: str
    values: pd.Series


class _Entry(NamedTuple):
    """A line of the table of contents."""

    sheet: str
    title: str


def _columns_of(frame: pd.DataFrame) -> list[_Column]:
    return [_Column(str(name), values) for name, values in frame.items()]


def _figure_titles(narrator: Narrator) -> dict[str, str]:
    """The report's words for the pipelines' columns of members.csv."""
    titles = {}
    for pipeline in narrator.results.pipelines:
        titles[f"{pipeline} score"] = f"{pipeline} {narrator.text('overall_score')}"
        titles[f"{pipeline} rank"] = f"{pipeline} {narrator.text('rank')}"
    return titles


def _scores(narrator: Narrator) -> list[_Column]:
    """Each row's coordinates on the axes that the pipelines made."""
    features = set(narrator.results.dataset.features)
    made = [
        f"{name}/{column}"
        for name, pipeline in narrator.results.pipelines.items()
        for column in pipeline.columns
        if column not in features
    ]
    if not made or COORDINATES not in narrator.files.contents:
        return []
    return _columns_of(narrator.files.coordinates.filter(items=made).reset_index(drop=True))


def _row_columns(narrator: Narrator, rows: pd.DataFrame | None) -> list[_Column]:
    """The id, the cluster, the table's own columns, then what else is known of each row."""
    members = narrator.files.members.reset_index(drop=True)
    ids = _Column(narrator.files.members.index.name, narrator.files.members.index.to_series())
    groups = lead_of(narrator).in_workbook(narrator, members)
    if rows is None:
        shown = narrator.details.rows
        rows = pd.DataFrame(shown.columns, index=shown.positions).reindex(range(len(members)))
    titles = _figure_titles(narrator)
    for analysis in analyses_of(narrator):
        titles |= analysis.member_titles(narrator)
    columns = [
        ids,
        *(_Column(title, values) for title, values in groups.items()),
        *(column for column in _columns_of(rows) if column.title != ids.title),
        *(_Column(titles.get(column.title, column.title), column.values) for column in _columns_of(members)),
        *_scores(narrator),
    ]
    return columns[:_MOST_COLUMNS]


def _put(sheet: Worksheet, row: int, column: int, value: object, style: Format | None = None) -> None:
    """Writes a cell, with text kept as text."""
    if value is None:
        return
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
        return
    text = printable(value)[:_MOST_LETTERS]
    if text.startswith("<r>"):  # whole, xlsxwriter would take it for its own XML
        styles = [style] if style else []
        sheet.write_rich_string(row, column, "<", "r", text[2:], *styles)
    else:  # write() would take {=...} for a formula, whatever the options say
        sheet.write_string(row, column, text, style)


def _number_format(figure: Cell) -> str:
    """The format in which Excel shows the figure as the report does."""
    after_point = figure.text.partition(".")[2]
    places = len(re.split(r"\D", after_point)[0])
    digits = "0." + "0" * places if places else "0"
    if figure.text.endswith("%"):
        return f"{digits}%"
    return "General" if "e" in figure.text or not figure.text else f"#,##{digits}"


class _Writer:
    def __init__(self, sink: io.BytesIO) -> None:
        self.book = xlsxwriter.Workbook(sink, _OPTIONS)
        self.book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same result gives the same bytes
        self.head = self.book.add_format({"bold": True, "top": 1, "bottom": 1, "text_wrap": True})
        self.bold = self.book.add_format({"bold": True})
        self._number_styles: dict[tuple[str, bool], Format] = {}

    def _number_style(self, figure: Cell) -> Format:
        pattern = _number_format(figure)
        key = (pattern, figure.strong)
        if key not in self._number_styles:
            self._number_styles[key] = self.book.add_format({"num_format": pattern, "bold": figure.strong})
        return self._number_styles[key]

    def add_rows(self, name: str, columns: list[_Column]) -> list[str]:
        """Gives the names of as many sheets as the rows need."""
        names = []
        for part, start in enumerate(range(0, len(columns[0].values), MOST_ROWS), 1):
            sheet = self.book.add_worksheet(name if part == 1 else f"{name} {part}")
            sheet.freeze_panes(1, 1)
            sheet.set_column(0, len(columns) - 1, 14)
            for j, column in enumerate(columns):
                _put(sheet, 0, j, column.title, self.head)
            pieces = [column.values.iloc[start : start + MOST_ROWS] for column in columns]
            with_blanks = [piece.astype(object).where(piece.notna(), None) for piece in pieces]
            for i, row in enumerate(zip(*with_blanks, strict=True), 1):
                for j, value in enumerate(row):
                    _put(sheet, i, j, value)
            sheet.autofilter(0, 0, len(pieces[0]), len(columns) - 1)
            names.append(sheet.name)
        return names

    def add_table(self, name: str, table: Table) -> str:
        """Gives the sheet's name, which is as near to `name` as Excel allows."""
        allowed = _NOT_IN_SHEET_NAME.sub(" ", printable(name))[:_LONGEST_SHEET_NAME].strip()
        sheet = self.book.add_worksheet(allowed)
        grid = [[cell(entry) for entry in row] for row in (table.head, *table.rows)]
        for j, column in enumerate(zip(*grid, strict=True)):
            widest = max(charts.text_width(entry.written, 2) for entry in column)
            sheet.set_column(j, j, min(60, 3 + widest))
        _put(sheet, 0, 0, table.title, self.bold)
        for i, row in enumerate(grid, _HEAD_ROW):
            for j, entry in enumerate(row):
                if entry.value is None:
                    _put(sheet, i, j, entry.written, self.head if i == _HEAD_ROW else None)
                else:
                    _put(sheet, i, j, entry.value, self._number_style(entry))
        if table.note:
            _put(sheet, _HEAD_ROW + len(grid) + 1, 0, table.note)
        return sheet.name


def build(narrator: Narrator, tables: list[Table], rows: pd.DataFrame | None) -> bytes:
    """`tables` are in the order of their numbers in the Word file."""
    sink = io.BytesIO()
    writer = _Writer(sink)
    row_sheets = writer.add_rows(narrator.text("rows_sheet"), _row_columns(narrator, rows))
    rows_title = narrator.text("all_rows")
    entries = [_Entry(sheet, rows_title) for sheet in row_sheets]
    contents = writer.book.add_worksheet(narrator.text("contents"))
    for position, table in enumerate(tables, 1):
        sheet = writer.add_table(f"{position} {table.title}", table)
        entries.append(_Entry(sheet, table.title))

    contents.set_column(0, 1, 40)
    title = ": ".join(filter(None, [narrator.files.run.title, lead_of(narrator).label(narrator)]))
    _put(contents, 0, 0, title, writer.bold)
    if rows is None and narrator.files.dataset_spec.keeps_its_rows:
        _put(contents, 1, 0, narrator.text("rows_without_data"))
    for i, entry in enumerate(entries, 3):
        contents.write_url(i, 0, f"internal:'{entry.sheet}'!A1", string=entry.sheet)
        _put(contents, i, 1, entry.title)
    writer.book.close()
    return sink.getvalue()
