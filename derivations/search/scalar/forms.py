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
    above, below, growth = [], [], {}
    for factor, e in factors.items():
        if factor.op == "exp":
            growth[factor] = e
            continue
        if factor.op == "add" and e.denominator == 1 and ring.weak_sign(factor) < 0:
            factor, c = ring.simplify(-factor), -c if e % 2 else c
        (above if e > 0 else below).append(poly.power_term(factor, abs(e)))
    above.append(poly.monomial_term(poly.monomial(growth)))
    if last.op == "div":
        last, divisor = last.args
        below.append(divisor)
    top, bottom = _flatten([lift(abs(c.numerator)), *above, last]), _flatten([lift(c.denominator), *below])
    size = top if bottom is ONE else top / bottom
    return size if c > 0 else -size


def present(ring: Algebra, ratio: Ratio) -> Term:
    """The ratio with like exponentials and logarithms collected, and their coefficients factored."""
    terms = []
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
        for key, rest in parts.items():
            score += sum(_weight(atom) * (1 if atom.op == "exp" else abs(float(k))) for atom, k in key)
            degree = max(sum(float(k) for atom, k in term if atom.free) for term in rest)
            radicals = any(k.denominator > 1 and atom.free for term in rest for atom, k in term)
            score += (degree + 3 * radicals) * (0.1 if len(parts) > 1 else 0.001)
        score += 0.002 * len(p)
    return score


def degree(term: Term) -> int:
    """Roughly the degree of the polynomials that Z3 would see."""
    match term:
        case Term("pow", (u, Term("num") as n)) if u.free:
            return max(abs(n.value.numerator) * degree(u), n.value.denominator)
        case Term("mul" | "div", args):
            return sum(map(degree, args))
        case Term("var" | "rvar" | "exp" | "log" | "atan" | "e" | "pi"):
            return 1
    return max(map(degree, term.args), default=0)
