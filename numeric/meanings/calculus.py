"""Derivatives by finite differences, integrals by quadrature, and limits and series by extrapolation."""

from functools import lru_cache

import numpy as np

from numeric.meanings.evaluator import Evaluator, Scope, number, operator
from numeric.meanings.nodes import Node
from numeric.meanings.ranges import range_of
from numeric.meanings.reals import JUMPING, ROUGH
from numeric.meanings.residuals import RESIDUALS, Rows, rows_of
from numeric.meanings.values import (
    SPOTTED,
    Array,
    Numbers,
    Value,
    best,
    certain,
    coordinates,
    error,
    padded,
    shaped_like,
    spotted,
    within,
)

_OFFSETS = np.array([0.0, 1, -1, 2, -2, 4, -4])


def applied(ev: Evaluator, f: Node, x: Value, scope: Scope) -> Value:
    """A function's formula gives its value also outside its range."""
    return ev.value(f.args[2], {**scope, f.args[0].name: x})


def _partials(ev: Evaluator, f: Node, x: Value, scope: Scope, *, second: bool = False) -> Numbers:
    """The partial derivatives of f, or of its gradient, along a first axis. They are NaN at a kink."""
    point = coordinates(x)
    size = point.shape[-1]
    h = 2.0 ** (-11 if ev.careful else -10) * np.clip(np.abs(point).max(axis=-1, keepdims=True), 0.1, None)
    steps = np.multiply.outer(_OFFSETS, np.eye(size)).reshape(-1, size)
    with ev.axis(len(steps), f.args[2], {**scope, f.args[0].name: x}) as places:
        y = shaped_like(x, point + h * steps[places])
        values = ev.along(
            coordinates(slope(ev, f, y, scope) if second else applied(ev, f, y, scope)), places, 1
        )
    at = values.reshape((len(_OFFSETS), size, *values.shape[1:]))
    fine, middling, coarse = ((at[k] - at[k + 1]) / (2 * h * _OFFSETS[k]) for k in (1, 3, 5))
    found, rougher = (4 * fine - middling) / 3, (4 * middling - coarse) / 3
    # The two one-sided slopes differ by an amount that halves with the step, unless there is a kink.
    kink = np.abs(2 * (at[1] + at[2] - 2 * at[0]) - (at[3] + at[4] - 2 * at[0]) / 2) / h
    off = np.abs(found - rougher) + 1e-15 * np.abs(at[0]) / h
    found = np.where(kink + off < 2e-3 * (1e-1 + np.abs(found)), found, np.nan)
    return found + np.arange(2)[:, None] * (off / 4 + kink / 8)


def slope(ev: Evaluator, f: Node, x: Value, scope: Scope) -> Value:
    """The derivative, or the gradient."""
    return shaped_like(x, np.moveaxis(_partials(ev, f, x, scope)[..., 0], 0, -1))


def has_slope(ev: Evaluator, f: Node, x: Value, scope: Scope, *, second: bool = False) -> Numbers:
    """The grade of being differentiable, once or twice. It is NaN where the function itself is."""
    found = np.isfinite(_partials(ev, f, x, scope, second=second)).all(axis=(0, -1))
    return spotted(certain(best(found))) + 0 * best(number(applied(ev, f, x, scope)))


@operator("derivative", "gradient", "hessian", "differentiable_at", "twice_differentiable_at")
def _differentiate(ev: Evaluator, node: Node, scope: Scope) -> Value:
    f, x = node.args[0], ev.value(node.args[1], scope)
    if node.op == "hessian":
        return Array(np.moveaxis(_partials(ev, f, x, scope, second=True), 0, -1))
    if node.op in ("derivative", "gradient"):
        return slope(ev, f, x, scope)
    return has_slope(ev, f, x, scope, second=node.op.startswith("twice"))


@lru_cache(maxsize=10)
def _double_exponential(count: int) -> tuple[Numbers, Numbers]:
    """Nodes s on the whole line that thin out fast, and their spacing."""
    u = np.linspace(-3.4, 3.4, count) + 1e-3
    return np.pi * np.sinh(u), np.pi * np.cosh(u) * (u[1] - u[0])


