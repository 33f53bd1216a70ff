"""What the cells of a column mean: numbers however they are spelt, marks for a missing value, or text."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Bools, Cells, Column, Table, as_text, mask, matching, spread

_ERRORS = ["#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv", "#n/d"]
_ABSENT = ["", "na", "n/a", "n.a.", "NaN", "<na>", "null", "\\N", "?", "缺失", *_ERRORS]
# Among words these can be answers: "None" is a level of education.
_ABSENT_NUMBER = [
    *_ABSENT,
    *("none", "nil", "missing", "unknown", "n.a", "n.d.", "nd", "-NaN", "无", "暂无", "未知", "空"),
    *("-", "--", "---", "–", "—", "——", "－", ".", "..", "...", "…", "/", "*"),
]
_ABSENT_LOWER = {mark.lower() for mark in _ABSENT_NUMBER}

_SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₫฿元%‰]|USD|EUR|GBP|CNY|RMB)"
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_GAP = r"[ '’]"


def _number(point: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{thousands}|{_GAP})\d{{3}})+|[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"
    return rf"^[+-]?(?:(?:\d+|{grouped})(?:{point}\d*)?|{point}\d+){_EXPONENT}$"


_NUMBER = {".": _number(r"\.", ","), ",": _number(",", r"\.")}
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_UNDRESS = [
    ("[−–]", "-"),
    (rf"^([+-]?) ?{_SIGN} ?", r"\1"),
    (r"^\((.*)\)$", r"-\1"),
    (rf"^([+-]?) ?{_SIGN} ?| ?{_SIGN}$", r"\1"),
]
_UNDRESS_ONE = [(re.compile(pattern), replacement) for pattern, replacement in _UNDRESS]
_ANY_NUMBER = re.compile("|".join(_NUMBER.values()))


def is_absent(cell: str, na: Sequence[str] = ()) -> bool:
    return cell.lower() in _ABSENT_LOWER or cell in na


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if len(cell) > 400:
        return False
    if _ANY_NUMBER.match(cell):
        return True
    cell = unicodedata.normalize("NFKC", cell)
    for pattern, replacement in _UNDRESS_ONE:
        cell = pattern.sub(replacement, cell)
    return bool(_ANY_NUMBER.match(cell))


def plain_numbers(cells: Cells) -> Floats | None:
    """The values, if each cell is null or a finite number as a program writes it."""
    try:
        numbers = cells.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    return values if np.count_nonzero(np.isfinite(values)) == len(values) - numbers.null_count else None


def marked(text: Cells, *marks: str) -> Bools:
    """Which cells are one of these marks, in any usual letter case."""
    spellings = {form for mark in map(str.strip, marks) for form in (mark, mark.lower(), mark.upper(), mark.title())}
    return mask(pc.is_in(text, pa.array(spellings, pa.string())))


def _words(text: Cells, na: Sequence[str]) -> Column:
    absent = marked(text, *_ABSENT, *na)
    # Among codes such as EU and AF, NA is a code too.
    if absent.any() and "NA" not in na and matching(text, "^[A-Z]{2,4}$")[~absent].all():
        absent = absent & ~mask(pc.equal(text, "NA"))
    # macOS writes an accent as a character of its own.
    if not mask(pc.string_is_ascii(text)).all() and matching(text, r"\pM").any():
        text = pa.array([unicodedata.normalize("NFC", cell) for cell in text.to_pylist()], pa.string())
    return Column(text, absent)


class _Parser:
    """Reads one column. The decimal mark may have to come from other columns, so the values come in a second call."""

    def __init__(self, cells: Cells, na: Sequence[str]) -> None:
        self.cells, self.na = cells, na
        self.bare: Cells | None = None
        self.words: Column | None = None
        self.signed = False
        typed = pa.types.is_integer(cells.type) or pa.types.is_float64(cells.type)
        self.spelt = not typed
        self.values = plain_numbers(cells) if typed or pa.types.is_string(cells.type) else None
        if self.values is not None:
            return
        text = as_text(cells)
        self.absent = marked(text, *_ABSENT_NUMBER, *na)
        present = np.flatnonzero(~self.absent)
        sample = text.take(present[spread(len(present), 200)]).to_pylist()
        if 2 * sum(map(is_number, sample)) < len(sample):
            self.words = _words(text, na)
            return
        self.text = pc.if_else(pa.array(self.absent), None, text)
        self.values = plain_numbers(self.text)
        if self.values is None:
            self.bare = normal = pc.utf8_normalize(self.text, "NFKC")
            for pattern, replacement in _UNDRESS:
                self.bare = pc.replace_substring_regex(self.bare, pattern, replacement)
            self.signed = bool(matching(normal, _SIGN).any())
            self.percent = matching(normal, "%")
            self.fits = {mark: matching(self.bare, pattern) for mark, pattern in _NUMBER.items()}

    def own_mark(self, preferred: str | None, contested: bool) -> str | None:
        """The decimal mark that this column's own values prove. Unless `contested`, its first cells will do."""
        if self.words or not self.spelt:
            return None
        if self.bare is None:
            for part in (self.cells[:200], self.cells) if contested else (self.cells[:200],):
                text = as_text(part)
                if (matching(text, r"\d\.|\.\d") & ~matching(text, _EITHER_WAY)).any():
                    return "."
            return None
        proofs = {".": (self.fits["."] & ~self.fits[","]).sum(), ",": (self.fits[","] & ~self.fits["."]).sum()}
        if preferred and proofs[preferred]:
            return preferred
        return max(proofs, key=proofs.__getitem__) if any(proofs.values()) else None

    def doubt(self) -> int | None:
        """The position of a cell like 1,234, whose value depends on the decimal mark."""
        if self.words or not self.spelt:
            return None
        doubtful = matching(as_text(self.cells) if self.bare is None else self.bare, _EITHER_WAY)
        return int(doubtful.argmax()) if doubtful.any() else None

    def column(self, mark: str) -> Column:
        if self.words:
            return self.words
        if self.bare is None:
            assert self.values is not None
            values, absent = self.values, np.isnan(self.values)
            if mark == ",":
                text = pc.if_else(pa.array(absent), None, as_text(self.cells))
                values = _convert(text, mark, ~absent)
        else:
            values, absent = _convert(self.bare, mark, self.fits[mark]), self.absent
            # 5% beside 0.05 is a hundred times too large, so whichever spelling is the rarer is refused.
            counted = np.abs(values) > 0
            mostly_percent = 2 * self.percent[counted].sum() > counted.sum()
            values = np.where((counted & (self.percent != mostly_percent)) | np.isinf(values), np.nan, values)
        if coded := [float(m.replace(",", ".")) for m in self.na if re.fullmatch(r"[+-]?\d+([.,]\d+)?", m, re.ASCII)]:
            absent = absent | np.isin(values, coded)
            values = np.where(absent, np.nan, values)
        if self.bare is None and mark == ".":
            return Column(self.cells, absent, values)
        return Column(self.cells, absent, values, np.flatnonzero(np.isnan(values) & ~absent))


