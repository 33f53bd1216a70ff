"""What a careful reviewer would point out. Each text names the change to the spec that mends it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ksweep_steps.candidate import Candidate, Pipeline
from ksweep_steps.scores import borders
from ksweep_steps.space import Floats, Ints, Space, sample_rows
from ksweep_steps.transform.base import Reduction
from ksweep_steps.transform.loadings import correlations
from ksweep_steps.verdict import rule as verdict

_OPPOSED = -0.5
_LOW_KMO = 0.6
_REDUNDANT, _REDUNDANT_WITHIN = 0.98, 0.95
_MOST_PAIRS = 5


@dataclass(frozen=True)
class Finding:
    code: str
    pipeline: str | None
    args: dict[str, Any]


def _finding(code: str, pipeline: str | None, **args: Any) -> Finding:
    return Finding(code, pipeline, args | {"pipeline": pipeline} if pipeline else args)


def weighed_space(pipeline: Pipeline) -> Space:
    """The last space whose columns are still the user's own: what enters the first reduction, or the final space."""
    first = next((i for i, step in enumerate(pipeline.steps) if isinstance(step, Reduction)), len(pipeline.steps))
    space = pipeline.stages[first].space
    return space.take(space.numeric)


def variance_shares(space: Space) -> Floats:
    variances = space.values.var(axis=0)
    return variances / (variances.sum() or 1)


def _constant(space: Space) -> list[str]:
    return [name for name, span in zip(space.columns, np.ptp(space.values, axis=0), strict=True) if not span]


def _of_pipeline(pipeline: Pipeline, candidates: Sequence[Candidate]) -> Iterator[Finding]:
    space = weighed_space(pipeline)
    shares = variance_shares(space)
    rescaled = any(step.kind == "factor" or getattr(step, "distance", "") == "gower" for step in pipeline.steps)
    rescaled |= all(candidate.algorithm.metric == "gower" for candidate in candidates)
    if (d := np.count_nonzero(shares)) > 1 and not rescaled and shares.max() > min(0.9, max(0.5, 2 / d)):
        yield _finding("dominant_column", pipeline.name, column=space.columns[shares.argmax()], share=shares.max())
    if constant := [name for name in _constant(space) if name not in pipeline.stages[0].space.columns]:
        yield _finding("constant_column", pipeline.name, columns=constant)
    for stage in pipeline.stages:
        facts = stage.facts if isinstance(stage.facts, dict) else asdict(stage.facts)
        if (kmo := facts.get("kmo")) is not None and kmo < _LOW_KMO and len(facts["variables"]) > 2:
            weakest = facts["variables"][np.nan_to_num(np.array(facts["kmo_per_variable"], float)).argmin()]
            yield _finding("low_kmo", pipeline.name, kmo=kmo, column=weakest)
        for index in facts.get("indices", []):
            correlation = np.nan_to_num(np.array(index["correlation"], float))
            if correlation.min() < _OPPOSED:
                pair = sorted(divmod(int(correlation.argmin()), len(correlation)), key=lambda i: correlation[i].sum())
                odd, other = (index["columns"][i] for i in pair)
                args = {"index": index["name"], "column": odd, "other": other, "correlation": correlation.min()}
                yield _finding("opposed_indicators", pipeline.name, **args)


def _redundant(features: Space, chosen: Candidate) -> Iterator[Finding]:
    """Far-apart clusters make unrelated columns correlate, so a pair must also move together within clusters."""
    rows = sample_rows(len(features), 5000, 0)
    space, labels = features.rows(rows).take(features.numeric), chosen.clustering.labels[rows]
    if len(space) < 10 or not 1 < len(space.columns) <= 2000:
        return
    within = space.values.copy()
    for label in np.unique(labels):
        within[labels == label] -= within[labels == label].mean(axis=0)
    overall = correlations(space.values)
    tied = (np.abs(overall) >= _REDUNDANT) & (np.abs(correlations(within)) >= _REDUNDANT_WITHIN)
    repeats = np.flatnonzero(np.triu(tied, 1).any(axis=0))
    for j in repeats[:_MOST_PAIRS]:
        i = tied[:, j].argmax()
        yield _finding(
            "redundant_columns", None, column=space.columns[j], other=space.columns[i], correlation=overall[i, j]
        )


def _outliers(
    candidates: Sequence[Candidate], shown: Sequence[Candidate], ids: Callable[[Ints], list[str]]
) -> Iterator[Finding]:
    """In a candidate that the user is shown, or in one whose high silhouette might tempt them."""
    top = max(candidates, key=lambda item: item.scores.get("silhouette") or 0)
    tempting = [top] if (top.scores.get("silhouette") or 0) > 0.5 and not verdict.sound(top) else []
    for candidate in [*(item for item in shown if item in candidates), *tempting]:
        tiny = np.flatnonzero(~borders.real_clusters(candidate.clustering)) + 1
        if len(tiny) and candidate.algorithm.fitted:
            rows = np.flatnonzero(np.isin(candidate.clustering.labels, tiny))
            yield _finding(
                "outlier_cluster", candidate.pipeline, name=candidate.name, count=len(rows), rows=ids(rows[:5])
            )
            return


def _of_density(candidate: Candidate) -> Iterator[Finding]:
    clustering = candidate.clustering
    if (share := clustering.noise / len(clustering.labels)) > 1 - verdict.LEAST_COVERAGE:
        yield _finding("much_noise", candidate.pipeline, name=candidate.name, share=share)
    if clustering.k and (copied := int((2 * clustering.facts["distinct_rows"] <= clustering.sizes).sum())):
        yield _finding("duplicate_rows", candidate.pipeline, name=candidate.name, count=copied, k=clustering.k)


def find(
    pipelines: Sequence[Pipeline],
    candidates: Sequence[Candidate],
    best: Candidate,
    chosen: Candidate,
    auto: bool,
    ids: Callable[[Ints], list[str]],
) -> list[Finding]:
    """`ids` names rows by position. Under `auto` the user asked for no algorithm, so its failures are not findings."""
    features, shown = pipelines[0].stages[0].space, list(dict.fromkeys([chosen, best]))
    found = [_finding("constant_column", None, columns=constant)] if (constant := _constant(features)) else []
    for pipeline in pipelines:
        if own := [candidate for candidate in candidates if candidate.pipeline == pipeline.name]:
            found += [*_of_pipeline(pipeline, own), *_outliers(own, shown, ids)]
            dense = [item for item in own if "distinct_rows" in item.clustering.facts and (item in shown or not auto)]
            found += {finding.code: finding for item in dense[::-1] for finding in _of_density(item)}.values()
    found += _redundant(features, chosen)
    if chosen.stability and len(weak := np.flatnonzero(chosen.stability.jaccard < verdict.STABLE)):
        args = {"name": chosen.name, "clusters": (weak + 1).tolist(), "low": chosen.stability.jaccard[weak].min()}
        found.append(_finding("unstable_cluster", chosen.pipeline, **args))
    tried = [
        item.k for item in candidates if (item.pipeline, item.method) == (best.pipeline, best.method) and item.k > 1
    ]
    if len(tried) > 1 and best.k == max(tried):
        found.append(_finding("k_at_edge", best.pipeline, k=best.k, wider=2 * best.k))
    return found
