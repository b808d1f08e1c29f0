"""Candidate solutions of an equation in one variable. They are guesses, to be tested or proved."""

from fractions import Fraction

from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Algebra, Ratio
from derivations.kernel.polynomials import Monomial, Poly
from derivations.search.scalar.forms import by_atom, groups
from derivations.terms import ZERO, Term, exp, log, product, sqrt, total


def roots(ring: Algebra, f: Term, x: Term, depth: int = 3) -> list[Term]:
    """Terms free of x at which f may vanish, the simplest first."""
    found: list[Term] = []
    for factor, e in ring.factors(ring.normal(f))[1].items():
        if e > 0 and x in factor.free and depth:
            found += _of_factor(ring, ring.normal(factor).top, x, depth - 1)
    return sorted(dict.fromkeys(map(ring.simplify, found)), key=lambda root: root.order)


def linear(ring: Algebra, f: Term, x: Term) -> tuple[Term, Term] | None:
    """The slope and the root of f, if it is linear in x."""
    top, bottom = ring.normal(f)
    parts = groups(top, lambda atom, _: x in atom.free)
    key = poly.monomial({x: 1})
    if bottom or set(parts) - {poly.UNIT} != {key}:
        return None
    slope = poly.to_term(parts[key])
    return slope, -poly.to_term(parts.get(poly.UNIT, {})) / slope


def _of_factor(ring: Algebra, p: Poly, x: Term, depth: int) -> list[Term]:
    parts = groups(p, lambda atom, _: x in atom.free)
    atoms = [atom for atom in poly.atoms(p) if x in atom.free]
    if len(atoms) == 1:
        by_power = {Fraction(dict(key).get(atoms[0], 0)): poly.to_term(rest) for key, rest in parts.items()}
        return [root for value in _values(by_power) for root in _invert(ring, atoms[0], value, x, depth)]
    if all(not key or (len(key) == 1 and poly.monomial_term(key).op == "log") for key in parts):
        return _of_logarithms(ring, parts, x, depth)
    growing = groups(p, lambda atom, _: atom.op == "exp" and x in atom.free)
    if len(growing) == 2:
        a, b = (poly.monomial_term(key) * poly.to_term(rest) for key, rest in growing.items())
        return roots(ring, log(-a / b), x, depth)
    for radicand in atoms:
        rooted = by_atom(p, radicand, roots_only=True)
        if len(rooted) == 2:
            a, b = (poly.monomial_term(key) * poly.to_term(rest) for key, rest in rooted.items())
            return roots(ring, a**2 - b**2, x, depth)
    return []


def _values(by_power: dict[Fraction, Term]) -> list[Term]:
    """The values of t at which the sum of coefficient*t^power vanishes, for binomials and quadratics."""
    powers = sorted(by_power)
    if len(powers) == 1:
        return [ZERO]
    step = powers[1] - powers[0]
    match [by_power[k] for k in powers]:
        case [c, b]:
            bases = [-c / b]
        case [c, b, a] if powers[2] - powers[1] == step:
            bases = [(-b + side * sqrt(b**2 - 4 * a * c)) / (2 * a) for side in (1, -1)]
        case _:
            return []
    values = bases if step == 1 else [base ** (1 / step) for base in bases]
    return values + [-value for value in values if step % 2 == 0]


def _invert(ring: Algebra, atom: Term, value: Term, x: Term, depth: int) -> list[Term]:
    if atom is x:
        return [value]
    if atom.op == "exp":
        return roots(ring, atom.args[0] - log(value), x, depth)
    if atom.op == "log":
        return roots(ring, atom.args[0] - exp(value), x, depth)
    if atom.op == "atan":
        return roots(ring, atom.args[0], x, depth) if value is ZERO else []
    return roots(ring, atom - value, x, depth) if atom.op == "add" else []


def _of_logarithms(ring: Algebra, parts: dict[Monomial, Poly], x: Term, depth: int) -> list[Term]:
    """A sum of logarithms with proportional coefficients is the logarithm of a product."""
    logarithms = {poly.monomial_term(key): poly.to_term(rest) for key, rest in parts.items() if key}
    unit = next(iter(logarithms.values()))
    powers = {atom.args[0]: ring.simplify(c / unit) for atom, c in logarithms.items()}
    if any(k.op != "num" for k in powers.values()):
        return []
    rest = ring.term(Ratio(parts.get(poly.UNIT, {}), {}))
    return roots(ring, total((product(u**k for u, k in powers.items()), -exp(-rest / unit))), x, depth)
