"""The one rule that recommends a candidate. It is a pure function from frozen numbers to a decision."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from ksweep_steps.verdict.thresholds import DIFFERENT_ANSWERS

CONSENSUS_WEIGHT = 0.5
_NO_GAIN = 0.1
"""Halving a Gaussian gains -0.19 and halving an even spread gains 0, while two groups with a valley gain more."""
_HARDLY_THINNER = 0.8
_ROWS_FOR_VALLEY = 300
"""In fewer rows, a shallow valley between two groups may not show."""
_SHORTLIST = 3


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """A candidate as the rule and its reasons see it."""

    name: str
    pipeline: str
    k: int
    rows: int
    fitted: bool = True
    """False for labels that were handed in."""
    sound: bool = True
    distinctness: float
    balance: float = 1
    consensus: float | None = None
    """None where no other candidate has its number of clusters."""
    gain: float = 0
    """Its distinctness before the charge for its centres."""
    gives_segments: bool = True
    """Whether its clusters would serve as the segments of a continuum."""
    separation: float = 0
    worst_border: float = 0
    """Its highest border ratio: near 0 at a gap, and from 1 where a border cuts through a group."""
    follows_gaps: bool = False
    """Whether all its borders run where the rows thin out, in few enough columns for that to show a shape."""
    distinctness_by_space: Mapping[str, float] = field(default_factory=dict)
    """What `distinctness` is the mean of, by the first pipeline that has those columns."""

    @property
    def merit(self) -> float:
        """Rounded, so that rounding error breaks no tie."""
        return round(self.distinctness + self.balance + CONSENSUS_WEIGHT * (self.consensus or 0), 10)

    @property
    def divides_a_continuum(self) -> bool:
        """Whether its borders lie where the rows do not thin out."""
        evenly_spread = self.gain < _NO_GAIN and self.worst_border > _HARDLY_THINNER and self.rows >= _ROWS_FOR_VALLEY
        return (self.gain < -_NO_GAIN or evenly_spread) and not self.follows_gaps

    def merit_in(self, space: str) -> float:
        """Its merit if it were measured in this space alone."""
        return self.merit - self.distinctness + self.distinctness_by_space[space]


class Measure(Enum):
    """What put the winner first."""

    MERIT = "merit"
    GAPS = "gaps"
    SEGMENTS = "segments"


@dataclass(frozen=True)
class Decision:
    order: tuple[Entrant, ...]
    """The winner, then the others by merit."""
    measure: Measure

    @property
    def winner(self) -> Entrant:
        return self.order[0]

    @property
    def rivals(self) -> list[Entrant]:
        """The sound ones that were fitted, the best first."""
        return [entrant for entrant in self.order[1:] if entrant.sound and entrant.fitted]


def _winner(leader: Entrant, rivals: list[Entrant]) -> tuple[Entrant, Measure]:
    along_gaps = [rival for rival in rivals if rival.follows_gaps and rival.separation > max(leader.separation, 0)]
    cuts_a_group = leader.worst_border >= 1 or leader.separation < 0
    if cuts_a_group and along_gaps:
        return max(along_gaps, key=lambda rival: rival.separation), Measure.GAPS
    segments = [entrant for entrant in (leader, *rivals) if entrant.k > 2 and entrant.gives_segments]
    if leader.divides_a_continuum and segments and segments[0] is not leader:
        return segments[0], Measure.SEGMENTS
    return leader, Measure.MERIT


def decide(entrants: Sequence[Entrant]) -> Decision:
    """The sound entrant with the highest merit leads, and the given order breaks ties.

    If it cuts through a group, one that follows the gaps takes its place. If it only divides a continuum, the best
    division into three or more segments does.
    """
    ranked = sorted(entrants, key=lambda entrant: (entrant.fitted, entrant.sound, entrant.merit), reverse=True)
    by_merit = Decision(tuple(ranked), Measure.MERIT)
    winner, measure = _winner(by_merit.winner, by_merit.rivals)
    return Decision((winner, *(entrant for entrant in ranked if entrant is not winner)), measure)


def shortlist(decision: Decision, agreement: Callable[[Entrant, Entrant], float]) -> list[Entrant]:
    """The winner, the best coarser answer and the best finer one, in the decision's order.

    Each differs from the others in k and in who is with whom. Where one side has none, the other gives two.
    """
    listed = [decision.winner]

    def is_new(rival: Entrant) -> bool:
        return all(rival.k != other.k and agreement(rival, other) < DIFFERENT_ANSWERS for other in listed)

    coarser = [rival for rival in decision.rivals if rival.k < decision.winner.k]
    finer = [rival for rival in decision.rivals if rival.k > decision.winner.k]
    for rivals in (coarser, finer, decision.rivals):
        best = next(filter(is_new, rivals), None) if len(listed) < _SHORTLIST else None
        if best:
            listed.append(best)
    return sorted(listed, key=decision.order.index)
