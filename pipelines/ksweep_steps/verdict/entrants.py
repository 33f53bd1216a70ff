"""From scored candidates to the numbers that the rule decides on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ksweep_steps.candidate import Candidate
from ksweep_steps.geometry import Geometry
from ksweep_steps.message import Message, say
from ksweep_steps.scores.base import Batch, Value, undivided
from ksweep_steps.scores.borders import THIN, Borders, all_borders
from ksweep_steps.scores.consensus import CONSENSUS, consensus
from ksweep_steps.scores.distinctness import DISTINCTNESS, likelihood
from ksweep_steps.scores.of_rule import MERIT
from ksweep_steps.scores.sizes import coverage, real_clusters
from ksweep_steps.scores.yardstick import Yardstick
from ksweep_steps.space import Space
from ksweep_steps.verdict.rule import Entrant
from ksweep_steps.verdict.segments import SegmentCheck
from ksweep_steps.verdict.thresholds import LEAST_COVERAGE

_FEW_COLUMNS = 3
_SOME_COLUMNS = 10


@dataclass(frozen=True, eq=False)
class Yardsticks:
    common: Mapping[str, Yardstick]
    """Every candidate is measured by all of these. Each is named after the first pipeline that has it."""
    own: Mapping[Candidate, Yardstick]
    """The one among them that stands for the candidate's pipeline."""


def is_sound(candidate: Candidate) -> bool:
    """Whether two or more real clusters hold most of the rows."""
    if candidate.of_variables:
        return candidate.scores.get("silhouette") is not None
    divided = real_clusters(candidate.clustering).sum() >= 2 and candidate.scores.get("silhouette") is not None
    return bool(divided and coverage(candidate.clustering) >= LEAST_COVERAGE)


def _worst(ratios: list[float | None]) -> float | None:
    return max((ratio for ratio in ratios if ratio is not None), default=None)


def _entrant(
    candidate: Candidate, voters: Sequence[Candidate], yardsticks: Mapping[str, Yardstick], segments: SegmentCheck
) -> Entrant:
    clustering = candidate.clustering
    plain = Entrant(
        name=candidate.name,
        pipeline=candidate.pipeline,
        k=candidate.k,
        rows=len(clustering.labels),
        fitted=candidate.algorithm.fitted,
        sound=is_sound(candidate),
        distinctness=0,
        balance=candidate.scores.get("balance") or 0,
    )
    if undivided(clustering) or not yardsticks:
        return plain
    by_space = {name: likelihood(yardstick, clustering) for name, yardstick in yardsticks.items()}
    sample = next(iter(yardsticks.values())).rows
    return replace(
        plain,
        distinctness=float(np.mean([own.distinctness for own in by_space.values()])),
        distinctness_by_space={name: own.distinctness for name, own in by_space.items()},
        gain=float(np.mean([own.gain for own in by_space.values()])),
        consensus=consensus(clustering, [voter.clustering for voter in voters if voter is not candidate], sample),
        gives_segments=segments.passes(clustering),
        separation=candidate.scores.get("separation") or 0,
        worst_border=_worst(candidate.scores.borders) or 0,
    )


def _has_gaps(ratios: list[float | None], entrant: Entrant, yardstick: Yardstick) -> bool:
    """Whether its borders trace a shape, such as a ring.

    Two signs speak for a shape: the gaps are plain, and the clusters are unlike Gaussians. In a few columns one is
    enough. In many, a gap mostly parts one far group from all the others, which is a coarse answer and no shape.
    """
    worst = _worst(ratios)
    if worst is None or worst >= THIN or yardstick.columns > _SOME_COLUMNS:
        return False
    signs = (worst < THIN / 2, entrant.distinctness < 0)
    return any(signs) if yardstick.columns <= _FEW_COLUMNS else all(signs)


def _borders_in(yardstick: Yardstick, candidates: list[Candidate], seed: int) -> dict[Candidate, Borders]:
    sampled = [replace(own.clustering, labels=own.clustering.labels[yardstick.rows]) for own in candidates]
    sampled = [replace(own, sizes=np.bincount(own.labels, minlength=own.k + 1)[1:]) for own in sampled]
    borders = all_borders(Batch(Geometry("euclidean", points=yardstick.components), sampled, seed))
    return {candidate: borders[own] for candidate, own in zip(candidates, sampled, strict=True) if own in borders}


def enter(
    candidates: Sequence[Candidate], yardsticks: Yardsticks, features: Space, seed: int, *, is_panel: bool = False
) -> dict[Candidate, Entrant]:
    """Each candidate's numbers, in the same order."""
    voters = [candidate for candidate in candidates if candidate.algorithm.fitted and is_sound(candidate)]
    segments = SegmentCheck(features, seed)
    entrants = {candidate: _entrant(candidate, voters, yardsticks.common, segments) for candidate in candidates}
    if is_panel:
        # A unit's rows are each other's nearest neighbours, so there are gaps between units even in one cloud.
        return entrants

    # Ties and embeddings make gaps in a candidate's own space, so a gap counts only if the yardstick has it too.
    for yardstick in yardsticks.common.values():
        own = [candidate for candidate in voters if yardsticks.own.get(candidate) is yardstick]
        hopeful = [one for one in own if _has_gaps(one.scores.borders, entrants[one], yardstick)]
        for candidate, borders in _borders_in(yardstick, hopeful, seed).items():
            entrant = entrants[candidate]
            if _has_gaps(borders.ratios, entrant, yardstick) and not isinstance(borders.separation, Message):
                entrants[candidate] = replace(entrant, follows_gaps=True, separation=borders.separation)
    return entrants


def rule_scores(candidate: Candidate, entrant: Entrant) -> dict[str, Value]:
    """The scores that come from comparing it with the whole study."""
    if not entrant.distinctness_by_space:
        why = undivided(candidate.clustering) or say("undefined_no_spread")
        return {score.name: why for score in (MERIT, DISTINCTNESS, CONSENSUS)}
    return {
        MERIT.name: entrant.merit,
        DISTINCTNESS.name: entrant.distinctness,
        CONSENSUS.name: say("undefined_no_peer") if entrant.consensus is None else entrant.consensus,
    }
