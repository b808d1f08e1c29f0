"""Reference values for losses, from the definitions, in mpmath. Only the parser is shared with the product.

python benchmarks/losses/reference.py FORMULA... > cases.jsonl
"""

import json
import sys
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise, takewhile
from typing import Any

import mpmath as mp
import sympy as sp

from derivations.search.sympy_bridge import to_sympy
from derivations.syntax import parse

mp.mp.dps = 60
NOISE = mp.mpf(10) ** -30
SIZES = sorted({mp.mpf(k) / 16 for k in range(1, 129)} | {mp.mpf(2) ** k for k in range(-40, 36)})
Function = Callable[[Any], Any]


def least(f: Function, points: list[Any], values: list[Any], steps: int = 50) -> Any:
    """The least of the values, improved by golden-section search about the three deepest dips."""
    last = len(points) - 1
    dips = [k for k in range(last + 1) if values[k] <= min(values[max(k - 1, 0)], values[min(k + 1, last)])]
    found, golden = min(values), (3 - mp.sqrt(5)) / 2
    for k in sorted(dips, key=values.__getitem__)[:3]:
        a, best, b, value = points[max(k - 1, 0)], points[k], points[min(k + 1, last)], values[k]
        for _ in range(steps):
            trial = best + golden * ((b if b - best > best - a else a) - best)
            if (there := f(trial)) < value:
                a, b = (best, b) if trial > best else (a, best)
                best, value = trial, there
            else:
                a, b = (a, trial) if trial > best else (trial, b)
        found = min(found, value)
    return found


class Loss:
    def __init__(self, text: str) -> None:
        formula = to_sympy(parse(text), {})
        self.phi: Function = sp.lambdify(list(formula.free_symbols), formula, "mpmath")
        sizes = list(takewhile(lambda u: self.phi(u) + self.phi(-u) < 1e200, SIZES))
        self.scores = [-size for size in reversed(sizes)] + [mp.mpf(0), *sizes]
        self.values = [mp.mpf(self.phi(u)) for u in self.scores]

    def H(self, eta: Any, wrong: bool = False, steps: int = 50) -> Any:
        """Over all scores, or over u <= 0."""
        count = len(self.scores) // 2 + 1 if wrong else len(self.scores)
        risks = [eta * a + (1 - eta) * b for a, b in zip(self.values[::-1], self.values, strict=True)]
        return least(
            lambda u: eta * self.phi(-u) + (1 - eta) * self.phi(u), self.scores[:count], risks[:count], steps
        )

    def gap(self, theta: Any, steps: int = 50) -> Any:
        return self.H((1 + theta) / 2, True, steps) - self.H((1 + theta) / 2, False, steps)

    def psi(self, targets: list[Any]) -> list[Any]:
        """The lowest chord of the gap over each target, with its ends refined."""
        gaps = {theta: self.gap(theta) for theta in (*(mp.mpf(k) / 50 for k in range(51)), *targets)}
        found = []
        for t in targets:
            for width in (mp.mpf(1) / 50 / 4**k for k in range(1, 12)):
                value, *ends = min(
                    (gaps[a] + (gaps[b] - gaps[a]) * (t - a) / (b - a), a, b)
                    for a in gaps if a < t - NOISE for b in gaps if b > t + NOISE
                )  # fmt: skip
                if value > gaps[t] - 1e-12:
                    break
                near = {min(max(end + k * width, 0), 1) for end in ends for k in range(-3, 4)}
                gaps |= {theta: self.gap(theta) for theta in near - gaps.keys()}
            found.append(min(value, gaps[t]))
        return found

    def lipschitz(self) -> float | str:
        def steepness(u: Any) -> Any:
            return abs(self.phi(u + 1e-15) - self.phi(u - 1e-15)) / 2e-15

        slopes = [steepness(u) for u in self.scores]
        top = -least(lambda u: -steepness(u), self.scores, [-slope for slope in slopes])
        grows = slopes[0] > slopes[5] * 1.01 + 1e-6 or slopes[-1] > slopes[-6] * 1.01 + 1e-6
        return "inf" if grows or top > 1e6 else float(top)

    def pair(self) -> tuple[float, float]:
        """s is the order to which the gap vanishes, and c the supremum of theta/(2*gap^(1/s))."""
        small = mp.mpf(10) ** -10
        order = Fraction(float(mp.log10(self.gap(10 * small, 120) / self.gap(small, 120))))
        s = order.limit_denominator(12)

        def demand(theta: Any) -> Any:
            return -theta / (2 * self.gap(theta, 120) ** (mp.mpf(s.denominator) / s.numerator))

        thetas = [small, *(mp.mpf(k) / 50 for k in range(1, 51))]
        return float(s), float(-least(demand, thetas, [demand(theta) for theta in thetas], 30))


def reference(text: str) -> dict[str, Any]:
    """For a loss that is bounded below, and whose s, if it has one, is a simple fraction."""
    loss = Loss(text)
    graph = list(zip(loss.scores, loss.values, strict=True))
    slopes = [(b - a) / (y - x) for (x, a), (y, b) in pairwise(graph)]
    convex = all(b >= a - NOISE * (1 + abs(a)) for a, b in pairwise(slopes))
    thetas = (mp.mpf(1) / 10**4, *(mp.mpf(k) / 20 for k in range(1, 21)))
    calibrated = all(loss.gap(theta, 120) > 1e-22 for theta in thetas)
    s, c = loss.pair() if convex and calibrated else (None, None)
    at = ("0.2", "0.6", "0.9")
    return {
        "phi": text,
        "convex": convex,
        "nondecreasing": all(slope >= -NOISE for slope in slopes),
        "dominates_01": all(value >= (u >= 0) - NOISE for u, value in graph),
        "lipschitz": loss.lipschitz(),
        "calibrated": calibrated,
        "s": s,
        "c": c,
        "H": {eta: round(float(loss.H(mp.mpf(eta))), 10) for eta in ("0.1", "0.3", "0.5")},
        "psi": {t: round(float(v), 10) for t, v in zip(at, loss.psi([mp.mpf(t) for t in at]), strict=True)},
    }


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(json.dumps(reference(argument)), flush=True)
