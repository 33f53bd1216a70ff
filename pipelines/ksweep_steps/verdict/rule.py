"""The one rule that recommends a candidate. It is a pure function from frozen numbers to a decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """A candidate as the rule and its reasons see it."""

    name: str
    pipeline: str
    k: int
    fitted: bool = True
    """False for labels that were handed in."""
    sound: bool = True
    real_clusters: int
    merit: float
    """The silhouette with noise and outlier clusters counted as 0."""
    silhouette: float
    separation: float = 0
    thin_borders: int = 0
    """How many of its clusters have them."""
    cuts_a_group: bool = False
    """Whether some border is no thinner than the middle of the clusters beside it."""
    distances: tuple[str, ...] = ("euclidean",)
    """Those over which its figures are means."""
    merit_by_space: Mapping[str, float] = field(default_factory=dict)


class Measure(Enum):
    """What put the winner first."""

    SILHOUETTE = "silhouette"
    SEPARATION = "separation"


@dataclass(frozen=True)
class Decision:
    order: tuple[Entrant, ...]
    measure: Measure

    @property
    def winner(self) -> Entrant:
        return self.order[0]

    @property
    def rivals(self) -> list[Entrant]:
        """The sound ones, the best first."""
        return [entrant for entrant in self.order[1:] if entrant.sound]


def decide(entrants: Sequence[Entrant]) -> Decision:
    """The sound entrant with the highest silhouette leads, and the given order breaks ties.

    The one with the thinnest borders takes its place if it finds more clusters, or if the leader cuts through a group.
    """
    ranked = sorted(entrants, key=lambda entrant: (entrant.fitted, entrant.sound, entrant.merit), reverse=True)
    leader = ranked[0]
    challengers = [entrant for entrant in ranked[1:] if entrant.sound and entrant.fitted]
    thinnest = max([leader, *challengers], key=lambda entrant: entrant.separation)
    overtakes = thinnest.real_clusters > leader.real_clusters or leader.cuts_a_group
    winner = thinnest if overtakes else leader
    order = (winner, *(entrant for entrant in ranked if entrant is not winner))
    return Decision(order, Measure.SEPARATION if winner.merit < leader.merit else Measure.SILHOUETTE)
