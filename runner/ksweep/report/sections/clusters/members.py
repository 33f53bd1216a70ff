"""Which rows are in which cluster."""

from collections.abc import Iterator

from ksweep.report.blocks import Members, Pooled, Row, Table, number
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


def _row_figures(narrator: Narrator, candidate: CandidateRecord) -> dict[str, Pooled]:
    """What the candidate tells of each row besides its cluster, by title."""
    details = narrator.details_of(candidate)
    figures = {}
    if details.silhouettes:
        figures[narrator.text("score_silhouette")] = narrator.pooled_silhouettes(candidate)
    if details.stability:
        figures[narrator.text("row_stability")] = Pooled(details.stability)
    for cluster, memberships in enumerate(zip(*details.memberships or [], strict=True), 1):
        figures[narrator.text("membership", cluster=cluster)] = Pooled(memberships)
    return figures


def by_row(narrator: Narrator, candidate: CandidateRecord) -> Members:
    """The page's searchable list."""
    figures = _row_figures(narrator, candidate)
    rows = narrator.details.rows
    names = list(rows.columns)[:_MOST_LISTED_COLUMNS]
    sample = narrator.text("list_sample", shown=len(narrator.ids)) if rows.sampled else ""
    filled = {place: rows.filled[name] for place, name in enumerate(names, len(figures)) if name in rows.filled}
    return Members(
        head=[narrator.id_title(), narrator.text("cluster"), *figures, *names],
        columns=[*figures.values(), *(narrator.pooled(("column", name), rows.columns[name]) for name in names)],
        filled=filled,
        note=narrator.sentences(narrator.text("list_note"), narrator.text("list_filled") if filled else "", sample),
    )
