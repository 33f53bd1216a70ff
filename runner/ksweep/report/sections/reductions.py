"""What each pipeline makes of the columns: their weight, the indices, the components and the ranking."""

from collections.abc import Iterator
from typing import Any

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Cell, Figure, Heading, Table, Text, number, percent
from ksweep.report.context import Context
from ksweep.report.sections import data
from ksweep.report.sections.method import recipe

_MOST_SHARES, _MOST_EIGENVALUES, _MOST_LOADED, _MOST_COMPONENTS = 15, 40, 60, 16
_FILL = {"value": colours.FILL}


def _shares(c: Context, key: str, pipeline: str) -> Iterator[Block]:
    found = c.results["pipelines"][pipeline]["variance_shares"]
    shares = sorted(((name, x) for name, x in found.items() if x is not None), key=lambda pair: -pair[1])
    if len(shares) < 2:
        return
    if shares[0][1] - shares[-1][1] < 1e-3:
        yield Text(c.t("shares_equal", count=len(shares)))
        return
    names, values = zip(*shares[:_MOST_SHARES], strict=True)
    layers = charts.bars(names, values, [f"{x:.1%}" for x in values], 1.15 * values[0], _FILL)
    note = c.t("shares_note", column=names[0], share=values[0], equal=1 / len(shares))
    note = c.sentences(note, data.first_of(c, len(names), len(shares)))
    title = c.t("shares_title", pipeline=pipeline)
    yield Figure(
        f"{key}-variance-shares", title, note, [charts.panel(layers, 20 * len(names), least=charts.room_for(names))]
    )


def _indices(c: Context, key: str, pipeline: str, step: dict[str, Any]) -> Iterator[Block]:
    rows = [
        [
            index["name"] if not i else "",
            name,
            number(weight),
            c.t("reversed" if name in index["reversed"] else "direct"),
        ]
        for index in step["indices"]
        for i, (name, weight) in enumerate(zip(index["columns"], index["weights"], strict=True))
    ]
    head = [*map(c.t, ("index", "column", "weight", "direction"))]
    yield Table(f"{key}-indices", c.t("indices_title", pipeline=pipeline), head, rows)
    found = c.details["spaces"][pipeline]["distributions"]
    if means := {name: found[name]["mean"] for name in step["columns"] if name in found}:
        values = list(means.values())
        if max(map(abs, values)) > 1e-9:  # standardised indices all have mean 0
            layers = charts.bars([*means], values, [number(x).text for x in values], 1.15 * max(0, *values), _FILL)
            note = c.t("index_means_note", column=max(means, key=means.__getitem__), mean=number(max(values)).text)
            title = c.t("index_means_title", pipeline=pipeline)
            yield Figure(
                f"{key}-index-means",
                title,
                note,
                [charts.panel(layers, 24 * len(means), least=charts.room_for([*means]))],
            )


def _adequacy(c: Context, step: dict[str, Any]) -> Text:
    if not (test := step["bartlett"]):
        return Text(c.t("undefined", scores=["KMO", "Bartlett"], reason=c.message(step["undefined_message"])))
    p = "< 0.001" if test["p"] < 0.001 else f"= {test['p']:.3f}"
    grade = c.t("kmo_good" if step["kmo"] >= 0.8 else "kmo_fair" if step["kmo"] >= 0.6 else "kmo_poor")
    return Text(c.t("adequacy", kmo=step["kmo"], grade=grade, chi2=test["chi2"], df=test["df"], p=p))


def _scree(c: Context, key: str, pipeline: str, step: dict[str, Any]) -> Iterator[Block]:
    values, kept = step["eigenvalues"][:_MOST_EIGENVALUES], step["components"]
    counted = range(1, len(values) + 1)
    x, panels = charts.counts("x", counted, c.t("component")), []
    curves = {"eigenvalue": (values, None), "cumulative": (step["cumulative"][: len(values)], {"format": "%"})}
    for code, (ys, axis) in curves.items():
        columns: dict[str, Any] = {"x": counted, "y": ys, "kept": [i <= kept for i in counted]}
        columns["tip"] = [(percent(y) if axis else number(y)).text for y in ys]
        y, fill = (
            charts.amount("y", None, axis, zero=True),
            charts.coloured("kept", [True, False], [colours.INK, "white"]),
        )
        layers = [
            charts.layer({"type": "line", "color": colours.INK, "strokeWidth": 1.5}, columns, x=x, y=y),
            charts.layer(
                {"type": "point", "stroke": colours.INK, "opacity": 1, "strokeWidth": 1}, columns, x=x, y=y, fill=fill
            ),
        ]
        panels.append(charts.panel(layers, 160, c.t(code)))
    note = c.t("scree_note", count=kept, share=step["variance_kept"], first=step["proportion"][0])
    yield Figure(f"{key}-scree", c.t("scree_title", pipeline=pipeline), note, panels, 2)
    rows = [
        [
            str(i + 1),
            number(value, 4),
            percent(step["proportion"][i]),
            percent(step["cumulative"][i]),
            number(step["ss_loadings"][i] if i < kept else None, 4),
        ]
        for i, value in enumerate(values)
    ]
    head = [*map(c.t, ("component", "eigenvalue", "proportion", "cumulative", "ss_loadings"))]
    title = c.t("explained_title", pipeline=pipeline)
    yield Table(f"{key}-eigenvalues", title, head, rows, folded=len(rows) > 15, marked=kept - 1)


