"""Columns seen as cuts of correlated normal variables: the order of categories, and the factors behind them."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.special import ndtri

from ksweep_steps.space import Floats, Ints, Space

_SERIES_TERMS = 40
_HALVINGS = 14
_MOST_PAIRWISE_COLUMNS = 300
_HARDLY_TIED = 0.98
"""Above this correlation between a column and its latent variable, ties are too few to matter."""
_ORDERING_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class _Cut:
    """A column as a step function of a standard normal variable."""

    thresholds: Floats
    levels: Floats
    """The variable's mean between each two thresholds."""
    scores: Floats
    """Each row's level, standardised."""
    fidelity: float
    """The correlation of the scores with the variable. It is 1 for a constant column."""

    @classmethod
    def of(cls, column: Floats) -> _Cut:
        _, positions, counts = np.unique(column, return_inverse=True, return_counts=True)
        thresholds = ndtri(counts.cumsum()[:-1] / len(column))
        levels = -np.diff(_density(thresholds), prepend=0, append=0) * len(column) / counts
        deviation = float(levels[positions].std()) or 1.0
        return cls(thresholds, levels, scores=levels[positions] / deviation, fidelity=deviation)

    def series(self) -> Floats:
        """The scores' coefficients on the normalised Hermite polynomials of degree 1, 2 and so on."""
        hermite = [np.ones_like(self.thresholds), self.thresholds]
        for degree in range(2, _SERIES_TERMS):
            hermite.append((self.thresholds * hermite[-1] - np.sqrt(degree - 1) * hermite[-2]) / np.sqrt(degree))
        jumps = np.diff(self.levels) * _density(self.thresholds) / self.fidelity
        return np.array(hermite) @ jumps / np.sqrt(np.arange(1, _SERIES_TERMS + 1))


def _density(z: Floats) -> Floats:
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def _indicators(column: Floats) -> Floats:
    """A centred column for each category, scaled so that a combination of unit length has variance 1 at most."""
    is_level = column[:, None] == np.unique(column)
    shares = is_level.mean(axis=0)
    return (is_level - shares) / np.sqrt(shares)


def category_orders(space: Space) -> dict[int, Ints]:
    """For each categorical column, its codes in the order that correlates best with the other columns.

    Categories such as low, middle and high arrive in alphabetical order. This is optimal scaling (Gifi 1990).
    """
    if not space.levels:
        return {}
    columns = space.values.T
    bases = {i: _indicators(columns[i]) for i, name in enumerate(space.columns) if name in space.levels}
    scaled = [bases[i] if i in bases else _Cut.of(column).scores[:, None] for i, column in enumerate(columns)]
    for _ in range(_ORDERING_ROUNDS):
        together = np.hstack(scaled)
        sources = np.repeat(np.arange(len(scaled)), [part.shape[1] for part in scaled])
        for i, basis in bases.items():
            with_others = (basis.T @ together)[:, sources != i]
            _, vectors = np.linalg.eigh(with_others @ with_others.T)
            scaled[i] = basis @ vectors[:, -1:]
    orders: dict[int, Ints] = {}
    for i in bases:
        codes, first_rows = np.unique(columns[i], return_index=True)
        orders[i] = codes[np.argsort(scaled[i][first_rows, 0], kind="stable")].astype(np.intp)
    return orders


def _polychoric(cuts: list[_Cut], observed: Floats) -> Floats:
    """The latent correlations that give the `observed` ones of the scores.

    By Mehler's formula the observed correlation is a power series in the latent one. It rises, so halving inverts it.
    """
    series = np.array([cut.series() for cut in cuts])
    terms = [np.outer(coefficients, coefficients) for coefficients in series.T]
    latent = np.zeros_like(observed)
    for halving in range(1, _HALVINGS + 1):
        implied = np.zeros_like(observed)
        for term in reversed(terms):
            implied = (implied + term) * latent
        latent += np.sign(observed - implied) / 2**halving
    np.fill_diagonal(latent, 1)
    return latent


@dataclass(frozen=True, eq=False)
class Factors:
    """Standard normal variables as common factors plus a part of their own."""

    loadings: Floats
    """Factors by columns."""
    own: Floats
    """Each column's deviation apart from the factors."""

    def draw(self, rows: int, random: np.random.Generator) -> Floats:
        common = random.normal(size=(rows, len(self.loadings))) @ self.loadings
        values = random.standard_normal(common.shape)
        values *= self.own
        values += common
        return values


def _above_noise(eigenvalues: Floats, rows: int, columns: int) -> tuple[int, float]:
    """How many eigenvalues stand out from those after them, and what sampling alone has added to each of these.

    Noise spreads eigenvalues up to the edge of Marchenko and Pastur (1967). Null tables that took this spread for
    real would add their own to it, and look unlike a table with many columns for its rows.
    """
    most = min(rows - 1, columns) - 1
    for count in range(most + 1):
        free_rows = rows - 1 - count
        free_columns = columns - count
        noise = eigenvalues[count:].sum() / (free_rows * free_columns)
        if eigenvalues[count] <= noise * (np.sqrt(free_rows) + np.sqrt(free_columns)) ** 2:
            break
    return count, float(noise * free_columns)


def factors(values: Floats) -> Factors:
    """The latent variables behind these columns. Ties do not weaken their correlations."""
    rows, columns = values.shape
    cuts = [_Cut.of(column) for column in values.T]
    scores = np.column_stack([cut.scores for cut in cuts]) / np.sqrt(rows)
    fidelities = np.array([cut.fidelity for cut in cuts])
    count, sampling_bias = _above_noise(np.linalg.svd(scores, compute_uv=False) ** 2, rows, columns)
    inflation = np.mean(fidelities**-2)
    if fidelities.min() < _HARDLY_TIED and columns <= _MOST_PAIRWISE_COLUMNS:
        eigenvalues, vectors = np.linalg.eigh(_polychoric(cuts, scores.T @ scores))
        eigenvalues = eigenvalues[::-1][:count]
        axes = vectors.T[::-1][:count]
    else:  # the series' first term alone, which needs no matrix of all pairs
        _, deviations, axes = np.linalg.svd(scores / fidelities, full_matrices=False)
        eigenvalues = deviations[:count] ** 2 - (inflation - 1)
        axes = axes[:count]

    left_over = max(columns - eigenvalues.sum(), 0) / (columns - count)
    variances = np.maximum(eigenvalues - left_over - sampling_bias * inflation, 0)
    # Correlations that were estimated pair by pair can add up to too much. The weakest factors give way.
    variances = np.diff(np.minimum(variances.cumsum(), columns), prepend=0)
    loadings = axes * np.sqrt(variances)[:, None]
    communalities = (loadings**2).sum(axis=0)
    return Factors(loadings / np.sqrt(np.maximum(communalities, 1)), own=np.sqrt(np.maximum(1 - communalities, 0)))
