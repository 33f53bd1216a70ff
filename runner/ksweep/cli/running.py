"""The commands that take a spec."""

import gc
import glob
import sys
import webbrowser
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ksweep import StudyError
from ksweep.cli import console
from ksweep.cli.reading import Answers, Sheet
from ksweep_steps.message import say
lazy from ksweep import api
lazy from ksweep.api import Result
lazy from ksweep.cli.watch import saves

SpecFile = Annotated[Path, Argument(help="A YAML spec.", show_default=False)]
Data = Annotated[Path | None, Option(help="Use this file in place of the spec's table.", metavar="FILE")]


def _expanded(specs: list[Path]) -> list[Path]:
    """Windows shells leave `*.yaml` to the program."""
    paths: list[Path] = []
    for spec in specs:
        matches = [] if spec.exists() else sorted(map(Path, glob.glob(str(spec))))  # noqa: PTH207
        paths += matches or [spec]
    return list(dict.fromkeys(paths))


type _ResultsBySpec = dict[Path, Result]


@dataclass(kw_only=True)
class _RunCommand:
    """One `ksweep run` with its options. Under --watch it is performed again and again."""

    specs: list[Path]
    out: Path | None
    data: Path | None
    sheet: str | None
    answers: list[int]
    report: bool
    jobs: int | None
    scheduler: str | None
    to_open: bool
    """Whether a page is still to be opened in the browser."""
    previous: _ResultsBySpec = field(default_factory=dict)
    """Each spec's last result."""

    @property
    def root(self) -> Path:
        return self.out or Path("outputs")

    def inputs(self) -> list[Path]:
        files = [file for spec in self.specs for file in api.input_files(spec)]
        return [*files, self.data] if self.data else files

    def perform(self) -> int:
        """Run every spec, whatever happens to the others. Gives the exit code."""
        code = 0
        failures = {}
        page = None
        for spec in self.specs:
            try:
                result, folder = self._run(spec)
            except StudyError as error:
                console.say(str(error), sys.stderr)
                failures[spec.name] = str(error)
                code = 2
                continue
            page = folder / ("report.html" if self.report else "results.json")
            self._show(spec, result, page)
            self.previous[spec] = result
            if not result.reproduced:
                code = max(code, 1)
        if len(self.specs) > 1:
            page = api.write_index(self.root, failures)
            console.say(f"\nAll studies: {page}")
        elif page:
            api.renew_index(page.parent.parent)
        if page and self.to_open:
            self.to_open = False
            if not webbrowser.open(page.resolve().as_uri()):
                console.say(f"No browser was found. Open {page} yourself.", sys.stderr)
        return code

    def _run(self, spec: Path) -> tuple[Result, Path]:
        if self.previous:
            # The command makes automatic collection rare, and an earlier study's cycles may hold large arrays.
            gc.collect()
        with console.progress():
            result = api.run(
                spec,
                self.data,
                report=self.report,
                jobs=self.jobs,
                scheduler=self.scheduler,
                sheet=self.sheet,
                answers=self.answers,
            )
            own_folder = self.out if len(self.specs) == 1 else None
            folder = result.save(own_folder, under=self.root)
        return result, folder

    def _show(self, spec: Path, result: Result, page: Path) -> None:
        narrator = api.TerminalNarrator(result.files)
        console.show(narrator.blocks())
        console.say(narrator.text("terminal_report" if self.report else "terminal_results", file=page))
        drafted = api.drafted_spec_in(page.parent)
        if drafted:
            console.say(narrator.text("terminal_spec", file=drafted))
        word_file = page.parent / "export/report.docx"
        if word_file.is_file() and word_file.stat().st_mtime < page.stat().st_mtime:
            console.say(narrator.text("terminal_old_export", export=word_file.parent, folder=page.parent))
        if spec in self.previous and result.chosen and self.previous[spec].chosen:
            before = self.previous[spec].files
            console.say("\n".join(narrator.changes(before, api.movement(before, result.files))))


def run(
    specs: Annotated[list[Path], Argument(help="YAML specs, or data files to draft a spec for.", metavar="SPEC...")],
    out: Annotated[
        Path | None, Option(help="The result folder; with several specs, their parent.", metavar="DIR")
    ] = None,
    data: Data = None,
    sheet: Sheet = None,
    answers: Answers = None,
    report: Annotated[bool, Option(help="Write report.html.")] = True,
    jobs: Annotated[int | None, Option(help="Run in N processes. 1 uses a single core.", metavar="N")] = None,
    scheduler: Annotated[str | None, Option(help="Send the work to this Dask scheduler.", metavar="ADDRESS")] = None,
    watch: Annotated[bool, Option("--watch", help="Run again whenever a spec or its data is saved.")] = False,
    open_report: Annotated[bool, Option("--open", help="Open the report in your browser.")] = False,
) -> None:
    """Run studies, and write each to outputs/<spec name>/."""
    if open_report and not report:
        raise StudyError(say("error_open_without_report"))
    command = _RunCommand(
        specs=_expanded(specs),
        out=out,
        data=data,
        sheet=sheet,
        answers=answers or [],
        report=report,
        jobs=jobs,
        scheduler=scheduler,
        to_open=open_report,
    )
    if not watch:
        raise typer.Exit(command.perform())
    with suppress(KeyboardInterrupt):
        for _ in saves(command.inputs, lambda: console.say("Watching for changes. Ctrl-C stops.")):
            command.perform()


def validate(spec: SpecFile, data: Data = None) -> None:
    """Check a spec against its data, without clustering."""
    size = api.validate(spec, data)
    rows = f"{size.rows_used:,} of {size.rows:,} rows"
    held = f"{size.features} features" if size.features else "a matrix"
    console.say(f"{spec} is valid: {rows}, {held}, {size.candidates} candidates.")


def plan(spec: SpecFile, data: Data = None) -> None:
    """Show a study's steps, and which of them are cached."""
    lines = api.plan(spec, data)
    rows = [
        [line.number, line.label, ", ".join(map(str, line.after)), f"{line.cached} of {line.nodes}"] for line in lines
    ]
    console.table([["", "step", "after", "cached"], *rows])
    cached = sum(line.cached for line in lines)
    to_compute = sum(line.nodes for line in lines) - cached
    console.say(f"\n{to_compute} steps to compute, {cached} cached; then the finalists' evidence.")
