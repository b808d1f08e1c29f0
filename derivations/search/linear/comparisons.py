"""Comparisons of numbers that are made of inner products, traces and norms."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import branches
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.linear.minors import with_gram_matrix
from derivations.search.linear.norms import (
    NORMS,
    by_arithmetic,
    with_inequalities,
)
from derivations.search.linear.parameters import leaves
from derivations.search.linear.preparation import in_view, prepared
from derivations.search.linear.relations import gram_atoms, is_array_equation, relations_of
from derivations.search.linear.spectra import with_definiteness, with_spectral_bounds
from derivations.search.linear.squaring import by_squares, roots
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, put
from derivations.terms import COMPARISONS, Term

KINKS = ("abs", "max", "min", "ind", "sign", "piecewise")
MAX_CASES = 3


def compare(search: Search, goal: Goal) -> Proof:
    """A comparison, by the hypotheses that are not quantified and by instances of those that are."""
    if goal.claim.op == "not" and is_array_equation(goal.claim.args[0]):
        return step(goal, "contradiction", by=partial(compare, search))
    if goal.claim.op not in (*COMPARISONS, "false", "or"):
        raise Stuck(goal)
    search.spend(goal, 1)
    return prepared(goal).by(partial(_compared, search))


def _compared(search: Search, goal: Goal, cases: int = MAX_CASES) -> Proof:
    claim = goal.claim
    with suppress(Stuck):
        return relations_of(goal).equality(goal)
    if not in_view(("inner", "trace", *NORMS, "psd", "eigmax", "eigmin"), goal):
        raise Stuck(goal)
    if cases and (split := _by_listed_values(goal, partial(_compared, search, cases=cases - 1))):
        return split(goal)
    draft = with_definiteness(with_spectral_bounds(Draft(goal), relations_of(goal).condition))
    squares, norms, minors = (partial(plan, search) for plan in (by_squares, _by_norms, _by_minors))
    plans = (norms, squares, minors) if roots(claim) else (squares, norms, minors)
    for plan in (minors, squares, norms) if _has_product(claim) and not roots(claim) else plans:
        with suppress(Stuck):
            return draft.by(plan)
    for kink in atoms(KINKS, claim)[: cases > 0]:
        if gram_atoms(kink) or atoms(NORMS, kink):
            return _by_branches(goal, kink, partial(_compared, search, cases=cases - 1))
    raise Stuck(goal)


def _by_norms(search: Search, goal: Goal) -> Proof:
    return with_inequalities(Draft(goal)).by(partial(by_arithmetic, search))


def _has_product(claim: Term) -> bool:
    """Whether inner products or traces are multiplied together."""
    squares = (p for p in atoms(["pow"], claim) if gram_atoms(p.args[0]))
    products = (p for p in atoms(["mul"], claim) if sum(bool(gram_atoms(a)) for a in p.args) > 1)
    return bool([*squares, *products])


def _by_minors(search: Search, goal: Goal) -> Proof:
    draft = with_gram_matrix(Draft(goal))
    with suppress(Stuck):
        return draft.by(partial(by_arithmetic, search))
    if not search.thorough:
        raise Stuck(goal)
    return draft.by(partial(_by_norms, search))


def _by_listed_values(goal: Goal, onward: Tactic) -> Tactic | None:
    """Take a label through its two values, if it scales an array."""
    factors = {leaf for a in in_view(["scale"], goal) for leaf in leaves(a.args[0])}
    for h in goal.hypotheses:
        if h.op == "or" and len(h.args) == 2 and all(p.op == "eq" and p.args[0] in factors for p in h.args):
            each = [partial(_at_value, equation=part, onward=onward) for part in h.args]
            return partial(_by_cases, test=h.args[0], by=each)
    return None


def _by_cases(goal: Goal, test: Term, by: Sequence[Tactic]) -> Proof:
    return step(goal, "cases", test, by=by)


def _at_value(goal: Goal, equation: Term, onward: Tactic) -> Proof:
    return put(Draft(goal).have(equation), *equation.args).by(onward)


def _by_branches(goal: Goal, kink: Term, onward: Tactic, done: int = 0) -> Proof:
    """Each case of a modulus, a maximum or the like."""
    if done == len(branches(kink)):
        return arith(goal)
    test, value = branches(kink)[done]
    there = lambda case: Draft(case).then("rewrite", kink, value).by(onward)  # noqa: E731
    return step(
        goal, "cases", test, by=[there, partial(_by_branches, kink=kink, onward=onward, done=done + 1)]
    )
