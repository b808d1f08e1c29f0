"""Claims about Rademacher averages, against every sign vector on small random classes."""

import math
from collections.abc import Iterator, Sequence
from typing import SupportsFloat

import numpy as np
from numpy.random import Generator

from numeric.definitions import margin_loss
from numeric.functions import Floats, Formula, vectorise
from numeric.outcome import CrossCheck
from numeric.rademacher import rademacher_finite, rademacher_linear
from numeric.relations import fails
from numeric.settings import DEFAULT_SAMPLES, chunks, require_sampling
from numeric.trials import Trial, judge

_COST = 50  # One class counts as this many samples.
_LEAST = 24  # Classes tried at any sample size.


def check_contraction(
    bound: Formula, *, absolute: bool = False, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check that L-Lipschitz maps Φ_1 … Φ_m leave a class with an average of at most bound(L, rademacher).

    With `absolute`, both averages take the supremum of the sum's absolute value.
    """
    require_sampling(samples, seed)
    claimed, rng = vectorise(bound, ("L", "rademacher")), np.random.default_rng(seed)

    def average(values: Floats) -> Floats:
        return _average(np.vstack([values, -values]) if absolute else values)

    def trial(values: Floats) -> Trial:
        constant = 10 ** rng.uniform(-1, 1)
        mapped = constant * _contract(rng, values)
        case = f"for L = {constant:.6g} and {_size(values)}"
        return Trial(average(mapped), claimed(constant, average(values)), lambda _: case)

    method = "every sign vector, on random finite classes and Lipschitz maps"
    return judge(map(trial, _classes(rng, samples)), "<=", method)


def check_label_absorption(
    average: Formula,
    *,
    labels: Sequence[SupportsFloat] = (-1, 1),
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that multiplying each point's values by one of `labels` makes the average average(rademacher)."""
    require_sampling(samples, seed)
    choices = _numbers("labels", labels)
    claimed, rng = vectorise(average, (None,)), np.random.default_rng(seed)

    def trial(values: Floats) -> Trial:
        y = rng.choice(choices, values.shape[1])
        case = f"for the labels {y} and {_size(values)}"
        return Trial(_average(y * values), claimed(_average(values)), lambda _: case)

    method = "every sign vector, on random finite classes and labels"
    return judge(map(trial, _classes(rng, samples)), "=", method)


def check_linear_class(bound: Formula, *, samples: int = DEFAULT_SAMPLES, seed: int = 0) -> CrossCheck:
    """Check that {w·x : ‖w‖ <= Lambda} has an average of at most bound(r, Lambda, m) where ‖x‖ <= r."""
    require_sampling(samples, seed)
    claimed, rng = vectorise(bound, ("r", "Lambda", "m")), np.random.default_rng(seed)

    def trial(x: Floats) -> Trial:
        if rng.random() < 0.3 or not x.any():
            x = np.eye(len(x)) * 10 ** rng.uniform(-1, 1)  # Orthogonal points of one length are the worst.
        r, norm = np.linalg.norm(x, axis=1).max(keepdims=True), 10 ** rng.uniform(-1, 1)
        case = f"for r = {r[0]:.6g}, Lambda = {norm:.6g} and {len(x)} points in dimension {x.shape[1]}"
        return Trial(np.array([rademacher_linear(x, norm).value]), claimed(r, norm, len(x)), lambda _: case)

    method = "every sign vector with its best weights, on random points"
    return judge((trial(values.T) for values in _classes(rng, samples)), "<=", method)


def check_slack(
    level: Formula,
    *,
    counterexample: tuple[Sequence[SupportsFloat], SupportsFloat] | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that every finite set has a member of at least level(supremum, epsilon), for 0 < epsilon < 1.

    Given a `counterexample` (members, epsilon), check instead that no member reaches the level there.
    """
    require_sampling(samples, seed)
    claimed, rng = vectorise(level, (None, "epsilon")), np.random.default_rng(seed)
    if counterexample is not None:
        members = _numbers("members", counterexample[0])
        asked = claimed(members.max(), float(counterexample[1]))
        method = "each member of the counterexample against the level"
        if not np.isfinite(asked):
            return CrossCheck(None, 0, method, "the level is undefined on the counterexample")
        detail = f"the level is {asked:.6g} and the largest member {members.max():.6g}"
        return CrossCheck(bool(fails(members, ">=", asked).all()), len(members), method, detail)

    def trial(size: int) -> Trial:
        best = (rng.normal(size=(size, 3)) + rng.normal(0, 3, (size, 1))).max(axis=1)
        epsilon = rng.uniform(1e-3, 1, size)
        return Trial(best, claimed(best, epsilon), lambda i: f"for epsilon = {epsilon[i]:.6g}")

    return judge(map(trial, chunks(samples)), ">=", "the largest member of random finite sets")


def _classes(rng: Generator, samples: int) -> Iterator[Floats]:
    """Tables of 1 to 8 hypotheses on 1 to 8 points. Some have ties, and some lie to one side of 0."""
    for _ in range(max(_LEAST, math.ceil(samples / _COST))):
        values = rng.normal(rng.choice([0, 0, -2, 2]), 1, rng.integers(1, 9, 2))
        yield (values.round() if rng.random() < 0.3 else values) * 10 ** rng.uniform(-1, 1)


def _contract(rng: Generator, values: Floats) -> Floats:
    """The values under a 1-Lipschitz map for each point: a line (the worst), a fold, a ramp or a wave."""
    m = values.shape[1]
    moved = values - rng.normal(size=m)
    shapes = [moved, np.abs(moved), margin_loss(moved, 1.0), np.sin(moved)]
    kinds = rng.integers(rng.choice([1, len(shapes)]), size=m)
    return np.asarray(rng.choice([-1, 1], m) * np.choose(kinds, shapes) + rng.normal(0, 3, m))


def _average(values: Floats) -> Floats:
    return np.array([rademacher_finite(values).value])


def _size(values: Floats) -> str:
    return f"a class of size {len(values)} with m = {values.shape[1]}"


def _numbers(name: str, given: Sequence[SupportsFloat]) -> Floats:
    numbers = np.array([float(value) for value in given])
    if not numbers.size or not np.isfinite(numbers).all():
        raise ValueError(f"{name}={given!r} must be one or more finite numbers")
    return numbers
