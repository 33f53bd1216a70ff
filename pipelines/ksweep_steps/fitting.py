"""Running steps and algorithms, with the guarantees that hold for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.distance import first_twins
from ksweep_steps.errors import StudyError, TooLargeError
from ksweep_steps.facts import StepFacts
from ksweep_steps.message import Message, say
from ksweep_steps.method import State
from ksweep_steps.names import listing
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.transform.base import Step

MOST_CLUSTERS = 500
_SMALLEST = 1e-120
"""Below this spread, squared distances vanish."""


@dataclass(frozen=True, eq=False)
class Stage:
    """A space, and what the step that made it has learned."""

    space: Space
    state: State = field(default_factory=dict)
    facts: StepFacts = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Shared:
    """An algorithm's work for every k, such as a tree."""

    value: Any
    facts: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Clustering:
    """A candidate's partition. Clusters count from 1 by falling size, and noise is 0."""

    labels: Ints
    sizes: Ints
    numbers: Ints
    """Our number for each of the algorithm's own labels. The last entry serves its -1."""
    state: State
    scores: dict[str, float | Message]
    facts: dict[str, Any]
    memberships: Floats | None

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def noise(self) -> int:
        return len(self.labels) - int(self.sizes.sum())


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError | TooLargeError):
        raise error
    return str(error) if isinstance(error, StudyError) else f"{type(error).__name__}: {error}"


def _transform(step: Step, space: Space, seed: int) -> tuple[State, Space]:
    try:
        state = step.fit(space, step.seed(seed))
        result = step.apply(state, space)
    except StudyError:
        raise
    except Exception as error:
        raise StudyError(f"{step.kind} failed on this table. {_cause(error)}") from error
    if not result.columns:
        raise StudyError(f"{step.kind} leaves no column: the rows do not differ.")
    if not np.isfinite(result.values).all():
        broken = [name for name, x in zip(result.columns, result.values.T, strict=True) if not np.isfinite(x).all()]
        raise StudyError(f"{step.kind} gives values that are not finite in: {listing(broken)}.")
    return state, result


def fit_step(before: Stage, step: Step, seed: int) -> Stage:
    with step.running():
        state, space = _transform(step, before.space, seed)
        return Stage(space, state, step.facts(state, before.space))


def refit_steps(space: Space, steps: Sequence[Step], seed: int) -> Space:
    for step in steps:
        with step.running():
            space = _transform(step, space, seed)[1]
    return space


def share(stage: Stage, algorithm: Algorithm, seed: int) -> Shared | Message:
    job = Job(stage.space, algorithm.seed(seed))
    with algorithm.running():
        try:
            job = replace(job, shared=algorithm.share(job))
            return Shared(job.shared, algorithm.shared_facts(job))
        except Exception as error:
            return say("skipped_failed", cause=_cause(error))


def _number(partition: Partition, twins: Ints, features: Floats) -> Clustering:
    """Number by size, and equal sizes by their lowest row, so that neither row order nor seed can matter."""
    own = np.maximum(partition.labels, -1)[twins]
    sizes = np.bincount(own + 1, minlength=MOST_CLUSTERS + 1)[1:]

    def rank(label: int) -> tuple[int, list[float]]:
        if (sizes == sizes[label]).sum() == 1:
            return -sizes[label], []
        members = features[own == label]
        members = members[members[:, 0] == members[:, 0].min()]
        return -sizes[label], min(members.tolist())

    order = sorted(np.flatnonzero(sizes).tolist(), key=rank)
    numbers = np.zeros(max(order, default=0) + 2, np.int16)
    numbers[order] = np.arange(1, len(order) + 1)
    memberships = None if partition.memberships is None else partition.memberships[:, order].astype(np.float32)
    facts = partition.facts | ({} if partition.exemplars is None else {"medoid_rows": partition.exemplars[order]})
    return Clustering(numbers[own], sizes[order], numbers, partition.state, partition.scores, facts, memberships)


def _sweep(algorithm: Algorithm, job: Job, ks: list[int]) -> list[Partition | Message]:
    """One k that fails does not take the others with it."""
    try:
        return list(algorithm.sweep(job, ks)) if ks else []
    except Exception as error:
        failure = say("skipped_failed", cause=_cause(error))
    return [failure] if len(ks) == 1 else [_sweep(algorithm, job, [k])[0] for k in ks]


def cluster(
    features: Stage,
    stage: Stage,
    algorithm: Algorithm,
    hint: Ints | None,
    shared: Shared | Message | None,
    seed: int,
    ks: list[int],
) -> list[Clustering | Message]:
    """A clustering for each k, or why there is none. A fit never splits identical rows."""
    rows = np.arange(len(stage.space))
    twins = first_twins(stage.space.values) if algorithm.fitted else rows
    distinct = int((twins == rows).sum())
    feasible = [k for k in ks if k <= distinct and distinct > 1]
    if feasible and algorithm.fitted and np.ptp(stage.space.values, axis=0).max() < _SMALLEST:
        return [say("undefined_overflow")] * len(ks)
    if isinstance(shared, Message) and feasible:
        return [shared] * len(ks)
    job = Job(stage.space, algorithm.seed(seed), hint, shared.value if isinstance(shared, Shared) else None)
    with algorithm.running():
        found = dict(zip(feasible, _sweep(algorithm, job, feasible), strict=True))

    def finish(k: int) -> Clustering | Message:
        if isinstance(partition := found.get(k, say("skipped_distinct", distinct=distinct)), Message):
            return partition
        if partition.labels.max() >= MOST_CLUSTERS:
            return say("skipped_many", found=int(partition.labels.max()) + 1, most=MOST_CLUSTERS)
        clustering = _number(partition, twins, features.space.values)
        if k and clustering.k != k:
            return say("skipped_fewer", found=clustering.k, k=k)
        if not k and algorithm.fitted:
            clustering.facts["distinct_rows"] = np.bincount(clustering.labels[twins == rows], minlength=1)[1:]
        return clustering

    return [finish(k) for k in ks]
