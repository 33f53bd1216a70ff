"""How people write a number, a duration and a missing value."""

import re
import unicodedata
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.names import fold
from ksweep_steps.table.table import Bools, Cells, mask

_ERRORS = ["#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv", "#n/d"]
ABSENT = ["", "na", "n/a", "n.a.", "NaN", "<na>", "null", "\\N", "?", "缺失", *_ERRORS]
# Among words these can be answers: "None" is a level of education.
ABSENT_AMONG_NUMBERS = [
    *ABSENT,
    *("none", "nil", "missing", "unknown", "n.a", "n.d.", "nd", "-NaN", "无", "暂无", "未知", "空"),
    *("-", "--", "---", "–", "—", "——", "－", ".", "..", "...", "…", "/", "*", ":"),
]
_ABSENT_LOWER = {mark.lower() for mark in ABSENT_AMONG_NUMBERS}
_NO_ANSWER = re.compile(
    r"(i )?(don.?t|do not) know.*|dk|not (applicable|available|asked|answered|ascertained)|inapplicable|does not apply"
    r"|n/?a|no (answer|response)|prefer not to (say|answer)|refus(ed|al)( to answer)?|missing|skipped"
    r"|不知道|不清楚|不适用|不了解|未作答|拒绝回答|拒答|无法回答|缺失|\(?跳过\)?|\(空\)|wei(ß|ss) nicht|keine angabe"
)
_NUMBERING = re.compile(r"^\(?(-?\d{1,3}|[a-g](?=[.、)]))[\s.、):=-]*|\s*\(\d{1,2}\)$")
_LONGEST_NUMBER = 400


def _digits(point: str, thousands: str) -> str:
    in_threes = rf"[1-9]\d{{0,2}}(?:(?:{thousands}|[ '’])\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"
    exponent = r"(?:[eE][+-]?\d+)?"
    return rf"(?:(?:\d+|{in_threes}|{in_lakhs})(?:{point}\d*)?|{point}\d+){exponent}"


# These patterns are read by both Python and Arrow.
_DIGITS = {".": _digits(r"\.", ","), ",": _digits(",", r"\.")}
_ANY_DIGITS = f"(?:{_DIGITS['.']}|{_DIGITS[',']})"
_MINUS = "[+−–-]?"
SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₫฿元%‰]|USD|EUR|GBP|CNY|RMB)"
_SIGNED = rf"(?:{_MINUS} ?{SIGN} ?)?{_MINUS}{_ANY_DIGITS}(?: ?{SIGN})?"

NUMBER = rf"^(?:{_SIGNED}|(?:{SIGN} ?)?\({_SIGNED}\))$"
"""A number under either decimal mark, perhaps with a currency, a percent sign, or brackets for a minus."""
STARTS_LIKE_NUMBER = rf"^(?:\PL|{SIGN})"
"""A quick test that every number passes. Only Arrow reads it."""
BARE_NUMBER = {mark: rf"^[+-]?{digits}$" for mark, digits in _DIGITS.items()}
"""A number with nothing around it, for each decimal mark."""
EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
"""A number whose mark could be for decimals or for thousands."""
DURATION = r"^(?P<minus>-?)(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:[.,]\d+)?)$"
_FLAG = r"(?: [bcdefnprsuz]{1,3}| ?\([bcdefnprsuz]{1,3}\)| ?@[A-Z])"
FLAGGED = rf"^(-?{_ANY_DIGITS}){_FLAG}$|^(:)(?:{_FLAG}|[bcdefnprsuz]{{1,3}})$"
"""Eurostat's letters after a value, such as p for provisional, or after its colon for a missing one."""

_NUMBER_OR_DURATION = re.compile(f"{NUMBER}|{DURATION}", re.ASCII)
_FLAGGED = re.compile(FLAGGED, re.ASCII)


def is_absent(cell: str, na: Sequence[str] = ()) -> bool:
    return cell.lower() in _ABSENT_LOWER or cell in na


def bare_answer(answer: str) -> str:
    """`4 - Agree` is `agree`, and `Strongly_Agree` is `strongly agree`."""
    return _NUMBERING.sub("", fold(answer.replace("_", " "))).rstrip(".。")


def is_no_answer(answer: str) -> bool:
    """Whether it is Refused, Don't know or the like, perhaps after its code."""
    return bool(_NO_ANSWER.fullmatch(bare_answer(answer)))


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark, or a duration."""
    return len(cell) <= _LONGEST_NUMBER and bool(_NUMBER_OR_DURATION.match(unicodedata.normalize("NFKC", cell)))


def is_flagged(cell: str) -> bool:
    return len(cell) <= _LONGEST_NUMBER and bool(_FLAGGED.match(cell))


def marked(text: Cells, *marks: str) -> Bools:
    """Which cells are one of these marks, in any usual letter case."""
    spellings = {form for mark in map(str.strip, marks) for form in (mark, mark.lower(), mark.upper(), mark.title())}
    return mask(pc.is_in(text, pa.array(spellings, pa.string())))


def undress(text: Cells) -> Cells:
    """Numbers without their currency or percent sign, and with a plain minus."""
    leading_sign = rf"^([+-]?) ?{SIGN} ?"
    for pattern, replacement in (
        ("[−–]", "-"),
        (leading_sign, r"\1"),
        (r"^\((.*)\)$", r"-\1"),
        (rf"{leading_sign}| ?{SIGN}$", r"\1"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def spell_duration(seconds: float) -> str:
    """A length of time as hh:mm:ss, to the millisecond."""
    whole_seconds, milliseconds = divmod(round(abs(seconds) * 1000), 1000)
    whole_minutes, second = divmod(whole_seconds, 60)
    hour, minute = divmod(whole_minutes, 60)
    minus = "-" if seconds < 0 else ""
    fraction = f".{milliseconds:03}" if milliseconds else ""
    return f"{minus}{hour:02}:{minute:02}:{second:02}{fraction}"
