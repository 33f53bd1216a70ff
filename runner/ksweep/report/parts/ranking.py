"""The rows in the order of a pipeline's overall score."""

from collections.abc import Iterator

from ksweep.report.analyses import lead_of
from ksweep.report.blocks import Row, Table, number
from ksweep.report.narrator import Narrator

_NAMED_LEADERS = 3
_MOST_LISTED = 40
_AT_EACH_END = 10
"""How many rows are shown from the top and from the bottom of a longer ranking."""


def blocks(narrator: Narrator, key: str, pipeline: str) -> Iterator[Table]:
    ranking = narrator.details.spaces[pipeline].ranking
    if ranking is None:
        return
    order = sorted(range(len(narrator.ids)), key=lambda row: ranking.rank[row])
    ends_only = len(order) > _MOST_LISTED
    shown = order[:_AT_EACH_END] + order[-_AT_EACH_END:] if ends_only else order
    rows: list[Row] = [
        [
            number(ranking.rank[row]),
            narrator.ids[row],
            number(ranking.score[row], 4),
        ]
        for row in shown
    ]
    head = [narrator.text("rank"), narrator.id_title(), narrator.text("overall_score")]
    for title, cells in lead_of(narrator).row_cells(narrator).items():
        head.append(title)
        rows = [[*own, cells[row]] for own, row in zip(rows, shown, strict=True)]
    note = narrator.sentences(
        narrator.text("ranking_note") if narrator.details.spaces[pipeline].components else "",
        narrator.text("ranking_ends") if ends_only else "",
        narrator.sample_note(),
    )
    yield Table(
        key=f"{key}-ranking",
        title=narrator.text("ranking_title", pipeline=pipeline),
        head=head,
        rows=rows,
        note=note,
    )


def leaders(narrator: Narrator, pipeline: str) -> str:
    """A sentence on the first and the last rows by the overall score, if all rows are at hand and have names."""
    order = narrator.details.spaces[pipeline].ranking
    has_names = narrator.has_named_rows and not narrator.details.rows.sampled
    if order is None or not has_names or len(narrator.ids) < 2 * _NAMED_LEADERS:
        return ""
    ids = [name for _, name in sorted(zip(order.rank, narrator.ids, strict=True))]
    return narrator.text("leaders", first=narrator.series(ids[:_NAMED_LEADERS]), last=ids[-1])
