"""Running steps and algorithms, with the guarantees that hold for all of them."""

import logging
import pickle
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.distance import ANGULAR, BY_CORRELATION
from ksweep_steps.errors import StudyError, TooLargeError
from ksweep_steps.facts import StepFacts
from ksweep_steps.message import Message, say
from ksweep_steps.method import Method, State
from ksweep_steps.names import listing
from ksweep_steps.rounding import without_noise
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.transform.base import Step

MOST_CLUSTERS = 500
_SMALLEST = 1e-120
"""Below this spread, squared distances vanish."""
_LIBRARIES = {"sklearn", "scipy", "umap"}
"""These check their input, and refuse it with a ValueError."""

unexpected_log = logging.getLogger("ksweep.unexpected")
"""At debug level, the traceback of each failure that looks like a bug."""


@dataclass(frozen=True, eq=False)
class Stage:
    """A space, and what the step that made it has learned."""

    space: Space
    state: State = field(default_factory=dict)
    facts: StepFacts = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """The facts of a wide table are lists of a million numbers, over which joblib's own pickler takes a second."""
        return _unpickled_stage, (self.space, self.state, pickle.dumps(self.facts))


def _unpickled_stage(space: Space, state: State, facts: bytes) -> Stage:
    return Stage(space, state, pickle.loads(facts))


@dataclass(frozen=True, eq=False)
class SharedWork:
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
    """Only where the fit keeps them. `memberships_of` serves every algorithm."""

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def noise(self) -> int:
        return len(self.labels) - int(self.sizes.sum())

    @property
    def smallest_share(self) -> float:
        """Of all the rows, in one cluster."""
        return int(self.sizes.min()) / len(self.labels) if self.k else 0

    @property
    def has_collapsed(self) -> bool:
        """Whether a component of a mixture has no spread, or fuzzy clusters have run together."""
        return bool(self.facts.get("collapsed"))


def memberships_of(clustering: Clustering, algorithm: Algorithm, space: Space, rows: Ints | slice) -> Floats | None:
    """These rows of the fitted space, by clusters. None if the algorithm gives no memberships."""
    if clustering.memberships is not None:
        return clustering.memberships[rows]
    with algorithm.running():
        by_own_label = algorithm.memberships(clustering.state, space.rows(rows))
    if by_own_label is None:
        return None
    own_labels = np.argsort(clustering.numbers)[-clustering.k :]
    return by_own_label.astype(np.float32)[:, own_labels]


def _is_refusal(error: Exception) -> bool:
    """Whether a library turned the data down. A ValueError from NumPy alone is more often a wrong shape of ours."""
    if isinstance(error, np.linalg.LinAlgError):
        return True
    # scikit-learn's error for an invalid parameter is also a TypeError, and is no fault of the data.
    if not isinstance(error, ValueError) or isinstance(error, TypeError):
        return False
    modules = [frame.f_globals.get("__name__") or "" for frame, _ in traceback.walk_tb(error.__traceback__)]
    return any(module.partition(".")[0] in _LIBRARIES for module in modules)


def _cause(error: Exception) -> Message | str:
    """What to tell the user of a failure. One that looks like a bug is logged too."""
    if isinstance(error, StudyError):
        return error.message
    if not _is_refusal(error):
        unexpected_log.debug("An unexpected failure", exc_info=error)
    return f"{type(error).__name__}: {error}"


def or_skip[T](work: Callable[[], T]) -> T | Message:
    """What `work` gives or, if it fails, the stated reason for a skip.

    A lack of memory is raised instead: it says nothing lasting about the candidate, and a skip would be cached.
    """
    try:
        return work()
    except MemoryError, TooLargeError:
        raise
    except Exception as error:
        return say("skipped_failed", cause=_cause(error))


def _in_fitting_order(space: Space, method: Method) -> Space:
    return space.rows(space.sorted_order) if method.sorts_rows else space


