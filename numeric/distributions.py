"""Seeded families of distributions over (x, y), each with a known eta(x) = P(y = +1 | x)."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from numeric.functions import Floats

DIMENSION = 2


class Sample(NamedTuple):
    """Independent draws: a row of x, its eta and its label y = ±1 for each."""

    x: Floats
    eta: Floats
    y: Floats


Distribution: TypeAlias = Callable[[Generator, int], Sample]


def draw_labels(rng: Generator, eta: Floats) -> Floats:
    """Independent labels, each +1 with probability eta."""
    return np.where(rng.random(eta.shape) < eta, 1.0, -1.0)


def on_atoms(x: Floats, eta: Floats, probabilities: Floats) -> Distribution:
    """The distribution that puts the given probabilities on the rows of x."""

    def draw(rng: Generator, size: int) -> Sample:
        atom = rng.choice(len(eta), size, p=probabilities)
        return Sample(x[atom], eta[atom], draw_labels(rng, eta[atom]))

    return draw


def finite(rng: Generator) -> Distribution:
    """A few atoms with arbitrary weights and eta."""
    count = int(rng.integers(2, 9))
    return on_atoms(rng.normal(size=(count, DIMENSION)), rng.random(count), rng.dirichlet(np.ones(count)))


def ties(rng: Generator) -> Distribution:
    """Heavy atoms at eta = 1/2 and well to each side, with one at the origin, where linear scores tie."""
    eta = np.array([0.5, 0.5, rng.uniform(0.05, 0.2), rng.uniform(0.8, 0.95)])
    x = rng.normal(size=(len(eta), DIMENSION))
    x[0] = 0
    return on_atoms(x, eta, np.array([0.15, 0.15, 0.35, 0.35]))


def gaussian_mixture(rng: Generator) -> Distribution:
    """Two Gaussians for each class. The label is drawn first, and eta follows by Bayes' rule."""
    labels = np.array([1.0, 1.0, -1.0, -1.0])
    means = rng.normal(scale=1.5, size=(len(labels), DIMENSION))
    weights = rng.dirichlet(np.full(len(labels), 4.0))

    def draw(rng: Generator, size: int) -> Sample:
        component = rng.choice(len(labels), size, p=weights)
        x = means[component] + rng.normal(size=(size, DIMENSION))
        # The factor exp(-|x|^2 / 2) is common to all components and cancels.
        density = weights * np.exp(x @ means.T - (means**2).sum(axis=1) / 2)
        positive, negative = density[:, 0] + density[:, 1], density[:, 2] + density[:, 3]
        return Sample(x, positive / (positive + negative), labels[component])

    return draw


def near_half(rng: Generator) -> Distribution:
    """Labels that are almost pure noise: eta crowds around 1/2."""
    width = rng.uniform(0.02, 0.2)
    return _along_a_direction(rng, lambda t: 0.5 + width * np.tanh(t) ** 3)


def noiseless(rng: Generator) -> Distribution:
    """Labels that x determines: eta is 0 or 1."""
    threshold = rng.uniform(-0.3, 0.3)
    return _along_a_direction(rng, lambda t: np.where(t > threshold, 1.0, 0.0))


def _along_a_direction(rng: Generator, profile: Callable[[Floats], Floats]) -> Distribution:
    direction = rng.normal(size=DIMENSION)
    direction /= np.linalg.norm(direction)

    def draw(rng: Generator, size: int) -> Sample:
        x = rng.normal(size=(size, DIMENSION))
        eta = profile(x @ direction)
        return Sample(x, eta, draw_labels(rng, eta))

    return draw


DISTRIBUTIONS: Mapping[str, Callable[[Generator], Distribution]] = {
    "finite": finite,
    "ties": ties,
    "Gaussian mixture": gaussian_mixture,
    "near 1/2": near_half,
    "noiseless": noiseless,
}
