"""The role of each column under a spec."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import fold, matches
from ksweep_steps.table.ledger import ColumnRole, Role
from ksweep_steps.table.preparing.reshape import Reshaped
from ksweep_steps.table.roles.alone import is_time_of_day, judge
from ksweep_steps.table.roles.keys import find_id, names_rows
from ksweep_steps.table.roles.survey import not_items, platform_columns
from ksweep_steps.table.roles.weights import weights_among
from ksweep_steps.table.spec import DatasetSpec
from ksweep_steps.table.table import Table

_NOT_LISTED: tuple[Role, Message] = ("left out", say("role_not_listed"))
_DOUBTFUL = ("role_serial", "role_code", "role_maybe_code", "role_coded_category", "role_year", "role_date")
"""Why a draft would not take a column for a measurement."""
# A column under two keys takes the later role.
_KEYS: dict[str, tuple[Role, Message]] = {
    "exclude": ("left out", say("role_excluded")),
    "describe": ("describe", say("role_describe")),
    "truth": ("truth", say("role_truth")),
    "id": ("id", say("role_id")),
    "features": ("feature", say("role_listed")),
}


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """Columns by their names in the table."""

    id: list[str]
    period: str | None
    """In a panel, the last column of the id."""
    features: list[str]
    describe: list[str]
    truth: list[str]
    also: list[str]
    categorical: list[str]
    columns: list[ColumnRole]
    decisions: list[Message]

    @property
    def extras(self) -> list[str]:
        return list(dict.fromkeys([*self.describe, *self.truth, *self.also]))

    @property
    def used(self) -> list[str]:
        """The columns whose values a study's results may show."""
        return list(dict.fromkeys([*self.id, *self.features, *self.extras]))


def assign(shaped: Reshaped, spec: DatasetSpec, also: Sequence[str] = ()) -> Assignment:
    """Raises every fault in the spec's names and expressions at once."""
    table = shaped.table
    # An empty column was dropped on reading, so to exclude it is no fault.
    empty = set(map(fold, table.empty))
    excluded = [
        name for name in spec.exclude if name not in table.empty and (shaped.has(name) or fold(name) not in empty)
    ]
    listed = {
        "id": shaped.find(spec.id or [], ("id",)),
        "features": shaped.find(spec.features or [], ("features",)),
        "truth": shaped.find([] if spec.truth is None else [spec.truth], ("truth",)),
        "describe": shaped.find(spec.describe, ("describe",)),
        "exclude": shaped.find(excluded, ("exclude",)),
    }
    categorical = shaped.find(spec.categorical, ("categorical",))
    requested = shaped.find(list(also), ("also",))
    periods = shaped.find([] if spec.period is None else [spec.period], ("period",))[:1]
    listed["period"] = periods
    _let_patterns_yield(shaped, spec, listed)
    for key in ("id", "period", "truth", "describe", "exclude"):
        for name in listed[key]:
            if name in listed["features"]:
                text = say("error_two_roles", name=name, key=key)
                shaped.problems.append(Problem(text, (key, name)))
    if shaped.problems:
        raise StudyError(*shaped.problems)

    if spec.id is None:
        taken = {*categorical, *requested, *spec.derive, *chain(*listed.values())}
        listed["id"] = shaped.keys or find_id(table, taken)
    decisions = [say("prep_id", columns=listed["id"]) if listed["id"] else say("prep_no_id")]
    period = periods[0] if periods and _varies(shaped, periods[0]) else None
    if periods:
        units = [name for name in listed["id"] if name not in periods]
        if not units:
            raise StudyError(Problem(say("error_id_is_period"), ("period",)))
        listed["id"] = [*units, period] if period else units
    roles: dict[str, tuple[Role, Message]] = {name: ("left out", say("role_labels")) for name in requested}
    features = listed["features"]
    weights = weights_among(table)
    if spec.features is None:
        named = {*requested, *chain(*listed.values())}
        rest = [name for name in table.columns if name not in named]
        reasons = _reasons_to_leave_out(shaped, rest, categorical, gaps_are_zeros=spec.missing == "zero")
        if set(rest) - set(reasons) - set(weights):
            reasons |= {name: reason for name, reason in weights.items() if name in rest}
        features = [name for name in rest if name not in reasons]
        if not features:
            cure = say("error_check_reading")
            raise StudyError(Problem(say("error_no_features", cure=cure), ("features",)))
        roles |= {name: ("left out", reason) for name, reason in reasons.items()}
        roles |= {name: ("feature", say("role_measurement")) for name in features}
        decisions += _default_decisions(table, features, reasons)
    unapplied = {name: reason for name, reason in weights.items() if name not in features}
    columns = [column.because(unapplied.get(column.name)) for column in roles_by_key(table, listed, roles)]
    return Assignment(
        id=listed["id"],
        period=period,
        features=features,
        describe=listed["describe"],
        truth=listed["truth"],
        also=requested,
        categorical=categorical,
        columns=columns,
        decisions=decisions,
    )


