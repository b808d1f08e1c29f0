"""Conditional expectations in normal form: by linearity, taking out what is known, and towers."""

from collections.abc import Iterator
from contextlib import suppress

from derivations.search.lemmas import formula
from derivations.search.probability.bounds import is_conditional
from derivations.search.probability.facts import Fact, at_outcome, cited, generalised
from derivations.search.probability.hypotheses import instances, of_kind
from derivations.search.probability.independence import independent
from derivations.search.probability.integrability import as_sum, finite, term_by_term
from derivations.search.probability.measurability import as_function, determined, is_determined
from derivations.search.probability.monomials import (
    coefficients,
    combination,
    factors,
    halves,
    is_random,
    monomial,
)
from derivations.search.probability.normal_form import normal, normalised, tidied
from derivations.search.probability.rewriting import Same, by_definition, equation, under_condition
from derivations.search.probability.scope import FAILURES, Scope, first_of
from derivations.search.probability.stated import stated_value
from derivations.search.structures.atoms import operators
from derivations.terms import ONE, TRUE, Term, apply, substitute
from derivations.terms.operators.chance import conditional


def _sure(fact: Fact) -> Same:
    return equation(at_outcome(fact))


def _with_integrand(same: Same, given: Term) -> Same:
    return under_condition(conditional(same.old, given), same, Same(given, given))


def conditional_form(scope: Scope, term: Term) -> Same:
    if not is_conditional(term):
        meaning = by_definition(term, "value")
        return meaning if meaning.evidence is None else normalised(scope, meaning)
    g, given = term.args[0].args
    same = under_condition(term, normal(scope, g), tidied(scope, given))
    g, given = same.new.args[0].args
    parts = coefficients(scope.ring, g, is_random)
    with suppress(*FAILURES):
        if g.is_random and list(parts.values()) != [ONE]:
            return normalised(scope, same.then(_by_linearity(scope, g, given, parts)))
        if g.is_random:
            same = same.then(_with_integrand(scope.identity(g, *parts), given))
        return normalised(scope, same.then(first_of(scope, _METHODS, same.new.args[0].args[0], given)))
    return same.then(scope.named(same.new))


def _by_linearity(scope: Scope, g: Term, given: Term, parts: dict[Term, Term]) -> Same:
    last, c = parts.popitem()
    rest = combination(parts.values(), parts)
    law = _sure(
        cited("conditional_linear", finite(scope, last), finite(scope, rest), c=c, X=last, Y=rest, F=given)
    )
    return _with_integrand(scope.identity(g, law.old.args[0].args[0]), given).then(law)


def _known(scope: Scope, g: Term, given: Term) -> Same:
    return _sure(cited("conditional_known", determined(scope, g, given), finite(scope, g), X=g, F=given))


def known_and_not(scope: Scope, g: Term, given: Term) -> tuple[Term, Term]:
    """The factors of a monomial that are determined by what is given, and the others."""
    known = [factor for factor in factors(g) if is_determined(scope, factor, given)]
    return monomial(known), monomial(factor for factor in factors(g) if factor not in known)


def _taken_out(scope: Scope, g: Term, given: Term) -> Same:
    known, rest = known_and_not(scope, g, given)
    if ONE in (known, rest):
        raise scope.stuck(g)
    whole = apply("mul", known, rest)
    facts = (determined(scope, known, given), finite(scope, rest), finite(scope, whole))
    return _with_integrand(scope.identity(g, whole), given).then(
        _sure(cited("taking_out", *facts, A=known, X=rest, F=given))
    )


def _over_sum(scope: Scope, g: Term, given: Term) -> Same:
    same = as_sum(scope, g)
    return _with_integrand(same, given).then(_sure(term_by_term(scope, "conditional_sum", same.new, F=given)))


def _stated(scope: Scope, g: Term, given: Term) -> Same:
    return stated_value(scope, conditional(g, given))


def _unaffected(scope: Scope, g: Term, given: Term) -> Same:
    return _sure(
        cited("conditional_independent", independent(scope, g, given), finite(scope, g), X=g, F=given)
    )


def _with_independent_factor(scope: Scope, g: Term, given: Term) -> Same:
    for pair in halves(factors(g)):
        for x, y in (map(monomial, pair), map(monomial, reversed(pair))):
            with suppress(*FAILURES):
                facts = (independent(scope, x, apply("vector", y, given)), finite(scope, x), finite(scope, y))
                law = _sure(cited("conditional_product", *facts, X=x, Y=y, F=given))
                return _with_integrand(scope.identity(g, apply("mul", x, y)), given).then(law)
    raise scope.stuck(g)


def _tower(scope: Scope, x: Term, given: Term, finer: Term) -> Same:
    return _sure(cited("tower", finite(scope, x), determined(scope, given, finer), X=x, F=given, G=finer))


def _nested(scope: Scope, g: Term, given: Term) -> Same:
    if not is_conditional(g):
        raise scope.stuck(g)
    return _tower(scope, g.args[0].args[0], given, g.args[1])


def _through_finer(scope: Scope, g: Term, given: Term) -> Same:
    for same in projections(scope, g, given):
        with suppress(*FAILURES):
            return _tower(scope, g, given, same.old.args[1]).backwards().then(_with_integrand(same, given))
    raise scope.stuck(g)


def projections(scope: Scope, g: Term, other_than: Term | None = None) -> Iterator[Same]:
    """The conditional expectations of a monomial that are simpler than it: stated, or with a known factor."""
    hypotheses = instances(scope, lambda body: "regression" in operators(body), g)
    visible = frozenset().union(*(f.free for f in (scope.setting.goal.claim, *scope.setting.goal.hypotheses)))
    parts = [part for fact in hypotheses for part in fact.claim.walk()]
    parts += [p for p in scope.setting.parts if all(v in visible or v.op == "rvar" for v in p.free)]
    for given in dict.fromkeys(tidied(scope, part.args[1]).new for part in parts if is_conditional(part)):
        with suppress(*FAILURES):
            known, rest = known_and_not(scope, g, given)
            if given is other_than or rest is ONE:
                continue
            if known is ONE:
                stated_value(scope, conditional(rest, given))
            yield normal(scope, conditional(g, given))


def frozen(scope: Scope, g: Term, given: Term) -> Same:
    """Average over an independent quantity with the given one held at a value, where that has a formula."""
    for stated in of_kind(scope, "independent", g):
        if given in stated.claim.args and len(stated.claim.args) == 2:
            other = stated.claim.args[stated.claim.args[0] is given]
            body, (held, free) = as_function(g, [given, other])
            if body.is_random or not {held, free} <= body.free:
                continue
            x, at_value = scope.fresh, substitute(body, {held: scope.fresh, free: other})
            mean = normal(scope.with_fresh(TRUE), apply("E", at_value))
            facts = (independent(scope, given, other), finite(scope, g), generalised(x, TRUE, mean.fact))
            values = {"g": formula(body, held, free), "h": formula(mean.new, x)}
            return _sure(cited("holding_fixed", *facts, X=given, Y=other, **values))
    raise scope.stuck(g)


_METHODS = (
    _known,
    _taken_out,
    _over_sum,
    _unaffected,
    _stated,
    _nested,
    _with_independent_factor,
    _through_finer,
    frozen,
)
