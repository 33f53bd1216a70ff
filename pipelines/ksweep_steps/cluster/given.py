"""Labels from a column of the table."""

import numpy as np
from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.geometry import Need
from ksweep_steps.names import find_columns
from ksweep_steps.space import Ints, Space
from ksweep_steps.table.dataset import Dataset


class Given(Algorithm):
    """Score a grouping made elsewhere beside the others. Rows with an empty cell count as noise."""

    kind = "given"
    shorthand = "column"
    needs = Need.LABELS
    takes_k = False
    fitted = False
    sorts_rows = False
    column: str = Field(description="The column that holds the labels. It is not a feature.")

    def columns_needed(self) -> list[str]:
        return [self.column]

    def _column(self, dataset: Dataset) -> Space:
        return dataset.extras.take(find_columns([self.column], dataset.extras.columns))

    def class_names(self, dataset: Dataset) -> list[str]:
        """A class that is only a number is named with its column, or it would be taken for a cluster's number."""
        column = self._column(dataset)
        (name,) = column.columns
        codes = np.unique(column.values[~np.isnan(column.values)])
        classes = [column.levels[name][int(code)] if column.levels else f"{code:.15g}" for code in codes]
        return [f"{name} = {text}" if text.lstrip("-").replace(".", "").isdigit() else text for text in classes]

    def hint(self, dataset: Dataset) -> Ints:
        values = self._column(dataset).values[:, 0]
        _, labels = np.unique(values, return_inverse=True)
        return np.where(np.isnan(values), -1, labels)

    def fit(self, job: Job, k: int) -> Partition:
        assert job.hint is not None
        return Partition(job.hint)