def _let_patterns_yield(shaped: Reshaped, spec: DatasetSpec, listed: dict[str, list[str]]) -> None:
    """A feature that only a pattern names gives way to any other role, and a feature named exactly to no pattern."""
    columns = list(shaped.table.columns)

    def named_exactly(written: list[str]) -> set[str]:
        patterns = [name for name in written if matches(name, columns)]
        return set(shaped.find([name for name in written if name not in patterns and shaped.has(name)], ()))

    exact_features = named_exactly(spec.features or [])
    for key, written in (("describe", spec.describe), ("exclude", spec.exclude)):
        yielding = exact_features - named_exactly(written)
        listed[key] = [name for name in listed[key] if name not in yielding]
    others = {name for key, names in listed.items() if key != "features" for name in names}
    listed["features"] = [name for name in listed["features"] if name in exact_features or name not in others]
    if spec.features and not listed["features"] and not shaped.problems:
        shaped.problems.append(Problem(say("error_features_all_taken"), ("features",)))


def _varies(shaped: Reshaped, name: str) -> bool:
    """A filter may leave one period of a panel. Its rows are then known by their unit, as in any other period."""
    return pc.count_distinct(shaped.table.columns[name].text.take(np.flatnonzero(shaped.kept))).as_py() > 1


def _reasons_to_leave_out(
    shaped: Reshaped, names: list[str], categorical: list[str], *, gaps_are_zeros: bool
) -> dict[str, Message]:
    """Those of these columns that are no features when a spec lists none."""
    table = shaped.table
    columns = {name: table.columns[name] for name in names}
    any_full = any(column.values is not None and not column.mostly_empty for column in columns.values())
    recorded = platform_columns(table)
    single_questions = not_items(table)
    reasons = {}
    for name, column in columns.items():
        if column.values is None or name in categorical:
            reasons[name] = say("role_not_numeric")
        elif name in shaped.keys or names_rows(name, column):
            reasons[name] = say("role_serial")
        elif name in shaped.carried:
            reasons[name] = say("role_not_pivoted")
        elif name in recorded:
            reasons[name] = say("role_survey_record")
        elif name in single_questions:
            reasons[name] = say("role_single_question")
        elif is_time_of_day(name, column):
            reasons[name] = say("role_time_of_day")
        elif column.absent.all() or (any_full and column.mostly_empty and not gaps_are_zeros):
            reasons[name] = say("role_mostly_empty", missing=int(column.absent.sum()))
    return reasons


def _default_decisions(table: Table, features: list[str], reasons: dict[str, Message]) -> list[Message]:
    def left_out_as(*codes: str) -> list[str]:
        return [name for name, reason in reasons.items() if reason.code in codes]

    concerned = {
        "prep_survey": left_out_as("role_survey_record", "role_single_question"),
        "prep_time_of_day": left_out_as("role_time_of_day"),
        "prep_mostly_empty": left_out_as("role_mostly_empty"),
        "prep_doubtful": [name for name in features if judge(name, table.columns[name]).reason.code in _DOUBTFUL],
    }
    serials = [say("prep_serial", column=name) for name in left_out_as("role_serial")]
    return serials + [say(code, columns=names) for code, names in concerned.items() if names]


def roles_by_key(
    table: Table, listed: dict[str, list[str]], others: dict[str, tuple[Role, Message]]
) -> list[ColumnRole]:
    """The role of every column, from the names listed under each key of a spec and the roles of the `others`."""
    roles = others | {name: role for key, role in _KEYS.items() for name in listed.get(key, [])}
    return [column.in_role(name, *roles.get(name, _NOT_LISTED)) for name, column in table.columns.items()]
