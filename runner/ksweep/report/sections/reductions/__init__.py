"""What each pipeline makes of the columns: their weight, the indices, the components and the ranking."""

from collections.abc import Iterator

from ksweep.report.blocks import Block, Heading, Text
from ksweep.report.narrator import Narrator
from ksweep.report.parts.distributions import histograms, summary
from ksweep.report.parts.recipe import recipe
from ksweep.report.section import Section
from ksweep.report.sections.comparison import published
from ksweep.report.sections.reductions import eigenvalues, indices, loadings, opening, plots, ranking, scores, shares
from ksweep.result.schema.results import StepRecord
from ksweep_steps.facts import ComponentFacts, CompositeFacts, FamdFacts


def _step(narrator: Narrator, key: str, pipeline: str, step: StepRecord) -> Iterator[Block]:
    match step.facts:
        case CompositeFacts() as facts:
            yield indices.weights(narrator, key, pipeline, facts)
            yield from indices.means(narrator, key, pipeline, step.columns)
        case ComponentFacts() as facts:
            yield eigenvalues.adequacy(narrator, facts)
            yield eigenvalues.scree(narrator, key, pipeline, facts)
            yield eigenvalues.table(narrator, key, pipeline, facts)
            if facts.likelihood_test:
                yield Text(eigenvalues.likelihood(narrator, facts))
            yield from loadings.blocks(narrator, key, pipeline, step, facts)
            if facts.components > 1:
                yield plots.loading_plot(narrator, key, pipeline, step.columns, facts)
            yield from scores.formulas(narrator, step.columns, facts, standardised=step.kind == "factor")
        case FamdFacts() as facts:
            yield eigenvalues.scree(narrator, key, pipeline, facts)
            yield eigenvalues.table(narrator, key, pipeline, facts)
            yield loadings.associations(narrator, key, pipeline, step, facts)


def _scores(narrator: Narrator, key: str, pipeline: str) -> Iterator[Block]:
    """Of the last PCA or factor analysis."""
    of_rows = narrator.details.spaces[pipeline].components
    if of_rows is None:
        return
    steps = narrator.results.pipelines[pipeline].steps
    facts = next(step.facts for step in reversed(steps) if isinstance(step.facts, ComponentFacts))
    if facts.components > 1:
        yield plots.circle(narrator, key, pipeline, of_rows, facts)
        yield plots.biplot(narrator, key, pipeline, of_rows, facts)
    yield from scores.supplementary(narrator, key, pipeline, of_rows)
    yield from scores.by_row(narrator, key, pipeline, of_rows)


def _pipeline(narrator: Narrator, key: str, pipeline: str) -> Iterator[Block]:
    """`key` begins the keys of its tables and figures."""
    yield Heading(narrator.text("pipeline_named", pipeline=pipeline))
    yield Text(recipe(narrator, pipeline))
    yield from shares.blocks(narrator, key, pipeline)
    steps = narrator.results.pipelines[pipeline].steps
    for position, step in enumerate(steps, 1):
        yield from _step(narrator, f"{key}.{position}", pipeline, step)
    yield from _scores(narrator, key, pipeline)

    columns = narrator.details.spaces[pipeline].distributions
    if steps and columns:
        title = narrator.text("after_title", pipeline=pipeline)
        yield histograms(narrator, columns, key=f"{key}-distributions", title=title)
        title = narrator.text("after_summary", pipeline=pipeline)
        yield summary(narrator, columns, key=f"{key}-summary", title=title, folded=True)
    yield from ranking.blocks(narrator, key, pipeline)


def blocks(narrator: Narrator) -> Iterator[Block]:
    if not narrator.candidates:
        yield from opening.blocks(narrator)
        yield from published.blocks(narrator)
    for position, pipeline in enumerate(narrator.results.pipelines, 1):
        yield from _pipeline(narrator, f"pipeline-{position}", pipeline)


SECTION = Section(key="reductions", position=70, blocks=blocks, position_alone=10)
