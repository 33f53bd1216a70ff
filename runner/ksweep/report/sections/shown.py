"""The candidates of `report.show`, each with its dendrogram and its members."""

from collections.abc import Iterator
from dataclasses import replace

from ksweep.report.blocks import Block, Figure, Heading, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.report.rivals import standings, words
from ksweep.report.sections.clusters import members
from ksweep.report.sections.shape import tree
from ksweep.result.schema.results import CandidateRecord

_MOST_SIZES = 12


def scores(narrator: Narrator, candidates: list[CandidateRecord]) -> Table:
    rows: list[Row] = [
        [
            narrator.label(candidate, full=True),
            narrator.sizes(candidate, _MOST_SIZES),
            narrator.score(candidate, "merit", 2),
            narrator.score(candidate, "r2"),
            narrator.score(candidate, "silhouette"),
            number(candidate.scores.get("calinski_harabasz"), 2),
        ]
        for candidate in candidates
    ]
    head = narrator.texts(
        "candidate", "sizes", "score_merit", "score_r2", "score_silhouette", "score_calinski_harabasz"
    )
    return Table(
        key="shown-scores", title=narrator.text("section_shown"), head=head, rows=rows, note=narrator.text("merit_note")
    )


def blocks(narrator: Narrator) -> Iterator[Block]:
    shown = [narrator.candidates[name] for name in narrator.results.shown]
    if shown:
        yield from (words.in_points(narrator, own) for own in standings.of_both(narrator, shown))
        yield scores(narrator, shown)
    for position, candidate in enumerate(shown, 1):
        yield Heading(narrator.label(candidate, full=True))
        for block in tree.blocks(narrator, candidate):
            if isinstance(block, Figure):
                yield replace(block, key=f"shown-{position}-{block.key}")
        for table in members.by_cluster(narrator, candidate):
            yield replace(table, key=f"shown-{position}-{table.key}", folded=False)


SECTION = Section(key="shown", position=45, blocks=blocks)
