"""What a claim leaves unsaid of its sums and products: bounds, signs, closed forms, room for a tail."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.lemmas import use
from derivations.search.structures.atoms import (
    LINEAR,
    atoms,
    by_algebra,
    indexed,
    indices,
    is_evident,
    linear_in,
    new,
    one_name_each,
    put,
    ring_of,
    weak_gap,
)
from derivations.search.structures.extrema import limit_of
from derivations.search.structures.instances import members
from derivations.search.structures.linearity import range_values, with_body
from derivations.search.structures.sums import induct
from derivations.terms import ONE, ZERO, Term, apply, eq, substitute
from derivations.terms.binders import body_at, is_indexed, limits, range_at
from derivations.terms.sequences import DIMENSION

MAX_DEGREE = 6


def _estimates(goal: Goal) -> Iterator[Term]:
    f = weak_gap(goal)[1]
    for term in atoms(["sum"], goal.claim):
        if (is_indexed(term) and linear_in(goal, f, [term]) is not None) or DIMENSION in term.args[1].free:
            continue
        index, count = new("i", goal), with_body(term, term.args[0], ONE)
        if is_indexed(term):
            first, last = limits(term)
            count = ring_of(goal).simplify(last - first + 1)
        places = indices(goal.claim) or list(islice(members(goal, *term.args[:2]), 1))
        yield from (body_at(term, k) <= term for k in places if is_evident(goal, range_at(term, k)))
        for side, relation in ((1, "le"), (-1, "ge")) if term is not count else ():
            inside = goal.assuming(range_at(term, index))
            if (each := limit_of(inside, body_at(term, index), index, side)) is not None:
                yield apply(relation, term, count * each)


def estimated(goal: Goal, onward: Tactic, closing: Tactic) -> Proof:
    """A sum inside a function is at least a term that the claim names, and at most its terms' bounds.

    An estimate is proved only once it is seen to be needed, as a false one is slow to fail.
    """

    def suffice(facts: list[Term]) -> bool:
        with suppress(Stuck):
            return bool(one_name_each(Draft(goal.assuming(*facts))).by(closing))
        return False

    facts = list(_estimates(goal))
    if not facts or not suffice(facts):
        raise Stuck(goal)
    for fact in list(facts) if len(facts) > 1 else ():
        fewer = [other for other in facts if other is not fact]
        facts = fewer if fewer and suffice(fewer) else facts
    draft = Draft(goal)
    for fact in facts:
        draft = draft.have(fact, onward)
    return one_name_each(draft).by(closing)


def with_signs_of_products(goal: Goal, onward: Tactic) -> Proof:
    """Under a logarithm or a root, a product of positive terms must be known to be positive."""
    draft = Draft(goal)
    for term in indexed(["prod"], *atoms(("log", "log2", "sqrt"), goal.claim)):
        if not is_evident(goal, term > 0):
            with suppress(Stuck):
                ends = range_values(term, "a", "b")
                draft = one_name_each(
                    use(draft, "means.positive_product", onward, f=partial(body_at, term), **ends)
                )
    if not draft.steps:
        raise Stuck(goal)
    return draft.by(onward)


def _closed_form(goal: Goal, term: Term) -> Term | None:
    """Newton's series in the number of terms, if the differences of the body end."""
    (index, _, body), (first, last) = term.args, limits(term)
    if any(index in part.free for part in atoms(("call", "entry", *LINEAR), body)):
        return None
    ring, differences = ring_of(goal), [body]
    while index in (latest := ring.simplify(differences[-1])).free:
        if len(differences) > MAX_DEGREE or latest.size > 4 * MAX_DEGREE * body.size:
            return None
        differences.append(substitute(latest, {index: index + 1}) - latest)
    count, choose, value = last - first + 1, ONE, ZERO
    for k, difference in enumerate(differences):
        choose = choose * (count - k) / (k + 1)
        value = value + choose * substitute(difference, {index: first})
    return ring.simplify(value)


def in_closed_form(goal: Goal, onward: Tactic) -> Proof:
    """Put its value for each sum of a polynomial."""
    draft = Draft(goal)
    for term in indexed(["sum"], goal.claim):
        with suppress(Stuck, ArithmeticError):
            if term.args[0] in term.args[2].free and (value := _closed_form(goal, term)) is not None:
                draft = put(draft.have(eq(term, value), partial(induct, onward=onward)), term, value)
    if not draft.steps:
        raise Stuck(goal)
    return draft.by(onward)


def with_tail(goal: Goal, onward: Tactic, closing: Tactic) -> Proof:
    """For a bound on a sum that ignores its length, induction needs room for the terms still to come."""
    if goal.claim.op not in ("le", "lt", "ge", "gt"):
        raise Stuck(goal)
    low, high = goal.claim.args if goal.claim.op in ("le", "lt") else goal.claim.args[::-1]
    if low.op != "sum" or not is_indexed(low):
        raise Stuck(goal)
    if (n := limits(low)[1]).op != "var" or n in high.free | low.args[2].free - {low.args[0]}:
        raise Stuck(goal)
    last = body_at(low, n)
    ratio = ring_of(goal).simplify(body_at(low, n + 1) / last)
    for tail in (last * n, 2 * last * n) if n in ratio.free else (last * ratio / (1 - ratio),):
        with suppress(Stuck):
            draft = Draft(goal).have(tail > 0 if goal.claim.op in ("lt", "gt") else tail >= 0, closing)
            return draft.have(low + tail <= high, partial(induct, onward=onward)).by(by_algebra)
    raise Stuck(goal)
