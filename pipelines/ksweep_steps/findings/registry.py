"""Every declared finding, and looking for them all. Each text names the change to the spec that mends it."""

from dataclasses import dataclass
from typing import Any

from ksweep_steps.discovery import declared_in
from ksweep_steps.findings.base import Finder, FittedView, Topic

_DECLARED = declared_in(__package__, first=("columns", "reductions", "clusters"))
FINDERS = [value for value in _DECLARED if isinstance(value, Finder)]


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    topic: Topic
    pipeline: str | None
    args: dict[str, Any]


def find(study: FittedView) -> list[Finding]:
    findings = [
        Finding(code=finder.code, topic=finder.topic, pipeline=remark.pipeline, args=remark.args)
        for finder in FINDERS
        if finder.applies_to(study)
        for remark in finder.function(study)
    ]
    pipelines: list[str | None] = [pipeline.name for pipeline in study.pipelines]

    def place(finding: Finding) -> tuple[Topic, int]:
        return finding.topic, pipelines.index(finding.pipeline) if finding.topic is Topic.PIPELINE else 0

    return sorted(findings, key=place)