def _transform(step: Step, space: Space, seed: int, fitted_on: Space) -> tuple[State, Space]:
    try:
        state = step.fit(fitted_on, step.seed(seed))
        result = step.apply(state, space)
    except MemoryError, StudyError:
        raise
    except Exception as error:
        raise StudyError(say("error_step_failed", kind=step.kind, cause=_cause(error))) from error
    if not result.columns:
        raise StudyError(say("error_step_no_column", kind=step.kind))
    if not np.isfinite(result.values).all():
        finite = np.isfinite(result.values).all(axis=0)
        broken = [result.columns[i] for i in np.flatnonzero(~finite)]
        raise StudyError(say("error_step_not_finite", kind=step.kind, names=listing(broken)))
    return state, without_noise(space.derived(result.values, result.columns, result.levels))


def fit_step(before: Stage, step: Step, seed: int) -> Stage:
    """No step is given, or passes on, a column that varies only by rounding."""
    if before.space.matrix:
        with step.running():
            space, facts = step.fit_matrix(before.space.matrix, step.seed(seed))
        return Stage(space, facts=facts)
    given = without_noise(before.space)
    with step.running():
        # An embedding's state has a point for each row, so it sorts the rows itself and puts them back.
        fitted_on = _in_fitting_order(given, step) if step.predicts else given
        state, space = _transform(step, given, seed, fitted_on)
        return Stage(space, state, step.facts(state, given))


def refit_steps(space: Space, steps: Sequence[Step], seed: int, distance: str = "euclidean") -> Space:
    """The space that these steps make when they are fitted afresh, as on a resample.

    Its axes may be mirrored, unless that would change the `distance` between its rows.
    """
    space = without_noise(space)
    for position, step in enumerate(steps, 1):
        if position == len(steps) and distance not in BY_CORRELATION:
            space = step.shortcut(space)
        with step.running():
            _, space = _transform(step, space, seed, fitted_on=space)
    return space


def share(stage: Stage, algorithm: Algorithm, seed: int) -> SharedWork | Message:
    """The algorithm's work for every k, or why there is none."""

    def prepare() -> SharedWork:
        job = algorithm.job(_in_fitting_order(stage.space, algorithm), algorithm.seed(seed))
        job = replace(job, shared=algorithm.share(job))
        return SharedWork(job.shared, algorithm.shared_facts(job))

    with algorithm.running():
        return or_skip(prepare)


def relabel(space: Space, algorithm: Algorithm, ks: list[int], seed: int) -> dict[int, Ints]:
    """The bare labels for each k that can be fitted, as on a resample: from 1, with 0 for noise."""
    feasible = [k for k in dict.fromkeys(ks) if k <= len(space)]

    def fit() -> Sequence[Partition | Message]:
        job = algorithm.job(space, seed)
        return _sweep(algorithm, replace(job, shared=algorithm.share(job)), feasible)

    try:
        with algorithm.running():
            partitions = or_skip(fit)
    except TooLargeError:
        return {}
    if isinstance(partitions, Message):
        return {}
    fitted = zip(feasible, partitions, strict=True)
    return {k: np.maximum(own.labels, -1) + 1 for k, own in fitted if not isinstance(own, Message)}


def _lowest_row(values: Floats) -> list[float]:
    """The row that would come first if all were sorted."""
    tied_on_first_column = values[values[:, 0] == values[:, 0].min()]
    return min(tied_on_first_column.tolist())


def _sort_keys(features: Space) -> Floats:
    """What rows are sorted by: their values, or in a matrix the order of their names."""
    return np.argsort(features.sorted_order)[:, None].astype(float) if features.matrix else features.by_name().values


def _number(partition: Partition, duplicate_of: Ints, features: Floats) -> Clustering:
    """Number by size, and equal sizes by their lowest row, so that neither row order nor seed can matter."""
    own_labels = np.maximum(partition.labels, -1)[duplicate_of]
    sizes = np.bincount(own_labels + 1, minlength=MOST_CLUSTERS + 1)[1:]

    def rank(label: int) -> tuple[int, list[float]]:
        tied = (sizes == sizes[label]).sum() > 1
        return -sizes[label], _lowest_row(features[own_labels == label]) if tied else []

    order = sorted(np.flatnonzero(sizes).tolist(), key=rank)
    numbers = np.zeros(max(order, default=0) + 2, np.int16)
    numbers[order] = np.arange(1, len(order) + 1)

    facts = dict(partition.facts)
    if partition.exemplars is not None:
        facts["medoid_rows"] = partition.exemplars[order]
    memberships = None
    if partition.memberships is not None:
        memberships = partition.memberships[:, order].astype(np.float32)
    return Clustering(
        labels=numbers[own_labels],
        sizes=sizes[order],
        numbers=numbers,
        state=partition.state,
        scores=partition.scores,
        facts=facts,
        memberships=memberships,
    )


