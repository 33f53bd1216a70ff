"""The pages about several finished results: a comparison, and an index."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ksweep.result import folder, privacy, writer
from ksweep.result.files import ResultFiles
from ksweep_steps.errors import StudyError

if TYPE_CHECKING:
    from ksweep.result.compare import Comparison, Movement

_MOST_COMPARED = 20


@dataclass(frozen=True, kw_only=True)
class IndexEntry:
    name: str
    """Of the spec's file."""
    link: str | None
    """To its report, from the index."""
    outcome: ResultFiles | str
    """Its result, or why it failed."""


@dataclass(frozen=True)
class ComparisonPage:
    comparison: "Comparison"
    file: Path


def _write_page(file: Path, page: str) -> None:
    if file.name in folder.listed(file.parent):
        raise StudyError(f"{file} is part of a study's results. Give another --out.")
    writer.write_page(file, page)


def write_index(root: Path, entries: list[IndexEntry]) -> Path:
    """Write the page that lists the studies in `root`, and give its path."""
    from ksweep.report.render.overview import render_index

    file = root / "index.html"
    rows = []
    for entry in entries:
        outcome = privacy.without_homes(entry.outcome) if isinstance(entry.outcome, str) else entry.outcome
        rows.append((entry.name, entry.link, outcome))
    _write_page(file, render_index(rows))
    return file


def movement(before: ResultFiles, after: ResultFiles) -> "Movement":
    """Which rows changed their cluster from one result to another."""
    from ksweep.result import compare as comparing

    return comparing.movement(before, after)


def compare(folders: list[Path], out: Path) -> ComparisonPage:
    """Write one page on how finished runs differ. `out` is the page, or a folder for it."""
    from ksweep.report.render.overview import render_comparison
    from ksweep.result import compare as comparing

    if not 2 <= len(folders) <= _MOST_COMPARED:
        raise StudyError(f"compare takes from 2 to {_MOST_COMPARED} result folders, not {len(folders)}.")
    results = [ResultFiles.open(path) for path in folders]
    names = [path.resolve().name for path in folders]
    if len(set(names)) < len(names):
        names = [privacy.shareable(path.as_posix()) for path in folders]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    file = out / "compare.html" if out.is_dir() or not out.suffix else out
    comparison = comparing.compare(names, results)
    _write_page(file, render_comparison(comparison))
    return ComparisonPage(comparison, file)
