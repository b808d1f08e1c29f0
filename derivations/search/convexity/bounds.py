"""Hypotheses that bound a function's first or second derivatives everywhere, and what follows from them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.words import Letter, words_of, written
from derivations.search.convexity.gradients import by_regularity
from derivations.search.convexity.lipschitz import by_slopes
from derivations.search.convexity.points import points_of
from derivations.search.convexity.steps import (
    SLOPES,
    by_expansion,
    defined_at,
    differentiated_twice,
    fixed,
    instance,
    invoke,
    is_unknown,
    last,
    mix,
    name_of,
    one_spelling,
    square,
    unfolded,
)
from derivations.search.drafts import Draft, Stuck, Tactic, step
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident, exposed, ground, linear_in
from derivations.search.structures.instances import Universal, universals
from derivations.terms import ONE, Term, apply
from derivations.terms import product as multiplied
from derivations.terms.arrays import inner, matmul, minus
from derivations.terms.binders import body_at


def _sides(universal: Universal) -> tuple[Term, ...]:
    body = universal.body
    return body.args if body.op == "le" else body.args[::-1] if body.op == "ge" else ()


def with_properties(search: Search, draft: Draft) -> Draft:
    """A function with a Lipschitz gradient is smooth, and one with a bounded gradient is Lipschitz."""
    for universal in universals(draft.goal):
        match _sides(universal), universal.holes:
            case (Term("norm" | "abs", (Term(op, (f, x)),)), bound), (hole,) if op in SLOPES:
                is_wanted = name_of(x) is hole and hole not in f.free | bound.free and is_unknown(f)
                if is_wanted and len(points_of(draft.goal, f)) > 1 and not atoms(SLOPES, draft.goal.claim):
                    with suppress(Stuck):
                        draft = draft.have(apply("lipschitz", f, bound), partial(by_slopes, search))
            case (Term("norm" | "abs", (change,)), Term("mul", (*factors, Term("norm" | "abs")))), (_, _):
                slopes, constant = atoms(SLOPES, change), multiplied(factors)
                if len(slopes) == 2 and (constant.free | slopes[0].args[0].free).isdisjoint(universal.holes):
                    by = partial(_as_stated, search, universal.formula)
                    with suppress(Stuck):
                        draft = draft.have(apply("smooth", slopes[0].args[0], constant), by)
    return draft


def _as_stated(search: Search, formula: Term, goal: Goal) -> Proof:
    def apart(left: Goal) -> Proof:
        draft, points = fixed(Draft(left), 2)
        return one_spelling(instance(draft, formula, *points)).by(evident)

    by: list[Tactic] = [partial(by_regularity, search), apart]
    return unfolded(Draft(goal), goal.claim)[0].by(lambda both: step(both, "split", by=by))


def _curvature_bounds(goal: Goal, universal: Universal, second: Term, v: Term) -> Iterator[tuple[Term, Term]]:
    """Signs s and numbers c, such that s times the second derivative along v should be at most c."""
    body, sides = universal.body, _sides(universal)
    if sides and sides[0].op in ("abs", "opnorm") and sides[0].args[0] is second:
        yield from ((sign, sides[1] * square(v)) for sign in (ONE, -ONE))
    elif sides and second.is_number and (found := linear_in(goal, gap(body)[1], [second])) is not None:
        if found[1][0] in (ONE, -ONE):
            yield -found[1][0], found[0] * square(v)
    elif body.op == "psd":
        parts = words_of(goal).combination(body.args[0])
        if (weight := parts.pop((Letter(second),), None)) in (ONE, -ONE):
            yield -weight, inner(v, matmul(written(parts, *second.shape), v))


def with_taylor(search: Search, draft: Draft) -> Draft:
    """Taylor's theorem between the points in view, under each bound on the second derivative."""
    goal = draft.goal
    for universal in (u for u in universals(goal) if len(u.holes) == 1):
        for second in exposed(universal.body):
            if (f := differentiated_twice(second)) is None or name_of(second.args[1]) is not universal.holes[
                0
            ]:
                continue
            points = points_of(goal, f)
            for x, y in product(points_of(goal, f, slopes=True) or points, points):
                for sign, bound in (
                    _curvature_bounds(goal, universal, second, minus(y, x)) if x is not y else ()
                ):
                    by = partial(_along, search, universal.formula, x, y)
                    with suppress(Stuck):
                        draft = invoke(
                            draft, "taylor", x, by, f=partial(body_at, f), x=x, y=y, s=sign, c=bound
                        )
    return draft


def _along(search: Search, formula: Term, x: Term, y: Term, goal: Goal) -> Proof:
    draft, (t,) = fixed(Draft(goal), 1)

    def bounded(left: Goal) -> Proof:
        inside = instance(Draft(left), formula, mix(t, y, x), by=search.scalar)
        if (fact := last(inside)).op == "psd":
            return defined_at(inside.keep([fact]), fact, minus(y, x)).by(by_expansion)
        kept = [fact, *(h for h in ground(inside.goal) if h.op == "integer")]
        return one_spelling(inside.keep(kept)).by(search.solve)

    regular = partial(by_regularity, search)
    return draft.by(lambda parts: step(parts, "split", by=[regular, regular, bounded]))
