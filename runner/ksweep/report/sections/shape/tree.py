"""The dendrogram of a hierarchical candidate, and the schedule of its last merges.

As in `TreeRecord.merges`, node -i is the i-th leaf and node i is the i-th merge.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ksweep.report import charts
from ksweep.report.blocks import Block, Chart, Figure, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord, TreeRecord

_LAST_MERGES = 30
_MOST_UPRIGHT = 12
"""A tree of more named leaves lies on its side, so that the names are level and have room."""
_BRANCH = {"type": "rule", "strokeWidth": 1.3, "strokeCap": "square"}
_LEAF = {"type": "circle", "size": 14, "opacity": 1}


class _Node(NamedTuple):
    position: float
    """Along the row of leaves."""
    height: float
    cluster: int
    """0 if its leaves are in several."""


class _Line(NamedTuple):
    x: float
    x2: float
    y: float
    y2: float
    cluster: int


def _leaf_order(tree: TreeRecord) -> list[int]:
    """The leaves from first to last, counting from 0."""
    order = []
    waiting = [len(tree.merges)]
    while waiting:
        node = waiting.pop()
        if node < 0:
            order.append(-node - 1)
        else:
            waiting.extend(reversed(tree.merges[node - 1]))
    return order


def _lines(tree: TreeRecord, order: list[int], labels: list[int]) -> list[_Line]:
    """Three for each merge: one up from each of its two parts, and one across."""
    nodes = {-leaf - 1: _Node(float(position), 0.0, labels[leaf]) for position, leaf in enumerate(order)}
    lines = []
    for merge, (parts, height) in enumerate(zip(tree.merges, tree.heights, strict=True), 1):
        left, right = (nodes[part] for part in parts)
        cluster = left.cluster if left.cluster == right.cluster else 0
        nodes[merge] = _Node((left.position + right.position) / 2, height, cluster)
        for part in (left, right):
            lines.append(_Line(x=part.position, x2=part.position, y=part.height, y2=height, cluster=part.cluster))
        lines.append(_Line(x=left.position, x2=right.position, y=height, y2=height, cluster=cluster))
    return lines


def _is_whole(tree: TreeRecord) -> bool:
    """Whether each leaf is one row. Of a large tree only the top is stored."""
    return max(tree.leaf_sizes) == 1


def _cut(tree: TreeRecord, k: int) -> float | None:
    """A height at which the tree falls into k clusters. A centroid or median tree may have none."""
    if not 1 < k <= len(tree.heights):
        return None
    below = max(tree.heights[: 1 - k])
    above = min(tree.heights[1 - k :])
    return (below + above) / 2 if below <= above else None


def _leaf_axis(names: list[str], *, labelled: bool, sideways: bool, pitch: float) -> Chart:
    count = len(names)
    room = 200 if sideways else 740 / count
    axis = {
        "values": list(range(count)),
        "tickCount": 2 * count,
        "labelExpr": charts.lookup([charts.short(name, room) for name in names], "datum.value"),
        "labelFontSize": min(11, pitch - 1),
        "ticks": False,
        "grid": False,
        "domain": False,
        "labelOverlap": False,
        "labelFlush": False,
        "labels": labelled,
        "labelPadding": 6,
    }
    return charts.amount("x", None, axis, domain=[-0.7, count - 0.3], nice=False, reverse=sideways)


def _shown_rows(narrator: Narrator, tree: TreeRecord, order: list[int]) -> list[int | None]:
    """The position of each leaf among the shown rows. A leaf that stands for several rows has none."""
    is_complete = not narrator.details.rows.sampled
    return [tree.leaf_rows[leaf] if is_complete and tree.leaf_sizes[leaf] == 1 else None for leaf in order]


def _chart(narrator: Narrator, candidate: CandidateRecord, tree: TreeRecord, names: list[str]) -> Chart:
    """Coloured by the candidate's own labels, so that it cannot disagree with them."""
    labels = narrator.details_of(candidate).leaves or []
    order = _leaf_order(tree)
    count = len(order)
    ordered_names = [names[leaf] for leaf in order]
    sideways = _is_whole(tree) and count > _MOST_UPRIGHT
    pitch = max(7.5, min(15, 1100 / count))

    # The fields x and y are always the position and the height. Only the channels that show them are swapped.
    along = "y" if sideways else "x"
    up = "x" if sideways else "y"
    starts = {
        along: _leaf_axis(ordered_names, labelled=_is_whole(tree), sideways=sideways, pitch=pitch),
        up: charts.amount("y", narrator.text("height"), zero=True),
    }
    ends = {f"{along}2": {"field": "x2"}, f"{up}2": {"field": "y2"}}
    colour = charts.by_cluster(narrator.palette(candidate))
    leaves: charts.Columns = {
        "x": range(count),
        "y": [0] * count,
        "cluster": [labels[leaf] for leaf in order],
        "tip": ordered_names,
        "row": narrator.pooled((tree.pipeline, tree.method, "rows"), _shown_rows(narrator, tree, order)),
    }
    branches = dict(charts.by_columns(_lines(tree, order, labels)))
    for name in ("x", "x2", "y", "y2"):  # only the colours differ from one k to another
        branches[name] = narrator.pooled((tree.pipeline, tree.method, name), cast(Sequence[float], branches[name]))
    layers = [
        charts.layer(_BRANCH, branches, color=colour, **starts, **ends),
        charts.layer(_LEAF, leaves, color=colour, **starts),
    ]
    cut = _cut(tree, candidate.k)
    if cut is not None:
        layers.append(charts.guide(up, cut))
    if sideways:
        return charts.with_traits(charts.panel(layers, pitch * count), rows=True)
    return charts.with_traits(charts.drawing(layers, 780, 280, least=640), rows=True)


