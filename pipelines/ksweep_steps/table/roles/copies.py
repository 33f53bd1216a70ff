"""Columns that say nothing which another does not."""

import numpy as np

from ksweep_steps.space import Floats, evenly_spaced
from ksweep_steps.table.roles.keys import FEWEST_FOR_PATTERN

_SAME_DIRECTION = 1 - 1e-8
_BLOCK = 500
_SCREENED_ROWS = 500


def _direction(values: Floats) -> Floats:
    """A unit vector that any rescaling of the values shares. The product of two is their correlation."""
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(values))
    centred = np.where(known, values - values[known].mean(), 0)
    return centred / (np.linalg.norm(centred) or 1)


def copies(columns: dict[str, Floats]) -> dict[str, str]:
    """Each column that is an earlier one rescaled, or its logarithm, with that earlier one."""
    names = list(columns)
    values = list(columns.values())
    if len(names) < 2 or len(values[0]) < FEWEST_FOR_PATTERN:
        return {}
    # Pairs are screened on a sample of the rows, a block of columns at a time, and then checked on all rows.
    sample = evenly_spaced(len(values[0]), _SCREENED_ROWS)
    originals: dict[str, str] = {}
    with np.errstate(all="ignore"):
        plain = np.array([_direction(column[sample]) for column in values])
        for change in (np.asarray, np.log, np.log1p):
            changed = np.array([_direction(change(column[sample])) for column in values])
            for start in range(0, len(names), _BLOCK):
                correlations = plain[start : start + _BLOCK] @ changed.T
                for offset, original in np.argwhere(np.abs(correlations) > _SAME_DIRECTION):
                    copy = start + offset
                    if original >= copy or names[copy] in originals:
                        continue
                    if abs(_direction(values[copy]) @ _direction(change(values[original]))) > _SAME_DIRECTION:
                        originals[names[copy]] = names[original]
    return originals


def is_ranking_of(places: Floats, values: Floats) -> bool:
    """Whether the values only rise, or only fall, from the first place to the last."""
    known = np.isfinite(places) & np.isfinite(values)
    steps = np.diff(values[known][np.argsort(places[known], kind="stable")])
    is_varied = np.count_nonzero(steps) >= max(FEWEST_FOR_PATTERN, len(steps) / 2)
    return bool(is_varied and ((steps >= 0).all() or (steps <= 0).all()))
