"""details.json: the rows, profiles and distributions that the report draws. A large table is sampled."""

from typing import Any

import numpy as np

from ksweep.result.plain import plain
from ksweep.result.schema import FORMAT
from ksweep.study.conclude import Conclusion
from ksweep_steps import threads
from ksweep_steps.candidate import Candidate, Pipeline
from ksweep_steps.describe import profiles, view
from ksweep_steps.distance import METRIC, recode
from ksweep_steps.evidence.stability import MOST_ROWS
from ksweep_steps.scores import agreement
from ksweep_steps.space import Floats, Ints, Space, sample_rows

_MOST_ROWS, _MOST_CELLS = 5000, 500_000
_MOST_CORRELATED = 100
_MOST_LISTED = 200


def _shown_rows(found: Conclusion, seed: int) -> Ints:
    """A seeded sample, with a few rows of any chosen cluster that it would miss."""
    width = len(found.candidates) + len(found.dataset.features.columns)
    rows = sample_rows(len(found.dataset.used), min(_MOST_ROWS, max(MOST_ROWS, _MOST_CELLS // width)), seed)
    clustering = found.chosen.entrants[0].clustering
    rare = np.flatnonzero(np.bincount(clustering.labels[rows], minlength=clustering.k + 1)[1:] < 5) + 1
    return np.unique(np.concatenate([rows, *(np.flatnonzero(clustering.labels == label)[:5] for label in rare)]))


def _cells(space: Space) -> dict[str, Any]:
    return {
        name: [None if np.isnan(x) else space.levels[name][int(x)] for x in column] if name in space.levels else column
        for name, column in zip(space.columns, space.values.T, strict=True)
    }


def _space(pipeline: Pipeline, rows: Ints, seen: view.View, seed: int) -> dict[str, Any]:
    space, ranking = pipeline.stages[-1].space, None
    if (overall := pipeline.overall()) is not None:
        ranking = {"score": overall[rows], "rank": profiles.ranks(overall)[rows]}
    return {
        "view": seen,
        "values": _cells(space.rows(rows)) if len(space.columns) <= 20 else None,
        "distributions": profiles.distributions(space, seed),
        "ranking": ranking,
    }


def _silhouettes(candidate: Candidate, space: Space, rows: Ints) -> Floats | None:
    """Exact where they were computed, and otherwise among the shown rows."""
    from ksweep_steps.kernels.pairs import summarise

    if candidate.scores.row_silhouettes is not None:
        return candidate.scores.row_silhouettes[rows]
    labels, distance = candidate.clustering.labels[rows], candidate.scores.distance
    present, own = np.unique(labels[labels > 0], return_inverse=True)
    if candidate.scores.interval is None or len(present) < 2:
        return None
    widths = np.full(len(rows), np.nan)
    widths[labels > 0] = summarise(recode(space.rows(rows[labels > 0]), distance), [own], METRIC[distance])[
        0
    ].silhouettes
    return widths


def build(found: Conclusion, seed: int) -> dict[str, Any]:
    dataset, rows = found.dataset, _shown_rows(found, seed)
    described = dataset.extras.take(
        [i for i, c in enumerate(dataset.extras.columns) if c in (*dataset.describe, dataset.truth)]
    )
    profiler = profiles.Profiler([dataset.features, described], seed)
    overall = profiles.distributions(dataset.features, seed) | profiles.distributions(described, seed)
    spaces = {pipeline.name: pipeline.stages[-1].space for pipeline in found.pipelines}
    views = {name: view.of(space.rows(rows)) for name, space in spaces.items()}
    chosen = found.chosen.entrants[0].clustering.labels

    def candidate(item: Candidate) -> dict[str, Any]:
        clustering, widths = item.clustering, _silhouettes(item, spaces[item.pipeline], rows)
        labels, finalist = clustering.labels[rows], item in found.finalists
        tree = found.trees.get((item.pipeline, item.method))
        with np.errstate(all="ignore"):
            numeric = profiler.numbers(clustering)
            return {
                "labels": labels,
                "silhouettes": None if widths is None else widths.round(4),
                "centres": views[item.pipeline].centres(labels, item.k),
                "typical": view.typical(spaces[item.pipeline].rows(rows), labels, item.k),
                "numeric": numeric,
                "contrasts": {
                    name: profiles.contrast(own, overall[name]) for name, own in numeric.items() if name in overall
                },
                "leaves": tree and clustering.labels[tree.facts["leaf_rows"]],
                "categorical": profiler.categories(clustering),
                "stability": item.stability and item.stability.of_rows(len(chosen))[rows].round(3),
                "memberships": clustering.memberships[rows].astype(float).round(4)
                if finalist and clustering.memberships is not None
                else None,
                "against_chosen": {
                    "table": agreement.cross_table(chosen, clustering.labels),
                    "moved_count": (moved := agreement.moved(chosen, clustering.labels)).sum(),
                    "moved": np.flatnonzero(moved[rows]),
                }
                if finalist
                else None,
            }

    numeric = dataset.features.take(dataset.features.numeric[:_MOST_CORRELATED])
    per_candidate = threads.spread(candidate, found.candidates, len(chosen) > 20_000)
    return plain(
        {
            "format": FORMAT,
            "dataset": {
                "id_name": dataset.id_name,
                "has_ids": dataset.ids is not None,
                "describe": dataset.describe,
                "truth": dataset.truth,
                "columns": dataset.columns,
                "decisions": dataset.decisions,
                "left_out": [
                    {"reason": item.reason, "count": len(item.rows), "ids": dataset.ids_of(item.rows[:_MOST_LISTED])}
                    for item in dataset.left_out
                ],
            },
            "rows": {
                "sampled": len(rows) < len(chosen),
                "quantiles_sampled": len(chosen) > profiles.QUANTILE_ROWS,
                "positions": dataset.used[rows],
                "ids": dataset.ids_of(dataset.used[rows]),
                "columns": _cells(dataset.features.rows(rows)) | _cells(described.rows(rows)),
            },
            "distributions": overall,
            "leaf_ids": [dataset.ids_of(dataset.used[tree.facts["leaf_rows"]]) for tree in found.trees.values()],
            "correlation": {"columns": numeric.columns, "matrix": profiles.correlation(numeric)},
            "spaces": {item.name: _space(item, rows, views[item.name], seed) for item in found.pipelines},
            "candidates": dict(zip((item.name for item in found.candidates), per_candidate, strict=True)),
        }
    )
