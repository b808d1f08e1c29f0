"""Numerical minimisation over a range that cannot be listed. It finds a local minimum near the best probe."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from numeric.meanings.evaluator import Evaluator, Scope, number
from numeric.meanings.nodes import Node
from numeric.meanings.probes import Domain, chosen
from numeric.meanings.values import Numbers, OutOfReach, Value, best, within

_STRIDES = 2.0 ** np.array([4, 1, 0, -1, -3, -6])
_SLIDES = 3.0 ** np.arange(5, -9, -1)
_FAR, _MOST_COORDINATES = 1e7, 12


class Minimum(NamedTuple):
    """Both are NaN if the range seems empty or the values seem unbounded."""

    point: Value
    value: Numbers


def minimum(ev: Evaluator, binder: Node, scope: Scope, salt: int = 0) -> Minimum:
    """The least value of the body or, for `sup` and `argmax`, of its negative."""
    key = binder, salt
    if not binder.free.isdisjoint(scope):
        return _Descent(ev, binder, scope).run(salt)
    if key not in ev.memo:
        with ev.at_base():
            ev.memo[key] = _Descent(ev, binder, {}).run(salt)
    found: Minimum = ev.memo[key]
    return found


@lru_cache(maxsize=50)
def _stencil(size: int) -> Numbers:
    """The origin, then plus and minus each sum of two unit vectors, a vector counting as its own half."""
    pairs = (np.eye(size)[:, None] + np.eye(size)).reshape(-1, size) / 2
    return np.concatenate([np.zeros((1, size)), pairs, -pairs])


class _Descent:
    def __init__(self, ev: Evaluator, binder: Node, scope: Scope) -> None:
        self.ev, self.binder, self.scope, self.domain = ev, binder, scope, Domain(ev, binder, scope)
        self.sign = -1 if binder.op in ("sup", "argmax") else 1
        if self.domain.size > _MOST_COORDINATES:
            raise OutOfReach("there are too many coordinates to minimise over")

    def _values(self, points: Numbers) -> Numbers:
        return self.sign * best(number(self.ev.value(self.binder.args[2], self.domain.at(points))))

    def _least(self, points: Numbers, places: Numbers) -> tuple[Numbers, Numbers]:
        inside = (self.domain.inside(points) > 0) & (np.abs(points).max(axis=-1) < 5e8)
        values = np.where(inside, self._values(points), np.inf)
        values = self.ev.along(np.where(np.isnan(values), np.inf, values), places)
        return chosen(points, values.argmin(axis=0), places.ndim - 1), values.min(axis=0)

    def run(self, salt: int) -> Minimum:
        ev, domain = self.ev, self.domain
        with ev.axis(400 if ev.careful else 60, self.binder, self.scope) as places:
            points = domain.spread(places, salt)
            x, value = self._least(points[::-1] if salt else points, places)
        rng, radius = np.random.default_rng(salt), np.ones_like(value)
        moves: list[Numbers] = [np.zeros_like(value)]
        gains: list[Numbers] = [np.zeros_like(value)]
        for _ in range(0 if domain.where.whole else 80 if ev.careful else 30):
            steps = self._steps(x, radius, rng)
            with ev.axis(len(steps), self.binder, self.scope) as places:
                y, lower = self._least(domain.retract(x + steps), places)
            better = lower < value - 1e-15 * np.abs(lower)
            moves.append(np.where(better, np.abs(y - x).max(axis=-1), 0.0))
            gains.append(np.where(better, value - lower, 0.0))
            x, value = np.where(better[..., None], y, x), np.where(better, lower, value)
            radius = np.maximum(2 * moves[-1], radius / 8)
            settled = gains[-1] + gains[-2] <= 1e-12 * (1 + np.abs(value))
            if len(moves) > 3 and (settled | ~(np.abs(value) < _FAR)).all():
                break
        value = np.where(np.abs(value) < _FAR, value, np.nan)
        lost = np.isnan(value) | (np.abs(x).max(axis=-1) > 1e3)
        moved = 3 * np.maximum(moves[-1], moves[max(-2, -len(moves))]) + 1e-7 * (not domain.where.whole)
        drift = moved[..., None] * np.cos(np.arange(domain.size))
        x = np.where(lost[..., None], np.nan, x) + np.arange(2)[:, None] * drift
        return Minimum(domain.value(x), within(value, 5 * sum(gains[-2:]) + 1e-7 * (1 + np.abs(value))))

    def _steps(self, x: Numbers, radius: Numbers, rng: np.random.Generator) -> Numbers:
        """Newton's steps, steps against the gradient, and random ones."""
        ev, size = self.ev, self.domain.size
        h = 1e-4 * (1 + np.abs(x).max(axis=-1, keepdims=True))
        with ev.axis(len(_stencil(size)), self.binder, self.scope) as places:
            values = np.moveaxis(ev.along(self._values(x + h * _stencil(size)[places]), places), 0, -1)
        up, down = (part.reshape((*part.shape[:-1], size, size)) for part in np.split(values[..., 1:], 2, -1))
        gradient = np.nan_to_num(np.diagonal(up - down, 0, -2, -1) / (2 * h), posinf=0, neginf=0)
        bends = (up + down - 2 * values[..., :1, None]) / h[..., None] ** 2
        own = np.diagonal(bends, 0, -2, -1)
        hessian = np.nan_to_num(2 * bends - (own[..., None] + own[..., None, :]) / 2, posinf=0, neginf=0)
        curvatures, directions = np.linalg.eigh(hessian)
        along = (gradient[..., None] * directions).sum(axis=-2) / (np.abs(curvatures) + 1e-6)
        newton = (directions * along[..., None, :]).sum(axis=-1)
        count = 6 + 6 * size
        noise = rng.normal(size=(count, size)) * np.geomspace(0.02, 2, count)[:, None]
        kinds = (
            np.multiply.outer(-_STRIDES, newton),
            np.multiply.outer(-_SLIDES, gradient),
            # A linear function is least at a corner of a cube, or on an axis.
            np.multiply.outer([-1e9], np.sign(gradient)),
            np.multiply.outer(
                [-1e9], np.sign(gradient) * (np.abs(gradient) == np.abs(gradient).max(-1, keepdims=True))
            ),
            noise.reshape((count,) + (1,) * radius.ndim + (size,)) * radius[..., None],
        )
        batch = np.broadcast_shapes(*(kind.shape[1:] for kind in kinds))
        return np.concatenate([np.broadcast_to(kind, (len(kind), *batch)) for kind in kinds])
