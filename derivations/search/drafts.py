"""Writing a proof one step at a time.

A tactic takes a goal to its proof, or raises Stuck. A Draft is a proof with one goal still open:

    Draft(goal).have(x > 0).then("transform", "log", ZERO).by(prover.solve)
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from derivations.kernel import Goal, Proof, RuleError, subgoals
from derivations.kernel.arithmetic import settles
from derivations.kernel.polynomials import TooLarge
from derivations.terms import Term, conjuncts

Tactic: TypeAlias = Callable[[Goal], Proof]


class Stuck(Exception):
    """No proof was found for a goal. That says nothing about whether it is valid."""

    def __init__(self, goal: Goal) -> None:
        super().__init__(goal)
        self.goal = goal


def arith(goal: Goal, effort: int = 3, modes: Iterable[bool] = (False, True)) -> Proof:
    """The tactic for what Z3 settles, from the formulas as they stand or from their normal forms."""
    for normalise in modes:
        try:
            if settles(goal, normalise, effort):
                return Proof("arith", (normalise,))
        except TooLarge:
            continue
    raise Stuck(goal)


def _open(goal: Goal, rule: str, args: tuple[Any, ...]) -> list[Goal]:
    try:
        return subgoals(goal, rule, *args)
    except RuleError as error:
        raise Stuck(goal) from error


def _prove_each(goals: list[Goal], by: Tactic | Sequence[Tactic]) -> tuple[Proof, ...]:
    tactics = by if isinstance(by, Sequence) else [by] * len(goals)
    return tuple(tactic(goal) for tactic, goal in zip(tactics, goals, strict=True))


def step(goal: Goal, rule: str, *args: Any, by: Tactic | Sequence[Tactic] = arith) -> Proof:
    """Apply a rule, and prove its subgoals with one tactic, or with one each."""
    return Proof(rule, args, _prove_each(_open(goal, rule, args), by))


@dataclass(frozen=True)
class Draft:
    """The open goal, and the steps that led to it. Each method returns a new draft."""

    goal: Goal
    steps: tuple[Proof, ...] = ()  # each lacks its last premise

    def then(self, rule: str, *args: Any, by: Tactic | Sequence[Tactic] = arith) -> Draft:
        """Apply a rule, prove all its subgoals but the last, and go on with the last."""
        *sides, last = _open(self.goal, rule, args)
        return Draft(last, (*self.steps, Proof(rule, args, _prove_each(sides, by))))

    def have(self, formula: Term, by: Tactic = arith) -> Draft:
        known = all(part in self.goal.hypotheses for part in conjuncts(formula))
        return self if known else self.then("have", formula, by=by)

    def keep(self, hypotheses: Iterable[Term]) -> Draft:
        kept = tuple(dict.fromkeys(hypotheses))
        return self if kept == self.goal.hypotheses else self.then("keep", kept)

    def by(self, tactic: Tactic = arith) -> Proof:
        """Prove the open goal, and return the proof of the first one."""
        proof = tactic(self.goal)
        for earlier in reversed(self.steps):
            proof = Proof(earlier.rule, earlier.args, (*earlier.premises, proof))
        return proof
