"""The means of monomials under the named laws."""

from collections.abc import Iterator

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, step
from derivations.search.lemmas import formula
from derivations.search.probability.copies import known_of
from derivations.search.probability.facts import (
    Fact,
    almost_surely,
    assumed,
    at_outcome,
    averaged,
    cited,
    derived,
    generalised,
    instance,
    recalled,
    unfolded,
    whatever,
)
from derivations.search.probability.hypotheses import of_kind
from derivations.search.probability.monomials import as_power, coefficients, factors, is_random, monomial
from derivations.search.probability.normal_form import normal
from derivations.search.probability.rewriting import Same, equation, inside
from derivations.search.probability.scope import Scope
from derivations.search.structures.atoms import by_algebra, exposed
from derivations.terms import ONE, TRUE, Term, all_of, apply, eq, exp, integrand, substitute, total
from derivations.terms.binders import function, range_at
from derivations.terms.definitions import unfold


def laws(scope: Scope, op: str, term: Term) -> Iterator[Fact]:
    """The hypotheses that give a law to the one random quantity in a term."""
    for fact in of_kind(scope, op, term):
        if not substitute(term, {fact.claim.args[0]: ONE}).is_random:
            yield fact


def _exponent(term: Term) -> Term | None:
    parts = factors(term)
    return total(part.args[0] for part in parts) if all(part.op == "exp" for part in parts) else None


def gaussian_moment(scope: Scope, term: Term) -> tuple[Same, Fact]:
    """Another way to write a monomial, and the fact that it is finite and has a certain mean."""
    for law in laws(scope, "gaussian", term):
        x, m, v = law.claim.args
        (base, k), exponent, values = as_power(term), _exponent(term), {"X": x, "m": m, "v": v}
        if base is x and k > 2:
            fact = cited("gaussian_powers", law, k=k, **values)
        elif base is x:
            fact = cited("gaussian", law, **values)
            fact = fact.stated(fact.claim.args[k])
        elif exponent is None:
            continue
        elif list(parts := coefficients(scope.ring, exponent, is_random)) == [x]:
            fact = instance(unfolded(law, "gaussian"), parts[x])
        elif x**2 in parts:
            fact = cited(
                "gaussian_square", law, scope.arithmetic(2 * parts[x**2] * v < 1), s=parts[x**2], **values
            )
        else:
            continue
        return scope.identity(term, fact.claim.args[0].args[0]), fact
    raise scope.stuck(term)


def gaussian_mean(scope: Scope, term: Term) -> Same:
    same, fact = gaussian_moment(scope, term)
    return inside(apply("E", term), same).then(equation(fact))


def gaussian_about_centre(scope: Scope, term: Term) -> Same:
    """The mean distance from the centre, and the chance of either side of it."""
    for law in laws(scope, "gaussian", term) if term.op in ("abs", "ind") else ():
        x, m, v = law.claim.args
        if term.op == "abs":
            known = [cited("gaussian_modulus", law, X=x, m=m, v=v)]
        else:
            known = cited("gaussian_median", law, scope.arithmetic(v > 0), X=x, m=m, v=v).parts()
            known = [derived(eq(half.claim.args[0].args[1], ONE / 2), half) for half in known]
        for fact in known:
            moment = fact.claim.args[0]
            if (same := normal(scope, integrand(moment))).new is term:
                return (
                    inside(apply("E", term), same.backwards())
                    .then(as_mean(moment).backwards())
                    .then(equation(fact))
                )
    raise scope.stuck(term)


def as_mean(moment: Term) -> Same:
    """A probability as the mean of an indicator."""
    if moment.op == "E":
        return Same(moment, moment)
    flag = integrand(moment)
    return equation(
        averaged(eq, [moment, apply("E", flag)], whatever([], eq(flag, flag)), finite_indicator(flag))
    )


def finite_indicator(flag: Term) -> Fact:
    below = almost_surely(whatever([], apply("abs", flag) <= ONE))
    return derived(
        apply("finite", flag), below, by=lambda goal: step(goal, "dominated", ONE, (), (), by=recalled)
    )


