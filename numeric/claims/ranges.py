"""Interval arithmetic in floats, on many boxes at once: a draw is a small box, and a support a large one.

A condition is the range of its indicator, so (0, 1) means "cannot tell". NaN means undefined on the whole
box; where only a part is undefined, the range covers the rest. Callers silence NumPy's warnings.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from numeric.claims.expressions import Expr
from numeric.real_functions import FUNCTIONS

Range: TypeAlias = tuple[Any, Any]

#: The functions of the table whose shape gives their range.
SHAPED = {name: function for name, function in FUNCTIONS.items() if function.shape}

_ROUNDING, _TINY, _HUGE = 2e-15, 1e-300, 1e300
_INCREASING: Mapping[str, Callable[[Any], Any]] = {
    "atan": np.arctan,
    **{name: getattr(np, name) for name in ("exp", "log", "log2", "sqrt", "sinh", "tanh")},
}


def enclose(expr: Expr, known: Mapping[Expr, Range]) -> Range:
    """The range of an expression, given those of its variables and moments."""
    op, *args = expr
    if op in ("var", "rvar", "E", "P", "Var"):
        return known[expr]
    if op in ("num", "pi", "e", "true", "false"):
        return _constant(args[0] if args else {"pi": np.pi, "e": np.e, "true": 1, "false": 0}[op])
    parts = [enclose(arg, known) for arg in args]
    if op == "piecewise":
        return _cases(parts)
    if op in ("and", "or"):
        return reduce(lambda a, b: _connect(op, a, b), parts)
    low, high = _apply(op, parts)
    undefined = reduce(np.logical_or, [np.isnan(end) for part in (*parts, (low, high)) for end in part])
    return np.where(undefined, np.nan, low), np.where(undefined, np.nan, high)


def _apply(op: str, parts: list[Range]) -> Range:
    a, b = parts[0], parts[-1]
    match op:
        case "add":
            return reduce(lambda x, y: _rounded((x[0] + y[0], x[1] + y[1]), _short(x, y)), parts)
        case "mul":
            return reduce(_times, parts)
        case "min" | "max":
            pick = np.minimum if op == "min" else np.maximum
            return reduce(lambda x, y: (pick(x[0], y[0]), pick(x[1], y[1])), parts)
        case "neg":
            return -a[1], -a[0]
        case "abs":
            return _size(a)
        case "sign":
            return np.sign(a[0]), np.sign(a[1])
        case "cosh":
            return _rounded((np.cosh(_size(a)[0]), np.cosh(_size(a)[1])))
        case "div":
            return _divide(a, b)
        case "pow":
            return _power(a, b)
        case "ind":
            return a
        case "not":
            return 1 - a[1], 1 - a[0]
        case "integer":
            return 1.0 * ((a[0] == a[1]) & (a[0] % 1 == 0)), 1.0 * (np.ceil(a[0]) <= a[1])
        case "le" | "gt" | "ge" | "lt":
            a, b = (a, b) if op in ("le", "gt") else (b, a)
            at_most = 1.0 * (a[1] <= b[0]), 1.0 * (a[0] <= b[1])
            return at_most if op in ("le", "ge") else _apply("not", [at_most])
        case "eq" | "ne":
            equal = _apply("min", [_apply("le", [a, b]), _apply("ge", [a, b])])
            return equal if op == "eq" else _apply("not", [equal])
    low, high = a
    if op in SHAPED:
        at = SHAPED[op].floats
        if SHAPED[op].shape == "rising":
            return at(low), at(high)
        reach = high - low + _ROUNDING
        return np.fmax(at(low) - reach, -1.0), np.fmin(at(low) + reach, 1.0)
    if op in ("log", "log2", "sqrt"):
        low, high = np.maximum(low, 0), np.where((high == 0) & (op != "sqrt"), np.nan, high)
    values = _INCREASING[op](low), _INCREASING[op](high)
    low, high = _rounded(values, _short(a, values) & (op == "sqrt"))
    return (np.maximum(low, 0) if op in ("exp", "sqrt") else low), high


def _constant(number: Any) -> Range:
    """A numeral is the nearest float, as a sampler would draw it."""
    if number and not _TINY < abs(number) < _HUGE:
        low, high = np.array([0.0, _TINY] if abs(number) < 1 else [_HUGE, np.inf])
        return (low, high) if number > 0 else (-high, -low)
    return np.float64(number), np.float64(number)


def _short(*ranges: Range) -> Any:
    """Where all ends have so few binary digits that arithmetic among them is exact."""
    return reduce(np.logical_and, [(abs(x) < 2**15) & (x * 2**10 % 1 == 0) for ends in ranges for x in ends])


def _rounded(ends: Range, exact: Any = False) -> Range:
    low, high = np.minimum(ends[0], _HUGE), np.maximum(ends[1], -_HUGE)  # An overflow is finite.
    return (
        np.where(exact, low, low - _ROUNDING * abs(low) - _TINY),
        np.where(exact, high, high + _ROUNDING * abs(high) + _TINY),
    )


def _size(a: Range) -> Range:
    return np.maximum(0, np.maximum(a[0], -a[1])), np.maximum(-a[0], a[1])


def _times(a: Range, b: Range) -> Range:
    exact, corners = _short(a, b), []
    for x, y in product(a, b):
        zero = (x == 0) | (y == 0)
        corner = np.where(zero, 0.0, x * y)
        corners.append(_rounded((corner, corner), exact | zero))
    return _hull(corners)


def _hull(ranges: list[Range]) -> Range:
    return reduce(np.minimum, [r[0] for r in ranges]), reduce(np.maximum, [r[1] for r in ranges])


def _divide(a: Range, b: Range) -> Range:
    apart, nowhere = (b[0] < 0) & (b[1] > 0), (b[0] == 0) & (b[1] == 0)
    low, high = _rounded((1 / b[1], 1 / b[0]))
    low = np.where(apart | (b[1] == 0), -np.inf, np.where(b[0] >= 0, np.maximum(low, 0), low))
    high = np.where(apart | (b[0] == 0), np.inf, np.where(b[1] <= 0, np.minimum(high, 0), high))
    low, high = _times(a, (low, high))
    plain = a[0] / b[0]
    exact = (a[0] == a[1]) & (b[0] == b[1]) & _short(a, b, (plain, plain))
    return np.where(nowhere, np.nan, np.where(exact, plain, low)), np.where(exact, plain, high)


def _power(base: Range, exponent: Range) -> Range:
    n = exponent[0]
    whole = (n == exponent[1]) & (n % 1 == 0)
    odd = whole & (n % 2 == 1)
    size = _size(base)
    # Beside a whole exponent, only the part of the base that is not negative counts.
    ends = [np.where(odd, x, np.where(whole, s, np.maximum(x, 0))) for x, s in zip(base, size, strict=True)]
    corners = [(z := np.power(x, y), z) for x in ends for y in exponent]
    low, high = _rounded(hull := _hull(corners), whole & (n >= 0) & _short(base, hull) & (hull[0] != 0))
    pole = odd & (n < 0) & (base[0] <= 0) & (base[1] >= 0)
    # A negative base has a value at whole exponents only, and a blurred exponent may be one.
    pole |= ~whole & (base[0] < 0) & (np.ceil(n) <= exponent[1])
    zero = (base[0] == 0) & (base[1] == 0)
    undefined = (~whole & ~pole & (base[1] < 0)) | (zero & (exponent[1] <= 0))
    low = np.where(pole, -np.inf, np.where(odd & (base[0] < 0), low, np.maximum(low, 0)))
    return np.where(undefined, np.nan, low), np.where(pole, np.inf, np.where(zero & (n > 0), 0.0, high))


def _connect(op: str, a: Range, b: Range) -> Range:
    """The second condition need be defined only where the first leaves the answer open."""
    decisive = float(op == "or")
    low, high = _apply("min" if op == "and" else "max", [a, b])
    rest = np.where((a[0] == decisive) | (a[1] == decisive), decisive, np.nan)
    return np.where(np.isnan(low), rest, low), np.where(np.isnan(low), rest, high)


def _cases(parts: list[Range]) -> Range:
    low: Any = np.nan
    high: Any = np.nan
    for value, (sure, possible) in zip(parts[-2::-2], parts[-1::-2], strict=True):
        choices = [sure == 1, possible == 0, possible == 1]
        low = np.select(choices, [value[0], low, np.fmin(value[0], low)], np.nan)
        high = np.select(choices, [value[1], high, np.fmax(value[1], high)], np.nan)
    return low, high
