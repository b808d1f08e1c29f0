"""The facts that bear on a comparison in normal form: hypotheses, and the ranges of its sums and moments."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product as choices

from derivations.kernel import gap
from derivations.search.lemmas import formula
from derivations.search.probability.bounds import end, is_conditional
from derivations.search.probability.facts import (
    Fact,
    almost_surely,
    assumed,
    at_outcome,
    averaged,
    by_rule,
    cited,
    generalised,
    summed,
    whatever,
)
from derivations.search.probability.hypotheses import instances
from derivations.search.probability.integrability import finite
from derivations.search.probability.monomials import as_power, coefficients, factors, monomial, power
from derivations.search.probability.normal_form import in_normal_form, normal
from derivations.search.probability.scope import FAILURES, Scope, remembered
from derivations.search.probability.sums import whole_limits
from derivations.search.structures.atoms import atoms, exposed, operators
from derivations.terms import COMPARISONS, ONE, ZERO, Term, all_of, apply, conjuncts, eq, exp, negate
from derivations.terms.arrays import inner
from derivations.terms.binders import limits

#: The most events whose every combination is looked at.
_EVENTS = 4


def _each(*attempts: Callable[[], Fact]) -> Iterator[Fact]:
    for attempt in attempts:
        with suppress(*FAILURES):
            yield attempt()


@remembered
def bearing_on(scope: Scope, claim: Term) -> list[Fact]:
    found = list(_hypotheses(scope, claim))
    for atom in dict.fromkeys(part for f in (claim, *(fact.claim for fact in found)) for part in exposed(f)):
        if atom.op in ("E", "sum", "prod", "norm", "value"):
            with suppress(*FAILURES):
                found += _of_atom(scope, atom)
    found += _of_events(scope, claim, *(fact.claim for fact in found))
    useful = (fact for fact in found if fact.claim.args[0] is not fact.claim.args[1] or fact.claim.op != "eq")
    return list({fact.claim: fact for fact in useful}.values())


def _hypotheses(scope: Scope, claim: Term) -> Iterator[Fact]:
    stated = list(instances(scope, lambda body: body.op in COMPARISONS, claim))
    for fact in (*stated, *(assumed(h) for h in scope.numeric if h.op in COMPARISONS)):
        with suppress(*FAILURES):
            if claim.is_random or not fact.claim.is_random or "regression" in operators(fact.claim):
                yield for_claim(scope, claim, fact)


def for_claim(scope: Scope, claim: Term, fact: Fact) -> Fact:
    """A comparison in normal form: of the means of its sides, if it is random and the claim is not."""
    return in_normal_form(
        scope, _in_the_mean(scope, fact) if fact.claim.is_random and not claim.is_random else fact
    )


def _in_the_mean(scope: Scope, fact: Fact) -> Fact:
    sides = fact.claim.args
    means = [apply("E", side) for side in sides]
    return averaged(fact.claim.rebuild, means, fact, *(finite(scope, side) for side in sides))


@remembered
def _of_atom(scope: Scope, atom: Term) -> list[Fact]:
    if atom.op == "sum":
        return list(_of_sum(scope, atom))
    if atom.op == "prod":
        return _of_product(scope, atom)
    if atom.op == "norm":
        square = normal(scope, inner(atom.args[0], atom.args[0]))
        return [whatever([square.new], eq(atom**2, square.new), square.fact)]
    if atom.op == "value" and not is_conditional(atom):
        return []
    g, given = (atom.args[0], None) if atom.op == "E" else atom.args[0].args
    ranges = (lambda side=side: _of_range(scope, atom, side) for side in (-1, 1))
    return list(_each(*ranges, lambda: _of_square(scope, g, given)))


def _of_range(scope: Scope, atom: Term, side: int) -> Fact:
    """An average lies between the bounds of what is averaged."""
    if atom.op == "E":
        known = end(scope, atom.args[0], side)
        return averaged(
            lambda x: known.claim.rebuild(x, known.claim.args[1]), [atom], known, finite(scope, atom.args[0])
        )
    g, given = atom.args[0].args
    known = end(scope, g, side)
    margin = gap(known.claim)[1]
    sure = almost_surely(whatever([g], apply("le", ZERO, margin), known))
    return in_normal_form(
        scope, at_outcome(cited("conditional_sign", sure, finite(scope, margin), X=margin, F=given))
    )


def _of_square(scope: Scope, g: Term, given: Term | None) -> Fact:
    """The square of a mean is at most the mean of the square."""
    powers = list(map(as_power, factors(g)))
    if any(exponent % 2 for _, exponent in powers):
        raise scope.stuck(g)
    x = monomial(power(base, exponent // 2) for base, exponent in powers)
    if given is None:
        return in_normal_form(scope, cited("mean_square", finite(scope, x**2), X=x))
    return in_normal_form(
        scope, at_outcome(cited("conditional_square", finite(scope, x**2), X=x, F=given).parts()[1])
    )


def _of_sum(scope: Scope, atom: Term) -> Iterator[Fact]:
    """Its sign, and the sums of those multiples of the facts about its terms that have it in them."""
    within, index, where, body = scope.opened(atom)
    body = normal(within, body).new
    known = [fact for fact in bearing_on(within, body >= 0) if index in fact.claim.free]

    def added_up(fact: Fact) -> Fact:
        whole = apply("sum", index, where, fact.claim.args[1])
        each = generalised(index, where, fact)
        return in_normal_form(scope, summed(lambda x: fact.claim.rebuild(ZERO, x), [whole], each))

    yield from _each(lambda: added_up(within.arithmetic(apply("le", ZERO, body), *known)))
    for fact in known:
        relation, f = gap(fact.claim)
        for part in coefficients(within.ring, f, lambda x: index in x.free):
            if part is not ONE and set(factors(part)) <= set(factors(body)) and relation != "ne":
                rest = monomial(factor for factor in factors(body) if factor not in factors(part))
                claim = apply("eq" if relation == "eq" else "le", ZERO, apply("mul", rest, f))
                with suppress(*FAILURES):
                    sign = [] if relation == "eq" else [within.arithmetic(rest >= 0)]
                    yield added_up(whatever([*fact.claim.args, rest], claim, fact, *sign))
                break


def _of_product(scope: Scope, atom: Term) -> list[Fact]:
    """Factors x that are not negative are at most exp(x - 1)."""
    within, index, where, body = scope.opened(atom)
    same, (a, b), whole = normal(within, body), limits(atom), whole_limits(scope, atom)
    x, larger = same.old, exp(apply("add", same.old, -ONE))
    sign = whatever(
        same[:2], x >= 0, within.arithmetic(same.new >= 0, *bearing_on(within, same.new >= 0)), same.fact
    )
    tangent = by_rule("fact", "exp_tangent", (larger.args[0], ZERO))
    each = whatever([x], all_of((x >= 0, x <= larger)), sign, tangent, scope.identity(exp(0), ONE).fact)
    values = {"f": formula(x, index), "g": formula(larger, index)}
    order = cited("product_below", whole, generalised(index, where, each), a=a, b=b, **values)
    return [in_normal_form(scope, part) for part in order.parts()]


def _of_events(scope: Scope, *formulas: Term) -> Iterator[Fact]:
    """No way for a few events to happen or not has a negative probability."""
    chances = atoms(["P"], *formulas)
    events = list(dict.fromkeys(part for chance in chances for part in conjuncts(chance.args[0])))
    for happen in choices((True, False), repeat=len(events)) if 1 < len(events) <= _EVENTS else ():
        cell = all_of(event if so else negate(event) for event, so in zip(events, happen, strict=True))
        with suppress(*FAILURES):
            yield in_normal_form(scope, whatever([], apply("P", cell) >= 0))
