"""Closed convex sets with their projections: balls, boxes, half-spaces and segments."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from numeric.meanings.evaluator import Evaluator
from numeric.meanings.logic import equal
from numeric.meanings.values import TIED, TRUE, Array, Numbers, Region, Value, best, coordinates, shaped_like

Projection = Callable[[Numbers], Numbers]


def draw_projection(rng: Generator, size: int) -> Projection:
    centre = rng.normal(size=size) * rng.choice([0, 0.3, 1])
    reach, direction = rng.choice([0.1, 0.5, 1, 2]), rng.normal(size=size)
    direction /= np.linalg.norm(direction)

    def along(x: Numbers) -> Numbers:
        return ((x - centre) @ direction)[..., None]

    def ball(x: Numbers) -> Numbers:
        distance = np.linalg.norm(x - centre, axis=-1, keepdims=True)
        return np.where(distance <= reach, x, centre + (x - centre) * reach / distance)

    kinds: tuple[Projection, ...] = (
        ball,
        ball,
        lambda x: np.clip(x, centre - reach, centre + reach * np.abs(direction)),
        lambda x: x - np.maximum(along(x), 0) * direction,
        lambda x: centre + np.clip(along(x), -reach, reach) * direction,
    )
    return kinds[rng.integers(len(kinds))]


def region(ev: Evaluator, projection: Projection, shape: tuple[int, int]) -> Region:
    def project(x: Value) -> Value:
        return shaped_like(x, projection(coordinates(x)))

    def contains(x: Value) -> Numbers:
        if not isinstance(x, Array) or x.shape != shape:
            return np.float64(-TRUE)
        nearest = project(x)
        grade = equal(ev, x, nearest)
        return np.where(best((x.data == nearest.data).all(axis=(-2, -1))) & (grade == TIED), TRUE, grade)

    return Region(contains, project, shape)
