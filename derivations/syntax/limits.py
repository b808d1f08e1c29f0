"""The limits that keep a formula, and exact work on it, small."""

import math
from fractions import Fraction
from typing import NamedTuple

from derivations.terms import Term

MAX_LENGTH = 10_000  # characters
MAX_DEPTH = 60  # of brackets, and of the tree
MAX_SIZE = 20_000  # nodes of the tree
MAX_DIGITS = 10_000  # of a number, as typed or once it is worked out
MAX_EXPONENT = 10_000  # of a constant exponent, and of nested ones multiplied

_EXACT = ("add", "mul", "div", "neg", "pow", "abs", "min", "max")
_EXPONENT_DIGITS = 1_000


class Exceeded(Exception):
    """A limit is passed. The parser adds the place."""


class _Measure(NamedTuple):
    depth: int
    #: The largest product of nested exponents.
    degree: float
    #: About how many digits exact arithmetic on the term needs.
    digits: float


class Gauge:
    """Measures each term as it is built, from the measures of its arguments."""

    def __init__(self) -> None:
        self._measures: dict[Term, _Measure] = {}

    def check(self, term: Term) -> _Measure:
        if term not in self._measures:
            measure = self._measure(term)
            if measure.depth > MAX_DEPTH:
                raise Exceeded(f"the formula is nested more than {MAX_DEPTH} levels deep")
            if term.size > MAX_SIZE:
                raise Exceeded(f"the formula has more than {MAX_SIZE:,} parts")
            if measure.degree > MAX_EXPONENT:
                raise Exceeded(f"these exponents multiply to more than {MAX_EXPONENT:,}")
            if measure.digits > MAX_DIGITS:
                raise Exceeded(f"this needs a number of more than {MAX_DIGITS:,} digits")
            self._measures[term] = measure
        return self._measures[term]

    def _measure(self, term: Term) -> _Measure:
        if term.op == "num":
            return _Measure(1, 0, math.log10(max(abs(term.value.numerator), term.value.denominator)))
        if not term.args:
            return _Measure(1, 1, 0)
        depths, degrees, digits = zip(*map(self.check, term.args), strict=True)
        if term.op == "pow" and (power := self._exponent(term.args[1])) is not None:
            return _Measure(1 + max(depths), degrees[0] * power, max(digits[0] * power, digits[1]))
        grows = term.op in ("add", "mul", "div")
        return _Measure(1 + max(depths), max(degrees), sum(digits) if grows else max(digits))

    def _exponent(self, term: Term) -> float | None:
        """The size of an exponent, if it is a rational constant."""
        if term.free or any(part.op not in (*_EXACT, "num") for part in term.walk()):
            return None
        if self.check(term).digits > _EXPONENT_DIGITS:
            raise Exceeded(f"this exponent has more than {_EXPONENT_DIGITS:,} digits")
        try:
            size = abs(_value(term))
        except (ZeroDivisionError, ValueError):
            return None
        except OverflowError:
            size = Fraction(MAX_EXPONENT + 1)
        if size > MAX_EXPONENT:
            raise Exceeded(f"this exponent is larger than {MAX_EXPONENT:,}")
        return max(1.0, float(size))


def _value(term: Term) -> Fraction:
    """The value of a constant; a rough one where it has a root in it."""
    values = [_value(arg) for arg in term.args]
    match term.op:
        case "num":
            return term.value
        case "add":
            return sum(values, Fraction(0))
        case "mul":
            return math.prod(values, start=Fraction(1))
        case "div":
            return values[0] / values[1]
        case "neg":
            return -values[0]
        case "abs":
            return abs(values[0])
        case "pow":
            base, power = values
            return base**power.numerator if power.denominator == 1 else Fraction(math.pow(base, power))
    return min(values) if term.op == "min" else max(values)
