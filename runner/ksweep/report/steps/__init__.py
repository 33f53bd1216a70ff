"""One presenter for each kind of facts that a step gives. It serves the page, the paper and the terminal."""

from functools import cache
from itertools import groupby
from typing import Any

from ksweep.report.narrator import Narrator
from ksweep.report.steps.base import StepPresenter
from ksweep_steps.discovery import declared_in


@cache
def _by_facts() -> dict[type, type[StepPresenter[Any]]]:
    classes = [value for value in declared_in(__package__) if isinstance(value, type)]
    return {own.presents: own for own in classes if issubclass(own, StepPresenter) and "presents" in vars(own)}


def steps_of(narrator: Narrator, *pipelines: str) -> list[StepPresenter[Any]]:
    """A presenter for each step of these pipelines, in order."""
    return [
        _by_facts().get(type(step.facts), StepPresenter)(narrator, pipeline, position)
        for pipeline in pipelines
        for position, step in enumerate(narrator.results.pipelines[pipeline].steps, 1)
    ]


def recipe(narrator: Narrator, pipeline: str) -> str:
    """A sentence on what the pipeline does."""
    steps = [step.phrase() for step in steps_of(narrator, pipeline)]
    if not steps and narrator.results.dataset.matrix:
        return narrator.text("matrix_as_it_is", pipeline=pipeline)
    told = narrator.text("then").join(steps) or narrator.text("does_nothing")
    return narrator.text("recipe", pipeline=pipeline, steps=told)


def steps_in_words(narrator: Narrator, pipeline: str) -> str:
    """As in "logarithms → scaling → PCA". A step that is repeated for other columns is named once."""
    kinds = [kind for kind, _ in groupby(step.kind for step in narrator.results.pipelines[pipeline].steps)]
    return " → ".join(narrator.term("step", kind) for kind in kinds)
