"""The variables by which a sentence describes a function of them."""

from collections.abc import Mapping

_MOST = 3
_SHARE_OF_STRONGEST = 0.5


def most_telling(correlations: Mapping[str, float]) -> list[str]:
    """The strongest first, and none that is much weaker than it."""
    ranked = sorted(correlations, key=lambda name: -abs(correlations[name]))[:_MOST]
    least = _SHARE_OF_STRONGEST * abs(correlations[ranked[0]])
    return [name for name in ranked if abs(correlations[name]) >= least]
