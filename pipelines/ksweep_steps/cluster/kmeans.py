"""K-means, on our own kernel."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from ksweep_steps.cluster import tree
from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.cluster.hierarchical import Hierarchical, Linkage
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.options import Names
from ksweep_steps.space import Floats, Ints, Space, sample_rows
from ksweep_steps.table.dataset import Dataset
lazy from ksweep_steps.kernels import kmeans


class Kmeans(Algorithm):
    """The partition with the least within-cluster sum of squares that many starts can find."""

    kind = "kmeans"
    starts: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="Default: 200 up to 20,000 cells (rows x columns), and 10 above or on a sample.",
    )
    sample: int | None = Field(
        None,
        ge=1000,
        description="For long tables. The starts are compared on a seeded sample of so many rows, and the best of them "
        "is then run on every row. A group too rare to be drawn may be missed. Default: every start runs on every row.",
    )
    start_from: Names | None = Field(
        None,
        min_length=1,
        description="Ids of the rows from which one run of Lloyd's algorithm starts. Their number is k.",
    )
    start: Linkage | None = Field(
        None,
        description="A linkage, such as ward.D2. One run of Lloyd's algorithm starts from the means of that tree's "
        "clusters.",
    )

    @model_validator(mode="after")
    def _one_kind_of_start(self) -> Self:
        if self.start and self.start_from:
            raise ValueError(say("error_two_starts"))
        return self

    def check_size(self, rows: int) -> None:
        if self.start:
            Hierarchical(linkage=self.start).check_size(rows)

    def ks(self, wanted: list[int]) -> list[int]:
        return [len(self.start_from)] if self.start_from else wanted

    def hint(self, dataset: Dataset) -> Ints | None:
        if not self.start_from:
            return None
        try:
            return np.array(dataset.find_rows(self.start_from))
        except StudyError as error:
            raise error.under("start_from") from None

    def options_on(self, sample: Space, rows: int) -> dict[str, Any]:
        return {"start_from": None, "starts": min(self.starts or 20, 20)}

    def _first_centres(self, job: Job, ks: list[int]) -> list[Floats]:
        """For each k, where the spec says that its one run starts. Empty if it does not say."""
        points = job.space.compact.points
        if job.hint is not None:
            return [points[job.hint]]
        if not self.start:
            return []
        merges = Hierarchical(linkage=self.start).share(job)
        cuts = {k: tree.cut(merges, k) for k in ks}
        return [np.array([points[labels == label].mean(axis=0) for label in range(k)]) for k, labels in cuts.items()]

    def sweep(self, job: Job, ks: list[int]) -> list[Partition]:
        compact = job.space.compact
        points = compact.points
        first_centres = self._first_centres(job, ks)
        facts = {"starts": 1}
        if first_centres:
            fits = [kmeans.assign(points, kmeans.descend_from(points, centres).centres) for centres in first_centres]
        elif self.sample and self.sample < len(points):
            facts = {"starts": self.starts or 10, "searched_rows": self.sample}
            sample = sample_rows(len(points), self.sample, job.seed)
            fits = kmeans.sweep_from_sample(points, sample, ks, facts["starts"], job.seed)
        else:
            facts = {"starts": self.starts or (200 if job.space.values.size <= 20_000 else 10)}
            fits = kmeans.sweep(points, ks, facts["starts"], job.seed)
        return [Partition(fit.labels, {"centres": compact.in_columns(fit.centres)}, facts=facts) for fit in fits]
