"""Things to tell the reader, kept apart from the language they are told in."""

from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from ksweep_steps.texts import tell


@dataclass(frozen=True)
class Message:
    """`code` is a key of the text catalogues. `args` fill its blanks: strings, numbers, messages, or lists of these."""

    code: str
    args: dict[str, Any] = field(default_factory=dict)

    def told(self, language: str) -> str:
        return tell(self.code, self.args, language)

    def __str__(self) -> str:
        return self.told("en")


def say(code: str, **args: Any) -> Message:
    return Message(code, args)


def in_lines(*lines: Message) -> Message:
    """One message with a line for each."""
    return reduce(lambda first, second: say("in_lines", first=first, second=second), lines)


def in_turn(*sentences: Message) -> Message:
    """One message that tells them all."""
    return reduce(lambda first, second: say("in_turn", first=first, second=second), sentences)
