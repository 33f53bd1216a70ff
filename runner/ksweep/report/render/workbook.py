"""The Excel workbook: every row with its cluster, and every table of the report."""

import io
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import pandas as pd
import xlsxwriter

from ksweep.report import charts
from ksweep.report.blocks import Cell, Table, cell, printable
from ksweep.report.context import Context
from ksweep.result import rows as sheets

MOST_ROWS = 1_048_575
"""Of one sheet, below its header."""
_MOST_COLUMNS, _MOST_LETTERS = 16_384, 32_767
_OPTIONS = {
    **dict.fromkeys(("strings_to_formulas", "strings_to_urls"), False),
    **dict.fromkeys(("constant_memory", "nan_inf_to_errors", "remove_timezone", "use_zip64"), True),
    "default_date_format": "yyyy-mm-dd",
}


def _columns(c: Context, rows: pd.DataFrame | None) -> list[tuple[str, pd.Series]]:
    """The id, the cluster, the table's own columns, then what else is known of each row."""
    members = sheets.read(c.stored.file("members.csv")).reset_index(drop=False, allow_duplicates=True)
    ids, labels, *figures = ((str(name), values) for name, values in members.items())
    if rows is None:
        held = c.details["rows"]
        rows = pd.DataFrame(held["columns"], index=held["positions"]).reindex(range(len(members)))
    own = [(str(name), values) for name, values in rows.items() if name != ids[0]]
    words = {"silhouette": c.t("score_silhouette"), "stability": c.t("row_stability")}
    words |= {f"membership {j}": c.t("membership", cluster=j) for j in range(1, c.chosen["k"] + 1)}
    for pipeline in c.results["pipelines"]:
        words |= {
            f"{pipeline} {x}": f"{pipeline} {c.t(code)}" for x, code in (("score", "overall_score"), ("rank", "rank"))
        }
    named = labels[1].map(dict(enumerate(c.names(c.chosen))))
    found = [ids, (c.t("cluster"), labels[1]), (c.t("cluster_name"), named), *own]
    return [*found, *((words.get(name, name), values) for name, values in figures)][:_MOST_COLUMNS]


def _put(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    if isinstance(value, str) and value.startswith("<r>"):  # whole, xlsxwriter would take it for its own XML
        sheet.write_rich_string(row, column, "<", "r", printable(value)[2:_MOST_LETTERS], *filter(None, [style]))
    elif isinstance(value, str):  # write() would take {=...} for a formula, whatever the options say
        sheet.write_string(row, column, printable(value)[:_MOST_LETTERS], style)
    elif value is not None:
        sheet.write(row, column, value, style)


def _number_format(found: Cell) -> str:
    places = len(re.split(r"\D", found.text.partition(".")[2])[0])
    digits = "0" + ("." + "0" * places if places else "")
    return f"{digits}%" if found.text.endswith("%") else "General" if "e" in found.text else f"#,##{digits}"


class _Book:
    def __init__(self, sink: io.BytesIO) -> None:
        self.book = xlsxwriter.Workbook(sink, _OPTIONS)
        self.book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same result gives the same bytes
        self.head = self.book.add_format({"bold": True, "top": 1, "bottom": 1, "text_wrap": True})
        self.bold, self.styles = self.book.add_format({"bold": True}), dict[tuple[str, bool], Any]()

    def rows(self, name: str, columns: list[tuple[str, pd.Series]]) -> Iterator[str]:
        for part, start in enumerate(range(0, len(columns[0][1]), MOST_ROWS), 1):
            sheet = self.book.add_worksheet(name if part == 1 else f"{name} {part}")
            sheet.freeze_panes(1, 1)
            sheet.set_column(0, len(columns) - 1, 14)
            for j, (title, _) in enumerate(columns):
                _put(sheet, 0, j, title, self.head)
            pieces = [values.iloc[start : start + MOST_ROWS] for _, values in columns]
            for i, row in enumerate(zip(*(x.astype(object).where(x.notna(), None) for x in pieces), strict=True), 1):
                for j, value in enumerate(row):
                    _put(sheet, i, j, value)
            sheet.autofilter(0, 0, len(pieces[0]), len(columns) - 1)
            yield sheet.name

    def table(self, name: str, table: Table) -> str:
        sheet = self.book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", printable(name))[:31].strip())
        grid = [[cell(x) for x in row] for row in (table.head, *table.rows)]
        for j, column in enumerate(zip(*grid, strict=True)):
            sheet.set_column(j, j, min(60, 3 + max(charts.text_width(x.written, 2) for x in column)))
        _put(sheet, 0, 0, table.title, self.bold)
        for i, row in enumerate(grid, 2):
            for j, x in enumerate(row):
                if x.value is None:
                    _put(sheet, i, j, x.written, self.head if i == 2 else None)
                    continue
                if (key := (_number_format(x), x.strong)) not in self.styles:
                    self.styles[key] = self.book.add_format({"num_format": key[0], "bold": key[1]})
                _put(sheet, i, j, x.value, self.styles[key])
        _put(sheet, len(grid) + 3, 0, table.note or None)
        return sheet.name


def build(c: Context, tables: list[Table], rows: pd.DataFrame | None) -> bytes:
    """`tables` are in the order of their numbers in the Word file."""
    sink = io.BytesIO()
    own = _Book(sink)
    entries = [(name, c.t("all_rows")) for name in own.rows(c.t("rows_sheet"), _columns(c, rows))]
    contents = own.book.add_worksheet(c.t("contents"))
    entries += [(own.table(f"{i} {table.title}", table), table.title) for i, table in enumerate(tables, 1)]
    contents.set_column(0, 1, 40)
    _put(contents, 0, 0, f"{c.stored.old_run['title']}: {c.label(c.chosen)}", own.bold)
    _put(contents, 1, 0, c.t("rows_without_data") if rows is None else None)
    for i, (name, title) in enumerate(entries, 3):
        contents.write_url(i, 0, f"internal:'{name}'!A1", string=name)
        _put(contents, i, 1, title)
    own.book.close()
    return sink.getvalue()
