"""Real numbers: exact fractions while they can be, and intervals that enclose them after that.

This uses mpmath's low-level functions, which take the precision as an argument and share no setting.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from mpmath import libmp
from mpmath.libmp import libmpi

_EXACT_BITS = 40_000  # A longer fraction becomes an interval.
_EXPONENT_BITS = 4_096  # exp is not attempted beyond 2 to this power.


class Undefined(Exception):
    """The expression has no value here: a division by zero, the log of a non-positive number, 0^0."""


class Undecided(Exception):
    """The precision cannot settle a sign."""


class Interval(NamedTuple):
    """Both ends are mpmath's raw floats."""

    low: Any
    high: Any


Real: TypeAlias = Fraction | Interval


def length(x: Fraction) -> int:
    """The bits needed to write a fraction's longer part."""
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def extremity(x: Real) -> int:
    """About |log2 |x||: how many bits x can hide in a sum, or be hidden by. 0 if x may be 0."""
    if isinstance(x, Fraction):
        return abs(x.numerator.bit_length() - x.denominator.bit_length())
    return 0 if _sign(x) is None else abs(_magnitude(x.high))


def middle(x: Real) -> Fraction:
    """A fraction in or very near x."""
    if isinstance(x, Fraction):
        return x
    centre = libmp.mpf_shift(libmp.mpf_add(x.low, x.high, max(x.low[3], x.high[3]) + 2), -1)
    if abs(_magnitude(centre)) > _EXACT_BITS:
        raise Undecided
    return Fraction(*map(int, libmp.to_rational(centre)))


def show(x: Real) -> str:
    """A short fraction in full, and any other number to 17 digits."""
    if isinstance(x, Fraction) and length(x) < 40:
        return str(x)
    return str(libmp.to_str(Arithmetic(80).enclose(x).high, 17))


