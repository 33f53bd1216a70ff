"""New rows for a finished study, read and prepared as its own were."""

import datetime as dt
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, in_turn, say
from ksweep_steps.names import fold, listing
from ksweep_steps.table.dataset import Dataset, RowNote
from ksweep_steps.table.dates import Calendar
from ksweep_steps.table.expression import Expression, expressions_of
from ksweep_steps.table.formats.decoding import blaming_encoding, spelling_notice
from ksweep_steps.table.preparing.assign import roles_by_key
from ksweep_steps.table.preparing.evaluator import Evaluator
from ksweep_steps.table.preparing.features import (
    by_pattern_of_gaps,
    check_numbers,
    closed_ledger,
    frame_of,
    gaps_in,
    ids_of,
    space_of,
    usable_rows,
)
from ksweep_steps.table.preparing.missing import fill, filled_entry
from ksweep_steps.table.preparing.reshape import Reshaped, holds
from ksweep_steps.table.preparing.span import check_span
from ksweep_steps.table.reading.read import read_table, table_from_frame
from ksweep_steps.table.recipe import Recipe
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Column, Table, mask


def read_new(data: Path | pd.DataFrame, recipe: dict[str, Any], reading: Reading | None = None) -> Table:
    """New rows for the study that `recipe` comes from.

    The study's settings apply wherever the file does not show that it was saved in another way. What `reading` states
    about this one file overrides both.
    """
    study = Recipe.load(recipe)
    stated = reading or Reading()
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data, stated, study)
    return read_table(data, stated, study)


def prepare_new(
    table: Table, recipe: dict[str, Any], as_of: dt.date | None = None, *, any_span: bool = False
) -> tuple[pd.DataFrame, Dataset]:
    """All new rows with all their columns, and their features as the study of `recipe` would have made them.

    `as_of` takes the place of the date that the spec counts days up to. With `any_span`, sums may cover a shorter or
    longer time than the study's.
    """
    study = Recipe.load(recipe)
    with blaming_encoding(table, study.model_dump_json(include={"spec", "header"})):
        shaped = _reshaped(table, study, as_of)
        names = _feature_columns(shaped, table, study)
    id_names = _id_columns(shaped, study)
    if shaped.problems:
        raise StudyError(*shaped.problems)
    if study.span and shaped.summed and not any_span:
        check_span(shaped.summed, shaped.calendar, study.span)

    columns = shaped.table.columns
    named_here = dict(zip(study.features, names, strict=True))
    levels = {name: tuple(study.levels[name]) for name in study.features if name in study.levels}
    for name, labels in levels.items():
        columns[named_here[name]] = _with_levels_present(columns[named_here[name]], labels)
    check_numbers(shaped, {"features": names}, {named_here[name] for name in levels}, say("error_mend_or_empty"))
    gaps = gaps_in(shaped.table, names)
    used, left_out = usable_rows(shaped, names, gaps, filling=study.filling is not None)
    features = space_of({name: columns[here] for name, here in named_here.items()}, levels, used)
    filled = np.flatnonzero(gaps[used].any(axis=1))
    filled_groups = by_pattern_of_gaps(names, gaps, used[filled])
    ids = ids_of(shaped.table, id_names)
    roles = roles_by_key(shaped.table, {"id": id_names, "features": names}, {})
    ledger = closed_ledger(shaped, roles, ids, left_out, used)
    dataset = Dataset(
        rows=len(shaped.table),
        id_name=" ".join(id_names) or "row",
        ids=ids,
        used=used,
        features=fill(features, study.filling) if study.filling else features,
        filled=filled,
        row_notes=[RowNote(say("row_filled", columns=lacking), rows) for lacking, rows in filled_groups],
        extras=space_of({}, {}, used),
        describe=(),
        truth=None,
        ledger=ledger.plus(cells=filled_entry(features, study.spec.missing)),
        left_out=left_out,
        decisions=[*shaped.table.decisions, *spelling_notice(shaped.table, columns)],
        recipe=recipe,
    )
    return frame_of(shaped.table, columns, id_names), dataset


def _id_columns(shaped: Reshaped, study: Recipe) -> list[str]:
    """The study's, if the new rows have them. New rows of a panel need not say their period."""
    period = fold(study.spec.period or "")
    wanted = [name for name in study.id if fold(name) != period or shaped.has(name)]
    return shaped.find(wanted, ("id",)) if all(map(shaped.has, wanted)) else []


