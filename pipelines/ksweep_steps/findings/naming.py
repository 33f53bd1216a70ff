"""Findings about the names that a spec gives the chosen clusters."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ksweep_steps.findings.base import Remark, StudyView, Topic, finding, remark
from ksweep_steps.names import find_columns, fold
from ksweep_steps.space import Floats, Ints

_LEAST_IN_ORDER = 0.7
"""Of the pairs of rows from two neighbouring clusters, the share that must be in the order of their names."""
_MOST_NAMED = 5
_HIGH = {"high", "higher", "highest", "most", "large", "高", "较高", "最高", "多", "大"}
_LOW = {"low", "lower", "lowest", "least", "small", "低", "较低", "最低", "少", "小"}


@dataclass(frozen=True, eq=False, kw_only=True)
class _Named:
    """A cluster, with its values in the column that the names follow."""

    name: str
    rows: Ints
    values: Floats


def _by_rising_mean(study: StudyView) -> list[_Named]:
    """Empty unless the spec's labels name the chosen clusters."""
    rule = study.names
    chosen = study.chosen
    if rule is None or rule.by is None or len(rule.labels) != chosen.k or not chosen.algorithm.fitted:
        return []
    spaces = (study.features, study.dataset.extras)
    columns = {space.columns[i]: space.values[:, i] for space in spaces for i in space.numeric}
    (position,) = find_columns([rule.by], list(columns))
    values = list(columns.values())[position]
    members = [
        np.flatnonzero((chosen.clustering.labels == label) & ~np.isnan(values)) for label in range(1, chosen.k + 1)
    ]
    if not all(map(len, members)):
        return []
    members.sort(key=lambda rows: values[rows].mean())
    return [_Named(name=name, rows=rows, values=values[rows]) for name, rows in zip(rule.labels, members, strict=True)]


def _direction(name: str, column: str) -> int:
    """1 if a name says no more than "high" or "high COLUMN", -1 for low, else 0."""
    rest = fold(name).replace("_", " ").replace(fold(column).replace("_", " "), "").strip(" -组类")
    return (rest in _HIGH) - (rest in _LOW)


@finding(Topic.ANSWER)
def names_reversed(study: StudyView) -> Iterator[Remark]:
    clusters = _by_rising_mean(study)
    if study.names and study.names.by and clusters:
        lowest = clusters[0].name
        highest = clusters[-1].name
        if _direction(lowest, study.names.by) > _direction(highest, study.names.by):
            yield remark(column=study.names.by, lowest=lowest, highest=highest)


def _share_in_order(lower: Floats, higher: Floats) -> float:
    """Of all pairs with one value from each. A tie counts as half."""
    rising = np.sort(lower)
    beaten = np.searchsorted(rising, higher, "left") + np.searchsorted(rising, higher, "right")
    return float(beaten.mean() / 2 / len(lower))


def _overlapping(clusters: list[_Named]) -> tuple[_Named, _Named] | None:
    """The first two neighbours that the column hardly tells apart."""
    for lower, higher in pairwise(clusters):
        if _share_in_order(lower.values, higher.values) < _LEAST_IN_ORDER:
            return lower, higher
    return None


@finding(Topic.ANSWER)
def names_overlap(study: StudyView) -> Iterator[Remark]:
    pair = _overlapping(_by_rising_mean(study))
    if study.names and pair:
        lower, higher = pair
        share = 1 - _share_in_order(lower.values, higher.values)
        yield remark(column=study.names.by, lower=lower.name, higher=higher.name, share=share)


@finding(Topic.ANSWER)
def names_contradicted(study: StudyView) -> Iterator[Remark]:
    """Rows under the first or the last name whose value goes past three quarters of the cluster at the other end."""
    clusters = _by_rising_mean(study)
    if not study.names or not clusters or _overlapping(clusters):
        return
    for own, opposite, sign in ((clusters[0], clusters[-1], 1), (clusters[-1], clusters[0], -1)):
        excess = sign * own.values - np.quantile(sign * opposite.values, 0.75)
        worst_first = own.rows[np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > 0)]]
        if len(worst_first):
            rows = study.ids(worst_first[:_MOST_NAMED])
            yield remark(column=study.names.by, count=len(worst_first), rows=rows, own=own.name, opposite=opposite.name)


@finding(Topic.ANSWER)
def names_collide(study: StudyView) -> Iterator[Remark]:
    """Rows of `containing` that have different names but share a cluster."""
    if not study.names:
        return
    first_in: dict[int, str] = {}
    containing = study.names.containing
    for row_id, row in zip(containing, study.dataset.find_rows(list(containing)), strict=True):
        label = int(study.chosen.clustering.labels[row])
        first = first_in.setdefault(label, row_id)
        if label and containing[first] != containing[row_id]:
            yield remark(rows=[first, row_id], home=label)
            return
