"""Candidates against known classes. Nothing here reaches a fit or the verdict."""

from dataclasses import dataclass

import numpy as np
lazy from sklearn.metrics import adjusted_mutual_info_score

from ksweep_steps.fitting import Clustering
from ksweep_steps.message import Message
from ksweep_steps.scores.agreement import adjusted_rand, cross_table
from ksweep_steps.scores.base import Direction, Score
from ksweep_steps.space import Ints
from ksweep_steps.table.dataset import Dataset

ADJUSTED_RAND = Score("adjusted_rand", Direction.HIGHER, decimals=3)
AMI = Score("ami", Direction.HIGHER, decimals=3)
_MOST_CLASSES = 100
_COMMONEST = 20
"""The classes that are listed, where there are more than the most."""


@dataclass(frozen=True, eq=False)
class Match:
    scores: dict[str, float]
    classes: list[str]
    table: Ints
    """A row for noise, then one for each cluster; a column for each class."""
    unlisted: int = 0
    """How many rarer classes are left out of `classes` and `table`. The scores count them too."""


def match(dataset: Dataset, fits: list[Clustering | Message]) -> list[Match | None]:
    """Each fit against the `truth` column. Rows with no known class are passed over."""
    truth = str(dataset.truth)
    column = dataset.extras.values[:, dataset.extras.columns.index(truth)]
    known = ~np.isnan(column)
    codes, classes = np.unique(column[known].astype(np.intp), return_inverse=True)
    listed = np.arange(len(codes))
    if len(codes) > _MOST_CLASSES:
        listed = np.argsort(-np.bincount(classes), kind="stable")[:_COMMONEST]
    names = [dataset.extras.levels[truth][code] for code in codes[listed]]

    def one(clustering: Clustering) -> Match:
        labels = clustering.labels[known]
        table = cross_table(labels, classes)
        table = np.pad(table, ((0, clustering.k + 1 - len(table)), (0, 0)))
        scores = {ADJUSTED_RAND.name: adjusted_rand(table), AMI.name: adjusted_mutual_info_score(classes, labels)}
        return Match(scores, names, table[:, listed], unlisted=len(codes) - len(listed))

    return [one(fit) if isinstance(fit, Clustering) and known.any() else None for fit in fits]
