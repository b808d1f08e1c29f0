"""Positions that floats cannot see: very far out, or very close to an endpoint, a kink or a tangency."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from derivations.search.refute.charts import Chart, Position, Ray, moved
from derivations.search.refute.roots import times
from derivations.terms import ZERO, exp

#: Distances are these powers of ten, and their reciprocals.
LADDER = (12, 40, 6, 150, 22, 1000, 400)
#: Past those, distances are written as exp(10^k).
TOWERS = (4, 5, 7, 12, 30, 100)


def _sides(ray: Ray) -> tuple[int, ...]:
    return (-1,) if ray.bounded else (1, -1)


def one_at_a_time(chart: Chart, bases: Sequence[Position]) -> Iterator[Position]:
    """Each base with one coordinate taken to an extreme."""
    rays = [(k, ray) for k, axis in enumerate(chart.axes) if not axis.solved for ray in axis.rays[:8]]
    for base in bases:
        for power in LADDER:
            for k, ray in rays:
                yield from (moved(base, k, ray, Fraction(10) ** (side * power)) for side in _sides(ray))
        for power in TOWERS:
            for k, ray in rays:
                for side in _sides(ray) if not chart.axes[k].whole else ():
                    if side > 0 or ray.start is ZERO:
                        far = times(exp(side * 10**power), ray.direction)
                        yield moved(base, k, Ray(far, ZERO), Fraction(0))


def together(chart: Chart, bases: Sequence[Position], rng: np.random.Generator) -> Iterator[Position]:
    """Without end, a base with several coordinates taken to extremes, mostly of related sizes."""

    def pick(options: Sequence[int]) -> int:
        return options[int(rng.integers(len(options)))]

    while bases:
        position, common = bases[pick(range(len(bases)))], pick((4, 6, 12, 12, 24, 24, 50, 200))
        related = rng.random() < 0.6
        for k, axis in enumerate(chart.axes):
            if not axis.solved and rng.random() < 0.7:
                ray = axis.rays[rng.choice(len(axis.rays), p=np.divide(axis.shares, sum(axis.shares)))]
                power = common * pick((1, 2, 2, 2, 4)) // 2 if related else pick((2, 6, 20, 100, 1000, 1000))
                distance = pick((1, 1, 2, 5)) * Fraction(10) ** (pick(_sides(ray)) * power)
                position = moved(position, k, ray, distance)
        yield position
