"""Lemmas about powers, angles and slopes."""

from fractions import Fraction
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.lemmas import use
from derivations.search.structures.atoms import by_algebra, evident, one_name_each
from derivations.terms import (
    ONE,
    PI,
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    call,
    eq,
    exp,
    lift,
    sqrt,
    substitute,
    var,
)
from derivations.terms.approach import has_slope, interval
from derivations.terms.binders import body_at, function
from derivations.terms.build import holds
from derivations.theory.lemmas.calculus_limits import hard
from derivations.theory.lemmas.calculus_tactics import (
    by_induction,
    integers,
)
from derivations.theory.lemmas.scripts import proves

x, y, j, k, m, n, a, b, c, s, t, p, q, r, L, S, C = map(var, "xyjkmnabcstpqrLSC")
f, g = (call(name, x) for name in "fg")
D = holds("D", x)


# Powers and factorials


def _parity(goal: Goal) -> Proof:
    def onward(case: Goal) -> Proof:
        draft = Draft(case).then("extensionality", *integers(apply("add", j - 1, 1) / 2, j / 2))
        return draft.then("extensionality", *integers((j - 1) / 2 + 1, (j + 1) / 2)).by(hard)

    return Draft(goal).keep(_NATURAL).by(lambda left: by_induction(left, n, ZERO, hard, onward))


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


_NATURAL = (*integers(n), n >= 0)
proves("calculus.next_power", "the laws of powers", _NATURAL, eq(c ** (n + 1), c**n * c))(_next_power)


def _with_next_power(goal: Goal, exponent: Term) -> Draft:
    """Go on knowing c^exponent from the power before."""
    before = substitute(exponent, {j: j - 1})
    draft = use(Draft(goal), "calculus.next_power", by_algebra, n=before)
    return draft.then("extensionality", c ** apply("add", before, 1), c**exponent, by=by_algebra)


@proves(
    "calculus.power_sum",
    "the laws of powers",
    [*_NATURAL, *integers(m), m >= 0, eq(k, m + n)],
    eq(c**k, c**m * c**n),
)
def _power_sum(goal: Goal) -> Proof:
    def base(case: Goal) -> Proof:
        return Draft(case).then("rewrite", m + ZERO, m).by(by_algebra)

    def onward(case: Goal) -> Proof:
        return _with_next_power(case, m + j).by(lambda left: _with_next_power(left, j).by(hard))

    draft = Draft(goal).then("rewrite", k, m + n)
    return draft.by(lambda left: by_induction(left, n, ZERO, base, onward))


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

    return by_induction(goal, n, ZERO, by_algebra, onward)


@proves(
    "calculus.factorial_step",
    "the definition of a factorial",
    [*integers(n), n >= 1],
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


@proves("calculus.half_turns", "the zeros of the sine", integers(n), eq(apply("sin", n * PI), 0))
def _half_turns(goal: Goal) -> Proof:
    def turned(case: Goal) -> Proof:
        return use(Draft(case), "analysis.angle_sum", a=apply("mul", j - 1, PI), b=PI).by(hard)

    def upwards(case: Goal, count: Term) -> Draft:
        each = lambda left: by_induction(left, m, ZERO, hard, turned)  # noqa: E731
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
