"""Drawing the weights of finite distributions, and tilting them until equations such as E[X] = 0 hold."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from numeric.claims.expressions import WEIGHTS, Expr
from numeric.claims.floats import Screen
from numeric.claims.plan import Equation
from numeric.functions import Floats

_NUDGE = 2.0**-20
_ITERATIONS = 12


def draw_weights(rng: Generator, rows: int, atoms: int) -> Floats:
    """Positive weights in ratios of whole numbers, from nearly equal to very lopsided."""
    skew = rng.choice([0.5, 1.0, 2.0, 4.0], (rows, 1))
    counts = np.ceil(np.exp(skew * rng.normal(size=(rows, atoms))))
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def tilt(weights: Floats, equations: Sequence[Equation], columns: Mapping[Expr, Floats]) -> Floats:
    """Newton's method on every row, by the least relative change. Rows with no solution end up anywhere."""
    corners = np.eye(weights.shape[1])[:, None, :]
    for _ in range(_ITERATIONS):
        trials = np.concatenate([weights[None], weights + _NUDGE * (corners - weights)])
        screen = Screen({**columns, WEIGHTS: trials})
        gaps = np.concatenate([screen.value(a) - screen.value(b) for a, b in equations], axis=-1)
        slopes = (gaps[1:] - gaps[0]).transpose(1, 2, 0) / _NUDGE  # By row, equation and atom.
        scale = np.sqrt((weights[:, None] * slopes**2).sum(axis=2, keepdims=True))
        slopes, residual = _finite(slopes / scale), _finite(gaps[0, :, :, None] / scale)
        gram = (slopes * weights[:, None]) @ slopes.transpose(0, 2, 1) + 1e-9 * np.eye(len(equations))
        change = -(slopes * np.linalg.solve(gram, residual)).sum(axis=1)
        change /= np.maximum(1, -change.min(axis=1, keepdims=True) / 0.95)  # No weight may reach 0.
        weights = weights * (1 + _finite(change))
        weights /= weights.sum(axis=1, keepdims=True)
    return weights


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0.0)
