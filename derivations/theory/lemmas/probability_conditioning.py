"""The laws of conditional expectation."""

from collections.abc import Sequence

from derivations.kernel import Goal, Proof
from derivations.search.drafts import step
from derivations.search.probability import jensen
from derivations.search.probability.extrema import witnessed
from derivations.search.probability.facts import (
    Fact,
    almost_surely,
    assumed,
    at_outcome,
    averaged,
    cited,
    derived,
    for_witness,
    generalised,
    instance,
    recalled,
    unfolded,
    whatever,
)
from derivations.search.probability.integrability import dominated
from derivations.search.probability.measurability import function_of
from derivations.search.probability.rewriting import Same, under_condition
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, call, eq, var
from derivations.terms.binders import body_at, function
from derivations.terms.operators.chance import conditional
from derivations.terms.operators.sets import inhabited
from derivations.theory.lemmas.probability_scripts import (
    A,
    F,
    X,
    Y,
    algebraic,
    both,
    c,
    finite,
    identity,
    known,
    lemma,
    mean,
    size,
    surely,
    x,
)


def given(g: Term) -> Term:
    return conditional(g, F)


def conditioned(
    weights: Sequence[Term],
    parts: Sequence[Fact],
    rest: Term,
    *facts: Fact,
    known: Sequence[Fact] = (),
    on: Term = F,
) -> Fact:
    return jensen.conditioned(weights, parts, rest, on, *facts, known=known)


def _both_ways(
    weights: Sequence[Term], parts: Sequence[Fact], rest: Term, known: Sequence[Fact] = (), on: Term = F
) -> list[Fact]:
    return [
        conditioned(weights, parts, rest, known=known, on=on),
        conditioned([-w for w in weights], parts, -rest, known=known, on=on),
    ]


def sure(claim: Term, *facts: Fact) -> Fact:
    return almost_surely(algebraic(claim, *facts))


@lemma(
    "conditional_sign", "conditional expectation", [surely(ZERO <= X), finite(X)], surely(ZERO <= given(X))
)
def _conditional_sign(sign: Fact, integrable: Fact) -> Fact:
    return sure(ZERO <= given(X), conditioned([ONE], [integrable], ZERO, at_outcome(sign)))


_LINEAR = eq(given(c * X + Y), c * given(X) + given(Y))


@lemma(
    "conditional_linear", "the linearity of conditional expectation", [finite(X), finite(Y)], surely(_LINEAR)
)
def _conditional_linear(first: Fact, second: Fact) -> Fact:
    return sure(
        _LINEAR, *_both_ways([c, ONE, -ONE], [first, second, cited("finite_sum", first, second)], ZERO)
    )


@lemma("conditional_known", "taking out what is known", [known(X), finite(X)], surely(eq(given(X), X)))
def _conditional_known(measurable: Fact, integrable: Fact) -> Fact:
    return sure(eq(given(X), X), *_both_ways([ONE], [integrable], -X, [measurable]))


_TAKEN = eq(given(A * X), A * given(X))


@lemma("taking_out", "taking out what is known", [known(A), finite(X), finite(A * X)], surely(_TAKEN))
def _taking_out(measurable: Fact, *integrable: Fact) -> Fact:
    return sure(_TAKEN, *_both_ways([A, -ONE], integrable, ZERO, [measurable]))


@lemma(
    "conditional_independent",
    "independence",
    [apply("independent", X, F), finite(X)],
    surely(eq(given(X), mean(X))),
)
def _conditional_independent(apart: Fact, integrable: Fact) -> Fact:
    pair, one = apply("vector", ONE, F), dominated(ONE, ONE, {}, [])
    apart = cited(
        "independent_functions", apart, cited("itself", F=X), function_of(pair, F, []), Y=F, U=X, V=pair
    )
    product = at_outcome(cited("conditional_product", apart, integrable, one, Y=ONE))
    same = under_condition(given(X * 1), identity(X * 1, X), Same(F, F))
    return sure(eq(given(X), mean(X)), product, same.fact, *_both_ways([ONE], [one], -ONE))


_JENSEN = given(X) ** 2 <= given(X**2)


@lemma(
    "conditional_square",
    "Jensen's inequality",
    [finite(X**2)],
    all_of((finite(given(X) ** 2), surely(_JENSEN))),
)
def _conditional_square(square: Fact) -> Fact:
    parts = [square, dominated(X, ONE, {square: ONE}, [])]
    below = algebraic(_JENSEN, conditioned([ONE, -2 * given(X)], parts, given(X) ** 2))
    larger = cited("total_expectation", square, X=X**2, Y=F).parts()[0]
    return both(dominated(given(X) ** 2, ZERO, {larger: ONE}, [], below), almost_surely(below))


