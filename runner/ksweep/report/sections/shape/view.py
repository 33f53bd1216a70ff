"""A pipeline's rows as the scatter plots show them. It is the same for all the pipeline's candidates."""

from typing import NamedTuple

from ksweep.report import charts
from ksweep.report.blocks import Pooled
from ksweep.report.narrator import Narrator
from ksweep.report.sections.shape.labels import Label, Pixel, place_labels
from ksweep.result.schema.details import CandidateDetails

WIDTH = 770
HEIGHT = 440
_MOST_LABELLED = 500
_GOLDEN_RATIO = 0.618034


class Domain(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: list[float]) -> "Domain":
        margin = 0.06 * (max(values) - min(values)) or 1
        return cls(min(values) - margin, max(values) + margin)

    @property
    def length(self) -> float:
        return self.high - self.low


class Centre(NamedTuple):
    cluster: int
    at: list[float]
    """On each of the view's two or three coordinates."""


class View:
    """The axes with most variance come first. A space of one axis gets a second coordinate that means nothing."""

    def __init__(self, narrator: Narrator, pipeline: str) -> None:
        record = narrator.details.spaces[pipeline].view
        self._order = sorted(range(len(record.axes)), key=lambda axis: -round(record.shares[axis] or 0, 6))
        self.projected = record.projected
        self.shares = [record.shares[axis] or 0 for axis in self._order]
        self.axes = [charts.short(record.axes[axis], 260) for axis in self._order]

        self.coordinates = [[float(f"{point[axis] or 0:.7g}") for point in record.points] for axis in self._order]
        if len(self.axes) == 1:  # rows are spread out evenly, only so that they can be told apart
            self.coordinates.append([round(row * _GOLDEN_RATIO % 1, 4) for row in range(len(narrator.ids))])
        self.domains = [Domain.around(values) for values in self.coordinates]
        self.fields = {name: Pooled(values) for name, values in zip("xyz", self.coordinates, strict=False)}

        self.labels: list[Label] = []
        if narrator.details.dataset.has_ids and len(narrator.ids) <= _MOST_LABELLED:
            points = [self.pixel(x, y) for x, y in zip(*self.coordinates[:2], strict=True)]
            self.labels = place_labels(points, narrator.ids, WIDTH)

    def pixel(self, x: float, y: float) -> Pixel:
        """Where a point is on the flat plot."""
        across, up = self.domains[:2]
        return Pixel((x - across.low) / across.length * WIDTH, (up.high - y) / up.length * HEIGHT)

    def centres(self, details: CandidateDetails) -> list[Centre]:
        """Those that are defined. In one dimension they stand at half height."""
        centres = []
        for cluster, centre in enumerate(details.centres, 1):
            ordered = [centre[axis] for axis in self._order]
            at = [value for value in ordered if value is not None]
            if len(at) < len(ordered):
                continue
            if len(self.axes) == 1:
                at.append(0.5)
            centres.append(Centre(cluster, at))
        return centres
