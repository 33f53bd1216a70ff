"""Findings about the columns: those that say nothing, those that outweigh the rest, and those that repeat another."""

from collections.abc import Iterator

import numpy as np

from ksweep_steps.candidate import Pipeline
from ksweep_steps.distance import BY_CORRELATION
from ksweep_steps.findings.base import FittedView, Remark, StudyView, Topic, finding, remark
from ksweep_steps.space import Floats, Space, sample_rows
from ksweep_steps.transform.loadings import correlations

_REDUNDANT = 0.98
_REDUNDANT_WITHIN_CLUSTERS = 0.95
_ALONG_A_CURVE = 0.9
_MOST_PAIRS = 5
_FEWEST_ROWS = 10
_MOST_ROWS = 5000
_MOST_COLUMNS = 2000


def _constant(space: Space) -> list[str]:
    return [name for name, span in zip(space.columns, np.ptp(space.values, axis=0), strict=True) if not span]


@finding(Topic.TABLE)
def constant_column(study: FittedView) -> Iterator[Remark]:
    clustered = {name for pipeline in study.pipelines for name in pipeline.clustered_features().columns}
    constant = [name for name in _constant(study.features) if name in clustered]
    if constant:
        yield remark(columns=constant)


def dominant(study: FittedView, pipeline: Pipeline) -> str | None:
    """Its dominant column, unless every algorithm undoes the scales, or nothing is done with the columns."""
    algorithms = [candidate.algorithm for candidate in study.candidates_of(pipeline)]
    is_undone = algorithms and all(algorithm.is_scale_free for algorithm in algorithms)
    is_idle = not algorithms and not pipeline.steps
    return None if is_undone or is_idle else pipeline.dominant_column


@finding(Topic.PIPELINE)
def dominant_column(study: FittedView) -> Iterator[Remark]:
    for pipeline in study.pipelines:
        column = dominant(study, pipeline)
        if column is not None:
            yield remark(pipeline.name, column=column, share=pipeline.variance_shares()[column])


@finding(Topic.PIPELINE, code="constant_column")
def constant_made_column(study: FittedView) -> Iterator[Remark]:
    """One that a step made, such as an index."""
    for pipeline in study.pipelines:
        constant = [name for name in _constant(pipeline.weighed_space()) if name not in study.features.columns]
        if constant:
            yield remark(pipeline.name, columns=constant)


@finding(Topic.PIPELINE)
def scaled_after_turning(study: StudyView) -> Iterator[Remark]:
    """Whoever clusters variables expects a step to scale the variables, which would leave their correlations alone."""
    for pipeline in study.pipelines if study.dataset.transposed else ():
        by_correlation = any(
            candidate.algorithm.metric in BY_CORRELATION for candidate in study.candidates_of(pipeline)
        )
        if by_correlation and any(step.kind == "scale" for step in pipeline.steps):
            yield remark(pipeline.name)


def _is_series(correlation: Floats) -> bool:
    """Whether the columns are the points of a curve, such as hours. Neighbours are then alike, and none is spare."""
    with_next = np.diagonal(correlation, 1)
    return len(with_next) > _MOST_PAIRS and bool(np.median(with_next) >= _ALONG_A_CURVE)


@finding(Topic.ANSWER)
def redundant_columns(study: StudyView) -> Iterator[Remark]:
    """Far-apart clusters make unrelated columns correlate, so a pair must also move together within clusters."""
    rows = sample_rows(len(study.features), _MOST_ROWS, 0)
    clustered = study.chosen_pipeline.clustered_features()
    space = clustered.rows(rows).take(clustered.numeric)
    if len(space) < _FEWEST_ROWS or not 1 < len(space.columns) <= _MOST_COLUMNS:
        return
    labels = study.chosen.clustering.labels[rows]
    within = space.values.copy()
    for label in np.unique(labels):
        within[labels == label] -= within[labels == label].mean(axis=0)
    overall = correlations(space.values)
    if _is_series(overall):
        return
    tied = (np.abs(overall) >= _REDUNDANT) & (np.abs(correlations(within)) >= _REDUNDANT_WITHIN_CLUSTERS)
    repeats = np.flatnonzero(np.triu(tied, 1).any(axis=0))
    for repeat in repeats[:_MOST_PAIRS]:
        first = tied[:, repeat].argmax()
        yield remark(column=space.columns[repeat], other=space.columns[first], correlation=overall[first, repeat])
