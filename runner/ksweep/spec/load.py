"""A validated spec, with where it came from so that any fault can be given its file and line."""

import os
import re
import typing
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ksweep.spec import yaml_text
from ksweep.spec.model import AUTO, Spec
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.errors import Location, Problem, StudyError
from ksweep_steps.method import on_offer
from ksweep_steps.names import listing, suggest
from ksweep_steps.transform.base import Step

SPEC_SUFFIXES = (".yaml", ".yml")
_MOST_MAP_BYTES = 50_000_000
_BRANCHES = ("constrained-", "literal[", "dict[", "list[", "function-")


@dataclass(frozen=True, eq=False)
class Study:
    spec: Spec
    auto: bool
    name: str
    text: str
    """The spec as written."""
    file: Path | None
    """The spec, or the data file for which it was drafted. None for a spec from Python."""
    document: yaml_text.Document | None

    @property
    def title(self) -> str:
        return self.spec.title or self.name

    def path(self, written: str) -> Path:
        """A path in the spec, whichever system it was written on."""
        return (self.file.parent if self.file else Path()) / os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111  # pathlib raises on ~$a.xlsx

    @cached_property
    def geojson(self) -> bytes | None:
        if not (written := self.spec.report.map_file):
            return None
        fault = f"map is `world` or a GeoJSON file of up to {_MOST_MAP_BYTES // 10**6} MB; {written} is neither."
        with suppress(OSError, ValueError):
            if (file := self.path(written)).is_file() and file.stat().st_size <= _MOST_MAP_BYTES:
                content = file.read_bytes()
                if b'"features"' in content:  # it is copied into the results, so not just any file will do
                    return content
        raise StudyError(Problem(fault, ("report", "map")))

    @contextmanager
    def locating(self) -> Iterator[None]:
        try:
            yield
        except StudyError as error:
            drafted = self.file and not self.document
            hint = (
                [Problem("To change a setting, first write a spec: ksweep init FILE > study.yaml")] if drafted else []
            )
            raise _located([*error.problems, *hint], self.file, self.document) from None
        except MemoryError:
            text = "The machine ran out of memory. Try fewer rows, columns or candidates, or kmeans alone."
            raise _located([Problem(text)], self.file, self.document) from None


def _located(problems: list[Problem], file: Path | None, document: yaml_text.Document | None) -> StudyError:
    def place(where: Location) -> tuple[int, str]:
        if document and where:
            return (line := document.line_of(where)), f"{file}:{line}: "
        return 0, f"{file}: " if file else f"{'.'.join(map(str, where))}: " if where else ""

    found = sorted(((*place(problem.where), problem.text) for problem in problems), key=lambda item: item[0])
    return StudyError(*dict.fromkeys(prefix + text for _, prefix, text in found))


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from models_in(argument)


def _trace(model: type[BaseModel], where: Location) -> tuple[type[BaseModel], str]:
    """The model that holds the end of this path, and the last of its keys on the path."""
    methods: dict[Any, type[BaseModel]] = {**on_offer(Step), **on_offer(Algorithm)}
    key = ""
    for before, part in zip((None, *where), where, strict=False):
        if isinstance(before, int) and part in methods and where[0] in ("pipelines", "cluster"):
            model, key = methods[part], str(part)
        elif part in model.model_fields:
            key = str(part)
            model = next(models_in(model.model_fields[key].annotation), model)
    return model, key


