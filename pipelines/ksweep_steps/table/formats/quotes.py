"""Checking the quotes of a text file. Arrow forgives an open one, and then takes whole rows for one cell."""

import re
from dataclasses import dataclass

import numpy as np

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say

_QUOTE = ord('"')
_LINE_BREAK = ord("\n")


@dataclass(frozen=True)
class Checked:
    data: bytes
    """The text, without spaces before opening quotes."""
    may_span_lines: bool
    """Whether a cell may hold a line break."""
    open_quote: int | None = None
    """The line of a quote that is not closed. From there on, the text has been stripped of its quotes."""


def not_closed(line: int) -> StudyError:
    return StudyError(say("error_open_quote", line=line))


def check_quotes(data: bytes, mark: str) -> Checked:
    """`mark` is the delimiter."""
    first = data.find(b'"')
    if first < 0:
        return Checked(data, may_span_lines=False)
    # Often only the header is quoted. One byte on each side shows what the outermost quotes touch.
    span = np.frombuffer(data, np.uint8)[max(0, first - 1) : data.rfind(b'"') + 2]
    quotes = np.flatnonzero(span == _QUOTE)
    may_touch = np.zeros(256, bool)
    may_touch[list(f'"\r\n{mark}'.encode())] = True
    before_opening = span.take(quotes[0::2] - 1, mode="clip")
    after_closing = span.take(quotes[1::2] + 1, mode="clip")
    if len(quotes) % 2 or not may_touch[before_opening].all() or not may_touch[after_closing].all():
        return _check_untidy(data, mark)
    quotes_before_breaks = np.searchsorted(quotes, np.flatnonzero(span == _LINE_BREAK))
    bare_returns = b"\n" not in data
    return Checked(data, may_span_lines=bare_returns or bool((quotes_before_breaks % 2).any()))


def _check_untidy(data: bytes, mark: str) -> Checked:
    """Allows spaces around a quoted cell, and quotes within a cell that is not quoted, as in 5" or "Big" Mac."""
    ends = re.escape(mark) + r"\r\n"
    quoted = r'"(?:[^"]++|"")*+"'
    if mark != " " and b' "' in data:
        data = re.sub(f"(?<![^{ends}]) *+({quoted})".encode(), rb"\1", data)
    quoted_cell = f"(?<![^{ends}]){quoted} *+(?![^{ends}])"
    opening_quotation = f'(?<![^{ends}])"[^"{ends}]++"(?!")'
    quote_within = f'(?<=[^{ends}])"'
    sound = re.match(f'(?:[^"]++|{quoted_cell}|{opening_quotation}|{quote_within})*+'.encode(), data)
    assert sound
    if sound.end() == len(data):
        return Checked(data, may_span_lines=True)
    line = len(data[: sound.end() + 1].splitlines())
    return Checked(data[: sound.end()] + data[sound.end() :].replace(b'"', b""), may_span_lines=True, open_quote=line)
