"""What each column is probably for, judged by its name and its values."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats, Ints, evenly_spaced
from ksweep_steps.table.dataset import Role
from ksweep_steps.table.dates import holds_dates
from ksweep_steps.table.survey import not_items, platform_columns
from ksweep_steps.table.table import Column, Table, is_whole

MOST_LEVELS = 30
_FEWEST_FOR_PATTERN = 10
"""In fewer rows, 1, 2, 3... or a pair of proportional columns may be chance."""
_FEWEST_ITEMS = 3
_ITEMS_A_NUMBER = 2 / 3
"""Categories and yes-or-no items are clustered if there are so many, in all and for each numeric column."""
_TIES_EXPECTED = 7
"""Where so many ties are expected, measurements have none in one table of a thousand."""
_SHORTEST_RUNS = 5
_ARRAY_COLUMNS = 500
_LONGEST_NAME = 80
_HOUR = 3600
_SAME_DIRECTION = 1 - 1e-8
_BLOCK = 500
_SCREENED_ROWS = 500
_NEARLY_ALL = 0.9
_SHORT_TABLE = 50
_SMALL_NUMBER = 1000

_SERIAL = re.compile(
    r"^(col1|unnamed 0|index|idx|no|nr|num|obs|row|rownames|(s|sl|sr|row|serial) (no|number)|serial|序号|行号|#)$"
)
_SURELY_SERIAL = re.compile(r"^((s|sl|sr|row|serial) (no|number)|serial|序号|行号|#)$")
_CYCLE = re.compile(r"(^| )(hour|hr|day|weekday|week|month|quarter|year|period|time|age)( |$)|[时日周月季年龄]")
_KEY = re.compile(
    r"(^| )(id|uid|uuid|guid|key)$|^id |^(cust|customer|user|client|student|order|row)id$"
    r"|.(?<! of) (no|number)$|编号|学号|工号|账号|卡号"
)
_CODE = re.compile(
    r"(^| )(code|zip|zipcode|postcode|postal|fips|isbn|sku|invoice)$|^(tele)?phone$|代码|编码|邮编|电话|手机号"
)
_RANK = re.compile(r"(^| )(rank|ranking)( |$)|排名|名次|位次")
_YEAR = re.compile(r"(^| )(year|yr|born|ano|año|jahr|année)( |$)|年")
_PLACE = re.compile(r"^(lat|latitude|lon|lng|long|longitude|经度|纬度)$")
_LENGTH_OF_TIME = re.compile(r"duration|elapsed|spent|length|total|时长|用时|耗时")
_MOMENT = re.compile(r"clock|(^| )(start|end|begin|arrival|departure|at|of day)( |$)|时刻")
_OUTCOME = re.compile(r"^(class|label|target|cluster|segment|species|variety|outcome|diagnosis|y|类别|分类|标签)$")
"""A column that holds an answer, which must not help to find it."""
_CATEGORY = re.compile(
    r"(^| )(type|class|category|group|cluster|segment|label|target|region|channel|zone|climate|origin|species|variety"
    r"|sex|gender|race|status|occupation)$|类别|类型|分类|组别|分组|性别|地区|区域|渠道|标签|班级$|年级$"
)


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: Message
    categorical: bool = False


def words_of(name: str) -> str:
    """CustomerID, customer_id and Customer Id are all `customer id`."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|#", parted.casefold()))


def mostly_empty(column: Column) -> bool:
    return 2 * int(column.absent.sum()) > len(column.absent)


def _could_be_years(values: Floats) -> bool:
    return bool(np.nanmin(values) >= 1800 and np.nanmax(values) <= 2100)


def are_recent_years(values: Floats) -> bool:
    """Whether whole numbers lie in a range that marks them as years, whatever their column is called."""
    return bool(np.nanmin(values) >= 1950 and np.nanmax(values) <= 2035)


def _could_be_degrees(values: Floats) -> bool:
    """Of latitude or longitude."""
    return bool(np.nanmin(values) >= -180 and np.nanmax(values) <= 360)


