"""The score by which the rule ranks candidates. `verdict/rule.py` adds it up."""

from ksweep_steps.scores.base import Direction, Score

MERIT = Score("merit", Direction.HIGHER, decimals=2, headline=0)
