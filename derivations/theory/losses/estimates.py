"""Numerical values of terms in u. They guide proposals, and never count as proof."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx

from derivations.search.refute.balls import Balls, rational
from derivations.search.refute.floats import EPSILON, Array, Floats
from derivations.search.scalar.sampling import Samples
from derivations.terms import Term, substitute
from derivations.theory.losses.findings import Values, u

_DISTANCES = np.unique(
    np.concatenate([np.geomspace(1e-9, 1e9, 109), np.geomspace(0.01, 100, 161), np.arange(1, 100) / 8.1])
)
_SHARES = np.concatenate([_DISTANCES[_DISTANCES < 0.004], np.arange(1, 65) / 128.3])


class Estimator:
    """Evaluates with the parameters at fixed values."""

    def __init__(self, example: Values) -> None:
        self.example = dict(example)

    def ball(self, term: Term, at: Fraction | None = None, precision: int = 256) -> Any:
        """The value in Arb, which is not finite where the term is undefined."""
        with ctx.workprec(precision):
            try:
                return arb(Balls({} if at is None else {u: rational(at)})(substitute(term, self.example)))
            except ArithmeticError:
                return arb.nan()

    def number(self, term: Term, at: Fraction | None = None) -> float:
        ball = self.ball(term, at)
        return math.nan if not ball.is_finite() else 0.0 if ball.contains(0) else float(ball)

    def end(self, end: Term | None, side: int) -> float:
        return side * math.inf if end is None else self.number(end)

    def values(self, term: Term, points: Array, *, exactly: bool = True) -> Array:
        """The term at each point. Arb takes over where floats overflow or, if `exactly`, cancel."""
        term, floats = substitute(term, self.example), Floats()
        floats.found[u] = points, np.abs(points)
        with np.errstate(all="ignore"):
            found, size = (np.array(np.broadcast_to(part, points.shape), float) for part in floats(term))
            poor = ~np.isfinite(found)
            if exactly and u in term.free:
                poor |= ~(EPSILON * size <= 1e-11 * np.abs(found))
        if poor.any():
            balls = Samples({u: [arb(float(x)) for x in points[poor]]}, int(poor.sum())).values(term)
            found[poor] = [_to_float(ball) for ball in balls]
        return found

    def summit(self, term: Term, low: float, high: float) -> tuple[float, float]:
        """The largest value seen strictly between two ends, and its place. NaN if none is defined."""
        points = grid(low, high)
        found = np.nan_to_num(self.values(term, points), nan=-np.inf, posinf=np.inf, neginf=-np.inf)
        best = int(found.argmax())
        for _ in range(7 if 0 < best < len(points) - 1 else 0):
            points = np.linspace(points[max(best - 1, 0)], points[min(best + 1, len(points) - 1)], 33)
            found = np.nan_to_num(self.values(term, points), nan=-np.inf, posinf=np.inf, neginf=-np.inf)
            best = int(found.argmax())
        return (math.nan if found[best] == -np.inf else float(found[best])), float(points[best])


def _to_float(ball: Any) -> float:
    if not ball.is_finite() or (ball.rad() > 1e-30 and ball.rel_accuracy_bits() < 40):
        return math.nan
    return 0.0 if ball.contains(0) else float(ball)


def grid(low: float, high: float) -> Array:
    """Rising points strictly between two ends, which crowd towards each end and towards 0."""
    parts = [_DISTANCES, -_DISTANCES] if high - low > 20 else []
    if math.isfinite(high - low):
        parts += [low + (high - low) * _SHARES, high - (high - low) * _SHARES]
    elif math.isfinite(low) or math.isfinite(high):
        parts = [low + _DISTANCES] if math.isfinite(low) else [high - _DISTANCES]
        parts += [_DISTANCES, -_DISTANCES] if (low < -4 and high > -1e-9) or (high > 4 and low < 0) else []
    points = np.unique(np.concatenate(parts))
    return points[(low < points) & (points < high)]


def close(a: float, b: float, tolerance: float = 1e-10) -> bool:
    return math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-300)


def decimal(value: float, side: int = 0, digits: int = 9) -> Fraction:
    """A short decimal near the value: safely below it (side = -1), safely above it (1), or the nearest."""
    unit = Fraction(10) ** (math.floor(math.log10(abs(value) or 1e-3)) + 1 - digits)
    return (round(Fraction(value) / unit) + side) * unit
