"""The conditional risk of an unknown loss, and bounds on the excess risk, on random finite distributions."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, SupportsFloat, TypeAlias, get_args

import numpy as np
from numpy.random import Generator

from numeric.conditional_risk import conditional_risk, minimise
from numeric.definitions import error
from numeric.functions import Floats, Formula, Vectorised, vectorise
from numeric.outcome import CrossCheck
from numeric.random_losses import Family, random_losses
from numeric.settings import CHUNK, DEFAULT_SAMPLES, chunks, require_choice, require_sampling
from numeric.trials import Trial, judge

Shape: TypeAlias = Literal["convex", "nondecreasing", "nonincreasing"]

_CASES = 500  # For each loss.
_ATOMS = 3
_NOISE = 1e-9  # Far above the error of a numerical minimum.


def check_conditional_risk(
    losses: Family,
    *,
    shape: Shape | None = None,
    minimiser: SupportsFloat | None = None,
    eta: SupportsFloat | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that u ↦ L(eta, u) has this shape, or this minimiser, for every loss of the family.

    Without `eta` the claim is about every eta in [0, 1].
    """
    require_sampling(samples, seed)
    if (shape is None) == (minimiser is None):
        raise ValueError("give either shape= or minimiser=")
    if shape is not None:
        require_choice("shape", shape, get_args(Shape))
    if eta is not None and not 0 <= float(eta) <= 1:
        raise ValueError(f"eta={eta} must lie in [0, 1]")
    rng = np.random.default_rng(seed)

    def trial(phi: Vectorised) -> Trial:
        etas = _etas(rng, _CASES) if eta is None else np.full(_CASES, float(eta))
        u, v = np.sort(rng.normal(size=(2, _CASES)) * 10 ** rng.uniform(-3, 0.5, _CASES), axis=0)
        if minimiser is not None:
            u, v = np.full(_CASES, float(minimiser)), float(minimiser) + rng.permuted([u, v], axis=0)[0]
        small, large = conditional_risk(phi, etas, u), conditional_risk(phi, etas, v)
        if shape == "convex":
            t = rng.random(_CASES)
            small, large = conditional_risk(phi, etas, t * u + (1 - t) * v), t * small + (1 - t) * large
        elif shape == "nonincreasing":
            small, large = large, small
        return Trial(small, large, lambda i: f"at eta = {etas[i]:.6g}, u = {u[i]:.6g} and {v[i]:.6g}")

    method = "the conditional risk at pairs of scores, for random losses"
    return judge(map(trial, random_losses(rng, losses, samples)), "<=", method)


def check_calibration_theorem(
    bound: Formula, *, losses: Family = "convex_nondecreasing", samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check R(h) - R* <= bound(excess, s, c), where `excess` is the surrogate's, for each of the losses.

    s is drawn, and c is the least that meets the (s, c) condition on the distribution's atoms.
    """
    require_sampling(samples, seed)
    claimed, rng = vectorise(bound, (None, "s", "c")), np.random.default_rng(seed)

    def trial(phi: Vectorised) -> Trial:
        cases = _distributions(rng, phi, _CASES)
        s = np.maximum(1, rng.uniform(0.5, 4, _CASES))
        distance = np.abs(cases.eta - 0.5)
        with np.errstate(all="ignore"):
            needs = distance / np.maximum(cases.gain - _NOISE, 0) ** (1 / s[:, None])
        c = np.where(distance > 0, needs, 1e-3).max(axis=1)
        right = np.where(np.isfinite(c), claimed(cases.surrogate, s, c), np.nan)
        return Trial(cases.excess, right, lambda i: f"for s = {s[i]:.6g}, c = {c[i]:.6g} {cases.where(i)}")

    method = "exact risks on random finite distributions, for random losses minimised numerically"
    return judge(map(trial, random_losses(rng, losses, samples)), "<=", method)


def check_psi_bound(
    loss: Formula, psi: Formula, *, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check that psi(R(h) - R*) is at most the excess surrogate risk of a convex loss(u)."""
    require_sampling(samples, seed)
    phi, transform, rng = vectorise(loss, (None,)), vectorise(psi, (None,)), np.random.default_rng(seed)

    def trials() -> Iterator[Trial]:
        for size in chunks(samples, CHUNK):
            cases = _distributions(rng, phi, size)
            yield Trial(transform(cases.excess), cases.surrogate, cases.where)

    return judge(trials(), "<=", "exact risks on random finite distributions, the loss minimised numerically")


class _Cases(NamedTuple):
    """Finite distributions, a row of atoms each."""

    p: Floats
    eta: Floats
    h: Floats
    gain: Floats  # L(eta, 0) - H(eta).
    excess: Floats  # R(h) - R*.
    surrogate: Floats  # L(h) - L*, rounded up.

    def where(self, i: int) -> str:
        return (
            f"on the atoms p = {self.p[i].round(4)}, eta = {self.eta[i].round(4)}, h = {self.h[i].round(4)}"
        )


def _etas(rng: Generator, size: int) -> Floats:
    return np.concatenate([[0.0, 0.5, 1.0], rng.random(size - 3)])


def _distributions(rng: Generator, phi: Vectorised, size: int) -> _Cases:
    etas = _etas(rng, 40)
    best, minimum = minimise(phi, etas)
    atoms = rng.integers(len(etas), size=(size, _ATOMS))
    eta, least, p = etas[atoms], minimum[atoms], rng.dirichlet(np.full(_ATOMS, 0.2), size)
    # Such bounds are tightest where the score is optimal, or only just has the wrong sign.
    scores = [best[atoms], np.where(eta > 0.5, -1e-9, 0.0), rng.normal(0, 2, eta.shape)]
    h = np.choose(rng.integers(len(scores), size=eta.shape), scores)
    plus = np.ones(eta.shape)
    regret = eta * error(h, plus) + (1 - eta) * error(h, -plus) - np.minimum(eta, 1 - eta)
    with np.errstate(all="ignore"):
        gain = conditional_risk(phi, eta, 0 * h) - least
        surrogate = (p * np.maximum(conditional_risk(phi, eta, h) - least, 0)).sum(axis=1) + _NOISE
    return _Cases(p, eta, h, gain, np.clip((p * regret).sum(axis=1), 0, 1), surrogate)
