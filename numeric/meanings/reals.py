"""Arithmetic, and the functions of the table, with care where they jump or round."""

from functools import reduce

import numpy as np

from numeric.meanings.evaluator import OPERATORS, TIE, Evaluator, Scope, number, operator
from numeric.meanings.nodes import Node
from numeric.meanings.values import Numbers, best
from numeric.real_functions import FUNCTIONS

#: What can give a term a kink or a jump.
ROUGH = frozenset(name for name, f in FUNCTIONS.items() if not f.smooth) | frozenset(
    {"min", "max", "ind", "piecewise", "P", "sup", "inf", "norm", "pnorm", "maxnorm", "opnorm"}
    | {"eigmax", "eigmin", "projection"}
)
JUMPING = frozenset({"ind", "piecewise", "sign", "floor", "ceil", "card", "choice"})


def _snapped(ev: Evaluator, node: Node, x: Numbers, step: Numbers) -> Numbers:
    """Within rounding of a jump, the argument is taken to be at it."""
    near = np.abs(x - step) <= TIE * (1 + np.abs(x))
    if near.any() and not ev.world.sorts.is_whole(node):
        ev.doubts.add("tie")
    return np.where(near, step, x)


@operator(*FUNCTIONS)
def _function(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    function, args = FUNCTIONS[node.op], [number(ev.value(arg, scope)) for arg in node.args]
    if function.step:
        pairs = zip(node.args, args, strict=True)
        return function.floats(*(_snapped(ev, arg, x, function.step(x)) for arg, x in pairs))
    result = function.floats(*args)
    if ev.careful and node.op == "exp":
        result = np.where(result < 1e-300, np.nan, result)
    return result if node.op == "abs" else ev.rounded(result)


_FOLDS = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}


@operator(*_FOLDS)
def _fold(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    parts = [number(ev.value(arg, scope)) for arg in node.args]
    result = reduce(_FOLDS[node.op], parts)
    return ev.summed(result, lambda: sum(map(np.abs, parts))) if node.op == "add" else result


@operator("div")
def _divide(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    a, b = (number(ev.value(arg, scope)) for arg in node.args)
    return ev.rounded(a / np.where(b == 0, np.nan, b))


@operator("pow")
def _power(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    base, power = (number(ev.value(arg, scope)) for arg in node.args)
    if node.args[1].op != "num" or power <= 0:
        base = np.where(np.isnan(base + power) | ((base == 0) & (power <= 0)), np.nan, base)
        power = np.where(np.isnan(base), np.nan, np.where(base < 0, best(power), power))
    result = np.power(base, power)
    return result if ev.world.sorts.is_whole(node.args[0]) and not np.any(power % 1) else ev.rounded(result)


OPERATORS.update(
    num=lambda ev, node, scope: np.float64(node.number),
    pi=lambda ev, node, scope: ev.rounded(np.float64(np.pi)),
    e=lambda ev, node, scope: ev.rounded(np.float64(np.e)),
    neg=lambda ev, node, scope: -number(ev.value(node.args[0], scope)),
)
