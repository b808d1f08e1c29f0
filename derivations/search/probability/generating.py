"""Bounds on moment generating functions.

A bound is the fact `finite(exp(u)) and E[exp(u)] <= exp(p)`, in which p bounds the cumulant of u. Those of
independent terms add up, and so do those of the differences of a martingale.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import TypeAlias

from derivations.search.lemmas import formula
from derivations.search.probability.bounds import bounded, end, is_conditional
from derivations.search.probability.closing import compared
from derivations.search.probability.copies import copies, known_of
from derivations.search.probability.facts import (
    Fact,
    almost_surely,
    at_outcome,
    cited,
    derived,
    generalised,
    whatever,
)
from derivations.search.probability.hypotheses import at_values, bindings, of_kind, sources, stating
from derivations.search.probability.independence import independent, independent_family
from derivations.search.probability.integrability import finite
from derivations.search.probability.laws import gaussian_moment
from derivations.search.probability.measurability import determined
from derivations.search.probability.monomials import coefficients, combination, halves, is_random
from derivations.search.probability.normal_form import normal, tidied
from derivations.search.probability.rewriting import Same, carried_back, congruent, inside
from derivations.search.probability.scope import FAILURES, Scope, first_of, remembered
from derivations.search.probability.sums import as_one_sum, whole_limits
from derivations.terms import ONE, ZERO, Term, all_of, apply, exp, log, substitute
from derivations.terms.binders import limits
from derivations.terms.binding import is_process
from derivations.terms.operators.chance import conditional

#: A way to bound the cumulant of c*x from the range and the first moments of x.
Inequality: TypeAlias = Callable[[Scope, Term, Term], Fact]


def cumulant_of(bound: Fact) -> Term:
    return bound.claim.args[1].args[1].args[0]


def _exponent(bound: Fact) -> Term:
    return bound.claim.args[0].args[0].args[0]


def restated(scope: Scope, bound: Fact, same: Same, shift: Term = ZERO, ceiling: Term | None = None) -> Fact:
    """The bound for a term that is the bound's own exponent plus a constant, in normal form or as given."""
    x, p = _exponent(bound), cumulant_of(bound)
    line = almost_surely(same.then(scope.identity(same.new, apply("add", x, shift))).fact)
    whole = apply("add", p, shift)
    if ceiling is None:
        tidy = normal(scope, whole)
        ceiling, below = tidy.new, whatever(tidy[:2], whole <= tidy.new, tidy.fact)
    else:
        below = compared(scope, whole <= ceiling)
    return cited("shifted_cumulant", bound, line, below, X=x, Y=same.old, c=shift, p=p, q=ceiling)


@remembered
def cumulant(scope: Scope, u: Term, inequality: Inequality) -> Fact:
    same = normal(scope, u)
    parts = coefficients(scope.ring, same.new, is_random)
    parts.pop(ONE, None)
    methods = (_stated, _gaussian, _of_independent_sum, _of_martingale, _of_independent_parts, _of_modulus)
    bound = first_of(scope, (*methods, _of_copy, _of_bounded), combination(parts.values(), parts), inequality)
    return _matched(scope, bound, same)


def _matched(scope: Scope, bound: Fact, same: Same) -> Fact:
    """As `restated`, for a bound whose exponent may be written otherwise and have a constant of its own."""
    own = normal(scope, _exponent(bound))
    shift = scope.ring.simplify(same.new - own.new)
    if shift.is_random:
        raise scope.stuck(shift)
    apart = apply("add", own.old, shift)
    back = congruent(apart, [own, Same(shift, shift)]).backwards()
    return restated(scope, bound, same.then(scope.identity(same.new, back.old)).then(back), shift)


def _at_exponent(scope: Scope, u: Term, wanted: Callable[[Term], Term | None]) -> Iterator[Fact]:
    """The instances of hypotheses in which `wanted` finds an exponent that is u plus a constant."""
    target = coefficients(scope.ring, u, is_random)
    for fact, statement in stating(scope, lambda body: wanted(body) is not None):
        if sources(statement.body).isdisjoint(sources(u)):
            continue
        for found in bindings(statement, [u]):
            left = [hole for hole in statement.holes if hole not in found]
            with suppress(*FAILURES):
                pattern = wanted(substitute(statement.body, {**found, **dict.fromkeys(left, ONE)}))
                if pattern is None or len(left) > 1 or any(h in v.free for h in left for v in found.values()):
                    continue
                unit, key = (
                    coefficients(scope.ring, normal(scope, pattern).new, is_random),
                    next(iter(target)),
                )
                if unit.keys() - {ONE} == target.keys():
                    rate = scope.ring.simplify(target[key] / unit[key])
                    values = (found.get(hole, rate) for hole in statement.holes)
                    yield at_values(scope, fact, statement.path, *values)


