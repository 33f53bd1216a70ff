"""A validated spec, with where it came from so that any fault can be given its file and line."""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from ksweep.spec import yaml_text
from ksweep.spec.faults import located, problems_of
from ksweep.spec.model import AUTO, Spec
from ksweep.spec.writing import as_unicode
from ksweep_steps.errors import OUT_OF_MEMORY, Problem, StudyError, told_in
from ksweep_steps.message import Message, say
from ksweep_steps.table.spec import Reading
lazy from ksweep.spec.draft import drafted

log = logging.getLogger("ksweep")

SPEC_SUFFIXES = (".yaml", ".yml")
UNTITLED = "study"
"""The name of a spec from Python."""
_MOST_MAP_BYTES = 50_000_000


@dataclass(eq=False)
class ParsedTable:
    """The table that a draft has read, if any. Its run takes it, and so need not parse the file again."""

    table: Any = None
    reading: Reading | None = None
    sha256: str | None = None
    """Of the file, once it is known not to have changed while it was read."""

    def take(self, sha256: str, reading: Reading) -> Any:
        """The table, if it is of this file and read in this way; else None. It is let go, since it may be large."""
        table, self.table = self.table, None
        is_read_alike = all(getattr(reading, key) == getattr(self.reading, key, None) for key in Reading.model_fields)
        return table if is_read_alike and sha256 == self.sha256 else None


