"""The rule applied to a study's candidates: the winner, the best of each pipeline, and the shortlist."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ksweep_steps.candidate import Candidate, Finalist
from ksweep_steps.message import Message
from ksweep_steps.verdict import reasons
from ksweep_steps.verdict.race import Depth, Race
from ksweep_steps.verdict.rule import Assessment, Decision, Flaw, by_merit, decide
from ksweep_steps.verdict.thresholds import DIFFERENT_ANSWERS

MOST_WEIGHED = 8
"""The most pipelines that get evidence, whose cost grows with their square."""
_FINALISTS = 6
_SHORTLIST = 3
_MOST_TRIED = 6
"""For one place on the shortlist. In a continuum, dozens of finer divisions would all prove unstable."""

Agreement = Callable[[Assessment, Assessment], float]


@dataclass(frozen=True, eq=False, kw_only=True)
class Contest:
    decision: Decision
    candidates: Mapping[str, Candidate]
    """By name, in the spec's order."""
    leaders: list[Candidate]
    """The best of each pipeline, the winner first."""
    runner_up: Candidate | None
    """Another answer that is as good as the winner, if there is one."""

    @property
    def winner(self) -> Candidate:
        return self.leaders[0]

    @property
    def ranking(self) -> list[Candidate]:
        """The leaders that get evidence."""
        return self.leaders[:MOST_WEIGHED]

    def shortlist(self, race: Race) -> list[Candidate]:
        as_good = self.runner_up.name if self.runner_up else None
        listed = shortlist(self.decision, race, _agreement_among(self.candidates), as_good)
        return [self.candidates[assessment.name] for assessment in listed]

    def reasons(self, evidence: Mapping[Candidate, Finalist], *, asked_for: bool = False) -> list[Message]:
        """Why the winner won. `evidence` must hold it. `asked_for` tells that the user has narrowed the field."""

        def agreement(name: str) -> float:
            return self.winner.agreement(self.candidates[name])

        winner = self.decision.winner
        is_excused = asked_for and not winner.sound
        return [
            *([reasons.of_asked_for(winner)] if is_excused else reasons.of_winner(self.decision)),
            *([reasons.of_toss_up(self.runner_up)] if self.runner_up else []),
            *reasons.of_pipelines(self.decision, [leader.name for leader in self.ranking], agreement),
            *reasons.of_stability(evidence[self.winner].stability),
        ]


def _groups(decision: Decision, group_of: Callable[[Assessment], Hashable]) -> list[list[Assessment]]:
    """In the order of their best members, so the winner's is first."""
    groups: dict[Hashable, list[Assessment]] = {}
    for assessment in decision.order:
        groups.setdefault(group_of(assessment), []).append(assessment)
    return list(groups.values())


def _best_of_pipelines(decision: Decision, race: Race) -> list[Assessment]:
    """The rule's pick within each pipeline, the winner first. Those after MOST_WEIGHED are not resampled for it."""
    _, *others = _groups(decision, lambda assessment: assessment.pipeline)
    weighed = others[: MOST_WEIGHED - 1]
    raced = [race.settle([assessment.name for assessment in group], Depth.FINALIST).winner for group in weighed]
    return [decision.winner, *by_merit(raced), *(decide(group).winner for group in others[len(weighed) :])]


def runner_up(decision: Decision, race: Race, agreement: Agreement) -> Assessment | None:
    """A really different answer that is as good as the winner, even when it has been resampled too."""
    winner = decision.winner
    if not winner.sound or winner.grave_flaws:
        return None
    names = [assessment.name for assessment in decision.field]
    while True:
        rivals = decide([race.assessments[name] for name in names]).close_rivals
        different = (rival for rival in rivals if rival.k != winner.k or agreement(rival, winner) < DIFFERENT_ANSWERS)
        rival = next(different, None)
        if rival is None or not race.check([rival], Depth.FINALIST):
            return rival


def shortlist(decision: Decision, race: Race, agreement: Agreement, as_good: str | None = None) -> list[Assessment]:
    """The winner, the best coarser answer and the best finer one, in the decision's order.

    Each differs from the others in k and in who is with whom. Where one side has none, the other gives two. None has
    a grave flaw unless the winner has. `as_good`, the runner-up of a toss-up, is tried first, and then, in a
    continuum, the plainest methods.
    """
    winner = decision.winner
    listed = [winner]

    def is_new(rival: Assessment) -> bool:
        return all(rival.k != other.k and agreement(rival, other) < DIFFERENT_ANSWERS for other in listed)

    def is_fit(rival: Assessment) -> bool:
        return bool(winner.grave_flaws) or race.holds(rival)

    others = [rival for rival in decision.rivals if winner.grave_flaws or not rival.grave_flaws]
    if winner.divides_a_continuum:
        others.sort(key=lambda rival: (Flaw.SLIVER in rival.flaws, rival.intricacy))
    others.sort(key=lambda rival: rival.name != as_good)
    coarser = [rival for rival in others if rival.k < winner.k]
    finer = [rival for rival in others if rival.k > winner.k]
    for rivals in (coarser, finer, others):
        tried = islice(filter(is_new, rivals), _MOST_TRIED if len(listed) < _SHORTLIST else 0)
        best = next(filter(is_fit, tried), None)
        if best:
            listed.append(best)
    return sorted(listed, key=decision.order.index)


def _agreement_among(candidates: Mapping[str, Candidate]) -> Agreement:
    return lambda a, b: candidates[a.name].agreement(candidates[b.name])


def contest(candidates: Sequence[Candidate], race: Race) -> Contest:
    by_name = {candidate.name: candidate for candidate in candidates}
    decision = race.settle(by_name, Depth.WINNER)
    leaders = _best_of_pipelines(decision, race)
    rival = runner_up(decision, race, _agreement_among(by_name))
    return Contest(
        decision=decision,
        candidates=by_name,
        leaders=[by_name[assessment.name] for assessment in leaders],
        runner_up=by_name[rival.name] if rival else None,
    )


def pick_finalists(best: Contest, chosen: Contest, listed: Sequence[Candidate]) -> set[Candidate]:
    """The shortlist, the pipelines' best and the runner-up with and without `choose`, and given labels.

    While there is room, the best of the other algorithms join them.
    """
    finalists = {*listed, *best.ranking, *chosen.ranking, *filter(None, [best.runner_up, chosen.runner_up])}
    for group in _groups(
        chosen.decision, lambda assessment: (assessment.pipeline, chosen.candidates[assessment.name].method)
    ):
        assessment = decide(group).winner
        is_represented = any(chosen.candidates[other.name] in finalists for other in group)
        has_room = len(finalists) < _FINALISTS and assessment.sound and not is_represented
        if has_room or not assessment.fitted:
            finalists.add(chosen.candidates[assessment.name])
    return finalists
