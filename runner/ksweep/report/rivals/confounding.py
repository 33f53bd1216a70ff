"""Whether two pipelines differ in how they scale the columns as well as in how they reduce them."""

from itertools import takewhile

from ksweep.result.schema.results import PipelineRecord
from ksweep_steps.facts import CompositeFacts, ScaleFacts

_SAME_BUT_FOR_A_FACTOR = {"standard_sample": "standard"}
_STANDARDISING = ("factor", "famd")


def _reductions(pipeline: PipelineRecord) -> list[tuple[str, int]]:
    return [(step.kind, len(step.columns)) for step in pipeline.steps if step.reduces]


def _scalers(pipeline: PipelineRecord) -> dict[str, str]:
    """The scaler that each feature had last before it was reduced or clustered."""
    scalers = dict.fromkeys(pipeline.clustered, "none")
    for step in pipeline.steps:
        if isinstance(step.facts, ScaleFacts):
            scalers |= {name: scaler for name, scaler in step.facts.scalers.items() if scaler != "none"}
        elif isinstance(step.facts, CompositeFacts) and step.params["normalise"] != "none":
            scalers = dict.fromkeys(scalers, step.params["normalise"])
        elif step.kind in _STANDARDISING:
            scalers = dict.fromkeys(scalers, "standard")
        if step.reduces:
            break
    return {name: _SAME_BUT_FOR_A_FACTOR.get(scaler, scaler) for name, scaler in scalers.items()}


def _reshaping(pipeline: PipelineRecord) -> list[object]:
    before = takewhile(lambda step: not step.reduces, pipeline.steps)
    return [(step.kind, step.params) for step in before if not isinstance(step.facts, ScaleFacts)]


def are_confounded(a: PipelineRecord, b: PipelineRecord) -> bool:
    """If so, a difference between their results cannot be put down to either cause."""
    ours = _scalers(a)
    theirs = _scalers(b)
    scale_apart = any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())
    return _reductions(a) != _reductions(b) and (scale_apart or _reshaping(a) != _reshaping(b))
