"""DBSCAN (Ester, Kriegel, Sander and Xu 1996)."""

from typing import Self

import numpy as np
from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.space import Space


class Dbscan(Algorithm):
    """Clusters are dense regions of any shape; rows in none are noise. It finds its own k."""

    kind = "dbscan"
    backend = "sklearn.cluster"
    takes_k = False
    most_rows = 200_000
    instead = "a smaller `eps`, or kmeans"
    eps: float | None = Field(
        None, gt=0, description="The radius of a neighbourhood. Default: 1.25 times the knee of the sorted k-distances."
    )
    min_samples: int | None = Field(
        None,
        ge=1,
        description="Rows within eps, itself included, that make a row dense. Default: 2 x columns, "
        "from 10 to 20, and at most a tenth of the rows.",
    )

    def _least(self, rows: int, columns: int) -> int:
        return self.min_samples or min(max(2 * columns, 10), 20, max(rows // 10, 2))

    def for_resamples(self, sample: Space, rows: int) -> Self:
        """The same density on fewer rows: a smaller count, and where that would be too few, a wider radius."""
        least = self._least(rows, d := len(sample.columns))
        fewer = max(min(least, 5), round(expected := least * len(sample) / rows))
        return self.model_copy(
            update={"min_samples": fewer, "eps": self.eps and self.eps * (fewer / expected) ** (1 / d)}
        )

    def fit(self, job: Job, k: int) -> Partition:
        from scipy.spatial import KDTree
        from sklearn.cluster import DBSCAN

        points, (n, d) = job.space.values, job.space.values.shape
        least = self._least(n, d)
        search = KDTree(points)
        reach = np.sort(search.query(points, [min(max(least, 2), n)])[0].ravel())
        rising = reach[: int(0.99 * n) + 1]  # a few far rows would drag the knee to the very end
        knee = rising[(np.linspace(rising[0], rising[-1], len(rising)) - rising).argmax()]
        eps = self.eps or float(1.25 * knee or 1e-9 * np.ptp(points))
        crowd = search.query_ball_point(points[:: max(1, n // 200)], eps, return_length=True).mean()
        self.check_memory(16 * n * crowd, f"neighbourhoods of {crowd:,.0f} rows")
        labels = DBSCAN(eps, min_samples=least, algorithm="kd_tree").fit_predict(points)
        shown = reach[np.linspace(0, n - 1, min(n, 300)).round().astype(int)]
        return Partition(labels, facts={"eps": eps, "min_samples": least, "k_distances": shown})
