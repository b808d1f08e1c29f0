"""Lemmas about powers, angles, slopes, integrals and series."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.calculus import METHODS, ranges
from derivations.search.calculus.limits import limit
from derivations.search.calculus.nearby import eventually, near, reaching
from derivations.search.calculus.totals import exists, has_value
from derivations.search.calculus.work import Work, law
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.lemmas import use
from derivations.search.prover import Prover
from derivations.search.structures.atoms import by_algebra, evident, one_name_each
from derivations.search.structures.instances import specialise
from derivations.search.structures.linearity import averaged
from derivations.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    call,
    eq,
    exp,
    implies,
    index_range,
    lift,
    ne,
    over,
    sqrt,
    substitute,
    var,
)
from derivations.terms.approach import Approach, converges, has_slope, interval, series
from derivations.terms.binders import body_at, function
from derivations.terms.build import holds
from derivations.theory.lemmas.calculus_limits import hard
from derivations.theory.lemmas.scripts import proves

x, y, j, k, m, n, a, b, c, d, s, t, p, q, r, L, S, C = map(var, "xyjkmnabcdstpqrLSC")
f, g, h, F = (call(name, x) for name in "fghF")
D, R = holds("D", x), holds("R", x)


def _work() -> Work:
    return Work(Prover(20_000).search(thorough=True), METHODS)


def show(goal: Goal) -> Proof:
    return _work().show(goal)


def _whole(*terms: Term) -> list[Term]:
    return [apply("integer", term) for term in terms]


def _by_induction(goal: Goal, variable: Term, first: Term, base: Tactic, onward: Tactic) -> Proof:
    """The claim, by induction on one of its variables, which is called j in the step."""
    statement = apply("forall", j, index_range(j, first, variable), substitute(goal.claim, {variable: j}))
    draft = Draft(goal).have(
        statement, lambda whole: step(whole, "induction", j, by=[by_algebra, base, onward])
    )
    return draft.then("instance", statement, variable, by=by_algebra).by(show)


# Powers and factorials


def _parity(goal: Goal) -> Proof:
    def onward(case: Goal) -> Proof:
        draft = Draft(case).then("extensionality", *_whole(apply("add", j - 1, 1) / 2, j / 2))
        return draft.then("extensionality", *_whole((j - 1) / 2 + 1, (j + 1) / 2)).by(hard)

    return Draft(goal).keep(_NATURAL).by(lambda left: _by_induction(left, n, ZERO, hard, onward))


def _next_power(goal: Goal) -> Proof:
    def at_zero(case: Goal) -> Proof:
        first = lambda left: Draft(left).then("rewrite", n, ZERO).by(by_algebra)  # noqa: E731
        return step(case, "cases", eq(n, 0), by=[first, hard])

    def negative(case: Goal) -> Proof:
        draft = Draft(case).then("fact", "negative_base", (c, n)).then("fact", "negative_base", (c, n + 1))
        even, odd = (apply("integer", e / 2) for e in (n, n + 1))
        draft = draft.then("fact", "integer_gap", (n / 2, (n + 1) / 2))
        draft = draft.have(any_of((even, odd)), _parity)
        draft = draft.have(eq((-c) ** (n + 1), -c * (-c) ** n), by_algebra)
        return draft.have(apply("integer", n + 1)).by(hard)

    draft = Draft(goal).then("cases", c > 0, by=by_algebra)
    return draft.by(lambda left: step(left, "cases", c < 0, by=[negative, at_zero]))


_NATURAL = (*_whole(n), n >= 0)
proves("calculus.next_power", "the laws of powers", _NATURAL, eq(c ** (n + 1), c**n * c))(_next_power)


def _with_next_power(goal: Goal, exponent: Term) -> Draft:
    """Go on knowing c^exponent from the power before."""
    before = substitute(exponent, {j: j - 1})
    draft = use(Draft(goal), "calculus.next_power", by_algebra, n=before)
    return draft.then("extensionality", c ** apply("add", before, 1), c**exponent, by=by_algebra)


@proves(
    "calculus.power_sum",
    "the laws of powers",
    [*_NATURAL, *_whole(m), m >= 0, eq(k, m + n)],
    eq(c**k, c**m * c**n),
)
def _power_sum(goal: Goal) -> Proof:
    def base(case: Goal) -> Proof:
        return Draft(case).then("rewrite", m + ZERO, m).by(by_algebra)

    def onward(case: Goal) -> Proof:
        return _with_next_power(case, m + j).by(lambda left: _with_next_power(left, j).by(hard))

    draft = Draft(goal).then("rewrite", k, m + n)
    return draft.by(lambda left: _by_induction(left, n, ZERO, base, onward))


@proves(
    "calculus.power_bound",
    "the laws of powers",
    _NATURAL,
    apply("abs", c**n) <= exp(n * (apply("abs", c) - 1)),
)
def _power_bound(goal: Goal) -> Proof:
    u = apply("abs", c) - 1

    def onward(case: Goal) -> Proof:
        draft = _with_next_power(case, j).then("fact", "exp_tangent", (u, ZERO))
        return draft.have(eq(exp(j * u), exp(apply("mul", j - 1, u)) * exp(u)), by_algebra).by(hard)

    return _by_induction(goal, n, ZERO, by_algebra, onward)


@proves(
    "calculus.factorial_step",
    "the definition of a factorial",
    [*_whole(n), n >= 1],
    eq(apply("factorial", n), n * apply("factorial", n - 1)),
)
def _factorial_step(goal: Goal) -> Proof:
    draft = Draft(goal).then("unfold", "factorial", (goal.claim,))
    return draft.then("last_term", draft.goal.claim.args[0]).by(hard)


# Angles


def _angle(angle: Term, sine: Term, cosine: Term) -> Term:
    return all_of((eq(apply("sin", angle), sine), eq(apply("cos", angle), cosine)))


@proves(
    "calculus.sum_of_angles",
    "the addition formulas",
    [eq(t, a + b), _angle(a, p, q), _angle(b, r, s), eq(S, p * s + q * r), eq(C, q * s - p * r)],
    _angle(t, S, C),
)
def _sum_of_angles(goal: Goal) -> Proof:
    draft = Draft(goal)
    for name, value in ((t, a + b), (S, p * s + q * r), (C, q * s - p * r)):
        draft = draft.then("rewrite", name, value)
    for name, op, angle in ((p, "sin", a), (q, "cos", a), (r, "sin", b), (s, "cos", b)):
        draft = draft.then("rewrite", name, apply(op, angle))
    return use(draft.keep(()), "analysis.angle_sum").by(evident)


@proves(
    "calculus.opposite_angle",
    "the symmetry of the circle",
    [eq(t, -a), _angle(a, p, q), eq(S, -p), eq(C, q)],
    _angle(t, S, C),
)
def _opposite_angle(goal: Goal) -> Proof:
    sine, cosine = apply("sin", t), apply("cos", t)
    draft = use(Draft(goal), "analysis.angle_sum", b=t).have(_angle(a + t, ZERO, ONE), hard)
    facts = (eq(p * cosine + q * sine, 0), eq(q * cosine - p * sine, 1), eq(p**2 + q**2, 1))
    for fact in facts:
        draft = draft.have(fact, hard)
    draft = draft.keep((*facts, eq(S, -p), eq(C, q)))
    for name, value in ((x, sine), (y, cosine)):
        draft = draft.then("let", name, value).then("rewrite", value, name)
    return draft.by(hard)


_HALF = lift(Fraction(1, 2))
_SPECIAL = {PI / 2: (ONE, ZERO), PI / 4: (sqrt(2) / 2, sqrt(2) / 2), PI / 6: (_HALF, sqrt(3) / 2)}


@proves(
    "calculus.special_angles",
    "the values of the sine and the cosine",
    [],
    all_of(_angle(angle, *values) for angle, values in _SPECIAL.items()),
)
def _special_angles(goal: Goal) -> Proof:
    def share(case: Goal, angle: Term, other: Term) -> Proof:
        """The other angle completes this one to a right angle."""
        draft = use(Draft(case).keep(()), "analysis.angle_sum", a=angle, b=angle)
        draft = use(draft, "analysis.angle_sum", a=angle, b=other) if other is not angle else draft
        return draft.by(partial(step, rule="split", by=hard))

    draft = Draft(goal).have(_angle(PI / 2, ONE, ZERO), hard)
    for angle, other in ((PI / 4, PI / 4), (PI / 6, PI / 6 + PI / 6)):
        draft = draft.have(_angle(angle, *_SPECIAL[angle]), partial(share, angle=angle, other=other))
    return draft.by(evident)


@proves("calculus.half_turns", "the zeros of the sine", _whole(n), eq(apply("sin", n * PI), 0))
def _half_turns(goal: Goal) -> Proof:
    def turned(case: Goal) -> Proof:
        return use(Draft(case), "analysis.angle_sum", a=apply("mul", j - 1, PI), b=PI).by(hard)

    def upwards(case: Goal, count: Term) -> Draft:
        each = lambda left: _by_induction(left, m, ZERO, hard, turned)  # noqa: E731
        return (
            Draft(case)
            .then("let", m, count)
            .have(apply("integer", m), counted(count))
            .have(eq(apply("sin", m * PI), 0), each)
        )

    def counted(count: Term) -> Tactic:
        return lambda left: Draft(left).then("rewrite", m, count).by(hard)

    def downwards(case: Goal) -> Proof:
        return use(upwards(case, -n), "analysis.angle_sum", a=m * PI, b=n * PI).by(hard)

    return step(goal, "cases", n >= 0, by=[lambda case: upwards(case, n).by(hard), downwards])


# Slopes and continuity

_CLOSED, _OPEN = all_of((a <= x, x <= b)), interval(x, a, b)
_SLOPES = apply("forall", x, _CLOSED, has_slope(function(x, f), x, g))


def _rising(name: str, relation: str) -> None:
    signs = apply("forall", x, _OPEN, apply(relation, 0, g))

    @proves(
        f"calculus.{name}",
        "the mean value theorem",
        [apply(relation, a, b), _SLOPES, signs],
        apply(relation, call("f", a), call("f", b)),
    )
    def _(goal: Goal) -> Proof:
        def differentiable(case: Goal) -> Proof:
            return Draft(case).then("fix", y).then("instance", _SLOPES, y).by(evident)

        def apart(case: Goal) -> Proof:
            draft = use(Draft(case), "convexity.mean_value", [evident, differentiable], g=partial(call, "f"))
            draft = draft.then("obtain", draft.goal.hypotheses[-1], y)
            return one_name_each(draft.then("instance", _SLOPES, y).then("instance", signs, y)).by(hard)

        return step(goal, "cases", a < b, by=[apart, hard])


_rising("rising", "le")
_rising("strictly_rising", "lt")
_ON = function(x, f, D)


@proves(
    "calculus.lipschitz_continuous",
    "the continuity of a Lipschitz function",
    [apply("lipschitz", _ON, L)],
    apply("continuous", _ON),
)
def _lipschitz_continuous(goal: Goal) -> Proof:
    draft = Draft(goal).then("unfold", "lipschitz continuous", (goal.hypotheses[0], goal.claim))
    each = draft.goal.hypotheses[-1]
    draft = (
        draft.then("fix", a).then("fix", t).then("witness", t / (apply("abs", L) + 1), by=hard).then("fix", b)
    )
    return draft.then("instance", each, b).then("instance", body_at(each, b), a).by(hard)


# Integrals


def _integral(where: Term, body: Term) -> Term:
    return apply("integral", x, where, body)


def _null(draft: Draft, where: Term) -> Draft:
    return law(draft, "analysis.null_integral", show, x, D=where, f=f)


def _directed(name: str, ordered: Term, empty: Term, value: Term) -> None:
    @proves(
        f"calculus.{name}",
        "the direction of an integral",
        [ordered],
        eq(apply("oriented", function(x, f), a, b), value),
    )
    def _(goal: Goal) -> Proof:
        return one_name_each(_null(Draft(goal).then("unfold", "oriented", (goal.claim,)), empty)).by(hard)


_directed("forwards", a <= b, interval(x, b, a), _integral(_OPEN, f))
_directed("backwards", b <= a, _OPEN, -_integral(interval(x, b, a), f))
_AGREE = apply("forall", x, all_of((ne(x, c), ne(x, d))), all_of((implies(D, R), implies(R, D))))


@proves(
    "calculus.same_range",
    "ignoring single points in an integral",
    [exists(_integral(R, f)), _AGREE],
    has_value(_integral(D, f), _integral(R, f)),
)
def _same_range(goal: Goal) -> Proof:
    def pointwise(case: Goal) -> Proof:
        if case.claim.op != "forall":
            return evident(case)
        apart = body_at(_AGREE.rebuild(x, TRUE, _AGREE.args[1]), y)
        by = [lambda left: Draft(left).then("instance", _AGREE, y).by(hard), hard]
        return Draft(case).then("fix", y).by(lambda left: step(left, "cases", apart, by=by))

    between, nowhere = any_of((all_of((eq(x, c), D)), all_of((ne(x, c), R)))), x < x
    draft = _null(Draft(goal), nowhere)
    for wanted, known, point in ((between, R, c), (D, between, d)):
        draft = law(
            draft, "analysis.split_integral", pointwise, x, D=wanted, R=known, S=nowhere, f=f, c=point
        )
    return draft.by(show)


def _at_each(each: Term) -> Tactic:
    """Arithmetic at an arbitrary point, with the instance there of one hypothesis."""

    def tactic(goal: Goal) -> Proof:
        if goal.claim.op == "forall":
            return step(goal, "fix", y, by=tactic)
        return Draft(goal).then("instance", each, y).by(hard) if y in goal.claim.free else evident(goal)

    return tactic


_COMBINATION, _BELOW = (apply("forall", x, D, claim) for claim in (eq(h, c * f + d * g), f <= g))
_F, _G, _H = (_integral(D, body) for body in (f, g, h))


@proves(
    "calculus.linear_integral",
    "the linearity of the integral",
    [exists(_F), exists(_G), _COMBINATION],
    has_value(_H, c * _F + d * _G),
)
def _linear_integral(goal: Goal) -> Proof:
    sizes = {"c": apply("abs", c), "d": apply("abs", d)}
    draft = law(Draft(goal), "analysis.integrable_dominated", _at_each(_COMBINATION), x, R=D, **sizes)
    return averaged(draft, (_H, _F, _G), lambda u, v, w: eq(u, c * v + d * w), _at_each(_COMBINATION), y).by(
        evident
    )


@proves(
    "calculus.order_integral", "the monotonicity of the integral", [exists(_F), exists(_G), _BELOW], _F <= _G
)
def _order_integral(goal: Goal) -> Proof:
    return averaged(Draft(goal), (_F, _G), lambda u, v: u <= v, _at_each(_BELOW), y).by(evident)


_BELL = exp(-(x**2))
_RIGHT, _LINE = _integral(ZERO < x, _BELL), _integral(TRUE, _BELL)


@proves("calculus.half_gaussian", "the Gaussian integral", [], has_value(_RIGHT, sqrt(PI) / 2))
def _half_gaussian(goal: Goal) -> Proof:
    work, draft = _work(), use(Draft(goal), "analysis.gaussian_integral")
    values = {"D": _RIGHT.args[1], "R": TRUE, "f": _BELL, "g": _BELL, "h": _BELL, "c": ONE, "d": ZERO}
    draft = law(draft, "analysis.integrable_dominated", show, x, **values)
    draft = ranges.substituted(work, draft, _RIGHT, _integral(x < 0, _BELL), -ONE, ZERO)[0]
    return ranges.cut(work, draft, _LINE, ZERO).by(show)


def _sum(first: Term, last: Term, name: str = "f") -> Term:
    return over("sum", k, first, last, call(name, k))


def _with_last_terms(draft: Draft, *sums: Term) -> Draft:
    for each in sums:
        draft = draft.then("last_term", each, by=by_algebra)
    return draft


def _same_sums(draft: Draft, first: Term, second: Term) -> Draft:
    return draft.have(eq(first, second), lambda goal: step(goal, "congruence", t, by=by_algebra))


@proves(
    "calculus.first_of_sum",
    "taking off the first term",
    [*_whole(a, b), a <= b],
    eq(_sum(a, b), call("f", a) + _sum(a + 1, b)),
)
def _first_of_sum(goal: Goal) -> Proof:
    def base(case: Goal) -> Proof:
        return _with_last_terms(Draft(case), _sum(a, a), _sum(a, a - 1), _sum(a + 1, a)).by(hard)

    return _by_induction(
        goal, b, a, base, lambda case: _with_last_terms(Draft(case), _sum(a, j), _sum(a + 1, j)).by(hard)
    )


_STAIRS = over(
    "forall", k, a, b, apply("forall", x, interval(x, c + k - a, c + k - a + 1), s * call("g", k) <= s * f)
)
_UNDER = _integral(interval(x, c, d), f)


@proves(
    "calculus.staircase",
    "comparing a sum with an integral",
    [*_whole(a, b), a <= b + 1, eq(d, c + b - a + 1), _STAIRS, exists(_UNDER)],
    s * _sum(a, b, "g") <= s * _UNDER,
)
def _staircase(goal: Goal) -> Proof:
    work = _work()

    def base(case: Goal) -> Proof:
        draft = _null(Draft(case), case.claim.args[1].args[1].args[1])
        return one_name_each(_with_last_terms(draft, _sum(a, a - 1, "g"))).by(hard)

    def onward(case: Goal) -> Proof:
        whole, point = case.claim.args[1].args[1], substitute(end, {b: j - 1})
        draft = _with_last_terms(ranges.cut(work, Draft(case), whole, point), _sum(a, j, "g"))
        piece = ranges.pieces(draft.goal, whole, point)[1]
        flat = piece.rebuild(*piece.args[:2], call("g", j))
        draft = work.value_of(draft.have(exists(piece), show), flat)[0]

        def each(single: Goal) -> Proof:
            return specialise(single, _STAIRS, (j, y))

        return one_name_each(averaged(draft, (flat, piece), lambda u, v: s * u <= s * v, each, y)).by(hard)

    end = c + b - a + 1
    return Draft(goal).then("rewrite", d, end).by(lambda left: _by_induction(left, b, a - 1, base, onward))


# Series


def _series(name: str, first: Term = a) -> Term:
    return series(k, first, call(name, k))


def _later(claim: Term, first: Term = a) -> Term:
    return apply("forall", x, all_of((*_whole(x), first <= x)), claim)


_COUNTING = Approach(x, apply("integer", x), None)


@proves(
    "calculus.series_value",
    "the definition of a series",
    [converges(_series("f"), L)],
    has_value(_series("f"), L),
)
def _series_value(goal: Goal) -> Proof:
    draft = law(Draft(goal), "analysis.limit_up", evident, x, D=_COUNTING.where, f=_sum(a, x))
    value = eq(_series("f"), L)
    draft = draft.have(value, lambda left: Draft(left).then("unfold", "series", (value,)).by(evident))
    return draft.then("rewrite", _series("f"), L).by(evident)


def _by_partial_sums(
    goal: Goal, name: str, formula: Term, by: Tactic, first: Term = a, since: Term = a
) -> Draft:
    """The sum of a series, whose partial sums have a formula since an index. `by` shows that at y."""
    work, partial_sum = _work(), _sum(first, x, name)
    from_first = _later(eq(partial_sum, formula), since)
    draft = Draft(goal).have(from_first, lambda left: step(left, "fix", y, by=by))
    draft, value = limit(work, draft, _COUNTING, formula)
    draft = eventually(work, draft, _COUNTING, since <= x)

    def each(goal: Goal) -> Proof:
        if goal.claim.op != "forall":
            return evident(goal)
        return Draft(goal).then("fix", y).then("instance", from_first, y).by(show)

    between = all_of((_COUNTING.where, formula <= partial_sum, partial_sum <= formula))
    draft = law(draft, "calculus.weaken_up", each, x, D=_COUNTING.where, R=since <= x, S=between)
    values = {"D": _COUNTING.where, "R": _COUNTING.where, "f": formula, "g": formula, "h": partial_sum}
    draft = law(reaching(work, draft, _COUNTING), "calculus.squeeze_up", evident, x, L=value, **values)
    return law(draft, "calculus.series_value", evident, x, f=call(name, x), a=first, L=value)


def _termwise(each: Term, relation: Callable[..., Term], *names: str) -> Tactic:
    """A linear relation between the partial sums up to y, from one hypothesis about the terms."""

    def tactic(goal: Goal) -> Proof:
        sums = [_sum(a, y, name) for name in names]
        return averaged(Draft(goal), sums, relation, lambda term: specialise(term, each, (j,)), j).by(show)

    return tactic


_FALLS = _later(eq(f, F - call("F", x + 1)))


@proves(
    "calculus.telescoping",
    "telescoping",
    [*_whole(a), _FALLS, _COUNTING.tends(F, L)],
    has_value(_series("f"), call("F", a) - L),
)
def _telescoping(goal: Goal) -> Proof:
    def base(case: Goal) -> Proof:
        return _with_last_terms(Draft(case).then("instance", _FALLS, a), _sum(a, a), _sum(a, a - 1)).by(hard)

    def onward(case: Goal) -> Proof:
        return _with_last_terms(Draft(case).then("instance", _FALLS, j), _sum(a, j)).by(hard)

    each = partial(_by_induction, variable=y, first=a, base=base, onward=onward)
    return _by_partial_sums(goal, "f", call("F", a) - call("F", x + 1), each).by(show)


_BOTH = [*_whole(a), converges(_series("f")), converges(_series("g"))]
_COMBINED, _SMALLER = _later(eq(h, c * f + d * g)), _later(f <= g)


@proves(
    "calculus.linear_series",
    "the linearity of series",
    [*_BOTH, _COMBINED],
    has_value(_series("h"), c * _series("f") + d * _series("g")),
)
def _linear_series(goal: Goal) -> Proof:
    each = _termwise(_COMBINED, lambda u, v, w: eq(u, c * v + d * w), *"hfg")
    return _by_partial_sums(goal, "h", c * _sum(a, x) + d * _sum(a, x, "g"), each).by(show)


@proves(
    "calculus.order_series", "comparing series term by term", [*_BOTH, _SMALLER], _series("f") <= _series("g")
)
def _order_series(goal: Goal) -> Proof:
    difference = _sum(a, x, "g") - _sum(a, x)
    draft, value = limit(_work(), Draft(goal), _COUNTING, difference)
    draft = law(draft, "calculus.start_up", evident, x, D=_COUNTING.where)
    by = [evident, lambda left: step(left, "fix", y, by=_termwise(_SMALLER, lambda u, v: u <= v, *"fg"))]
    draft = law(draft, "calculus.weaken_up", by, x, D=_COUNTING.where, R=x > 1, S=difference >= 0)
    return law(draft, "calculus.order_up", evident, x, D=_COUNTING.where, f=difference, L=value).by(show)


_MOVED = _later(eq(f, call("g", x + b - a)))


@proves(
    "calculus.shifted_series",
    "shifting the index",
    [*_whole(a, b), _MOVED, converges(_series("g", b))],
    has_value(_series("f"), _series("g", b)),
)
def _shifted_series(goal: Goal) -> Proof:
    def moved(last: Term) -> Term:
        return substitute(_sum(b, x + b - a, "g"), {x: last})

    def shorter(last: Term) -> Term:
        return _sum(b, last + b - a - 1, "g")

    def base(case: Goal) -> Proof:
        draft = Draft(case).then("instance", _MOVED, a)
        return _with_last_terms(draft, _sum(a, a), _sum(a, a - 1), moved(a), shorter(a)).by(hard)

    def onward(case: Goal) -> Proof:
        draft = _with_last_terms(Draft(case).then("instance", _MOVED, j), _sum(a, j), moved(j))
        return _same_sums(draft, shorter(j), moved(j - 1)).by(hard)

    each = partial(_by_induction, variable=y, first=a, base=base, onward=onward)
    return _by_partial_sums(goal, "f", moved(x), each).by(show)


_EITHER = any_of((converges(_series("f")), converges(_series("f", b))))


@proves(
    "calculus.first_terms",
    "taking off the first terms",
    [*_whole(a, b), a <= b, eq(c, b - 1), _EITHER],
    all_of((*_EITHER.args, eq(_series("f"), _sum(a, c) + _series("f", b)))),
)
def _first_terms(goal: Goal) -> Proof:
    def base(case: Goal) -> Proof:
        return _same_sums(_with_last_terms(Draft(case), _sum(b, b - 1)), _sum(a, b - 1), _sum(a, c)).by(hard)

    def onward(case: Goal) -> Proof:
        return _with_last_terms(Draft(case), _sum(a, j), _sum(b, j)).by(hard)

    parts = apply("forall", x, all_of((*_whole(x), b <= x)), eq(_sum(a, x), _sum(a, c) + _sum(b, x)))
    each = partial(_by_induction, variable=y, first=b - 1, base=base, onward=onward)
    draft = Draft(goal).have(parts, lambda left: step(left, "fix", y, by=each))

    def ending(first: Term, formula: Term, case: Goal) -> Proof:
        return _by_partial_sums(case, "f", formula, show, first, b).by(show)

    by: list[Tactic] = [
        partial(ending, b, _sum(a, x) - _sum(a, c)),
        lambda case: Draft(case).have(_EITHER.args[1]).by(partial(ending, a, _sum(a, c) + _sum(b, x))),
    ]
    return draft.by(lambda left: step(left, "cases", _EITHER.args[0], by=by))


@proves(
    "calculus.first_term",
    "taking off the first term",
    [*_whole(a, b), eq(b, a + 1), _EITHER],
    all_of((*_EITHER.args, eq(_series("f"), call("f", a) + _series("f", b)))),
)
def _first_term(goal: Goal) -> Proof:
    draft = use(Draft(goal), "calculus.first_terms", by_algebra, c=a)
    return _with_last_terms(draft, _sum(a, a), _sum(a, a - 1)).by(show)


@proves(
    "calculus.vanishing_terms",
    "the terms of a convergent series",
    [*_whole(a), converges(_series("f"))],
    _COUNTING.tends(f, ZERO),
)
def _vanishing_terms(goal: Goal) -> Proof:
    work, step_up = _work(), _sum(a, x) - _sum(a, x - 1)
    draft, value = limit(work, Draft(goal), _COUNTING, step_up)

    def argue(inside: Draft) -> tuple[Draft, Term, None]:
        inside = _with_last_terms(work.have_all(inside, [a <= x]), _sum(a, x))
        between = apply("and", _COUNTING.where, step_up <= f, f <= step_up)
        return inside.have(between, hard), between, None

    draft = reaching(work, near(work, draft, _COUNTING, argue)[0], _COUNTING)
    values = {"D": _COUNTING.where, "R": _COUNTING.where, "f": step_up, "g": step_up, "h": f, "L": value}
    return law(draft, "calculus.squeeze_up", evident, x, **values).by(evident)
