"""The parts of a spec that point at its own pipelines and candidates."""

from ksweep.result.expect import FIGURES, OF_PIPELINE, SEVERAL_VALUES
from ksweep.spec.model import Expectation, Selection
from ksweep.study.planned import PlannedCandidate, PlannedPipeline
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import Message, say
from ksweep_steps.names import listing, suggest


def check_names(selection: Selection, planned: list[PlannedPipeline], candidates: list[PlannedCandidate]) -> None:
    pipelines = [name for pipeline in planned for name in (pipeline.written, pipeline.name)]
    algorithms = [name for candidate in candidates for name in candidate.method.spellings]
    problems = []
    for key, valid in {"pipeline": pipelines, "algorithm": algorithms}.items():
        name = getattr(selection, key)
        if name is not None and name not in valid:
            problems.append(
                Problem(say("error_not_in_study", key=key, name=name, hint=suggest(name, dict.fromkeys(valid))), (key,))
            )
    if problems:
        raise StudyError(*problems)


def _gives(pipeline: PlannedPipeline, figure: str) -> bool:
    kinds = ("pca", "factor", "famd") if figure == "eigenvalues" else ("pca", "factor")
    return any(step.kind in kinds for step in pipeline.steps)


def _only(names: list[str], wanted: str | Message) -> str:
    distinct = list(dict.fromkeys(names))
    if not distinct:
        raise StudyError(say("error_nothing_has", wanted=wanted))
    if len(distinct) > 1:
        raise StudyError(say("error_pick_one", names=listing(distinct)))
    return distinct[0]


def subjects(
    expectation: Expectation, pipelines: list[PlannedPipeline], candidates: list[PlannedCandidate]
) -> list[str]:
    """The name of the pipeline, or of the candidate for each k, that an expectation is about."""
    figure = expectation.figure
    if figure not in FIGURES:
        raise StudyError(Problem(say("error_no_figure", figure=figure, hint=suggest(figure, FIGURES)), ("figure",)))
    matching = [candidate for candidate in candidates if candidate.matches(expectation)]
    if figure in OF_PIPELINE:
        meant = [pipeline for pipeline in pipelines if pipeline.matches(expectation)]
        names = [_only([pipeline.name for pipeline in meant if _gives(pipeline, figure)], figure)]
    elif expectation.k:
        names = [
            _only(
                [candidate.name for candidate in matching if candidate.k == k],
                say("error_figure_at_k", figure=figure, k=k),
            )
            for k in expectation.k
        ]
    else:
        names = [_only([candidate.name for candidate in matching], figure)]
    if figure not in SEVERAL_VALUES and len(names) != len(expectation.value):
        raise StudyError(
            Problem(say("error_value_count", count=len(names), other_count=len(expectation.value)), ("value",))
        )
    if figure == "sizes" and len(names) > 1:
        raise StudyError(Problem(say("error_sizes_one_k"), ("k",)))
    return names
