"""The order in which strategies are tried, and the way from a proposed position to a verdict."""

from collections.abc import Iterable, Iterator
from itertools import islice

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
FLOAT_WORK, BALL_WORK = 14_000, 16_000
#: How many seeming ties the kernel may reject in one pass.
MAX_DOUBTS = 8
#: A value that costs more bits than this is worth a few more batches of proposals.
CLUMSY, PATIENCE = 18, 4


def find_counterexample(problem: Problem, *, thorough: bool | None = None) -> Refutation | None:
    """A simple counterexample, if one is found.

    `thorough=False` runs only the quick pass and `thorough=True` only the deep one; the default is both.
    """
    with np.errstate(all="ignore"):
        found = None if thorough else _simplest(_quick(problem))
        if found is None and thorough is not False:
            found = _simplest(_deep(problem))
        return found


def is_plainly_false(problem: Problem) -> bool:
    """Whether the quick pass refutes the problem. No work goes into making the counterexample simple."""
    with np.errstate(all="ignore"):
        return any(next(_confirmed(chart, batch, []), None) for chart, batch in _quick(problem))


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
    """The positions that the kernel confirms. Those that it rejects go into `doubts`, which limits the work."""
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
        if not (cloud.slack(np.ones(cloud.count)) > 1e-13)[cloud.truth == 1].any():
            yield chart, cloud.simplest(cloud.feasible, 2)  # floats saw nothing but overflow and ties


def _size(unfolding: Unfolding) -> int:
    """The work of one evaluation."""
    nodes = {part for formula in (unfolding.claim, *unfolding.given) for part in formula.walk()}
    return len(nodes) + 8 * sum(node.op == "var" for node in nodes) + 10


def _deep(problem: Problem) -> Proposals:
    rng = np.random.default_rng(1)
    shapes = list(unfoldings(problem, 4))
    clouds = []
    for unfolding in shapes:
        for order in orders(unfolding):
            chart = Chart(unfolding, order, tangencies=True)
            clouds.append(Cloud.random(chart, rng, 4000 if _size(unfolding) < 500 else 500))
            yield chart, _suspects(clouds[-1], 5)
    clouds = [cloud for cloud in clouds if cloud.chart.axes]
    minima = []
    for cloud in clouds:
        descent, alarms = Descent(cloud, rng), 3
        for _ in range(min(60, max(FLOAT_WORK // len(clouds), 3000) // _size(cloud.chart.unfolding))):
            tried = descent.step()
            if alarms and (clear := (tried.truth == 0) & (tried.slack(np.ones(tried.count)) < 0)).any():
                alarms -= 1
                yield cloud.chart, tried.simplest(clear, 2)
        minima.append(descent.lowest(4))
    for cloud, lowest in zip(clouds[:6], minima, strict=False):
        chart = cloud.chart
        count = BALL_WORK // min(6, len(clouds)) // _size(chart.unfolding)
        yield chart, islice((near for position in lowest for near in contacts(chart, position)), count // 2)
        tight = cloud.simplest(cloud.slack(np.ones(cloud.count)) < 1e-13, 2)
        bases = list(dict.fromkeys([*cloud.simplest(cloud.feasible, 2), *tight, *lowest]))
        yield (
            chart,
            islice(extremes.one_at_a_time(chart, bases[: 1 if len(chart.axes) == 1 else None]), count),
        )
        if len(chart.axes) > 1:
            yield chart, islice(extremes.together(chart, bases, rng), count)
    for unfolding in shapes[:3]:
        chart = Chart(unfolding, orders(unfolding)[0])
        yield chart, solver.models(chart, negate(unfolding.claim), (1, 2))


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
