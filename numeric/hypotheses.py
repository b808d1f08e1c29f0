"""Seeded families of hypotheses, with scores in [-2, 2]. Each sees x and eta(x), and never a label."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from numeric.distributions import DIMENSION
from numeric.functions import Floats

Hypothesis: TypeAlias = Callable[[Floats, Floats], Floats]


def linear(rng: Generator) -> Hypothesis:
    """A clipped linear score with no intercept."""
    weights = rng.normal(size=DIMENSION)
    return lambda x, eta: np.clip(x @ weights, -2.0, 2.0)


def stepped(rng: Generator) -> Hypothesis:
    """A linear score rounded to halves, so that it is exactly 0 on a slab."""
    score = linear(rng)
    return lambda x, eta: np.round(2 * score(x, eta)) / 2


def plug_in(rng: Generator) -> Hypothesis:
    """The score of an imperfect estimate of eta."""
    noise, size = linear(rng), rng.uniform(0.05, 0.5)
    return lambda x, eta: 2 * eta - 1 + size * noise(x, eta)


def contrary(rng: Generator) -> Hypothesis:
    """The worst classifier: it predicts the less likely label everywhere."""
    size = rng.uniform(0.1, 2)
    return lambda x, eta: np.where(eta >= 0.5, -size, size)


def zero(rng: Generator) -> Hypothesis:
    """A tie everywhere."""
    return lambda x, eta: np.zeros_like(eta)


def tied_below(rng: Generator) -> Hypothesis:
    """A tie just where it costs, at eta <= 1/2. Errors on the two sides of 1/2 cannot cancel here."""
    size = rng.uniform(0.1, 2)
    return lambda x, eta: np.where(eta <= 0.5, 0.0, size)


def tied_above(rng: Generator) -> Hypothesis:
    """A tie just where it is free, at eta >= 1/2."""
    size = rng.uniform(0.1, 2)
    return lambda x, eta: np.where(eta >= 0.5, 0.0, -size)


HYPOTHESES: Mapping[str, Callable[[Generator], Hypothesis]] = {
    "linear": linear,
    "stepped": stepped,
    "plug-in": plug_in,
    "contrary": contrary,
    "zero": zero,
    "tied below 1/2": tied_below,
    "tied above 1/2": tied_above,
}
