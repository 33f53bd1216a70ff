"""Printing to the terminal. Users' text is printed as it is, never as markup or control codes."""

import logging
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

lazy from rich.console import Console
lazy from rich.text import Text

lazy from ksweep import api


def say(text: str = "", to: Any = None) -> None:
    """Print the text with a space for each control code. `to` is a stream, by default standard output."""
    printable = "".join(character if character.isprintable() or character == "\n" else " " for character in text)
    print(printable, file=to, flush=True)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def table(rows: Sequence[Sequence[Any]]) -> None:
    """Print rows with their columns lined up."""
    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip())


def show(blocks: Iterable[Any]) -> None:
    """Print the blocks of a report that are made of text."""
    for block in blocks:
        match block:
            case api.Heading(text):
                say(f"\n{text}")
            case api.Text(text):
                say(text)
            case api.Points(title, items) if items:
                say("\n".join([f"\n{title}", *(f"- {item}" for item in items)]))
            case api.Table():
                table([[api.cell(entry).written for entry in row] for row in (block.head, *block.rows)])


class _Progress(logging.Handler):
    """One line that rewrites itself on a terminal; a line for each node in a log."""

    def __init__(self, stack: ExitStack) -> None:
        super().__init__()
        self.stack = stack
        self.last = ""
        self.status: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if text == self.last:
            return
        self.last = text
        if record.levelno > logging.INFO:
            say(text, sys.stderr)
        elif sys.stderr.isatty():
            self._show(text)
        else:
            say(f"  ... {text}", sys.stderr)

    def _show(self, text: str) -> None:
        self.status = self.status or self.stack.enter_context(Console(stderr=True).status(""))
        self.status.update(Text(text))


@contextmanager
def progress() -> Iterator[None]:
    """Shows what ksweep logs meanwhile: the work in hand, and warnings."""
    log = logging.getLogger("ksweep")
    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.INFO)
        handler = _Progress(stack)
        log.addHandler(handler)
        stack.callback(log.removeHandler, handler)
        yield
