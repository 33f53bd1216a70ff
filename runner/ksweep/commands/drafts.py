"""The drafted spec of a data file, kept in the cache so that an unchanged rerun need not parse the file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ksweep.engine.cache import MISS, Cache
from ksweep.engine.graph import digest
from ksweep.engine.versions import fingerprint
from ksweep.spec.load import Draft, ParsedTable, draft_for
from ksweep.study.source import of_file
from ksweep_steps.errors import StudyError
from ksweep_steps.method import memory_limit


def _hash_of(file: Path) -> str | None:
    """None if the file cannot be read. Drafting then says why."""
    try:
        return of_file(file).sha256
    except StudyError:
        return None


def remembered_draft(file: Path, sheet: str | None, answers: Sequence[int]) -> Draft:
    cache = Cache()
    content = _hash_of(file)
    code = [fingerprint("ksweep"), fingerprint("ksweep_steps")]
    key = digest("draft", code, content, file.name, sheet, list(answers), memory_limit())
    draft = cache.load(key)
    if draft is MISS:
        draft = draft_for(file, sheet, answers)
        unchanged_meanwhile = content is not None and content == _hash_of(file)
        if unchanged_meanwhile:
            draft.parsed.sha256 = content
            cache.save(key, replace(draft, parsed=ParsedTable()))
    return draft
