"""Steps that rescale or reshape each column."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from ksweep.report.blocks import Block, Formula, Table, Text, number
from ksweep.report.paper import formulas
from ksweep.report.paper.author import Author
from ksweep.report.steps.base import StepPresenter
from ksweep_steps.facts import PowerFacts, ScaleFacts


def scaler_formulas(author: Author, scalers: Iterable[str]) -> Iterator[Block]:
    """Of those that the paper has not explained yet."""
    if author.results.dataset.matrix:
        return
    for scaler in scalers:
        if scaler in formulas.SCALERS and author.is_new(scaler):
            notation = author.text("notation") if author.is_new("notation") else ""
            yield Text(author.sentences(notation, author.text(f"explains_{scaler}")), "symbols")
            yield Formula(formulas.SCALERS[scaler])


class Scaling(StepPresenter[ScaleFacts]):
    presents = ScaleFacts

    def phrase(self) -> str:
        narrator = self.narrator
        text = narrator.text("does_scale", scaler=narrator.term("scaler", self.step.params["default"]))
        exceptions = [
            narrator.text("does_scale_one", column=column, scaler=narrator.term("scaler", scaler))
            for column, scaler in self.step.params["columns"].items()
        ]
        return narrator.with_aside(text, exceptions)

    def results(self) -> Iterator[Block]:
        yield from ()

    def in_methods(self, author: Author) -> str:
        """Nothing if no variable is changed."""
        columns = defaultdict(list)
        for column, scaler in self.facts.scalers.items():
            columns[scaler].append(column)
        scalers = sorted(columns, key=lambda scaler: len(columns[scaler]))  # the commonest is told last
        if len(columns) == 1 and "none" not in columns:
            return author.text("scales_all", scaler=author.term("scaler", scalers[0]))
        parts = [
            author.text("scales_some", columns=author.series(columns[scaler]), scaler=author.term("scaler", scaler))
            for scaler in scalers
            if scaler != "none"
        ]
        return author.sentences(*parts)

    @classmethod
    def explained(cls, author: Author, steps: Sequence[Self]) -> Iterable[Block]:
        return scaler_formulas(author, (scaler for step in steps for scaler in step.facts.scalers.values()))


class Powers(StepPresenter[PowerFacts]):
    presents = PowerFacts

    def results(self) -> Iterator[Block]:
        if self.facts.variables:
            powers = zip(self.facts.variables, self.facts.lambdas, strict=True)
            yield Text(self.narrator.text("powers_note"))
            yield Table(
                key=f"{self.key}-powers",
                title=self.narrator.text("powers_title", pipeline=self.pipeline),
                head=[self.narrator.text("column"), "λ"],
                rows=[[column, number(power, 3)] for column, power in powers],
            )
