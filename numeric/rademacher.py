"""Empirical Rademacher averages: the mean over signs of sup_h (1/m) sum_i sign_i h(x_i)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from numeric.concentration import FALSE_ALARM
from numeric.functions import Floats
from numeric.relations import ROUNDING
from numeric.settings import DEFAULT_SAMPLES, chunks, require_sampling

EXACT_UP_TO = 20
_CELLS = 2**20  # Numbers in one block of work.


@dataclass(frozen=True)
class Average:
    """A Rademacher average, and an interval that holds it. If `exact`, all three agree up to rounding."""

    value: float
    low: float
    high: float
    exact: bool

    def __float__(self) -> float:
        return self.value


def rademacher_finite(
    values: ArrayLike, *, delta: float = FALSE_ALARM, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> Average:
    """The average of a finite class, given as a row of m values for each hypothesis.

    Beyond m = 20 it draws `samples` sign vectors, and the interval misses with probability at most `delta`.
    """
    table = _matrix("values", values)
    # A shift of the whole class changes no average, and centring it narrows the interval.
    centred = table - (table.max(axis=0) / 2 + table.min(axis=0) / 2)
    reach = np.abs(centred).max(axis=0)
    return _average(centred.T, lambda sums: sums.max(axis=1), reach, delta, samples, seed)


def rademacher_linear(
    x: ArrayLike,
    norm_bound: float = 1.0,
    *,
    delta: float = FALSE_ALARM,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> Average:
    """The average of {w·x : ‖w‖ <= norm_bound} on the rows of x. The best w points along the signed sum."""
    if not (isinstance(norm_bound, Real) and 0 <= norm_bound < math.inf):
        raise ValueError(f"norm_bound={norm_bound!r} must be a finite number of at least 0")
    scaled = norm_bound * _matrix("x", x)
    return _average(scaled, _lengths, _lengths(scaled), delta, samples, seed)


def rademacher_kernel(
    gram: ArrayLike,
    norm_bound: float = 1.0,
    *,
    delta: float = FALSE_ALARM,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> Average:
    """The average of the ball of radius `norm_bound` in the space of a kernel with this Gram matrix."""
    matrix = _matrix("gram", gram)
    noise = ROUNDING * float(np.abs(matrix).max())
    if matrix.shape != matrix.T.shape or np.abs(matrix - matrix.T).max() > noise:
        raise ValueError("gram must be a square, symmetric matrix")
    spectrum, basis = np.linalg.eigh(matrix)
    if spectrum[0] < -noise * len(matrix):
        raise ValueError(f"gram has the eigenvalue {spectrum[0]:.3g}: an indefinite kernel defines no norm")
    features = basis * np.sqrt(np.maximum(spectrum, 0))
    return rademacher_linear(features, norm_bound, delta=delta, samples=samples, seed=seed)


def all_signs(m: int) -> Floats:
    """The 2^m sign vectors, as rows."""
    return np.asarray(1.0 - 2 * (np.arange(2**m)[:, None] >> np.arange(m) & 1))


def _average(
    rows: Floats, supremum: Callable[[Floats], Floats], reach: Floats, delta: float, samples: int, seed: int
) -> Average:
    """The mean of supremum(signs @ rows) / m, where sign i moves the supremum by at most 2 reach_i."""
    require_sampling(samples, seed)
    if not (isinstance(delta, Real) and 0 < delta < 1):
        raise ValueError(f"delta={delta!r} must lie strictly between 0 and 1")
    m = len(rows)
    if m <= EXACT_UP_TO:
        value = math.fsum(supremum(sums).sum() for sums in _all_sums(rows)) / 2**m / m
        return Average(value, value, value, True)
    rng, block = np.random.default_rng(seed), max(1, _CELLS // max(rows.shape))
    draws = (rng.choice([-1.0, 1.0], (size, m)) for size in chunks(samples, block))
    value = math.fsum(supremum(signs @ rows).sum() for signs in draws) / samples / m
    # McDiarmid's inequality, in all the signs of all the draws.
    width = math.hypot(*reach) / m * math.sqrt(2 * math.log(2 / delta) / samples)
    return Average(value, max(0.0, value - width), value + width, False)


def _all_sums(rows: Floats) -> Iterator[Floats]:
    """Every signed sum of the rows, in blocks: each sum of the last rows plus all those of the first."""
    first = min(len(rows), 12, max(1, _CELLS // rows.shape[1]).bit_length() - 1)
    block = all_signs(first) @ rows[:first]
    return (block + signs @ rows[first:] for signs in all_signs(len(rows) - first))


def _lengths(rows: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))


def _matrix(name: str, given: ArrayLike) -> Floats:
    try:
        matrix = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a table of numbers, with rows of one length") from None
    if matrix.ndim != 2 or not matrix.size:
        raise ValueError(f"{name} must be a non-empty table of rows, not of shape {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise ValueError(f"{name} must hold no NaN or infinity")
    return matrix
