"""What PCA and factor analysis share: eigenvectors, their number, and tests of adequacy."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
lazy from scipy.special import chdtrc

from ksweep_steps.errors import StudyError
from ksweep_steps.facts import ChiSquare, ComponentFacts, listed
from ksweep_steps.message import Message, say
from ksweep_steps.method import Effort, State
from ksweep_steps.rounding import noise
from ksweep_steps.space import Floats, Space

Count = Annotated[int, Field(ge=1)] | Literal["kaiser", "parallel"]
COUNT_HELP = (
    "How many to keep: a number; kaiser (eigenvalues above their mean, which is 1 for correlations); "
    "or parallel (above the 95th percentile of 100 tables with each column shuffled)."
)


def signs(vectors: Floats) -> Floats:
    """For each column, the sign that makes its largest entry positive; of entries tied in size, the first."""
    size = np.abs(vectors)
    leading = (size >= size.max(axis=0) * (1 - 1e-8)).argmax(axis=0)
    return np.where(vectors[leading, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)


def directions(loadings: Floats) -> Floats:
    """For each component, the sign that makes its loadings sum above 0, as in R's psych. 1 where they sum to 0."""
    sums = loadings.sum(axis=0)
    return np.where(sums < -1e-8 * np.abs(loadings).sum(axis=0), -1.0, 1.0)


def wide_scores(centred: Floats) -> Floats | None:
    """The rows on all their principal axes, from the products of the rows, which is several times faster than an SVD.

    None if the table is not wide, or has an axis so slight that the products would round it away.
    """
    n, d = centred.shape
    if not d > 2 * n > 2:
        return None
    products = centred @ centred.T
    if not 1e-200 < products.trace() < 1e200:
        return None
    squares, vectors = np.linalg.eigh(products)
    # Centring has made the first one 0.
    return vectors[:, :0:-1] * np.sqrt(squares[:0:-1]) if squares[1] > 1e-5 * squares[-1] else None


def _singular_axes(centred: Floats) -> tuple[Floats, Floats]:
    """The singular values, falling, and a row for each one's axis."""
    n, d = centred.shape
    scores = wide_scores(centred)
    if scores is not None:
        lengths = np.linalg.norm(scores, axis=0)
        return lengths, (scores / lengths**2).T @ centred
    square = np.linalg.qr(centred, mode="r") if n > d else centred  # it has the same singular values and axes
    _, singular, axes = np.linalg.svd(square, full_matrices=False)
    return singular, axes


def eigen(centred: Floats, sizes: Floats | None = None) -> tuple[Floats, Floats]:
    """All eigenvalues of the covariance (n - 1), and the eigenvectors of those above zero.

    The SVD of the rows keeps the small eigenvalues that forming the covariance would round away. Given the `sizes`
    of the columns before centring, an axis that holds only their rounding noise counts as zero too.
    """
    n, d = centred.shape
    centred = centred - centred.mean(axis=0)  # a large offset leaves a residue after the first centring
    singular, axes = _singular_axes(centred)
    real = singular > singular[0] * 1e-13 * max(d, 10)
    if sizes is not None:
        # Rounding errors mostly cancel, so their deviation is far below the bound that `noise` gives for a range.
        real &= singular / np.sqrt(n) > noise(np.abs(axes) @ sizes) / 20
    if not real.any():
        raise StudyError(say("error_nothing_to_reduce"))
    eigenvalues = np.pad(singular[real] ** 2 / (n - 1), (0, d - real.sum()))
    vectors = axes[real].T
    return eigenvalues, vectors * signs(vectors)


def _shuffled_eigenvalues(centred: Floats, random: np.random.Generator) -> Floats:
    """Of the covariance once each column is shuffled, falling."""
    n, d = centred.shape
    shuffled = random.permuted(centred, axis=0)
    products = shuffled.T @ shuffled if n > d else shuffled @ shuffled.T
    return np.pad(np.linalg.eigvalsh(products)[::-1].clip(0) / (n - 1), (0, d - len(products)))


