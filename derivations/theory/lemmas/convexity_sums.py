"""Jensen's inequality, and adding up the steps of an iteration."""

from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.convexity.steps import defined_at, identity, instance, last, mix, rewritten
from derivations.search.convexity.subgradients import with_subgradient
from derivations.search.drafts import Draft, Tactic, arith, step
from derivations.search.lemmas import use
from derivations.search.linear.bilinearity import with_opened
from derivations.search.linear.preparation import sizes
from derivations.search.structures.atoms import by_algebra, evident
from derivations.search.structures.linearity import averaged, peeled
from derivations.terms import ONE, TRUE, Term, all_of, apply, call, eq, over, substitute, var
from derivations.terms.arrays import array, inner, minus, norm, scale
from derivations.terms.binders import bind, body_at
from derivations.terms.build import holds
from derivations.theory.lemmas.convexity import (
    ARRAYS,
    LINE,
    D,
    Space,
    a,
    b,
    by_numbers,
    c,
    cauchy_schwarz,
    f,
    t,
)
from derivations.theory.lemmas.convexity_criteria import convex_range
from derivations.theory.lemmas.scripts import proves

i, j, k, rho = map(var, ("i", "j", "k", "rho"))
p, P = partial(call, "p"), partial(call, "P")
ENDS = (apply("integer", a), apply("integer", b))


def over_range(body: Term, op: str = "") -> Term:
    return apply(op or ("sums" if body.is_array else "sum"), i, holds("R", i), body)


def up_to(end: Term, body: Term) -> Term:
    return over("sums" if body.is_array else "sum", i, a, end, body)


def _z3(goal: Goal) -> Proof:
    return arith(goal, 7)


def _by_induction(draft: Draft, statement: Term, first: Term, base: Tactic, later: Tactic) -> Draft:
    """Go on with a statement in k at k = b."""
    each = over("forall", k, first, b, statement)
    draft = draft.have(each, lambda goal: step(goal, "induction", j, by=[arith, base, later]))
    return instance(draft, each, b, by=arith)


def _jensen(space: Space) -> None:
    (y, z), (partly, whole) = space.points("yz"), space.functions

    def member(name: str, index: Term) -> Term:
        return array(call(name, index), *space.shape) if space.shape else call(name, index)

    x = partial(member, "x")

    def through(draft: Draft, total: Term, other: Term) -> tuple[Draft, Term, Term]:
        """The inner product with a sum, as a multiple of a sum of numbers."""
        return (*with_opened(draft, total, other), ONE) if space.shape else (draft, total, other)

    weights, mean, values = over_range(p(i)), over_range(scale(p(i), x(i))), over_range(p(i) * f(x(i)))
    signs = over_range(p(i) >= 0, "forall")

    @space.proves(
        "jensen",
        "Jensen's inequality",
        [apply("convex", whole), signs, eq(weights, c), eq(scale(c, y), mean), *space.whole_sizes],
        c * f(y) <= values,
    )
    def _anywhere(goal: Goal) -> Proof:
        draft = with_subgradient(Draft(goal), whole, y, evident)
        below = last(draft)
        g = below.args[2]
        draft, opened, factor = through(draft, mean, g)

        def termwise(left: Goal) -> Proof:
            inside = defined_at(instance(Draft(left), signs, j), below, x(j))
            return inside.keep([p(j) >= 0, last(inside)]).by(by_numbers)

        def relation(mass: Term, moment: Term, value: Term) -> Term:
            return (f(y) - inner(y, g)) * mass + factor * moment <= value

        draft = averaged(draft, [weights, opened, values], relation, termwise, j)
        return rewritten(draft, mean, scale(c, y)).by(by_numbers) if space.shape else draft.by(_z3)

    def so_far(end: Term, point: Term) -> Term:
        mass = up_to(end, p(i))
        is_mean = eq(up_to(end, scale(p(i), x(i))), scale(mass, point))
        return all_of((mass >= 0, is_mean, mass * f(point) <= up_to(end, p(i) * f(x(i)))))

    inside = over("forall", i, a, b, all_of((p(i) >= 0, D(x(i)))))
    is_mean = [eq(up_to(b, p(i)), c), c > 0, eq(scale(c, y), up_to(b, scale(p(i), x(i))))]

    def shortened(draft: Draft, end: Term, *, empty: bool = False) -> Draft:
        """Take the last terms off the three sums."""
        for body in (p(i), p(i) * f(x(i)), scale(p(i), x(i))):
            if body.is_number:
                draft = peeled(draft, up_to(end, body))
            else:
                name = "linear.empty_sum" if empty else "linear.last_term"
                draft = use(draft, name, F=partial(body_at, up_to(end, body)), b=end, **sizes(body))
                draft = rewritten(draft, last(draft).args[0], last(draft).args[1])
        return draft

    @space.proves(
        "jensen_within",
        "Jensen's inequality",
        [apply("convex", partly), convex_range(space), inside, *is_mean, a <= b, *ENDS, *space.whole_sizes],
        all_of((D(y), c * f(y) <= up_to(b, p(i) * f(x(i))))),
    )
    def _within(goal: Goal) -> Proof:
        def base(left: Goal) -> Proof:
            draft = instance(shortened(Draft(left), a - 1, empty=True), inside, a, by=arith)
            each: Tactic = lambda both: step(both, "split", by=[by_algebra, identity, by_algebra])  # noqa: E731
            return draft.by(lambda one: step(one, "witness", x(a), by=[evident, each]))

        def later(left: Goal) -> Proof:
            draft = Draft(left).then("obtain", left.hypotheses[-1], var("before"))
            before, mass = array("before", *space.shape) if space.shape else var("before"), up_to(j - 1, p(i))
            draft = draft.then("fact", "integer_gap", (a, j)).have(a <= j)
            draft = shortened(instance(draft, inside, j, by=arith), j)
            draft = draft.then("let", t, apply("piecewise", p(j) / (mass + p(j)), p(j) > 0, 0, TRUE))
            shares = all_of((t >= 0, t <= 1, eq(t * (mass + p(j)), p(j))))
            draft = draft.have(
                shares, lambda one: Draft(one).keep([mass >= 0, p(j) >= 0, one.hypotheses[-1]]).by(_z3)
            )
            draft = instance(draft, goal.hypotheses[1], before, x(j), t)
            draft = defined_at(draft, goal.hypotheses[0], x(j), before, t)
            chord, (signed, moment, value) = last(draft), so_far(j - 1, before).args
            facts = [signed, p(j) >= 0, *shares.args]

            def same_mean(one: Goal) -> Proof:
                if not space.shape:
                    return Draft(one).keep([moment, shares.args[2]]).by(_z3)
                return step(
                    one,
                    "coefficients",
                    (moment,),
                    (ONE,),
                    by=lambda g: Draft(g).keep([moment, shares.args[2]]).by(_z3),
                )

            by: list[Tactic] = [
                evident,
                same_mean,
                lambda one: Draft(one).keep([*facts, chord, value]).by(_z3),
            ]
            return draft.by(
                lambda one: step(
                    one,
                    "witness",
                    mix(t, x(j), before),
                    by=[evident, lambda both: step(both, "split", by=by)],
                )
            )

        draft = _by_induction(Draft(goal), bind("exists", z, D(z), so_far(k, z)), a - 1, base, later)
        draft = draft.then("obtain", last(draft), var("found"))
        found = array("found", *space.shape) if space.shape else var("found")
        draft = rewritten(draft, up_to(b, p(i)), c)
        equations = (is_mean[2], eq(is_mean[2].args[1], scale(c, found)))

        def same(one: Goal) -> Proof:
            return (
                step(one, "coefficients", equations, (1 / c, 1 / c), by=by_algebra)
                if space.shape
                else _z3(one)
            )

        return rewritten(draft, y, found, same).by(evident)

    first, second = over_range(x(i)), over_range(member("y", i))
    each = over_range(norm(minus(x(i), member("y", i))) <= call("K", i) * c, "forall")
    most = over_range(call("K", i))

    @space.proves(
        "sums_apart",
        "the triangle inequality",
        [each, *space.whole_sizes],
        norm(minus(first, second)) <= most * c,
    )
    def _apart(goal: Goal) -> Proof:
        difference = minus(first, second)
        termwise: Tactic = lambda one: instance(Draft(one), each, j).by(_z3)  # noqa: E731
        draft = averaged(Draft(goal), [most], lambda s: s * c >= 0, termwise, j)
        if not space.shape:
            for sign in (1, -1):
                draft = averaged(draft, [first, second, most], partial(_signed, sign), termwise, j)
            return draft.by(_z3)
        draft, left = with_opened(draft, first, difference)
        draft, right = with_opened(draft, second, difference)

        def bounded(one: Goal) -> Proof:
            apart = minus(x(j), member("y", j))
            inside = cauchy_schwarz(instance(Draft(one), each, j), apart, difference)
            inside = inside.have(eq(one.claim.args[0], inner(apart, difference)), identity)
            return inside.keep(inside.goal.hypotheses[-3:]).by(_z3)

        draft = averaged(
            draft, [left, right, most], lambda u, v, s: u - v <= s * c * norm(difference), bounded, j
        )
        split = eq(inner(difference, difference), inner(first, difference) - inner(second, difference))
        return draft.have(split, identity).by(_z3)


