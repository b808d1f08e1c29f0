"""Bounds on a sum that the claim does not state: by one term, by each term's bound, and with room for a tail."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    is_evident,
    linear_in,
    new,
    ring_of,
    weak_gap,
)
from derivations.search.structures.extrema import limit_of
from derivations.search.structures.sums import induct
from derivations.terms import apply, index_range
from derivations.terms.sequences import DIMENSION, body_at, range_at


def estimated(goal: Goal, onward: Tactic, closing: Tactic) -> Proof:
    """A sum inside a function is at least a term that the claim names, and at most its terms' bounds."""
    draft, (_, f) = Draft(goal), weak_gap(goal)
    for term in atoms(["sum"], goal.claim):
        if linear_in(goal, f, [term]) is not None or term.args[2] is DIMENSION:
            continue
        (first, last), index = term.args[1:3], new("i", goal)
        places = dict.fromkeys(arg for part in atoms(["call"], goal.claim) for arg in part.args)
        facts = [body_at(term, k) <= term for k in places if is_evident(goal, index_range(k, first, last))]
        for side, relation in ((1, "le"), (-1, "ge")):
            inside = goal.assuming(range_at(term, index))
            if (each := limit_of(inside, body_at(term, index), index, side)) is not None:
                facts.append(apply(relation, term, ring_of(goal).simplify(last - first + 1) * each))
        for fact in facts:
            with suppress(Stuck):
                draft = draft.have(fact, onward)
    if not draft.steps:
        raise Stuck(goal)
    return draft.by(closing)


def with_tail(goal: Goal, onward: Tactic, closing: Tactic) -> Proof:
    """For a bound on a sum that ignores its length, induction needs room for the terms still to come."""
    if goal.claim.op not in ("le", "lt", "ge", "gt"):
        raise Stuck(goal)
    low, high = goal.claim.args if goal.claim.op in ("le", "lt") else goal.claim.args[::-1]
    if low.op != "sum" or (n := low.args[2]).op != "var" or n in high.free | low.args[3].free - {low.args[0]}:
        raise Stuck(goal)
    last = body_at(low, n)
    ratio = ring_of(goal).simplify(body_at(low, n + 1) / last)
    for tail in (last * n, 2 * last * n) if n in ratio.free else (last * ratio / (1 - ratio),):
        with suppress(Stuck):
            draft = Draft(goal).have(tail > 0 if goal.claim.op in ("lt", "gt") else tail >= 0, closing)
            return draft.have(low + tail <= high, partial(induct, onward=onward)).by(by_algebra)
    raise Stuck(goal)
