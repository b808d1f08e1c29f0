"""A small interior-point method for semidefinite feasibility, in floats. It only guides the search."""

from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]

#: How far below 0 an eigenvalue may seem to be, in a matrix that counts as semidefinite.
TOLERANCE = 2e-8
MAX_STEPS = 40
_ROOM = 1e-3
_LARGEST_TRACE = 300.0


def feasible_point(constant: Floats, directions: Floats) -> Floats | None:
    """Weights y that make `constant + sum(y[i] * directions[i])` semidefinite, well inside if there is room.

    It maximises the least eigenvalue, under a bound on the trace. The directions are linearly independent.
    """
    count, size = len(directions), len(constant)
    if not size:
        return np.zeros(count)
    scale = 1 + np.abs(constant).max()
    if not count:
        return np.zeros(0) if np.linalg.eigvalsh(constant)[0] > -TOLERANCE * scale * 10 else None
    c, a = np.zeros((size + 1, size + 1)), np.zeros((count + 1, size + 1, size + 1))
    c[:size, :size], c[size, size] = constant / scale, 1 - np.trace(constant) / scale / _LARGEST_TRACE
    a[:count, :size, :size] = -directions
    a[:count, size, size] = np.trace(directions, axis1=1, axis2=2) / _LARGEST_TRACE
    a[count] = np.eye(size + 1)
    y = _maximise_last(c, a)
    return y[:count] * scale if y[count] > -TOLERANCE else None


def _maximise_last(c: Floats, a: Floats) -> Floats:
    """The y with the largest last entry at which `c - sum(y[i] * a[i])` is semidefinite."""
    size, flat = len(c), a.reshape(len(a), -1)
    wanted, y = np.eye(len(a))[-1], np.zeros(len(a))
    y[-1] = np.linalg.eigvalsh(c)[0] - 1
    x, centring = np.eye(size) / size, 0.3
    for _ in range(MAX_STEPS):
        s = c - (y @ flat).reshape(size, size)
        gap, residual = float(np.vdot(x, s)), np.abs(flat @ x.ravel() - wanted).max()
        if y[-1] > _ROOM or (residual < 1e-8 and (gap < TOLERANCE / 10 or y[-1] + gap < -100 * TOLERANCE)):
            break
        try:
            s_root, x_root = np.linalg.inv(np.linalg.cholesky(np.stack((s, x))))
            s_inverse = s_root.T @ s_root
            aim = centring * gap / size * s_inverse
            dy = np.linalg.solve(
                flat @ (x @ a @ s_inverse).reshape(len(a), -1).T, wanted - flat @ aim.ravel()
            )
            ds = -(dy @ flat).reshape(size, size)
            dx = aim - x - x @ ds @ s_inverse
            dx = (dx + dx.T) / 2
            lowest = np.linalg.eigvalsh(np.stack((s_root @ ds @ s_root.T, x_root @ dx @ x_root.T)))[:, 0]
        except np.linalg.LinAlgError:
            break
        dual, primal = 0.93 / np.maximum(0.93, -lowest)
        x, y = x + primal * dx, y + dual * dy
        centring = max(0.04, 0.6 * (1 - min(dual, primal)))
    return y