def _nearly_unique(column: Column) -> bool:
    rows = len(column.absent)
    return column.spellings >= min(_NEARLY_ALL * rows, max(rows - 1, 2)) and not mostly_empty(column)


def _counts_up(column: Column) -> bool:
    """Whether the values are consecutive whole numbers, in any order."""
    values = column.values
    if values is None or len(values) < _FEWEST_FOR_PATTERN or not is_whole(values):
        return False
    return bool(values.min() in (0, 1) and np.ptp(values) == len(values) - 1 and column.distinct == len(values))


def names_rows(name: str, column: Column) -> bool:
    """Whether a column is named as an id or a serial number, and has the values of one."""
    words = words_of(name)
    if not (_KEY.search(words) or _SERIAL.match(words)):
        return False
    if column.values is None or column.spelt_as_code:
        return _nearly_unique(column)
    if not is_whole(column.values) or not _nearly_unique(column):
        return False
    if re.search(r"^(col1|no|num|index)$| number$", words):
        # These can also be measurements: nitric oxide, a price index, a room number.
        return _counts_up(column) or bool((np.diff(column.values) > 0).all())
    return True


def _runs_from_one(values: Floats) -> Ints:
    """The length of each run, if the values count up from 1 and start again. Otherwise none."""
    starts = np.flatnonzero(np.diff(values, prepend=np.inf) != 1)
    restarts = (values[starts] == 1).all() and len(starts) <= len(values) / _SHORTEST_RUNS
    return np.diff(starts, append=len(values)) if restarts else starts[:0]


def _too_dense_for_no_ties(column: Column, values: Floats) -> bool:
    """A short table of small numbers may have a row for each height or age, which is then no mere key."""
    pairs = len(values) * (len(values) - 1) / 2
    if _could_be_years(values) or (len(values) < _SHORT_TABLE and values.min() < _SMALL_NUMBER):
        return False
    return bool(pairs / (np.ptp(values) + 1) >= _TIES_EXPECTED) and column.distinct == len(values)


def numbers_rows(name: str, column: Column) -> bool:
    """Whether a column is a key or a serial number, by its name or by its values alone."""
    if _counts_up(column) or names_rows(name, column):
        return True
    values = column.values
    if values is None or not is_whole(values):
        return False
    words = words_of(name)
    if _SURELY_SERIAL.match(words):
        return True
    if len(values) < _FEWEST_FOR_PATTERN or column.absent.any() or _CYCLE.search(words):
        return False
    runs = _runs_from_one(values)
    # Runs that are all alike may be the levels of a grid or an experiment.
    restarts = len(runs) > 1 and (np.ptp(runs) > 0 or _SERIAL.match(words) is not None)
    return bool(restarts) or _too_dense_for_no_ties(column, values)


def is_time_of_day(name: str, column: Column) -> bool:
    """Whether a column of h:mm:ss tells when something happened, and not how long it took."""
    words = words_of(name)
    if not column.duration or column.values is None or column.absent.all() or _LENGTH_OF_TIME.search(words):
        return False
    latest = np.nanmax(column.values)
    return bool(latest < 24 * _HOUR and (latest > 12 * _HOUR or _MOMENT.search(words)))


def _holds_names(column: Column) -> bool:
    return (
        _nearly_unique(column)
        and not holds_dates(column)
        and pc.mean(pc.utf8_length(column.text)).as_py() <= _LONGEST_NAME
    )


def _unique_together(first: Column, second: Column) -> bool:
    pairs = pc.binary_join_element_wise(first.text, second.text, "\0")
    return pc.count_distinct(pairs).as_py() == len(pairs)


