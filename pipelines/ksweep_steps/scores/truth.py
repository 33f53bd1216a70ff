"""Candidates against known classes. Nothing here reaches a fit or the verdict."""

from dataclasses import dataclass

import numpy as np

from ksweep_steps.fitting import Clustering
from ksweep_steps.message import Message
from ksweep_steps.scores.agreement import adjusted_rand, cross_table
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import Dataset

NAMES = ("adjusted_rand", "ami")


@dataclass(frozen=True, eq=False)
class Match:
    adjusted_rand: float
    ami: float
    classes: list[str]
    table: Ints
    """A row for noise, then one for each cluster; a column for each class."""


def match(dataset: Dataset, found: list[Clustering | Message]) -> list[Match | None]:
    """Rows with no known class are passed over."""
    from sklearn.metrics import adjusted_mutual_info_score

    column = dataset.extras.values[:, dataset.extras.columns.index(str(dataset.truth))]
    known = ~np.isnan(column)
    codes, classes = np.unique(column[known].astype(np.intp), return_inverse=True)
    names = [dataset.extras.levels[str(dataset.truth)][code] for code in codes]

    def one(clustering: Clustering) -> Match:
        labels = clustering.labels[known]
        table = cross_table(labels, classes)
        table = np.pad(table, ((0, clustering.k + 1 - len(table)), (0, 0)))
        return Match(adjusted_rand(table), adjusted_mutual_info_score(classes, labels), names, table)

    return [one(item) if isinstance(item, Clustering) and known.any() else None for item in found]
