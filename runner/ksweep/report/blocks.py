"""The description of a report. The page, the Word file and the workbook are all made from it."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Candidate = dict[str, Any]
"""An entry of `candidates` in results.json."""
Spec = dict[str, Any]
"""A piece of Vega-Lite."""

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With the replacement sign for each character that XML forbids."""
    return _UNPRINTABLE.sub("\ufffd", text)


class Cell(NamedTuple):
    text: str
    value: float | None = None
    """In full, for the workbook."""
    cluster: int | None = None
    """Shows that cluster's colour."""
    strong: bool = False
    hint: str = ""
    link: str = ""

    @property
    def written(self) -> str:
        """With the cluster's number, which the page shows on its colour."""
        return self.text if self.cluster is None else f"{self.cluster} {self.text}".strip()


def decimals(size: float | None) -> int:
    """Enough for three or four digits of a number of this size."""
    return max(0, min(3, 3 - math.floor(math.log10(abs(size)))) + (abs(size) < 0.1)) if size else 3


def number(value: float | None, places: int | None = None, strong: bool = False, hint: str = "") -> Cell:
    if value is None:
        return Cell("–", hint=hint)
    if places is None:
        places = 0 if isinstance(value, int) else decimals(value)
    extreme = abs(value) >= 1e12 or (places == 4 and 1e-13 < abs(value) < 1e-3)
    return Cell(f"{value:.2e}" if extreme else f"{value:z,.{places}f}", value, strong=strong, hint=hint)


def percent(share: float | None) -> Cell:
    return Cell("–") if share is None else Cell(f"{share:.1%}", share)


@dataclass(frozen=True, eq=False)
class Shared:
    """Values that many figures use. The page holds them once."""

    values: Any


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "plain"
    """plain, lead, note, code or diff."""


@dataclass(frozen=True)
class Points:
    """A list under a title. Backticks in its items mark code."""

    title: str
    items: list[str]
    warning: bool = False


@dataclass(frozen=True)
class Chips:
    """Clusters named in a line."""

    items: list[Cell]


class Tile(NamedTuple):
    label: str
    value: str
    note: str
    tone: str = ""
    """good, fair or poor."""


@dataclass(frozen=True)
class Tiles:
    items: list[Tile]


@dataclass(frozen=True)
class Table:
    key: str
    """Unique in a report, and fit for a file name."""
    title: str
    head: Sequence[Any]
    rows: Sequence[Sequence[Any]]
    """Each entry, here and in the head, is a text or a `Cell`."""
    note: str = ""
    folded: bool = False
    """For look-up: closed on the page, and in the Word file's appendix."""
    marked: int | None = None
    """The row to highlight."""

    @property
    def numeric(self) -> list[bool]:
        """Which columns are set flush right."""
        return [
            all(isinstance(cell, Cell) and cell.cluster is None and not cell.link for cell in column)
            for column in zip(*self.rows, strict=True)
        ] or [False] * len(self.head)


@dataclass(frozen=True)
class Members:
    """Every shown row, by columns: the id, the cluster, then the rest. Only the page lists it, with a search box."""

    head: list[str]
    columns: list[Shared]
    legend: list[Cell]
    note: str


@dataclass(frozen=True)
class Figure:
    key: str
    title: str
    note: str
    """What it shows for this data."""
    panels: list[Spec]
    columns: int = 1
    legend: Sequence[tuple[str, str]] = field(default_factory=list)
    """Pairs of a colour and its meaning."""


@dataclass(frozen=True)
class Varying:
    """Blocks that follow the reader's choice of candidate."""

    blocks: Callable[[Candidate], Iterable["Block"]]


Block = Heading | Text | Points | Chips | Tiles | Table | Members | Figure | Varying


@dataclass(frozen=True, eq=False)
class Section:
    key: str
    title: str
    blocks: list[Block]

    def fixed(self, candidate: Candidate) -> Iterator[Block]:
        """Its blocks for one candidate."""
        for block in self.blocks:
            yield from block.blocks(candidate) if isinstance(block, Varying) else [block]


def cell(value: str | Cell) -> Cell:
    return value if isinstance(value, Cell) else Cell(value)
