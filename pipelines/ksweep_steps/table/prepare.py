"""From a table and its spec to the rows that are clustered."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import fold, listing
from ksweep_steps.space import Floats, Ints, Space
from ksweep_steps.table.assign import assign, roles_by_key
from ksweep_steps.table.cells import not_a_number
from ksweep_steps.table.dataset import Dataset, LeftOut
from ksweep_steps.table.missing import check_loss, fill, fit_filling
from ksweep_steps.table.read import read_new
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.reshape import Reshaped
from ksweep_steps.table.spec import DatasetSpec
from ksweep_steps.table.table import Bools, Column, Table, mask

__all__ = ["prepare", "prepare_new", "read_new", "rows_of"]

_Levels = dict[str, tuple[str, ...]]
_MOST_PATTERNS = 10
_LARGEST = 1e100
"""Sums of squares stay finite below this."""


def prepare(table: Table, spec: DatasetSpec, also: Sequence[str] = ()) -> Dataset:
    """`also` names further columns for `extras`."""
    shaped = Reshaped(table, spec, {})
    roles = assign(shaped, spec, also)
    columns = shaped.table.columns
    extras = list(dict.fromkeys([*roles.describe, *roles.truth, *roles.also]))
    categorical = {name for name in (*roles.features, *extras) if columns[name].values is None}
    categorical |= {*roles.categorical, *roles.truth, *(name for name in roles.also if not columns[name].numeric)}
    cure = "Mend it, list it under `na` if it means a missing value, or leave the column out with `exclude`."
    _check_numbers(shaped, {"features": roles.features, "describe": roles.describe}, categorical, cure)

    gaps = _gaps(shaped.table, roles.features)
    if not shaped.kept.any():
        raise StudyError(Problem("No row passes `filter`.", ("filter",)))
    if hollow := [name for name in roles.features if columns[name].absent[shaped.kept].all()]:
        raise StudyError(
            *(Problem(f"Column '{name}' has no values in these rows.", ("features", name)) for name in hollow)
        )
    if spec.missing is None:
        check_loss(roles.features, gaps[shaped.kept])
    filled = spec.missing not in (None, "drop")
    used, left_out = _usable(shaped, roles.features, gaps, filled)
    if len(used) < 2:
        text = f"Clustering needs at least two rows with values, and {len(used)} of {len(gaps):,} are left."
        raise StudyError(Problem(text, ("missing",) if len(gaps) > 1 else ()))

    levels = {name: _levels(columns[name], used) for name in (*roles.features, *extras) if name in categorical}
    features = _space({name: columns[name] for name in roles.features}, levels, used)
    filling = fit_filling(features, str(spec.missing)) if filled else None
    ids = _ids(shaped.table, roles.id)
    decisions = [*shaped.table.decisions, *roles.decisions]
    if ids and (repeats := len(ids) - (columns[roles.id[0]].spellings if len(roles.id) == 1 else len(set(ids)))):
        decisions.append(say("prep_repeated_ids", count=repeats))
    if features.levels:
        decisions.append(say("prep_categorical", columns=list(features.levels)))
    recipe = Recipe(
        spec=spec.model_copy(update=dict.fromkeys(("path", "url", "sha256", "builtin"))),
        header=[*table.columns, *table.empty],
        decimal=table.decimal,
        dates=shaped.dates,
        id=roles.id,
        features=roles.features,
        levels={name: list(names) for name, names in features.levels.items()},
        filling=filling,
    )
    return Dataset(
        rows=len(shaped.table),
        id_name=" ".join(roles.id) or "row",
        ids=ids,
        used=used,
        features=fill(features, filling) if filling else features,
        filled=np.flatnonzero(np.isnan(features.values).any(axis=1)),
        extras=_space({name: columns[name] for name in extras}, levels, used),
        describe=tuple(roles.describe),
        truth=next(iter(roles.truth), None),
        columns=roles.columns,
        left_out=left_out,
        decisions=decisions + _filled_note(features, spec),
        recipe=recipe.model_dump(mode="json"),
    )


def rows_of(table: Table, spec: DatasetSpec) -> pd.DataFrame:
    """The rows of the dataset that `prepare` makes, used or not, with the derived columns."""
    shaped = Reshaped(table, spec, {})
    return _frame(shaped.table, assign(shaped, spec).id)


def prepare_new(table: Table, recipe: dict[str, Any]) -> tuple[pd.DataFrame, Dataset]:
    """New rows, and their features as the study that `recipe` comes from would have made them."""
    known = Recipe.load(recipe)
    shaped = Reshaped(table, known.spec, known.dates, new=True)
    absent = [name for name in known.features if not shaped.has(name)]
    if lacking := dict.fromkeys(root for name in absent for root in shaped.lacking.get(fold(name), [name])):
        raise StudyError(f"The new rows lack these columns: {listing(lacking)}. They have: {listing(table.columns)}.")
    names = shaped.find(known.features, ("features",))
    id_names = shaped.find(known.id, ("id",)) if all(map(shaped.has, known.id)) else []
    if not shaped.problems and len(names) < len(known.features):
        shaped.problems.append(Problem("Two features of the study match the same column of the new rows."))
    if shaped.problems:
        raise StudyError(*shaped.problems)
    source, columns = dict(zip(known.features, names, strict=True)), shaped.table.columns
    levels = {name: tuple(known.levels[name]) for name in source if name in known.levels}
    for name, labels in levels.items():
        # With few other cells to go by, a level such as "None" was taken for a missing number.
        column = columns[source[name]]
        is_level = mask(pc.is_in(column.text, pa.array(labels, pa.string())))
        if (column.absent & is_level).any():
            columns[source[name]] = Column(column.cells, column.absent & ~is_level)
    _check_numbers(shaped, {"features": names}, {source[name] for name in levels}, "Mend it or empty it.")
    used, left_out = _usable(shaped, names, _gaps(shaped.table, names), known.filling is not None)
    features = _space({name: columns[found] for name, found in source.items()}, levels, used)
    roles = roles_by_key(shaped.table, {"id": id_names, "features": names}, {})
    return _frame(shaped.table, id_names), Dataset(
        rows=len(shaped.table),
        id_name=" ".join(id_names) or "row",
        ids=_ids(shaped.table, id_names),
        used=used,
        features=fill(features, known.filling) if known.filling else features,
        filled=np.flatnonzero(np.isnan(features.values).any(axis=1)),
        extras=_space({}, {}, used),
        describe=(),
        truth=None,
        columns=roles,
        left_out=left_out,
        decisions=shaped.table.decisions + _filled_note(features, known.spec),
        recipe=recipe,
    )


def _check_numbers(shaped: Reshaped, listed: dict[str, list[str]], categorical: set[str], cure: str) -> None:
    problems = [
        Problem(f"{fault} {cure}", (key, name))
        for key, names in listed.items()
        for name in names
        if name not in categorical and (fault := not_a_number(shaped.table, name, shaped.kept))
    ]
    for name in listed["features"]:
        values = shaped.table.columns[name].values
        if values is not None and len(rows := np.flatnonzero((np.abs(values) > _LARGEST) & shaped.kept)):
            place = shaped.table.place(int(rows[0]))
            text = f"{values[rows[0]]:g} in column '{name}', {place}, is too large: the limit is {_LARGEST:g}. {cure}"
            problems.append(Problem(text, ("features", name)))
    if problems:
        raise StudyError(*problems)


def _gaps(table: Table, names: list[str]) -> Bools:
    return np.array([table.columns[name].absent for name in names]).T


def _usable(shaped: Reshaped, names: list[str], gaps: Bools, filled: bool) -> tuple[Ints, list[LeftOut]]:
    """The rows to cluster, and the others by reason."""
    left_out = list(shaped.left_out)
    hollow = shaped.kept & gaps.all(axis=1)
    if hollow.any():
        left_out.append(LeftOut(say("row_no_values"), np.flatnonzero(hollow)))
    usable = shaped.kept & ~hollow
    if not filled and len(rows := np.flatnonzero(usable & gaps.any(axis=1))):
        usable[rows] = False
        patterns, which = np.unique(np.packbits(gaps[rows], axis=1), axis=0, return_inverse=True)
        for part in (
            [rows[which.ravel() == i] for i in range(len(patterns))] if len(patterns) <= _MOST_PATTERNS else [rows]
        ):
            columns = [names[j] for j in np.flatnonzero(gaps[part].any(axis=0))]
            code = "row_incomplete" if len(patterns) <= _MOST_PATTERNS else "row_incomplete_some"
            left_out.append(LeftOut(say(code, columns=columns), part))
    return np.flatnonzero(usable), left_out


def _levels(column: Column, rows: Ints) -> tuple[str, ...]:
    labels = pc.unique(column.labels.take(rows)).drop_null().to_pylist()
    return tuple(sorted(labels, key=float) if column.numeric else sorted(labels))


def _encode(column: Column, levels: tuple[str, ...]) -> Floats:
    known = pa.array(levels, pa.string())
    # New rows can all be numbers in a column that was text, so a level is also sought as it is written.
    positions = pc.coalesce(pc.index_in(column.text, known), pc.index_in(column.labels, known)).fill_null(-1)
    return np.where(column.absent, np.nan, positions.to_numpy(zero_copy_only=False))


def _space(columns: dict[str, Column], levels: _Levels, rows: Ints) -> Space:
    values = np.full((len(columns), len(rows)), np.nan)
    for target, (name, column) in zip(values, columns.items(), strict=True):
        source = _encode(column, levels[name]) if name in levels else column.values
        if source is not None:
            target[:] = source if len(rows) == len(source) else source[rows]
    return Space(
        tuple(columns), np.ascontiguousarray(values.T), {name: levels[name] for name in columns if name in levels}
    )


def _ids(table: Table, names: list[str]) -> list[str] | None:
    return (
        pc.binary_join_element_wise(*(table.columns[name].text for name in names), " ").to_pylist() if names else None
    )


def _frame(table: Table, id_names: list[str]) -> pd.DataFrame:
    return pd.DataFrame({n: c.text.to_pandas() if n in id_names else c.series() for n, c in table.columns.items()})


def _filled_note(features: Space, spec: DatasetSpec) -> list[Message]:
    gaps = np.isnan(features.values) if spec.missing not in (None, "drop") else np.zeros((0, 0), bool)
    if not gaps.any():
        return []
    columns = [features.columns[j] for j in np.flatnonzero(gaps.any(axis=0))]
    return [
        say(f"prep_filled_{spec.missing}", cells=int(gaps.sum()), rows=int(gaps.any(axis=1).sum()), columns=columns)
    ]
