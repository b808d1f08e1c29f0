"""Jensen's inequality for a function's value at a weighted mean of points."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from derivations.kernel import Goal, Proof, gap
from derivations.search.convexity.inequalities import functions
from derivations.search.convexity.points import arguments, value_of
from derivations.search.convexity.shapes import convex_range
from derivations.search.convexity.steps import as_unknowns, invoke, is_whole, last, stated
from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import Value, formula
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    ground,
    linear_in,
    new,
    replaced,
    ring_of,
)
from derivations.terms import ONE, Term, apply, product
from derivations.terms.binders import body_at, is_indexed, limits, range_at
from derivations.terms.binding import alike

_SUMS = ("sum", "sums")


class Mean(NamedTuple):
    """A sum of points with weights, which are terms in the sum's variable."""

    whole: Term
    variable: Term
    weight: Term
    point: Term


def means(goal: Goal, f: Term, y: Term) -> Iterator[Mean]:
    """The sums in a point. Of a product of numbers, the point is the factor that f is applied to."""
    for whole in (s for s in atoms(_SUMS, value_of(goal, y)) if s.sort == y.sort):
        index = new("i", goal)
        body = body_at(whole, index)
        if body.op == "scale":
            yield Mean(whole, index, *body.args)
        elif body.op == "mul":
            summed = (c for s in atoms(["sum"], goal.claim) for c in atoms(["call"], body_at(s, index)))
            given = list(arguments(f.args[2], f.args[0], summed))
            point = next((part for part in body.args if part in given), body.args[-1])
            yield Mean(whole, index, product(part for part in body.args if part is not point), point)
        else:
            yield Mean(whole, index, ONE, body)


def _mass(goal: Goal, mean: Mean) -> Term:
    total = apply("sum", mean.variable, range_at(mean.whole, mean.variable), mean.weight)
    for a, b in (sides for h in ground(goal) if h.op == "eq" for sides in (h.args, h.args[::-1])):
        if alike(a, total):
            return b
    if mean.variable not in mean.weight.free and is_indexed(mean.whole):
        first, final = limits(mean.whole)
        return ring_of(goal).simplify((final - first + 1) * mean.weight)
    return next((other for other in atoms(["sum"], goal.claim) if alike(other, total)), total)


def with_jensen(search: Search, draft: Draft, shape: Term, y: Term, mean: Mean) -> Draft:
    f = shape.args[0]
    values: dict[str, Value] = {
        "p": formula(mean.weight, mean.variable),
        "x": formula(mean.point, mean.variable),
        "y": y,
    }
    values |= {"c": (mass := _mass(draft.goal, mean)), **as_unknowns(f)}

    def by(goal: Goal) -> Proof:
        with suppress(Stuck):
            return stated(goal)
        if goal.claim.op == "forall" and goal.claim.args[2].op == "forall":
            return convex_range(search, goal, f)
        return Draft(goal).keep(h for h in goal.hypotheses if h is not shape).by(search.solve)

    draft = draft.have(mass > 0, by)
    if is_whole(f):
        return invoke(draft, "jensen", y, by, R=partial(range_at, mean.whole), **values)
    if not is_indexed(mean.whole):
        raise Stuck(draft.goal)
    return invoke(draft, "jensen_within", y, by, **dict(zip("ab", limits(mean.whole), strict=True)), **values)


def by_jensen(search: Search, goal: Goal) -> Proof:
    """Put the mean of a convex function's values in place of its value at the mean."""
    if goal.claim.op not in ("le", "ge", "lt", "gt") or not atoms(_SUMS, goal.claim, *ground(goal)):
        raise Stuck(goal)
    for function in functions(goal):
        f, shape = function.formula, function.shape
        if shape is None:
            continue
        for y in arguments(f.args[2], f.args[0], atoms(["call"], goal.claim)):
            for mean in means(goal, f, y):
                with suppress(Stuck):
                    draft, convex = _convex(Draft(goal), shape, y)
                    return _replacing(
                        search,
                        with_jensen(search, draft, convex, y, mean),
                        goal,
                        atoms(["call"], body_at(f, y))[0],
                    )
    raise Stuck(goal)


def _convex(draft: Draft, shape: Term, like: Term) -> tuple[Draft, Term]:
    convex = apply("convex", shape.args[0])
    if shape is convex:
        return draft, shape

    def by(goal: Goal) -> Proof:
        return invoke(
            Draft(goal), "convex_if_strongly", like, mu=shape.args[1], **as_unknowns(shape.args[0])
        ).by(stated)

    return draft.have(convex, by), convex


def _replacing(search: Search, draft: Draft, goal: Goal, value: Term) -> Proof:
    """The last hypothesis bounds a value. Prove the claim with that bound in its place."""
    fact = last(draft)
    if (found := linear_in(draft.goal, gap(fact)[1], [value])) is None:
        raise Stuck(goal)
    constant, (weight,) = found
    bound = ring_of(draft.goal).simplify(-constant / weight)
    draft = draft.have(
        replaced(goal.claim, {value: bound}), lambda left: Draft(left).keep(goal.hypotheses).by(search.solve)
    )
    return draft.keep(ground(draft.goal)).by(by_algebra)