@lemma("bounded_conditional", "conditional expectation", [surely(size(X) <= c)], surely(size(given(X)) <= c))
def _bounded_conditional(bound: Fact) -> Fact:
    here = at_outcome(bound)
    parts = [dominated(X, c, {}, [], here)]
    return sure(size(given(X)) <= c, *(conditioned([side], parts, c, here) for side in (ONE, -ONE)))


_SCHWARZ = given(X * Y) ** 2 <= given(X**2) * given(Y**2)


@lemma(
    "conditional_cauchy_schwarz",
    "the Cauchy-Schwarz inequality",
    [finite(X**2), finite(Y**2)],
    surely(_SCHWARZ),
)
def _conditional_cauchy_schwarz(first: Fact, second: Fact) -> Fact:
    parts = [first, second, dominated(X * Y, ZERO, {first: ONE, second: ONE}, [])]
    xx, yy, xy = (given(part.claim.args[0]) for part in parts)
    squares = []
    for s, t in ((xy, -xx), (yy, -xy), (ONE, ONE), (ONE, -ONE), (ONE, ZERO), (ZERO, ONE)):
        root, weights = apply("add", s * X, t * Y), [s * s, t * t, 2 * s * t]
        expanded = apply(
            "add",
            *(apply("mul", w, part.claim.args[0]) for w, part in zip(weights, parts, strict=True)),
            ZERO,
        )
        sign = whatever([root, expanded], expanded >= 0, identity(expanded, root**2).fact)
        squares.append(conditioned(weights, parts, ZERO, sign))
    return almost_surely(whatever([xx, yy, xy], _SCHWARZ, *squares))


_CONVEX = call("f", given(X)) <= given(call("f", X))


@lemma(
    "conditional_jensen",
    "Jensen's inequality",
    [apply("convex", function(x, call("f", x))), finite(call("f", X)), finite(X)],
    surely(_CONVEX),
)
def _conditional_jensen(convex: Fact, *parts: Fact) -> Fact:
    line, s = cited("means.supporting_line", unfolded(convex, "convex"), a=given(X)), var("s")
    slopes = apply("setof", line.claim.args[0], line.claim.args[2], line.claim.args[0])
    member = apply("member", s, slopes)
    inside = derived(member, assumed(body_at(line.claim, s)), by=_unfolding)
    some = for_witness(line, s, witnessed(inhabited(slopes), s, inside))
    chosen = unfolded(cited("counting.choice", some, A=slopes), "member")
    slope = apply("choice", slopes)
    rest = slope * given(X) - call("f", given(X))
    return sure(_CONVEX, conditioned([ONE, -slope], parts, rest, instance(chosen, X)))


def _unfolding(goal: Goal) -> Proof:
    return step(goal, "unfold", "member", (goal.claim,), by=recalled)


_WHOLE, _HELD = call("g", X, Y), call("g", x, Y)
_FROZEN = eq(conditional(_WHOLE, X), call("h", X))


@lemma(
    "holding_fixed",
    "Fubini's theorem",
    [apply("independent", X, Y), finite(_WHOLE), apply("forall", x, TRUE, eq(mean(_HELD), call("h", x)))],
    surely(_FROZEN),
)
def _holding_fixed(apart: Fact, integrable: Fact, means: Fact) -> Fact:
    value = instance(means, x)
    above = generalised(x, finite(_HELD), derived(mean(_HELD) <= call("h", x), value))
    opposite, there = dominated(-_WHOLE, ZERO, {integrable: ONE}, []), assumed(finite(-_HELD))
    turned = averaged(
        lambda s, t: eq(s, -t),
        [mean(-_HELD), mean(_HELD)],
        derived(eq(-_HELD, -_HELD)),
        there,
        dominated(_HELD, ZERO, {there: ONE}, []),
    )
    below = generalised(x, there.claim, derived(mean(-_HELD) <= -call("h", x), value, turned))
    negated = cited(
        "freezing", apart, opposite, below, g=lambda s, t: -call("g", s, t), h=lambda s: -call("h", s)
    )
    bounds = map(at_outcome, (cited("freezing", apart, integrable, above), negated))
    return sure(_FROZEN, *bounds, *_both_ways([ONE, ONE], [integrable, opposite], ZERO, on=X))
