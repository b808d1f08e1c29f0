"""Proved rewriting: one term for another, in a chain or inside a larger term."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derivations.kernel import Goal, Proof
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.probability.facts import (
    Fact,
    almost_surely,
    derived,
    generalised,
    recalled,
    resting_on,
    whatever,
)
from derivations.terms import COMPARISONS, Term, all_of, apply, eq, fresh, implies
from derivations.terms.binding import alike
from derivations.terms.definitions import unfold


class Same(NamedTuple):
    """Two terms that are equal, or two formulas that are equivalent."""

    old: Term
    new: Term
    #: None if they differ at most in the names of bound variables.
    evidence: Fact | None = None

    @property
    def fact(self) -> Fact:
        if self.evidence is not None:
            return self.evidence.stated(_statement(self.old, self.new))
        goal = Goal((), eq(self.old, self.new))
        return Fact(goal, step(goal, "rename", goal.claim, by=recalled))

    def then(self, later: Same) -> Same:
        if not alike(self.new, later.old):
            raise Stuck(Goal((), _statement(self.new, later.old)))
        if self.evidence is None or later.evidence is None:
            return Same(self.old, later.new, self.evidence or later.evidence)
        facts, claim = (
            (self.fact, Same(self.new, later.new, later.evidence).fact),
            _statement(self.old, later.new),
        )
        if claim.op != "eq":
            return Same(self.old, later.new, derived(claim, *facts))
        by = [fact.proves for fact in facts]
        chained = resting_on(facts, claim, lambda goal: step(goal, "chain", self.new, "eq", "eq", by=by))
        return Same(self.old, later.new, chained)

    def backwards(self) -> Same:
        if self.evidence is None:
            return Same(self.new, self.old)
        return Same(self.new, self.old, whatever(self[:2], _statement(self.new, self.old), self.fact))


def _statement(a: Term, b: Term) -> Term:
    return all_of((implies(a, b), implies(b, a))) if a.is_formula else eq(a, b)


def equation(fact: Fact) -> Same:
    """The sides of a fact's equation, which may be the last of its parts."""
    last = fact.claim
    while last.op == "and":
        last = last.args[-1]
    return Same(last.args[0], last.args[1], fact.stated(last))


def equivalence(a: Term, b: Term, *facts: Fact) -> Same:
    return Same(a, b, derived(_statement(a, b), *facts))


def by_definition(term: Term, names: str) -> Same:
    meaning = unfold(term, names.split())
    if meaning is term:
        return Same(term, term)
    goal = Goal((), eq(term, meaning))
    closing = Draft(goal).then("unfold", names, (goal.claim,))
    return Same(term, meaning, Fact(goal, closing.by(lambda left: step(left, "rename", left.claim))))


def _extensional(old: Term, new: Term, facts: Sequence[Fact]) -> Same:
    if alike(old, new):
        return Same(old, new)

    def argument(goal: Goal) -> Proof:
        known = next((fact for fact in facts if alike(fact.claim, goal.claim)), None)
        return step(goal, "split", by=argument) if known is None else known.proves(goal)

    def tactic(goal: Goal) -> Proof:
        return Draft(goal).then("extensionality", old, new, by=argument).by(recalled)

    return Same(old, new, resting_on(facts, _statement(old, new), tactic))


def congruent(term: Term, parts: Sequence[Same]) -> Same:
    """An operator that binds no variable, with each argument rewritten."""
    new = term.rebuild(*(part.new for part in parts))
    facts = [part.fact for part in parts if part.evidence is not None]
    if facts and new.op != term.op:  # a fraction, or the opposite of a number, has become a number
        return Same(term, new, whatever([part.old for part in parts], eq(term, new), *facts))
    return _extensional(term, new, list(map(almost_surely, facts)) if term.operator.averages else facts)


def inside(term: Term, part: Same) -> Same:
    """An operator with those arguments rewritten that are the part."""
    return congruent(term, [part if arg is part.old else Same(arg, arg) for arg in term.args])


def under_binder(term: Term, variable: Term, where: Term, body: Same) -> Same:
    """A binder whose body has been rewritten at an arbitrary member of its range."""
    new = term.rebuild(variable, where, body.new)
    return _extensional(term, new, [generalised(variable, where, body.fact)] if body.evidence else [])


def over_same_range(old: Term, new: Term, *facts: Fact) -> Same:
    """Two binders with one body, whose ranges arithmetic shows to be the same."""
    if alike(old, new):
        return Same(old, new)

    def each(goal: Goal) -> Proof:
        return step(goal, "fix", fresh("i", goal.claim, *goal.hypotheses), by=recalled)

    def tactic(goal: Goal) -> Proof:
        return Draft(goal).then("extensionality", old, new, by=each).by(recalled)

    return Same(old, new, derived(_statement(old, new), *facts, by=tactic))


def under_condition(term: Term, integrand: Same, given: Same) -> Same:
    """A conditional expectation, with its integrand and what is given rewritten."""
    new = apply("value", apply("regression", integrand.new, given.new), given.new)
    facts = [part.fact for part in (integrand, given) if part.evidence is not None]
    return _extensional(term, new, [*map(almost_surely, facts), *(facts[-1:] if given.evidence else ())])


def carried(fact: Fact, same: Same) -> Fact:
    """From a fact, the formula that it is equivalent to."""
    if same.evidence is None:
        return fact.stated(same.new)
    sides = [side for formula in same[:2] if formula.op in COMPARISONS for side in formula.args]
    return whatever(sides, same.new, fact.stated(same.old), same.fact)


def carried_back(fact: Fact, same: Same) -> Fact:
    if same.evidence is None:
        return fact.stated(same.old)
    sides = [side for formula in same[:2] if formula.op in COMPARISONS for side in formula.args]
    return whatever(sides, same.old, fact.stated(same.new), same.fact)
