"""One run of one study, from plan to files. An unchanged study is found whole in the cache."""

import logging
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from ksweep.engine.cache import MISS, Cache
from ksweep.engine.engine import Engine
from ksweep.engine.graph import digest
from ksweep.engine.versions import fingerprint, versions
from ksweep.engine.workers import Workers
from ksweep.predict.model import Model
from ksweep.result import folder
from ksweep.result.files import ResultFiles
from ksweep.result.plain import encode
from ksweep.result.schema import FORMAT
from ksweep.spec.load import Study
from ksweep.study import source
from ksweep.study.plan import Plan
from ksweep_steps import threads
from ksweep_steps.method import memory_limit, one_thread

log = logging.getLogger("ksweep")


@dataclass(frozen=True, eq=False)
class Run:
    files: dict[str, bytes]
    record: dict[str, Any]
    """What run.json says, but for paths."""
    plan: Plan
    model: Model | None
    """Kept where the files cannot hold it."""

    def stored(self) -> ResultFiles:
        return ResultFiles((self.files | {"run.json": encode(self.record)}).get)

    def folder_under(self, root: Path) -> Path:
        """root/<spec name>, unless that holds the results of another spec of the same name."""
        path, file = root / self.plan.study.name, self.plan.study.file
        if not file:
            return path
        tag = folder.sha256(os.fsencode(file.resolve()))[:6]
        for place in (path, path.with_name(f"{path.name}-{tag}")):
            if folder.claim(place, _relative(file, place)):
                break
        return place

    def save(self, path: Path) -> None:
        paths = {"spec_file": self.plan.study.file, "data_file": self.plan.source.file}
        record = self.record | {key: file and _relative(file, path) for key, file in paths.items()}
        for kept in folder.write(path, self.files, record):
            log.warning("You had edited a result file; your version is kept as %s", kept)


def _relative(file: Path, start: Path) -> str:
    """Relative, so that a folder can be moved with its project, and names no home folder when it is sent on."""
    try:
        return Path(os.path.relpath(file.resolve(), start.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return file.resolve().as_posix()


def _compute(plan: Plan, engine: Engine) -> tuple[dict[str, bytes], Model]:
    from ksweep.study import details, results, row_files
    from ksweep.study.conclude import conclude

    with one_thread(), threads.limited(1 if engine.workers.jobs == 1 else None):
        found = conclude(plan, engine)
        log.info("gather the results")
        model = Model.of(found)
        return {
            "results.json": encode(results.build(plan, found), indent=1),
            "details.json": encode(details.build(found, plan.spec.seed)),
            "labels.csv": row_files.labels(found),
            "members.csv": row_files.members(found),
            "model.json": encode(model.to_json()),
        }, model


def _report(run: Run, cache: Cache, key: str) -> bytes:
    if (page := cache.load(key)) is MISS:
        from ksweep.report.render.page import render

        log.info("write the report")
        page = render(run.stored()).encode(errors="replace")
        cache.save(key, page)
    return page


def perform(study: Study, data: Any, workers: Workers, report: bool = True) -> Run:
    start, cache, spec = perf_counter(), Cache(), study.spec
    engine, model = Engine(cache, workers), None
    with study.locating():
        plan = Plan(study, source.find(study, data))
        maps = {"map.geojson": study.geojson} if study.geojson else {}
        steps, names = plan.steps(), [(item.name, item.fit) for item in plan.candidates]
        asked = study.auto, spec.k, spec.choose, spec.evidence, spec.expect
        # These change no result, but a stored result must not excuse them from being checked.
        placing = spec.report.model_dump(exclude={"language", "names"}), [*map(folder.sha256, maps.values())]
        checked = spec.report.names and spec.report.names.by, placing, memory_limit()
        key = digest(fingerprint("ksweep"), steps, names, asked, checked)
        external = any(m.external for c in plan.candidates for m in (*c.pipeline.steps, c.method.algorithm))
        if external or (found := cache.load(key)) is MISS:
            files, model = _compute(plan, engine)
            found = files, len(engine.asked)
            if not external:
                cache.save(key, found)
        files, total = found
        record = {
            "format": FORMAT,
            "title": study.title,
            "spec": "".join(
                line for line in study.text.splitlines(True) if not line.startswith("# yaml-language-server")
            ),
            "dataset": spec.dataset.model_dump(mode="json", exclude_defaults=True),
            "report": spec.report.model_dump(mode="json", exclude_defaults=True),
            "data": {"name": plan.source.name, "sha256": plan.source.sha256},
            "versions": versions(),
        }
        run = Run(files | maps, record, plan, model if external else None)
        if report:
            run.files["report.html"] = _report(run, cache, digest(key, record))
    cache.evict()
    record["steps"] = {"computed": len(engine.computed), "cached": total - len(engine.computed)}
    record["computed"] = Counter(engine.computed.values())
    record["timings"] = {
        label: round(s, 4) for label, s in [("total", perf_counter() - start), *engine.seconds.items()]
    }
    return run
