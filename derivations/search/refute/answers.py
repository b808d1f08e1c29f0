"""Facts for a model: answers to what the kernel cannot work out in it, each with its proof."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from derivations.kernel import Evaluator, Fact, Goal, Model, Proof, Question, Unanswered
from derivations.kernel.entries import written_out
from derivations.search.drafts import Draft, Stuck, arith, step
from derivations.search.refute.guesses import guesses
from derivations.terms import TRUE, ZERO, Problem, Term, conjuncts, fresh, negate, surely
from derivations.terms.binders import body_at, range_at

#: Finds a proof of a goal, if it can.
Prove: TypeAlias = Callable[[Goal], Proof | None]
MAX_FACTS = 24


def truth_in(problem: Problem, model: Model) -> bool | None:
    """The truth of the claim, or None if a hypothesis fails. May raise ArithmeticError."""
    evaluator = Evaluator(model)
    if all(evaluator.holds(surely(h), evaluator.constants) for h in problem.given):
        return evaluator.holds(surely(problem.claim), evaluator.constants)
    return None


def _plainly(goal: Goal) -> Proof:
    if goal.claim.op == "forall":
        return step(goal, "fix", fresh("v", goal.claim, *goal.hypotheses), by=_plainly)
    return step(goal, "split", by=_plainly) if goal.claim.op == "and" else arith(goal, 2)


class Answers:
    """Answers questions until it has failed on so many. It finds witnesses with `example`."""

    def __init__(
        self, prove: Prove | None, example: Callable[[Problem], Model | None], failures: int
    ) -> None:
        self._prove, self._example, self._failures = prove, example, failures
        self._facts: dict[Question, Fact | None] = {}

    def completed(self, problem: Problem, model: Model) -> tuple[Model, bool | None]:
        """The model with the facts that it needs, and `truth_in` it. May raise ArithmeticError."""
        while True:
            try:
                return model, truth_in(problem, model)
            except Unanswered as unanswered:
                fact = self._fact(unanswered.question)
                if fact is None or fact in model.facts or len(model.facts) == MAX_FACTS:
                    raise
                model = replace(model, facts=(*model.facts, fact))

    def _fact(self, question: Question) -> Fact | None:
        if question not in self._facts and self._failures > 0:
            self._facts[question], tried = None, set()
            for answer in (answer for answer in guesses(question) if answer not in tried):
                tried.add(answer)
                with suppress(Stuck):
                    self._facts[question] = Fact(question.term, answer, self._settle(question.goal(answer)))
                    break
            else:
                self._failures -= 1
        return self._facts.get(question)

    def _settle(self, goal: Goal) -> Proof:
        """A proof of a claim in which nothing is unknown."""
        if goal.claim.op == "and":
            return self._in_turn(goal)
        with suppress(Stuck):
            return step(goal, "entries", (goal.claim,), by=_plainly)
        # The prover has theorems about functions as wholes, which their definitions would hide.
        ways = (self._by_prover, self._by_entries)[
            :: 1 if any(p.op == "lambda" for p in goal.claim.walk()) else -1
        ]
        for tactic in (self._by_witness, self._by_counterexample, *ways):
            with suppress(Stuck):
                return tactic(goal)
        raise Stuck(goal)

    def _in_turn(self, goal: Goal) -> Proof:
        draft = Draft(goal)
        for part in conjuncts(goal.claim):
            draft = draft.have(part, by=self._settle)
        return draft.by()

    def _by_prover(self, goal: Goal) -> Proof:
        if self._prove is None or (proof := self._prove(goal)) is None:
            raise Stuck(goal)
        return proof

    def _by_entries(self, goal: Goal) -> Proof:
        if written_out(goal.claim) is goal.claim:
            raise Stuck(goal)
        return step(goal, "entries", (goal.claim,), by=self._settle)

    def _point(self, goal: Goal, quantifier: Term) -> list[Term]:
        """For each layer of an `exists` or a `forall`, a value at which the body holds, or fails."""
        names, wanted, body = list[Term](), list[Term](), quantifier
        while body.op == quantifier.op:
            names.append(fresh("v", quantifier, *names))
            wanted, body = [*wanted, range_at(body, names[-1])], body_at(body, names[-1])
        if any(part.op == "rvar" for part in quantifier.walk()):
            raise Stuck(goal)
        found = self._example(Problem(TRUE, (*wanted, body if quantifier.op == "exists" else negate(body))))
        if found is None:
            raise Stuck(goal)
        return [dict(found.values).get(name, ZERO) for name in names]

    def _by_witness(self, goal: Goal) -> Proof:
        if goal.claim.op != "exists":
            raise Stuck(goal)
        draft = Draft(goal)
        for value in self._point(goal, goal.claim):
            draft = draft.then("witness", value, by=self._settle)
        return draft.by(self._settle)

    def _by_counterexample(self, goal: Goal) -> Proof:
        """For a claim that denies one or more `forall`s."""
        denied = negate(goal.claim)
        if goal.claim.op != "not":
            raise Stuck(goal)
        if denied.op != "forall" and any(part.op == "forall" for part in conjuncts(written_out(denied))):
            return self._by_entries(goal)
        for formula in (part for part in conjuncts(denied) if part.op == "forall"):
            with suppress(Stuck):
                draft = Draft(goal).then("contradiction")
                for value in self._point(goal, formula):
                    draft, formula = (
                        draft.then("instance", formula, value, by=self._settle),
                        body_at(formula, value),
                    )
                fails = negate(formula)
                return draft.have(fails, by=lambda side: self._settle_apart(side, goal)).by()
        raise Stuck(goal)

    def _settle_apart(self, side: Goal, goal: Goal) -> Proof:
        """A proof that does without what was supposed for the sake of a contradiction."""
        return Draft(side).keep(goal.hypotheses).by(self._settle)
