"""From a spec to its keyed DAG. Shared prefixes get the same keys, so they are computed once."""

import itertools
import math
from collections.abc import Iterator

from ksweep.engine.graph import Node
from ksweep.spec.entries import MOST_CANDIDATES
from ksweep.spec.load import Study
from ksweep.study import source as sources
from ksweep.study.planned import PlannedCandidate, PlannedMethod, PlannedPipeline, plan_methods, plan_pipelines
from ksweep.study.selections import check_selections
from ksweep_steps import fitting
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.describe.fidelity import fidelity
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.evidence import choice_of_k, sample, stability, structure
from ksweep_steps.scores import reference_space, scoring, truth
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.base import Reduction
from ksweep_steps.transform.scale import Scale
from ksweep_steps.verdict.contest import MOST_WEIGHED
from ksweep_steps.verdict.race import Depth

_EVIDENCE_SEED = 0
"""Whatever judges the candidates draws the same samples in every run, so that a spec's seed changes only the fits."""
_DRAWS_A_TASK = 25
_DRAWS_OF_THE_RACE = 10
_DRAWS_A_SPLIT = 3
"""Prediction strength splits the rows once for so many null draws."""


def _features(dataset: Dataset) -> fitting.Stage:
    return fitting.Stage(dataset.features)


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


class Plan:
    """The nodes of a study. Those of the evidence are made on request, once the finalists are known."""

    def __init__(self, study: Study, source: sources.Source) -> None:
        self.study = study
        self.spec = study.spec
        self.source = source
        self.methods = plan_methods(self.spec)
        self._check_count()
        self.dataset = self._dataset()
        self.features = Node("features", _features, (self.dataset,), is_work=False)
        self.standardised = self.features
        if not self.spec.from_matrix:
            self.standardised = Node("standardise", fitting.fit_step, (self.features, Scale(), self.spec.seed))
        self._null_model = self._plan_null_model()
        self.pipelines = plan_pipelines(self.spec, self.features)
        self.candidates = [
            candidate
            for pipeline in self.pipelines
            for method in self.methods
            for candidate in self._candidates(pipeline, method)
        ]
        check_selections(self.spec, self.pipelines, self.candidates)

    @property
    def external(self) -> bool:
        """Whether a scikit-learn object from Python takes part."""
        in_steps = any(step.external for pipeline in self.pipelines for step in pipeline.steps)
        return in_steps or any(method.algorithm.external for method in self.methods)

    def _check_count(self) -> None:
        pipelines = sum(math.prod(len(entry.variants) for entry in steps) for steps in self.spec.pipelines.values())
        each = sum(len(method.algorithm.ks(self.spec.k)) for method in self.methods)
        if not each and pipelines > MOST_CANDIDATES:
            text = f"The sweeps make {pipelines:,} pipelines; the limit is {MOST_CANDIDATES:,}. Narrow them."
            raise StudyError(Problem(text, ("pipelines",)))
        if pipelines * each > MOST_CANDIDATES:
            text = f"{pipelines:,} pipeline(s) with {each:,} fits each make {pipelines * each:,} candidates"
            raise StudyError(Problem(f"{text}; the limit is {MOST_CANDIDATES:,}. Narrow k or the sweeps.", ("k",)))

    def _dataset(self) -> Node:
        also = [name for method in self.methods for name in method.algorithm.columns_needed()]
        reading = self.spec.dataset.without_source()
        return Node(
            "read the table",
            sources.load,
            (self.source, reading, also, self.spec.correlates_columns),
            where=("dataset",),
        )

    def _plan_null_model(self) -> Node:
        measured = Node("features", sample.independent_rows, (self.dataset, _EVIDENCE_SEED), is_work=False)
        return Node("null model", structure.null_model, (measured, _EVIDENCE_SEED))

    def _candidates(self, pipeline: PlannedPipeline, method: PlannedMethod) -> Iterator[PlannedCandidate]:
        algorithm = method.algorithm
        seed = self.spec.seed
        label = f"{pipeline.name}: {method.name}"
        shared_work = None
        if algorithm.shares:
            shared_work = Node(f"{label} tree", fitting.share, (pipeline.space, algorithm, seed), remote=True)
        hint = Node("hint", _hint, (self.dataset, algorithm), where=method.where, is_work=False)
        inputs = (self.features, pipeline.space, algorithm, hint, shared_work, seed)
        for k in algorithm.ks(sorted(self.spec.k)):
            fit = Node(label, fitting.cluster, inputs, k, remote=True)
            yield PlannedCandidate(
                pipeline=pipeline,
                method=method,
                k=k,
                shared_work=shared_work,
                fit=fit,
                scores=self.score(pipeline.name, pipeline.space, algorithm.metric, fit),
                truth=Node("known classes", truth.match, (self.dataset,), fit) if self.spec.dataset.truth else None,
            )

    def score(self, space_name: str, space: Node, distance: str, fit: Node) -> Node:
        """The scores of a fit in any space, under any distance."""
        inputs = (space, distance, "c_index" in self.spec.scores, _EVIDENCE_SEED)
        return Node(f"{space_name}: scores", scoring.score_all, inputs, fit, remote=True)

    def fidelity(self, pipeline: PlannedPipeline) -> Node:
        """How much of the standardised original the pipeline's space keeps."""
        return Node(f"{pipeline.name}: fidelity", fidelity, (self.standardised, pipeline.space, self.spec.seed))

    def reference(self, pipeline: PlannedPipeline | None, distance: str = "euclidean") -> Node:
        """The pipeline's columns before any reduction, or with no pipeline the standardised original.

        Any other distance than the Euclidean is taken where the algorithm applies it.
        """
        stage = pipeline.space if pipeline else self.standardised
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
        units = Node("units", _units, (self.dataset,), is_work=False) if self.spec.dataset.period else None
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

    def nodes(self) -> list[Node]:
        """Every node of real work that is known in advance. The finalists' evidence follows from these."""
        nodes: list[Node | None] = [self.dataset]
        if self.spec.evidence.null_draws and self.candidates:
            nodes.append(self._null_model)
        for pipeline in self.pipelines:
            nodes += pipeline.stages
        for candidate in self.candidates:
            nodes += [candidate.shared_work, candidate.fit, candidate.scores, candidate.truth]
        if self.candidates and len(self.pipelines) <= MOST_WEIGHED:
            for pipeline in self.pipelines:
                nodes += self.nulls(pipeline)
        by_key: dict[str, Node] = {}
        for node in nodes:
            if node and node.is_work:
                by_key.setdefault(node.key, node)
        return list(by_key.values())
