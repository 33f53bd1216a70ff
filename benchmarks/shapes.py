"""Generated tables with known classes, for developing and checking the verdict."""

import numpy as np
from sklearn import datasets


def _blobs(random, k, d, n, apart, stretch=0.0, uneven=0.0):
    """Gaussian clusters whose nearest centres are `apart` deviations from each other."""
    centres = [np.zeros(d)]
    while len(centres) < k:
        step = random.normal(size=d)
        new = centres[random.integers(len(centres))] + step / np.linalg.norm(step) * apart * random.uniform(1, 1.6)
        if min(np.linalg.norm(new - centre) for centre in centres) >= apart:
            centres.append(new)
    shares = np.exp(random.normal(size=k) * uneven)
    labels = random.choice(k, n, p=shares / shares.sum())
    shapes = [
        np.exp(random.uniform(-2 * stretch, stretch, (d, 1))) * np.linalg.qr(random.normal(size=(d, d)))[0]
        for _ in range(k)
    ]
    return np.array([centres[j] + random.normal(size=d) @ shapes[j] for j in labels]), labels


def _rings(random, n):
    labels = random.choice(3, n, p=[0.2, 0.3, 0.5])
    angle, radius = random.uniform(0, 2 * np.pi, n), labels * 2 + random.normal(0, 0.2, n)
    return np.c_[radius * np.cos(angle), radius * np.sin(angle)], labels


def _bars(random, n):
    labels = random.integers(random.integers(2, 5), size=n)
    return np.c_[random.uniform(0, 10, n), labels * 2 + random.uniform(0, 1, n)] @ [[1, 0.3], [0, 1]], labels


def _spirals(random, n):
    labels, turn = random.integers(2, size=n), np.sqrt(random.uniform(4, 60, n))
    angle = turn + np.pi * labels
    return np.c_[turn * np.cos(angle), turn * np.sin(angle)] + random.normal(0, 0.2, (n, 2)), labels


def _with_outliers(random, points, labels):
    far = random.uniform(-6, 6, (4, points.shape[1])) * points.std(axis=0) + points.mean(axis=0)
    return np.vstack([points, far]), np.append(labels, [labels.max() + 1] * 4)


def generated(repeats, seed):
    """Yields (family, points, labels)."""
    for repeat in range(repeats):
        random = np.random.default_rng([seed, repeat])
        n, k, d = (int(random.integers(*bounds)) for bounds in ((250, 900), (2, 8), (3, 11)))
        yield "round, 2-D", *_blobs(random, k, 2, n, 5)
        yield "round, close", *_blobs(random, k, d, n, 4)
        yield "few rows", *_blobs(random, min(k, 4), d, n // 8, 6)
        yield "many clusters", *_blobs(random, 9, 2, n + 300, 5)
        yield "uneven sizes", *_blobs(random, k, d, n, 6, uneven=0.8)
        yield "stretched", *_blobs(random, k, 2 + repeat % 3, n, 6, stretch=0.6)
        yield "outliers", *_with_outliers(random, *_blobs(random, k, d, n, 6))
        yield "moons", *datasets.make_moons(n, noise=random.uniform(0.04, 0.11), random_state=seed + repeat)
        yield "rings", *_rings(random, n + 200)
        yield "bars", *_bars(random, n)
        yield "spirals", *_spirals(random, n + 200)


def with_a_rare_group(draws, seed):
    """Yields (points, labels): round groups of 50%, 30%, 19% and 1% in 3,000 x 6."""
    labels = np.repeat(range(4), [1500, 900, 570, 30])
    for draw in range(draws):
        random = np.random.default_rng([seed, draw])
        yield random.normal(0, 4, (4, 6))[labels] + random.normal(size=(3000, 6)), labels
