"""A candidate's clusters in brief: their sizes, their quality and a few of their rows."""

from collections.abc import Iterator

import numpy as np

from ksweep.report import charts
from ksweep.report.blocks import Block, Chart, Figure, Points, Row, Table, Text, number
from ksweep.report.narrator import Narrator
from ksweep.report.parts.findings import about_another
from ksweep.result.names import given_names, ruled_by
from ksweep.result.schema.results import CandidateRecord
from ksweep.spec.writing import scalar

_EXAMPLES = 3
"""How many typical rows, and how many borderline rows, are named for a cluster."""


def opening(narrator: Narrator, candidate: CandidateRecord) -> Text:
    """Which candidate is on show, and how it scores."""
    sentences = [narrator.text("shown", label=narrator.label(candidate))]
    distance = narrator.term("distance", candidate.distance)
    for name in ("silhouette", "r2"):
        if candidate.scores.get(name) is not None:
            value = narrator.score(candidate, name).text
            sentences.append(narrator.text(f"shown_{name}", value=value, distance=distance))
    if not candidate.sound:
        sentences.append(narrator.text("shown_unsound"))
    return Text(narrator.sentences(*sentences))


def choose_lines(narrator: Narrator, candidate: CandidateRecord) -> str:
    """What a spec must say to make this candidate the answer."""
    has_variants = any(
        method.startswith((f"{candidate.method}(", f"{candidate.method}#")) for method in narrator.methods
    )
    method = f"{candidate.method}()" if has_variants and candidate.method == candidate.algorithm else candidate.method
    keys = [f"pipeline: {scalar(candidate.pipeline)}", f"algorithm: {scalar(method)}"]
    if candidate.was_given_k:
        keys.append(f"k: {candidate.k}")
    return f"choose: {{{', '.join(keys)}}}"


def if_not_chosen(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Block]:
    """Its warnings, and how to adopt it. The first screen has those of the chosen one."""
    if candidate is narrator.chosen:
        return
    warnings = [narrator.text("shown_flawed", flaw=narrator.text(f"flaw_{flaw}")) for flaw in candidate.flaws]
    warnings += narrator.messages(about_another(narrator, candidate))
    if ruled_by(narrator.files, candidate):
        warnings.append(narrator.text("shown_names_unchecked"))
    if warnings:
        yield Points(narrator.text("shown_warnings"), warnings, warning=True)
    yield Text(narrator.text("shown_adopt"), "note")
    yield Text(choose_lines(narrator, candidate), "code")


def _naming_note(narrator: Narrator, candidate: CandidateRecord) -> str:
    column = ruled_by(narrator.files, candidate)
    default = "members" if narrator.results.dataset.matrix else "traits"
    if column:
        return narrator.text("named_by_rule", column=narrator.labels.of(column))
    return "" if given_names(narrator.files, candidate) else narrator.text(f"named_by_{default}")


def _size_bars(narrator: Narrator, candidate: CandidateRecord) -> Chart:
    """Each name stands above its bar, so that both have the whole width of a phone."""
    total = narrator.results.dataset.rows_used
    data: charts.Columns = {
        "cluster": range(1, candidate.k + 1),
        "size": candidate.sizes,
        "name": narrator.titles(candidate)[1:],
        "count": [f"{size:,}  ({size / total:.1%})" for size in candidate.sizes],
    }
    x = charts.bare("size", 0, 1.4 * max(candidate.sizes))
    y = charts.bare("cluster", candidate.k + 0.3, 0.3)
    bar = {"type": "bar", "orient": "horizontal", "height": 14}
    name = {"type": "text", "align": "left", "x": 0, "dy": -15, "fontSize": 12, "limit": {"expr": "width"}}
    layers = [
        charts.layer(bar, data, x=x, y=y, color=charts.by_cluster(narrator.palette(candidate))),
        charts.layer(name, data, y=y, text={"field": "name"}),
        charts.layer({"type": "text", "align": "left", "dx": 5}, data, x=x, y=y, text={"field": "count"}),
    ]
    return charts.panel(layers, 38 * candidate.k)


def sizes(narrator: Narrator, candidate: CandidateRecord) -> Figure:
    total = narrator.results.dataset.rows_used
    largest = max(candidate.sizes)
    chart = _size_bars(narrator, candidate)
    note = narrator.sentences(
        narrator.text("sizes_note", most=largest / total, least=min(candidate.sizes) / total)
        if candidate.k > 1
        else "",
        narrator.text("sizes_noise", count=candidate.noise, share=candidate.noise_share) if candidate.noise else "",
        _naming_note(narrator, candidate),
    )
    return Figure(key="sizes", title=narrator.text("sizes_title"), note=note, panels=[chart])


def _borderline(narrator: Narrator, candidate: CandidateRecord) -> list[list[int]]:
    """For each cluster, its rows of the lowest silhouette width, other than the typical ones."""
    details = narrator.details_of(candidate)
    widths = np.array(details.silhouettes, dtype=float)
    rising = np.argsort(widths, kind="stable")[: np.count_nonzero(~np.isnan(widths))]
    labels = np.array(details.labels)[rising]
    borderline = []
    for label, typical in enumerate(details.typical, 1):
        lowest = rising[labels == label][: _EXAMPLES + len(typical)].tolist()
        borderline.append([row for row in lowest if row not in typical][:_EXAMPLES])
    return borderline


def _named(narrator: Narrator, rows: list[int]) -> str:
    return narrator.listing([narrator.ids[row] for row in rows], _EXAMPLES)


def at_a_glance(narrator: Narrator, candidate: CandidateRecord) -> Table:
    """A row for each cluster."""
    details = narrator.details_of(candidate)
    columns: dict[str, Row] = {
        "cluster": narrator.clusters(candidate),
        "rows": [number(size) for size in candidate.sizes],
    }
    if candidate.cluster_silhouettes:
        columns["score_silhouette"] = [number(width, 3) for width in candidate.cluster_silhouettes]
    if candidate.stability:
        columns["jaccard"] = [number(index, 2) for index in candidate.stability.jaccard]
    if candidate.medoids is not None:
        columns["medoid"] = candidate.medoids
    columns["typical"] = [_named(narrator, rows) for rows in details.typical]
    if details.silhouettes:
        columns["borderline"] = [_named(narrator, rows) for rows in _borderline(narrator, candidate)]
    return Table(
        key="clusters",
        title=narrator.text("glance_title"),
        head=narrator.texts(*columns),
        rows=list(zip(*columns.values(), strict=True)),
        note=narrator.sentences(narrator.text("glance_note"), narrator.sample_note()),
    )
