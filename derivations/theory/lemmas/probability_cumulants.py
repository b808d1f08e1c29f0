"""Bounds on generating functions, and the tails and maxima that they bound."""

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, step
from derivations.search.lemmas import formula
from derivations.search.probability.facts import (
    Fact,
    almost_surely,
    assumed,
    at_outcome,
    averaged,
    by_cases,
    cited,
    derived,
    generalised,
    instance,
    whatever,
)
from derivations.search.probability.integrability import dominated, finite_as
from derivations.search.probability.laws import finite_indicator
from derivations.search.probability.measurability import function_of
from derivations.search.probability.rewriting import Same, carried, equation, inside
from derivations.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    apply,
    call,
    eq,
    exp,
    index_range,
    log,
    over,
    var,
)
from derivations.terms.build import process
from derivations.terms.operators.chance import conditional
from derivations.theory.lemmas.probability_conditioning import conditioned, given
from derivations.theory.lemmas.probability_scripts import (
    WHOLE,
    F,
    T,
    W,
    X,
    Y,
    a,
    algebraic,
    b,
    both,
    by_induction,
    c,
    d,
    emptied,
    finite,
    has_cumulant,
    i,
    identity,
    k,
    known,
    lemma,
    m,
    mean,
    of_moments,
    of_numbers,
    p,
    peeled,
    q,
    size,
    surely,
    tabled,
    v,
    x,
)

_GROWTH, _CHERNOFF = "the growth of the exponential", "Chernoff's method"
rate = var("l")


@lemma("below_exponential", _GROWTH, [log(x) <= p], x <= exp(p))
def _below_exponential(bound: Fact) -> Fact:
    positive = algebraic(x <= exp(p), bound, assumed(x > 0), tabled("exp_order", log(x), p))
    return by_cases(x > 0, positive, derived(x <= exp(p), assumed(x <= 0)))


@lemma("exponential_below", _GROWTH, [x <= exp(p), d > 0, p <= log(d)], x <= d)
def _exponential_below(*facts: Fact) -> Fact:
    return algebraic(x <= d, *facts, tabled("exp_order", p, log(d)))


@lemma("logarithm_below", _GROWTH, [x <= exp(p), x > 0], log(x) <= p)
def _logarithm_below(*facts: Fact) -> Fact:
    return algebraic(log(x) <= p, *facts, tabled("exp_order", log(x), p))


def _rising(low: Term, high: Term, *facts: Fact) -> Fact:
    return whatever([low, high], exp(low) <= exp(high), tabled("exp_order", low, high), *facts)


def _mean_below(g: Term, others: dict[Fact, Term], constant: Term, pointwise: Fact) -> tuple[Fact, Fact]:
    """An exponential that is at most a combination of finite quantities: it is finite, and its mean is so."""
    quantities, weights = [fact.claim.args[0] for fact in others], list(others.values())

    def relation(own: Term, *rest: Term) -> Term:
        return own <= apply(
            "add", constant, *(apply("mul", w, z) for w, z in zip(weights, rest, strict=True))
        )

    below = algebraic(relation(g, *quantities), pointwise)
    hidden = [constant, *weights, *quantities, g]
    integrable = dominated(
        g, size(constant), {fact: size(w) for fact, w in others.items()}, hidden, below, derived(g > 0)
    )
    return integrable, averaged(relation, [mean(g), *map(mean, quantities)], below, integrable, *others)


@lemma(
    "shifted_cumulant",
    "the law of exponents",
    [has_cumulant(X, p), surely(eq(Y, X + c)), p + c <= q],
    has_cumulant(Y, q),
)
def _shifted_cumulant(bound: Fact, line: Fact, below: Fact) -> Fact:
    same = inside(exp(Y), equation(at_outcome(line)))
    integrable, average = _mean_below(exp(Y), {bound.parts()[0]: exp(c)}, ZERO, same.fact)
    return both(integrable, algebraic(mean(exp(Y)) <= exp(q), average, bound, _rising(p + c, q, below)))