def how_many(rule: int | str, centred: Floats, eigenvalues: Floats, seed: int, effort: Effort = Effort.FULL) -> int:
    """The number of components to keep under a `Count`: at least one, and none with an eigenvalue of 0."""
    if isinstance(rule, int):
        return min(rule, int(np.count_nonzero(eigenvalues)))
    bar: Floats | np.floating
    if rule == "parallel":
        random = np.random.default_rng(seed)
        by_chance = [_shuffled_eigenvalues(centred, random) for _ in range(10 if effort is Effort.ROUGH else 100)]
        bar = np.quantile(by_chance, 0.95, axis=0)
    else:
        bar = eigenvalues.mean() * (1 + 1e-12)
    above_so_far = np.logical_and.accumulate(eigenvalues > bar)
    return max(1, int(above_so_far.sum()))


def correlations(values: Floats) -> Floats:
    """NaN for a constant column. Dividing first keeps the squares of tiny values from vanishing."""
    return np.atleast_2d(np.corrcoef((values - values[0]) / np.ptp(values, axis=0), rowvar=False))


def singular_because(space: Space) -> Message | None:
    """Why the correlation matrix has no inverse, if it has none."""
    n, d = space.values.shape
    names = np.array(space.columns)
    constant = np.ptp(space.values, axis=0) == 0
    if constant.any():
        return say("undefined_constant", columns=names[constant].tolist())
    if d < 2:
        return say("undefined_one_column")
    if n <= d:
        return say("undefined_wide", rows=n, columns=d)
    values, vectors = np.linalg.eigh(correlations(space.values))
    dependent = np.abs(vectors[:, values < 1e-11]).sum(axis=1) > 1e-4
    return say("undefined_dependent", columns=names[dependent].tolist()) if dependent.any() else None


def chi_square(chi2: float, df: int) -> ChiSquare:
    chi2 = max(0.0, float(chi2))  # rounding can leave it just below
    return ChiSquare(chi2=chi2, df=df, p=float(chdtrc(df, chi2)))


def _bartlett(correlation: Floats, rows: int) -> ChiSquare:
    """Bartlett's test that no two columns correlate."""
    d = len(correlation)
    chi2 = -(rows - 1 - (2 * d + 5) / 6) * np.linalg.slogdet(correlation)[1]
    return chi_square(chi2, d * (d - 1) // 2)


def _kmo(correlation: Floats) -> tuple[float, Floats]:
    """Kaiser's (1974) sampling adequacy: overall, and of each column."""
    inverse = np.linalg.inv(correlation)
    partial = inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    off_diagonal = 1 - np.eye(len(correlation))
    plain = (correlation**2 * off_diagonal).sum(axis=0)
    net = (partial**2 * off_diagonal).sum(axis=0)
    overall = plain.sum() / (plain + net).sum() if plain.sum() > 1e-20 else 0.5  # its limit as correlations vanish
    return float(overall), plain / (plain + net)


def summary(space: Space, state: State, coefficients: Floats) -> ComponentFacts:
    """The facts of a PCA or a factor analysis, from the `eigenvalues`, `loadings` and `variances` of its state."""
    eigenvalues = state["eigenvalues"]
    loadings = state["loadings"]
    facts = ComponentFacts(
        components=loadings.shape[1],
        variables=list(space.columns),
        eigenvalues=listed(eigenvalues),
        proportion=listed(eigenvalues / eigenvalues.sum()),
        cumulative=listed(eigenvalues.cumsum() / eigenvalues.sum()),
        loadings=listed(loadings),
        ss_loadings=listed(state["variances"]),
        communalities=listed((loadings**2).sum(axis=1)),
        variance_kept=listed(state["variances"].sum() / eigenvalues.sum()),
        coefficients=listed(coefficients),
        undefined_message=singular_because(space),
    )
    if facts.undefined_message:
        return replace(facts, undefined=str(facts.undefined_message))
    correlation = correlations(space.values)
    kmo, by_column = _kmo(correlation)
    return replace(facts, kmo=kmo, kmo_per_variable=listed(by_column), bartlett=_bartlett(correlation, len(space)))
