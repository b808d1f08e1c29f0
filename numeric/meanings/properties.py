"""Properties of functions, by their defining inequalities at the points of the range."""

from functools import reduce

import numpy as np

from numeric.meanings.algebra import norm
from numeric.meanings.calculus import applied, has_slope, slope
from numeric.meanings.evaluator import Evaluator, Scope, number, operator
from numeric.meanings.nodes import Node
from numeric.meanings.probes import for_all, members
from numeric.meanings.residuals import RESIDUALS, Rows, folded, rows_of
from numeric.meanings.values import TRUE, Numbers, Value, best, certain, coordinates, shaped_like, spotted


def _distance(a: Value, b: Value) -> Numbers:
    return norm(shaped_like(a, coordinates(a) - coordinates(b)))


def _sides(ev: Evaluator, node: Node, u: Value, v: Value, scope: Scope) -> list[tuple[Numbers, Numbers]]:
    """Pairs of a smaller and a larger side, which the property has at two points."""
    f, constant = node.args[0], number(ev.value(node.args[1], scope)) if node.args[1:] else 0.0
    if node.op in ("lipschitz", "smooth"):
        measure = slope if node.op == "smooth" else applied
        return [(_distance(measure(ev, f, u, scope), measure(ev, f, v, scope)), constant * _distance(u, v))]
    at_u, at_v, sag = applied(ev, f, u, scope), applied(ev, f, v, scope), constant / 2 * _distance(u, v) ** 2
    return [
        (
            applied(ev, f, shaped_like(u, t * coordinates(u) + (1 - t) * coordinates(v)), scope)
            + t * (1 - t) * sag,
            t * at_u + (1 - t) * at_v,
        )
        for t in ((0.5, 0.07, 0.7) if ev.careful else (0.5, 0.13))
    ]


@operator("convex", "strongly_convex", "lipschitz", "smooth")
def _at_pairs(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    f = node.args[0]
    with members(ev, f, scope, 2) as first, members(ev, f, scope, 2) as second:
        sides = _sides(ev, node, first.value, second.value, scope)
        grade = for_all(first, for_all(second, reduce(np.minimum, (ev.at_most(*pair) for pair in sides))))
    return np.minimum(grade, _differentiable(ev, node, scope)) if node.op == "smooth" else grade


def _pair_residuals(ev: Evaluator, node: Node, scope: Scope) -> list[Rows]:
    with members(ev, node.args[0], scope, 3) as first, members(ev, node.args[0], scope, 3) as second:
        sides = _sides(ev, node, first.value, second.value, scope)
        rows = [rows_of(ev, np.asarray(low - high - 1e-9)[..., None], equations=False) for low, high in sides]
    return folded(folded(rows, second.inside > 0), first.inside > 0)


@operator("differentiable")
def _differentiable(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    with members(ev, node.args[0], scope, 2) as each:
        grades = has_slope(ev, node.args[0], each.value, scope)
        # A fixed step says nothing very near the end of a range, or where the values are huge.
        size = norm(each.value)
        telling = ((size == 0) | (size > 0.02)) & (size < 20)
        return for_all(each, np.where(telling, grades, TRUE))


@operator("continuous")
def _continuous(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    f = node.args[0]
    with members(ev, f, scope) as each:
        here, x, grades = applied(ev, f, each.value, scope), coordinates(each.value), []
        for side in (1, -1):
            near, nearer = (shaped_like(each.value, x + side * h * (1 + np.abs(x))) for h in (1e-5, 1e-8))
            far, close = (best(_distance(applied(ev, f, y, scope), here)) for y in (near, nearer))
            inside = ev.value(f.args[1], {**scope, f.args[0].name: near}) > 0
            grades.append(np.where(inside, spotted(certain(close <= 0.8 * far + 1e-7)) + 0 * close, TRUE))
        return for_all(each, np.minimum(*grades))


def _supported(ev: Evaluator, node: Node, u: Value, scope: Scope) -> tuple[Numbers, Numbers]:
    f, x, g = node.args[0], ev.value(node.args[1], scope), ev.value(node.args[2], scope)
    rise = (coordinates(g) * (coordinates(u) - coordinates(x))).sum(axis=-1)
    return applied(ev, f, x, scope) + rise, applied(ev, f, u, scope)


@operator("subgradient")
def _subgradient(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    f, x = node.args[0], ev.value(node.args[1], scope)
    with members(ev, f, scope) as each:
        near = shaped_like(x, coordinates(x) + 0.01 * coordinates(each.value))
        inside = ev.value(f.args[1], {**scope, f.args[0].name: near})
        far, close = (ev.at_most(*_supported(ev, node, u, scope)) for u in (each.value, near))
        return for_all(each, np.minimum(far, np.where(inside > 0, close, TRUE)))


def _gradient_residuals(ev: Evaluator, node: Node, scope: Scope) -> list[Rows]:
    x, g = (ev.value(arg, scope) for arg in node.args[1:])
    return [rows_of(ev, coordinates(slope(ev, node.args[0], x, scope)) - coordinates(g), equations=True)]


RESIDUALS.update(dict.fromkeys(("convex", "strongly_convex", "lipschitz", "smooth"), _pair_residuals))
RESIDUALS["subgradient"] = _gradient_residuals
