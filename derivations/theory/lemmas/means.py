"""Lemmas about every kind of mean: sums, means over signs, integrals and expectations."""

from functools import partial

from derivations.kernel import Goal, Proof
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
from derivations.terms.build import holds, rvar
from derivations.terms.properties import convex
from derivations.terms.sequences import over_signs
from derivations.theory.lemmas.scripts import proves

i, j, k, n, a, b, c, d = map(var, "ijknabcd")
_WHOLE = (apply("integer", a), apply("integer", b))


def _over(op: str, index: Term, first: Term, last: Term, body: Term) -> Term:
    return over("sum", index, first, last, body) if op == "sum" else over_signs(index, last, body)


def _by_induction(goal: Goal, closing: Tactic) -> Proof:
    """The claim, by induction on the b of its sums from a to b, from the empty sum on."""
    statement = apply("forall", n, index_range(n, a - 1, b), substitute(goal.claim, {b: n}))
    draft = Draft(goal).have(
        statement, lambda whole: step(whole, "induction", n, by=[evident, closing, closing])
    )
    inside = draft.goal.assuming(a - 1 <= b)
    by = [lambda _: specialise(inside, statement, (b,)), closing]
    return draft.by(lambda left: step(left, "cases", a - 1 <= b, by=by))


_COUNT = over("sum", i, a, b, apply("ind", eq(i, k)))


@proves("means.one_index", "counting indices", (*_WHOLE, index_range(k, a, b)), eq(_COUNT, 1))
def _one_index(goal: Goal) -> Proof:
    def closing(case: Goal) -> Proof:
        draft = Draft(case)
        for pair in ((k, n), (n, k)):
            draft = draft.then("fact", "integer_gap", pair)
        return peeled(draft, case.claim.args[0]).by(by_algebra)

    return Draft(goal).have(eq(_COUNT, apply("ind", k <= b)), lambda g: _by_induction(g, closing)).by()


_POSITIVE = over("forall", i, a, b, call("f", i) > 0)


@proves(
    "means.positive_product",
    "induction on the number of factors",
    (*_WHOLE, _POSITIVE),
    over("prod", i, a, b, call("f", i)) > 0,
)
def _positive_product(goal: Goal) -> Proof:
    def closing(case: Goal) -> Proof:
        draft = Draft(case)
        if index_range(n, a - 1, b).args[-1] in case.hypotheses:
            draft = draft.then("instance", _POSITIVE, n)
        return peeled(draft, case.claim.args[0]).by(by_algebra)

    return _by_induction(goal, closing)


def _exchange(op: str) -> None:
    """A sum can change places with another sum, or with a mean over signs."""
    term = call("f", i, j)
    inside, outside = (
        _over(op, j, c, d, over("sum", i, a, b, term)),
        over("sum", i, a, b, _over(op, j, c, d, term)),
    )

    def closing(case: Goal) -> Proof:
        whole, by_rows = case.claim.args
        last, index = binders.limits(by_rows)[1], var("index")
        earlier = [h.args[0] for h in case.hypotheses if h.op == "eq"]
        parts = (whole, *earlier, *([body_at(by_rows, last)] if earlier else []))

        def each(single: Goal) -> Proof:
            return peeled(Draft(single), body_at(whole, index)).by(by_algebra)

        draft = averaged(Draft(case), parts, lambda first, *rest: eq(first, sum(rest, ZERO)), each, index)
        return peeled(draft, by_rows).by(by_algebra)

    title = "exchanging the order of summation"
    proves(f"means.exchange_{op}", title, _WHOLE, eq(inside, outside))(
        partial(_by_induction, closing=closing)
    )


for kind in LINEAR:
    _exchange(kind)


def _square(goal: Goal, root: Term) -> Proof:
    name = fresh("root", goal.claim, *goal.hypotheses)
    draft = Draft(goal).keep(()).then("rewrite", goal.claim.args[0], root**2, by=by_algebra)
    return draft.then("let", name, root).then("rewrite", root, name).keep(()).by()


def _cauchy_schwarz(op: str) -> None:
    """No mean of the square of a combination of f and g is negative, whatever kind of mean it is."""
    f, g = (rvar(name) if op == "E" else call(name, i) for name in "fg")
    where = apply("signs", i, b) if op == "Esign" else holds("R", i)
    means = [apply(op, body) if op == "E" else apply(op, i, where, body) for body in (f**2, g**2, f * g)]
    exists = {"E": "finite", "integral": "integrable"}.get(op)
    ff, gg, fg = means

    @proves(
        f"means.cauchy_schwarz_{op}",
        "the Cauchy-Schwarz inequality",
        [apply(exists, *mean.args) for mean in means] if exists else [],
        fg**2 <= ff * gg,
    )
    def _(goal: Goal) -> Proof:
        draft = Draft(goal)
        for p, q in ((fg, -ff), (gg, -fg), (ONE, ONE), (ONE, -ONE), (ONE, ZERO), (ZERO, ONE)):

            def square(x: Term, y: Term, z: Term, p: Term = p, q: Term = q) -> Term:
                return p * p * x + q * q * y + 2 * p * q * z >= 0

            root = p * substitute(f, {i: j}) + q * substitute(g, {i: j})
            draft = averaged(draft, means, square, partial(_square, root=root), j)
        return draft.by(lambda left: arith(left, 6, (False,)))


for kind in ("sum", "Esign", "integral", "E"):
    _cauchy_schwarz(kind)


x, y, z, slope = map(var, ("x", "y", "z", "slope"))


def f(at: Term) -> Term:
    return call("f", at)


@proves(
    "means.supporting_line",
    "the supporting line of a convex function",
    [convex(f)],
    apply("exists", slope, TRUE, apply("forall", x, TRUE, f(a) + slope * (x - a) <= f(x))),
)
def _supporting_line(goal: Goal) -> Proof:
    """Its slope is the infimum of those of the chords to the right. Jensen's inequality rests on it."""

    def chord(at: Term) -> Term:
        return (f(at) - f(a)) / (at - a)

    shape, least = convex(f), apply("inf", y, y > a, chord(y))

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
    return draft.by(lambda left: step(left, "cases", x < a, by=sides))
