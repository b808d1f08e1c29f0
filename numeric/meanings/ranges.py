"""The range of a binder: its limits, and its members if they can be listed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from numeric.meanings.evaluator import Evaluator, Scope, number
from numeric.meanings.logic import same
from numeric.meanings.nodes import Node, bare, conjuncts, constant
from numeric.meanings.values import (
    TRUE,
    Finite,
    Numbers,
    OutOfReach,
    Region,
    Terms,
    Value,
    best,
    certain,
    pick,
)

_MOST_TERMS, _MOST_SIGNS = 20_000, 12


@dataclass
class Range:
    name: str
    whole: bool = False
    #: Limits that do not mention the variable, each with whether it is strict.
    lows: list[tuple[Node, bool]] = field(default_factory=list)
    highs: list[tuple[Node, bool]] = field(default_factory=list)
    #: The sets that it must lie in, and the number of its signs.
    sets: list[Node] = field(default_factory=list)
    signs: Node | None = None
    #: All its conditions but being whole and the limits.
    others: list[Node] = field(default_factory=list)

    def add(self, condition: Node) -> None:
        def is_it(node: Node) -> bool:
            return bare(node).op == "name" and bare(node).name == self.name

        match condition:
            case Node("integer", (x,)) if is_it(x):
                self.whole = True
                return
            case Node("le" | "lt" | "ge" | "gt" as op, sides):
                low, high = sides if op[0] == "l" else sides[::-1]
                for x, limit, found in ((high, low, self.lows), (low, high, self.highs)):
                    if is_it(x) and self.name not in limit.free:
                        found.append((limit, op[1] == "t"))
                        return
                self._add_radius(low, high, strict=op[1] == "t")
            case Node("member", (x, collection)) if is_it(x) and self.name not in collection.free:
                self.sets.append(collection)
            case Node("signs", (x, count)) if is_it(x):
                self.signs = count
                return
            case Node("eq" | "equal", (x, y)) if is_it(x) and self.name not in y.free:
                self.sets.append(Node("set", y))
            case Node("or", options) if all(
                option.ops & {"eq", "equal", "member", "integer"} for option in options
            ):
                x = Node("name", name=self.name)
                self.sets.append(Node("union", *(Node("setof", x, option, x) for option in options)))
        self.others.append(condition)

    def _add_radius(self, distance: Node, radius: Node, *, strict: bool) -> None:
        """|x| <= r and |x - c| <= r are limits too."""
        match distance:
            case Node("abs", (Node("add", (x, shift)),)):
                centre = Node("neg", shift)
            case Node("abs", (x,)):
                centre = constant(0)
            case _:
                return
        if x.name == self.name and self.name not in centre.free | radius.free:
            self.lows.append((Node("add", centre, Node("neg", radius)), strict))
            self.highs.append((Node("add", centre, radius), strict))

    def ends(self, ev: Evaluator, scope: Scope) -> tuple[Numbers, Numbers]:
        """Its infimum and its supremum, as far as the limits tell. They are members if it is whole."""

        def end(limits: list[tuple[Node, bool]], sign: int) -> Numbers:
            found: Numbers = np.float64(-np.inf)
            for limit, strict in limits:
                x = sign * number(ev.value(limit, scope))
                if self.whole:
                    x = np.floor(best(x) + 1e-9) + 1 if strict else np.ceil(best(x) - 1e-9)
                found = np.maximum(found, x)
            return sign * found

        return end(self.lows, 1), end(self.highs, -1)


@lru_cache(maxsize=2_000)
def range_of(binder: Node) -> Range:
    found = Range(binder.args[0].name)
    for condition in conjuncts(binder.args[1]):
        found.add(condition)
    return found


class Listing(NamedTuple):
    """Candidates for the members of a range. `at` gives those at some places, with grades of being in."""

    length: int
    at: Callable[[Numbers], tuple[Value, Numbers]]
    complete: bool = True


def listing(ev: Evaluator, binder: Node, scope: Scope) -> Listing | None:
    """Each member once, if there are plainly finitely many."""
    where = range_of(binder)

    def checked(value: Value, there: Numbers, conditions: list[Node]) -> tuple[Value, Numbers]:
        if not conditions:
            return value, there
        rest = ev.value(_all_of(tuple(conditions)), {**scope, where.name: value})
        return value, np.where(there < 0, there, np.minimum(there, rest))

    if where.signs is not None:
        count = ev.size(where.signs, scope)
        if count > _MOST_SIGNS:
            raise OutOfReach("there are too many choices of signs")
        return Listing(2**count, lambda k: checked(_signs(k, count), np.float64(TRUE), where.others))
    if where.whole and where.lows and where.highs:
        low, high = where.ends(ev, scope)
        first, last = np.fmin.reduce(low, axis=None), np.fmax.reduce(high, axis=None)
        if not last - first < _MOST_TERMS:
            raise OutOfReach("a range is too long, or has no limits")

        def integers(k: Numbers) -> tuple[Value, Numbers]:
            x = first + k
            there = np.where(np.isnan(low + high), np.nan, certain((low <= x) & (x <= high)))
            return checked(x, there, where.others)

        return Listing(max(1, int(last - first) + 1), integers)
    for node in where.sets:
        if isinstance(collection := set_of(ev, node, scope), Finite):
            if not (members := distinct(collection)):
                return Listing(0, lambda k: (np.nan, np.float64(-TRUE)))
            values, masks = zip(*members, strict=True)
            rest = [c for c in conjuncts(binder.args[1]) if c.op != "member" or c.args[1] is not node]
            return Listing(len(values), lambda k: checked(pick(k, values), certain(pick(k, masks)), rest))  # noqa: B023
    return None


@lru_cache(maxsize=2_000)
def _all_of(conditions: tuple[Node, ...]) -> Node:
    return conditions[0] if len(conditions) == 1 else Node("and", *conditions)


def _signs(choice: Numbers, count: int) -> Terms:
    def at(index: Numbers) -> Numbers:
        inside = (index % 1 == 0) & (index >= 1) & (index <= count)
        bit = choice >> np.where(inside, index - 1, 0).astype(int) & 1
        return np.where(inside, 1.0 - 2 * bit, 0.0)

    return Terms(at, count)


def set_of(ev: Evaluator, node: Node, scope: Scope) -> Finite | Region:
    found = ev.value(node, scope)
    if not isinstance(found, Finite | Region):
        raise OutOfReach("a number stands for a set")
    return found


def distinct(collection: Finite) -> list[tuple[Value, Numbers]]:
    """The candidates, each masked where an earlier one is the same member."""
    kept: list[tuple[Value, Numbers]] = []
    for x, there in collection.members:
        if np.any(there):
            repeats = (earlier & (x is y or same(x, y)) for y, earlier in kept if np.any(earlier & there))
            kept.append((x, there & ~reduce(np.logical_or, repeats, np.False_)))
    return kept


def one_by_one(ev: Evaluator, binder: Node, scope: Scope) -> list[tuple[Scope, Numbers]] | None:
    """The scope at each candidate, with the mask of where it is in the range."""
    if (found := listing(ev, binder, scope)) is None:
        return None
    pairs = (found.at(np.int64(k)) for k in range(found.length))
    masked = (({**scope, binder.args[0].name: x}, ev.decide(there) == 1) for x, there in pairs)
    return [(inner, there) for inner, there in masked if np.any(there)]
