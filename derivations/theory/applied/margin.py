"""The margin bound for a score h = w·φ(x) + b, with ‖w‖ <= Lambda, |b| <= B and ‖φ(x)‖ <= r.

h / rho has the risk of h, and its margin loss at 1 is that of h at rho. It lies in the class ‖w‖ <= u,
|b| <= v for any u >= Lambda / rho and v >= B / rho, whose Rademacher average is at most (r u + v) / sqrt(m).
So the theorem is applied to that class at margin 1, and only u and v can need a union bound.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from derivations.terms import Term, log, sqrt, var
from derivations.theory.applied.union import STEP, Rounded, divisor, exponent_above, round_up
from numeric.functions import Floats

_LOSS, _M, _DELTA, _RHO, _R, _LAMBDA, _B = map(var, ("L_hat", "m", "delta", "rho", "r", "Lambda", "B"))
_U, _V, _N = map(var, "uvN")


class Margins:
    """The margins y h(x) of a sample, sorted so that the loss at any rho is one look-up."""

    def __init__(self, margins: Floats) -> None:
        self.m = len(margins)
        self._positive = np.sort(margins[margins > 0])
        self._sums = np.concatenate([[0.0], np.cumsum(self._positive)])
        self.largest = float(margins.max(initial=0.0)) or float(-margins.min()) or 1.0

    def loss(self, rho: float) -> float:
        """The mean of min(1, max(0, 1 - margin / rho))."""
        inside = int(np.searchsorted(self._positive, rho))
        return max(0.0, self.m - len(self._positive) + inside - float(self._sums[inside]) / rho) / self.m


class Width(NamedTuple):
    """A kernel's gamma, chosen after seeing the data.

    Raising it to gamma' keeps h in the kernel's space, and multiplies r Lambda by at most
    (gamma' / gamma)^power. So gamma^power is rounded up like any other number, at the price of a factor STEP.
    """

    gamma: float
    power: float


class Union(NamedTuple):
    """The class that the theorem is applied to, and what delta is divided by."""

    u: float
    v: float
    divisor: int


@dataclass(frozen=True)
class MarginBound:
    """The bound as a function of rho. `chosen` is those of rho, norm_bound, intercept that saw the data."""

    margins: Margins
    delta: float
    norm_bound: float
    intercept: float | None  # None for a class without one.
    radius: float
    radius_measured: bool
    chosen: frozenset[str]
    width: Width | None = None

    def union(self, rho: float) -> Union | None:
        """None if everything was fixed beforehand."""

        def ratio(name: str, size: float) -> Rounded:
            return round_up(size / rho) if self.chosen & {name, "rho"} else Rounded(size / rho)

        u = ratio("norm_bound", self.norm_bound)
        v = Rounded(0.0) if self.intercept is None else ratio("intercept", self.intercept)
        if self.width is not None:
            place = divisor(exponent_above(self.width.power * math.log(self.width.gamma)))
            u = Rounded(STEP * u.value, place * u.divisor)
        return Union(u.value, v.value, u.divisor * v.divisor) if u.divisor * v.divisor > 1 else None

    def terms(self, rho: float) -> dict[str, float]:
        """The theorem's terms, and under `union_bound` all that choosing afterwards adds to them."""
        scale = 2 / math.sqrt(self.margins.m)
        terms = {
            "margin_loss": self.margins.loss(rho),
            "complexity": scale * self.radius * (self.norm_bound / rho),
            "intercept": scale * (self.intercept or 0.0) / rho,
            "confidence": self._confidence(1),
            "union_bound": 0.0,
        }
        if union := self.union(rho):
            paid = scale * (self.radius * union.u + union.v) + self._confidence(union.divisor)
            terms["union_bound"] = paid - terms["complexity"] - terms["intercept"] - terms["confidence"]
        return terms

    def value(self, rho: float) -> float:
        return math.fsum(self.terms(rho).values())

    def candidates(self) -> list[float]:
        """Where u or v steps down, rounded up to five digits. In between, the bound only grows with rho.

        They run from where the complexity term exceeds 1 to just beyond the largest margin.
        """
        top = max(self.margins.largest, 1e-100) * STEP
        bottom = top / max(100, math.sqrt(self.margins.m))
        sizes = [size for size in (self.norm_bound, self.intercept) if size] or [top]
        return sorted({_five_digits(rho) for size in sizes for rho in _steps(size, bottom, top)})

    def best_rho(self) -> float:
        return min(self.candidates(), key=self.value)

    def formulas(self, *, united: bool) -> dict[str, Term]:
        """The terms in symbols: of the theorem itself, or with u, v and N = the divisor of delta."""
        if self.radius_measured:
            confidence = 3 * sqrt(log((2 * _N if united else 2) / _DELTA) / (2 * _M))
        else:
            confidence = sqrt(log((_N if united else 1) / _DELTA) / (2 * _M))
        formulas = {
            "margin_loss": _LOSS,
            "complexity": 2 * _R * _U / sqrt(_M) if united else 2 * _R * _LAMBDA / (_RHO * sqrt(_M)),
            "intercept": 2 * _V / sqrt(_M) if united else 2 * _B / (_RHO * sqrt(_M)),
            "confidence": confidence,
        }
        if self.intercept is None:
            del formulas["intercept"]
        return formulas

    def _confidence(self, share: int) -> float:
        """A measured r bounds only the sample's own Rademacher average, so it takes the empirical theorem."""
        factor, events = (3, 2) if self.radius_measured else (1, 1)
        return factor * math.sqrt((math.log(events * share) - math.log(self.delta)) / (2 * self.margins.m))


def _steps(size: float, bottom: float, top: float) -> Iterable[float]:
    """The rho from `bottom` to `top` at which size / rho is a power of STEP."""
    first, last = (exponent_above(math.log(size) - math.log(rho)) for rho in (top, bottom))
    return (size / STEP**exponent for exponent in range(first, last + 1))


def _five_digits(rho: float) -> float:
    exponent = math.floor(math.log10(rho)) - 4
    return float(f"{math.floor(rho / 10.0**exponent) + 1}e{exponent}")
