"""Where the formula of a loss changes.

A joint with no closed form, such as that of max(exp(u), 1 + 2*u), becomes a seam: a thin interval around it,
on which the loss is the larger, or the smaller, of the formulas on its two sides.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from derivations.kernel.algebra import algebra, branches
from derivations.search.scalar.roots import roots
from derivations.terms import Term, apply, conjuncts, lift, substitute
from derivations.theory.losses.estimates import Estimator, close, decimal, grid
from derivations.theory.losses.findings import u
from derivations.theory.procedures.pieces import Piece, pieces
from derivations.theory.procedures.symbolic import Underivable, Workspace

_DIGITS = 10


def is_seam(piece: Piece) -> bool:
    return any(branches(part) and u in part.free for part in piece.value.walk())


def sides(piece: Piece) -> list[Piece]:
    """The smooth formulas of a piece: one, or the two of a seam."""
    two = is_seam(piece) and piece.value.op in ("max", "min")
    return [replace(piece, value=side) for side in piece.value.args] if two else [piece]


def exact_pieces(formula: Term, given: tuple[Term, ...], estimate: Estimator) -> list[Piece]:
    """Raises Underivable if the parameters leave the order of the joints open."""
    space = _Quickly(given, estimate)
    found = pieces(formula, u, space=space)
    if any(map(is_seam, found)):
        found = pieces(space.tidy(formula), u, space=space)
    if any(map(is_seam, found)):
        raise Underivable("a piece of the loss keeps a choice that could not be settled")
    joined = found[:1]
    for right in found[1:]:
        left = joined[-1]
        if right.low in space.brackets:
            low, high = space.brackets[right.low]
            larger = estimate.number(substitute(left.value - right.value, {u: low})) > 0
            seam = Piece(low, high, apply("max" if larger else "min", left.value, right.value), False, True)
            joined[-1:] = [replace(left, high=low, has_high=True), seam]
            right = replace(right, low=high, has_low=False)
        joined.append(right)
    return joined


def rough_pieces(formula: Term, estimate: Estimator) -> list[Piece]:
    """With the parameters at their example, and decimals for the joints."""
    return pieces(substitute(formula, estimate.example), u, space=_Roughly(estimate))


class _Quickly(Workspace):
    """Asks SymPy to solve an equation only if the kernel's algebra misses a change of sign."""

    def __init__(self, given: tuple[Term, ...], estimate: Estimator) -> None:
        super().__init__(given)
        self._estimate = estimate
        #: Each decimal that stands for a zero, with one on either side.
        self.brackets: dict[Term, tuple[Term, Term]] = {}

    def zeros(self, term: Term, x: Term, low: Term | None, high: Term | None) -> list[Term]:
        number, ends = self._estimate.number, (self._estimate.end(low, -1), self._estimate.end(high, 1))
        ring = algebra((*self.given, *conjuncts(Piece(low, high, x).holds_at(x))))
        found = [r for r in roots(ring, term, x) if number(substitute(term, {x: r})) == 0]
        for place in _crossings(self._estimate, term, *ends):
            if not any(abs(number(r) - place) < 1e-6 * (1 + abs(place)) for r in found):
                if term.free != {x}:
                    return super().zeros(term, x, low, high)
                found.append(self._stand_in(term, place))
        above = (r for r in map(self.tidy, found) if low is None or self.compare(low, r) < 0)
        return self.ordered(r for r in above if high is None or self.compare(r, high) < 0)

    def _stand_in(self, term: Term, place: float) -> Term:
        simple = Fraction(place).limit_denominator(1000)
        if self._estimate.number(term, simple) == 0:
            return lift(simple)
        if not place:
            raise Underivable(f"the zero of `{term}` next to 0 could not be placed")
        low, middle, high = (lift(decimal(place, side, _DIGITS)) for side in (-1, 0, 1))
        self.brackets[middle] = low, high
        return middle


class _Roughly(Workspace):
    """Takes decimals for the zeros."""

    def __init__(self, estimate: Estimator) -> None:
        super().__init__()
        self._estimate = estimate

    def zeros(self, term: Term, x: Term, low: Term | None, high: Term | None) -> list[Term]:
        ends = self._estimate.end(low, -1), self._estimate.end(high, 1)
        return [
            lift(Fraction(f"{round(place, 14):.13g}")) for place in _crossings(self._estimate, term, *ends)
        ]


def _crossings(estimate: Estimator, term: Term, low: float, high: float) -> list[float]:
    points = grid(low, high)
    signs = np.nan_to_num(np.sign(estimate.values(term, points, exactly=False)))
    points, signs = points[signs != 0], signs[signs != 0]
    changes = np.flatnonzero(signs[1:] != signs[:-1])
    a, b = points[changes], points[changes + 1]
    for _ in range(55 if len(changes) else 0):
        same = np.sign(estimate.values(term, (a + b) / 2, exactly=False)) == signs[changes]
        a, b = np.where(same, (a + b) / 2, a), np.where(same, b, (a + b) / 2)
    return [float(x) for x in b if not close(x, low, 1e-8) and not close(x, high, 1e-8)]
