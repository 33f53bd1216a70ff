"""Outlines on a grid, and the world's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

GRID = 2000
Ring = list[int]
"""x and y in turn, on a plane of at most GRID each way, with y growing downwards."""
_WORLD = Path(__file__).parents[1] / "vendor" / "world.json"


class Point(NamedTuple):
    x: float
    y: float


def signed_area(ring: Ring) -> float:
    """Its sign tells the direction of the ring."""
    xs = ring[::2]
    ys = ring[1::2]
    return sum(xs[i - 1] * ys[i] - xs[i] * ys[i - 1] for i in range(len(xs))) / 2


@dataclass(frozen=True)
class Shape:
    names: list[str]
    rings: list[Ring]
    """Its outlines and their holes, which run the other way."""

    @property
    def area(self) -> float:
        return abs(sum(map(signed_area, self.rings)))

    @property
    def middle(self) -> Point:
        """Of the box around its largest part."""
        largest = max(self.rings, key=lambda ring: abs(signed_area(ring)))
        xs = largest[::2]
        ys = largest[1::2]
        return Point((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2)


@dataclass(frozen=True)
class Atlas:
    shapes: list[Shape]
    ambiguous: Sequence[str] = ()
    """Names, such as Congo, that may mean more than one place."""


def world() -> Atlas:
    content = json.loads(_WORLD.read_bytes())
    return Atlas([Shape(**shape) for shape in content["shapes"]], content["ambiguous"])
