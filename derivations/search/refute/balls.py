"""Fast evaluation at one point: in rationals while they last, then in Arb's balls.

It sees what floats cannot, and screens points for the kernel. A ball around 0 counts as a tie.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from math import isfinite
from operator import add, mul
from typing import Any, TypeAlias

from flint import arb, fmpq

from derivations.kernel.intervals import SIGNS
from derivations.search.refute.continuum import estimate, is_estimated
from derivations.terms import Term
from derivations.terms.tree import RealFunction

#: An `fmpq` or an `arb`.
Number: TypeAlias = Any
MAX_BITS = 40_000
_0, _1, _HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_MODERATE = 10**6
_HUGE = arb(2) ** 3_900


def rational(value: Fraction) -> Number:
    return fmpq(value.numerator, value.denominator)


def nearby(value: Number) -> Fraction:
    """The number itself if it is rational, or else the middle of its ball."""
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    mantissa, exponent = map(int, value.mid().man_exp())
    if abs(exponent) > MAX_BITS:
        raise OverflowError("the number is too long to write down")
    return mantissa * Fraction(2) ** exponent


@lru_cache(maxsize=1024)
def _conditions(term: Term) -> list[Term]:
    return term.operator.domain(*term.args) if term.operator.domain else []


class Balls:
    """The values of terms at one point. An undefined one raises ArithmeticError."""

    def __init__(self, point: Mapping[Term, Number]) -> None:
        self.found: dict[Term, Any] = dict(point)
        #: Whether a ball around 0 was taken for 0.
        self.unsure = False

    def __call__(self, term: Term) -> Any:
        """The number that a term stands for, or the truth of a formula."""
        value = self.found.get(term)
        if value is None:
            value = self.found[term] = _RULES.get(term.op, Balls._other)(self, term)
        return value

    def sign(self, value: Number) -> int:
        if value > 0:
            return 1
        if value < 0:
            return -1
        if isinstance(value, arb):
            self.unsure = True
            if not value.is_finite():
                raise OverflowError("the ball is the whole line")
        return 0

    def _compare(self, term: Term) -> bool:
        a, b = term.args
        return self.sign(self(a) - self(b)) in SIGNS[term.op]

    def _product(self, term: Term) -> Number:
        value = reduce(mul, map(self, term.args))
        return _0 if isinstance(value, arb) and value.is_zero() else value

    def _quotient(self, term: Term) -> Number:
        a, b = map(self, term.args)
        if self.sign(b) == 0:
            raise ZeroDivisionError
        return _0 if a == 0 else a / b

    def _power(self, base: Number, exponent: Number) -> Number:
        exact = isinstance(exponent, fmpq)
        whole = exact and exponent.q == 1
        side = self.sign(base)
        if side == 0 and self.sign(exponent) > 0:
            return _0
        if side == 0 or (side < 0 and not whole):
            raise ArithmeticError("the power is undefined")
        if base == 1 or exponent == 0:
            return _1
        if exact and isinstance(base, fmpq) and exponent.q <= 100:
            k = int(exponent.q)
            if base.height_bits() * abs(exponent.p) <= MAX_BITS // 4 * k or abs(exponent.p) <= 4:
                root = base if whole else fmpq(base.p.root(k), base.q.root(k))
                if whole or root**k == base:
                    return root ** int(exponent.p)
        if not abs(logarithm := exponent * arb(abs(base)).log()) < _HUGE:
            raise OverflowError("the power is out of reach")
        size = _1 if logarithm == 0 else logarithm.exp()
        return -size if side < 0 and exponent.p % 2 else size

    def _function(self, term: Term, real: RealFunction) -> Number:
        if not all(map(self, _conditions(term))):
            raise ArithmeticError("the function is undefined")
        args = [self(arg) for arg in term.args]
        if all(isinstance(x, fmpq) for x in args) and (exact := real.exact(*map(nearby, args))) is not None:
            return rational(Fraction(exact))
        if real.ball is None or not (value := real.ball(*map(arb, args))).is_finite():
            raise OverflowError("the value is out of reach")
        return rational(nearby(value)) if value.is_exact() else value

    def _estimate(self, term: Term) -> Any:
        point = {v: nearby(self(v)) for v in term.free}
        if not all(x == 0 or 1 / _MODERATE < abs(x) < _MODERATE for x in point.values()):
            raise OverflowError("estimates are made at moderate values only")
        value, error = estimate(term, {v: float(x) for v, x in point.items()})
        if not isfinite(value + error):
            raise ArithmeticError("the estimate does not settle")
        return bool(value) if term.is_formula else arb(value, error) if error else rational(Fraction(value))

    def _other(self, term: Term) -> Any:
        match term:
            case Term("pi" | "e"):
                return arb.pi() if term.op == "pi" else arb.const_e()
            case Term("sqrt", (x,)):
                return self._power(self(x), _HALF)
            case Term("sign", (x,)):
                return fmpq(self.sign(self(x)))
            case Term("min" | "max" as op, args):
                side = 1 if op == "max" else -1
                return reduce(lambda a, b: b if self.sign(b - a) == side else a, map(self, args))
            case Term("piecewise", args):
                for branch, test in zip(args[::2], args[1::2], strict=True):
                    if self(test):
                        return self(branch)
            case Term("and" | "or" as op, parts):
                return (all if op == "and" else any)(map(self, parts))
            case Term("true" | "false"):
                return term.op == "true"
            case Term("not", (inner,)):
                return not self(inner)
            case Term("integer", (x,)):
                return isinstance(self(x), fmpq) and self(x).q == 1
            case _ if real := term.operator.real:
                return self._function(term, real)
            case _ if is_estimated(term):
                return self._estimate(term)
        raise ArithmeticError("the term has no value")


_RULES: dict[str, Callable[[Balls, Term], Any]] = {
    "num": lambda at, term: rational(term.value),
    "add": lambda at, term: reduce(add, map(at, term.args)),
    "mul": Balls._product,
    "div": Balls._quotient,
    "neg": lambda at, term: -at(term.args[0]),
    "abs": lambda at, term: abs(at(term.args[0])),
    "ind": lambda at, term: _1 if at(term.args[0]) else _0,
    "pow": lambda at, term: at._power(*map(at, term.args)),
    **dict.fromkeys(SIGNS, Balls._compare),
}
