"""The drafted spec of a data file, kept in the cache so that an unchanged rerun need not parse the file."""

from collections.abc import Sequence
from pathlib import Path

from ksweep.engine.cache import MISS, Cache
from ksweep.engine.graph import digest
from ksweep.engine.versions import fingerprint
from ksweep.spec.load import Draft, draft_for
from ksweep.study.source import of_file
from ksweep_steps.errors import StudyError
from ksweep_steps.method import memory_limit


def _key(file: Path, sheet: str | None, answers: Sequence[int]) -> str | None:
    """None if the file cannot be read. Drafting then says why."""
    try:
        content = of_file(file).sha256
    except StudyError:
        return None
    code = [fingerprint("ksweep"), fingerprint("ksweep_steps")]
    return digest("draft", code, content, file.name, sheet, list(answers), memory_limit())


def remembered_draft(file: Path, sheet: str | None, answers: Sequence[int]) -> Draft:
    cache = Cache()
    key = _key(file, sheet, answers)
    draft = cache.load(key) if key else MISS
    if draft is MISS:
        draft = draft_for(file, sheet, answers)
        unchanged_meanwhile = key == _key(file, sheet, answers)
        if key and unchanged_meanwhile:
            cache.save(key, draft)
    return draft
