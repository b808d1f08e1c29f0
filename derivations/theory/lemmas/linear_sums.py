"""Lemmas about sums of arrays."""

from collections.abc import Callable
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.lemmas import Value, formula, use
from derivations.search.linear.bilinearity import with_opened
from derivations.search.structures.atoms import by_algebra, evident, new, one_name_each
from derivations.search.structures.instances import specialise
from derivations.search.structures.linearity import averaged, peeled
from derivations.terms import ONE, ZERO, Term, all_of, apply, call, eq, index_range, ne, over, substitute, var
from derivations.terms.arrays import array, inner, matmul, minus, norm, plus, scale, transpose
from derivations.terms.binders import body_at, limits
from derivations.terms.build import holds
from derivations.theory.lemmas.linear import (
    at_most,
    at_value,
    each,
    image,
    opnorm,
    psd,
    same,
    schwarz,
    unfolding,
    z3,
)
from derivations.theory.lemmas.scripts import proves

i, j, t, m, n, k, a, b = map(var, "ijtmnkab")
Y, z = array("Y", n, k), array("z", n, k)
WHOLE = (apply("integer", n), apply("integer", k))
_LINEARITY, _SCHWARZ = "the linearity of a sum", "the Cauchy-Schwarz inequality"


def over_range(body: Term, op: str = "") -> Term:
    return apply(op or ("sums" if body.is_array else "sum"), i, holds("R", i), body)


F, G, p = array(call("F", i), n, k), array(call("G", i), n, k), call("p", i)
_TERM = call("f", i, j)


@proves(
    "linear.exchange",
    "exchanging the order of summation",
    [apply("integer", b)],
    eq(over_range(over("sum", j, 1, b, _TERM)), over("sum", j, 1, b, over_range(_TERM))),
)
def _(goal: Goal) -> Proof:
    def closing(case: Goal) -> Proof:
        whole, by_columns = case.claim.args
        earlier = [h.args[0] for h in case.hypotheses if h.op == "eq"]
        parts = (whole, *earlier, *([body_at(by_columns, limits(by_columns)[1])] if earlier else []))
        termwise: Tactic = lambda one: peeled(Draft(one), body_at(whole, t)).by(by_algebra)  # noqa: E731
        draft = averaged(Draft(case), parts, lambda first, *rest: eq(first, sum(rest, ZERO)), termwise, t)
        return peeled(draft, by_columns).by(by_algebra)

    statement = over("forall", m, 0, b, substitute(goal.claim, {b: m}))
    draft = Draft(goal).have(
        statement, lambda whole: step(whole, "induction", m, by=[evident, closing, closing])
    )
    by: list[Tactic] = [partial(specialise, formula=statement, values=(b,)), closing]
    return draft.by(lambda left: step(left, "cases", b >= 0, by=by))


@proves("linear.inner_of_sum", _LINEARITY, WHOLE, eq(inner(over_range(F), Y), over_range(inner(F, Y))))
def _(goal: Goal) -> Proof:
    def exchanged(equation: Goal, inside: Tactic) -> Proof:
        """The right side's two outer sums change places, and the sides are then equal term by term."""
        right = equation.claim.args[1]
        r, s = new("r", equation), new("s", equation)
        columns = body_at(right, r)
        draft = use(
            Draft(equation), "linear.exchange", f=formula(body_at(columns, s), r, s), b=limits(columns)[1]
        )
        turned = draft.goal.hypotheses[-1].args[1]
        return averaged(one_name_each(draft), [equation.claim.args[0], turned], eq, inside).by(evident)

    def entry(one: Goal) -> Proof:
        left, right = one.claim.args
        whole, factor = left.args
        return averaged(Draft(one), [whole, right], lambda e, f: eq(e * factor, f), z3).by(evident)

    return unfolding(Draft(goal), goal.claim, "inner at").by(
        partial(exchanged, inside=partial(exchanged, inside=entry))
    )


def _by_testing(goal: Goal, script: Tactic) -> Proof:
    """An equation between arrays, by a script about the inner products of its sides with z."""

    def by(left: Goal) -> Proof:
        return step(left, "fix", z.args[0], by=script) if left.claim.op == "forall" else evident(left)

    x, y = goal.claim.args
    return use(Draft(goal), "linear.tested", by, x=x, y=y, k=x.shape[1]).by(evident)


def _between(last: Term) -> Term:
    return over("sums", i, a, last, F)


_ENDS = (*WHOLE, apply("integer", a), apply("integer", b))