def _bounded_exponent(body: Term) -> Term | None:
    """u, if the formula bounds an average of exp(u) or its logarithm from above."""
    if body.op not in ("le", "lt", "eq"):
        return None
    side = body.args[0].args[0] if body.args[0].op == "log" else body.args[0]
    g = side.args[0] if side.op == "E" else side.args[0].args[0] if is_conditional(side) else ONE
    return g.args[0] if g.op == "exp" else None


def _finite_exponent(body: Term) -> Term | None:
    return body.args[0].args[0] if body.op == "finite" and body.args[0].op == "exp" else None


def _finite_exponential(scope: Scope, u: Term) -> Fact:
    own = coefficients(scope.ring, normal(scope, u).new, is_random)
    own.pop(ONE, None)
    for fact in _at_exponent(scope, combination(own.values(), own), _finite_exponent):
        if fact.claim.args[0] is exp(u):
            return fact
    return finite(scope, exp(u))


def _as_exponential(scope: Scope, fact: Fact) -> Fact:
    """A bound on an average, or on its logarithm, as one by an exponential."""
    side, limit = fact.claim.args
    if side.op == "log":
        return cited("below_exponential", fact, x=side.args[0], p=limit)
    if limit.op == "exp":
        return whatever([side, limit], side <= limit, fact)
    same = scope.identity(limit, exp(log(limit)))
    return whatever([side, *same[:2]], side <= same.new, fact, same.fact)


def _bound(known: Fact, below: Fact) -> Fact:
    return derived(all_of((known.claim, below.claim)), known, below)


def _stated(scope: Scope, u: Term, _: Inequality) -> Fact:
    for fact in _at_exponent(scope, u, _bounded_exponent):
        if not fact.claim.is_random:
            below = _as_exponential(scope, fact)
            return _bound(_finite_exponential(scope, below.claim.args[0].args[0].args[0]), below)
    raise scope.stuck(u)


def _gaussian(scope: Scope, u: Term, _: Inequality) -> Fact:
    known, value = gaussian_moment(scope, exp(u))[1].parts()
    return _bound(known, _as_exponential(scope, value))


def _of_independent_sum(scope: Scope, u: Term, inequality: Inequality) -> Fact:
    whole = as_one_sum(scope, u).new
    family, (a, b) = independent_family(scope, whole), limits(whole)
    within, index, where, body = scope.opened(whole)
    each = cumulant(within, body, inequality)
    values = {"W": formula(body, index), "p": formula(cumulant_of(each), index)}
    facts = (family, whole_limits(scope, whole), generalised(index, where, each))
    return cited("cumulant_of_independent_sum", *facts, a=a, b=b, **values)


def _of_independent_parts(scope: Scope, u: Term, inequality: Inequality) -> Fact:
    parts = coefficients(scope.ring, u, is_random)
    for pair in halves(list(parts)) if len(parts) <= _MOST_PARTS else ():
        with suppress(*FAILURES):
            x, y = (combination((parts[part] for part in some), some) for some in pair)
            apart, first, second = independent(scope, x, y), *(cumulant(scope, z, inequality) for z in (x, y))
            values = {"X": x, "Y": y, "p": cumulant_of(first), "q": cumulant_of(second)}
            return cited("cumulant_of_independent_pair", apart, first, second, **values)
    raise scope.stuck(u)


_MOST_PARTS = 5


def _of_modulus(scope: Scope, u: Term, inequality: Inequality) -> Fact:
    c, x = _as_multiple(scope, u)
    if x.op != "abs":
        raise scope.stuck(u)
    v = apply("mul", c, x.args[0])
    up, down = cumulant(scope, v, inequality), cumulant(scope, -v, inequality)
    down = restated(scope, down, Same(-v, -v), ceiling=cumulant_of(up))
    return cited("cumulant_of_modulus", up, down, c=c, X=x.args[0], p=cumulant_of(up))


def _of_copy(scope: Scope, u: Term, inequality: Inequality) -> Fact:
    for copy in copies(scope, u):
        with suppress(*FAILURES):
            law = copy.of(scope, exp(u))
            other = law.claim.args[1].args[0]
            bound = _matched(
                scope, first_of(scope, (_stated, _gaussian), other, inequality), normal(scope, other)
            )
            known, value = cited("same_mean", law, bound, X=exp(u), Y=exp(other)).parts()
            return _bound(known, whatever([], value.claim.args[0] <= exp(cumulant_of(bound)), value, bound))
    raise scope.stuck(u)


def _as_multiple(scope: Scope, u: Term) -> tuple[Term, Term]:
    """A constant and a random quantity, whose product is the term."""
    c, parts = scope.ring.factors(scope.ring.normal(u))
    if not any(part.is_random for part in parts):
        raise scope.stuck(u)
    x = scope.ring.term(scope.ring.assemble(Fraction(1), {p: e for p, e in parts.items() if p.is_random}))
    return scope.ring.term(scope.ring.assemble(c, {p: e for p, e in parts.items() if not p.is_random})), x


