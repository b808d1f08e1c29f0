"""Averaging a pointwise relation, and with it the claims that are linear in their moments."""

from collections.abc import Iterable

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.expectation.integrability import finite
from derivations.search.expectation.moments import outer_moments
from derivations.search.expectation.pointwise import at_one_outcome, plainly
from derivations.terms import Term, fresh


class Template:
    """Hands out a slot for each moment, to write a relation in which some moments are to be averaged."""

    def __init__(self, goal: Goal) -> None:
        self._taken = (goal.claim, *goal.hypotheses)
        self.slots: dict[Term, Term] = {}

    def __call__(self, moment: Term) -> Term:
        if moment not in self.slots:
            self.slots[moment] = fresh("slot", *self._taken, *self.slots.values())
        return self.slots[moment]

    def average(self, draft: Draft, form: Term, pointwise: Tactic) -> Draft:
        """Prove the relation at each outcome, and go on knowing it of the moments."""
        used = {moment: slot for moment, slot in self.slots.items() if slot in form.free}
        by = [*(finite for _ in used), at_one_outcome(pointwise)]
        return draft.then("average", form, tuple(used.values()), tuple(used), by=by)


def average(draft: Draft, relation: Term, pointwise: Tactic, moments: Iterable[Term] = ()) -> Draft:
    """Learn a relation that is linear in the moments (by default all its own) from its pointwise form."""
    template = Template(draft.goal.assuming(relation))
    slots = {moment: moment for moment in outer_moments(relation)}
    slots |= {moment: template(moment) for moment in list(moments) or slots}
    return template.average(draft, _outside(relation, slots), pointwise)


def _outside(term: Term, slots: dict[Term, Term]) -> Term:
    """Replace moments, but not those nested in others."""
    if term in slots or not outer_moments(term):
        return slots.get(term, term)
    return term.rebuild(*(_outside(arg, slots) for arg in term.args))


def linear(goal: Goal, pointwise: Tactic) -> Proof:
    """A claim that is linear in its moments holds if it holds of their integrands."""
    if not outer_moments(goal.claim):
        raise Stuck(goal)
    return average(Draft(goal), goal.claim, pointwise).by(plainly)
