"""Claims about the surrogate risk of an unknown loss, and about the margin risk, against drawn labels."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from numeric.concentration import USEFUL, hoeffding
from numeric.definitions import error
from numeric.distributions import draw_labels
from numeric.functions import Floats, Formula, Symbolic, Vectorised, vectorise
from numeric.outcome import CrossCheck
from numeric.random_losses import Family, random_losses
from numeric.relations import ROUNDING
from numeric.settings import CHUNK, DEFAULT_SAMPLES, chunks, require_sampling
from numeric.trials import Trial, judge

_POINTS = 4


def check_surrogate_risk(
    integrand: Callable[..., Any] | Symbolic, *, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check that E[integrand(Phi, eta, h)] is the surrogate risk E[Φ(-y h)], for any loss Φ.

    In a SymPy expression, the one undefined function is the loss.
    """
    require_sampling(samples, seed)
    with_loss, rng = _given_a_loss(integrand), np.random.default_rng(seed)
    method, used = "mean loss on drawn labels, for random losses and finite distributions", 0
    losses = list(random_losses(rng, "any", DEFAULT_SAMPLES))
    for phi in losses:
        eta, h = (row[0] for row in _atoms(rng, 1))
        claimed, p = with_loss(phi)(eta, h), rng.dirichlet(np.full(_POINTS, 0.5))
        if not np.isfinite(claimed).all():
            continue
        # Given how often each atom is drawn, only the labels are random.
        draws = rng.multinomial(samples, p)
        positive = rng.binomial(draws, eta)
        counted = float(positive @ phi(-h) + (draws - positive) @ phi(h)) / samples
        tolerance = hoeffding(float(draws @ (phi(h) - phi(-h)) ** 2), samples, len(losses)) + ROUNDING
        mean, used = float(draws @ claimed) / samples, used + samples
        if abs(mean - counted) > tolerance:
            seen = f"the formula gives {mean:.4g}, the labels {counted:.4g} ± {tolerance:.2g}"
            return CrossCheck(False, used, method, f"{seen}, where eta = {eta.round(4)}, h = {h.round(4)}")
    if not used:
        return CrossCheck(None, 0, method, "the integrand is undefined on every distribution")
    if hoeffding(4 * samples, samples, len(losses)) > USEFUL:
        return CrossCheck(None, used, method, "too few samples to see through the label noise")
    return CrossCheck(True, used, method)


def check_surrogate_bound(
    bound: Formula, *, losses: Family = "dominates_01", samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check that R(h) <= bound(surrogate risk) for every loss of the family."""
    require_sampling(samples, seed)
    claimed, rng = vectorise(bound, (None,)), np.random.default_rng(seed)

    def trial(phi: Vectorised) -> Trial:
        h, y = _labelled(rng, CHUNK // 10)
        return _above_errors(h, y, claimed(phi(-y * h).mean(axis=1)))

    method = "errors counted on drawn labels, for random losses"
    with np.errstate(all="ignore"):
        return judge(map(trial, random_losses(rng, losses, samples)), "<=", method)


def check_margin_risk(summand: Formula, *, samples: int = DEFAULT_SAMPLES, seed: int = 0) -> CrossCheck:
    """Check that R(h) <= E[summand(margin, rho)], where the margin is y h, for every rho > 0."""
    require_sampling(samples, seed)
    claimed, rng = vectorise(summand, (None, "rho")), np.random.default_rng(seed)

    def trials() -> Iterator[Trial]:
        for size in chunks(samples):
            h, y = _labelled(rng, size)
            yield _above_errors(h, y, claimed(y * h, 10 ** rng.uniform(-1, 1, (size, 1))).mean(axis=1))

    return judge(trials(), "<=", "errors counted on drawn labels, for random rho")


def _atoms(rng: Generator, size: int) -> tuple[Floats, Floats]:
    """Rows of eta and of h, with sure labels and scores of 0 among them."""
    shape = (size, _POINTS)
    eta, h = np.clip(rng.uniform(-0.2, 1.2, shape), 0, 1), rng.normal(0, 1.5, shape)
    return eta, np.where(rng.random(shape) < 0.3, h.round(), h)


def _labelled(rng: Generator, size: int) -> tuple[Floats, Floats]:
    """Rows of scores and labels. Each row is a distribution in its own right, so no tolerance is needed."""
    eta, h = _atoms(rng, size)
    return h, draw_labels(rng, eta)


def _above_errors(h: Floats, y: Floats, bound: Floats) -> Trial:
    return Trial(error(h, y).mean(axis=1), bound, lambda i: f"on the points h = {h[i].round(4)}, y = {y[i]}")


def _given_a_loss(formula: Any) -> Callable[[Vectorised], Vectorised]:
    """From a loss to the formula as a function of (eta, h)."""
    if not isinstance(formula, Symbolic):
        if not callable(formula):
            raise TypeError(f"expected a callable (Phi, eta, h) or a SymPy expression, not {formula!r}")
        return lambda phi: vectorise(lambda eta, h: formula(phi, eta, h), ("eta", "h"))

    import sympy  # Already loaded by whoever built the expression.

    calls = list(sympy.ordered(sympy.sympify(formula).atoms(sympy.core.function.AppliedUndef)))
    if len({call.func for call in calls}) > 1 or any(len(call.args) != 1 for call in calls):
        raise ValueError(f"{formula} must have only one undefined function, of one argument")
    holes = {call: sympy.Dummy() for call in calls}
    names = [str(hole) for hole in holes.values()]
    outer = vectorise(sympy.sympify(formula).xreplace(holes), ("eta", "h", *names))
    inner = [vectorise(call.args[0], ("eta", "h")) for call in calls]
    return lambda phi: lambda eta, h: outer(eta, h, *(phi(argument(eta, h)) for argument in inner))
