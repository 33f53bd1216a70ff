"""A candidate's clusters in brief: their sizes, their quality and a few of their rows."""

from ksweep.report import charts
from ksweep.report.blocks import Figure, Row, Table, Text, number
from ksweep.report.narrator import Narrator
from ksweep.result.names import given_names, ruled_by
from ksweep.result.schema.results import CandidateRecord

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


def _naming_note(narrator: Narrator, candidate: CandidateRecord) -> str:
    column = ruled_by(narrator.files, candidate)
    default = "members" if narrator.results.dataset.matrix else "traits"
    if column:
        return narrator.text("named_by_rule", column=column)
    return "" if given_names(narrator.files, candidate) else narrator.text(f"named_by_{default}")


def sizes(narrator: Narrator, candidate: CandidateRecord) -> Figure:
    total = narrator.results.dataset.rows_used
    largest = max(candidate.sizes)
    titles = narrator.titles(candidate)
    texts = [f"{size:,}  ({size / total:.1%})" for size in candidate.sizes]
    colour = charts.by_cluster(candidate.k)
    layers = charts.bars(titles[1:], candidate.sizes, texts, end=1.3 * largest, colour=colour)
    chart = charts.panel(layers, 28 * candidate.k, least=charts.room_for(titles))
    note = narrator.sentences(
        narrator.text("sizes_note", most=largest / total, least=min(candidate.sizes) / total),
        narrator.text("sizes_noise", count=candidate.noise, share=candidate.noise_share) if candidate.noise else "",
        _naming_note(narrator, candidate),
    )
    return Figure(key="sizes", title=narrator.text("sizes_title"), note=note, panels=[chart])


def _borderline(narrator: Narrator, candidate: CandidateRecord) -> list[list[int]]:
    """For each cluster, its rows of the lowest silhouette width, other than the typical ones."""
    details = narrator.details_of(candidate)
    widths = {row: width for row, width in enumerate(details.silhouettes or []) if width is not None}
    borderline: list[list[int]] = [[] for _ in range(candidate.k)]
    for row in sorted(widths, key=lambda row: widths[row]):
        label = details.labels[row]
        if label and len(borderline[label - 1]) < _EXAMPLES and row not in details.typical[label - 1]:
            borderline[label - 1].append(row)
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
