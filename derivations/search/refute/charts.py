"""Coordinates in which hypotheses mostly hold, and in which ties, kinks and endpoints are easy to hit.

The unknowns are placed one after another. Each lies some way along a ray that starts at a landmark:
an endpoint, a kink, an earlier unknown, or the solution of an equation. Landmarks are terms in the
earlier unknowns, so a tie stays a tie when those move.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from derivations.kernel.algebra import algebra
from derivations.kernel.polynomials import TooLarge
from derivations.search.refute.balls import Balls
from derivations.search.refute.roots import (
    as_ratio,
    edges,
    extreme,
    minus,
    opposite,
    over,
    rational_points,
    solve,
)
from derivations.search.refute.unfolding import Unfolding
from derivations.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    NotDifferentiable,
    Term,
    conjuncts,
    derivative,
    lift,
    ne,
    substitute,
)

MAX_LANDMARKS = 10
MAX_SIZE = 400


class Ray(NamedTuple):
    """The values `start + distance*direction`, for distances from 0 up."""

    start: Term
    direction: Term
    #: Whether the distance is at most 1.
    bounded: bool = False
    #: Whether the start itself is ruled out.
    open: bool = False


#: For each axis, a ray and a distance along it.
Position = tuple[tuple[Ray, Fraction], ...]
#: A distance along this ray is the value itself.
LINE = Ray(ZERO, ONE)


def moved(position: Position, k: int, ray: Ray, distance: Fraction) -> Position:
    """The position with another place on its k-th axis."""
    return (*position[:k], (ray, distance), *position[k + 1 :])


@dataclass(frozen=True)
class Axis:
    unknown: Term
    rays: tuple[Ray, ...]
    #: How often to try each ray.
    shares: tuple[float, ...]
    whole: bool = False

    @property
    def solved(self) -> bool:
        """Whether an equation leaves the unknown only the starts of its rays."""
        return all(ray.direction is ZERO for ray in self.rays)


class Chart:
    """An axis for each unknown. Those that equations determine come last, the rest in the given order."""

    def __init__(
        self, unfolding: Unfolding, order: Sequence[Term], *, tangencies: bool = False, solving: bool = True
    ) -> None:
        self.unfolding = unfolding
        self._whole = {h.args[0] for h in unfolding.given if h.op == "integer"}
        self._given, self._claim = list(unfolding.given), unfolding.claim
        self._free = list(order)
        solved = [axis for k in range(len(self._given)) if solving and (axis := self._eliminate(k))]
        self._edges = [e for formula in (*self._given, self._claim) for e in edges(formula)]
        if tangencies:
            self._edges += self._slopes()
        self._edges = list(dict.fromkeys(self._edges + rational_points(self._claim)))
        self.axes = [*map(self._axis, self._free), *_each_after_what_it_needs(solved[::-1])]

    def _eliminate(self, k: int) -> Axis | None:
        """Solve the k-th hypothesis, if it is an equation or a choice between equations."""
        hypothesis = self._given[k]
        cases = hypothesis.args if hypothesis.op == "or" else (hypothesis,)
        if any(case.op != "eq" for case in cases) or hypothesis.size > MAX_SIZE:
            return None
        gaps = [minus(*case.args) for case in cases]
        if hypothesis not in self.unfolding.given:
            gaps = [factor for gap in gaps for factor in _factors(gap)]
        several = sum(h.op == "eq" for h in self._given) > 1 and not self.unfolding.is_product
        options = []
        for x in (x for x in reversed(self._free) if x in hypothesis.free):
            if roots := [root for gap in gaps if x in gap.free for root in solve(gap, x)]:
                inexact = any(p.op in ("sqrt", "log", "exp") for root in roots for p in root.walk())
                weight = x in self.unfolding.weights
                # Moments are linear in the probabilities, which must stay rational.
                awkward = x in self._whole or (weight and inexact)
                partial = not all(x in gap.free for gap in gaps) and len(cases) > 1
                rank = awkward, partial, x not in cases[0].args, len(roots), inexact, not (weight and several)
                options.append((rank, x, roots))
        if not options:
            return None
        _, x, roots = min(options, key=lambda option: option[0])
        axis = Axis(x, tuple(Ray(root, ZERO) for root in roots), (1.0,) * len(roots))
        self._free.remove(x)
        if len(roots) == 1:
            self._given = [h if j == k else substitute(h, {x: roots[0]}) for j, h in enumerate(self._given)]
            self._claim = substitute(self._claim, {x: roots[0]})
        return axis

    def _slopes(self) -> list[Term]:
        """The derivatives of the claim's gaps in the last unknown: they vanish at a tangency."""
        found = []
        for part in conjuncts(self._claim):
            for x in self._free[-1:] if part.op in COMPARISONS else ():
                try:
                    found.append(derivative(minus(*part.args), x))
                except NotDifferentiable:
                    continue
        return found

    def _bounds(self, x: Term, placed: set[Term]) -> tuple[list[Term], list[Term], set[Term]]:
        """The lower and upper bounds that the hypotheses put on x, and those of them that are strict."""
        lows: list[Term] = []
        highs: list[Term] = []
        strict = set()
        for h in self._given:
            if h.op not in ("lt", "le", "gt", "ge") or x not in h.free or not h.free <= placed:
                continue
            small, large = h.args if h.op in ("lt", "le") else h.args[::-1]
            gaps = [minus(large, small)]
            if small.op == "abs":
                gaps = [minus(large, side) for side in (small.args[0], opposite(small.args[0]))]
            for gap in gaps:
                match as_ratio(gap, x):
                    case [offset, Term("num") as slope], [bottom] if bottom is ONE:
                        bound = over(opposite(offset), slope)
                        (lows if slope.value > 0 else highs).append(bound)
                        strict |= {bound} if h.op in ("lt", "gt") else set()
        return list(dict.fromkeys(lows)), list(dict.fromkeys(highs)), strict

    def _axis(self, x: Term) -> Axis:
        earlier = self._free[: self._free.index(x)]
        placed = {*earlier, x}
        lows, highs, strict = self._bounds(x, placed)
        low, high = extreme("max", lows), extreme("min", highs)
        mine = [e for e in self._edges if x in e.free and e.free <= placed and e.size <= MAX_SIZE]
        marks = [root for edge in mine for root in solve(edge, x)]
        weights = self.unfolding.weights
        if x in weights:
            marks.append(lift(self.unfolding.even[x]))
        else:
            marks += [v for v in earlier[::-1] if v not in weights][:2]
        marks = [m for m in dict.fromkeys([ZERO, *marks, ONE]) if _may_lie_between(m, lows, highs)]

        def rays_from(mark: Term, ends: Sequence[tuple[Term | None, Term]], is_open: bool) -> list[Ray]:
            return [
                Ray(mark, way if end is None else minus(end, mark), end is not None, is_open)
                for end, way in ends
            ]

        down, up = (low, -ONE), (high, ONE)
        main = rays_from(low, [up], bool(strict & set(lows))) if low is not None else []
        main += rays_from(high, [down], bool(strict & set(highs))) if high is not None else []
        main = main or rays_from(marks.pop(0), [up, down], False)
        others = [ray for mark in marks[:MAX_LANDMARKS] for ray in rays_from(mark, [up, down], False)]
        shares = [1.3 / len(main)] * len(main) + [min(0.25, 1 / max(1, len(others)))] * len(others)
        return Axis(x, (*main, *others), tuple(shares), x in self._whole)


