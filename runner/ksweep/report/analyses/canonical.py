"""A canonical correlation: its tests, its variates and their redundancy."""

from collections.abc import Iterator

from ksweep.report import charts, colours
from ksweep.report.analyses.base import RecordPresenter
from ksweep.report.analyses.telling import most_telling
from ksweep.report.blocks import Block, Figure, Formula, Table, Text, number, p_value, percent
from ksweep.report.narrator import Narrator
from ksweep.report.paper.author import Author
from ksweep.report.parts.tables import Column, by_columns, chi_square, coefficients, figures, headed
from ksweep.report.parts.view import dot
from ksweep_steps.analyses.canonical import CanonicalRecord, VariableSet
from ksweep_steps.verdict.thresholds import LEVEL

_MOST_PAIRS = 3
_FORMULA = r"r_k = \max{a, b} \text{corr}(a^T x, b^T y)"


def _significant(record: CanonicalRecord) -> int:
    """How many pairs come before the first test that fails."""
    return next((pair for pair, test in enumerate(record.tests) if test.p > LEVEL), len(record.tests))


def _closest(narrator: Narrator, own: VariableSet, pair: int) -> str:
    """The variables that a variate follows most, with their loadings."""
    loadings = {narrator.labels.of(name): row[pair] for name, row in zip(own.variables, own.loadings, strict=True)}
    names = most_telling(loadings)
    return narrator.series([narrator.with_aside(name, [f"r = {loadings[name]:z.2f}"]) for name in names])


class CanonicalPresenter(RecordPresenter[CanonicalRecord]):
    kind = "canonical"
    record_type = CanonicalRecord

    def _pairs(self, narrator: Narrator) -> range:
        """Those that are described: the significant ones, or else the first."""
        return range(min(max(_significant(self.record(narrator)), 1), _MOST_PAIRS))

    def _strength(self, narrator: Narrator) -> str:
        record = self.record(narrator)
        count = _significant(record)
        return narrator.text(
            "canonical_related" if count else "canonical_unrelated",
            correlations=narrator.series([f"{r:.4f}" for r in record.correlations]),
            count=count,
            test=chi_square(narrator, record.tests[0]),
        )

    def _meaning(self, narrator: Narrator, pair: int) -> str:
        record = self.record(narrator)
        first, second = (_closest(narrator, own, pair) for own in (record.first, record.second))
        return narrator.text("canonical_pair", number=pair + 1, first=first, second=second)

    def _redundancy(self, narrator: Narrator) -> str:
        record = self.record(narrator)
        return narrator.text(
            "canonical_redundancy", first=sum(record.first.redundancy), second=sum(record.second.redundancy)
        )

    def sentences(self, narrator: Narrator) -> list[str]:
        meanings = [self._meaning(narrator, pair) for pair in self._pairs(narrator)]
        return [self._strength(narrator), *meanings, self._redundancy(narrator)]

    def _variates(self, narrator: Narrator, own: VariableSet, letter: str) -> Table:
        columns: list[tuple[str, Column]] = [(narrator.text("column"), narrator.labels.each(own.variables))]
        for pair in self._pairs(narrator):
            name = f"{letter}{pair + 1}"
            columns.append((name, coefficients(row[pair] for row in own.coefficients)))
            for code, matrix in (
                ("standardised_of", own.standardised),
                ("loading_of", own.loadings),
                ("cross_loading_of", own.cross_loadings),
            ):
                columns.append((narrator.text(code, name=name), figures(row[pair] for row in matrix)))
        title = narrator.text(f"canonical_{letter}_title")
        return by_columns(f"{self.section}-{letter}", title, columns, narrator.text("canonical_variates_note"))

    def _plot(self, narrator: Narrator) -> Figure:
        rows = self.details(narrator)
        data: charts.Columns = {
            "x": rows["U1"],
            "y": rows["V1"],
            "tip": narrator.pooled_ids(),
            "row": narrator.pooled_rows(),
        }
        x, y = charts.amount("x", "U1"), charts.amount("y", "V1")
        layer = charts.layer(dot(narrator), data, x=x, y=y, color={"value": colours.FILL})
        return Figure(
            key=f"{self.section}-plot",
            title=narrator.text("canonical_plot_title"),
            note=narrator.sample_note(),
            panels=[charts.with_traits(charts.panel([layer], 300), rows=True)],
        )

    def _in_full(self, narrator: Narrator) -> Iterator[Block]:
        record = self.record(narrator)
        pairs = [str(pair) for pair in range(1, len(record.correlations) + 1)]
        roots: dict[str, Column] = {
            "variate_pair": pairs,
            "canonical_correlation": figures(record.correlations, 4),
            "test_wilks": figures(record.wilks, 5),
        }
        tests: list[tuple[str, Column]] = [
            ("χ²", figures(test.chi2 for test in record.tests)),
            (narrator.text("df"), [number(test.df) for test in record.tests]),
            ("p", [p_value(test.p) for test in record.tests]),
        ]
        yield Text(self._strength(narrator))
        title, note = narrator.texts("canonical_tests_title", "canonical_tests_note")
        yield by_columns(f"{self.section}-tests", title, headed(narrator, roots) + tests, note)
        yield Text(narrator.sentences(*(self._meaning(narrator, pair) for pair in self._pairs(narrator))))
        yield self._variates(narrator, record.first, "U")
        yield self._variates(narrator, record.second, "V")
        if not narrator.results.dataset.matrix:
            yield self._plot(narrator)
        shares: dict[str, Column] = {
            "variate_pair": pairs,
            "first_by_own": map(percent, record.first.extracted),
            "first_by_other": map(percent, record.first.redundancy),
            "second_by_own": map(percent, record.second.extracted),
            "second_by_other": map(percent, record.second.redundancy),
        }
        yield Text(self._redundancy(narrator))
        yield by_columns(f"{self.section}-redundancy", narrator.text("redundancy_title"), headed(narrator, shares))

    def results(self, narrator: Narrator) -> Iterator[Block]:
        return self.without_repeats(narrator, self._in_full(narrator))

    def in_paper(self, author: Author) -> Iterator[Block]:
        return self._in_full(author)

    def summary(self, author: Author, *, in_full: bool) -> list[str]:
        if not in_full:
            return [self._strength(author)]
        return [*(self._meaning(author, pair) for pair in self._pairs(author)), self._redundancy(author)]

    def formulas(self, author: Author) -> list[Block]:
        return [Text(author.text("explains_canonical", cite=author.cite("canonical")), "symbols"), Formula(_FORMULA)]
