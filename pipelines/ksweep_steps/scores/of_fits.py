"""Scores without a function. An algorithm gives its own in `Partition.scores`, and `verdict/rule.py` adds up merit."""

from ksweep_steps.scores.base import Direction, Score

SEMIPARTIAL_R2 = Score("semipartial_r2", Direction.NEITHER, decimals=4)
PSEUDO_T2 = Score("pseudo_t2", Direction.NEITHER)
BIC = Score("bic", Direction.LOWER)
MEDOID_DISTANCE = Score("medoid_distance", Direction.LOWER)
FUZZY_OBJECTIVE = Score("fuzzy_objective", Direction.NEITHER)
PARTITION_COEFFICIENT = Score("partition_coefficient", Direction.NEITHER)


MERIT = Score("merit", Direction.HIGHER, decimals=2, headline=0)
