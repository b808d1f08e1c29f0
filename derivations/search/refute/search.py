"""The order in which strategies are tried, and the way from a proposed position to a verdict."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from derivations.kernel import Evaluator, Model, Refutation
from derivations.kernel.polynomials import TooLarge
from derivations.search.refute import extremes, solver
from derivations.search.refute.charts import Chart, Position, orders
from derivations.search.refute.clouds import Cloud
from derivations.search.refute.contacts import contacts
from derivations.search.refute.descent import Descent
from derivations.search.refute.shrinking import clumsiness, shrink
from derivations.search.refute.trials import PRECISIONS, Trial, attempt, confirm, model
from derivations.search.refute.unfolding import Unfolding, unfoldings
from derivations.terms import TRUE, Problem, negate, surely

#: Positions at which a strategy thinks the claim may fail, each batch with its chart.
Proposals = Iterator[tuple[Chart, Iterable[Position]]]

#: The work of the thorough pass in floats and in balls. A unit is the evaluation of one node of a term.
FLOAT_WORK, BALL_WORK = 18_000, 16_000
BRIEF_WORK = 1_200
#: How many seeming ties the kernel may reject in one pass.
MAX_DOUBTS = 8
#: A value that costs more bits than this is worth a few more batches of proposals.
CLUMSY, PATIENCE = 18, 4
#: A slack below this is lost in rounding.
TIGHT = 1e-13


def find_counterexample(problem: Problem, *, thorough: bool | None = None) -> Refutation | None:
    """A simple counterexample, if one is found.

    `thorough=False` runs only the quick pass and `thorough=True` only the deep one; the default is both.
    """
    with np.errstate(all="ignore"):
        found = None if thorough else _simplest(_quick(problem))
        if found is None and thorough is not False:
            found = _simplest(_deep(problem))
        return found


def is_plainly_false(problem: Problem, *, closely: bool = False) -> bool:
    """Whether the quick pass refutes the problem, or, if `closely`, a small part of the deep one does."""
    with np.errstate(all="ignore"):
        proposals = chain(_quick(problem), _brief(problem) if closely else ())
        return any(next(_confirmed(chart, batch, []), None) for chart, batch in proposals)


def find_example(problem: Problem) -> Model | None:
    """A model that meets the hypotheses, and in which the claim is defined, if one is found."""
    with np.errstate(all="ignore"):
        for chart, position in islice(((c, p) for c, batch in _feasible(problem) for p in batch), 200):
            trial = attempt(chart, position)
            if trial.truth is not None and (found := _example(chart, trial)):
                return found
    return None


def _example(chart: Chart, trial: Trial) -> Model | None:
    problem = chart.unfolding.problem
    try:
        found = model(chart, trial)
        evaluator = Evaluator(found)
        if all(evaluator.holds(surely(h), evaluator.constants) for h in problem.given):
            evaluator.holds(surely(problem.claim), evaluator.constants)
            return found
    except (ArithmeticError, TooLarge):
        pass
    return None


def _confirmed(chart: Chart, positions: Iterable[Position], doubts: list[Trial]) -> Iterator[Trial]:
    """The positions that the kernel confirms. Those it rejects go into `doubts`, which is bounded."""
    for position in positions:
        trial = attempt(chart, position, PRECISIONS)
        if not trial.fails or len(doubts) >= 2 * MAX_DOUBTS:
            continue
        if trial.at.unsure and (len(doubts) >= MAX_DOUBTS or trial.is_extreme):
            continue
        if confirm(chart, trial):
            yield trial
        else:
            doubts.append(trial)


def _simplest(proposals: Proposals) -> Refutation | None:
    """The first counterexample, made simple. If it stays clumsy, the next few batches may do better."""
    doubts: list[Trial] = []
    found: list[tuple[float, Refutation]] = []
    patience = PATIENCE
    for chart, positions in proposals:
        for first in islice(_confirmed(chart, positions, doubts), 2):
            for trial in reversed([first, *shrink(chart, first)]):
                if refutation := confirm(chart, trial):
                    found.append((clumsiness(chart, trial), refutation))
                    break
            if found[-1][0] <= CLUMSY:
                return found[-1][1]
        patience -= bool(found)
        if not patience:
            break
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _suspects(cloud: Cloud, count: int) -> list[Position]:
    """The simplest positions at which the claim seems to fail: at a tie, or by a clear margin."""
    failing = cloud.truth == 0
    if not failing.any():
        return []
    clear = failing & (cloud.slack(np.ones(cloud.count)) < 0)
    return list(dict.fromkeys(cloud.simplest(failing, count) + cloud.simplest(clear, count)))


def _quick(problem: Problem) -> Proposals:
    rng = np.random.default_rng(0)
    for unfolding in unfoldings(problem, 2):
        chart = Chart(unfolding, orders(unfolding)[0])
        cloud = Cloud.random(chart, rng, 1500 if len(chart.axes) > 1 else 600)
        yield chart, _suspects(cloud, 2)
        if not (cloud.slack(np.ones(cloud.count)) > TIGHT)[cloud.truth == 1].any():
            yield chart, cloud.simplest(cloud.feasible, 2)  # floats saw nothing but overflow and ties


def _size(unfolding: Unfolding) -> int:
    """The work of one evaluation."""
    nodes = {part for formula in (unfolding.claim, *unfolding.given) for part in formula.walk()}
    return len(nodes) + 8 * sum(node.op == "var" for node in nodes) + 10


def _brief(problem: Problem) -> Proposals:
    rng = np.random.default_rng(1)
    for unfolding in list(unfoldings(problem, 2))[-1:]:
        chart, size = Chart(unfolding, orders(unfolding)[0]), _size(unfolding)
        if chart.axes:
            cloud = Cloud.random(chart, rng, 1000)
            for base in cloud.simplest(cloud.feasible, 1):
                yield chart, islice(extremes.one_at_a_time(chart, [base]), BRIEF_WORK // size)
            yield chart, Descent(cloud, rng).failures(min(6 * len(chart.axes), BRIEF_WORK // size))


def _deep(problem: Problem) -> Proposals:
    rng = np.random.default_rng(1)
    shapes = list(unfoldings(problem, 4))
    searched: list[tuple[Cloud, list[Position]]] = []
    for unfolding in shapes:
        size, clouds = _size(unfolding), []
        for order in orders(unfolding):
            chart = Chart(unfolding, order, tangencies=len(unfolding.weights) < 2)
            clouds.append(Cloud.random(chart, rng, 4000 if size < 300 else 1000))
            yield chart, _suspects(clouds[-1], 5)
        work = FLOAT_WORK // len(shapes) // len(clouds)
        for cloud in clouds if chart.axes else ():
            descent = Descent(cloud, rng)
            yield cloud.chart, descent.failures(min(50, max(work // size, 12 if size < 500 else 0)))
            searched.append((cloud, descent.lowest(4)))
    for cloud, lowest in searched[:6]:
        yield from _in_balls(cloud, lowest, BALL_WORK // len(searched[:6]), rng)
    for unfolding in shapes[:3]:
        chart = Chart(unfolding, orders(unfolding)[0])
        yield chart, solver.models(chart, negate(unfolding.claim), (1, 2))


def _in_balls(cloud: Cloud, lowest: list[Position], work: int, rng: np.random.Generator) -> Proposals:
    """What floats cannot see, starting from the simplest positions, the tight ones and the local minima."""
    chart = cloud.chart
    count = work // _size(chart.unfolding)
    tight = cloud.simplest(cloud.slack(np.ones(cloud.count)) < TIGHT, 8)
    yield chart, tight
    yield chart, islice((near for position in lowest for near in contacts(chart, position)), count // 2)
    bases = list(dict.fromkeys([*cloud.simplest(cloud.feasible, 2), *tight[:2], *lowest]))
    if len(chart.axes) == 1:
        yield chart, islice(extremes.one_at_a_time(chart, [cloud.position(0)]), count)
        return
    yield chart, islice(extremes.one_at_a_time(chart, bases), count)
    yield chart, islice(extremes.together(chart, bases, rng), count)


def _feasible(problem: Problem) -> Proposals:
    """Positions that seem to meet the hypotheses, by ever costlier means."""
    rng = np.random.default_rng(0)
    for count, charts, outcomes in ((60, 1, 3), (2000, 3, 4)):
        clouds = []
        for unfolding in unfoldings(problem, outcomes):
            for order in orders(unfolding)[:charts]:
                cloud = Cloud.random(Chart(unfolding, order), rng, count)
                clouds.append(cloud)
                yield cloud.chart, cloud.simplest(cloud.truth >= 0, 3)
                yield cloud.chart, cloud.simplest(cloud.feasible & np.isnan(cloud.truth), 3)
    for cloud in clouds[:: max(1, len(clouds) // 3)]:
        yield cloud.chart, solver.models(cloud.chart, TRUE, (1, 2))
        yield cloud.chart, map(cloud.position, range(0, cloud.count, cloud.count // 10))
        yield cloud.chart, islice(extremes.one_at_a_time(cloud.chart, [cloud.position(0)]), 40)
        descent = Descent(cloud, rng)
        for _ in range(min(20, 2000 // _size(cloud.chart.unfolding)) if cloud.chart.axes else 0):
            tried = descent.step()
            yield cloud.chart, tried.simplest(tried.truth >= 0, 1)
