"""How far a statement is from being true, as numbers that Newton's method can bring to zero."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from numeric.meanings.algebra import eigenvalues, transposed
from numeric.meanings.evaluator import Evaluator, Scope
from numeric.meanings.logic import paired
from numeric.meanings.nodes import Node, bare
from numeric.meanings.ranges import set_of
from numeric.meanings.values import Array, Finite, Numbers, Value, best, padded

#: By how much a strict inequality is made to hold.
_STRICT = 1e-3
_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq", "and": "or", "or": "and"}


class Rows(NamedTuple):
    """Numbers along a first axis, which should all be 0, or at most 0."""

    values: Numbers
    equations: bool


Residual: TypeAlias = Callable[[Evaluator, Node, Scope], list[Rows]]
#: The operators that have residuals. The binders and the averages enter their own.
RESIDUALS: dict[str, Residual] = {}


def negation(formula: Node) -> Node:
    match formula:
        case Node("not", (inner,)):
            return inner
        case Node("and" | "or" as op, parts):
            return Node(_OPPOSITE[op], *map(negation, parts))
        case Node("forall" | "exists" as op, (variable, where, body)):
            return Node("exists" if op == "forall" else "forall", variable, where, negation(body))
    return Node(_OPPOSITE[formula.op], *formula.args) if formula.op in _OPPOSITE else Node("not", formula)


def residuals(ev: Evaluator, formula: Node, scope: Scope) -> list[Rows]:
    """None, if no small change can make the statement true."""
    return RESIDUALS[formula.op](ev, formula, scope) if formula.op in RESIDUALS else []


def rows_of(ev: Evaluator, entries: Numbers, *, equations: bool) -> Rows:
    """The rows that lie along the last axis of the entries."""
    return Rows(best(np.moveaxis(padded(entries, ev.axes + 1), -1, 0)), equations)


def folded(rows: list[Rows], mask: Numbers) -> list[Rows]:
    """The rows from within a binder, with one for each of its places. Those outside the mask are met."""
    masked = ((np.where(mask, values, 0.0 if equations else -1.0), equations) for values, equations in rows)
    return [Rows(values.reshape((-1, *values.shape[2:])), equations) for values, equations in masked]


def matrix_of(rows: list[Rows]) -> tuple[Numbers, Numbers]:
    """All the rows in one array, and which of them are equations."""
    batch = np.broadcast_shapes(*(values.shape[1:] for values, _ in rows))
    values = np.concatenate([np.broadcast_to(values, (len(values), *batch)) for values, _ in rows])
    return values, np.concatenate([np.full(len(values), equations) for values, equations in rows])


def _difference(ev: Evaluator, a: Value, b: Value) -> list[Rows]:
    x, y = paired(a, b)
    return [rows_of(ev, x - y, equations=True)] if x.shape[-1] == y.shape[-1] else []


def _comparison(ev: Evaluator, formula: Node, scope: Scope) -> list[Rows]:
    if all(map(ev.world.sorts.is_whole, formula.args)):
        return []
    a, b = (ev.value(arg, scope) for arg in formula.args)
    if formula.op in ("eq", "equal"):
        return _difference(ev, a, b)
    # Newton's method is slow to bring down a side that grows fast, unless it is compared by its logarithm.
    gap = np.arcsinh(a) - np.arcsinh(b)
    excess = (gap if formula.op[0] == "l" else -gap) + _STRICT * (formula.op[1] == "t")
    return [rows_of(ev, np.asarray(excess)[..., None], equations=False)]


def _definite(ev: Evaluator, formula: Node, scope: Scope) -> list[Rows]:
    a = ev.value(formula.args[0], scope)
    negative = rows_of(ev, 50 * _STRICT * (formula.op == "pd") - eigenvalues(a), equations=False)
    return [*_difference(ev, a, Array(transposed(a.data))), negative]


def _nearest(options: list[tuple[list[Rows], Numbers]]) -> list[Rows]:
    """The rows of the option that is the least far from true. Each comes with a cost to add."""
    costs = []
    for rows, cost in options:
        misses = (np.abs(values) if equations else np.maximum(values, 0) for values, equations in rows)
        costs.append(np.nan_to_num(reduce(np.add, (miss.sum(axis=0) for miss in misses), cost), nan=np.inf))
    chosen = np.argmin(np.stack(np.broadcast_arrays(*costs)), axis=0)
    return [
        Rows(np.where(chosen == k, values, 0.0 if equations else -1.0), equations)
        for k, (rows, _) in enumerate(options)
        for values, equations in rows
    ]


def _either(ev: Evaluator, formula: Node, scope: Scope) -> list[Rows]:
    options = [(residuals(ev, part, scope), part) for part in formula.args]
    return _nearest(
        [(rows, 0.0 if rows else np.where(ev.value(part, scope) > 0, -1.0, np.inf)) for rows, part in options]
    )


def _member(ev: Evaluator, formula: Node, scope: Scope) -> list[Rows]:
    element, where = formula.args
    if where.op in ("argmin", "argmax", "space") or ev.world.sorts.is_whole(element):
        return []
    x = ev.value(element, scope)
    if where.op == "setof" and bare(where.args[2]) is where.args[0]:
        return residuals(ev, where.args[1], {**scope, where.args[0].name: x})
    collection = set_of(ev, where, scope)
    if isinstance(collection, Finite):
        options = [(_difference(ev, x, y), np.where(there, 0.0, np.inf)) for y, there in collection.members]
        return _nearest(options) if options else []
    return _difference(ev, x, collection.project(x)) if collection.project else []


RESIDUALS.update(
    dict.fromkeys(("eq", "equal", "le", "lt", "ge", "gt"), _comparison),
    psd=_definite,
    pd=_definite,
    member=_member,
)
RESIDUALS["or"] = _either
RESIDUALS["and"] = lambda ev, formula, scope: [r for part in formula.args for r in residuals(ev, part, scope)]
