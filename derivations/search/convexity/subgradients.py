"""Naming a subgradient, and claims that a point is a subgradient or a minimiser."""

from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.convexity.steps import invoke, last, unfolded
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.strategy import Search
from derivations.search.structures.atoms import new
from derivations.terms import Term
from derivations.terms.binders import body_at


def with_subgradient(draft: Draft, f: Term, x: Term, by: Tactic) -> Draft:
    """Name a subgradient of a function. `by` proves that it is convex everywhere."""
    draft = invoke(draft, "supporting_hyperplane", x, by, f=partial(body_at, f), x=x)
    provided = last(draft)
    draft = draft.then("obtain", provided, new("g", draft.goal))
    return draft.keep(h for h in draft.goal.hypotheses if h is not provided)


def by_comparison(search: Search, goal: Goal) -> Proof:
    """A subgradient or a minimiser is one by its comparison with every other point."""
    claim = goal.claim
    if claim.op == "subgradient" or (claim.op == "member" and claim.args[1].op in ("argmin", "argmax")):
        return unfolded(Draft(goal), claim)[0].by(search.again)
    raise Stuck(goal)
