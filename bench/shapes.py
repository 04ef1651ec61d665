"""Generated tables in the shapes that public ones have, so that speed is not judged on a few sets alone."""

from collections.abc import Callable

import numpy as np

from common import Data

Random = np.random.Generator
Table = tuple[np.ndarray, np.ndarray]


def clusters(random: Random, rows: int, features: int, classes: int, spread: float) -> Table:
    """Standardised, correlated features. Each class is four clouds, whose centres lie `spread` apart."""
    hidden = min(features, 10)
    centres = spread * (random.normal(size=(classes, 1, hidden)) + 0.7 * random.normal(size=(classes, 4, hidden)))
    y = random.integers(classes, size=rows)
    causes = centres[y, random.integers(4, size=rows)] + random.normal(size=(rows, hidden))
    x = causes @ random.normal(size=(hidden, features)) + random.normal(size=(rows, features))
    return (x - x.mean(0)) / x.std(0), y


def word_counts(random: Random, rows: int) -> Table:
    """Two classes from 57 skewed features, most of which are mostly zero, as in spam filtering."""
    x, y = clusters(random, rows, 57, 2, 0.8)
    floors = np.append(random.uniform(0.0, 1.8, 54), [-4.0] * 3)
    return np.where(x > floors, np.exp(1.5 * (x - floors)) / 5, 0).round(2), y


def letters(random: Random, rows: int) -> Table:
    """26 classes from 16 whole numbers of four bits."""
    x, y = clusters(random, rows, 16, 26, 1.7)
    return (7 + 2.3 * x).round().clip(0, 15), y


def grains(random: Random, rows: int) -> Table:
    """Seven classes from 16 measurements that hardly ever repeat."""
    x, y = clusters(random, rows, 16, 7, 1.3)
    return (100 * np.exp(x / 3)).round(4), y


def regions(random: Random, rows: int) -> Table:
    """Seven classes that are easily told apart, from 19 features of two decimals."""
    x, y = clusters(random, rows, 19, 7, 2.2)
    return (10 * x).round(2), y


def response(random: Random, x: np.ndarray, noise: float) -> np.ndarray:
    """A smooth function of standardised features, with interactions."""
    y = np.tanh(x @ random.normal(size=(x.shape[1], 6)) / 2).sum(1) + x[:, 0] * x[:, 1] / 2 + np.abs(x[:, -1])
    return np.asarray(y / y.std() + noise * random.normal(size=len(x)))


def mixtures(random: Random, rows: int) -> Table:
    """A value from eight amounts, three of which are often zero."""
    x, _ = clusters(random, rows, 8, 3, 1.0)
    y = response(random, x, 0.2)
    x[:, :3] = np.maximum(x[:, :3], 0)
    return (60 * x).round(1), (35 + 15 * y).round(2)


def houses(random: Random, rows: int) -> Table:
    """A noisy value from 12 features, of which a third are small whole numbers."""
    x, _ = clusters(random, rows, 12, 5, 1.0)
    y = response(random, x, 0.4)
    return np.column_stack([(2 * x[:, :4]).round(), np.exp(x[:, 4:] / 2).round(4)]), (200 + 50 * y).round(1)


def two_rings(random: Random, rows: int) -> Table:
    """Two overlapping classes in a plane."""
    y, angle = random.integers(2, size=rows), random.uniform(0, 2 * np.pi, rows)
    radius = 1 + y + 0.4 * random.normal(size=rows)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).round(4), y


def generate(shape: Callable[[Random, int], Table], rows: int) -> Data:
    """So many training rows, and a third as many to test on. A whole-number type of target means classes."""
    x, y = shape(np.random.default_rng(0), rows + rows // 3)
    x, is_regression = x.astype("<f4"), y.dtype.kind == "f"
    return Data(f"{shape.__name__}_{rows}", x[:rows], y[:rows], x[rows:], y[rows:], is_regression)


def usual_sets() -> list[Data]:
    sizes = {mixtures: 750, regions: 1700, word_counts: 3400, grains: 10_000, houses: 12_000, letters: 14_000}
    return [generate(shape, rows) for shape, rows in sizes.items()]
