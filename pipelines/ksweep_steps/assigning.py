"""Giving rows that a fit has not seen the numbers of its clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.distance import defined
from ksweep_steps.fitting import Clustering
from ksweep_steps.method import State
from ksweep_steps.space import Ints, Space
from ksweep_steps.transform.base import Step


@dataclass(frozen=True, eq=False)
class Assigner:
    """From a row of the pipeline's space to its cluster number."""

    algorithm: Algorithm
    state: State
    numbers: Ints

    @classmethod
    def of(cls, algorithm: Algorithm, clustering: Clustering, space: Space) -> Assigner:
        if clustering.state:
            return cls(algorithm, clustering.state, clustering.numbers)
        return cls(algorithm, algorithm.remember(space, clustering.labels), np.arange(clustering.k + 1))

    def label(self, space: Space) -> Ints:
        own_labels = self.algorithm.predict(self.state, space)
        # A cluster that held none of the study's rows has no number, so a row that falls in it is noise.
        numbers = np.append(self.numbers, 0)
        return numbers[np.minimum(own_labels, len(self.numbers))]

    def label_after(self, steps: Sequence[tuple[Step, State]], features: Space) -> Ints:
        """For rows that have yet to go through these fitted steps; -1 where one is undefined, as log is for 0."""
        labels = np.full(len(features), -1)
        rows = np.arange(len(features))
        space = features
        for step, state in steps:
            if len(rows):
                with step.running():
                    space = step.apply(state, space)
                finite = np.isfinite(space.values).all(axis=1)
                rows = rows[finite]
                space = space.rows(finite)
        if not len(rows):
            return labels
        measurable = defined(space, self.algorithm.metric)
        if measurable.any():
            labels[rows[measurable]] = self.label(space.rows(measurable))
        return labels
