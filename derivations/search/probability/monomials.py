"""A term as a combination of monomials in what varies, with coefficients that do not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Algebra, Ratio
from derivations.terms import ONE, Term, apply, product, total


def monomial(parts: Iterable[Term]) -> Term:
    return product(sorted(parts, key=lambda part: part.order))


def factors(term: Term) -> list[Term]:
    return [] if term is ONE else list(term.args) if term.op == "mul" else [term]


def as_power(factor: Term) -> tuple[Term, int]:
    """A factor's base and its whole exponent."""
    match factor:
        case Term("pow", (base, Term("num") as n)) if n.value.denominator == 1 and n.value > 0:
            return base, int(n.value)
    return factor, 1


def power(base: Term, exponent: int) -> Term:
    return ONE if exponent == 0 else base if exponent == 1 else base**exponent


def with_one_taken(term: Term, op: str) -> Iterator[tuple[Term, Term]]:
    """A monomial as the rest of it and one factor with this operator, in each way."""
    for factor in factors(term):
        base, exponent = as_power(factor)
        if base.op == op:
            yield monomial(power(base, exponent - 1) if f is factor else f for f in factors(term)), base


def halves(parts: Sequence[Term]) -> Iterator[tuple[list[Term], list[Term]]]:
    """The ways to part some terms in two, the uneven ones first."""
    for size in range(1, len(parts) // 2 + 1):
        for some in combinations(parts, size):
            if 2 * size < len(parts) or parts[0] in some:
                yield list(some), [part for part in parts if part not in some]


def coefficients(ring: Algebra, term: Term, varies: Callable[[Term], object]) -> dict[Term, Term]:
    """Each monomial's coefficient. That of 1 is the part that does not vary."""
    top, bottom = ring.cancelled(ring.normal(term))
    below = [1 / poly.power_term(f, k) for f, k in bottom.items() if varies(f)]
    fixed = {f: k for f, k in bottom.items() if not varies(f)}
    found: dict[Term, poly.Poly] = {}
    for powers, c in top.items():
        key = monomial((*(poly.monomial_term(frozenset([p])) for p in powers if varies(p[0])), *below))
        found.setdefault(key, {})[frozenset(p for p in powers if not varies(p[0]))] = c
    return {key: ring.term(Ratio(found[key], fixed)) for key in sorted(found, key=lambda key: key.order)}


def is_random(term: Term) -> bool:
    return term.is_random


def combination(weights: Iterable[Term], parts: Iterable[Term]) -> Term:
    return total(part if c is ONE else apply("mul", c, part) for c, part in zip(weights, parts, strict=True))