def _quadrature(
    ev: Evaluator, f: Node, low: Numbers, high: Numbers, scope: Scope, conditions: list[Node]
) -> tuple[Numbers, Numbers]:
    """The integral from low to high, and where the function seems to be integrable."""
    nested = ev.load(f, scope) > 8 or not f.args[2].ops.isdisjoint(("integral", "oriented"))
    count = (241 if nested else 2_401) + (160 if ev.careful else 0)
    with ev.axis(count, f, scope) as places:
        s, ds = (table[places] for table in _double_exponential(count))
        share, width = 1 / (1 + np.exp(np.abs(s))), high - low
        cases = [np.isfinite(width), np.isfinite(low), np.isfinite(high)]
        between = np.where(s < 0, low + width * share, high - width * share)
        x = np.select(cases, [between, low + np.exp(s), high - np.exp(s)], np.sinh(s))
        dx = ds * np.select(cases, [width * share * (1 - share), np.exp(s), np.exp(s)], np.cosh(s))
        inner = {**scope, f.args[0].name: x}
        values = number(ev.value(f.args[2], inner))
        for condition in conditions:
            values = np.where(ev.value(condition, inner) > 0, values, 0.0)
        # Floats cannot reach into the very ends. What is lost there shows as a jump.
        lost = (~np.isfinite(values) & ((np.abs(s) > 12) | (np.abs(x) > 25))) | (x == low) | (x == high)
        terms = ev.along(np.where(lost, 0.0, values * dx), places)
    size = np.abs(terms).sum(axis=0)
    ends = np.abs(terms[[0, -1]]).sum(axis=0) * count
    off = np.abs(np.diff(terms, 6, axis=0)).sum(axis=0) / 48 + ends + 1e-9 * size
    cut = np.abs(np.diff(terms, axis=0) * np.diff(ev.along(lost, places), axis=0)).sum(axis=0) * count / 20
    converges = best(off + cut <= 0.05 * size + 1e-12)
    if (size < 1e-9).any():  # A narrow peak may lie between the nodes.
        ev.doubts.add("search")
    return within(np.where(converges, terms.sum(axis=0), np.nan), off + cut), converges


