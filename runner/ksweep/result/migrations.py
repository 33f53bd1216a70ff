"""The files of a result in an earlier format, brought up to date as they are opened."""

from collections.abc import Callable
from typing import Any

from ksweep.result.schema import FORMAT

Values = dict[str, Any]

_FILTERED = ("row_filtered", "row_undecided")


def _left_out_entry(group: Values) -> Values:
    """Release 0.1.0 stored the ids of filtered rows, which are never shown."""
    code = group["reason"]["code"]
    key = "filter" if code in _FILTERED else "missing" if code.startswith("row_incomplete") else ""
    names = [] if key == "filter" else group["ids"]
    return {"fate": "left out", "count": group["count"], "reason": group["reason"], "key": key, "names": names}


def _details_from_1(details: Values) -> None:
    """The ledger has what format 1 knew. Its other parts stay sentences among the decisions."""
    table = details["dataset"]
    table["ledger"] = {"columns": table.pop("columns"), "rows": list(map(_left_out_entry, table.pop("left_out")))}


def _results_from_1(results: Values) -> None:
    """Release 0.1.0 made no shortlist."""
    if not results["verdict"].get("shortlist"):
        results["verdict"]["rule"] = "silhouette"


def _run_from_1(run: Values) -> None:
    """Codes labelled Refused were values then, so the table must be read in that way again."""
    run["dataset"]["non_answers"] = "keep"


def _model_from_1(model: Values) -> None:
    if "recipe" in model:
        model["recipe"]["spec"]["non_answers"] = "keep"


_MIGRATIONS: dict[int, dict[str, Callable[[Values], None]]] = {
    1: {
        "results.json": _results_from_1,
        "details.json": _details_from_1,
        "run.json": _run_from_1,
        "model.json": _model_from_1,
    },
}
"""From each format to the next, by file."""


def migrate(name: str, values: Values) -> None:
    """Changes a file's values in place. Their `format` stays that of the folder."""
    for version in range(int(values["format"]), FORMAT):
        step = _MIGRATIONS[version].get(name)
        if step:
            step(values)
