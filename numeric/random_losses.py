"""Seeded families of losses Φ(u), for claims about every loss of a kind. All are bounded below."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, TypeAlias

import numpy as np
from numpy.random import Generator

from numeric.definitions import exponential, hinge, logistic
from numeric.functions import Floats, Vectorised
from numeric.settings import require_choice

Family: TypeAlias = Literal["any", "convex", "nondecreasing", "convex_nondecreasing", "dominates_01"]

_COST = 500  # One loss counts as this many samples.
_LEAST = 8  # Losses tried at any sample size.
_BLOCKS: tuple[Vectorised, ...] = (hinge, exponential, logistic, lambda u: hinge(u) ** 2)


def random_losses(rng: Generator, family: Family, samples: int) -> Iterator[Vectorised]:
    """As many members of the family as `samples` pays for."""
    require_choice("losses", family, _FAMILIES)
    return (_FAMILIES[family](rng) for _ in range(max(_LEAST, math.ceil(samples / _COST))))


def _zigzag(rng: Generator, heights: Floats) -> Vectorised:
    knots = np.sort(rng.uniform(-3, 3, len(heights)))
    return lambda u: np.asarray(np.interp(u, knots, heights))


def _any(rng: Generator) -> Vectorised:
    return _zigzag(rng, rng.normal(size=8))


def _nondecreasing(rng: Generator) -> Vectorised:
    ramps, jump = _zigzag(rng, np.sort(rng.normal(size=6))), rng.integers(-1, 2)
    return lambda u: ramps(u) + (u >= jump)


def _convex_nondecreasing(rng: Generator) -> Vectorised:
    """A constant, plus positive multiples of one or two standard losses, stretched and shifted."""
    floor = rng.normal()
    parts = [
        (_BLOCKS[rng.integers(len(_BLOCKS))], rng.uniform(0.3, 2), rng.uniform(0.3, 2), rng.uniform(-0.9, 1))
        for _ in range(rng.integers(1, 3))
    ]
    return lambda u: np.asarray(floor + sum(a * block(b * u + shift) for block, a, b, shift in parts))


def _convex(rng: Generator) -> Vectorised:
    rising, falling = _convex_nondecreasing(rng), _convex_nondecreasing(rng)
    return lambda u: rising(u) + falling(-u)


def _dominates_01(rng: Generator) -> Vectorised:
    """The step 1[u >= 0], plus something non-negative, which is often nothing."""
    extra, weight = _any(rng), rng.choice([0.0, 0.1, 1.0])
    return lambda u: (u >= 0) + weight * np.maximum(extra(u), 0)


_FAMILIES: Mapping[str, Callable[[Generator], Vectorised]] = {
    "any": _any,
    "convex": _convex,
    "nondecreasing": _nondecreasing,
    "convex_nondecreasing": _convex_nondecreasing,
    "dominates_01": _dominates_01,
}
