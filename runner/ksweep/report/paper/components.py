"""The paper's results on components and factors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ksweep.report.blocks import Block, Formula, Heading, Text, p_is
from ksweep.report.paper.author import Author
from ksweep.report.sections.reductions import eigenvalues, loadings, plots, ranking, scores
from ksweep.result.schema.details import ComponentScores
from ksweep.result.schema.results import StepRecord
from ksweep_steps.facts import ComponentFacts, EigenFacts
from ksweep_steps.verdict.thresholds import LEVEL

_SALIENT = 0.5
"""The text names the variables with at least this loading."""
_MOST_NAMED = 8
_MOST_LISTED_ROWS = 60
_TERMS_A_LINE = 6
_AT_EACH_END = 3


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """A PCA, a factor analysis or a famd in one of the paper's pipelines."""

    key: str
    pipeline: str
    step: StepRecord
    facts: EigenFacts
    of_rows: ComponentScores | None
    """Only the last of a pipeline has them."""

    @property
    def pipeline_key(self) -> str:
        """As in the report, it begins the keys of what there is once for a pipeline."""
        return self.key.partition(".")[0]

    @property
    def kind(self) -> str:
        """What its axes are called, as part of a text's code."""
        return "factor" if self.step.kind == "factor" else "component"


def analyses(author: Author) -> list[Analysis]:
    """Those of the pipelines that the paper tells of, in order."""
    listed = []
    for number, (pipeline, record) in enumerate(author.results.pipelines.items(), 1):
        with_scores = [step for step in record.steps if isinstance(step.facts, ComponentFacts)][-1:]
        for position, step in enumerate(record.steps, 1):
            if pipeline in author.pipelines and isinstance(step.facts, EigenFacts):
                of_rows = author.details.spaces[pipeline].components if step in with_scores else None
                key = f"pipeline-{number}.{position}"
                listed.append(Analysis(key=key, pipeline=pipeline, step=step, facts=step.facts, of_rows=of_rows))
    return listed


def name_of(author: Author, analysis: Analysis) -> str:
    return author.text("pca_name") if analysis.step.kind == "pca" else author.term("step", analysis.step.kind)


def kept(author: Author, analysis: Analysis) -> str:
    """A sentence on how much of the variance the axes hold."""
    facts = analysis.facts
    if facts.components == 1:
        return author.text(f"kept_one_{analysis.kind}", share=facts.variance_kept)
    return author.text(f"kept_{analysis.kind}", count=facts.components, share=facts.variance_kept)


def meanings(author: Author, analysis: Analysis) -> list[str]:
    """A sentence for each of the first axes: its share, and the variables that load on it."""
    facts = analysis.facts
    if not isinstance(facts, ComponentFacts):
        return []
    sentences = []
    for axis, name in enumerate(analysis.step.columns[: scores.MOST_FORMULAS]):
        loading = {variable: row[axis] for variable, row in zip(facts.variables, facts.rescaled_loadings, strict=True)}
        salient = [variable for variable in loading if abs(loading[variable]) >= _SALIENT]
        salient.sort(key=lambda variable: -abs(loading[variable]))
        positive = author.series([variable for variable in salient if loading[variable] > 0], _MOST_NAMED)
        negative = author.series([variable for variable in salient if loading[variable] < 0], _MOST_NAMED)
        if positive and negative:
            code = "axis_contrasts"
        elif salient:
            code = "axis_rises" if positive else "axis_falls"
        else:
            code = "axis_weak"
        sentences.append(author.text(code, axis=name, share=facts.shares[axis], positive=positive, negative=negative))
    return sentences


def leaders(author: Author, analysis: Analysis) -> str:
    """A sentence on the first and the last rows by the overall score, if all rows are at hand and have names."""
    order = author.details.spaces[analysis.pipeline].ranking
    has_names = author.details.dataset.has_ids and not author.details.rows.sampled
    if order is None or not has_names or len(author.ids) < 2 * _AT_EACH_END:
        return ""
    ids = [name for _, name in sorted(zip(order.rank, author.ids, strict=True))]
    return author.text("leaders", first=author.series(ids[:_AT_EACH_END]), last=ids[-1])


def is_ranked(author: Author, analysis: Analysis) -> bool:
    """Whether the rows' scores are a result in themselves, and not only a step towards clusters."""
    return analysis.of_rows is not None and analysis.pipeline not in author.clustered_pipelines


def _adequacy(author: Author, facts: EigenFacts) -> str:
    if not isinstance(facts, ComponentFacts) or facts.kmo is None:
        return ""
    test = facts.bartlett
    if test is None:
        return author.text("kmo_alone", kmo=facts.kmo)
    outcome = author.text("correlated" if test.p <= LEVEL else "uncorrelated")
    return author.text("suitability", kmo=facts.kmo, chi2=test.chi2, df=test.df, p=p_is(test.p), outcome=outcome)


def _variance(author: Author, analysis: Analysis) -> Iterator[Block]:
    facts = analysis.facts
    table = eigenvalues.table(author, analysis.key, analysis.pipeline, facts)
    table_mention, table = author.exhibit(table, author.text("eigen_title"))
    figure = eigenvalues.scree(author, analysis.key, analysis.pipeline, facts)
    figure_mention, figure = author.exhibit(figure, author.text("scree_caption"), author.text("scree_legend"))
    yield author.paragraph(
        _adequacy(author, facts),
        author.text("see_eigenvalues", table=table_mention, figure=figure_mention),
        kept(author, analysis),
        eigenvalues.likelihood(author, facts) if isinstance(facts, ComponentFacts) else "",
    )
    yield table
    yield figure


