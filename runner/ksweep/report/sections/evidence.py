"""The finalists against each other, against resampling, against chance, and against published figures."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Candidate, Cell, Figure, Heading, Spec, Table, number
from ksweep.report.context import Context
from ksweep.report.sections.answer import LEVEL, STABLE, least_stable
from ksweep.report.sections.choice import across

_CLOUD = "#c9d1da"


def _cross_space(c: Context) -> Iterator[Block]:
    scores = [c.evidence["cross_space"][item["name"]] for item in c.finalists]
    spaces = list(dict.fromkeys(space for own in scores for space in own))
    if len(spaces) < 2 or len(scores) < 2:
        return
    values = [[own.get(space, {}).get("silhouette") for space in spaces] for own in scores]
    best = [max((x for x in column if x is not None), default=None) for column in zip(*values, strict=True)]
    rows = [
        [c.label(item), *(number(x, 3, x == top) for x, top in zip(own, best, strict=True))]
        for item, own in zip(c.finalists, values, strict=True)
    ]
    head, marked = [c.t("candidate"), *map(c.space, spaces)], c.finalists.index(c.chosen)
    rivals = [values[c.evidence["finalists"].index(name)] for name in c.results["choice"]["ranking"][1:]]
    wins = sum(x is not None and all(x >= (own[j] or -1) for own in rivals) for j, x in enumerate(values[marked]))
    note = c.sentences(c.t("cross_note"), c.t("cross_wins", count=wins, total=len(spaces)) if rivals else "")
    yield Table("cross-space", c.t("cross_title"), head, rows, note, marked=marked)


def _agreement(c: Context) -> Iterator[Block]:
    if len(c.finalists) < 2:
        return
    labels, matrix = [c.label(item) for item in c.finalists], c.evidence["agreement"]
    low, a, b = min((matrix[a][b], a, b) for a, b in combinations(range(len(labels)), 2))
    letters = [chr(65 + i % 26) * (i // 26 + 1) for i in range(len(labels))]
    chart = charts.heatmap([f"{x} ({y})" for x, y in zip(labels, letters, strict=True)], letters, matrix, 1)
    note = c.t("agreement_low", a=labels[a], b=labels[b], index=low) if low < 1 else c.t("agreement_full")
    yield Figure("agreement", c.t("agreement_title"), c.sentences(c.t("agreement_note"), note), [chart])
    others = [(item, c.own(item)["against_chosen"]) for item in c.finalists if item is not c.chosen]
    if not (others := [(item, against) for item, against in others if against["moved_count"]]):
        return
    rows = [
        [c.label(item), number(x["moved_count"]), c.some([c.ids[row] for row in x["moved"]], 12, x["moved_count"])]
        for item, x in others
    ]
    head = [c.t("candidate"), c.t("rows"), c.t("which")]
    yield Table("moved", c.t("moved_title"), head, rows, c.t("moved_note", label=c.label(c.chosen)))
    for i, (item, against) in enumerate(others, 1):
        title = c.t("crossed_title", a=c.label(c.chosen), b=c.label(item))
        yield crossed(f"crossed-{i}", title, against["table"], c.names(c.chosen), c.t("cluster"), folded=True)


def crossed(key: str, title: str, table: list[list[int]], names: list[str], corner: str, folded: bool) -> Table:
    """Counts for two partitions. Row and column 0 are noise, and are shown only if there is any."""
    columns = [j for j, counts in enumerate(zip(*table, strict=True)) if j or any(counts)]
    rows = [
        [Cell(names[i], cluster=i), *(number(row[j], strong=row[j] == max(row) > 0) for j in columns)]
        for i, row in enumerate(table)
        if i or any(row)
    ]
    return Table(key, title, [corner, *(str(j) if j else names[0] for j in columns)], rows, folded=folded)


def _jaccard(c: Context, item: Candidate) -> Spec:
    found, k = item["stability"], item["k"]
    tips = [f"{name}\n{number(x, 2).text}" for name, x in zip(c.titles(item)[1:], found["jaccard"], strict=True)]
    data: dict[str, Any] = {"cluster": range(1, k + 1), "y": found["jaccard"], "tip": tips}
    x = {
        "field": "cluster",
        "type": "ordinal",
        "axis": {"title": c.t("cluster"), "labelAngle": 0, "labelOverlap": True},
    }
    y, mark = charts.amount("y", c.t("jaccard"), domain=[0, 1]), {"type": "bar", "width": {"band": 0.6}}
    layers = [charts.layer(mark, data, x=x, y=y, color=charts.by_cluster(k)), charts.guide("y", STABLE)]
    return charts.panel(layers, 110, f"{item['pipeline']} · k = {k}", charts.short(c.method(item["method"]), 220))


def _stability(c: Context) -> Iterator[Block]:
    if not (tested := [item for item in c.finalists if least_stable(item) is not None]):
        return
    found, low = (c.chosen if c.chosen in tested else tested[0])["stability"], least_stable(c.chosen)
    note = c.sentences(
        c.t("stability_note", resamples=c.evidence["resamples"]), c.t("stability_low", low=low) if low else ""
    )
    if found["rows"] < c.results["dataset"]["rows_used"]:
        note = c.sentences(note, c.t("on_sample", rows=found["rows"]))
    panels = [_jaccard(c, item) for item in tested]
    yield Figure("stability", c.t("stability_title"), note, panels, max(2, across(len(panels))))


def _against_clouds(c: Context, pipeline: str, test: dict[str, Any], measure: str, p: float) -> Spec:
    data = {"k": test["k"], "y": test[f"observed_{measure}"]} | {
        x: test[f"null_{measure}_{x}"] for x in ("low", "high")
    }
    x, y = charts.counts("k", test["k"], "k"), charts.amount("low", c.t(f"score_{measure}"))
    cloud = {"type": "area" if len(test["k"]) > 1 else "rule", "color": _CLOUD}
    line = {"type": "line", "color": colours.INK, "strokeWidth": 1.5, "point": {"color": colours.INK}}
    layers = [
        charts.layer(cloud, data, x=x, y=y, y2={"field": "high"}),
        charts.layer(line, data, x=x, y=charts.field("y")),
    ]
    return charts.panel(layers, 130, pipeline, f"p = {p:.2g}")


def _null_test(c: Context) -> Iterator[Block]:
    if not (tests := c.evidence["structure"]):
        return
    real, rows = [name for name, test in tests.items() if test["p"] <= LEVEL], next(iter(tests.values()))["rows"]
    note = c.sentences(
        c.t("null_real", pipelines=real) if real else c.t("null_none"),
        c.t("null_note", draws=c.evidence["null_draws"]),
        c.t("on_sample", rows=rows) if rows < c.results["dataset"]["rows_used"] else "",
    )
    parts = (("r2", "p_tight"), ("valley", "p_valley"))
    panels = [_against_clouds(c, name, test, measure, test[p]) for name, test in tests.items() for measure, p in parts]
    legend = [(colours.INK, c.t("null_table")), (_CLOUD, c.t("null_clouds"))]
    yield Figure("null-test", c.t("null_title"), note, panels, 2, legend)
    keys = ("p_tight", "p_valley", "p_column", "p")
    table = [[name, *(number(test[key], 3) for key in keys)] for name, test in tests.items()]
    head = [c.t("pipeline"), *(c.t(f"null_{key}") for key in keys)]
    yield Table("null-test-p", c.t("null_p_title"), head, table, c.t("null_p_note"))


def _published(c: Context) -> Iterator[Block]:
    rows = [
        [
            c.word("score", x["figure"]),
            c.label(c.candidates[x["subject"]]) if x["subject"] in c.candidates else x["subject"],
            Cell(x["published"], float(x["published"])),
            number(
                x["reproduced"], 0 if isinstance(x["reproduced"], int) else len(x["published"].partition(".")[2]) + 1
            ),
            Cell(f"± {x['tolerance']:g}", x["tolerance"]),
            c.t("met" if x["met"] else "not_met"),
        ]
        for x in c.results["expect"]
    ]
    if rows:
        head = [*map(c.t, ("quantity", "subject", "published", "reproduced", "tolerance", "outcome"))]
        note = c.t("published_note", count=sum(x["met"] for x in c.results["expect"]), total=len(rows))
        yield Table("published", c.t("published_title"), head, rows, note)


def blocks(c: Context) -> Iterator[Block]:
    parts = {
        "finalists": [*_cross_space(c), *_agreement(c)],
        "robustness": [*_stability(c), *_null_test(c)],
        "reproduction": [*_published(c)],
    }
    for code, found in parts.items():
        if found:
            yield from (Heading(c.t(code)), *found)
