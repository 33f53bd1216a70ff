"""The two measures of k that need simulation: the gap statistic and prediction strength."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps import threads
from ksweep_steps.evidence.sample import sampled
from ksweep_steps.fitting import Stage
from ksweep_steps.geometry import Geometry
from ksweep_steps.method import Effort, derive_seed, one_thread
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import Compact, Floats
lazy from ksweep_steps.kernels.kmeans import nearest, optima

MOST_K = 20
_GAP_STARTS = 10
"""For the table and its references alike: a better search on one side would pass for a gap."""
_STRENGTH_STARTS = 10
_GAP_CELLS_FOR_THREADS = 2000
_STRENGTH_CELLS_FOR_THREADS = 4000


@dataclass(frozen=True)
class Simulated:
    k: int
    value: float
    se: float


def _points(stage: Stage, seed: int) -> Floats:
    with one_thread():
        return Compact(Geometry.of(sampled(stage, seed)).as_points()).points


def gap(stage: Stage, seed: int, draws: int, ks: list[int]) -> list[Simulated | None]:
    """Tibshirani, Walther and Hastie 2001: k-means, squared distances, and a uniform box on the principal axes."""
    points = _points(stage, seed)
    total = points.var(axis=0).sum() * len(points)

    def log_within(table: Floats, fit_seed: int) -> Floats:
        fits = optima(table, ks, _GAP_STARTS, fit_seed, Effort.ROUGH)
        return np.log(np.maximum([fit.within_ss for fit in fits], 1e-12 * total))

    with one_thread():
        centred = points - points.mean(axis=0)
        on_axes = centred @ np.linalg.svd(centred, full_matrices=False).Vh.T
        box = np.ptp(on_axes, axis=0)

        def reference(draw: int) -> Floats:
            draw_seed = derive_seed(seed, "gap", draw)
            return log_within(np.random.default_rng(draw_seed).random(on_axes.shape) * box, draw_seed)

        references = np.array(threads.spread(reference, range(draws), points.size > _GAP_CELLS_FOR_THREADS))
        gaps_by_k = np.ascontiguousarray((references - log_within(points, seed)).T)
        return [
            Simulated(k, gaps.mean(), gaps.std(ddof=1) * np.sqrt(1 + 1 / draws))
            if k < len(points) and draws > 1
            else None
            for k, gaps in zip(ks, gaps_by_k, strict=True)
        ]


def _weakest_cluster(points: Floats, own_centres: Floats, other_centres: Floats) -> float:
    """The least share, over clusters, of a cluster's pairs of rows that the other centres also put together."""
    labels, _ = nearest(points, own_centres)
    predicted, _ = nearest(points, other_centres)
    table = cross_table(labels, predicted)
    table = table[table.sum(axis=1) > 1]  # a row alone has no pair to predict
    sizes = table.sum(axis=1)
    return ((table * (table - 1)).sum(axis=1) / (sizes * (sizes - 1))).min(initial=1)


def strength(stage: Stage, seed: int, splits: int, ks: list[int]) -> list[Simulated | None]:
    """Tibshirani and Walther 2005: how well k-means on one half predicts the pairs of the other's weakest cluster."""
    points = _points(stage, seed)

    def one_split(split: int) -> list[float]:
        split_seed = derive_seed(seed, "split", split)
        left, right = np.array_split(np.random.default_rng(split_seed).permutation(points), 2)
        left_fits = optima(left, ks, _STRENGTH_STARTS, split_seed, Effort.ROUGH)
        right_fits = optima(right, ks, _STRENGTH_STARTS, split_seed, Effort.ROUGH)
        strengths = []
        for left_fit, right_fit in zip(left_fits, right_fits, strict=True):
            of_left = _weakest_cluster(left, left_fit.centres, right_fit.centres)
            of_right = _weakest_cluster(right, right_fit.centres, left_fit.centres)
            strengths.append(float(of_left + of_right) / 2)
        return strengths

    strengths_by_k = np.array(
        threads.spread(one_split, range(splits), points.size > _STRENGTH_CELLS_FOR_THREADS)
    ).T.copy()
    return [
        Simulated(k, strengths.mean(), strengths.std() / np.sqrt(splits)) if 4 * k <= len(points) else None
        for k, strengths in zip(ks, strengths_by_k, strict=True)
    ]
