"""What each column is probably for, judged by its name and its values."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats
from ksweep_steps.table.dataset import Role
from ksweep_steps.table.dates import holds_dates
from ksweep_steps.table.table import Column, Table, is_whole, spread

MOST_LEVELS = 30
_FEWEST_FOR_PATTERN = 10
"""In fewer rows, 1, 2, 3... or a pair of proportional columns may be chance."""

_SERIAL = re.compile(
    r"^(col1|unnamed 0|index|idx|no|nr|num|obs|row|rownames|(s|sl|sr|row|serial) (no|number)|serial|序号|行号|#)$"
)
_KEY = re.compile(
    r"(^| )(id|uuid|key)$|^id |^(cust|customer|user|client|student|order|row)id$"
    r"|.(?<! of) (no|number)$|编号|学号|工号|账号|卡号"
)
_CODE = re.compile(
    r"(^| )(code|zip|zipcode|postcode|postal|fips|isbn|sku|invoice)$|^(tele)?phone$|代码|编码|邮编|电话|手机号"
)
_RANK = re.compile(r"(^| )(rank|ranking)( |$)|排名|名次|位次")
_YEAR = re.compile(r"(^| )(year|yr|born|ano|año|jahr|année)( |$)|年")
_PLACE = re.compile(r"^(lat|latitude|lon|lng|long|longitude|经度|纬度)$")
_CATEGORY = re.compile(
    r"(^| )(type|class|category|group|cluster|segment|label|target|region|channel|zone|climate|origin|species|variety"
    r"|sex|gender|race|status|occupation)$|类别|类型|分类|组别|分组|性别|地区|区域|渠道|标签|班级$|年级$"
)


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: Message
    categorical: bool = False


def _words(name: str) -> str:
    """CustomerID, customer_id and Customer Id are all `customer id`."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|#", parted.casefold()))


def mostly_empty(column: Column) -> bool:
    return 2 * int(column.absent.sum()) > len(column.absent)


def _nearly_unique(column: Column) -> bool:
    rows = len(column.absent)
    return column.spellings >= min(0.9 * rows, max(rows - 1, 2)) and not mostly_empty(column)


def _counts_up(column: Column) -> bool:
    """Whether the values are consecutive whole numbers, in any order."""
    values = column.values
    if values is None or len(values) < _FEWEST_FOR_PATTERN or not is_whole(values):
        return False
    return bool(values.min() in (0, 1) and np.ptp(values) == len(values) - 1 and column.distinct == len(values))


def names_rows(name: str, column: Column) -> bool:
    """Whether a column is named as an id or a serial number, and has the values of one."""
    words = _words(name)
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


def find_id(table: Table, taken: Collection[str] = ()) -> list[str]:
    """The columns that name the rows. A name or a key is preferred to a serial number."""
    free = {name: column for name, column in table.columns.items() if name not in taken}
    names, serials = list(free), []
    for position, (name, column) in enumerate(free.items()):
        if column.values is None:
            if not _nearly_unique(column) or holds_dates(column) or pc.mean(pc.utf8_length(column.text)).as_py() > 80:
                continue
            before = free[names[position - 1]] if position else None
            if before and before.values is None and column.spellings < len(table):
                pairs = pc.binary_join_element_wise(before.text, column.text, "\0")
                if pc.count_distinct(pairs).as_py() == len(table):
                    return [names[position - 1], name]
            return [name]
        if names_rows(name, column):
            if not _SERIAL.match(_words(name)):
                return [name]
            serials.append(name)
        elif (
            name == next(iter(table.columns))
            and (column.spelt_as_code or _counts_up(column))
            and _nearly_unique(column)
        ):
            serials.append(name)
    return serials[:1]


