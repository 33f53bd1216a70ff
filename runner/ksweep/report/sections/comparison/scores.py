"""How scores are laid out."""

from ksweep.report.blocks import Cell
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord

_PLACES = {"r2": 4, "semipartial_r2": 4, "silhouette": 3, "adjusted_rand": 3, "ami": 3, "ccc": 2, "separation": 2}


def main_scores() -> list[str]:
    """The names of those that get the first table, in its order."""
    return ["silhouette", "r2", "within_ss", "calinski_harabasz", "davies_bouldin"]


def score_cell(narrator: Narrator, candidate: CandidateRecord, name: str) -> Cell:
    """With the score's own decimals, or else as many as its size calls for."""
    return narrator.score(candidate, name, _PLACES.get(name))
