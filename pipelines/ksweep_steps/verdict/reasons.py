"""A decision in words. Nothing here decides anything again."""

from collections.abc import Iterator, Mapping

import numpy as np

from ksweep_steps.evidence.stability import Stability
from ksweep_steps.message import Message, say
from ksweep_steps.verdict.rule import Decision, Measure
from ksweep_steps.verdict.thresholds import CLOSE_SILHOUETTES, LEVEL, SAME_PARTITION, STABLE

Agreement = Mapping[str, float]
"""The winner's adjusted Rand index with each rival, by name."""


def within_pipeline(decision: Decision, agreement: Agreement) -> Iterator[Message]:
    """Why the winner leads the other candidates of its pipeline."""
    winner = decision.winner
    rivals = decision.rivals
    if not winner.sound:
        yield say("why_unsound", name=winner.name)
        return
    if len(winner.distances) > 1:
        yield say("why_distances", distances=list(winner.distances))
    if not rivals:
        yield say("why_only", pipeline=winner.pipeline, silhouette=winner.silhouette)
    elif decision.measure is Measure.SEPARATION:
        yield say(
            "why_borders",
            pipeline=winner.pipeline,
            other=rivals[0].name,
            k=winner.k,
            thin=winner.thin_borders,
            silhouette=winner.silhouette,
            other_silhouette=rivals[0].silhouette,
        )
    else:
        yield say("why_silhouette", pipeline=winner.pipeline, k=winner.k, silhouette=winner.silhouette)
        for rival in rivals:
            if winner.merit - rival.merit < CLOSE_SILHOUETTES and agreement[rival.name] < SAME_PARTITION:
                yield say("why_close", other=rival.name, silhouette=rival.silhouette)
                break


def between_pipelines(decision: Decision, agreement: Agreement) -> Iterator[Message]:
    """Why the winner leads the best of the other pipelines, and how far they agree with it."""
    winner = decision.winner
    if not decision.rivals:
        return
    runner_up = decision.rivals[0]
    if decision.measure is Measure.SEPARATION:
        yield say("why_borders_everywhere", other=runner_up.name)
    elif agreement[runner_up.name] < 1:
        code = "why_everywhere" if winner.merit - runner_up.merit >= CLOSE_SILHOUETTES else "why_too_close"
        yield say(code, silhouette=winner.merit, other=runner_up.name, other_silhouette=runner_up.merit)

    alike = [rival.name for rival in decision.rivals if agreement[rival.name] >= SAME_PARTITION]
    different = [rival for rival in decision.rivals if rival.name not in alike]
    if alike:
        yield say("why_same", others=alike, index=min(agreement[name] for name in alike))
    if different:
        yield say("why_different", other=different[0].name, index=agreement[different[0].name])
    for space, merit in winner.merit_by_space.items():
        ahead = [rival for rival in different if rival.merit_by_space[space] > merit + CLOSE_SILHOUETTES]
        if ahead:
            yield say("why_depends", space=space, other=ahead[0].name)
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
        return False, say("why_continuum", p=p_by_pipeline[clearest])
    if p_by_pipeline.get(recommended, 1) <= LEVEL:
        return True, say("why_structure", p=p_by_pipeline[recommended])
    return True, say("why_structure_elsewhere", p=p_by_pipeline[clearest], pipeline=clearest)
