"""How a candidate divides its space: the scatter, the silhouettes, and the tree or the distances behind it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ksweep.report import charts, colours
from ksweep.report.blocks import Block, Candidate, Cell, Figure, Table, Varying, number
from ksweep.report.context import Context
from ksweep.report.sections import scatter

_MOST_BARS, _LAST_MERGES = 400, 30


def _silhouettes(c: Context, item: Candidate) -> Iterator[Block]:
    own, mean = c.own(item), item["scores"].get("silhouette")
    known = [(own["labels"][row], -x, row) for row, x in enumerate(own["silhouettes"] or []) if x is not None]
    if not known or mean is None:
        return
    shown, gap = sorted(known)[:: len(known) // _MOST_BARS + 1], min(len(known), _MOST_BARS) / 60
    data = {
        "x": [round(i + label * gap, 2) for i, (label, _, _) in enumerate(shown)],
        "y": [-x for _, x, _ in shown],
        "cluster": [label for label, _, _ in shown],
        "tip": [f"{c.ids[row]}\n{-x:.3f}" for _, x, row in shown],
    }
    x, y = (
        charts.bare("x", 0, len(shown) + (item["k"] + 1) * gap),
        charts.amount("y", c.t("score_silhouette"), zero=True),
    )
    ends: dict[str, Any] = {"x2": {"field": "x2"}, "y2": {"datum": 0}}
    colour = charts.by_cluster(item["k"])
    bars = charts.layer({"type": "rect"}, data, charts.derive("x2", "datum.x + 1.15"), x=x, y=y, color=colour, **ends)
    astray = sum(x > 0 for _, x, _ in known)
    note = c.t("silhouette_note" if astray else "silhouette_clean", mean=mean, count=astray, total=len(known))
    chart = charts.panel([bars, charts.guide("y", mean)], 200)
    yield Figure(
        "silhouettes", c.t("silhouette_title"), c.sentences(note, c.sample_note()), [chart], 1, c.legend(item, False)
    )


def _order(merges: list[list[int]]) -> list[int]:
    """The leaves from first to last, counting from 0."""
    order, waiting = [], [len(merges)]
    while waiting:
        if (node := waiting.pop()) < 0:
            order.append(-node - 1)
        else:
            waiting += merges[node - 1][::-1]
    return order


def _dendrogram(c: Context, item: Candidate, tree: dict[str, Any], names: list[str]) -> Figure:
    """Coloured by the candidate's own labels, so that it cannot disagree with them."""
    order, labels, heights, k = _order(tree["merges"]), c.own(item)["leaves"], tree["heights"], item["k"]
    nodes = {-leaf - 1: (float(at), 0.0, labels[leaf]) for at, leaf in enumerate(order)}
    lines = []
    for i, (pair, height) in enumerate(zip(tree["merges"], heights, strict=True), 1):
        (a, low_a, of_a), (b, low_b, of_b) = nodes[pair[0]], nodes[pair[1]]
        nodes[i] = (a + b) / 2, height, of_a if of_a == of_b else 0
        lines += [(a, a, low_a, height, of_a), (b, b, low_b, height, of_b), (a, b, height, height, nodes[i][2])]
    data = charts.by_columns("x x2 y y2 cluster", lines)
    n, whole = len(order), max(tree["leaf_sizes"]) == 1
    sideways = whole and n > 12  # so that the names are level and have room
    along, up = "yx" if sideways else "xy"
    step = max(7.5, min(15, 1100 / n))
    shown = charts.lookup([charts.short(names[leaf], 200 if sideways else 740 / n) for leaf in order], "datum.value")
    axis = {"values": list(range(n)), "tickCount": 2 * n, "labelExpr": shown, "labelFontSize": min(11, step - 1)}
    axis |= dict.fromkeys(("ticks", "grid", "domain", "labelOverlap", "labelFlush"), False)
    axis |= {"labels": whole, "labelPadding": 6}
    at = {
        along: charts.amount("x", None, axis, domain=[-0.7, n - 0.3], nice=False, reverse=sideways),
        up: charts.amount("y", c.t("height"), zero=True),
    }
    ends, colour = {f"{along}2": {"field": "x2"}, f"{up}2": {"field": "y2"}}, charts.by_cluster(k)
    leaves = charts.by_columns("x y cluster tip", [(i, 0, labels[leaf], names[leaf]) for i, leaf in enumerate(order)])
    layers = [
        charts.layer({"type": "rule", "strokeWidth": 1.3, "strokeCap": "square"}, data, color=colour, **at, **ends),
        charts.layer({"type": "circle", "size": 14, "opacity": 1}, leaves, color=colour, **at),
    ]
    notes = []
    if 1 < k <= len(heights):
        layers.append(charts.guide(up, cut := (heights[-k] + heights[1 - k]) / 2))
        notes.append(c.t("tree_cut", height=number(cut).text, k=k))
    if tree["cophenetic_correlation"] is not None:
        notes.append(c.t("tree_cophenetic", r=tree["cophenetic_correlation"]))
    note = c.sentences(*notes, "" if whole else c.t("tree_top", count=n))
    chart = charts.panel(layers, step * n) if sideways else charts.drawing(layers, 780, 280, 640)
    return Figure("dendrogram", c.t("tree_title"), note, [chart], legend=c.legend(item))


def _schedule(c: Context, tree: dict[str, Any], names: list[str]) -> Table:
    count, total = len(tree["merges"]), c.results["dataset"]["rows_used"]
    before = total - 1 - count
    rows: list[list[str | Cell]] = []
    for i in range(max(0, count - _LAST_MERGES), count):
        parts = [names[-node - 1] if node < 0 else c.t("of_stage", stage=before + node) for node in tree["merges"][i]]
        figures = number(tree["heights"][i]), number(tree["sizes"][i]), number(count - i)
        rows.append([number(before + i + 1), *parts, *figures])
    head = [*map(c.t, ("stage", "joins", "joins_with", "height", "rows", "clusters_left"))]
    return Table("merges", c.t("merges_title"), head, rows, c.t("merges_note", count=len(rows)), folded=True)


def _reach(c: Context, item: Candidate) -> Figure:
    distances, eps = item["facts"]["k_distances"], item["params"]["eps"]
    data = {"x": [i / max(len(distances) - 1, 1) for i in range(len(distances))], "y": distances}
    x, y = charts.amount("x", c.t("reach_x"), {"format": "%"}), charts.amount("y", c.t("reach_y"), zero=True)
    chart = charts.panel(
        [charts.layer({"type": "line", "color": colours.INK}, data, x=x, y=y), charts.guide("y", eps)], 200
    )
    note = c.t("reach_note", eps=number(eps).text, least=item["params"]["min_samples"], share=item["noise_share"])
    return Figure("k-distance", c.t("reach_title"), note, [chart])


def _of(c: Context, item: Candidate) -> Iterator[Block]:
    yield from scatter.figures(c, item)
    yield from _silhouettes(c, item)
    for tree, ids in zip(c.results["trees"], c.details["leaf_ids"], strict=True):
        if (tree["pipeline"], tree["method"]) == (item["pipeline"], item["method"]) and tree["merges"]:
            names = [name if n == 1 else f"{name} +{n - 1}" for name, n in zip(ids, tree["leaf_sizes"], strict=True)]
            yield from (_dendrogram(c, item, tree, names), _schedule(c, tree, names))
    if "k_distances" in item["facts"]:
        yield _reach(c, item)


def blocks(c: Context) -> Iterator[Block]:
    yield Varying(partial(_of, c))
