"""What a strategy is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from derivations.kernel import Goal, Proof, RuleError, gap, subgoals
from derivations.kernel.algebra import Algebra, Ratio, algebra
from derivations.search.drafts import Tactic, step
from derivations.search.scalar.forms import difficulty, transcendental
from derivations.search.scalar.preparation import prepare
from derivations.search.scalar.sampling import Samples, samples_of
from derivations.terms import ONE, TRUE, ZERO, Term, eq, variables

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
    #: What was cleared from the denominator to reach this claim. Putting it back may ease the derivative.
    cleared: Term = ONE
    #: The plans that have been drawn up for each way to differentiate, with their costs.
    opened: dict[object, list[tuple[float, Plan]]] = field(default_factory=dict)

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

    @cached_property
    def difficulty(self) -> float:
        return difficulty(self.ring, self.ratio)

    def positive(self, term: Term) -> Term:
        """The claim's relation, for another term."""
        return Term("lt" if self.strict else "le", (ZERO, term))


Strategy: TypeAlias = Callable[[Task], Iterator[Plan]]


def in_one_variable(strategy: Strategy) -> Strategy:
    return lambda task: strategy(task) if len(task.variables) == 1 else iter(())


def in_several_variables(strategy: Strategy) -> Strategy:
    return lambda task: strategy(task) if len(task.variables) > 1 else iter(())


def plausible(goal: Goal) -> bool:
    """Whether sampling has nothing against the goal."""
    prepared = prepare(goal).goal
    return samples_of(prepared).allows(prepared.claim)


def viable(task: Task, goal: Goal, rule: str, *args: Any) -> Plan | None:
    """The plan of proving a goal by one rule, unless it does not apply or sampling refutes a subgoal."""
    task.spend(1 + goal.claim.size / 40)
    try:
        left = subgoals(goal, rule, *args)
    except RuleError:
        return None
    if not all(plausible(subgoal) for subgoal in reversed(left[-3:]) if subgoal.claim is not TRUE):
        return None
    return lambda tactic: Proof(rule, args, tuple(map(tactic, left)))


def deferred(goal: Goal) -> Proof:
    """Stands for a proof while a plan is being drawn up, to see the goal that would come after it."""
    return Proof("deferred")


def split_for_sign(task: Task, term: Term) -> Term | None:
    """A case distinction that helps to give a term a strict sign: on its simplest factor that has none."""
    for factor in task.ring.factors(task.ring.normal(term))[1]:
        if task.samples.varies(factor):
            return (
                factor > 0 if task.slack > 1 or len(factor.free) == 1 or not transcendental(factor) else None
            )
        if not transcendental(factor) and not task.ring.nonzero(factor) and task.ring.weak_sign(factor):
            return eq(factor, 0)
    return None


def by_cases(goal: Goal, formula: Term) -> Plan:
    return lambda tactic: step(goal, "cases", formula, by=tactic)
