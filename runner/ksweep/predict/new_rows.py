"""New rows, prepared as the original ones were and assigned to the chosen clusters."""

import itertools
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ksweep.predict.model import Model
from ksweep.texts import english, tell
from ksweep_steps.errors import StudyError
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.table.new_rows import prepare_new, read_new
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Table


def _read(data: Any, model: Model, sheet: str | None) -> Table:
    if isinstance(data, str | os.PathLike):
        return read_new(Path(data), model.recipe, Reading(sheet=sheet))
    if isinstance(data, pd.DataFrame):
        return read_new(data, model.recipe)
    raise StudyError(f"New rows come as a DataFrame or a path, not {type(data).__name__}.")


def _assignments(model: Model, names: list[str], dataset: Dataset, count: int) -> pd.DataFrame:
    """The columns that `predict` adds, for all `count` rows."""
    labels = np.full(count, -1)
    labels[dataset.used] = model.assign(dataset.features)

    far_values = model.far(dataset.features)
    far_rows = far_values.any(axis=1)
    far_outside = np.zeros(count, bool)
    far_outside[dataset.used] = far_rows

    notes = np.full(count, "", object)
    columns = np.array(dataset.features.columns)
    notes[far_outside] = [tell("note_far", {"columns": columns[row].tolist()}) for row in far_values[far_rows]]
    notes[labels < 0] = tell("note_undefined")
    for left_out in dataset.left_out:
        notes[left_out.rows] = english(left_out.reason)

    names_by_label = np.array([tell("note_noise"), *names, ""], object)  # the last is for -1
    return pd.DataFrame(
        {
            "cluster": pd.arrays.IntegerArray(labels, labels < 0),
            "cluster_name": names_by_label[labels],
            "far_outside": far_outside,
            "note": notes,
        }
    )


def _free_name(name: str, taken: pd.Index) -> str:
    numbered = (f"{name}_{i}" for i in itertools.count(1))
    return next(other for other in numbered if other not in taken)


def predict(model: Model, names: list[str], data: Any, sheet: str | None) -> pd.DataFrame:
    """The rows of `data`, a path or a DataFrame, each with its cluster. `names` are those of clusters 1, 2, ..."""
    rows, dataset = prepare_new(_read(data, model, sheet), model.recipe)
    added = _assignments(model, names, dataset, len(rows))
    # The file may be an earlier prediction, or have its own `cluster`; nothing of it is lost.
    rows = rows.rename(columns={name: _free_name(name, rows.columns) for name in added if name in rows})
    assigned = pd.concat([rows.reset_index(drop=True), added], axis=1)
    aggregated = Recipe.load(model.recipe).spec.aggregate
    if isinstance(data, pd.DataFrame) and len(data) == len(assigned) and not aggregated:
        return assigned.set_axis(data.index)
    return assigned
