"""The columns that come out of a pipeline. They are its result where its last step has none of its own."""

from collections.abc import Iterator
from dataclasses import replace

from ksweep.report.blocks import Block, Figure, Table, Text
from ksweep.report.narrator import Narrator
from ksweep.report.parts import distributions
from ksweep.report.steps import steps_of
from ksweep.report.steps.components import plots

_MOST_COLUMNS = 20


def is_untold(narrator: Narrator, pipeline: str) -> bool:
    """Whether it makes columns that neither a clustering nor its last step shows."""
    steps = steps_of(narrator, pipeline)
    is_clustered = any(candidate.pipeline == pipeline for candidate in narrator.results.candidates)
    return bool(steps) and not is_clustered and not steps[-1].tells_its_space


def summary(narrator: Narrator, pipeline: str, most: int | None = None) -> Iterator[Table]:
    every = narrator.details.spaces[pipeline].distributions
    columns = dict(list(every.items())[:most])
    if columns:
        key = f"{narrator.key_of(pipeline)}-summary"
        title = narrator.text("after_summary", pipeline=pipeline)
        note = narrator.first_columns_note(len(columns), len(every))
        yield replace(distributions.summary(narrator, columns, key=key, title=title, folded=most is None), note=note)


def picture(narrator: Narrator, pipeline: str) -> Iterator[Figure]:
    """Only where the pipeline has made new axes."""
    if not set(narrator.results.pipelines[pipeline].columns) & set(narrator.results.dataset.features):
        yield from plots.row_map(narrator, pipeline)


def in_brief(narrator: Narrator, pipeline: str) -> Iterator[Block]:
    columns = narrator.results.pipelines[pipeline].columns
    yield Text(narrator.text("space_holds", count=len(columns), columns=narrator.listing(columns, _MOST_COLUMNS)))
    yield from summary(narrator, pipeline, _MOST_COLUMNS)
    yield from picture(narrator, pipeline)
