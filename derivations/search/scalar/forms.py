"""Looking at a normal form: its groups of terms, how hard it is, and how a person would write it."""

from collections.abc import Callable
from fractions import Fraction

from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Algebra, Ratio
from derivations.kernel.context import opaque_parts
from derivations.kernel.polynomials import Exponent, Monomial, Poly
from derivations.terms import ONE, ZERO, Term, lift, product, total

KINKS = ("abs", "sign", "min", "max", "ind", "piecewise")


def transcendental(term: Term, x: Term | None = None) -> bool:
    """Whether x, or any variable, stands inside exp, log or the like."""
    return any(part.free if x is None else x in part.free for part in opaque_parts(term))


def groups(p: Poly, inside: Callable[[Term, Exponent], bool]) -> dict[Monomial, Poly]:
    """The polynomial as a sum, over the products of the chosen powers, of that product times the rest."""
    found: dict[Monomial, Poly] = {}
    for term in sorted(p, key=lambda term: poly.monomial_term(term).order):
        chosen = frozenset(power for power in term if inside(*power))
        found.setdefault(chosen, {})[term - chosen] = p[term]
    return dict(sorted(found.items(), key=lambda item: poly.monomial_term(item[0]).order))


def by_atom(p: Poly, atom: Term, *, roots_only: bool = False) -> dict[Monomial, Poly]:
    """The groups by power of one atom, or by its fractional powers alone."""
    return groups(p, lambda other, e: other is atom and (e.denominator > 1 or not roots_only))


def _flatten(factors: list[Term]) -> Term:
    return product(part for factor in factors for part in (factor.args if factor.op == "mul" else (factor,)))


def factored(ring: Algebra, c: Fraction, factors: dict[Term, Exponent], last: Term = ONE) -> Term:
    """A number times factors times `last`, with each longer factor turned so that it is positive."""
    above: list[Term] = []
    below: list[Term] = []
    growth = {}
    for factor, e in factors.items():
        if factor.op == "exp":
            growth[factor] = e
            continue
        if factor.op == "add" and e.denominator == 1 and ring.weak_sign(factor) < 0:
            factor, c = ring.simplify(-factor), -c if e % 2 else c
        (above if e > 0 else below).append(poly.power_term(factor, e if e > 0 else -e))
    above.append(poly.monomial_term(poly.monomial(growth)))
    if last.op == "div":
        last, divisor = last.args
        below.append(divisor)
    top, bottom = _flatten([lift(abs(c.numerator)), *above, last]), _flatten([lift(c.denominator), *below])
    size = top if bottom is ONE else top / bottom
    return size if c > 0 else -size


def present(ring: Algebra, ratio: Ratio) -> Term:
    """The ratio with like exponentials and logarithms collected, and their coefficients factored."""
    terms: list[Term] = []
    for key, rest in groups(ratio.top, lambda atom, _: transcendental(atom)).items():
        coefficient = ring.cancelled(Ratio(rest, ratio.bottom))
        short = factored(ring, *ring.factors(coefficient), poly.monomial_term(key))
        plain = ring.term(coefficient)
        if not key and plain.size <= short.size + 2:
            terms += plain.args if plain.op == "add" else [plain]
        else:
            terms.append(short)
    return total(sorted(terms, key=_is_negated)) if terms else ZERO


def _is_negated(term: Term) -> bool:
    return term.op == "neg" or (term.op == "num" and term.value < 0)


def _weight(atom: Term) -> int:
    return sum(1 for part in opaque_parts(atom) if part.free) + (atom.op == "exp" and bool(atom.args[0].args))


def difficulty(ring: Algebra, ratio: Ratio) -> float:
    """A guess at how far the sign of the ratio is from being a matter of polynomial arithmetic."""
    score = 0.0
    for factor, e in ring.factors(ratio)[1].items():
        if e < 0 or e % 2 == 0 or factor.op == "exp":
            continue
        p = ring.normal(factor).top
        parts = groups(p, lambda atom, _: transcendental(atom))
        hard = [atom for atom in poly.atoms(p) if transcendental(atom)]
        bare = frozenset().union(*(atom.free for atom in poly.atoms(p) if atom not in hard))
        # An exponential or a logarithm of a variable that occurs nowhere else is only another variable.
        disguised = all(len(atom.free) == 1 == _weight(atom) for atom in hard)
        disguised &= len(frozenset().union(bare, *(atom.free for atom in hard))) == len(bare) + len(hard)
        radicals = sum(step > 1 and bool(a.free) and a.op != "exp" for a, step in poly.steps(p).items())
        score += 0.002 * len(p) + 0.05 * radicals**2
        for key, rest in parts.items():
            if not disguised:
                score += sum(_weight(atom) * (1 if atom.op == "exp" else abs(float(k))) for atom, k in key)
            degree = max(sum(float(k) for atom, k in term if atom.free) for term in rest)
            score += degree * (0.001 if disguised else 0.1)
    return score


def summands(term: Term) -> list[Term]:
    """The terms of a sum, with minus signs and numeric divisors distributed."""
    match term:
        case Term("add", parts):
            return [summand for part in parts for summand in summands(part)]
        case Term("neg", (inner,)):
            return [part.args[0] if part.op == "neg" else -part for part in summands(inner)]
        case Term("div", (inner, Term("num") as divisor)):
            return [part / divisor for part in summands(inner)]
    return [] if term is ZERO else [term]
