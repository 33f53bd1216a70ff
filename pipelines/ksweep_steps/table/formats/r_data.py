"""R's .rds and .RData files. They are parsed as data, and no R code in them is run."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import rdata
from rdata.parser import RObject, RObjectType

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import distinct_names, find_columns, listing
from ksweep_steps.table.formats.codes import Coding, of_coded_frame
from ksweep_steps.table.formats.content import reading_as
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.resolved import ResolvedReading
from ksweep_steps.table.table import RawTable

_Attributes = Mapping[str, Any]
_Convert = Callable[[RObject], Any]

_UNITS = {"secs": "s", "mins": "min", "hours": "h", "days": "D", "weeks": "W"}
_MATRIX_TYPES = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL)


@dataclass(frozen=True)
class _Labelled:
    """A column of the haven package, which brings files from SPSS and Stata."""

    values: Any
    coding: Coding


def _numbers(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _dates(values: Any, attributes: _Attributes, unit: str) -> pd.DatetimeIndex:
    """R counts from 1970, in UTC. A time that names its zone is shown in that zone."""
    moments = pd.to_datetime(_numbers(values), unit=unit, utc=True)
    zone = str(attributes["tzone"][0]) if "tzone" in attributes else ""
    return moments.tz_convert(zone or "UTC").tz_localize(None)


def _durations(values: Any, attributes: _Attributes) -> pd.TimedeltaIndex:
    return pd.to_timedelta(_numbers(values), unit=_UNITS[str(attributes["units"][0])])


def _long_integers(values: Any, attributes: _Attributes) -> Any:
    """The bit64 package keeps each in the bytes of a float, and the lowest stands for NA."""
    integers = np.asarray(values, np.float64).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)


def _factor(values: Any, attributes: _Attributes, ordered: bool) -> pd.Categorical:
    """A level that is NA, as `addNA` makes it, is a gap."""
    levels = np.array([None, *attributes["levels"]], object)
    positions = np.nan_to_num(_numbers(values)).astype(int)
    return pd.Categorical(levels[positions], ordered=ordered)


def _labelled(values: Any, attributes: _Attributes) -> Any:
    """Its declared missing values become gaps."""
    if values.dtype.kind not in "iuf":
        return values
    numbers = _numbers(values)
    low, high = attributes.get("na_range", (np.nan, np.nan))
    declared = np.isin(numbers, attributes.get("na_values", [])) | ((low <= numbers) & (numbers <= high))
    named_codes = attributes.get("labels")
    labels = {} if named_codes is None else {code: label for label, code in named_codes.to_series().dropna().items()}
    return _Labelled(np.where(declared, np.nan, numbers), Coding(labels=labels))


_CLASSES: dict[Any, Any] = {
    "factor": partial(_factor, ordered=False),
    "ordered": partial(_factor, ordered=True),
    "Date": partial(_dates, unit="D"),
    "POSIXct": partial(_dates, unit="s"),
    "difftime": _durations,
    "integer64": _long_integers,
    "haven_labelled": _labelled,
}


def read_r(data: bytes, reading: ResolvedReading) -> RawTable:
    """`sheet` chooses among the tables of an .RData file."""
    is_workspace = data.startswith(b"RD")
    encoding = reading.encoding or "utf-8"
    converter = rdata.conversion.SimpleConverter(
        _CLASSES, default_encoding=encoding, force_default_encoding=bool(reading.encoding)
    )
    convert = converter.convert
    # rdata warns of each class that it reads as its parent, such as a time series.
    with reading_as("R data"), warnings.catch_warnings(action="ignore"):
        content = rdata.parser.parse_data(data, extension=".rda" if is_workspace else ".rds").object
        objects = _named_in(content, convert) if is_workspace else {"": content}
        tables = {name: value for name, value in objects.items() if _is_table(value, convert)}
        name = _choose(list(tables), reading, is_workspace)
        frame, codings = _as_frame(tables[name], convert)
    raw = of_coded_frame(frame, codings, keeps_non_answers=reading.non_answers == "keep")
    factors = [str(column) for column, kind in frame.dtypes.items() if kind == "category" and not kind.ordered]
    return replace(
        raw,
        decisions=[say("read_r_table", name=name), *raw.decisions] if name else raw.decisions,
        origin=Origin(encoding=encoding, sheet=name or None, non_answers=raw.origin.non_answers),
        categories=raw.categories | {column: {} for column in factors},
    )


def _choose(names: list[str], reading: ResolvedReading, is_workspace: bool) -> str:
    if not names:
        raise StudyError(say("error_r_no_table"))
    if reading.sheet and is_workspace:
        return names[find_columns([reading.sheet], names, ("sheet",), say("error_what_table"))[0]]
    likely = [name for name in reading.usual.sheets if name in names][:1] or names
    if len(likely) > 1:
        text = say("error_file_tables", count=len(names), names=listing(names))
        raise StudyError(Problem(text, ("sheet",)))
    return likely[0]


def _named_in(pairs: RObject | None, convert: _Convert) -> dict[str, RObject]:
    """The objects of a workspace, or an object's attributes. They are not converted, since a function cannot be."""
    objects = {}
    while pairs is not None and pairs.tag is not None:
        objects[str(convert(pairs.tag))], pairs = pairs.value
    return objects


