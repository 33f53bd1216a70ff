"""EM (Dempster, Laird and Rubin 1977) for mixtures of Gaussians and of categories.

A component's log density is a weighted sum of *terms*: 1, each column, and products of two columns. The same terms,
summed over the rows by their memberships, are all that the next estimate needs. So one pass serves every model, and
models differ only in their list of terms and in how the sums become weights.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ksweep_steps.kernels import lanes
from ksweep_steps.kernels.compiling import kernel, part, ready
from ksweep_steps.kernels.lanes import fill, greater, load, mul_add, store
from ksweep_steps.space import Floats, Ints

FULL, TIED, DIAG, SPHERICAL = range(4)
LEAST_VARIANCE = 1e-6
"""On columns of variance 1. It is scikit-learn's figure."""
_LEAST_PROBABILITY = 1e-12
_W = lanes.BYTES // 8
_BATCH = 8
"""Blocks of rows that are worked on together, while they are in the processor's cache."""
_WORK_A_CALL = 1e9
"""Multiplications between returns to Python, so that Ctrl-C is heard."""


class Model(NamedTuple):
    """The form of a component. The columns are the Gaussian ones, then one of 0 and 1 for each category."""

    covariance: int
    floors: Floats
    """For each Gaussian column, the least variance that it may have, given the columns before it."""
    may_vanish: Floats
    """1 for a Gaussian column that has no variance of its own in the whole table either, else 0."""


class Estimate(NamedTuple):
    """A mixture's parameters. Arrays with terms have an even number of rows, as the loops take two at a time."""

    sums: Floats
    """Components by terms."""
    weights: Floats
    """Components by terms."""
    proportions: Floats
    means: Floats
    """Components by Gaussian columns."""
    roots: Floats
    """Lower triangles R with R'R the inverse covariance; one for a tied mixture, and one row each if diagonal."""


@part
def _exp(like: Any, x: Any) -> Any:
    """For x <= 0, to 13 digits: Taylor's series of x / 256, squared eight times. Below -40 it gives exp(-40)."""
    small = greater(x, fill(like, -40.0)) * fill(like, 1 / 256)
    value = fill(like, 1.0)
    for order in range(9, 0, -1):
        value = mul_add(value, small * fill(like, 1 / order), fill(like, 1.0))
    for _ in range(8):
        value = value * value
    return value


@part
def _expect(blocks: Any, first: int, count: int, terms: Any, weights: Any, k: int, shares: Any) -> float:
    """Fill `shares` (component, row) with the memberships of a batch, and give its log-likelihood."""
    stride = _BATCH * _W
    peaks = fill(blocks, 0.0)
    product = fill(blocks, 1.0)
    for b in range(count):
        start = (first + b) * blocks.shape[1]
        for j in range(0, k, 2):
            this = fill(blocks, 0.0)
            following = fill(blocks, 0.0)
            for t in range(len(terms)):
                term = load(blocks, (start + terms[t, 0]) * _W) * load(blocks, (start + terms[t, 1]) * _W)
                this = mul_add(term, fill(blocks, weights[j, t]), this)
                following = mul_add(term, fill(blocks, weights[j + 1, t]), following)
            store(shares, j * stride + b * _W, this)
            store(shares, (j + 1) * stride + b * _W, following)
        peak = load(shares, b * _W)
        for j in range(1, k):
            peak = greater(peak, load(shares, j * stride + b * _W))
        whole = fill(blocks, 0.0)
        for j in range(k):
            density = _exp(blocks, load(shares, j * stride + b * _W) - peak)
            store(shares, j * stride + b * _W, density)
            whole = whole + density
        inverse = fill(blocks, 1.0) / whole
        for j in range(k):
            store(shares, j * stride + b * _W, load(shares, j * stride + b * _W) * inverse)
        peaks = peaks + peak
        product = product * whole
    spare = len(shares) - 1
    store(shares, spare * stride, product)
    likelihood = lanes.total(peaks)
    for lane in range(0, _W, 2):
        likelihood += math.log(shares[spare, lane] * shares[spare, lane + 1])
    return likelihood


@part
def _collect(blocks: Any, first: int, count: int, terms: Any, shares: Any, sums: Any) -> None:
    """Add a batch's terms to each component's sums, in proportion to `shares`."""
    stride = _BATCH * _W
    for j in range(0, len(sums), 2):
        for t in range(len(terms)):
            this = fill(blocks, 0.0)
            following = fill(blocks, 0.0)
            for b in range(count):
                start = (first + b) * blocks.shape[1]
                term = load(blocks, (start + terms[t, 0]) * _W) * load(blocks, (start + terms[t, 1]) * _W)
                this = mul_add(term, load(shares, j * stride + b * _W), this)
                following = mul_add(term, load(shares, (j + 1) * stride + b * _W), following)
            sums[j, t] += lanes.total(this)
            sums[j + 1, t] += lanes.total(following)


