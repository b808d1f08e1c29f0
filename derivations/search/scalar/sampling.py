"""Points that meet a goal's hypotheses, on which strategies test their guesses before proving them.

Values are Arb balls, so a sign seen here is real however much cancels, and an unclear one counts as 0.
"""

import operator
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, partial, reduce
from random import Random
from typing import Any

from flint import arb, ctx, fmpq

from derivations.kernel import Goal
from derivations.kernel.bounds import bounds
from derivations.kernel.intervals import SIGNS
from derivations.terms import COMPARISONS, Term, apply, variables
from derivations.terms.tree import RealFunction

PRECISION = 256
POINTS = 96

_NEAR = [fmpq(1, n) for n in (10**12, 10**6, 1000, 100, 30)]
_SHARES = [*_NEAR, *(fmpq(k, 19) for k in range(1, 19)), *(1 - share for share in reversed(_NEAR))]
_MODERATE = [
    fmpq(k, 100) for k in (7, 13, 21, 31, 43, 57, 71, 87, 107, 131, 161, 193, 241, 307, 397, 523, 709)
]
_FAR = [fmpq(n) for n in (11, 17, 29, 53, 101, 307, 1009, 10**4, 10**6, 10**10, 10**20, 10**45)]
_DISTANCES = [*_NEAR, *_MODERATE, *_FAR]
_NAN, _0, _1 = arb.nan(), arb(0), arb(1)


def _sign(ball: Any) -> int:
    return 1 if ball > _0 else -1 if ball < _0 else 0


def _whole_power(ball: Any, n: int) -> Any:
    return ball**n if n < 1 or n > 64 or _sign(ball) else reduce(operator.mul, [ball] * n)


def _exactly(real: RealFunction, *balls: Any) -> Any:
    """The value of a function that has no enclosure, at integers."""
    whole = all(ball.is_integer() and abs(ball) < 2**PRECISION for ball in balls)
    value = real.exact(*(Fraction(int(ball.unique_fmpz())) for ball in balls)) if whole else None
    return _NAN if value is None else arb(fmpq(*value.as_integer_ratio()))


_BINARY = {"add": operator.add, "mul": operator.mul, "div": operator.truediv, "pow": operator.pow}
_BINARY |= {"min": arb.min, "max": arb.max}


class Samples:
    """Columns of values, one for each variable. With one variable the points are in rising order."""

    def __init__(self, columns: dict[Term, list[Any]], size: int) -> None:
        self.variables = list(columns)
        self.size = size
        self._values = dict(columns)

    def where(self, kept: Iterable[bool]) -> "Samples":
        rows = [k for k, keep in enumerate(kept) if keep]
        return Samples({x: [self._values[x][k] for k in rows] for x in self.variables}, len(rows))

    def values(self, term: Term) -> list[Any]:
        """The term at each point; not finite where it is undefined."""
        with ctx.workprec(PRECISION):
            return self._column(term)

    def signs(self, term: Term) -> list[int]:
        return list(map(_sign, self.values(term)))

    def sign(self, term: Term) -> int:
        """1 or -1 if that is the only sign seen besides 0, else 0."""
        seen = set(self.signs(term)) - {0}
        return seen.pop() if len(seen) == 1 else 0

    def varies(self, term: Term) -> bool:
        """Whether both signs are seen."""
        return {1, -1} <= set(self.signs(term))

    def defined(self, term: Term) -> bool:
        """Whether the term has a value at nearly every point; the rest may be out of Arb's range."""
        return 8 * sum(not value.is_finite() for value in self.values(term)) <= self.size

    def allows(self, formula: Term) -> bool:
        """Whether no point certainly breaks the formula."""
        return False not in self.truth(formula)

    def truth(self, formula: Term) -> list[bool | None]:
        match formula:
            case Term(op, (a, b)) if op in COMPARISONS:
                allowed = SIGNS[op]
                return [_sign(d) in allowed if d.is_zero() or _sign(d) else None for d in self.values(a - b)]
            case Term("and" | "or" as op, parts):
                hit = op == "or"
                rows = zip(*map(self.truth, parts), strict=True)
                return [hit if hit in row else None if None in row else not hit for row in rows]
            case Term("not", (inner,)):
                return [None if value is None else not value for value in self.truth(inner)]
            case Term("integer", (x,)):
                return [v.is_integer() or (None if v.contains_integer() else False) for v in self.values(x)]
        return [{"true": True, "false": False}.get(formula.op)] * self.size

    def _column(self, term: Term) -> list[Any]:
        if term not in self._values:
            self._values[term] = self._compute(term)
        return self._values[term]

    def _compute(self, term: Term) -> list[Any]:
        match term:
            case Term("num"):
                return [arb(fmpq(*term.value.as_integer_ratio()))] * self.size
            case Term("pi" | "e" as op):
                return [arb.pi() if op == "pi" else arb.const_e()] * self.size
            case Term("pow", (u, Term("num") as n)) if n.value.denominator == 1:
                power = int(n.value)
                return [_whole_power(ball, power) for ball in self._column(u)]
            case Term("neg", (u,)):
                return [-ball for ball in self._column(u)]
            case Term(_, args) if real := term.operator.real:
                return list(map(real.ball or partial(_exactly, real), *map(self._column, args)))
            case Term(op, args) if op in _BINARY:
                return reduce(lambda a, b: list(map(_BINARY[op], a, b)), map(self._column, args))
            case Term("ind", (test,)):
                return [_NAN if value is None else arb(int(value)) for value in self.truth(test)]
            case Term("piecewise", (value, test, *rest)):
                otherwise = self._column(Term("piecewise", tuple(rest))) if rest else [_NAN] * self.size
                rows = zip(self.truth(test), self._column(value), otherwise, strict=True)
                return [_NAN if chosen is None else a if chosen else b for chosen, a, b in rows]
        return [_NAN] * self.size


