"""Labels from a column of the table."""

import numpy as np
from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.names import find_columns
from ksweep_steps.space import Ints, Space
from ksweep_steps.table.dataset import Dataset


class Given(Algorithm):
    """Score a grouping made elsewhere beside the others. Rows with an empty cell count as noise."""

    kind = "given"
    shorthand = "column"
    takes_k = False
    fitted = False
    column: str = Field(description="The column that holds the labels. It is not a feature.")

    def columns_needed(self) -> list[str]:
        return [self.column]

    def check(self, space: Space) -> None:
        """Any space will do."""

    def hint(self, dataset: Dataset) -> Ints:
        values = dataset.extras.values[:, find_columns([self.column], dataset.extras.columns)[0]]
        return np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1])

    def fit(self, job: Job, k: int) -> Partition:
        assert job.hint is not None
        return Partition(job.hint)
