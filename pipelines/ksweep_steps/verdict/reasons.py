"""A decision in words. Nothing here decides anything again."""

from collections.abc import Callable, Collection, Iterator, Mapping

import numpy as np

from ksweep_steps.evidence.stability import Stability
from ksweep_steps.message import Message, say
from ksweep_steps.verdict.rule import Decision, Entrant, Measure
from ksweep_steps.verdict.thresholds import CLOSE_MERITS, LEVEL, SAME_PARTITION, STABLE

Agreement = Callable[[str], float]
"""The winner's adjusted Rand index with a rival, given its name."""


def _merits(winner: Entrant) -> Iterator[Message]:
    code = "why_distinct" if winner.distinctness > 0 else "why_overlapping"
    yield say(code, distinctness=winner.distinctness, balance=winner.balance)
    if winner.consensus is not None:
        yield say("why_consensus", k=winner.k, consensus=winner.consensus)


def of_winner(decision: Decision, agreement: Agreement) -> Iterator[Message]:
    """Why the winner leads all the other candidates."""
    winner = decision.winner
    rivals = decision.rivals
    if not winner.sound:
        yield say("why_unsound", name=winner.name)
        return
    if decision.measure is Measure.GAPS:
        yield say("why_gaps", k=winner.k, other=rivals[0].name)
        return
    if decision.measure is Measure.SEGMENTS:
        yield say("why_segments", other=rivals[0].name, merit=winner.merit)
    elif rivals:
        yield say("why_merit", merit=winner.merit, count=len(rivals) + 1)
    else:
        yield say("why_alone", merit=winner.merit)
    yield from _merits(winner)
    close = (rival for rival in rivals if 0 <= winner.merit - rival.merit < CLOSE_MERITS)
    other = next((rival for rival in close if agreement(rival.name) < SAME_PARTITION), None)
    if other:
        yield say("why_close_merit", other=other.name, merit=other.merit)


def of_asked_for(winner: Entrant) -> Message:
    """In place of `of_winner`, for a candidate that is not sound but that the user asked for."""
    return say("why_asked" if winner.k > 1 else "why_asked_whole")


def of_pipelines(decision: Decision, leaders: Collection[str], agreement: Agreement) -> Iterator[Message]:
    """How far the best of the other pipelines, named in `leaders`, agree with the winner."""
    winner = decision.winner
    rivals = [rival for rival in decision.rivals if rival.name in leaders]
    alike = [rival.name for rival in rivals if agreement(rival.name) >= SAME_PARTITION]
    different = [rival for rival in rivals if rival.name not in alike]
    if alike:
        yield say("why_same", others=alike, index=min(map(agreement, alike)))
    if different:
        yield say("why_different", other=different[0].name, index=agreement(different[0].name))
    if decision.measure is not Measure.MERIT:
        return
    for space in winner.distinctness_by_space:
        ahead = [rival for rival in different if rival.merit_in(space) > winner.merit_in(space) + CLOSE_MERITS]
        if ahead:
            yield say("why_space", space=space, other=ahead[0].name)
            break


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
