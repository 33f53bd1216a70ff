"""The pages about several finished results: a comparison, and an index."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ksweep.result import compare as comparing
from ksweep.result import folder, privacy, writer
from ksweep.result.compare import Comparison, Movement
from ksweep.result.files import ResultFiles
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
lazy from ksweep.report.render.overview import Listed, render_comparison, render_index

_MOST_COMPARED = 20
_INDEX = "index.html"


@dataclass(frozen=True)
class ComparisonPage:
    comparison: Comparison
    file: Path


def write_overview(file: Path, page: str) -> None:
    if file.name in folder.our_files(file.parent):
        raise StudyError(say("error_out_is_result", file=file))
    writer.write_page(file, page)


def _link(start: Path, result: Path) -> str | None:
    """From a page in the folder `start` to a result's report. None if the way would name a home folder."""
    targets = [result / name for name in (folder.REPORT, "results.json") if (result / name).is_file()]
    route = privacy.route(targets[0], start) if targets else None
    return quote(os.fsencode(route)) if route else None


def write_index(root: Path, failures: Mapping[str, str]) -> Path:
    """Write the page that lists every result in `root`, and give its path. `failures` are by the spec's name."""
    file = root / _INDEX
    results = []
    for path in sorted(record.parent for record in root.glob(f"*/{folder.RUN}")):
        with suppress(StudyError):  # the folder of another program, or a damaged one
            files = ResultFiles.open(path)
            page = folder.REPORT if folder.REPORT in files.contents else "results.json"
            results.append(Listed(path.name, files, link=quote(os.fsencode(f"{path.name}/{page}"))))
    write_overview(file, render_index(results, {name: privacy.without_homes(why) for name, why in failures.items()}))
    return file


def renew_index(root: Path) -> None:
    """After a result has been saved in `root`, so that an index which is there does not go stale."""
    if writer.is_our_page(root / _INDEX):
        write_index(root, {})


def movement(before: ResultFiles, after: ResultFiles) -> Movement:
    """Which rows changed their cluster from one result to another."""
    return comparing.movement(before, after)


def compare(folders: list[Path], out: Path) -> ComparisonPage:
    """Write one page on how finished runs differ. `out` is the page, or a folder for it."""
    if not 2 <= len(folders) <= _MOST_COMPARED:
        raise StudyError(say("error_compare_count", most_compared=_MOST_COMPARED, count=len(folders)))
    results = [ResultFiles.open(path) for path in folders]
    names = [path.resolve().name for path in folders]
    if len(set(names)) < len(names):
        names = [privacy.shareable(path.as_posix()) for path in folders]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    file = out / "compare.html" if out.is_dir() or not out.suffix else out
    links = [_link(file.parent, path) for path in folders]
    comparison = comparing.compare(names, results)
    write_overview(file, render_comparison(comparison, links))
    return ComparisonPage(comparison, file)
