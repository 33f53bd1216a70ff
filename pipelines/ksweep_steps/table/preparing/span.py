"""The stretch of time that sums and counts cover. Those over three months cannot be set against those over nine."""

from contextlib import suppress

import pandas as pd

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.names import fold
from ksweep_steps.table.dates import Calendar, holds_dates, read_dates
from ksweep_steps.table.preparing.evaluator import GroupedRows
from ksweep_steps.table.recipe import Span

_COMPARABLE = 0.75
"""The shorter of two spans is at least this share of the longer."""


def _days(rows: GroupedRows, name: str, calendar: Calendar) -> pd.Series | None:
    """None if they cannot be told for certain."""
    with suppress(StudyError):
        labels = rows.table.columns[name].labels
        days, _ = read_dates(
            labels, say("error_in_column", name=name), calendar.stated.get(name), calendar.formats.get(name)
        )
        return days if days.notna().any() else None
    return None


def _span(name: str, days: pd.Series) -> Span:
    return Span(column=name, first=days.min().date(), last=days.max().date())


def span_of_study(rows: GroupedRows, calendar: Calendar) -> Span | None:
    """By the first column of dates that a key's rows run through. A date of birth does not, nor do monthly sums."""
    columns = rows.table.columns
    in_spec = [name for name in [*calendar.formats, *calendar.stated] if name in columns]
    for name in dict.fromkeys([*in_spec, *(name for name in columns if holds_dates(columns[name]))]):
        days = _days(rows, name, calendar)
        if days is None:
            continue
        by_key = days.groupby(rows.groups)
        if 2 * (by_key.max() - by_key.min()).max() > days.max() - days.min():
            return _span(name, days)
    return None


def check_span(rows: GroupedRows, calendar: Calendar, study: Span) -> None:
    """Raises StudyError if new rows cover a much shorter or longer time than the study's."""
    name = next((name for name in rows.table.columns if fold(name) == fold(study.column)), None)
    days = _days(rows, name, calendar) if name else None
    if days is None:
        return
    new = _span(study.column, days)
    if min(new.days, study.days) < _COMPARABLE * max(new.days, study.days):
        raise StudyError(
            say(
                "error_other_span",
                days=new.days,
                first=new.first,
                last=new.last,
                other_days=study.days,
                other_first=study.first,
                other_last=study.last,
            )
        )
