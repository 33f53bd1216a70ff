"""HDBSCAN (Campello, Moulavi and Sander 2013)."""

from typing import Self

from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.space import Space


class Hdbscan(Algorithm):
    """Dense regions of any shape and of differing density; rows in none are noise. It finds its own k."""

    kind = "hdbscan"
    backend = "sklearn.cluster"
    takes_k = False
    most_rows = 100_000
    min_cluster_size: int | None = Field(None, ge=2, description="Default: 2% of the rows, and at least 5.")
    min_samples: int | None = Field(
        None, ge=1, description="The neighbours that measure density. Default: min_cluster_size, and at most 10."
    )

    def for_resamples(self, sample: Space, rows: int) -> Self:
        """The counts that the spec gives shrink with the rows, but not below 5."""
        counts = {name: max(min(count, 5), count * len(sample) // rows) for name, count in self.params().items()}
        return self.model_copy(update=counts)

    def fit(self, job: Job, k: int) -> Partition:
        from sklearn.cluster import HDBSCAN

        size = self.min_cluster_size or max(5, len(job.space) // 50)
        min_samples = self.min_samples or min(size, 10, len(job.space))
        labels = HDBSCAN(min_cluster_size=size, min_samples=min_samples, copy=True).fit_predict(job.space.values)
        return Partition(labels, facts={"min_cluster_size": size, "min_samples": min_samples})
