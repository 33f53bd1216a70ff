"""The parts of a spec that point at its own pipelines and candidates."""

from ksweep.result.expect import FIGURES, OF_PIPELINE, SEVERAL_VALUES
from ksweep.spec.model import Expectation, Selection
from ksweep.study.planned import PlannedCandidate, PlannedPipeline
from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.names import listing, suggest


def check_names(selection: Selection, planned: list[PlannedPipeline], candidates: list[PlannedCandidate]) -> None:
    pipelines = [name for pipeline in planned for name in (pipeline.written, pipeline.name)]
    algorithms = [name for candidate in candidates for name in candidate.method.spellings]
    problems = []
    for key, valid in {"pipeline": pipelines, "algorithm": algorithms}.items():
        name = getattr(selection, key)
        if name is not None and name not in valid:
            problems.append(Problem(f"This study has no {key} '{name}'. {suggest(name, dict.fromkeys(valid))}", (key,)))
    if problems:
        raise StudyError(*problems)


def _gives(pipeline: PlannedPipeline, figure: str) -> bool:
    kinds = ("pca", "factor", "famd") if figure == "eigenvalues" else ("pca", "factor")
    return any(step.kind in kinds for step in pipeline.steps)


def _only(names: list[str], wanted: str) -> str:
    distinct = list(dict.fromkeys(names))
    if not distinct:
        raise StudyError(f"Nothing in this study has {wanted}.")
    if len(distinct) > 1:
        raise StudyError(f"Add `pipeline`, `algorithm` or `k` to pick one of: {listing(distinct)}.")
    return distinct[0]


def subjects(
    expectation: Expectation, pipelines: list[PlannedPipeline], candidates: list[PlannedCandidate]
) -> list[str]:
    """The name of the pipeline, or of the candidate for each k, that an expectation is about."""
    figure = expectation.figure
    if figure not in FIGURES:
        raise StudyError(Problem(f"There is no figure '{figure}'. {suggest(figure, FIGURES)}", ("figure",)))
    matching = [candidate for candidate in candidates if candidate.matches(expectation)]
    if figure in OF_PIPELINE:
        meant = [pipeline for pipeline in pipelines if pipeline.matches(expectation)]
        names = [_only([pipeline.name for pipeline in meant if _gives(pipeline, figure)], figure)]
    elif expectation.k:
        names = [
            _only([candidate.name for candidate in matching if candidate.k == k], f"{figure} at k = {k}")
            for k in expectation.k
        ]
    else:
        names = [_only([candidate.name for candidate in matching], figure)]
    if figure not in SEVERAL_VALUES and len(names) != len(expectation.value):
        raise StudyError(Problem(f"{len(names)} value(s) are needed here, not {len(expectation.value)}.", ("value",)))
    if figure == "sizes" and len(names) > 1:
        raise StudyError(Problem("sizes are for one k.", ("k",)))
    return names