def _sign(g: Term, integrable: Fact) -> Fact:
    return averaged(lambda z: z > 0, [mean(g)], derived(g > 0), integrable)


@lemma(
    "cumulant_of_independent_pair",
    "independence",
    [apply("independent", X, Y), has_cumulant(X, p), has_cumulant(Y, q)],
    has_cumulant(X + Y, p + q),
)
def _of_independent_pair(apart: Fact, first: Fact, second: Fact) -> Fact:
    apart = cited(
        "independent_functions", apart, *(function_of(exp(z), z, []) for z in (X, Y)), U=exp(X), V=exp(Y)
    )
    integrable, value = cited("product", apart, first, second, X=exp(X), Y=exp(Y)).parts()
    same = identity(exp(X + Y), exp(X) * exp(Y))
    facts = (inside(mean(same.old), same).fact, value, first, second, _sign(exp(X), first))
    return both(finite_as(same, integrable), algebraic(mean(same.old) <= exp(p + q), *facts))


def _sum(body: Term, last: Term = b) -> Term:
    return over("sum", i, a, last, body)


_RANGE, _EACH = index_range(i, a, b), call("p", i)


@lemma(
    "cumulant_of_independent_sum",
    "independence",
    [
        apply("independent_family", over("lambda", i, a, b, W)),
        WHOLE,
        over("forall", i, a, b, has_cumulant(W, _EACH)),
    ],
    has_cumulant(_sum(W), _sum(_EACH)),
)
def _of_independent_sum(family: Fact, whole: Fact, bounds: Fact) -> Fact:
    here, ranges = instance(bounds, i, assumed(_RANGE)), formula(_RANGE, i)
    each = generalised(i, _RANGE, both(assumed(_RANGE), function_of(exp(W), W, [])))
    family = cited("family_functions", family, each, R=ranges, S=ranges, T=formula(exp(W), i))
    finites = generalised(i, _RANGE, here.parts()[0])
    integrable, value = cited("family_product", family, finites, R=ranges, W=formula(exp(W), i)).parts()
    left, right = (equation(cited("product_of_exponentials", whole, f=formula(z, i))) for z in (W, _EACH))
    factors = derived(all_of((mean(exp(W)) >= 0, here.claim.args[1])), here, _sign(exp(W), here))
    order = cited(
        "product_below",
        whole,
        generalised(i, _RANGE, factors),
        f=formula(mean(exp(W)), i),
        g=formula(exp(_EACH), i),
    )
    below = derived(mean(left.new) <= right.new, inside(mean(left.old), left).fact, value, order, right.fact)
    return both(finite_as(left, integrable), below)


@lemma(
    "cumulant_of_modulus",
    "taking both signs",
    [has_cumulant(c * X, p), has_cumulant(-(c * X), p)],
    has_cumulant(c * size(X), log(2) + p),
)
def _of_modulus(up: Fact, down: Fact) -> Fact:
    g = exp(c * size(X))
    sides = (algebraic(g <= exp(c * X) + exp(-(c * X)), assumed(case)) for case in (X >= 0, X < 0))
    integrable, average = _mean_below(
        g, {up.parts()[0]: ONE, down.parts()[0]: ONE}, ZERO, by_cases(X >= 0, *sides)
    )
    return both(integrable, algebraic(mean(g) <= exp(log(2) + p), average, up, down))


@lemma(
    "cumulant_given_the_past",
    "the tower property",
    [has_cumulant(X, p), known(X), finite(exp(Y)), surely(given(exp(Y)) <= exp(q))],
    has_cumulant(X + Y, p + q),
)
def _given_the_past(bound: Fact, measurable: Fact, integrable: Fact, step: Fact) -> Fact:
    old, new, here = exp(X), exp(Y), at_outcome(step)
    measurable, sign = function_of(old, F, [measurable]), conditioned([ONE], [integrable], ZERO)
    outer = dominated(old * given(new), ZERO, {bound.parts()[0]: exp(q)}, [], here, sign)
    product = cited("tonelli", measurable, almost_surely(derived(new >= 0)), integrable, outer, A=old, X=new)
    taken = at_outcome(cited("taking_out", measurable, integrable, product, A=old, X=new))
    inner, tower = cited("total_expectation", product, X=old * new, Y=F).parts()
    pointwise = derived(given(old * new) <= exp(q) * old, taken, here)
    average = averaged(
        lambda s, t: s <= exp(q) * t, [mean(given(old * new)), mean(old)], pointwise, inner, bound
    )
    same = identity(exp(X + Y), old * new)
    facts = (inside(mean(same.old), same).fact, tower, average, bound)
    return both(finite_as(same, product), algebraic(mean(same.old) <= exp(p + q), *facts))