def _convert(text: Cells, mark: str, fits: Bools) -> Floats:
    digits = pc.replace_substring_regex(pc.if_else(pa.array(fits), text, None), rf"[^\deE+{mark}-]", "")
    return pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)


def parse(cells: dict[str, Cells], table: Table, reading: Reading, usual_mark: str | None, semicolons: bool) -> Table:
    """`table` with `cells` as its columns.

    A column's own values decide its decimal mark. Where they do not, the spec does, then the other columns, then
    `usual_mark`. With none of those, 1.234 is a fraction, except in a file of semicolons: that comes from a
    country where it may be a thousand.
    """
    parsers = {name: _Parser(column, reading.na) for name, column in cells.items()}
    # A file of plain numbers has only points, and needs no search for proof of that.
    dressed = any(parser.bare is not None for parser in parsers.values())
    contested = dressed or semicolons or "," in (reading.decimal, usual_mark)
    own = {name: parser.own_mark(reading.decimal, contested) for name, parser in parsers.items()}
    proven = {mark for mark in own.values() if mark}
    general = reading.decimal or (min(proven) if len(proven) == 1 else usual_mark)
    columns, marks = {}, {}
    for name, parser in parsers.items():
        mark = own[name]
        if mark is None and contested and (row := parser.doubt()) is not None:
            cell = as_text(parser.cells[row : row + 1])[0].as_py()
            mark = general or (None if "," in cell or semicolons or proven else ".")
            if mark is None:
                text = (
                    f"'{cell}' in column '{name}', {table.place(row)}, can be read with a decimal mark or a thousands "
                    'mark, and no other value settles it. Set `decimal: ","` or `decimal: "."`.'
                )
                raise StudyError(Problem(text, ("decimal",)))
        columns[name], marks[name] = parser.column(mark or "."), mark
    notes: list[Message] = []
    if commas := [name for name, mark in marks.items() if mark == ","]:
        notes.append(say("read_decimal_comma", columns=commas))
    if grouped := [
        n for n, p in parsers.items() if marks[n] == "." and p.bare is not None and matching(p.bare, ",").any()
    ]:
        notes.append(say("read_thousands", columns=grouped))
    if signed := [name for name, parser in parsers.items() if parser.signed]:
        notes.append(say("read_signs", columns=signed))
    if found := _marks_found(columns):
        notes.append(say("read_missing_marks", marks=found))
    return replace(table, columns=columns, decisions=[*table.decisions, *notes], decimal=general)


def _marks_found(columns: dict[str, Column]) -> list[str]:
    gaps = (column.cells.filter(pa.array(column.absent)) for column in columns.values() if column.absent.any())
    return sorted({mark for cells in gaps for mark in pc.unique(as_text(cells)).to_pylist()} - {""})


def not_a_number(table: Table, name: str, among: Bools | None = None) -> str | None:
    """A sentence on the first cell of a column that is not a number, if there is one among these rows."""
    column = table.columns[name]
    rows = column.unreadable if column.values is not None else np.flatnonzero(~column.absent)
    if among is not None:
        rows = rows[among[rows]]
    if not len(rows):
        return None
    row = int(rows[0])
    if column.values is None:
        row = next((int(r) for r in rows[:200] if not is_number(column.text[int(r)].as_py())), row)
    cell = column.text[row].as_py()
    fault = (
        "is not written like the other numbers" if is_number(cell) and column.values is not None else "is not a number"
    )
    more = f" ({len(rows):,} such cells)" if len(rows) > 1 else ""
    return f"'{cell[:60]}' in column '{name}', {table.place(row)}, {fault}{more}."
