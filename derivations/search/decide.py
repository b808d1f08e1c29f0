"""Settle a problem: look for a counterexample and for a proof, the cheap attempts first."""

from contextlib import suppress
from dataclasses import dataclass

from derivations.errors import InputError
from derivations.kernel import Goal, Proof, Refutation, Theorem, check, obligations, suppositions
from derivations.search.drafts import Stuck
from derivations.search.prover import WORK, Prover
from derivations.search.refute import find_counterexample, find_example
from derivations.search.structures import finite
from derivations.terms import FALSE, Problem, Term, fresh
from derivations.terms.binding import UNKNOWN
from derivations.terms.sequences import body_at, range_at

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
    """Raises InputError if the hypotheses are contradictory, or one of them or the claim is never defined."""
    refutation = counterexample(problem, thorough=False)
    if refutation is not None:
        return refutation
    refuse_if_empty(problem, work * _BRIEF)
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


def refuse_if_empty(problem: Problem, work: float = WORK * _BRIEF) -> None:
    """Raises InputError if no point meets the hypotheses and has the claim defined."""
    if find_example(problem) is not None:
        return
    (supposed, given), (conditions, main) = suppositions(problem), obligations(problem)
    contradict = "the hypotheses contradict each other"
    questions = [(supposed[0], contradict, False)] if supposed else []
    for goal in supposed:
        complaint = f"a hypothesis is not defined on the whole of its range: it needs {goal.claim}"
        questions.append((goal.assuming(goal.claim), complaint, _never_holds(goal.claim)))
    questions.append((given, contradict, False))
    if own := [goal.claim for goal in conditions[len(supposed) :]]:
        complaint = f"the claim is nowhere defined: it needs {', '.join(map(str, own))}"
        questions.append((main, complaint, any(map(_never_holds, own))))
    for goal, complaint, shown in questions:
        if shown or _is_absurd(goal.showing(FALSE), work):
            typed = "; ".join(map(str, problem.given))
            raise InputError(complaint + (f" (given {typed})" if typed else ""))


def _is_absurd(goal: Goal, work: float) -> bool:
    proof = _attempt(goal, work) if goal.hypotheses else None
    if proof is not None:
        check(goal, proof)
    return proof is not None


def _never_holds(condition: Term) -> bool:
    """Whether the condition is a `forall` that leaves nothing open, and fails at some value."""
    unknown = any(part.op in (*UNKNOWN, "rvar") for part in condition.walk())
    if condition.op != "forall" or condition.free or unknown:
        return False
    ranges: list[Term] = []
    while condition.op == "forall":
        value = fresh("v", condition, *ranges)
        ranges, condition = [*ranges, range_at(condition, value)], body_at(condition, value)
    return find_counterexample(Problem(condition, tuple(ranges)), thorough=False) is not None
