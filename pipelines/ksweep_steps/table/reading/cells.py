"""The one place where a column is given its type, from all of its cells, whatever the file's format or size."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps import threads
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.space import Floats
from ksweep_steps.table import spelling
from ksweep_steps.table.resolved import ResolvedReading
from ksweep_steps.table.spelling import is_number, marked
from ksweep_steps.table.table import Bools, Cells, Column, Table, as_text, mask, matching

_HEAD = 200
"""A look at this many cells often spares a pass over all of them. It never changes a value."""
_ROWS_FOR_THREADS = 5000


@dataclass(frozen=True, eq=False)
class _Numbers:
    """A column of written numbers whose decimal mark is still to be settled."""

    cells: Cells
    absent: Bools
    bare: Cells
    """The cells without signs or flags, null where absent."""
    plain: Floats | None = None
    """The values under a decimal point, if every cell is written as a program would write it."""
    percent: Bools | None = None
    signed: bool = False
    flagged: bool = False

    def proven_mark(self, preferred: str | None) -> str | None:
        """The decimal mark that this column's own values prove."""
        if self.plain is not None:
            proven = _proves_point(self.bare[:_HEAD]) or _proves_point(self.bare)
            return "." if proven else None
        fits_point = matching(self.bare, spelling.BARE_NUMBER["."])
        fits_comma = matching(self.bare, spelling.BARE_NUMBER[","])
        proofs = {".": (fits_point & ~fits_comma).sum(), ",": (fits_comma & ~fits_point).sum()}
        if preferred and proofs[preferred]:
            return preferred
        return max(proofs, key=proofs.__getitem__) if any(proofs.values()) else None

    def first_doubt(self) -> int | None:
        """The position of a cell like 1,234, whose value depends on the decimal mark."""
        doubtful = matching(self.bare, spelling.EITHER_WAY)
        return int(doubtful.argmax()) if doubtful.any() else None

    def column(self, mark: str) -> Column:
        if self.plain is not None and mark == ".":
            return Column(self.cells, self.absent, self.plain)
        values = _convert(self.bare, mark)
        refused = np.isinf(values)
        if self.percent is not None:
            # 5% beside 0.05 is a hundred times too large, so whichever spelling is the rarer is refused.
            counted = np.abs(values) > 0
            mostly_percent = 2 * self.percent[counted].sum() > counted.sum()
            refused |= counted & (self.percent != mostly_percent)
        return _with_unreadable(self.cells, self.absent, np.where(refused, np.nan, values))


def _with_unreadable(cells: Cells, absent: Bools, values: Floats) -> Column:
    return Column(cells, absent, values, unreadable=np.flatnonzero(np.isnan(values) & ~absent))


def _proves_point(text: Cells) -> bool:
    return bool((matching(text, r"\d\.|\.\d") & ~matching(text, spelling.EITHER_WAY)).any())


def _convert(bare: Cells, mark: str) -> Floats:
    digits = pc.replace_substring_regex(bare, rf"[^\deE+{mark}-]", "")
    # `bare` itself may be a slice, from which the if_else of older Arrows cuts the last characters.
    fitting = pc.if_else(pc.match_substring_regex(bare, spelling.BARE_NUMBER[mark]), digits, None)
    return pc.replace_substring(fitting, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)


def _plain_numbers(cells: Cells) -> Floats | None:
    """The values, if each cell is null or a finite number as a program writes it."""
    try:
        if len(cells) > _HEAD:  # Arrow is slow to fail on a long column of words
            cells[:_HEAD].cast(pa.float64(), safe=False)
        numbers = cells.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        return None
    values = (numbers.fill_null(np.nan) if numbers.null_count else numbers).to_numpy(zero_copy_only=False)
    return values if np.count_nonzero(np.isfinite(values)) == len(values) - numbers.null_count else None


def _is_ascii(text: Cells) -> bool:
    return pc.all(pc.string_is_ascii(text)).as_py() is not False


