"""Threads for kernels that release the GIL. No result depends on their number."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_DEFAULT = min(_CORES, 8)
_allowed = ContextVar("threads", default=_DEFAULT)


def count() -> int:
    return _allowed.get()


@contextmanager
def limited(threads: int | None) -> Iterator[None]:
    token = _allowed.set(threads or count())
    try:
        yield
    finally:
        _allowed.reset(token)


def spread[T, R](work: Callable[[T], R], items: Sequence[T], worthwhile: bool = True) -> list[R]:
    """`work` on each item, in order. Starting threads costs more than a small job saves."""
    if not worthwhile or count() == 1 or len(items) < 2:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(count(), initializer=_allowed.set, initargs=(1,))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
