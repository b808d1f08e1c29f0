"""Settle a problem: look for a counterexample and for a proof, the cheap attempts first."""

from contextlib import suppress
from dataclasses import dataclass

from derivations.errors import InputError
from derivations.kernel import Goal, Proof, Refutation, Theorem, check, obligations
from derivations.search.drafts import Stuck
from derivations.search.prover import WORK, Prover
from derivations.search.refute import find_counterexample, find_example
from derivations.search.structures import finite
from derivations.terms import FALSE, Problem

#: The share of the budget for a first attempt, and for each side question.
_BRIEF = 1 / 5


@dataclass(frozen=True)
class Open:
    """A problem that was neither proved nor refuted."""

    problem: Problem
    reason: str
    #: The part that no strategy could prove, if the search got as far as to single one out.
    goal: Goal | None = None


def decide(problem: Problem, *, work: float = WORK) -> Theorem | Refutation | Open:
    """Raises InputError if the hypotheses are contradictory, or the claim is nowhere defined."""
    refutation = counterexample(problem, thorough=False)
    if refutation is not None:
        return refutation
    if find_example(problem) is None:
        _refuse_if_empty(problem, work * _BRIEF)
    prover = Prover(work * _BRIEF)
    with suppress(Stuck):
        return theorem(problem, prover)
    refutation = counterexample(problem, thorough=True)
    if refutation is not None:
        return refutation
    prover.resume(work)
    with suppress(Stuck):
        return theorem(problem, prover)
    cause = "the budget of work ran out" if prover.work < 0 else "no strategy found a proof"
    return Open(problem, f"{cause}, and no counterexample was found", prover.left_open)


def counterexample(problem: Problem, *, thorough: bool) -> Refutation | None:
    found = find_counterexample(problem, thorough=thorough)
    if found is None and finite.needs_writing_out(problem):
        return finite.counterexample(problem, thorough=thorough)
    return found


def theorem(problem: Problem, prover: Prover) -> Theorem:
    """Prove the claim, and those of its conditions for being defined that can be. Raises Stuck."""
    conditions, main = obligations(problem)
    proof = prover.solve(main)
    return Theorem(problem, proof, tuple(_attempt(goal, WORK / 4) for goal in conditions))


def _attempt(goal: Goal, work: float) -> Proof | None:
    try:
        return Prover(work).solve(goal)
    except Stuck:
        return None


def _refuse_if_empty(problem: Problem, work: float) -> None:
    conditions, main = obligations(problem)
    questions = [((conditions[0] if conditions else main), "the hypotheses contradict each other")]
    if conditions:
        needs = ", ".join(str(goal.claim) for goal in conditions)
        questions.append((main, f"the claim is nowhere defined: it needs {needs}"))
    for goal, complaint in questions:
        absurd = goal.showing(FALSE)
        if absurd.hypotheses and (proof := _attempt(absurd, work)) is not None:
            check(absurd, proof)
            given = "; ".join(map(str, problem.given))
            raise InputError(complaint + (f" (given {given})" if given else ""))
