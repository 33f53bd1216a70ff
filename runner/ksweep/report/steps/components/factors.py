"""A PCA or a factor analysis: its adequacy, eigenvalues, loadings and scores."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from ksweep.report.blocks import Block, Formula, Heading, Row, Table, Text, Tile, Tiles, number, percent
from ksweep.report.paper import formulas
from ksweep.report.paper.author import Author
from ksweep.report.parts import ranking
from ksweep.report.sections.geography import ranking_map
from ksweep.report.steps.components import eigenvalues, loadings, plots, scores
from ksweep.report.steps.components.eigen import EigenPresenter
from ksweep.result.schema.details import ComponentScores
from ksweep_steps.facts import ComponentFacts
from ksweep_steps.transform.pca import DEFAULT_SHARE

_MOST_NAMED = 8
_MOST_LISTED_ROWS = 60
_TERMS_A_LINE = 6
_MOST_TILES = 6
_MOST_AXES_IN_TERMINAL = 12
_MODELS = {"pca": [formulas.COMPONENT, formulas.CONTRIBUTION], "factor": [formulas.FACTOR_MODEL]}


def _sum(left: str, weights: list[float], symbols: list[str]) -> Iterator[Formula]:
    """In several lines if it is long, since not every word processor breaks a formula."""
    terms = scores.signed_terms(weights, symbols)
    lines = math.ceil(len(terms) / _TERMS_A_LINE)
    length = math.ceil(len(terms) / lines)
    for start in range(0, len(terms), length):
        line = " ".join(terms[start : start + length])
        yield Formula(line if start else f"{left} = {line}")


class Components(EigenPresenter[ComponentFacts]):
    presents = ComponentFacts

    @cached_property
    def of_rows(self) -> ComponentScores | None:
        """Only the last PCA or factor analysis of a pipeline has them."""
        steps = self.narrator.results.pipelines[self.pipeline].steps
        last = next(step for step in reversed(steps) if isinstance(step.facts, ComponentFacts))
        return self.narrator.details.spaces[self.pipeline].components if last is self.step else None

    # The page and the terminal

    def answer(self) -> Iterator[Block]:
        facts = self.facts
        yield from super().answer()
        yield Tiles(
            [
                Tile(name, percent(facts.shares[axis]).text, self.narrator.listing(facts.leading_variables(axis), 3))
                for axis, name in enumerate(self.step.columns[:_MOST_TILES])
            ]
        )

    def terminal(self) -> Iterator[Block]:
        facts = self.facts
        rows: list[Row] = [
            [
                name,
                number(facts.ss_loadings[axis], 4),
                percent(facts.shares[axis]),
                ", ".join(facts.leading_variables(axis)),
            ]
            for axis, name in enumerate(self.step.columns[:_MOST_AXES_IN_TERMINAL])
        ]
        head = ["", *self.narrator.texts("terminal_variance", "terminal_share", "terminal_follows")]
        yield from super().answer()
        yield Table(key=self.key, title="", head=head, rows=rows)
        yield Text(eigenvalues.adequacy(self.narrator, facts))

    def results(self) -> Iterator[Block]:
        narrator = self.narrator
        facts = self.facts
        axes = self.step.columns
        yield Text(eigenvalues.adequacy(narrator, facts))
        yield from self.variance()
        if facts.likelihood_test:
            yield Text(eigenvalues.likelihood(narrator, facts))
        yield from loadings.blocks(narrator, self.key, self.pipeline, self.step, facts)
        if facts.components > 1:
            yield plots.loading_plot(narrator, self.key, self.pipeline, axes, facts)
        yield from scores.formulas(narrator, axes, facts, standardised=self.step.kind == "factor")
        if self.of_rows is None:
            return
        if facts.components > 1:
            yield plots.circle(narrator, self.pipeline_key, self.pipeline, self.of_rows, facts)
            yield plots.biplot(narrator, self.pipeline_key, self.pipeline, self.of_rows, facts)
        yield from scores.supplementary(narrator, self.pipeline_key, self.pipeline, self.of_rows)
        yield from scores.by_row(narrator, self.pipeline_key, self.pipeline, self.of_rows)

    # The paper

    def _choices(self, author: Author) -> list[str]:
        """How many axes were kept, and how they were turned."""
        count = self.step.params.get("components")
        sentences = []
        if isinstance(count, str):
            sentences.append(author.text(f"keeps_{count}"))
        elif count is None:
            share = self.step.params.get("variance") or DEFAULT_SHARE
            sentences.append(author.text("keeps_share", percent=100 * share))
        if self.step.params.get("correlations") == "polychoric":
            sentences.append(author.text("uses_polychoric"))
        if "extraction" in self.step.params:
            sentences.append(author.text(f"extracts_{self.step.params['extraction']}"))
        rotation = self.step.params["rotation"]
        if rotation != "none" and len(self.step.columns) > 1:
            sentences.append(author.text(f"rotates_{rotation}", cite=author.cite(rotation.removesuffix("_kaiser"))))
        if self.step.params.get("whiten"):
            sentences.append(author.text("whitens"))
        return sentences

    @classmethod
    def explained(cls, author: Author, steps: Sequence[Self]) -> Iterator[Block]:
        for kind, model in _MODELS.items():
            of_kind = [own for own in steps if own.step.kind == kind]
            if not of_kind:
                continue
            yield Heading(*of_kind[0].method_names(author))
            yield Text(author.text(f"explains_{kind}", cite=author.cite(kind)), "symbols")
            yield from map(Formula, model)
            sentences = list(dict.fromkeys(sentence for own in of_kind for sentence in own._choices(author)))
            if kind == "factor" and not author.results.dataset.matrix:
                sentences.append(author.text("factor_scores"))
            if any(own.facts.bartlett for own in of_kind) and author.is_new("adequacy"):
                sentences.append(
                    author.text("explains_adequacy", kmo=author.cite("kmo"), bartlett=author.cite("bartlett"))
                )
            if sentences:
                yield author.paragraph(*sentences)

    def meanings(self, author: Author) -> list[str]:
        """A sentence for each of the first axes: its share, and the variables that load on it."""
        facts = self.facts
        sentences = []
        for axis, name in enumerate(self.step.columns[: scores.MOST_FORMULAS]):
            loading = {
                variable: row[axis] for variable, row in zip(facts.variables, facts.rescaled_loadings, strict=True)
            }
            salient = [variable for variable in loading if abs(loading[variable]) >= loadings.SALIENT]
            salient.sort(key=lambda variable: -abs(loading[variable]))
            positive = author.series([variable for variable in salient if loading[variable] > 0], _MOST_NAMED)
            negative = author.series([variable for variable in salient if loading[variable] < 0], _MOST_NAMED)
            if positive and negative:
                code = "axis_contrasts"
            elif salient:
                code = "axis_rises" if positive else "axis_falls"
            else:
                code = "axis_weak"
            sentences.append(
                author.text(code, axis=name, share=facts.shares[axis], positive=positive, negative=negative)
            )
        return sentences

    def is_ranked(self, author: Author) -> bool:
        """Whether the rows' scores are a result in themselves, and not only a step towards clusters."""
        if self.of_rows is None:
            return False
        asked_for = author.files.options.ranking
        if asked_for is not None:
            return asked_for
        is_short_list = author.has_named_rows and len(author.ids) <= _MOST_LISTED_ROWS
        return is_short_list or self.pipeline not in author.clustered_pipelines

    def _loadings(self, author: Author) -> Iterator[Block]:
        key = self.key
        facts = self.facts
        axes = self.step.columns
        table = loadings.table(author, key, self.pipeline, axes, facts)
        mention, table = author.exhibit(table, author.text("rotated_title" if facts.is_rotated else "loadings_caption"))
        yield author.paragraph(
            author.text("see_loadings", table=mention, least=loadings.SALIENT), *self.meanings(author)
        )
        yield table
        if facts.components < 2:
            return
        if facts.is_oblique and facts.factor_correlation:
            between = facts.factor_correlation
            pairs = [f"{axes[a]}–{axes[b]} {between[a][b]:.2f}" for b in range(len(axes)) for a in range(b)]
            yield Text(author.text("factors_correlate", pairs=author.series(pairs)))
        if facts.is_rotated or self.of_rows is None:
            figure = plots.loading_plot(author, key, self.pipeline, axes, facts)
            mention, figure = author.exhibit(figure, author.text("loading_plot_caption"))
        else:
            figure = plots.circle(author, self.pipeline_key, self.pipeline, self.of_rows, facts)
            mention, figure = author.exhibit(figure, author.text("circle_caption"))
        yield Text(author.text("see_plane", figure=mention))
        yield figure

    def _formulas(self, author: Author) -> Iterator[Block]:
        facts = self.facts
        if len(facts.variables) > scores.MOST_TERMS or facts.components > scores.MOST_FORMULAS:
            return
        letter = "F" if self.axis_kind == "factor" else r"\text{PC}"
        axes = [f"{letter}_{number}" for number in range(1, facts.components + 1)]
        variables = [f"z_{number}" for number in range(1, len(facts.variables) + 1)]
        symbols = f"⟪{variables[0]}, …, {variables[-1]}⟫" if len(variables) > 2 else f"⟪{', '.join(variables)}⟫"
        columns = author.series(facts.variables, scores.MOST_TERMS)
        yield Text(author.text(f"formulas_{self.axis_kind}", symbols=symbols, columns=columns), "symbols")
        for axis, symbol in enumerate(axes):
            yield from _sum(symbol, [row[axis] for row in facts.coefficients], variables)
        if facts.overall_weights and self.is_ranked(author):
            turned = author.text("overall_turned") if min(facts.overall_weights) < 0 else ""
            yield Text(author.text(f"overall_{self.step.params['score_weights']}", turned=turned), "symbols")
            yield from _sum("S", facts.overall_weights, axes)

    def _ranking(self, author: Author, of_rows: ComponentScores) -> Iterator[Block]:
        key = self.pipeline_key
        if len(author.ids) <= _MOST_LISTED_ROWS:
            tables = scores.by_row(author, key, self.pipeline, of_rows)
            note = ""
        else:
            tables = ranking.blocks(author, key, self.pipeline)
            note = author.sentences(author.text("ends_only"), author.sample_note())
        for table in tables:
            mention, table = author.exhibit(table, author.text("scores_caption"), note)
            yield author.paragraph(author.text("see_scores", table=mention), ranking.leaders(author, self.pipeline))
            yield table

    def _rows(self, author: Author, of_rows: ComponentScores) -> Iterator[Block]:
        key = self.pipeline_key
        pipeline = self.pipeline
        facts = self.facts
        ranked = self.is_ranked(author)
        is_small = len(author.ids) <= _MOST_LISTED_ROWS
        if ranked:
            yield from self._ranking(author, of_rows)
            yield from author.with_mentions(ranking_map(author, pipeline))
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

    def in_results(self, author: Author) -> Iterator[Block]:
        adequacy = "" if self.facts.kmo is None else eigenvalues.adequacy(author, self.facts)
        yield from self.variance_in_results(author, adequacy, eigenvalues.likelihood(author, self.facts))
        yield from self._loadings(author)
        yield from self._formulas(author)
        if self.of_rows:
            yield from self._rows(author, self.of_rows)

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        sentences = [self.kept(author)]
        if in_full and self.pipeline not in author.clustered_pipelines:
            sentences += self.meanings(author)
        if self.is_ranked(author):
            sentences.append(ranking.leaders(author, self.pipeline))
        return sentences
