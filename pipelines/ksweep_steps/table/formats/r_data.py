"""R's .rds and .RData files. They are parsed as data, and no R code in them is run."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import rdata

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import find_columns, listing
from ksweep_steps.table.formats.content import reading_as
from ksweep_steps.table.formats.frames import of_frame
from ksweep_steps.table.recipe import Origin
from ksweep_steps.table.resolved import ResolvedReading
from ksweep_steps.table.table import RawTable

_UNITS = {"secs": "s", "mins": "min", "hours": "h", "days": "D", "weeks": "W"}


def _numbers(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _dates(values: Any, attributes: Mapping[str, Any], unit: str) -> pd.DatetimeIndex:
    """R counts from 1970, in UTC. A time that names its zone is shown in that zone."""
    moments = pd.to_datetime(_numbers(values), unit=unit, utc=True)
    zone = str(attributes["tzone"][0]) if "tzone" in attributes else ""
    return moments.tz_convert(zone or "UTC").tz_localize(None)


def _durations(values: Any, attributes: Mapping[str, Any]) -> pd.TimedeltaIndex:
    return pd.to_timedelta(_numbers(values), unit=_UNITS[str(attributes["units"][0])])


def _long_integers(values: Any, attributes: Mapping[str, Any]) -> Any:
    """The bit64 package keeps each in the bytes of a float, and the lowest stands for NA."""
    integers = np.asarray(values, np.float64).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)


_CLASSES: dict[Any, Any] = {
    **rdata.conversion.DEFAULT_CLASS_MAP,
    "Date": partial(_dates, unit="D"),
    "POSIXct": partial(_dates, unit="s"),
    "difftime": _durations,
    "integer64": _long_integers,
}


def read_r(data: bytes, reading: ResolvedReading) -> RawTable:
    """`sheet` chooses among the tables of an .RData file."""
    is_workspace = data.startswith(b"RD")
    # rdata warns of each class that it reads as its parent, such as a tibble.
    with reading_as("R data"), warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(data, extension=".rda" if is_workspace else ".rds")
        content = rdata.conversion.convert(
            parsed,
            _CLASSES,
            default_encoding=reading.encoding or "utf-8",
            force_default_encoding=bool(reading.encoding),
        )
        objects = content if is_workspace else {"": content}
        frames = {str(name): _as_frame(value) for name, value in objects.items() if _is_table(value)}
    if not frames:
        raise StudyError("The R file holds no data frame or matrix. In R, save one with saveRDS(table, file).")

    names = list(frames)
    usual = [name for name in reading.usual.sheets if name in names]
    if reading.sheet and is_workspace:
        name = names[find_columns([reading.sheet], names, ("sheet",), "table")[0]]
    elif usual:
        name = usual[0]
    elif len(names) == 1:
        name = names[0]
    else:
        text = f"The file holds {len(names)} tables: {listing(names)}. Choose one with `sheet` or --sheet."
        raise StudyError(Problem(text, ("sheet",)))
    frame = frames[name]
    factors = [str(column) for column, kind in frame.dtypes.items() if kind == "category" and not kind.ordered]
    raw = of_frame(frame)
    return replace(
        raw,
        decisions=[say("read_r_table", name=name), *raw.decisions] if name else raw.decisions,
        origin=Origin(encoding=reading.encoding or "utf-8", sheet=name or None),
        categories={column: {} for column in factors},
    )


def _is_table(value: Any) -> bool:
    return getattr(value, "ndim", None) == 2


def _as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        # Unless rows are named, R numbers them, and those numbers are no column.
        numbered = all(str(name) == str(number) for number, name in enumerate(table.index, 1))
        return table.reset_index(drop=True) if numbered else table
    # A matrix with row or column names arrives as an xarray.
    frame = pd.DataFrame(table) if isinstance(table, np.ndarray) else table.to_pandas()
    if isinstance(frame.columns, pd.RangeIndex):
        frame.columns = [f"col{position + 1}" for position in frame.columns]
    return frame.rename_axis(index=None)
