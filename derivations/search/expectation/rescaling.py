"""Measuring a range in units of its width, which takes variables out of Hoeffding's lemma."""

from collections.abc import Iterator
from itertools import permutations

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.kernel.context import follows, opaque_parts
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.expectation.moments import outer_moments
from derivations.terms import Term, all_of, fresh, substitute, variables

_ORDERINGS = ("le", "lt", "ge", "gt")


def _ranges(goal: Goal) -> Iterator[tuple[Term, Term, Term]]:
    """Each a, m and b with the hypotheses a <= m and m <= b, where m is a moment or a number."""
    ordered = [
        h.args if h.op in ("le", "lt") else h.args[::-1] for h in goal.hypotheses if h.op in _ORDERINGS
    ]
    for (a, m), (same, b) in permutations(ordered, 2):
        if m is same and (m.op in ("num", "var") or [m] == outer_moments(m)) and not opaque_parts(b - a):
            yield a, m, b


def in_units_of_width(goal: Goal, by: Tactic) -> Proof:
    """Where a <= m <= b and exp(t*b) occurs, put m = a + p*(b - a) and t = h/(b - a)."""
    inside = variables(*(part.args[0] for part in goal.claim.walk() if part.op == "exp"))
    for a, m, b in _ranges(goal) if not goal.claim.is_random else ():
        ends = a.free | b.free
        rates = [t for t in inside if t not in ends and t is not m and t.op == "var"]
        if ends and ends <= set(inside) and len(rates) == 1 and follows(goal.hypotheses, a < b):
            return _rescaled(goal, a, m, b, rates[0]).by(by)
    raise Stuck(goal)


def _rescaled(goal: Goal, a: Term, m: Term, b: Term, t: Term) -> Draft:
    w, p, h = (fresh(name, goal.claim, *goal.hypotheses) for name in ("w", "p", "h"))
    if a.op == b.op == "var":
        draft, changes = Draft(goal).then("let", w, b - a), [(b, m + (1 - p) * w), (a, m - p * w)]
    else:
        w = algebra(()).simplify(b - a)
        draft, changes = Draft(goal), [(m, a + p * w)] if m.op != "num" else []
    limits = [w > 0, *((p >= 0, p <= 1) if changes else ())]
    draft = draft.then("let", p, (m - a) / w) if changes else draft
    draft = draft.then("let", h, t * w).have(all_of(limits))
    kept = [f for f in goal.hypotheses if f.free == {t} and not outer_moments(f)]
    for old, new in (*changes, (t, h / w)):
        draft = draft.then("rewrite", old, new)
        kept = [substitute(f, {old: new}) for f in kept]
    draft = draft.keep((*limits, *kept))
    for side in draft.goal.claim.args:
        if (simple := algebra(tuple(limits)).simplify(side)) is not side and side.args:
            draft = draft.then("rewrite", side, simple)
    return draft
