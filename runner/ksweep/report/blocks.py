"""The description of a report. The page, the Word file and the workbook are all made from it."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from ksweep.report import colours
from ksweep.result.schema.details import DistributionRecord
from ksweep.result.schema.results import CandidateRecord

Chart = dict[str, Any]
"""A piece of Vega-Lite."""

_MOST_PLACES = 8
"""Figures that need more decimals are written with a power of ten."""
_LEAST_AS_POWER = 1e12
"""So are figures of this size or more."""
_LEAST_P = 0.001
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With the replacement sign for each character that XML forbids."""
    return _UNPRINTABLE.sub("\ufffd", text)


class Cell(NamedTuple):
    text: str
    value: float | None = None
    """In full, for the workbook."""
    cluster: int | None = None
    """Shows that cluster's number on its colour."""
    strong: bool = False
    hint: str = ""
    link: str = ""
    matched_colour: str = ""
    """For a cluster of a candidate other than the chosen one."""

    @property
    def colour(self) -> str:
        return self.matched_colour or colours.of_cluster(self.cluster or 0)

    @property
    def written(self) -> str:
        """With the cluster's number, which the page shows on its colour."""
        return self.text if self.cluster is None else f"{self.cluster} {self.text}".strip()


Row = Sequence[str | Cell]


def cell(value: str | Cell) -> Cell:
    return value if isinstance(value, Cell) else Cell(value)


def decimals(size: float | None) -> int:
    """Enough for three or four digits of a number of this size."""
    if not size:
        return 3
    magnitude = math.floor(math.log10(abs(size)))
    if magnitude < -1:
        return 2 - magnitude
    return max(0, min(3, 3 - magnitude))


def _written(value: float, places: int, separator: str) -> str:
    if abs(value) >= _LEAST_AS_POWER:
        return f"{value:.2e}"
    if places > _MOST_PLACES and abs(value) >= 10**-places:
        digits = places + math.floor(math.log10(abs(value)))
        return f"{value:.{digits}e}"
    return f"{value:z{separator}.{min(places, _MOST_PLACES)}f}"


def number(value: float | None, places: int | None = None, *, strong: bool = False, hint: str = "") -> Cell:
    """A figure for a table, or a dash. By default its size decides how many decimals it has."""
    if value is None:
        return Cell("–", hint=hint)
    if places is None:
        places = 0 if isinstance(value, int) else decimals(value)
    return Cell(_written(value, places, ","), value, strong=strong, hint=hint)


@dataclass(frozen=True)
class Units:
    """How the values of one of the user's columns are written."""

    places: int
    separator: str
    """Between thousands. A column that stays below 10,000 has none, since it may hold years."""

    @classmethod
    def of(cls, column: DistributionRecord) -> Units:
        largest = max(abs(column.min), abs(column.max))
        return cls(decimals(column.sd or column.mean), "," if largest >= 10_000 else "")

    def cell(self, value: float | None, *, strong: bool = False) -> Cell:
        if value is None:
            return Cell("–")
        return Cell(_written(value, self.places, self.separator), value, strong=strong)

    def rounded(self, values: Iterable[float | None]) -> list[float | None]:
        """For a figure. Further digits could not be seen, and would swell the page."""
        return [None if value is None else round(value, self.places) for value in values]


def percent(share: float | None) -> Cell:
    return Cell("–") if share is None else Cell(f"{share:.1%}", share)


def p_value(p: float) -> Cell:
    if p < _LEAST_P:
        return Cell(f"< {_LEAST_P}", p)
    if p > 1 - _LEAST_P:
        return Cell(f"> {1 - _LEAST_P}", p)
    places = 4 if p < 0.01 else 3
    return Cell(f"{p:.{places}f}", p)


def p_is(p: float) -> str:
    """What follows "p" in a sentence."""
    return f"= {p_value(p).text}" if _LEAST_P <= p <= 1 - _LEAST_P else p_value(p).text


