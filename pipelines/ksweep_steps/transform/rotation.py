"""Rotations of loadings: varimax, promax and oblimin."""

import numpy as np
lazy from scipy.optimize import minimize

from ksweep_steps.method import Effort
from ksweep_steps.space import Floats
from ksweep_steps.transform.loadings import signs

_MOST_TURNED_BY_PLANES = 10
"""The planes grow with the square of the factors."""
_MOST_SWEEPS = 200


def _unit_rows(loadings: Floats) -> Floats:
    """Kaiser's normalisation, which gives every variable the same say in a rotation."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    return loadings / np.where(lengths > 0, lengths, 1)


def _varimax_by_planes(rows: Floats, effort: Effort) -> Floats:
    settled_angle = 0.02 if effort is Effort.ROUGH else 1e-11
    rotation = np.eye(rows.shape[1])
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        # Turning one plane at a time by its best angle cannot stall at a symmetric start, as the SVD iteration does.
        for a, b in zip(*np.triu_indices(len(rotation), 1), strict=True):
            squares = (rows @ rotation[:, a] + 1j * (rows @ rotation[:, b])) ** 2
            pull = (squares**2).sum() - squares.sum() ** 2 / len(rows)
            angle = np.angle(pull) / 4 if abs(pull) > 1e-12 else 0.0
            rotation[:, [a, b]] @= np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
            largest = max(largest, abs(angle))
        if largest < settled_angle:
            break
    return rotation


def _varimax_by_svd(rows: Floats, effort: Effort) -> Floats:
    """The iteration of R's `varimax`."""
    rotation = np.eye(rows.shape[1])
    for _ in range(5 if effort is Effort.ROUGH else 2000):
        turned = rows @ rotation
        squares = turned * turned
        left, _, right = np.linalg.svd(rows.T @ (turned * (squares - squares.mean(axis=0))))
        before = rotation
        rotation = left @ right
        if np.abs(rotation - before).max() < 1e-10:
            break
    return rotation


def varimax(loadings: Floats, effort: Effort) -> Floats:
    """The orthogonal rotation of Kaiser (1958), with his row normalisation."""
    find = _varimax_by_planes if loadings.shape[1] <= _MOST_TURNED_BY_PLANES else _varimax_by_svd
    return find(_unit_rows(loadings), effort)


def _quartimin(loadings: Floats, axes: Floats) -> tuple[float, Floats]:
    """The criterion of direct oblimin (delta = 0) for these oblique axes, and its gradient along unit columns."""
    inverse = np.linalg.inv(axes)
    pattern = loadings @ inverse.T
    squares = pattern**2
    on_other_factors = squares.sum(axis=1, keepdims=True) - squares
    gradient = -(pattern.T @ (pattern * on_other_factors) @ inverse).T
    return float((squares * on_other_factors).sum() / 4), gradient - axes * (axes * gradient).sum(axis=0)


def oblimin(loadings: Floats, effort: Effort) -> Floats:
    """The oblique rotation of Jennrich and Sampson (1966), from the better of two starts: varimax and no rotation."""
    factors = loadings.shape[1]

    def criterion(flat: Floats) -> tuple[float, Floats]:
        axes = flat.reshape(factors, factors)
        lengths = np.linalg.norm(axes, axis=0)
        value, gradient = _quartimin(loadings, axes / lengths)
        return value, (gradient / lengths).ravel()

    starts = [varimax(loadings, effort)] if effort is Effort.ROUGH else [varimax(loadings, effort), np.eye(factors)]
    limits = {"tol": 1e-5, "options": {"maxiter": 20}} if effort is Effort.ROUGH else {"tol": 1e-14}
    fits = [minimize(criterion, start.ravel(), jac=True, method="L-BFGS-B", **limits) for start in starts]
    axes = min(fits, key=lambda fit: fit.fun).x.reshape(factors, factors)
    return np.linalg.inv(axes / np.linalg.norm(axes, axis=0)).T


def _promax(by_varimax: Floats) -> Floats:
    """The further, oblique rotation of Hendrickson and White (1964), with power 4, as R's `stats::promax`."""
    target = by_varimax * np.abs(by_varimax) ** 3
    oblique, *_ = np.linalg.lstsq(by_varimax, target)
    return oblique * np.sqrt(np.diag(np.linalg.inv(oblique.T @ oblique)))


def variances(loadings: Floats, rotation: Floats) -> Floats:
    """What each rotated axis accounts for, as in R's psych: its sum of squared loadings, unless they correlate."""
    pattern = loadings @ rotation
    between = np.linalg.inv(rotation.T @ rotation)
    return np.diag(between @ pattern.T @ pattern)


def rotate(loadings: Floats, method: str, effort: Effort = Effort.FULL) -> Floats:
    """The matrix that rotates these loadings, orders them by falling variance and fixes their signs."""
    rotation: Floats
    if method == "none":
        rotation = np.eye(loadings.shape[1])
    elif method == "oblimin":
        rotation = oblimin(loadings, effort)
    elif method == "oblimin_kaiser":
        rotation = oblimin(_unit_rows(loadings), effort)
    else:
        rotation = varimax(loadings, effort)
    if method == "promax":
        rotation = rotation @ _promax(loadings @ rotation)
    rotation = rotation[:, np.argsort(-variances(loadings, rotation), kind="stable")]
    return rotation * signs(loadings @ rotation)
