"""Running methods many times over, in threads where that is safe and pays."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from ksweep_steps import threads
from ksweep_steps.method import Method, one_thread
from ksweep_steps.space import Space

_FEWEST_CELLS = 2000
"""On a smaller table the threads would mostly wait for Python's lock."""
_MOST_CELLS = 2_000_000
"""Each thread holds several copies of the table."""


def repeat[Outcome](
    work: Callable[[int], Outcome], draws: Sequence[int], methods: Sequence[Method], table: Space
) -> list[Outcome]:
    """`work` for each draw. It runs these `methods` on about as many cells as `table` has."""
    cells = table.values.size
    # A user's own object may not be safe in threads.
    in_threads = _FEWEST_CELLS < cells <= _MOST_CELLS and all(method.is_ours for method in methods)
    # The first draw loads every library, so that one limit on their threads and warnings holds for all the others.
    with one_thread():
        outcomes = [work(draw) for draw in draws[:1]]
    with ExitStack() as running:
        running.enter_context(one_thread())
        for method in methods:
            running.enter_context(method.running())
        return outcomes + threads.spread(work, draws[1:], in_threads)
