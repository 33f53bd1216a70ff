"""The finding about rows that a single extreme value has put in their cluster."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from ksweep_steps.assigning import Assigner
from ksweep_steps.candidate import Pipeline
from ksweep_steps.findings.base import Remark, StudyView, Topic, finding, remark
from ksweep_steps.space import FEW_VALUES, Floats, Ints, Space, sample_rows
from ksweep_steps.transform.base import Columnwise

_EXTREME_Z = 4
_FAR_FENCE = 3
"""Tukey's "far out": so many interquartile ranges beyond a quartile."""
_FEWEST_MEMBERS = 8
_MOST_TRIED = 50
_MOST_TOLD = 2
_MOST_ROWS = 5000


@dataclass(frozen=True, kw_only=True)
class _Extreme:
    row: int
    column: int
    z: float
    usual: float
    """The column's median in the row's cluster."""


def _deviations(values: Floats) -> Floats:
    """How many standard deviations each value lies from the mean."""
    return np.abs(values - values.mean()) / values.std()


def _after_opening_steps(pipeline: Pipeline) -> Space:
    """The features after the first steps that reshape single columns. These may have tamed a value already."""
    opening = list(takewhile(lambda step: isinstance(step, Columnwise), pipeline.steps))
    return pipeline.stages[len(opening)].space


def _extremes(study: StudyView) -> list[_Extreme]:
    """Values that are extreme both in the table and in their row's own cluster, the most extreme first."""
    features = study.features
    labels = study.chosen.clustering.labels
    clustered = set(study.chosen_pipeline.clustered_features().columns)
    reshaped = _after_opening_steps(study.chosen_pipeline)
    cells = []
    for column in features.numeric:
        if features.columns[column] not in clustered:
            continue
        values = features.values[:, column]
        z = _deviations(values)
        rows = np.flatnonzero((z >= _EXTREME_Z) & (labels > 0))
        # The end of a rating scale is no extreme value, however rare it is.
        if len(rows) and len(np.unique(values)) > FEW_VALUES:
            rows = rows[_deviations(reshaped.values[:, column])[rows] >= _EXTREME_Z]
            cells += [(z[row], int(row), column) for row in rows[np.argsort(-z[rows])[:_MOST_TRIED]]]
    extremes = []
    for z, row, column in sorted(cells, reverse=True)[:_MOST_TRIED]:
        in_cluster = features.values[labels == labels[row], column]
        q1, median, q3 = np.quantile(in_cluster, [0.25, 0.5, 0.75])
        reach = _FAR_FENCE * (q3 - q1)
        if len(in_cluster) >= _FEWEST_MEMBERS and not q1 - reach <= features.values[row, column] <= q3 + reach:
            extremes.append(_Extreme(row=row, column=column, z=z, usual=median))
    return extremes


def _labels_without(study: StudyView, extremes: list[_Extreme]) -> Ints:
    """The cluster that each row would join if that one value were usual for the cluster that it is in."""
    pipeline = study.chosen_pipeline
    chosen = study.chosen
    rows = study.features.rows([extreme.row for extreme in extremes])
    for changed, extreme in zip(rows.values, extremes, strict=True):
        changed[extreme.column] = extreme.usual
    steps = [(step, stage.state) for step, stage in pipeline.fitted_steps]
    assigner = Assigner.of(chosen.algorithm, chosen.clustering, pipeline.space)
    return assigner.label_after(steps, rows)


def _others_agree(study: StudyView, extreme: _Extreme, home: int, elsewhere: int) -> bool:
    """Whether the row's other columns are nearer to the cluster that it would join.

    Changing one of two correlated values makes an odd row, which a mixture gives to its widest cluster, however far.
    """
    clustered = study.chosen_pipeline.clustered_features()
    others = [i for i in clustered.numeric if clustered.columns[i] != study.features.columns[extreme.column]]
    rows = sample_rows(len(clustered), _MOST_ROWS, 0)
    sample = clustered.values[rows][:, others]
    labels = study.chosen.clustering.labels[rows]
    if not (labels == home).any() or not (labels == elsewhere).any():
        return False
    # In shares of the rows, so that neither a column's unit nor its tail counts.
    own_place = (sample < clustered.values[extreme.row, others]).mean(axis=0)

    def distance_to(label: int) -> float:
        centre_place = (sample < np.median(sample[labels == label], axis=0)).mean(axis=0)
        return float(np.abs(own_place - centre_place).sum())

    return distance_to(elsewhere) <= distance_to(home)


@finding(Topic.ANSWER)
def extreme_value(study: StudyView) -> Iterator[Remark]:
    chosen = study.chosen
    can_assign = chosen.algorithm.fitted and all(step.predicts for step in study.chosen_pipeline.steps)
    extremes = _extremes(study) if can_assign and chosen.k > 1 else []
    if not extremes:
        return
    told: set[int] = set()
    for extreme, elsewhere in zip(extremes, _labels_without(study, extremes), strict=True):
        home = chosen.clustering.labels[extreme.row]
        is_new = extreme.row not in told and len(told) < _MOST_TOLD
        if is_new and elsewhere > 0 and elsewhere != home and _others_agree(study, extreme, home, elsewhere):
            told.add(extreme.row)
            (row_id,) = study.ids(np.array([extreme.row]))
            yield remark(
                chosen.pipeline,
                row=row_id,
                column=study.features.columns[extreme.column],
                value=study.features.values[extreme.row, extreme.column],
                z=extreme.z,
                home=int(home),
                elsewhere=int(elsewhere),
            )
