"""Vectors, matrices and sequences."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from numeric.meanings.evaluator import Evaluator, Scope, number, on_values, operator
from numeric.meanings.logic import equal
from numeric.meanings.nodes import Node
from numeric.meanings.values import (
    TIED,
    TRUE,
    Array,
    Numbers,
    OutOfReach,
    Terms,
    Value,
    best,
    certain,
    coordinates,
    gather,
    joined,
    listed,
    within,
)

#: A matrix whose singular values are further apart than this may be singular.
_CONDITION = 1e7


def transposed(data: Numbers) -> Numbers:
    return np.swapaxes(data, -1, -2)


def _guarded(function: Callable[[Numbers], Numbers], data: Numbers) -> Numbers:
    """A function of LAPACK's, which gives NaN for a matrix with an undefined entry."""
    defined = np.isfinite(data).all(axis=(-2, -1))
    result = function(np.where(defined[..., None, None], data, np.eye(*data.shape[-2:])))
    return np.where(defined.reshape(defined.shape + (1,) * (result.ndim - defined.ndim)), result, np.nan)


def eigenvalues(a: Array) -> Numbers:
    """Those of the symmetric part, in rising order."""
    return _guarded(np.linalg.eigvalsh, (a.data + transposed(a.data)) / 2)


def _singular_values(a: Array) -> Numbers:
    return _guarded(lambda data: np.linalg.svd(data, compute_uv=False), a.data)


def _invertible(a: Array) -> Numbers:
    values = _singular_values(a)
    regular = best(values[..., -1] * _CONDITION > values[..., 0] + 1e-3)
    return np.where(np.isnan(best(values[..., 0])), np.nan, np.where(regular, TRUE, -TIED))


def _inverse(a: Array) -> Array:
    regular = np.asarray(_invertible(a) > 0)[..., None, None]
    return Array(_guarded(np.linalg.inv, np.where(regular, a.data, np.nan)))


def _at(a: Array, i: Numbers, j: Numbers) -> Numbers:
    (rows, columns), i, j = a.shape, best(i), best(j)
    inside = (i % 1 == 0) & (j % 1 == 0) & (i >= 1) & (i <= rows) & (j >= 1) & (j <= columns)
    place = np.where(inside, (i - 1) * columns + j - 1, 0).astype(int)
    return np.where(inside, gather(np.moveaxis(coordinates(a), -1, 0), place), np.nan)


def _power_norm(a: Array, p: Numbers) -> Numbers:
    p = np.where(p > 0, p, np.nan)
    return (np.abs(coordinates(a)) ** p[..., None]).sum(axis=-1) ** (1 / p)


def norm(value: Value) -> Numbers:
    """Euclidean, Frobenius, or the size of a number."""
    return np.sqrt((coordinates(value) ** 2).sum(axis=-1))


def _entry(sequence: Value, index: Numbers) -> Value:
    if not isinstance(sequence, Terms):
        raise OutOfReach("a number stands for a sequence")
    return sequence.at(best(number(index)))


@operator("array", "zeros", "ones", "identity", "matrix")
def _sized(ev: Evaluator, node: Node, scope: Scope) -> Array:
    sizes = [ev.size(arg, scope) for arg in (node.args[1:] if node.op == "array" else node.args[:2])]
    shape = sizes[0], sizes[-1]
    if 0 in shape:
        raise OutOfReach("an array has no entries")
    if node.op == "matrix":
        entries = joined([ev.value(arg, scope) for arg in node.args[2:]])
        return Array(entries.reshape((*entries.shape[:-1], *shape)))
    if node.op != "array":
        return Array(np.eye(shape[0]) if node.op == "identity" else np.full(shape, float(node.op == "ones")))
    value = ev.value(node.args[0], scope)
    if not isinstance(value, Array):
        raise OutOfReach("a number stands for an array")
    if value.shape == shape:
        return value
    kept = value.data[..., : shape[0], : shape[1]]
    filled = np.zeros((*kept.shape[:-2], *shape))
    filled[..., : kept.shape[-2], : kept.shape[-1]] = kept
    return Array(filled)


def _symmetric(ev: Evaluator, a: Array) -> Numbers:
    exactly = best((a.data == transposed(a.data)).all(axis=(-2, -1)))
    return np.where(exactly, TRUE, equal(ev, a, Array(transposed(a.data))))


@operator("psd", "pd")
def _definite(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    a = ev.value(node.args[0], scope)
    values = eigenvalues(a)
    least, size = values[..., 0], best(np.abs(values).max(axis=-1))
    positive = ev.at_most(size, size + least) if node.op == "psd" else -ev.at_most(size + least, size)
    return np.minimum(_symmetric(ev, a), positive)


@operator("eigmax", "eigmin")
def _extreme_eigenvalue(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    a = ev.value(node.args[0], scope)
    values = eigenvalues(a)
    found = np.where(_symmetric(ev, a) > 0, values[..., -1 if node.op == "eigmax" else 0], np.nan)
    return within(found, 1e-14 * np.abs(values).max(axis=-1)) if ev.careful else found


@operator("signs")
def _signs(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    count = ev.size(node.args[1], scope)
    terms = coordinates(ev.value(node.args[0], scope), count)
    return best(certain((np.abs(terms) == (np.arange(terms.shape[-1]) < count)).all(axis=-1)))


on_values("plus", lambda *parts: Array(reduce(np.add, [a.data for a in parts])))
on_values("scale", lambda c, a: Array(np.asarray(number(c))[..., None, None] * a.data))
on_values("hadamard", lambda a, b: Array(a.data * b.data))
on_values("matmul", lambda a, b: Array(a.data @ b.data))
on_values("transpose", lambda a: Array(transposed(a.data)))
on_values("diag", lambda a: Array(a.data * np.eye(a.shape[0])))
on_values("inverse", _inverse)
on_values("invertible", _invertible)
on_values("at", _at)
on_values("inner", lambda a, b: (a.data * b.data).sum(axis=(-2, -1)))
on_values("trace", lambda a: np.trace(a.data, axis1=-2, axis2=-1))
on_values("det", lambda a: _guarded(np.linalg.det, a.data))
on_values("norm", norm)
on_values("pnorm", _power_norm)
on_values("maxnorm", lambda a: np.abs(a.data).max(axis=(-2, -1)))
on_values("opnorm", lambda a: _singular_values(a)[..., 0])
on_values("entry", _entry)
on_values("vector", lambda *terms: listed(terms))
