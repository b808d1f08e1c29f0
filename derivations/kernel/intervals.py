"""Enclosures of terms over boxes, with Arb doing all rounding.

An interval is two exact endpoints, which may be infinite. An undefined operation has some real value
that nothing may rely on, so it is enclosed by the whole line, as is anything unknown.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from derivations.terms import COMPARISONS, Term, lift

Interval: TypeAlias = tuple[Any, Any]
Box: TypeAlias = Mapping[Term, Interval]

_0, _1 = arb(0), arb(1)
LINE: Interval = (arb.neg_inf(), arb.pos_inf())
#: The signs of a - b for which each comparison of a with b holds.
SIGNS = {"lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}, "eq": {0}, "ne": {-1, 1}}


def _down(ball: Any) -> Any:
    return ball.lower() if ball.is_finite() else LINE[0]


def _up(ball: Any) -> Any:
    return ball.upper() if ball.is_finite() else LINE[1]


def around(ball: Any) -> Interval:
    return _down(ball), _up(ball)


def point(value: Fraction) -> Interval:
    return around(arb(fmpq(value.numerator, value.denominator)))


def fraction(endpoint: Any) -> Fraction | None:
    """An endpoint as a fraction, unless it is infinite or too long to write down."""
    if not endpoint.is_finite():
        return None
    mantissa, exponent = map(int, endpoint.man_exp())
    return mantissa * Fraction(2) ** exponent if abs(exponent) < 20_000 else None


def add(a: Interval, b: Interval) -> Interval:
    return _down(a[0] + b[0]), _up(a[1] + b[1])


def neg(a: Interval) -> Interval:
    return _down(-a[1]), _up(-a[0])


def mul(a: Interval, b: Interval) -> Interval:
    if a[0] >= _0:
        if a[1] <= _0 or (b[0] >= _0 and b[1] <= _0):
            return _0, _0
        return _down(b[0] * a[0 if b[0] >= _0 else 1]), _up(b[1] * a[0 if b[1] <= _0 else 1])
    if a[1] <= _0:
        return neg(mul(neg(a), b))
    return _hull(mul((a[0], _0), b), mul((_0, a[1]), b))


def _hull(a: Interval, b: Interval) -> Interval:
    return min(a[0], b[0]), max(a[1], b[1])  # endpoints are exact, so they always compare


def _abs(a: Interval) -> Interval:
    return a if a[0] >= _0 else neg(a) if a[1] <= _0 else (_0, max(neg(a)[1], a[1]))


def _rising(function: Callable[[Any], Any], a: Interval, image: Interval) -> Interval:
    """The image of an interval under a rising function whose values all lie in `image`."""
    low = _down(function(a[0])) if a[0].is_finite() else image[0]
    high = _up(function(a[1])) if a[1].is_finite() else image[1]
    return max(low, image[0]), min(high, image[1])


def _whole_power(a: Interval, n: int) -> Interval:
    if n == 0:
        return _1, _1
    return _rising(lambda x: x**n, *((a, LINE) if n % 2 else (_abs(a), (_0, LINE[1]))))


def _exp(a: Interval) -> Interval:
    return _rising(arb.exp, a, (_0, LINE[1]))


def _log(a: Interval) -> Interval:
    """The logarithms of the interval's positive members."""
    return _rising(arb.log, a, LINE)


def _inverse(a: Interval) -> Interval:
    """The reciprocals of the interval's positive members."""
    return _down(1 / a[1]) if a[1].is_finite() else _0, _up(1 / a[0]) if a[0] > _0 else LINE[1]


def signs(a: Interval) -> set[int]:
    """The signs that members of the interval have."""
    return {s for s, possible in ((-1, a[0] < _0), (0, a[0] <= _0 <= a[1]), (1, a[1] > _0)) if possible}


