"""Faults in a spec, in its author's terms: pydantic's errors explained, and each fault given its file and line."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ksweep.spec import yaml_text
from ksweep.spec.model import Spec, models_in
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import Location, Problem, StudyError
from ksweep_steps.method import on_offer
from ksweep_steps.names import listing, suggest
from ksweep_steps.transform.base import Step

_BRANCHES = ("constrained-", "literal[", "dict[", "list[", "function-")
"""How pydantic names the branches of a union within the location of an error."""
_LONGEST_QUOTE = 60

Detail = Mapping[str, Any]
"""One of pydantic's errors."""


def located(problems: list[Problem], file: Path | None, document: yaml_text.Document | None) -> StudyError:
    """One error for all the problems, in the order of their lines. Without a file, each names its keys."""
    texts_by_line: dict[int, list[str]] = {}
    for problem in problems:
        line = 0
        if document and problem.where:
            line = document.line_of(problem.where)
            place = f"{file}:{line}"
        elif file:
            place = str(file)
        else:
            place = ".".join(map(str, problem.where))
        texts_by_line.setdefault(line, []).append(f"{place}: {problem.text}" if place else problem.text)
    texts = [text for line in sorted(texts_by_line) for text in texts_by_line[line]]
    return StudyError(*dict.fromkeys(texts))


def _trace(model: type[BaseModel], where: Location) -> tuple[type[BaseModel], str]:
    """The model that holds the end of this path, and the last of its keys on the path."""
    methods: dict[Any, type[BaseModel]] = {**on_offer(Step), **on_offer(Algorithm)}
    key = ""
    for before, part in zip((None, *where), where, strict=False):
        if isinstance(before, int) and part in methods and where[0] in ("pipelines", "cluster"):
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


def _unknown_key(name: str, model: type[BaseModel], parent: str) -> str:
    home = _home_of(name)
    if name in Spec.model_fields:
        hint = "It belongs at the top level, with no indent."
    elif home and model is Spec and f"{name}s" not in Spec.model_fields:
        hint = f"It belongs under `{home}:`, indented."
    else:
        hint = suggest(name, model.model_fields)
    under = f" under {parent}" if parent else ""
    return f"There is no key '{name}'{under}. {hint}"


def _unknown_choice(key: str, detail: Detail) -> str:
    given = str(detail["input"])
    if key == "components" and not any(map(str.isalpha, given)):
        return f"components is a whole number, not {given}. For a share, pca has `variance: 0.9`."
    expected = detail["ctx"]["expected"].replace(" or ", ", ")
    choices = [choice.strip("' ") for choice in expected.split(", ")]
    return f"{key} cannot be '{given}'. {suggest(given, choices)}"


def _sentence(text: str) -> str:
    if text.startswith("k "):  # the key, which stays in lower case
        return text
    stop = "" if text[-1] in ".?" else "."
    return text[0].upper() + text[1:] + stop


def _wanted(key: str, model: type[BaseModel], detail: Detail) -> str:
    """What a value of the wrong type or size should be."""
    if detail["type"] not in ("model_type", "dict_type"):
        wanted = detail["msg"].removeprefix("Input ").partition(", unable")[0].replace(" after validation", "")
        return wanted[0].lower() + wanted[1:]
    pairs = "should be `key: value` pairs"
    if key == "pipelines":
        return f"{pairs}, each with a name and a list of steps"
    if detail["type"] == "model_type":
        return f"{pairs}, with keys from: {listing(model.model_fields)}"
    return pairs


def _wrong_value(key: str, model: type[BaseModel], detail: Detail) -> str:
    rule = f"{key or 'A spec'} {_wanted(key, model, detail)}"
    given = detail["input"]
    if not isinstance(given, str):
        return f"{rule}."
    text = f"{rule}; it is '{given[:_LONGEST_QUOTE]}'."
    return f"{text} {yaml_text.FULL_WIDTH}" if "：" in given or "，" in given else text


def _explain(root: type[BaseModel], detail: Detail) -> str:
    where = detail["loc"]
    if detail["type"] == "extra_forbidden":
        model, parent = _trace(root, where[:-1])
        return _unknown_key(str(where[-1]), model, parent)
    if detail["type"] == "missing":
        return f"The key '{where[-1]}' is missing here."
    if detail["type"] == "value_error":
        return _sentence(str(detail["ctx"]["error"]))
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
