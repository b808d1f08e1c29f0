"""Linear dependence among random quantities, with coefficients that are not random."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Algebra, Ratio, number
from derivations.terms import ONE, Term, product

Vector: TypeAlias = dict[Term, Ratio]


class _Row(NamedTuple):
    pivot: Term
    monomials: Vector
    #: The same value, as a combination of the quantities that were added.
    quantities: Vector


def _combine(ring: Algebra, *scaled: tuple[Ratio, Vector]) -> Vector:
    parts: dict[Term, list[Ratio]] = {}
    for c, vector in scaled:
        for key, value in vector.items():
            parts.setdefault(key, []).append(ring.mul(c, value))
    sums = {key: values[0] if len(values) == 1 else ring.add(*values) for key, values in parts.items()}
    return {key: value for key, value in sums.items() if value.top}


def _folded(atom: Term, e: poly.Exponent) -> Term | None:
    """A power of an indicator or an absolute value, with as little of that as possible."""
    if not atom.is_random or e.denominator > 1 or e < 2 or atom.op not in ("ind", "abs"):
        return None
    return atom if atom.op == "ind" else product((atom.args[0] ** (e - e % 2), atom if e % 2 else ONE))


def _power(power: tuple[Term, poly.Exponent]) -> Term:
    folded = _folded(*power)
    return poly.power_term(*power) if folded is None else folded


def expand(ring: Algebra, term: Term) -> Vector:
    """The term as a combination of 1 and of random monomials."""
    varying = [arg for arg in term.args if arg.is_random]
    if varying and term.op in ("add", "neg"):
        return _combine(ring, *((number(1 if term.op == "add" else -1), expand(ring, a)) for a in term.args))
    if len(varying) == 1 and term.op == "mul":
        constant = product(arg for arg in term.args if not arg.is_random)
        return _combine(ring, (ring.normal(constant), expand(ring, varying[0])))
    top, bottom = ring.normal(term)
    if any(_folded(*power) is not None for monomial in top for power in monomial):
        folded = {monomial: product(map(_power, poly.powers_of(monomial))) for monomial in top}
        below_all = ring.term(Ratio(poly.constant(1), bottom))
        parts = ((number(poly.to_fraction(c)), expand(ring, folded[m] * below_all)) for m, c in top.items())
        return _combine(ring, *parts)
    below = {factor: k for factor, k in bottom.items() if factor.is_random}
    fixed = {factor: k for factor, k in bottom.items() if factor not in below}
    groups: dict[poly.Monomial, poly.Poly] = {}
    for monomial, c in top.items():
        random = frozenset(power for power in monomial if power[0].is_random)
        groups.setdefault(random, {})[monomial - random] = c
    return {
        ring.term(Ratio({random: poly.constant(1)[poly.UNIT]}, below)): Ratio(coefficient, fixed)
        for random, coefficient in groups.items()
    }


class Span:
    """The combinations of 1 and of the quantities added so far."""

    def __init__(self, ring: Algebra, quantities: Iterable[Term] = ()) -> None:
        self._ring = ring
        self._rows = [_Row(ONE, {ONE: number(1)}, {ONE: number(1)})]
        for quantity in quantities:
            self.add(quantity)

    def _reduce(self, quantity: Term) -> tuple[Vector, Ratio, Vector]:
        """What is left of c*quantity after adding a combination of the rows; c; and the combination."""
        ring = self._ring
        left, c = expand(ring, quantity), number(1)
        used: Vector = {}
        for row in self._rows:
            if row.pivot in left:
                up, down = row.monomials[row.pivot], ring.mul(number(-1), left[row.pivot])
                left = _combine(ring, (up, left), (down, row.monomials))
                used = _combine(ring, (up, used), (down, row.quantities))
                c = ring.mul(up, c)
        return left, c, used

    def _inverse(self, c: Ratio) -> Ratio | None:
        term = self._ring.term(c)
        return self._ring.normal(1 / term) if term.op == "num" or self._ring.nonzero(term) else None

    def _solved(self, c: Ratio, used: Vector) -> tuple[Term, dict[Term, Term]]:
        ring, inverse = self._ring, self._inverse(c)
        scale = ring.mul(number(-1), inverse or number(1))
        return ONE if inverse else ring.term(c), {g: ring.term(ring.mul(scale, k)) for g, k in used.items()}

    def add(self, quantity: Term) -> tuple[Term, dict[Term, Term]] | None:
        """Add a quantity. If c*quantity is a combination of earlier ones, return c and the combination."""
        left, c, used = self._reduce(quantity)
        if not left:
            return self._solved(c, used)
        pivot = max(left, key=lambda monomial: (not self._ring.term(left[monomial]).free, monomial.order))
        scale = self._inverse(left[pivot]) or number(1)
        monomials, quantities = (_combine(self._ring, (scale, v)) for v in (left, {**used, quantity: c}))
        self._rows.append(_Row(pivot, monomials, quantities))
        return None

    def express(self, quantity: Term) -> dict[Term, Term] | None:
        """The coefficients of the quantity in 1 and the others, if it is such a combination."""
        left, c, used = self._reduce(quantity)
        if left:
            return None
        scale, coefficients = self._solved(c, used)
        return coefficients if scale is ONE else None
