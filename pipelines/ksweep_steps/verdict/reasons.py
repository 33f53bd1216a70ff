"""A decision in words. Nothing here decides anything again."""

from collections.abc import Callable, Collection, Iterator, Mapping

import numpy as np

from ksweep_steps.candidate import Candidate
from ksweep_steps.evidence.stability import Stability
from ksweep_steps.message import Message, say
from ksweep_steps.verdict.rule import Assessment, Decision
from ksweep_steps.verdict.thresholds import LEVEL, SAME_PARTITION, STABLE

Agreement = Callable[[str], float]
"""The winner's adjusted Rand index with a rival, given its name."""


def _ground(decision: Decision) -> Message:
    winner = decision.winner
    if winner.grave_flaws:
        return say(f"why_flawed_{winner.grave_flaws[0]}")
    if not decision.rivals:
        return say("why_sole")
    if winner.is_shape:
        return say("why_shape", k=winner.k)
    if winner.divides_a_continuum and not winner.flaws:
        return say("why_segmented", k=winner.k)
    return say("why_backed", k=winner.k, count=len(decision.rivals) + 1)


def of_winner(decision: Decision) -> Iterator[Message]:
    """Why the winner leads all the other candidates."""
    winner = decision.winner
    if not winner.sound:
        yield say("why_unsound", name=winner.name)
        return
    yield _ground(decision)
    set_aside = [rival for rival in decision.rivals if rival.standing < winner.standing and rival.merit > winner.merit]
    if set_aside:
        best = max(set_aside, key=lambda rival: rival.merit)
        flaw = next(flaw for flaw in best.flaws if flaw not in winner.flaws)
        yield say(f"why_not_{flaw}", other=best.name)
    if decision.backers[0].intricacy > winner.intricacy:
        yield say("why_plainer", other=decision.backers[0].name)
    if winner.distinctness is not None and not winner.is_shape:
        code = "why_distinct" if winner.distinctness > 0 else "why_overlapping"
        yield say(code, distinctness=winner.distinctness, balance=winner.balance)


def of_toss_up(runner_up: Candidate) -> Message:
    return say("why_toss_up", other=runner_up.name)


def of_asked_for(winner: Assessment) -> Message:
    """In place of `of_winner`, for a candidate that is not sound but that the user asked for."""
    return say("why_asked" if winner.k > 1 else "why_asked_whole")


def of_pipelines(decision: Decision, leaders: Collection[str], agreement: Agreement) -> Iterator[Message]:
    """How far the best of the other pipelines, named in `leaders`, agree with the winner."""
    rivals = [rival for rival in decision.rivals if rival.name in leaders]
    alike = [rival.name for rival in rivals if agreement(rival.name) >= SAME_PARTITION]
    different = [rival for rival in rivals if rival.name not in alike]
    if alike:
        yield say("why_same", others=alike, index=min(map(agreement, alike)))
    if different:
        yield say("why_different", other=different[0].name, index=agreement(different[0].name))


def of_stability(stability: Stability | None) -> Iterator[Message]:
    if stability and np.isfinite(stability.jaccard).any():
        low = np.nanmin(stability.jaccard)
        high = np.nanmax(stability.jaccard)
        yield say("why_stable" if low >= STABLE else "why_unstable", low=low, high=high, resamples=stability.resamples)


def of_structure(p_by_pipeline: Mapping[str, float], recommended: str) -> tuple[bool | None, Message]:
    """Whether there are clusters at all (None if that was not tested), and the sentence that says so."""
    if not p_by_pipeline:
        return None, say("why_untested")
    clearest = min(p_by_pipeline, key=p_by_pipeline.__getitem__)
    if p_by_pipeline[clearest] > LEVEL:
        return False, say("why_continuum", p=p_by_pipeline.get(recommended, p_by_pipeline[clearest]))
    if p_by_pipeline.get(recommended, 1) <= LEVEL:
        return True, say("why_structure", p=p_by_pipeline[recommended])
    return True, say("why_structure_elsewhere", p=p_by_pipeline[clearest], pipeline=clearest)
