"""Derivatives, integrals, series and limits."""

from collections.abc import Callable
from contextlib import suppress

from derivations.kernel import Goal, Proof
from derivations.search.calculus import (
    comparison,
    continuity,
    derivatives,
    integrability,
    integrals,
    laws,
    limits,
    mean_value,
    nearby,
    series,
    staircase,
    tails,
)
from derivations.search.calculus.work import Methods, Work, plain
from derivations.search.drafts import Draft, Stuck
from derivations.search.strategy import Search, Strategy
from derivations.search.structures.atoms import atoms, one_name_each, operators

METHODS = Methods(
    values={
        "call": derivatives.defined_value,
        "value": derivatives.applied_value,
        "derivative": derivatives.derivative_value,
        "limit": limits.limit_value,
        "limit_up": limits.limit_value,
        "integral": integrals.integral_value,
        "oriented": integrals.oriented_value,
        "series": series.series_value,
    },
    claims={
        "differentiable_at": derivatives.prove_differentiable_at,
        "differentiable": derivatives.prove_differentiable,
        "continuous": continuity.prove_continuous,
        "integrable": integrability.prove_integrable,
        "tends": limits.prove_tends,
        "tends_up": series.prove_convergent,
        "exists": nearby.prove_eventually,
    },
    limit=limits.limit,
    laws=laws.with_laws,
)
_WORKED_OUT = tuple(op for op in METHODS.values if op not in ("call", "value"))


def _strategy(tactic: Callable[[Work, Goal], Proof], ops: tuple[str, ...]) -> Strategy:
    return Strategy(lambda search, goal: tactic(Work(search, METHODS), goal), ops)


def _regular(search: Search, goal: Goal) -> Proof:
    """A claim that something exists or is continuous."""
    if goal.claim.op not in METHODS.claims:
        raise Stuck(goal)
    return Work(search, METHODS).show(goal)


def _by_values(work: Work, goal: Goal) -> Proof:
    """Work out the derivatives, limits, integrals and series, and prove what is left."""
    found = [formula for formula in (goal.claim, *plain(goal)) if atoms(_WORKED_OUT, formula)]
    draft = work.rewritten(Draft(goal), [goal.claim, *found] if found else [], METHODS.values)
    draft = one_name_each(draft)
    if not draft.steps:
        raise Stuck(goal)
    with suppress(Stuck):
        return draft.by(work.show)
    if not operators(draft.goal.claim).isdisjoint(_WORKED_OUT):
        return draft.by(work.search.solve)
    return draft.keep(h for h in draft.goal.hypotheses if h.op not in METHODS.claims).by(work.search.solve)


def _by_angles(work: Work, goal: Goal) -> Proof:
    for wholly in (False, True):
        draft = laws.with_angles_expanded(Draft(goal), wholly=wholly)
        with suppress(Stuck):
            if draft.steps:
                return draft.by(work.search.scalar)
    raise Stuck(goal)


_TOTALS = ("integral", "oriented", "series")
STRATEGIES: tuple[Strategy, ...] = (
    Strategy(_regular, tuple(METHODS.claims), repeats=True, closes=True),
    _strategy(_by_values, _WORKED_OUT),
    _strategy(lambda work, goal: comparison.compare(work, goal, staircase.with_staircases), _TOTALS),
    _strategy(limits.by_order, ("limit", "limit_up")),
    _strategy(mean_value.by_slopes, ("derivative", "oriented")),
    _strategy(mean_value.by_identities, ("derivative",)),
    _strategy(mean_value.by_rolle, ("derivative", "oriented")),
    _strategy(tails.from_tails, ("forall",)),
    _strategy(_by_angles, laws.TRIGONOMETRIC),
)
