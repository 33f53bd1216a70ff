"""The scores of candidates in a space. Noise rows take no part, and an undefined score says why."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ksweep_steps import threads
from ksweep_steps.distance import METRIC, effective, recode
from ksweep_steps.errors import StudyError
from ksweep_steps.fitting import Clustering, Stage
from ksweep_steps.message import Message, say
from ksweep_steps.method import one_thread
from ksweep_steps.scores import borders, scatter
from ksweep_steps.space import Floats, Ints

if TYPE_CHECKING:
    from ksweep_steps.kernels.pairs import PairSummary

EXACT_ROWS = 50_000
C_INDEX_ROWS = 2000
C_INDEX_ROWS_ON_REQUEST = 20_000
_REPLICATES, _REPLICATE_ROWS, _STUDENT_T = 5, 8000, 2.776
_BIAS = 0.001
"""Taking the nearest of several sampled means lowers the estimate, by less than this in trials."""
_BY_PAIRS = ("silhouette", "dunn", "c_index")
NAMES = (*scatter.NAMES, *_BY_PAIRS, "separation")


@dataclass(eq=False)
class Scores:
    values: dict[str, float | Message]
    distance: str = "euclidean"
    cluster_silhouettes: Floats | None = None
    row_silhouettes: Floats | None = None
    """NaN for noise. None where the silhouette was estimated."""
    interval: list[float] | None = None
    """The 95% confidence interval of an estimated silhouette."""
    merit: float | None = None
    """The mean silhouette of all rows, with noise and outlier clusters counted as 0."""
    borders: list[float | None] = field(default_factory=list)

    def get(self, name: str) -> float | None:
        value = self.values.get(name)
        return None if isinstance(value, Message) else value


def _c_index(within_sum: float, sizes: Ints, rising_sums: Floats) -> float | Message:
    """Hubert and Levin 1976."""
    inside = int((sizes * (sizes - 1) // 2).sum())
    least, most = rising_sums[inside - 1], rising_sums[-1] - rising_sums[-1 - inside]
    return max(0, (within_sum - least) / (most - least)) if most - least > 1e-12 * most else say("undefined_no_spread")


def _exact(points: Floats, metric: str, group: list[tuple[Clustering, Scores]], c_index_rows: int) -> None:
    """One pass for candidates that have the same noise rows."""
    from ksweep_steps.kernels.pairs import summarise

    kept = group[0][0].labels > 0
    points, labelings = points[kept], [clustering.labels[kept] - 1 for clustering, _ in group]
    rising_sums = None
    if len(points) <= c_index_rows:
        from scipy.spatial.distance import pdist

        rising_sums = pdist(points, metric)
        rising_sums.sort()
        np.cumsum(rising_sums, out=rising_sums)
    summary: PairSummary
    for (clustering, scores), labels, summary in zip(
        group, labelings, summarise(points, labelings, metric), strict=True
    ):
        scores.row_silhouettes = np.full(len(kept), np.nan)
        scores.row_silhouettes[kept] = summary.silhouettes
        scores.cluster_silhouettes = np.bincount(labels, summary.silhouettes) / clustering.sizes
        scores.values |= {
            "silhouette": summary.silhouettes.mean(),
            "dunn": summary.separation / summary.diameter if summary.diameter else say("undefined_no_spread"),
            "c_index": say("undefined_costly", rows=C_INDEX_ROWS, most=C_INDEX_ROWS_ON_REQUEST)
            if rising_sums is None
            else _c_index(summary.within_sum, clustering.sizes, rising_sums),
        }


def _estimated(points: Floats, metric: str, clustering: Clustering, scores: Scores, seed: int) -> None:
    """The mean of independent samples, each stratified by cluster; their spread gives the interval."""
    from ksweep_steps.kernels.pairs import summarise

    sizes, random = clustering.sizes, np.random.default_rng(seed)
    members = np.split(np.argsort(clustering.labels, kind="stable")[clustering.noise :], sizes.cumsum()[:-1])
    quotas = np.minimum(sizes, np.maximum(sizes * _REPLICATE_ROWS // sizes.sum(), _REPLICATE_ROWS // (4 * len(sizes))))
    labels, means = np.repeat(np.arange(len(sizes)), quotas), []
    for _ in range(_REPLICATES):
        rows = np.concatenate(
            [random.choice(own, quota, replace=False) for own, quota in zip(members, quotas, strict=True)]
        )
        means.append(np.bincount(labels, summarise(points[rows], [labels], metric)[0].silhouettes) / quotas)
    estimates = np.array(means) @ sizes / sizes.sum()
    margin = _STUDENT_T * estimates.std(ddof=1) / np.sqrt(_REPLICATES)
    scores.cluster_silhouettes = np.mean(means, axis=0)
    scores.interval = [estimates.mean() - margin, estimates.mean() + margin + _BIAS]
    scores.values |= dict.fromkeys(_BY_PAIRS, say("undefined_sampled", rows=EXACT_ROWS)) | {
        "silhouette": estimates.mean()
    }


def score(stage: Stage, distance: str, c_index: bool, seed: int, found: list[Clustering | Message]) -> list[Scores]:
    """Score several candidates together. No candidate's scores depend on which others are there."""
    space, distance = stage.space, effective(stage.space, distance)
    metric, results = METRIC[distance], [Scores({}, distance) for _ in found]
    fitted = [(item, scores) for item, scores in zip(found, results, strict=True) if isinstance(item, Clustering)]
    with one_thread():
        by_scatter = scatter.Scatter(space)
        measured = threads.spread(by_scatter.scores, [clustering for clustering, _ in fitted], len(space) > 20_000)
        scorable = []
        for (clustering, scores), values in zip(fitted, measured, strict=True):
            scores.values |= values
            if why := scatter.undivided(clustering):
                scores.values |= dict.fromkeys((*_BY_PAIRS, "separation"), why)
            else:
                scorable.append((clustering, scores))
        try:
            points = recode(space, distance)
        except StudyError as error:
            for _, scores in scorable:
                scores.values |= dict.fromkeys((*_BY_PAIRS, "separation"), say("skipped_failed", cause=str(error)))
            return results

        if len(space) > EXACT_ROWS:
            threads.spread(lambda pair: _estimated(points, metric, pair[0], pair[1], seed), scorable)
        else:
            groups: dict[bytes, list[tuple[Clustering, Scores]]] = {}
            for pair in scorable:
                groups.setdefault(np.packbits(pair[0].labels > 0).tobytes(), []).append(pair)
            for group in groups.values():
                _exact(points, metric, group, C_INDEX_ROWS_ON_REQUEST if c_index else C_INDEX_ROWS)

        graph = borders.Graph(points, metric, seed) if scorable else None
        for clustering, scores in scorable:
            assert graph and scores.cluster_silhouettes is not None
            real = borders.real_clusters(clustering)
            scores.merit = float((scores.cluster_silhouettes * clustering.sizes)[real].sum() / len(space))
            scores.values["separation"], scores.borders = graph.separation(clustering)
    return results
