"""How the columns relate to the components or factors, and the factors to each other."""

from collections.abc import Iterator, Sequence

from ksweep.report.blocks import Block, Figure, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.parts.heatmap import Matrix, heatmap
from ksweep.result.schema.results import StepRecord
from ksweep_steps.facts import ComponentFacts, FamdFacts

_MOST_AXES = 16
_MOST_DRAWN = 60
_MOST_UNFOLDED = 15


def _figure(narrator: Narrator, key: str, pipeline: str, axes: list[str], facts: ComponentFacts) -> Figure:
    names = facts.variables
    shown = [row[: len(axes)] for row in facts.loadings[:_MOST_DRAWN]]
    on_first_axis = [row[0] for row in facts.loadings]
    heaviest = max(range(len(names)), key=lambda i: abs(on_first_axis[i]))
    loading = number(on_first_axis[heaviest]).text
    note = narrator.sentences(
        narrator.text("loadings_note", axis=axes[0], column=names[heaviest], loading=loading),
        narrator.first_columns_note(len(shown), len(names)),
    )
    reach = max(abs(value) for row in shown for value in row) or 1
    return Figure(
        key=f"{key}-loadings",
        title=narrator.text("loadings_title", pipeline=pipeline),
        note=note,
        panels=[heatmap(names[:_MOST_DRAWN], axes, shown, reach=reach)],
    )


def _rows(names: list[str], matrix: Matrix, axes: list[str], *extra: Sequence[float | None]) -> list[Row]:
    """For each name, its figures on the axes shown, then those in the extra columns."""
    rows: list[Row] = []
    for i, name in enumerate(names):
        figures = [*matrix[i][: len(axes)], *(column[i] for column in extra)]
        rows.append([name, *(number(figure, 3) for figure in figures)])
    return rows


def associations(narrator: Narrator, key: str, pipeline: str, step: StepRecord, facts: FamdFacts) -> Table:
    axes = step.columns[:_MOST_AXES]
    return Table(
        key=f"{key}-associations",
        title=narrator.text("associations_title", pipeline=pipeline),
        note=narrator.text("associations_note"),
        head=[narrator.text("column"), *axes],
        rows=_rows(facts.variables, facts.associations, axes),
        folded=len(facts.variables) > _MOST_UNFOLDED,
    )


def _extra_columns(facts: ComponentFacts) -> dict[str, Sequence[float | None]]:
    """What else is known of each variable, by the code of its title."""
    columns: dict[str, Sequence[float | None]] = {"communality": facts.communalities}
    if facts.uniquenesses:
        columns["uniqueness"] = facts.uniquenesses
    if facts.kmo_per_variable:
        columns["score_kmo"] = facts.kmo_per_variable
    return columns


def blocks(narrator: Narrator, key: str, pipeline: str, step: StepRecord, facts: ComponentFacts) -> Iterator[Block]:
    axes = step.columns[:_MOST_AXES]
    head = [narrator.text("column"), *axes]
    extra = _extra_columns(facts)
    yield _figure(narrator, key, pipeline, axes, facts)
    yield Table(
        key=f"{key}-loading-table",
        title=narrator.text("loading_table_title", pipeline=pipeline),
        head=[*head, *narrator.texts(*extra)],
        rows=_rows(facts.variables, facts.loadings, axes, *extra.values()),
        folded=len(facts.variables) > _MOST_UNFOLDED,
    )
    yield Table(
        key=f"{key}-coefficients",
        title=narrator.text("coefficients_title", pipeline=pipeline),
        head=head,
        rows=_rows(facts.variables, facts.coefficients, axes),
        folded=True,
    )
    if step.params.get("rotation") == "promax" and facts.factor_correlation:
        yield Table(
            key=f"{key}-factor-correlation",
            title=narrator.text("factor_correlation_title", pipeline=pipeline),
            head=head,
            rows=_rows(axes, facts.factor_correlation, axes),
            folded=True,
        )
