"""What a strategy is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from derivations.kernel import Goal, Proof, RuleError, gap, subgoals
from derivations.kernel.algebra import Algebra, Ratio, algebra
from derivations.search.drafts import Draft, Tactic, step
from derivations.search.scalar.preparation import prepare
from derivations.search.scalar.sampling import Samples, samples_of
from derivations.terms import TRUE, ZERO, Term, variables

#: One way to prove a goal, given the tactic for the subgoals that it leaves.
Plan: TypeAlias = Callable[[Tactic], Proof]


@dataclass(frozen=True)
class Task:
    """A prepared goal, with the views of it that strategies share."""

    goal: Goal
    #: Charges units of work, each of a few milliseconds. Raises Stuck when there is none left.
    spend: Callable[[float], None]
    #: How many alternatives may still be tried: strategies look further when there are more.
    slack: int

    @cached_property
    def ring(self) -> Algebra:
        return algebra(self.goal.hypotheses)

    @cached_property
    def samples(self) -> Samples:
        return samples_of(self.goal)

    @cached_property
    def variables(self) -> list[Term]:
        return variables(self.goal.claim)

    @property
    def strict(self) -> bool:
        return gap(self.goal.claim)[0] == "lt"

    @property
    def f(self) -> Term:
        """The claim is 0 <= f, or 0 < f."""
        return gap(self.goal.claim)[1]

    @cached_property
    def ratio(self) -> Ratio:
        return self.ring.cancelled(self.ring.normal(self.f))

    def positive(self, term: Term) -> Term:
        """The claim's relation, for another term."""
        return Term("lt" if self.strict else "le", (ZERO, term))


Strategy: TypeAlias = Callable[[Task], Iterator[Plan]]


def plausible(goal: Goal) -> bool:
    """Whether sampling has nothing against the goal."""
    prepared = prepare(goal).goal
    return samples_of(prepared).allows(prepared.claim)


def planned(draft: Draft, rule: str, *args: Any) -> Plan | None:
    """The plan of going on by one rule, unless it does not apply or sampling refutes a subgoal."""
    try:
        left = subgoals(draft.goal, rule, *args)
    except RuleError:
        return None
    if not all(goal.claim is TRUE or plausible(goal) for goal in reversed(left)):
        return None
    return lambda tactic: draft.by(lambda goal: step(goal, rule, *args, by=tactic))


def by_cases(goal: Goal, formula: Term) -> Plan:
    return lambda tactic: step(goal, "cases", formula, by=tactic)
