"""The options that say how a data file is read, for the commands that have no spec to say it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from ksweep import StudyError
from ksweep_steps.errors import told_in
from ksweep_steps.message import say

Sheet = Annotated[str | None, Option(help="The sheet of a workbook, or the table of a zip.", metavar="NAME")]
Encoding = Annotated[str | None, Option(help="Such as utf-8, gbk or cp1252.")]
Delimiter = Annotated[str | None, Option(help="One character, tab or whitespace.")]
Decimal = Annotated[str | None, Option(help="The decimal mark: . or ,")]
HeaderRow = Annotated[int | None, Option(help="The line with the column names; 0 for none.")]
Answers = Annotated[
    list[int] | None, Option("--answer", help="Your answer, if the draft asks a question.", metavar="N")
]
_READING_OPTIONS = ("sheet", "encoding", "delimiter", "decimal", "header_row")


@contextmanager
def naming_options(file: Path | None = None) -> Iterator[None]:
    """A fault names a key of the spec. These commands have no spec, so add the option that stands for the key."""
    try:
        yield
    except StudyError as error:
        texts = []
        for problem in error.problems:
            key = str(problem.where[0]) if problem.where else ""
            text = problem.text
            if key in _READING_OPTIONS:
                text = say("error_as_option", text=text, key=key.replace("_", "-"))
            texts.append(say("error_at", place=file, text=text) if file else text)
        with told_in(error.language):
            raise StudyError(*texts) from None
