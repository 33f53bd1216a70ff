"""A pipeline's rows as the scatter plots show them. It is the same for all the pipeline's candidates."""

import math
from typing import NamedTuple

from ksweep.report import charts
from ksweep.report.blocks import Chart, Pooled
from ksweep.report.narrator import Narrator
from ksweep.report.parts.row_names import Label, Pixel, place_labels
from ksweep.result.schema.details import CandidateDetails
from ksweep.result.schema.results import PipelineRecord
from ksweep_steps.facts import EigenFacts

WIDTH = 770
HEIGHT = 440
_MOST_LARGE_DOTS = 500
_MOST_LABELLED = 500
_GOLDEN_RATIO = 0.618034


def dot(narrator: Narrator, scale: float = 1) -> Chart:
    """The mark for a row. `scale` is of its area."""
    if len(narrator.ids) <= _MOST_LARGE_DOTS:
        return {"type": "circle", "size": 44 * scale, "opacity": 0.85}
    return {"type": "circle", "size": 14 * scale, "opacity": 0.55}


class Domain(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: list[float]) -> Domain:
        margin = 0.06 * (max(values) - min(values)) or 1
        return cls(min(values) - margin, max(values) + margin)

    @property
    def length(self) -> float:
        return self.high - self.low


class Centre(NamedTuple):
    cluster: int
    at: list[float]
    """On each of the view's two or three coordinates."""


def _explained_shares(pipeline: PipelineRecord) -> dict[str, float]:
    """Where the axes are components, the shares of the variance that the pipeline's own tables give them."""
    for step in reversed(pipeline.steps):
        if isinstance(step.facts, EigenFacts) and step.columns == pipeline.columns:
            return dict(zip(pipeline.columns, step.facts.shares, strict=False))
    return {}


def _coarsened(values: list[float]) -> list[float]:
    """To a thousandth of their range or finer, which no screen can tell from the exact ones."""
    spread = max(values) - min(values)
    places = 3 - math.floor(math.log10(spread)) if spread else 3
    return [round(value, places) for value in values]


class View:
    """The axes with most variance come first. A space of one axis gets a second coordinate that means nothing."""

    def __init__(self, narrator: Narrator, pipeline: str) -> None:
        record = narrator.details.spaces[pipeline].view
        self._order = sorted(range(len(record.axes)), key=lambda axis: -round(record.shares[axis] or 0, 6))
        self.projected = record.projected
        self.shares = [record.shares[axis] or 0 for axis in self._order]
        if self.projected:  # they are not called PC1 and PC2, which could be taken for those of a `pca` step
            self.axes = [narrator.text("main_axis", number=axis + 1) for axis in self._order]
        else:
            self.axes = [charts.short(record.axes[axis], 260) for axis in self._order]
        by_component = {} if self.projected else _explained_shares(narrator.results.pipelines[pipeline])
        self.explained = [by_component[record.axes[axis]] for axis in self._order] if by_component else []
        """Empty unless the axes are components."""
        self.titles = self.axes
        if self.explained:
            self.titles = [f"{name} ({share:.1%})" for name, share in zip(self.axes, self.explained, strict=True)]

        self.coordinates = [_coarsened([point[axis] or 0 for point in record.points]) for axis in self._order]
        if len(self.axes) == 1:  # rows are spread out evenly, only so that they can be told apart
            self.coordinates.append([round(row * _GOLDEN_RATIO % 1, 4) for row in range(len(narrator.ids))])
        self.domains = [Domain.around(values) for values in self.coordinates]
        self.fields = {name: Pooled(values) for name, values in zip("xyz", self.coordinates, strict=False)}

        self.labels: list[Label] = []
        if narrator.details.dataset.has_ids and len(narrator.ids) <= _MOST_LABELLED:
            points = [self.pixel(x, y) for x, y in zip(*self.coordinates[:2], strict=True)]
            self.labels = place_labels(points, narrator.ids, WIDTH)

    @classmethod
    def of(cls, narrator: Narrator, pipeline: str) -> View:
        return narrator.once(("view", pipeline), lambda: cls(narrator, pipeline))

    def plane(self, **axis: object) -> tuple[Chart, Chart]:
        """The x and y of a flat plot."""
        x = charts.amount("x", self.titles[0], axis, domain=list(self.domains[0]), nice=False)
        if len(self.axes) == 1:
            return x, charts.bare("y", *self.domains[1])
        return x, charts.amount("y", self.titles[1], axis, domain=list(self.domains[1]), nice=False)

    def pixel(self, x: float, y: float) -> Pixel:
        """Where a point is on the flat plot."""
        across, up = self.domains[:2]
        return Pixel((x - across.low) / across.length * WIDTH, (up.high - y) / up.length * HEIGHT)

    def centres(self, details: CandidateDetails) -> list[Centre]:
        """Those that are defined. In one dimension they stand at half height."""
        centres = []
        for cluster, centre in enumerate(details.centres, 1):
            ordered = [centre[axis] for axis in self._order]
            at = [float(f"{value:.7g}") for value in ordered if value is not None]
            if len(at) < len(ordered):
                continue
            if len(self.axes) == 1:
                at.append(0.5)
            centres.append(Centre(cluster, at))
        return centres
