"""The commands that take finished runs."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ksweep.cli import console
from ksweep.cli.running import Sheet
from ksweep_steps.errors import StudyError

Folder = Annotated[Path, Argument(help="A result folder.", metavar="DIR", show_default=False)]


def predict(
    result: Folder,
    file: Annotated[Path, Argument(help="The new rows.", show_default=False)],
    out: Annotated[Path | None, Option(help="A new CSV file. Default: standard output.", metavar="FILE")] = None,
    sheet: Sheet = None,
) -> None:
    """Assign new rows to a study's chosen clusters."""
    from ksweep import api
    from ksweep.result import folder
    from ksweep.result import rows as sheets

    if out and out.suffix.lower() in (".xlsx", ".xls", ".ods", ".sav", ".parquet"):
        raise StudyError(f"predict writes CSV, which Excel opens. Use --out {out.with_suffix('.csv')}")
    rows = api.load(result).predict(file, sheet)
    content = sheets.write(list(rows.items()))
    if out:
        folder.write_new(out, content)
    else:
        sys.stdout.buffer.write(content.removeprefix(sheets.BOM))
    assigned, far = rows["cluster"].notna().sum(), rows["far_outside"].sum()
    console.say(f"Assigned {assigned:,} of {len(rows):,} rows; {far:,} lie far outside the original data.", sys.stderr)


def compare(
    results: Annotated[list[Path], Argument(help="Two or more result folders.", metavar="DIR...")],
    out: Annotated[Path, Option(help="The page to write.", metavar="FILE")] = Path("outputs", "compare.html"),
) -> None:
    """Write one page on how finished runs differ."""
    from ksweep import api
    from ksweep.report.render.overview import render_comparison
    from ksweep.result import compare as comparing
    from ksweep.result import folder

    if not 2 <= len(results) <= 20:
        raise StudyError(f"compare takes from 2 to 20 result folders, not {len(results)}.")
    runs, names = [api.load(path).stored for path in results], [path.resolve().name for path in results]
    names = names if len(set(names)) == len(names) else [path.as_posix() for path in results]
    with api.intact(*runs):
        found = comparing.compare(names, runs)
        folder.write_page(
            page := out / "compare.html" if out.is_dir() or not out.suffix else out, render_comparison(found)
        )
    for (i, j), moves in found.movements.items():
        if not moves.by_id and runs[i].old_run["data"] != runs[j].old_run["data"]:
            console.say("The tables differ and have no id, so rows are matched by number, which may mean nothing.")
        agreement = "" if moves.adjusted_rand is None else f"; adjusted Rand {moves.adjusted_rand:.3f}"
        console.say(
            f"{names[i]} against {names[j]}: {moves.moved_count:,} of {moves.common:,} common rows moved{agreement}."
        )
    console.say(f"Comparison: {page}")


def export(
    result: Folder,
    out: Annotated[Path | None, Option(help="Where to write. Default: DIR/export.", metavar="DIR")] = None,
    data: Annotated[Path | None, Option(help="The study's data file, if it has moved.", metavar="FILE")] = None,
) -> None:
    """Write a study's figures as SVG and PNG, a workbook and a Word document."""
    from ksweep import api

    with console.progress():
        files = api.load(result).export(target := out or result / "export", data)
    console.say(f"Wrote {len(files)} files to {target}")