def _signed(sign: int, first: Term, second: Term, most: Term) -> Term:
    return sign * (first - second) <= most * c


for _space in (LINE, ARRAYS):
    _jensen(_space)

_falls = over("forall", i, a, b, p(i) <= P(i) - P(i + 1) + c)


@proves(
    "convexity.potential",
    "adding up a telescoping sum",
    [*ENDS, a - 1 <= b, _falls],
    up_to(b, p(i)) <= P(a) - P(b + 1) + (b - a + 1) * c,
)
def _potential(goal: Goal) -> Proof:
    def base(left: Goal) -> Proof:
        return peeled(Draft(left), left.claim.args[0]).by(by_algebra)

    def later(left: Goal) -> Proof:
        draft = Draft(left).have(a <= j)
        return peeled(instance(draft, _falls, j), left.claim.args[0]).by(by_algebra)

    return _by_induction(Draft(goal), substitute(goal.claim, {b: k}), a - 1, base, later).by(evident)


_shrinks = over("forall", i, a, b - 1, P(i + 1) <= rho * P(i))


@proves(
    "convexity.contraction",
    "applying one step's contraction repeatedly",
    [*ENDS, a <= b, apply("or", rho > 0, all_of((eq(rho, 0), a < b))), _shrinks],
    P(b) <= rho ** (b - a) * P(a),
)
def _contraction(goal: Goal) -> Proof:
    def later(left: Goal) -> Proof:
        draft = instance(Draft(left), _shrinks, j - 1, by=arith).have(eq(P(j - 1 + 1), P(j)))
        return draft.have(eq(rho ** (j - a), rho * rho ** (j - 1 - a)), by_algebra).by(_z3)

    def positive(left: Goal) -> Proof:
        return _by_induction(Draft(left), substitute(goal.claim, {b: k}), a, by_algebra, later).by(evident)

    def vanishing(left: Goal) -> Proof:
        draft = Draft(left).then("fact", "integer_gap", (b, a))
        return instance(draft, _shrinks, b - 1, by=arith).by(_z3)

    return step(goal, "cases", rho > 0, by=[positive, vanishing])
