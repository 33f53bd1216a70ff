"""From scored candidates to the numbers that the rule decides on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ksweep_steps.candidate import Candidate, Pipeline
from ksweep_steps.geometry import Geometry
from ksweep_steps.message import Message, say
from ksweep_steps.scores.base import Batch, Value, undivided
from ksweep_steps.scores.borders import THIN, Borders, all_borders
from ksweep_steps.scores.distinctness import DISTINCTNESS, likelihood
from ksweep_steps.scores.of_fits import MERIT
from ksweep_steps.scores.reference_space import ReferenceSpace
from ksweep_steps.scores.sizes import coverage, real_clusters
from ksweep_steps.verdict.rule import Assessment
from ksweep_steps.verdict.thresholds import LEAST_COVERAGE


@dataclass(frozen=True, eq=False)
class ReferenceSpaces:
    common: list[ReferenceSpace]
    """Every candidate is measured by all of these."""
    own: Mapping[Candidate, ReferenceSpace]
    """The one among them that stands for the candidate's pipeline."""


def is_sound(candidate: Candidate) -> bool:
    """Whether two or more real clusters hold most of the rows."""
    if candidate.of_variables:
        return candidate.scores.get("silhouette") is not None
    divided = real_clusters(candidate.clustering).sum() >= 2 and candidate.scores.get("silhouette") is not None
    return bool(divided and coverage(candidate.clustering) >= LEAST_COVERAGE)


def _assessment(candidate: Candidate, pipeline: Pipeline, references: list[ReferenceSpace]) -> Assessment:
    """With no credit yet for gaps."""
    clustering = candidate.clustering
    rows = len(clustering.labels)
    fits = [] if undivided(clustering) else [likelihood(reference, clustering) for reference in references]
    return Assessment(
        name=candidate.name,
        pipeline=candidate.pipeline,
        algorithm=candidate.algorithm.kind,
        k=candidate.k,
        rows=rows,
        fitted=candidate.algorithm.fitted,
        sound=is_sound(candidate),
        is_reduced=pipeline.first_reduction is not None,
        is_one_column=pipeline.dominant_column is not None and not candidate.algorithm.is_scale_free,
        has_collapsed=clustering.has_collapsed,
        isolates_outliers=not (candidate.of_variables or real_clusters(clustering).all()),
        distinctness=float(np.mean([fit.distinctness for fit in fits])) if fits else None,
        gain=float(np.mean([fit.gain for fit in fits])) if fits else 0,
        balance=candidate.scores.get("balance") or 0,
        smallest_share=clustering.smallest_share,
        silhouette=candidate.scores.get("silhouette") or 0,
        separation=min(candidate.scores.get("separation") or 0, 0),
    )


def _are_thin(ratios: list[float | None]) -> bool:
    return max((ratio for ratio in ratios if ratio is not None), default=THIN) < THIN


def _borders_in(reference: ReferenceSpace, candidates: list[Candidate]) -> dict[Candidate, Borders]:
    sampled = [replace(own.clustering, labels=own.clustering.labels[reference.rows]) for own in candidates]
    sampled = [replace(own, sizes=np.bincount(own.labels, minlength=own.k + 1)[1:]) for own in sampled]
    borders = all_borders(Batch(Geometry("euclidean", points=reference.components), sampled, seed=0))
    return {candidate: borders[own] for candidate, own in zip(candidates, sampled, strict=True) if own in borders}


def _with_gaps(assessment: Assessment, candidate: Candidate, confirmed: Borders) -> Assessment:
    """Categories, ties and embeddings make gaps in a candidate's own space, so the reference must confirm them."""
    if isinstance(confirmed.separation, Message):
        return assessment
    return replace(
        assessment,
        separation=min(candidate.scores.get("separation") or 0, max(confirmed.separation, 0)),
        has_gaps=_are_thin(candidate.scores.borders) and _are_thin(confirmed.ratios),
    )


def assess(
    candidates: Sequence[Candidate], pipelines: Mapping[str, Pipeline], references: ReferenceSpaces, *, is_panel: bool
) -> list[Assessment]:
    """Each candidate's numbers, in the same order."""
    assessments = {own: _assessment(own, pipelines[own.pipeline], references.common) for own in candidates}

    # A unit's rows are each other's nearest neighbours, so a panel has gaps between units even in one cloud.
    hopeful = [] if is_panel else [own for own in candidates if (own.scores.get("separation") or 0) > 0]
    for reference in references.common:
        own = [candidate for candidate in hopeful if references.own.get(candidate) is reference]
        for candidate, borders in _borders_in(reference, own).items():
            assessments[candidate] = _with_gaps(assessments[candidate], candidate, borders)
    return list(assessments.values())


def rule_scores(candidate: Candidate, assessment: Assessment) -> dict[str, Value]:
    """The scores that come from comparing it with the whole study."""
    if assessment.distinctness is None:
        why = undivided(candidate.clustering) or say("undefined_no_spread")
        return {MERIT.name: why, DISTINCTNESS.name: why}
    return {MERIT.name: assessment.merit, DISTINCTNESS.name: assessment.distinctness}
