"""The one rule that recommends a candidate, and its reasons."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ksweep_steps.candidate import Candidate
from ksweep_steps.evidence import structure
from ksweep_steps.message import Message, say
from ksweep_steps.scores import borders
from ksweep_steps.scores.agreement import adjusted_rand, cross_table
from ksweep_steps.scores.scoring import Scores

LEAST_COVERAGE = 0.75
STABLE = 0.75
_FINALISTS = 6
_SAME, _CLOSE = 0.9, 0.02


@dataclass(frozen=True, eq=False)
class Contest:
    """The best of each pipeline, the winner first."""

    entrants: list[Candidate]
    reasons: list[Message]


def sound(candidate: Candidate) -> bool:
    divided = _real(candidate) >= 2 and candidate.scores.merit is not None
    return divided and borders.coverage(candidate.clustering) >= LEAST_COVERAGE


def _mean(scores: Iterable[Scores], of: Callable[[Scores], float | None]) -> float:
    values = [value for item in scores if (value := of(item)) is not None]
    return round(float(np.mean(values)), 10) if values else -1.0  # rounded, so that rounding error breaks no tie


def _separation(scores: Iterable[Scores]) -> float:
    return max(_mean(scores, lambda item: item.get("separation")), 0)


def _silhouette(scores: Iterable[Scores]) -> float:
    return _mean(scores, lambda item: item.merit)


def _real(candidate: Candidate) -> int:
    return int(borders.real_clusters(candidate.clustering).sum())


def _ranked(candidates: Iterable[Candidate], judged: Callable[[Candidate], list[Scores]]) -> list[Candidate]:
    """The rule. The sound candidate with the highest silhouette leads, and the spec's order breaks ties.

    The one with the thinnest borders takes its place if it finds more clusters, or if the leader slices a cloud.
    """
    ranked = sorted(candidates, key=lambda c: (c.algorithm.fitted, sound(c), _silhouette(judged(c))), reverse=True)
    leader = ranked[0]
    peers = [item for item in ranked if item is leader or (sound(item) and item.algorithm.fitted)]
    thinnest = max(peers, key=lambda item: _separation(judged(item)))
    if _real(thinnest) > _real(leader) or any(ratio and ratio >= 1 for ratio in leader.scores.borders):
        ranked.insert(0, ranked.pop(ranked.index(thinnest)))
    return ranked


def _own(candidate: Candidate) -> list[Scores]:
    return candidate.by_distance or [candidate.scores]


def _quoted(candidate: Candidate) -> float:
    return _mean(_own(candidate), lambda item: item.get("silhouette"))


def _everywhere(candidate: Candidate) -> list[Scores]:
    """Two pipelines with the same steps share their scores, and count once."""
    return list({id(scores): scores for scores in candidate.elsewhere.values()}.values())


def leaders(
    candidates: Sequence[Candidate], by: Callable[[Candidate], object] = lambda c: c.pipeline
) -> list[Candidate]:
    """The best of each pipeline in its own space, in the spec's order."""
    groups: dict[object, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(by(candidate), []).append(candidate)
    return [_ranked(group, _own)[0] for group in groups.values()]


def standings(entrants: Sequence[Candidate]) -> list[Candidate]:
    """By the same rule, on their means over the spaces in which they have been scored."""
    return _ranked(entrants, _everywhere)


def shortlist(candidates: Sequence[Candidate], fitting: Sequence[Candidate]) -> list[Candidate]:
    """Each pipeline's best, free and within `choose`; given labels; and other algorithms' best while there is room."""
    finalists = dict.fromkeys([*leaders(fitting), *leaders(candidates)])
    for candidate in _ranked(leaders(fitting, lambda c: (c.pipeline, c.method)), _own):
        if not candidate.algorithm.fitted or (len(finalists) < _FINALISTS and sound(candidate)):
            finalists[candidate] = None
    return [candidate for candidate in candidates if candidate in finalists]


def agreement(a: Candidate, b: Candidate) -> float:
    return adjusted_rand(cross_table(a.clustering.labels, b.clustering.labels))


def _within_pipeline(winner: Candidate, rivals: Sequence[Candidate]) -> Iterable[Message]:
    if not sound(winner):
        yield say("why_unsound", name=winner.name)
        return
    others = [item for item in _ranked(rivals, _own) if item is not winner and sound(item)]
    silhouette = _quoted(winner)
    if winner.by_distance:
        yield say("why_distances", distances=[scores.distance for scores in winner.by_distance])
    if not others:
        yield say("why_only", pipeline=winner.pipeline, silhouette=silhouette)
        return
    thin = sum(ratio is not None and ratio < borders.THIN for ratio in winner.scores.borders)
    if _silhouette(_own(winner)) < _silhouette(_own(top := max(others, key=lambda item: _silhouette(_own(item))))):
        args = {"k": winner.k, "thin": thin, "silhouette": silhouette, "other_silhouette": _quoted(top)}
        yield say("why_borders", pipeline=winner.pipeline, other=top.name, **args)
        return
    yield say("why_silhouette", pipeline=winner.pipeline, k=winner.k, silhouette=silhouette)
    close = (item for item in others if _silhouette(_own(winner)) - _silhouette(_own(item)) < _CLOSE)
    if rival := next((item for item in close if agreement(winner, item) < _SAME), None):
        yield say("why_close", other=rival.name, silhouette=_quoted(rival))


def _between_pipelines(winner: Candidate, others: Sequence[Candidate]) -> Iterable[Message]:
    mine, theirs = _silhouette(_everywhere(winner)), _silhouette(_everywhere(others[0]))
    if mine < theirs:
        yield say("why_borders_everywhere", other=others[0].name)
    elif agreement(winner, others[0]) < 1:
        code = "why_everywhere" if mine - theirs >= _CLOSE else "why_too_close"
        yield say(code, silhouette=mine, other=others[0].name, other_silhouette=theirs)
    indices = {other: agreement(winner, other) for other in others}
    if same := [other.name for other, index in indices.items() if index >= _SAME]:
        yield say("why_same", others=same, index=min(index for index in indices.values() if index >= _SAME))
    if different := [other for other, index in indices.items() if index < _SAME]:
        yield say("why_different", other=different[0].name, index=indices[different[0]])
    for space, scores in winner.elsewhere.items():
        ahead = [other for other in different if _silhouette([other.elsewhere[space]]) > _silhouette([scores]) + _CLOSE]
        if ahead:
            yield say("why_depends", space=space, other=ahead[0].name)
            break


def contest(candidates: Sequence[Candidate]) -> Contest:
    """The leaders must have been scored in every space."""
    winner, *others = entrants = standings(leaders(candidates))
    reasons = list(_within_pipeline(winner, [item for item in candidates if item.pipeline == winner.pipeline]))
    if others := [other for other in others if sound(other)]:
        reasons += _between_pipelines(winner, others)
    if winner.stability and np.isfinite(jaccard := winner.stability.jaccard).any():
        code = "why_stable" if np.nanmin(jaccard) >= STABLE else "why_unstable"
        reasons.append(say(code, low=np.nanmin(jaccard), high=np.nanmax(jaccard), resamples=winner.stability.resamples))
    return Contest(entrants, reasons)


def has_structure(tests: dict[str, structure.NullTest], best: Candidate) -> tuple[bool | None, Message]:
    if not tests:
        return None, say("why_untested")
    pipeline = min(tests, key=lambda name: (tests[name].p, name != best.pipeline))
    if (p := tests[pipeline].p) > structure.LEVEL:
        return False, say("why_continuum", p=p)
    if best.pipeline in tests and tests[best.pipeline].p <= structure.LEVEL:
        return True, say("why_structure", p=tests[best.pipeline].p)
    return True, say("why_structure_elsewhere", p=p, pipeline=pipeline)
