"""The sections that there are, and what they say about one result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ksweep.report.blocks import Block, Table, Varying
from ksweep.report.narrator import Narrator
from ksweep.report.section import Section
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.describe.profiles import WIDE
from ksweep_steps.discovery import declared_in


@dataclass(frozen=True, kw_only=True)
class Chapter:
    """A section, written out for one result."""

    key: str
    title: str
    blocks: list[Block]
    switched: bool = False

    def blocks_for(self, candidate: CandidateRecord | None) -> Iterator[Block]:
        """Its blocks, with each `Varying` one replaced by what it shows for this candidate."""
        for block in self.blocks:
            if not isinstance(block, Varying):
                yield block
            elif candidate:
                yield from block.blocks(candidate)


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


def chapters(narrator: Narrator, whole: bool = False) -> list[Chapter]:
    """One for each section that has something to say. Unless `whole`, the longest tables are cut short."""
    written = []
    sections = declared_sections()
    if not narrator.candidates:
        sections = [section for section in sections if section.position_alone is not None]
        sections.sort(key=lambda section: section.position_alone or 0)
    for section in sections:
        blocks = [block if whole else _shortened(narrator, block) for block in section.blocks(narrator)]
        if blocks:
            title = narrator.text(f"section_{section.key}")
            written.append(Chapter(key=section.key, title=title, blocks=blocks, switched=section.switched))
    return written
