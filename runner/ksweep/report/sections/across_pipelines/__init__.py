"""The pipelines next to each other: their spaces, what each keeps, their best candidates, and the rows that move."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Flows, Heading, Points
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.report.parts.findings import about_other_pipelines
from ksweep.report.rivals import standings, words
from ksweep.report.sections.across_pipelines import spaces, tables
from ksweep.result.schema.results import CandidateRecord


def _flows(narrator: Narrator, leaders: list[CandidateRecord]) -> Flows:
    """It opens on the chosen candidate, and on the nearest rival that groups the rows in another way."""
    chosen = narrator.chosen
    by_nearness = sorted(narrator.results.candidates, key=lambda candidate: (abs(candidate.k - chosen.k), -candidate.k))
    rivals = [candidate for candidate in (*leaders, *narrator.finalists, *by_nearness) if candidate is not chosen]
    labels = narrator.details_of(chosen).labels
    different = (rival for rival in rivals if narrator.details_of(rival).labels != labels)
    return Flows(opening=[chosen.name, next(different, rivals[0]).name])


def blocks(narrator: Narrator) -> Iterator[Block]:
    leaders = narrator.leaders
    pipelines = standings.of_pipelines(narrator)
    methods = standings.of_methods(narrator)
    if pipelines:
        yield words.in_points(narrator, pipelines)
        yield words.table(narrator, pipelines)
    if len(leaders) > 1:
        yield spaces.figure(narrator, leaders)
    if methods:
        yield words.in_points(narrator, methods)
        yield words.table(narrator, methods)
    yield from tables.fidelity(narrator)
    findings = about_other_pipelines(narrator)
    if findings:
        yield Points(narrator.text("findings_elsewhere"), narrator.messages(findings), warning=True)
    if len(narrator.candidates) > 1:
        yield Heading(narrator.text("who_moves"))
        yield _flows(narrator, leaders)


SECTION = Section(key="side-by-side", position=15, blocks=blocks)