@operator("integral", "integrable")
def _integral(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    where = range_of(node)
    if where.whole:
        return np.float64(0 if node.op == "integral" else SPOTTED)
    low, high = where.ends(ev, scope)
    value, converges = _quadrature(ev, node, low, np.maximum(low, high), scope, where.others)
    return value if node.op == "integral" else spotted(certain(converges))


@operator("oriented")
def _oriented(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    a, b = (number(ev.value(arg, scope)) for arg in node.args[1:])
    f = Node("lambda", node.args[0].args[0], Node("le", *node.args[1:]), node.args[0].args[2])
    return _quadrature(ev, f, a, b, scope, [])[0] + 0 * (a + b)


def _extrapolated(values: Numbers) -> tuple[Numbers, Numbers]:
    """The limit along a first axis, on which the distance to it shrinks geometrically; and its error.

    It is the steadiest run among the values and their repeated Aitken transforms, and of equals the earliest.
    """
    steps = np.abs(np.diff(values, axis=0))
    closing = steps[1:] <= 0.9 * steps[:-1] + 1e-9 * (1 + np.abs(values[2:]))
    limits, errors, table = [], [], values
    for level in range(4):
        if (count := len(table) - 3) < 1:
            break
        moves = np.abs(np.diff(table, axis=0))
        steady = np.all([closing[k : k + count] for k in range(2 * level + 2)], axis=0)
        off = 2 * (moves[1:-1] + moves[2:]) + moves[:-2] / 4 + 1e-11 * (1 + np.abs(table[3:]))
        floor = padded(1e-13 * 2.0 ** np.arange(count), 1).reshape((-1,) + (1,) * (table.ndim - 1))
        limits.append(table[3:])
        errors.append(np.where(steady & np.isfinite(off), off + floor, np.inf))
        first, bend = np.diff(table, axis=0)[1:], np.diff(table, 2, axis=0)
        table = table[2:] - np.where(bend == 0, 0.0, first**2 / bend)
    found, off = np.concatenate(limits), np.concatenate(errors)
    place = off.argmin(axis=0)[None]
    limit, off = np.take_along_axis(found, place, 0)[0], np.take_along_axis(off, place, 0)[0]
    return np.where(off < 1e-2 * (1 + np.abs(limit)), limit, np.nan), off


def _common_limit(ev: Evaluator, first: Numbers, second: Numbers) -> Numbers:
    """The limit that two ways of approach share. An approach that is None does not exist."""
    found = [_extrapolated(values) for values in (first, second) if values is not None]
    (a, a_off), (b, b_off) = found[0], found[-1]
    off = a_off + b_off
    if (off > 1e-6 * (1 + np.abs(a))).any():  # Where the values creep, the error is no more than a guess.
        ev.doubts.add("search")
    return within(np.where(np.abs(a - b) <= 10 * off + 1e-6 * np.abs(a), a, np.nan), off + np.abs(a - b))


def _limit(ev: Evaluator, f: Node, point: Numbers | None, scope: Scope) -> Numbers:
    """At the point from both sides or, if there is none, far out along even and odd numbers."""
    body, name = f.args[2], f.args[0].name
    if not body.ops.isdisjoint(ROUGH | JUMPING):
        ev.doubts.add("search")
    counted = range_of(f).whole and not body.ops.isdisjoint(("sum", "prod", "factorial", "binomial"))
    count, approaches = 9 if counted else 24, []
    for side in (1, -1):
        with ev.axis(count, f, scope) as places:
            far = 2.0 ** (places + (2 if counted else 3)) * (1.5 if ev.careful else 1)
            x = far + (side < 0) if point is None else point + side / far
            inside = ev.along(ev.value(f.args[1], {**scope, name: x}) > 0, places)
            values = ev.along(np.where(inside, number(applied(ev, f, x, scope)), np.nan), places)
        approaches.append(values if inside[-1].any() else None)
    return np.float64(np.nan) if all(a is None for a in approaches) else _common_limit(ev, *approaches)


@operator("limit", "limit_up", "tends", "tends_up")
def _limits(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    args = [number(ev.value(arg, scope)) for arg in node.args[1:]]
    limit = _limit(ev, node.args[0], None if node.op.endswith("up") else args[0], scope)
    if node.op.startswith("limit"):
        return limit
    close = np.abs(best(limit - args[-1])) <= 3 * error(limit - args[-1]) + 1e-6 * (1 + np.abs(best(limit)))
    return spotted(certain(close)) + 0 * best(args[-1])


def _limit_residuals(ev: Evaluator, node: Node, scope: Scope) -> list[Rows]:
    args = [number(ev.value(arg, scope)) for arg in node.args[1:]]
    gap = best(_limit(ev, node.args[0], args[0] if node.op == "tends" else None, scope) - args[-1])
    return [rows_of(ev, gap[..., None], equations=True)]


RESIDUALS.update(tends=_limit_residuals, tends_up=_limit_residuals)


@operator("series")
def _series(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    if not node.args[2].ops.isdisjoint(JUMPING):
        ev.doubts.add("search")
    costly = ev.load(node, scope) > 20 or not node.args[2].ops.isdisjoint(
        ("sum", "prod", "factorial", "binomial")
    )
    counts = 2 ** np.arange(1, 9 if costly else 13) * (3 if ev.careful else 2)
    first = range_of(node).ends(ev, scope)[0]
    with ev.axis(int(counts[-1]) + 1, node, scope) as places:
        terms = ev.along(number(applied(ev, node, first + places, scope)), places)
    # Far out a term may overflow on the way, after the terms have died away.
    reached = np.logical_and.accumulate(np.isfinite(terms), axis=0)
    last = np.take_along_axis(terms, np.maximum(reached.sum(axis=0, keepdims=True) - 1, 0), 0)
    negligible = (np.abs(last) < 1e-14) & (reached.sum(axis=0) > 20)
    sums = np.cumsum(np.where(reached | ~negligible, terms, 0.0), axis=0)
    swallowed = 1e-14 * np.nansum(np.abs(terms), axis=0)
    return within(_common_limit(ev, sums[counts - 1], sums[counts]), swallowed)
