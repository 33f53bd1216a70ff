"""The JSON Schema and the reference pages, generated from the spec's models and the methods' own files."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from ksweep.spec.entries import takes_list
from ksweep.spec.model import Spec, models_in
from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.method import Method, on_offer
from ksweep_steps.transform.base import Step

KINDS: dict[str, Any] = {"step": Step, "algorithm": Algorithm, "analysis": AnalysisMethod}
_HEADINGS = {"step": "Steps", "algorithm": "Algorithms", "analysis": "Analyses"}


class OptionHelp(NamedTuple):
    name: str
    default: str
    meaning: str


def _or_several(one: dict[str, Any]) -> dict[str, Any]:
    notes: dict[str, Any] = {key: one[key] for key in ("description", "default") if key in one}
    bare = {key: value for key, value in one.items() if key not in notes}
    return {"anyOf": [bare, {"type": "array", "items": bare}], **notes}


def _entry(methods: dict[str, type[Method]], definitions: dict[str, Any], references: dict[Any, Any]) -> dict[str, Any]:
    forms = {}
    for kind, method in methods.items():
        reference = references[method, "validation"]  # a plug-in's class may have the name of one of ours
        options = definitions[reference["$ref"].rpartition("/")[2]].setdefault("properties", {})
        options |= {name: _or_several(option) for name, option in options.items() if not takes_list(method, name)}
        short = [options[method.shorthand]] if method.shorthand else []
        choices = [reference, *short, {"type": "null"}]
        forms[kind] = {"description": inspect.getdoc(method), "anyOf": choices}
    named = {
        "type": "object",
        "properties": forms,
        "additionalProperties": False,
        "minProperties": 1,
        "maxProperties": 1,
    }
    return {"anyOf": [{"enum": list(methods)}, named]}


def _untitled(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _untitled(item) for key, item in part.items() if key != "title" or isinstance(item, dict)}
    return [_untitled(item) for item in part] if isinstance(part, list) else part


def schema() -> str:
    """The JSON Schema of a spec."""
    models: list[Any] = [Spec, *(method for base in KINDS.values() for method in on_offer(base).values())]
    references, generated = models_json_schema([(model, "validation") for model in models])
    definitions = generated["$defs"]
    definitions |= {name: _entry(on_offer(base), definitions, references) for name, base in KINDS.items()}
    root = definitions.pop("Spec")
    keys = root["properties"]
    keys["pipelines"]["additionalProperties"] = {"type": ["array", "null"], "items": {"$ref": "#/$defs/step"}}
    cluster = _or_several({"$ref": "#/$defs/algorithm", "description": keys["cluster"]["description"]})
    keys["cluster"] = cluster | {"anyOf": [{"const": "auto"}, *cluster["anyOf"]]}
    keys["analyses"] = _or_several({"$ref": "#/$defs/analysis", "description": keys["analyses"]["description"]})
    for key in ("dataset", "choose", "evidence", "report"):
        keys[key].pop("default", None)
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}
    return json.dumps(_untitled(whole), indent=1, ensure_ascii=False) + "\n"


def options(model: type[BaseModel]) -> Iterator[OptionHelp]:
    """Each key of a group or of a method, with its default and its meaning."""
    described = model.model_json_schema()
    for name, field in model.model_fields.items():
        own = described["properties"][name]
        choices: list[Any] = next((part["enum"] for part in [own, *own.get("anyOf", [])] if "enum" in part), [])
        meaning = field.description or ""
        if not all(str(choice) in meaning for choice in choices):
            meaning += f" One of: {', '.join(f'`{choice}`' for choice in choices)}."
        default = ""
        if field.is_required():
            default = "required"
        elif isinstance(field.default, str | int | float):
            default = json.dumps(field.default).strip('"')
        yield OptionHelp(name, default, meaning.strip())


def _table(model: type[BaseModel]) -> list[str]:
    rows = [f"| `{name}` | {default} | {meaning.replace('|', '/')} |" for name, default, meaning in options(model)]
    return ["| Key | Default | Meaning |", "|---|---|---|", *rows, ""] if rows else []


def _sections(model: type[BaseModel], path: str) -> Iterator[str]:
    yield from [f"### {f'`{path}`' if path else 'Top level'}", "", *_table(model)]
    for name, field in model.model_fields.items():
        for part in models_in(field.annotation):
            yield from _sections(part, f"{path}.{name}".lstrip("."))


def markdown() -> str:
    """The text of docs/reference.md."""
    lines = [
        "# Reference",
        "",
        "Generated by `ksweep methods --markdown`. [The spec](spec.md) explains the syntax.",
        "",
    ]
    lines += ["## Keys", "", *_sections(Spec, "")]
    for name, base in KINDS.items():
        lines += [f"## {_HEADINGS[name]}", ""]
        for kind, method in on_offer(base).items():
            short = f" `{kind}: VALUE` sets `{method.shorthand}`." if method.shorthand else ""
            limit = f" At most {method.most_rows:,} rows." if method.most_rows else ""
            lines += [f"### `{kind}`", "", f"{inspect.getdoc(method)}{short}{limit}", "", *_table(method)]
    return "\n".join(lines)


_PACKAGE = Path(__file__).parents[1]
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parents[1] / "configs"
"""The examples and the schema: inside the package in a wheel, and at the top of a checkout."""
