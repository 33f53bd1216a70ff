"""A pipeline's steps, and a method's settings, in words."""

from collections.abc import Mapping

from ksweep.report.narrator import Narrator
from ksweep.result.schema.results import StepRecord
from ksweep_steps.facts import EigenFacts


def _setting(narrator: Narrator, value: object) -> str:
    """As a spec would have it. What stands in braces or brackets is the names of columns, and is not translated."""
    match value:
        case dict():
            return "{" + ", ".join(f"{key}: {_setting(narrator, item)}" for key, item in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(str, value)) + "]"
        case bool():
            return narrator.term("setting", str(value).lower())
        case float():
            return f"{value:.4g}"
    return narrator.term("setting", str(value))


def with_settings(narrator: Narrator, text: str, params: Mapping[str, object]) -> str:
    """The text, then in brackets the settings that are not empty."""
    settings = [
        f"{narrator.term('setting', key)} = {_setting(narrator, value)}"
        for key, value in params.items()
        if value not in (None, [], {})
    ]
    return narrator.with_aside(text, settings)


def _scale(narrator: Narrator, step: StepRecord) -> str:
    text = narrator.text("does_scale", scaler=narrator.term("scaler", step.params["default"]))
    exceptions = [
        narrator.text("does_scale_one", column=column, scaler=narrator.term("scaler", scaler))
        for column, scaler in step.params["columns"].items()
    ]
    return narrator.with_aside(text, exceptions)


def _composite(narrator: Narrator, step: StepRecord) -> str:
    weights = step.params["weights"]
    weighting = weights if isinstance(weights, str) else "given"
    return narrator.text(
        "does_composite",
        count=len(step.columns),
        indices=step.columns,
        scaler=narrator.term("scaler", step.params["normalise"]),
        weights=narrator.text(f"weights_{weighting}"),
    )


def _components(narrator: Narrator, step: StepRecord, facts: EigenFacts) -> str:
    text = narrator.text(f"does_{step.kind}", count=facts.components, share=facts.variance_kept)
    manners = [step.params.get(option, "none") for option in ("extraction", "rotation")]
    return narrator.with_aside(text, [narrator.term("manner", manner) for manner in manners if manner != "none"])


def _step(narrator: Narrator, step: StepRecord) -> str:
    if step.kind == "scale":
        return _scale(narrator, step)
    if step.kind == "composite":
        return _composite(narrator, step)
    if isinstance(step.facts, EigenFacts):
        return _components(narrator, step, step.facts)
    text = narrator.text("does_other", step=narrator.term("step", step.kind))
    return with_settings(narrator, text, step.params)


def recipe(narrator: Narrator, pipeline: str) -> str:
    """A sentence on what the pipeline does."""
    steps = [_step(narrator, step) for step in narrator.results.pipelines[pipeline].steps]
    if not steps and narrator.results.dataset.matrix:
        return narrator.text("matrix_as_it_is", pipeline=pipeline)
    told = narrator.text("then").join(steps) or narrator.text("does_nothing")
    return narrator.text("recipe", pipeline=pipeline, steps=told)