def _each_after_what_it_needs(axes: list[Axis]) -> list[Axis]:
    placed: list[Axis] = []
    waiting = {axis.unknown: axis for axis in axes}
    while waiting:
        ready = (
            x for x, axis in waiting.items() if all(ray.start.free.isdisjoint(waiting) for ray in axis.rays)
        )
        placed.append(waiting.pop(next(ready, next(iter(waiting)))))
    return placed


def _factors(gap: Term) -> list[Term]:
    """The largest factor of the gap's numerator: after a substitution, much may cancel."""
    divisors = (part.args[1] for part in gap.walk() if part.op == "div" and part.args[1].free)
    forms = algebra(tuple(ne(divisor, 0) for divisor in divisors))
    try:
        factors = [f for f, power in forms.factors(forms.normal(gap))[1].items() if power > 0]
    except TooLarge:
        return [gap]
    return sorted(factors, key=lambda factor: factor.order)[-1:]


def _may_lie_between(mark: Term, lows: list[Term], highs: list[Term]) -> bool:
    if mark in lows or mark in highs:
        return False
    if mark.free:
        return True
    at = Balls({})
    try:
        value = at(mark)
        above = all(value > at(low) for low in lows if not low.free)
        return above and all(value < at(high) for high in highs if not high.free)
    except ArithmeticError:
        return False


def orders(unfolding: Unfolding) -> list[list[Term]]:
    """Orders in which to place the unknowns. An unknown that comes late can make ties with the others."""
    weights, values, constants = unfolding.weights, unfolding.values, unfolding.constants
    if values:
        found = [weights + values + constants, constants + values + weights, constants + weights + values]
    else:
        found = [constants, constants[::-1], constants[1:] + constants[:1]]
    return [list(order) for order in dict.fromkeys(map(tuple, found))]
