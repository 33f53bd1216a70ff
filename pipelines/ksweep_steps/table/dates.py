"""Columns of dates, whose order of day and month is decided by all their values together."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import words_of
from ksweep_steps.space import Floats
from ksweep_steps.table.table import Cells, Column, matching

_LOOKS_LIKE = r"^(\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|\d{1,2}[-/. ](\d{1,2}|[A-Za-z]{3})[-/. ]\d{2,4})([ T].*)?$"
_ORDERS = ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y"]
_SHORT_YEARS = ["%d-%m-%y", "%m-%d-%y", "%d-%b-%y"]
_USUAL_FORMATS = [*_ORDERS, *_SHORT_YEARS]
_DAY_NUMBERS = "excel"
"""The format of Excel's count of days, which shows where a cell has lost its date format."""
_EXCEL_START = "1899-12-30"
_DAY_NUMBER = r"^[2-5]\d{4}(\.\d+)?$"
"""From 1954 to 2064."""
_RUN_TOGETHER = r"^(19|20)\d\d[01]\d[0-3]\d$"
_NAMES_A_DATE = re.compile(r"(^| )(date|datum|day|time)( |$)|date$|datum$|日期|时间")
_GLANCE = 200
_TIME = r"[ T]\d{1,2}:\d\d.*$"


@dataclass
class Calendar:
    """What the expressions of one table share about dates."""

    formats: dict[str, str] = field(default_factory=dict)
    """The format of each column of dates: known from the study, or added when the column is first read."""
    stated: dict[str, str] = field(default_factory=dict)
    """The format that the spec gives for a column."""
    moved: dict[pd.Timestamp, pd.Timestamp] = field(default_factory=dict)
    """Dates written in the spec, and those that take their place."""
    days_to_spare: float | None = None
    """The fewest days that were counted up to a written date. Below 0, the table runs past that date."""

    def counted(self, days: pd.Series) -> None:
        """Takes note of days that were counted up to a written date."""
        fewest = float(days.min())
        if not np.isnan(fewest) and (self.days_to_spare is None or fewest < self.days_to_spare):
            self.days_to_spare = fewest


def holds_dates(column: Column) -> bool:
    """Whether most of a column's first cells look like dates."""
    if column.values is not None:
        return False
    looks = matching(column.text[:_GLANCE], _LOOKS_LIKE)[~column.absent[:_GLANCE]]
    return bool(2 * looks.sum() > len(looks))


def holds_day_numbers(name: str, column: Column) -> bool:
    """Whether numbers such as 20240710, or Excel's 45483, are dates. Only the name can tell them from amounts."""
    if column.values is None or column.absent.all() or not _NAMES_A_DATE.search(words_of(name)):
        return False
    cells = column.text.filter(pa.array(~column.absent))
    return any(matching(cells, pattern).all() for pattern in (_RUN_TOGETHER, _DAY_NUMBER))


def could_be_years(values: Floats) -> bool:
    return bool(np.nanmin(values) >= 1800 and np.nanmax(values) <= 2100)


def are_recent_years(values: Floats) -> bool:
    """Whether whole numbers lie in a range that marks them as years, whatever their column is called."""
    return bool(np.nanmin(values) >= 1950 and np.nanmax(values) <= 2035)


def _day_part(text: Cells) -> Cells:
    """Dates without their time of day, with a hyphen between the parts."""
    text = pc.replace_substring_regex(text, f"日?({_TIME}|$)", "")
    text = pc.replace_substring_regex(text, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
    return pc.replace_substring_regex(text, "[/., 年月]+", "-")


def _parsed(text: pd.Series, form: str) -> pd.Series:
    """NaT where a cell is not in this format."""
    try:
        return pd.to_datetime(text, format=form, errors="coerce", utc=True)
    except ValueError, re.error:
        raise StudyError(say("error_date_format", form=form)) from None


def _as_stated(text: Cells, form: str) -> pd.Series:
    """The days in a format that a spec gives, which may leave out the time of day."""
    days = _parsed(text.to_pandas(), form)
    if days.notna().all():
        return days
    without_times = pc.replace_substring_regex(text, _TIME, "").to_pandas()
    return days.where(days.notna(), _parsed(without_times, form))


def _readings(spellings: pd.Index, what: Message, stated: str | None) -> dict[str, pd.Series]:
    """The days under each format that fits them all."""
    text = pa.array(spellings, pa.string())
    if not stated and len(text) and matching(text, _DAY_NUMBER).all():
        numbers = text.cast(pa.float64()).to_pandas()
        readings = {_DAY_NUMBERS: pd.to_datetime(numbers, unit="D", origin=_EXCEL_START, utc=True)}
    elif stated and stated not in _USUAL_FORMATS:
        readings = {stated: _as_stated(text, stated)}
    else:
        day_parts = _day_part(text).to_pandas()
        readings = {form: _parsed(day_parts, form) for form in ([stated] if stated else _USUAL_FORMATS)}
    fitting = [form for form, days in readings.items() if days.notna().all()]
    if not fitting:
        nearest = max(readings.values(), key=lambda days: days.notna().sum())
        raise StudyError(say("error_odd_date", spelling=spellings[int(nearest.isna().argmax())][:60], what=what))
    return {form: readings[form] for form in fitting}


def day_formats(text: Cells, what: Message) -> list[str]:
    """The formats that fit the dates and give different days: two, if either the day or the month could be first."""
    _, spellings = pd.factorize(text.to_pandas())
    readings = _readings(spellings, what, None)
    first, *others = readings
    return [first, *(form for form in others if (readings[form] != readings[first]).any())]


def read_dates(
    text: Cells, what: Message, stated: str | None = None, usual: str | None = None
) -> tuple[pd.Series, str]:
    """The days in `text`, and their format. `usual` is the format to take if several fit."""
    codes, spellings = pd.factorize(text.to_pandas())
    readings = _readings(spellings, what, stated)
    form = usual if usual in readings else next(iter(readings))
    rivals = [] if form == usual else list(readings)
    for other in rivals:
        differs = readings[other] != readings[form]
        if differs.any():
            raise StudyError(say("error_day_or_month", spelling=spellings[int(differs.argmax())], what=what))
    days = readings[form].dt.tz_localize(None).to_numpy().astype("datetime64[D]")
    # A missing cell has the code -1, and so takes the last entry.
    days = np.append(days, np.datetime64("NaT", "s"))
    return pd.Series(days[codes].astype("datetime64[s]")), form