def _sweep(algorithm: Algorithm, job: Job, ks: list[int]) -> Sequence[Partition | Message]:
    """One k that fails does not take the others with it."""
    if not ks:
        return []
    partitions = or_skip(lambda: list(algorithm.sweep(job, ks)))
    if not isinstance(partitions, Message):
        return partitions
    if len(ks) == 1:
        return [partitions]
    return [_sweep(algorithm, job, [k])[0] for k in ks]


def _sweep_sorted(algorithm: Algorithm, job: Job, ks: list[int], duplicate_of: Ints) -> Sequence[Partition | Message]:
    """Fit on the sorted rows, and give the partitions in the order of the table."""
    if not algorithm.sorts_rows:
        return _sweep(algorithm, job, ks)
    order = job.space.sorted_order
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    # Identical rows all take the label of the one that is sorted first, wherever it stands in the file.
    first_places = places.copy()
    np.minimum.at(first_places, duplicate_of, places)

    def restored(partition: Partition) -> Partition:
        return replace(
            partition,
            labels=partition.labels[first_places],
            memberships=None if partition.memberships is None else partition.memberships[places],
            exemplars=None if partition.exemplars is None else order[partition.exemplars],
        )

    sorted_job = replace(job, space=job.space.rows(order), hint=None if job.hint is None else places[job.hint])
    return [item if isinstance(item, Message) else restored(item) for item in _sweep(algorithm, sorted_job, ks)]


def cluster(
    features: Stage,
    stage: Stage,
    algorithm: Algorithm,
    hint: Ints | None,
    shared_work: SharedWork | Message | None,
    seed: int,
    ks: list[int],
) -> list[Clustering | Message]:
    """A clustering for each k, or why there is none. A fit never splits rows that are at no distance."""
    space = stage.space
    shared = shared_work.value if isinstance(shared_work, SharedWork) else None
    job = replace(algorithm.job(space, algorithm.seed(seed)), hint=hint, shared=shared)
    rows = np.arange(len(space))
    duplicate_of = or_skip(lambda: job.geometry.first_duplicates()) if algorithm.fitted else rows
    if isinstance(duplicate_of, Message):
        return [duplicate_of] * len(ks)
    is_first = duplicate_of == rows
    distinct = int(is_first.sum())
    feasible = [k for k in ks if k <= distinct and distinct > 1]
    if feasible and algorithm.fitted and space.columns and np.ptp(space.values, axis=0).max() < _SMALLEST:
        return [say("undefined_overflow")] * len(ks)
    if feasible and isinstance(shared_work, Message):
        return [shared_work] * len(ks)

    with algorithm.running():
        partitions = dict(zip(feasible, _sweep_sorted(algorithm, job, feasible, duplicate_of), strict=True))

    sort_keys = _sort_keys(features.space)

    def finish(k: int) -> Clustering | Message:
        if k not in partitions and algorithm.metric in ANGULAR:
            return say("skipped_directions", distinct=distinct, distance=algorithm.metric)
        if k not in partitions:
            return say("skipped_distinct", distinct=distinct)
        partition = partitions[k]
        if isinstance(partition, Message):
            return partition
        if partition.labels.max() >= MOST_CLUSTERS:
            return say("skipped_many", found=int(partition.labels.max()) + 1, most=MOST_CLUSTERS)
        clustering = _number(partition, duplicate_of, sort_keys)
        if k and clustering.k != k:
            return say("skipped_fewer", found=clustering.k, k=k)
        if not k and algorithm.fitted:
            clustering.facts["distinct_rows"] = np.bincount(clustering.labels[is_first], minlength=1)[1:]
        return clustering

    return [finish(k) for k in ks]
