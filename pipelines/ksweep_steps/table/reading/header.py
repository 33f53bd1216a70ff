"""Which of the first rows of a grid holds the column names, and where the data start."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, in_turn, say
from ksweep_steps.names import fold
from ksweep_steps.table.reading import header_names, subheads
from ksweep_steps.table.reading.top import Row, Top, count_filled, is_year
from ksweep_steps.table.resolved import Precedent
from ksweep_steps.table.table import place_of

MOST_GROUP_ROWS = 3
"""How many rows of merged cells may stand above the names."""
_MOST_DETAILS = 10
"""How many rows of export details, such as "Rows, 97", may stand above a header."""
_NAMES_ROWS = re.compile(
    r"id|name|country|region|state|city|sample|.*\\time.*|地区|省份|城市|国家|名称|姓名|编号", re.IGNORECASE
)
_WHOLE = re.compile(r"[0-9]{1,6}")


@dataclass(frozen=True, kw_only=True)
class Header:
    """Positions are those of `Top`."""

    row: int | None
    names: list[str]
    start: int
    """The first row of data."""
    joined: list[int] = field(default_factory=list)
    """The rows above and below `row` whose cells became part of the names."""
    categories: list[str] = field(default_factory=list)

    @property
    def skipped(self) -> list[int]:
        """The rows of units or labels."""
        if self.row is None:
            return []
        return [position for position in range(self.row + 1, self.start) if position not in self.joined]


def stated_header(top: Top, line: int) -> Header:
    """The header on this line of the file. 0 means that there is none."""
    if line == 0:
        data = (position for position, row in enumerate(top.rows) if top.numbers(row) or not _is_title(top, position))
        return _no_header(top, next(data, 0))
    if line not in top.lines:
        raise _ask(top, say("error_header_blank", place=place_of(top.unit, line)))
    return _header_at(top, top.lines.index(line))


def usual_header(top: Top, usual: Precedent) -> Header | None:
    """The header that has the most of the study's column names, if any has one."""
    wanted = set(map(fold, usual.names))
    positions = [position for position, line in enumerate(top.lines) if line == usual.header_row]
    with suppress(StudyError):
        guessed = guess_header(top).row
        if guessed is not None:
            positions.append(guessed)
    for position, row in enumerate(top.rows):
        if wanted.intersection(map(fold, row)):
            positions += range(position, min(position + 2, len(top.rows)))

    def shared_names(header: Header) -> int:
        return len(wanted.intersection(map(fold, header.names)))

    # A row of words in place of numbers is a new row to report on, unless the study's table had labels too.
    headers = [_header_at(top, position, usual.label_rows) for position in dict.fromkeys(positions)]
    return max(filter(shared_names, headers), key=shared_names, default=None)


def guess_header(top: Top) -> Header:
    for position, row in enumerate(top.rows[:_MOST_DETAILS]):
        if position and subheads.is_import_ids(row):
            return _header_at(top, max(0, position - 2))
    first = _first_full_row(top)
    if not _is_data(top, first):
        return _header_at(top, _best_named_row(top, first))
    for position in _rows_near(top, first):
        if _heads_block(top, position):
            return _header_at(top, position)
    return _no_header(top, _first_data_row(top, first))


def _ask(top: Top, doubt: Message) -> StudyError:
    advice = say("error_set_header_row", unit=say(f"error_what_{top.unit}"))
    return StudyError(Problem(in_turn(doubt, advice), ("header_row",)))


def _rows_near(top: Top, first: int) -> range:
    return range(first + 1, min(first + _MOST_DETAILS, len(top.rows)))


def _is_comment(top: Top, position: int) -> bool:
    return top.rows[position][0].startswith("#") and top.widths[position] != top.width


def _is_title(top: Top, position: int) -> bool:
    row = top.rows[position]
    if _is_comment(top, position):
        return True
    if len(top.numeric) > 1 and top.names_every_number(row):
        return False
    names_the_only_column = top.usually_filled == 2 and not row[0] and top.words(row)
    if names_the_only_column:
        return False
    return top.is_sparse(row) or top.widths[position] < top.width - 1


def _heads_block(top: Top, position: int) -> bool:
    """Whether a row of names has a blank row above it and none below."""
    row = top.rows[position]
    blank_above = not top.adjoins[position]
    row_below = position + 1 < len(top.rows) and top.adjoins[position + 1]
    are_years = len(top.numeric) == sum(map(is_year, top.numbers(row))) > 1 and not top.holds_years()
    are_names = top.names_every_number(row) and not subheads.is_units(top, row)
    return blank_above and row_below and (are_names or are_years)


def _first_full_row(top: Top) -> int:
    """The first row that is not a title. Export details can be nearly as wide as a narrow table."""
    first = next((position for position in range(len(top.rows)) if not _is_title(top, position)), 0)
    for position in _rows_near(top, first):
        filled = count_filled(top.rows[position])
        if _heads_block(top, position) and all(count_filled(row) < filled for row in top.rows[first:position]):
            first = position
    return first


def _is_data(top: Top, position: int) -> bool:
    row = top.rows[position]
    words = top.words(row)
    # One slip such as `12o` among numbers does not make a header of the first data row.
    slip = len(words) == 1 and bool(re.search(r"^\d|\d[.,]\d|^-?inf", words[0].lower()))
    return bool(top.numbers(row)) and (slip or not words) and not _numbers_are_names(top, position)


