"""What the report calls the table's columns: the spec's labels, and then the file's own."""

from collections import Counter

from ksweep_steps.names import find_columns
from ksweep_steps.table.dataset import Dataset
from ksweep_steps.table.spec import DatasetSpec

_AFTER_A_STEM = " - "
"""Survey platforms head each item of a grid with the grid's question, then this, then the item."""


def _variables(dataset: Dataset, spec: DatasetSpec) -> list[str]:
    """Those that the study uses. In a matrix or a turned table they are its rows."""
    rows = [] if spec.keeps_its_rows else dataset.ids or []
    return [*rows, *dataset.features.columns, *dataset.described.columns]


def _without_shared_stems(labels: dict[str, str]) -> dict[str, str]:
    parts = {name: label.rpartition(_AFTER_A_STEM) for name, label in labels.items()}
    stems = Counter(stem for stem, _, _ in parts.values())
    items = Counter(item for _, _, item in parts.values())
    return {
        name: item if stems[stem] > 1 and items[item] == 1 else labels[name] for name, (stem, _, item) in parts.items()
    }


def column_labels(dataset: Dataset, spec: DatasetSpec) -> dict[str, str]:
    """By name, for the columns in use. No two are alike. Raises StudyError if the spec labels an unknown column."""
    if spec.labels == "none" or not (spec.labels or dataset.labels):
        return {}
    used = _variables(dataset, spec)
    known = list(dict.fromkeys([*used, *(column.name for column in dataset.ledger.columns)]))
    stated = [known[position] for position in find_columns(spec.labels, known, ("dataset", "labels"))]
    labels = _without_shared_stems(dataset.labels) | dict(zip(stated, spec.labels.values(), strict=True))
    shown = {name: " ".join(labels.get(name, "").split()) or name for name in used}
    uses = Counter(shown.values())
    return {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in shown.items() if label != name}