def _loadings(c: Context, key: str, pipeline: str, step: dict[str, Any]) -> Iterator[Block]:
    names, axes, loadings = step["variables"], step["columns"][:_MOST_COMPONENTS], step["loadings"]
    shown = [row[: len(axes)] for row in loadings[:_MOST_LOADED]]
    top = max(range(len(names)), key=lambda i: abs(loadings[i][0]))
    note = c.t("loadings_note", axis=axes[0], column=names[top], loading=number(loadings[top][0]).text)
    note = c.sentences(note, data.first_of(c, len(shown), len(names)))
    chart = charts.heatmap(names[:_MOST_LOADED], axes, shown, max(abs(x) for row in shown for x in row) or 1)
    yield Figure(f"{key}-loadings", c.t("loadings_title", pipeline=pipeline), note, [chart])
    more = {
        "communality": step["communalities"],
        "uniqueness": step.get("uniquenesses"),
        "score_kmo": step["kmo_per_variable"],
    }
    more = {code: values for code, values in more.items() if values}
    tables = {
        "loading-table": (
            names,
            [[*row[: len(axes)], *(x[i] for x in more.values())] for i, row in enumerate(loadings)],
        ),
        "coefficients": (names, [row[: len(axes)] for row in step["coefficients"]]),
    }
    if step["params"].get("rotation") == "promax":
        tables["factor-correlation"] = (axes, [row[: len(axes)] for row in step["factor_correlation"][: len(axes)]])
    for code, (labels, matrix) in tables.items():
        head = [c.t("column"), *axes, *map(c.t, more if code == "loading-table" else [])]
        rows = [[name, *(number(x, 3) for x in row)] for name, row in zip(labels, matrix, strict=True)]
        title = c.t(f"{code}_title".replace("-", "_"), pipeline=pipeline)
        yield Table(f"{key}-{code}", title, head, rows, folded=code != "loading-table" or len(rows) > 15)


def _ranking(c: Context, key: str, pipeline: str) -> Iterator[Block]:
    if not (ranking := c.details["spaces"][pipeline]["ranking"]):
        return
    order, labels = sorted(range(len(c.ids)), key=ranking["rank"].__getitem__), c.own(c.chosen)["labels"]
    head = [c.t("rank"), c.details["dataset"]["id_name"], c.t("overall_score"), c.t("cluster")]
    shown = order if len(order) <= 40 else order[:10] + order[-10:]
    rows: list[list[str | Cell]] = [
        [number(ranking["rank"][i]), c.ids[i], number(ranking["score"][i], 3), c.cluster(c.chosen, labels[i])]
        for i in shown
    ]
    note = c.sentences(c.t("ranking_note"), c.t("ranking_ends") if len(shown) < len(order) else "", c.sample_note())
    yield Table(f"{key}-ranking", c.t("ranking_title", pipeline=pipeline), head, rows, note)


def blocks(c: Context) -> Iterator[Block]:
    for i, (name, pipeline) in enumerate(c.results["pipelines"].items(), 1):
        key, space = f"pipeline-{i}", c.details["spaces"][name]
        yield from (Heading(c.t("pipeline_named", pipeline=name)), Text(recipe(c, name)))
        yield from _shares(c, key, name)
        for j, step in enumerate(pipeline["steps"], 1):
            if "indices" in step:
                yield from _indices(c, f"{key}.{j}", name, step)
            if "loadings" in step:
                yield _adequacy(c, step)
                yield from (*_scree(c, f"{key}.{j}", name, step), *_loadings(c, f"{key}.{j}", name, step))
        if pipeline["steps"] and (after := space["distributions"]):
            yield from data.histograms(c, f"{key}-distributions", c.t("after_title", pipeline=name), after)
            yield data.summary(c, f"{key}-summary", c.t("after_summary", pipeline=name), after, folded=True)
        yield from _ranking(c, key, name)
