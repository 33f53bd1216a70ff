"""Non-metric scaling: its stress, its map and its Shepard plot."""

from collections.abc import Iterator, Sequence
from typing import Self

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Figure, Formula, Heading, Text
from ksweep.report.paper.author import Author
from ksweep.report.steps import space
from ksweep.report.steps.base import StepPresenter
from ksweep_steps.facts import StressFacts

_GRADES = {"excellent": 0.025, "good": 0.05, "fair": 0.1, "poor": 0.2}
"""Kruskal's (1964), each up to this stress."""
_STRESS = r"\text{stress} = \sqrt{\frac{\sum{u < v}{}{(d_uv − f_uv)^2}}{\sum{u < v}{}{d_uv^2}}}"


class Stress(StepPresenter[StressFacts]):
    presents = StressFacts

    @property
    def tells_its_space(self) -> bool:
        return True

    def _fit(self) -> str:
        grade = next((grade for grade, most in _GRADES.items() if self.facts.stress <= most), "bad")
        words = self.narrator.text(f"stress_{grade}")
        return self.narrator.text("stress_is", stress=self.facts.stress, grade=words, axes=self.step.columns)

    def answer(self) -> Iterator[Block]:
        yield Text(self._fit(), "lead")

    def results(self) -> Iterator[Block]:
        facts = self.facts
        narrator = self.narrator
        x = charts.amount("x", narrator.text("dissimilarity"))
        y = charts.amount("y", narrator.text("distance_on_map"))
        pairs = {"type": "circle", "size": 14, "opacity": 0.5, "color": colours.FILL}
        steps = {"type": "line", "interpolate": "step-after", "color": colours.INK, "strokeWidth": 1.3}
        layers = [
            charts.layer(pairs, {"x": facts.dissimilarities, "y": facts.distances}, x=x, y=y),
            charts.layer(steps, {"x": facts.dissimilarities, "y": facts.fitted}, x=x, y=y),
        ]
        title, note = narrator.texts("shepard_title", "shepard_note")
        yield Text(self._fit())
        yield from space.picture(narrator, self.pipeline)
        yield Figure(key=f"{self.key}-shepard", title=title, note=note, panels=[charts.panel(layers, 260)])

    @classmethod
    def explained(cls, author: Author, steps: Sequence[Self]) -> Iterator[Block]:
        yield Heading(steps[0].name)
        yield Text(author.text("explains_nmds", cite=author.cite("nmds")), "symbols")
        yield Formula(_STRESS)

    def method_names(self, author: Author) -> list[str]:
        return [self.name]

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        return [self._fit()]
