"""From scored candidates to the numbers that the rule decides on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ksweep_steps.candidate import Candidate, Pipeline
from ksweep_steps.geometry import Geometry
from ksweep_steps.message import say
from ksweep_steps.scores.base import Batch, Value, undivided
from ksweep_steps.scores.borders import THIN, all_borders
from ksweep_steps.scores.distinctness import DISTINCTNESS, likelihood
from ksweep_steps.scores.of_rule import MERIT
from ksweep_steps.scores.sizes import coverage, real_clusters
from ksweep_steps.scores.yardstick import Yardstick
from ksweep_steps.verdict.rule import Entrant
from ksweep_steps.verdict.thresholds import LEAST_COVERAGE


@dataclass(frozen=True, eq=False)
class Yardsticks:
    common: list[Yardstick]
    """Every candidate is measured by all of these."""
    own: Mapping[Candidate, Yardstick]
    """The one among them that stands for the candidate's pipeline."""


def is_sound(candidate: Candidate) -> bool:
    """Whether two or more real clusters hold most of the rows."""
    if candidate.of_variables:
        return candidate.scores.get("silhouette") is not None
    divided = real_clusters(candidate.clustering).sum() >= 2 and candidate.scores.get("silhouette") is not None
    return bool(divided and coverage(candidate.clustering) >= LEAST_COVERAGE)


def _entrant(candidate: Candidate, pipeline: Pipeline, yardsticks: list[Yardstick], is_one_column: bool) -> Entrant:
    clustering = candidate.clustering
    rows = len(clustering.labels)
    fits = [] if undivided(clustering) else [likelihood(yardstick, clustering) for yardstick in yardsticks]
    return Entrant(
        name=candidate.name,
        pipeline=candidate.pipeline,
        algorithm=candidate.algorithm.kind,
        k=candidate.k,
        rows=rows,
        fitted=candidate.algorithm.fitted,
        sound=is_sound(candidate),
        is_reduced=pipeline.first_reduction is not None,
        is_one_column=is_one_column,
        has_collapsed=clustering.has_collapsed,
        distinctness=float(np.mean([fit.distinctness for fit in fits])) if fits else None,
        gain=float(np.mean([fit.gain for fit in fits])) if fits else 0,
        balance=candidate.scores.get("balance") or 0,
        smallest_share=clustering.smallest_share,
        silhouette=candidate.scores.get("silhouette") or 0,
        separation=candidate.scores.get("separation") or 0,
    )


def _are_thin(ratios: list[float | None]) -> bool:
    return max((ratio for ratio in ratios if ratio is not None), default=THIN) < THIN


def _with_gaps_in(yardstick: Yardstick, candidates: list[Candidate]) -> list[Candidate]:
    sampled = [replace(own.clustering, labels=own.clustering.labels[yardstick.rows]) for own in candidates]
    sampled = [replace(own, sizes=np.bincount(own.labels, minlength=own.k + 1)[1:]) for own in sampled]
    borders = all_borders(Batch(Geometry("euclidean", points=yardstick.components), sampled, seed=0))
    pairs = zip(candidates, sampled, strict=True)
    return [candidate for candidate, own in pairs if own in borders and _are_thin(borders[own].ratios)]


def enter(
    candidates: Sequence[Candidate], pipelines: Mapping[str, Pipeline], yardsticks: Yardsticks, *, is_panel: bool
) -> list[Entrant]:
    """Each candidate's numbers, in the same order."""
    dominated = {name for name, pipeline in pipelines.items() if pipeline.dominant_column}
    entrants = {}
    for candidate in candidates:
        is_one_column = candidate.pipeline in dominated and not candidate.algorithm.is_scale_free
        entrants[candidate] = _entrant(candidate, pipelines[candidate.pipeline], yardsticks.common, is_one_column)

    # A unit's rows are each other's nearest neighbours, so a panel has gaps between units even in one cloud.
    hopeful = [] if is_panel else [candidate for candidate in candidates if _are_thin(candidate.scores.borders)]
    # Ties and embeddings make gaps in a candidate's own space, so a gap counts only if the yardstick has it too.
    for yardstick in yardsticks.common:
        own = [candidate for candidate in hopeful if yardsticks.own.get(candidate) is yardstick]
        for candidate in _with_gaps_in(yardstick, own):
            entrants[candidate] = replace(entrants[candidate], has_gaps=True)
    return list(entrants.values())


def rule_scores(candidate: Candidate, entrant: Entrant) -> dict[str, Value]:
    """The scores that come from comparing it with the whole study."""
    if entrant.distinctness is None:
        why = undivided(candidate.clustering) or say("undefined_no_spread")
        return {MERIT.name: why, DISTINCTNESS.name: why}
    return {MERIT.name: entrant.merit, DISTINCTNESS.name: entrant.distinctness}
