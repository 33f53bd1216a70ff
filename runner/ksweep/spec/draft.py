"""The spec that `init` drafts for a file."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import yaml

from ksweep.spec.bundled import CONFIGS
from ksweep.texts import english
from ksweep_steps.errors import StudyError
from ksweep_steps.table.missing import MOST_LOST
from ksweep_steps.table.read import read_table
from ksweep_steps.table.roles import find_id, guess_roles
from ksweep_steps.table.spec import Reading
from ksweep_steps.table.table import Table

_HEAVY_SKEW = 2.0
_LARGEST_K = 10
_WIDTH = 110


def draft_spec(path: Path, reading: Reading, data_path: str | None = None) -> str:
    """A commented spec for the file. `data_path` is the path to write in it."""
    table = read_table(path, reading)
    ids = find_id(table)
    guesses = guess_roles(table, ids)
    features = [name for name, guess in guesses.items() if guess.role == "feature"]
    describe = [name for name, guess in guesses.items() if guess.role == "describe"]
    left_out = [name for name, guess in guesses.items() if guess.role == "left out"]
    if not features:
        reasons = (f"  {name}: {english(guess.reason)}" for name, guess in list(guesses.items())[:20])
        raise StudyError("\n".join(["No column holds measurements to cluster on.", *reasons]))

    def explained(key: str, names: list[str], comment: str) -> list[str]:
        items = [f"    - {_scalar(name)}  {_comment(english(guesses[name].reason))}" for name in names]
        return [f"  {key}:  # {comment}", *items] if names else []

    settings = {key: value for key, value in reading if key in Reading.model_fields and value not in (None, [])}
    measured = table.columns[features[0]].values is not None
    missing, rows = _missing(table, features)
    largest_k = min(_LARGEST_K, rows // 2)
    categorical = [name for name in describe if guesses[name].categorical]
    lines = [
        f"# yaml-language-server: $schema={(CONFIGS / 'schema.json').as_uri()}",
        f"title: {_scalar(path.stem.encode(errors='replace').decode())}",
        "dataset:",
        f"  path: {_scalar(path.as_posix() if data_path is None else data_path)}",
        *(
            f"  {key}: {_flow(value) if isinstance(value, list) else _scalar(str(value))}"
            for key, value in settings.items()
        ),
        *(f"  {_comment(english(decision))}" for decision in table.decisions),
        f"  id: {_scalar(ids[0]) if len(ids) == 1 else _flow(ids)}"
        + ("" if ids else "  # rows are known by their number"),
        f"  features: {_flow(features)}",
        *(f"  {_comment(f'{n}: {english(guesses[n].reason)}')}" for n in features if len(table.columns[n].unreadable)),
        *explained("describe", describe, "profiled for each cluster, never clustered"),
        *([f"  categorical: {_flow(categorical)}"] if categorical else []),
        *explained("exclude", left_out, "to use one, move it to features"),
        *missing,
        "pipelines:",
        "  standardised:" if measured else "  encoded:",
        *([*_unskewing(table, features), "    - scale: standard"] if measured else ["    - onehot"]),
        "cluster: [kmeans]",
        f"k: 2..{largest_k}" if largest_k > 2 else "k: 2",
        "# report: {language: zh}  # 中文报告",
    ]
    return "\n".join(lines) + "\n"


def _missing(table: Table, features: list[str]) -> tuple[list[str], int]:
    """The line on missing values, and how many rows it leaves."""
    gaps = np.array([table.columns[name].absent for name in features])
    incomplete = int(gaps.any(axis=0).sum())
    hollow = int(gaps.all(axis=0).sum())
    if not incomplete:
        return [], len(table)
    drop = incomplete - hollow <= MOST_LOST * (len(table) - hollow)
    choice, others = ("drop", "mean, median or knn") if drop else ("median", "drop, mean or knn")
    line = f"  missing: {choice}  # {incomplete:,} of {len(table):,} rows lack a value; or {others}"
    return [line], len(table) - (incomplete if drop else hollow)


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
        f"    - {kind}: {{columns: {_flow(names)}{options}}}  # heavily skewed"
        for (kind, options), names in sorted(steps.items())
    ]


def _scalar(text: str) -> str:
    # An editor's YAML, unlike ours, would take a bare NO or null for something other than text.
    if re.fullmatch(r"[^\W\d][\w./-]*( [\w./-]+)*", text) and yaml.safe_load(text) == text:
        return text
    return yaml.dump(text, default_style='"', allow_unicode=True, width=math.inf).strip()


def _flow(names: Iterable[str]) -> str:
    lines = [""]
    for item in map(_scalar, names):
        if lines[-1] and len(lines[-1]) + len(item) > _WIDTH - 20:
            lines.append("")
        lines[-1] += f"{item}, "
    return "[" + "\n        ".join(line.rstrip() for line in lines).removesuffix(",") + "]"


def _comment(text: str) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return "# " + (text if len(text) <= 2 * _WIDTH else text[: 2 * _WIDTH] + "...")
