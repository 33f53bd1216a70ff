"""How the columns relate to the components or factors, and the factors to each other."""

from collections.abc import Iterator, Sequence

import numpy as np

from ksweep.report.blocks import Block, Cell, Figure, LazyRows, Row, Table, number, percent
from ksweep.report.narrator import Narrator
from ksweep.report.parts.heatmap import Matrix, heatmap
from ksweep.result.schema.results import StepRecord
from ksweep_steps.facts import ComponentFacts, FamdFacts

SALIENT = 0.5
"""A loading of this size is read as high."""
_MOST_AXES = 16
_MOST_DRAWN = 60
_MOST_UNFOLDED = 15
_NEGLIGIBLE = 1e-9
_LEAST_RATIO = 1.001
"""Variances that are closer than this count as equal."""


def _figure(narrator: Narrator, key: str, pipeline: str, axes: list[str], facts: ComponentFacts) -> Figure:
    names = facts.variables
    shown = [row[: len(axes)] for row in facts.rescaled_loadings[:_MOST_DRAWN]]
    on_first_axis = [row[0] for row in facts.rescaled_loadings]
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


def _rows(names: list[str], matrix: Matrix, axes: list[str]) -> LazyRows:
    """For each name, its figures on the axes shown."""
    return LazyRows(len(names), lambda i: [names[i], *(number(figure, 3) for figure in matrix[i][: len(axes)])])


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
    columns: dict[str, Sequence[float | None]] = {"communality": facts.rescaled_communalities}
    if facts.uniquenesses:
        columns["uniqueness"] = facts.uniquenesses
    if facts.kmo_per_variable:
        columns["score_kmo"] = facts.kmo_per_variable
    return columns


def _by_leading_axis(facts: ComponentFacts) -> list[int]:
    """The variables of the first axis by falling loading, then those of the second, and so on."""
    sizes = np.abs(facts.rescaled_loadings)
    return np.lexsort((-sizes.max(axis=1).round(9), sizes.argmax(axis=1))).tolist()


def _loading(value: float, cutoff: float, *, is_final: bool) -> Cell:
    """One below the cut-off is blank, but keeps its value for the workbook."""
    return Cell("", value) if abs(value) < cutoff else number(value, 3, strong=is_final and abs(value) >= SALIENT)


def table(narrator: Narrator, key: str, pipeline: str, axes: list[str], facts: ComponentFacts) -> Table:
    """The unrotated loadings beside the rotated, and under both their variance."""
    axes = axes[:_MOST_AXES]
    extra = _extra_columns(facts)
    matrix = [row[: len(axes)] for row in facts.rescaled_loadings]
    variances = facts.ss_loadings[: len(axes)]
    shares = facts.shares[: len(axes)]
    if facts.rescaled_unrotated:
        count = len(axes)
        matrix = [before[:count] + after for before, after in zip(facts.rescaled_unrotated, matrix, strict=True)]
        variances = facts.unrotated_ss_loadings[:count] + variances
        shares = facts.unrotated_shares[:count] + shares
        axes = [*(narrator.text("unrotated_axis", number=axis + 1) for axis in range(count)), *axes]
    blanks = [Cell("")] * len(extra)
    totals: list[Row] = [
        [narrator.text("axis_variance"), *(number(variance, 3) for variance in variances), *blanks],
        [narrator.text("proportion"), *map(percent, shares), *blanks],
    ]
    options = narrator.files.options.loadings
    is_sorted = facts.is_rotated if options.sort is None else options.sort
    order = _by_leading_axis(facts) if is_sorted else range(len(matrix))
    first_final = len(axes) // 2 if facts.is_rotated else 0

    def row(position: int) -> Row:
        if position >= len(order):
            return totals[position - len(order)]
        i = order[position]
        own = [_loading(value, options.cutoff, is_final=j >= first_final) for j, value in enumerate(matrix[i])]
        return [facts.variables[i], *own, *(number(column[i], 3) for column in extra.values())]

    meaning = "loadings_pattern" if facts.is_oblique else "loadings_correlations"
    note = narrator.sentences(
        "" if facts.in_own_units else narrator.text(meaning),
        narrator.text("loadings_sorted") if is_sorted else "",
        narrator.text("loadings_cut", cutoff=options.cutoff) if options.cutoff else "",
    )
    return Table(
        key=f"{key}-loading-table",
        title=narrator.text("loading_table_title", pipeline=pipeline),
        head=[narrator.text("column"), *axes, *narrator.texts(*extra)],
        rows=LazyRows(len(order) + len(totals), row),
        note=note,
        folded=len(facts.variables) > _MOST_UNFOLDED,
    )


def _has_own_units(facts: ComponentFacts) -> bool:
    """Whether the columns differ in variance, so that the loadings are not correlations times one number."""
    pairs = zip(facts.communalities, facts.rescaled_communalities, strict=True)
    variances = [raw / share for raw, share in pairs if share > _NEGLIGIBLE]
    return bool(variances) and max(variances) > _LEAST_RATIO * min(variances)


def blocks(narrator: Narrator, key: str, pipeline: str, step: StepRecord, facts: ComponentFacts) -> Iterator[Block]:
    axes = step.columns[:_MOST_AXES]

    def folded(name: str, names: list[str], matrix: Matrix) -> Table:
        return Table(
            key=f"{key}-{name}".replace("_", "-"),
            title=narrator.text(f"{name}_title", pipeline=pipeline),
            head=[narrator.text("column"), *axes],
            rows=_rows(names, matrix, axes),
            folded=True,
        )

    yield _figure(narrator, key, pipeline, axes, facts)
    yield table(narrator, key, pipeline, axes, facts)
    if _has_own_units(facts):
        yield folded("raw_loadings", facts.variables, facts.loadings)
    yield folded("coefficients", facts.variables, facts.coefficients)
    if facts.is_oblique and facts.factor_correlation:
        yield folded("structure_matrix", facts.variables, facts.correlations)
        yield folded("factor_correlation", axes, facts.factor_correlation)
