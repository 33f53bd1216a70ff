"""CSV in the UTF-8 that Excel opens, with the user's text kept as text."""

import io
import re
from typing import Any

lazy import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy from pyarrow import csv

BOM = b"\xef\xbb\xbf"
_FORMULA = r"'*\s*[=+\-@\t\r]"
_OF_CLASSES = re.compile(r"discriminant(#\d+)? (class|predicted)")
"""These columns are text, also where a class is called 007."""
_NUMBER = r"^[+-]?[0-9]*\.?[0-9]+$"


def _guarded(texts: Any) -> Any:
    """An apostrophe before any text that a spreadsheet would take for a formula."""
    risky = pc.and_not(pc.match_substring_regex(texts, f"^{_FORMULA}"), pc.match_substring_regex(texts, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts) if pc.any(risky).as_py() else texts


def write(columns: list[tuple[str, Any]]) -> bytes:
    """The bytes of a CSV file with these names and columns."""
    arrays = []
    for _, values in columns:
        array = values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)
        is_text = pa.types.is_string(array.type) or pa.types.is_large_string(array.type)
        arrays.append(_guarded(array) if is_text else array)
    names = _guarded(pa.array([name for name, _ in columns])).to_pylist()
    sink = io.BytesIO()
    sink.write(BOM)
    csv.write_csv(pa.table(arrays, names), sink)
    return sink.getvalue()


def _unguarded(names: Any) -> Any:
    return names.fillna("").astype(str).str.replace(f"^'({_FORMULA})", r"\1", regex=True)


def read(content: bytes) -> Any:
    """A DataFrame of what `write` wrote, indexed by the ids as text."""
    of_classes = filter(_OF_CLASSES.fullmatch, pd.read_csv(io.BytesIO(content), nrows=0).columns[1:])
    frame = pd.read_csv(
        io.BytesIO(content),
        converters={0: str},
        dtype=dict.fromkeys(of_classes, "string"),
        keep_default_na=False,
        na_values=[""],
        dtype_backend="numpy_nullable",
    )
    frame = frame.set_index(frame.columns[0])
    frame.index = _unguarded(frame.index)
    frame.columns = _unguarded(frame.columns)
    return frame


def read_lists(content: bytes, positions: list[int]) -> tuple[list[str], list[list[int | None]]]:
    """The ids, and the columns of whole numbers at these positions, without the time that pandas takes to import."""
    names = [f"f{position}" for position in positions]
    table = csv.read_csv(
        io.BytesIO(content),
        csv.ReadOptions(autogenerate_column_names=True),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(
            include_columns=["f0", *names],
            column_types=dict.fromkeys(["f0", *names], pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    ).slice(1)
    ids = pc.replace_substring_regex(table["f0"], f"^'({_FORMULA})", r"\1").to_pylist()
    return [name or "" for name in ids], [table[name].cast(pa.int32()).to_pylist() for name in names]


def keys(ids: Any) -> Any:
    """An index of each id with its occurrence, by which the second row with an id is joined to the second."""
    ids = pd.Series(ids, dtype=object)
    return pd.MultiIndex.from_arrays([ids, ids.groupby(ids).cumcount()])


def joined_ids(rows: pd.DataFrame, names: list[str]) -> pd.Series:
    """An id of several columns is their texts with a space between."""
    texts = rows.reindex(columns=names).astype("string").fillna("")
    first, *others = (column for _, column in texts.items())
    return first.str.cat(others, sep=" ") if others else first
