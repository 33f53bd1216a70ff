"""The role of a column, seen alone."""

import re
from dataclasses import dataclass

import numpy as np

from ksweep_steps.message import Message, say
from ksweep_steps.names import words_of
from ksweep_steps.space import FEW_VALUES, Floats
from ksweep_steps.table.dates import are_recent_years, could_be_years, holds_dates, holds_day_numbers
from ksweep_steps.table.ledger import Role
from ksweep_steps.table.roles.keys import (
    FEWEST_FOR_PATTERN,
    KEY,
    MOST_LEVELS,
    has_no_ties_by_design,
    nearly_unique,
    numbers_rows,
)
from ksweep_steps.table.table import Column, is_whole

_HOUR = 3600
_WEEKS_A_YEAR = 53
_SHORTEST_CODE = 1000
_FIRST_FEW = 0.05

_LABEL = re.compile(
    r"(^| )(type|class|category|group|cluster|segment|label|target|region|channel|zone|climate|origin|species|variety"
    r"|sex|gender|race|status|occupation|code|zip|zipcode|postcode|postal|fips|isbn|sku|invoice|(tele)?phone)$"
    r"|^(subject|patient|participant|respondent|student|customer|firm|store|site|state|county|district)$"
    r"|类别|类型|分类|组别|分组|性别|地区|区域|渠道|标签|班级$|年级$|代码|编码|邮编|电话|手机号"
)
"""The name of a column whose numbers stand for kinds or things."""
_RANK = re.compile(r"(^| )(rank|ranking)( |$)|排名|名次|位次")
_YEAR = re.compile(r"(^| )(year|yr|born|ano|año|jahr|année)( |$)|年")
_CALENDAR = re.compile(r"month|day|week|weekday|quarter|月份?|日|星期|季度")
_LENGTH_OF_TIME = re.compile(r"duration|elapsed|spent|length|total|时长|用时|耗时")
_MOMENT = re.compile(r"clock|(^| )(start|end|begin|arrival|departure|at|of day)( |$)|时刻")


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: Message
    categorical: bool = False
    doubtful: bool = False
    """Of a feature that may be none. The draft compares pipelines with it and without."""

    @property
    def is_measurement(self) -> bool:
        return self.role == "feature" and not self.doubtful


MEASUREMENT = Guess("feature", say("role_measurement"))


def in_doubt(code: str) -> Guess:
    return Guess("feature", say(code), doubtful=True)


def is_time_of_day(name: str, column: Column) -> bool:
    """Whether a column of h:mm:ss tells when something happened, and not how long it took."""
    words = words_of(name)
    if not column.duration or column.values is None or column.absent.all() or _LENGTH_OF_TIME.search(words):
        return False
    latest = np.nanmax(column.values)
    return bool(latest < 24 * _HOUR and (latest > 12 * _HOUR or _MOMENT.search(words)))


def _judge_text(column: Column) -> Guess:
    if holds_dates(column):
        return Guess("left out", say("role_date"))
    if column.codes is None and column.distinct > min(MOST_LEVELS, max(2, len(column.absent) // 2)):
        return Guess("left out", say("role_text"))
    return Guess("describe", say("role_category", count=column.distinct))


def _numbers_groups(column: Column, values: Floats) -> bool:
    """Whether most rows have the value of the row above, as those of one subject do."""
    return bool(2 * np.count_nonzero(np.diff(values[~column.absent])) < len(values))


def has_the_form_of_codes(column: Column, values: Floats) -> bool:
    """One for each row or for each block of rows, or all of one length, or most of the numbers from 1 on."""
    low = np.nanmin(values)
    high = np.nanmax(values)
    of_one_length = low >= _SHORTEST_CODE and len(f"{low:.0f}") == len(f"{high:.0f}")
    are_consecutive = low <= 1 + high * _FIRST_FEW and 2 * column.distinct >= high
    has_a_form = of_one_length or are_consecutive or _numbers_groups(column, values) or nearly_unique(column)
    return bool(low >= 0 and has_a_form)


def _judge_whole_numbers(name: str, column: Column, values: Floats) -> Guess:
    words = words_of(name)
    if numbers_rows(name, column):
        return Guess("left out", say("role_serial"))
    if are_recent_years(values) or (_YEAR.search(words) and could_be_years(values)):
        return Guess("describe", say("role_year"))
    if column.distinct == 2 and len(values) >= FEWEST_FOR_PATTERN:
        return Guess("describe", say("role_flag"), categorical=True)
    if _LABEL.search(words) or (KEY.search(words) and not words.endswith("number")):
        if not has_the_form_of_codes(column, values):
            return in_doubt("role_maybe_code")
        if column.distinct <= min(MOST_LEVELS, len(values) // 2):
            return Guess("describe", say("role_coded_category", count=column.distinct), categorical=True)
        return Guess("left out", say("role_code"))
    if _CALENDAR.fullmatch(words) and np.nanmin(values) in range(13) and np.nanmax(values) <= _WEEKS_A_YEAR:
        return in_doubt("role_calendar")
    if _RANK.search(words) or has_no_ties_by_design(column):
        return in_doubt("role_rank")
    if FEW_VALUES < column.distinct == values[-1] and values[0] == 1 and set(np.diff(values)) == {0, 1}:
        return in_doubt("role_maybe_code")
    return MEASUREMENT


def judge(name: str, column: Column) -> Guess:
    values = column.values
    if column.mostly_empty:
        return Guess("left out", say("role_mostly_empty", missing=int(column.absent.sum())))
    if column.distinct <= 1:
        return Guess("left out", say("role_constant"))
    if values is None:
        return _judge_text(column)
    if is_time_of_day(name, column):
        return Guess("left out", say("role_time_of_day"))
    if holds_day_numbers(name, column):
        return Guess("left out", say("role_date"))
    if column.spelt_as_code:
        return Guess("left out", say("role_code"))
    if len(column.unreadable) > max(2, len(values) // 10):
        return Guess("left out", say("role_mixed", count=len(column.unreadable)))
    if len(column.unreadable):
        return Guess("feature", say("role_unreadable", cell=column.text[int(column.unreadable[0])].as_py()[:60]))
    is_short_list = column.distinct <= min(FEW_VALUES, len(values) // 2) and np.nanmin(values) in (0, 1)
    if is_short_list and _LABEL.search(words_of(name)):
        return Guess("describe", say("role_coded_category", count=column.distinct), categorical=True)
    return _judge_whole_numbers(name, column, values) if is_whole(values) else MEASUREMENT
