"""Which rows are in which cluster."""

from collections.abc import Iterator, Sequence

from ksweep.report.blocks import Members, Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.sections.clusters import layout
from ksweep.result.schema.results import CandidateRecord

_MOST_LISTED_COLUMNS = 40


def by_cluster(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Table]:
    """The ids in each cluster, if the table is small enough to name them all."""
    if len(narrator.ids) > layout.MOST_NAMED_ROWS or narrator.details.rows.sampled:
        return
    labels = narrator.details_of(candidate).labels
    rows: list[Row] = []
    for cluster in narrator.labels_in_use(candidate):
        ids = [name for name, label in zip(narrator.ids, labels, strict=True) if label == cluster]
        rows.append([narrator.cluster(candidate, cluster), number(len(ids)), narrator.listing(ids, len(ids))])
    head = narrator.texts("cluster", "rows", "members")
    yield Table(key="members", title=narrator.text("members_title"), head=head, rows=rows, folded=True)


def _row_figures(narrator: Narrator, candidate: CandidateRecord) -> dict[str, Sequence[float | None]]:
    """What the candidate tells of each row besides its cluster, by title."""
    details = narrator.details_of(candidate)
    figures: dict[str, Sequence[float | None]] = {}
    if details.silhouettes:
        figures[narrator.text("score_silhouette")] = details.silhouettes
    if details.stability:
        figures[narrator.text("row_stability")] = details.stability
    for cluster, memberships in enumerate(zip(*details.memberships or [], strict=True), 1):
        figures[narrator.text("membership", cluster=cluster)] = memberships
    return figures


def by_row(narrator: Narrator, candidate: CandidateRecord) -> Members:
    """The page's searchable list."""
    head = [narrator.details.dataset.id_name, narrator.text("cluster")]
    columns = [narrator.pooled_ids(), narrator.pooled_labels(candidate)]
    for title, figures in _row_figures(narrator, candidate).items():
        head.append(title)
        columns.append(narrator.pooled((candidate.name, title), figures))
    for name, cells in list(narrator.details.rows.columns.items())[:_MOST_LISTED_COLUMNS]:
        head.append(name)
        columns.append(narrator.pooled(("column", name), cells))
    return Members(
        head=head,
        columns=columns,
        legend=[narrator.cluster(candidate, label) for label in narrator.labels_in_use(candidate)],
        note=narrator.sentences(narrator.text("list_note"), narrator.sample_note()),
    )
