"""From a scored candidate to the numbers that the rule decides on."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ksweep_steps.candidate import Candidate
from ksweep_steps.scores.borders import THIN
from ksweep_steps.scores.scoring import Scores
from ksweep_steps.scores.sizes import coverage, real_clusters
from ksweep_steps.verdict.rule import Entrant
from ksweep_steps.verdict.thresholds import LEAST_COVERAGE


def is_sound(candidate: Candidate) -> bool:
    """Whether two or more real clusters hold most of the rows."""
    divided = real_clusters(candidate.clustering).sum() >= 2 and candidate.scores.merit is not None
    return bool(divided and coverage(candidate.clustering) >= LEAST_COVERAGE)


def _mean(values: Iterable[float | None]) -> float:
    """Rounded, so that rounding error breaks no tie. With no value it is -1, the worst silhouette."""
    known = [value for value in values if value is not None]
    return round(float(np.mean(known)), 10) if known else -1.0


def _merit(judged: list[Scores]) -> float:
    return _mean(scores.merit for scores in judged)


def _separation(judged: list[Scores]) -> float:
    return max(_mean(scores.get("separation") for scores in judged), 0)


def in_own_space(candidate: Candidate) -> Entrant:
    ratios = [ratio for ratio in candidate.scores.borders if ratio is not None]
    return Entrant(
        name=candidate.name,
        pipeline=candidate.pipeline,
        k=candidate.k,
        fitted=candidate.algorithm.fitted,
        sound=is_sound(candidate),
        real_clusters=int(real_clusters(candidate.clustering).sum()),
        merit=_merit(candidate.by_distance),
        silhouette=_mean(scores.get("silhouette") for scores in candidate.by_distance),
        separation=_separation(candidate.by_distance),
        thin_borders=sum(ratio < THIN for ratio in ratios),
        cuts_a_group=any(ratio >= 1 for ratio in ratios),
        distances=tuple(scores.distance for scores in candidate.by_distance),
    )


def across_spaces(candidate: Candidate, by_space: Mapping[str, Scores]) -> Entrant:
    """By its means over these spaces. Two pipelines with the same steps share their scores, and count once."""
    distinct = list(dict.fromkeys(by_space.values()))
    return replace(
        in_own_space(candidate),
        merit=_merit(distinct),
        separation=_separation(distinct),
        merit_by_space={space: _merit([scores]) for space, scores in by_space.items()},
    )