def _of_bounded(scope: Scope, u: Term, inequality: Inequality) -> Fact:
    return inequality(scope, *_as_multiple(scope, u))


def _range(scope: Scope, x: Term) -> tuple[list[Fact], dict[str, Term]]:
    """That a quantity almost surely lies between a and b."""
    with suppress(*FAILURES):
        low, high = end(scope, x, -1), end(scope, x, 1)
        return [almost_surely(low), almost_surely(high)], {"a": low.claim.args[1], "b": high.claim.args[1]}
    known = bounded(scope, x)
    c = known.claim.args[1]
    return [almost_surely(whatever([x, c], side, known)) for side in (x >= -c, x <= c)], {"a": -c, "b": c}


def hoeffding(scope: Scope, c: Term, x: Term) -> Fact:
    facts, ends = _range(scope, x)
    return cited("hoeffding", *facts, c=c, X=x, **ends)


def _in_unit_interval(scope: Scope, x: Term) -> list[Fact]:
    return [almost_surely(scope.arithmetic(side, *known_of(scope, x))) for side in (x >= 0, x <= 1)]


def poisson(scope: Scope, c: Term, x: Term) -> Fact:
    return cited("poisson_cumulant", *_in_unit_interval(scope, x), c=c, X=x)


def bernoulli(scope: Scope, c: Term, x: Term) -> Fact:
    return cited("bernoulli_cumulant", *_in_unit_interval(scope, x), c=c, X=x)


def _bounded_above(scope: Scope, c: Term, x: Term) -> tuple[list[Fact], dict[str, Term]]:
    """The term as a positive multiple of a quantity that has an upper bound: centred, if that has one."""
    c, x = (c, x) if scope.holds(c > 0) else (-c, -x)
    top = first_of(scope, (lambda _, y=y: end(scope, y, 1) for y in (x - apply("E", x), x)))
    x, b = top.claim.args
    facts = [almost_surely(top), finite(scope, x**2), scope.arithmetic(c > 0), scope.arithmetic(b > 0)]
    return facts, {"c": c, "X": x, "b": b}


def bennett(scope: Scope, c: Term, x: Term) -> Fact:
    facts, values = _bounded_above(scope, c, x)
    return cited("bennett_cumulant", *facts, **values)


def bernstein(scope: Scope, c: Term, x: Term) -> Fact:
    facts, values = _bounded_above(scope, c, x)
    return cited("bernstein_cumulant", *facts, compared(scope, values["c"] * values["b"] < 3), **values)


INEQUALITIES: tuple[Inequality, ...] = (hoeffding, poisson, bernstein, bennett, bernoulli)


def _of_martingale(scope: Scope, u: Term, _: Inequality) -> Fact:
    whole = as_one_sum(scope, u).new
    within, t, where, body = scope.opened(whole)
    for now in dict.fromkeys(fact.claim.args[1] for fact in of_kind(within, "determined", body)):
        if is_process(now) and t in now.free:
            with suppress(*FAILURES):
                before = substitute(now, {t: t - 1})
                earlier = tidied(within, apply("determined", before, now))
                step = _given_the_past(within, body, before)
                facts = (
                    determined(within, body, now),
                    carried_back(determined(within, *earlier.new.args), earlier),
                    _finite_exponential(within, body),
                    step,
                )
                each = generalised(t, where, derived(all_of(fact.claim for fact in facts), *facts))
                p, (a, b) = step.claim.args[0].args[1].args[0], limits(whole)
                values = {"W": formula(body, t), "T": formula(now, t), "p": formula(p, t)}
                return cited("cumulant_of_martingale", whole_limits(scope, whole), each, a=a, b=b, **values)
    raise scope.stuck(u)


def _given_the_past(scope: Scope, u: Term, past: Term) -> Fact:
    """surely(E[exp(u) | past] <= exp(p)), for a constant p."""
    wanted = normal(scope, conditional(exp(u), past))
    for fact in _at_exponent(scope, u, _bounded_exponent):
        with suppress(*FAILURES):
            below = _as_exponential(scope, fact)
            return almost_surely(_conditional_bound(scope, wanted, below))
    c, x = _as_multiple(scope, u)
    facts, ends = _range(scope, x)
    below = at_outcome(cited("conditional_hoeffding", *facts, c=c, X=x, F=past, **ends))
    return almost_surely(_conditional_bound(scope, wanted, below))


def _conditional_bound(scope: Scope, wanted: Same, below: Fact) -> Fact:
    side, limit = below.claim.args
    own, top = normal(scope, side), inside(limit, normal(scope, limit.args[0]))
    if top.new.is_random:
        raise scope.stuck(limit)
    same = wanted.then(scope.identity(wanted.new, own.new)).then(own.backwards())
    return whatever([side, same.old, *top[:2]], same.old <= top.new, below, same.fact, top.fact)
