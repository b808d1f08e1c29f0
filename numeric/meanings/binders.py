"""Quantifiers, sums, products, extrema, and arrays and sequences given by a formula."""

import numpy as np

from numeric.meanings.evaluator import Evaluator, Scope, number, operator
from numeric.meanings.extrema import minimum
from numeric.meanings.nodes import Node
from numeric.meanings.probes import for_all, members
from numeric.meanings.ranges import listing, range_of
from numeric.meanings.residuals import RESIDUALS, Rows, folded, residuals
from numeric.meanings.values import Array, Numbers, OutOfReach, Terms, Value, coordinates, listed, pick


@operator("forall", "exists")
def _quantifier(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    sign = 1 if node.op == "forall" else -1
    with members(ev, node, scope) as each:
        return sign * for_all(each, sign * ev.value(node.args[2], each.scope))


def _each_residual(ev: Evaluator, node: Node, scope: Scope) -> list[Rows]:
    if node.args[2].op not in RESIDUALS:
        return []
    with members(ev, node, scope) as each:
        return folded(residuals(ev, node.args[2], each.scope), each.inside > 0)


RESIDUALS["forall"] = _each_residual


@operator("sum", "sums", "prod", "Esign")
def _accumulate(ev: Evaluator, node: Node, scope: Scope) -> Value:
    with members(ev, node, scope) as each:
        if not each.complete:
            raise OutOfReach("a sum or a product has a range that cannot be listed")
        there, body = ev.decide(each.inside), ev.value(node.args[2], each.scope)
    if node.op == "sums":
        there = there[..., None, None]
        return Array(np.where(there == 0, 0.0, there * body.data).sum(axis=0))
    terms = np.where(there == 0, float(node.op == "prod"), there * number(body))
    total = (
        terms.prod(axis=0)
        if node.op == "prod"
        else ev.summed(terms.sum(axis=0), lambda: np.abs(terms).sum(axis=0))
    )
    return total / there.sum(axis=0) if node.op == "Esign" else total


@operator("sup", "inf")
def _extremum(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    sign = -1 if node.op == "sup" else 1
    if listing(ev, node, scope) is None:
        ev.doubts.add("search")
        return sign * minimum(ev, node, scope).value
    with members(ev, node, scope) as each:
        there, body = ev.decide(each.inside), number(ev.value(node.args[2], each.scope))
    least = np.where(there == 0, np.inf, sign * there * body).min(axis=0)
    return sign * np.where(np.isinf(least), np.nan, least)


@operator("stack")
def _stack(ev: Evaluator, node: Node, scope: Scope) -> Array:
    with members(ev, node, scope) as each:
        if not (each.inside > 0).all():
            raise OutOfReach("the number of rows is not one positive number")
        rows = ev.along(coordinates(ev.value(node.args[2], each.scope)), each.places, 1)
    return Array(np.moveaxis(rows, 0, -2))


@operator("sequence")
def _sequence(ev: Evaluator, node: Node, scope: Scope) -> Terms:
    def at(index: Numbers) -> Value:
        inner = {**scope, node.args[0].name: index}
        there, body = ev.decide(ev.value(node.args[1], inner)) == 1, ev.value(node.args[2], inner)
        return pick((there & (index % 1 == 0)).astype(int), [listed([body]).at(np.float64(0)), body])

    last = np.max(range_of(node).ends(ev, scope)[1])
    return Terms(at, max(0, int(last)) if abs(last) < 100 else ev.world.length)
