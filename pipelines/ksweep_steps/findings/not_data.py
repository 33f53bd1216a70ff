"""Findings about rows and columns that are not data. A drafted spec leaves them out; one written by hand may not.

The recognisers are imported late, since they need pandas.
"""

from collections.abc import Iterator

import numpy as np

from ksweep_steps.findings.base import Remark, StudyView, Topic, finding, remark
from ksweep_steps.space import Floats
lazy from ksweep_steps.shapes.derived_columns import totals_among
lazy from ksweep_steps.table.roles.keys import numbers_rows
lazy from ksweep_steps.table.table import Column, is_whole
lazy from ksweep_steps.table.totals import MOST_ROWS, summaries

_MOST_NAMED = 12
_MOST_COLUMNS = 200


def _numbers(study: StudyView) -> dict[str, Floats]:
    clustered = study.chosen_pipeline.clustered_features()
    return {clustered.columns[i]: clustered.values[:, i] for i in clustered.numeric}


@finding(Topic.TABLE)
def key_column(study: StudyView) -> Iterator[Remark]:
    first_columns = list(_numbers(study).items())[:_MOST_COLUMNS]
    keys = [
        name for name, values in first_columns if is_whole(values) and numbers_rows(name, Column.of_numbers(values))
    ]
    if keys:
        yield remark(columns=keys)


@finding(Topic.TABLE)
def total_column(study: StudyView) -> Iterator[Remark]:
    for name, what in totals_among(_numbers(study)).items():
        yield remark(column=name, parts=what.args["parts"])


@finding(Topic.TABLE)
def summary_row(study: StudyView) -> Iterator[Remark]:
    dataset = study.dataset
    panel = dataset.panel
    numeric = study.features.numeric
    rows = np.arange(len(study.features))
    if panel:
        rows = np.flatnonzero(panel.period_of == np.bincount(panel.period_of).argmax())
    if not numeric or len(rows) > MOST_ROWS:
        return
    labels = [panel.units[unit] for unit in panel.unit_of[rows]] if panel else study.ids(rows)
    summing = summaries(labels, study.features.take(numeric).values[rows])
    if summing:
        yield remark(count=len(summing), rows=[labels[row] for row in summing][:_MOST_NAMED])
