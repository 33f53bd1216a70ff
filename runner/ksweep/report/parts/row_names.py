"""Where the rows' names go on a scatter plot, so that none covers a point or another name. All is in pixels."""

import math
from typing import NamedTuple

from ksweep.report import charts

FONT_SIZE = 9.5
RIGHT = 1
LEFT = -1
_POINT_RADIUS = 3.5
_LONGEST = 150


class Pixel(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Pixel, radius: float) -> Box:
        return cls(centre.x - radius, centre.y - radius, centre.x + radius, centre.y + radius)

    def touches(self, others: list[Box]) -> bool:
        return any(
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
            for other in others
        )


class Label(NamedTuple):
    row: int
    text: str
    side: int
    """RIGHT or LEFT of its point."""
    box: Box


def _beside(point: Pixel, text: str, side: int) -> Box:
    near = point.x + 4 * side
    # The far end is kept clear, so that a name is nearest to its own point.
    far = point.x + (charts.text_width(text, FONT_SIZE) + 16) * side
    return Box(left=min(near, far), top=point.y - 5, right=max(near, far), bottom=point.y + 5)


def place_labels(points: list[Pixel], names: list[str], width: float) -> list[Label]:
    """As many names as fit beside their points in a plot of this width, the outermost rows first."""
    taken = [Box.around(point, _POINT_RADIUS) for point in points]
    middle = [sorted(axis)[len(axis) // 2] for axis in zip(*points, strict=True)]
    labels = []
    for row in sorted(range(len(names)), key=lambda row: -math.dist(points[row], middle)):
        text = charts.short(names[row], _LONGEST)
        for side in (RIGHT, LEFT):
            box = _beside(points[row], text, side)
            if box.left > 0 and box.right < width and not box.touches(taken):
                taken.append(box)
                labels.append(Label(row=row, text=text, side=side, box=box))
                break
    return labels
