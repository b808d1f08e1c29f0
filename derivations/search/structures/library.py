"""General lemmas about sums and convex functions. Each is proved once, and replayed wherever it is used."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

from derivations.kernel import Goal, Proof, goal_of
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.structures.atoms import LINEAR, by_algebra, evident
from derivations.search.structures.instances import specialise
from derivations.search.structures.linearity import averaged, peeled
from derivations.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    binders,
    call,
    eq,
    fresh,
    index_range,
    over,
    substitute,
    var,
)
from derivations.terms.binders import body_at
from derivations.terms.properties import convex
from derivations.terms.sequences import over_signs


class Lemma(NamedTuple):
    goal: Goal
    proof: Proof

    def use(self, draft: Draft, values: Mapping[Term, Term], by: Tactic = evident) -> Draft:
        """Go on with its claim, at these values of its unknowns. `by` proves its hypotheses there."""
        tactics: list[Tactic] = [lambda _: self.proof, *(by for _ in self.goal.hypotheses)]
        statement = (self.goal.hypotheses, self.goal.claim)
        return draft.then("lemma", *statement, tuple(values), tuple(values.values()), by=tactics)


i, j, k, n, a, b, c, d = map(var, "ijknabcd")
_WHOLE = (apply("integer", a), apply("integer", b))


def _over(op: str, index: Term, first: Term, last: Term, body: Term) -> Term:
    return over("sum", index, first, last, body) if op == "sum" else over_signs(index, last, body)


def limits(binder: Term, first: Term, last: Term) -> dict[Term, Term]:
    """The values that give a lemma's sum or mean the range of this one."""
    return (
        dict(zip((first, last), binders.limits(binder), strict=True))
        if binder.op != "Esign"
        else {last: binder.args[1].args[1]}
    )


def as_function(name: str, body: Term, *parameters: Term) -> dict[Term, Term]:
    return {call(name, *parameters): body}


def _by_induction(goal: Goal, closing: Tactic) -> Proof:
    """The claim, by induction on the b of its sums from a to b, from the empty sum on."""
    statement = apply("forall", n, index_range(n, a - 1, b), substitute(goal.claim, {b: n}))
    draft = Draft(goal).have(
        statement, lambda whole: step(whole, "induction", n, by=[evident, closing, closing])
    )
    inside = draft.goal.assuming(a - 1 <= b)
    by = [lambda _: specialise(inside, statement, (b,)), closing]
    return draft.by(lambda left: step(left, "cases", a - 1 <= b, by=by))


def name_of(goal: Goal) -> str | None:
    """What a reader calls the goal, if it is one of these lemmas."""
    known: list[tuple[str, Callable[[], Lemma]]] = [
        *(("the Cauchy-Schwarz inequality", partial(cauchy_schwarz, op)) for op in LINEAR),
        *(("exchanging the order of summation", partial(exchange, op)) for op in LINEAR),
        ("the supporting line of a convex function", supporting_line),
        ("counting indices", one_index),
        ("induction on the number of factors", positive_product),
    ]
    return next((name for name, lemma in known if lemma().goal == goal), None)


@cache
def one_index() -> Lemma:
    """Exactly one index of a sum equals a given k in its range."""
    count = over("sum", i, a, b, apply("ind", eq(i, k)))
    goal = goal_of((*_WHOLE, index_range(k, a, b)), eq(count, 1))

    def closing(case: Goal) -> Proof:
        draft = Draft(case)
        for pair in ((k, n), (n, k)):
            draft = draft.then("fact", "integer_gap", pair)
        return peeled(draft, case.claim.args[0]).by(by_algebra)

    return Lemma(
        goal, Draft(goal).have(eq(count, apply("ind", k <= b)), lambda g: _by_induction(g, closing)).by()
    )


@cache
def positive_product() -> Lemma:
    """A product of positive terms is positive."""
    each = apply("forall", i, index_range(i, a, b), call("f", i) > 0)
    goal = goal_of((*_WHOLE, each), over("prod", i, a, b, call("f", i)) > 0)

    def closing(case: Goal) -> Proof:
        draft = Draft(case)
        if index_range(n, a - 1, b).args[-1] in case.hypotheses:
            draft = draft.then("instance", each, n)
        return peeled(draft, case.claim.args[0]).by(by_algebra)

    return Lemma(goal, _by_induction(goal, closing))


