"""Sets: listed where they are plainly finite, and otherwise known by a test of membership."""

from functools import reduce

import numpy as np

from numeric.meanings.evaluator import Evaluator, Scope, number, on_values, operator
from numeric.meanings.extrema import minimum
from numeric.meanings.logic import belongs, equal
from numeric.meanings.nodes import Node, bare
from numeric.meanings.probes import Domain, for_all, members, scatter
from numeric.meanings.ranges import distinct, one_by_one, set_of
from numeric.meanings.values import (
    SPOTTED,
    TRUE,
    Array,
    Finite,
    Numbers,
    OutOfReach,
    Region,
    Value,
    all_of,
    any_of,
    best,
    certain,
    coordinates,
    pick,
    spotted,
)


def _over(ev: Evaluator, op: str, collection: Node, body: Node | None = None) -> Node:
    """A binder over the members of a set, whose body is the member unless another is given."""
    key = op, collection, body
    if key not in ev.memo:
        x = Node("name", name=f"#{id(collection)}")
        where = Node("member", x, collection)
        ev.world.sorts.of(where)
        if collection.op == "setof" and bare(collection.args[2]) is collection.args[0]:
            x, where = collection.args[:2]
        ev.memo[key] = Node(op, x, where, x if body is None else body)
    binder: Node = ev.memo[key]
    return binder


@operator("space")
def _space(ev: Evaluator, node: Node, scope: Scope) -> Region:
    shape = ev.size(node.args[0], scope), ev.size(node.args[1], scope)
    return Region(lambda x: certain(isinstance(x, Array) and x.shape == shape), lambda x: x, shape)


