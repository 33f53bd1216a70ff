"""Faults in a spec, in its author's terms: pydantic's errors explained, and each fault given its file and line."""

from collections import defaultdict
from collections.abc import Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ksweep.spec import yaml_text
from ksweep.spec.model import Spec, models_in
from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import Location, Problem, StudyError, distinct
from ksweep_steps.message import Message, in_turn, say
from ksweep_steps.method import on_offer
from ksweep_steps.names import listing, suggest
from ksweep_steps.texts import catalogue
from ksweep_steps.transform.base import Step

_MOST_ALIKE = 8
_TOLD_OF_MANY = 2

_BRANCHES = ("constrained-", "literal[", "dict[", "list[", "function-")
"""How pydantic names the branches of a union within the location of an error."""
_LONGEST_QUOTE = 60
_LIMITS = {
    "greater_than": "gt",
    "greater_than_equal": "ge",
    "less_than": "lt",
    "less_than_equal": "le",
    "too_short": "min_length",
    "too_long": "max_length",
}
"""pydantic's errors about a size, each with its name for the limit."""

Detail = Mapping[str, Any]
"""One of pydantic's errors."""


def _without_repeats(problems: list[Problem]) -> list[Problem]:
    """A fault that many columns have is told for the first few, and then once for all the others."""
    alike: dict[tuple[str, Location], list[Problem]] = defaultdict(list)
    for problem in problems:
        alike[problem.text.code, problem.where[:-1]].append(problem)
    told = []
    for (_, where), group in alike.items():
        if not where or len(group) <= _MOST_ALIKE:
            told += group
            continue
        others = listing(str(problem.where[-1]) for problem in group[_TOLD_OF_MANY:])
        told += [*group[:_TOLD_OF_MANY], Problem(say("error_same_for", names=others), group[_TOLD_OF_MANY].where)]
    return told


def located(problems: list[Problem], file: Path | None, document: yaml_text.Document | None) -> StudyError:
    """One error for all the problems, in the order of their lines. Without a file, each names its keys."""
    lines = []
    for problem in _without_repeats(problems):
        line = document.line_of(problem.where) if document and problem.where else 0
        place = f"{file}:{line}" if line else str(file or ".".join(map(str, problem.where)))
        lines.append((line, Problem(say("error_at", place=place, text=problem.text) if place else problem.text)))
    return StudyError(*distinct(problem for _, problem in sorted(lines, key=itemgetter(0))))


def _trace(model: type[BaseModel], where: Location) -> tuple[type[BaseModel], str]:
    """The model that holds the end of this path, and the last of its keys on the path."""
    methods: dict[Any, type[BaseModel]] = {**on_offer(Step), **on_offer(Algorithm), **on_offer(AnalysisMethod)}
    key = ""
    for before, part in zip((None, *where), where, strict=False):
        if isinstance(before, int) and part in methods and where[0] in ("pipelines", "cluster", "analyses"):
            key = str(part)
            model = methods[part]
        elif part in model.model_fields:
            key = str(part)
            model = next(models_in(model.model_fields[key].annotation), model)
    return model, key


def _home_of(name: str) -> str | None:
    """The top-level key under which `name` is a key."""
    for key, field in Spec.model_fields.items():
        if any(name in model.model_fields for model in models_in(field.annotation)):
            return key
    return None


def _unknown_key(name: str, model: type[BaseModel], parent: str) -> Message:
    home = _home_of(name)
    if name in Spec.model_fields:
        hint = say("error_belongs_at_top")
    elif home and model is Spec and f"{name}s" not in Spec.model_fields:
        hint = say("error_belongs_under", home=home)
    else:
        hint = suggest(name, model.model_fields)
    under = say("error_under", parent=parent) if parent else ""
    return say("error_no_key", name=name, under=under, hint=hint)


def _unknown_choice(key: str, detail: Detail) -> Message:
    given = str(detail["input"])
    if key == "components" and not any(map(str.isalpha, given)):
        return say("error_components_share", given=given)
    expected = detail["ctx"]["expected"].replace(" or ", ", ")
    choices = [choice.strip("' ") for choice in expected.split(", ")]
    return say("error_not_a_choice", key=key, given=given, hint=suggest(given, choices))


def _wanted(key: str, model: type[BaseModel], detail: Detail) -> Message:
    """What a value of the wrong type or size should be."""
    kind = detail["type"]
    if key == "pipelines" and kind == "dict_type":
        return say("error_wants_pipelines")
    if kind == "model_type":
        return say("error_wants_keys", names=listing(model.model_fields))
    if kind in _LIMITS:
        return say(f"error_wants_{kind}", limit=f"{detail['ctx'][_LIMITS[kind]]:.19g}")
    code = f"error_wants_{kind.partition('_')[0]}"
    return say(code) if code in catalogue("en") else say("error_wants_other", rule=detail["msg"])


def _wrong_value(key: str, model: type[BaseModel], detail: Detail) -> Message:
    blanks = {"key": key or say("error_a_spec"), "wanted": _wanted(key, model, detail)}
    given = detail["input"]
    if not isinstance(given, str):
        return say("error_wrong_value", **blanks)
    text = say("error_wrong_text", given=given[:_LONGEST_QUOTE], **blanks)
    return in_turn(text, yaml_text.FULL_WIDTH) if "：" in given or "，" in given else text


def _explain(root: type[BaseModel], detail: Detail) -> Message:
    where = detail["loc"]
    if detail["type"] == "extra_forbidden":
        model, parent = _trace(root, where[:-1])
        return _unknown_key(str(where[-1]), model, parent)
    if detail["type"] == "missing":
        return say("error_key_missing", where=where[-1])
    if detail["type"] == "value_error":
        error = detail["ctx"]["error"]
        return next((told for told in error.args if isinstance(told, Message)), say("as_written", text=str(error)))
    model, key = _trace(root, where)
    if detail["type"] == "literal_error":
        return _unknown_choice(key, detail)
    return _wrong_value(key, model, detail)


def _before_branch(where: Location) -> Location:
    for i, part in enumerate(where):
        if str(part).startswith(_BRANCHES):
            return where[:i]
    return where


def _furthest_first(detail: Detail) -> tuple[bool, int]:
    wrong_type = detail["type"].endswith(("_type", "_parsing"))
    return wrong_type, -len(detail["loc"])


def problems_of(error: ValidationError, root: type[BaseModel] = Spec) -> list[Problem]:
    """A value that fits no branch of a union fails once for each; the branch that got furthest says most."""
    best: dict[Location, Detail] = {}
    for detail in sorted(error.errors(), key=_furthest_first):
        best.setdefault(_before_branch(detail["loc"]), detail)
    return [Problem(_explain(root, detail), detail["loc"]) for detail in best.values()]