@dataclass(frozen=True, kw_only=True)
class Draft:
    text: str
    sentences: list[Message]
    """What it took the table for. The user is told on every run."""
    reasons: dict[str, Message]
    """For the role of each column that is no plain measurement."""
    parsed: ParsedTable = field(default_factory=ParsedTable)


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """A valid spec, and where it came from."""

    spec: Spec
    auto: bool
    """Whether it says `cluster: auto`."""
    name: str
    text: str
    """The spec as written."""
    file: Path | None
    """The spec, or the data file for which it was drafted. None for a spec from Python."""
    document: yaml_text.Document | None
    """The line of each key. None unless the user wrote a spec file."""
    draft: Draft | None = None

    @property
    def title(self) -> str:
        return self.spec.title or self.name

    @property
    def drafted_for(self) -> Path | None:
        """The data file, if the study is run from one and has no spec of its own."""
        return None if self.document else self.file

    @property
    def tag(self) -> str | None:
        """Stands for the place of the spec's file, and does not show it."""
        if not self.file:
            return None
        place = os.fsencode(self.file.resolve())
        if self.name != self.file.stem:  # a spec drafted for one sheet of a workbook
            place += os.fsencode(self.name)
        return hashlib.sha256(place).hexdigest()[:12]

    def path(self, written: str) -> Path:
        """A path in the spec, whichever system it was written on."""
        start = self.file.parent if self.file else Path()
        return start / os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111  # pathlib raises on ~$a.xlsx

    @cached_property
    def geojson(self) -> bytes | None:
        """The user's own map, if the spec names one."""
        written = self.spec.report.map_file
        if not written:
            return None
        with suppress(OSError, ValueError):
            file = self.path(written)
            if file.is_file() and file.stat().st_size <= _MOST_MAP_BYTES:
                content = file.read_bytes()
                if b'"features"' in content:  # it is copied into the results, so not just any file will do
                    return content
        fault = say("error_bad_map", most_map_bytes=_MOST_MAP_BYTES // 10**6, written=written)
        raise StudyError(Problem(fault, ("report", "map")))

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Gives any fault raised within its file and line, and the report's language."""
        with told_in(self.spec.report.language):
            try:
                yield
            except StudyError as error:
                problems = list(error.problems)
                if self.drafted_for:
                    problems.append(Problem(say("error_write_a_spec")))
                raise located(problems, self.file, self.document) from None
            except MemoryError:
                raise located([Problem(OUT_OF_MEMORY)], self.file, self.document) from None


def _language_in(text: str) -> str:
    """Of a spec that is not valid, and may not even be YAML."""
    return "zh" if re.search(r"""(?m)^[^#\n]*\blanguage["']?\s*[:：]\s*["']?zh""", text) else "en"


def _without_blanks(written: Mapping[str, Any]) -> dict[str, Any]:
    """A key with nothing after it counts as absent."""
    return {key: value for key, value in written.items() if value is not None}


def _validated(
    written: Any, *, name: str, text: str, file: Path | None = None, document: yaml_text.Document | None = None
) -> Study:
    auto = False
    if isinstance(written, Mapping):
        written = _without_blanks(written)
        for key in ("dataset", "choose", "evidence", "report"):
            if isinstance(written.get(key), Mapping):
                written[key] = _without_blanks(written[key])
        auto = written.get("cluster") in ("auto", ["auto"])
        if auto:
            written["cluster"] = AUTO
    problems = list(document.repeats) if document else []
    try:
        spec = Spec.model_validate(written).suited_to_its_table()
    except ValidationError as error:
        problems += problems_of(error)
    if problems:
        with told_in(_language_in(text)):
            raise located(problems, file, document)
    return Study(spec=spec, auto=auto, name=name, text=text, file=file, document=document)


def draft_for(file: Path, sheet: str | None, answers: Sequence[int]) -> Draft:
    """The spec under which a data file runs."""
    try:
        return drafted(file, Reading(sheet=sheet), as_unicode(file.name), answers, must_be_sure=True)
    except StudyError as error:
        raise located(error.problems, file, None) from None


def _drafted(file: Path, sheet: str | None, draft: Draft) -> Study:
    for sentence in draft.sentences:
        log.warning("%s", str(sentence))
    name = re.sub(r'[<>:"/\\|?*]', "_", f"{file.stem}-{sheet}") if sheet else file.stem
    return replace(_validated(yaml_text.Document(draft.text).value, name=name, text=draft.text, file=file), draft=draft)


def from_file(
    file: Path,
    sheet: str | None = None,
    answers: Sequence[int] = (),
    drafter: Callable[[Path, str | None, Sequence[int]], Draft] = draft_for,
) -> Study:
    """A spec; or for any other file, the spec that `init` would draft."""
    if file.suffix.lower() not in SPEC_SUFFIXES:
        return _drafted(file, sheet, drafter(file, sheet, answers))
    if sheet:
        raise StudyError(say("error_sheet_option_with_spec", file=file))
    if answers:
        raise StudyError(say("error_answer_option_with_spec", file=file))
    text = ""
    try:
        with file.open("rb") as stream:
            text = yaml_text.decode(stream.read(yaml_text.MOST_BYTES + 1))
        document = yaml_text.Document(text)
    except OSError as error:
        raise StudyError(say("error_cannot_read_spec", file=file, cause=error.strerror)) from None
    except yaml_text.YamlError as error:
        with told_in(_language_in(text)):
            raise StudyError(say("error_at", place=f"{file}:{error.line}", text=error.text)) from None
    return _validated(document.value or {}, name=file.stem, text=text, file=file, document=document)


def _as_in_yaml(value: Any) -> Any:
    """Python's other containers, paths and NumPy's values as the dictionaries, lists and scalars of a spec file."""
    if isinstance(value, Mapping):
        return {str(key): _as_in_yaml(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_as_in_yaml(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


class _Dumper(yaml.SafeDumper):
    """Writes any other object, such as an estimator, as its repr."""


_Dumper.add_multi_representer(object, lambda dumper, value: dumper.represent_str(repr(value)))


def from_mapping(mapping: Mapping[str, Any]) -> Study:
    """A spec given in Python."""
    written = _as_in_yaml(mapping)
    text = yaml.dump(written, Dumper=_Dumper, allow_unicode=True, sort_keys=False, default_flow_style=None)
    return _validated(written, name=UNTITLED, text=text)
