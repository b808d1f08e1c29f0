"""The refuter of `prove`, with a small budget for what the kernel asks about a counterexample."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Model, Refutation
from derivations.kernel.polynomials import TooLarge
from derivations.search.prover import attempt
from derivations.search.refute import find_counterexample, find_example
from derivations.search.refute.answers import Answers
from derivations.terms import Problem, Term

MAX_SIZE = 2500
_prove = partial(attempt, work=120)


def counterexample(problem: Problem, *, thorough: bool | None) -> Refutation | None:
    with suppress(TooLarge, ArithmeticError):
        if problem.claim.size <= MAX_SIZE:
            return find_counterexample(problem, thorough=thorough, prove=_prove)
    return None


class Point:
    """A counterexample, at which other statements are evaluated."""

    def __init__(self, model: Model) -> None:
        self._model, self._answers = model, Answers(_prove, find_example, 2)
        self.values = dict(model.values)

    def meets(self, statement: Term) -> bool:
        """Raises ArithmeticError if that cannot be told."""
        return bool(self._answers.completed(Problem(statement), self._model)[1])
