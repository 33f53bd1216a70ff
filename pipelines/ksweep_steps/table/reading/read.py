"""The one reader: from a file, a DataFrame or a bundled name to a Table."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
lazy from sklearn import datasets

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.table.formats.arff import read_arff
from ksweep_steps.table.formats.content import Content, identify, is_named
from ksweep_steps.table.formats.delimited import read_text
from ksweep_steps.table.formats.frames import of_frame, read_parquet
from ksweep_steps.table.formats.grid import Grid
from ksweep_steps.table.limits import check_bytes
from ksweep_steps.table.reading.build import build
from ksweep_steps.table.reading.layout import cut
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.resolved import ResolvedReading, resolved
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import RawTable, Table
lazy from ksweep_steps.table.formats.r_data import read_r
lazy from ksweep_steps.table.formats.statistical import read_statistical
lazy from ksweep_steps.table.formats.workbook import read_sheet


def read_table(path: Path, reading: Reading, study: Recipe | None = None) -> Table:
    """For new rows, `study` is the recipe of their study. It settles what the file itself leaves open."""
    settings = resolved(reading, study)
    return build(_raw_table(identify(_bytes_of(path), path.name, settings), settings), settings)


def table_from_frame(frame: pd.DataFrame, reading: Reading, study: Recipe | None = None) -> Table:
    """An index that has a name, or is not whole numbers, becomes a column."""
    return build(of_frame(frame), resolved(reading, study))


def read_cells(source: Path | pd.DataFrame, reading: Reading) -> Grid:
    """Every cell as text, with no header or table picked out, as a matrix needs it."""
    if isinstance(source, pd.DataFrame):
        return Grid.of_table(of_frame(source))
    settings = resolved(reading)
    cells = _read_format(identify(_bytes_of(source), source.name, settings), settings)
    grid = cells if isinstance(cells, Grid) else Grid.of_table(cells)
    grid.check_quotes()
    return grid


def builtin_table(name: str) -> Table:
    load, label = {"iris": (datasets.load_iris, "species"), "wine": (datasets.load_wine, "cultivar")}[name]
    bunch = load()
    frame = pd.DataFrame(bunch.data, columns=bunch.feature_names).assign(**{label: bunch.target_names[bunch.target]})
    return table_from_frame(frame, Reading())


def _raw_table(content: Content, reading: ResolvedReading) -> RawTable:
    cells = _read_format(content, reading)
    raw = cut(cells, reading) if isinstance(cells, Grid) else cells
    if content.member is None:
        return raw
    return replace(raw, decisions=[say("read_member", name=content.member.rpartition("/")[2]), *raw.decisions])


def _bytes_of(path: Path) -> bytes:
    try:
        if not path.is_file():
            text = say("error_not_a_file", path=path) if path.exists() else say("error_no_file", path=path)
            raise StudyError(Problem(text, ("path",)))
        check_bytes(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        text = say("error_cannot_open", path=path, cause=error.strerror)
        raise StudyError(Problem(text, ("path",))) from None


def _read_format(content: Content, reading: ResolvedReading) -> Grid | RawTable:
    if content.member and reading.sheet and is_named(content.member, reading.sheet):
        reading = reading.model_copy(update={"sheet": None})
    match content.format:
        case "text":
            return read_text(content.data, reading)
        case "workbook":
            return read_sheet(content.data, reading)
        case "parquet":
            return read_parquet(content.data)
        case "arff":
            return read_arff(content.data, reading)
        case "r":
            return read_r(content.data, reading)
        case _:
            return read_statistical(content, reading)