def _peeling(goal: Goal) -> Proof:
    right = goal.claim.args[1]
    parts = right.args[0].args if right.args[0].op == "plus" else ()
    draft = Draft(goal).have(eq(right, sum((inner(part, z) for part in parts), ZERO)), same)
    draft, opened = with_opened(with_opened(draft, _between(b - 1), z)[0], _between(b), z)
    return one_name_each(peeled(draft, opened)).by(z3)


proves(
    "linear.last_term",
    "taking off the last term",
    [*_ENDS, a <= b],
    eq(_between(b), plus(_between(b - 1), substitute(F, {i: b}))),
)(partial(_by_testing, script=_peeling))
proves("linear.empty_sum", "the empty sum", [*_ENDS, b < a], eq(_between(b), apply("zeros", n, k)))(
    partial(_by_testing, script=_peeling)
)

_SQUARE = array(call("F", i), n, n)


@proves(
    "linear.semidefinite_sum",
    "the sum of semidefinite matrices",
    [WHOLE[0], over_range(psd(_SQUARE), "forall")],
    psd(over_range(_SQUARE)),
)
def _(goal: Goal) -> Proof:
    whole = goal.claim.args[0]

    def symmetric(tested: Goal) -> Proof:
        u = array("z", n, n)
        draft, first = with_opened(Draft(tested), whole, transpose(u))
        draft, second = with_opened(draft, whole, u)
        draft = averaged(draft, [first, second], eq, lambda one: at_value(Draft(one), t).by(same), t)
        return draft.have(eq(inner(transpose(whole), u), inner(whole, transpose(u))), same).by(evident)

    def form(draft: Draft, u: Term) -> Proof:
        def termwise(one: Goal) -> Proof:
            matrix = body_at(whole, t)
            inside = use(at_value(Draft(one), t), "linear.semidefinite_form", A=matrix, X=u, k=1)
            return inside.have(eq(one.claim.args[0], inner(u, matmul(matrix, u))), same).by(evident)

        outer = matmul(u, transpose(u))
        draft, opened = with_opened(draft, whole, outer)
        draft = averaged(draft, [opened], lambda s: s >= 0, termwise, t)
        return draft.have(eq(inner(u, matmul(whole, u)), inner(whole, outer)), same).by(evident)

    by: list[Tactic] = [partial(_by_testing, script=symmetric), each(form)]
    return unfolding(Draft(goal), goal.claim).by(lambda both: step(both, "split", by=by))


def _discriminant(draft: Draft, sums: list[Term], square: Callable[..., Proof]) -> Draft:
    """Of three sums xx, yy and xy, whose terms make a form that is not negative."""
    xx, yy, xy = sums
    for c, d in ((xy, -xx), (yy, -xy), (ONE, ONE), (ONE, -ONE), (ONE, ZERO), (ZERO, ONE)):

        def relation(e: Term, f: Term, g: Term, c: Term = c, d: Term = d) -> Term:
            return c * c * e + d * d * f + 2 * c * d * g >= 0

        draft = averaged(draft, sums, relation, partial(square, c=c, d=d), t)
    return draft


def _cauchy_schwarz(weight: Term, goal: Goal) -> Proof:
    def square(one: Goal, c: Term, d: Term) -> Proof:
        v = plus(scale(c, substitute(F, {i: t})), scale(d, substitute(G, {i: t})))
        draft = Draft(one) if weight is ONE else at_value(Draft(one), t)
        draft = draft.then("rewrite", one.claim.args[0], substitute(weight, {i: t}) * inner(v, v), by=same)
        return draft.by(z3)

    (xy, _), (xx, yy) = (side.args for side in goal.claim.args)
    draft = _discriminant(Draft(goal), [xx, yy, xy], square)
    return draft.keep(draft.goal.hypotheses[-6:]).by(z3)


_WEIGHTS = over_range(p >= 0, "forall")
for _name, _weight in (("families", ONE), ("weighted", p)):
    _xx, _yy, _xy = (
        over_range(inner(*pair) if _weight is ONE else p * inner(*pair)) for pair in ((F, F), (G, G), (F, G))
    )
    proves(
        f"linear.cauchy_schwarz_{_name}", _SCHWARZ, [] if _weight is ONE else [_WEIGHTS], _xy**2 <= _xx * _yy
    )(partial(_cauchy_schwarz, _weight))

_MEAN = over_range(scale(p, F))


