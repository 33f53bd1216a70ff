"""Composite indices: what they are made of, and their means."""

from collections.abc import Iterator, Sequence
from typing import Self

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Figure, Formula, Row, Table, Text, number
from ksweep.report.paper import formulas
from ksweep.report.paper.author import Author
from ksweep.report.steps.base import StepPresenter
from ksweep.report.steps.scaling import scaler_formulas
from ksweep_steps.facts import CompositeFacts


class Indices(StepPresenter[CompositeFacts]):
    presents = CompositeFacts

    def _manner(self) -> dict[str, str]:
        weights = self.step.params["weights"]
        return {
            "scaler": self.narrator.term("scaler", self.step.params["normalise"]),
            "weights": self.narrator.text(f"weights_{weights if isinstance(weights, str) else 'given'}"),
        }

    def phrase(self) -> str:
        indices = self.step.columns
        return self.narrator.text("does_composite", count=len(indices), indices=indices, **self._manner())

    def _weights(self) -> Table:
        narrator = self.narrator
        rows: list[Row] = []
        for index in self.facts.indices:
            for i, (column, weight) in enumerate(zip(index.columns, index.weights, strict=True)):
                direction = narrator.text("reversed" if column in index.reversed else "direct")
                rows.append([index.name if i == 0 else "", column, number(weight), direction])
        return Table(
            key=f"{self.key}-indices",
            title=narrator.text("indices_title", pipeline=self.pipeline),
            head=narrator.texts("index", "column", "weight", "direction"),
            rows=rows,
        )

    def _means(self) -> Iterator[Figure]:
        """Of the indices that are still columns at the pipeline's end."""
        narrator = self.narrator
        columns = narrator.details.spaces[self.pipeline].distributions
        names = [name for name in self.step.columns if name in columns]
        values = [columns[name].mean for name in names]
        if all(abs(mean) <= 1e-9 for mean in values):  # standardised indices all have mean 0
            return
        highest = max(values)
        texts = [number(mean).text for mean in values]
        layers = charts.bars(names, values, texts, end=1.15 * max(0, highest), colour={"value": colours.FILL})
        yield Figure(
            key=f"{self.key}-index-means",
            title=narrator.text("index_means_title", pipeline=self.pipeline),
            note=narrator.text("index_means_note", column=names[values.index(highest)], mean=number(highest).text),
            panels=[charts.panel(layers, 24 * len(names), least=charts.room_for(names))],
        )

    def results(self) -> Iterator[Block]:
        yield self._weights()
        yield from self._means()

    def in_methods(self, author: Author) -> str:
        indices = self.facts.indices
        reversed_columns = list(dict.fromkeys(column for index in indices for column in index.reversed))
        named = author.series([author.with_aside(index.name, index.columns) for index in indices])
        return author.sentences(
            author.text("reverses", columns=author.series(reversed_columns)) if reversed_columns else "",
            author.text("builds_indices", indices=named, **self._manner()),
        )

    @classmethod
    def explained(cls, author: Author, steps: Sequence[Self]) -> Iterator[Block]:
        yield from scaler_formulas(author, (own.step.params["normalise"] for own in steps))
        yield Text(author.text("explains_index"), "symbols")
        yield Formula(formulas.INDEX)

    def method_names(self, author: Author) -> list[str]:
        return [author.text("indices_name")]

    def in_results(self, author: Author) -> Iterator[Block]:
        yield self.heading(author, self.name)
        yield from author.with_mentions([Text(author.text("see_weights")), self._weights()])
