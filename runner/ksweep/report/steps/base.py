"""How any step is told, a user's own too. A kind of facts that deserves better has a subclass beside this file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from ksweep.report.blocks import Block, Cell, Heading, Row, Table, number
from ksweep.report.narrator import Narrator

if TYPE_CHECKING:
    from ksweep.report.paper.author import Author

_MOST_SELECTED = 20
_MOST_VALUES = 20


class StepPresenter[Facts]:
    """One step of one pipeline. For the paper, its narrator is the `Author`."""

    presents: ClassVar[type]
    """The kind of facts that a subclass is for."""

    def __init__(self, narrator: Narrator, pipeline: str, position: int) -> None:
        """`position` counts from 1."""
        self.narrator = narrator
        self.pipeline = pipeline
        self.step = narrator.results.pipelines[pipeline].steps[position - 1]
        self.facts = cast(Facts, self.step.facts)
        self.pipeline_key = narrator.key_of(pipeline)
        self.key = f"{self.pipeline_key}.{position}"
        """It begins the keys of its tables and figures."""

    @property
    def name(self) -> str:
        return self.narrator.term("step", self.step.kind)

    @property
    def tells_its_space(self) -> bool:
        """Whether its own results show the columns that come out, so that no summary of them is needed."""
        return False

    @property
    def has_own_heading(self) -> bool:
        """Among the paper's methods. Any other step is explained under the preparation of the variables."""
        return self.tells_its_space

    # The page and the terminal

    def phrase(self) -> str:
        """What it does, to follow the name of its pipeline."""
        return self.narrator.with_settings(self.narrator.text("does_other", step=self.name), self.step.params)

    def answer(self) -> Iterable[Block]:
        """For the first screen of a study without clusters."""
        return ()

    def terminal(self) -> Iterable[Block]:
        """For a study without clusters."""
        return self.results()

    def results(self) -> Iterator[Block]:
        """What it has learned."""
        facts = cast(dict[str, Any], self.facts)
        if facts:
            rows: list[Row] = [[name, self._cell(value)] for name, value in facts.items()]
            title = self.narrator.text("facts_title", step=self.name, pipeline=self.pipeline)
            yield Table(key=f"{self.key}-facts", title=title, head=self.narrator.texts("item", "value"), rows=rows)

    def _cell(self, value: object) -> Cell:
        if isinstance(value, dict):
            value = [f"{name} = {self._cell(item).text}" for name, item in value.items()]
        if isinstance(value, list):
            shown = [self._cell(item).text for item in value[:_MOST_VALUES]]
            return Cell(self.narrator.listing(shown, _MOST_VALUES, len(value)))
        return Cell(str(value)) if isinstance(value, str | bool) else number(cast(float | None, value))

    # The paper

    def in_methods(self, author: Author) -> str:
        """A sentence on what it did."""
        step = self.step
        columns = step.params.get("columns")
        if step.kind == "select":
            return author.text("selects", columns=author.series(step.columns, _MOST_SELECTED))
        if step.kind == "rows":
            return author.text(f"rows_to_{step.params['to']}")
        if step.kind == "weight":
            weights = [f"{column} × {weight:g}" for column, weight in step.params["columns"].items()]
            return author.text("weighs", weights=author.series(weights))
        if "components" in step.params:
            return author.text("reduces", step=self.name, count=len(step.columns))
        if isinstance(columns, list):
            return author.text("applies_to", step=self.name, columns=author.series(columns))
        if not author.has_text(f"step_{step.kind}"):  # a user's own, which the reader cannot look up
            return author.text("applies", step=author.with_settings(self.name, step.params))
        return author.text("applies", step=self.name)

    @classmethod
    def explained(cls, author: Author, steps: Sequence[Self]) -> Iterable[Block]:
        """The method and its formulas, once for all the paper's steps of this kind."""
        return ()

    def heading(self, author: Author, title: str) -> Heading:
        aside = [author.text("of_pipeline", name=self.pipeline)] if len(author.pipelines) > 1 else []
        return Heading(author.with_aside(title, aside))

    def in_results(self, author: Author) -> Iterator[Block]:
        blocks = list(self.results())
        if blocks:
            yield self.heading(author, self.name)
            yield from author.with_mentions(blocks)

    def method_names(self, author: Author) -> list[str]:
        """For the abstract and the keywords."""
        return []

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        """Sentences for the abstract, or `in_full` for the conclusion."""
        return []

    def limitations(self, author: Author) -> list[str]:
        return []
