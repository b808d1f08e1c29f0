"""That a set which is given by weak inequalities and equations is closed."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.search.convexity.gradients import by_regularity
from derivations.search.convexity.lipschitz import Pair
from derivations.search.convexity.steps import (
    at_point,
    fixed,
    identity,
    invoke,
    point_like,
    rewritten,
    unfolded,
)
from derivations.search.drafts import Draft, Stuck, Tactic, step
from derivations.search.lemmas import Value, use
from derivations.search.linear.preparation import sizes
from derivations.search.strategy import Search
from derivations.search.structures.atoms import by_algebra, evident, ground
from derivations.terms import Term, apply, eq, implies
from derivations.terms.arrays import minus, norm


def closed_set(search: Search, goal: Goal) -> Proof:
    if goal.claim.op != "closed_set" or goal.claim.args[0].is_number:
        raise Stuck(goal)
    draft, (x,) = fixed(unfolded(Draft(goal), goal.claim, "closed_set member")[0], 1)
    where = draft.goal.claim

    def holds(left: Goal, indices: tuple[Term, ...] = ()) -> Proof:
        """One part of the condition on x. The indices are those of the quantifiers around it."""
        claim = left.claim
        if claim.op == "and":
            return step(left, "split", by=partial(holds, indices=indices))
        if claim.op == "forall":
            inside, (index,) = fixed(Draft(left), 1)
            return inside.by(partial(holds, indices=(*indices, index)))
        with suppress(Stuck):
            return evident(left)
        inside = Draft(left)
        for excess in (-gap(claim)[1], gap(claim)[1]) if claim.op == "eq" else (_excess(left, claim),):
            inside = _at_most_zero(search, inside, where, x, excess)
        for part in (part for part in claim.args if claim.op == "or" and part.op == "equal"):
            inside = inside.then("cases", part, by=evident)
            inside = use(inside, "linear.distinct", x=part.args[0], y=part.args[1], **sizes(x))
        return inside.keep(ground(inside.goal)).by(search.solve)

    return draft.by(holds)


def _excess(goal: Goal, condition: Term) -> Term:
    """A number that is at most 0 just where the condition holds."""
    match condition:
        case Term("and" | "or" as op, parts):
            return apply("max" if op == "and" else "min", *(_excess(goal, part) for part in parts))
        case Term("eq" | "equal", (a, b)):
            return norm(minus(a, b))
        case Term("le" | "ge"):
            return -gap(condition)[1]
    raise Stuck(goal)


def _at_most_zero(search: Search, draft: Draft, where: Term, x: Term, excess: Term) -> Draft:
    """A continuous formula that is at most 0 on the set is so at its limit point x."""
    values: dict[str, Value] = {"x": x, "D": partial(at_point, where, x)}

    def on_the_set(goal: Goal) -> Proof:
        draft = Draft(goal).keep(h for h in goal.hypotheses if x.args[0] not in h.free)
        for a, b in (
            part.args for h in draft.goal.hypotheses if h.op == "or" for part in h.args if part.op == "equal"
        ):
            by: list[Tactic] = [partial(_no_distance, a, b), evident]
            draft = draft.have(implies(eq(a, b), eq(norm(minus(a, b)), 0)), partial(_by_cases, eq(a, b), by))
        return draft.by(search.solve)

    with suppress(Stuck):
        by: list[Tactic] = [evident, partial(by_regularity, search), on_the_set]
        return invoke(draft, "continuity", x, by, f=partial(at_point, excess, x), **values)
    z = point_like(x, "z", draft.goal)
    y = point_like(x, "y", draft.goal, z)
    pair = Pair(search, draft.goal, z, x, y)
    bound = pair.bound(at_point(excess, x, z))

    def near(goal: Goal) -> Proof:
        below = at_point(excess, x, y) <= 0
        inside = pair.given(Draft(goal).then("fix", y.args[0]), bound).have(below, on_the_set)
        return inside.keep([bound.statement, below]).by(by_algebra)

    return invoke(draft, "limit_point", x, [evident, near], a=excess, K=bound.constant, **values)


def _by_cases(test: Term, by: list[Tactic], goal: Goal) -> Proof:
    return step(goal, "cases", test, by=by)


def _no_distance(a: Term, b: Term, goal: Goal) -> Proof:
    return rewritten(Draft(goal).keep([eq(a, b)]), a, b).have(eq(norm(minus(b, b)) ** 2, 0), identity).by()
