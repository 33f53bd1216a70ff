"""The rule applied to a study: first within each pipeline, then between the pipelines' leaders."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

from ksweep_steps.candidate import Candidate, Finalist
from ksweep_steps.message import Message
from ksweep_steps.verdict import reasons
from ksweep_steps.verdict.entrants import across_spaces, in_own_space, is_sound
from ksweep_steps.verdict.rule import Decision, decide

_FINALISTS = 6


@dataclass(frozen=True, eq=False)
class Contest:
    ranking: list[Candidate]
    """The best of each pipeline, the winner first."""
    reasons: list[Message]

    @property
    def winner(self) -> Candidate:
        return self.ranking[0]


def _in_order(decision: Decision, candidates: Sequence[Candidate]) -> list[Candidate]:
    by_name = {candidate.name: candidate for candidate in candidates}
    return [by_name[entrant.name] for entrant in decision.order]


def _in_own_spaces(candidates: Sequence[Candidate]) -> Decision:
    return decide([in_own_space(candidate) for candidate in candidates])


def _leaders_by(candidates: Sequence[Candidate], group_of: Callable[[Candidate], Hashable]) -> list[Candidate]:
    groups: dict[Hashable, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(group_of(candidate), []).append(candidate)
    return [_in_order(_in_own_spaces(group), group)[0] for group in groups.values()]


def leaders(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best of each pipeline in its own space, in the spec's order."""
    return _leaders_by(candidates, lambda candidate: candidate.pipeline)


def _across_spaces(candidates: Sequence[Candidate], evidence: Mapping[Candidate, Finalist]) -> Decision:
    return decide([across_spaces(candidate, evidence[candidate].by_space) for candidate in candidates])


def standings(evidence: Mapping[Candidate, Finalist]) -> list[Candidate]:
    """These candidates, the best first, by their means over the spaces in which they have been scored."""
    return _in_order(_across_spaces(list(evidence), evidence), list(evidence))


def pick_finalists(candidates: Sequence[Candidate], choosable: Sequence[Candidate]) -> set[Candidate]:
    """Each pipeline's best, free and within `choose`; given labels; and other algorithms' best while there is room."""
    finalists = {*leaders(choosable), *leaders(candidates)}
    by_method = _leaders_by(choosable, lambda candidate: (candidate.pipeline, candidate.method))
    for candidate in _in_order(_in_own_spaces(by_method), by_method):
        has_room = len(finalists) < _FINALISTS and is_sound(candidate)
        if has_room or not candidate.algorithm.fitted:
            finalists.add(candidate)
    return finalists


def contest(candidates: Sequence[Candidate], evidence: Mapping[Candidate, Finalist]) -> Contest:
    """`evidence` must hold each pipeline's leader."""
    best_of_each = leaders(candidates)
    final = _across_spaces(best_of_each, evidence)
    ranking = _in_order(final, best_of_each)
    winner = ranking[0]
    same_pipeline = [candidate for candidate in candidates if candidate.pipeline == winner.pipeline]
    agreement = {rival.name: winner.agreement(rival) for rival in [*same_pipeline, *ranking[1:]]}
    why = [
        *reasons.within_pipeline(_in_own_spaces(same_pipeline), agreement),
        *reasons.between_pipelines(final, agreement),
        *reasons.of_stability(evidence[winner].stability),
    ]
    return Contest(ranking, why)
