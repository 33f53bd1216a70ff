"""YAML to plain text, lists and mappings, with the line of each. No tag is honoured, so no code can run."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from ksweep_steps.errors import Location, Problem
from ksweep_steps.message import Message, say

MOST_BYTES = 1_000_000
MOST_DEPTH = 20
MOST_VALUES = 100_000
FULL_WIDTH = say("error_full_width")
_TOO_DEEP = say("error_too_deep", most_depth=MOST_DEPTH)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlError(Exception):
    def __init__(self, line: int, text: Message) -> None:
        self.line = line
        self.text = text


def decode(raw: bytes) -> str:
    """UTF-8, or the UTF-16 that PowerShell's `>` writes."""
    if len(raw) > MOST_BYTES:
        raise YamlError(1, say("error_spec_too_large", most_bytes=MOST_BYTES))
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        raise YamlError(raw.count(b"\n", 0, error.start) + 1, say("error_spec_not_utf8")) from None


class Document:
    """The parser's events are read one by one, so that a limit stops the work before it is done."""

    def __init__(self, text: str) -> None:
        self.lines: dict[Location, int] = {(): 1}
        self.repeats: list[Problem] = []
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        self.value: Any = None
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    if self._count:
                        raise YamlError(_line(event), say("error_two_documents"))
                    self.value = self._read(event, ())
        except yaml.MarkedYAMLError as error:
            raise _syntax(error, text.split("\n")) from None
        except yaml.YAMLError:
            raise YamlError(1, say("error_control_character")) from None

    def _read(self, event: Any, where: Location) -> Any:
        if not where or isinstance(where[-1], int):
            self.lines[where] = _line(event)
        before = self._count
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise YamlError(_line(event), say("error_no_anchor", anchor=event.anchor))
            value, size = self._anchors[event.anchor]
            self._spend(size, event)
            return value
        self._spend(1, event)
        if event.tag and not event.tag.endswith((":str", ":int", ":float", ":bool", ":map", ":seq")):
            raise YamlError(_line(event), say("error_no_tags"))
        if len(where) > MOST_DEPTH:
            raise YamlError(_line(event), _TOO_DEEP)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._read(item, (*where, i)) for i, item in enumerate(self._until(yaml.SequenceEndEvent))]
        else:
            value = self._mapping(where)
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - before
        return value

    def _mapping(self, where: Location) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._until(yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise YamlError(_line(event), say("error_key_not_text"))
            at = (*where, event.value)
            if event.value in mapping:
                text = say("error_key_twice", value=event.value, line=self.lines[at])
                self.repeats.append(Problem(text, at))
            self.lines[at] = _line(event)
            item = next(self._events)
            value = self._read(item, at)
            empty = isinstance(item, yaml.ScalarEvent) and not item.style and value in ("", "null", "~")
            mapping[event.value] = None if empty else value
        if isinstance(mapping.get("<<"), dict):  # YAML's merge key
            merged = mapping.pop("<<")
            return merged | mapping
        return mapping

    def _until(self, end: type) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, end):
                return
            yield event

    def _spend(self, values: int, event: Any) -> None:
        self._count += values
        if self._count > MOST_VALUES:
            raise YamlError(_line(event), say("error_too_many_values", most_values=MOST_VALUES))

    def line_of(self, where: Location) -> int:
        """The line of the deepest part of `where` that the document has. A list item may be named by its text."""
        at: Location = ()
        value = self.value
        for part in where:
            if isinstance(value, list) and part in value:
                part = value.index(part)
            in_list = isinstance(value, list) and part in range(len(value))
            in_mapping = isinstance(value, dict) and part in value
            if (in_list or in_mapping) and (*at, part) in self.lines:
                at = (*at, part)
                value = value[part]
        return self.lines[at]


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def _syntax(error: yaml.MarkedYAMLError, lines: list[str]) -> YamlError:
    line = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    start = min(error.context_mark.line if error.context_mark else line, line)
    for near in range(line, max(-1, line - 3), -1):
        if any(mark in lines[near].partition("#")[0].partition(": ")[0] for mark in "：，"):
            return YamlError(near + 1, say("error_line_not_yaml", full_width=FULL_WIDTH))
    if "nesting" in (error.problem or ""):
        return YamlError(line + 1, _TOO_DEEP)
    if "\t" in lines[line]:
        hint = say("error_indent_with_spaces")
    elif "\\" in lines[line]:
        hint = say("error_windows_path")
    elif "flow" in (error.context or ""):
        hint = say("error_close_bracket", start=start + 1)
    else:
        hint = say("error_check_indentation")
    return YamlError(line + 1, say("error_not_yaml", problem=error.problem, hint=hint))
