"""The role of each column under a spec."""

from collections.abc import Sequence
from dataclasses import dataclass

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.table.dataset import ColumnRole, Role
from ksweep_steps.table.reshape import Reshaped
from ksweep_steps.table.roles import doubtful, find_id, mostly_empty, names_rows
from ksweep_steps.table.spec import DatasetSpec
from ksweep_steps.table.table import Table

_NOT_LISTED: tuple[Role, Message] = ("left out", say("role_not_listed"))
# A column under two keys takes the later role.
_KEYS: dict[str, tuple[Role, Message]] = {
    "exclude": ("left out", say("role_excluded")),
    "describe": ("describe", say("role_describe")),
    "truth": ("truth", say("role_truth")),
    "id": ("id", say("role_id")),
    "features": ("feature", say("role_listed")),
}


@dataclass(frozen=True)
class Assignment:
    """Columns by their names in the table."""

    id: list[str]
    features: list[str]
    describe: list[str]
    truth: list[str]
    also: list[str]
    categorical: list[str]
    columns: list[ColumnRole]
    decisions: list[Message]


def assign(shaped: Reshaped, spec: DatasetSpec, also: Sequence[str] = ()) -> Assignment:
    """Raises every fault in the spec's names and expressions at once."""
    table = shaped.table
    listed = {
        "id": shaped.find(spec.id or [], ("id",)),
        "features": shaped.find(spec.features or [], ("features",)),
        "truth": shaped.find([] if spec.truth is None else [spec.truth], ("truth",)),
        "describe": shaped.find(spec.describe, ("describe",)),
        "exclude": shaped.find([n for n in spec.exclude if n not in table.empty], ("exclude",)),
    }
    categorical, extra = shaped.find(spec.categorical, ("categorical",)), shaped.find(list(also), ("also",))
    for key in ("id", "truth", "describe", "exclude"):
        for name in (name for name in listed[key] if name in listed["features"]):
            shaped.problems.append(Problem(f"'{name}' is under both `features` and `{key}`. Keep one.", (key, name)))
    if shaped.problems:
        raise StudyError(*shaped.problems)

    decisions = []
    if spec.id is None:
        taken = {*categorical, *extra, *spec.derive, *(name for names in listed.values() for name in names)}
        listed["id"] = shaped.keys or find_id(table, taken)
        decisions.append(say("prep_id", columns=listed["id"]) if listed["id"] else say("prep_no_id"))
    roles: dict[str, tuple[Role, Message]] = {}
    named = {name for names in listed.values() for name in names}
    rest = {name: column for name, column in table.columns.items() if name not in named}
    any_full = any(column.values is not None and not mostly_empty(column) for column in rest.values())
    for name, column in rest.items():
        if name in extra:
            roles[name] = ("left out", say("role_labels"))
        elif spec.features is not None:
            roles[name] = _NOT_LISTED
        elif column.values is None or name in categorical:
            roles[name] = ("left out", say("role_not_numeric"))
        elif name in shaped.keys or names_rows(name, column):
            roles[name] = ("left out", say("role_serial"))
            decisions.append(say("prep_serial", column=name))
        elif column.absent.all() or (any_full and mostly_empty(column)):
            roles[name] = ("left out", say("role_mostly_empty", missing=int(column.absent.sum())))
        else:
            roles[name] = ("feature", say("role_measurement"))
    features = listed["features"] or [name for name in rest if roles[name][0] == "feature"]
    if not features:
        text = "No column of numbers is left to cluster on. Check how the file was read, or list text under `features`."
        raise StudyError(Problem(text, ("features",)))
    if sparse := [name for name in rest if roles[name][1].code == "role_mostly_empty"]:
        decisions.append(say("prep_mostly_empty", columns=sparse))
    if spec.features is None and (odd := doubtful(table, features)):
        decisions.append(say("prep_doubtful", columns=odd))
    columns = roles_by_key(table, listed, roles)
    return Assignment(
        listed["id"], features, listed["describe"], listed["truth"], extra, categorical, columns, decisions
    )


def roles_by_key(
    table: Table, listed: dict[str, list[str]], others: dict[str, tuple[Role, Message]]
) -> list[ColumnRole]:
    """The role of every column, from the names listed under each key of a spec and the roles of the `others`."""
    roles = others | {name: role for key, role in _KEYS.items() for name in listed.get(key, [])}
    return [
        ColumnRole(name, *roles.get(name, _NOT_LISTED), column.numeric, int(column.absent.sum()))
        for name, column in table.columns.items()
    ]
