"""How a sheet shows its cells, which calamine does not tell: percentages, leading zeros, hidden rows and columns."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat

lazy import xlrd

from ksweep_steps.table.formats.grid import MergedDown

_Attributes = dict[str, str]


@dataclass(frozen=True)
class Style:
    percent: bool = False
    digits: int = 0
    """A whole number is padded with zeros to this length."""


_PERCENT = Style(percent=True)
_BUILT_IN_CODES = {"9": "0%", "10": "0.00%"}


@dataclass
class Appearance:
    """Rows and columns are counted from 0."""

    styles: dict[int, dict[int, Style]] = field(default_factory=lambda: defaultdict(dict))
    """By row, then column, for the cells that are not shown as plain numbers."""
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged_down: list[MergedDown] = field(default_factory=list)
    """Only for ods. Calamine knows the merged cells of the other formats."""
    formulas: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """Only for xlsx. By column, the rows whose cell is a formula that gives a number."""


def _style_of(code: str) -> Style | None:
    """What one of Excel's number formats does to the value that a reader sees."""
    without_literals = re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", code)
    for_positives = without_literals.split(";")[0]
    if "%" in for_positives:
        return _PERCENT
    return Style(digits=len(for_positives)) if re.fullmatch("0{2,40}", for_positives) else None


