"""Findings about the clusters themselves."""

from collections.abc import Iterator

import numpy as np

from ksweep_steps.candidate import Candidate, Pipeline
from ksweep_steps.findings.base import Remark, StudyView, Topic, finding, remark
from ksweep_steps.scores.sizes import real_clusters
from ksweep_steps.verdict.assessing import is_sound
from ksweep_steps.verdict.thresholds import DOUBTFUL, LEAST_COVERAGE

_TEMPTING_SILHOUETTE = 0.5
_MOST_NAMED = 5


@finding(Topic.PIPELINE)
def outlier_cluster(study: StudyView) -> Iterator[Remark]:
    """In a candidate that the user is shown, or in one whose high silhouette might tempt them."""
    for pipeline in study.pipelines:
        suspects = [candidate for candidate in study.shown if candidate.pipeline == pipeline.name]
        top = study.top_by_silhouette(pipeline)
        silhouette = top.scores.get("silhouette") or 0
        if silhouette > _TEMPTING_SILHOUETTE and not is_sound(top):
            suspects.append(top)
        for candidate in suspects:
            tiny = np.flatnonzero(~real_clusters(candidate.clustering)) + 1
            if len(tiny) and candidate.algorithm.fitted and not pipeline.from_matrix:
                rows = np.flatnonzero(np.isin(candidate.clustering.labels, tiny))
                yield remark(pipeline.name, name=candidate.name, count=len(rows), rows=study.ids(rows[:_MOST_NAMED]))
                break


def _by_density(study: StudyView, pipeline: Pipeline) -> list[Candidate]:
    """Under `auto` the user asked for no algorithm, so the failures of those not shown are no findings."""
    return [
        candidate
        for candidate in study.candidates_of(pipeline)
        if "distinct_rows" in candidate.clustering.facts and (candidate in study.shown or not study.auto)
    ]


@finding(Topic.PIPELINE)
def much_noise(study: StudyView) -> Iterator[Remark]:
    for pipeline in study.pipelines:
        for candidate in _by_density(study, pipeline):
            share = candidate.clustering.noise / len(candidate.clustering.labels)
            if share > 1 - LEAST_COVERAGE:
                yield remark(pipeline.name, name=candidate.name, share=share)
                break


@finding(Topic.PIPELINE)
def duplicate_rows(study: StudyView) -> Iterator[Remark]:
    for pipeline in study.pipelines:
        for candidate in _by_density(study, pipeline):
            clustering = candidate.clustering
            mostly_copies = int((2 * clustering.facts["distinct_rows"] <= clustering.sizes).sum())
            if mostly_copies:
                yield remark(pipeline.name, name=candidate.name, count=mostly_copies, k=clustering.k)
                break


@finding(Topic.ANSWER)
def order_matters(study: StudyView) -> Iterator[Remark]:
    """In the candidates that the user is shown, or else in the first other one of a tree that they asked for."""

    def depends_on_order(candidate: Candidate) -> bool:
        tree = study.trees.get((candidate.pipeline, candidate.method))
        return tree is not None and candidate.k in tree.facts.get("order_dependent_k", [])

    others = [] if study.auto else study.candidates
    candidate = next(filter(depends_on_order, [*study.shown, *others]), None)
    if candidate:
        yield remark(candidate.pipeline, name=candidate.name)


@finding(Topic.ANSWER)
def unstable_cluster(study: StudyView) -> Iterator[Remark]:
    chosen = study.chosen
    stability = study.finalists[chosen].stability
    if stability is None:
        return
    weak = np.flatnonzero(stability.jaccard < DOUBTFUL)
    if len(weak):
        low = stability.jaccard[weak].min()
        yield remark(chosen.pipeline, name=chosen.name, clusters=(weak + 1).tolist(), low=low)


@finding(Topic.ANSWER)
def collapsed_fit(study: StudyView) -> Iterator[Remark]:
    chosen = study.chosen
    if chosen.clustering.has_collapsed:
        yield remark(chosen.pipeline, name=chosen.name)


@finding(Topic.ANSWER)
def k_at_edge(study: StudyView) -> Iterator[Remark]:
    best = study.best
    tried = [
        candidate.k
        for candidate in study.candidates
        if candidate.pipeline == best.pipeline and candidate.method == best.method and candidate.k > 1
    ]
    if len(tried) > 1 and best.k == max(tried):
        yield remark(best.pipeline, k=best.k, wider=2 * best.k)
