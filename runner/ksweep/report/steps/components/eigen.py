"""What is told of any reduction with eigenvalues, and of one of mixed data."""

from collections.abc import Iterable, Iterator

from ksweep.report.blocks import Block, Table, Text
from ksweep.report.paper.author import Author
from ksweep.report.steps.base import StepPresenter
from ksweep.report.steps.components import eigenvalues, loadings
from ksweep_steps.facts import EigenFacts, FamdFacts

_ROWS_A_VARIABLE = 5
"""A common lower bound for a factor analysis."""


class EigenPresenter[Facts: EigenFacts](StepPresenter[Facts]):
    @property
    def tells_its_space(self) -> bool:
        return True

    @property
    def axis_kind(self) -> str:
        """What its axes are called, as part of a text's code."""
        return "factor" if self.step.kind == "factor" else "component"

    def phrase(self) -> str:
        narrator = self.narrator
        text = narrator.text(f"does_{self.step.kind}", count=self.facts.components, share=self.facts.variance_kept)
        manners = [self.step.params.get(option, "none") for option in ("correlations", "extraction", "rotation")]
        return narrator.with_aside(
            text, [narrator.term("manner", manner) for manner in manners if manner not in ("none", "pearson")]
        )

    def answer(self) -> Iterator[Block]:
        facts = self.facts
        code = f"opening_{self.axis_kind}s"
        yield Text(
            self.narrator.text(code, pipeline=self.pipeline, count=facts.components, share=facts.variance_kept), "lead"
        )

    def variance(self) -> Iterator[Block]:
        yield eigenvalues.scree(self.narrator, self.key, self.pipeline, self.facts)
        yield eigenvalues.table(self.narrator, self.key, self.pipeline, self.facts)

    def in_methods(self, author: Author) -> str:
        return author.text("reduces", step=self.name, count=len(self.step.columns))

    def method_names(self, author: Author) -> list[str]:
        return [author.text("pca_name") if self.step.kind == "pca" else self.name]

    def kept(self, author: Author) -> str:
        """A sentence on how much of the variance the axes hold."""
        facts = self.facts
        if facts.components == 1:
            return author.text(f"kept_one_{self.axis_kind}", share=facts.variance_kept)
        return author.text(f"kept_{self.axis_kind}", count=facts.components, share=facts.variance_kept)

    def variance_in_results(self, author: Author, before: str = "", after: str = "") -> Iterator[Block]:
        """`before` and `after` are sentences around its own."""
        [title] = self.method_names(author)
        kept = author.sentences(self.kept(author), eigenvalues.two_shares(author, self.facts))
        if not author.is_new(f"eigenvalues {[round(value, 8) for value in self.facts.eigenvalues]}"):
            yield self.heading(author, title)
            yield author.paragraph(author.text("same_eigenvalues"), self.kept(author), after)
            return
        table = eigenvalues.table(author, self.key, self.pipeline, self.facts)
        table_mention, table = author.exhibit(table, author.text("eigen_title"))
        figure = eigenvalues.scree(author, self.key, self.pipeline, self.facts)
        figure_mention, figure = author.exhibit(figure, author.text("scree_caption"), author.text("scree_legend"))
        see = author.text("see_eigenvalues", table=table_mention, figure=figure_mention)
        yield self.heading(author, title)
        yield author.paragraph(before, see, kept, after)
        yield table
        yield figure

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        return [self.kept(author)]

    def limitations(self, author: Author) -> list[str]:
        dataset = author.results.dataset
        rows = dataset.observations if dataset.matrix else dataset.rows_used
        count = len(self.facts.variables)
        is_short = rows and rows < _ROWS_A_VARIABLE * count
        return [author.text("limit_few_rows", rows=rows, count=count)] if is_short else []


class MixedComponents(EigenPresenter[FamdFacts]):
    presents = FamdFacts

    def _associations(self) -> Table:
        return loadings.associations(self.narrator, self.key, self.pipeline, self.step, self.facts)

    def terminal(self) -> Iterable[Block]:
        return [*self.answer(), self._associations()]

    def results(self) -> Iterator[Block]:
        yield from self.variance()
        yield self._associations()

    def in_results(self, author: Author) -> Iterator[Block]:
        yield from self.variance_in_results(author)
        mention, table = author.exhibit(self._associations(), author.text("associations_caption"))
        yield Text(author.text("see_associations", table=mention))
        yield table
