"""The one reader: from a file, a DataFrame or a bundled name to a Table."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.table import formats
from ksweep_steps.table.cells import parse
from ksweep_steps.table.delimited import read_text
from ksweep_steps.table.grid import pick
from ksweep_steps.table.large import LARGE_BYTES, read_large
from ksweep_steps.table.layout import cut
from ksweep_steps.table.limits import check_bytes, check_shape
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Cells, Table, as_text, mask, trim
from ksweep_steps.table.totals import labelled_totals, summed_rows, suspected_totals

__all__ = ["Table", "builtin_table", "read_new", "read_table", "table_from_frame"]


@dataclass(frozen=True)
class _Expected:
    """What an earlier file of the same kind was like. It settles only what this file leaves open."""

    names: Sequence[str] = ()
    decimal: str | None = None
    sheet: str | None = None


def read_table(path: Path, reading: Reading) -> Table:
    return _read(path, reading, _Expected())


def read_new(path: Path, recipe: dict[str, Any], sheet: str | None = None) -> Table:
    """A file of new rows for the study that `recipe` comes from."""
    known = Recipe.load(recipe)
    return _read(
        path,
        Reading(na=known.spec.na, totals=known.spec.totals, sheet=sheet),
        _Expected(known.header, known.decimal, known.spec.sheet),
    )


def _read(path: Path, reading: Reading, expected: _Expected) -> Table:
    try:
        if not path.is_file():
            raise StudyError(
                Problem(f"{path} is not a file." if path.exists() else f"There is no file {path}.", ("path",))
            )
        check_bytes(size := path.stat().st_size)
        # The first bytes tell the format: many an export named .xls is text.
        with path.open("rb", buffering=0) as file:
            magic = file.read(4)
            file.seek(0)
            if magic == b"PAR1" and path.suffix.lower() not in (".csv", ".tsv", ".txt"):
                return table_from_frame(formats.read_parquet(file), reading)
            if magic in (b"$FL2", b"$FL3"):
                return table_from_frame(formats.read_spss(file), reading)
            if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                grid = formats.read_sheet(file, reading.sheet, expected.sheet)
            else:
                if size > LARGE_BYTES and expected == _Expected() and (parts := read_large(file, reading)):
                    return _build(*parts, reading, ".")
                file.seek(0)
                grid = read_text(file.read(), reading)
    except OSError as error:
        text = f"{path} cannot be opened: {error.strerror}. If another program has it open, close it there."
        raise StudyError(Problem(text, ("path",))) from None
    names, columns, table = cut(grid, reading, expected.names)
    return _build(names, columns, table, reading, expected.decimal, semicolons=grid.delimiter == ";")


def table_from_frame(frame: pd.DataFrame, reading: Reading) -> Table:
    """An index that has a name, or is not whole numbers, becomes a column."""
    check_shape(*frame.shape)
    if frame.empty:
        raise StudyError("The table is empty.")
    levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    kept = [x for x in levels if x.name not in frame.columns and (x.name is not None or x.dtype.kind not in "iu")]
    labels = [*(level.name for level in kept), *frame.columns]
    names = [" ".join(map(str, x)) if isinstance(x, tuple) else "" if x is None else str(x) for x in labels]
    columns = [_cells(series) for series in (*map(pd.Series, kept), *(series for _, series in frame.items()))]
    return _build(names, columns, Table({}, np.arange(1, len(frame) + 1)), reading)


def _cells(series: pd.Series) -> Cells:
    if series.dtype.kind in "iuf" and not isinstance(series.dtype, pd.SparseDtype):
        cells = pa.array(series.astype("float32") if series.dtype == "float16" else series, from_pandas=True)
        # By way of text, single precision's 24.7 is the 24.7 of every other format.
        return cells.cast(pa.string()).cast(pa.float64()) if cells.type == pa.float32() else cells
    return pa.array(series.astype(str).where(series.notna()), pa.string(), from_pandas=True)


def builtin_table(name: str) -> Table:
    from sklearn import datasets

    load, label = {"iris": (datasets.load_iris, "species"), "wine": (datasets.load_wine, "cultivar")}[name]
    bunch = load()
    frame = pd.DataFrame(bunch.data, columns=bunch.feature_names).assign(**{label: bunch.target_names[bunch.target]})
    return table_from_frame(frame, Reading())


def _build(
    names: list[str],
    columns: list[Cells],
    table: Table,
    reading: Reading,
    usual_mark: str | None = None,
    semicolons: bool = False,
) -> Table:
    cells, table = _name(names, columns, table)

    def without(rows: dict[int, str]) -> Table:
        kept = np.delete(np.arange(len(table)), list(rows))
        notes = [say("read_total", line=int(table.lines[row]), label=label) for row, label in sorted(rows.items())]
        rest = replace(table, lines=table.lines[kept], decisions=[*table.decisions, *notes])
        return parse(
            {name: pick(column, kept) for name, column in cells.items()}, rest, reading, usual_mark, semicolons
        )

    if reading.totals == "keep":
        return without({})
    totals = labelled_totals(list(cells.values()))
    parsed = without(totals)
    sums = summed_rows(parsed)
    words = [column for column in parsed.columns.values() if column.values is None]
    if not totals and sums == [len(table) - 1] and all(column.absent[-1] for column in words):
        return without({sums[0]: ""})
    if suspects := sorted({*sums, *suspected_totals(parsed)}):
        parsed.decisions.append(say("read_total_kept", lines=parsed.lines[suspects[:12]].tolist()))
    return parsed


def _name(names: list[str], columns: list[Cells], table: Table) -> tuple[dict[str, Cells], Table]:
    """The columns by name, without the empty ones and without remarks written beside the table."""
    names = [unicodedata.normalize("NFC", trim(name)).replace("\r\n", "\n") for name in names]
    kept, empty, beside = [], [], []
    for position, (name, column) in enumerate(zip(names, columns, strict=True), 1):
        if not _filled(column[:50]) and not _filled(column):
            empty += [name] if name else []
        elif not name and any(names) and 4 * _filled(column) < len(column):
            beside.append(f"col{position}")
        else:
            kept.append((name or f"col{position}", position, column))
    if not kept:
        raise StudyError("The table has no values.")
    repeated = [name for name, count in Counter(name for name, _, _ in kept).items() if count > 1]
    if repeated:
        places = " and ".join(str(position) for name, position, _ in kept if name == repeated[0])
        text = f"Columns {places} have the same name, '{repeated[0]}'. Rename one, or set `header_row`."
        raise StudyError(Problem(text, ("header_row",)))
    notes = [say(code, columns=found) for code, found in (("read_empty", empty), ("read_beside", beside)) if found]
    table = replace(table, empty=tuple(empty), decisions=[*table.decisions, *notes])
    return {name: column for name, _, column in kept}, table


def _filled(cells: Cells) -> int:
    if not pa.types.is_string(cells.type):
        return len(cells) - cells.null_count
    return int(mask(pc.not_equal(as_text(cells), "")).sum())
