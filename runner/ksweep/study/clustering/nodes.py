"""The nodes of a study's candidates, and of the evidence on them."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ksweep.engine.graph import Node
from ksweep.study.planned import PlannedCandidate, PlannedMethod, PlannedPipeline
from ksweep_steps import fitting
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.evidence import choice_of_k, sample, stability, structure
from ksweep_steps.scores import reference_space, scoring, truth
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.base import Reduction
from ksweep_steps.verdict.contest import MOST_WEIGHED
from ksweep_steps.verdict.race import Depth

if TYPE_CHECKING:
    from ksweep.study.plan import Plan


_EVIDENCE_SEED = 0
"""Whatever judges the candidates draws the same samples in every run, so that a spec's seed changes only the fits."""
_DRAWS_A_TASK = 25
_DRAWS_OF_THE_RACE = 10
_DRAWS_A_SPLIT = 3
"""Prediction strength splits the rows once for so many null draws."""


def _units(dataset: Dataset) -> Ints | None:
    return dataset.panel.unit_of if dataset.panel else None


def _hint(dataset: Dataset, algorithm: Algorithm) -> Ints | None:
    return algorithm.hint(dataset)


def _chunks(draws: int) -> list[range]:
    return [range(first, min(first + _DRAWS_A_TASK, draws)) for first in range(0, draws, _DRAWS_A_TASK)]


def _resample_chunks(draws: int, depth: Depth) -> list[range]:
    """Each depth goes on from the one before."""
    first, *later = _chunks(draws) or [range(0)]
    chunks = [first[:_DRAWS_OF_THE_RACE]]
    if depth >= Depth.FINALIST:
        chunks.append(first[_DRAWS_OF_THE_RACE:])
    if depth >= Depth.WINNER:
        chunks += later
    return [chunk for chunk in chunks if chunk]


class ClusterNodes:
    """Those of the evidence are made on request, once the finalists are known."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.spec = plan.spec
        measured = Node("features", sample.independent_rows, (plan.dataset, _EVIDENCE_SEED), is_work=False)
        self._null_model = Node("null model", structure.null_model, (measured, _EVIDENCE_SEED))
        self.candidates = [
            candidate
            for pipeline in plan.pipelines
            for method in plan.methods
            for candidate in self._candidates(pipeline, method)
        ]

    def _candidates(self, pipeline: PlannedPipeline, method: PlannedMethod) -> Iterator[PlannedCandidate]:
        algorithm = method.algorithm
        seed = self.spec.seed
        label = f"{pipeline.name}: {method.name}"
        shared_work = None
        if algorithm.shares:
            shared_work = Node(f"{label} tree", fitting.share, (pipeline.space, algorithm, seed), remote=True)
        hint = Node("hint", _hint, (self.plan.dataset, algorithm), where=method.where, is_work=False)
        inputs = (self.plan.features, pipeline.space, algorithm, hint, shared_work, seed)
        for k in algorithm.ks(sorted(self.spec.k)):
            fit = Node(label, fitting.cluster, inputs, k, remote=True)
            yield PlannedCandidate(
                pipeline=pipeline,
                method=method,
                k=k,
                shared_work=shared_work,
                fit=fit,
                scores=self.score(pipeline.name, pipeline.space, algorithm.metric, fit),
                truth=Node("known classes", truth.match, (self.plan.dataset,), fit)
                if self.spec.dataset.truth
                else None,
            )

    def score(self, space_name: str, space: Node, distance: str, fit: Node) -> Node:
        """The scores of a fit in any space, under any distance."""
        inputs = (space, distance, "c_index" in self.spec.scores, _EVIDENCE_SEED)
        return Node(f"{space_name}: scores", scoring.score_all, inputs, fit, remote=True)

    def reference(self, pipeline: PlannedPipeline | None, distance: str = "euclidean") -> Node:
        """The pipeline's columns before any reduction, or with no pipeline the standardised original.

        Any other distance than the Euclidean is taken where the algorithm applies it.
        """
        stage = pipeline.space if pipeline else self.plan.standardised
        if pipeline and distance == "euclidean":
            reductions = (i for i, step in enumerate(pipeline.steps) if isinstance(step, Reduction))
            stage = pipeline.stages[next(reductions, -1)]
        return Node("reference space", reference_space.make_reference, (stage, distance, _EVIDENCE_SEED))

    def nulls(self, pipeline: PlannedPipeline) -> list[Node]:
        """Null tables through the steps up to the first embedding, which is slow and makes clusters of anything."""
        steps = list(itertools.takewhile(lambda step: step.predicts, pipeline.steps))
        return [
            Node("null tables", structure.draw_nulls, (self._null_model, _EVIDENCE_SEED, chunk), steps, remote=True)
            for chunk in _chunks(self.spec.evidence.null_draws)
        ]

    def resamples(self, candidate: PlannedCandidate, depth: Depth, *, of_shapes: bool) -> list[Node]:
        """Bootstrap refits of the steps after the last embedding, which is held fixed, and of the algorithm."""
        pipeline = candidate.pipeline
        algorithm = candidate.method.algorithm
        embeddings = [position for position, step in enumerate(pipeline.steps) if not step.predicts]
        first = embeddings[-1] + 1 if embeddings else 0
        inputs = (pipeline.stages[first], pipeline.steps[first:], algorithm, _EVIDENCE_SEED)
        label = f"{pipeline.name}: {candidate.method.name}: resamples"
        units = Node("units", _units, (self.plan.dataset,), is_work=False) if self.spec.dataset.period else None
        return [
            Node(label, stability.resample, (*inputs, chunk, units, of_shapes), candidate.fit, remote=True)
            for chunk in _resample_chunks(self.spec.evidence.resamples if algorithm.fitted else 0, depth)
        ]

    def _simulated_ks(self, most: int) -> range:
        wanted = self.spec.evidence.null_draws and len(self.spec.k) > 1
        return range(1, min(most, choice_of_k.MOST_K) + 1) if wanted else range(0)

    def gaps(self, pipeline: PlannedPipeline, most: int) -> list[Node]:
        """The gap statistic for each k from 1 to `most`."""
        inputs = (pipeline.space, self.spec.seed, self.spec.evidence.null_draws)
        return [Node(f"{pipeline.name}: gap statistic", choice_of_k.gap, inputs, k) for k in self._simulated_ks(most)]

    def strengths(self, pipeline: PlannedPipeline, most: int) -> list[Node]:
        """Prediction strength for each k from 1 to `most`."""
        label = f"{pipeline.name}: prediction strength"
        inputs = (pipeline.space, self.spec.seed, self.spec.evidence.null_draws // _DRAWS_A_SPLIT)
        return [Node(label, choice_of_k.strength, inputs, k) for k in self._simulated_ks(most)]

    def in_advance(self) -> Iterator[Node | None]:
        """The finalists' evidence follows from these."""
        for candidate in self.candidates:
            yield from (candidate.shared_work, candidate.fit, candidate.scores, candidate.truth)
        if self.spec.evidence.null_draws:
            yield self._null_model
        if len(self.plan.pipelines) <= MOST_WEIGHED:
            for pipeline in self.plan.pipelines:
                yield from self.nulls(pipeline)
