"""The rule applied to a study's candidates: the winner, the best of each pipeline, and the shortlist."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ksweep_steps.candidate import Candidate, Finalist
from ksweep_steps.message import Message
from ksweep_steps.verdict import reasons
from ksweep_steps.verdict.rule import Decision, Entrant, decide, shortlist

MOST_WEIGHED = 8
"""The most pipelines that get evidence, whose cost grows with their square."""
_FINALISTS = 6


@dataclass(frozen=True, eq=False, kw_only=True)
class Contest:
    decision: Decision
    candidates: Mapping[str, Candidate]
    """By name, in the spec's order."""
    ranking: list[Candidate]
    """The best of each pipeline that gets evidence, the winner first."""
    shortlist: list[Candidate]

    @property
    def winner(self) -> Candidate:
        return self.ranking[0]

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Each candidate's place, from 1, by name."""
        return {entrant.name: rank for rank, entrant in enumerate(self.decision.order, 1)}

    def reasons(self, evidence: Mapping[Candidate, Finalist], *, asked_for: bool = False) -> list[Message]:
        """Why the winner won. `evidence` must hold it. `asked_for` tells that the user has narrowed the field."""

        def agreement(name: str) -> float:
            return self.winner.agreement(self.candidates[name])

        winner = self.decision.winner
        is_excused = asked_for and not winner.sound
        return [
            *([reasons.of_asked_for(winner)] if is_excused else reasons.of_winner(self.decision, agreement)),
            *reasons.of_pipelines(self.decision, [leader.name for leader in self.ranking], agreement),
            *reasons.of_stability(evidence[self.winner].stability),
        ]


def best_of_each(
    decision: Decision, candidates: Mapping[str, Candidate], group_of: Callable[[Candidate], Hashable]
) -> list[Candidate]:
    """The rule's pick within each group, the winner first and then by merit."""
    groups: dict[Hashable, list[Entrant]] = {}
    for entrant in decision.order:
        groups.setdefault(group_of(candidates[entrant.name]), []).append(entrant)
    _, *others = groups.values()
    picked = {decision.winner.name, *(decide(group).winner.name for group in others)}
    return [candidates[entrant.name] for entrant in decision.order if entrant.name in picked]


def contest(candidates: Sequence[Candidate], entrants: Mapping[Candidate, Entrant]) -> Contest:
    by_name = {candidate.name: candidate for candidate in candidates}
    decision = decide([entrants[candidate] for candidate in candidates])
    listed = shortlist(decision, lambda a, b: by_name[a.name].agreement(by_name[b.name]))
    return Contest(
        decision=decision,
        candidates=by_name,
        ranking=best_of_each(decision, by_name, lambda candidate: candidate.pipeline)[:MOST_WEIGHED],
        shortlist=[by_name[entrant.name] for entrant in listed],
    )


def pick_finalists(best: Contest, chosen: Contest) -> set[Candidate]:
    """The shortlist, the pipelines' best with and without `choose`, and given labels.

    While there is room, the best of the other algorithms join them.
    """
    finalists = {*best.shortlist, *best.ranking, *chosen.ranking}
    sound = {entrant.name for entrant in chosen.decision.rivals}
    by_method = best_of_each(
        chosen.decision, chosen.candidates, lambda candidate: (candidate.pipeline, candidate.method)
    )
    for candidate in by_method:
        has_room = len(finalists) < _FINALISTS and candidate.name in sound
        if has_room or not candidate.algorithm.fitted:
            finalists.add(candidate)
    return finalists
