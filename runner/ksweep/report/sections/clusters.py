"""What the clusters are: their sizes, their profiles in the table's own units, and their members."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ksweep.report import charts, colours
from ksweep.report.blocks import (
    Block,
    Candidate,
    Cell,
    Figure,
    Heading,
    Members,
    Spec,
    Table,
    Text,
    Varying,
    decimals,
    number,
    percent,
)
from ksweep.report.context import Context
from ksweep.result.names import ruled_by

_MOST_BOXED, _MOST_MAPPED, _MOST_LISTED_COLUMNS, _MOST_NAMED_ROWS = 12, 60, 40, 500
_FIVE = ("whisker_low", "q1", "median", "q3", "whisker_high")


def _overview(c: Context, item: Candidate) -> Iterator[Block]:
    own, total, sizes = c.own(item), c.results["dataset"]["rows_used"], item["sizes"]
    texts = [f"{size:,}  ({size / total:.1%})" for size in sizes]
    layers = charts.bars(c.titles(item)[1:], sizes, texts, 1.3 * max(sizes), charts.by_cluster(item["k"]))
    by = ruled_by(c.stored, item)
    note = c.sentences(
        c.t("sizes_note", most=max(sizes) / total, least=min(sizes) / total),
        c.t("sizes_noise", count=item["noise"], share=item["noise_share"]) if item["noise"] else "",
        c.t("named_by_rule", column=by) if by else c.t("named_by_traits"),
    )
    yield Figure(
        "sizes", c.t("sizes_title"), note, [charts.panel(layers, 28 * item["k"], least=charts.room_for(c.titles(item)))]
    )
    columns: dict[str, list[Any]] = {"cluster": c.clusters(item), "rows": [number(size) for size in sizes]}
    if item["cluster_silhouettes"]:
        columns["score_silhouette"] = [number(x, 3) for x in item["cluster_silhouettes"]]
    if item["stability"]:
        columns["jaccard"] = [number(x, 2) for x in item["stability"]["jaccard"]]
    if "medoids" in item["facts"]:
        columns["medoid"] = item["facts"]["medoids"]
    columns["typical"] = [c.some([c.ids[row] for row in rows], 3) for rows in own["typical"]]
    if widths := own["silhouettes"]:
        edge: list[list[str]] = [[] for _ in range(item["k"] + 1)]
        for row in sorted((row for row, x in enumerate(widths) if x is not None), key=widths.__getitem__):
            if (label := own["labels"][row]) and len(edge[label]) < 3 and row not in own["typical"][label - 1]:
                edge[label].append(c.ids[row])
        columns["borderline"] = [c.some(ids, 3) for ids in edge[1:]]
    note = c.sentences(c.t("glance_note"), c.sample_note())
    yield Table("clusters", c.t("glance_title"), [*map(c.t, columns)], [*zip(*columns.values(), strict=True)], note)


def _column(c: Context, name: str) -> str:
    return name if name in c.results["dataset"]["features"] else f"{name} †"


def _profiles(c: Context, item: Candidate, figure: str) -> Table:
    own, rows = c.own(item), []
    for name, contrast in own["contrasts"].items():
        overall, profile = c.details["distributions"][name], own["numeric"][name]
        places = decimals(overall["sd"] or overall["mean"])
        marked = [figure == "mean" and abs(z or 0) >= 1 for z in contrast]
        row: list[str | Cell] = [_column(c, name), *map(number, profile[figure], [places] * item["k"], marked)]
        row.append(number(overall[figure], places))
        rows.append(row + ([number(profile["f"], 1), number(profile["eta2"], 3)] if figure == "mean" else []))
    head: list[str | Cell] = [c.t("column"), *c.clusters(item, item["k"] <= 5), c.t("overall")]
    described = c.t("described_note") if set(own["contrasts"]) - set(c.results["dataset"]["features"]) else ""
    if figure == "mean":
        return Table("means", c.t("means_title"), [*head, "F", "η²"], rows, c.sentences(c.t("means_note"), described))
    sampled = c.t("quantiles_sampled") if figure == "median" and c.details["rows"]["quantiles_sampled"] else ""
    return Table(f"{figure}s", c.t(f"{figure}s_title"), head, rows, c.sentences(described, sampled), folded=True)


def _telling(c: Context, item: Candidate, most: int) -> list[str]:
    """The columns that differ most between clusters, first."""
    own = c.own(item)
    return sorted(own["contrasts"], key=lambda name: -(own["numeric"][name]["eta2"] or 0))[:most]


def _only(c: Context, item: Candidate, shown: list[str]) -> str:
    total = len(c.own(item)["contrasts"])
    return c.t("most_telling", shown=len(shown), total=total) if len(shown) < total else ""


def _heatmap(c: Context, item: Candidate) -> Figure:
    contrasts, names = c.own(item)["contrasts"], _telling(c, item, _MOST_MAPPED)
    values, labels = [contrasts[name] for name in names], [_column(c, name) for name in names]
    z, name, j = max(((z or 0, n, j) for n in names for j, z in enumerate(contrasts[n], 1)), key=lambda e: abs(e[0]))
    note = c.t("heat_above" if z > 0 else "heat_below", column=name, cluster=j, z=abs(z))
    note = c.sentences(c.t("heat_note"), note, _only(c, item, names))
    if len(names) <= 14:
        chart = charts.heatmap(c.titles(item)[1:], labels, list(zip(*values, strict=True)), 2)
        return Figure("profile", c.t("heat_title"), note, [chart])
    chart = charts.heatmap(labels, [str(j + 1) for j in range(item["k"])], values, 2)
    return Figure("profile", c.t("heat_title"), note, [chart], legend=c.legend(item, noise=False))


def _box(c: Context, item: Candidate, name: str) -> Spec:
    profile, k = c.own(item)["numeric"][name], item["k"]
    data: dict[str, Any] = {"cluster": range(1, k + 1), **{key: profile[key] for key in _FIVE}}
    x = {"field": "cluster", "type": "ordinal", "axis": {"title": None, "labelAngle": 0, "labelOverlap": True}}
    x["scale"] = {"type": "band", "paddingInner": 0.4, "paddingOuter": 0.3}
    middle, colour = x | {"bandPosition": 0.5}, charts.by_cluster(k)
    tip = charts.derive("tip", " + ' | ' + ".join(f"format(datum.{key}, ',.4~r')" for key in _FIVE))
    low, high = charts.amount("whisker_low"), {"field": "whisker_high"}
    layers = [
        charts.layer({"type": "rule"}, data, x=middle, y=low, y2=high, color=colour),
        charts.layer({"type": "bar"}, data, tip, x=x, y=charts.field("q1"), y2={"field": "q3"}, color=colour),
        charts.layer(
            {
                "type": "tick",
                "color": colours.INK,
                "thickness": 2,
                "opacity": 1,
                "orient": "horizontal",
                "width": {"band": 1},
            },
            data,
            x=x,
            y=charts.field("median"),
        ),
        charts.guide("y", c.details["distributions"][name]["median"]),
    ]
    own = c.own(item)
    outside = (
        [
            (label, value, c.ids[row])
            for row, (label, value) in enumerate(zip(own["labels"], c.details["rows"]["columns"][name], strict=True))
            if label and value is not None and profile["q1"][label - 1] is not None
            if not profile["whisker_low"][label - 1] <= value <= profile["whisker_high"][label - 1]
        ]
        if len(c.ids) <= _MOST_NAMED_ROWS
        else []
    )
    if outside:
        dots = charts.by_columns("cluster y tip", outside)
        layers.append(charts.layer({"type": "circle", "size": 16}, dots, x=middle, y=charts.field("y"), color=colour))
    return charts.panel(layers, 130, _column(c, name), f"η² = {number(profile['eta2'], 2).text}")


def _boxes(c: Context, item: Candidate) -> Figure:
    names = _telling(c, item, _MOST_BOXED)
    note = c.sentences(
        c.t("box_best", column=names[0], share=c.own(item)["numeric"][names[0]]["eta2"] or 0),
        c.t("box_note"),
        c.t("box_no_dots") if len(c.ids) > _MOST_NAMED_ROWS else "",
        _only(c, item, names),
    )
    panels = [_box(c, item, name) for name in names]
    return Figure(
        "boxes", c.t("box_title"), note, panels, 2 if len(names) in (2, 4) else 3, c.legend(item, noise=False)
    )


def _categories(c: Context, item: Candidate) -> Iterator[Block]:
    total, rows = c.results["dataset"]["rows_used"], []
    for name, profile in c.own(item)["categorical"].items():
        for i, level in enumerate(profile["levels"] if name != c.details["dataset"]["truth"] else []):
            shares = [percent(counts[i] / size) for counts, size in zip(profile["counts"], item["sizes"], strict=True)]
            rows.append([_column(c, name) if not i else "", level, *shares, percent(profile["overall"][i] / total)])
    if rows:
        head = [c.t("column"), c.t("category"), *c.clusters(item, item["k"] <= 5), c.t("overall")]
        note = c.sentences(c.t("categories_note"), c.t("described_note") if any("†" in row[0] for row in rows) else "")
        yield Table("categories", c.t("categories_title"), head, rows, note, folded=len(rows) > 30)
    if truth := item["truth"]:
        table = [*enumerate(truth["table"], 1), *[(0, truth["noise"])] * (item["noise"] > 0)]
        crossed = [[c.cluster(item, j), *(number(n, strong=n == max(row)) for n in row)] for j, row in table]
        scores = {name: c.score(item, name).text for name in ("adjusted_rand", "ami")}
        title = c.t("truth_title", column=c.details["dataset"]["truth"])
        yield Table("known-classes", title, [c.t("cluster"), *truth["classes"]], crossed, c.t("truth_note", **scores))


def _members(c: Context, item: Candidate) -> Iterator[Block]:
    own, rows = c.own(item), c.details["rows"]
    everyone = [*range(1, item["k"] + 1), *[0] * (item["noise"] > 0)]
    if len(c.ids) <= _MOST_NAMED_ROWS and not rows["sampled"]:
        ids = [[name for name, label in zip(c.ids, own["labels"], strict=True) if label == j] for j in everyone]
        listed = [[c.cluster(item, j), number(len(x)), c.some(x, len(x))] for j, x in zip(everyone, ids, strict=True)]
        yield Table("members", c.t("members_title"), [c.t("cluster"), c.t("rows"), c.t("members")], listed, folded=True)
    figures = {c.t("score_silhouette"): own["silhouettes"], c.t("row_stability"): own["stability"]}
    for j, column in enumerate(zip(*own["memberships"] or [], strict=True), 1):
        figures[c.t("membership", cluster=j)] = column
    columns = [(c.details["dataset"]["id_name"], c.shared("ids", lambda: c.ids)), (c.t("cluster"), c.labels(item))]
    columns += [(name, c.shared((item["name"], name), partial(list, x))) for name, x in figures.items() if x]
    for name, values in list(rows["columns"].items())[:_MOST_LISTED_COLUMNS]:
        columns.append((name, c.shared(("column", name), partial(list, values))))
    note = c.sentences(c.t("list_note"), c.sample_note())
    yield Members([name for name, _ in columns], [x for _, x in columns], [c.cluster(item, j) for j in everyone], note)


def _of(c: Context, item: Candidate) -> Iterator[Block]:
    if not item["k"]:
        yield Text(c.t("undefined_all_noise"))
        return
    scores = [
        c.t(f"shown_{name}", value=c.score(item, name).text, distance=c.word("distance", item["distance"]))
        for name in ("silhouette", "r2")
        if item["scores"].get(name) is not None
    ]
    yield Text(c.sentences(c.t("shown", label=c.label(item)), *scores, "" if item["sound"] else c.t("shown_unsound")))
    yield from _overview(c, item)
    if c.own(item)["contrasts"]:
        yield Heading(c.t("profiles"))
        yield _profiles(c, item, "mean")
        if item["k"] > 1:
            yield from (_heatmap(c, item), _boxes(c, item))
        yield from (_profiles(c, item, "median"), _profiles(c, item, "sd"))
    yield from _categories(c, item)
    yield Heading(c.t("members"))
    yield from _members(c, item)


def blocks(c: Context) -> Iterator[Block]:
    yield Varying(partial(_of, c))
