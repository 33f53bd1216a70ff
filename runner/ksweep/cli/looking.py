"""The commands that look at a data file, or at ksweep itself."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ksweep.cli import console
from ksweep.cli.running import Sheet
from ksweep_steps.errors import StudyError

File = Annotated[Path, Argument(help="A CSV, text, Excel, ODS, SPSS or Parquet file.", show_default=False)]
Encoding = Annotated[str | None, Option(help="Such as utf-8, gbk or cp1252.")]
Delimiter = Annotated[str | None, Option(help="One character, tab or whitespace.")]
Decimal = Annotated[str | None, Option(help="The decimal mark: . or ,")]
HeaderRow = Annotated[int | None, Option(help="The line with the column names; 0 for none.")]


def _read(work: Any, file: Path, **settings: Any) -> Any:
    from pydantic import ValidationError

    from ksweep.spec.load import problems_of
    from ksweep_steps.table.spec import Reading

    try:
        return work(file, Reading(**settings))
    except ValidationError as error:
        raise StudyError(*problems_of(error, Reading)) from None
    except StudyError as error:
        options = {key: f" Here that is the option --{key.replace('_', '-')}." for key in settings}
        hints = (options.get(str(problem.where[0]), "") if problem.where else "" for problem in error.problems)
        raise StudyError(*(f"{file}: {p.text}{hint}" for p, hint in zip(error.problems, hints, strict=True))) from None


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
    from ksweep.spec.draft import inspect_file

    found = _read(
        inspect_file, file, sheet=sheet, encoding=encoding, delimiter=delimiter, decimal=decimal, header_row=header_row
    )
    if as_json:
        return print(json.dumps(found, indent=1, ensure_ascii=False))
    console.say("\n".join([f"{file}: {found['rows']:,} rows", *found["decisions"], ""]))
    rows = [
        [c["name"], c["role"], "number" if c["numeric"] else "text", c["missing"], c["reason"]]
        for c in found["columns"]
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
    from ksweep.spec.draft import draft_spec

    print(
        _read(
            draft_spec,
            file,
            sheet=sheet,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            header_row=header_row,
        ),
        end="",
    )


def examples(
    target: Annotated[Path, Argument(metavar="[DIR]", help="Where to put them.")] = Path("ksweep-examples"),
) -> None:
    """Copy the example studies and their data to a folder."""
    from ksweep.result import folder
    from ksweep.spec.bundled import CONFIGS

    for file in sorted(file for pattern in ("*.yaml", "*.json", "data/*.*") for file in CONFIGS.glob(pattern)):
        folder.write_new(target / file.relative_to(CONFIGS), file.read_bytes())
    console.say(f"The examples are in {target}. Try: ksweep run {target / 'poverty.yaml'}")


def methods(
    name: Annotated[str | None, Argument(help="Show this method's options.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the whole reference page.")] = False,
) -> None:
    """List the pipeline steps and the algorithms."""
    from ksweep.spec import reference
    from ksweep_steps.method import on_offer
    from ksweep_steps.names import suggest

    found = {kind: (what, method) for what, base in reference.KINDS.items() for kind, method in on_offer(base).items()}
    if markdown:
        print(reference.markdown(), end="")
    elif name is None:
        console.table([[what, kind, method.__doc__] for kind, (what, method) in found.items()])
        console.say("\n`ksweep methods NAME` shows the options of one.")
    elif name in found:
        console.say(f"{name}: {found[name][1].__doc__}\n")
        console.table([("option", "default", "meaning"), *reference.options(found[name][1])])
    else:
        raise StudyError(f"There is no method '{name}'. {suggest(name, found)}")


def schema() -> None:
    """Print the JSON Schema of a spec, which gives editors completion."""
    from ksweep.spec import reference

    print(reference.schema(), end="")


def cache(clear: Annotated[bool, Option("--clear", help="Remove every cached step.")] = False) -> None:
    """Show where the cache is and how large it is, or clear it."""
    from ksweep.engine.cache import Cache

    store = Cache()
    if clear:
        store.evict(0)
    sizes = [size for _, size, _ in store.entries()]
    console.say(f"{store.root}: {len(sizes):,} entries, {sum(sizes) / 1e6:,.1f} MB of {store.limit / 1e6:,.0f} MB")
