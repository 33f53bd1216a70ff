"""The pipelines, algorithms and range of k that a drafted spec compares, chosen for its table."""

import math

import numpy as np

from ksweep.spec.drafted_dataset import DraftedDataset
from ksweep.spec.writing import flow
from ksweep_steps.scores.yardstick import SKEWED, skewness
from ksweep_steps.shapes.siblings import sibling_groups
from ksweep_steps.space import FEW_VALUES, Floats

_LARGEST_K = 10
_ROWS_A_CLUSTER = 5
_MOST_COMPONENTS = 10
_WIDE = 100
_WIDE_COMPONENTS = 30
"""What every pipeline first makes of a wide table."""
_TREE_ROWS = 20_000
"""Above this, Ward's tree and spectral clustering would take most of the time."""
_LONG_ROWS = 100_000
"""Above this, two pipelines and one kind of mixture."""
_NEARLY_LINEAR = 10
"""Up to here, ln(x + 1) is nearly a straight line."""
_SAMPLED_KMEANS = "kmeans: {sample: 20000}  # compare the starts on a sample, then fit the best to every row"


def _dimensions(dataset: DraftedDataset) -> int:
    levels = (dataset.table.columns[name].distinct - 1 for name in dataset.categories)
    return len(dataset.numbers) + sum(levels)


def _has_long_tail(values: Floats) -> bool:
    with np.errstate(all="ignore"):
        return bool(skewness(values) > SKEWED) and len(np.unique(values)) > FEW_VALUES


def _log_offset(columns: list[Floats]) -> float | None:
    """What to add to these columns before their logarithm is taken. None where no logarithm suits their range."""
    lowest = min(values.min() for values in columns)
    highest = max(values.max() for values in columns)
    if lowest < 0 or (lowest == 0 and highest <= _NEARLY_LINEAR):
        return None
    offset = 0.0 if lowest else 1.0
    # The logarithm of a few values near 0 makes a long left tail, and so outliers where there were none.
    while any(skewness(np.log(values + offset)) < -SKEWED for values in columns) and offset < highest:
        offset = 10.0 ** math.floor(math.log10(offset or lowest) + 1)
    return offset


def _unskewing_step(columns: list[Floats]) -> tuple[str, str]:
    """The kind of step for these columns, and its options as they follow `columns` in the spec."""
    offset = _log_offset(columns)
    if offset is None:
        return "power", ""
    return "log", f", offset: {offset:.15g}" if offset else ""


def _unskewing(dataset: DraftedDataset) -> list[str]:
    """Steps for the columns with a long right tail, where a few large values would otherwise be the clusters.

    Siblings, such as one figure in several years, go by their majority and get the same step.
    """
    columns = {}
    for name in dataset.numbers:
        values = dataset.table.columns[name].values
        assert values is not None
        columns[name] = values[~np.isnan(values)]
    step_of: dict[str, tuple[str, str]] = {}
    for siblings in sibling_groups(columns):
        if 2 * sum(_has_long_tail(columns[name]) for name in siblings) < len(siblings):
            continue
        step_of |= dict.fromkeys(siblings, _unskewing_step([columns[name] for name in siblings]))
    steps = {step: [name for name in columns if step_of.get(name) == step] for step in step_of.values()}
    return [
        f"{kind}: {{columns: {flow(names)}{options}}}  # a long right tail"
        for (kind, options), names in sorted(steps.items())
    ]


def _pipelines(dataset: DraftedDataset) -> dict[str, list[str]]:
    """Each pipeline's steps."""
    dimensions = _dimensions(dataset)
    wide = dimensions > _WIDE
    half = math.ceil(dimensions / 2)
    components = min(max(half, 2), _MOST_COMPONENTS, dimensions)
    # Among thousands of columns one tail sways nothing, and their list would fill the spec.
    unskewing = [] if wide else _unskewing(dataset)
    standardising = [*unskewing, "scale: standard"]
    narrowing = [f"pca: {_WIDE_COMPONENTS}  # the table is wide"] if wide else []
    if not dataset.categories:
        pipelines = {"standardised": [*standardising, *narrowing]}
        if len(dataset.numbers) > 1:
            pipelines["minmax"] = ["scale: minmax", *narrowing]
        if len(dataset.numbers) > 2:
            pipelines["pca"] = [*standardising, f"pca: {components}"]
        return pipelines

    pipelines = {
        "encoded": [*(standardising if dataset.numbers else []), "onehot", *narrowing],
        "famd": [*unskewing, f"famd: {components}"],
    }
    if 1 < len(dataset.numbers) <= _WIDE and len(dataset.numbers) >= len(dataset.categories) / 2:
        pipelines["numbers"] = [f"select: {{drop: {flow(dataset.categories)}}}", *standardising]
    return pipelines


def _algorithms(dataset: DraftedDataset) -> list[str]:
    if dataset.rows > _LONG_ROWS:
        return [_SAMPLED_KMEANS, "gmm: {covariance: tied, components: auto}"]
    algorithms = ["kmeans"]
    if dataset.rows <= _TREE_ROWS:
        algorithms += ["hierarchical: ward.D2", "spectral"]
    algorithms.append("gmm: {covariance: [tied, full], components: auto}")
    if not dataset.numbers:
        algorithms.append("latent_class")
    return algorithms


def k_line(things: int, at_most: int = _LARGEST_K) -> str:
    """The spec's `k`, for clustering so many rows or columns."""
    largest = min(_LARGEST_K, at_most, things // 2)
    return f"k: 2..{largest}" if largest > 2 else "k: 2"


def comparison_lines(dataset: DraftedDataset) -> list[str]:
    """The spec's `pipelines`, `cluster` and `k`."""
    lines = ["pipelines:  # each is clustered by each algorithm, at each k"]
    pipelines = list(_pipelines(dataset).items())
    if dataset.rows > _LONG_ROWS:
        pipelines = pipelines[:2]
    for name, steps in pipelines:
        lines += [f"  {name}:", *(f"    - {step}" for step in steps)]
    heading = "cluster:  # only the fast ones, since the table is long" if dataset.rows > _TREE_ROWS else "cluster:"
    lines += [heading, *(f"  - {algorithm}" for algorithm in _algorithms(dataset))]
    lines.append(k_line(dataset.rows, at_most=max(dataset.rows // _ROWS_A_CLUSTER, 4)))
    return lines
