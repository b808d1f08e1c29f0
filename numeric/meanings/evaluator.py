"""The table of operators, and the evaluation of a node by it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol, TypeAlias

import numpy as np

from numeric.meanings.nodes import OUTCOME, Node
from numeric.meanings.sorts import Sorts
from numeric.meanings.values import (
    BASE_AXES,
    TIED,
    TRUE,
    Array,
    Finite,
    Numbers,
    OutOfReach,
    Region,
    Terms,
    Value,
    batch_size,
    best,
    error,
    padded,
    within,
)

Scope: TypeAlias = Mapping[str, Value]
Meaning: TypeAlias = Callable[["Evaluator", Node, Scope], Value]

OPERATORS: dict[str, Meaning] = {}

#: These are worked out from values at fixed steps.
APPROXIMATED = frozenset(
    {"derivative", "gradient", "hessian", "integral", "oriented", "limit", "limit_up", "series"}
)

#: Sides count as equal within TIE, and as surely apart beyond CLEAR, relative to 1 plus their sizes.
TIE, CLEAR = 1e-9, 1e-3
#: Sides that are known no better than this, relative to their sizes, are not called equal.
_BLURRED = 0.05
_NOISE = 1e-13
_MOST_POINTS = 1_500_000
#: How many numbers NumPy handles in the time that it takes to visit a node.
_POINTS_PER_STEP = 150


def operator(*names: str) -> Callable[[Meaning], Meaning]:
    def enter(meaning: Meaning) -> Meaning:
        OPERATORS.update(dict.fromkeys(names, meaning))
        return meaning

    return enter


def on_values(name: str, function: Callable[..., Value]) -> None:
    """Enter an operator that needs only the values of its arguments."""
    OPERATORS[name] = lambda ev, node, scope: function(*[ev.value(arg, scope) for arg in node.args])


class Budget:
    """Work is counted in steps and not in seconds, so that a seed always gives the same result."""

    def __init__(self, steps: float) -> None:
        self.spent, self.limit = 0.0, steps

    def spend(self, steps: float) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise OutOfReach("it is too much work")


class World(Protocol):
    """Values for everything that a claim leaves open."""

    sorts: Sorts
    budget: Budget
    #: The names whose values come from formulas, and so are rounded.
    computed: frozenset[str]
    #: How many terms of an unknown sequence matter.
    length: int
    #: About the largest probability of a node of a quadrature rule; 0 if the distribution is finite.
    mesh: float

    def unknown(self, ev: Evaluator, name: str, args: list[Value], outcome: Numbers) -> Value: ...

    def weights(self, ev: Evaluator) -> Numbers:
        """The probabilities of the outcomes, along an axis before the base axes."""

    def landmarks(self, size: int) -> list[Numbers]:
        """Points with that many coordinates at which a `forall` is worth trying."""


class Evaluator:
    """Evaluates in one world. A `careful` one looks at more points, and measures its rounding errors."""

    def __init__(self, world: World, *, careful: bool = False, salt: int = 0, width: int = 1) -> None:
        self.world, self.careful, self.salt = world, careful, salt
        #: Whether sides count as equal only within their measured errors.
        self.sharp = careful
        #: The length of the solver's axis.
        self.width = width
        self.axes = BASE_AXES
        #: What was decided without being sure: "tie" or "search".
        self.doubts: set[str] = set()
        #: For each range that was gone through, whether it ever had a member.
        self.inhabited: dict[Node, bool] = {}
        self.memo: dict[object, Value] = {}
        self._noise = np.random.default_rng(salt) if careful else None

    def value(self, node: Node, scope: Scope) -> Value:
        closed = node.free.isdisjoint(scope)
        if closed and node in self.memo:
            return self.memo[node]
        if node.op not in OPERATORS:
            raise OutOfReach(f"`{node.op}` has no value here")
        self.world.budget.spend(1)
        if not closed or self.axes == BASE_AXES:
            found = OPERATORS[node.op](self, node, scope)
        else:
            with self.at_base():
                found = OPERATORS[node.op](self, node, {})
        if closed:
            self.memo[node] = found
        return found

    def size(self, node: Node, scope: Scope) -> int:
        """A number of rows, of columns or of copies."""
        values = np.asarray(self.value(node, scope))
        first = float(values.flat[0])
        if not (first.is_integer() and 0 <= first <= 400 and (values == first).all()):
            raise OutOfReach("a size is not one small natural number")
        return int(first)

    def load(self, node: Node, scope: Scope) -> int:
        """At how many points the node is being evaluated."""
        values = [scope[name] for name in node.free if name in scope]
        return batch_size([*values, np.empty((self.width, 1))]) if values else self.width

    @contextmanager
    def axis(self, length: int, node: Node, scope: Scope) -> Iterator[Numbers]:
        """Open a new axis, along which the node will be evaluated, and give the places on it."""
        points = length * self.load(node, scope)
        if points > _MOST_POINTS:
            raise OutOfReach("there are too many points")
        self.world.budget.spend(4 + points / _POINTS_PER_STEP)
        self.axes += 1
        try:
            yield np.arange(length).reshape((-1,) + (1,) * (self.axes - 1))
        finally:
            self.axes -= 1

    @contextmanager
    def at_base(self) -> Iterator[None]:
        """Leave all binders, to work out something that does not depend on them."""
        axes, self.axes = self.axes, BASE_AXES
        try:
            yield
        finally:
            self.axes = axes

    def along(self, x: Numbers, places: Numbers, tail: int = 0) -> Numbers:
        """x, written out along the axis of these places."""
        x = padded(x, places.ndim + tail)
        return x if len(x) == len(places) else np.broadcast_to(x, (len(places), *x.shape[1:]))

    def rounded(self, x: Numbers, tail: int = 0) -> Numbers:
        """An inexact result. A careful evaluation shakes it, to see what that does to the outcome."""
        if self._noise is None:
            return x
        x = padded(x, max(np.ndim(x), 1 + tail))
        shape = (*x.shape[: x.ndim - tail - 1], 2, *x.shape[x.ndim - tail :])
        noise = self._noise.uniform(0.3, 1, shape) * self._noise.choice([-_NOISE, _NOISE], shape)
        return np.where(np.isinf(x), np.nan, x) * (1 + noise * np.arange(2).reshape((2,) + (1,) * tail))

    def summed(self, total: Numbers, size: Callable[[], Numbers]) -> Numbers:
        """A sum of terms of that size, in which large ones may have swallowed the others."""
        if self.careful and np.any((large := size()) > 1e9):
            return within(total, np.where(large > 1e9, 1e-14 * large, 0.0))
        return total

    def note_scales(self, formula: Node) -> None:
        """After evaluating it: fixed steps and nodes can miss what a very large or small parameter does."""
        approximated = (part for node in formula.walk() if node.op in APPROXIMATED for part in node.walk())
        for value in (self.memo.get(part) for part in approximated):
            if isinstance(value, np.ndarray | float) and np.any(
                np.abs(np.log10(np.abs(value) + (value == 0))) > 2.5
            ):
                self.doubts.add("search")

    def at_most(self, a: Numbers, b: Numbers, *, both_ways: bool = False) -> Numbers:
        """The grade of a <= b, or with `both_ways` of a = b."""
        gap = a - b
        spread, excess = error(gap), np.abs(best(gap)) if both_ways else best(gap)
        size = np.minimum(best(np.abs(a) + np.abs(b)), 1e300)
        tie = 2 * spread + TIE * (1 + size)
        if self.sharp:
            tie = np.minimum(tie, 30 * spread + 1e-12 * size)
        clear = CLEAR * (1 + size) + 8 * spread
        apart = np.where(np.abs(excess) > clear, -TRUE, -TIED) * np.sign(excess)
        tied = np.where(tie <= _BLURRED * (size + 0.1), TIED, np.nan)
        return np.where(np.abs(excess) > tie, apart, tied + 0 * excess)

    def decide(self, grade: Numbers) -> Numbers:
        """1 where a statement is true and 0 where it is false, noting any doubt."""
        sureness = np.abs(grade)
        if (sureness < TRUE).any():
            self.doubts.add("search" if (sureness < TIED).any() else "tie")
        return np.maximum(np.sign(grade), 0.0)


@operator("name")
def _name(ev: Evaluator, node: Node, scope: Scope) -> Value:
    if node.name in scope:
        return scope[node.name]
    args = [ev.value(arg, scope) for arg in node.args]
    return ev.world.unknown(ev, node.name, args, scope[OUTCOME] if node.random_name else None)


def number(value: Value) -> Numbers:
    """The value, which must be a number."""
    if isinstance(value, Array | Terms | Finite | Region):
        raise OutOfReach("something else stands where a number is needed")
    return value
