"""The one rule that recommends a candidate. It is a pure function from frozen numbers to a decision.

1. A candidate with a flaw is set aside while there is another.
2. The k whose three best candidates have the most merit and stability wins.
3. At that k, the plainest method among near equals wins.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from ksweep_steps.verdict.thresholds import DOUBTFUL, STABLE


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The constants of the rule. `benchmarks/verdict.py` cross-validates the three weights."""

    balance: float = 0.5
    separation: float = 0.2
    stability: float = 0.5
    """The weights of these three, beside a weight of 1 for distinctness."""
    backers: int = 3
    """A k is judged by so many of its best candidates, so that one lucky fit does not decide."""
    reach: float = 0.3
    """A candidate this far behind the leader no longer backs its k."""
    near: float = 0.02
    """Candidates this close are near equals."""
    toss_up: float = 0.05
    """Different answers this close are said to be equally good."""
    sizeable: float = 0.05
    """The least share of the rows in a segment, or in one arm of a shape."""
    clear_loss: float = -0.1
    """A gain below this shows a continuum in any table. Halving one Gaussian gives -0.19."""
    slight_gain: float = 0.15
    many_rows: int = 500
    """From so many rows a slight gain shows one too. In fewer, a shallow valley between two groups may not be seen."""


RULE = Rule()
_PLAINEST = ("kmeans", "kmedoids", "latent_class", "hierarchical", "gmm")
"""By how easily their clusters are explained, and applied to new rows. Any other algorithm comes after."""


class Flaw(StrEnum):
    COLLAPSED = "collapsed"
    UNSTABLE = "unstable"
    MISPLACED = "misplaced"
    """Its silhouette is negative."""
    ONE_COLUMN = "one_column"
    OUTLIERS = "outliers"
    """One of its clusters is only a few odd rows."""
    HALVES = "halves"
    """It cuts a continuum in two."""
    SLIVER = "sliver"
    """It cuts a continuum, and one part is too small to use."""
    SHIFTING = "shifting"
    """It cuts a continuum at borders that move when the rows are resampled."""

    @property
    def is_grave(self) -> bool:
        """Whether the clusters cannot be trusted. The other flaws only make them less useful."""
        return self not in (Flaw.OUTLIERS, Flaw.HALVES, Flaw.SLIVER, Flaw.SHIFTING)


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """A candidate as the rule and its reasons see it."""

    name: str
    pipeline: str
    algorithm: str = "kmeans"
    k: int
    rows: int
    fitted: bool = True
    """False for labels that were handed in."""
    sound: bool = True
    is_reduced: bool = False
    """Whether it clusters components, and not the user's own columns."""
    is_one_column: bool = False
    """Whether one column outweighs the others in its space."""
    has_collapsed: bool = False
    isolates_outliers: bool = False
    distinctness: float | None
    """None where there is nothing to measure."""
    gain: float = 0
    """Its distinctness before the charge for its centres."""
    balance: float = 1
    smallest_share: float = 0.5
    silhouette: float = 0
    separation: float = 0
    """Above 0 only as far as its gaps remain when tied values are blurred."""
    has_gaps: bool = False
    """Whether all its borders run where the rows thin out."""
    stability: float | None = None
    """That of its weakest cluster. Until it is resampled, it has the benefit of the doubt."""
    rule: Rule = RULE

    @property
    def is_shape(self) -> bool:
        """Whether its clusters are rings, spirals or the like, which scores for round groups misjudge."""
        return self.has_gaps and (self.distinctness or 0) < 0 and self.smallest_share >= self.rule.sizeable

    @property
    def divides_a_continuum(self) -> bool:
        needed = self.rule.slight_gain if self.rows >= self.rule.many_rows else self.rule.clear_loss
        return self.gain < needed and not self.has_gaps

    @property
    def flaws(self) -> list[Flaw]:
        stability = 1 if self.stability is None else self.stability
        applies = {
            Flaw.COLLAPSED: self.has_collapsed,
            Flaw.UNSTABLE: stability < DOUBTFUL,
            Flaw.MISPLACED: self.silhouette < 0 and not self.is_shape,
            Flaw.ONE_COLUMN: self.is_one_column,
            Flaw.OUTLIERS: self.isolates_outliers,
            Flaw.HALVES: self.divides_a_continuum and self.k == 2,
            Flaw.SLIVER: self.divides_a_continuum and self.smallest_share < self.rule.sizeable,
            Flaw.SHIFTING: self.divides_a_continuum and stability < STABLE,
        }
        return [flaw for flaw in Flaw if applies[flaw]]

    @property
    def grave_flaws(self) -> list[Flaw]:
        return [flaw for flaw in self.flaws if flaw.is_grave]

    @property
    def standing(self) -> tuple[bool, bool, int, bool]:
        """Only those with the highest standing compete."""
        return self.fitted, self.sound, -len(self.grave_flaws), self.flaws == self.grave_flaws

    @property
    def merit(self) -> float:
        """Rounded, so that rounding error breaks no tie."""
        distinctness = 0 if self.is_shape else self.distinctness or 0
        return round(distinctness + self.rule.balance * self.balance + self.rule.separation * self.separation, 10)

    @property
    def score(self) -> float:
        """Its merit, less a charge for each point of stability that it lacks."""
        lacking = 0 if self.stability is None else 1 - self.stability
        return round(self.merit - self.rule.stability * lacking, 10)

    @property
    def intricacy(self) -> tuple[int, bool]:
        return (*_PLAINEST, self.algorithm).index(self.algorithm), self.is_reduced


