"""Sizes and other plain numbers, drawn many at a time until they meet the hypotheses about them alone."""

from __future__ import annotations

from itertools import product

import numpy as np
from numpy.random import Generator

from numeric.instances.plan import Plan
from numeric.meanings.evaluator import Evaluator
from numeric.meanings.nodes import AVERAGING, BINDERS, Node, constant
from numeric.meanings.ranges import range_of
from numeric.meanings.values import Numbers

_ROWS, _ROUNDS = 240, 24
_ROUND_NUMBERS = (-2, -1, -1, -0.5, 0, 0, 0.25, 0.5, 0.5, 1, 1, 1, 2, 3)


def reals(rng: Generator, count: int) -> Numbers:
    kinds = (
        rng.normal(size=count) * 1.5,
        rng.random(count),
        rng.lognormal(size=count) * np.where(rng.random(count) < 0.85, 1, -1),
        rng.choice(_ROUND_NUMBERS, count),
    )
    return np.choose(rng.integers(len(kinds), size=count), kinds)


def _draw(rng: Generator, plan: Plan, name: str, *, widely: bool) -> Numbers:
    sorts = plan.sorts
    near = rng.choice([0, *sorted(c for c in sorts.constants if np.isfinite(c))], _ROWS)
    wide = rng.random(_ROWS) < 0.4 * widely
    if name in sorts.whole or name in sorts.limits:
        if name in sorts.dimensions or (name in sorts.limits and plan.ops & {"E", "P", "Var", "Esign"}):
            usual = rng.choice([0, 1, 2, 2, 2, 3, 3, 3, 4][name in sorts.dimensions :], _ROWS)
            roomy = not plan.random and plan.ops.isdisjoint(("Esign", "sup", "inf", "argmin", "argmax"))
            usual = np.where(rng.random(_ROWS) < 0.1 * roomy, rng.integers(5, 8, _ROWS), usual)
        else:
            usual = rng.choice([-3, -1, 0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 9, 12], _ROWS)
        whole = np.where(wide, np.round(near) + rng.integers(-2, 7, _ROWS), usual).astype(float)
        return whole if name in sorts.whole else whole + 0.5 * (rng.random(_ROWS) < 0.1)
    if sorts.named(name).is_label:
        return rng.integers(1, 5, _ROWS).astype(float)
    scaled = reals(rng, _ROWS) * 10.0 ** rng.integers(-3, 3, _ROWS)
    return np.where(wide, np.where(rng.random(_ROWS) < 0.5, near, 0) + scaled, reals(rng, _ROWS))


def _implied(plan: Plan) -> list[Node]:
    """What the bounds of an unknown must meet for there to be one."""
    pairs: list[tuple[Node, Node]] = []
    for name, traits in plan.traits.items():
        bounds = traits.bounds
        if name not in plan.scalars:
            pairs += product(bounds.get("low", ()), bounds.get("high", ()))
        pairs += product(bounds.get("strongly_convex", ()), bounds.get("smooth", ()))
        pairs += [
            (constant(0), b)
            for trait in ("lipschitz", "smooth", "oscillation")
            for b in bounds.get(trait, ())
        ]
    return [Node("le", *pair) for pair in pairs]


def _not_empty(plan: Plan) -> list[Node]:
    """That the claim's ranges have members."""
    ranges = [range_of(node) for node in dict.fromkeys(plan.claim.walk()) if node.op in BINDERS]
    return [Node("le", low, high) for r in ranges for (low, _), (high, _) in product(r.lows, r.highs)]


def draw_scalars(rng: Generator, plan: Plan, ev: Evaluator) -> list[dict[str, float]]:
    """Rows of values. Those of a failing hypothesis are drawn again, and the best rows are kept."""
    wanted = _not_empty(plan)
    conditions = [
        condition
        for condition in (*(rule.formula for rule in plan.rules), *_implied(plan), *wanted)
        if condition.free and condition.free <= {*plan.scalars}
        if condition.ops.isdisjoint(BINDERS | AVERAGING | {"array", "zeros", "ones", "identity"})
        if condition.op != "eq" or all(map(plan.sorts.is_whole, condition.args))
    ]
    columns = {name: _draw(rng, plan, name, widely=False) for name in plan.scalars}
    for turn in range(_ROUNDS):
        with ev.axis(_ROWS, constant(0), {}) as places:
            scope = {name: column[places] for name, column in columns.items()}
            failing = {c: ~ev.along(ev.value(c, scope) > 0, places).reshape(_ROWS) for c in conditions}
        for condition in {*wanted} & {*failing}:
            failing[condition][::8] = False  # An empty range cannot confirm a claim, but it can refute one.
        failures = sum((mask * (1 if c in wanted else 9) for c, mask in failing.items()), np.zeros(_ROWS))
        if (failures == 0).mean() > 0.6 or turn == _ROUNDS - 1:
            break
        for name in plan.scalars:
            blamed = np.any([mask for c, mask in failing.items() if name in c.free], axis=0)
            again = blamed & (rng.random(_ROWS) < 0.6)
            columns[name] = np.where(again, _draw(rng, plan, name, widely=turn > 4), columns[name])
    kept = np.flatnonzero(failures == failures.min())
    return [{name: float(column[row]) for name, column in columns.items()} for row in rng.permutation(kept)]
