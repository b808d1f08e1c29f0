"""Evaluating an expression on many points at once, in floats. This only ever screens; it decides nothing.

Atoms run along the last axis, where a constant has length 1. NaN stands for undefined or out of range, so
callers silence NumPy's floating-point warnings.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from numeric.claims.expressions import COMPARISONS, WEIGHTS, Expr, arguments
from numeric.functions import Floats, Mask

# The grades of a condition. BLURRED: rounding swamps the sides. TIED: the sides agree to many digits, and
# equality would satisfy the condition.
FALSE, BLURRED, TIED, TRUE = 0.0, 1.0, 2.0, 3.0

_ROUNDING = 1e-14  # The error allowed for each unit of `sensitivity`.
_MANY_DIGITS = 1e-9

_OPERATIONS: Mapping[str, Callable[..., Any]] = {
    "pi": lambda: np.float64(np.pi),
    "e": lambda: np.float64(np.e),
    "add": lambda *xs: reduce(np.add, xs),
    "mul": lambda *xs: reduce(np.multiply, xs),
    "min": lambda *xs: reduce(np.minimum, xs),
    "max": lambda *xs: reduce(np.maximum, xs),
    "div": lambda a, b: np.where(b == 0, np.nan, a / b),
    "log": lambda x: np.where(x == 0, np.nan, np.log(x)),
    "log2": lambda x: np.where(x == 0, np.nan, np.log2(x)),
    "neg": np.negative,
    "atan": np.arctan,
    **{name: getattr(np, name) for name in ("exp", "sqrt", "abs", "sign", "cosh", "sinh", "tanh")},
}
_TESTS: Mapping[str, np.ufunc] = {
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
}


class Screen:
    """The values of expressions, given an array for each variable and for WEIGHTS."""

    def __init__(self, columns: Mapping[Expr, Floats]) -> None:
        self._columns = columns
        # Keyed by identity, since hashing a tree is slow. Holding the expression keeps its id taken.
        self._values: dict[int, tuple[Expr, Floats]] = {}

    def value(self, expr: Expr) -> Floats:
        if id(expr) not in self._values:
            self._values[id(expr)] = expr, self._compute(expr)
        return self._values[id(expr)][1]

    def admits(self, hypothesis: Expr) -> Mask:
        """Where a hypothesis holds, an equality being met if it is met up to rounding."""
        return np.asarray(self._logic(hypothesis, self._compare_loosely) == TRUE)

    def grade(self, claim: Expr) -> Floats:
        """FALSE, BLURRED, TIED, TRUE or NaN at each point."""
        return self._logic(claim, self._compare_warily)

    def sensitivity(self, expr: Expr) -> Any:
        """A first-order bound on the rounding error, in units of the error of one operation on 1."""
        op, size = expr[0], np.abs(self.value(expr))
        if op in ("ind", "sign"):
            return 0.0
        if op == "P" or not arguments(expr):
            return size
        if op == "piecewise":
            return self._choose(expr, self.sensitivity)
        errors = [self.sensitivity(arg) for arg in expr[1:]]
        sizes = [np.abs(self.value(arg)) for arg in expr[1:]]
        match op:
            case "add" | "neg" | "abs" | "min" | "max":
                return sum(errors)
            case "E":
                return self._mean(errors[0])
            case "Var":
                return size + 4 * np.sqrt(size * self._mean(errors[0] ** 2))
            case "mul":
                return sum(reduce(np.multiply, sizes[:i] + sizes[i + 1 :], e) for i, e in enumerate(errors))
            case "div":
                return (errors[0] + size * errors[1]) / sizes[1]
            case "log" | "log2":
                return size + errors[0] / sizes[0]
            case "pow" | "sqrt":
                power, error = (sizes[1], errors[1]) if op == "pow" else (0.5, 0.0)
                relative = 1 + power * errors[0] / sizes[0] + np.abs(np.log(sizes[0])) * error
                return np.where(size > 0, size * relative, errors[0] ** power + 1e-280)
            case "exp" | "cosh":
                return size * (1 + errors[0]) + 1e-280  # The last term covers underflow.
            case "sinh":
                return size + (1 + size) * errors[0]
        return size + errors[0] / (1 + sizes[0] ** 2)  # The slopes of tanh and atan are at most this.

    def _compute(self, expr: Expr) -> Any:
        op, *args = expr
        match op:
            case "num":
                return _float(args[0])
            case "var" | "rvar":
                return self._columns[expr]
            case "ind":
                return self._logic(args[0], self._compare) / TRUE
            case "P":
                return self._mean(self._logic(args[0], self._compare) / TRUE)
            case "E":
                return self._mean(self.value(args[0]))
            case "Var":
                inner = self.value(args[0])
                return self._mean((inner - self._mean(inner)) ** 2)
            case "piecewise":
                return self._choose(expr, self.value)
            case "pow":
                base, exponent = map(self.value, args)
                if np.ndim(exponent) == 0 and exponent > 0:
                    return np.power(base, exponent)
                undefined = np.isnan(base + exponent) | ((base == 0) & (exponent <= 0))
                return np.where(undefined, np.nan, np.power(base, exponent))
        return _OPERATIONS[op](*map(self.value, args))

    def _mean(self, values: Any) -> Any:
        return (self._columns[WEIGHTS] * values).sum(axis=-1, keepdims=True)

    def _choose(self, piecewise: Expr, measure: Callable[[Expr], Any]) -> Any:
        result: Any = np.nan
        for value, condition in zip(piecewise[-2:0:-2], piecewise[-1:0:-2], strict=True):
            truth = self._logic(condition, self._compare)
            result = np.where(truth == TRUE, measure(value), np.where(truth == FALSE, result, np.nan))
        return result

    def _logic(self, condition: Expr, compare: Callable[[str, Expr, Expr], Any]) -> Floats:
        op, *args = condition
        if op in COMPARISONS:
            defined = np.isfinite(self.value(args[0]) - self.value(args[1]))
            return np.where(defined, compare(op, *args), np.nan)
        if op == "integer":
            x = self.value(args[0])
            return np.where(np.isfinite(x), TRUE * (x == np.round(x)), np.nan)
        if op in ("true", "false"):
            return np.array(TRUE if op == "true" else FALSE)
        result, *rest = (self._logic(part, compare) for part in args)
        if op == "not":
            return np.where(result == BLURRED, BLURRED, TRUE - result)
        decisive, merge = (FALSE, np.minimum) if op == "and" else (TRUE, np.maximum)
        for part in rest:
            result = np.where(result == decisive, decisive, merge(result, part))
        return result

    def _compare(self, op: str, left: Expr, right: Expr) -> Any:
        return TRUE * _TESTS[op](self.value(left), self.value(right))

    def _compare_loosely(self, op: str, left: Expr, right: Expr) -> Any:
        if op != "eq":
            return self._compare(op, left, right)
        return TRUE * (np.abs(self.value(left) - self.value(right)) <= self._error(left, right))

    def _compare_warily(self, op: str, left: Expr, right: Expr) -> Any:
        a, b, error = self.value(left), self.value(right), self._error(left, right)
        tied = (0 in COMPARISONS[op]) & (error <= _MANY_DIGITS * (np.abs(a) + np.abs(b)))
        return np.where(np.abs(a - b) >= error, self._compare(op, left, right), np.where(tied, TIED, BLURRED))

    def _error(self, left: Expr, right: Expr) -> Any:
        return _ROUNDING * (self.sensitivity(left) + self.sensitivity(right))


def _float(number: Any) -> np.float64:
    try:
        value = float(number)
    except OverflowError:
        return np.float64(np.nan)
    return np.float64(value if value or not number else np.nan)