def find_id(table: Table, taken: Collection[str] = ()) -> list[str]:
    """The columns that name the rows. A name or a key is preferred to a serial number."""
    passed_over = {*taken, *platform_columns(table)}
    free = [name for name in table.columns if name not in passed_over]
    first_column = next(iter(table.columns))
    serials = []
    for before, name in pairwise(["", *free]):
        column = table.columns[name]
        if column.values is None:
            if not _holds_names(column):
                continue
            # A model's name may need its maker's, in the column before it.
            repeats = column.spellings < len(table)
            after_text = bool(before) and table.columns[before].values is None
            if repeats and after_text and _unique_together(table.columns[before], column):
                return [before, name]
            return [name]
        if names_rows(name, column):
            if not _SERIAL.match(words_of(name)):
                return [name]
            serials.append(name)
        elif name == first_column and (column.spelt_as_code or numbers_rows(name, column)) and _nearly_unique(column):
            serials.append(name)
    return serials[:1]


def _judge_text(column: Column) -> Guess:
    if holds_dates(column):
        return Guess("left out", say("role_date"))
    if column.codes is None and column.distinct > min(MOST_LEVELS, max(2, len(column.absent) // 2)):
        return Guess("left out", say("role_text"))
    return Guess("describe", say("role_category", count=column.distinct))


def judge(name: str, column: Column) -> Guess:
    """The role of a column, seen alone."""
    words = words_of(name)
    values = column.values
    if mostly_empty(column):
        return Guess("left out", say("role_mostly_empty", missing=int(column.absent.sum())))
    if column.distinct <= 1:
        return Guess("left out", say("role_constant"))
    if values is None:
        return _judge_text(column)
    whole = is_whole(values)
    if is_time_of_day(name, column):
        return Guess("left out", say("role_time_of_day"))
    if _RANK.search(words):
        return Guess("left out", say("role_rank"))
    if numbers_rows(name, column):
        return Guess("left out", say("role_serial"))
    coded = _CODE.search(words) or (_KEY.search(words) and not words.endswith("number"))
    if column.spelt_as_code or (whole and coded):
        return Guess("left out", say("role_code"))
    if len(column.unreadable) > max(2, len(values) // 10):
        return Guess("left out", say("role_mixed", count=len(column.unreadable)))
    if len(column.unreadable):
        return Guess("feature", say("role_unreadable", cell=column.text[int(column.unreadable[0])].as_py()[:60]))
    named_year = _YEAR.search(words) and _could_be_years(values)
    if whole and (named_year or are_recent_years(values)):
        return Guess("describe", say("role_year"))
    if _CATEGORY.search(words) and column.distinct <= min(MOST_LEVELS, len(values) // 2):
        return Guess("describe", say("role_coded_category", count=column.distinct), categorical=True)
    if whole and column.distinct == 2 and len(values) >= _FEWEST_FOR_PATTERN:
        return Guess("describe", say("role_flag"), categorical=True)
    if _PLACE.match(words) and _could_be_degrees(values):
        return Guess("describe", say("role_place"))
    return Guess("feature", say("role_measurement"))


def _direction(values: Floats) -> Floats:
    """A unit vector that any rescaling of the values shares. The product of two is their correlation."""
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(values))
    centred = np.where(known, values - values[known].mean(), 0)
    return centred / (np.linalg.norm(centred) or 1)


def _copies(columns: dict[str, Floats]) -> dict[str, str]:
    """Each column that is an earlier one rescaled, or its logarithm, with that earlier one."""
    names = list(columns)
    values = list(columns.values())
    if len(names) < 2 or len(values[0]) < _FEWEST_FOR_PATTERN:
        return {}
    # Pairs are screened on a sample of the rows, a block of columns at a time, and then checked on all rows.
    sample = evenly_spaced(len(values[0]), _SCREENED_ROWS)
    originals: dict[str, str] = {}
    with np.errstate(all="ignore"):
        plain = np.array([_direction(column[sample]) for column in values])
        for change in (np.asarray, np.log, np.log1p):
            changed = np.array([_direction(change(column[sample])) for column in values])
            for start in range(0, len(names), _BLOCK):
                correlations = plain[start : start + _BLOCK] @ changed.T
                for offset, original in np.argwhere(np.abs(correlations) > _SAME_DIRECTION):
                    copy = start + offset
                    if original >= copy or names[copy] in originals:
                        continue
                    if abs(_direction(values[copy]) @ _direction(change(values[original]))) > _SAME_DIRECTION:
                        originals[names[copy]] = names[original]
    return originals


def _as_array(table: Table, guesses: dict[str, Guess], features: list[str]) -> dict[str, Guess]:
    """Amid thousands of genes or pixels, one that has only one or two values is still a gene or a pixel."""
    names = list(table.columns)
    amid = names[names.index(features[0]) : names.index(features[-1])]
    sparse = [name for name in amid if guesses[name].reason.code in ("role_flag", "role_constant")]
    guesses = guesses | {
        name: Guess("feature", say("role_measurement")) for name in sparse if table.columns[name].numeric
    }
    return {name: guesses[name] for name in names}


def guess_roles(table: Table, ids: Collection[str], known: dict[str, Guess] | None = None) -> dict[str, Guess]:
    """The role that a drafted spec gives each column, with the reason. `known` roles follow from the table's shape."""
    guesses = {name: judge(name, column) for name, column in table.columns.items() if name not in ids}
    for name in not_items(table):
        if name in guesses and guesses[name].role == "feature":
            guesses[name] = Guess("describe", say("role_single_question"), categorical=True)
    guesses |= {name: Guess("left out", say("role_survey_record")) for name in platform_columns(table)}
    guesses |= known or {}
    guesses |= {name: Guess("id", say("role_id")) for name in ids}

    features = [name for name, guess in guesses.items() if guess.role == "feature"]
    if len(features) > _ARRAY_COLUMNS:
        return _as_array(table, guesses, features)

    numbers = {}
    for name, column in table.columns.items():
        if column.values is not None and guesses[name].role in ("feature", "describe"):
            numbers[name] = column.values
    for name, original in _copies(numbers).items():
        guesses[name] = Guess("left out", say("role_copy", source=original))

    guesses = _with_more_features(table, guesses)
    return {name: guesses[name] for name in table.columns}


def _with_more_features(table: Table, guesses: dict[str, Guess]) -> dict[str, Guess]:
    """The guesses, in which columns that are usually only described are features where they are the data."""
    guesses = dict(guesses)

    def count_features() -> int:
        return sum(guess.role == "feature" for guess in guesses.values())

    def with_reason(code: str) -> list[str]:
        return [name for name, guess in guesses.items() if guess.reason.code == code]

    # A few categories beside many numbers mostly say who the rows are. Where they are many, they are the data.
    items = [*with_reason("role_category"), *with_reason("role_flag")]
    items = [name for name in items if not _OUTCOME.search(words_of(name))]
    if len(items) >= max(_FEWEST_ITEMS, count_features() * _ITEMS_A_NUMBER):
        guesses |= {name: replace(guesses[name], role="feature") for name in items}

    # Where little else was measured, the places, the yes-or-no answers or the sparse columns are the data.
    for code, fewest in (("role_place", 2), ("role_flag", 2), ("role_mostly_empty", 1)):
        if count_features() < fewest:
            numeric = [name for name in with_reason(code) if table.columns[name].numeric]
            varied = [name for name in numeric if table.columns[name].distinct > 1]
            guesses |= {name: Guess("feature", say("role_measurement")) for name in varied}
    categories = with_reason("role_category")
    if len(categories) > 1 and count_features() == 0:
        guesses |= {name: Guess("feature", guesses[name].reason) for name in categories}
    return guesses


def doubtful(table: Table, names: Collection[str]) -> list[str]:
    """Those of these columns whose names say that they are not measurements."""
    patterns = (_KEY, _CODE, _RANK, _YEAR, _CATEGORY)
    named = [name for name in names if any(pattern.search(words_of(name)) for pattern in patterns)]
    return [name for name in named if judge(name, table.columns[name]).role != "feature"]
