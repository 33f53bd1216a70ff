"""What the clusters are called: by the spec's rule, or else by what sets each apart."""

from collections import Counter
from typing import Any

from ksweep.result.files import ResultFiles
from ksweep.texts import tell
from ksweep_steps.names import find_columns

_MARKED = 0.4
"""A mean this many standard deviations from the overall mean is worth a word."""
_COMMON, _RAISED = 0.6, 0.15


def ruled_by(stored: ResultFiles, candidate: dict[str, Any]) -> str | None:
    """The column that orders the names, if `report.names` applies to this candidate."""
    rule, columns = stored.options.names, list(stored.old_details["candidates"][candidate["name"]]["numeric"])
    if not rule or len(rule.labels) != candidate["k"]:
        return None
    return columns[find_columns([rule.by], columns, ("report", "names", "by"))[0]]


def _traits(stored: ResultFiles, candidate: dict[str, Any], j: int) -> list[str]:
    """Of the clustered columns, the most marked first."""
    own, language = stored.old_details["candidates"][candidate["name"]], stored.options.language
    found: list[tuple[float, str, dict[str, str]]] = []
    for column in stored.old_results["dataset"]["features"]:
        if column in own["contrasts"] and abs(z := own["contrasts"][column][j] or 0) >= _MARKED:
            found.append((abs(z), "trait_high" if z > 0 else "trait_low", {"column": column}))
        if profile := own["categorical"].get(column):
            for level, count, total in zip(profile["levels"], profile["counts"][j], profile["overall"], strict=True):
                share = count / candidate["sizes"][j]
                if share >= _COMMON and (lift := share - total / stored.old_results["dataset"]["rows_used"]) >= _RAISED:
                    found.append((3 * lift, "trait_level", {"column": column, "level": level}))
    return [tell(code, args, language) for _, code, args in sorted(found, key=lambda trait: -trait[0])[:3]]


def cluster_names(stored: ResultFiles, candidate: str | None = None) -> list[str]:
    """Distinct names for clusters 1..k of a candidate, by default the chosen one."""
    item, language = stored.old_candidate(candidate), stored.options.language
    if item["k"] and (by := ruled_by(stored, item)) and stored.options.names:
        means = stored.old_details["candidates"][item["name"]]["numeric"][by]["mean"]
        rising = sorted(range(item["k"]), key=lambda j: (means[j] is None, means[j] or 0))
        names = [stored.options.names.labels[rising.index(j)] for j in range(item["k"])]
    else:
        traits = [_traits(stored, item, j) or [tell("trait_none", {}, language)] for j in range(item["k"])]
        shared = Counter(frozenset(own[:2]) for own in traits)
        names = [tell("comma", {}, language).join(own if shared[frozenset(own[:2])] > 1 else own[:2]) for own in traits]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} #{j}" for j, name in enumerate(names, 1)]
