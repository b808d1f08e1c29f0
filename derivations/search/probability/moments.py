"""Moments in normal form: polynomials in the means of monomials that cannot be taken further apart."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from derivations.search.drafts import step
from derivations.search.probability import laws
from derivations.search.probability.bounds import is_conditional
from derivations.search.probability.conditioning import frozen, projections
from derivations.search.probability.copies import copies
from derivations.search.probability.events import as_conjunction, by_complement
from derivations.search.probability.facts import (
    assumed,
    averaged,
    by_cases,
    cited,
    derived,
    recalled,
    supposing,
    whatever,
)
from derivations.search.probability.hypotheses import of_kind
from derivations.search.probability.independence import independent_family, independent_halves
from derivations.search.probability.integrability import as_product, as_sum, finite, term_by_term
from derivations.search.probability.monomials import coefficients, combination, factors, is_random
from derivations.search.probability.normal_form import normal, normalised
from derivations.search.probability.rewriting import Same, equation, inside
from derivations.search.probability.scope import FAILURES, Scope, first_of, remembered
from derivations.search.probability.stated import stated_value
from derivations.search.structures.atoms import atoms, exposed
from derivations.terms import ONE, ZERO, Term, all_of, apply, eq, integrand, ne, substitute, total
from derivations.terms.binding import is_process


def mean(quantity: Term) -> Term:
    return apply("E", quantity)


def moment_form(scope: Scope, term: Term) -> Same:
    g = integrand(term)
    same = normal(scope, g)
    parts = coefficients(scope.ring, same.new, is_random)
    constant = parts.pop(ONE, ZERO)
    if term.op == "E" and constant is ZERO and list(parts.values()) == [ONE]:
        return inside(term, same.then(scope.identity(same.new, *parts))).then(_of_monomial(scope, *parts))

    def relation(whole: Term, *each: Term) -> Term:
        return eq(whole, total((constant, combination(parts.values(), each))))

    with suppress(*FAILURES):
        pointwise = same.then(scope.identity(same.new, relation(g, *parts).args[1])).fact
        known = [finite(scope, quantity) for quantity in (g, *parts)]
        return normalised(scope, equation(averaged(relation, [term, *map(mean, parts)], pointwise, *known)))
    whole = inside(term, same) if term.op == "E" else Same(term, term)
    return whole.then(scope.named(whole.new))


@remembered
def _of_monomial(scope: Scope, g: Term) -> Same:
    with suppress(*FAILURES):
        return normalised(scope, first_of(scope, _METHODS, g))
    same = _as_it_is(scope, g)
    with suppress(*FAILURES):
        return normalised(scope, same.then(stated_value(scope, same.new)))
    for i, j in _indices_that_may_meet(scope, g):
        with suppress(*FAILURES):
            return _by_cases(scope, g, i, j)
    return same


def _as_it_is(scope: Scope, g: Term) -> Same:
    """The mean of a product of indicators is a probability."""
    if any(factor.op != "ind" for factor in factors(g)):
        return scope.named(mean(g))
    chance = apply("P", all_of(factor.args[0] for factor in factors(g)))
    joined = Same(g, g) if g.op == "ind" else equation(whatever([], eq(g, integrand(chance))))
    return inside(mean(g), joined).then(laws.as_mean(chance).backwards()).then(scope.named(chance))


def _over_sum(scope: Scope, g: Term) -> Same:
    same = as_sum(scope, g)
    return inside(mean(g), same).then(equation(term_by_term(scope, "sum", same.new)))


def _over_product(scope: Scope, g: Term) -> Same:
    same = normalised(scope, as_conjunction(scope, g)) if g.op == "ind" else as_product(scope, g)
    if same.new.op != "prod":
        return inside(mean(g), same)
    law = term_by_term(scope, "family_product", same.new, independent_family(scope, same.new))
    return inside(mean(g), same).then(equation(law))


def _by_complement(scope: Scope, g: Term) -> Same:
    if g.op != "ind":
        raise scope.stuck(g)
    same = normalised(scope, by_complement(scope, g))
    for whole in atoms(["prod"], same.new):
        independent_family(scope, whole)  # or else the product is no simpler
    return inside(mean(g), same)


def _by_independence(scope: Scope, g: Term) -> Same:
    for apart in independent_halves(scope, g):
        x, y = apart.claim.args
        law = equation(cited("product", apart, finite(scope, x), finite(scope, y), X=x, Y=y))
        return inside(mean(g), scope.identity(g, law.old.args[0])).then(law)
    raise scope.stuck(g)


def _of_two_values(scope: Scope, g: Term) -> Same:
    return inside(mean(g), laws.two_valued(scope, g))


def _uniform(scope: Scope, g: Term) -> Same:
    if next(laws.laws(scope, "uniform", g), None) is None:
        raise scope.stuck(g)
    return laws.uniform_mean(scope, g, finite(scope, g))


def total_expectation(scope: Scope, g: Term, given: Term) -> Same:
    return equation(cited("total_expectation", finite(scope, g), X=g, Y=given))


def _of_conditional(scope: Scope, g: Term) -> Same:
    if not is_conditional(g):
        raise scope.stuck(g)
    return total_expectation(scope, *g.args[0].args)


def _by_conditioning(scope: Scope, g: Term) -> Same:
    for same in (*projections(scope, g), *_frozen(scope, g)):
        if same.evidence is not None:
            return (
                total_expectation(scope, g, same.old.args[1]).backwards().then(inside(mean(same.old), same))
            )
    raise scope.stuck(g)


def _frozen(scope: Scope, g: Term) -> Iterator[Same]:
    for given in dict.fromkeys(x for fact in of_kind(scope, "independent", g) for x in fact.claim.args):
        with suppress(*FAILURES):
            yield frozen(scope, g, given)


def _of_copy(scope: Scope, g: Term) -> Same:
    for copy in copies(scope, g):
        if copy.new.order < copy.old.order:
            with suppress(*FAILURES):
                law = copy.of(scope, g)
                other = law.claim.args[1]
                return equation(cited("same_mean", law, finite(scope, other), X=g, Y=other))
    raise scope.stuck(g)


_METHODS = (
    _over_sum,
    _by_independence,
    _over_product,
    _by_complement,
    _of_two_values,
    laws.gaussian_mean,
    laws.gaussian_about_centre,
    laws.uniform_chance,
    _uniform,
    _of_conditional,
    _by_conditioning,
    _of_copy,
)


def _indices_that_may_meet(scope: Scope, g: Term) -> Iterator[tuple[Term, Term]]:
    """Pairs of indices in one place of the monomial's random parts. The first of each is a variable."""
    places: dict[tuple[bool, int], set[Term]] = {}
    for part in exposed(g):
        if part.is_random and (is_process(part) or part.op in ("entry", "at")):
            for k, index in enumerate(part.args):
                if not index.is_random:
                    places.setdefault((part.op == "at", 0 if part.op == "entry" else k), set()).add(index)
    for place in sorted(places):
        for pair in combinations(sorted(places[place], key=lambda index: index.order, reverse=True), 2):
            i, j = pair if pair[0].op == "var" else pair[::-1]
            if i.op == "var" and i not in j.free and not scope.holds(ne(i, j)):
                yield i, j