def _is_table(value: RObject, convert: _Convert) -> bool:
    if value.info.type not in (RObjectType.VEC, RObjectType.STR, *_MATRIX_TYPES):
        return False
    attributes = _named_in(value.attributes, convert)
    if value.info.type in _MATRIX_TYPES:
        return "dim" in attributes and len(convert(attributes["dim"])) == 2
    return "class" in attributes and "data.frame" in convert(attributes["class"])


def _as_frame(table: RObject, convert: _Convert) -> tuple[pd.DataFrame, dict[str, Coding]]:
    if table.info.type in _MATRIX_TYPES:
        return _of_matrix(convert(table)), {}
    columns = list(_columns(table, convert))
    # The repeats among the names are numbered here, so that each coding finds its column.
    named = dict(zip(distinct_names([name for name, _ in columns]), (values for _, values in columns), strict=True))
    codings = {name: values.coding for name, values in named.items() if isinstance(values, _Labelled)}
    frame = pd.DataFrame({name: _as_series(values) for name, values in named.items()})
    # Unless rows are named, R numbers them, and those numbers are no column.
    row_names = convert(_named_in(table.attributes, convert)["row.names"])
    is_named = row_names.dtype.kind not in "iu" and any(name != str(row) for row, name in enumerate(row_names, 1))
    return frame.set_axis(row_names) if is_named else frame, codings


def _columns(table: RObject, convert: _Convert) -> Iterator[tuple[str, Any]]:
    """A column may itself be a matrix, as `scale` leaves it, or a data frame."""
    for name, column in zip(convert(_named_in(table.attributes, convert)["names"]), table.value, strict=True):
        if not _is_table(column, convert):
            yield str(name or ""), convert(column)
            continue
        parts, _ = _as_frame(column, convert)
        for part, values in parts.items():
            yield f"{name}.{part}" if len(parts.columns) > 1 else str(name), values.array


def _as_series(values: Any) -> pd.Series:
    """Numbered from 0, whatever names or times the values had."""
    if isinstance(values, _Labelled):
        values = values.values
    if isinstance(values, np.ma.MaskedArray):
        return pd.Series(values.data).convert_dtypes().mask(np.ma.getmaskarray(values))
    if isinstance(values, Mapping):
        values = list(values.values())
    is_named_vector = hasattr(values, "dims")
    return pd.Series(np.asarray(values) if is_named_vector else values)


def _of_matrix(matrix: Any) -> pd.DataFrame:
    # One with row or column names arrives as an xarray.
    frame = pd.DataFrame(matrix) if isinstance(matrix, np.ndarray) else matrix.to_pandas()
    if isinstance(frame.columns, pd.RangeIndex):
        frame.columns = [f"col{position + 1}" for position in frame.columns]
    return frame.rename_axis(index=None)
