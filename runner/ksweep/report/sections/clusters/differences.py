"""Tests of whether columns differ between the clusters."""

from collections.abc import Iterator

from ksweep.report.blocks import Cell, Row, Table, number, p_value
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord


def tests(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Table]:
    """Of the columns that had no part in making the clusters."""
    if not candidate.tests:
        return
    rows: list[Row] = [
        [
            test.column,
            narrator.text(f"test_{test.test}"),
            number(test.statistic, 2),
            Cell(", ".join(map(str, test.df))),
            p_value(test.p),
        ]
        for test in candidate.tests
    ]
    sparse = [test.column for test in candidate.tests if test.sparse]
    yield Table(
        key="tests",
        title=narrator.text("tests_title"),
        head=[*narrator.texts("column", "test", "statistic", "df"), "p"],
        rows=rows,
        note=narrator.sentences(
            narrator.text("tests_note"), narrator.text("tests_sparse", columns=sparse) if sparse else ""
        ),
    )


def anova(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Table]:
    """Of the clustered columns, as SPSS's k-means prints it."""
    rows: list[Row] = []
    for test in candidate.anova:
        sources = zip(test.mean_squares or [], test.df, strict=True)
        figures = [figure for square, df in sources for figure in (number(square), number(df))]
        rows.append([test.column, *figures, number(test.statistic, 3), p_value(test.p)])
    if rows:
        head = [*narrator.texts("column", "square_between", "df", "square_within", "df"), "F", "p"]
        title = narrator.text("anova_title")
        yield Table(key="anova", title=title, head=head, rows=rows, note=narrator.text("anova_note"))
