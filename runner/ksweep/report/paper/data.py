"""The paper's section on the data."""

from collections.abc import Iterator

from ksweep.report.blocks import Block
from ksweep.report.paper.author import Author
from ksweep.report.parts import matrix
from ksweep.report.parts.distributions import summary
from ksweep.report.sections import data
from ksweep_steps.scores.reference_space import SKEWED

_PREPARATIONS = ("prep_recoded", "prep_derived", "prep_aggregated", "prep_not_summed", "prep_split", "prep_panel")
_MOST_NAMED = 20
_MOST_SUMMARISED = 40
_MOST_CORRELATED = 20


def _what_was_used(author: Author) -> list[str]:
    dataset = author.results.dataset
    table = author.details.dataset
    columns = author.series(dataset.features, _MOST_NAMED)
    sentences = [author.text("data_size", rows=dataset.rows_used, count=len(dataset.features), columns=columns)]
    filtered = sum(group.count for group in table.ledger.left_out if group.reason.code == "row_filtered")
    incomplete = dataset.rows - dataset.rows_used - filtered
    for code, count in (("data_filtered", filtered), ("data_incomplete", incomplete)):
        if count:
            sentences.append(author.text(code, total=dataset.rows, count=count))
    for decision in [*table.decisions, *table.ledger.sentences]:
        if decision.code.startswith("prep_filled_") or decision.code in _PREPARATIONS:
            sentences.append(author.message(decision))
    described = [*table.describe, *([table.truth] if table.truth else [])]
    if described:
        sentences.append(author.text("data_described", columns=author.series(described)))
    return sentences


def _summary(author: Author) -> Iterator[Block]:
    columns = dict(list(author.details.distributions.items())[:_MOST_SUMMARISED])
    if not columns:
        return
    note = author.first_columns_note(len(columns), len(author.details.distributions))
    table = summary(author, columns, key="summary", title="", folded=False)
    mention, table = author.exhibit(table, author.text("summary_title"), author.sentences(note, author.quantile_note()))
    skewed = [name for name, column in columns.items() if abs(column.skew or 0) > SKEWED]
    yield author.paragraph(
        author.text("data_summary", table=mention),
        author.text("data_skewed", columns=author.series(skewed)) if skewed else "",
    )
    yield table


def _matrix(author: Author) -> Iterator[Block]:
    yield author.paragraph(matrix.described(author))
    for block in matrix.figure(author):
        mention, figure = author.exhibit(block, block.title)
        yield author.paragraph(author.text("see_matrix", figure=mention))
        yield figure


def blocks(author: Author) -> Iterator[Block]:
    if author.results.dataset.matrix:
        yield from _matrix(author)
        return
    yield author.paragraph(*_what_was_used(author))
    yield from _summary(author)
    if len(author.details.correlation.columns) <= _MOST_CORRELATED:
        for block in data.correlations(author):
            mention, figure = author.exhibit(block, author.text("correlation_title"), "")
            yield author.paragraph(author.text("data_correlation", figure=mention), block.note)
            yield figure
