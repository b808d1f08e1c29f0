"""The extremum of a quadratic function of a vector is at the point where its gradient vanishes."""

from contextlib import suppress

from derivations.kernel import Goal, Proof
from derivations.kernel.words import words_of, written
from derivations.search.convexity.adjoints import adjoint, matrix_of
from derivations.search.convexity.formulas import degree
from derivations.search.convexity.gradients import along
from derivations.search.convexity.steps import instance, is_whole, origin, point_like
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, evident, ground
from derivations.terms import ONE, NotDifferentiable, Term, apply
from derivations.terms.arrays import matmul, scale
from derivations.terms.binders import like_bound


def _stationary(goal: Goal, binder: Term) -> Term:
    f = apply("lambda", *binder.args)
    if f.sort.shape is None or f.shape[1] is not ONE or not is_whole(f) or degree(f.args[2], f.args[0]) != 2:
        raise Stuck(goal)
    words, x = words_of(goal), point_like(like_bound(f, "x"), "x", goal)
    h = point_like(x, "h", goal)
    try:
        curvature = words.combination(matrix_of(adjoint(along(f, x, h), h), x))
        start = words.normal(adjoint(along(f, origin(x), h), h))
    except NotDifferentiable:
        raise Stuck(goal) from None
    if set(curvature) == {()}:
        return scale(-1 / curvature[()], start)
    return scale(-1, matmul(apply("inverse", written(curvature, x.shape[0], x.shape[0])), start))


def at_stationary_point(search: Search, goal: Goal) -> Proof:
    """There is a minimiser; or an infimum is at most the value there."""
    match goal.claim:
        case Term("exists", (bound, Term("member", (x, Term("argmin" | "argmax") as best)), _)) if x is bound:
            return step(goal, "witness", _stationary(goal, best), by=[search.solve, evident])
    for extremum in atoms(("sup", "inf"), goal.claim) if goal.claim.op in ("le", "ge", "lt", "gt") else ():
        for h in (h for h in goal.hypotheses if h.op == "forall" and extremum in h.args[2].args):
            with suppress(Stuck):
                draft = instance(Draft(goal), h, _stationary(goal, extremum))
                return draft.keep(ground(draft.goal)).by(search.solve)
    raise Stuck(goal)