_PAST = process("T", i - 1)
_DIFFERENCE = (known(W, T), known(_PAST, T), finite(exp(W)), surely(conditional(exp(W), _PAST) <= exp(_EACH)))


@lemma(
    "cumulant_of_martingale",
    "conditioning on each step in turn",
    [WHOLE, over("forall", i, a, b, all_of(_DIFFERENCE))],
    has_cumulant(_sum(W), _sum(_EACH)),
)
def _of_martingale(_: Fact, differences: Fact) -> Fact:
    def statement(t: Term) -> Term:
        return all_of((has_cumulant(_sum(W, t), _sum(_EACH, t)), known(_sum(W, t), process("T", t))))

    def moved(bound: Fact, measurable: Fact, total: Same, limit: Same) -> Fact:
        line = almost_surely(derived(eq(total.old, apply("add", total.new, 0)), total.fact))
        bound = cited(
            "shifted_cumulant",
            bound,
            line,
            limit.fact,
            X=total.new,
            Y=total.old,
            c=0,
            p=limit.new,
            q=limit.old,
        )
        return both(bound, carried(measurable, inside(measurable.claim, total.backwards())))

    def empty(t: Term, where: Fact) -> Fact:
        one = dominated(exp(0), exp(0), {}, [])
        bound = both(one, averaged(lambda z: z <= exp(0), [mean(exp(0))], derived(exp(0) <= exp(0)), one))
        return moved(
            bound, function_of(ZERO, process("T", t), []), *(emptied(_sum(z, t), where) for z in (W, _EACH))
        )

    def longer(t: Term, where: Fact, shorter: Fact) -> Fact:
        here, before, now = instance(differences, t, where), process("T", t - 1), process("T", t)
        old, new = _sum(W, t - 1), process("W", t)
        values = {"X": old, "Y": new, "F": before, "p": _sum(_EACH, t - 1), "q": call("p", t)}
        parts = [cited("transitive", shorter, here, X=old, G=before, F=now), here.parts()[0]]
        bound, measurable = (
            cited("cumulant_given_the_past", shorter, here, **values),
            function_of(old + new, now, parts),
        )
        return moved(bound, measurable, *(peeled(_sum(z, t), where) for z in (W, _EACH)))

    return by_induction(statement, empty, longer)


_UNIT = (p >= 0, p <= 1)
_CHORD = 1 + (exp(c) - 1) * p


@lemma("exponential_chord", "the convexity of the exponential", _UNIT, exp(c * p) <= _CHORD)
def _exponential_chord(*facts: Fact) -> Fact:
    tangents = [tabled("exp_tangent", end, c * p) for end in (ZERO, c)]
    return algebraic(exp(c * p) <= _CHORD, *facts, *tangents)


@lemma("hoeffding_chord", "Hoeffding's lemma", _UNIT, _CHORD <= exp(c * p + c**2 / 8))
def _hoeffding_chord(*facts: Fact) -> Fact:
    return of_numbers(_CHORD <= exp(c * p + c**2 / 8), *facts)


_SLOPE = exp(c * a) * (exp(c * (b - a)) - 1) / (b - a)
_START = exp(c * a) - _SLOPE * a


def _hoeffding_bound(centre: Term) -> Term:
    return c * centre + c**2 * (b - a) ** 2 / 8


