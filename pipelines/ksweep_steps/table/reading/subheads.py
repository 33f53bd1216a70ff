"""The rows between a table's names and its data: units, labels, types, column numbers and years."""

import re
import unicodedata
from statistics import mean

from ksweep_steps.table.reading.top import Row, Top, count_filled, is_year

_UNIT = re.compile(
    r"[(\[（].*[)\]）]|.*[%‰$€£¥°℃].*|.*\bper\b.*|\w{1,4}/\w{1,4}|[kmcµ]?[gml][23²³]?|units?|years?|usd|eur"
    r"|[百千万亿]*(元|美元|人|吨|个|户|岁|年|天|次|米|公里|公顷|千克)",
    re.IGNORECASE,
)
_ORANGE_CATEGORY = {"d", "discrete"}
_ORANGE_TYPES = {*_ORANGE_CATEGORY, "c", "continuous", "s", "string", "text", "t", "time"}
_ORANGE_FLAGS = {"class", "meta", "ignore", "weight", "c", "m", "i", "w"}
_SHORTEST_LABEL = 10


def is_units(top: Top, row: Row) -> bool:
    words = top.words(row)
    return 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) > len(words)


def unless_unit(cell: str) -> str:
    """A row of units may name the columns that have none, such as the country."""
    return "" if _UNIT.fullmatch(cell) or cell == "单位" else cell


def ends_long_names(top: Top, position: int) -> bool:
    """Whether a row has nothing but a few words, each directly below a part of a name."""
    row = top.rows[position]
    above = top.rows[position - 1]
    are_continued = all(upper for upper, cell in zip(above, row, strict=True) if cell)
    return top.adjoins[position] and top.is_sparse(row) and len(top.words(row)) == count_filled(row) and are_continued


def is_wording(top: Top, row: Row) -> bool:
    """Whether a row has words and no numbers where the table has numbers, as names and units do."""
    if top.numbers(row):
        return False
    words = top.words(row)
    if any(_UNIT.fullmatch(word) for word in words):
        return True
    # One word across a named row, such as "pending", stands for its values.
    is_unnamed = count_filled(row) == len(words) or len(set(row)) == 1
    varied = len(set(words)) > 1 or (len(words) > 1 and is_unnamed)
    return varied and not top.is_named_like_data(row)


def is_import_ids(row: Row) -> bool:
    """Whether this is the third row of a Qualtrics export."""
    return 2 * sum(bool(re.match(r"""\{\s*["']ImportId""", cell)) for cell in row) > count_filled(row)


def is_orange_types(top: Top, row: Row) -> bool:
    """Whether this is the second row of a file for Orange. A category may have its values in place of a type."""
    if top.numeric:
        return not top.numbers(row) and 2 * sum(word in _ORANGE_TYPES for word in top.words(row)) > len(top.numeric)
    return "discrete" in row and set(row) <= {*_ORANGE_TYPES, ""}


def orange_categories(names: Row, types: Row) -> list[str]:
    return [name for name, kind in zip(names, types, strict=True) if kind in _ORANGE_CATEGORY]


def are_names_and_labels(top: Top, upper: Row, lower: Row) -> bool:
    """Whether one row has short names and the other spells them out, in either order."""
    if not (top.names_every_number(upper) and top.names_every_number(lower)):
        return False
    # In bytes, so that a Chinese character counts for the three letters that it is worth.
    shorter, longer = sorted(mean(len(word.encode()) for word in top.words(row)) for row in (upper, lower))
    return longer >= max(_SHORTEST_LABEL, 2 * shorter)


def spells_out(top: Top, names: Row, row: Row) -> bool:
    """Whether a row below the names says at more length what each column holds."""
    if is_units(top, row) or is_import_ids(row) or is_orange_types(top, row) or not is_wording(top, row):
        return False
    words = top.words(row)
    are_varied = 2 * len(set(words)) > len(words)
    return are_varied and len("".join(row).encode()) > len("".join(names).encode())


def is_column_numbers(top: Top, row: Row) -> bool:
    """Whether a row counts the columns, as in (1), (2), (3)."""
    cells = [unicodedata.normalize("NFKC", cell) for cell in row if cell]
    yearbook_style = cells[0].strip("()") in ("甲", "栏次")
    counted = [cell for cell in cells if cell.strip("()") not in ("甲", "乙", "丙", "栏次")]
    matches = [re.fullmatch(r"[(\[]?(\d{1,5})[)\]]?(?: ?=.*)?", cell) for cell in counted]
    numbers = [int(match[1]) for match in matches if match]
    if len(numbers) < max(2, len(counted)) or numbers[0] > 2:
        return False
    if numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return False
    if yearbook_style or all(cell[0] in "([" for cell in counted):
        return True
    # A bare 1, 2, 3 may be data, unless it runs through a column of names too.
    return len(numbers) > 2 and any(row[column] for column in top.textual)


def is_years(top: Top, names: Row, row: Row) -> bool:
    """Whether a row gives the year of each column under these names."""
    years = top.numbers(row)
    if len(years) < 2 or top.words(row) or not all(map(is_year, years)) or top.holds_years():
        return False
    # A column of footnote marks does not name the rows.
    naming = [column for column in top.textual if top.is_mostly_filled(column)]
    captions = [row[column] for column in naming if row[column] != names[column]]
    unnamed = bool(naming) and all(re.fullmatch("|years?|年份?|年度", cell.lower()) for cell in captions)
    return unnamed or needs_second_row(top, names)


def needs_second_row(top: Top, names: Row) -> bool:
    """Whether some columns of numbers share a name or have none."""
    named = [names[column] for column in top.numeric]
    return len(set(named)) < len(named) or "" in named[1:]


def is_certainly_not_data(top: Top, position: int) -> bool:
    row = top.rows[position]
    above = top.rows[position - 1]
    only_dashes = not "".join(row).strip("-–—=:+ ")
    orange_flags = is_orange_types(top, above) and set(row) <= {*_ORANGE_FLAGS, ""}
    qualtrics_labels = position + 1 < len(top.rows) and is_import_ids(top.rows[position + 1])
    return (
        only_dashes
        or is_import_ids(row)
        or qualtrics_labels
        or is_orange_types(top, row)
        or orange_flags
        or is_column_numbers(top, row)
        or (is_units(top, row) and not top.numbers(row))
    )
