"""New rows, prepared as the original ones were and assigned to the chosen clusters."""

import datetime as dt
import itertools
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ksweep.predict.model import Model
from ksweep.result.files import ResultFiles
from ksweep.result.names import cluster_names
from ksweep.result.schema.details import DistributionRecord
from ksweep_steps.analyses.classifier import Classifier
from ksweep_steps.errors import StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import find_columns
from ksweep_steps.space import Floats, Ints
from ksweep_steps.table.dataset import Dataset, RowNote
from ksweep_steps.table.preparing.new_rows import prepare_new, read_new
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.spec import Reading
from ksweep_steps.texts import tell

_ENOUGH_VALUES = 10
_RATIO_WITHIN_RANGE = 30
"""For enough values, wherever they lie. Chance and a skewed column seldom give as much."""
_FEW_VALUES = 3
_RATIO_OUTSIDE_RANGE = 8
"""For a few values that all lie outside the original range."""
_RATIO_OF_ONE_VALUE = 100


def _ratio_if_odd(values: Floats, original: DistributionRecord) -> float | None:
    """The typical size of the values over that of the original ones, if it is too far from 1 to be chance.

    So it is with grams for kilograms. Values that are too small are seldom far outside the original range.
    """
    original_size = max(abs(original.q1), abs(original.q3))
    shares = [0.25, 0.75]
    if original_size == 0:  # mostly zeros, so only the extremes tell the scale
        original_size = max(abs(original.min), abs(original.max))
        shares = [0, 1]
        values = values[values != 0]
    if not len(values) or original_size == 0:
        return None
    size = float(np.abs(np.quantile(values, shares)).max())
    if size == 0:
        return None
    ratio = size / original_size
    factor = max(ratio, 1 / ratio)
    if len(values) >= _ENOUGH_VALUES and factor >= _RATIO_WITHIN_RANGE:
        return ratio
    all_outside = ((values < original.min) | (values > original.max)).all()
    needed = _RATIO_OUTSIDE_RANGE if len(values) >= _FEW_VALUES else _RATIO_OF_ONE_VALUE
    return ratio if all_outside and factor >= needed else None


def _date(as_of: dt.date | str | None) -> dt.date | None:
    if as_of is None or isinstance(as_of, dt.date):
        return as_of
    try:
        return dt.date.fromisoformat(as_of)
    except ValueError, TypeError:
        raise StudyError(say("error_not_a_date", as_of=as_of)) from None


def _far_rows(model: Model, dataset: Dataset) -> list[RowNote]:
    far_values = model.far(dataset.features)
    far = np.flatnonzero(far_values.any(axis=1))
    rows_by_columns: dict[tuple[int, ...], list[int]] = {}
    for row in far:
        rows_by_columns.setdefault(tuple(np.flatnonzero(far_values[row])), []).append(int(row))
    return [
        RowNote(say("note_far", columns=[dataset.features.columns[j] for j in columns]), dataset.used[rows])
        for columns, rows in rows_by_columns.items()
    ]


def _other_scales(files: ResultFiles, rows: pd.DataFrame, dataset: Dataset) -> list[RowNote]:
    features = dataset.features
    positions = find_columns(list(features.columns), list(rows.columns))
    notes = []
    for j in features.numeric:
        name = features.columns[j]
        original = files.details.distributions.get(name)
        # A value that was filled in is on the study's scale, whatever the others are on.
        measured = rows.iloc[dataset.used, positions[j]].notna().to_numpy()
        ratio = _ratio_if_odd(features.values[measured, j], original) if original else None
        if ratio is not None:
            code = "note_scale_larger" if ratio > 1 else "note_scale_smaller"
            times = float(f"{max(ratio, 1 / ratio):.2g}")
            notes.append(RowNote(say(code, column=name, times=times), dataset.used[measured]))
    return notes


def _unassigned(dataset: Dataset, labels: Ints) -> list[RowNote]:
    notes = [RowNote(group.reason, group.rows) for group in dataset.left_out]
    undefined = dataset.used[labels[dataset.used] < 0]
    if len(undefined):
        notes.append(RowNote(say("note_undefined"), undefined))
    return notes


def _note_column(notes: list[RowNote], count: int) -> np.ndarray:
    texts = np.full(count, "", object)
    for note in notes:
        earlier = texts[note.rows]
        texts[note.rows] = np.where(earlier == "", earlier, earlier + "; ") + str(note.text)
    return texts


def _notices(dataset: Dataset, other_scales: list[RowNote], unassigned: list[RowNote]) -> list[Message]:
    return [
        *dataset.told,
        *(note.text for note in other_scales),
        *(say("rows_unassigned", count=len(note.rows), reason=str(note.text)) for note in unassigned),
    ]


def _cluster_columns(files: ResultFiles, labels: Ints) -> dict[str, Any]:
    names_by_label = np.array([tell("note_noise"), *cluster_names(files), ""], object)  # the last is for -1
    return {"cluster": pd.arrays.IntegerArray(labels, labels < 0), "cluster_name": names_by_label[labels]}


def _class_columns(classifier: Classifier, dataset: Dataset) -> dict[str, Any]:
    verdicts = classifier.verdicts(classifier.posteriors(dataset.features))
    return {title: pd.Series(values, dataset.used).reindex(range(dataset.rows)) for title, values in verdicts.items()}


def _free_name(name: str, taken: pd.Index) -> str:
    numbered = (f"{name}_{i}" for i in itertools.count(1))
    return next(other for other in numbered if other not in taken)


def assign(
    files: ResultFiles, model: Model, data: Any, reading: Reading, as_of: dt.date | str | None, any_span: bool
) -> tuple[pd.DataFrame, Dataset]:
    """The rows of `data`, a path or a DataFrame, each with its cluster; and the same rows as they were prepared.

    Whatever there is to tell about them is kept in the frame's `attrs["notices"]`.
    """
    if isinstance(data, str | os.PathLike):
        data = Path(data)
    elif not isinstance(data, pd.DataFrame):
        raise StudyError(say("error_new_rows_type", type=type(data).__name__))
    rows, dataset = prepare_new(read_new(data, model.recipe, reading), model.recipe, _date(as_of), any_span=any_span)
    labels = np.full(len(rows), -1)
    labels[dataset.used] = model.assign(dataset.features) if model.assigner else 0

    unassigned = _unassigned(dataset, labels)
    other_scales = _other_scales(files, rows, dataset)
    outside = [*_far_rows(model, dataset), *other_scales]
    far_outside = np.zeros(len(rows), bool)
    for note in outside:
        far_outside[note.rows] = True
    added = pd.DataFrame(
        {
            **(_cluster_columns(files, labels) if model.assigner else {}),
            **(_class_columns(model.classifier, dataset) if model.classifier else {}),
            "far_outside": far_outside,
            "note": _note_column([*unassigned, *dataset.row_notes, *outside], len(rows)),
        }
    )

    # The file may be an earlier prediction, or have its own `cluster`; nothing of it is lost.
    rows = rows.rename(columns={name: _free_name(name, rows.columns) for name in added if name in rows})
    assigned = pd.concat([rows.reset_index(drop=True), added], axis=1)
    aggregated = Recipe.load(model.recipe).spec.aggregate
    if isinstance(data, pd.DataFrame) and len(data) == len(assigned) and not aggregated:
        assigned = assigned.set_axis(data.index)
    assigned.attrs["notices"] = [str(notice) for notice in _notices(dataset, other_scales, unassigned)]
    return assigned, dataset
