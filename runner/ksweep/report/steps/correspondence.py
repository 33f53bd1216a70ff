"""A correspondence analysis: its inertias, its categories and their map."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from ksweep.report import colours
from ksweep.report.blocks import Block, Figure, Formula, Heading, LegendEntry, Table, Text, percent
from ksweep.report.paper.author import Author
from ksweep.report.parts.plane import ROW_FONT, Spot, plane_around
from ksweep.report.parts.tables import Column, by_columns, chi_square, figures, headed
from ksweep.report.steps.base import StepPresenter
from ksweep.report.steps.components import plots
from ksweep_steps.facts import CategoryPoint, CorrespondenceFacts
from ksweep_steps.verdict.thresholds import LEVEL

_MOST_AXES = 3
_MOST_INERTIAS = 15
_MOST_NAMED = 4
_ROW_COLOUR, _, _COLUMN_COLOUR = colours.DIVERGING
_RESIDUAL = r"s_ij = \frac{p_ij − r_i c_j}{\sqrt{r_i c_j}}"


class CorrespondencePresenter(StepPresenter[CorrespondenceFacts]):
    presents = CorrespondenceFacts

    @property
    def tells_its_space(self) -> bool:
        return True

    @property
    def _rows(self) -> list[CategoryPoint]:
        points = self.facts.row_points
        if self.facts.is_crossed or not points:
            return points
        return [replace(point, name=name) for point, name in zip(points, self.narrator.ids, strict=True)]

    def phrase(self) -> str:
        return self.narrator.text("does_correspondence", count=self.facts.components, share=self.facts.variance_kept)

    def _kept(self) -> str:
        facts = self.facts
        return self.narrator.text(
            "inertia_kept", total=sum(facts.eigenvalues), count=facts.components, share=facts.variance_kept
        )

    def _independence(self) -> str:
        test = self.facts.independence
        code = "counts_related" if test.p <= LEVEL else "counts_unrelated"
        caveat = "" if self.facts.is_crossed else self.narrator.text("counts_caveat")
        return self.narrator.sentences(self.narrator.text(code, test=chi_square(self.narrator, test)), caveat)

    def _ends(self, axis: int) -> str:
        """The categories at each end of an axis that contribute more than their share."""
        ends = []
        for sign in (1, -1):
            names = []
            for points in (self.facts.column_points, self._rows):
                falling = sorted(points, key=lambda point: -point.contributions[axis])
                on_side = [point for point in falling if sign * point.coordinates[axis] > 0]
                marked = [point for point in on_side if point.contributions[axis] * len(points) >= 1] or on_side[:1]
                names += [point.name for point in marked[:_MOST_NAMED]]
            ends.append(self.narrator.series(names))
        name = self.step.columns[axis]
        return self.narrator.text(
            "axis_sets_apart", axis=name, share=self.facts.shares[axis], high=ends[0], low=ends[1]
        )

    def answer(self) -> Iterator[Block]:
        yield Text(self._kept(), "lead")

    def terminal(self) -> Iterator[Block]:
        yield Text(self._kept())
        yield self._inertias()

    def _inertias(self) -> Table:
        facts = self.facts
        inertias = facts.eigenvalues[:_MOST_INERTIAS]
        columns: dict[str, Column] = {
            "dimension": [f"Dim{axis}" for axis in range(1, len(inertias) + 1)],
            "singular_value": figures(map(math.sqrt, inertias), 4),
            "inertia": figures(inertias, 5),
            "inertia_share": map(percent, facts.proportion[:_MOST_INERTIAS]),
            "inertia_cumulative": map(percent, facts.cumulative[:_MOST_INERTIAS]),
        }
        return by_columns(f"{self.key}-inertias", self.narrator.text("inertias_title"), headed(self.narrator, columns))

    def _points(self, side: str, points: list[CategoryPoint]) -> Table:
        narrator = self.narrator
        axes = list(enumerate(self.step.columns[:_MOST_AXES]))
        columns: list[tuple[str, Column]] = [
            (narrator.text("category"), [point.name for point in points]),
            (narrator.text("mass"), figures(point.mass for point in points)),
            *((name, figures([point.coordinates[axis] for point in points], 4)) for axis, name in axes),
            *(
                (narrator.text("contribution_to", name=name), [percent(point.contributions[axis]) for point in points])
                for axis, name in axes
            ),
            (narrator.text("quality"), figures(point.quality for point in points)),
        ]
        return by_columns(
            f"{self.key}-{side}", narrator.text(f"{side}_points_title"), columns, narrator.text("points_note")
        )

    def _map(self) -> Figure:
        def spots(points: list[CategoryPoint], colour: str) -> list[Spot]:
            return [Spot(point.coordinates[0], point.coordinates[1], point.name, colour) for point in points]

        rows = spots(self._rows, _ROW_COLOUR)
        columns = spots(self.facts.column_points, _COLUMN_COLOUR)
        titles = [f"{name} ({share:.1%})" for name, share in zip(self.step.columns, self.facts.shares, strict=True)]
        plane = plane_around(titles, rows + columns)
        plane.points(rows, size=28)
        plane.points(columns, size=80, shape="triangle")
        plane.name(columns)
        plane.name(rows, ROW_FONT, reach=4)
        sides = self.facts.variables if self.facts.is_crossed else self.narrator.texts("side_rows", "side_columns")
        legend = [LegendEntry(colour, side) for colour, side in zip((_ROW_COLOUR, _COLUMN_COLOUR), sides, strict=True)]
        title, note = self.narrator.texts("correspondence_map_title", "correspondence_map_note")
        return Figure(
            key=f"{self.key}-map",
            title=title,
            note=note,
            panels=[plane.drawing()],
            legend=legend if rows else legend[1:],
        )

    def results(self) -> Iterator[Block]:
        yield Text(self.narrator.sentences(self._independence(), self._kept()))
        yield self._inertias()
        yield Text(self.narrator.sentences(*map(self._ends, range(min(self.facts.components, _MOST_AXES)))))
        if self.facts.components > 1:
            yield self._map()
        yield self._points("column", self.facts.column_points)
        if self._rows:
            yield self._points("row", self._rows)
        else:
            yield from plots.row_map(self.narrator, self.pipeline)

    def in_methods(self, author: Author) -> str:
        return author.text("reduces", step=self.name, count=len(self.step.columns))

    @classmethod
    def explained(cls, author: Author, steps: Sequence[Self]) -> Iterator[Block]:
        yield Heading(steps[0].name)
        yield Text(author.text("explains_correspondence", cite=author.cite("correspondence")), "symbols")
        yield Formula(_RESIDUAL)

    def method_names(self, author: Author) -> list[str]:
        return [self.name]

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        return [self._kept(), *map(self._ends, range(min(self.facts.components, 2 if in_full else 1)))]