class Enclosure:
    """Encloses terms at those points of a box where every formula that `known` accepts holds."""

    def __init__(self, box: Box, known: Callable[[Term], bool] = lambda formula: False) -> None:
        self._found = dict(box)
        self._known = known

    def __call__(self, term: Term) -> Interval:
        found = self._found.get(term)
        if found is None:
            found = self._found[term] = self._enclose(term)
        return found

    def truth(self, formula: Term) -> bool | None:
        """True or False if the formula has that value at every point, else None."""
        match formula:
            case Term(op, (a, b)) if op in COMPARISONS:
                possible = signs(add(self(a), neg(self(b))))
                return True if possible <= SIGNS[op] else None if possible & SIGNS[op] else False
            case Term("and" | "or" as op, parts):
                values = [self.truth(part) for part in parts]
                decisive = op == "or"
                return decisive if decisive in values else None if None in values else not decisive
            case Term("not", (inner,)):
                value = self.truth(inner)
                return None if value is None else not value
        return {"true": True, "false": False}.get(formula.op)

    def _positive(self, term: Term) -> bool:
        return bool(self(term)[0] > _0) or self._known(term > 0)

    def _nonnegative(self, term: Term) -> bool:
        return bool(self(term)[0] >= _0) or self._known(term >= 0)

    def _reciprocal(self, term: Term) -> Interval:
        if self(term)[1] < _0 or (not self._positive(term) and self._known(term < 0)):
            return neg(_inverse(neg(self(term))))
        return _inverse(self(term)) if self._positive(term) else LINE

    def _power(self, base: Term, exponent: Term) -> Interval:
        if exponent.op == "num" and exponent.value.denominator == 1:
            n = int(exponent.value)
            return _whole_power(self(base) if n >= 0 else self._reciprocal(base), abs(n))
        if self._positive(base):
            return _exp(mul(self(exponent), _log(self(base))))
        if self._nonnegative(base) and self._positive(exponent):
            return _0, _exp(mul(self(exponent), _log(self(base))))[1] if self(base)[1] > _0 else _0
        return LINE

    def _enclose(self, term: Term) -> Interval:
        args = term.args
        match term.op:
            case "num":
                return point(term.value)
            case "add":
                return reduce(add, map(self, args))
            case "mul":
                return reduce(mul, map(self, args))
            case "neg":
                return neg(self(args[0]))
            case "div":
                return mul(self(args[0]), self._reciprocal(args[1]))
            case "pow":
                return self._power(*args)
            case "log" if self._positive(args[0]):
                return _log(self(args[0]))
            case "log2" if self._positive(args[0]):
                return mul(_log(self(args[0])), around(1 / arb.const_log2()))
            case "sqrt" if self._nonnegative(args[0]):
                return _rising(arb.sqrt, self(args[0]), (_0, LINE[1]))
            case "cosh":
                return _rising(arb.cosh, _abs(self(args[0])), (_1, LINE[1]))
            case "abs":
                return _abs(self(args[0]))
            case "sign":
                possible = signs(self(args[0])) or {0}
                return arb(min(possible)), arb(max(possible))
            case "min" | "max":
                pick = min if term.op == "min" else max
                return pick(self(arg)[0] for arg in args), pick(self(arg)[1] for arg in args)
            case "ind":
                value = self.truth(args[0])
                return (_0, _1) if value is None else (_1, _1) if value else (_0, _0)
            case "piecewise":
                reached = []
                for branch, test in zip(args[::2], args[1::2], strict=True):
                    value = self.truth(test)
                    reached += [] if value is False else [self(branch)]
                    if value:
                        return reduce(_hull, reached)
            case "pi":
                return around(arb.pi())
            case "e":
                return around(arb.const_e())
        return self._tabled(term)

    def _tabled(self, term: Term) -> Interval:
        """What the table of operators gives for a function."""
        real = term.operator.real
        if real is None:
            return LINE
        if real.ball is None or term.operator.domain:
            numerals = all(arg.op == "num" for arg in term.args)
            value = real.exact(*(arg.value for arg in term.args)) if numerals else None
            return LINE if value is None else point(Fraction(value))
        low, high = (LINE[k] if end is None else self(lift(end))[k] for k, end in enumerate(real.image()))
        argument = self(term.args[0])
        if real.rising:
            return _rising(real.ball, argument, (low, high))
        found = around(real.ball(argument[0].union(argument[1])))
        return max(found[0], low), min(found[1], high)


def constant_truth(formula: Term, precisions: tuple[int, ...] = (64, 512)) -> bool | None:
    """The truth of a formula that needs no hypothesis, if enclosures at these precisions show it."""
    for precision in precisions:
        with ctx.workprec(precision):
            value = Enclosure({}).truth(formula)
        if value is not None:
            return value
    return None
