"""From a table and its spec to the rows that are clustered."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import fold
from ksweep_steps.rounding import without_noise
from ksweep_steps.space import Ints, Space
from ksweep_steps.table.dataset import Dataset, LeftOut
from ksweep_steps.table.expression import expressions_of
from ksweep_steps.table.formats.decoding import blaming_encoding, check_quoted_words, spelling_notice
from ksweep_steps.table.preparing.assign import Assignment, assign
from ksweep_steps.table.preparing.features import (
    check_numbers,
    closed_ledger,
    frame_of,
    gaps_in,
    ids_of,
    levels_of,
    space_of,
    usable_rows,
)
from ksweep_steps.table.preparing.missing import check_loss, fill, filled_entry, fit_filling
from ksweep_steps.table.preparing.panel import panel_of, times_of
from ksweep_steps.table.preparing.reshape import Reshaped
from ksweep_steps.table.preparing.span import span_of_study
from ksweep_steps.table.recipe import Filling, Recipe, source_columns
from ksweep_steps.table.spec import DatasetSpec
from ksweep_steps.table.table import Table

_CURE = say("error_mend_or_exclude")


def prepare(table: Table, spec: DatasetSpec, also: Sequence[str] = ()) -> Dataset:
    """`also` names further columns for `extras`."""
    fills = spec.missing not in (None, "drop")
    with blaming_encoding(table, spec.without_source().model_dump_json()):
        shaped = Reshaped(table, spec)
        roles = assign(shaped, spec, also)
        categorical = _categorical(shaped.table, roles)
        check_numbers(shaped, {"features": roles.features, "describe": roles.describe}, categorical, _CURE)
        used, left_out = _rows_to_cluster(shaped, roles.features, spec, fills)
    if spec.encoding is None:
        check_quoted_words(table, [text for expression in expressions_of(spec) for text in expression.texts])

    columns = shaped.table.columns
    levels = {name: levels_of(columns[name], used) for name in categorical}
    features = space_of({name: columns[name] for name in roles.features}, levels, used)
    # A table that is turned has its gaps filled then, from the variables that it then has.
    filling = fit_filling(features, str(spec.missing)) if fills and not spec.transpose else None
    ids = ids_of(shaped.table, roles.id)
    decisions = [
        *_without_filtered_totals(shaped),
        *spelling_notice(shaped.table, roles.used, used),
        *roles.decisions,
        *([] if spec.period else _repeated_ids(ids, used)),
    ]
    panel = panel_of(shaped.table, roles.id[:-1], roles.period, used) if roles.period else None
    if panel:
        decisions.append(say("prep_panel", units=len(panel.units), periods=len(panel.periods), column=roles.period))
    if features.levels:
        decisions.append(say("prep_categorical", columns=list(features.levels)))
    extras = without_noise(space_of({name: columns[name] for name in roles.extras}, levels, used))
    truth = next(iter(roles.truth), None)
    if truth:
        codes = extras.values[:, extras.columns.index(truth)]
        features = replace(features, classes=np.nan_to_num(codes, nan=-1).astype(np.intp))
    ledger = closed_ledger(shaped, roles.columns, ids, left_out, used)
    is_gap = np.isnan(features.values)
    return Dataset(
        rows=len(shaped.table),
        id_name=" ".join(roles.id) or "row",
        ids=ids,
        used=used,
        features=without_noise(fill(features, filling) if filling else features),
        filled=np.flatnonzero(is_gap.any(axis=1)),
        gaps={features.columns[i]: np.flatnonzero(is_gap[:, i]) for i in np.flatnonzero(is_gap.any(axis=0))},
        labels=table.labels,
        extras=extras,
        describe=tuple(roles.describe),
        truth=truth,
        ledger=ledger.plus(cells=filled_entry(features, spec.missing) if filling else []),
        left_out=left_out,
        decisions=decisions,
        panel=panel,
        times=times_of(columns[roles.id[0]], used) if len(roles.id) == 1 else None,
        recipe=_recipe(table, spec, shaped, roles, features, filling).model_dump(mode="json"),
    )


def rows_of(table: Table, spec: DatasetSpec, also: Sequence[str] = (), *, whole: bool = False) -> pd.DataFrame:
    """One row for each of the dataset that `prepare` makes, clustered or not.

    The columns are those that the study used: ids, features, `describe`, `truth` and `also`. With `whole`, they are all
    that the table has or the spec derives.
    """
    shaped = Reshaped(table, spec)
    roles = assign(shaped, spec, also)
    used = set(roles.used)
    return frame_of(shaped.table, [name for name in shaped.table.columns if whole or name in used], roles.id)


def _categorical(table: Table, roles: Assignment) -> set[str]:
    """The features and extras that are categories."""
    words = {name for name in (*roles.features, *roles.extras) if table.columns[name].values is None}
    asked_for = {name: table.columns[name] for name in roles.also}
    given_labels = {name for name, column in asked_for.items() if not column.numeric or column.spelt_as_code}
    stated = {name for name in roles.categorical if name in roles.features or name in roles.extras}
    return {*words, *given_labels, *stated, *roles.truth}


def _rows_to_cluster(shaped: Reshaped, names: list[str], spec: DatasetSpec, fills: bool) -> tuple[Ints, list[LeftOut]]:
    if not shaped.kept.any():
        raise StudyError(Problem(say("error_all_filtered"), ("filter",)))
    hollow = [name for name in names if shaped.table.columns[name].absent[shaped.kept].all()]
    if hollow:
        problems = [Problem(say("error_empty_in_rows", name=name), ("features", name)) for name in hollow]
        raise StudyError(*problems)
    gaps = gaps_in(shaped.table, names)
    if spec.missing is None:
        check_loss(names, gaps[shaped.kept])
    used, left_out = usable_rows(shaped, names, gaps, fills)
    if len(used) < 2:
        text = say("error_too_few_rows", count=len(used), other_count=len(gaps))
        raise StudyError(Problem(text, ("missing",) if len(gaps) > 1 else ()))
    return used, left_out


def _without_filtered_totals(shaped: Reshaped) -> list[Message]:
    """The table's decisions, in which no row that `filter` left out is said to be kept."""
    decisions = []
    for decision in shaped.table.decisions:
        if decision.code != "read_total_kept":
            decisions.append(decision)
            continue
        lines = np.setdiff1d(decision.args["lines"], shaped.table.lines[~shaped.kept]).tolist()
        if lines:
            decisions.append(say(decision.code, lines=lines))
    return decisions


def _repeated_ids(ids: list[str] | None, used: Ints) -> list[Message]:
    own = [ids[row] for row in used.tolist()] if ids and len(used) < len(ids) else ids or []
    repeats = len(own) - len(set(own))
    return [say("prep_repeated_ids", count=repeats)] if repeats else []


def _recipe(
    table: Table, spec: DatasetSpec, shaped: Reshaped, roles: Assignment, features: Space, filling: Filling | None
) -> Recipe:
    inputs = set(map(fold, [*roles.id, *roles.features, *source_columns(spec, shaped.patterns)]))
    coded = {name: column for name, column in table.columns.items() if column.codes is not None}
    return Recipe(
        spec=spec.without_source(),
        header=[*table.columns, *table.empty],
        decimal=table.decimal,
        dates=shaped.calendar.formats,
        id=roles.id,
        features=roles.features,
        levels={name: list(names) for name, names in features.levels.items()},
        filling=filling,
        origin=table.origin,
        value_labels={name: column.value_labels for name, column in coded.items() if fold(name) in inputs},
        days_to_spare=shaped.calendar.days_to_spare,
        patterns=shaped.patterns,
        choices=shaped.choices,
        span=span_of_study(shaped.summed, shaped.calendar) if shaped.summed else None,
    )
