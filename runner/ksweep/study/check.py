"""A plan against its table, before any work: names, kinds of column, and size."""

from ksweep.result import maps
from ksweep.study import expect
from ksweep.study.plan import Plan, PlannedCandidate, PlannedPipeline
from ksweep_steps.errors import StudyError, collecting
from ksweep_steps.message import Message, say
from ksweep_steps.method import check_memory
from ksweep_steps.names import find_columns
from ksweep_steps.space import Space
from ksweep_steps.table.dataset import Dataset

MOST_LEVELS = 200
AUTO_ROWS = 20_000
"""Above this, `cluster: auto` runs k-means alone."""


def _outline(pipeline: PlannedPipeline, dataset: Dataset) -> tuple[Space | None, int]:
    """The columns that come out, unless a step from Python hides them; and how many columns are held on the way."""
    space, held = dataset.features.rows(slice(0)), 0
    for step, node in zip(pipeline.steps, pipeline.stages[1:], strict=True):
        if step.external:
            return None, held
        try:
            step.check_size(len(dataset.used))
            space = step.outline(space)
        except StudyError as error:
            raise error.under(*node.where) from None
        held += len(space.columns)
    return space, held


def check(plan: Plan, dataset: Dataset) -> dict[PlannedCandidate, Message]:
    """Raises every fault at once. Gives the candidates to pass over, each with the reason."""
    rows, passed_over, levels = len(dataset.used), {}, dataset.features.levels
    held = 4 * (len(dataset.features.columns) + sum(map(len, levels.values())))
    with collecting() as attempt:
        for name in levels:
            with attempt("dataset", "features", name):
                if len(levels[name]) > MOST_LEVELS:
                    many = f"{len(levels[name]):,} categories; a feature may have {MOST_LEVELS}"
                    raise StudyError(f"'{name}' has {many}. Move it to `describe` or `id`.")
        for method in plan.methods:
            with attempt(*method.where):
                method.algorithm.hint(dataset)
                if not plan.study.auto:
                    method.algorithm.check_size(rows)
        for pipeline in plan.pipelines:
            with attempt():
                space, columns = _outline(pipeline, dataset)
                held += columns
                own = [item for item in plan.candidates if item.pipeline is pipeline]
                for item in own:
                    try:
                        if plan.study.auto and rows <= AUTO_ROWS:
                            item.method.algorithm.check_size(rows)
                        item.method.algorithm.check(dataset.extras.take([]) if space is None else space)
                    except StudyError as error:
                        passed_over[item] = say("skipped_failed", cause=str(error))
                        if all(other in passed_over for other in own):
                            raise error.under("pipelines", pipeline.written) from None
        if names := plan.spec.report.names:
            with attempt("report", "names", "by"):
                numeric = [space.columns[i] for space in (dataset.features, dataset.extras) for i in space.numeric]
                shown = [name for name in numeric if name in (*dataset.features.columns, *dataset.describe)]
                find_columns([names.by], shown, what="numeric feature or describe column")
        with attempt():
            named = [dataset.id_name, *dataset.features.columns, *dataset.extras.columns]
            maps.check(plan.spec.report, plan.study.geojson, named, dataset.ids_of(dataset.used[:5000]))
        for i, expectation in enumerate(plan.spec.expect):
            with attempt("expect", i):
                expect.subjects(plan, expectation)
    if plan.study.auto and rows > AUTO_ROWS:
        slow = [item for item in plan.candidates if item.method.algorithm.kind != "kmeans"]
        passed_over |= dict.fromkeys(slow, say("skipped_auto", rows=AUTO_ROWS))
    count = len(plan.candidates) - len(passed_over)
    need = f"{rows:,} rows with these pipelines and {count:,} candidates would need {{}}"
    memberships = sum(item.k for item in plan.candidates if item.method.algorithm.soft and item not in passed_over)
    check_memory(rows * (8 * held + 12 * count + 12 * memberships), need, "Use fewer of them")
    return passed_over