def samples_of(goal: Goal) -> Samples:
    return _samples(goal.hypotheses, tuple(variables(goal.claim, *goal.hypotheses)))


@lru_cache(maxsize=128)
def _samples(hypotheses: tuple[Term, ...], names: tuple[Term, ...]) -> Samples:
    def dependence(x: Term) -> int:
        return sum(len(bound.value.free) * bound.value.size for bound in bounds(hypotheses, x))

    with ctx.workprec(PRECISION):
        for size in (POINTS, 8 * POINTS):
            drawn = _draw(hypotheses, sorted(names, key=dependence), size)
            truths = [drawn.truth(h) for h in hypotheses]
            kept = drawn.where(all(column[k] is not False for column in truths) for k in range(drawn.size))
            if len(names) < 2 or 3 * kept.size >= POINTS:
                break
    return kept if len(names) < 2 else kept.where(k < POINTS for k in range(kept.size))


def _draw(hypotheses: tuple[Term, ...], names: list[Term], size: int) -> Samples:
    """Each variable in turn, between the bounds that the earlier ones give it."""
    random, drawn = Random(0), Samples({}, size if len(names) > 1 else 1)
    for x in names:
        usable = [bound for bound in bounds(hypotheses, x) if bound.value.free <= {*drawn.variables}]
        sides = [[drawn.values(bound.value) for bound in usable if bound.side == side] for side in (-1, 1)]
        lows, highs = (
            [reduce(tighter, ends) if ends else None for ends in zip(*columns, strict=True)] or [None] * size
            for tighter, columns in zip((arb.max, arb.min), sides, strict=True)
        )
        closed = [not any(bound.strict for bound in usable if bound.side == side) for side in (-1, 1)]
        if len(names) == 1:
            column = _grid(lows[0], highs[0], closed)
        else:
            column = [_pick(random, low, high, closed) for low, high in zip(lows, highs, strict=True)]
        for k in range(3, size, 16) if drawn.variables else ():  # ties with an earlier variable
            column[k] = drawn.values(random.choice(drawn.variables))[k]
        if apply("integer", x) in hypotheses:
            column = [value.mid().ceil() for value in column]
        drawn = Samples({**{y: drawn.values(y) for y in drawn.variables}, x: column}, len(column))
    return drawn


def _grid(low: Any, high: Any, closed: list[bool]) -> list[Any]:
    points = [end for end, reached in zip((low, high), closed, strict=True) if end is not None and reached]
    inner = [_0, *(arb(side * d) for side in (1, -1) for d in _DISTANCES)]
    if low is not None and high is not None:
        inner = (inner if high - low > 4 else [_0]) + [low + (high - low) * share for share in _SHARES]
    elif low is not None:
        inner = (inner if low < -4 else [_0]) + [low + d * low.max(_1) for d in _DISTANCES]
    elif high is not None:
        inner = (inner if high > 4 else [_0]) + [high + d * high.min(-_1) for d in _DISTANCES]
    points += [p for p in inner if (low is None or p > low) and (high is None or p < high)]
    return sorted(points, key=arb.mid)


def _pick(random: Random, low: Any, high: Any, closed: list[bool]) -> Any:
    luck, jitter = random.random(), fmpq(random.randrange(900, 1000), 1000)
    for end, reached, chance in zip((low, high), closed, (luck, 1 - luck), strict=True):
        if end is not None and reached and chance < 0.04:
            return end
    if low is not None and high is not None:
        share = random.choice(_SHARES)
        return low + (high - low) * (share * jitter if share < fmpq(1, 2) else 1 - (1 - share) * jitter)
    distance = arb(random.choice(_MODERATE if random.random() < 0.6 else _DISTANCES[1:-3]) * jitter)
    if low is None and high is None:
        return distance * random.choice((-1, 1))
    return low + distance if high is None else high - distance
