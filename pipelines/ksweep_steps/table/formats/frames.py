"""Tables whose columns come with names and types: a DataFrame, and Parquet."""

import numpy as np
import pandas as pd
import pyarrow as pa
lazy import pyarrow.parquet as parquet

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.table.formats.content import reading_as
from ksweep_steps.table.ledger import ColumnRole, Ledger
from ksweep_steps.table.limits import check_shape
from ksweep_steps.table.spelling import spell_duration
from ksweep_steps.table.table import Cells, RawTable


def of_frame(frame: pd.DataFrame) -> RawTable:
    """An index that has a name, or is not whole numbers, becomes a column."""
    check_shape(*frame.shape)
    if frame.empty:
        raise StudyError(say("error_empty_table"))
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    meaningful = [level for level in levels if level.name is not None or level.dtype.kind not in "iu"]
    index = [(level.name, pd.Series(level)) for level in meaningful if level.name not in frame.columns]

    names = []
    columns = []
    binary = []
    for label, series in [*index, *frame.items()]:
        cells = _cells(series)
        if cells is None:
            binary.append(_name(label))
        else:
            names.append(_name(label))
            columns.append(cells)
    return RawTable(
        names=names,
        columns=columns,
        lines=np.arange(1, len(frame) + 1),
        decisions=[say("read_binary", columns=binary)] if binary else [],
        ledger=Ledger(columns=[ColumnRole(name, "left out", say("role_binary"), False, 0) for name in binary]),
    )


def _name(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(map(str, label))
    return "" if label is None else str(label)


def _cells(series: pd.Series) -> Cells | None:
    """Numbers as they are and all else as text. None for bytes that are not text, such as a map's shapes."""
    if series.dtype.kind in "iuf" and not isinstance(series.dtype, pd.SparseDtype):
        cells = pa.array(series.astype("float32") if series.dtype == "float16" else series, from_pandas=True)
        # By way of text, single precision's 24.7 is the 24.7 of every other format.
        return cells.cast(pa.string()).cast(pa.float64()) if cells.type == pa.float32() else cells
    if series.dtype.kind == "m":
        series = series.dt.total_seconds().map(spell_duration, na_action="ignore")
    try:
        if pd.api.types.infer_dtype(series) == "bytes":
            series = series.str.decode("utf-8")
        text = series.astype(str).where(series.notna())
    except UnicodeError:
        return None
    return pa.array(text, pa.string(), from_pandas=True)


def read_parquet(data: bytes) -> RawTable:
    with reading_as("Parquet"):
        source = parquet.ParquetFile(pa.BufferReader(data))
        check_shape(source.metadata.num_rows, source.metadata.num_columns)
        frame = source.read().to_pandas(integer_object_nulls=True)
    return of_frame(frame)
