"""The commands that take finished runs."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ksweep.cli import console
from ksweep.cli.reading import Decimal, Delimiter, Encoding, HeaderRow, Sheet, naming_options
lazy from ksweep import api

Folder = Annotated[Path, Argument(help="A result folder.", metavar="DIR", show_default=False)]
AnySpan = Annotated[
    bool, Option("--any-span", help="Sum up the rows even if they cover a shorter or longer time than the study's.")
]


def predict(
    result: Folder,
    file: Annotated[Path, Argument(help="The new rows.", show_default=False)],
    out: Annotated[Path | None, Option(help="A new CSV file. Default: standard output.", metavar="FILE")] = None,
    as_of: Annotated[
        str | None, Option(help="Count days up to this date, in place of the one in the spec.", metavar="YYYY-MM-DD")
    ] = None,
    any_span: AnySpan = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    header_row: HeaderRow = None,
) -> None:
    """Assign new rows to a study's chosen clusters."""
    with console.progress(), naming_options():
        prediction = api.predict(
            result,
            file,
            out=out,
            as_of=as_of,
            any_span=any_span,
            sheet=sheet,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            header_row=header_row,
        )
    if not out:
        sys.stdout.buffer.write(prediction.csv)
        sys.stdout.flush()
    assigned = f"Assigned {prediction.assigned:,} of {prediction.rows:,} rows"
    console.say(f"{assigned}; {prediction.far_outside:,} lie far outside the original data.", sys.stderr)


def track(
    result: Folder,
    files: Annotated[list[Path], Argument(help="Later tables, the earliest first.", metavar="FILE...")],
    out: Annotated[Path | None, Option(help="The page to write. Default: DIR/track.html.", metavar="FILE")] = None,
    any_span: AnySpan = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    header_row: HeaderRow = None,
) -> None:
    """Follow a study's clusters through later files, and say whether to refit."""
    with console.progress(), naming_options():
        page = api.track(
            result,
            files,
            out=out,
            any_span=any_span,
            sheet=sheet,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            header_row=header_row,
        )
    console.say(page.verdict)
    console.say(f"Tracking: {page.file}")


def compare(
    results: Annotated[list[Path], Argument(help="Two or more result folders.", metavar="DIR...")],
    out: Annotated[Path, Option(help="The page to write.", metavar="FILE")] = Path("outputs", "compare.html"),
) -> None:
    """Write one page on how finished runs differ."""
    page = api.compare(results, out)
    names = page.comparison.names
    for (i, j), moves in page.comparison.movements.items():
        if not moves.by_id and not moves.same_rows:
            console.say("The tables differ and have no id, so rows are matched by number, which may mean nothing.")
        if not moves.common:
            console.say(f"{names[i]} and {names[j]} have no row in common. Rows are matched by their `id`.")
            continue
        moved = f"{moves.moved_count:,} of {moves.common:,} common rows moved"
        agreement = "" if moves.adjusted_rand is None else f"; adjusted Rand {moves.adjusted_rand:.3f}"
        console.say(f"{names[i]} against {names[j]}: {moved}{agreement}.")
    console.say(f"Comparison: {page.file}")


def export(
    result: Folder,
    out: Annotated[Path | None, Option(help="Where to write. Default: DIR/export.", metavar="DIR")] = None,
    data: Annotated[Path | None, Option(help="The study's data file, if it has moved.", metavar="FILE")] = None,
    whole_table: Annotated[
        bool, Option("--whole-table", help="Put every column in the workbook, even those that the study did not use.")
    ] = False,
) -> None:
    """Write a study's figures as SVG and PNG, a workbook and a Word document."""
    target = out or result / "export"
    with console.progress():
        written = api.export(result, target, data=data, whole_table=whole_table)
    console.say(f"Wrote {len(written)} files to {target}")