def _walk(
    part: IO[bytes], start: Callable[[str, _Attributes], None], text: Callable[[str], None] | None = None
) -> None:
    """Calls `start` with each XML element's name, without its prefix, and its attributes."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda name, attributes: start(name.rpartition(":")[2], attributes)
    parser.CharacterDataHandler = text
    with part:
        parser.ParseFile(part)


def _elements(archive: zipfile.ZipFile, name: str) -> list[tuple[str, _Attributes]]:
    elements: list[tuple[str, _Attributes]] = []
    if name in archive.namelist():
        _walk(archive.open(name), lambda tag, attributes: elements.append((tag, attributes)))
    return elements


def of_xlsx(archive: zipfile.ZipFile, sheet: str) -> Appearance:
    walker = _XlsxSheet(_xlsx_styles(archive))
    _walk(archive.open(_xlsx_part(archive, sheet)), walker.start)
    return walker.appearance


def _xlsx_part(archive: zipfile.ZipFile, sheet: str) -> str:
    """The name of the file inside a workbook that holds a sheet."""
    sheets = (attributes for tag, attributes in _elements(archive, "xl/workbook.xml") if tag == "sheet")
    entry = next(attributes for attributes in sheets if attributes["name"] == sheet)
    link = next(value for key, value in entry.items() if key.endswith(":id"))
    links = _elements(archive, "xl/_rels/workbook.xml.rels")
    target = next(attributes["Target"] for _, attributes in links if attributes.get("Id") == link)
    path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    return next(name for name in archive.namelist() if name.lower() == path.lower())


def _xlsx_styles(archive: zipfile.ZipFile) -> dict[str, Style | None]:
    """The styles by the number that a cell refers to them with."""
    codes = dict(_BUILT_IN_CODES)
    styles: dict[str, Style | None] = {}
    section = ""
    for tag, attributes in _elements(archive, "xl/styles.xml"):
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif tag == "numFmt" and section == "numFmts":
            codes[attributes["numFmtId"]] = attributes["formatCode"]
        elif tag == "xf" and section == "cellXfs":
            styles[str(len(styles))] = _style_of(codes.get(attributes.get("numFmtId", ""), ""))
    return styles


class _XlsxSheet:
    """A row or cell that does not give its place follows the one before it."""

    def __init__(self, styles: dict[str, Style | None]) -> None:
        self.styles = styles
        self.appearance = Appearance()
        self.row = -1
        self.letters = ""
        self.cells_since_letters = 0
        self.is_text = False

    def start(self, tag: str, attributes: _Attributes) -> None:
        hidden = attributes.get("hidden") in ("1", "true")
        if tag == "c":
            self._cell(attributes)
        elif tag == "f" and not self.is_text:
            self.appearance.formulas[self._column()].append(self.row)
        elif tag == "row":
            self.row = int(attributes["r"]) - 1 if "r" in attributes else self.row + 1
            self.letters = ""
            self.cells_since_letters = 0
            if hidden:
                self.appearance.hidden_rows.append(range(self.row, self.row + 1))
        elif tag == "col" and hidden:
            self.appearance.hidden_columns.append(range(int(attributes["min"]) - 1, int(attributes["max"])))

    def _cell(self, attributes: _Attributes) -> None:
        if "r" in attributes:
            self.letters = attributes["r"].rstrip("0123456789")
            self.cells_since_letters = 0
        else:
            self.cells_since_letters += 1
        self.is_text = attributes.get("t", "n") != "n"
        style = self.styles.get(attributes.get("s", "0"))
        if style:
            self.appearance.styles[self.row][self._column()] = style

    def _column(self) -> int:
        number = 0
        for letter in self.letters.upper():
            number = 26 * number + ord(letter) - ord("A") + 1
        return number + self.cells_since_letters - 1


def of_ods(archive: zipfile.ZipFile, sheet: str) -> Appearance:
    walker = _OdsSheet(sheet)
    _walk(archive.open("content.xml"), walker.start, walker.text)
    return walker.appearance


class _OdsSheet:
    """In ods one element stands for a run of equal rows, columns or cells."""

    def __init__(self, sheet: str) -> None:
        self.sheet = sheet
        self.appearance = Appearance()
        self.inside = False
        self.rows = range(0)
        self.columns = range(0)
        self.number_cell = False

    def start(self, tag: str, attributes: _Attributes) -> None:
        if tag == "table":
            self.inside = attributes.get("table:name") == self.sheet
        if not self.inside:
            return
        hidden = attributes.get("table:visibility", "visible") != "visible"
        if tag == "table-row":
            self.rows = _next_run(self.rows, attributes.get("table:number-rows-repeated"))
            self.columns = range(0)
            if hidden:
                self.appearance.hidden_rows.append(self.rows)
        elif tag == "table-column":
            self.columns = _next_run(self.columns, attributes.get("table:number-columns-repeated"))
            if hidden:
                self.appearance.hidden_columns.append(self.columns)
        elif tag in ("table-cell", "covered-table-cell"):
            self.columns = _next_run(self.columns, attributes.get("table:number-columns-repeated"))
            self._cell(attributes)

    def _cell(self, attributes: _Attributes) -> None:
        kind = attributes.get("office:value-type")
        self.number_cell = kind == "float"
        if kind == "percentage":
            self._set(_PERCENT)
        spanned = int(attributes.get("table:number-rows-spanned", 1))
        if spanned > 1:
            first = self.rows.start
            self.appearance.merged_down.append(MergedDown(self.columns.start, first, first + spanned - 1))

    def text(self, shown: str) -> None:
        if self.inside and self.number_cell and re.fullmatch("0[0-9]{1,39}", shown):
            self._set(Style(digits=len(shown)))

    def _set(self, style: Style) -> None:
        for row in self.rows:
            self.appearance.styles[row].update(dict.fromkeys(self.columns, style))


def _next_run(last: range, repeated: str | None) -> range:
    return range(last.stop, last.stop + int(repeated or 1))


def of_xls(data: bytes, sheet: str) -> Appearance:
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO(), ignore_workbook_corruption=True
    )
    codes = {key: entry.format_str or "" for key, entry in book.format_map.items()}
    styles = [_style_of(codes.get(entry.format_key, "")) for entry in book.xf_list]
    cells = book.sheet_by_name(sheet)
    appearance = Appearance(
        hidden_rows=[range(row, row + 1) for row, info in cells.rowinfo_map.items() if info.hidden],
        hidden_columns=[range(column, column + 1) for column, info in cells.colinfo_map.items() if info.hidden],
    )
    for row in range(cells.nrows):
        for column, cell in enumerate(cells.row(row)):
            style = styles[cell.xf_index] if cell.ctype == xlrd.XL_CELL_NUMBER else None
            if style:
                appearance.styles[row][column] = style
    return appearance
