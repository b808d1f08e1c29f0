"""Arithmetic, and functions from numbers to numbers. A new one is an entry in FUNCTIONS."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from numeric.meanings.evaluator import OPERATORS, TIE, Evaluator, Scope, number, operator
from numeric.meanings.nodes import Node
from numeric.meanings.values import Numbers, best


class Function(NamedTuple):
    #: Its values, with NaN where it is undefined.
    floats: Callable[..., Numbers]
    smooth: bool = True
    #: The nearest point at which it jumps, or off which it is undefined.
    step: Callable[[Numbers], Numbers] | None = None


def _on_integers(function: Callable[..., int]) -> Callable[..., Numbers]:
    """A function of a natural number and further integers, as far as floats go."""

    def one(*xs: float) -> float:
        if not all(x.is_integer() for x in xs) or not 0 <= xs[0] <= 5_000:
            return math.nan
        value = function(*map(int, xs))
        return float(value) if value.bit_length() < 1_000 else math.nan

    return np.vectorize(lambda *xs: one(*map(float, xs)), otypes=[float])


FUNCTIONS: Mapping[str, Function] = {
    "exp": Function(np.exp),
    "log": Function(lambda x: np.log(np.where(x == 0, np.nan, x))),
    "log2": Function(lambda x: np.log2(np.where(x == 0, np.nan, x))),
    "sqrt": Function(lambda x: np.sqrt(np.where((x < 0) & (x > -1e-14), 0.0, x)), smooth=False),
    "abs": Function(np.abs, smooth=False),
    "sign": Function(np.sign, smooth=False, step=np.zeros_like),
    "cosh": Function(np.cosh),
    "sinh": Function(np.sinh),
    "tanh": Function(np.tanh),
    "atan": Function(np.arctan),
    "sin": Function(np.sin),
    "cos": Function(np.cos),
    "floor": Function(np.floor, smooth=False, step=np.round),
    "ceil": Function(np.ceil, smooth=False, step=np.round),
    "factorial": Function(_on_integers(lambda n: math.factorial(min(n, 200))), step=np.round),
    "binomial": Function(_on_integers(lambda n, k: math.comb(n, k) if k >= 0 else 0), step=np.round),
}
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
