"""Measuring a range in units of its width, which takes two variables out of Hoeffding's lemma."""

from itertools import permutations

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.kernel.analysis import bounds
from derivations.kernel.context import follows
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.expectation.moments import outer_moments
from derivations.terms import Term, all_of, fresh, substitute, variables


def in_units_of_width(goal: Goal, by: Tactic) -> Proof:
    """Where a <= m <= b and exp(t*a) occurs, put m = a + p*w, b = a + w and t = h/w."""
    exponents = [part.args[0] for part in goal.claim.walk() if part.op == "exp"]
    for a, b in permutations(variables(*exponents), 2):
        rates = [t for t in variables(*exponents) if t is not a and t is not b]
        between = [
            end.value for end in bounds(goal.hypotheses, a) if end.side > 0 and b not in end.value.free
        ]
        if len(rates) == 1 and follows(goal.hypotheses, a < b):
            for m in between:
                if (m.op in ("num", "var") or [m] == outer_moments(m)) and follows(goal.hypotheses, m <= b):
                    return _rescaled(goal, a, m, b, rates[0]).by(by)
    raise Stuck(goal)


def _rescaled(goal: Goal, a: Term, m: Term, b: Term, t: Term) -> Draft:
    w, p, h = (fresh(name, goal.claim, *goal.hypotheses) for name in ("w", "p", "h"))
    draft = Draft(goal).then("let", w, b - a).then("let", p, (m - a) / w).then("let", h, t * w)
    limits = [w > 0, p >= 0, p <= 1]
    draft = draft.have(all_of(limits))
    kept = [
        hypothesis
        for hypothesis in goal.hypotheses
        if hypothesis.free <= {t} and not outer_moments(hypothesis)
    ]
    for old, new in ((b, m + (1 - p) * w), (a, m - p * w), (t, h / w)):
        draft = draft.then("rewrite", old, new)
        kept = [substitute(hypothesis, {old: new}) for hypothesis in kept]
    draft = draft.keep((*limits, *kept))
    for side in draft.goal.claim.args:
        if (simple := algebra(tuple(limits)).simplify(side)) is not side and side.args:
            draft = draft.then("rewrite", side, simple)
    return draft