@operator("member")
def _member(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    return belongs(ev, ev.value(node.args[0], scope), set_of(ev, node.args[1], scope))


def _combined(ev: Evaluator, parts: list[tuple[Finite | Region, Numbers]], *, union: bool) -> Finite | Region:
    """The union or the intersection of sets, each of which takes part where its mask says."""
    finite = [(part, there) for part, there in parts if isinstance(part, Finite)]
    if union and len(finite) == len(parts):
        return Finite([(x, mask & there) for part, there in finite for x, mask in part.members])

    def contains(x: Value) -> Numbers:
        neutral = np.float64(-TRUE if union else TRUE)
        grades = (np.where(there, belongs(ev, x, part), neutral) for part, there in parts)
        return any_of(grades) if union else all_of(grades)

    if not union and (always := [part for part, there in finite if np.all(there)]):
        return Finite([(x, ev.decide(contains(x)) == 1) for x, _ in always[0].members])
    return Region(contains)


@operator("union", "intersection", "difference")
def _algebra(ev: Evaluator, node: Node, scope: Scope) -> Finite | Region:
    parts = [set_of(ev, arg, scope) for arg in node.args]
    if node.op == "difference":
        removed = parts[1]
        parts[1] = Region(lambda x: -belongs(ev, x, removed))
    return _combined(ev, [(part, np.True_) for part in parts], union=node.op == "union")


@operator("unions", "intersections")
def _of_a_family(ev: Evaluator, node: Node, scope: Scope) -> Finite | Region:
    if (family := one_by_one(ev, node, scope)) is not None:
        parts = [(set_of(ev, node.args[2], inner), there) for inner, there in family]
        return _combined(ev, parts, union=node.op == "unions")

    def contains(x: Value) -> Numbers:
        sign = -1 if node.op == "unions" else 1
        with members(ev, node, scope) as each:
            return sign * for_all(each, sign * belongs(ev, x, set_of(ev, node.args[2], each.scope)))

    return Region(contains)


@operator("setof")
def _image(ev: Evaluator, node: Node, scope: Scope) -> Finite | Region:
    variable, where, body = node.args
    if (family := one_by_one(ev, node, scope)) is not None:
        return Finite([(ev.value(body, inner), there) for inner, there in family])
    if bare(body) is variable:
        return Region(lambda x: ev.value(where, {**scope, variable.name: x}))

    def contains(x: Value) -> Numbers:
        with members(ev, node, scope) as each:
            return -for_all(each, -equal(ev, x, ev.value(body, each.scope)))

    return Region(contains)


@operator("argmin", "argmax")
def _optimal(ev: Evaluator, node: Node, scope: Scope) -> Finite | Region:
    (variable, where, body), sign = node.args, 1 if node.op == "argmin" else -1
    if (family := one_by_one(ev, node, scope)) is not None:
        values = [np.where(there, sign * number(ev.value(body, inner)), np.inf) for inner, there in family]
        least = reduce(np.minimum, values) if values else np.inf
        optimal = (np.where(best(v == least), TRUE, ev.at_most(v, least)) for v in values)
        pairs = zip(family, optimal, strict=True)
        return Finite([(inner[variable.name], there & (ev.decide(g) == 1)) for (inner, there), g in pairs])

    def contains(x: Value) -> Numbers:
        """No probe is better, whether far off or near by."""
        here, domain = {**scope, variable.name: x}, Domain(ev, node, scope)
        value, count = sign * ev.value(body, here), 2_000 if ev.careful else 120
        with ev.axis(count, body, here) as places:
            points = domain.spread(places)
            if not domain.where.whole:
                near = scatter(count, domain.size, 7)[places] * 0.3 ** (places[..., None] % 7)
                points = np.where(places[..., None] % 3 > 0, domain.retract(coordinates(x) + near), points)
            other = sign * ev.value(body, domain.at(points))
            grades = ev.at_most(best(value), best(other) + 1e-9 * (1 + np.abs(best(other))))
            unbeaten = np.fmin.reduce(ev.along(np.where(domain.inside(points) > 0, grades, TRUE), places))
        return np.minimum(np.minimum(ev.value(where, here), unbeaten), SPOTTED + 0 * best(value))

    return Region(contains)


def some_member(ev: Evaluator, collection: Node, scope: Scope, salt: int = 0) -> Value:
    """A member of the set. Another salt may give another."""
    found = set_of(ev, collection, scope)
    if isinstance(found, Region):
        if collection.op not in ("argmin", "argmax"):
            raise OutOfReach("no member can be chosen from a set that is not listed")
        return minimum(ev, collection, scope, salt).point
    turn = salt % max(1, len(found.members))
    values, masks = zip(*found.members[turn:], *found.members[:turn], (None, np.False_), strict=True)
    present = np.stack(np.broadcast_arrays(*masks))
    if not present.any(axis=0).all():
        raise OutOfReach("no member can be chosen from an empty set")
    return pick(present.argmax(axis=0), values[:-1])


@operator("choice")
def _choice(ev: Evaluator, node: Node, scope: Scope) -> Value:
    if isinstance(set_of(ev, node.args[0], scope), Region):
        ev.doubts.add("search")
    return some_member(ev, node.args[0], scope)


@operator("subset", "same_set")
def _included(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    def within(small: Node, large: Node) -> Numbers:
        a, b = set_of(ev, small, scope), set_of(ev, large, scope)
        if isinstance(a, Finite):
            grades = (np.where(there, belongs(ev, x, b), TRUE) for x, there in a.members)
            return all_of(grades)
        if a is b or (large.op == "space" and isinstance(b, Region) and a.shape == b.shape):
            return np.float64(TRUE)
        with members(ev, _over(ev, "forall", small), scope) as each:
            return for_all(each, belongs(ev, each.value, b))

    forwards = within(*node.args)
    return forwards if node.op == "subset" else np.minimum(forwards, within(*node.args[::-1]))


def _count(collection: Finite) -> Numbers:
    return sum((np.asarray(there, dtype=float) for _, there in distinct(collection)), np.float64(0))


@operator("card", "finite_set")
def _size(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    if isinstance(found := set_of(ev, node.args[0], scope), Finite):
        return _count(found) if node.op == "card" else np.float64(TRUE)
    return np.float64(np.nan if node.op == "card" else -SPOTTED)


@operator("convex_set")
def _convex(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    found = set_of(ev, node.args[0], scope)
    if isinstance(found, Finite):
        return certain(_count(found) <= 1)
    if found.project:
        return np.float64(TRUE)
    binder = _over(ev, "forall", node.args[0])
    with members(ev, binder, scope, 2) as first, members(ev, binder, scope, 2) as second:
        chords = (Array(t * first.value.data + (1 - t) * second.value.data) for t in (0.5, 0.13, 0.71))
        return for_all(first, for_all(second, reduce(np.minimum, map(found.contains, chords))))


@operator("closed_set")
def _closed(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    found = set_of(ev, node.args[0], scope)
    if isinstance(found, Finite) or found.project:
        return np.float64(TRUE)
    # Halve the way from a member to a point outside. Ties widen a closed set, and narrow any other.
    sharp = ev.sharp
    with members(ev, _over(ev, "forall", node.args[0]), scope) as each:
        inner, ev.sharp = each.value.data, False
        outer = inner + 4 * scatter(len(each.places), inner.shape[-2], 3)[each.places][..., None]
        crosses = (found.contains(Array(inner)) == TRUE) & (found.contains(Array(outer)) < 0)
        for _ in range(50):
            middle = (inner + outer) / 2
            there = (found.contains(Array(middle)) > 0)[..., None, None]
            inner, outer = np.where(there, middle, inner), np.where(there, outer, middle)
        ev.sharp = True
        narrowed = crosses & (found.contains(Array(outer)) > 0)
        ev.sharp = sharp
        return for_all(each, spotted(certain(~narrowed)))


@operator("projection")
def _projection(ev: Evaluator, node: Node, scope: Scope) -> Value:
    x, found = ev.value(node.args[0], scope), set_of(ev, node.args[1], scope)
    if isinstance(found, Finite):
        only = some_member(ev, node.args[1], scope)
        return Array(np.where(np.asarray(_count(found) == 1)[..., None, None], only.data, np.nan))
    if found.project:
        return found.project(x)
    ev.doubts.add("search")
    y = _over(ev, "argmin", node.args[1]).args[0]
    gap = Node("plus", y, Node("scale", Node("num", number=-1.0), node.args[0]))
    return minimum(ev, _over(ev, "argmin", node.args[1], Node("inner", gap, gap)), scope).point


on_values("empty", lambda: Finite([]))
on_values("set", lambda *elements: Finite([(x, np.True_) for x in elements]))
