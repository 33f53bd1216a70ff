"""Where tasks run: in this process, in local processes, or on a Dask cluster. The results are the same."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import joblib

from ksweep.engine.graph import Node
from ksweep.engine.versions import fingerprint
from ksweep_steps import threads
from ksweep_steps.errors import Location, StudyError
from ksweep_steps.message import say
lazy from ksweep_steps.evidence.null_model import NullModel
lazy from ksweep_steps.fitting import Clustering, SharedWork, Stage

_MOST_JOBS = 256


@dataclass(frozen=True, eq=False)
class Task:
    work: Callable[..., Any]
    arguments: list[Any]
    where: Location
    remote: bool


def _perform(work: Callable[..., Any], where: Location, thread_count: int | None, *arguments: Any) -> Any:
    try:
        with threads.limited(thread_count):
            return work(*arguments)
    except StudyError as error:
        raise error.under(*where) from None


def _held(value: Any) -> Any:
    return value


class Workers(ExitStack):
    """By default every task runs here, and the kernels use all cores. Workers start only when a task needs them."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        super().__init__()
        if jobs is not None and not 1 <= jobs <= _MOST_JOBS:
            raise StudyError(say("error_jobs_range", most_jobs=_MOST_JOBS, jobs=jobs))
        self.jobs = jobs
        self.scheduler = scheduler
        self.parallel = bool(scheduler) or (jobs or 1) > 1
        self._client: Any = None
        self._sent: dict[int, tuple[Any, Any]] = {}
        """Each argument and its future, by `id`. The argument is held so that no other can take its id."""

    def divide(self, nodes: list[Node]) -> list[list[Node]]:
        """One task for each k, so that a single sweep can occupy several workers."""
        return [[node] for node in nodes] if nodes[0].remote and isinstance(nodes[0].item, int) else [nodes]

    def run(self, tasks: list[Task]) -> Iterator[Any]:
        """The results in order, each as soon as it is there."""
        away = [task for task in tasks if task.remote and self.parallel]
        results = self._send(away) if away else iter(())
        for task in tasks:
            if task.remote and self.parallel:
                yield next(results)
            else:
                yield _perform(task.work, task.where, 1 if self.jobs == 1 else None, *task.arguments)
        next(results, None)

    def _send(self, tasks: list[Task]) -> Iterator[Any]:
        if self.scheduler and not self._client:
            self._connect()
        calls = [(task.work, task.where, 1, *map(self._once, task.arguments)) for task in tasks]
        try:
            if self.scheduler:
                # Not through joblib, which would run the tasks here whenever the cluster is down to one thread.
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    futures = [self._client.submit(_perform, *call, pure=False) for call in calls]
                yield from self._client.gather(futures)
            else:
                parallel = joblib.Parallel(self.jobs, return_as="generator", mmap_mode="c")
                yield from parallel(joblib.delayed(_perform)(*call) for call in calls)
        except StudyError, MemoryError:
            raise
        except Exception as error:
            text = say("error_workers_failed", type=type(error).__name__, error=str(error))
            raise StudyError(text) from error

    def _connect(self) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise StudyError(say("error_needs_dask")) from None
        try:
            self._client = self.enter_context(Client(self.scheduler, timeout=10, set_as_default=False))
            self._client.wait_for_workers(1, timeout=30)
            theirs = self._client.run(fingerprint, "ksweep_steps")
        except Exception as error:
            raise StudyError(say("error_no_scheduler", scheduler=self.scheduler, error=str(error))) from error
        if set(theirs.values()) != {fingerprint("ksweep_steps")}:
            raise StudyError(say("error_worker_versions"))

    def _once(self, argument: Any) -> Any:
        """A space or a tree goes to each Dask worker once, however many tasks read it."""
        if not self._client or not isinstance(argument, Stage | SharedWork | Clustering | NullModel | np.ndarray):
            return argument
        if id(argument) not in self._sent:
            # As a task, which the scheduler keeps: scattered data would be lost with the worker that held it.
            self._sent[id(argument)] = argument, self._client.submit(_held, argument, pure=False)
        _, future = self._sent[id(argument)]
        return future
