"""The commands that look at a data file, or at ksweep itself."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ksweep import StudyError
from ksweep.cli import console
from ksweep.cli.running import Sheet

File = Annotated[Path, Argument(help="A CSV, text, Excel, ODS, SPSS or Parquet file.", show_default=False)]
Encoding = Annotated[str | None, Option(help="Such as utf-8, gbk or cp1252.")]
Delimiter = Annotated[str | None, Option(help="One character, tab or whitespace.")]
Decimal = Annotated[str | None, Option(help="The decimal mark: . or ,")]
HeaderRow = Annotated[int | None, Option(help="The line with the column names; 0 for none.")]
_READING_OPTIONS = ("sheet", "encoding", "delimiter", "decimal", "header_row")


@contextmanager
def _naming_options(file: Path) -> Iterator[None]:
    """A fault names a key of the spec. These commands have no spec, so add the option that stands for the key."""
    try:
        yield
    except StudyError as error:
        texts = []
        for problem in error.problems:
            key = str(problem.where[0]) if problem.where else ""
            hint = f" Here that is the option --{key.replace('_', '-')}." if key in _READING_OPTIONS else ""
            texts.append(f"{file}: {problem.text}{hint}")
        raise StudyError(*texts) from None


def inspect(
    file: File,
    sheet: Sheet = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    header_row: HeaderRow = None,
) -> None:
    """Show how a file is read, and what each column would be used for."""
    from ksweep import api

    settings = api.reading(sheet=sheet, encoding=encoding, delimiter=delimiter, decimal=decimal, header_row=header_row)
    with _naming_options(file):
        inspection = api.inspect(file, settings)
    if as_json:
        print(json.dumps(asdict(inspection), indent=1, ensure_ascii=False))
        return
    console.say("\n".join([f"{file}: {inspection.rows:,} rows", *inspection.decisions, ""]))
    rows = [
        [column.name, column.role, "number" if column.numeric else "text", column.missing, column.reason]
        for column in inspection.columns
    ]
    console.table([["column", "role", "type", "missing", "why"], *rows])


def init(
    file: File,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    header_row: HeaderRow = None,
) -> None:
    """Print a commented spec for a file: ksweep init FILE > study.yaml"""
    from ksweep import api

    settings = api.reading(sheet=sheet, encoding=encoding, delimiter=delimiter, decimal=decimal, header_row=header_row)
    with _naming_options(file):
        text = api.init(file, settings)
    print(text, end="")


def examples(
    target: Annotated[Path, Argument(metavar="[DIR]", help="Where to put them.")] = Path("ksweep-examples"),
) -> None:
    """Copy the example studies and their data to a folder."""
    from ksweep import api

    api.examples(target)
    console.say(f"The examples are in {target}. Try: ksweep run {target / 'poverty.yaml'}")


def methods(
    name: Annotated[str | None, Argument(help="Show this method's options.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the whole reference page.")] = False,
) -> None:
    """List the pipeline steps and the algorithms."""
    from ksweep import api

    if markdown:
        print(api.reference_page(), end="")
    elif name is None:
        console.table([[method.role, method.name, method.summary] for method in api.methods()])
        console.say("\n`ksweep methods NAME` shows the options of one.")
    else:
        method = api.method(name)
        console.say(f"{name}: {method.summary}\n")
        console.table([("option", "default", "meaning"), *method.options])


def schema() -> None:
    """Print the JSON Schema of a spec, which gives editors completion."""
    from ksweep import api

    print(api.schema(), end="")


def cache(clear: Annotated[bool, Option("--clear", help="Remove every cached step.")] = False) -> None:
    """Show where the cache is and how large it is, or clear it."""
    from ksweep import api

    use = api.cache(clear)
    console.say(f"{use.folder}: {use.entries:,} entries, {use.size / 1e6:,.1f} MB of {use.limit / 1e6:,.0f} MB")
