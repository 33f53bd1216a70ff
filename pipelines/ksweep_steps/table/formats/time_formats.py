"""The numbers that SPSS, Stata and SAS show as dates, times and durations."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ksweep_steps.space import Floats

_DAY = 86_400
_WEEKS_A_YEAR = 52
"""Stata's last week of a year is longer than the others."""
_FARTHEST = 1e11
"""In seconds from the start of the count: some 3,000 years."""


@dataclass(frozen=True, kw_only=True)
class _Count:
    """What the numbers under some display formats count."""

    formats: str
    seconds: float = 0
    months: int = 0
    is_weeks: bool = False
    is_duration: bool = False


_STARTS = {"SPSS": "1582-10-14", "Stata": "1960-01-01", "SAS": "1960-01-01"}
_COUNTS = {
    "SPSS": [
        _Count(formats=r"[DM]?TIME[\d.]*", seconds=1, is_duration=True),
        _Count(formats=r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*", seconds=1),
    ],
    "Stata": [
        _Count(formats=r"%-?t[cC].*", seconds=0.001),
        _Count(formats=r"%-?t?d.*", seconds=_DAY),
        _Count(formats=r"%-?tw.*", is_weeks=True),
        _Count(formats=r"%-?tm.*", months=1),
        _Count(formats=r"%-?tq.*", months=3),
        _Count(formats=r"%-?th.*", months=6),
    ],
    "SAS": [
        _Count(formats=r"(TIME|TIMEAMPM|TOD|HHMM|MMSS|HOUR|(IS|[BE])8601TM)[\d.]*", seconds=1, is_duration=True),
        _Count(formats=r"(DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM[A-Z]*|(IS|[BE])8601D[NTZ])[\d.]*", seconds=1),
        _Count(
            formats=r"(DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|WEEKDAT|WORDDAT|JULIAN|NLDATE|(IS|[BE])8601DA).*",
            seconds=_DAY,
        ),
    ],
}


def _moments(numbers: Floats, count: _Count, start: np.datetime64) -> np.ndarray:
    if count.months:
        return start.astype("datetime64[M]") + (numbers * count.months).astype("timedelta64[M]")
    if count.is_weeks:
        years, weeks = np.divmod(numbers, _WEEKS_A_YEAR)
        return start.astype("datetime64[Y]") + years.astype("timedelta64[Y]") + (7 * weeks).astype("timedelta64[D]")
    return start + np.round(numbers * count.seconds * 1000).astype("timedelta64[ms]")


def as_times(column: pd.Series, program: str, shown_as: str) -> pd.Series | None:
    """The column as dates or durations, if its display format is one of those."""
    count = next((count for count in _COUNTS[program] if re.fullmatch(count.formats, shown_as)), None)
    if count is None:
        return None
    numbers = column.to_numpy(float)
    largest_step = count.seconds or 366 * _DAY / 2
    if (np.abs(numbers) * largest_step > _FARTHEST).any():
        return None
    if count.is_duration:
        return pd.to_timedelta(column, unit="s")
    return pd.Series(_moments(numbers, count, np.datetime64(_STARTS[program])).astype("datetime64[ms]"), column.index)
