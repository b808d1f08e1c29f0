"""H, psi and bounds on the excess risk of any loss, convex or not, against numerical minimisation."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from numeric.conditional_risk import conditional_risk
from numeric.functions import Floats, Formula, Vectorised, vectorise
from numeric.outcome import CrossCheck
from numeric.settings import DEFAULT_SAMPLES, require_choice, require_sampling

_SIZES = np.unique(np.concatenate([np.geomspace(1e-7, 1e9, 321), np.arange(1, 256) / 32]))
_FAR = 1e5  # A best score beyond this may stand for an infimum that is only approached.
_ACCURACY = 2e-6
_BELOW_ZERO = -1e-13
_ATOMS = 3


def least_risk(loss: Vectorised, eta: Floats, low: float, high: float) -> tuple[Floats, Floats]:
    """The best score in [low, high] for each eta, and its risk. The three deepest dips are zoomed in on."""
    scores = np.unique(np.clip(np.concatenate([-_SIZES, [0.0], _SIZES]), low, high))

    def risk(eta: Floats, u: Floats) -> Floats:
        values = conditional_risk(loss, eta, u)
        # Far out, a formula's rounding error is large.
        return np.where(np.isfinite(values), values + 1e-15 * np.abs(u), np.inf)

    table = np.pad(risk(eta[:, None], scores), ((0, 0), (1, 1)), constant_values=np.inf)
    dips = (table[:, 1:-1] < table[:, :-2]) & (table[:, 1:-1] <= table[:, 2:])
    index = np.argpartition(np.where(dips, table[:, 1:-1], np.inf), 2, axis=1)[:, :3]
    best = scores[index]
    left, right = scores[np.maximum(index - 1, 0)], scores[np.minimum(index + 1, len(scores) - 1)]
    shares = np.arange(4) / 4
    for _ in range(17):
        halves = [a[..., None] + (b - a)[..., None] * shares for a, b in ((left, best), (best, right))]
        points = np.concatenate([*halves, right[..., None]], axis=-1)
        k = risk(eta[:, None, None], points).argmin(axis=-1)[..., None]
        left, best, right = (np.take_along_axis(points, np.clip(k + d, 0, 8), -1)[..., 0] for d in (-1, 0, 1))
    best = best[np.arange(len(eta)), risk(eta[:, None], best).argmin(axis=1)]
    return best, conditional_risk(loss, eta, best)


def _unseen(loss: Vectorised, scores: Floats) -> Floats:
    """How far the risk may still fall beyond best scores that lie far out, judged by its fall up to them.

    That covers a tail as slow as 1/log(u), whose remainder equals its fall from sqrt(u) to u.
    """
    size = np.maximum(np.abs(scores), _FAR)
    with np.errstate(all="ignore"):
        fall = sum(np.abs(loss(side * size) - loss(side * np.sqrt(size))) for side in (-1, 1))
    return np.where((size > _FAR) & np.isfinite(fall), 2 * fall, 0.0)


def _gap(loss: Vectorised, theta: Floats, bound: float) -> tuple[Floats, Floats]:
    """The least risk of a wrong score less the least risk, and the size of the scores that give them."""
    eta = (1 + theta) / 2
    best, least = least_risk(loss, eta, -bound, bound)
    worse, wrong = least_risk(loss, eta, -bound, 0.0 if math.isinf(bound) else _BELOW_ZERO)
    return np.where(theta > 0, np.maximum(wrong - least, 0), 0.0), np.maximum(np.abs(best), np.abs(worse))


def _hull(loss: Vectorised, targets: Floats, bound: float) -> tuple[Floats, Floats]:
    """The lowest chord of the gap over each target, by zooming in on both of its ends."""
    thetas = np.unique(np.concatenate([np.arange(51) / 50, targets]))
    gaps, sizes = _gap(loss, thetas, bound)
    own = np.searchsorted(thetas, targets)
    for width in 0.02 / 5.0 ** np.arange(8):
        found, ends = [], set()
        for target, k in zip(targets, own, strict=True):
            a, b = np.flatnonzero(thetas < target)[:, None], np.flatnonzero(thetas > target)
            with np.errstate(all="ignore"):
                chords = gaps[a] + (gaps[b] - gaps[a]) * (target - thetas[a]) / (thetas[b] - thetas[a])
            i, j = np.unravel_index(np.nan_to_num(chords, nan=np.inf).argmin(), chords.shape)
            if chords[i, j] < gaps[k] - 1e-7:
                found.append((chords[i, j], max(sizes[a[i, 0]], sizes[b[j]])))
                ends |= {thetas[a[i, 0]], thetas[b[j]]}
            else:
                found.append((gaps[k], sizes[k]))
        more = np.setdiff1d(np.clip(np.add.outer(sorted(ends), np.linspace(-width, width, 11)), 0, 1), thetas)
        if not len(more):
            break
        added = _gap(loss, more, bound)
        thetas, gaps, sizes = map(np.concatenate, ((thetas, more), (gaps, added[0]), (sizes, added[1])))
    return np.array([value for value, _ in found]), np.array([size for _, size in found])


def check_transform(
    loss: Formula,
    name: Literal["H", "psi", "minimiser"],
    values: Mapping[float, float],
    *,
    bound: float = math.inf,
) -> CrossCheck:
    """Check values of H(eta), of a minimiser of L(eta, ·), or of psi(theta), at points inside (0, 1).

    With the scores limited to [-bound, bound], psi is the convex hull of the H-consistency transform.
    """
    require_choice("name", name, ("H", "psi", "minimiser"))
    if not values or not all(0 < point < 1 for point in values) or not bound > 0:
        raise ValueError("give values at points strictly between 0 and 1, and a positive bound")
    phi, points, claimed = vectorise(loss, (None,)), np.array(list(values)), np.array(list(values.values()))
    method = "numerical minimisation of the conditional risk"
    if name == "psi":
        found, sizes = _hull(phi, points, bound)
    else:
        sizes, found = least_risk(phi, points, -bound, bound)
    if name == "minimiser":
        # A best score may be a limit at a jump or at infinity.
        finite = np.clip(claimed, -1e7, 1e7)
        near = np.stack([finite + k * 1e-6 * (1e-3 + np.abs(finite)) for k in np.linspace(-5, 5, 201)])
        near = np.concatenate([near, [np.clip(claimed, -300, 300)]])
        claimed = np.fmin.reduce(conditional_risk(phi, points, near))
        sizes = np.maximum(np.abs(sizes), np.abs(finite))
    allowed = np.where(np.abs(sizes) > _FAR, 1e-3, _ACCURACY) * (1 + np.abs(found)) + _unseen(phi, sizes)
    usable = np.isfinite(found) & np.isfinite(claimed)
    if (wrong := usable & (np.abs(claimed - found) > allowed)).any():
        i = int(wrong.argmax())
        what = "the risk of the minimiser" if name == "minimiser" else name
        detail = f"{what} at {points[i]:.6g} is given as {claimed[i]:.9g}, but {found[i]:.9g} is found"
        return CrossCheck(False, int(usable.sum()), method, detail)
    if not usable.any():
        return CrossCheck(None, 0, method, f"{name} is not finite at any of the points")
    return CrossCheck(True, int(usable.sum()), method)


class Excess(NamedTuple):
    """For each of some distributions with a score: R(h) - R* and L(h) - L*."""

    risk: Floats
    surrogate: Floats
    #: The distributions, a row each: the atoms' probabilities, their eta and their scores.
    p: Floats
    eta: Floats
    h: Floats


def _excess(phi: Vectorised, p: Floats, eta: Floats, h: Floats, least: Floats) -> Excess:
    wrong = np.where(h >= 0, eta < 0.5, eta > 0.5)
    with np.errstate(invalid="ignore"):
        regret = np.maximum(conditional_risk(phi, eta, h) - least, 0)
    return Excess((p * wrong * np.abs(2 * eta - 1)).sum(axis=1), (p * regret).sum(axis=1), p, eta, h)


def sample_excess(loss: Formula, count: int, *, margin: float = 0.0, seed: int = 0) -> Excess:
    """Exact excess risks of random scores on random finite distributions with |2 eta - 1| >= margin.

    Where the least risk is only approached, the excess surrogate risk errs on the high side.
    """
    phi, rng, shape = vectorise(loss, (None,)), np.random.default_rng(seed), (count, _ATOMS)
    sizes = margin + (1 - margin) * np.concatenate([[0.0], rng.random(79)])
    etas = (1 + sizes * rng.choice([-1.0, 1.0], len(sizes))) / 2
    best, least = least_risk(phi, etas, -math.inf, math.inf)
    least, atoms = least - _unseen(phi, best), rng.integers(len(etas), size=shape)
    scores = [best[atoms], np.where(etas[atoms] > 0.5, _BELOW_ZERO, 0.0), 0.7 * rng.normal(size=shape)]
    h = np.choose(rng.integers(len(scores), size=shape), scores)
    return _excess(phi, rng.dirichlet(np.full(_ATOMS, 0.4), count), etas[atoms], h, least[atoms])


def tightest(loss: Formula, bound: Formula, *, nearest: float = 1e-3) -> tuple[Excess, float]:
    """The point mass that comes nearest to R(h) - R* = bound(L(h) - L*), and the ratio of the two.

    It tries each eta that is a multiple of 1/200, and the one that is `nearest` below 1/2.
    """
    phi, eta = vectorise(loss, (None,)), 0.5 - np.append(np.arange(100, 0, -1) / 200, nearest)[:, None]
    least = least_risk(phi, eta[:, 0], -math.inf, math.inf)[1][:, None]
    wrong, risk = (column[:, None] for column in least_risk(phi, eta[:, 0], 0.0, math.inf))
    wrong = np.where(conditional_risk(phi, eta, np.zeros_like(eta)) <= risk + 1e-12, 0.0, wrong)
    found = _excess(phi, np.ones_like(eta), eta, wrong, least)
    with np.errstate(all="ignore"):
        ratios = np.nan_to_num(found.risk / vectorise(bound, (None,))(found.surrogate), posinf=0)
    i = int((ratios >= 0.9995 * ratios.max()).argmax())
    return Excess(*(column[i : i + 1] for column in found)), float(ratios[i])


def check_excess_bound(
    loss: Formula,
    bound: Formula,
    *,
    massart: float = 0.0,
    tsybakov: float | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check R(h) - R* <= bound(L(h) - L*) on finite distributions with |2 eta - 1| >= massart.

    With Tsybakov's exponent, the bound is `bound(Delta, C)`, for each distribution's own least C.
    """
    require_sampling(samples, seed)
    method = "exact risks on random finite distributions"
    found = sample_excess(loss, math.ceil(samples / 10), margin=massart, seed=seed)
    surrogate = found.surrogate * (1 + _ACCURACY) + 1e-9
    if tsybakov is None:
        allowed = vectorise(bound, (None,))(surrogate)
    else:
        subsets = np.array([[k >> j & 1 for j in range(_ATOMS)] for k in range(1, 2**_ATOMS)]).T
        mass, excess = (
            (found.p * (found.eta != 0.5)) @ subsets,
            (found.p * np.abs(2 * found.eta - 1)) @ subsets,
        )
        with np.errstate(all="ignore"):
            allowed = vectorise(bound, ("Delta", "C"))(
                surrogate, np.nan_to_num(mass / excess**tsybakov).max(axis=1)
            )
    usable = np.isfinite(allowed)
    if (wrong := usable & (found.risk > allowed)).any():
        i = int(wrong.argmax())
        where = f"p = {found.p[i].round(4)}, eta = {found.eta[i].round(4)}, h = {found.h[i].round(4)}"
        detail = (
            f"the excess risk {found.risk[i]:.6g} exceeds its bound {allowed[i]:.6g} on the atoms {where}"
        )
        return CrossCheck(False, int(usable.sum()), method, detail)
    if not usable.any():
        return CrossCheck(None, 0, method, "the bound is undefined on every sampled distribution")
    return CrossCheck(True, int(usable.sum()), method)


