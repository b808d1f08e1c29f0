"""The order in which strategies are tried, and the way from a proposed position to a verdict."""

from collections.abc import Iterable, Iterator

import numpy as np

from derivations.kernel import Evaluator, Model, Refutation
from derivations.kernel.polynomials import TooLarge
from derivations.search.refute.charts import Chart, Position, orders
from derivations.search.refute.clouds import Cloud
from derivations.search.refute.shrinking import shrink
from derivations.search.refute.trials import attempt, confirm, model
from derivations.search.refute.unfolding import unfoldings
from derivations.terms import Problem, surely

Proposals = Iterator[tuple[Chart, Iterable[Position]]]


def find_counterexample(problem: Problem, *, thorough: bool | None = None) -> Refutation | None:
    """A simple counterexample, if one is found."""
    with np.errstate(all="ignore"):
        return _first(_quick(problem, 4 if thorough is not False else 2), doubts=3)


def _quick(problem: Problem, most: int) -> Proposals:
    rng = np.random.default_rng(0)
    for unfolding in unfoldings(problem, most):
        chart = Chart(unfolding, orders(unfolding)[0])
        cloud = Cloud.random(chart, rng, 1200)
        yield chart, cloud.simplest(cloud.truth == 0, 3)


def _first(proposals: Proposals, doubts: int) -> Refutation | None:
    for chart, positions in proposals:
        for position in positions:
            trial = attempt(chart, position)
            if trial.fails and confirm(chart, trial):
                for simple in reversed(shrink(chart, trial)):
                    if refutation := confirm(chart, simple):
                        return refutation
    return None


def find_example(problem: Problem) -> Model | None:
    """A model that meets the hypotheses, and in which the claim is defined, if one is found."""
    rng = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        for unfolding in unfoldings(problem, 3):
            chart = Chart(unfolding, orders(unfolding)[0])
            cloud = Cloud.random(chart, rng, 200)
            for position in cloud.simplest(cloud.truth >= 0, 3):
                trial = attempt(chart, position)
                try:
                    found = model(chart, trial)
                    evaluator = Evaluator(found)
                    if all(evaluator.holds(surely(h), evaluator.constants) for h in problem.given):
                        evaluator.holds(surely(problem.claim), evaluator.constants)
                        return found
                except (ArithmeticError, TooLarge):
                    continue
    return None
