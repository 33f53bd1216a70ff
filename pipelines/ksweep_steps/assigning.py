"""Giving rows that a fit has not seen the numbers of its clusters."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.fitting import Clustering
from ksweep_steps.method import State
from ksweep_steps.space import Ints, Space


@dataclass(frozen=True, eq=False)
class Assigner:
    """From a row of the pipeline's space to its cluster number."""

    algorithm: Algorithm
    state: State
    numbers: Ints

    @classmethod
    def of(cls, algorithm: Algorithm, clustering: Clustering, space: Space) -> "Assigner":
        if clustering.state:
            return cls(algorithm, clustering.state, clustering.numbers)
        return cls(algorithm, algorithm.remember(space, clustering.labels), np.arange(clustering.k + 1))

    def label(self, space: Space) -> Ints:
        own_labels = self.algorithm.predict(self.state, space)
        # A cluster that held none of the study's rows has no number, so a row that falls in it is noise.
        numbers = np.append(self.numbers, 0)
        return numbers[np.minimum(own_labels, len(self.numbers))]
