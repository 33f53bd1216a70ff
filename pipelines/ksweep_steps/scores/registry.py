"""Every declared score, in the order of results.json."""

from ksweep_steps.discovery import declared_in
from ksweep_steps.scores.base import Score

_DECLARED = declared_in(__package__, first=("scatter", "pairs", "borders", "of_fits", "truth"))
SCORES = {value.name: value for value in _DECLARED if isinstance(value, Score)}
