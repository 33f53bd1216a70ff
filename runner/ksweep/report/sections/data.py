"""The table: how it was read, what was left out, and what its columns look like."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from ksweep.report import charts
from ksweep.report.blocks import Block, Figure, Points, Table, Text, decimals, number
from ksweep.report.context import Context

_MOST_DRAWN, _MOST_CORRELATED = 48, 60
_SUMMARY = ("mean", "sd", "min", "q1", "median", "q3", "max")


def first_of(c: Context, shown: int, total: int) -> str:
    return c.t("first_columns", shown=shown, total=total) if shown < total else ""


def histograms(c: Context, key: str, title: str, found: dict[str, Any]) -> Iterator[Block]:
    if not found:
        return
    shown = list(found.items())[:_MOST_DRAWN]
    panels = [
        charts.histogram(name, own, c.t("mean_is", mean=number(own["mean"], decimals(own["sd"])).text))
        for name, own in shown
    ]
    name = max(found, key=lambda name: abs(found[name]["skew"] or 0))
    skew = found[name]["skew"] or 0
    note = c.t("skewed", column=name, skew=skew) if abs(skew) >= 1 else c.t("not_skewed")
    sampled = c.t("quantiles_sampled") if c.details["rows"]["quantiles_sampled"] else ""
    note = c.sentences(note, c.t("histogram_note"), first_of(c, len(shown), len(found)), sampled)
    yield Figure(key, title, note, panels, 4 if len(panels) > 9 or len(panels) in (4, 7, 8) else 3)


def summary(c: Context, key: str, title: str, found: dict[str, Any], folded: bool) -> Table:
    rows = [
        [name, number(x["count"]), *(number(x[f], decimals(x["sd"])) for f in _SUMMARY), number(x["skew"], 2)]
        for name, x in found.items()
    ]
    return Table(key, title, [c.t("column"), "n", *map(c.t, (*_SUMMARY, "skew"))], rows, folded=folded)


def _correlation(c: Context) -> Iterator[Block]:
    found = c.details["correlation"]
    names = found["columns"][:_MOST_CORRELATED]
    matrix = [row[: len(names)] for row in found["matrix"][: len(names)]]
    if pairs := [(a, b) for a, b in combinations(range(len(names)), 2) if matrix[a][b] is not None]:
        a, b = max(pairs, key=lambda pair: abs(matrix[pair[0]][pair[1]]))
        note = c.t("correlation_note", a=names[a], b=names[b], r=matrix[a][b])
        numeric = sum(name in c.details["distributions"] for name in c.results["dataset"]["features"])
        note = c.sentences(note, first_of(c, len(names), numeric))
        yield Figure("correlation", c.t("correlation_title"), note, [charts.heatmap(names, names, matrix, 1)])


def blocks(c: Context) -> Iterator[Block]:
    dataset, sizes, found = c.details["dataset"], c.results["dataset"], c.details["distributions"]
    yield Text(
        c.t(
            "data_used" if dataset["left_out"] else "data_all",
            rows=sizes["rows"],
            used=sizes["rows_used"],
            columns=c.some(sizes["features"], 15),
        )
    )
    if dataset["decisions"]:
        yield Points(c.t("decisions"), c.messages(dataset["decisions"]))
    if dataset["left_out"]:
        rows = [
            [c.message(x["reason"]), number(x["count"]), c.some(x["ids"], 60, x["count"])] for x in dataset["left_out"]
        ]
        yield Table("left-out", c.t("left_out_title"), [c.t("reason"), c.t("rows"), c.t("which")], rows)
    roles = [
        [x["name"], c.word("part", x["role"].replace(" ", "_")), c.message(x["reason"]), number(x["missing"])]
        for x in dataset["columns"]
    ]
    yield Table(
        "columns", c.t("columns_title"), [*map(c.t, ("column", "part", "reason", "missing"))], roles, folded=True
    )
    if found:
        yield summary(c, "summary", c.t("summary_title"), found, len(found) > 25)
    yield from histograms(c, "distributions", c.t("distributions_title"), found)
    yield from _correlation(c)
