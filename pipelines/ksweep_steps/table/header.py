"""Which of the first rows of a grid holds the column names, and where the data start."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.names import fold
from ksweep_steps.space import Ints
from ksweep_steps.table.cells import is_absent, is_number
from ksweep_steps.table.grid import Grid
from ksweep_steps.table.spec import Reading

_ROWS_SEEN = 120
_MOST_DETAILS = 10
_UNIT = re.compile(
    r"[(\[（].*[)\]）]|.*[%‰$€£¥°℃].*|.*\bper\b.*|\w{1,4}/\w{1,4}|[kmcµ]?[gml][23²³]?|units?|years?|usd|eur"
    r"|[百千万亿]*(元|美元|人|吨|个|户|岁|年|天|次|米|公里|公顷|千克)",
    re.IGNORECASE,
)
_NAMES_ROWS = re.compile(r"id|name|country|region|state|city|sample|地区|省份|城市|国家|名称|姓名|编号", re.IGNORECASE)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_rule(row: list[str]) -> bool:
    """Whether a row is only dashes: a line under the names, or "no unit" for each."""
    return not "".join(row).strip("-–—=:+ ")


@dataclass(frozen=True)
class Header:
    """Positions among the rows that are not blank."""

    row: int | None
    names: list[str]
    start: int


class Top:
    """The first rows that are not blank, and what the later of them show of the table's shape."""

    def __init__(self, grid: Grid, filled: Ints, reading: Reading) -> None:
        seen = filled[: max(10, min(_ROWS_SEEN, 100_000 // len(grid.columns)))]
        self.rows, self.reading, self.unit = grid.rows(seen), reading, grid.unit
        self.lines, self.widths = grid.lines[seen].tolist(), grid.widths[seen].tolist()
        self.adjoins = [False, *(b == a + 1 for a, b in pairwise(seen.tolist()))]
        with_numbers = [i for i, row in enumerate(self.rows) if any(map(is_number, row))]
        # Notes below a short table are not a sample of its rows.
        sample = with_numbers[len(with_numbers) // 2 :] or range(len(seen) // 2, len(seen))
        later = [self.rows[i] for i in sample]
        self.later = later
        self.width = median_high(self.widths[i] for i in sample)
        self.usual = median_high(_filled(row) for row in later)
        self.numeric = [j for j, cells in enumerate(zip(*later, strict=True)) if self._mostly_numbers(cells)]

    def _mostly_numbers(self, cells: Sequence[str]) -> bool:
        present = [cell for cell in cells if not is_absent(cell, self.reading.na)]
        return bool(present) and 2 * sum(map(is_number, present)) >= len(present)

    def numbers(self, row: list[str]) -> list[str]:
        return [row[j] for j in self.numeric if is_number(row[j])]

    def words(self, row: list[str]) -> list[str]:
        """The cells that hold text where the table has numbers."""
        return [row[j] for j in self.numeric if not is_number(row[j]) and not is_absent(row[j], self.reading.na)]

    def is_sparse(self, row: list[str]) -> bool:
        return self.usual > 1 and _filled(row) <= max(1, self.usual // 2)

    def _is_comment(self, i: int) -> bool:
        return self.rows[i][0].startswith("#") and self.widths[i] != self.width

    def _is_title(self, i: int) -> bool:
        row = self.rows[i]
        if self._is_comment(i):
            return True
        if self.numeric and len(self.words(row)) == len(self.numeric) > 1:
            return False
        if self.usual == 2 and not row[0] and self.words(row):
            return False
        return self.is_sparse(row) or self.widths[i] < self.width - 1

    def _is_wording(self, row: list[str]) -> bool:
        """Whether a row has words and no numbers where the table has numbers, as names and units do."""
        words = self.words(row)
        if self.numbers(row):
            return False
        # One word across a named row, such as "pending", stands for its values.
        varied = len(set(words)) > 1 or (len(words) > 1 and _filled(row) == len(words))
        return varied or any(_UNIT.fullmatch(word) for word in words)

    def _ask(self, doubt: str) -> StudyError:
        advice = f"Set `header_row` to the {self.unit} that holds the column names, or to 0 if there is none."
        return StudyError(Problem(f"{doubt} {advice}", ("header_row",)))

    def _numbers_are_names(self, i: int) -> bool:
        """Whether a row of numbers is a header, as years or wavelengths are."""
        row = self.rows[i]
        if 0 not in self.numeric and (_NAMES_ROWS.fullmatch(row[0]) or (not row[0] and all(r[0] for r in self.later))):
            return True
        cells = self.numbers(row)
        if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,6}", cell) for cell in cells):
            return self._is_scale(row)
        values = [int(cell) for cell in cells]
        steps = {b - a for a, b in pairwise(values)}
        years = all(1800 <= value <= 2100 for value in values) and (min(steps) > 0 or max(steps) < 0)
        series = len(steps) == 1 and min(steps) > 0 and (len(values) > 2 or values == [0, 1])
        if not years and not series:
            return self._is_scale(row)
        below = [cell for other in self.rows[i + 1 :] for cell in self.numbers(other)]
        alike = sum(bool(re.fullmatch("[0-9]{1,6}", c)) and min(values) <= 2 * int(c) <= 4 * max(values) for c in below)
        if not years and 2 * alike > len(below):
            raise self._ask(f"{self.unit.capitalize()} {self.lines[i]} could be column names or data.")
        return not years or 2 * sum(bool(re.fullmatch(r"(1[89]|20)\d\d", cell)) for cell in below) <= len(below)

    def _is_scale(self, row: list[str]) -> bool:
        """Whether a row's numbers are in order and dwarf all below them, as the wavelengths above spectra do."""
        try:
            scale = [float(cell) for cell in self.numbers(row)]
            largest = max(abs(float(cell)) for other in self.later for cell in self.numbers(other))
        except ValueError:
            return False
        ordered = len({a < b for a, b in pairwise(scale)}) == 1 and len(set(scale)) == len(scale)
        return len(scale) > 2 and ordered and min(scale) > 20 * largest

    def _guess(self) -> tuple[int | None, int]:
        first = next((i for i in range(len(self.rows)) if not self._is_title(i)), 0)
        # Export details, such as "Rows, 97", can be nearly as wide as a narrow table.
        for i in range(first + 1, min(first + _MOST_DETAILS, len(self.rows))):
            if self._heads_block(i) and all(_filled(row) < _filled(self.rows[i]) for row in self.rows[first:i]):
                first = i
        row = self.rows[first]
        words = self.words(row)
        # One slip such as `12o` among numbers does not make a header of the first data row.
        slip = len(words) == 1 and len(self.numbers(row)) > 0 and re.search(r"^\d|\d[.,]\d|^-?inf", words[0].lower())
        if self.numbers(row) and (slip or not words) and not self._numbers_are_names(first):
            return self._without_header(first)
        end = first + 1
        while end < len(self.rows) - 1 and (self._is_wording(self.rows[end]) or self._heads_block(end)):
            end += 1
        # A blank row parts the notes above a table from its header.
        first = max((i for i in range(first + 1, end) if not self.adjoins[i] and self._heads_block(i)), default=first)
        merit = {
            i: (sum(bool(self.rows[i][j]) for j in self.numeric), len({*self.rows[i]} - {""}))
            for i in range(first, end)
        }
        named = [i for i in merit if i == first or not self._is_units(self.rows[i])]
        best = [i for i in named if merit[i] == max(merit[j] for j in named)]
        if len(best) > 1:
            raise self._ask(
                f"Both {self.unit} {self.lines[best[0]]} and {self.unit} {self.lines[best[1]]} look like names."
            )
        # Under merged group names, the row below names the columns that this one leaves blank.
        row, below = self.rows[best[0]], best[0] + 1
        if below in named and self.adjoins[below] and any(self.rows[below][j] and not row[j] for j in self.numeric):
            return below, below + 1
        return best[0], below

    def _heads_block(self, i: int) -> bool:
        row = self.rows[i]
        parted = not self.adjoins[i] and i + 1 < len(self.rows) and self.adjoins[i + 1]
        return parted and len(self.words(row)) == len(self.numeric) > 0 and not self._is_units(row)

    def _is_units(self, row: list[str]) -> bool:
        words = self.words(row)
        return 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) > len(words)

    def _without_header(self, first: int) -> tuple[int | None, int]:
        for i in range(first + 1, min(first + _MOST_DETAILS, len(self.rows))):
            if self._heads_block(i):
                return i, i + 1
        while first and self.widths[first - 1] == self.width and self.numbers(self.rows[first - 1]):
            first -= 1
        if (
            first
            and self.adjoins[first]
            and not self._is_comment(first - 1)
            and (_filled(self.rows[first - 1]) > 1 or self.width == 2)
        ):
            raise self._ask(
                f"{self.unit.capitalize()} {self.lines[first - 1]} has fewer cells than the rows below it, so it is "
                "either a title, or a header above cells that were split at the wrong `delimiter`."
            )
        return None, first

    def _told(self, line: int) -> tuple[int | None, int]:
        if line == 0:
            return None, next((i for i, row in enumerate(self.rows) if self.numbers(row) or not self._is_title(i)), 0)
        if line not in self.lines:
            raise self._ask(f"{self.unit.capitalize()} {line} is blank, or is not the start of a row.")
        return self.lines.index(line), self.lines.index(line) + 1

    def header(self, known: Sequence[str] = ()) -> Header:
        """`known` are names that the header is expected to hold."""
        wanted = set(map(fold, known))
        hits = [len(wanted.intersection(map(fold, row))) for row in self.rows] if wanted else [0]
        if self.reading.header_row is not None:
            row, start = self._told(self.reading.header_row)
        elif max(hits):
            row, start = hits.index(max(hits)), hits.index(max(hits)) + 1
        else:
            row, start = self._guess()
        if row is None:
            return Header(None, [""] * len(self.rows[0]), start)
        while start < len(self.rows) - 1 and (self._is_wording(self.rows[start]) or _is_rule(self.rows[start])):
            start += 1
        return Header(row, self._names(row), start)

    def _names(self, i: int) -> list[str]:
        """The names in a row. Merged cells above it supply those that are missing and tell repeats apart."""
        names = self.rows[i]
        if not self.adjoins[i] or _filled(self.rows[i - 1]) < 2 or self.widths[i - 1] != self.widths[i]:
            return names
        joined, group = [], ""
        for above, name in zip(self.rows[i - 1], names, strict=True):
            group = above or group
            joined.append(above if not name else f"{group} {name}".strip() if names.count(name) > 1 else name)
        return joined
