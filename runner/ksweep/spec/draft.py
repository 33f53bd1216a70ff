"""The spec that `init` drafts for a file."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ksweep.spec.drafted_comparison import comparison_lines
from ksweep.spec.drafted_dataset import draft_dataset
from ksweep.spec.drafted_matrix import draft_matrix, turned_method
from ksweep.spec.load import Draft, ParsedTable
from ksweep.spec.reference import CONFIGS
from ksweep.spec.writing import as_unicode, scalar
from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.shapes.matrix import table_unless_matrix
from ksweep_steps.table.reading.read import read_cells, read_table
from ksweep_steps.table.roles.alone import MEASUREMENT
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Table

log = logging.getLogger("ksweep")


def drafted(path: Path, reading: Reading, written_path: str, answers: Sequence[int], *, must_be_sure: bool) -> Draft:
    """With `must_be_sure`, for a spec that runs unread, a question about the table's shape is raised."""
    if as_unicode(written_path) != written_path:
        raise StudyError(say("error_path_not_utf8"))
    read = partial(read_table, path, reading)
    table = table_unless_matrix(read, lambda: read_cells(path, reading), reading)
    sentences = []
    reasons = {}
    parsed = ParsedTable()
    if isinstance(table, Table):
        dataset = draft_dataset(table, reading, written_path, answers, must_be_sure=must_be_sure)
        parsed = ParsedTable(table, reading)
        recognition = dataset.recognition
        sentences = recognition.sentences
        reasons = {name: guess.reason for name, guess in recognition.roles.items() if guess != MEASUREMENT}
        method = turned_method(dataset) if recognition.keys.get("transpose") else comparison_lines(dataset)
        study = [*dataset.lines, *method]
    else:
        study = draft_matrix(table, reading, written_path, answers)
    lines = [f"title: {scalar(as_unicode(path.stem))}", *study, "# report: {language: zh}  # 中文报告"]
    return Draft(text="\n".join(lines) + "\n", sentences=sentences, reasons=reasons, parsed=parsed)


def draft_spec(
    path: Path,
    reading: Reading,
    data_path: str | None = None,
    answers: Sequence[int] = (),
    *,
    must_be_sure: bool = False,
) -> str:
    """A commented spec for the file, to be edited. `data_path` is the path to write in it."""
    draft = drafted(
        path, reading, path.as_posix() if data_path is None else data_path, answers, must_be_sure=must_be_sure
    )
    for sentence in draft.sentences:
        log.warning("%s", str(sentence))
    return f"# yaml-language-server: $schema={(CONFIGS / 'schema.json').as_uri()}\n{draft.text}"