def check_calibrated(loss: Formula, *, fails_at: float | None = None) -> CrossCheck:
    """Check that scores of the wrong sign fall short of the least risk, or that at this eta they do not."""
    method = "the least risk of a wrong score, against the least risk"
    theta = np.array([0.2, 0.5, 0.9] if fails_at is None else [2 * fails_at - 1])
    phi = vectorise(loss, (None,))
    gaps, size = _gap(phi, theta, math.inf)[0], 1 + abs(float(phi(np.zeros(1))[0]))
    detail = f"at eta = {(1 + theta[gaps.argmin()]) / 2:.6g} they differ by {gaps.min():.6g}"
    if fails_at is not None:
        agrees = bool(gaps[0] <= _ACCURACY * size)
        return CrossCheck(agrees, 1, method, "" if agrees else detail)
    # A gap that is lost in rounding may still be positive.
    return (
        CrossCheck(True, len(theta), method)
        if gaps.min() > 1e-13 * size
        else CrossCheck(None, 0, method, detail)
    )


def check_pair_holds(loss: Formula, s: float, c: float) -> CrossCheck:
    """Check |eta - 1/2|^s <= c^s (L(eta, 0) - H(eta)) alone, which says nothing of the excess risk."""
    phi, method = vectorise(loss, (None,)), "the (s, c) inequality on a grid of eta"
    eta, start = 0.5 + np.arange(1, 101) / 200, float(phi(np.zeros(1))[0])
    gap, needed = start - least_risk(phi, eta, -math.inf, math.inf)[1], ((eta - 0.5) / c) ** s
    wrong = needed > gap + _ACCURACY * (1 + abs(start))
    detail = f"it fails at eta = {eta[wrong.argmax()]:.6g}" if wrong.any() else ""
    return CrossCheck(not wrong.any(), len(eta), method, detail)


def check_pair_fails(loss: Formula, s: float, c: float, eta: float) -> CrossCheck:
    """Check that |eta - 1/2|^s > c^s (L(eta, 0) - H(eta))."""
    phi, method = vectorise(loss, (None,)), "the (s, c) inequality at the eta where it is said to fail"
    start = float(phi(np.zeros(1))[0])
    gap, needed = (
        start - float(least_risk(phi, np.array([eta]), -math.inf, math.inf)[1][0]),
        (abs(eta - 0.5) / c) ** s,
    )
    if not abs(gap - needed) > 1e-13 * (1 + abs(start)):
        return CrossCheck(None, 0, method, f"at eta = {eta:.9g} the two sides are too close for floats")
    return CrossCheck(gap < needed, 1, method, "" if gap < needed else f"it holds at eta = {eta:.9g}")
