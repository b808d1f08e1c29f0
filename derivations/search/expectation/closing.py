"""Proofs that take moments as numbers: the last step of an argument, and its pointwise steps."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import Any

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.kernel.context import opaque_parts
from derivations.search.drafts import Draft, Stuck, Tactic, arith
from derivations.search.expectation.calibration import by_sign_of_score
from derivations.search.expectation.moments import outer_moments, outside, unique
from derivations.search.expectation.pointwise import first, from_only, given, named, plainly, relevant
from derivations.search.expectation.rescaling import in_units_of_width
from derivations.terms import ONE, ZERO, Term, domain, eq, substitute


def scalar(numbers: Tactic) -> Tactic:
    """The tactic that knows of moments only what the hypotheses say."""

    def attempt(goal: Goal) -> Proof:
        with suppress(Stuck):
            return plainly(goal)
        special = (partial(by_sign_of_score, by=numbers), partial(in_units_of_width, by=numbers))
        return Draft(goal).keep(relevant(goal)).by(first(_by_tangents, _by_monotony, *special, numbers))

    return attempt


def _atoms(op: str, *formulas: Term) -> list[Term]:
    """The arguments of each exp, or of each log."""
    parts = frozenset().union(*map(opaque_parts, formulas))
    return sorted((part.args[0] for part in parts if part.op == op), key=lambda term: term.order)


def _with_facts(goal: Goal, facts: list[tuple[str, tuple[Term, Term]]], modes: tuple[bool, ...]) -> Proof:
    """Arithmetic with those of the tabled facts that it needs."""

    def attempt(used: list[Any]) -> Proof:
        draft = Draft(goal)
        for fact in used:
            draft = draft.then("fact", *fact)
        return draft.by(lambda left: arith(left, 2, modes))

    proof = attempt(facts)
    for fact in facts if len(facts) > 1 else ():
        with suppress(Stuck):
            fewer = [other for other in facts if other is not fact]
            proof, facts = attempt(fewer), fewer
    return proof


def _by_tangents(goal: Goal) -> Proof:
    """Arithmetic, with the tangents of exp and log at 0 and 1, or of one of two at the other's argument."""
    exps, logs = _atoms("exp", goal.claim), _atoms("log", goal.claim)
    facts = [*(("exp_tangent", (u, ZERO)) for u in exps), *(("log_tangent", (u, ONE)) for u in logs)]
    for name, arguments in (("exp_tangent", exps), ("log_tangent", logs)):
        if len(facts) == len(arguments) == 2 and arguments[0].is_random != arguments[1].is_random:
            u, centre = sorted(arguments, key=lambda argument: not argument.is_random)
            with suppress(Stuck):
                return _with_facts(goal, [(name, (u, centre))], (False, True))
    if not 0 < len(facts) <= 3:
        raise Stuck(goal)
    return _with_facts(goal, facts, (False, True))


def _by_monotony(goal: Goal) -> Proof:
    """Arithmetic, with the order of two exponentials or logarithms."""
    exps, logs = _atoms("exp", goal.claim), _atoms("log", goal.claim)
    facts = [(f"{op}_order", (us[0], us[1])) for op, us in (("exp", exps), ("log", logs)) if len(us) == 2]
    if len(logs) == 1 and not exps:
        bounds = (
            side for h in goal.hypotheses if logs[0] in h.args for side in h.args if _atoms("exp", side)
        )
        facts = [("log_order", (logs[0], side)) for side in islice(bounds, 2)]
    if not facts:
        raise Stuck(goal)
    return _with_facts(goal, facts, (False, True))


def _by_order(goal: Goal, bound: Term) -> Proof:
    """The claim follows from the last hypothesis, which is the claim with a bound put for a moment."""
    formulas = (goal.claim, goal.hypotheses[-1])
    draft = Draft(goal)
    for op in ("exp", "log"):
        before, after = (_atoms(op, formula) for formula in formulas)
        for pair in islice(
            product((u for u in before if u not in after), (v for v in after if v not in before)), 4
        ):
            if all(part not in bound.walk() or part is bound for part in pair):
                draft = draft.then("fact", f"{op}_order", pair)
    return first(lambda _: draft.by(plainly), lambda _: draft.by(partial(_whatever, bound)))(goal)


def _whatever(term: Term, goal: Goal) -> Proof:
    """Arithmetic that does not look into the term."""
    return named(Draft(goal), [term]).by(arith)


def _solved(goal: Goal, relations: tuple[str, ...]) -> Iterator[tuple[Term, Term, Term]]:
    """Hypotheses that have a moment alone on one side, latest first; each with that moment and its value."""
    for h in reversed(goal.hypotheses):
        for moment, value in (h.args, h.args[::-1]) if h.op in relations else ():
            if outer_moments(moment) == [moment] and moment not in value.walk():
                yield h, moment, value
                break


def _without_equations(goal: Goal) -> Draft:
    draft = Draft(goal).keep(relevant(goal))
    while found := list(_solved(draft.goal, ("eq",))):
        equation, moment, stated = found[-1]
        value = min(algebra(()).simplify(stated), stated, key=lambda term: term.size)
        others = [h for h in draft.goal.hypotheses if h is not equation]
        if moment in outer_moments(draft.goal.claim, *others):
            draft = draft.then("rewrite", moment, value, by=from_only(equation, by=arith))
            others = [substitute(h, {moment: value}) for h in others]
        draft = draft.keep(h for h in others if h is not eq(value, value))
    return draft


def conclude(goal: Goal, by: Tactic) -> Proof:
    """Put for each moment the value or the bound that the hypotheses give it, as far as that is sound."""
    with suppress(Stuck):
        return plainly(goal)
    return _without_equations(goal).by(lambda left: _by_bounds(left, by))


def _by_bounds(goal: Goal, by: Tactic) -> Proof:
    algebraic = not any(_atoms(op, goal.claim, *goal.hypotheses) for op in ("exp", "log"))
    with suppress(Stuck):
        return arith(goal, 3, (False,)) if algebraic else first(plainly, _by_tangents)(goal)
    for _, moment, bound in _solved(goal, ("le", "lt", "ge", "gt")):
        if moment not in outer_moments(goal.claim) or not bound.free:
            continue
        stronger = outside(goal.claim, {moment: bound})
        conditions = [c for c in domain(stronger) if c not in domain(goal.claim) and c.op in ("gt", "ge")]
        try:
            draft = Draft(goal)
            for condition in unique(conditions):
                draft = draft.have(condition, first(plainly, partial(_whatever, bound)))
            last = _by_order(draft.goal.assuming(stronger), bound)
        except Stuck:
            continue

        kept = [h for h in draft.goal.hypotheses if moment not in outer_moments(h)]
        with suppress(Stuck):
            draft = draft.have(stronger, from_only(*kept, by=partial(_by_bounds, by=by)))
            return draft.by(given(last))
        break
    return by(goal)