def _apart(scope: Scope, g: Term, i: Term, j: Term) -> Same:
    """The mean where two indices differ, if that tells anything."""
    plain = _as_it_is(scope, g).new
    if (same := normal(scope.assuming(ne(i, j)), mean(g))).new is not plain:
        return same
    below, above = (normal(scope.assuming(test), mean(g)) for test in (i < j, i > j))
    if below.new is plain or below.new is not above.new:
        raise scope.stuck(g)
    later = derived(i > j, assumed(i >= j), assumed(ne(i, j)))
    return equation(by_cases(i < j, below.fact, supposing(later, above.fact)))


def _by_cases(scope: Scope, g: Term, i: Term, j: Term) -> Same:
    """The mean where two indices differ, with an indicator for what changes where they are equal."""
    apart, test, one = _apart(scope, g, i, j), eq(i, j), substitute(mean(g), {i: j})
    moved = derived(eq(mean(g), one), assumed(test), by=lambda goal: step(goal, "rewrite", i, j, by=recalled))
    equal = normalised(scope, equation(moved))
    flag = apply("ind", eq(*sorted((i, j), key=lambda index: index.order)))
    claim = eq(mean(g), apply("add", apart.new, flag * apply("add", equal.new, -apart.new)))
    cases = (
        whatever([apart.new, equal.new], claim, same.fact, assumed(case))
        for same, case in ((equal, test), (apart, ne(i, j)))
    )
    whole = equation(by_cases(test, *cases))
    return whole.then(scope.simplified(whole.new))