def _squares(goal: Goal, name: str, values: dict[str, Value]) -> Proof:
    """Cauchy-Schwarz, with the sum itself as one of the two families."""
    totals, squares = goal.claim.args[1].args
    draft, opened = with_opened(Draft(goal), _MEAN, _MEAN)
    draft = use(draft, f"linear.cauchy_schwarz_{name}", **values)
    (xy, _), (xx, yy) = (side.args for side in draft.goal.hypotheses[-1].args)
    known = [draft.goal.hypotheses[-1], eq(inner(_MEAN, _MEAN), opened)]
    facts: list[tuple[list[Term], Callable[..., Term]]] = [
        ([opened, xy], eq),
        ([xx, squares], eq),
        ([yy, totals], lambda e, f: eq(e, inner(_MEAN, _MEAN) * f)),
        ([totals], lambda e: e >= 0),
        ([squares], lambda e: e >= 0),
    ]
    for sums, relation in facts:

        def termwise(one: Goal) -> Proof:
            inside = at_value(Draft(one), t) if name == "weighted" else Draft(one)
            inside = one_name_each(inside)
            return inside.keep(h for h in inside.goal.hypotheses if h.size < 8).by(
                same if one.claim.op == "eq" else z3
            )

        draft = averaged(draft, sums, relation, termwise, t)
        known.append(relation(*sums))
    return draft.keep(known).by(z3)


proves(
    "linear.weighted_squares",
    "the convexity of the squared norm",
    [*WHOLE, _WEIGHTS],
    norm(_MEAN) ** 2 <= over_range(p) * over_range(p * norm(F) ** 2),
)(partial(_squares, name="weighted", values={"G": lambda _: _MEAN}))
proves(
    "linear.combination_squares",
    _SCHWARZ,
    WHOLE,
    norm(_MEAN) ** 2 <= over_range(p**2) * over_range(norm(F) ** 2),
)(partial(_squares, name="families", values={"G": lambda index: scale(call("p", index), _MEAN)}))

_TRIANGLE = "the triangle inequality"
_AT, _SHARE = substitute(F, {i: t}), call("p", t)


def _with_sign(draft: Draft, whole: Term) -> Draft:
    return averaged(
        draft, [whole], lambda s: s >= 0, lambda one: at_value(Draft(one), t).keep([_SHARE >= 0]).by(z3), t
    )


def _tested_sum(draft: Draft, other: Term, bound: Term, factor: Term, script: Tactic) -> Draft:
    """The sum's inner product with another array is at most a factor times a bound, as its terms' are."""

    def termwise(one: Goal) -> Proof:
        inside = at_value(Draft(one), t).keep([_SHARE >= 0])
        inside = inside.then("rewrite", one.claim.args[0], _SHARE * inner(_AT, other), by=same)
        return inside.by(script)

    draft, opened = with_opened(draft, _MEAN, other)
    return averaged(draft, [opened, bound], lambda e, f: e <= factor * f, termwise, t)


@proves("linear.norm_of_sum", _TRIANGLE, [*WHOLE, _WEIGHTS], norm(_MEAN) <= over_range(p * norm(F)))
def _(goal: Goal) -> Proof:
    bound = goal.claim.args[1]
    script: Tactic = lambda one: schwarz(Draft(one), _AT, _MEAN).by(z3)  # noqa: E731
    return _tested_sum(_with_sign(Draft(goal), bound), _MEAN, bound, norm(_MEAN), script).by(z3)


@proves("linear.opnorm_of_sum", _TRIANGLE, [*WHOLE, _WEIGHTS], opnorm(_MEAN) <= over_range(p * opnorm(F)))
def _(goal: Goal) -> Proof:
    bound = goal.claim.args[1]

    def script(draft: Draft, u: Term) -> Proof:
        v = matmul(_MEAN, u)
        outer = matmul(v, transpose(u))

        def termwise(one: Goal) -> Proof:
            inside = Draft(one).then("rewrite", inner(_AT, outer), inner(v, matmul(_AT, u)), by=same)
            return schwarz(image(inside, _AT, u), v, matmul(_AT, u)).by(z3)

        draft = _tested_sum(draft, outer, bound, norm(v) * norm(u), termwise)
        return draft.have(eq(inner(_MEAN, outer), norm(v) ** 2), same).by(z3)

    return at_most(_with_sign(Draft(goal), bound), _MEAN, bound, script).by(evident)


_STEPS = (apply("integer", a), apply("integer", b), a <= b + 1)