_BETWEEN = (exp(c * x) <= _START + _SLOPE * x, _START + _SLOPE * x <= exp(_hoeffding_bound(x)))


@lemma("hoeffding_line", "Hoeffding's lemma", [x >= a, x <= b], all_of(_BETWEEN))
def _hoeffding_line(*facts: Fact) -> Fact:
    wide, values, scaled = assumed(a < b), {"p": (x - a) / (b - a), "c": c * (b - a)}, []
    for name, claim in zip(("exponential_chord", "hoeffding_chord"), _BETWEEN, strict=True):
        unit = cited(name, *facts, wide, **values)
        sides = [
            identity(own, exp(c * a) * z, wide).fact
            for own, z in zip(claim.args, unit.claim.args, strict=True)
        ]
        scaled.append(whatever([*claim.args, *unit.claim.args], claim, unit, *sides))

    def narrow(goal: Goal) -> Proof:
        return Draft(goal).then("rewrite", x, a).then("rewrite", b, a).by(lambda left: step(left, "split"))

    return by_cases(a < b, both(*scaled), derived(all_of(_BETWEEN), *facts, assumed(a >= b), by=narrow))


_WITHIN = (surely(X >= a), surely(X <= b))


def _bounded(low: Fact, high: Fact) -> tuple[list[Fact], Fact]:
    here = [at_outcome(low), at_outcome(high)]
    return here, dominated(X, size(here[0].claim.args[1]) + size(here[1].claim.args[1]), {}, [], *here)


def _mean_within(here: list[Fact], integrable: Fact) -> list[Fact]:
    return [averaged(formula(f.claim.rebuild(x, f.claim.args[1]), x), [mean(X)], f, integrable) for f in here]


@lemma("hoeffding", "Hoeffding's lemma", _WITHIN, has_cumulant(c * X, _hoeffding_bound(mean(X))))
def _hoeffding(low: Fact, high: Fact) -> Fact:
    here, bounded = _bounded(low, high)
    chord = cited("hoeffding_line", *here, x=X).parts()[0]
    integrable, average = _mean_below(exp(c * X), {bounded: _SLOPE}, _START, chord)
    top = cited("hoeffding_line", *_mean_within(here, bounded), x=mean(X)).parts()[1]
    return both(integrable, algebraic(mean(exp(c * X)) <= top.claim.args[1], average, top))


_STEP = given(exp(c * X)) <= exp(_hoeffding_bound(given(X)))


@lemma("conditional_hoeffding", "Hoeffding's lemma", _WITHIN, surely(_STEP))
def _conditional_hoeffding(low: Fact, high: Fact) -> Fact:
    here, bounded = _bounded(low, high)
    chord, integrable = (
        cited("hoeffding_line", *here, x=X).parts()[0],
        cited("hoeffding", low, high).parts()[0],
    )
    average = conditioned([_SLOPE, -ONE], [bounded, integrable], _START, chord)
    within = [conditioned([ONE], [bounded], -a, *here), conditioned([-ONE], [bounded], b, *here)]
    return almost_surely(algebraic(_STEP, average, cited("hoeffding_line", *within, x=given(X)).parts()[1]))


_SHARE, _GAIN = (surely(X >= 0), surely(X <= 1)), (exp(c) - 1) * mean(X)


@lemma("bernoulli_cumulant", "the convexity of the exponential", _SHARE, has_cumulant(c * X, log(1 + _GAIN)))
def _bernoulli_cumulant(low: Fact, high: Fact) -> Fact:
    here, bounded = _bounded(low, high)
    integrable, average = _mean_below(
        exp(c * X), {bounded: exp(c) - 1}, ONE, cited("exponential_chord", *here, p=X)
    )
    same = identity(exp(log(1 + _GAIN)), 1 + _GAIN, derived(1 + _GAIN > 0, *_mean_within(here, bounded)))
    return both(integrable, derived(mean(exp(c * X)) <= same.old, average, same.fact))


