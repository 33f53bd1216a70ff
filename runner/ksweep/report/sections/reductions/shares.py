"""Each column's share of the variance of a pipeline's space."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Figure, Text
from ksweep.report.narrator import Narrator

_MOST_DRAWN = 15
_EQUAL_WITHIN = 1e-3


def blocks(narrator: Narrator, key: str, pipeline: str) -> Iterator[Block]:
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
