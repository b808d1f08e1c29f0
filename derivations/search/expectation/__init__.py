"""Proofs of claims about E, P and Var.

A claim that is linear in its moments is one pointwise claim (`averaging`). For any other, the strategies
listed in `nonlinear` offer facts about the moments, each the average of a pointwise inequality. Sampled
signed measures (`measures`) show which few of them imply the claim (`selection`). Those are proved, the
claim is proved from them with the moments taken as numbers (`closing`), and unused lemmas are dropped.
"""

from contextlib import suppress

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Stuck, Tactic, step
from derivations.search.expectation.averaging import linear
from derivations.search.expectation.closing import scalar
from derivations.search.expectation.integrability import finite
from derivations.search.expectation.labels import labelled, without_labels
from derivations.search.expectation.moments import outer_moments
from derivations.search.expectation.nonlinear import by_facts
from derivations.search.expectation.pointwise import at_one_outcome, plainly
from derivations.terms import FALSE

__all__ = ["solve"]


def solve(goal: Goal, numbers: Tactic) -> Proof:
    """A proof of a goal that mentions E, P, Var, `surely` or `finite`. `numbers` takes moments as opaque."""
    if goal.claim.op == "finite":
        return finite(goal)
    if goal.claim.op == "surely":
        return at_one_outcome(scalar(numbers))(goal)
    with suppress(Stuck):
        return plainly(goal)
    if goal.claim.op == "and":
        return step(goal, "split", by=lambda part: solve(part, numbers))
    with suppress(Stuck):
        return linear(goal, scalar(numbers))
    if labelled(goal):
        return without_labels(goal).by(lambda left: solve(left, numbers))
    if not outer_moments(goal.claim, *goal.hypotheses):
        return at_one_outcome(plainly if goal.claim is FALSE else scalar(numbers))(goal)
    return by_facts(goal, plainly if goal.claim is FALSE else scalar(numbers))
