"""The named indices by cluster, with what a high value of each stands for."""

from collections.abc import Iterator

from ksweep.report.blocks import Row, Table, number
from ksweep.report.narrator import Narrator
from ksweep.report.sections.clusters import layout
from ksweep.result.schema.results import CandidateRecord

_CLEAR = 0.3
"""An indicator that correlates less than this with its index does not show the index's direction."""


def _meaning(narrator: Narrator, correlations: dict[str, float | None]) -> str:
    clear = {column: r for column, r in correlations.items() if r is not None and abs(r) >= _CLEAR}
    strongest_first = sorted(clear, key=lambda column: -abs(clear[column]))
    words = [narrator.text("trait_high" if clear[name] > 0 else "trait_low", column=name) for name in strongest_first]
    return narrator.text("comma").join(words) or "–"


def means(narrator: Narrator, candidate: CandidateRecord) -> Iterator[Table]:
    """Nothing unless the candidate's pipeline has a `composite` step."""
    directions = narrator.details.spaces[candidate.pipeline].indices
    rows: list[Row] = [
        [
            index,
            _meaning(narrator, directions[index]),
            *(number(mean, 3) for mean in profile.mean),
            number(profile.eta2, 3),
        ]
        for index, profile in narrator.details_of(candidate).indices.items()
    ]
    if rows:
        yield Table(
            key="index-means",
            title=narrator.text("index_profile_title"),
            head=[*narrator.texts("index", "index_meaning"), *layout.cluster_heads(narrator, candidate), "η²"],
            rows=rows,
        )
