"""How often a generalisation bound fails over repeated samples.

x is uniform on a few orthogonal points, and a hypothesis gives each of them one of two scores. So risks and
Rademacher averages are exact, and the hypothesis that overfits a sample most is found point by point.
"""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from numeric.concentration import FALSE_ALARM
from numeric.definitions import error, margin_loss
from numeric.functions import Floats, Formula, Vectorised, vectorise
from numeric.outcome import CrossCheck
from numeric.relations import fails
from numeric.settings import DEFAULT_SAMPLES, chunks, require_choice, require_sampling

Theorem: TypeAlias = Literal["margin", "margin_empirical", "vc", "svm"]

_COST = 50  # One training set counts as this many samples.
_DELTA = 0.1
_RADIUS = 3.0


class _Setting(NamedTuple):
    name: str
    points: int
    eta: float
    m: int
    rho: float
    scores: tuple[float, float]
    raised: int | None = None  # At most this many points get the higher score.


_NOISE = _Setting("fitting noise", 200, 0.5, 8000, 0.25, (-0.25, 0.25))
_MEMORY = _Setting("memorising the sample", 2000, 1.0, 1000, 0.5, (-1e-9, 0.5))
_SINGLE = _Setting("a single hypothesis", 1, 0.6, 500, 2.0, (2.0, 2.0))
_MARGIN = ("loss", "rademacher", "rho", "m", "delta")
_THEOREMS: Mapping[str, tuple[tuple[str, ...], tuple[_Setting, ...]]] = {
    "margin": (_MARGIN, (_NOISE, _MEMORY, _SINGLE)),
    "margin_empirical": (_MARGIN, (_NOISE, _MEMORY, _SINGLE)),
    # Hyperplanes in dimension D give D + 1 affinely independent points any scores. These make loss = error.
    "vc": (
        ("loss", "D", "m", "delta"),
        (
            _Setting("fitting noise", 50, 0.5, 5000, 1.0, (-1.0, 1.0)),
            _Setting("two points on a line", 2, 0.7, 500, 1.0, (-1.0, 1.0)),
        ),
    ),
    "svm": (
        ("loss", "r", "Lambda", "rho", "m", "delta"),
        (
            _Setting("favouring the commonest points", 200, 1.0, 4000, 0.25, (-1e-9, 0.25), raised=100),
            _Setting("fitting noise", 100, 0.5, 8000, 2.0, (-2.0, 2.0)),
        ),
    ),
}


def check_coverage(
    bound: Formula, theorem: Theorem, *, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check that, with probability at least 1 - delta, R(h) <= bound(...) for every h of a class.

    The arguments are (loss, rademacher, rho, m, delta) for "margin" and "margin_empirical",
    (loss, D, m, delta) for "vc", and (loss, r, Lambda, rho, m, delta) for "svm".
    """
    require_choice("theorem", theorem, _THEOREMS)
    require_sampling(samples, seed)
    names, settings = _THEOREMS[theorem]
    claimed, rng = vectorise(bound, names), np.random.default_rng(seed)
    repeats = math.ceil(samples / _COST)
    allowed = _most_failures(repeats, FALSE_ALARM / len(settings))
    method = "exact risk of the hypothesis that overfits most, over repeated samples"
    used, failed, largest, vacuous = 0, 0, 0.0, ""
    for setting in settings:
        failures = informative = 0
        for size in chunks(repeats, 100):
            risk, value = _repeat(rng, setting, size, claimed, theorem)
            failures += int(fails(risk, "<=", value).sum())
            below = np.isfinite(value) & (value < 1)
            informative, largest = informative + int(below.sum()), value[below].max(initial=largest)
        used, failed = used + informative, failed + failures
        if failures > allowed:
            seen = f"the bound fails on {failures} of {repeats} samples at delta = {_DELTA}"
            return CrossCheck(False, used, method, f"{seen}, for {setting.name} with m = {setting.m}")
        if informative <= allowed:
            vacuous = setting.name
    if allowed >= repeats:
        return CrossCheck(None, used, method, "too few samples to tell a failure rate from chance")
    if vacuous:
        return CrossCheck(None, used, method, f"the bound is undefined or at least 1 for {vacuous}")
    detail = f"it fails on {failed} of {used} samples at delta = {_DELTA}, with values up to {largest:.2f}"
    return CrossCheck(True, used, method, detail)


def _repeat(
    rng: Generator, setting: _Setting, size: int, bound: Vectorised, theorem: str
) -> tuple[Floats, Floats]:
    """The risk of the worst hypothesis and its bound, on each of `size` samples."""
    _, points, eta, m, rho, (low, high), raised = setting
    counts = rng.multinomial(m, np.full(points, 1 / points), size)
    positive, plus = rng.binomial(counts, eta), np.array(1.0)

    def shares(score: float) -> tuple[Floats, Floats]:
        h = np.array(score)
        risk = (eta * error(h, plus) + (1 - eta) * error(h, -plus)) / points
        return risk, (positive * margin_loss(h, rho) + (counts - positive) * margin_loss(-h, rho)) / m

    (low_risk, low_loss), (high_risk, high_loss) = shares(low), shares(high)
    gain = (high_risk - high_loss) - (low_risk - low_loss)
    up = gain > 0
    if raised is not None:
        up &= (-gain).argsort(axis=1).argsort(axis=1) < raised
    risk, loss = np.where(up, high_risk, low_risk).sum(axis=1), np.where(up, high_loss, low_loss).sum(axis=1)
    if theorem == "vc":
        return risk, bound(loss, points - 1, m, _DELTA)
    if theorem == "svm":
        norm = math.sqrt((raised or points) * high**2 + (points - (raised or points)) * low**2) / _RADIUS
        return risk, bound(loss, _RADIUS, norm, rho, m, _DELTA)
    # The supremum splits over the points, and one drawn n times adds (high - low) / 2 · E|sum of n signs|.
    walks = _mean_distances(m) * (high - low) / (2 * m)
    average = points * _binomial(m, 1 / points) @ walks if theorem == "margin" else walks[counts].sum(axis=1)
    return risk, bound(loss, average, rho, m, _DELTA)


def _mean_distances(steps: int) -> Floats:
    """E|sum of n signs| for n = 0 … steps. Only a step from 0 adds to it: sum the chances of being there."""
    k = np.arange(1, steps // 2 + 1)
    at_zero = np.zeros(steps + 1)
    at_zero[::2] = np.cumprod(np.concatenate([[1.0], (2 * k - 1) / (2 * k)]))
    return np.cumsum(at_zero) - at_zero


def _binomial(n: int, p: float) -> Floats:
    """The probabilities of 0 … n successes."""
    k = np.arange(n + 1)
    if p == 1:
        return np.where(k == n, 1.0, 0.0)
    ways = np.concatenate([[0.0], np.cumsum(np.log((n - k[1:] + 1) / k[1:]))])
    return np.asarray(np.exp(ways + k * math.log(p) + (n - k) * math.log1p(-p)))


def _most_failures(repeats: int, alarm: float) -> int:
    """The count that failures at the rate delta exceed with probability under `alarm`."""
    at_least = np.cumsum(_binomial(repeats, _DELTA)[::-1])[::-1]
    return int((at_least >= alarm).sum()) - 1