class Arithmetic:
    """Operations at a number of bits. Every interval returned contains the true result.

    With `assume_ties`, a sign that is still open at this precision is taken to be 0, provided that no number
    passed to `note` was extreme enough to hide a difference. That step alone is not rigorous, and
    `assumed_tie` records that it was taken.
    """

    def __init__(self, bits: int, assume_ties: bool = False) -> None:
        self.bits = bits
        self.assume_ties = assume_ties
        self.assumed_tie = False
        self._extremity = 0

    def note(self, bits: int) -> None:
        self._extremity = max(self._extremity, bits)

    def enclose(self, x: Real) -> Interval:
        if isinstance(x, Interval):
            return x
        return Interval(*(libmp.from_rational(x.numerator, x.denominator, self.bits, way) for way in "fc"))

    def between(self, low: Fraction, high: Fraction) -> Interval:
        return Interval(self.enclose(low).low, self.enclose(high).high)

    def sign(self, x: Real, known_zero: Callable[[], bool] = bool) -> int:
        """-1, 0 or 1. Where the interval leaves it open, `known_zero` is asked first."""
        if isinstance(x, Fraction):
            return (x.numerator > 0) - (x.numerator < 0)
        if (sign := _sign(x)) is not None:
            return sign
        if known_zero():
            return 0
        narrow = _magnitude(libmp.mpf_sub(x.high, x.low, 10, "c")) < -self.bits // 4
        if not (self.assume_ties and narrow and 8 * self._extremity <= self.bits):
            raise Undecided
        self.assumed_tie = True
        return 0

    def whole(self, x: Real) -> int | None:
        """x as an integer, or None if it is not one."""
        if isinstance(x, Fraction):
            return x.numerator if x.denominator == 1 else None
        nearest = round(middle(x))
        return None if self.sign(self.sub(x, Fraction(nearest))) else nearest

    def neg(self, x: Real) -> Real:
        return -x if isinstance(x, Fraction) else Interval(*libmpi.mpi_neg(x))

    def abs(self, x: Real) -> Real:
        return abs(x) if isinstance(x, Fraction) else Interval(*libmpi.mpi_abs(x))

    def add(self, a: Real, b: Real) -> Real:
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return self._bounded(a + b)
        return Interval(*libmpi.mpi_add(self.enclose(a), self.enclose(b), self.bits))

    def sub(self, a: Real, b: Real) -> Real:
        return self.add(a, self.neg(b))

    def mul(self, a: Real, b: Real) -> Real:
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return self._bounded(a * b)
        if a == 0 or b == 0:
            return Fraction(0)
        return Interval(*libmpi.mpi_mul(self.enclose(a), self.enclose(b), self.bits))

    def div(self, a: Real, b: Real) -> Real:
        if not self.sign(b):
            raise Undefined
        if isinstance(b, Fraction):
            return self.mul(a, 1 / b)
        return self.mul(a, Interval(*libmpi.mpi_div((libmp.fone, libmp.fone), b, self.bits)))

    def max(self, a: Real, b: Real) -> Real:
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return max(a, b)
        x, y = self.enclose(a), self.enclose(b)
        if libmp.mpf_ge(x.low, y.high) or libmp.mpf_ge(y.low, x.high):
            return a if libmp.mpf_ge(x.low, y.high) else b
        return Interval(*(s if libmp.mpf_ge(s, t) else t for s, t in zip(x, y, strict=True)))

    def min(self, a: Real, b: Real) -> Real:
        return self.neg(self.max(self.neg(a), self.neg(b)))

    def pow(self, base: Real, exponent: Real) -> Real:
        if isinstance(exponent, Fraction) and exponent.denominator == 1 and exponent > 0:
            return self._natural_power(base, exponent.numerator)
        sign = self.sign(base)
        if sign == 0:
            if self.sign(exponent) <= 0:
                raise Undefined
            return Fraction(0)
        if sign < 0:
            if (n := self.whole(exponent)) is None:
                raise Undefined
            return self.mul(Fraction(-1 if n % 2 else 1), self.pow(self.neg(base), Fraction(n)))
        if isinstance(exponent, Fraction) and (root := _root(base, exponent.denominator)) is not None:
            power = self._natural_power(root, abs(exponent.numerator))
            return self.div(Fraction(1), power) if exponent < 0 else power
        if exponent == Fraction(1, 2):
            return self._call(libmpi.mpi_sqrt, base)
        return self.exp(self.mul(exponent, self.log(base)))

    def sqrt(self, x: Real) -> Real:
        return self.pow(x, Fraction(1, 2))

    def exp(self, x: Real) -> Real:
        if x == 0:
            return Fraction(1)
        if max(map(_magnitude, self.enclose(x))) > _EXPONENT_BITS:
            raise Undecided
        result = self._call(libmpi.mpi_exp, x)
        self.note(extremity(result))
        return result

    def log(self, x: Real) -> Real:
        if self.sign(x) <= 0:
            raise Undefined
        return Fraction(0) if x == 1 else self._call(libmpi.mpi_log, x)

    def log2(self, x: Real) -> Real:
        if isinstance(x, Fraction) and x > 0 and x.numerator.bit_count() == x.denominator.bit_count() == 1:
            return Fraction(x.numerator.bit_length() - x.denominator.bit_length())
        return self.div(self.log(x), self.log(Fraction(2)))

    def cosh(self, x: Real) -> Real:
        return self.div(self.add(self.exp(x), self.exp(self.neg(x))), Fraction(2))

    def sinh(self, x: Real) -> Real:
        return self.div(self.sub(self.exp(x), self.exp(self.neg(x))), Fraction(2))

    def tanh(self, x: Real) -> Real:
        return self.sub(Fraction(1), self.div(Fraction(2), self.add(self.exp(self.add(x, x)), Fraction(1))))

    def atan(self, x: Real) -> Real:
        return x if x == 0 else self._call(libmpi.mpi_atan, x)

    def pi(self) -> Real:
        return Interval(*libmpi.mpi_pi(self.bits))

    def e(self) -> Real:
        return self.exp(Fraction(1))

    def _bounded(self, x: Fraction) -> Real:
        return x if length(x) <= _EXACT_BITS else self.enclose(x)

    def _natural_power(self, base: Real, n: int) -> Real:
        if isinstance(base, Fraction) and (length(base) == 1 or length(base) * n <= _EXACT_BITS):
            return base ** (n if length(base) > 1 or n == 0 else 2 - n % 2)
        if n.bit_length() <= 32:
            return Interval(*libmpi.mpi_pow_int(self.enclose(base), n, self.bits))
        size = self.exp(self.mul(Fraction(n), self.log(self.abs(base)))) if self.sign(base) else Fraction(0)
        return self.neg(size) if n % 2 and self.sign(base) < 0 else size

    def _call(self, function: Callable[[Interval, int], Any], x: Real) -> Interval:
        # mpmath rounds these outwards only up to its own small error, so widen the result by a few bits.
        unit = 1 << self.bits
        margin = tuple(libmp.from_man_exp(unit + step, -self.bits) for step in (-16, 16))
        return Interval(*libmpi.mpi_mul(function(self.enclose(x), self.bits), margin, self.bits))


def _magnitude(raw: Any) -> int:
    _, _, exponent, bits = raw
    return int(exponent + bits)


def _sign(x: Interval) -> int | None:
    low, high = libmp.mpf_sign(x.low), libmp.mpf_sign(x.high)
    return int(low) if low == high else None


def _root(x: Real, degree: int) -> Real | None:
    """The exact root of a positive number, if it is that number or a fraction."""
    if degree == 1:
        return x
    if not isinstance(x, Fraction) or degree > length(x):
        return None
    top, bottom = _integer_root(x.numerator, degree), _integer_root(x.denominator, degree)
    return Fraction(top, bottom) if (top**degree, bottom**degree) == x.as_integer_ratio() else None


def _integer_root(n: int, degree: int) -> int:
    if degree == 2:
        return math.isqrt(n)
    root: int = 1 << -(-n.bit_length() // degree)
    while (better := ((degree - 1) * root + n // root ** (degree - 1)) // degree) < root:
        root = better
    return root
