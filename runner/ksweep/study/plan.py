"""From a spec to its keyed DAG. Shared prefixes get the same keys, so they are computed once."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ksweep.engine.graph import Node
from ksweep.spec.entries import MOST_CANDIDATES, shown
from ksweep.spec.load import Study
from ksweep.spec.model import Selection
from ksweep.spec.yaml_text import FULL_WIDTH
from ksweep.study import source as sources
from ksweep_steps import fitting
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import Location, Problem, StudyError, collecting
from ksweep_steps.evidence import choice_of_k, stability, structure
from ksweep_steps.names import suggest
from ksweep_steps.scores import scoring as scores
from ksweep_steps.scores import truth
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.base import Step
from ksweep_steps.transform.scale import Scale

MOST_WEIGHED = 8
"""The most pipelines that get evidence."""
_DRAWS_A_TASK = 25


@dataclass(frozen=True, eq=False)
class PlannedPipeline:
    name: str
    written: str
    """Its name in the spec, before any sweep."""
    steps: list[Step]
    stages: list[Node]


@dataclass(frozen=True, eq=False)
class PlannedMethod:
    name: str
    algorithm: Algorithm
    where: Location

    @property
    def spellings(self) -> list[str]:
        short = self.algorithm.shorthand
        return [self.name, self.algorithm.kind, *([str(getattr(self.algorithm, short))] if short else [])]


@dataclass(frozen=True, eq=False)
class PlannedCandidate:
    pipeline: PlannedPipeline
    method: PlannedMethod
    k: int
    shared: Node | None
    fit: Node
    scores: Node
    truth: Node | None

    @property
    def name(self) -> str:
        return f"{self.pipeline.name}/{self.method.name}" + (f"/k={self.k}" if self.k else "")

    def fits(self, selection: Selection) -> bool:
        in_pipeline = selection.pipeline in (None, self.pipeline.name, self.pipeline.written)
        return in_pipeline and selection.algorithm in (None, *self.method.spellings)


def _features(dataset: Dataset) -> fitting.Stage:
    return fitting.Stage(dataset.features)


def _measured(dataset: Dataset) -> fitting.Stage:
    """Filled-in values pile up in one place, which a test would take for a cluster."""
    return fitting.Stage(dataset.features.rows(np.delete(np.arange(len(dataset.used)), dataset.filled)))


def _hint(dataset: Dataset, algorithm: Algorithm) -> Ints | None:
    return algorithm.hint(dataset)


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    return [f"{name}#{seen[name]}" if seen.update([name]) or seen[name] > 1 else name for name in names]


def _chunks(draws: int) -> list[range]:
    return [range(first, min(first + _DRAWS_A_TASK, draws)) for first in range(0, draws, _DRAWS_A_TASK)]


class Plan:
    def __init__(self, study: Study, source: sources.Source) -> None:
        self.study, self.spec, self.source = study, study.spec, source
        self.methods = self._methods()
        self._check_count()
        also = [name for method in self.methods for name in method.algorithm.columns_needed()]
        reading = self.spec.dataset.model_copy(update=dict.fromkeys(("path", "url", "sha256", "builtin")))
        self.dataset = Node("read the table", sources.load, (source, reading, also), where=("dataset",))
        self.features = Node("features", _features, (self.dataset,), stored=False)
        filled = self.spec.dataset.missing not in (None, "drop")
        measured = Node("features", _measured, (self.dataset,), stored=False) if filled else self.features
        self._cloud = Node("null model", structure.null_model, (measured, self.spec.seed))
        self.standardised = Node("standardise", fitting.fit_step, (self.features, Scale(), self.spec.seed))
        self.pipelines = self._pipelines()
        self.candidates = [
            item for p in self.pipelines for method in self.methods for item in self._candidates(p, method)
        ]
        self._check_selections()

    def _methods(self) -> list[PlannedMethod]:
        found = {}
        for i, entry in enumerate(self.spec.cluster):
            for algorithm in entry.variants:
                fields = type(algorithm).model_fields
                parts = [
                    shown(value) if key == algorithm.shorthand else f"{key}={shown(value)}"
                    for key, value in algorithm.params().items()
                    if key in fields and (key in (algorithm.shorthand, *entry.swept) or value != fields[key].default)
                ]
                name = algorithm.kind + (f"({', '.join(parts)})" if parts else "")
                found[str(algorithm.identity())] = name, algorithm, ("cluster", i, algorithm.kind)
        names = _distinct([name for name, _, _ in found.values()])
        return [PlannedMethod(name, *rest) for name, (_, *rest) in zip(names, found.values(), strict=True)]  # type: ignore[arg-type]

    def _check_count(self) -> None:
        pipelines = sum(math.prod(len(entry.variants) for entry in steps) for steps in self.spec.pipelines.values())
        each = sum(len(method.algorithm.ks(self.spec.k)) for method in self.methods)
        if pipelines * each > MOST_CANDIDATES:
            text = f"{pipelines:,} pipeline(s) with {each:,} fits each make {pipelines * each:,} candidates"
            raise StudyError(Problem(f"{text}; the limit is {MOST_CANDIDATES:,}. Narrow k or the sweeps.", ("k",)))

    def _pipelines(self) -> list[PlannedPipeline]:
        found = []
        for written, entries in self.spec.pipelines.items():
            for steps in itertools.product(*(entry.variants for entry in entries)):
                swept = [
                    f"{step.kind if key == 'default' else key}={shown(getattr(step, key))}"
                    for step, entry in zip(steps, entries, strict=True)
                    for key in entry.swept
                ]
                found.append((written + (f"({', '.join(swept)})" if swept else ""), written, list(steps)))
        pipelines = []
        for name, (_, written, chain) in zip(_distinct([name for name, _, _ in found]), found, strict=True):
            stages = [self.features]
            for i, step in enumerate(chain):
                inputs, where = (stages[-1], step, self.spec.seed), ("pipelines", written, i, step.kind)
                stages.append(Node(f"{name}: {step.kind}", fitting.fit_step, inputs, where=where))
            pipelines.append(PlannedPipeline(name, written, chain, stages))
        return pipelines

    def _candidates(self, pipeline: PlannedPipeline, method: PlannedMethod) -> Iterator[PlannedCandidate]:
        stage, algorithm, seed = pipeline.stages[-1], method.algorithm, self.spec.seed
        label = f"{pipeline.name}: {method.name}"
        shared = (
            Node(f"{label} tree", fitting.share, (stage, algorithm, seed), remote=True) if algorithm.shares else None
        )
        hint = Node("hint", _hint, (self.dataset, algorithm), where=method.where, stored=False)
        for k in algorithm.ks(sorted(self.spec.k)):
            fit = Node(label, fitting.cluster, (self.features, stage, algorithm, hint, shared, seed), k, remote=True)
            match = Node("known classes", truth.match, (self.dataset,), fit) if self.spec.dataset.truth else None
            yield PlannedCandidate(
                pipeline, method, k, shared, fit, self.score(pipeline.name, stage, algorithm.metric, fit), match
            )

    def _check_selections(self) -> None:
        choose = self.spec.choose
        names = {
            "pipeline": dict.fromkeys(name for p in self.pipelines for name in (p.written, p.name)),
            "algorithm": dict.fromkeys(name for method in self.methods for name in method.spellings),
        }
        selections = [(("choose",), choose), *((("expect", i), item) for i, item in enumerate(self.spec.expect))]
        with collecting() as attempt:
            for (where, selection), (key, valid) in itertools.product(selections, names.items()):
                with attempt(*where, key):
                    if (name := getattr(selection, key)) not in (None, *valid):
                        raise StudyError(f"This study has no {key} '{name}'. {suggest(name, valid)}")
            with attempt("report", "names", "labels"):
                labels = self.spec.report.names.labels if self.spec.report.names else []
                if labels and not any(item.k in (0, len(labels)) and len(labels) > 1 for item in self.candidates):
                    hint = FULL_WIDTH if "，" in labels[0] else "Give one for each cluster, as in [low, middle, high]."
                    raise StudyError(f"{len(labels)} label(s) fit no k that divides the rows here. {hint}")
            with attempt("choose", "k"):
                if choose.k and not any(item.k in (0, choose.k) for item in self.candidates):
                    raise StudyError(f"k = {choose.k} is chosen but not tried. Add it to `k`.")

    def score(self, space: str, stage: Node, distance: str, fit: Node) -> Node:
        inputs = (stage, distance, "c_index" in self.spec.scores, self.spec.seed)
        return Node(f"{space}: scores", scores.score, inputs, fit, remote=True)

    def nulls(self, pipeline: PlannedPipeline) -> list[Node]:
        """Up to the first embedding, which is too slow to repeat and makes clusters out of any cloud."""
        steps = list(itertools.takewhile(lambda step: step.predicts, pipeline.steps))
        label, seed = f"{pipeline.name}: null clouds", self.spec.seed
        chunks = _chunks(self.spec.evidence.null_draws)
        return [Node(label, structure.draw_nulls, (self._cloud, steps, seed, chunk), remote=True) for chunk in chunks]

    def resamples(self, candidate: PlannedCandidate) -> list[Node]:
        """From the last embedding on, which is held fixed."""
        pipeline, algorithm = candidate.pipeline, candidate.method.algorithm
        first = max((i + 1 for i, step in enumerate(pipeline.steps) if not step.predicts), default=0)
        inputs = (pipeline.stages[first], pipeline.steps[first:], algorithm, candidate.fit, self.spec.seed)
        chunks = _chunks(self.spec.evidence.resamples if algorithm.fitted else 0)
        return [
            Node(f"{candidate.name}: resamples", stability.resample, (*inputs, chunk), remote=True) for chunk in chunks
        ]

    def rules(self, pipeline: PlannedPipeline, most: int) -> tuple[list[Node], list[Node]]:
        """The gap statistic and prediction strength, for each k from 1."""
        draws, inputs = self.spec.evidence.null_draws, (pipeline.stages[-1], self.spec.seed)
        ks = range(1, min(most, choice_of_k.MOST_K) + 1) if draws and len(self.spec.k) > 1 else ()
        return (
            [Node(f"{pipeline.name}: gap statistic", choice_of_k.gap, (*inputs, draws), k) for k in ks],
            [Node(f"{pipeline.name}: prediction strength", choice_of_k.strength, (*inputs, draws // 3), k) for k in ks],
        )

    def steps(self) -> list[Node]:
        """Every step that is known in advance. The finalists' evidence follows from these."""
        nodes: Iterable[Node | None] = [
            self.dataset,
            self._cloud if self.spec.evidence.null_draws else None,
            *(stage for pipeline in self.pipelines for stage in pipeline.stages),
            *(node for item in self.candidates for node in (item.shared, item.fit, item.scores, item.truth)),
            *(node for p in self.pipelines if len(self.pipelines) <= MOST_WEIGHED for node in self.nulls(p)),
        ]
        found: dict[str, Node] = {}
        for node in nodes:
            if node and node.stored:
                found.setdefault(node.key, node)
        return list(found.values())