def _dendrogram(narrator: Narrator, candidate: CandidateRecord, tree: TreeRecord, names: list[str]) -> Figure:
    notes = []
    cut = _cut(tree, candidate.k)
    if cut is not None:
        notes.append(narrator.text("tree_cut", height=number(cut).text, k=candidate.k))
    if tree.cophenetic_correlation is not None:
        notes.append(narrator.text("tree_cophenetic", r=tree.cophenetic_correlation))
    if not _is_whole(tree):
        notes.append(narrator.text("tree_top", count=len(names)))
    return Figure(
        key="dendrogram",
        title=narrator.text("tree_title"),
        note=narrator.sentences(*notes),
        panels=[_chart(narrator, candidate, tree, names)],
        legend=narrator.legend(candidate),
    )


def _schedule(narrator: Narrator, tree: TreeRecord, names: list[str]) -> Table:
    count = len(tree.merges)
    stages_not_stored = narrator.results.dataset.rows_used - 1 - count

    def name_of(node: int) -> str:
        return names[-node - 1] if node < 0 else narrator.text("of_stage", stage=stages_not_stored + node)

    rows: list[Row] = [
        [
            number(stages_not_stored + i + 1),
            *map(name_of, tree.merges[i]),
            number(tree.heights[i]),
            number(tree.sizes[i]),
            number(count - i),
        ]
        for i in range(count)[-_LAST_MERGES:]
    ]
    return Table(
        key="merges",
        title=narrator.text("merges_title"),
        head=narrator.texts("stage", "joins", "joins_with", "height", "rows", "clusters_left"),
        rows=rows,
        note=narrator.text("merges_note", count=len(rows)),
        folded=True,
    )


def blocks(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Block]:
    for tree, ids in zip(narrator.results.trees, narrator.details.leaf_ids, strict=True):
        if tree.pipeline == candidate.pipeline and tree.method == candidate.method and tree.merges:
            names = [
                name if size == 1 else f"{name} +{size - 1}" for name, size in zip(ids, tree.leaf_sizes, strict=True)
            ]
            yield _dendrogram(narrator, candidate, tree, names)
            yield _schedule(narrator, tree, names)
