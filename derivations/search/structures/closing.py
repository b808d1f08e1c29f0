"""The last steps of a proof about sums, extrema and unknown functions: instances, then arithmetic."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.kernel.polynomials import TooLarge
from derivations.search.drafts import Draft, Stuck, Tactic, arith
from derivations.search.expectation.averaging import linear
from derivations.search.strategy import Search
from derivations.search.structures import equations, expansion, extrema, sums
from derivations.search.structures.atoms import QUANTIFIERS, atoms, by_algebra, evident, ground, one_name_each
from derivations.search.structures.instances import (
    instantiated,
    match,
    specialise,
    universals,
    with_discrete_facts,
)
from derivations.terms import BINDERS, MOMENTS, apply


def by_normal_form(goal: Goal) -> Proof:
    return arith(goal, 1, (True,))


def plainly(goal: Goal) -> Proof:
    """Arithmetic on the hypotheses that are not quantified, before any instance is added to them."""
    return Draft(goal).keep(ground(goal)).by(lambda left: arith(left, 3, (False,)))


def recalled(goal: Goal) -> Proof:
    """What the hypotheses say of the claim's sums and extrema may be all that is needed."""
    if not atoms(BINDERS, goal.claim):
        raise Stuck(goal)
    return one_name_each(instantiated(Draft(goal), guessing=False)).by(evident)


def close(search: Search, goal: Goal) -> Proof:
    """Arithmetic; or, where that is worth its work, the search for a proof about numbers or moments."""
    with suppress(Stuck):
        return by_algebra(goal)
    moments = bool(atoms(MOMENTS, goal.claim))
    if not (search.thorough or moments):
        raise Stuck(goal)
    draft = Draft(goal).keep(h for h in goal.hypotheses if h.op not in QUANTIFIERS)
    return draft.by(search.moments if moments else search.scalar)


def informed(search: Search, goal: Goal, onward: Tactic, closing: Tactic) -> Proof:
    """With the instances that bear on the claim, and then with those that bear on these."""
    search.spend(goal, 1 + len(goal.hypotheses) / 4)
    draft = with_discrete_facts(instantiated(extrema.with_finiteness(Draft(goal), onward)))
    draft = one_name_each(draft)
    with suppress(Stuck):
        return draft.by(closing)
    wider = one_name_each(instantiated(draft, widely=True))
    if wider.goal == draft.goal:
        raise Stuck(goal)
    return wider.by(closing)


def part_by_part(search: Search, goal: Goal, depth: int) -> Proof:
    """An equation, by comparing its sides part by part and no more."""
    search.spend(goal, 1)
    again = partial(part_by_part, search, depth=depth - 1)
    plans: list[Tactic] = [partial(equations.congruent, onward=again)] if depth > 0 else []
    plans += [
        partial(sums.by_index, onward=again),
        partial(informed, search, onward=evident, closing=by_algebra),
    ]
    plans += [partial(equations.identify, onward=by_algebra, brief=again)] if depth > 0 else []
    draft = one_name_each(Draft(goal))
    for plan in (evident, by_normal_form, *plans):
        with suppress(Stuck, TooLarge):
            return draft.by(plan)
    raise Stuck(goal)


def with_guessed_instances(search: Search, goal: Goal) -> Proof:
    if not atoms(["call"], goal.claim):
        raise Stuck(goal)
    search.spend(goal, 2 + len(goal.hypotheses))
    draft = instantiated(Draft(goal), boldly=True)
    with suppress(Stuck):
        return draft.by(by_algebra)
    return instantiated(draft, widely=True).by(by_algebra)


def expanded(search: Search, goal: Goal) -> Proof:
    if atoms(MOMENTS, goal.claim):
        return close(search, goal)
    draft = one_name_each(instantiated(Draft(goal)))
    return draft.by(
        partial(expansion.expand, closing=partial(close, search), spend=partial(search.spend, goal))
    )


def linear_in_moments(search: Search, goal: Goal) -> Proof:
    """A claim that is linear in its expectations, of which a hypothesis may say that all are finite."""
    draft = Draft(goal)
    for universal in (u for u in universals(goal) if u.body.op == "finite"):
        for mean in atoms(["E"], goal.claim):
            found = match(universal.body.args[0], mean.args[0], {})
            if found is not None and len(found) == len(universal.holes):
                values = tuple(found[hole] for hole in universal.holes)
                with suppress(Stuck):
                    by = partial(specialise, formula=universal.formula, values=values)
                    draft = draft.have(apply("finite", mean.args[0]), by)
    return draft.by(partial(linear, pointwise=search.solve))