def _loadings(author: Author, analysis: Analysis, facts: ComponentFacts) -> Iterator[Block]:
    key = analysis.key
    axes = analysis.step.columns
    table = loadings.table(author, key, analysis.pipeline, axes, facts)
    mention, table = author.exhibit(table, author.text("rotated_title" if facts.is_rotated else "loadings_caption"))
    yield author.paragraph(author.text("see_loadings", table=mention, least=_SALIENT), *meanings(author, analysis))
    yield table
    if facts.components < 2:
        return
    if facts.is_oblique and facts.factor_correlation:
        between = facts.factor_correlation
        pairs = [f"{axes[a]}–{axes[b]} {between[a][b]:.2f}" for b in range(len(axes)) for a in range(b)]
        yield Text(author.text("factors_correlate", pairs=author.series(pairs)))
    if facts.is_rotated or analysis.of_rows is None:
        figure = plots.loading_plot(author, key, analysis.pipeline, axes, facts)
        mention, figure = author.exhibit(figure, author.text("loading_plot_caption"))
    else:
        figure = plots.circle(author, analysis.pipeline_key, analysis.pipeline, analysis.of_rows, facts)
        mention, figure = author.exhibit(figure, author.text("circle_caption"))
    yield Text(author.text("see_plane", figure=mention))
    yield figure


def _sum(left: str, weights: list[float], symbols: list[str]) -> Iterator[Formula]:
    """In several lines if it is long, since not every word processor breaks a formula."""
    terms = scores.signed_terms(weights, symbols)
    lines = math.ceil(len(terms) / _TERMS_A_LINE)
    length = math.ceil(len(terms) / lines)
    for start in range(0, len(terms), length):
        line = " ".join(terms[start : start + length])
        yield Formula(line if start else f"{left} = {line}")


def _formulas(author: Author, analysis: Analysis, facts: ComponentFacts) -> Iterator[Block]:
    if len(facts.variables) > scores.MOST_TERMS or facts.components > scores.MOST_FORMULAS:
        return
    letter = "F" if analysis.kind == "factor" else r"\text{PC}"
    axes = [f"{letter}_{number}" for number in range(1, facts.components + 1)]
    variables = [f"z_{number}" for number in range(1, len(facts.variables) + 1)]
    symbols = f"⟪{variables[0]}, …, {variables[-1]}⟫" if len(variables) > 2 else f"⟪{', '.join(variables)}⟫"
    columns = author.series(facts.variables, scores.MOST_TERMS)
    yield Text(author.text(f"formulas_{analysis.kind}", symbols=symbols, columns=columns), "symbols")
    for axis, symbol in enumerate(axes):
        yield from _sum(symbol, [row[axis] for row in facts.coefficients], variables)
    if facts.overall_weights and is_ranked(author, analysis):
        turned = author.text("overall_turned") if min(facts.overall_weights) < 0 else ""
        yield Text(author.text(f"overall_{analysis.step.params['score_weights']}", turned=turned), "symbols")
        yield from _sum("S", facts.overall_weights, axes)


def _ranking(author: Author, analysis: Analysis, of_rows: ComponentScores) -> Iterator[Block]:
    key = analysis.pipeline_key
    if len(author.ids) <= _MOST_LISTED_ROWS:
        tables = scores.by_row(author, key, analysis.pipeline, of_rows)
        note = ""
    else:
        tables = ranking.blocks(author, key, analysis.pipeline)
        note = author.sentences(author.text("ends_only"), author.sample_note())
    for table in tables:
        mention, table = author.exhibit(table, author.text("scores_caption"), note)
        yield author.paragraph(author.text("see_scores", table=mention), leaders(author, analysis))
        yield table


def _rows(author: Author, analysis: Analysis, facts: ComponentFacts, of_rows: ComponentScores) -> Iterator[Block]:
    key = analysis.pipeline_key
    pipeline = analysis.pipeline
    ranked = is_ranked(author, analysis)
    is_small = len(author.ids) <= _MOST_LISTED_ROWS
    if ranked:
        yield from _ranking(author, analysis, of_rows)
    elif is_small:
        for table in scores.by_row(author, key, pipeline, of_rows, ranked=False):
            mention, table = author.exhibit(table, author.text("plain_scores_caption"))
            yield Text(author.text("see_plain_scores", table=mention))
            yield table
    if facts.components > 1 and (ranked or is_small):
        figure = plots.biplot(author, key, pipeline, of_rows, facts)
        mention, figure = author.exhibit(figure, author.text("biplot_caption"))
        yield Text(author.text("see_biplot", figure=mention))
        yield figure
    for table in scores.supplementary(author, key, pipeline, of_rows):
        mention, table = author.exhibit(table, author.text("supplementary_variables"))
        yield Text(author.text("see_supplementary", table=mention))
        yield table


def blocks(author: Author) -> Iterator[Block]:
    every = analyses(author)
    for analysis in every:
        aside = [author.text("route", name=analysis.pipeline)] if len(every) > 1 else []
        yield Heading(author.with_aside(name_of(author, analysis), aside))
        yield from _variance(author, analysis)
        facts = analysis.facts
        if isinstance(facts, ComponentFacts):
            yield from _loadings(author, analysis, facts)
            yield from _formulas(author, analysis, facts)
            if analysis.of_rows:
                yield from _rows(author, analysis, facts, analysis.of_rows)
        else:
            table = loadings.associations(author, analysis.key, analysis.pipeline, analysis.step, facts)
            mention, table = author.exhibit(table, author.text("associations_caption"))
            yield Text(author.text("see_associations", table=mention))
            yield table
