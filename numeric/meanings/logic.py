"""Comparisons, connectives and cases. `and`, `or` and `piecewise` read from left to right."""

import numpy as np

from numeric.meanings.evaluator import OPERATORS, Evaluator, Scope, number, operator
from numeric.meanings.nodes import Node
from numeric.meanings.values import (
    TIED,
    TRUE,
    Array,
    Finite,
    Numbers,
    Region,
    Terms,
    Value,
    all_of,
    any_of,
    best,
    certain,
    coordinates,
    error,
)

#: Floats do these without rounding on the round numbers at which sides meet.
_UNROUNDED = frozenset(
    {"name", "num", "add", "neg", "abs", "min", "max", "sum", "ind", "card", "at", "entry", "array"}
    | {"and", "integer", "le", "vector"}
)


def equal(ev: Evaluator, a: Value, b: Value) -> Numbers:
    """The grade of an equation between two values of any sort."""
    if isinstance(a, Finite) and isinstance(b, Finite):
        pairs = ((a, b), (b, a))
        grades = (np.where(there, belongs(ev, x, t), TRUE) for s, t in pairs for x, there in s.members)
        return all_of(grades)
    if not (isinstance(a, Array | Terms) or isinstance(b, Array | Terms)):
        return ev.at_most(number(a), number(b), both_ways=True)
    x, y = paired(a, b)
    if x.shape[-1] != y.shape[-1]:
        return np.float64(-TRUE)
    gap = np.abs(x - y).max(axis=-1)
    size = np.maximum(np.abs(x).max(axis=-1), np.abs(y).max(axis=-1))
    if gap.ndim and gap.shape[-1] == 2:
        gap = best(gap) + np.arange(2) * np.abs(np.diff(x - y, axis=-2)).max(axis=-1)
    return ev.at_most(best(size) + gap, best(size), both_ways=True)


def paired(a: Value, b: Value) -> tuple[Numbers, Numbers]:
    """The coordinates of two values, with sequences taken to one length."""
    length = max(value.length if isinstance(value, Terms) else 0 for value in (a, b))
    return coordinates(a, length), coordinates(b, length)


def same(a: Value, b: Value, tolerance: float = 1e-9) -> Numbers:
    """Where two points are one, as when members or outcomes are counted."""
    x, y = paired(a, b)
    if x.shape[-1] != y.shape[-1]:
        return np.False_
    return best((np.abs(x - y) <= tolerance * (1 + np.abs(x))).all(axis=-1))


def belongs(ev: Evaluator, x: Value, collection: Finite | Region) -> Numbers:
    if isinstance(collection, Region):
        return collection.contains(x)
    grades = (
        np.where(there, TRUE if x is y else _sharpened(equal(ev, x, y), x, y), -TRUE)
        for y, there in collection.members
    )
    return any_of(grades)


def _sharpened(grade: Numbers, x: Value, y: Value) -> Numbers:
    """A point that is a member to the last digit is one."""
    return grade if isinstance(x, Finite) else np.where(same(x, y, 0.0), TRUE, grade)


@operator("eq", "ne", "equal", "le", "ge", "lt", "gt")
def _compare(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    left, right = node.args[::-1] if node.op in ("ge", "lt") else node.args
    a, b = ev.value(left, scope), ev.value(right, scope)
    sign = -1 if node.op in ("ne", "lt", "gt") else 1
    equation = node.op in ("eq", "ne", "equal")
    if ev.world.sorts.is_whole(left) and ev.world.sorts.is_whole(right):
        gap = best(a - b)
        if not np.any(np.abs(a) + 1e16 * error(a - b) > 1e15):
            return sign * np.where(np.isnan(gap), np.nan, certain(gap == 0 if equation else gap <= 0))
    grade = equal(ev, a, b) if equation else ev.at_most(number(a), number(b))
    if (left.ops | right.ops) <= _UNROUNDED and node.free.isdisjoint(ev.world.computed):
        grade = np.where(np.isnan(grade), grade, _sharpened(grade, a, b))
    return sign * grade


@operator("and", "or")
def _connect(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    sign = 1 if node.op == "and" else -1
    result = sign * ev.value(node.args[0], scope)
    for part in node.args[1:]:
        if (result == -TRUE).all():
            break
        grade = sign * ev.value(part, scope)
        result = np.where(result < 0, np.fmin(result, grade), np.minimum(result, grade))
    return sign * result


@operator("integer")
def _integer(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    x = number(ev.value(node.args[0], scope))
    grade = ev.at_most(x - np.round(best(x)), 0.0, both_ways=True)
    sure = node.args[0].op in ("name", "num") or ev.world.sorts.is_whole(node.args[0])
    return np.where(np.abs(best(x)) > 1e15, TIED, np.where(sure & (best(x) % 1 == 0), TRUE, grade))


@operator("event")
def _event(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    x = number(ev.value(node.args[0], scope))
    return np.where(np.isnan(best(x) + error(x)), np.nan, certain(best(x) != 0))


@operator("piecewise")
def _piecewise(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    result: Numbers = np.float64(np.nan)
    undecided: Numbers = np.True_
    for value, test in zip(node.args[::2], node.args[1::2], strict=True):
        truth = ev.decide(np.where(undecided, ev.value(test, scope), -TRUE))
        if (truth == 1).any():
            result = np.where(truth == 1, number(ev.value(value, scope)), result)
        undecided = undecided & (truth == 0)
    return result


OPERATORS.update(
    {
        "true": lambda ev, node, scope: np.float64(TRUE),
        "false": lambda ev, node, scope: np.float64(-TRUE),
        "not": lambda ev, node, scope: -ev.value(node.args[0], scope),
        "ind": lambda ev, node, scope: ev.decide(ev.value(node.args[0], scope)),
    }
)
