"""The contract of an analysis's presenter."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ksweep.report.blocks import Block, Cell, Heading, Points, Text
from ksweep.report.brief import ledger
from ksweep.report.narrator import Narrator
from ksweep.result.plain import restore
from ksweep.result.schema.details import Cells

if TYPE_CHECKING:
    import pandas as pd

    from ksweep.report.paper.author import Author


class Presenter:
    """Each hook that is left alone says nothing."""

    kind: ClassVar[str]
    is_about_the_data: ClassVar[bool] = False
    """Whether it belongs to the section on the data, and has none of its own."""

    def __init__(self, name: str) -> None:
        """`name` is its kind, or `kind#2` for the second of a kind."""
        self.name = name

    # The page and the terminal

    @property
    def section(self) -> str:
        """The key of the page's section that opens with its answer."""
        return self.name.replace("#", "-")

    def title(self, narrator: Narrator) -> str:
        return narrator.text(f"section_{self.section}")

    def answer(self, narrator: Narrator) -> Iterable[Block]:
        """What it found, within one screen."""
        return ()

    def cautions(self, narrator: Narrator) -> Iterator[Block]:
        """What follows the answer on the first screen."""
        yield from (Text(line, "note") for line in ledger.lines(narrator))
        yield from findings(narrator)

    def results(self, narrator: Narrator) -> Iterable[Block]:
        """What follows the answer in its section."""
        return ()

    def terminal(self, narrator: Narrator) -> Iterable[Block]:
        return self.answer(narrator)

    def in_method_section(self, narrator: Narrator) -> Iterable[Block]:
        return ()

    # Tables of rows, and of studies. Only a study's first analysis is asked, but for `member_titles`.

    def label(self, narrator: Narrator) -> str:
        """Its answer in a few words."""
        return ""

    def row_cells(self, narrator: Narrator) -> dict[str, Sequence[Cell]]:
        """Columns for a table of the shown rows, by title."""
        return {}

    def in_workbook(self, narrator: Narrator, members: pd.DataFrame) -> dict[str, pd.Series]:
        """The columns that follow the id, by title. It takes its own out of `members`."""
        return {}

    def member_titles(self, narrator: Narrator) -> dict[str, str]:
        """The report's words for its other columns of members.csv."""
        return {}

    def in_overview(self, narrator: Narrator) -> dict[str, Cell | str]:
        """Its cells in a table of studies, by the code of their heading."""
        return {}

    # The paper

    def method_names(self, author: Author) -> list[str]:
        return []

    def keywords(self, author: Author) -> list[str]:
        return self.method_names(author)

    def in_methods(self, author: Author) -> Iterable[Block]:
        return ()

    def in_results(self, author: Author) -> Iterable[Block]:
        return ()

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        """Sentences for the abstract, or `in_full` for the conclusion."""
        return []

    def limitations(self, author: Author) -> list[str]:
        return []


def findings(narrator: Narrator) -> Iterator[Points]:
    told = narrator.messages(finding.to_message() for finding in narrator.results.findings)
    if told:
        yield Points(narrator.text("findings"), told, warning=True)


class RecordPresenter[Record](Presenter):
    """For an entry of `analyses`. Implement `sentences` and `results`; the paper sets the same blocks.

    The texts `analysis_KIND` and `paper_explains_KIND` are its name and its method.
    """

    record_type: ClassVar[Any]

    def record(self, narrator: Narrator) -> Record:
        values = narrator.results.analyses[self.name]
        return narrator.once(("record", self.name), lambda: restore(self.record_type, values))

    def title(self, narrator: Narrator) -> str:
        _, _, number = self.name.partition("#")
        name = narrator.text(f"analysis_{self.kind}")
        return narrator.with_aside(name[0].upper() + name[1:], [number] if number else [])

    def sentences(self, narrator: Narrator) -> list[str]:
        """What it found. They stand on the first screen, in the terminal, in the abstract and in the conclusion."""
        raise NotImplementedError

    def answer(self, narrator: Narrator) -> Iterable[Block]:
        return [Points("", self.sentences(narrator))]

    def terminal(self, narrator: Narrator) -> Iterable[Block]:
        return [Points(self.title(narrator), self.sentences(narrator))]

    def method_names(self, author: Author) -> list[str]:
        return [author.text(f"analysis_{self.kind}")]

    def formulas(self, author: Author) -> Iterable[Block]:
        """Its method, in the paper."""
        return [Text(author.text(f"explains_{self.kind}"), "symbols")]

    def in_methods(self, author: Author) -> Iterator[Block]:
        if author.is_new(self.kind):
            yield Heading(*self.method_names(author))
            yield from self.formulas(author)

    def details(self, narrator: Narrator) -> dict[str, Cells]:
        """What it says of each shown row, by title."""
        return narrator.details.analyses[self.name]

    def in_results(self, author: Author) -> Iterator[Block]:
        if not self.is_about_the_data:
            yield Heading(self.title(author))
        yield from author.with_mentions(self.in_paper(author))

    def in_paper(self, author: Author) -> Iterable[Block]:
        """Its results, after its sentences unless those tell the same again."""
        return [author.paragraph(*self.sentences(author)), *self.results(author)]

    def without_repeats(self, narrator: Narrator, blocks: Iterable[Block]) -> Iterator[Block]:
        """For the page, where its sentences stand above these blocks already."""
        told = tuple(self.sentences(narrator))
        return (block for block in blocks if not (isinstance(block, Text) and block.text.startswith(told)))

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        return [] if self.is_about_the_data else self.sentences(author)
