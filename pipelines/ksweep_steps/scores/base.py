"""How a score is declared, and what its function is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ksweep_steps.fitting import Clustering
from ksweep_steps.geometry import Geometry, Need
from ksweep_steps.message import Message, say
from ksweep_steps.space import Ints

Value = float | Message
"""A figure, or why there is none."""


class Direction(IntEnum):
    """Which way is better. Multiplying by it makes higher better."""

    HIGHER = 1
    LOWER = -1
    NEITHER = 0


@dataclass(frozen=True, eq=False)
class Batch:
    """The clusterings that are scored together in one space. No result may depend on which others are here."""

    geometry: Geometry
    clusterings: list[Clustering]
    seed: int
    costly: bool = False
    """Whether the spec asks for the costly scores on a large table too."""
    order: Ints | None = None
    """The rows in an order that does not depend on the file's. None if they are in one already."""
    _done: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)

    @property
    def divided(self) -> list[Clustering]:
        """Those whose clusters can be compared."""
        return [clustering for clustering in self.clusterings if not undivided(clustering)]

    def once[T](self, work: Callable[[Batch], T]) -> T:
        """Work that serves several scores or several clusterings, such as the pass over all pairs of rows."""
        if work not in self._done:
            self._done[work] = work(self)
        return self._done[work]


ScoreFunction = Callable[[Batch, Clustering], Value]


@dataclass(frozen=True, eq=False)
class Score:
    name: str
    direction: Direction
    decimals: int | None = None
    """None shows three or four digits of whatever size it has."""
    needs: Need = Need.LABELS
    function: ScoreFunction | None = None
    """None where the figure comes with an algorithm's fit, or with the match against known classes."""
    compares_clusters: bool = True
    """Whether it is undefined for a single cluster."""
    headline: int | None = None
    """Its place among the main columns of the report's table of scores."""


def score(
    direction: Direction,
    needs: Need,
    decimals: int | None = None,
    compares_clusters: bool = True,
    headline: int | None = None,
) -> Callable[[ScoreFunction], Score]:
    """Declares a score, named after its function."""

    def declare(function: ScoreFunction) -> Score:
        return Score(
            name=function.__name__,
            direction=direction,
            decimals=decimals,
            needs=needs,
            function=function,
            compares_clusters=compares_clusters,
            headline=headline,
        )

    return declare


def undivided(clustering: Clustering) -> Message | None:
    """Why scores that compare clusters have nothing to compare."""
    if clustering.k == 0:
        return say("undefined_all_noise")
    if clustering.k == 1:
        return say("undefined_one_cluster")
    return say("undefined_singletons") if clustering.sizes[0] == 1 else None