@proves(
    "linear.telescope",
    "telescoping",
    _STEPS,
    eq(over("sum", i, a, b, call("f", i + 1) - call("f", i)), call("f", b + 1) - call("f", a)),
)
def _(goal: Goal) -> Proof:
    def closing(case: Goal) -> Proof:
        return peeled(Draft(case), case.claim.args[0]).by(by_algebra)

    statement = over("forall", m, a - 1, b, substitute(goal.claim, {b: m}))
    draft = Draft(goal).have(
        statement, lambda whole: step(whole, "induction", m, by=[evident, closing, closing])
    )
    return draft.by(partial(specialise, formula=statement, values=(b,)))


def _member(index: Term) -> Term:
    return substitute(F, {i: index})


_DIFFERENCES = over("sums", i, a, b, minus(_member(i + 1), F))


@proves(
    "linear.telescope_arrays",
    "telescoping",
    [*WHOLE, *_STEPS],
    eq(_member(b + 1), plus(_member(a), _DIFFERENCES)),
)
def _(goal: Goal) -> Proof:
    def script(tested: Goal) -> Proof:
        draft, opened = with_opened(Draft(tested), _DIFFERENCES, z)
        draft = use(draft, "linear.telescope", f=lambda index: inner(_member(index), z))
        draft = averaged(draft, [opened, draft.goal.hypotheses[-1].args[0]], eq, same)
        return draft.have(eq(tested.claim.args[1], inner(_member(a), z) + inner(_DIFFERENCES, z)), same).by(
            z3
        )

    return _by_testing(goal, script)


_APART = apply("forall", j, all_of((*index_range(j, a, b).args, ne(i, j))), eq(inner(F, _member(j)), 0))
_ORTHOGONAL = over("forall", i, a, b, _APART)


@proves(
    "linear.pythagoras",
    "Pythagoras' theorem",
    [*_ENDS, _ORTHOGONAL],
    eq(norm(_between(b)) ** 2, over("sum", i, a, b, norm(F) ** 2)),
)
def _(goal: Goal) -> Proof:
    whole = _between(b)

    def entry(one: Goal) -> Proof:
        equal: Tactic = lambda case: Draft(case).then("rewrite", m, t).by(z3)  # noqa: E731
        apart: Tactic = lambda case: at_value(Draft(case).then("instance", _ORTHOGONAL, m), t).by(z3)  # noqa: E731
        return step(one, "cases", eq(m, t), by=[equal, apart])

    def row(one: Goal) -> Proof:
        draft, opened = with_opened(Draft(one), whole, _AT)
        draft = use(draft, "means.one_index", k=t)
        sums = [opened, draft.goal.hypotheses[-1].args[0]]
        draft = averaged(draft, sums, lambda e, count: eq(e, norm(_AT) ** 2 * count), entry, m)
        return draft.have(eq(inner(_AT, whole), inner(whole, _AT)), same).by(z3)

    draft, opened = with_opened(Draft(goal), whole, whole)
    return averaged(draft, [opened, goal.claim.args[1]], eq, row, t).by(z3)


@proves(
    "linear.bessel",
    "Bessel's inequality",
    [*_ENDS, _ORTHOGONAL, over("forall", i, a, b, norm(F) <= 1)],
    over("sum", i, a, b, inner(Y, F) ** 2) <= norm(Y) ** 2,
)
def _(goal: Goal) -> Proof:
    def component(index: Term) -> Term:
        return scale(inner(Y, _member(index)), _member(index))

    def apart(left: Goal) -> Proof:
        if left.claim.op != "forall":
            return evident(left)
        inside = at_value(Draft(left).then("fix", m).then("fix", t).then("instance", _ORTHOGONAL, m), t)
        value = inner(Y, _member(m)) * inner(Y, _AT) * inner(_member(m), _AT)
        return inside.then("rewrite", inside.goal.claim.args[0], value, by=same).by(z3)

    def shorter(one: Goal) -> Proof:
        inside = Draft(one).then("instance", goal.hypotheses[-1], t).keep([norm(_AT) <= 1])
        return inside.then("rewrite", one.claim.args[0], inner(Y, _AT) ** 2 * norm(_AT) ** 2, by=same).by(z3)

    draft = use(Draft(goal), "linear.pythagoras", apart, F=component)
    length, squares = draft.goal.hypotheses[-1].args
    projection, total = length.args[0].args[0], goal.claim.args[0]
    draft = averaged(draft, [squares, total], lambda e, f: e <= f, shorter, t)
    draft, opened = with_opened(draft, projection, Y)
    return schwarz(averaged(draft, [opened, total], eq, same, t), projection, Y).by(z3)