def _numbers_are_names(top: Top, position: int) -> bool:
    """Whether a row of numbers is a header, as years or wavelengths are."""
    row = top.rows[position]
    blank_corner = not row[0] and all(other[0] for other in top.data_rows)
    if 0 not in top.numeric and (blank_corner or _NAMES_ROWS.fullmatch(row[0])):
        return True
    cells = top.numbers(row)
    below = [cell for other in top.rows[position + 1 :] for cell in top.numbers(other)]
    all_years = all(map(is_year, cells))
    if len(cells) < 2 or not (all_years or all(map(_WHOLE.fullmatch, cells))):
        return _is_scale(top, row)

    values = [int(float(cell)) for cell in cells]
    steps = {after - before for before, after in pairwise(values)}
    if all_years and (min(steps) > 0 or max(steps) < 0):
        return 2 * sum(map(is_year, below)) <= len(below)
    even_series = len(steps) == 1 and min(steps) > 0 and (len(values) > 2 or values == [0, 1])
    if not even_series:
        return _is_scale(top, row)
    alike = [cell for cell in below if _WHOLE.fullmatch(cell) and min(values) / 2 <= int(cell) <= 2 * max(values)]
    if 2 * len(alike) > len(below):
        raise _ask(top, say("error_header_or_data", place=top.place(position)))
    return True


def _is_scale(top: Top, row: Row) -> bool:
    """Whether a row's numbers are in order and dwarf all below them, as the wavelengths above spectra do."""
    try:
        scale = [float(cell) for cell in top.numbers(row)]
        largest = max(abs(float(cell)) for other in top.data_rows for cell in top.numbers(other))
    except ValueError:
        return False
    rising = all(before < after for before, after in pairwise(scale))
    falling = all(before > after for before, after in pairwise(scale))
    return len(scale) > 2 and (rising or falling) and min(scale) > 20 * largest


def _best_named_row(top: Top, first: int) -> int:
    """Of the rows of words from `first` on, the one that names the most columns."""
    end = first + 1
    while end < len(top.rows) - 1 and (subheads.is_wording(top, top.rows[end]) or _heads_block(top, end)):
        end += 1
    # A blank row parts the notes above a table from its header.
    first = max((position for position in range(first + 1, end) if _heads_block(top, position)), default=first)
    rivals = [position for position in range(first + 1, end) if not subheads.is_certainly_not_data(top, position)]
    candidates = [first, *rivals]

    def merit(position: int) -> tuple[int, int]:
        row = top.rows[position]
        numeric_columns_named = sum(bool(row[column]) for column in top.numeric)
        different_names = len(set(row) - {""})
        return numeric_columns_named, different_names

    best = max(candidates, key=merit)
    for other in candidates:
        tied = other != best and merit(other) == merit(best)
        if tied and not subheads.are_names_and_labels(top, top.rows[best], top.rows[other]):
            raise _ask(top, say("error_two_headers", place=top.place(best), other_place=top.place(other)))
    # Under merged group names, the row below names the columns that this one leaves blank.
    below = best + 1
    if below in candidates and top.adjoins[below]:
        unnamed = [column for column in top.numeric if not top.rows[best][column]]
        if any(top.rows[below][column] for column in unnamed):
            return below
    return best


def _first_data_row(top: Top, first: int) -> int:
    """In a table with no header, rows with many gaps above `first` are data and no title."""
    while first and top.widths[first - 1] == top.width and top.numbers(top.rows[first - 1]):
        first -= 1
    above = first - 1
    touching = first > 0 and top.adjoins[first] and not _is_comment(top, above)
    if touching and (count_filled(top.rows[above]) > 1 or top.width == 2):
        doubt = say("error_title_or_header", place=top.place(above))
        raise _ask(top, doubt)
    return first


def _no_header(top: Top, start: int) -> Header:
    return Header(row=None, names=[""] * len(top.rows[0]), start=start)


def _header_at(top: Top, position: int, label_rows: int | None = None) -> Header:
    """The header whose names are in this row. At most `label_rows` rows are skipped only for holding words."""
    names, joined = _under_groups(top, position)
    categories: list[str] = []
    start = position + 1
    while start < len(top.rows) - 1:
        row = top.rows[start]
        wording = subheads.is_wording(top, row)
        years = subheads.is_years(top, names, row)
        certain = subheads.is_certainly_not_data(top, start)
        touches_names = start - 1 in (position, *joined)
        second_half = years or (wording and not certain)
        if second_half and touches_names and subheads.needs_second_row(top, names):
            names = header_names.over_subheads(names, row)
            joined.append(start)
        elif not (certain or years) and joined and touches_names and subheads.ends_long_names(top, start):
            names = header_names.wrapped(names, top.rows[min(position, *joined) : start + 1])
            joined.append(start)
        elif subheads.is_orange_types(top, row):
            categories = subheads.orange_categories(names, row)
        elif subheads.is_units(top, row) and not top.numbers(row):
            names = [name or subheads.unless_unit(cell) for name, cell in zip(names, row, strict=True)]
        elif not (certain or years):
            labels_expected = label_rows is None or start - position <= label_rows
            if not (wording and labels_expected):
                break
        start += 1
    return Header(row=position, names=names, start=start, joined=sorted(joined), categories=categories)


def _under_groups(top: Top, position: int) -> tuple[Row, list[int]]:
    """The names in a row, and the rows of merged cells above it that complete them."""
    names = top.rows[position]
    joined: list[int] = []
    for below in range(position, max(position - MOST_GROUP_ROWS, 0), -1):
        groups = top.rows[below - 1]
        if not top.adjoins[below] or count_filled(groups) < 2 or top.widths[below - 1] != top.widths[below]:
            break
        completed = header_names.under_groups(names, groups)
        if completed != names:
            joined = list(range(below - 1, position))
        names = completed
    return names, joined
