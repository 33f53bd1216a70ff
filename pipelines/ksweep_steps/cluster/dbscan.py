"""DBSCAN (Ester, Kriegel, Sander and Xu 1996)."""

from typing import Any

import numpy as np
from pydantic import Field
lazy from scipy.spatial import KDTree
lazy from sklearn.cluster import DBSCAN

from ksweep_steps import threads
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.message import say
from ksweep_steps.space import Floats, Space, evenly_spaced

_MOST_SHOWN = 300
"""The points on the report's curve of k-distances."""
_ROWS_FOR_THREADS = 5000


def _knee(k_distances: Floats) -> float:
    """Of rising values, the one farthest below the straight line from the first to the last."""
    rising = k_distances[: int(0.99 * len(k_distances)) + 1]  # a few far rows would drag the knee to the very end
    line = np.linspace(rising[0], rising[-1], len(rising))
    return rising[(line - rising).argmax()]


class Dbscan(Algorithm):
    """Clusters are dense regions of any shape; rows in none are noise. It finds its own k."""

    kind = "dbscan"
    backend = "sklearn.cluster"
    takes_k = False
    most_rows = 200_000
    instead = say("error_instead_of_dbscan")
    eps: float | None = Field(
        None, gt=0, description="The radius of a neighbourhood. Default: 1.25 times the knee of the sorted k-distances."
    )
    min_samples: int | None = Field(
        None,
        ge=1,
        description="Rows within eps, itself included, that make a row dense. Default: 2 x columns, "
        "from 10 to 20, and at most a tenth of the rows.",
    )

    def _min_samples(self, rows: int, columns: int) -> int:
        return self.min_samples or min(max(2 * columns, 10), 20, max(rows // 10, 2))

    def options_on(self, sample: Space, rows: int) -> dict[str, Any]:
        """The same density on fewer rows: a smaller count, and where that would be too few, a wider radius."""
        columns = len(sample.columns)
        in_table = self._min_samples(rows, columns)
        in_proportion = in_table * len(sample) / rows
        in_sample = max(min(in_table, 5), round(in_proportion))
        widening = (in_sample / in_proportion) ** (1 / columns)
        eps = self.eps * widening if self.eps else None
        return {"min_samples": in_sample, "eps": eps}

    def fit(self, job: Job, k: int) -> Partition:
        points = job.space.values
        rows, columns = points.shape
        min_samples = self._min_samples(rows, columns)
        others = min(max(min_samples, 2), rows) - 1  # a row counts itself
        k_distances = np.sort(job.geometry.reach(others))
        eps = self.eps or float(1.25 * _knee(k_distances) or 1e-9 * np.ptp(points))

        # scikit-learn holds every neighbourhood at once.
        sample = points[:: max(1, rows // 200)]
        crowd = KDTree(points).query_ball_point(sample, eps, return_length=True).mean()
        self.check_memory(16 * rows * crowd, say("error_for_neighbourhoods", crowd=crowd))

        jobs = threads.count() if rows > _ROWS_FOR_THREADS else 1
        labels = DBSCAN(eps, min_samples=min_samples, algorithm="kd_tree", n_jobs=jobs).fit_predict(points)
        shown = k_distances[evenly_spaced(rows, _MOST_SHOWN)]
        return Partition(labels, facts={"eps": eps, "min_samples": min_samples, "k_distances": shown})