def uniform_mean(scope: Scope, term: Term, finite: Fact) -> Same:
    """Of a power or an exponential, by its primitive."""
    for law in laws(scope, "uniform", term):
        x, a, b = law.claim.args
        (base, k), exponent, t = as_power(term), _exponent(term), scope.fresh
        body, rates = (
            substitute(term, {x: t}),
            coefficients(scope.ring, ONE if exponent is None else exponent, is_random),
        )
        if base is x:
            primitive = t ** (k + 1) / (k + 1)
        elif list(rates) == [x]:
            primitive = exp(rates[x] * t) / rates[x]
        else:
            continue
        slopes = generalised(t, TRUE, _slope(scope, t, primitive, body))
        values = {"f": formula(body, t), "g": formula(primitive, t)}
        return equation(cited("uniform_mean", law, finite, slopes, X=x, a=a, b=b, **values))
    raise scope.stuck(term)


def _slope(scope: Scope, t: Term, primitive: Term, slope: Term) -> Fact:
    curve = function(t, primitive)

    def tactic(goal: Goal) -> Proof:
        draft = Draft(goal).then("differentiate", curve, t, ONE, by=by_algebra)
        return draft.by(lambda left: step(left, "split", by=by_algebra))

    claim = all_of((apply("differentiable_at", curve, t), eq(apply("derivative", curve, t), slope)))
    return derived(claim, *map(assumed, scope.numeric), by=tactic)


def uniform_chance(scope: Scope, term: Term) -> Same:
    """Of a part of the interval that ends within it."""
    for law in laws(scope, "uniform", term) if all(f.op == "ind" for f in factors(term)) else ():
        x, a, b = law.claim.args
        tests = [flag.args[0] for flag in factors(term)]
        low = next((t.args[0] for t in tests if t.op == "le" and t.args[1] is x), a)
        high = next((t.args[1] for t in tests if t.op == "le" and t.args[0] is x), b)
        law_order, rule = unfolded(law, "uniform").parts()
        widths = scope.arithmetic(low <= high, law_order)
        shares = [
            instance(rule, t, scope.arithmetic(range_at(rule.claim, t), law_order)) for t in (high, low)
        ]
        within = map(at_outcome, cited("uniform", law, X=x, a=a, b=b, s=low).parts())
        moments = [apply("E", term), *(share.claim.args[0] for share in shares)]
        flags = list(map(integrand, moments))
        each = derived(eq(flags[0], flags[1] - flags[2]), widths, *within)
        whole = averaged(lambda p, q, r: eq(p, q - r), moments, each, *map(finite_indicator, flags))
        return equation(
            whatever([], eq(moments[0], shares[0].claim.args[1] - shares[1].claim.args[1]), whole, *shares)
        )
    raise scope.stuck(term)


def uniform_image(scope: Scope, claim: Term) -> Fact:
    """That an increasing affine function of a uniform variable is uniform."""
    g, c, d = claim.args
    for law in laws(scope, "uniform", g):
        _, a, b = law.claim.args
        law_order, rule = unfolded(law, "uniform").parts()
        order, every = unfold(claim, ["uniform"]).args
        wide = scope.arithmetic(order, law_order)
        within, t, where, body = scope.opened(every)
        s = a + (t - c) * (b - a) / (d - c)
        share = instance(rule, s, within.arithmetic(range_at(rule.claim, s), law_order, wide))
        moments = [body.args[0], share.claim.args[0]]
        flags = list(map(integrand, moments))
        same = averaged(eq, moments, derived(eq(*flags), law_order, wide), *map(finite_indicator, flags))
        each = generalised(t, where, derived(body, same, share, law_order, wide)).stated(every)
        return derived(
            claim, wide, each, by=lambda goal: step(goal, "unfold", "uniform", (claim,), by=recalled)
        )
    raise scope.stuck(claim)


def two_valued(scope: Scope, term: Term) -> Same:
    """A monomial as a linear function of a quantity in it that has two values."""
    for fact in known_of(scope, term):
        match fact.claim:
            case Term("or", (Term("eq", (x, Term("num") as a)), Term("eq", (y, Term("num") as b)))) if x is y:
                if x in exposed(monomial(factor for factor in factors(term) if factor is not x)):
                    return equation(cited("two_values", fact, x=x, a=a, b=b, f=formula(term, x)))
    raise scope.stuck(term)
