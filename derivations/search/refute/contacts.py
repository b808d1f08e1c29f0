"""Where the two sides nearly touch: the exact point of contact, and the points just beside it."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from derivations.search.refute.balls import Balls, nearby, rational
from derivations.search.refute.charts import LINE, Chart, Position, Ray, moved
from derivations.search.refute.numbers import convergents, rounded, simpler
from derivations.search.refute.roots import minus, times
from derivations.search.refute.trials import attempt, place
from derivations.terms import COMPARISONS, EULER, PI, ZERO, Term, exp, lift, log, sqrt

PRECISION = 400
DIGITS = 40

#: A way to write a constant from a rational q, and the way from the constant's value back to q.
_FORMS: tuple[tuple[Callable[[Term], Term], Callable[[Any], Any]], ...] = (
    (sqrt, lambda x: x * x),
    (lambda q: -sqrt(q), lambda x: x * x),
    (log, lambda x: x.exp()),
    (exp, lambda x: x.log()),
    (lambda q: log(q) / 2, lambda x: (2 * x).exp()),
    (lambda q: exp(q) - 1, lambda x: x.log1p()),
    (lambda q: 1 - exp(q), lambda x: (1 - x).log()),
    (lambda q: 1 / (1 + exp(q)), lambda x: (1 / x - 1).log()),
    (lambda q: times(q, EULER), lambda x: x / arb.const_e()),
    (lambda q: q / EULER, lambda x: x * arb.const_e()),
    (lambda q: times(q, PI), lambda x: x / arb.pi()),
    (lambda q: times(q, log(2)), lambda x: x / arb.const_log2()),
    (lambda q: q / log(2), lambda x: x * arb.const_log2()),
    (lambda q: q ** Fraction(1, 3), lambda x: x**3),
)


def closed_forms(value: Fraction) -> list[Term]:
    """Short constants that agree with the value to twenty digits."""
    found = []
    with ctx.workprec(PRECISION):
        for write, read in _FORMS:
            ball = read(arb(rational(value)))
            if ball.is_finite() and 1e-6 < abs(ball) < 1e6:
                guess = nearby(ball).limit_denominator(10_000)
                if abs(guess - nearby(ball)) < Fraction(1, 10**20):
                    found.append(write(lift(guess)))
    return found


def _stationary(chart: Chart, position: Position, k: int, gap: Term) -> Position:
    """Newton's method for a stationary point of the gap along the k-th axis."""
    ray, distance = position[k]

    def height(d: Fraction) -> Any:
        at = Balls({})
        place(chart, moved(position, k, ray, d), at)
        return arb(at(gap))

    with ctx.workprec(PRECISION):
        for _ in range(9):
            h = distance / 10**25
            left, middle, right = map(height, (distance - h, distance, distance + h))
            bend = left + right - 2 * middle
            if not (bend > 0 or bend < 0):
                break
            step = h * nearby((left - right) / (2 * bend))
            distance = rounded(distance + max(-distance / 3, min(step, distance / 2)), DIGITS)
            if abs(step) < distance / 10**20:
                break
    return moved(position, k, ray, distance)


def contacts(chart: Chart, position: Position) -> Iterator[Position]:
    """Positions at and beside the contact that a local minimum of the slack may stand for."""
    claim = chart.unfolding.claim
    gaps = [minus(*part.args) for part in (claim, *claim.args) if part.op in COMPARISONS]
    free = [k for k, axis in enumerate(chart.axes) if position[k][1] and not axis.whole and not axis.solved]
    for gap in gaps[:2]:
        try:
            if len(free) > 1:
                # Along a whole curve of contact, all coordinates but one can be simple.
                yield from _settle(chart, _coarse(position, free[:-1]), free[-1:], gap)
            yield from _settle(chart, position, free, gap)
        except ArithmeticError:
            continue


def _coarse(position: Position, axes: list[int]) -> Position:
    """The position with a simple number, not far off, on each of these axes."""
    for k in axes:
        ray, distance = position[k]
        near = (d for d in simpler(distance) if abs(d - distance) <= distance / 6)
        position = moved(position, k, ray, next(near, distance))
    return position


def _settle(chart: Chart, position: Position, free: list[int], gap: Term) -> Iterator[Position]:
    """Polish each coordinate in turn, and fix it at a simple number where one is very near."""
    for k in free:
        position = _stationary(chart, position, k, gap)
        value = nearby(attempt(chart, position, (PRECISION,)).at(chart.axes[k].unknown))
        yield position
        forms = closed_forms(value)
        yield from (moved(position, k, Ray(form, ZERO), Fraction(0)) for form in forms)
        near = [q for q in convergents(value, 8) if abs(q - value) * q.denominator**2 < Fraction(1, 50)]
        for q in near[:2]:
            yield moved(position, k, LINE, q)
            yield from (moved(position, k, LINE, q + Fraction(s, 10**n)) for n in (8, 30) for s in (1, -1))
        if forms and not (near and abs(near[0] - value) < Fraction(1, 10**20)):
            position = moved(position, k, Ray(forms[0], ZERO), Fraction(0))
        elif near:
            position = moved(position, k, LINE, near[0])
