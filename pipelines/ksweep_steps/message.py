"""Things to tell the reader, kept apart from the language they are told in."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Message:
    """`code` is a key of the text catalogues, and `args` fill its blanks: strings, numbers or lists of strings."""

    code: str
    args: dict[str, Any] = field(default_factory=dict)


def say(code: str, **args: Any) -> Message:
    return Message(code, args)
