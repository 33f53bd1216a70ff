"""The paper's section on the data."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ksweep.report.analyses import analyses_of
from ksweep.report.blocks import Block, own_words
from ksweep.report.paper.author import Author
from ksweep.report.parts import chosen_plots, matrix
from ksweep.report.parts.distributions import summary
from ksweep.report.sections import data
from ksweep_steps.message import Message
from ksweep_steps.scores.reference_space import SKEWED

_PREPARATIONS = ("prep_recoded", "prep_aggregated", "prep_not_summed", "prep_split", "prep_panel")
_FILLED = re.compile(r"fill\(x, ([^,()]+)\)")
_MOST_FORMULAS = 8
_MOST_NAMED_ALIKE = 6
_MOST_NAMED = 20
_MOST_SUMMARISED = 40
_MOST_CORRELATED = 20


def _derived(author: Author, decisions: list[Message]) -> list[str]:
    """A sentence for each way of computing a variable, however many were computed in that way."""
    alike = defaultdict(list)
    for decision in decisions:
        column = decision.args["column"]
        own_name = rf"`{re.escape(column)}`|(?<![\w`]){re.escape(column)}(?![\w`])"
        alike[re.sub(own_name, "x", decision.args["expression"])].append(decision.args)
    sentences = []
    for pattern, group in list(alike.items())[:_MOST_FORMULAS]:
        columns = author.series([author.column(args["column"]) for args in group], _MOST_NAMED_ALIKE)
        filled = _FILLED.fullmatch(pattern)
        if filled:
            sentences.append(author.text("derived_filled", columns=columns, value=filled[1]))
        elif len(group) > 1:
            sentences.append(author.text("derived_alike", columns=columns, expression=pattern.replace("`", "")))
        else:
            sentences.append(
                author.text("prep_derived", column=columns, expression=group[0]["expression"].replace("`", ""))
            )
    if len(alike) > _MOST_FORMULAS:
        sentences.append(author.text("derived_more", count=len(alike) - _MOST_FORMULAS))
    return sentences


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
    sentences += _derived(author, [decision for decision in table.decisions if decision.code == "prep_derived"])
    described = [*table.describe, *([table.truth] if table.truth else [])]
    if described:
        sentences.append(author.text("data_described", columns=author.series(described)))
    return sentences


def _summary(author: Author) -> Iterator[Block]:
    columns = dict(list(author.details.distributions.items())[:_MOST_SUMMARISED])
    if not columns:
        return
    note = author.first_columns_note(len(columns), len(author.details.distributions))
    table = summary(author, columns, key="summary", title="", folded=False, quartiles=False)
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
    yield from own_words(author.files.options.source)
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
    for analysis in analyses_of(author):
        if analysis.is_about_the_data:
            yield from analysis.in_results(author)
    if not author.candidates:
        yield from author.plots(chosen_plots.figures(author, None))
