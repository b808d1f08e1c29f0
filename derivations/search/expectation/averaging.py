"""Averaging a pointwise relation, and with it the claims that are linear in their moments."""

from collections.abc import Callable
from typing import TypeAlias

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.expectation.integrability import finite
from derivations.search.expectation.moments import outer_moments, outside
from derivations.search.expectation.pointwise import at_one_outcome, plainly
from derivations.terms import Term, fresh

#: Writes a formula, given what to put for each of the things that are to be averaged in it.
Relation: TypeAlias = Callable[[Callable[[Term], Term]], Term]


def average(draft: Draft, relation: Relation, pointwise: Tactic) -> Draft:
    """Prove a relation of the moments' integrands, and go on knowing it of the moments."""
    slots: dict[Term, Term] = {}
    taken = (draft.goal.claim, *draft.goal.hypotheses, relation(lambda moment: moment))

    def slot(moment: Term) -> Term:
        if moment not in slots:
            slots[moment] = fresh("slot", *taken, *slots.values())
        return slots[moment]

    form = relation(slot)
    by = [*(finite for _ in slots), at_one_outcome(pointwise)]
    return draft.then("average", form, tuple(slots.values()), tuple(slots), by=by)


def in_every_moment(formula: Term) -> Relation:
    return lambda at: outside(formula, {moment: at(moment) for moment in outer_moments(formula)})


def linear(goal: Goal, pointwise: Tactic) -> Proof:
    """A claim that is linear in its moments holds if it holds of their integrands."""
    if not outer_moments(goal.claim):
        raise Stuck(goal)
    return average(Draft(goal), in_every_moment(goal.claim), pointwise).by(plainly)
