"""Arguing at one outcome, and the steps without expectations that the other strategies share."""

from collections.abc import Iterable
from contextlib import suppress

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, Tactic, arith
from derivations.search.expectation.moments import outer_moments, unique
from derivations.terms import RANDOM_BINDERS, Term, eq, fresh, substitute


def first(*tactics: Tactic) -> Tactic:
    """The tactic that tries each of these in turn."""

    def attempt(goal: Goal) -> Proof:
        for tactic in tactics:
            with suppress(Stuck):
                return tactic(goal)
        raise Stuck(goal)

    return attempt


def plainly(goal: Goal) -> Proof:
    """A small, fixed amount of arithmetic."""
    return arith(goal, 1)


def given(proof: Proof) -> Tactic:
    """The tactic for a goal whose proof is at hand."""
    return lambda _: proof


def from_only(*hypotheses: Term, by: Tactic = plainly) -> Tactic:
    """The tactic that forgets all other hypotheses first."""
    return lambda goal: Draft(goal).keep(hypotheses).by(by)


def _symbols(formula: Term) -> frozenset[Term]:
    """The moments of a formula, and its variables outside them."""
    if formula.op in RANDOM_BINDERS:
        return frozenset((formula,))
    return formula.free if not outer_moments(formula) else frozenset().union(*map(_symbols, formula.args))


def relevant(goal: Goal) -> list[Term]:
    """The hypotheses that are linked to the claim by shared variables and moments."""
    usable = {h: _symbols(h) for h in goal.hypotheses if h.op not in RANDOM_BINDERS}
    reached, before = _symbols(goal.claim), None
    while reached != before:
        before = reached
        reached = reached.union(*(symbols for symbols in usable.values() if symbols & reached))
    return [h for h, symbols in usable.items() if symbols & reached or not goal.claim.args]


def at_one_outcome(tactic: Tactic) -> Tactic:
    """The tactic that proves `surely(...)` by proving its body with another."""
    return lambda goal: Draft(goal).then("outcome").by(tactic)


def named(draft: Draft, terms: Iterable[Term]) -> Draft:
    """Put fresh variables for the terms, and forget what they stand for."""
    pending = sorted(unique(term for term in terms if term.args), key=lambda term: term.order)
    while pending:
        term, goal = pending.pop(), draft.goal
        name = fresh("u", goal.claim, *goal.hypotheses, term, *pending)
        kept = [substitute(h, {term: name}) for h in goal.hypotheses]
        draft = draft.then("let", name, term).then(
            "rewrite", term, name, by=from_only(eq(name, term), by=arith)
        )
        draft = draft.keep(kept)
    return draft


def abstractly(premises: Iterable[Term], terms: Iterable[Term], by: Tactic) -> Tactic:
    """The tactic that proves the premises, and then the claim from them alone, whatever the terms are."""
    premises, terms = tuple(premises), tuple(terms)

    def attempt(goal: Goal) -> Proof:
        draft = Draft(goal)
        for premise in premises:
            draft = draft.have(premise, by)
        return named(draft.keep(premises), terms).by(lambda left: arith(left, 6))

    return attempt
