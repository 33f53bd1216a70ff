"""The commands that take a spec."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ksweep.cli import console
from ksweep_steps.errors import StudyError

if TYPE_CHECKING:
    from ksweep.result.files import ResultFiles
    from ksweep.study.plan import Plan

Spec = Annotated[Path, Argument(help="A YAML spec.", show_default=False)]
Data = Annotated[Path | None, Option(help="Use this file in place of the spec's table.", metavar="FILE")]
Sheet = Annotated[str | None, Option(help="The sheet, when FILE is a workbook.", metavar="NAME")]


def _expanded(specs: list[Path]) -> list[Path]:
    """Windows shells leave `*.yaml` to the program."""
    matches = ([] if spec.exists() else sorted(map(Path, glob.glob(str(spec)))) for spec in specs)  # noqa: PTH207
    return list(dict.fromkeys(path for spec, found in zip(specs, matches, strict=True) for path in found or [spec]))


def _run_all(specs: list[Path], out: Path | None, options: dict[str, Any], last: dict[Path, "ResultFiles"]) -> int:
    """The exit code. `last` holds each spec's previous result, and is brought up to date."""
    from ksweep import api
    from ksweep.result import folder

    root, code = out or Path("outputs"), 0
    entries: list[tuple[str, str | None, ResultFiles | str]] = []
    for spec in specs:
        try:
            with console.progress():
                result = api.run(spec, **options)
                path = result.save(out) if out and len(specs) == 1 else result.save(under=root)
        except StudyError as error:
            console.say(str(error), sys.stderr)
            entries.append((spec.name, None, str(error)))
            code = 2
            continue
        console.summary(result.stored)
        console.steps(result.stored)
        page = path / ("report.html" if options["report"] else "results.json")
        console.say(f"{'Report' if options['report'] else 'Results'}: {page}")
        if (word := path / "export/report.docx").is_file() and word.stat().st_mtime < page.stat().st_mtime:
            console.say(f"{word.parent} is from an earlier run; `ksweep export {path}` renews it.")
        if spec in last:
            console.changes(last[spec], result.stored)
        last[spec], code = result.stored, max(code, int(not result.reproduced))
        entries.append((spec.name, f"{path.name}/{page.name}", result.stored))
    if len(specs) > 1:
        from ksweep.report.render.overview import render_index

        folder.write_page(root / "index.html", render_index(entries))
        console.say(f"\nAll studies: {root / 'index.html'}")
    return code


def _inputs(specs: list[Path], data: Path | None) -> Iterator[Path]:
    from ksweep.spec import load as study

    yield from [*specs, *([data] if data else [])]
    for spec in specs:
        if spec.suffix.lower() in study.SPEC_SUFFIXES:
            with suppress(StudyError):
                loaded = study.from_file(spec)
                yield from map(loaded.path, filter(None, [loaded.spec.dataset.path, loaded.spec.report.map_file]))


def run(
    specs: Annotated[list[Path], Argument(help="YAML specs, or data files to draft a spec for.", metavar="SPEC...")],
    out: Annotated[
        Path | None, Option(help="The result folder; with several specs, their parent.", metavar="DIR")
    ] = None,
    data: Data = None,
    sheet: Sheet = None,
    report: Annotated[bool, Option(help="Write report.html.")] = True,
    jobs: Annotated[int | None, Option(help="Run in N processes. 1 uses a single core.", metavar="N")] = None,
    scheduler: Annotated[str | None, Option(help="Send the work to this Dask scheduler.", metavar="ADDRESS")] = None,
    watch: Annotated[bool, Option("--watch", help="Run again whenever a spec or its data is saved.")] = False,
) -> None:
    """Run studies, and write each to outputs/<spec name>/."""
    specs, options = (
        _expanded(specs),
        {"data": data, "sheet": sheet, "report": report, "jobs": jobs, "scheduler": scheduler},
    )
    last: dict[Path, ResultFiles] = {}
    if not watch:
        raise typer.Exit(_run_all(specs, out, options, last))
    from ksweep.cli.watch import saves

    with suppress(KeyboardInterrupt):
        for _ in saves(lambda: _inputs(specs, data), lambda: console.say("Watching for changes. Ctrl-C stops.")):
            _run_all(specs, out, options, last)


def _checked(spec: Path, data: Path | None) -> tuple["Plan", Any, Any]:
    from ksweep.engine.cache import Cache
    from ksweep.engine.engine import Engine
    from ksweep.engine.workers import Workers
    from ksweep.spec import load as study
    from ksweep.study import source
    from ksweep.study.check import check
    from ksweep.study.plan import Plan

    loaded, engine = study.from_file(spec), Engine(Cache(), Workers())
    with loaded.locating():
        planned = Plan(loaded, source.find(loaded, data))
        cached = {node.key for node in planned.steps() if node.key in engine.cache}
        check(planned, engine[planned.dataset])
    engine.cache.evict()
    return planned, engine[planned.dataset], cached


def validate(spec: Spec, data: Data = None) -> None:
    """Check a spec against its data, without clustering."""
    planned, dataset, _ = _checked(spec, data)
    counts = f"{len(dataset.used):,} of {dataset.rows:,} rows, {len(dataset.features.columns)} features"
    console.say(f"{os.fspath(spec)} is valid: {counts}, {len(planned.candidates)} candidates.")


def plan(spec: Spec, data: Data = None) -> None:
    """Show a study's steps, and which of them are cached."""
    planned, _, cached = _checked(spec, data)
    batches: dict[str, list[Any]] = {}
    for node in planned.steps():
        batches.setdefault(node.label + (node.batch if node.item is None and not node.remote else ""), []).append(node)
    numbers = {node.key: i for i, nodes in enumerate(batches.values(), 1) for node in nodes} | {planned.features.key: 1}
    rows: list[list[Any]] = [["", "step", "after", "cached"]]
    for i, nodes in enumerate(batches.values(), 1):
        after = sorted({numbers[parent.key] for node in nodes for parent in node.parents if parent.key in numbers})
        count = f"{sum(node.key in cached for node in nodes)} of {len(nodes)}"
        rows.append(
            [i, nodes[0].label, ", ".join(map(str, after[1:] if after[:1] == [1] and after[1:] else after)), count]
        )
    console.table(rows)
    console.say(
        f"\n{len(planned.steps()) - len(cached)} steps to compute, {len(cached)} cached; then the finalists' evidence."
    )
