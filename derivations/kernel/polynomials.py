"""Polynomials in opaque atoms, whose exponents may be negative or fractional."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any, TypeAlias, TypeVar

from flint import fmpq, fmpq_mpoly_ctx

from derivations.terms import EULER, ONE, Term, exp, lift, product, sqrt, total

Exponent: TypeAlias = int | Fraction
Monomial: TypeAlias = frozenset[tuple[Term, Exponent]]
#: Monomials with their non-zero coefficients, which are `fmpq`.
Poly: TypeAlias = dict[Monomial, Any]

Result = TypeVar("Result")

UNIT: Monomial = frozenset()
MAX_WORK = 40_000
MAX_FACTORED_DEGREE = 120


class TooLarge(ArithmeticError):
    """Multiplying out would take too long."""


def to_fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def constant(value: Exponent) -> Poly:
    return {UNIT: fmpq(value.numerator, value.denominator)} if value else {}


def monomial(powers: Mapping[Term, Exponent]) -> Monomial:
    return frozenset((atom, e.numerator if e.denominator == 1 else e) for atom, e in powers.items() if e)


def powers_of(term: Monomial) -> list[tuple[Term, Exponent]]:
    return sorted(term, key=lambda power: power[0].order)


@lru_cache(maxsize=50_000)
def _times(a: Monomial, b: Monomial) -> Monomial:
    powers = dict(a)
    for atom, e in b:
        powers[atom] = powers.get(atom, 0) + e
    return monomial(powers)


def _collect(terms: Iterable[tuple[Monomial, Any]]) -> Poly:
    result: Poly = {}
    for term, coefficient in terms:
        result[term] = result[term] + coefficient if term in result else coefficient
    return {term: coefficient for term, coefficient in result.items() if coefficient != 0}


def add(*polys: Poly) -> Poly:
    return _collect(item for poly in polys for item in poly.items())


def mul(a: Poly, b: Poly) -> Poly:
    if len(a) * len(b) > MAX_WORK:
        raise TooLarge
    return _collect((_times(s, t), c * d) for s, c in a.items() for t, d in b.items())


def shift(poly: Poly, powers: Mapping[Term, Exponent]) -> Poly:
    return mul(poly, {monomial(powers): fmpq(1)})


def atoms(*polys: Poly) -> list[Term]:
    return sorted({atom for poly in polys for term in poly for atom, _ in term}, key=lambda atom: atom.order)


def lowest_powers(poly: Poly) -> dict[Term, Exponent]:
    """The greatest monomial that leaves no negative exponent when it is divided out."""
    terms = [dict(term) for term in poly]
    return {atom: low for atom in atoms(poly) if (low := min(term.get(atom, 0) for term in terms))}


def steps(*polys: Poly) -> dict[Term, int]:
    """For each atom, the common denominator of its exponents."""
    found = dict.fromkeys(atoms(*polys), 1)
    for atom, e in (power for poly in polys for term in poly for power in term):
        found[atom] = lcm(found[atom], e.denominator)
    return found


class _Flint:
    """FLINT's view of polynomials without negative exponents: each atom's finest root is a variable."""

    def __init__(self, *polys: Poly) -> None:
        self._steps = steps(*polys)
        self._ring = fmpq_mpoly_ctx.get(("x", len(self._steps)), "deglex")
        self.degree = max((e * self._steps[a] for poly in polys for term in poly for a, e in term), default=0)

    def write(self, poly: Poly) -> Any:
        def exponents(powers: dict[Term, Exponent]) -> tuple[int, ...]:
            return tuple(int(powers.get(atom, 0) * step) for atom, step in self._steps.items())

        return self._ring.from_dict({exponents(dict(term)): c for term, c in poly.items()})

    def read(self, poly: Any) -> Poly:
        def powers(exponents: tuple[Any, ...]) -> dict[Term, Exponent]:
            pairs = zip(self._steps.items(), map(int, exponents), strict=True)
            return {atom: e if step == 1 else Fraction(e, step) for (atom, step), e in pairs}

        return {monomial(powers(exponents)): c for exponents, c in poly.terms()}


def _remembered(function: Callable[[Poly], Result]) -> Callable[[Poly], Result]:
    """Cache a function of a polynomial. Callers must not change what it returns."""

    @lru_cache(maxsize=8192)
    def cached(terms: frozenset[tuple[Monomial, int, int]]) -> Result:
        return function({term: fmpq(p, q) for term, p, q in terms})

    return lambda poly: cached(frozenset((term, int(c.p), int(c.q)) for term, c in poly.items()))


@_remembered
def factor(poly: Poly) -> tuple[Any, dict[Term, Exponent], list[tuple[Poly, int]]]:
    """A non-zero polynomial as a number, times powers of atoms, times powers of longer factors."""
    content = lowest_powers(poly)
    rest = shift(poly, {atom: -e for atom, e in content.items()})
    if len(rest) == 1:
        return rest[UNIT], content, []
    flint = _Flint(rest)
    if flint.degree > MAX_FACTORED_DEGREE:
        lead = flint.write(rest).leading_coefficient()
        return lead, content, [({term: c / lead for term, c in rest.items()}, 1)]
    number, factors = flint.write(rest).factor()
    return number, content, [(flint.read(part), int(k)) for part, k in factors]


def divide(poly: Poly, divisor: Poly) -> tuple[Poly, Poly]:
    """Quotient and remainder. The divisor has no negative exponent."""
    below = {atom: e for atom, e in lowest_powers(poly).items() if e < 0}
    raised = shift(poly, {atom: -e for atom, e in below.items()})
    flint = _Flint(raised, divisor)
    if flint.degree > MAX_FACTORED_DEGREE:
        return {}, poly
    quotient, remainder = divmod(flint.write(raised), flint.write(divisor))
    return shift(flint.read(quotient), below), shift(flint.read(remainder), below)


def power_term(atom: Term, e: Exponent) -> Term:
    """atom^e, as a person writes it."""
    if e == 1:
        return atom
    if atom.op == "exp":
        return exp(_scaled(Fraction(e), atom.args[0]))
    return exp(e) if atom is EULER else sqrt(atom) if e == Fraction(1, 2) else atom**e


def _scaled(number: Fraction, term: Term) -> Term:
    if number < 0:
        return -_scaled(-number, term)
    above, below = term.args if term.op == "div" else (term, ONE)
    above, below = (
        product((lift(k), *(part.args if part.op == "mul" else (part,))))
        for k, part in ((number.numerator, above), (number.denominator, below))
    )
    return above if below is ONE else above / below


@lru_cache(maxsize=20_000)
def monomial_term(term: Monomial) -> Term:
    powers = sorted(powers_of(term), key=lambda power: (bool(power[0].args), bool(power[0].free)))
    growth = sorted(((a.args[0], e) for a, e in powers if a.op == "exp"), key=lambda power: power[1] < 0)
    above = [power_term(atom, e) for atom, e in powers if e > 0 and atom.op != "exp"]
    above += [exp(total(_scaled(Fraction(e), u) for u, e in growth))] if growth else []
    below = product(power_term(atom, -e) for atom, e in powers if e < 0 and atom.op != "exp")
    return product(above) if below is ONE else product(above) / below


@_remembered
def to_term(poly: Poly) -> Term:
    """The polynomial as a term, low degrees first, and a positive term in front if there is one."""
    terms = sorted(poly, key=lambda term: (sum(e for _, e in term), monomial_term(term).order))
    first = next((k for k, term in enumerate(terms) if poly[term] > 0), 0)
    terms = [*terms[first : first + 1], *terms[:first], *terms[first + 1 :]]
    return total(_scaled(to_fraction(poly[term]), monomial_term(term)) for term in terms)