@lemma("poisson_cumulant", "the convexity of the exponential", _SHARE, has_cumulant(c * X, _GAIN))
def _poisson_cumulant(low: Fact, high: Fact) -> Fact:
    here, bounded = _bounded(low, high)
    integrable, average = _mean_below(
        exp(c * X), {bounded: exp(c) - 1}, ONE, cited("exponential_chord", *here, p=X)
    )
    return both(integrable, derived(mean(exp(c * X)) <= exp(_GAIN), average, _above_line(_GAIN)))


def _above_line(u: Term) -> Fact:
    return whatever([u], 1 + u <= exp(u), tabled("exp_tangent", u, ZERO), algebraic(eq(exp(0), 1)))


_PARABOLA = exp(x) <= 1 + x + x**2 * (exp(b) - 1 - b) / b**2


@lemma("exponential_parabola", "Bennett's lemma", [x <= b, b > 0], _PARABOLA)
def _exponential_parabola(*facts: Fact) -> Fact:
    return of_numbers(_PARABOLA, *facts)


_ABOVE = (surely(X <= b), finite(X**2), c > 0, b > 0)
_BENNETT, _BERNSTEIN = (exp(c * b) - 1 - c * b) / b**2, c**2 / (2 * (1 - c * b / 3))


def _by_variance(weight: Term) -> Term:
    return c * mean(X) + weight * mean(X**2)


@lemma("bennett_cumulant", "Bennett's lemma", _ABOVE, has_cumulant(c * X, _by_variance(_BENNETT)))
def _bennett_cumulant(top: Fact, square: Fact, *signs: Fact) -> Fact:
    parabola = cited("exponential_parabola", at_outcome(top), *signs, x=c * X, b=c * b)
    same = identity(parabola.claim.args[1], 1 + c * X + apply("mul", _BENNETT, X**2), *signs)
    pointwise = whatever(same[:2], exp(c * X) <= same.new, parabola, same.fact)
    parts = {dominated(X, ONE, {square: ONE}, []): c, square: _BENNETT}
    integrable, average = _mean_below(exp(c * X), parts, ONE, pointwise)
    bound = _by_variance(_BENNETT)
    return both(integrable, derived(mean(exp(c * X)) <= exp(bound), average, _above_line(bound)))


@lemma(
    "bernstein_cumulant",
    "Bernstein's lemma",
    [*_ABOVE, c * b < 3],
    has_cumulant(c * X, _by_variance(_BERNSTEIN)),
)
def _bernstein_cumulant(top: Fact, square: Fact, *signs: Fact) -> Fact:
    range_of_x = all_of((x > 0, x < 3))
    series = generalised(
        x, range_of_x, of_numbers(exp(x) - 1 - x <= x**2 / (2 * (1 - x / 3)), assumed(range_of_x))
    )
    weights = algebraic(_BENNETT <= _BERNSTEIN, instance(series, c * b, *signs), *signs)
    sign = averaged(lambda z: z >= 0, [mean(X**2)], derived(X**2 >= 0), square)
    low, high = map(_by_variance, (_BENNETT, _BERNSTEIN))
    products = [apply("mul", w, mean(X**2)) for w in (_BENNETT, _BERNSTEIN)]
    order = algebraic(
        low <= high, whatever([_BENNETT, _BERNSTEIN], products[0] <= products[1], weights, sign)
    )
    integrable, bound = cited("bennett_cumulant", top, square, *signs).parts()
    return both(integrable, derived(mean(exp(c * X)) <= exp(high), bound, _rising(low, high, order)))


_TAIL = apply("P", X >= 0) <= exp(-k)


@lemma("any_chance", "the range of a probability", [k <= 0], _TAIL)
def _any_chance(sign: Fact) -> Fact:
    return derived(_TAIL, sign, _above_line(-k))


@lemma("chernoff", _CHERNOFF, [has_cumulant(c * X, p), c > 0, p <= -k], _TAIL)
def _chernoff(bound: Fact, sign: Fact, enough: Fact) -> Fact:
    flag, g = apply("ind", X >= 0), exp(c * X)
    pointwise = derived(flag <= g, sign, _above_line(c * X))
    markov = averaged(lambda s, t: s <= t, [_TAIL.args[0], mean(g)], pointwise, finite_indicator(flag), bound)
    return derived(_TAIL, markov, bound, _rising(p, -k, enough))


