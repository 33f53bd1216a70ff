"""Whether the columns suit a PCA or a factor analysis, and how much each component explains."""

from ksweep.report import charts, colours
from ksweep.report.blocks import Chart, Figure, Row, Table, number, p_is, percent
from ksweep.report.narrator import Narrator
from ksweep_steps.facts import ComponentFacts, EigenFacts
from ksweep_steps.verdict.thresholds import FAIR_KMO, GOOD_KMO, LEVEL

_MOST_SHOWN = 40
_MOST_UNFOLDED = 15
_LINE = {"type": "line", "color": colours.INK, "strokeWidth": 1.5}
_POINT = {"type": "point", "stroke": colours.INK, "opacity": 1, "strokeWidth": 1}


def _kmo_grade(kmo: float) -> str:
    if kmo >= GOOD_KMO:
        return "kmo_good"
    return "kmo_fair" if kmo >= FAIR_KMO else "kmo_poor"


def adequacy(narrator: Narrator, facts: ComponentFacts) -> str:
    """KMO and Bartlett's test, or why they are undefined."""
    if facts.kmo is None:
        reason = narrator.message(facts.undefined_message) if facts.undefined_message else ""
        return narrator.text("undefined", scores=["KMO", "Bartlett"], reason=reason)
    kmo = narrator.text("kmo_is", kmo=facts.kmo, grade=narrator.text(_kmo_grade(facts.kmo)))
    test = facts.bartlett
    if test is None:
        return narrator.sentences(kmo, narrator.text("no_bartlett"))
    outcome = narrator.text("correlated" if test.p <= LEVEL else "uncorrelated")
    return narrator.sentences(
        kmo, narrator.text("bartlett_is", chi2=test.chi2, df=test.df, p=p_is(test.p), outcome=outcome)
    )


def likelihood(narrator: Narrator, facts: ComponentFacts) -> str:
    """A sentence on the test that the factors suffice, if there is one."""
    test = facts.likelihood_test
    if test is None:
        return ""
    code = "likelihood_rejected" if test.p <= LEVEL else "likelihood_kept"
    return narrator.text(code, count=facts.components, chi2=test.chi2, df=test.df, p=p_is(test.p))


def _curve(narrator: Narrator, code: str, values: list[float], *, kept: int, as_shares: bool) -> Chart:
    """A value for each component. The points of those that are kept are filled."""
    components = range(1, len(values) + 1)
    data: charts.Columns = {
        "x": components,
        "y": values,
        "kept": [component <= kept for component in components],
        "tip": [percent(value).text if as_shares else number(value).text for value in values],
    }
    x = charts.counts("x", components, narrator.text("component"))
    y = charts.amount("y", axis={"format": "%"} if as_shares else None, zero=True)
    fill = charts.coloured("kept", [True, False], [colours.INK, "white"])
    layers = [charts.layer(_LINE, data, x=x, y=y), charts.layer(_POINT, data, x=x, y=y, fill=fill)]
    return charts.panel(layers, 160, narrator.text(code))


def two_shares(narrator: Narrator, facts: EigenFacts) -> str:
    """Why the eigenvalues give another share than the factors explain, if they do."""
    plotted = facts.cumulative[facts.components - 1]
    is_same = percent(plotted).text == percent(facts.variance_kept).text
    return "" if is_same else narrator.text("scree_common", plotted=plotted)


def scree(narrator: Narrator, key: str, pipeline: str, facts: EigenFacts) -> Figure:
    kept = facts.components
    note = narrator.text("scree_note", count=kept, share=facts.variance_kept, first=facts.proportion[0])
    return Figure(
        key=f"{key}-scree",
        title=narrator.text("scree_title", pipeline=pipeline),
        note=narrator.sentences(note, two_shares(narrator, facts)),
        panels=[
            _curve(narrator, "eigenvalue", facts.eigenvalues[:_MOST_SHOWN], kept=kept, as_shares=False),
            _curve(narrator, "cumulative", facts.cumulative[:_MOST_SHOWN], kept=kept, as_shares=True),
        ],
        columns=2,
    )


def table(narrator: Narrator, key: str, pipeline: str, facts: EigenFacts) -> Table:
    """The variance that each component explains, with the last one kept marked."""
    rows: list[Row] = [
        [
            str(i + 1),
            number(eigenvalue, 4),
            percent(facts.proportion[i]),
            percent(facts.cumulative[i]),
        ]
        for i, eigenvalue in enumerate(facts.eigenvalues[:_MOST_SHOWN])
    ]
    head = narrator.texts("component", "eigenvalue", "proportion", "cumulative")
    if isinstance(facts, ComponentFacts):
        head.append(narrator.text("ss_loadings"))
        rows = [[*row, number(facts.ss_loadings[i] if i < facts.components else None, 4)] for i, row in enumerate(rows)]
    return Table(
        key=f"{key}-eigenvalues",
        title=narrator.text("explained_title", pipeline=pipeline),
        head=head,
        rows=rows,
        folded=len(rows) > _MOST_UNFOLDED,
        marked=facts.components - 1,
    )
