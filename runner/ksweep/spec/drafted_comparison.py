"""The pipelines, algorithms and range of k that a drafted spec compares, chosen for its table."""

import math
from typing import Any

import numpy as np

from ksweep.spec.drafted_dataset import DraftedDataset
from ksweep.spec.writing import comment, flow
from ksweep.spec.yaml_text import Document
from ksweep_steps.scores.reference_space import SKEWED, skewness
from ksweep_steps.shapes.registry import Recognition
from ksweep_steps.shapes.siblings import sibling_groups
from ksweep_steps.space import FEW_VALUES, Floats
from ksweep_steps.table.roles.alone import MEASUREMENT
from ksweep_steps.table.table import Table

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
_FAR_FENCE = 3
"""Tukey's "far out": so many interquartile ranges beyond a quartile."""
_MOST_CLIPPED = 0.05
_TAILS = {"log": "a long right tail", "power": "a long tail", "clip": "long tails on both sides"}
BY_SHARES = "rows: root_share  # each row's pattern, whatever its size"
_SAMPLED_KMEANS = "kmeans: {sample: 20000}  # compare the starts on a sample, then fit the best to every row"


def _has_long_tail(values: Floats) -> bool:
    """To either side."""
    return bool(abs(skewness(values)) > SKEWED or _far_on_both_sides(values)) and len(np.unique(values)) > FEW_VALUES


def _far_on_both_sides(values: Floats) -> float:
    """The share of the values that lie far out on one side, if some do on each. No transform pulls in both tails."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    reach = _FAR_FENCE * (upper - lower)
    shares = [(values < lower - reach).mean(), (values > upper + reach).mean()]
    return float(max(shares)) if reach and min(shares) else 0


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
    far = max(map(_far_on_both_sides, columns))
    has_right_tails = 2 * sum(skewness(values) > SKEWED for values in columns) >= len(columns)
    offset = _log_offset(columns) if has_right_tails else None
    if offset is None and far:
        return "clip", f", tails: {min(math.ceil(100 * far) / 100, _MOST_CLIPPED):g}"
    if offset is None:
        return "power", ""
    return "log", f", offset: {offset:.15g}" if offset else ""


def _as_clustered(dataset: DraftedDataset, name: str) -> Floats:
    values = dataset.table.columns[name].values
    assert values is not None
    return np.nan_to_num(values) if dataset.recognition.keys.get("missing") == "zero" else values[~np.isnan(values)]


def _unskewing(dataset: DraftedDataset, numbers: list[str]) -> list[str]:
    """Steps for the columns with a long tail, where a few far values would otherwise be the clusters.

    Siblings, such as one figure in several years, go by their majority and get the same step.
    """
    columns = {name: _as_clustered(dataset, name) for name in numbers}
    step_of: dict[str, tuple[str, str]] = {}
    for siblings in sibling_groups(columns):
        if 2 * sum(_has_long_tail(columns[name]) for name in siblings) < len(siblings):
            continue
        step_of |= dict.fromkeys(siblings, _unskewing_step([columns[name] for name in siblings]))
    steps = {step: [name for name in columns if step_of.get(name) == step] for step in step_of.values()}
    return [
        f"{kind}: {{columns: {flow(names)}{options}}}  # {_TAILS[kind]}"
        for (kind, options), names in sorted(steps.items())
    ]


def _narrowing(dimensions: int) -> list[str]:
    return [f"pca: {_WIDE_COMPONENTS}  # the table is wide"] if dimensions > _WIDE else []


def _usual_pipelines(dataset: DraftedDataset, numbers: list[str]) -> dict[str, list[str]]:
    """For these numbers and the table's categories."""
    categories = dataset.categories
    dimensions = len(numbers) + sum(dataset.table.columns[name].distinct - 1 for name in categories)
    components = min(max(math.ceil(dimensions / 2), 2), _MOST_COMPONENTS, dimensions)
    narrowing = _narrowing(dimensions)
    # Among thousands of columns one tail sways nothing, and their list would fill the spec.
    unskewing = [] if narrowing else _unskewing(dataset, numbers)
    standardising = [*unskewing, "scale: standard"]
    if not categories:
        pipelines = {"standardised": [*standardising, *narrowing]}
        if len(numbers) > 1:
            pipelines["minmax"] = ["scale: minmax", *narrowing]
        if len(numbers) > 2:
            pipelines["pca"] = [*standardising, f"pca: {components}"]
        return pipelines

    pipelines = {
        "encoded": [*(standardising if numbers else []), "onehot", *narrowing],
        "famd": [*unskewing, f"famd: {components}"],
    }
    if 1 < len(numbers) <= _WIDE and len(numbers) >= len(categories) / 2:
        pipelines["numbers"] = [f"select: {{drop: {flow(categories)}}}", *standardising]
    elif 0 < len(numbers) < len(categories) / 2:
        pipelines["categories"] = [f"select: {{drop: {flow(numbers)}}}", "onehot", *narrowing]
    return pipelines


def _by_shares(dataset: DraftedDataset) -> list[str]:
    parts = dataset.recognition.parts
    others = [name for name in [*dataset.numbers, *dataset.categories] if name not in set(parts)]
    selecting = [f"select: {{drop: {flow(others)}}}"] if others else []
    return [*selecting, BY_SHARES, *_narrowing(len(parts))]


@np.errstate(all="ignore")
def _pipelines(dataset: DraftedDataset) -> dict[str, list[str]]:
    """Each pipeline's steps. Columns in doubt are left out of all but one."""
    doubtful = dataset.doubtful
    usual = _usual_pipelines(dataset, [name for name in dataset.numbers if name not in doubtful])
    pipelines = dict(list(usual.items())[: 2 if dataset.rows > _LONG_ROWS else None])
    if doubtful:
        reasons = dict.fromkeys(str(dataset.recognition.roles[name].reason) for name in doubtful)
        without = f"select: {{drop: {flow(doubtful)}}}  {comment('; '.join(reasons))}"
        pipelines = {name: [without, *steps] for name, steps in pipelines.items()}
        pipelines["all_columns"] = next(iter(_usual_pipelines(dataset, dataset.numbers).values()))
    if len(dataset.recognition.parts) > 2:
        pipelines["shares"] = _by_shares(dataset)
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
    for name, steps in _pipelines(dataset).items():
        lines += [f"  {name}:", *(f"    - {step}" for step in steps)]
    heading = "cluster:  # only the fast ones, since the table is long" if dataset.rows > _TREE_ROWS else "cluster:"
    lines += [heading, *(f"  - {algorithm}" for algorithm in _algorithms(dataset))]
    lines.append(k_line(dataset.rows, at_most=max(dataset.rows // _ROWS_A_CLUSTER, 4)))
    return lines


def comparison_for(table: Table) -> dict[str, Any]:
    """The same keys as plain values, for a table in which every column is a feature."""
    roles = dict.fromkeys(table.columns, MEASUREMENT)
    as_it_is = Recognition(shapes=[], question=None, keys={}, table=table, ids=[], roles=roles, options={}, gone=[])
    dataset = DraftedDataset(
        lines=[],
        recognition=as_it_is,
        numbers=[name for name, column in table.columns.items() if column.numeric],
        categories=[name for name, column in table.columns.items() if not column.numeric],
        rows=len(table),
    )
    return Document("\n".join(comparison_lines(dataset))).value