@part
def _invert_root(matrix: Any, model: Any) -> bool:
    """Turn a covariance's lower triangle into the inverse of its Cholesky factor. True if a variance vanished."""
    vanished = False
    for a in range(len(matrix)):
        for b in range(a + 1):
            rest = matrix[a, b]
            for c in range(b):
                rest -= matrix[a, c] * matrix[b, c]
            if b < a:
                matrix[a, b] = rest * matrix[b, b]
            else:
                vanished |= _vanishes(rest, a, model)
                matrix[a, a] = 1 / math.sqrt(max(rest, model.floors[a]))
    for a in range(len(matrix)):
        for b in range(a):
            rest = 0.0
            for c in range(b, a):
                rest -= matrix[a, c] * matrix[c, b]
            matrix[a, b] = rest * matrix[a, a]
    return vanished


@part
def _vanishes(variance: float, column: int, model: Any) -> bool:
    return max(variance, model.floors[column]) <= LEAST_VARIANCE and not model.may_vanish[column]


@part
def _correlated(estimate: Any, model: Any, scatter: Any, rows: int, columns: int) -> Any:
    """Weights for full or tied covariances. It gives what `_maximise` gives."""
    sums, weights, _, means, roots = estimate
    k, d = means.shape
    tied = model.covariance == TIED
    collapsed = False
    left_out = 0.0
    for j in range(len(roots)):
        root = roots[j]
        t = 1 + columns
        for a in range(d):
            for b in range(a + 1):
                if tied:
                    root[a, b] = scatter[a, b] / rows
                    for other in range(k):
                        root[a, b] -= sums[other, 1 + a] * means[other, b] / rows
                else:
                    root[a, b] = sums[j, t] / sums[j, 0] - means[j, a] * means[j, b]
                t += 1
        collapsed |= _invert_root(root, model) or (not tied and sums[j, 0] < d + 0.5)
        t = 1 + columns
        for a in range(d):
            for b in range(a + 1):
                precision = 0.0
                for c in range(a, d):
                    precision += root[c, a] * root[c, b]
                weight = -precision / 2 if a == b else -precision
                if tied:
                    left_out += weight * scatter[a, b]
                else:
                    weights[j, t] = weight
                t += 1
    for j in range(k):
        root = roots[0 if tied else j]
        for a in range(d):
            whitened = 0.0
            for b in range(a + 1):
                whitened += root[a, b] * means[j, b]
            for b in range(a + 1):
                weights[j, 1 + b] += root[a, b] * whitened
            weights[j, 0] += math.log(root[a, a]) - whitened * whitened / 2
    return left_out, collapsed


@part
def _independent(estimate: Any, model: Any, columns: int) -> bool:
    """Weights for diagonal or spherical covariances. True if a component collapsed."""
    sums, weights, _, means, roots = estimate
    k, d = means.shape
    collapsed = False
    for j in range(k):
        mean_variance = 0.0
        for a in range(d):
            roots[j, 0, a] = sums[j, 1 + columns + a] / sums[j, 0] - means[j, a] * means[j, a]
            mean_variance += roots[j, 0, a] / d
        for a in range(d):
            variance = mean_variance if model.covariance == SPHERICAL else roots[j, 0, a]
            collapsed |= _vanishes(variance, a, model) or sums[j, 0] < 1.5
            precision = 1 / max(variance, model.floors[a])
            roots[j, 0, a] = math.sqrt(precision)
            weights[j, 0] += (math.log(precision) - precision * means[j, a] * means[j, a]) / 2
            weights[j, 1 + a] = precision * means[j, a]
            weights[j, 1 + columns + a] = -precision / 2
    return collapsed


@part
def _maximise(estimate: Any, model: Any, scatter: Any, columns: int) -> Any:
    """From sums to weights. Gives the likelihood that the terms leave out, and whether a component collapsed."""
    sums, weights, proportions, means, _ = estimate
    k, d = means.shape
    rows = 0.0
    for j in range(k):
        sums[j, 0] += 1e-14  # an empty component stays a number
        rows += sums[j, 0]
    for j in range(k):
        proportions[j] = sums[j, 0] / rows
        weights[j, 0] = math.log(proportions[j]) - d / 2 * math.log(2 * math.pi)
        for a in range(d):
            means[j, a] = sums[j, 1 + a] / sums[j, 0]
            weights[j, 1 + a] = 0.0
        for t in range(1 + d, 1 + columns):
            weights[j, t] = math.log(max(sums[j, t] / sums[j, 0], _LEAST_PROBABILITY))
    if model.covariance in (FULL, TIED):
        return _correlated(estimate, model, scatter, rows, columns)
    return 0.0, _independent(estimate, model, columns)


