"""Whether other pipelines and algorithms find the same clusters."""

import math
from collections.abc import Sequence

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.scores.agreement import adjusted_rand, cross_table
from ksweep_steps.scores.base import Direction, Score
from ksweep_steps.space import Ints

CONSENSUS = Score("consensus", Direction.HIGHER, decimals=2)

_MOST_PEERS = 40
"""Keeps the work linear in the candidates of a wide sweep."""


def consensus(clustering: Clustering, voters: Sequence[Clustering], rows: Ints) -> float | None:
    """The mean adjusted Rand index, on these rows, with the voters that have as many clusters. None if none has."""
    peers = [voter for voter in voters if voter.k == clustering.k]
    if not peers:
        return None
    every = math.ceil(len(peers) / _MOST_PEERS)
    labels = clustering.labels[rows]
    return float(np.mean([adjusted_rand(cross_table(labels, peer.labels[rows])) for peer in peers[::every]]))
