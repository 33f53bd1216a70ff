"""Which columns and rows the profiles show, and how they are headed."""

from ksweep.report.blocks import Cell
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.describe.profiles import WIDE

MOST_NAMED_ROWS = 500
"""A larger table's rows are not listed by cluster, nor drawn one by one beside the boxes."""
DESCRIBED = "†"
"""Marks a column that describes the clusters but was not clustered."""
_MOST_NAMED_HEADS = 5
_MOST_PROFILES = 3000
"""Columns times candidates."""
_ABRIDGED_COLUMNS = 16


def column_label(narrator: Narrator, candidate: CandidateRecord, name: str) -> str:
    pipeline = candidate.pipeline
    clustered = narrator.once(("clustered", pipeline), lambda: set(narrator.results.pipelines[pipeline].clustered))
    return name if name in clustered else f"{name} {DESCRIBED}"


def cluster_heads(narrator: Narrator, candidate: CandidateRecord) -> list[Cell]:
    """For a table with a column for each cluster. Many clusters have room for their numbers only."""
    clusters = narrator.clusters(candidate)
    if candidate.k <= _MOST_NAMED_HEADS:
        return clusters
    return [cluster._replace(text="") for cluster in clusters]


def is_abridged(narrator: Narrator, candidate: CandidateRecord) -> bool:
    """Whether its profiles show only a few columns. A wide table's, for every candidate, would swell the page."""
    results = narrator.results
    is_large = len(narrator.details_of(candidate).contrasts) * len(results.candidates) > _MOST_PROFILES
    return is_large and candidate.name not in (results.chosen, *results.evidence.finalists, *results.shown)


def most_telling(narrator: Narrator, candidate: CandidateRecord, most: int) -> list[str]:
    """The columns that differ most between clusters, first."""
    details = narrator.details_of(candidate)
    if is_abridged(narrator, candidate):
        most = min(most, _ABRIDGED_COLUMNS)
    return sorted(details.contrasts, key=lambda name: -(details.numeric[name].eta2 or 0))[:most]


def profiled(narrator: Narrator, candidate: CandidateRecord) -> list[str]:
    """The numeric columns with a profile: in the table's order or, if some are left out, the most telling first."""
    columns = list(narrator.details_of(candidate).contrasts)
    is_cut = len(narrator.details.distributions) > WIDE or is_abridged(narrator, candidate)
    return most_telling(narrator, candidate, len(columns)) if is_cut else columns


def most_telling_note(narrator: Narrator, shown: int) -> str:
    """A sentence if some columns are not shown, else nothing."""
    total = len(narrator.details.distributions)
    return narrator.text("most_telling", shown=shown, total=total) if shown < total else ""
