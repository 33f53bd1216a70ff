"""What each pipeline makes of the columns: their weight, the indices, the components and the ranking."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Figure, Heading, Text
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.report.parts import ranking
from ksweep.report.parts.distributions import histograms
from ksweep.report.sections.geography import ranking_map
from ksweep.report.steps import recipe, space, steps_of

_MOST_DRAWN = 15
_EQUAL_WITHIN = 1e-3


def _variance_shares(narrator: Narrator, key: str, pipeline: str) -> Iterator[Block]:
    every = narrator.results.pipelines[pipeline].variance_shares
    shares = {name: share for name, share in every.items() if share is not None}
    if len(shares) < 2:
        return
    if max(shares.values()) - min(shares.values()) < _EQUAL_WITHIN:
        yield Text(narrator.text("shares_equal", count=len(shares)))
        return

    names = sorted(shares, key=lambda name: -shares[name])[:_MOST_DRAWN]
    values = [shares[name] for name in names]
    texts = [f"{share:.1%}" for share in values]
    layers = charts.bars(names, values, texts, end=1.15 * values[0], colour={"value": colours.FILL})
    note = narrator.sentences(
        narrator.text("shares_note", column=names[0], share=values[0], equal=1 / len(shares)),
        narrator.first_columns_note(len(names), len(shares)),
    )
    yield Figure(
        key=f"{key}-variance-shares",
        title=narrator.text("shares_title", pipeline=pipeline),
        note=note,
        panels=[charts.panel(layers, 20 * len(names), least=charts.room_for(names))],
    )


def _pipeline(narrator: Narrator, pipeline: str) -> Iterator[Block]:
    key = narrator.key_of(pipeline)
    steps = steps_of(narrator, pipeline)
    yield Heading(narrator.text("pipeline_named", pipeline=pipeline))
    yield Text(recipe(narrator, pipeline))
    yield from _variance_shares(narrator, key, pipeline)
    for step in steps:
        yield from step.results()
    if space.is_untold(narrator, pipeline):
        yield from space.picture(narrator, pipeline)
    columns = narrator.details.spaces[pipeline].distributions
    if steps and columns:
        title = narrator.text("after_title", pipeline=pipeline)
        yield histograms(narrator, columns, key=f"{key}-distributions", title=title)
        yield from space.summary(narrator, pipeline)
    yield from ranking.blocks(narrator, key, pipeline)
    yield from ranking_map(narrator, pipeline)


def blocks(narrator: Narrator) -> Iterator[Block]:
    for pipeline, record in narrator.results.pipelines.items():
        if not record.steps and not narrator.candidates and narrator.results.analyses:
            continue
        yield from _pipeline(narrator, pipeline)


SECTION = Section(key="reductions", position=70, blocks=blocks, analysis=None)
