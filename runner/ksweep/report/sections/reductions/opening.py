"""The first screen of a study without clusters: what each pipeline keeps."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Points, Text, Tile, Tiles, percent
from ksweep.report.brief import ledger
from ksweep.report.narrator import Narrator
from ksweep_steps.facts import ComponentFacts, EigenFacts

_MOST_PIPELINES = 4
_MOST_TILES = 6


def _tiles(narrator: Narrator, axes: list[str], facts: ComponentFacts) -> Tiles:
    return Tiles(
        [
            Tile(name, percent(facts.shares[axis]).text, narrator.listing(facts.leading_variables(axis), 3))
            for axis, name in enumerate(axes[:_MOST_TILES])
        ]
    )


def blocks(narrator: Narrator) -> Iterator[Block]:
    for name, pipeline in list(narrator.results.pipelines.items())[:_MOST_PIPELINES]:
        for step in pipeline.steps:
            facts = step.facts
            if isinstance(facts, EigenFacts):
                code = "opening_factors" if step.kind == "factor" else "opening_components"
                yield Text(
                    narrator.text(code, pipeline=name, count=facts.components, share=facts.variance_kept), "lead"
                )
            if isinstance(facts, ComponentFacts):
                yield _tiles(narrator, step.columns, facts)
    yield from (Text(line, "note") for line in ledger.lines(narrator))
    findings = [finding.to_message() for finding in narrator.results.findings]
    if findings:
        yield Points(narrator.text("findings"), narrator.messages(findings), warning=True)
