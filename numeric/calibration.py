"""A surrogate's minimiser, H(eta) and calibration constants (s, c), against numerical minimisation."""

import math
from collections.abc import Iterator
from typing import SupportsFloat

import numpy as np
from numpy.random import Generator

from numeric.conditional_risk import conditional_risk, minimise
from numeric.definitions import error
from numeric.functions import Floats, Formula, Vectorised, vectorise
from numeric.outcome import CrossCheck
from numeric.settings import CHUNK, DEFAULT_SAMPLES, chunks, require_sampling

_COST = 10  # One minimisation counts as this many samples.
_ACCURACY = 1e-7  # Allowed between a closed form and the numerical minimum.
_NOISE = 1e-12  # The error of L(eta, 0) - H(eta), relative to 1 + |Φ(0)|.
_SLACK = 0.01  # A least c must be approached this closely, and a least s twice as loosely.
_ATOMS = 4
_DISTANCES = np.geomspace(1e-7, 0.5, 68)  # From eta = 1/2, about ten to a decade.
_FIXED = np.concatenate([np.linspace(0, 1, 101), 0.5 - _DISTANCES, 0.5 + _DISTANCES])


def check_minimiser(
    loss: Formula,
    *,
    minimiser: Formula | None = None,
    minimum: Formula | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that minimiser(eta) minimises L(eta, ·), and that minimum(eta) is H(eta), its infimum.

    Any minimiser will do where there are several. Where a formula is infinite or undefined it is passed over.
    """
    require_sampling(samples, seed)
    if minimiser is None and minimum is None:
        raise ValueError("give minimiser=, minimum= or both")
    phi = vectorise(loss, (None,))
    claims: dict[str, Vectorised] = {}
    if minimiser is not None:
        score = vectorise(minimiser, (None,))
        claims["the claimed minimiser's risk"] = lambda eta: conditional_risk(phi, eta, score(eta))
    if minimum is not None:
        claims["the claimed H"] = vectorise(minimum, (None,))
    method, used = "numerical minimisation of the conditional risk", dict.fromkeys(claims, 0)
    for eta in _etas(np.random.default_rng(seed), samples):
        best, least = minimise(phi, eta)
        for name, claim in claims.items():
            claimed = claim(eta)
            usable = np.isfinite(claimed) & np.isfinite(least)
            used[name] += int(usable.sum())
            if (wrong := usable & ~np.isclose(claimed, least, rtol=_ACCURACY, atol=_ACCURACY)).any():
                i = int(wrong.argmax())
                found = f"the least risk found is {least[i]:.9g}, at u = {best[i]:.6g}"
                detail = f"at eta = {eta[i]:.9g} {name} is {claimed[i]:.9g}, but {found}"
                return CrossCheck(False, used[name], method, detail)
    if unchecked := [name for name, count in used.items() if not count]:
        return CrossCheck(None, 0, method, f"{unchecked[0]} is undefined at every sampled eta")
    return CrossCheck(True, min(used.values()), method)


def check_calibration(
    loss: Formula,
    s: SupportsFloat,
    c: SupportsFloat,
    *,
    least: bool = True,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check |eta - 1/2|^s <= c^s (L(eta, 0) - H(eta)), and the bound on the excess risk that follows from it.

    With `least`, also check that no smaller s >= 1 works with any c, and no smaller c with this s.
    """
    require_sampling(samples, seed)
    s, c = float(s), float(c)
    if not (1 <= s < math.inf and 0 < c < math.inf):
        raise ValueError(f"s={s} must be at least 1 and c={c} positive, both finite")
    phi = vectorise(loss, (None,))
    method = "numerical minimisation over scores, and exact risks on random finite distributions"
    at_zero = float(phi(np.zeros(1))[0])
    if not math.isfinite(at_zero):
        return CrossCheck(None, 0, method, "the loss is undefined at 0")
    noise = _NOISE * (1 + abs(at_zero))
    rng, used, needed = np.random.default_rng(seed), 0, 0.0
    for eta in _etas(rng, samples):
        best, minimum = minimise(phi, eta)
        needs = _least_c(eta, at_zero - minimum + noise, s)
        i = int(needs.argmax())
        used, needed = used + 2 * len(eta), max(needed, float(needs[i]))  # As many distributions as etas.
        if needed > c * (1 + _ACCURACY):
            detail = f"c = {c:.6g} is too small for s = {s:.6g}: eta = {eta[i]:.9g} needs {needed:.6g}"
            return CrossCheck(False, used, method, detail)
        if failure := _excess_risk_failure(rng, phi, eta, best, minimum - noise, s, c):
            return CrossCheck(False, used, method, failure)
    agrees, detail = _is_least(phi, at_zero, noise, s, c, needed) if least else (True, "")
    return CrossCheck(agrees, used, method, detail or f"the least c found for s = {s:.6g} is {needed:.6g}")


def _etas(rng: Generator, samples: int) -> Iterator[Floats]:
    """Chunks of eta. Each holds a fixed grid as well, so that no seed or sample size misses the worst eta."""
    for size in chunks(math.ceil(samples / _COST), CHUNK // _COST):
        yield np.concatenate([_FIXED, rng.random(size)])


def _least_c(eta: Floats, gap: Floats, s: float) -> Floats:
    return np.asarray(np.abs(eta - 0.5) / gap ** (1 / s))


def _is_least(
    phi: Vectorised, at_zero: float, noise: float, s: float, c: float, needed: float
) -> tuple[bool | None, str]:
    """The least s is the order to which L(eta, 0) - H(eta) vanishes at 1/2: read it off a log-log slope.

    Both constants can be limits at 1/2. One that is still moving where rounding takes over is left unchecked.
    """
    eta = 0.5 + _DISTANCES
    gap = at_zero - minimise(phi, eta)[1]
    reliable = np.flatnonzero(gap > 1e3 * noise)
    if len(reliable) < 11:
        return None, "L(eta, 0) - H(eta) is too flat to measure"
    near = reliable[[0, 5, 10]]
    order, farther = np.diff(np.log(gap[near])) / np.diff(np.log(_DISTANCES[near]))
    if s > max(1, order) + 2 * _SLACK:
        settled = abs(order - farther) < _SLACK / 10
        seen = f"L(eta, 0) - H(eta) vanishes to order {order:.4g} at 1/2"
        return (False, f"s = {s:.6g} is not the least: {seen}") if settled else (None, f"{seen}, and drifts")
    if needed < c * (1 - _SLACK):
        closest, _, farthest = _least_c(eta[near], gap[near], s)
        if closest > farthest * (1 + _SLACK / 10):
            return None, f"the c needed is {needed:.6g} and still grows as eta approaches 1/2"
        return False, f"c = {c:.6g} is not the least: no eta needs more than {needed:.6g}"
    return True, ""


def _excess_risk_failure(
    rng: Generator, phi: Vectorised, etas: Floats, best: Floats, minimum: Floats, s: float, c: float
) -> str:
    """A finite distribution on these etas with R(h) - R* > 2c (L(h) - L*)^(1/s), or "" for none."""
    shape = (len(etas), _ATOMS)
    atoms = rng.integers(len(etas), size=shape)
    eta, p = etas[atoms], rng.dirichlet(np.full(_ATOMS, 0.3), len(etas))
    # The bound is tightest for a score that is optimal, or on the wrong side by as little as possible.
    scores = [best[atoms], np.zeros(shape), np.where(eta > 0.5, -1e-9, 0.0), rng.normal(size=shape)]
    h = np.choose(rng.integers(len(scores), size=shape), scores)
    risk = eta * error(h, np.ones(shape)) + (1 - eta) * error(h, -np.ones(shape))
    excess = (p * (risk - np.minimum(eta, 1 - eta))).sum(axis=1)
    with np.errstate(invalid="ignore"):
        surrogate = (p * (conditional_risk(phi, eta, h) - minimum[atoms])).sum(axis=1)
        bound = 2 * c * np.maximum(surrogate, 0) ** (1 / s)
    wrong = excess > bound + _ACCURACY
    if not wrong.any():
        return ""
    i = int(wrong.argmax())
    where = f"p = {p[i].round(4)}, eta = {eta[i].round(4)}, h = {h[i].round(4)}"
    return f"the excess risk {excess[i]:.6g} exceeds its bound {bound[i]:.6g} on the atoms {where}"
