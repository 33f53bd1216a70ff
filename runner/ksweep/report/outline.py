"""The sections that there are, and what they say about one result."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from ksweep.report.analyses import analyses_of
from ksweep.report.blocks import Block, Table, Varying
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.describe.profiles import WIDE
from ksweep_steps.discovery import declared_in

_POSITION_OF_ANALYSES = 55


@dataclass(frozen=True, kw_only=True)
class Section:
    """Each module or package in `sections/` declares one, as `SECTION`."""

    key: str
    """Its anchor on the page. Its title is the text `section_KEY`."""
    position: int
    """Sections stand in rising order of this."""
    blocks: Callable[[Narrator], Iterable[Block]]
    """A section that yields none is left out."""
    switched: bool = False
    """Whether it follows the page's switch between candidates. Only then may it yield a `Varying` block.

    The page has one switch, so the positions of such sections must lie together.
    """
    analysis: str | None = "clustering"
    """The analysis that it is about. None for a section that every study has."""


@dataclass(frozen=True, kw_only=True)
class Chapter:
    """A section, written out for one result."""

    key: str
    title: str
    blocks: list[Block]
    switched: bool = False

    def blocks_for(self, narrator: Narrator, candidate: CandidateRecord | None = None) -> Iterator[Block]:
        """Its blocks, with each `Varying` one replaced by what it shows for this candidate, or the chosen one."""
        for block in self.blocks:
            if not isinstance(block, Varying):
                yield block
            else:
                yield from block.blocks(candidate or narrator.chosen)


def declared_sections() -> list[Section]:
    """All of them, in the report's order."""
    declared = [value for value in declared_in("ksweep.report.sections") if isinstance(value, Section)]
    return sorted(declared, key=lambda section: section.position)


def _shortened(narrator: Narrator, block: Block) -> Block:
    """A table with a line for each of thousands of columns keeps only its first lines."""
    if isinstance(block, Varying):
        return Varying(lambda candidate: (_shortened(narrator, own) for own in block.blocks(candidate)))
    if not isinstance(block, Table) or len(block.rows) <= WIDE or block.head[0] != narrator.text("column"):
        return block
    note = narrator.text("first_lines", shown=WIDE, total=len(block.rows))
    return replace(block, rows=block.rows[:WIDE], note=narrator.sentences(note, block.note))


def _in_order(narrator: Narrator) -> list[Chapter]:
    """The first analysis opens the report. Any other's section follows those of the clustering."""
    analyses = analyses_of(narrator)
    sections = [own for own in declared_sections() if own.analysis in (None, *(one.kind for one in analyses))]
    positions = {section.key: section.position for section in sections} | {analyses[0].section: 0}
    written: dict[str, Chapter] = {}
    for analysis in analyses:
        if analysis.is_about_the_data:
            continue
        cautions = analysis.cautions(narrator) if analysis is analyses[0] else ()
        blocks = [*analysis.answer(narrator), *cautions, *analysis.results(narrator)]
        written[analysis.section] = Chapter(key=analysis.section, title=analysis.title(narrator), blocks=blocks)
    for section in sections:
        empty = Chapter(
            key=section.key, title=narrator.text(f"section_{section.key}"), blocks=[], switched=section.switched
        )
        written.setdefault(section.key, empty).blocks.extend(section.blocks(narrator))
    return sorted(written.values(), key=lambda chapter: positions.get(chapter.key, _POSITION_OF_ANALYSES))


def chapters(narrator: Narrator, whole: bool = False) -> list[Chapter]:
    """One for each section that has something to say. Unless `whole`, the longest tables are cut short."""
    return [
        chapter if whole else replace(chapter, blocks=[_shortened(narrator, block) for block in chapter.blocks])
        for chapter in _in_order(narrator)
        if chapter.blocks
    ]
