"""A result in the words of a paper."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from itertools import groupby

from ksweep.report.blocks import Block, Cell, Figure, Table, Text
from ksweep.report.narrator import Narrator
from ksweep.report.paper.references import WORKS, Article
from ksweep.report.rivals.standings import Standings, of_both
from ksweep.result.files import ResultFiles
from ksweep.result.names import given_names
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.table.spec import OF_VARIABLES
from ksweep_steps.texts import catalogue

_MOST_PIPELINES = 6


class Author(Narrator):
    """It prefers the text `paper_CODE` to `CODE`, so that the report's blocks come out in the paper's words.

    It also numbers the citations, figures and tables, in the order in which they are asked for.
    """

    def __init__(self, files: ResultFiles) -> None:
        super().__init__(files)
        self.cited: list[str] = []
        self._explained: set[str] = set()
        self._counts: Counter[str] = Counter()

    def template(self, code: str) -> str:
        """For a matrix, `paper_matrix_CODE` comes first, and the other texts speak of variables or objects."""
        texts = catalogue(self.language)
        template = texts[f"paper_{code}" if f"paper_{code}" in texts else code]
        matrix = self.results.dataset.matrix
        if not matrix:
            return template
        if f"paper_matrix_{code}" in texts:
            return texts[f"paper_matrix_{code}"]
        unit = texts["paper_unit_variable" if matrix in OF_VARIABLES else "paper_unit_object"]
        return template.replace(texts["paper_unit"], unit)

    def paragraph(self, *sentences: str) -> Text:
        return Text(self.sentences(*sentences))

    def wants(self, section: str) -> bool:
        """Whether `report.sections` lets the paper have this section."""
        sections = self.files.options.sections
        return sections is None or section in sections

    def is_new(self, topic: str) -> bool:
        """True the first time that it is asked, so that the paper explains a topic once."""
        is_new = topic not in self._explained
        self._explained.add(topic)
        return is_new

    # What the paper is about

    @cached_property
    def chosen(self) -> CandidateRecord:
        """The one described in full: the chosen one, or the best of a `report.show` that passes it over unasked."""
        results = self.results
        if results.shown and results.chosen not in results.shown and not results.choice.choose:
            return min((self.candidates[name] for name in results.shown), key=lambda own: own.rank or 0)
        return results.candidate()

    @cached_property
    def leaders(self) -> list[CandidateRecord]:
        """Only of the pipelines that `choose` allows. Any other is in the study for another question."""
        return [self.candidates[name] for name in self.results.choice.ranking]

    @cached_property
    def compared(self) -> list[CandidateRecord]:
        """Those of `report.show`, or else the best of each pipeline."""
        names = self.results.shown or [leader.name for leader in self.leaders[:_MOST_PIPELINES]]
        return [self.candidates[name] for name in dict.fromkeys([*names, self.chosen.name])] if names else []

    @cached_property
    def standings(self) -> list[Standings]:
        """Of the pipelines and of the methods, as far as there are several."""
        return of_both(self, self.compared if self.results.shown else None)

    @cached_property
    def clustered_pipelines(self) -> list[str]:
        """The pipelines of the compared candidates."""
        return list(dict.fromkeys(candidate.pipeline for candidate in self.compared))

    @cached_property
    def pipelines(self) -> list[str]:
        """The pipelines that it tells of. Of a wide sweep, only those of the compared candidates."""
        names = list(self.results.pipelines)
        return names if len(names) <= _MOST_PIPELINES else self.clustered_pipelines or names[:_MOST_PIPELINES]

    @cached_property
    def tried(self) -> list[CandidateRecord]:
        """The candidates whose methods it explains."""
        if self.results.shown:
            return self.compared
        return [candidate for candidate in self.results.candidates if candidate.pipeline in self.clustered_pipelines]

    # The course's terms

    def variant(self, method: str, namesakes: list[str]) -> list[str]:
        """A number, since settings mean nothing to the paper's reader."""
        return [self.text("variant", number=namesakes.index(method) + 1)]

    def pipeline(self, name: str) -> str:
        """As the spec has it."""
        return name

    def column(self, name: str) -> str:
        return self.labels.of(name)

    def label(self, candidate: CandidateRecord, full: bool = False) -> str:
        """Its method, and what else tells it from the others that are compared."""
        aside = []
        if len(self.clustered_pipelines) > 1:
            aside.append(self.text("of_pipeline", name=candidate.pipeline))
        if len({other.k for other in self.compared}) > 1:
            aside.append(f"k\u00a0=\u00a0{candidate.k}")
        return self.with_aside(self.method(candidate.method), aside)

    def names(self, candidate: CandidateRecord) -> list[str]:
        """A cluster's number, and its name if the user gave it one."""
        given = given_names(self.files, candidate)
        names = [
            self.with_aside(self.text("cluster_number", number=i + 1), [given[i]] if i in given else [])
            for i in range(candidate.k)
        ]
        return [self.text("noise"), *names]

    def titles(self, candidate: CandidateRecord) -> list[str]:
        return self.names(candidate)

    def cluster(self, candidate: CandidateRecord, label: int) -> Cell:
        """Its colour and number, with only the name that the user gave."""
        given = given_names(self.files, candidate).get(label - 1, "")
        return super().cluster(candidate, label)._replace(text=given if label else self.text("noise"))

    # Citations, figures and tables

    def cite(self, work: str) -> str:
        """The mark to set in a sentence."""
        if not self.wants("references"):
            return ""
        if work not in self.cited:
            self.cited.append(work)
        return self.text("citation", number=self.cited.index(work) + 1)

    def references(self) -> list[str]:
        """A numbered entry for each work that has been cited so far."""
        entries = []
        for number, key in enumerate(self.cited, 1):
            work = WORKS[key]
            entry = self.text("article" if isinstance(work, Article) else "book", **asdict(work))
            entries.append(f"[{number}]\t{entry.replace('?.', '?')}")
        return entries

    def exhibit[Exhibit: Figure | Table](
        self, block: Exhibit, title: str, note: str | None = None
    ) -> tuple[str, Exhibit]:
        """What the text calls the block, as "Table 3", and the block with this title. Its note stays unless given."""
        kind = "figure" if isinstance(block, Figure) else "table"
        self._counts[kind] += 1
        mention = f"{self.text(kind)}\u00a0{self._counts[kind]}"
        return mention, replace(block, title=title, note=block.note if note is None else note)

    def plots(self, figures: Iterable[Figure]) -> Iterator[Block]:
        """Each after a sentence that says what it plots."""
        for block in figures:
            mention, figure = self.exhibit(block, block.title)
            yield Text(self.text("see_plot", figure=mention, title=block.title))
            yield figure

    def with_mentions(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The page's blocks as the paper has them: each paragraph ends by naming the tables and figures after it."""
        before: list[Block] = []
        for is_exhibit, run in groupby(blocks, lambda block: isinstance(block, Table | Figure)):
            if not is_exhibit:
                before = list(run)
                continue
            exhibits = [self.exhibit(own, own.title.rstrip(".。")) for own in run if isinstance(own, Table | Figure)]
            mentions = self.series([mention for mention, _ in exhibits])
            last = before.pop() if before and isinstance(before[-1], Text) else None
            yield from before
            if isinstance(last, Text):
                yield Text(self.text("with_mention", text=last.text.rstrip(".。"), exhibits=mentions))
            else:
                yield Text(self.text("see", exhibits=mentions))
            yield from (exhibit for _, exhibit in exhibits)
            before = []
        yield from before
