"""A discriminant analysis: the tests, Fisher's functions, and how well the rules classify."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.analyses.base import RecordPresenter
from ksweep.report.analyses.telling import most_telling
from ksweep.report.blocks import Block, Cell, Figure, Formula, LegendEntry, Table, Text, number, p_is, p_value, percent
from ksweep.report.narrator import Narrator
from ksweep.report.paper.author import Author
from ksweep.report.parts.tables import Column, by_columns, chi_square, coefficients, figures, headed
from ksweep.report.parts.view import dot
from ksweep_steps.analyses.discriminant import DiscriminantRecord
from ksweep_steps.analyses.manova import F_TO_ENTER, F_TO_REMOVE, FTest
from ksweep_steps.verdict.thresholds import LEVEL

_MOST_FUNCTIONS = 4
_MOST_NAMED = 6
_MOST_LISTED = 40
_WILKS = r"Λ = \frac{\abs{W}}{\abs{W + B}}"
_SCORE = r"\text{ln} q_g − \frac{\text{ln} \abs{S_g} + (x − \bar{x}_g)^T S_g^{−1} (x − \bar{x}_g)}{2}"


def _degrees(test: FTest) -> str:
    return ", ".join(f"{df:.2f}".removesuffix(".00") for df in test.df)


def _f_tests(narrator: Narrator, tests: list[FTest], places: int) -> list[tuple[str, Column]]:
    return [
        (narrator.text("statistic"), figures((test.statistic for test in tests), places)),
        ("F", figures((test.f for test in tests), 4)),
        (narrator.text("df"), [Cell(_degrees(test)) for test in tests]),
        ("p", [number(None) if test.p is None else p_value(test.p) for test in tests]),
    ]


class DiscriminantPresenter(RecordPresenter[DiscriminantRecord]):
    kind = "discriminant"
    record_type = DiscriminantRecord

    def _classes(self, narrator: Narrator) -> list[str]:
        """Bare numbers would be lost among the figures of a sentence."""
        names = self.record(narrator).classes
        return [narrator.text("class_number", name=name) if name.isdigit() else name for name in names]

    def _class(self, narrator: Narrator, name: str | None) -> str:
        return "–" if name is None else self._classes(narrator)[self.record(narrator).classes.index(name)]

    def _variables(self, narrator: Narrator) -> list[str]:
        return narrator.labels.each(self.record(narrator).variables)

    def _table(self, narrator: Narrator, code: str, columns: list[tuple[str, Column]], note: str = "") -> Table:
        return by_columns(f"{self.section}-{code}", narrator.text(f"discriminant_{code}_title"), columns, note)

    # Sentences

    def _difference(self, narrator: Narrator) -> str:
        record = self.record(narrator)
        if not record.manova_tests:
            return narrator.text("discriminant_of_clusters", wilks=record.wilks)
        test = record.manova_tests[0]
        p = test.p or 0
        code = "discriminant_differ" if p <= LEVEL else "discriminant_alike"
        return narrator.text(
            code, count=len(record.classes), wilks=record.wilks, f=test.f, df=_degrees(test), p=p_is(p)
        )

    def _covariances(self, narrator: Narrator) -> str:
        record = self.record(narrator)
        if record.box_test is None:
            return narrator.text("box_undefined") if record.column else ""
        code = "box_unequal" if record.box_test.p <= LEVEL else "box_equal"
        return narrator.text(code, m=record.box_m, test=chi_square(narrator, record.box_test))

    def _first_function(self, narrator: Narrator) -> str:
        first = self.record(narrator).functions[0]
        closest = most_telling(dict(zip(self._variables(narrator), first.structure, strict=True)))
        return narrator.text(
            "discriminant_first", root=first.eigenvalue, share=first.share or 0, columns=narrator.series(closest)
        )

    def _accuracy(self, narrator: Narrator) -> str:
        record = self.record(narrator)
        rule = record.rules[record.rule]
        return narrator.text(
            "discriminant_right",
            rule=narrator.text(f"rule_{record.rule}"),
            right=rule.right,
            left_out=rule.leave_one_out,
            largest=max(record.sizes) / sum(record.sizes),
        )

    def _unknown(self, narrator: Narrator) -> str:
        record = self.record(narrator)
        verdicts = record.rules[record.rule].unknown
        if not verdicts:
            return ""
        if record.unknown > _MOST_NAMED:
            return narrator.text("discriminant_many_unknown", count=record.unknown)
        told = [
            narrator.text("goes_to", row=own.row, name=self._class(narrator, own.predicted), posterior=own.posterior)
            for own in verdicts
        ]
        return narrator.text("discriminant_unknown", verdicts=narrator.text("semicolon").join(told))

    def sentences(self, narrator: Narrator) -> list[str]:
        parts = (self._difference, self._covariances, self._first_function, self._accuracy, self._unknown)
        return list(filter(None, (part(narrator) for part in parts)))

    # Tables and the plot

    def _selection(self, narrator: Narrator) -> Iterator[Block]:
        steps = self.record(narrator).steps
        if steps:
            yield Text(narrator.text("discriminant_kept", columns=narrator.series(self._variables(narrator))))
            columns: dict[str, Column] = {
                "column": narrator.labels.each(step.column for step in steps),
                "outcome": [narrator.text("entered" if step.entered else "removed") for step in steps],
                "partial_f": figures(step.f for step in steps),
                "test_wilks": figures((step.wilks for step in steps), 4),
            }
            yield self._table(narrator, "steps", headed(narrator, columns))

    def _tests(self, narrator: Narrator) -> Iterator[Block]:
        record = self.record(narrator)
        classes = self._classes(narrator)
        means: list[tuple[str, Column]] = [(narrator.text("column"), self._variables(narrator))]
        for name, size, own in zip(classes, record.sizes, record.means, strict=True):
            means.append((narrator.with_aside(name, [f"n = {size:,}"]), figures(own, None)))
        if record.column_tests:
            _, f, _, p = _f_tests(narrator, record.column_tests, 3)
            means += [f, p]
        yield Text(narrator.sentences(self._difference(narrator), self._covariances(narrator)))
        yield self._table(
            narrator, "means", means, narrator.text("discriminant_means_note") if record.column_tests else ""
        )
        if record.manova_tests:
            names = [narrator.text(f"test_{test.name}") for test in record.manova_tests]
            columns = [(narrator.text("test"), names), *_f_tests(narrator, record.manova_tests, 5)]
            yield self._table(narrator, "manova", columns, narrator.text("discriminant_manova_note"))
        if record.pair_tests:
            pairs = [test.name for test in record.pair_tests]
            columns = [(narrator.text("classes"), pairs), *_f_tests(narrator, record.pair_tests, 3)]
            yield self._table(narrator, "pairs", columns, narrator.text("discriminant_pairs_note"))

    def _functions(self, narrator: Narrator) -> Iterator[Block]:
        functions = self.record(narrator).functions[:_MOST_FUNCTIONS]
        names = [f"LD{position}" for position in range(1, len(functions) + 1)]
        roots: dict[str, Column] = {
            "function": names,
            "eigenvalue": figures((own.eigenvalue for own in functions), 4),
            "discriminant_share": [percent(own.share) for own in functions],
            "canonical_correlation": figures((own.correlation for own in functions), 4),
            "test_wilks": figures((own.wilks for own in functions), 5),
        }
        tests = [own.test for own in functions if own.test]
        tested: list[tuple[str, Column]] = [
            ("χ²", figures(test.chi2 for test in tests)),
            (narrator.text("df"), [number(test.df) for test in tests]),
            ("p", [p_value(test.p) for test in tests]),
        ]
        yield Text(self._first_function(narrator))
        yield self._table(narrator, "roots", headed(narrator, roots) + (tested if tests else []))
        weights: list[tuple[str, Column]] = [
            (narrator.text("column"), [*self._variables(narrator), narrator.text("constant")])
        ]
        for name, own in zip(names, functions, strict=True):
            weights.append((name, coefficients([*own.coefficients, own.constant])))
            weights.append((narrator.text("standardised_of", name=name), figures([*own.standardised, None])))
            weights.append((narrator.text("structure_of", name=name), figures([*own.structure, None])))
        yield self._table(narrator, "weights", weights, narrator.text("discriminant_weights_note"))
        centroids = [(name, figures(own.centroids)) for name, own in zip(names, functions, strict=True)]
        yield self._table(narrator, "centroids", [(narrator.text("class"), self._classes(narrator)), *centroids])
        yield self._plot(narrator)

    def _plot(self, narrator: Narrator) -> Figure:
        """With one function, each class has a line of its own."""
        rows = self.details(narrator)
        labels: dict[object, int] = {name: label for label, name in enumerate(self.record(narrator).classes, 1)}
        of_rows = [labels.get(name, 0) for name in rows["class"]]
        names = [narrator.text("class_blank"), *self._classes(narrator)]
        shown = sorted(set(of_rows))
        palette = [colours.of_cluster(label) for label in range(len(names))]
        data: charts.Columns = {
            "x": rows["LD1"],
            "cluster": of_rows,
            "tip": narrator.pooled_ids(),
            "row": narrator.pooled_rows(),
        }
        if "LD2" in rows:
            data, y, height = {**data, "y": rows["LD2"]}, charts.amount("y", "LD2"), 340
        else:
            lines = [shown.index(label) for label in of_rows]
            data, y, height = {**data, "y": lines}, charts.band("y", [names[label] for label in shown]), 40 * len(shown)
        layer = charts.layer(dot(narrator), data, x=charts.amount("x", "LD1"), y=y, color=charts.by_cluster(palette))
        return Figure(
            key=f"{self.section}-plot",
            title=narrator.text("discriminant_plot_title"),
            note=narrator.sample_note(),
            panels=[charts.with_traits(charts.panel([layer], height), rows=True)],
            legend=[LegendEntry(palette[label], names[label]) for label in shown],
        )

    def _classification(self, narrator: Narrator) -> Iterator[Block]:
        record = self.record(narrator)
        classes = self._classes(narrator)
        rule = record.rules[record.rule]
        yield Text(self._accuracy(narrator))
        confusion: list[tuple[str, Column]] = [(narrator.text("known_class"), classes)]
        for code, counts in (("put_in", rule.confusion), ("put_in_left_out", rule.confusion_left_out)):
            for j, name in enumerate(classes):
                confusion.append(
                    (narrator.text(code, name=name), [number(line[j], strong=i == j) for i, line in enumerate(counts)])
                )
        yield self._table(narrator, "confusion", confusion, narrator.text("discriminant_confusion_note"))
        rules: dict[str, Column] = {
            "rule": [narrator.text(f"rule_short_{name}") for name in record.rules],
            "priors": [
                narrator.listing([f"{prior:.3f}" for prior in own.priors], _MOST_NAMED) for own in record.rules.values()
            ],
            "share_right": [percent(own.right) for own in record.rules.values()],
            "share_right_left_out": [percent(own.leave_one_out) for own in record.rules.values()],
        }
        yield self._table(narrator, "rules", headed(narrator, rules))
        if record.rule == "linear":
            scores = [(name, coefficients(own)) for name, own in zip(classes, record.linear_scores, strict=True)]
            terms = (narrator.text("column"), [*self._variables(narrator), narrator.text("constant")])
            yield self._table(narrator, "scores", [terms, *scores], narrator.text("discriminant_scores_note"))
        wrong = rule.wrong[:_MOST_LISTED]
        if wrong:
            misses: dict[str, Column] = {
                "known_class": [self._class(narrator, own.known) for own in wrong],
                "predicted_class": [self._class(narrator, own.predicted) for own in wrong],
                "posterior": figures((own.posterior for own in wrong), 4),
            }
            columns = [(narrator.id_title(), [own.row for own in wrong]), *headed(narrator, misses)]
            yield self._table(narrator, "wrong", columns, self._cut_note(narrator, len(rule.wrong)))

    def _cut_note(self, narrator: Narrator, count: int) -> str:
        return narrator.text("discriminant_first_rows", count=_MOST_LISTED) if count > _MOST_LISTED else ""

    def _new_rows(self, narrator: Narrator) -> Iterator[Block]:
        record = self.record(narrator)
        if not record.unknown:
            return
        by_rule = {name: rule.unknown[:_MOST_LISTED] for name, rule in record.rules.items()}
        columns: list[tuple[str, Column]] = [(narrator.id_title(), [own.row for own in by_rule[record.rule]])]
        for name, verdicts in by_rule.items():
            columns.append(
                (narrator.text(f"rule_short_{name}"), [self._class(narrator, own.predicted) for own in verdicts])
            )
            columns.append((narrator.text("posterior"), figures((own.posterior for own in verdicts), 4)))
        yield Text(self._unknown(narrator))
        yield self._table(narrator, "unknown", columns, self._cut_note(narrator, record.unknown))

    def _in_full(self, narrator: Narrator) -> Iterator[Block]:
        for part in (self._selection, self._tests, self._functions, self._classification, self._new_rows):
            yield from part(narrator)

    def results(self, narrator: Narrator) -> Iterator[Block]:
        return self.without_repeats(narrator, self._in_full(narrator))

    def member_titles(self, narrator: Narrator) -> dict[str, str]:
        titles = {"class": narrator.text("known_class"), "predicted": narrator.text("predicted_class")}
        for name in self.record(narrator).classes:
            titles[f"posterior {name}"] = narrator.with_aside(narrator.text("posterior"), [name])
        return {f"{self.name} {column}": title for column, title in titles.items()} if self.name == self.kind else {}

    def in_paper(self, author: Author) -> Iterator[Block]:
        return self._in_full(author)

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        if in_full:
            return self.sentences(author)
        return [self._difference(author), self._accuracy(author), self._unknown(author)]

    def formulas(self, author: Author) -> Iterator[Block]:
        yield Text(author.text("explains_discriminant", cite=author.cite("discriminant")), "symbols")
        yield Formula(_WILKS)
        yield Text(author.text("explains_bayes"), "symbols")
        yield Formula(_SCORE)
        own = "" if self.record(author).pooled else author.text("explains_own_distance")
        stepwise = author.text("explains_stepwise", enter=F_TO_ENTER, remove=F_TO_REMOVE)
        yield author.paragraph(own, author.text("explains_left_out"), stepwise if self.record(author).steps else "")

    def limitations(self, author: Author) -> list[str]:
        record = self.record(author)
        is_unequal = record.box_test is not None and record.box_test.p <= LEVEL and record.rule != "quadratic"
        codes = {"limit_unequal": is_unequal, "limit_stepwise": bool(record.steps)}
        return [author.text(code) for code, applies in codes.items() if applies]
