"""Claims about convex, smooth or Lipschitz functions and about minimisers.

The inequalities that hold between the points in view are added to the goal. What is left is about inner
products, with the functions' values as unknown numbers.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.convexity.bounds import with_properties, with_taylor
from derivations.search.convexity.gradients import REGULAR, worked_out
from derivations.search.convexity.inequalities import Inequalities, functions
from derivations.search.convexity.minimisers import minimisers, opened, with_optimality, with_projections
from derivations.search.convexity.points import at_indices, at_points, calls_in
from derivations.search.convexity.properties import SHAPES
from derivations.search.convexity.steps import by_expansion, is_unknown, without_moduli
from derivations.search.drafts import Draft, Stuck
from derivations.search.linear.bilinearity import flattened
from derivations.search.linear.comparisons import compare
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, by_algebra, exposed, ground, operators
from derivations.terms import COMPARISONS, FALSE, MOMENTS, Term

_CLAIMS = (*COMPARISONS, "equal", "psd", "pd", "false", "or", "not")
_USED = (*SHAPES, *REGULAR, "subgradient", "convex_set", "closed_set", "subset")


def by_inequalities(search: Search, goal: Goal) -> Proof:
    if goal.claim.op not in _CLAIMS or _is_curvature_of_formula(goal.claim):
        raise Stuck(goal)
    if goal.claim is FALSE and not calls_in(*ground(goal)):
        raise Stuck(goal)
    tried = {_left(Draft(goal)).goal}
    for draft in _drafts(search, goal):
        left = _left(without_moduli(worked_out(search, at_points(draft))))
        if left.goal not in tried:
            tried.add(left.goal)
            with suppress(Stuck):
                return left.by(partial(_closing, search))
    raise Stuck(goal)


def _is_curvature_of_formula(claim: Term) -> bool:
    return claim.op == "psd" and claim.args[0].op == "hessian" and not is_unknown(claim.args[0].args[0])


def _drafts(search: Search, goal: Goal) -> Iterator[Draft]:
    """The goal with more and more inequalities."""
    start = with_projections(search, opened(search, at_indices(Draft(goal))))
    found = list(minimisers(start.goal))
    for best in found:
        with suppress(Stuck):
            start = with_optimality(search, start, best, [other.point for other in found])
    start = with_taylor(search, with_properties(search, worked_out(search, at_points(start))))
    for stages in ((Inequalities.plain,), (Inequalities.tight,), (Inequalities.plain, Inequalities.downhill)):
        draft = start
        for function in functions(start.goal):
            adding = Inequalities(search, draft, function)
            for stage in stages:
                stage(adding)
            draft = adding.draft
        yield draft


def _left(draft: Draft) -> Draft:
    """Without the hypotheses that have been used up."""
    has_sums = bool(atoms(("sum", "sums", "sup", "inf", "stack", *MOMENTS), draft.goal.claim))

    def is_kept(h: Term) -> bool:
        if h.op == "forall":
            return has_sums and operators(h).isdisjoint(_USED)
        return h.op not in _USED and not (h.op == "member" and h.args[1].op in ("argmin", "argmax", "space"))

    return draft.keep(filter(is_kept, draft.goal.hypotheses))


def _closing(search: Search, goal: Goal) -> Proof:
    formulas = (goal.claim, *ground(goal))
    looked_at = formulas if search.thorough else (goal.claim,)
    if goal.claim.op in COMPARISONS and not atoms(
        ("sum", "sums", "sup", "inf", "stack", *MOMENTS), *looked_at
    ):
        if any(part.is_array for f in formulas for part in exposed(f)):
            with suppress(Stuck):
                return compare(search, goal)
            if any(part.is_array for part in exposed(goal.claim)) or not search.thorough:
                raise Stuck(goal)
            return by_expansion(goal)
        return search.scalar(goal) if search.thorough else by_algebra(goal)
    if atoms(["sums"], *ground(goal)):
        with suppress(Stuck):
            return flattened(Draft(goal), fold=True).by(search.solve)
    return search.solve(goal)
