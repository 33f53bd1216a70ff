"""What each well-known rule takes k to be."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ksweep_steps import threads
from ksweep_steps.evidence.structure import STARTS, compact, points_of, sampled
from ksweep_steps.fitting import Stage
from ksweep_steps.message import Message, say
from ksweep_steps.method import derive_seed, one_thread
from ksweep_steps.scores.agreement import cross_table
from ksweep_steps.space import Floats

MOST_K = 20
_STRONG = 0.8
_LEAST_BEND = 0.1
_HIGHEST = {"silhouette": 1, "calinski_harabasz": 1, "davies_bouldin": -1, "ccc": 1, "bic": -1}


@dataclass(frozen=True)
class Simulated:
    k: int
    value: float
    se: float


@dataclass(frozen=True)
class Pick:
    rule: str
    k: int | None
    note: Message | None = None


def gap(stage: Stage, seed: int, draws: int, ks: list[int]) -> list[Simulated | None]:
    """Tibshirani, Walther and Hastie 2001: k-means, squared distances, and a uniform box on the principal axes."""
    from ksweep_steps.kernels.kmeans import sweep

    points = compact(points_of(sampled(stage, seed)))
    total = points.var(axis=0).sum() * len(points)
    with one_thread():
        centred = points - points.mean(axis=0)
        turned = centred @ np.linalg.svd(centred, full_matrices=False)[2].T

        def log_within(cloud: Floats, own_seed: int, starts: int = STARTS) -> Floats:
            return np.log(
                [max(within, 1e-12 * total) for *_, within in sweep(cloud, ks, starts, own_seed, starts == STARTS)]
            )

        def one(draw: int) -> Floats:
            own_seed = derive_seed(seed, "gap", draw)
            return log_within(np.random.default_rng(own_seed).random(turned.shape) * np.ptp(turned, axis=0), own_seed)

        gaps = np.array(threads.spread(one, range(draws), points.size > 2000)) - log_within(points, seed, 100)
        return [
            Simulated(k, own.mean(), own.std(ddof=1) * np.sqrt(1 + 1 / draws))
            if k < len(points) and draws > 1
            else None
            for k, own in zip(ks, np.ascontiguousarray(gaps.T), strict=True)
        ]


def strength(stage: Stage, seed: int, splits: int, ks: list[int]) -> list[Simulated | None]:
    """Tibshirani and Walther 2005: how well k-means on one half predicts the pairs of the other's weakest cluster."""
    from ksweep_steps.kernels.kmeans import nearest, sweep

    points = compact(points_of(sampled(stage, seed)))

    def one(split: int) -> list[float]:
        own_seed = derive_seed(seed, "split", split)
        halves = np.array_split(np.random.default_rng(own_seed).permutation(points), 2)
        fits, means = [sweep(half, ks, 10, own_seed, rough=True) for half in halves], []
        for both in zip(*fits, strict=True):
            weakest = []
            for half, (_, labels, _), (centres, *_) in zip(halves, both, both[::-1], strict=True):
                table = cross_table(labels, nearest(half, centres)[0])
                table = table[table.sum(axis=1) > 1]  # a row alone has no pair to predict
                sizes = table.sum(axis=1)
                weakest.append(((table * (table - 1)).sum(axis=1) / (sizes * (sizes - 1))).min(initial=1))
            means.append(float(np.mean(weakest)))
        return means

    found = np.array(threads.spread(one, range(splits), points.size > 4000)).T.copy()
    return [
        Simulated(k, own.mean(), own.std() / np.sqrt(splits)) if 4 * k <= len(points) else None
        for k, own in zip(ks, found, strict=True)
    ]


def _elbow(r2: Mapping[int, float]) -> Pick:
    """The k at which R² stands farthest above the straight line between the curve's ends."""
    curve = {1: 0.0, **r2} if 2 in r2 else r2
    ks = sorted(curve)
    if len(ks) < 3:
        return Pick("elbow", None, say("pick_few_k"))
    values = np.array([curve[k] for k in ks])
    bend = values - np.interp(ks, [ks[0], ks[-1]], values[[0, -1]])
    # A smooth curve bows too, so an elbow must also be a corner: the gain before it well above the gain after.
    at = int(bend.argmax())
    gains = np.diff(values) / np.diff(ks)
    if bend[at] <= _LEAST_BEND * (values[-1] - values[0]) or gains[at - 1] < 1.5 * gains[at]:
        return Pick("elbow", None, say("pick_no_elbow"))
    return Pick("elbow", ks[at])


def picks(curves: Mapping[str, Mapping[int, float]], gaps: list[Simulated], strengths: list[Simulated]) -> list[Pick]:
    """`curves` holds each score by k, for one pipeline and algorithm."""
    found = [_elbow(curves.get("r2", {}))]
    for rule, sign in _HIGHEST.items():
        if len(curve := curves.get(rule, {})) > 1:
            k = max(sorted(curve), key=lambda k: sign * curve[k])
            found.append(Pick(rule, k, say("pick_at_edge") if k == max(curve) else None))
        else:
            found.append(Pick(rule, None, say("pick_needs_gmm" if rule == "bic" else "pick_few_k")))
    if len(gaps) > 1:
        enough = (now.k for now, after in pairwise(gaps) if now.value >= after.value - after.se)
        k = next(enough, gaps[-1].k)
        found.append(Pick("gap", k, say("pick_at_edge") if k == gaps[-1].k else None))
    if len(strengths) > 1:
        found.append(Pick("prediction_strength", max(item.k for item in strengths if item.value >= _STRONG)))
    return found