@dataclass(frozen=True, kw_only=True)
class Decision:
    winner: Assessment
    field: list[Assessment]
    """Those that competed, by falling score."""
    backers: list[Assessment]
    """The best at the winner's k."""
    support: dict[int, float]
    """For each k, by how much its backers are within reach of the leader, on average."""
    order: list[Assessment]
    """All: the winner, and then by standing and merit."""

    @property
    def rests_on(self) -> list[Assessment]:
        """Those whose stability could change the decision. Any other can only fall further behind."""
        return list(dict.fromkeys([self.field[0], *self.backers, self.winner]))

    @property
    def rivals(self) -> list[Assessment]:
        """The sound ones that were fitted, the best first."""
        return [assessment for assessment in self.order[1:] if assessment.sound and assessment.fitted]

    @property
    def close_rivals(self) -> list[Assessment]:
        """Those that score as well as the best at the winner's k, and the best at any k that has as much support."""
        winner = self.winner
        margin = winner.rule.toss_up
        best_by_k = {assessment.k: assessment for assessment in reversed(self.field)}

        def is_close(rival: Assessment) -> bool:
            scores_as_well = rival.score > self.backers[0].score - margin
            if rival.k == winner.k:
                return scores_as_well and not (winner.divides_a_continuum and rival.intricacy > winner.intricacy)
            has_support = self.support[rival.k] > self.support[winner.k] - margin
            return scores_as_well or (has_support and best_by_k[rival.k] is rival)

        return [rival for rival in self.field if rival is not winner and is_close(rival)]


def _plainest(at_k: list[Assessment]) -> Assessment:
    """A continuum has no true borders to find, so there all its divisions are near equals."""
    best = at_k[0]

    def is_near_equal(assessment: Assessment) -> bool:
        both_arbitrary = best.divides_a_continuum and assessment.divides_a_continuum
        return both_arbitrary or assessment.score >= best.score - best.rule.near

    return min(filter(is_near_equal, at_k), key=lambda assessment: assessment.intricacy)


def by_merit(assessments: Iterable[Assessment]) -> list[Assessment]:
    """The highest standing first. Ties go to the smaller k and then by name, so the given order does not matter."""
    by_name = sorted(assessments, key=lambda assessment: (assessment.k, assessment.name))
    return sorted(by_name, key=lambda assessment: (assessment.standing, assessment.merit), reverse=True)


def decide(assessments: Iterable[Assessment]) -> Decision:
    ranked = by_merit(assessments)
    competing = [assessment for assessment in ranked if assessment.standing == ranked[0].standing]
    field = sorted(competing, key=lambda assessment: assessment.score, reverse=True)

    rule = field[0].rule
    floor = field[0].score - rule.reach
    by_k = defaultdict(list)
    for assessment in field:
        by_k[assessment.k].append(assessment)
    backers = {
        k: [assessment for assessment in at_k[: rule.backers] if assessment.score > floor] for k, at_k in by_k.items()
    }
    support = {k: sum(assessment.score - floor for assessment in own) / rule.backers for k, own in backers.items()}
    k = max(support, key=support.__getitem__)

    winner = _plainest(by_k[k])
    order = [winner, *(assessment for assessment in ranked if assessment is not winner)]
    return Decision(winner=winner, field=field, backers=backers[k], support=support, order=order)
