"""Files that are not text: workbooks, SPSS and Parquet."""

import datetime as dt
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

import pandas as pd

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import find_columns
from ksweep_steps.table.cells import is_number
from ksweep_steps.table.grid import Grid
from ksweep_steps.table.limits import check_bytes, check_shape
from ksweep_steps.table.table import trim


@contextmanager
def _damaged(kind: str) -> Iterator[None]:
    try:
        yield
    except (StudyError, KeyboardInterrupt, SystemExit):
        raise
    # These libraries raise many types on a damaged file, and a panic in calamine is not even an Exception.
    except BaseException as error:
        raise StudyError(
            f"The file cannot be read as {kind} ({error}). It may be damaged or have a password: save it again."
        ) from None


def read_sheet(file: BinaryIO, sheet: str | None, usual_sheet: str | None) -> Grid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _damaged("a workbook"):
        if zipfile.is_zipfile(file):
            check_bytes(sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheets = [meta for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
        if sheet is None:
            shown = [meta.name for meta in sheets if meta.visible == SheetVisibleEnum.Visible]
            if len(shown) > 1 and usual_sheet not in shown:
                shown = [name for name in shown if _holds_numbers(load(name).to_python(nrows=200))] or shown
            name = _only_sheet(shown, usual_sheet)
        else:
            name = _named_sheet([meta.name for meta in sheets], sheet)
        cells = load(name)
        check_shape(cells.total_height, cells.total_width)
        rows = cells.to_python(skip_empty_area=False)
    numbered = ((number, [_spell(cell) for cell in row]) for number, row in enumerate(rows, 1))
    return Grid.of_rows(numbered, None, [say("read_sheet", sheet=name)])


def _holds_numbers(rows: list[list[Any]]) -> bool:
    """Whether a sheet could be the table, and is not blank or a page of notes."""
    return sum(any(is_number(trim(str(cell))) for cell in row) for row in rows) > 1


def _only_sheet(names: list[str], usual: str | None) -> str:
    if not names:
        raise StudyError("The workbook is empty.")
    if usual is not None and usual in names:
        return usual
    if len(names) > 1:
        text = f"{len(names)} sheets could be the table: {', '.join(names)}. Choose one with `sheet` or --sheet."
        raise StudyError(Problem(text, ("sheet",)))
    return names[0]


def _named_sheet(names: list[str], sheet: str) -> str:
    if sheet not in names and re.fullmatch("[0-9]{1,4}", sheet) and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    return names[find_columns([sheet], names, ("sheet",), "sheet")[0]]


def _spell(cell: Any) -> str:
    """A cell as text that reads back as the same value."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal shows that the point in 1.234 is no thousands mark.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        return str(cell.date())
    return str(cell)


def read_spss(file: BinaryIO) -> pd.DataFrame:
    import pyreadstat

    with _damaged("SPSS data"):
        frame, _ = pyreadstat.read_sav(file)  # type: ignore[call-overload]
    return frame


def read_parquet(file: BinaryIO) -> pd.DataFrame:
    import pyarrow.parquet as parquet

    with _damaged("Parquet"):
        source = parquet.ParquetFile(file)
        check_shape(source.metadata.num_rows, source.metadata.num_columns)
        return source.read().to_pandas(integer_object_nulls=True)