@lemma(
    "sub_gaussian_tail",
    _CHERNOFF,
    [
        apply("forall", rate, rate > 0, has_cumulant(rate * X, m * rate + v * rate**2 / 2)),
        m < 0,
        2 * v * k <= m**2,
        k > 0,
    ],
    _TAIL,
)
def _sub_gaussian_tail(bounds: Fact, *facts: Fact) -> Fact:
    best = -2 * k / m
    positive = algebraic(best > 0, *facts)
    bound = instance(bounds, best, positive)
    exponent = bound.claim.args[1].args[1].args[0]
    return cited("chernoff", bound, positive, algebraic(exponent <= -k, *facts), c=best, p=exponent)


_SPREAD, _LEVEL = apply("Var", X), var("t") - mean(X)


@lemma(
    "cantelli",
    "Cantelli's inequality",
    [finite(X**2), _LEVEL > 0, _SPREAD <= d * (_SPREAD + _LEVEL**2)],
    apply("P", X >= var("t")) <= d,
)
def _cantelli(square: Fact, level: Fact, enough: Fact) -> Fact:
    tail, spread = apply("P", X >= var("t")), of_moments(finite((X - mean(X)) ** 2), square)
    sign = averaged(lambda z: z >= 0, [_SPREAD], derived(spread.claim.args[0] >= 0), spread)
    shift, flag = _SPREAD / _LEVEL, apply("ind", tail.args[0])

    def relation(chance: Term, variance: Term, centre: Term) -> Term:
        return (_LEVEL + shift) ** 2 * chance <= variance + 2 * shift * (centre - mean(X)) + shift**2

    pointwise = whatever(
        [shift], relation(flag, spread.claim.args[0], X), level, derived(shift >= 0, sign, level)
    )
    parts = (finite_indicator(flag), spread, dominated(X, ONE, {square: ONE}, []))
    return algebraic(
        tail <= d, averaged(relation, [tail, _SPREAD, mean(X)], pointwise, *parts), sign, level, enough
    )


def _parabola(at: Term) -> Term:
    return apply("add", c, apply("mul", m, at), apply("mul", v, at**2) / 2)


@lemma(
    "mean_by_cumulant",
    "Jensen's inequality, at the best rate",
    [
        apply("forall", rate, rate > 0, has_cumulant(rate * X, _parabola(rate))),
        finite(X),
        c >= 0,
        m <= d,
        2 * v * c <= (d - m) ** 2,
    ],
    mean(X) <= d,
)
def _mean_by_cumulant(bounds: Fact, integrable: Fact, *facts: Fact) -> Fact:
    bound, centre = instance(bounds, rate, assumed(rate > 0)), rate * mean(X)

    def tangent(g: Term, z: Term) -> Term:
        return exp(centre) * (1 + rate * z - centre) <= g

    pointwise = derived(tangent(exp(rate * X), X), tabled("exp_tangent", rate * X, centre))
    jensen = averaged(tangent, [mean(exp(rate * X)), mean(X)], pointwise, bound, integrable)
    below = derived(exp(centre) <= exp(_parabola(rate)), jensen, bound)
    below = whatever(
        [centre, _parabola(rate)],
        centre <= _parabola(rate),
        below,
        tabled("exp_order", centre, _parabola(rate)),
    )
    every, excess, more = generalised(rate, rate > 0, below), mean(X) - m, assumed(mean(X) > d)
    cases = []
    for case, best in ((v > 0, excess / v), (v <= 0, (c + 1) / excess)):
        known_here = (*facts, more, assumed(case))
        cases.append(
            algebraic(mean(X) <= d, instance(every, best, algebraic(best > 0, *known_here)), *known_here)
        )
    return by_cases(mean(X) > d, by_cases(v > 0, *cases), assumed(mean(X) <= d))
