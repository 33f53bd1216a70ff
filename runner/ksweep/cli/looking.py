"""The commands that look at a data file, or at ksweep itself."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ksweep.cli import console
from ksweep.cli.reading import Answers, Decimal, Delimiter, Encoding, HeaderRow, Sheet, naming_options
lazy from ksweep import api

File = Annotated[Path, Argument(help="A table: CSV, Excel, SPSS, Stata, SAS, R, Parquet and more.", show_default=False)]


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
    settings = api.reading(sheet=sheet, encoding=encoding, delimiter=delimiter, decimal=decimal, header_row=header_row)
    with naming_options(file):
        inspection = api.inspect(file, settings)
    if as_json:
        print(json.dumps(asdict(inspection), indent=1, ensure_ascii=False))
        return
    console.say("\n".join([f"{file}: {inspection.rows:,} rows", *inspection.decisions, ""]))
    rows = [
        [column.name, column.role, "number" if column.numeric else "text", column.missing, column.reason]
        for column in inspection.columns
    ]
    if rows:
        console.table([["column", "role", "type", "missing", "why"], *rows])


def init(
    file: File,
    out: Annotated[Path | None, Option(help="A new YAML file. Default: standard output.", metavar="SPEC")] = None,
    answers: Answers = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    header_row: HeaderRow = None,
) -> None:
    """Draft a commented spec for a file: ksweep init FILE --out study.yaml"""
    settings = api.reading(sheet=sheet, encoding=encoding, delimiter=delimiter, decimal=decimal, header_row=header_row)
    with naming_options(file):
        text = api.init(file, settings, out, answers or [])
    if out:
        api.write_spec(out, text)
        console.say(f"Wrote {out}. Next: ksweep run {out}")
    else:
        print(text, end="")


def examples(
    target: Annotated[Path, Argument(metavar="[DIR]", help="Where to put them.")] = Path("ksweep-examples"),
) -> None:
    """Copy the example studies and their data to a folder."""
    for file in api.examples(target):
        console.say(f"Kept your version of {file}")
    console.say(f"The examples are in {target}. Try: ksweep run {target / 'poverty.yaml'}")


def methods(
    name: Annotated[str | None, Argument(help="Show this method's options.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the whole reference page.")] = False,
) -> None:
    """List the pipeline steps and the algorithms."""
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
    print(api.schema(), end="")


def cache(clear: Annotated[bool, Option("--clear", help="Remove every cached step.")] = False) -> None:
    """Show where the cache is and how large it is, or clear it."""
    use = api.cache(clear)
    console.say(f"{use.folder}: {use.entries:,} entries, {use.size / 1e6:,.1f} MB of {use.limit / 1e6:,.0f} MB")
