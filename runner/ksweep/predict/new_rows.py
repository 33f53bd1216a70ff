"""New rows, prepared as the original ones were and assigned to the chosen clusters."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ksweep.predict.model import Model
from ksweep.texts import tell
from ksweep_steps.errors import StudyError
from ksweep_steps.table.prepare import prepare_new, read_new
from ksweep_steps.table.read import table_from_frame
from ksweep_steps.table.recipe import Recipe


def predict(model: Model, names: list[str], data: Any, sheet: str | None) -> pd.DataFrame:
    if isinstance(data, str | os.PathLike):
        table = read_new(Path(data), model.recipe, sheet)
    elif isinstance(data, pd.DataFrame):
        table = table_from_frame(data, Recipe.load(model.recipe).spec)
    else:
        raise StudyError(f"New rows come as a DataFrame or a path, not {type(data).__name__}.")
    rows, dataset = prepare_new(table, model.recipe)
    labels, notes, flagged = np.full(len(rows), -1), np.full(len(rows), "", object), np.zeros(len(rows), bool)
    labels[dataset.used], far = model.assign(dataset.features), model.far(dataset.features)
    flagged[dataset.used] = far.any(axis=1)
    columns = np.array(dataset.features.columns)
    notes[flagged] = [tell("note_far", {"columns": columns[row].tolist()}) for row in far[far.any(axis=1)]]
    notes[dataset.used[labels[dataset.used] < 0]] = tell("note_undefined")
    for left_out in dataset.left_out:
        notes[left_out.rows] = tell(left_out.reason.code, left_out.reason.args)
    added = pd.DataFrame(
        {
            "cluster": pd.arrays.IntegerArray(labels, labels < 0),
            "cluster_name": np.array([tell("note_noise"), *names, ""], object)[labels],
            "far_outside": flagged,
            "note": notes,
        }
    )
    # The file may be an earlier prediction, or have its own `cluster`; nothing of it is lost.
    for name in [name for name in added.columns if name in rows.columns]:
        rows = rows.rename(columns={name: next(n for i in range(1, 9999) if (n := f"{name}_{i}") not in rows.columns)})
    found = pd.concat([rows.reset_index(drop=True), added], axis=1)
    aligned = (
        isinstance(data, pd.DataFrame) and len(data) == len(found) and not Recipe.load(model.recipe).spec.aggregate
    )
    return found.set_axis(data.index) if aligned else found
