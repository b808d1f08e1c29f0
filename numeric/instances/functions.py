"""Functions that have their traits by construction: sums of ridges with known slopes and curvatures."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from numeric.instances.parameters import Parameters
from numeric.instances.traits import Traits
from numeric.meanings.evaluator import Evaluator
from numeric.meanings.values import Numbers


class Ridge(NamedTuple):
    """A function of one number, with bounds on its slope, its curvature and its values."""

    at: Callable[[Numbers], Numbers]
    slope: float
    curvature: float
    low: float
    high: float
    #: Its traits. One that is "coercive" has a minimum, and so has a sum of them.
    traits: str


_BELL = Ridge(lambda u: np.exp(-(u**2)), 0.86, 2, 0, 1, "differentiable")
_RIDGES = (
    Ridge(lambda u: u**2 / 2, inf, 1, 0, inf, "convex differentiable coercive"),
    Ridge(lambda u: np.sqrt(1 + u**2) - 1, 1, 1, 0, inf, "convex differentiable coercive"),
    Ridge(lambda u: np.maximum(np.abs(u) - 2, 0) ** 4, inf, inf, 0, inf, "convex differentiable coercive"),
    Ridge(np.abs, 1, inf, 0, inf, "convex"),
    Ridge(lambda u: np.logaddexp(0, u), 1, 0.25, 0, inf, "convex differentiable rising"),
    Ridge(lambda u: np.maximum(u, 0), 1, inf, 0, inf, "convex rising"),
    Ridge(lambda u: u, 1, 0, -inf, inf, "convex concave differentiable rising"),
    Ridge(np.tanh, 1, 0.77, -1, 1, "differentiable rising"),
    Ridge(np.sin, 1, 1, -1, 1, "differentiable coercive"),
    Ridge(lambda u: np.clip(u, -1, 1), 1, inf, -1, 1, "rising"),
    _BELL,
)
_CONSTANT = Ridge(lambda u: 0 * u, 0, 0, 0, 0, "convex concave differentiable rising coercive")
_OPTIONAL = ("convex", "concave", "rising", "falling")


class Function:
    """offset + tilt·x + modulus/2 |x - centre|² ± amplitude · Σ shareₖ ridge(wₖ·(x - centre) + shiftₖ).

    Each wₖ has the length `frequency`, and the shares add up to at most 1.
    """

    def __init__(self, rng: Generator, traits: Traits, size: int, wishes: set[str]) -> None:
        """`wishes` may hold "differentiable", "coercive" and "fading", where the problem has use for that."""
        self.rng, self.traits, self.size = rng, traits, size
        asked = {
            *traits.bounds,
            *([_OPTIONAL[rng.integers(4)]] if traits.other and rng.random() < 0.5 else []),
        }
        asked |= {"convex"} if "strongly_convex" in asked else set()
        self.sign = -1 if "concave" in asked else 1 if "convex" in asked else int(rng.choice([-1, 1]))
        needed = {"convex"} if asked & {"convex", "concave"} else set()
        needed |= {"concave"} if asked >= {"convex", "concave"} else set()
        needed |= {"rising"} if asked & {"rising", "falling"} else set()
        needed |= asked & {"differentiable"}
        fitting = [r for r in _RIDGES if needed <= {*r.traits.split()} and self._leaves_room(r)]
        fitting = [r for r in fitting if wishes - {"fading"} <= {*r.traits.split()}] or fitting
        flat = (
            not fitting or asked >= {"rising", "falling"} or rng.random() < (0.15 if traits.other else 0.04)
        )
        self.ridge = _CONSTANT if flat else fitting[rng.integers(len(fitting))]
        #: One that dies away is a sum of bells.
        self.fading = "fading" in wishes and _BELL in fitting and rng.random() < 0.6
        self.ridge = _BELL if self.fading else self.ridge
        if "coercive" in wishes and not asked & {"convex", "concave"}:
            self.sign = 1
        count = size + 2 if not asked or rng.random() < 0.6 else 1
        self.frequency = float(rng.choice([0.5, 1, 1, 2, 3]))
        directions = rng.normal(size=(count, size))
        #: With a ridge along each axis, a change of one coordinate changes one ridge.
        self.additive = "oscillation" in asked and "lipschitz" not in asked and rng.random() < 0.6
        if self.additive:  # Steep ridges use all the room that each coordinate has.
            directions, self.frequency = np.eye(size), 4 * self.frequency
        if "rising" in needed:
            directions = np.abs(directions) * self.sign * (1 if "rising" in asked else -1)
        self.directions = self.frequency * directions / np.linalg.norm(directions, axis=1, keepdims=True)
        #: A plain one is its ridge about the origin.
        self.plain = rng.random() < (0.5 if traits.other else 0.15)
        self.shifts = rng.normal(size=len(directions)) * (not self.plain)
        self.fullness = float(rng.choice([1, 1, rng.uniform(0.2, 1)]))
        bounded = asked & {"low", "high", "oscillation", "lipschitz", "rising", "falling"}
        self.tilted = not (bounded or self.plain or ("coercive" in wishes and "strongly_convex" not in asked))
        self.tilted &= bool(rng.random() < 0.6) and not self.fading

    def _leaves_room(self, ridge: Ridge) -> bool:
        low, high = (ridge.low, ridge.high) if self.sign > 0 else (-ridge.high, -ridge.low)
        needs = {"low": low, "high": high, "oscillation": high - low, "lipschitz": ridge.slope}
        return all(
            np.isfinite(x)
            for trait, x in {**needs, "smooth": ridge.curvature}.items()
            if trait in self.traits
        )

    def _bound(self, ev: Evaluator, trait: str, otherwise: float) -> Numbers:
        tightest = np.maximum if trait in ("low", "strongly_convex") else np.minimum
        return reduce(tightest, (ev.value(term, {}) for term in self.traits.bounds.get(trait, ())), otherwise)

    def at(self, ev: Evaluator, parameters: Parameters, x: Numbers) -> Numbers:
        """Its values at points with their coordinates along the last axis."""
        if self not in ev.memo:
            ev.memo[self] = self._coefficients(ev, parameters)
        centre, weights, offset, tilt, modulus = ev.memo[self]
        y = x - centre
        value = offset + (weights * self.ridge.at(y @ self.directions.T + self.shifts)).sum(axis=-1)
        if self.tilted:
            value = value + (tilt * x).sum(axis=-1)
        return ev.rounded(
            value + modulus / 2 * (y**2).sum(axis=-1) if "strongly_convex" in self.traits else value
        )

    def _coefficients(self, ev: Evaluator, parameters: Parameters) -> tuple[Numbers, ...]:
        ridge, rng, count = self.ridge, self.rng, len(self.shifts)

        def read(part: str, *shape: int) -> Numbers:
            if self.fading and part == "offset":
                return np.float64(0)
            scale = 0.0 if self.plain and part != "shares" else 1.0
            return parameters.read(ev, (self, part), lambda: scale * rng.normal(size=shape))

        low, high = self._bound(ev, "low", -inf), self._bound(ev, "high", inf)
        modulus, width = self._bound(ev, "strongly_convex", 0.0), np.float64(ridge.high - ridge.low)
        rooms = (
            (high - low, width),
            (self._bound(ev, "oscillation", inf), width / (count if self.additive else 1)),
            (self._bound(ev, "lipschitz", inf), ridge.slope * self.frequency),
            (self._bound(ev, "smooth", inf) - modulus, ridge.curvature * self.frequency**2),
        )
        limit = reduce(np.fmin, (np.maximum(room, 0) / np.float64(use) for room, use in rooms), np.inf)
        shares = np.ones(count) if self.additive else np.abs(read("shares", count))
        total = shares.sum(axis=-1)
        amplitude = np.where(np.isfinite(limit), self.fullness * limit, total)
        ends = (
            np.nan_to_num(self.sign * amplitude * end, nan=0.0)
            for end in (ridge.low, ridge.high)[:: self.sign]
        )
        least, most = (bound - end for bound, end in zip((low, high), ends, strict=True))
        offset = np.minimum(
            np.maximum(read("offset"), np.where(np.isinf(low), low, least)),
            np.where(np.isinf(high), high, most),
        )
        weights = (self.sign * amplitude / total)[..., None] * shares
        return (
            read("centre", self.size),
            weights,
            offset,
            read("tilt", self.size) if self.tilted else 0.0,
            modulus,
        )
