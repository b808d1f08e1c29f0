"""Many positions in a chart at once, drawn at random and evaluated in floats."""

from __future__ import annotations

from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from derivations.search.refute.charts import Axis, Chart, Position
from derivations.search.refute.continuum import Estimates
from derivations.search.refute.floats import Array
from derivations.search.refute.numbers import from_float

#: Each position takes many floats where a binder is estimated, so a cloud has about this many.
ESTIMATED = 200
_DENOMINATORS = np.array([1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 16, 20, 100, 1000])


@cache
def _distances() -> Array:
    """Distances to draw from, by whether the ray is bounded and whether it is open.

    The first quarter of each row holds only simple numbers, and the last very small or large ones.
    """
    rng = np.random.default_rng(0)
    inside = [1 / 2] * 6 + [1 / 4, 3 / 4, 1 / 3, 2 / 3] * 2 + [k / 10 for k in (1, 2, 4, 6, 8, 9)]
    outside = [1.0] * 9 + [2.0] * 4 + [1 / 2] * 3 + [3, 3, 4, 5, 10, 1 / 4, 1 / 3, 3 / 2, 1 / 10]
    table = np.empty((2, 2, 4096))
    for bounded, simple in enumerate((outside, inside)):
        side = 1 if bounded else rng.choice([1, -1], 512)
        for is_open in (0, 1):
            starts = [] if is_open else [0.0] * (len(simple) // 2)
            table[bounded, is_open] = np.concatenate(
                (
                    rng.choice(simple + starts, 1792),
                    rng.random(1280) if bounded else np.exp(1.3 * rng.standard_normal(1280)),
                    10 ** (-side * rng.uniform(0.5, 3, 512)),
                    10.0 ** (-side * np.ceil(np.exp(np.minimum(0.7 + rng.exponential(1.1, 512), 5.5)))),
                )
            )
    return table


def draw(axis: Axis, rng: np.random.Generator, count: int, simple: int = 0) -> tuple[Array, Array]:
    """Rays of an axis with distances along them.

    The first `simple` distances are simple numbers. The last, half as many, are 0 or of any scale.
    """
    limits = np.cumsum(axis.shares)
    rays = np.searchsorted(limits, rng.random(count) * limits[-1])
    columns = rng.integers(4096, size=count)
    scaled = slice(count - simple // 2, count)
    columns[:simple] //= 4
    columns[scaled] = 3072 + columns[scaled] // 4
    rows = np.array([2 * ray.bounded + ray.open for ray in axis.rays])[rays]
    distances = _distances().reshape(4, -1)[rows, columns]
    distances[scaled] *= (rows[scaled] % 2 == 1) | (rng.random(simple // 2) < 0.6)
    return rays, distances


class Cloud:
    """`rays` and `distances` have a row for each axis and a column for each position."""

    def __init__(self, chart: Chart, rays: Array, distances: Array) -> None:
        self.chart, self.rays, self.distances = chart, rays, distances
        self.count = rays.shape[1]
        self.floats = Estimates()
        self.values = np.empty_like(distances)
        for k, axis in enumerate(chart.axes):
            self.values[k] = self._place(axis, rays[k], distances[k])

    @classmethod
    def random(cls, chart: Chart, rng: np.random.Generator, count: int) -> Cloud:
        count = min(count, max(ESTIMATED, count // 8)) if chart.unfolding.is_estimated else count
        rays, distances = np.empty((len(chart.axes), count), int), np.empty((len(chart.axes), count))
        for k, axis in enumerate(chart.axes):
            rays[k], distances[k] = draw(axis, rng, count, count // 3)
        # Many inequalities are tightest where all unknowns are alike.
        alike = [k for k, axis in enumerate(chart.axes) if axis.unknown not in chart.unfolding.weights]
        for k in alike[1:] if len(alike) > 3 else ():
            rays[k, ::16] = rays[alike[0], ::16] % len(chart.axes[k].rays)
            distances[k, ::16] = distances[alike[0], ::16]
        return cls(chart, rays, distances)

    def _place(self, axis: Axis, rays: Array, distances: Array) -> Array:
        table = np.empty((3, len(axis.rays), self.count))
        for k, ray in enumerate(axis.rays):
            table[0, k], table[1, k] = self.floats(ray.start)
            table[2, k] = self.floats(ray.direction)[0]
        start, size, direction = table[:, rays, np.arange(self.count)]
        value = start + distances * direction
        if axis.whole:
            value = np.rint(value)
        self.floats.found[axis.unknown] = value, size + abs(value)
        return value

    @cached_property
    def feasible(self) -> Array:
        """Where the hypotheses seem to hold."""
        found = np.ones(self.count, bool)
        for hypothesis in self.chart.unfolding.given:
            found &= self.floats.truth(hypothesis) == 1
        return found

    @cached_property
    def truth(self) -> Array:
        """The truth of the claim, or NaN where a hypothesis fails."""
        return np.where(self.feasible, self.floats.truth(self.chart.unfolding.claim), np.nan)

    def slack(self, yardstick: Array) -> Array:
        """The claim's slack, squeezed below 2. Where a hypothesis fails it is over 2, the more the worse."""
        slack = np.arctan(self.floats.slack(self.chart.unfolding.claim, yardstick))
        if self.feasible.sum() * 8 < self.count:
            misses = (-self.floats.slack(h, np.float64(1)) for h in self.chart.unfolding.given)
            slack = np.where(self.feasible, slack, 3 + sum(np.maximum(miss, 0) for miss in misses))
        else:
            slack = np.where(self.feasible, slack, np.inf)
        return np.where(np.isnan(slack), np.inf, slack)

    def simplest(self, chosen: Array, count: int) -> list[Position]:
        """Among the chosen positions, distinct ones whose values look simplest."""
        columns = np.flatnonzero(chosen)[:300]
        if not columns.size:
            return []
        values = self.values[:, columns]
        scaled = values[..., None] * _DENOMINATORS
        fits = abs(scaled - np.rint(scaled)) <= 1e-12 * abs(scaled)
        # A landmark has a closed form, however its digits look.
        unknown = np.where(self.distances[:, columns] == 0, 50, 1e5) + 1 / abs(values)
        bottoms = np.where(fits.any(axis=2), _DENOMINATORS[fits.argmax(axis=2)], unknown)
        costs = (np.log2(bottoms * (1 + abs(values) * bottoms)) + 0.3 * (values < 0)).sum(axis=0)
        distinct: dict[bytes, int] = {}
        for k in np.argsort(costs, kind="stable"):
            distinct.setdefault(values[:, k].tobytes(), columns[k])
            if len(distinct) == count:
                break
        return [self.position(column) for column in distinct.values()]

    def position(self, column: int) -> Position:
        rows = zip(self.chart.axes, self.rays[:, column], self.distances[:, column], strict=True)
        return tuple((axis.rays[k], from_float(d) if np.isfinite(d) else Fraction(0)) for axis, k, d in rows)
