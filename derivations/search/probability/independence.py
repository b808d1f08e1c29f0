"""Proofs that two random quantities, or the members of a family, are independent."""

from collections.abc import Iterator
from contextlib import suppress

from derivations.search.lemmas import formula
from derivations.search.probability.facts import Fact, cited, derived, generalised
from derivations.search.probability.hypotheses import instances, of_kind, sources
from derivations.search.probability.measurability import determined, places
from derivations.search.probability.monomials import factors, halves, monomial
from derivations.search.probability.scope import FAILURES, Scope, remembered
from derivations.terms import Term, all_of, any_of, apply, eq, ne
from derivations.terms.binders import body_at, range_at

#: The most factors that are parted in every way.
_MOST = 7


@remembered
def independent(scope: Scope, u: Term, v: Term) -> Fact:
    """independent(u, v)"""
    for stated in _pairs(scope, u, v):
        x, y = stated.claim.args
        for first, second in ((u, v), (v, u)):
            with suppress(*FAILURES):
                known = (determined(scope, first, x), determined(scope, second, y))
                both = cited("independent_functions", stated, *known, X=x, Y=y, U=first, V=second)
                return both.stated(apply("independent", u, v))
    raise scope.stuck(u)


def _pairs(scope: Scope, u: Term, v: Term) -> Iterator[Fact]:
    yield from instances(scope, lambda body: body.op == "independent" and len(body.args) == 2, u, v)
    for stated in of_kind(scope, "independent_family", u, v):
        family = stated.claim.args[0]
        if sources(u) & sources(family) and sources(v) & sources(family):
            with suppress(*FAILURES):
                yield _parted(scope, stated, u, v)


def _support(family: Term, term: Term, index: Term, binders: tuple[Term, ...] = ()) -> list[Term]:
    """Conditions on an index, one of which each member of the family that is in the term meets."""
    if not term.is_random:
        return []
    for place in places(family, term) if term.is_object else ():
        binder = next((b for b in reversed(binders) if b.args[0] is place), None)
        return [eq(index, place) if binder is None else range_at(binder, index)]
    inner = (*binders, term) if term.operator.binds else binders
    return list(dict.fromkeys(c for arg in term.args for c in _support(family, arg, index, inner)))


def _parted(scope: Scope, stated: Fact, u: Term, v: Term) -> Fact:
    """Two independent parts of a family, the first of which has the members that are in u."""
    family, index = stated.claim.args[0], scope.fresh
    values = {"R": lambda k: range_at(family, k), "W": lambda k: body_at(family, k)}
    own, other = (_support(family, term, index) for term in (u, v))
    if set(own) & set(other) or not (own and other):
        raise scope.stuck(u)
    if len(own) == len(other) == 1 and own[0].op == other[0].op == "eq" and family.args[2].op != "entry":
        j, k = own[0].args[1], other[0].args[1]
        apart = [scope.arithmetic(c) for c in (ne(j, k), range_at(family, j), range_at(family, k))]
        return cited("members", stated, *apart, j=j, k=k, **values)
    return cited("blocks", stated, S=formula(any_of(own), index), **values)


def independent_halves(scope: Scope, term: Term) -> Iterator[Fact]:
    """The ways in which a monomial is the product of two independent ones."""
    for some, others in halves(factors(term)) if len(factors(term)) <= _MOST else ():
        with suppress(*FAILURES):
            yield independent(scope, monomial(some), monomial(others))


@remembered
def independent_family(scope: Scope, binder: Term) -> Fact:
    """The terms of a sum or a product are independent."""
    within, index, where, body = scope.opened(binder)
    for stated in of_kind(scope, "independent_family", binder):
        family = stated.claim.args[0]
        with suppress(*FAILURES):
            parts = (
                within.arithmetic(range_at(family, index)),
                determined(within, body, body_at(family, index)),
            )
            each = generalised(index, where, derived(all_of(part.claim for part in parts), *parts))
            old = {"R": lambda k, f=family: range_at(f, k), "W": lambda k, f=family: body_at(f, k)}
            return cited(
                "family_functions", stated, each, S=formula(where, index), T=formula(body, index), **old
            )
    raise scope.stuck(binder)