def _judge_text(column: Column) -> Guess:
    if holds_dates(column):
        return Guess("left out", say("role_date"))
    if column.distinct > min(MOST_LEVELS, max(2, len(column.absent) // 2)):
        return Guess("left out", say("role_text"))
    return Guess("describe", say("role_category", count=column.distinct))


def _judge(name: str, column: Column) -> Guess:
    words, values = _words(name), column.values
    if mostly_empty(column):
        return Guess("left out", say("role_mostly_empty", missing=int(column.absent.sum())))
    if column.distinct <= 1:
        return Guess("left out", say("role_constant"))
    if values is None:
        return _judge_text(column)
    whole = is_whole(values)
    if _RANK.search(words):
        return Guess("left out", say("role_rank"))
    if _counts_up(column) or names_rows(name, column):
        return Guess("left out", say("role_serial"))
    coded = _CODE.search(words) or (_KEY.search(words) and not words.endswith("number"))
    if column.spelt_as_code or (whole and coded):
        return Guess("left out", say("role_code"))
    if len(column.unreadable) > max(2, len(values) // 10):
        return Guess("left out", say("role_mixed", count=len(column.unreadable)))
    if len(column.unreadable):
        return Guess("feature", say("role_unreadable", cell=column.text[int(column.unreadable[0])].as_py()[:60]))
    low, high = np.nanmin(values), np.nanmax(values)
    if whole and ((_YEAR.search(words) and low >= 1800 and high <= 2100) or (low >= 1950 and high <= 2035)):
        return Guess("describe", say("role_year"))
    if _CATEGORY.search(words) and column.distinct <= min(MOST_LEVELS, len(values) // 2):
        return Guess("describe", say("role_coded_category", count=column.distinct), categorical=True)
    if whole and column.distinct == 2 and len(values) >= _FEWEST_FOR_PATTERN:
        return Guess("describe", say("role_flag"), categorical=True)
    if _PLACE.match(words) and low >= -180 and high <= 360:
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
    names, values = list(columns), list(columns.values())
    if len(names) < 2 or len(values[0]) < _FEWEST_FOR_PATTERN:
        return {}
    rows, found = spread(len(values[0]), 500), dict[str, str]()
    with np.errstate(all="ignore"):
        plain = np.array([_direction(column[rows]) for column in values])
        for shape in (np.asarray, np.log, np.log1p):
            sources = np.array([_direction(shape(column[rows])) for column in values])
            for start in range(0, len(names), 500):
                for offset, i in np.argwhere(np.abs(plain[start : start + 500] @ sources.T) > 1 - 1e-8):
                    j = start + offset
                    fresh = i < j and names[j] not in found
                    if fresh and abs(_direction(values[j]) @ _direction(shape(values[i]))) > 1 - 1e-8:
                        found[names[j]] = names[i]
    return found


def guess_roles(table: Table, ids: Collection[str]) -> dict[str, Guess]:
    guesses = {
        name: Guess("id", say("role_id")) if name in ids else _judge(name, column)
        for name, column in table.columns.items()
    }
    numbers = {
        n: c.values
        for n, c in table.columns.items()
        if c.values is not None and guesses[n].role in ("feature", "describe")
    }
    for name, source in _copies(numbers).items():
        guesses[name] = Guess("left out", say("role_copy", source=source))
    # Where little else was measured, the places, the yes-or-no answers or the sparse columns are the data.
    for code, fewest in (("role_place", 2), ("role_flag", 2), ("role_mostly_empty", 1)):
        if sum(guess.role == "feature" for guess in guesses.values()) < fewest:
            for name, guess in guesses.items():
                if guess.reason.code == code and table.columns[name].numeric and table.columns[name].distinct > 1:
                    guesses[name] = Guess("feature", say("role_measurement"))
    categories = [name for name, guess in guesses.items() if guess.reason.code == "role_category"]
    if len(categories) > 1 and all(guess.role != "feature" for guess in guesses.values()):
        guesses |= {name: Guess("feature", guesses[name].reason) for name in categories}
    return guesses


def doubtful(table: Table, names: Collection[str]) -> list[str]:
    """Those of these columns whose names say that they are not measurements."""
    named = [n for n in names if any(p.search(_words(n)) for p in (_KEY, _CODE, _RANK, _YEAR, _CATEGORY))]
    return [name for name in named if _judge(name, table.columns[name]).role != "feature"]