def _words(text: Cells, na: Sequence[str]) -> Column:
    absent = marked(text, *spelling.ABSENT, *na)
    # Among codes such as EU and AF, NA is a code too.
    if absent.any() and "NA" not in na and matching(text, "^[A-Z]{2,4}$")[~absent].all():
        absent = absent & ~mask(pc.equal(text, "NA"))
    # macOS writes an accent as a character of its own.
    if not _is_ascii(text) and matching(text, r"\pM").any():
        text = pa.array([unicodedata.normalize("NFC", cell) for cell in text.to_pylist()], pa.string())
    return Column(text, absent)


def _durations(cells: Cells, absent: Bools, text: Cells) -> Column:
    parts = pc.extract_regex(text, spelling.DURATION)

    def part(name: str) -> Floats:
        digits = pc.replace_substring(pc.struct_field(parts, name), ",", ".")
        return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)

    seconds = 3600 * part("hours") + 60 * part("minutes") + part("seconds")
    seconds = np.where(mask(pc.starts_with(text, "-")), -seconds, seconds)
    return replace(_with_unreadable(cells, absent, seconds), duration=True)


def _classify(cells: Cells, na: Sequence[str], from_eurostat: Callable[[], bool]) -> Column | _Numbers:
    """A column holds numbers, or durations, if at least half of the cells that are not absent do."""
    plain = _plain_numbers(cells)
    if plain is not None and pa.types.is_string(cells.type):
        return _Numbers(cells, np.isnan(plain), bare=cells, plain=plain)
    if plain is not None:
        return Column(cells, np.isnan(plain), plain)

    text = as_text(cells)
    absent = marked(text, *spelling.ABSENT_AMONG_NUMBERS, *na)
    present = pc.if_else(pa.array(absent), None, text)
    plain = _plain_numbers(present)
    if plain is not None:
        return _Numbers(cells, absent, bare=present, plain=plain)

    half = np.count_nonzero(~absent) / 2
    if matching(present, spelling.STARTS_LIKE_NUMBER).sum() < half:
        return _words(text, na)
    if not _is_ascii(present):
        present = pc.utf8_normalize(present, "NFKC")
    numbers = matching(present, spelling.NUMBER).sum()
    flags = matching(present, spelling.FLAGGED).sum()
    # Elsewhere, a column of "3 b" and "4 c" holds names.
    flagged = bool(flags and (numbers >= half or from_eurostat()))
    if flagged:
        numbers += flags
        present = pc.replace_substring_regex(present, spelling.FLAGGED, r"\1\2")
        absent = absent | mask(pc.equal(present, ":"))
    if numbers >= half:
        signed = bool(matching(present, spelling.SIGN).any())
        percent = matching(present, "%") if signed else None
        return _Numbers(cells, absent, spelling.undress(present), percent=percent, signed=signed, flagged=flagged)
    if matching(present, spelling.DURATION).sum() >= half:
        return _durations(cells, absent, present)
    return _words(text, na)


def _is_from_eurostat(cells: dict[str, Cells]) -> bool:
    """Its tables have a colon for a missing value, or a first name that ends like geo\\TIME_PERIOD."""
    if any("\\time" in name.lower() for name in cells):
        return True
    return any(pa.types.is_string(column.type) and matching(column, "^ *:").any() for column in cells.values())


def _without_coded_gaps(column: Column, na: Sequence[str]) -> Column:
    """A number under `na`, such as -999, is missing however it is written."""
    codes = [float(mark.replace(",", ".")) for mark in na if re.fullmatch(r"[+-]?\d+([.,]\d+)?", mark, re.ASCII)]
    return column.without(codes)


def _proven_marks(numbers: dict[str, _Numbers], preferred: str | None, contested: bool) -> dict[str, str | None]:
    """By column. Unless `contested`, no column can prove a comma, and one that proves a point speaks for all."""
    if contested:
        return {name: column.proven_mark(preferred) for name, column in numbers.items()}
    has_points = any(_proves_point(column.bare[:_HEAD]) for column in numbers.values())
    return dict.fromkeys(numbers, "." if has_points else None)


