"""Silhouettes and Dunn's extremes in any geometry: by the pair kernel where it has the metric, and else plainly."""

import numpy as np

from ksweep_steps.distance import blocks
from ksweep_steps.geometry import Geometry
from ksweep_steps.space import Floats, Ints
lazy from ksweep_steps.kernels import pairs
lazy from ksweep_steps.kernels.pairs import PairSummary

_KERNEL_METRICS = ("euclidean", "sqeuclidean", "cityblock")


class _Tally:
    """One labeling's figures, gathered from some rows at a time. Rows labelled -1 take no part."""

    def __init__(self, labels: Ints) -> None:
        self.labels = labels
        self.sizes = np.bincount(labels[labels >= 0])
        self.by_cluster = np.argsort(labels, kind="stable")[-self.sizes.sum() :]
        self.starts = self.sizes.cumsum() - self.sizes
        self.silhouettes = np.zeros(len(labels))
        self.within_sum = 0.0
        self.separation = np.inf
        self.diameter = 0.0

    def add(self, rows: slice | Ints, to_all: Floats) -> None:
        grouped = to_all[:, self.by_cluster]
        labels = self.labels[rows]
        is_own = labels[:, None] == np.arange(len(self.sizes))
        totals = np.add.reduceat(grouped, self.starts, axis=1)
        self.within_sum += totals[is_own].sum() / 2
        self.separation = min(self.separation, np.minimum.reduceat(grouped, self.starts, axis=1)[~is_own].min())
        self.diameter = max(self.diameter, np.maximum.reduceat(grouped, self.starts, axis=1)[is_own].max())

        fellows = self.sizes[labels] - 1
        inside = totals[is_own] / np.maximum(fellows, 1)
        nearest = np.where(is_own, np.inf, totals / self.sizes).min(axis=1)
        larger = np.maximum(inside, nearest)
        # A row alone in its cluster scores 0.
        defined = (fellows > 0) & (larger > 0)
        self.silhouettes[rows] = np.divide(nearest - inside, larger, out=np.zeros(len(labels)), where=defined)


def summarise(geometry: Geometry, labelings: list[Ints]) -> list[PairSummary]:
    """Each labeling numbers two or more clusters from 0, none of them empty."""
    if geometry.metric in _KERNEL_METRICS:
        return pairs.summarise(geometry.as_points(), labelings, geometry.metric)
    tallies = [_Tally(labels) for labels in labelings]
    for block in blocks(len(geometry), len(geometry)):
        distances = geometry.from_rows(block)
        for tally in tallies:
            tally.add(block, distances)
    return [
        pairs.PairSummary(
            silhouettes=tally.silhouettes,
            within_sum=float(tally.within_sum),
            separation=float(tally.separation),
            diameter=float(tally.diameter),
        )
        for tally in tallies
    ]


def silhouettes_of(geometry: Geometry, labelings: list[Ints], samples: list[Ints]) -> list[Floats]:
    """For each labeling, the exact silhouettes of its sample of rows. Noise is labelled -1."""
    if geometry.metric in _KERNEL_METRICS:
        return pairs.silhouettes_of(geometry.as_points(), labelings, samples, geometry.metric)
    silhouettes: list[Floats] = []
    for labels, sample in zip(labelings, samples, strict=True):
        tally = _Tally(labels)
        for block in blocks(len(sample), len(geometry)):
            tally.add(sample[block], geometry.from_rows(sample[block]))
        silhouettes.append(tally.silhouettes[sample])
    return silhouettes
