"""Facts for a model: answers to what the kernel cannot work out in it, each with its proof."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derivations.kernel import Evaluator, Fact, Model, Question, Unanswered
from derivations.search.drafts import Stuck
from derivations.search.refute.closed_claims import ClosedClaims, Example, Prove, chosen_in
from derivations.search.refute.guesses import guesses
from derivations.terms import TRUE, Problem, Term, fresh, surely
from derivations.terms.operators.sets import member

MAX_FACTS = 24


def truth_in(problem: Problem, model: Model) -> bool | None:
    """The truth of the claim, or None if a hypothesis fails. May raise ArithmeticError."""
    evaluator = Evaluator(model)
    if all(evaluator.holds(surely(h), evaluator.constants) for h in problem.given):
        return evaluator.holds(surely(problem.claim), evaluator.constants)
    return None


class Answers:
    """Answers questions until it has failed on so many. It finds witnesses with `example`."""

    def __init__(self, prove: Prove | None, example: Example, failures: int) -> None:
        self._claims, self._example, self._failures = ClosedClaims(prove, example), example, failures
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

    def _guesses(self, question: Question) -> Iterator[Term]:
        if question.term.op not in ("choice", "projection"):
            yield from guesses(question)
            return
        x = fresh("x", question.term)
        if (
            found := self._example(Problem(TRUE, (member(x, chosen_in(question.term).args[0]),)))
        ) is not None:
            yield dict(found.values)[x]

    def _fact(self, question: Question) -> Fact | None:
        if question not in self._facts and self._failures > 0:
            self._facts[question], tried = None, set()
            for answer in (answer for answer in self._guesses(question) if answer not in tried):
                tried.add(answer)
                with suppress(Stuck):
                    proof = self._claims.value(question.goal(answer), question.term, answer)
                    self._facts[question] = Fact(question.term, answer, proof)
                    break
            else:
                self._failures -= 1
        return self._facts.get(question)