def _feature_columns(shaped: Reshaped, table: Table, study: Recipe) -> list[str]:
    """The name that each feature of the study has in the new rows."""
    absent = [name for name in study.features if not shaped.has(name)]
    if absent:
        lacking = dict.fromkeys(root for name in absent for root in shaped.lacking.get(fold(name), [name]))
        text = say("error_new_rows_lack", names=listing(lacking), other_names=listing(table.columns))
        if list(lacking) != absent:
            text = in_turn(text, say("error_features_would_do", names=listing(study.features)))
        raise StudyError(text, *shaped.problems)
    names = shaped.find(study.features, ("features",))
    if not shaped.problems and len(names) < len(study.features):
        shaped.problems.append(Problem(say("error_features_collide")))
    if shaped.problems:
        raise StudyError(*shaped.problems)
    return names


def _with_levels_present(column: Column, levels: tuple[str, ...]) -> Column:
    """With few other cells to go by, a level such as "None" may have been taken for a missing number."""
    is_level = mask(pc.is_in(column.text, pa.array(levels, pa.string())))
    return Column(column.cells, column.absent & ~is_level) if (column.absent & is_level).any() else column


def _is_summed_up(table: Table, study: Recipe) -> bool:
    """Whether a table holds what the study's `aggregate` or `pivot` makes, and not the rows that it is made from."""
    pivot = study.spec.pivot
    if pivot:
        is_long = any(holds(table, name) for name in pivot.names)
        return not is_long and any(holds(table, name) for name in study.features)
    aggregate = study.spec.aggregate
    if aggregate is None or not all(holds(table, name) for name in study.features):
        return False
    original = set(map(fold, study.header))
    if all(fold(name) in original for name in study.features):
        return False
    keys = [name for name in table.columns if fold(name) in map(fold, aggregate.by)]
    ids = ids_of(table, keys) or []
    sources = [name for source in aggregate.columns.values() for name in Expression(source).names]
    has_sources = all(holds(table, name) for name in sources if fold(name) in original)
    return not (len(set(ids)) < len(ids) and has_sources)


def _reshaped(table: Table, study: Recipe, as_of: dt.date | None) -> Reshaped:
    """The new rows after the spec's expressions, with days counted up to a date that suits them."""
    summed_up = _is_summed_up(table, study)
    references = _reference_dates(study)
    if as_of and not references:
        raise StudyError(say("error_no_reference_date"))

    def moved_by(days: float) -> Reshaped:
        moved = {date: date + pd.Timedelta(days=days) for date in references}
        calendar = Calendar(formats=dict(study.dates), moved=moved)
        spec = study.spec
        if spec.period and not holds(table, spec.period) and not summed_up:
            spec = spec.model_copy(update={"period": None})
        return Reshaped(table, spec, calendar, study=study, summed_up=summed_up)

    if summed_up or not references:
        return moved_by(0)
    reference = max(references).date()
    shift = (pd.Timestamp(as_of).date() - reference).days if as_of else 0
    shaped = moved_by(shift)
    notices: list[Message] = []
    if as_of:
        notices.append(say("prep_reference_set", old=str(reference), new=str(reference + dt.timedelta(shift))))
    else:
        shift = _days_overrun(shaped.calendar, study)
        if shift:
            shaped = moved_by(shift)
            notices.append(say("prep_reference_moved", old=str(reference), new=str(reference + dt.timedelta(shift))))
    spare = shaped.calendar.days_to_spare
    if spare is not None and spare < 0:
        notices.append(say("prep_reference_passed", date=str(reference + dt.timedelta(shift)), days=int(-spare)))
    shaped.table.decisions.extend(notices)
    return shaped


def _reference_dates(study: Recipe) -> list[pd.Timestamp]:
    one_row = Table({}, np.arange(1))
    evaluators = (Evaluator(expression, one_row, Calendar()) for expression in expressions_of(study.spec))
    return [date for evaluator in evaluators for date in evaluator.reference_dates()]


def _days_overrun(calendar: Calendar, study: Recipe) -> int:
    """How far the reference date must move to lie after the new rows, as it lay after the study's.

    It stays if the study's own rows ran past it, or may have: those rows must keep their clusters.
    """
    if calendar.days_to_spare is None or study.days_to_spare is None or study.days_to_spare < 0:
        return 0
    wanted = min(study.days_to_spare, 1)
    return max(0, int(wanted - calendar.days_to_spare))