@part
def _visit(blocks: Any, terms: Any, estimate: Any, shares: Any, memberships: Any, given: bool) -> float:
    """One pass over the rows, which renews the sums and gives the log-likelihood.

    `memberships` (component, row) is read if `given`. Otherwise it is written, unless it has no rows.
    """
    sums, weights, _, means, _ = estimate
    k = len(means)
    for j in range(len(sums)):
        for t in range(len(terms)):
            sums[j, t] = 0.0
    likelihood = 0.0
    for first in range(0, len(blocks), _BATCH):
        count = min(_BATCH, len(blocks) - first)
        if not given:
            likelihood += _expect(blocks, first, count, terms, weights, k, shares)
        for j in range(k):
            for row in range(min(count * _W, memberships.shape[1] - first * _W)):
                if given:
                    shares[j, row] = memberships[j, first * _W + row]
                else:
                    memberships[j, first * _W + row] = shares[j, row]
        _collect(blocks, first, count, terms, shares, sums)
    return likelihood


@kernel
def _visit_once(blocks: Any, terms: Any, estimate: Any, shares: Any, memberships: Any, given: bool) -> float:
    return _visit(blocks, terms, estimate, shares, memberships, given)


@kernel
def _iterate(table: Any, model: Any, estimate: Any, shares: Any, unused: Any, rounds: int, least_gain: float) -> Any:
    """Gives the log-likelihood, whether a component collapsed, and whether a round gained less than `least_gain`."""
    blocks, terms, scatter = table
    before = -np.inf
    collapsed = False
    for _ in range(rounds):
        left_out, collapsed = _maximise(estimate, model, scatter, blocks.shape[1] - 1)
        likelihood = left_out + _visit(blocks, terms, estimate, shares, unused, np.bool_(False))
        if abs(likelihood - before) < least_gain:
            return likelihood, collapsed, True
        before = likelihood
    return before, collapsed, False


@dataclass(frozen=True, eq=False)
class Fit:
    estimate: Estimate
    log_likelihood: float
    collapsed: bool
    """Whether a component has too few rows for its variances, or one vanished. That inflates the likelihood."""
    converged: bool


def _terms(model: Model, columns: int) -> Ints:
    """The two columns whose product each term is. Column 0 holds 1."""
    gaussian = np.arange(1, len(model.floors) + 1)
    linear = np.column_stack([np.arange(columns + 1), np.zeros(columns + 1, np.int64)])
    if model.covariance == TIED:  # its products are the same for all components, so the scatter matrix serves
        return linear
    products = np.add(np.tril_indices(len(gaussian)), 1) if model.covariance == FULL else [gaussian, gaussian]
    return ready(np.vstack([linear, np.transpose(products)]), np.int64)


class Table:
    """Rows laid out for EM. Gaussian columns should be centred and have a variance near 1."""

    def __init__(self, points: Floats, model: Model) -> None:
        self.rows, columns = points.shape
        self.model = model
        self.terms = _terms(model, columns)
        self.blocks = lanes.blocked(np.column_stack([np.ones(self.rows), points]), np.float64)
        self.padding = len(self.blocks) * _W - self.rows
        self.blocks[-1, :, _W - self.padding :] = 0  # so that every term of a padding row is 0
        self.scatter = points.T @ points if model.covariance == TIED else np.empty((0, 0))

    def _shares(self, k: int) -> Floats:
        return lanes.aligned((k + k % 2 + 1, _BATCH * _W), np.float64)

    def start(self, memberships: Floats) -> Estimate:
        """The estimate that follows from memberships, components by rows."""
        k = len(memberships)
        d = len(self.model.floors)
        roots = {FULL: (k, d, d), TIED: (1, d, d)}.get(self.model.covariance, (k, 1, d))
        sums = np.zeros((k + k % 2, len(self.terms)))
        estimate = Estimate(
            sums, weights=np.zeros_like(sums), proportions=np.zeros(k), means=np.zeros((k, d)), roots=np.zeros(roots)
        )
        _visit_once(self.blocks, self.terms, estimate, self._shares(k), ready(memberships, np.float32), True)
        return estimate

    def improve(self, estimate: Estimate, rounds: int, tolerance: float) -> Fit:
        """Run EM in place, until a round adds less than `tolerance` to the log-likelihood of a row."""
        k = len(estimate.means)
        # The sums may come from a sample, and must match this table's scatter matrix.
        if abs(estimate.sums[:k, 0].sum() - self.rows) > 0.5:
            self.memberships(estimate, keep=False)
        arrays = (self.blocks, self.terms, self.scatter)
        scratch = (self._shares(k), np.empty((k, 0), np.float32))
        instalment = max(10, int(_WORK_A_CALL / (self.rows * estimate.sums.size)))
        for done in range(0, rounds, instalment):
            now = min(instalment, rounds - done)
            likelihood, collapsed, converged = _iterate(
                arrays, self.model, estimate, *scratch, now, tolerance * self.rows
            )
            if converged:
                break
        return Fit(estimate, likelihood - self.padding * math.log(k), collapsed, converged)

    def memberships(self, estimate: Estimate, keep: bool = True) -> Floats:
        """Rows by components."""
        k = len(estimate.means)
        memberships = np.empty((k, self.rows if keep else 0), np.float32)
        _visit_once(self.blocks, self.terms, estimate, self._shares(k), memberships, False)
        return memberships.T