def parse(cells: dict[str, Cells], table: Table, reading: ResolvedReading) -> Table:
    """`table` with `cells` as its columns.

    A column's own values decide its decimal mark. Where they do not, the spec does, then the other columns. With none
    of those, 1.234 is a fraction, except in a file of semicolons: that comes from a country where it may be a thousand.
    """
    from_eurostat = cache(lambda: _is_from_eurostat(cells))
    # Arrow does the work without Python's lock.
    classify = partial(_classify, na=reading.na, from_eurostat=from_eurostat)
    kinds = threads.spread(classify, list(cells.values()), len(table) > _ROWS_FOR_THREADS)
    classified = dict(zip(cells, kinds, strict=True))
    numbers = {name: column for name, column in classified.items() if isinstance(column, _Numbers)}

    semicolons = table.origin.delimiter == ";"
    preferred = reading.decimal or reading.usual.stated_decimal
    comma_expected = "," in (reading.decimal, reading.usual.decimal)
    # A file of plain numbers has only points, and needs no search for proof of that.
    contested = semicolons or comma_expected or any(column.plain is None for column in numbers.values())
    marks = _proven_marks(numbers, preferred, contested)
    proven = {mark for mark in marks.values() if mark}
    general = reading.decimal or reading.usual.decimal_in(table.origin.delimiter, proven)
    if general is None and len(proven) == 1:
        general = min(proven)

    for name, column in numbers.items():
        row = column.first_doubt() if contested and marks[name] is None else None
        if row is None:
            continue
        cell = as_text(column.cells[row : row + 1])[0].as_py()
        if general is None and ("," in cell or semicolons or proven):
            text = say("error_which_decimal", cell=cell, name=name, place=table.place(row))
            raise StudyError(Problem(text, ("decimal",)))
        marks[name] = general or "."

    columns = {}
    for name, kind in classified.items():
        typed = kind.column(marks[name] or ".") if isinstance(kind, _Numbers) else kind
        columns[name] = _without_coded_gaps(typed, reading.na)
    return replace(
        table,
        columns=columns,
        decisions=[*table.decisions, *_decisions(columns, numbers, marks)],
        decimal=general,
        origin=table.origin.model_copy(update={"proven_marks": sorted(proven)}),
    )


def _decisions(columns: dict[str, Column], numbers: dict[str, _Numbers], marks: dict[str, str | None]) -> list[Message]:
    dressed = {name: column for name, column in numbers.items() if column.plain is None}
    with_commas = [name for name, column in dressed.items() if matching(column.bare, ",").any()]
    concerned = {
        "read_decimal_comma": [name for name in numbers if marks[name] == ","],
        "read_thousands": [name for name in with_commas if marks[name] == "."],
        "read_signs": [name for name in dressed if dressed[name].signed],
        "read_flags": [name for name in dressed if dressed[name].flagged],
        "read_durations": [name for name in columns if columns[name].duration],
    }
    decisions = [say(code, columns=names) for code, names in concerned.items() if names]
    gaps = (column.cells.filter(pa.array(column.absent)) for column in columns.values() if column.absent.any())
    missing_marks = {mark for cells in gaps for mark in pc.unique(as_text(cells)).to_pylist()} - {""}
    if missing_marks:
        decisions.append(say("read_missing_marks", marks=sorted(missing_marks)))
    return decisions


def not_a_number(table: Table, name: str, among: Bools | None = None) -> Message | None:
    """A sentence on the first cell of a column that is not a number, if there is one among these rows."""
    column = table.columns[name]
    rows = column.unreadable if column.values is not None else np.flatnonzero(~column.absent)
    if among is not None:
        rows = rows[among[rows]]
    if not len(rows):
        return None
    row = int(rows[0])
    if column.values is None:
        row = next((int(other) for other in rows[:_HEAD] if not is_number(column.text[int(other)].as_py())), row)
    cell = column.text[row].as_py()
    odd_one_out = is_number(cell) and column.values is not None
    fault = say("error_is_written_oddly") if odd_one_out else say("error_is_no_number")
    more = say("error_such_cells", count=len(rows)) if len(rows) > 1 else ""
    return say("error_bad_cell", cell=cell[:60], name=name, place=table.place(row), fault=fault, more=more)
