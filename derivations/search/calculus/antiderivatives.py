"""Guessing antiderivatives. Nothing here is believed until the kernel has differentiated it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from derivations.errors import InputError
from derivations.kernel import Goal
from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Ratio
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus.work import in_like_names, ring, simplified, tidy
from derivations.search.scalar.forms import groups
from derivations.search.structures.atoms import atoms, exposed, new, operators, replaced
from derivations.terms import ONE, ZERO, NotDifferentiable, Term, apply, log, ne, sqrt, substitute, total
from derivations.terms.binders import body_at
from derivations.terms.calculus import differential

_DEPTH = 6
_MAX_SIZE = 80


def rate(goal: Goal, term: Term, x: Term) -> Term:
    return simplified(goal, differential(term, x, ONE)[0])


def quotient(goal: Goal, top: Term, bottom: Term) -> Term:
    top, bottom = in_like_names(top, bottom)
    return simplified(goal.assuming(ne(bottom, 0)), top / bottom)


def monomials(goal: Goal, term: Term, x: Term) -> list[tuple[Term, Term]]:
    """The term multiplied out, as coefficients that are free of x and their products of terms in x."""
    algebra = ring(goal)
    top, bottom = algebra.cancelled(algebra.normal(in_like_names(term)[0]))
    fixed, moving = ({f: k for f, k in bottom.items() if (x in f.free) == side} for side in (False, True))
    return [
        (
            algebra.term(Ratio(rest, fixed)),
            algebra.term(Ratio(poly.shift(poly.constant(1), dict(key)), moving)),
        )
        for key, rest in groups(top, lambda atom, _: x in atom.free).items()
    ]


def _shapes(goal: Goal, term: Term, x: Term) -> Iterator[Term]:
    """Terms whose derivative may be a multiple of this one, as after a substitution."""
    inner = [u for u in exposed(term) if u.is_number and x in u.free]
    yield from (x * term, term)
    for u in sorted(inner, key=lambda u: u.size):
        size = u if ring(goal).weak_sign(u) >= 0 else -u
        yield from (u * term, log(size))
        match u:
            case Term("sin" | "cos" as op, (angle,)):
                other = apply("cos" if op == "sin" else "sin", angle)
                yield from (other, u * other + angle, u * other - angle)
            case Term("add", parts) if len(parts) == 2:
                constant, square = sorted(parts, key=lambda part: x in part.free)
                if x not in constant.free and x not in (ratio := quotient(goal, square, x**2)).free:
                    yield apply("atan", x * sqrt(ratio / constant))
            case Term("derivative", (f, point)):
                yield body_at(f, point)
        with suppress(NotDifferentiable):
            if u is not x and (change := rate(goal, u, x)) is not ZERO:
                yield from (quotient(goal, term, change), quotient(goal, u * term, change))


def _directly(goal: Goal, term: Term, x: Term) -> Term | None:
    for shape in _shapes(goal, term, x):
        with suppress(NotDifferentiable, TooLarge):
            change = rate(goal, shape, x)
            if change is not ZERO and x not in (factor := quotient(goal, term, change)).free:
                return factor * shape
    return None


def _by_parts(goal: Goal, term: Term, x: Term, depth: int) -> Term | None:
    """Differentiate a logarithm, an arctangent, or else a power of x."""
    factors = ring(goal).factors(ring(goal).normal(term))[1]
    slow = [f**e for f, e in factors.items() if f.op in ("log", "atan") and e > 0]
    power = factors.get(x, 0)
    for u in (*slow, *(x**k for k in (power, power - 1) if k > 0 and k.denominator == 1)):
        if (v := _directly(goal, quotient(goal, term, u), x)) is not None:
            rest = by_rules(goal, v * rate(goal, u, x), x, depth - 1)
            if rest is not None:
                return u * v - rest
    return None


def _of_unknowns(goal: Goal, body: Term, x: Term, depth: int) -> Term | None:
    """Integrate in the highest derivative of an unknown function, and go on with what that leaves."""
    highest = max((d for d in atoms(["derivative"], body) if x in d.free), key=lambda d: d.size)
    body, highest, lower = in_like_names(body, highest, body_at(*highest.args))
    slot = new("slot", goal, body, x)
    factor = quotient(
        goal, replaced(body, {highest: ONE}) - replaced(body, {highest: ZERO}), rate(goal, highest.args[1], x)
    )
    factor, lower = in_like_names(factor, lower)
    inside = goal.assuming(
        *(replaced(h, {lower: slot}) for h in goal.hypotheses if h.op in ("gt", "lt", "ne"))
    )
    if (found := by_rules(inside, replaced(factor, {lower: slot}), slot, depth - 1)) is None:
        return None
    found = substitute(found, {slot: lower})
    rest = by_rules(goal, body - rate(goal, found, x), x, depth - 1)
    return None if rest is None else found + rest


def by_rules(goal: Goal, body: Term, x: Term, depth: int = _DEPTH) -> Term | None:
    if x not in (body := simplified(goal, body)).free:
        return body * x
    if depth < 0:
        return None
    if any(x in d.free for d in atoms(["derivative"], body)):
        return _of_unknowns(goal, body, x, depth)
    parts = monomials(goal, body, x)
    polynomial = all(m is ONE or m is x or m.args[:1] == (x,) for _, m in parts)
    if len(parts) > 1 and not polynomial and (found := _directly(goal, body, x)) is not None:
        return found
    terms = []
    for c, term in parts:
        if (found := _directly(goal, term, x)) is None and (found := _by_parts(goal, term, x, depth)) is None:
            return None
        terms.append(c * found)
    return total(terms)


def _by_sympy(goal: Goal, body: Term, x: Term) -> Iterator[Term]:
    """Parameters are taken to be positive, which gives the plainest answers."""
    if body.size > _MAX_SIZE or not operators(body).isdisjoint(("call", "lambda", "P", "E", "rvar", "sum")):
        return
    if any(x in rate(goal, part.args[0], x).free for part in atoms(("exp", "sin", "cos"), body)):
        return  # what substitution has not integrated is then seldom elementary
    import sympy

    from derivations.search.sympy_bridge import from_sympy, to_sympy

    symbols = {v.name: sympy.Symbol(v.name, real=True, positive=v is not x or None) for v in (body + x).free}
    with suppress(InputError, LookupError, NotImplementedError, ValueError, TypeError, sympy.PolynomialError):
        found = sympy.integrate(
            to_sympy(body, symbols), symbols[x.name], conds="none", meijerg=False, heurisch=False
        )
        if not found.has(sympy.Integral, sympy.Piecewise):
            result = from_sympy(found)
            turned = {
                u: log(-u.args[0]) for u in atoms(["log"], result) if ring(goal).weak_sign(u.args[0]) < 0
            }
            yield replaced(result, turned)


def antiderivatives(goal: Goal, body: Term, x: Term) -> Iterator[Term]:
    """Guesses, on the range of x that the goal's hypotheses give."""

    def ruled() -> Iterator[Term]:
        for method in (_directly, by_rules):
            if (found := method(goal, body, x)) is not None:
                yield found
                return

    with suppress(NotDifferentiable, TooLarge):
        for found in chain(ruled(), _by_sympy(goal, body, x)):
            yield tidy(goal, found)
