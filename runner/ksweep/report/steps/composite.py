"""Composite indices: what they are made of, and their means."""

from collections.abc import Iterator, Sequence
from typing import Self

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Figure, Formula, Row, Table, Text, number
from ksweep.report.paper import formulas
from ksweep.report.paper.author import Author
from ksweep.report.parts import ranking
from ksweep.report.sections.geography import ranking_map
from ksweep.report.steps.base import StepPresenter
from ksweep.report.steps.scaling import scaler_formulas
from ksweep_steps.facts import CompositeFacts


class Indices(StepPresenter[CompositeFacts]):
    presents = CompositeFacts

    @property
    def _is_topsis(self) -> bool:
        return self.step.params.get("combine") == "topsis"

    @property
    def _ranks(self) -> bool:
        """Whether the pipeline's ranking is by this step's one index."""
        space = self.narrator.details.spaces[self.pipeline]
        return len(self.facts.indices) == 1 and space.ranking is not None and space.components is None

    @property
    def tells_its_space(self) -> bool:
        return len(self.facts.indices) == 1

    @property
    def has_own_heading(self) -> bool:
        return False

    def _heaviest(self) -> str:
        """Nothing if the weights are equal."""
        weights = dict(zip(self.facts.indices[0].columns, self.facts.indices[0].weights, strict=True))
        most, least = (pick(weights, key=weights.__getitem__) for pick in (max, min))
        if weights[most] == weights[least]:
            return ""
        return self.narrator.text("weighs_most", most=most, high=weights[most], least=least, low=weights[least])

    def answer(self) -> Iterator[Block]:
        if self._ranks:
            told = self.narrator.sentences(ranking.leaders(self.narrator, self.pipeline), self._heaviest())
            yield Text(self.narrator.text("ranked_by", pipeline=self.pipeline, said=told))

    def terminal(self) -> Iterator[Block]:
        yield self._weights()
        if self._ranks:
            yield from ranking.blocks(self.narrator, self.pipeline_key, self.pipeline)

    def _manner(self) -> dict[str, str]:
        weights = self.step.params["weights"]
        return {
            "scaler": self.narrator.term("scaler", self.step.params["normalise"]),
            "weights": self.narrator.text(f"weights_{weights if isinstance(weights, str) else 'given'}"),
        }

    def phrase(self) -> str:
        indices = self.step.columns
        code = "does_topsis" if self._is_topsis else "does_composite"
        return self.narrator.text(code, count=len(indices), indices=indices, **self._manner())

    def _weights(self) -> Table:
        narrator = self.narrator
        rows: list[Row] = []
        for index in self.facts.indices:
            for i, (column, weight) in enumerate(zip(index.columns, index.weights, strict=True)):
                direction = narrator.text("reversed" if column in index.reversed else "direct")
                rows.append([index.name if i == 0 else "", column, number(weight, 4), direction])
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
        if len(values) < 2 or all(abs(mean) <= 1e-9 for mean in values):  # standardised indices all have mean 0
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
            author.text(
                "builds_topsis" if self._is_topsis else "builds_indices",
                count=len(indices),
                indices=named,
                **self._manner(),
            ),
        )

    @classmethod
    def explained(cls, author: Author, steps: Sequence[Self]) -> Iterator[Block]:
        yield from scaler_formulas(author, (own.step.params["normalise"] for own in steps))
        for weights, formula in formulas.WEIGHTS.items():
            if any(own.step.params["weights"] == weights for own in steps):
                yield Text(
                    author.text(f"explains_{weights}", cite=author.cite(weights.removeprefix("raw_"))), "symbols"
                )
                yield Formula(formula)
        if not all(own._is_topsis for own in steps):
            yield Text(author.text("explains_index"), "symbols")
            yield Formula(formulas.INDEX)
        if any(own._is_topsis for own in steps):
            yield Text(author.text("explains_topsis", cite=author.cite("topsis")), "symbols")
            yield Formula(formulas.TOPSIS)

    def method_names(self, author: Author) -> list[str]:
        weights = self.step.params["weights"]
        names = [author.text(f"{weights}_name")] if weights in list(formulas.WEIGHTS) else []
        return [*names, "TOPSIS"] if self._is_topsis else names or [author.text("indices_name")]

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        return list(filter(None, [ranking.leaders(author, self.pipeline)])) if self._ranks else []

    def in_results(self, author: Author) -> Iterator[Block]:
        yield self.heading(author, self.name)
        weights = self._weights()
        heaviest = self._heaviest() if self._ranks else ""
        if not author.is_new(f"weights {weights.rows}"):
            yield Text(author.text("same_weights"))
        else:
            yield from author.with_mentions([Text(heaviest or author.text("see_weights")), weights])
        if self._ranks:
            yield from author.with_mentions(
                [
                    Text(ranking.leaders(author, self.pipeline) or author.text("ranks_rows")),
                    *ranking.blocks(author, self.pipeline_key, self.pipeline),
                    *ranking_map(author, self.pipeline),
                ]
            )
