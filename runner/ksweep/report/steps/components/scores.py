"""The rows' scores on the components, the formulas that give them, and the supplementary columns."""

from collections.abc import Iterator, Sequence

from ksweep.report.blocks import Points, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.result.schema.details import ComponentScores
from ksweep_steps.facts import ComponentFacts

MOST_TERMS = 20
MOST_FORMULAS = 6
_MOST_ROWS = 500


def signed_terms(weights: Sequence[float], names: Sequence[str]) -> list[str]:
    """The terms of a weighted sum, as "0.512 a" and "− 0.204 b"."""
    places = 3 if max(map(abs, weights)) >= 0.1 else 4
    terms = [
        f"{'−' if weight < 0 else '+'} {number(abs(weight), places).text} {name}"
        for weight, name in zip(weights, names, strict=True)
    ]
    return [terms[0].removeprefix("+ "), *terms[1:]]


def formulas(narrator: Narrator, axes: list[str], facts: ComponentFacts, *, standardised: bool) -> Iterator[Points]:
    if len(facts.variables) > MOST_TERMS:
        return
    sums = {
        name: signed_terms([row[axis] for row in facts.coefficients], facts.variables)
        for axis, name in enumerate(axes[:MOST_FORMULAS])
    }
    if facts.overall_weights and len(axes) > 1:
        sums[narrator.text("overall_score")] = signed_terms(facts.overall_weights, axes)
    title = narrator.text("formulas_standardised" if standardised else "formulas_centred")
    yield Points(title, [f"{name} = {' '.join(terms)}" for name, terms in sums.items()])


def by_row(
    narrator: Narrator, key: str, pipeline: str, scores: ComponentScores, ranked: bool = True
) -> Iterator[Table]:
    """Every row's scores, if the table is small enough. If `ranked`, with the overall score and in its order."""
    if len(narrator.ids) > _MOST_ROWS:
        return
    head = [narrator.id_title(), *scores.axes]
    rows: list[Row] = [
        [name, *(number(score, 3) for score in row)] for name, row in zip(narrator.ids, scores.rows, strict=True)
    ]
    ranking = narrator.details.spaces[pipeline].ranking
    if ranked and ranking:
        head += narrator.texts("overall_score", "rank")
        order = sorted(range(len(rows)), key=lambda row: ranking.rank[row])
        rows = [[*rows[row], number(ranking.score[row], 4), number(ranking.rank[row])] for row in order]
    title = narrator.text("row_scores_title", pipeline=pipeline)
    yield Table(key=f"{key}-scores", title=title, head=head, rows=rows, folded=True)


def supplementary(narrator: Narrator, key: str, pipeline: str, scores: ComponentScores) -> Iterator[Table]:
    rows: list[Row] = [[name, *(number(r, 3) for r in row)] for name, row in scores.correlations.items()]
    for column, by_level in scores.categories.items():
        rows += [[f"{column}: {level}", *(number(mean, 3) for mean in means)] for level, means in by_level.items()]
    if rows:
        yield Table(
            key=f"{key}-supplementary",
            title=narrator.text("supplementary_title", pipeline=pipeline),
            head=[narrator.text("column"), *scores.axes],
            rows=rows,
            note=narrator.text("supplementary_note"),
        )
