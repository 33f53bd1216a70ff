"""One run of one study, from its plan to its files. An unchanged study is found whole in the cache."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from ksweep.commands.reloading import with_stamp
from ksweep.engine.cache import MISS, Cache
from ksweep.engine.engine import Engine
from ksweep.engine.graph import digest
from ksweep.engine.versions import fingerprint, versions
from ksweep.engine.workers import Workers
from ksweep.predict.model import Model
from ksweep.result import folder, privacy
from ksweep.result.files import ResultFiles
from ksweep.result.plain import encode, plain
from ksweep.result.schema import FORMAT
from ksweep.result.schema.run import DataRecord, RunRecord, WorkCount
from ksweep.result.writer import sha256
from ksweep.spec.load import Draft, ParsedTable, Study, draft_for
from ksweep.study.plan import Plan
from ksweep.study.source import Source, of_file
from ksweep_steps.errors import StudyError
from ksweep_steps.method import memory_limit
from ksweep_steps.table.spec import SOURCE_KEYS
lazy from ksweep.report.render.page import render
lazy from ksweep.study.compute import compute

log = logging.getLogger("ksweep")

_PRESENTATION: dict[str, Any] = {
    "title": True,
    "dataset": set(SOURCE_KEYS),
    "report": {"language", "introduction", "source", "ranking", "loadings"},
}
"""The keys of a spec that neither change a result nor need checking against the table. Any other key, a new one
included, is part of the study's key. The table counts by its contents, not by where it is."""


def _study_key(plan: Plan) -> str:
    study = plan.study
    inputs = {
        "code": [fingerprint("ksweep"), fingerprint("ksweep_steps")],
        "spec": study.spec.model_dump(mode="json", exclude=_PRESENTATION),
        "auto": study.auto,
        "table": plan.source.key,
        "map": sha256(study.geojson or b""),
        "memory limit": memory_limit(),
    }
    return digest(inputs)


def _record(study: Study, source: Source) -> RunRecord:
    """What is known of a run before it starts."""
    spec = study.spec
    dataset = spec.dataset.model_dump(mode="json", exclude_defaults=True)
    report = spec.report.model_dump(mode="json", exclude_defaults=True)
    paths = []
    for keys, key in [(dataset, "path"), (report, "map")]:
        if key in keys:
            paths.append(keys[key])
            keys[key] = privacy.shareable(keys[key])
    return RunRecord(
        format=FORMAT,
        title=study.title,
        spec=privacy.shareable_spec(study.text, paths),
        dataset=dataset,
        report=report,
        data=DataRecord(name=source.name, sha256=source.sha256),
        versions=versions(),
        drafted_roles=study.draft.reasons if study.draft else {},
        drafted_shapes=study.draft.sentences if study.draft else [],
        spec_tag=study.tag,
    )


def _with_work(record: RunRecord, engine: Engine, node_count: int, seconds: float) -> RunRecord:
    computed = len(engine.computed)
    timings = {"total": seconds} | engine.seconds
    return replace(
        record,
        steps=WorkCount(computed=computed, cached=node_count - computed),
        computed=Counter(engine.computed.values()),
        timings={label: round(taken, 4) for label, taken in timings.items()},
    )


def _report(files: ResultFiles) -> bytes:
    log.info("write the report")
    return with_stamp(render(files).encode(errors="replace"))


def perform(study: Study, source: Source, workers: Workers, report: bool = True) -> tuple[ResultFiles, Model | None]:
    """The result's files, and its model if that holds the user's own objects, which no file can."""
    start = perf_counter()
    cache = Cache()
    engine = Engine(cache, workers)
    plan = Plan(study, source)
    key = _study_key(plan)
    external = not plan.is_all_ours
    model = None

    # A model with the user's own code may live only in memory, so such a study is never taken whole from the cache.
    cached = MISS if external else cache.load(key)
    if cached is MISS:
        computed = compute(plan, engine)
        contents = computed.files
        node_count = len(engine.asked)
        if external:
            model = computed.model
        else:
            cache.save(key, (contents, node_count))
    else:
        contents, node_count = cached
    if study.geojson:
        contents[folder.MAP] = study.geojson

    record = _record(study, source)
    files = ResultFiles(contents | {folder.RUN: encode(record)})
    if report:
        page_key = digest(key, plain(record))
        page = MISS if external else cache.load(page_key)
        if page is MISS:
            page = _report(files)
            cache.save(page_key, page)
        files = files.with_files({folder.REPORT: page})
    cache.evict()
    finished = _with_work(record, engine, node_count, perf_counter() - start)
    return files.with_files({folder.RUN: encode(finished)}), model


def _hash_of(file: Path) -> str | None:
    """None if the file cannot be read. Drafting then says why."""
    try:
        return of_file(file).sha256
    except StudyError:
        return None


def remembered_draft(file: Path, sheet: str | None, answers: Sequence[int]) -> Draft:
    """The drafted spec of a data file, kept in the cache so that an unchanged rerun need not parse the file."""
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
