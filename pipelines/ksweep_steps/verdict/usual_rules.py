"""What each well-known rule takes k to be."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ksweep_steps.evidence.choice_of_k import Simulated
from ksweep_steps.message import Message, say
from ksweep_steps.scores.registry import SCORES
from ksweep_steps.verdict.thresholds import STRONG_PREDICTION

Curve = Mapping[int, float]
"""A score by k."""

_BY_BEST_SCORE = ("silhouette", "calinski_harabasz", "davies_bouldin", "ccc", "bic")
_LEAST_BEND = 0.1
_LEAST_CORNER = 1.5


@dataclass(frozen=True)
class Pick:
    rule: str
    k: int | None
    note: Message | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class ChoiceOfK:
    pipeline: str
    method: str
    picks: list[Pick]
    gap: list[Simulated]
    prediction_strength: list[Simulated]


def _elbow(r2: Curve) -> Pick:
    """The k at which R² stands farthest above the straight line between the curve's ends."""
    curve = {1: 0.0, **r2} if 2 in r2 else r2
    ks = sorted(curve)
    if len(ks) < 3:
        return Pick("elbow", None, say("pick_few_k"))
    values = np.array([curve[k] for k in ks])
    bend = values - np.interp(ks, [ks[0], ks[-1]], values[[0, -1]])
    at = int(bend.argmax())
    # A smooth curve bows too, so an elbow must also be a corner: the gain before it well above the gain after.
    gains = np.diff(values) / np.diff(ks)
    if bend[at] <= _LEAST_BEND * (values[-1] - values[0]) or gains[at - 1] < _LEAST_CORNER * gains[at]:
        return Pick("elbow", None, say("pick_no_elbow"))
    return Pick("elbow", ks[at])


def _best_score(name: str, curve: Curve) -> Pick:
    if len(curve) < 2:
        return Pick(name, None, say("pick_needs_gmm" if name == "bic" else "pick_few_k"))
    best = max(sorted(curve), key=lambda k: SCORES[name].direction * curve[k])
    return Pick(name, best, say("pick_at_edge") if best == max(curve) else None)


def _gap(gaps: list[Simulated]) -> Pick:
    """The first k whose gap is within one standard error of the next k's."""
    enough = (this.k for this, following in pairwise(gaps) if this.value >= following.value - following.se)
    last = gaps[-1].k
    k = next(enough, last)
    return Pick("gap", k, say("pick_at_edge") if k == last else None)


def picks(curves: Mapping[str, Curve], gaps: list[Simulated], strengths: list[Simulated]) -> list[Pick]:
    """`curves` holds each score by k, for one pipeline and algorithm."""
    by_rule = [_elbow(curves.get("r2", {}))]
    by_rule += [_best_score(name, curves.get(name, {})) for name in _BY_BEST_SCORE]
    if len(gaps) > 1:
        by_rule.append(_gap(gaps))
    if len(strengths) > 1:
        strong = [point.k for point in strengths if point.value >= STRONG_PREDICTION]
        by_rule.append(Pick("prediction_strength", max(strong)))
    return by_rule
