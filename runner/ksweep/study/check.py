"""A plan against its table, before any work: names, kinds of column, and size."""

from dataclasses import dataclass

from ksweep.result import maps
from ksweep.study.plan import Plan
from ksweep.study.planned import PlannedCandidate, PlannedPipeline
from ksweep.study.selections import subjects
from ksweep_steps.errors import Problem, StudyError, collecting
from ksweep_steps.message import Message, say
from ksweep_steps.method import check_memory
from ksweep_steps.names import find_columns
from ksweep_steps.space import Space
from ksweep_steps.table.dataset import Dataset

MOST_LEVELS = 200
AUTO_ROWS = 20_000
"""Above this, `cluster: auto` runs k-means alone."""
_IDS_FOR_MAP = 5000

Skips = dict[PlannedCandidate, Message]
"""Candidates that are not computed, each with the reason."""


@dataclass(frozen=True, eq=False)
class _Outline:
    space: Space | None
    """The columns that come out of a pipeline, with no rows. None where a step from Python hides them."""
    columns_held: int
    """Of all its stages together."""


def _outline(pipeline: PlannedPipeline, dataset: Dataset) -> _Outline:
    space = dataset.features if dataset.features.matrix else dataset.features.rows(slice(0))
    held = 0
    for step, node in zip(pipeline.steps, pipeline.stages[1:], strict=True):
        if step.external and not space.matrix:
            return _Outline(None, held)
        try:
            step.check_size(len(dataset.used))
            step.check_shape(len(dataset.used), len(space.columns))
            space = step.outline_matrix(space.matrix) if space.matrix else step.outline(space)
        except StudyError as error:
            raise error.under(*node.where) from None
        held += len(space.columns)
    return _Outline(space, held)


def _unfit(plan: Plan, dataset: Dataset, pipeline: PlannedPipeline, outline: _Outline) -> Skips:
    """The pipeline's candidates whose algorithm cannot take its space. If that is all of them, it is a fault."""
    rows = len(dataset.used)
    space = dataset.extras.take([]) if outline.space is None else outline.space
    candidates = [candidate for candidate in plan.candidates if candidate.pipeline is pipeline]
    skips: Skips = {}
    for candidate in candidates:
        try:
            if plan.study.auto and rows <= AUTO_ROWS:
                candidate.method.algorithm.check_size(rows)
            candidate.method.algorithm.check(space)
            if not plan.study.auto:
                candidate.method.algorithm.check_shape(rows, len(space.columns))
        except StudyError as error:
            skips[candidate] = say("skipped_failed", cause=str(error))
            if len(skips) == len(candidates):
                raise error.under("pipelines", pipeline.written) from None
    return skips


def _check_levels(name: str, levels: tuple[str, ...]) -> None:
    if len(levels) > MOST_LEVELS:
        many = f"{len(levels):,} categories; a feature may have {MOST_LEVELS}"
        raise StudyError(f"'{name}' has {many}. Move it to `describe` or `id`.")


def _check_names_column(by: str, dataset: Dataset) -> None:
    numeric = [space.columns[i] for space in (dataset.features, dataset.extras) for i in space.numeric]
    profiled = [name for name in numeric if name in (*dataset.features.columns, *dataset.describe)]
    find_columns([by], profiled, what="numeric feature or describe column")


def _check_map(plan: Plan, dataset: Dataset) -> None:
    options = plan.spec.report
    panel = dataset.panel
    if options.map_period and not plan.spec.dataset.period:
        raise StudyError(Problem("`map_period` is for a panel. Set `dataset.period`.", ("report", "map_period")))
    if panel:
        with collecting() as attempt, attempt("report", "map_period"):
            panel.find_period(options.map_period)
    places = panel.units[:_IDS_FOR_MAP] if panel else dataset.ids_of(dataset.used[:_IDS_FOR_MAP])
    columns = [panel.unit_name if panel else dataset.id_name, *dataset.features.columns, *dataset.extras.columns]
    maps.check(options, plan.study.geojson, columns, places)


def _check_memory(dataset: Dataset, candidates: list[PlannedCandidate], columns_held: int) -> None:
    rows = len(dataset.used)
    one_hot_columns = len(dataset.features.columns) + sum(map(len, dataset.features.levels.values()))
    memberships = sum(candidate.k for candidate in candidates if candidate.method.algorithm.soft)
    # Reading and scoring hold about four copies of the features.
    bytes_a_row = 8 * (4 * one_hot_columns + columns_held) + 12 * (len(candidates) + memberships)
    need = f"{rows:,} rows with these pipelines and {len(candidates):,} candidates would need {{}}"
    check_memory(rows * bytes_a_row, need, "Use fewer of them")


def check(plan: Plan, dataset: Dataset) -> Skips:
    """Raises every fault at once. Gives the candidates to pass over."""
    spec = plan.spec
    rows = len(dataset.used)
    skips: Skips = {}
    columns_held = 0
    with collecting() as attempt:
        for name, levels in dataset.features.levels.items():
            with attempt("dataset", "features", name):
                _check_levels(name, levels)
        for method in plan.methods:
            with attempt(*method.where):
                method.algorithm.hint(dataset)
                if not plan.study.auto:
                    method.algorithm.check_size(rows)
        for pipeline in plan.pipelines:
            with attempt():
                outline = _outline(pipeline, dataset)
                columns_held += outline.columns_held
                skips |= _unfit(plan, dataset, pipeline, outline)
        if spec.report.names and spec.report.names.by:
            with attempt("report", "names", "by"):
                _check_names_column(spec.report.names.by, dataset)
        if spec.report.names:
            with attempt("report", "names", "containing"):
                dataset.find_rows(list(spec.report.names.containing))
        with attempt():
            _check_map(plan, dataset)
        for position, expectation in enumerate(spec.expect):
            with attempt("expect", position):
                subjects(expectation, plan.pipelines, plan.candidates)
    if plan.study.auto and rows > AUTO_ROWS:
        slow = [candidate for candidate in plan.candidates if candidate.method.algorithm.kind != "kmeans"]
        skips |= dict.fromkeys(slow, say("skipped_auto", rows=AUTO_ROWS))
    _check_memory(dataset, [candidate for candidate in plan.candidates if candidate not in skips], columns_held)
    return skips
