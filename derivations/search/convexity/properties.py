"""What the hypotheses say of a function, also where they say it of each member of a family."""

from collections.abc import Iterator
from contextlib import suppress

from derivations.kernel import Goal, Proof
from derivations.library.matching import match
from derivations.search.convexity.steps import instance, plainly, same_formula
from derivations.search.drafts import Draft, Stuck
from derivations.search.strategy import Search
from derivations.search.structures.instances import instance_of, universals
from derivations.terms import Term, conjuncts
from derivations.terms.binders import body_at, like_bound

SHAPES = ("convex", "strongly_convex", "smooth", "lipschitz")
PROPERTIES = (*SHAPES, "differentiable")
_AT_A_POINT = ("differentiable_at", "twice_differentiable_at")


def in_range(search: Search, goal: Goal) -> Proof:
    """A point is in a function's range."""
    with suppress(Stuck):
        return plainly(goal)
    return search.solve(goal)


def stated_of(goal: Goal, f: Term, x: Term | None = None) -> Iterator[tuple[Draft, Term]]:
    """What is said of functions with this formula, or of them at the point; each with its draft."""

    def is_wanted(formula: Term) -> bool:
        return formula.op in PROPERTIES or (x is not None and formula.op in _AT_A_POINT)

    for h in filter(is_wanted, goal.hypotheses):
        if same_formula(h.args[0], f) and (h.op in PROPERTIES or h.args[1] is x):
            yield Draft(goal), h
    for formula, holes, _, body in universals(goal):
        unknowns = {hole.name: hole for hole in holes}
        for k, part in enumerate(conjuncts(body)):
            if not is_wanted(part) or (part.args[0].sort.shape is None) != (f.sort.shape is None):
                continue
            u = like_bound(f, "u", part)
            found = (
                match(body_at(part.args[0], u), body_at(f, u), unknowns)
                if part.args[0].sort == f.sort
                else None
            )
            if found is not None and x is not None and part.op in _AT_A_POINT:
                found = match(part.args[1], x, unknowns, found)
            if (
                found is not None
                and len(found) == len(holes)
                and all(u not in v.walk() for v in found.values())
            ):
                values = tuple(found[hole] for hole in holes)
                with suppress(Stuck):
                    yield instance(Draft(goal), formula, *values), conjuncts(instance_of(formula, values))[k]


def recalled(goal: Goal, f: Term) -> Proof:
    """The claim is one of the properties that are stated of a function."""
    for draft, known in stated_of(goal, f):
        if known is goal.claim:
            return draft.by(plainly)
    raise Stuck(goal)
