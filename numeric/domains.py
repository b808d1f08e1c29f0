"""Where a variable ranges, and points drawn from there with ties and kinks among them."""

import math
from collections.abc import Iterator, Mapping
from typing import Literal, TypeAlias

import numpy as np
from numpy.random import Generator

from numeric.functions import Floats, Mask
from numeric.settings import chunks, require_choice

Domain: TypeAlias = Literal["real", "positive", "unit", "label"] | tuple[float, float]

_ENDS = {"real": (-math.inf, math.inf), "positive": (0.0, math.inf), "unit": (0.0, 1.0), "label": (-1.0, 1.0)}
# Arithmetic on these is exact in floats, so that ties such as x = rho / 2 really occur.
_ROUND = np.array([0.0, 0.0, 0.0, 0.25, 0.5, 0.5, 0.75, 1.0, 1.0, 1.5, 2.0, 3.0, 4.0])


def ends(domain: Domain) -> tuple[float, float]:
    """The least and greatest value of a domain. Raises ValueError if it is not one."""
    if isinstance(domain, str):
        require_choice("domain", domain, _ENDS)
        return _ENDS[domain]
    if not (isinstance(domain, tuple | list) and len(domain) == 2 and domain[0] < domain[1]):
        raise ValueError(f"domain={domain!r} must be a name or a pair (low, high) with low < high")
    return float(domain[0]), float(domain[1])


def contains(domain: Domain, values: Floats) -> Mask:
    low, high = ends(domain)
    if domain == "label":
        return np.asarray(np.abs(values) == 1)
    return (values > low if domain == "positive" else values >= low) & (values <= high)


def spread(rng: Generator, domain: Domain, size: int) -> Floats:
    """Values in general position: uniform on a bounded domain, and from 0.01 to 100 away from an end or 0."""
    low, high = ends(domain)
    signs = rng.choice([-1.0, 1.0], size)
    if domain == "label":
        return signs
    if math.isfinite(high - low):
        return rng.uniform(low, high, size)
    distance = 10 ** rng.triangular(-2, 0, 2, size)
    return low + distance if low > -math.inf else high - distance if high < math.inf else signs * distance


def points(rng: Generator, over: Mapping[str, Domain], samples: int) -> Iterator[list[Floats]]:
    """Chunks of points, as a column for each variable.

    A value is in general position, a round number, an end of its domain, or ± another variable's value.
    """
    if not over:
        raise ValueError("over={} must name at least one variable")
    for size in chunks(samples):
        columns = [_with_landmarks(rng, domain, size) for domain in over.values()]
        for index, domain in enumerate(over.values()):
            others = np.stack(columns)[rng.integers(len(columns), size=size), np.arange(size)]
            tied = others * rng.choice([1.0, 1.0, -1.0], size)
            columns[index] = np.where((rng.random(size) < 0.2) & contains(domain, tied), tied, columns[index])
        yield columns


def describe(names: Mapping[str, object], values: list[Floats], index: int) -> str:
    """One point, as `x = 1, rho = 0.5`."""
    return ", ".join(f"{name} = {column[index]:.12g}" for name, column in zip(names, values, strict=True))


def _with_landmarks(rng: Generator, domain: Domain, size: int) -> Floats:
    landmarks = np.concatenate([_ROUND, 0.0 - _ROUND, ends(domain)])
    landmarks = landmarks[np.isfinite(landmarks) & contains(domain, landmarks)]
    return np.where(rng.random(size) < 0.4, rng.choice(landmarks, size), spread(rng, domain, size))
