"""Polychoric correlations by Olsson's (1979) two steps, as R's `psych::polychoric` gives them with `correct = 0`."""

import numpy as np
lazy from scipy.special import ndtr, ndtri

from ksweep_steps.errors import StudyError
from ksweep_steps.message import say
from ksweep_steps.names import listing
from ksweep_steps.space import Floats, Space

_MOST_ANSWERS = 11
_FAR = 8
"""It stands for an infinite threshold."""
_LARGEST = 0.999
_NODES = 32
_MOST_ROUNDS = 100
_LEAST_EIGENVALUE = 1e-6
_LEAST_SHARE = 1e-12


def _in_cells(at_corners: Floats) -> Floats:
    return np.diff(np.diff(at_corners, axis=1), axis=2)


def _density(down: Floats, across: Floats, r: Floats) -> Floats:
    """Of the bivariate normal. It is also the slope of that distribution's function in r."""
    return np.exp((2 * r * down * across - down**2 - across**2) / (2 * (1 - r**2))) / (2 * np.pi * np.sqrt(1 - r**2))


def _distribution(down: Floats, across: Floats, r: Floats) -> Floats:
    """Its value at r = 0, plus the integral of its slope. That is taken over the arcsine of r, where it is smooth."""
    total = ndtr(down) * ndtr(across)
    for node, weight in zip(*np.polynomial.legendre.leggauss(_NODES), strict=True):
        angle = np.arcsin(r) * (node + 1) / 2
        total = total + weight * np.arcsin(r) / 2 * np.cos(angle) * _density(down, across, np.sin(angle))
    return total


def _likeliest(tables: Floats, down: Floats, across: Floats) -> Floats:
    """For every pair at once, by Fisher's scoring. `tables` hold shares."""
    r = np.zeros((len(tables), 1, 1))
    for _ in range(_MOST_ROUNDS):
        expected = np.maximum(_in_cells(_distribution(down, across, r)), _LEAST_SHARE)
        slopes = _in_cells(_density(down, across, r))
        step = (tables * slopes / expected).sum(axis=(1, 2)) / (slopes**2 / expected).sum(axis=(1, 2))
        before = r
        # A step may go only halfway to 1 or -1, where the likelihood is flat.
        r = np.clip(r + step[:, None, None], (r - _LARGEST) / 2, (r + _LARGEST) / 2)
        if np.abs(r - before).max() < 1e-8:
            break
    return r.ravel()


def _positive_definite(correlation: Floats) -> Floats:
    """Correlations that were each estimated alone need not fit together."""
    values, vectors = np.linalg.eigh(correlation)
    mended = vectors * values.clip(_LEAST_EIGENVALUE) @ vectors.T
    return mended / np.sqrt(np.outer(np.diag(mended), np.diag(mended)))


def polychoric(space: Space) -> Floats:
    """The correlations of the normal variables that would give these ratings if each were cut into intervals."""
    answers = [np.unique(column, return_inverse=True)[1] for column in space.values.T]
    unfit = [name for name, own in zip(space.columns, answers, strict=True) if not 0 < own.max() < _MOST_ANSWERS]
    if unfit:
        raise StudyError(say("error_not_ratings", names=listing(unfit), most=_MOST_ANSWERS)).under("correlations")
    correlation = np.eye(len(answers))
    first, second = np.triu_indices(len(answers), 1)
    if not len(first):
        return correlation
    count = int(max(own.max() for own in answers)) + 1
    at_most = np.array([np.bincount(own, minlength=count) for own in answers]).cumsum(axis=1) / len(space)
    thresholds = ndtri(np.pad(at_most, ((0, 0), (1, 0)))).clip(-_FAR, _FAR)
    tables = [
        np.bincount(answers[a] * count + answers[b], minlength=count**2) for a, b in zip(first, second, strict=True)
    ]
    shares = np.reshape(tables, (-1, count, count)) / len(space)
    r = _likeliest(shares, thresholds[first, :, None], thresholds[second, None, :])
    correlation[first, second] = correlation[second, first] = r
    return _positive_definite(correlation)
