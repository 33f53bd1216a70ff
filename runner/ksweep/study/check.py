"""A plan against its table, before any work: names, kinds of column, and size."""

from collections.abc import Collection
from dataclasses import dataclass

from ksweep.result import maps
from ksweep.spec.report_options import MOST_PLOTTED_AXES, ReportOptions
from ksweep.study.analysis import Outlines
from ksweep.study.column_labels import column_labels
from ksweep.study.plan import Plan
from ksweep.study.planned import PlannedPipeline
from ksweep.study.selections import subjects
from ksweep_steps.candidate import Pipeline
from ksweep_steps.errors import Problem, StudyError, collecting
from ksweep_steps.message import say
from ksweep_steps.method import check_memory
from ksweep_steps.names import find_columns
from ksweep_steps.space import Space
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.transform.base import Step

MOST_LEVELS = 200
_IDS_FOR_MAP = 5000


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
        hides_its_columns = not step.is_ours and type(step).outline is Step.outline
        if hides_its_columns and not space.matrix:
            return _Outline(None, held)
        try:
            step.check_size(len(dataset.used))
            step.check_shape(len(dataset.used), len(space.columns))
            space = step.outline_matrix(space.matrix) if space.matrix else step.outline(space)
        except StudyError as error:
            raise error.under(*node.where) from None
        held += len(space.columns)
    return _Outline(space, held)


def _check_levels(name: str, levels: tuple[str, ...]) -> None:
    if len(levels) > MOST_LEVELS:
        raise StudyError(say("error_too_many_levels", name=name, count=len(levels), most=MOST_LEVELS))


def _check_map(plan: Plan, dataset: Dataset) -> None:
    options = plan.spec.report
    panel = dataset.panel
    if options.map_period and not plan.spec.dataset.period:
        raise StudyError(Problem(say("error_map_period_without_panel"), ("report", "map_period")))
    if panel:
        with collecting() as attempt, attempt("report", "map_period"):
            panel.find_period(options.map_period)
    places = panel.units[:_IDS_FOR_MAP] if panel else dataset.ids_of(dataset.used[:_IDS_FOR_MAP])
    columns = [panel.unit_name if panel else dataset.id_name, *dataset.features.columns, *dataset.extras.columns]
    maps.check(options, plan.study.geojson, columns, places)


def _check_memory(plan: Plan, dataset: Dataset, columns_held: int) -> None:
    rows = len(dataset.used)
    one_hot_columns = len(dataset.features.columns) + sum(map(len, dataset.features.levels.values()))
    # Reading and scoring hold about four copies of the features.
    bytes_a_row = 8 * (4 * one_hot_columns + columns_held) + sum(analysis.bytes_a_row() for analysis in plan.analyses)
    purpose = say("error_for_study", rows=rows, count=len(plan.candidates))
    check_memory(rows * bytes_a_row, "ksweep", purpose, say("error_use_fewer"))


def check(plan: Plan, dataset: Dataset) -> None:
    """Raises every fault at once."""
    outlines: Outlines = {}
    columns_held = 0
    with collecting() as attempt:
        for name, levels in dataset.features.levels.items():
            with attempt("dataset", "features", name):
                _check_levels(name, levels)
        for pipeline in plan.pipelines:
            with attempt():
                outline = _outline(pipeline, dataset)
                columns_held += outline.columns_held
                outlines[pipeline] = outline.space
        for analysis in plan.analyses:
            with attempt():
                analysis.check(dataset, outlines)
        with attempt():
            _check_map(plan, dataset)
        with attempt():
            column_labels(dataset, plan.spec.dataset)
        for position, expectation in enumerate(plan.spec.expect):
            with attempt("expect", position):
                subjects(expectation, plan.pipelines, plan.candidates)
    _check_memory(plan, dataset, columns_held)


def check_plots(options: ReportOptions, dataset: Dataset, pipelines: Collection[Pipeline]) -> None:
    """Once the pipelines are fitted, since only then is it known how many axes they keep."""
    spaces = [dataset.features, dataset.described]
    of_table = [space.columns[i] for space in spaces for i in space.numeric]
    of_pipelines = [name for pipeline in pipelines for name in pipeline.space.columns[:MOST_PLOTTED_AXES]]
    with collecting() as attempt:
        for position, pair in enumerate(options.plots):
            with attempt("report", "plots", position):
                find_columns(pair, list(dict.fromkeys([*of_table, *of_pipelines])), what=say("error_what_numeric"))
        with attempt("report", "boxes"):
            find_columns(options.boxes, of_table, what=say("error_what_numeric"))
    reductions = filter(None, (pipeline.last_components() for pipeline in pipelines))
    most = max((len(stage.space.columns) for stage in reductions), default=0)
    if options.axes and max(options.axes) > most:
        raise StudyError(Problem(say("error_no_such_axis", axis=max(options.axes), most=most), ("report", "axes")))
