"""Proofs of claims about E, P and Var.

A claim that is linear in its moments is one pointwise claim (`averaging`). For any other, the strategies
listed in `nonlinear` offer facts about the moments, each the average of a pointwise inequality. Sampled
signed measures (`measures`) show which few of them imply the claim (`selection`). Those are proved, the
claim is proved from them with the moments taken as numbers (`closing`), and unused lemmas are dropped.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Stuck, step
from derivations.search.expectation.averaging import linear
from derivations.search.expectation.closing import scalar
from derivations.search.expectation.integrability import finite
from derivations.search.expectation.labels import labelled, without_labels
from derivations.search.expectation.moments import outer_moments
from derivations.search.expectation.nonlinear import by_facts
from derivations.search.expectation.pointwise import at_one_outcome, plainly
from derivations.terms import FALSE

if TYPE_CHECKING:
    from derivations.search.prover import Prover

__all__ = ["solve"]


def solve(prover: Prover, goal: Goal) -> Proof:
    """A proof of a goal that mentions E, P, Var, `surely` or `finite`. Raises Stuck if none is found."""
    if goal.claim.op == "finite":
        return finite(goal)
    if goal.claim.op == "surely":
        return at_one_outcome(scalar(prover))(goal)
    with suppress(Stuck):
        return plainly(goal)
    if goal.claim.op == "and":
        return step(goal, "split", by=lambda part: solve(prover, part))
    with suppress(Stuck):
        return linear(goal, scalar(prover))
    if labelled(goal):
        return without_labels(goal).by(lambda left: solve(prover, left))
    if not outer_moments(goal.claim, *goal.hypotheses):
        return at_one_outcome(plainly if goal.claim is FALSE else scalar(prover))(goal)
    return by_facts(goal, plainly if goal.claim is FALSE else scalar(prover))
