"""Averaging over a label y whose conditional probability is known."""

from derivations.kernel import Goal
from derivations.search.drafts import Draft
from derivations.search.expectation.averaging import average, in_every_moment
from derivations.search.expectation.integrability import finite
from derivations.search.expectation.moments import outer_moments
from derivations.search.expectation.pointwise import plainly
from derivations.terms import Term, apply, eq, integrand


def labelled(goal: Goal) -> list[tuple[Term, Term]]:
    """Each `label` hypothesis with each moment of the claim whose integrand mentions that label."""
    labels = [h for h in goal.hypotheses if h.op == "label"]
    return [(h, m) for h in labels for m in outer_moments(goal.claim) if h.args[0] in integrand(m).free]


def without_labels(goal: Goal) -> Draft:
    """Rewrite each E[g(x, y)] as E[p*g(x, 1) + (1 - p)*g(x, -1)]."""
    draft = Draft(goal)
    for hypothesis, moment in labelled(goal):
        g = integrand(moment)
        if moment.op != "E":
            draft = average(draft, in_every_moment(eq(moment, apply("E", g))), plainly)
        draft = draft.then("condition", hypothesis, g, by=finite)
        mixed = next(h for h in reversed(draft.goal.hypotheses) if h.op == "eq" and h.args[0].args == (g,))
        draft = draft.then("rewrite", moment, mixed.args[1], by=plainly)
    return draft