def _explain(root: type[BaseModel], error: Mapping[str, Any]) -> Problem:
    where, given, kind = error["loc"], error["input"], error["type"]
    model, key = _trace(root, where[:-1] if kind == "extra_forbidden" else where)
    if kind == "extra_forbidden":
        name = str(where[-1])
        home = next(
            (k for k, f in Spec.model_fields.items() for m in models_in(f.annotation) if name in m.model_fields), ""
        )
        if name in Spec.model_fields:
            hint = "It belongs at the top level, with no indent."
        else:
            hint = (
                f"It belongs under `{home}:`, indented."
                if home and model is Spec and f"{name}s" not in Spec.model_fields
                else suggest(name, model.model_fields)
            )
        return Problem(f"There is no key '{name}'{f' under {key}' if key else ''}. {hint}", where)
    if kind == "missing":
        return Problem(f"The key '{where[-1]}' is missing here.", where)
    if kind == "literal_error":
        choices = [choice.strip("' ") for choice in error["ctx"]["expected"].replace(" or ", ", ").split(", ")]
        if key == "components" and not any(map(str.isalpha, str(given))):
            return Problem(f"components is a whole number, not {given}. For a share, pca has `variance: 0.9`.", where)
        return Problem(f"{key} cannot be '{given}'. {suggest(str(given), choices)}", where)
    if kind == "value_error":
        text = str(error["ctx"]["error"])
        return Problem(
            text[0].upper() + text[1:] + ("" if text[-1] in ".?" else ".") if text[:2] != "k " else text, where
        )
    if kind in ("model_type", "dict_type"):
        keys = (
            "each with a name and a list of steps"
            if key == "pipelines"
            else f"with keys from: {listing(model.model_fields)}"
        )
        wanted = "should be `key: value` pairs" + (f", {keys}" if kind == "model_type" or key == "pipelines" else "")
    else:
        wanted = error["msg"].removeprefix("Input ").partition(", unable")[0].replace(" after validation", "")
    text = f"{key or 'A spec'} {wanted[0].lower()}{wanted[1:]}" + (
        f"; it is '{given[:60]}'." if isinstance(given, str) else "."
    )
    full_width = isinstance(given, str) and any(mark in given for mark in "：，")
    return Problem(f"{text} {yaml_text.FULL_WIDTH}" if full_width else text, where)


def problems_of(error: ValidationError, root: type[BaseModel] = Spec) -> list[Problem]:
    """A value that fits no branch of a union fails once for each; the branch that got furthest says most."""
    best: dict[Location, Mapping[str, Any]] = {}
    for item in sorted(error.errors(), key=lambda e: (e["type"].endswith(("_type", "_parsing")), -len(e["loc"]))):
        branch = next((i for i, part in enumerate(item["loc"]) if str(part).startswith(_BRANCHES)), len(item["loc"]))
        best.setdefault(item["loc"][:branch], item)
    return [_explain(root, item) for item in best.values()]


def _validated(written: Any, name: str, text: str, file: Path | None, document: yaml_text.Document | None) -> Study:
    auto = False
    if isinstance(written, Mapping):
        written = {key: value for key, value in written.items() if value is not None}
        for key in ("dataset", "choose", "evidence", "report"):
            if isinstance(written.get(key), Mapping):
                written[key] = {name: value for name, value in written[key].items() if value is not None}
        if auto := written.get("cluster") in ("auto", ["auto"]):
            written["cluster"] = AUTO
    problems = list(document.repeats) if document else []
    try:
        spec = Spec.model_validate(written)
    except ValidationError as error:
        problems += problems_of(error)
    if problems:
        raise _located(problems, file, document)
    return Study(spec, auto, name, text, file, document)


def from_file(file: Path, sheet: str | None = None) -> Study:
    """A spec; or for any other file, the spec that `init` would draft."""
    if file.suffix.lower() not in SPEC_SUFFIXES:
        from ksweep.spec.draft import draft_spec
        from ksweep_steps.table.spec import Reading

        try:
            text = draft_spec(file, Reading(sheet=sheet), file.name)
        except StudyError as error:
            raise _located(error.problems, file, None) from None
        text = text.partition("\n")[2]  # the schema line holds a path of this machine
        name = re.sub(r'[<>:"/\\|?*]', "_", f"{file.stem}-{sheet}") if sheet else file.stem
        return _validated(yaml_text.Document(text).value, name, text, file, None)
    if sheet:
        raise StudyError(f"{file}: --sheet is for a data file. In a spec, set `dataset.sheet`.")
    try:
        with file.open("rb") as stream:
            text = yaml_text.decode(stream.read(yaml_text.MOST_BYTES + 1))
        document = yaml_text.Document(text)
    except OSError as error:
        raise StudyError(f"{file}: cannot be read: {error.strerror}.") from None
    except yaml_text.YamlError as error:
        raise StudyError(f"{file}:{error.line}: {error.text}") from None
    return _validated(document.value or {}, file.stem, text, file, document)


def from_mapping(written: Mapping[str, Any]) -> Study:
    import yaml

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple | range):
            return [plain(item) for item in value]
        return str(value) if isinstance(value, Path) else value.tolist() if hasattr(value, "tolist") else value

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_multi_representer(object, lambda dumper, value: dumper.represent_str(repr(value)))
    text = yaml.dump(plain(written), Dumper=Dumper, allow_unicode=True, sort_keys=False, default_flow_style=None)
    return _validated(plain(written), "study", text, None, None)