class Pooled:
    """Values that many figures use. The page holds them once.

    It is no dataclass, since the JSON writer would then write it out in full.
    """

    def __init__(self, values: Sequence[object]) -> None:
        self.values = values


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "lead", "note", "code", "symbols"] = "plain"
    """In "symbols", which only the paper has, what stands between ⟪ and ⟫ is a formula."""


def own_words(written: str) -> list[Text]:
    """The user's own text, with a paragraph for each of its lines."""
    return [Text(line.strip()) for line in written.splitlines() if line.strip()]


@dataclass(frozen=True)
class Formula:
    """A line of mathematics in the paper. `render/word/formula.py` gives the notation."""

    source: str


@dataclass(frozen=True)
class Points:
    """A list under a title. Backticks in its items mark code."""

    title: str
    items: list[str]
    warning: bool = False


Tone = Literal["", "good", "fair", "poor"]


class Tile(NamedTuple):
    label: str
    value: str
    note: str
    tone: Tone = ""


@dataclass(frozen=True)
class Tiles:
    items: list[Tile]


class LazyRows(Sequence[Row]):
    """Rows that are written only when they are read. Of a line for each of thousands of columns, a page has few."""

    def __init__(self, count: int, row_at: Callable[[int], Row]) -> None:
        self._positions = range(count)
        self._row_at = cache(row_at)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: Any) -> Any:
        positions = self._positions[index]
        return self._row_at(positions) if isinstance(positions, int) else list(map(self._row_at, positions))


@dataclass(frozen=True, kw_only=True)
class Table:
    key: str
    """Unique in a report, and fit for a file name."""
    title: str
    head: Row
    rows: Sequence[Row]
    note: str = ""
    folded: bool = False
    """For look-up: closed on the page, and in the Word file's appendix."""
    marked: int | None = None
    """The row to highlight."""
    filters: Sequence[int] = ()
    """The columns that get a menu to filter by, on the page. Such a table can also be sorted."""

    @property
    def numeric(self) -> list[bool]:
        """Which columns are set flush right."""
        if not self.rows:
            return [False] * len(self.head)
        return [all(map(_is_figure, column)) for column in zip(*self.rows, strict=True)]


def _is_figure(entry: str | Cell) -> bool:
    return isinstance(entry, Cell) and entry.cluster is None and not entry.link


@dataclass(frozen=True, kw_only=True)
class Members:
    """Every row with its cluster. Only the page lists it, with a search box."""

    head: list[str]
    columns: list[Pooled]
    """Those after the id and the cluster, on the shown rows."""
    filled: dict[int, list[int]]
    """By position in `columns`, the rows whose value was missing."""
    note: str


class LegendEntry(NamedTuple):
    colour: str
    meaning: str


@dataclass(frozen=True, kw_only=True)
class Figure:
    key: str
    title: str
    note: str
    """What it shows for this data."""
    panels: list[Chart]
    columns: int = 1
    """How many panels go in a row."""
    legend: Sequence[LegendEntry] = ()
    hideable: bool = False
    """Whether a click on the legend hides a series. The panels' parameter `hidden` lists their places in the legend."""
    choices: Sequence[str] = ()
    """Views that the page offers. The panels' parameter `choice` is the position of one."""
    searchable: bool = False
    """Whether the page puts a box for finding rows above it."""


@dataclass(frozen=True, kw_only=True)
class Flows:
    """Flow diagrams between candidates that the reader picks. Only the page has them."""

    opening: list[str]
    """The names of the two candidates that are compared at first."""


@dataclass(frozen=True, kw_only=True)
class Paths:
    """The clusters that the units of a panel pass through, with a search box. Only the page has it."""

    note: str


@dataclass(frozen=True)
class Varying:
    """Blocks that follow the reader's choice of candidate."""

    blocks: Callable[[CandidateRecord], Iterable[Block]]


Block = Heading | Text | Formula | Points | Tiles | Table | Members | Figure | Flows | Paths | Varying
