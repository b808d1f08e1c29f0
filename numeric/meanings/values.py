"""Values, and degrees of truth, at many points at once.

Each binder puts a new axis in front of all others. Two axes are always there. The last has the best value
and, where that is inexact, a second one that is off by about its error. The one before is the solver's.
A number is an array over these axes, in which NaN stands for undefined or beyond reach.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

#: A number, a grade, or one of the classes below.
Value: TypeAlias = Any
Numbers: TypeAlias = Any

#: The grades of a true statement; a false one has their negatives. TIED: it turns on sides that are too
#: close to be sure of. SPOTTED: it was tried at some of infinitely many points.
TRUE, TIED, SPOTTED = 3.0, 2.0, 1.0
BASE_AXES = 2


class OutOfReach(Exception):
    """There is no way to work this out, or it is too much work."""


@dataclass
class Array:
    """A vector or a matrix. Its rows and columns are two further axes, at the end."""

    data: Numbers

    @property
    def shape(self) -> tuple[int, int]:
        return self.data.shape[-2], self.data.shape[-1]


@dataclass
class Terms:
    """A sequence. Those from 1 to `length` tell it from another."""

    at: Callable[[Numbers], Value]
    length: int


@dataclass
class Finite:
    """A finite set: candidates, which may repeat, each with a mask of where it is a member."""

    members: list[tuple[Value, Numbers]]


@dataclass
class Region:
    """A set that cannot be listed. One with `project` is closed, convex and not empty."""

    contains: Callable[[Value], Numbers]
    project: Callable[[Value], Value] | None = None
    #: Its members lie in the arrays of this shape, if that is known.
    shape: tuple[int, int] | None = None


def certain(mask: Numbers) -> Numbers:
    return np.where(mask, TRUE, -TRUE)


def spotted(grade: Numbers) -> Numbers:
    """The grade, where neither answer can be sure."""
    return np.clip(grade, -SPOTTED, SPOTTED)


def all_of(grades: Iterable[Numbers]) -> Numbers:
    least: Numbers = np.float64(TRUE)
    return reduce(np.minimum, grades, least)


def any_of(grades: Iterable[Numbers]) -> Numbers:
    return -all_of(-grade for grade in grades)


def best(x: Numbers) -> Numbers:
    return x[..., :1] if np.ndim(x) else x


def error(x: Numbers) -> Numbers:
    return np.abs(x[..., :1] - x[..., 1:]) if np.ndim(x) and x.shape[-1] == 2 else 0.0


def within(x: Numbers, bound: Numbers) -> Numbers:
    """x, with a further error."""
    return x + np.array([0.0, 1.0]) * np.nan_to_num(bound, nan=np.inf, posinf=1e300)


def padded(x: Numbers, axes: int) -> Numbers:
    """The array with exactly that many axes. Any that it loses have length 1."""
    x = np.asarray(x)
    return x.reshape((1,) * (axes - x.ndim) + x.shape[max(0, x.ndim - axes) :])


def coordinates(value: Value, length: int = 0) -> Numbers:
    """All the numbers in a value, along a further axis at the end."""
    if isinstance(value, Array):
        return value.data.reshape((*value.data.shape[:-2], -1))
    if isinstance(value, Terms):
        return joined([value.at(np.float64(k + 1)) for k in range(max(value.length, length, 1))])
    if isinstance(value, Finite | Region):
        raise OutOfReach("a set stands where a point is needed")
    return np.asarray(value, dtype=float)[..., None]


def joined(values: Sequence[Value]) -> Numbers:
    parts = [coordinates(value) for value in values]
    if len(parts) == 1:
        return parts[0]
    batch = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
    return np.concatenate([np.broadcast_to(part, (*batch, part.shape[-1])) for part in parts], axis=-1)


def shaped_like(model: Value, points: Numbers) -> Value:
    """The value of the model's kind that has these coordinates."""
    if isinstance(model, Array):
        return Array(points.reshape((*points.shape[:-1], *model.shape)))
    return listed([*np.moveaxis(points, -1, 0)]) if isinstance(model, Terms) else points[..., 0]


def listed(terms: Sequence[Value]) -> Terms:
    """The sequence with these terms at 1, 2, ..., and 0 elsewhere."""

    def at(index: Numbers) -> Value:
        inside = (index == np.round(index)) & (index >= 1) & (index <= len(terms))
        place = np.where(inside, index - 1, len(terms)).astype(int)
        return pick(place, [*terms, _zero_like(terms[0]) if terms else np.float64(0)])

    return Terms(at, len(terms))


def _zero_like(value: Value) -> Value:
    if isinstance(value, Terms):
        return Terms(lambda index: _zero_like(value.at(index)), value.length)
    return Array(np.zeros(value.shape)) if isinstance(value, Array) else np.float64(0)


def pick(index: Numbers, options: Sequence[Value]) -> Value:
    """At each point, the option with that number."""
    index = np.asarray(index)
    if index.size == 1 or len(options) == 1:
        return options[int(index.flat[0])]
    first = options[0]
    if len({type(o) if isinstance(o, Array | Terms | Finite | Region) else None for o in options}) > 1:
        raise OutOfReach("values of different sorts are mixed")
    if isinstance(first, Terms):
        return Terms(lambda k: pick(index, [o.at(k) for o in options]), max(o.length for o in options))
    if isinstance(first, Finite):
        return Finite([(x, there & (index == k)) for k, o in enumerate(options) for x, there in o.members])
    if isinstance(first, Region):
        return Region(lambda x: pick(index, [o.contains(x) for o in options]))
    if isinstance(first, Array):
        if any(o.shape != first.shape for o in options):
            raise OutOfReach("arrays of different shapes are mixed")
        return Array(gather(np.stack(np.broadcast_arrays(*(o.data for o in options))), index, 2))
    return gather(np.stack(np.broadcast_arrays(*options)), index)


def gather(table: Numbers, index: Numbers, tail: int = 0) -> Numbers:
    """At each point, that row of the table. The last `tail` axes are those of one value."""
    sizes = table.shape[1 : table.ndim - tail]
    others = (np.arange(n).reshape((-1,) + (1,) * k) if n > 1 else 0 for k, n in enumerate(reversed(sizes)))
    return table[(index, *reversed([*others]))]


def batch_size(values: Sequence[Value]) -> int:
    """At how many points the values are given, all together."""
    shapes = (_batch(value) for value in values)
    return int(reduce(lambda a, b: a * b, np.broadcast_shapes(*shapes), 1))


def _batch(value: Value) -> tuple[int, ...]:
    if isinstance(value, Terms):
        return _batch(value.at(np.float64(1)))
    if isinstance(value, Finite | Region):
        return ()
    return tuple(value.data.shape[:-2] if isinstance(value, Array) else np.shape(value))
