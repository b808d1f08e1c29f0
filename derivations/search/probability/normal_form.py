"""The normal form of a number: a rational function of entries, sums of monomials, and moments of monomials.

The setting's rules work out the sums, the moments and the indicators. Arrays are taken entry by entry.
"""

from contextlib import suppress
from fractions import Fraction

from derivations.search.probability.facts import Fact, derived, whatever
from derivations.search.probability.hypotheses import instances, of_kind
from derivations.search.probability.monomials import as_power, power
from derivations.search.probability.rewriting import (
    Same,
    by_definition,
    congruent,
    equation,
    inside,
    under_binder,
)
from derivations.search.probability.scope import FAILURES, Scope, first_of, remembered
from derivations.search.structures.atoms import exposed, operators
from derivations.terms import COMPARISONS, ONE, RANDOM_BINDERS, Term, apply, eq, lift, negate, product, total
from derivations.terms.arrays import at, inner, transpose

_DEFINED = ("Cov", "Pgiven", "Egiven", "trace", "inner", "at", "entry", "maxnorm")


@remembered
def normal(scope: Scope, term: Term) -> Same:
    same = _by_atoms(scope, term)
    same = same.then(scope.simplified(same.new))
    if same.new is not term and any(map(_is_reducible, exposed(same.new))):
        with suppress(*FAILURES):
            return same.then(normal(scope, same.new))
    return same


def normalised(scope: Scope, same: Same) -> Same:
    """An equation, continued to the normal form of its right side."""
    return same.then(normal(scope, same.new))


def normal_sides(scope: Scope, comparison: Term) -> Same:
    return congruent(comparison, [normal(scope, side) for side in comparison.args])


def in_normal_form(scope: Scope, fact: Fact) -> Fact:
    """A fact that is a comparison, with its sides in normal form."""
    if fact.claim.op not in COMPARISONS:
        return fact
    sides = [normal(scope, side) for side in fact.claim.args]
    return with_sides(fact.claim.rebuild(*(side.new for side in sides)), fact, sides)


def with_sides(claim: Term, fact: Fact, sides: list[Same]) -> Fact:
    """A comparison, from one whose sides are equal to its own."""
    equations = [side.fact for side in sides if side.evidence is not None]
    if not equations:
        return fact.stated(claim)
    return whatever([term for side in sides for term in side[:2]], claim, *equations, fact)


def tidied(scope: Scope, term: Term) -> Same:
    """The term with the arithmetic of its indices done, and nothing else."""
    if term.op == "add" and not term.is_random:
        return scope.simplified(term)
    if term.operator.binds or term.op == "value":
        return Same(term, term)
    return congruent(term, [tidied(scope, arg) for arg in term.args])


def _is_reducible(term: Term) -> bool:
    base, exponent = as_power(term)
    return exponent > 1 and base.op in ("abs", "norm", "ind")


def _by_atoms(scope: Scope, term: Term) -> Same:
    if _is_reducible(term):
        return normalised(scope, _lower_power(term))
    if term.op in ("add", "mul", "neg") or as_power(term)[1] > 1:
        return congruent(term, [_by_atoms(scope, arg) for arg in term.args])
    if term.op in ("var", "num"):
        return Same(term, term)
    with suppress(*FAILURES):
        return _atom(scope, term)
    return scope.named(term)


def _lower_power(term: Term) -> Same:
    base, exponent = as_power(term)
    if base.op == "ind":
        return equation(whatever([], eq(term, base)))
    u = base.args[0]
    square = u**2 if base.op == "abs" else inner(u, u)
    lower = product((power(square, exponent // 2), power(base, exponent % 2)))
    return equation(whatever([u], eq(term, lower)))


@remembered
def _atom(scope: Scope, term: Term) -> Same:
    if term.op in _DEFINED and (meaning := by_definition(term, term.op)).evidence:
        return normalised(scope, meaning)
    if term.op in scope.setting.rules:
        return scope.setting.rules[term.op](scope, term)
    if term.op == "piecewise":
        return normalised(scope, _by_indicators(scope, term))
    if term.op in ("sup", "inf"):
        within, index, where, body = scope.opened(term)
        same = under_binder(term, index, where, normal(within, body))
    elif term.operator.binds or term.operator.averages:
        same = Same(term, term)
    else:
        same = congruent(
            term, [normal(scope, a) if a.is_number and a.args else Same(a, a) for a in term.args]
        )
        with suppress(*FAILURES):
            return normalised(scope, same.then(first_of(scope, (_defined, _mirrored, _unsigned), same.new)))
    return same.then(scope.named(same.new))


def _by_indicators(scope: Scope, term: Term) -> Same:
    if (chosen := scope.simplified(term)).new is not term:
        return chosen
    values, tests = term.args[::2], term.args[1::2]
    weights = (
        product(apply("ind", t) for t in (*map(negate, tests[:k]), tests[k])) for k in range(len(tests))
    )
    return equation(whatever(values, eq(term, total(map(product, zip(weights, values, strict=True))))))


def _defined(scope: Scope, term: Term) -> Same:
    """A random variable, an entry or a function's value for which a hypothesis has a formula."""

    def defines(body: Term) -> bool:
        named = body.op == "eq" and (body.args[0].op, body.args[0].data) == (term.op, term.data)
        return named and (term.is_random or operators(body).isdisjoint(RANDOM_BINDERS))

    if term.op in ("rvar", "call", "at"):
        for fact in instances(scope, defines, term, shifting=False):
            name, value = fact.claim.args
            if term not in value.walk() and scope.ring.equal(name, term):
                return scope.identity(term, name).then(equation(fact))
    raise scope.stuck(term)


def _mirrored(scope: Scope, term: Term) -> Same:
    """An entry of a symmetric matrix, with its indices in order."""
    if term.op != "at" or term.args[1].order <= term.args[2].order or term.args[0].shape[1] is ONE:
        raise scope.stuck(term)
    matrix, i, j = term.args
    symmetry = eq(transpose(matrix), matrix)
    for fact in of_kind(scope, "equal", term):
        if set(fact.claim.args) == set(symmetry.args):
            turned = at(transpose(matrix), j, i)
            return (
                by_definition(turned, "at")
                .backwards()
                .then(inside(turned, equation(derived(symmetry, fact))))
            )
    raise scope.stuck(term)


def _unsigned(scope: Scope, term: Term) -> Same:
    """A modulus, without a number as a factor inside it."""
    c = scope.ring.factors(scope.ring.normal(term.args[0]))[0] if term.op == "abs" else Fraction(1)
    if c in (0, 1):
        raise scope.stuck(term)
    u = scope.ring.simplify(term.args[0] / c)
    same = inside(term, scope.identity(term.args[0], apply("mul", c, u)))
    return same.then(equation(whatever([u], eq(same.new, lift(abs(c)) * apply("abs", u)))))
