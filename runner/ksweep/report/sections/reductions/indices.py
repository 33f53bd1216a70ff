"""The composite indices of a step: what they are made of, and their means."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.blocks import Figure, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep_steps.facts import CompositeFacts


def weights(narrator: Narrator, key: str, pipeline: str, facts: CompositeFacts) -> Table:
    rows: list[Row] = []
    for index in facts.indices:
        for i, (column, weight) in enumerate(zip(index.columns, index.weights, strict=True)):
            direction = narrator.text("reversed" if column in index.reversed else "direct")
            rows.append([index.name if i == 0 else "", column, number(weight), direction])
    return Table(
        key=f"{key}-indices",
        title=narrator.text("indices_title", pipeline=pipeline),
        head=narrator.texts("index", "column", "weight", "direction"),
        rows=rows,
    )


def means(narrator: Narrator, key: str, pipeline: str, indices: list[str]) -> Iterator[Figure]:
    """Of the indices that are still columns at the pipeline's end."""
    columns = narrator.details.spaces[pipeline].distributions
    names = [name for name in indices if name in columns]
    values = [columns[name].mean for name in names]
    if all(abs(mean) <= 1e-9 for mean in values):  # standardised indices all have mean 0
        return
    highest = max(values)
    texts = [number(mean).text for mean in values]
    layers = charts.bars(names, values, texts, end=1.15 * max(0, highest), colour={"value": colours.FILL})
    yield Figure(
        key=f"{key}-index-means",
        title=narrator.text("index_means_title", pipeline=pipeline),
        note=narrator.text("index_means_note", column=names[values.index(highest)], mean=number(highest).text),
        panels=[charts.panel(layers, 24 * len(names), least=charts.room_for(names))],
    )