@cache
def exchange(op: str) -> Lemma:
    """A sum can change places with another sum, or with a mean over signs."""
    term = call("f", i, j)
    inside, outside = (
        _over(op, j, c, d, over("sum", i, a, b, term)),
        over("sum", i, a, b, _over(op, j, c, d, term)),
    )
    goal = goal_of(_WHOLE, eq(inside, outside))

    def closing(case: Goal) -> Proof:
        whole, by_rows = case.claim.args
        last, index = binders.limits(by_rows)[1], var("index")
        earlier = [h.args[0] for h in case.hypotheses if h.op == "eq"]
        parts = (whole, *earlier, *([body_at(by_rows, last)] if earlier else []))

        def each(single: Goal) -> Proof:
            return peeled(Draft(single), body_at(whole, index)).by(by_algebra)

        draft = averaged(Draft(case), parts, lambda first, *rest: eq(first, sum(rest, ZERO)), each, index)
        return peeled(draft, by_rows).by(by_algebra)

    return Lemma(goal, _by_induction(goal, closing))


@cache
def cauchy_schwarz(op: str) -> Lemma:
    """No sum, or mean, of the square of a combination of f and g is negative."""
    f, g = call("f", i), call("g", i)
    ff, gg, fg = (_over(op, i, a, b, body) for body in (f**2, g**2, f * g))
    draft = Draft(goal_of((), fg**2 <= ff * gg))
    for p, q in ((fg, -ff), (gg, -fg), (ONE, ONE), (ONE, -ONE), (ONE, ZERO), (ZERO, ONE)):

        def square(x: Term, y: Term, z: Term, p: Term = p, q: Term = q) -> Term:
            return p * p * x + q * q * y + 2 * p * q * z >= 0

        draft = averaged(
            draft, (ff, gg, fg), square, partial(_square, root=p * call("f", j) + q * call("g", j)), j
        )
    return Lemma(goal_of((), draft.goal.claim), draft.by(lambda left: arith(left, 6, (False,))))


def _square(goal: Goal, root: Term) -> Proof:
    name = fresh("root", goal.claim, *goal.hypotheses)
    draft = Draft(goal).keep(()).then("rewrite", goal.claim.args[0], root**2, by=by_algebra)
    return draft.then("let", name, root).then("rewrite", root, name).keep(()).by()


@cache
def supporting_line() -> Lemma:
    """A convex f lies above a line through (a, f(a)): its slope is the infimum of those to the right."""
    x, y, z, slope = map(var, ("x", "y", "z", "slope"))

    def f(at: Term) -> Term:
        return call("f", at)

    def chord(at: Term) -> Term:
        return (f(at) - f(a)) / (at - a)

    shape, least = convex(f), apply("inf", y, y > a, chord(y))
    goal = goal_of(
        [shape], apply("exists", slope, TRUE, apply("forall", x, TRUE, f(a) + slope * (x - a) <= f(x)))
    )

    def rises(case: Goal, left: Term) -> Proof:
        """Each chord to the right is as steep as the one to `left`."""
        share = (z - a) / (z - left)
        between = share * left + (1 - share) * z
        draft = Draft(case).then("fix", z)
        above = f(between) <= share * f(left) + (1 - share) * f(z)
        draft = draft.have(above, lambda inner: specialise(inner, shape, (left, z, share)))
        return draft.keep((left < a, z > a, above) if left is x else (z > a, above)).by(
            lambda end: arith(end, 4, (True,))
        )

    def with_bound(case: Goal, left: Term) -> Draft:
        return Draft(case).then(
            "extremum", least, chord(left), a + 1, by=[evident, lambda inner: rises(inner, left)]
        )

    def on_the_right(case: Goal) -> Proof:
        draft = with_bound(case, a - 1)
        return draft.then("instance", draft.goal.hypotheses[-1], x).by(by_algebra)

    draft = Draft(goal).then("witness", least).then("fix", x)
    sides: list[Tactic] = [lambda case: with_bound(case, x).by(by_algebra), by_algebra]
    draft = draft.then("cases", x > a, by=on_the_right)
    return Lemma(goal, draft.by(lambda left: step(left, "cases", x < a, by=sides)))
