"""Where a result is saved: over the earlier results of its own study, and never over those of another."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from ksweep.commands import reloading
from ksweep.engine.graph import digest
from ksweep.result import folder, privacy, writer
from ksweep.result.files import ResultFiles
from ksweep.result.schema.run import DataRecord, RunRecord
from ksweep.result.writer import sha256
from ksweep.spec.load import UNTITLED, Study
from ksweep.spec.writing import as_unicode, scalar
from ksweep.study import source as sources

_PATH_LINE = re.compile(r"(?m)^  path: .*$")


def _same_spec_file(earlier: RunRecord, now: RunRecord, path: Path) -> bool:
    if earlier.spec_tag == now.spec_tag:
        return True
    if earlier.drafted_spec and earlier.drafted_spec.name == now.spec_file:  # the draft is now run as a spec
        return True
    if not earlier.spec_file or not now.spec_file:
        return False
    if earlier.spec_file == now.spec_file:  # it has moved together with its results
        drafted = now.spec_file == now.data_file
        return not drafted or earlier.dataset.get("sheet") == now.dataset.get("sheet")
    if os.path.lexists(path / earlier.spec_file):
        return False
    renamed = earlier.spec == now.spec and earlier.data == now.data
    moved = Path(earlier.spec_file).name == Path(now.spec_file).name and earlier.data.name == now.data.name
    return renamed or moved


def _same_python_spec(earlier: RunRecord, now: RunRecord, columns: set[str]) -> bool:
    """It has no file to be known by, so it is known by its title and its table, which has these `columns`."""
    if earlier.spec_tag or earlier.spec_file:
        return False
    titles = {earlier.title, now.title} - {UNTITLED}
    if len(titles) > 1 or earlier.dataset.get("sheet") != now.dataset.get("sheet"):
        return False
    if earlier.data.sha256 == now.data.sha256:
        return True
    return earlier.data.name == now.data.name and bool(earlier.features) and columns >= set(earlier.features)


def _drafted_spec(study: Study, data_file: Path, path: Path) -> bytes:
    """The spec that was drafted for a data file, as it must read in the result folder."""
    way = privacy.route(data_file, path) or privacy.without_homes(data_file.resolve().as_posix())
    text = _PATH_LINE.sub(lambda _: f"  path: {scalar(as_unicode(way))}", study.text, count=1)
    return text.encode()


def drafted_spec_in(path: Path) -> Path | None:
    """The spec that the last run left in a result folder, if that was a run of a data file."""
    run = folder.our_run(path)
    return path / run.drafted_spec.name if run and run.drafted_spec else None


def save(files: ResultFiles, study: Study, source: sources.Source, path: Path) -> None:
    """Write a fresh result to a folder. Raises `FolderTakenError` if that holds the results of another study."""
    record = replace(
        files.run,
        features=files.results.dataset.features,
        spec_file=privacy.route(study.file, path) if study.file else None,
        data_file=privacy.route(source.file, path) if source.file else None,
    )
    if study.file:
        may_replace = partial(_same_spec_file, now=record, path=path)
    else:
        columns = {column.name for column in files.table_details.ledger.columns}
        may_replace = partial(_same_python_spec, now=record, columns=columns)
    contents = {name: content for name, content in files.contents.items() if name != folder.RUN}
    earlier = folder.our_run(path) if study.drafted_for else None
    draft = _drafted_spec(study, study.drafted_for, path) if study.drafted_for else b""
    if draft:
        record = replace(record, drafted_spec=DataRecord(name=as_unicode(f"{study.name}.yaml"), sha256=sha256(draft)))
    folder.write(path, contents, record, may_replace)
    if record.drafted_spec:
        untouched = earlier.drafted_spec.sha256 if earlier and earlier.drafted_spec else ""
        writer.write_for_editing(path / record.drafted_spec.name, draft, untouched)
    if folder.REPORT in contents:
        reloading.announce(path, contents[folder.REPORT])
    if not record.data_file:
        sources.remember(source)


def save_under(files: ResultFiles, study: Study, source: sources.Source, root: Path) -> Path:
    """Save to root/<spec name>, or to root/<spec name>-<tag> if another study has that. Gives the folder."""
    path = root / study.name
    try:
        save(files, study, source, path)
    except folder.FolderTakenError:
        tag = study.tag or digest(study.title, source.key)
        path = root / f"{study.name}-{tag[:6]}"
        save(files, study, source, path)
    return path
