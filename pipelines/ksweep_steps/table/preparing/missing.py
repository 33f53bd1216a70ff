"""Gaps in the features: which rows they cost, or what fills them."""

import numpy as np
lazy from sklearn import config_context
lazy from sklearn.impute import KNNImputer

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say
from ksweep_steps.names import listing
from ksweep_steps.space import Floats, Space, evenly_spaced
from ksweep_steps.table.ledger import Entry
from ksweep_steps.table.recipe import Filling
from ksweep_steps.table.table import Bools

MOST_LOST = 0.10
NEIGHBOURS = 5
MOST_DONORS = 2000
"""Bounds the work for each incomplete row, and the size of the recipe."""


def check_loss(names: list[str], gaps: Bools) -> None:
    """Stops if dropping the incomplete rows would lose too many."""
    lost = int(gaps.any(axis=1).sum())
    if lost <= MOST_LOST * len(gaps):
        return
    counts = gaps.sum(axis=0)
    worst = listing(f"{names[j]} ({counts[j]:,})" for j in np.argsort(-counts, kind="stable") if counts[j])
    text = say("error_too_many_gaps", lost=lost, count=len(gaps), other_lost=lost / len(gaps), worst=worst)
    raise StudyError(Problem(text, ("missing",)))


def fit_filling(space: Space, method: str) -> Filling:
    """What `fill` needs under this value of `missing`. A category takes its commonest level under any of them."""
    centres = []
    for name, column in zip(space.columns, space.values.T, strict=True):
        known = column[~np.isnan(column)]
        if name in space.levels:
            centres.append(float(np.bincount(known.astype(np.int64)).argmax()))
        elif method == "zero":
            centres.append(0.0)
        else:
            centres.append(float(np.median(known) if method == "median" else known.mean()))
    if method != "knn" or not space.numeric:
        return Filling(centres=centres)
    numbers = space.values[:, space.numeric]
    scales = np.nanstd(numbers, axis=0)
    donors = numbers[evenly_spaced(len(numbers), MOST_DONORS)]
    return Filling(
        centres=centres,
        scales=np.where(scales > 0, scales, 1).tolist(),
        donors=np.where(np.isnan(donors), None, donors).tolist(),  # type: ignore[call-overload]
    )


def fill(space: Space, filling: Filling) -> Space:
    """The space with a value in every gap."""
    gaps = np.isnan(space.values)
    values = np.where(gaps, filling.centres, space.values)
    rows = np.flatnonzero(gaps[:, space.numeric].any(axis=1))
    if filling.donors and len(rows):
        part = np.ix_(rows, np.array(space.numeric))
        values[part] = _from_neighbours(space.values[part], np.array(filling.centres)[space.numeric], filling)
    return space.derived(values)


def filled_entry(space: Space, method: str | None) -> list[Entry]:
    """What `fill` does to this space, if it has gaps."""
    gaps = np.isnan(space.values)
    if not gaps.any():
        return []
    columns = [space.columns[column] for column in np.flatnonzero(gaps.any(axis=0))]
    count = int(gaps.sum())
    reason = say(f"prep_filled_{method}", cells=count, rows=int(gaps.any(axis=1).sum()), columns=columns)
    return [Entry(fate="filled", count=count, reason=reason, key="missing", names=columns)]


def _from_neighbours(numbers: Floats, centres: Floats, filling: Filling) -> Floats:
    # Standardised, or else the column with the largest unit would choose the neighbours alone.
    scales = np.array(filling.scales)
    imputer = KNNImputer(n_neighbors=NEIGHBOURS, keep_empty_features=True)
    imputer.fit((np.array(filling.donors, float) - centres) / scales)
    with config_context(working_memory=64):
        filled = imputer.transform((numbers - centres) / scales) * scales + centres
    return np.where(np.isnan(numbers), filled, numbers)
