"""How scores are laid out, as their declarations ask. A user's own algorithm may give one that is not declared."""

from ksweep.report.blocks import Cell
from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.scores.registry import SCORES


def main_scores() -> list[str]:
    """The names of those that get the first table, in its order."""
    places = {name: score.headline for name, score in SCORES.items() if score.headline is not None}
    return sorted(places, key=lambda name: places[name])


def score_cell(narrator: Narrator, candidate: CandidateRecord, name: str) -> Cell:
    """With the decimals that the score declares, or else as many as its size calls for."""
    places = SCORES[name].decimals if name in SCORES else None
    return narrator.score(candidate, name, places)
