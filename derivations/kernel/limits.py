"""Limits at the end of an interval, from leading terms."""

from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from derivations.kernel.algebra import Algebra, algebra
from derivations.kernel.goals import Goal, RuleError, goal_of
from derivations.terms import ONE, PI, TRUE, ZERO, Term, apply, fresh, lift, log, ne, substitute, total

Scale = tuple[Fraction, Fraction]
_FLAT: Scale = (Fraction(0), Fraction(0))
_LOGARITHMIC: Scale = (Fraction(0), Fraction(1))
#: Whatever falls faster than every power of t is o(t^1000).
_NEGLIGIBLE: Scale = (Fraction(-1000), Fraction(0))


class Leading(NamedTuple):
    """(c + o(1)) * (1/t)^a * log(1/t)^b as t falls to 0, for the scale (a, b). c may be 0."""

    c: Term
    scale: Scale


class _NoLimit(Exception):
    """Leading terms do not tell the limit."""


def limit(region: Goal, f: Term, x: Term, end: Term | None, side: int) -> Term:
    """The finite limit of f as x nears an end (None for an infinite one), with x on that side of it.

    The region's hypotheses must hold for all x on that side that are near enough to the end. The
    limit is taken along a path that runs through all those x.
    """
    t = fresh("t", f, x, *region.hypotheses, *(() if end is None else (end,)))
    for path in (-side / t, side * log(t)) if end is None else (end + side * t,):
        along = goal_of((t > 0, *(substitute(h, {x: path}) for h in region.hypotheses)), TRUE)
        ring = algebra(along.hypotheses)
        try:
            return _value(_Expansion(ring, t).leading(ring.simplify(substitute(f, {x: path}))))
        except _NoLimit:
            continue
    raise RuleError(f"no finite limit of {f} is known")


def _value(term: Leading) -> Term:
    if term.scale > _FLAT:
        raise _NoLimit
    return term.c if term.scale == _FLAT else ZERO


def _times(a: Leading, b: Leading) -> Leading:
    return Leading(a.c * b.c, (a.scale[0] + b.scale[0], a.scale[1] + b.scale[1]))


def _factors(term: Term) -> list[Term]:
    if term.op == "div" and term.args[0] is not ONE:
        return [*_factors(term.args[0]), 1 / term.args[1]]
    return [factor for arg in term.args for factor in _factors(arg)] if term.op == "mul" else [term]


class _Expansion:
    """Leading terms in t. A sign of a coefficient, which is free of t, comes from the hypotheses."""

    def __init__(self, ring: Algebra, t: Term) -> None:
        self._ring, self._t = ring, t

    def _positive(self, c: Term) -> bool:
        return self._ring.is_positive(c, strict=True)

    def _power(self, base: Leading, e: Fraction) -> Leading:
        if e.denominator > 1:
            allowed = self._positive(base.c)
        else:
            allowed = (
                e > 0 or self._positive(-base.c) or self._positive(base.c) or self._ring.holds(ne(base.c, 0))
            )
        if not allowed:
            raise _NoLimit
        return Leading(base.c**e, (base.scale[0] * e, base.scale[1] * e))

    def _falls(self, factors: list[Term]) -> bool:
        """Whether one factor is (1/t)^(c + o(1)), for a c that more than makes up for the others' growth."""
        powers = [factor for factor in factors if factor.op == "exp" and self._t in factor.free]
        if (
            len(factors) == 1
            or len(powers) != 1
            or (u := self.leading(powers[0].args[0])).scale != _LOGARITHMIC
        ):
            return False
        others = reduce(_times, (self.leading(factor) for factor in factors if factor is not powers[0])).scale
        return others > _FLAT and self._positive(-u.c - others[0])

    def leading(self, term: Term) -> Leading:
        if self._t not in term.free:
            return Leading(term, _FLAT)
        if term is self._t:
            return Leading(ONE, (Fraction(-1), Fraction(0)))
        if self._falls(_factors(term)):
            return Leading(ZERO, _FLAT)
        parts = [self.leading(arg) for arg in term.args]
        u = parts[0]
        match term.op:
            case "add":
                scale = max(part.scale for part in parts)
                return Leading(total(part.c for part in parts if part.scale == scale), scale)
            case "mul":
                return reduce(_times, parts)
            case "neg":
                return Leading(-u.c, u.scale)
            case "div":
                return _times(u, self._power(parts[1], Fraction(-1)))
            case "sqrt":
                return self._power(u, Fraction(1, 2))
            case "pow" if term.args[1].op == "num":
                return self._power(u, term.args[1].value)
            case "log" if self._positive(u.c):
                # The logarithm is a*log(1/t) + b*log(log(1/t)) + log(c) + o(1).
                return (
                    Leading(log(u.c), _FLAT) if u.scale == _FLAT else Leading(lift(u.scale[0]), _LOGARITHMIC)
                )
            case "exp" | "atan" if u.scale <= _FLAT:
                return Leading(apply(term.op, _value(u)), _FLAT)
            case "exp" if self._positive(-u.c):
                return Leading(ZERO, _NEGLIGIBLE if u.scale > _LOGARITHMIC else _FLAT)
            case "atan" if self._positive(u.c) or self._positive(-u.c):
                return Leading(PI / 2 if self._positive(u.c) else -PI / 2, _FLAT)
        raise _NoLimit
