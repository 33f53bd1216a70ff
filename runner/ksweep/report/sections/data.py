"""The table: how it was read, what was left out, and what its columns look like."""

from collections.abc import Iterator
from itertools import combinations

from ksweep.report.analyses import analyses_of
from ksweep.report.blocks import Block, Figure, Heading, Points, Row, Table, Text, number, own_words
from ksweep.report.brief import ledger
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section
from ksweep.report.parts import chosen_plots, matrix
from ksweep.report.parts.distributions import histograms, summary
from ksweep.report.parts.heatmap import heatmap

_MOST_NAMED_COLUMNS = 15
_MOST_NAMED_ROWS = 60
_MOST_UNFOLDED = 25
_MOST_CORRELATED = 60


def _opening(narrator: Narrator) -> Text:
    dataset = narrator.results.dataset
    if dataset.matrix:
        return Text(matrix.described(narrator))
    code = "data_used" if dataset.rows_used < dataset.rows else "data_all"
    columns = narrator.listing(dataset.features, _MOST_NAMED_COLUMNS)
    return Text(narrator.text(code, rows=dataset.rows, used=dataset.rows_used, columns=columns))


def _rows(narrator: Narrator) -> Table:
    entries = [*narrator.details.dataset.ledger.rows, *narrator.details.dataset.ledger.cells]
    rows: list[Row] = [
        [ledger.sentence(narrator, entry, _MOST_NAMED_ROWS), number(entry.count), entry.key or "–"] for entry in entries
    ]
    head = narrator.texts("ledger_what", "ledger_count", "ledger_key")
    return Table(key="ledger", title=narrator.text("ledger_title"), head=head, rows=rows)


def _roles(narrator: Narrator) -> Table:
    rows: list[Row] = []
    for column in ledger.columns(narrator):
        role = narrator.text(f"part_{column.role}".replace(" ", "_"))
        rows.append([narrator.column(column.name), role, narrator.message(column.reason), number(column.missing)])
    head = narrator.texts("column", "part", "reason", "missing")
    return Table(key="columns", title=narrator.text("columns_title"), head=head, rows=rows, folded=True)


def correlations(narrator: Narrator) -> Iterator[Figure]:
    """Their heatmap, if any correlation is defined."""
    correlation = narrator.details.correlation
    names = correlation.columns[:_MOST_CORRELATED]
    values = [row[: len(names)] for row in correlation.matrix[: len(names)]]
    defined: dict[tuple[int, int], float] = {}
    for a, b in combinations(range(len(names)), 2):
        r = values[a][b]
        if r is not None:
            defined[a, b] = r
    if not defined:
        return
    a, b = max(defined, key=lambda pair: abs(defined[pair]))
    numeric_features = sum(name in narrator.details.distributions for name in narrator.results.dataset.features)
    note = narrator.sentences(
        narrator.text("correlation_note", a=names[a], b=names[b], r=defined[a, b]),
        narrator.first_columns_note(len(names), numeric_features),
    )
    chart = heatmap(names, names, values, reach=1)
    yield Figure(key="correlation", title=narrator.text("correlation_title"), note=note, panels=[chart])


def blocks(narrator: Narrator) -> Iterator[Block]:
    table = narrator.details.dataset
    options = narrator.files.options
    yield from own_words(options.introduction)
    yield _opening(narrator)
    yield from own_words(options.source)
    decisions = [*table.decisions, *narrator.files.run.drafted_shapes]
    if decisions:
        yield Points(narrator.text("decisions"), narrator.messages(decisions))
    if any(entry.fate != "used" for entry in [*table.ledger.rows, *table.ledger.cells]):
        yield _rows(narrator)
    if table.ledger.columns:
        yield _roles(narrator)
    yield from matrix.figure(narrator)

    columns = narrator.details.distributions
    if columns:
        folded = len(columns) > _MOST_UNFOLDED
        yield summary(narrator, columns, key="summary", title=narrator.text("summary_title"), folded=folded)
        yield histograms(narrator, columns, key="distributions", title=narrator.text("distributions_title"))
    yield from correlations(narrator)
    for analysis in analyses_of(narrator):
        if analysis.is_about_the_data:
            yield from [Heading(analysis.title(narrator)), *analysis.answer(narrator), *analysis.results(narrator)]
    if not narrator.candidates:
        yield from chosen_plots.figures(narrator, None)


SECTION = Section(key="data", position=60, blocks=blocks, analysis=None)
