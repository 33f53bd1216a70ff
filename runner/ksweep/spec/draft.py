"""The spec that `init` drafts for a file."""

from pathlib import Path

import numpy as np

from ksweep.spec.bundled import CONFIGS
from ksweep.spec.drafted_dataset import draft_dataset
from ksweep.spec.writing import flow, scalar
from ksweep_steps.table.read import read_table
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Table

_HEAVY_SKEW = 2.0
_LARGEST_K = 10


def draft_spec(path: Path, reading: Reading, data_path: str | None = None, *, must_be_sure: bool = False) -> str:
    """A commented spec for the file. `data_path` is the path to write in it.

    With `must_be_sure`, for a spec that runs unread, a question about the table's shape is raised.
    """
    written_path = path.as_posix() if data_path is None else data_path
    dataset = draft_dataset(read_table(path, reading), reading, written_path, must_be_sure=must_be_sure)
    measured = bool(dataset.numbers)
    largest_k = min(_LARGEST_K, dataset.rows // 2)
    lines = [
        f"# yaml-language-server: $schema={(CONFIGS / 'schema.json').as_uri()}",
        f"title: {scalar(path.stem.encode(errors='replace').decode())}",
        *dataset.lines,
        "pipelines:",
        "  standardised:" if measured else "  encoded:",
        *([*_unskewing(dataset.table, dataset.numbers), "    - scale: standard"] if measured else ["    - onehot"]),
        "cluster: [kmeans]",
        f"k: 2..{largest_k}" if largest_k > 2 else "k: 2",
        "# report: {language: zh}  # 中文报告",
    ]
    return "\n".join(lines) + "\n"


def _unskewing(table: Table, features: list[str]) -> list[str]:
    """Steps for the columns with a long right tail, where a few large values would otherwise be the clusters."""
    steps: dict[tuple[str, str], list[str]] = {}
    for name in features:
        column = table.columns[name]
        assert column.values is not None
        values = column.values[~np.isnan(column.values)]
        with np.errstate(all="ignore"):
            skew = np.mean(((values - values.mean()) / values.std()) ** 3)
        if skew > _HEAVY_SKEW and column.distinct > 10:
            if values.min() > 0:
                step = ("log", "")
            elif values.min() == 0 and values.max() > 10:  # below that, ln(x + 1) is nearly a straight line
                step = ("log", ", offset: 1")
            else:
                step = ("power", "")
            steps.setdefault(step, []).append(name)
    return [
        f"    - {kind}: {{columns: {flow(names)}{options}}}  # heavily skewed"
        for (kind, options), names in sorted(steps.items())
    ]
