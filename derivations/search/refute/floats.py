"""Evaluation at many points at once, in floats that carry a bound on their rounding error.

Values within that error of each other count as tied. NaN means undefined or out of range. Callers
silence NumPy's warnings.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from typing import Any, TypeAlias

import numpy as np

from derivations.terms import COMPARISONS, Term
from derivations.terms.tree import RealFunction

#: An array with an entry for each point, or one NumPy float for all of them.
Array: TypeAlias = Any
#: Values, and the sizes to which their rounding errors are proportional.
Rounded: TypeAlias = tuple[Array, Array]

EPSILON = 2.0**-50
_UNDERFLOW = 1e-290
_CONSTANTS = {"pi": np.pi, "e": np.e}
_0, _1 = np.float64(0), np.float64(1)

#: Truth, as 1, 0 or NaN, from the sign of the left side less the right.
_TRUTH: dict[str, Callable[[Array], Array]] = {
    "lt": lambda s: np.maximum(-s, 0),
    "le": lambda s: np.minimum(1 - s, 1),
    "gt": lambda s: np.maximum(s, 0),
    "ge": lambda s: np.minimum(1 + s, 1),
    "eq": lambda s: 1 - abs(s),
    "ne": abs,
}


def to_float(value: Fraction) -> Array:
    try:
        return np.float64(value)
    except OverflowError:
        return np.float64(np.inf if value > 0 else -np.inf)


def _settled(value: Array, size: Array) -> Array:
    """The value, or 0 where it is lost in its error, or NaN where the error has overflowed."""
    return value * (abs(value) > EPSILON * size) + 0 * size


def _one_by_one(real: RealFunction, points: list[Array]) -> Array:
    """The values of a function that can only be worked out exactly."""

    @cache
    def value(*args: float) -> Array:
        exact = real.exact(*map(Fraction, args)) if np.isfinite(args).all() else None
        return np.nan if exact is None else to_float(Fraction(exact))

    return np.vectorize(value, otypes=[float])(*points)


class Floats:
    """The values of terms at the points in `found`."""

    def __init__(self) -> None:
        self.found: dict[Term, Rounded] = {}

    def __call__(self, term: Term) -> Rounded:
        if term not in self.found:
            self.found[term] = self._evaluate(term)
        return self.found[term]

    def _evaluate(self, term: Term) -> Rounded:
        op, args = term.op, term.args
        if not args:
            value = to_float(term.value) if op == "num" else np.float64(_CONSTANTS.get(op, np.nan))
            return value, abs(value)
        if op == "ind":
            return self.truth(args[0]), _0
        if op == "piecewise":
            return self._cases(args)
        x, size = self(args[0])
        match op:
            case "add":
                for y, other in map(self, args[1:]):
                    x, size = x + y, size + other
            case "mul":
                for y, other in map(self, args[1:]):
                    x, size = x * y, size * (abs(y) + EPSILON * other) + other * abs(x)
            case "min" | "max":
                for y, other in map(self, args[1:]):
                    x, size = (np.minimum if op == "min" else np.maximum)(x, y), np.maximum(size, other)
            case "div":
                y, other = self(args[1])
                x = x / y
                size = (size + other * abs(x)) / abs(_settled(y, other))
            case "neg":
                x = -x
            case "abs":
                x = abs(x)
            case "sign":
                return np.sign(_settled(x, size)), _0
            case "sqrt":
                x = np.sqrt(_settled(x, size))
                size = size / (x + np.sqrt(EPSILON * size) + _UNDERFLOW)
            case "pow":
                return self._power(x, size, args[1])
            case _:
                return self._function(term.operator.real, args)
        return x, size

    def _function(self, real: RealFunction | None, args: tuple[Term, ...]) -> Rounded:
        if real is None:
            return np.float64(np.nan), np.float64(np.nan)
        if real.floats and real.derivative:
            x, size = self(args[0])
            y = real.floats(np, x)
            return y, abs(real.floats(np, x + EPSILON * size) - y) / EPSILON + abs(y) + _UNDERFLOW
        # It may jump at the integers, or be defined at those alone.
        points = [np.rint(x) + _settled(x - np.rint(x), size) for x, size in map(self, args)]
        y = real.floats(np, *points) if real.floats else _one_by_one(real, points)
        return y, abs(y)

    def _power(self, x: Array, size: Array, exponent: Term) -> Rounded:
        n, other = self(exponent)
        if exponent.op == "num" and exponent.value in (2, 3, 4):
            lower = reduce(np.multiply, [x] * (int(n) - 1))
            return lower * x, n * size * (abs(lower) + (EPSILON * size) ** (n - 1))
        x = _settled(x, size)
        y = np.where((x == 0) & (n <= 0), np.nan, x**n) + 0 * (x + n)
        base = abs(x) + _UNDERFLOW
        return y, abs(y) * (1 + abs(n) * size / base + other * abs(np.log(base))) + _UNDERFLOW

    def _cases(self, args: tuple[Term, ...]) -> Rounded:
        value: Array = np.float64(np.nan)
        size = value
        for branch, test in zip(args[-2::-2], args[::-2], strict=True):
            truth, (x, other) = self.truth(test), self(branch)
            value, size = np.where(truth == 1, x, value) + 0 * truth, np.where(truth == 1, other, size)
        return value, size

    def truth(self, formula: Term) -> Array:
        """1 where the formula holds, 0 where it fails, and NaN where floats cannot tell."""
        match formula:
            case Term(op, (a, b)) if op in COMPARISONS:
                (x, size), (y, other) = self(a), self(b)
                return _TRUTH[op](np.sign(_settled(x - y, size + other)))
            case Term("and" | "or" as op, parts):
                return reduce(lambda a, b: np.where(a == (op == "and"), b, a), map(self.truth, parts))
            case Term("not", (inner,)):
                return 1 - self.truth(inner)
            case Term("integer", (a,)):
                return 1.0 * (self(a)[0] % 1 == 0)
        return _1 if formula.op == "true" else _0

    def slack(self, formula: Term, yardstick: Array) -> Array:
        """How far the formula is from failing; negative where it fails by more than rounding.

        The gap is measured against its two sides, against all that went into them, or against 1, as
        the yardstick is 0, 1 or 2. Each has its own local minima.
        """
        match formula:
            case Term(op, (a, b)) if op in COMPARISONS:
                (x, size), (y, other) = self(a), self(b)
                gap = y - x if op in ("lt", "le") else x - y
                gap = -abs(gap) if op == "eq" else abs(gap) if op == "ne" else gap
                size = size + other
                unit = np.where(yardstick == 0, abs(x) + abs(y), np.where(yardstick == 1, size, 1))
                return (gap + EPSILON * size + _UNDERFLOW) / (unit + _UNDERFLOW)
            case Term("and" | "or" as op, parts):
                return reduce(np.fmin if op == "and" else np.fmax, (self.slack(p, yardstick) for p in parts))
        return self.truth(formula) - 0.5
