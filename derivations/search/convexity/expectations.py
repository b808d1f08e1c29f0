"""The mean of a convex or smooth function at a random point, by a bound on it that holds at each outcome."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.search.convexity.estimates import by_inequalities
from derivations.search.convexity.inequalities import Function, functions
from derivations.search.convexity.points import arguments, points_of
from derivations.search.convexity.properties import SHAPES, in_range
from derivations.search.convexity.steps import is_whole, last, square
from derivations.search.convexity.subgradients import with_subgradient
from derivations.search.drafts import Draft, Stuck, Tactic, step
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, by_algebra, ground, linear_in, new, replaced, ring_of
from derivations.terms import Term, apply
from derivations.terms.arrays import inner, minus
from derivations.terms.binders import body_at
from derivations.terms.operators.analysis import slope


def _bounds(search: Search, goal: Goal, function: Function, point: Term) -> Iterator[tuple[Draft, Term]]:
    """Terms above or below the function's value at a random point, from each other point in view."""
    f, shape, smooth = function.formula, function.shape, function.known.get("smooth")
    sloped = points_of(goal, f, slopes=True)
    for x in (x for x in dict.fromkeys((*sloped, *points_of(goal, f))) if not x.is_random):
        draft, away = Draft(goal), minus(point, x)
        if x in sloped or smooth is not None:
            g = slope(f, x)
        elif shape is not None and is_whole(shape.args[0]):
            draft = with_subgradient(draft, shape.args[0], x, partial(in_range, search))
            g = last(draft).args[2]
        else:
            continue
        tangent = body_at(f, x) + inner(g, away)
        if shape is not None:
            yield draft, tangent if shape.op == "convex" else tangent + shape.args[1] / 2 * square(away)
        if smooth is not None:
            yield draft, tangent + smooth.args[1] / 2 * square(away)


def by_outcomes(search: Search, goal: Goal) -> Proof:
    for mean in atoms(["E"], goal.claim) if goal.claim.op in ("le", "ge", "lt", "gt") else ():
        for function in functions(goal):
            f = function.formula
            for point in arguments(f.args[2], f.args[0], atoms(["call"], mean.args[0])):
                for draft, bound in _bounds(search, goal, function, point) if point.is_random else ():
                    with suppress(Stuck):
                        return _replacing(search, draft, mean, body_at(f, point), bound)
    raise Stuck(goal)


def _replacing(search: Search, draft: Draft, mean: Term, value: Term, bound: Term) -> Proof:
    """Prove the claim with the bound in place of the value, under the mean."""
    goal = draft.goal
    if value.op == "neg":
        value, bound = value.args[0], -bound
    other = apply("E", replaced(mean.args[0], {value: bound}))
    if (found := linear_in(goal, gap(goal.claim)[1], [mean])) is None or other is mean:
        raise Stuck(goal)
    a = new("a", goal)
    b = new("b", goal, a)
    form = a >= b if ring_of(goal).holds(found[1][0] >= 0) else a <= b

    def plain(left: Goal) -> Proof:
        return (
            Draft(left)
            .keep(h for h in left.hypotheses if h.op not in (*SHAPES, "subgradient"))
            .by(search.solve)
        )

    surely = step(
        goal.showing(apply("surely", form.rebuild(mean.args[0], other.args[0]))),
        "outcome",
        by=partial(by_inequalities, search),
    )
    by: list[Tactic] = [plain, plain, lambda _: surely]
    draft = draft.then("average", form, (a, b), (mean, other), by=by)
    draft = draft.have(
        replaced(goal.claim, {mean: other}), lambda left: Draft(left).keep(goal.hypotheses).by(plain)
    )
    return draft.keep(ground(draft.goal)).by(by_algebra)
