"""Computes nodes: from memory, else from the cache, else from their parents."""

import graphlib
import logging
from collections import defaultdict
from collections.abc import Iterable
from time import perf_counter
from typing import Any

from ksweep.engine.cache import MISS, Cache
from ksweep.engine.graph import Node
from ksweep.engine.workers import Task, Workers

log = logging.getLogger("ksweep")


class Engine:
    def __init__(self, cache: Cache, workers: Workers) -> None:
        self.cache = cache
        self.workers = workers
        self.values: dict[str, Any] = {}
        self.computed: dict[str, str] = {}
        """The label of each node computed, by key."""
        self.asked: set[str] = set()
        self.seconds: defaultdict[str, float] = defaultdict(float)

    def __getitem__(self, node: Node) -> Any:
        if node.key not in self.values:
            self.run([node])
        return self.values[node.key]

    def run(self, wanted: Iterable[Node]) -> None:
        missing: dict[str, Node] = {}
        for node in wanted:
            self._recall(node, missing)
        order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for key, node in missing.items():
            order.add(key, *(parent.key for parent in node.parents if parent.key in missing))
        order.prepare()
        while order.is_active():
            ready = [missing[key] for key in order.get_ready()]
            batches: dict[str, list[Node]] = {}
            for node in ready:
                batches.setdefault(node.batch, []).append(node)
            self._compute(list(batches.values()))
            order.done(*(node.key for node in ready))

    def _recall(self, node: Node, missing: dict[str, Node]) -> None:
        if node.key in self.values or node.key in missing:
            return
        if node.is_work:
            self.asked.add(node.key)
            value = self.cache.load(node.key)
            if value is not MISS:
                self.values[node.key] = value
                return
        missing[node.key] = node
        for parent in node.parents:
            self._recall(parent, missing)

    def _task(self, nodes: list[Node]) -> Task:
        def value(argument: Any) -> Any:
            return self.values[argument.key] if isinstance(argument, Node) else argument

        first = nodes[0]
        items = [] if first.item is None else [[value(node.item) for node in nodes]]
        return Task(first.work, [*map(value, first.inputs), *items], first.where, first.remote)

    def _keep(self, node: Node, value: Any) -> None:
        self.values[node.key] = value
        if node.is_work:
            self.computed[node.key] = node.label
            if node.reusable:
                self.cache.save(node.key, value)

    def _compute(self, batches: list[list[Node]]) -> None:
        if self.workers.parallel:
            batches = [part for nodes in batches for part in self.workers.divide(nodes)]
        results = self.workers.run([self._task(nodes) for nodes in batches])
        for nodes in batches:
            first = nodes[0]
            if first.is_work:
                log.info("%s", first.label)
            start = perf_counter()
            result = next(results)
            values = [result] if first.item is None else result
            for node, value in zip(nodes, values, strict=True):
                self._keep(node, value)
            if first.is_work:
                self.seconds[first.label] += perf_counter() - start
        next(results, None)  # lets joblib finish in good order
