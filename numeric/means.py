"""Confidence bounds on an expectation that hold at every sample size, for bounded and unbounded quantities.

The values are clipped, and the clipped mean is bounded by the empirical Bernstein inequality (Maurer and
Pontil, 2009). What clipping can hide is bounded apart, from what is known of the tails. Where nothing is
known of a tail, the bound on that side is infinite: no sample rules out a rare and huge value.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from numeric.functions import Floats

SAMPLES = 100_000
PILOT = 1_000  # Draws that only choose where to clip.
RESOLUTION = 0.1  # Two sides that cannot be told apart agree only if they are known to this share.


class Floor(NamedTuple):
    """A quantity is below `levels[k]` with probability at most `chances[k]`. The levels fall."""

    levels: Floats
    chances: Floats

    @staticmethod
    def at(level: float) -> "Floor":
        return Floor(np.array([level]), np.zeros(1))

    def shortfalls(self) -> Floats:
        """For each level, a bound on the expected distance below it."""
        with np.errstate(invalid="ignore", over="ignore"):
            layers = np.nan_to_num(-np.diff(self.levels) * self.chances[:-1], nan=np.inf, posinf=np.inf)
            return np.append(np.cumsum(layers[::-1])[::-1], 0.0)


@dataclass(frozen=True)
class Estimate:
    """An interval for an expectation, with the plain mean and the mean size of the values."""

    low: float
    high: float
    mean: float
    size: float

    @property
    def resolved(self) -> bool:
        return self.high - self.low <= 2 * RESOLUTION * self.size + 1e-12


def estimate(
    pilot: tuple[Floats, Floats],
    draws: Iterable[tuple[Floats, Floats]],
    floors: tuple[Floor, Floor],
    samples: int,
    risk: float,
) -> Estimate:
    """An interval that misses the expectation with probability at most `risk`.

    Each draw is known to lie between two values. `floors` are those of the quantity and of its negative.
    """
    exponent = math.log(4 / risk)
    lower, upper = (
        _LowerBound(values, floor, samples, exponent)
        for values, floor in zip((pilot[0], -pilot[1]), floors, strict=True)
    )
    mean = size = 0.0
    for low, high in draws:
        lower.add(low)
        upper.add(-high)
        middle = (low / 2 + high / 2) / samples
        mean, size = mean + float(middle.sum()), size + float(np.abs(middle).sum())
    return Estimate(lower.value(), -upper.value(), mean, size if math.isfinite(size) else 0.0)


def show(low: float, high: float) -> str:
    """An interval in words."""
    if f"{low:.6g}" == f"{high:.6g}":
        return f"{high:.6g}"
    if math.isfinite(low) and math.isfinite(high):
        digits = min(12, max(3, 2 + math.ceil(math.log10(max(abs(low), abs(high)) / (high - low)))))
        return f"between {low:.{digits}g} and {high:.{digits}g}"
    if math.isfinite(low) or math.isfinite(high):
        return f"at least {low:.4g}" if math.isfinite(low) else f"at most {high:.4g}"
    return "of unknown size"


def repeat(samples: int, seed: int) -> str:
    return f"repeat it with samples={samples}, seed={seed}"


class _LowerBound:
    def __init__(self, pilot: Floats, floor: Floor, samples: int, exponent: float) -> None:
        self.samples, self.exponent = samples, exponent
        self.per_range = 7 * exponent / (3 * max(samples - 1, 1))
        shortfalls = floor.shortfalls()
        best = int(np.argmin(shortfalls - self.per_range * floor.levels))
        self.least, self.hidden = float(floor.levels[best]), float(shortfalls[best])
        self.sure = float(floor.levels[-1]) if floor.chances[-1] == 0 else -math.inf
        # Clipping from above only lowers the mean, so any cap is valid. This one spares a light tail.
        finite = pilot[np.isfinite(pilot)]
        middle, top, most = np.quantile(finite, [0.5, 0.99, 1]) if len(finite) else (0.0, 0.0, 0.0)
        self.cap = max(self.least, float(middle + 3 * (top - middle) if top > middle else max(most, top + 1)))
        self.centre = min(max(float(middle), self.least), self.cap)
        self.total = self.squares = 0.0

    def add(self, values: Floats) -> None:
        clipped = np.clip(values, self.least, self.cap) - self.centre
        self.total += float(clipped.sum())
        self.squares += float(np.square(clipped).sum())

    def value(self) -> float:
        n = self.samples
        variance = max(0.0, self.squares - self.total * self.total / n) / max(n - 1, 1)
        noise = math.sqrt(2 * variance * self.exponent / n) + self.per_range * (self.cap - self.least)
        bound = self.centre + self.total / n - noise - self.hidden - 1e-12 * abs(self.centre)
        return max(self.sure, bound) if math.isfinite(bound) else self.sure
