"""The files of a result in an earlier format, brought up to date as they are opened."""

from collections.abc import Callable
from typing import Any

from ksweep.result.schema import FORMAT
from ksweep.result.schema.run import RunRecord

Values = dict[str, Any]
OBSOLETE_FILES = (".ksweep-spec",)
"""They are removed when a folder is written again. This one, of release 0.1.0, may name a home folder."""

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


def _facts_from_1(step: Values) -> None:
    """Release 0.1.0 did not store the deviations by which loadings are rescaled, so they stay as they are."""
    if "loadings" in step and "rescaled_loadings" not in step:
        step["in_own_units"] = True
        step["rescaled_loadings"] = step["loadings"]
        step["rescaled_communalities"] = step["communalities"]
        step["unrotated_ss_loadings"] = step["ss_loadings"]


def _results_from_1(results: Values) -> None:
    """Release 0.1.0 picked by the silhouette, made no shortlist, and clustered every feature."""
    verdict = results["verdict"]
    verdict["rule"] = "consensus" if "shortlist" in verdict else "silhouette"
    verdict.setdefault("shortlist", [verdict["best"]])
    for pipeline in results["pipelines"].values():
        pipeline.setdefault("clustered", results["dataset"]["features"])
        for step in pipeline["steps"]:
            _facts_from_1(step)


def _run_from_1(run: Values) -> None:
    """Codes labelled Refused were values then, so the table must be read in that way again."""
    run["dataset"]["non_answers"] = "keep"


def _likely_origin(recipe: Values) -> Values:
    """Release 0.1.0 stored only what its spec stated, and read a cell shown as 58% as 0.58."""
    stated = recipe["spec"]
    delimiters = [None, ",", "\t", "|", "，", "whitespace", stated["delimiter"]]
    if stated["decimal"] or recipe["decimal"] != ".":  # semicolons seldom go with a decimal point that was guessed
        delimiters.append(";")
    return {
        "encoding": stated["encoding"],
        "likely_encodings": ["gb18030", "cp1252"],
        "likely_delimiters": delimiters,
        "label_rows": None,
        "proven_marks": [".", ","] if stated["decimal"] else [],
        "ignores_cell_formats": True,
    }


def _model_from_1(model: Values) -> None:
    recipe = model.get("recipe")
    if recipe:
        recipe["spec"]["non_answers"] = "keep"
        recipe.setdefault("origin", _likely_origin(recipe))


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


def migrated_members(members: Any, run: RunRecord) -> Any:
    """The DataFrame of members.csv. Format 1 names the rows that a filter left out, among others that have no value."""
    if run.format > 1 or not run.dataset.get("filter"):
        return members
    return members.set_axis(members.index.where(members.notna().any(axis=1), ""))
