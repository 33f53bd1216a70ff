"""The pipelines, methods and candidates of a plan, each with its name and its nodes."""

import itertools
from collections import Counter
from dataclasses import dataclass
from typing import Any

from ksweep.engine.graph import Node
from ksweep.spec.entries import Entry, shown
from ksweep.spec.model import Selection, Spec
from ksweep_steps import fitting
from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import Location
from ksweep_steps.transform.base import Step


@dataclass(frozen=True, eq=False, kw_only=True)
class PlannedPipeline:
    name: str
    written: str
    """Its name in the spec, before any sweep."""
    steps: list[Step]
    stages: list[Node]
    """The features, then the result of each step."""

    @property
    def space(self) -> Node:
        return self.stages[-1]

    def matches(self, selection: Selection) -> bool:
        return selection.pipeline in (None, self.name, self.written)


@dataclass(frozen=True, eq=False, kw_only=True)
class PlannedMethod:
    name: str
    algorithm: Algorithm
    where: Location

    @property
    def spellings(self) -> list[str]:
        """What `choose` and `expect` may call it."""
        spellings = [self.name, self.algorithm.kind]
        if self.name == self.algorithm.kind:
            spellings.append(f"{self.name}()")  # this one alone, where the kind would take in its variants too
        if self.algorithm.shorthand:
            spellings.append(str(getattr(self.algorithm, self.algorithm.shorthand)))
        return spellings


@dataclass(frozen=True, eq=False, kw_only=True)
class PlannedAnalysis:
    name: str
    method: AnalysisMethod[Any]
    where: Location


@dataclass(frozen=True, eq=False, kw_only=True)
class PlannedCandidate:
    pipeline: PlannedPipeline
    method: PlannedMethod
    k: int
    """0 where the algorithm finds its own."""
    shared_work: Node | None
    fit: Node
    scores: Node
    truth: Node | None

    @property
    def name(self) -> str:
        return f"{self.pipeline.name}/{self.method.name}" + (f"/k={self.k}" if self.k else "")

    def matches(self, selection: Selection) -> bool:
        """Whether it has the selection's pipeline and algorithm."""
        return self.pipeline.matches(selection) and selection.algorithm in (None, *self.method.spellings)


class _Namer:
    """Tells repeats of a name apart: pca, pca#2, pca#3."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def name(self, base: str, settings: list[str]) -> str:
        name = f"{base}({', '.join(settings)})" if settings else base
        self._uses[name] += 1
        return name if self._uses[name] == 1 else f"{name}#{self._uses[name]}"


def _settings(algorithm: Algorithm, entry: Entry[Algorithm]) -> list[str]:
    """Its main option, those that are swept, and those that are not the default."""
    fields = type(algorithm).model_fields
    settings = []
    for key, value in algorithm.params().items():
        if key == algorithm.shorthand:
            settings.append(shown(value))
        elif key in fields and (key in entry.swept or value != fields[key].default):
            settings.append(f"{key}={shown(value)}")
    return settings


def plan_methods(spec: Spec) -> list[PlannedMethod]:
    """An algorithm that the spec gives twice is run once."""
    distinct: dict[str, tuple[int, Algorithm]] = {}
    for position, entry in enumerate(spec.cluster):
        for algorithm in entry.variants:
            distinct[str(algorithm.identity())] = position, algorithm
    namer = _Namer()
    return [
        PlannedMethod(
            name=namer.name(algorithm.kind, _settings(algorithm, spec.cluster[position])),
            algorithm=algorithm,
            where=("cluster", position, algorithm.kind),
        )
        for position, algorithm in distinct.values()
    ]


def plan_analyses(spec: Spec) -> list[PlannedAnalysis]:
    namer = _Namer()
    return [
        PlannedAnalysis(name=namer.name(method.kind, []), method=method, where=("analyses", position, method.kind))
        for position, entry in enumerate(spec.analyses)
        for method in entry.variants
    ]


def _swept_settings(steps: list[Step], entries: list[Entry[Step]]) -> list[str]:
    return [
        f"{step.kind if key == 'default' else key}={shown(getattr(step, key))}"
        for step, entry in zip(steps, entries, strict=True)
        for key in entry.swept
    ]


def plan_pipelines(spec: Spec, features: Node) -> list[PlannedPipeline]:
    """One for each combination of the values that a written pipeline sweeps."""
    namer = _Namer()
    pipelines = []
    for written, entries in spec.pipelines.items():
        for combination in itertools.product(*(entry.variants for entry in entries)):
            steps = list(combination)
            name = namer.name(written, _swept_settings(steps, entries))
            stages = [features]
            for position, step in enumerate(steps):
                where = ("pipelines", written, position, step.kind)
                inputs = (stages[-1], step, spec.seed)
                stages.append(Node(f"{name}: {step.kind}", fitting.fit_step, inputs, where=where))
            pipelines.append(PlannedPipeline(name=name, written=written, steps=steps, stages=stages))
    return pipelines
