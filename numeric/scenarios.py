"""Every family of distributions against every family of hypotheses, as a stream of scored samples."""

from collections.abc import Iterator
from typing import NamedTuple

from numpy.random import Generator

from numeric.distributions import DISTRIBUTIONS
from numeric.functions import Floats
from numeric.hypotheses import HYPOTHESES
from numeric.settings import chunks

SCENARIOS = len(DISTRIBUTIONS) * len(HYPOTHESES)


class Scored(NamedTuple):
    """One chunk of the draws of one scenario."""

    scenario: str
    eta: Floats
    h: Floats
    y: Floats


def scored_samples(rng: Generator, samples: int) -> Iterator[Scored]:
    """Draw `samples` labelled points from a member of each family, and score them with each hypothesis."""
    for family, choose_distribution in DISTRIBUTIONS.items():
        draw = choose_distribution(rng)
        hypotheses = {name: choose(rng) for name, choose in HYPOTHESES.items()}
        for size in chunks(samples):
            x, eta, y = draw(rng, size)
            for name, score in hypotheses.items():
                yield Scored(f"the '{family}' distribution with the '{name}' score", eta, score(x, eta), y)
