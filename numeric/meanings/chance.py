"""Averages over the outcomes, conditioning by grouping them, independence and the named laws.

The outcomes of a continuous law are the nodes of two quadrature rules, one for each place on the last axis.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from numeric.meanings.algebra import eigenvalues, transposed
from numeric.meanings.calculus import applied
from numeric.meanings.evaluator import Evaluator, Scope, number, operator
from numeric.meanings.logic import equal, same
from numeric.meanings.nodes import OUTCOME, Node
from numeric.meanings.ranges import one_by_one
from numeric.meanings.reals import JUMPING, ROUGH
from numeric.meanings.residuals import RESIDUALS, Rows, folded, residuals, rows_of
from numeric.meanings.values import (
    SPOTTED,
    TIED,
    TRUE,
    Array,
    Numbers,
    OutOfReach,
    Value,
    best,
    certain,
    coordinates,
    error,
    joined,
    listed,
    padded,
    shaped_like,
    spotted,
    within,
)


class Outcomes(NamedTuple):
    ev: Evaluator
    places: Numbers
    weights: Numbers
    scope: Scope

    def of(self, node: Node) -> Value:
        return self.ev.value(node, self.scope)

    def mean(self, x: Numbers, node: Node | None = None) -> Numbers:
        """The mean of x. Quadrature errs more if x comes from a node with jumps or kinks."""
        mean = np.where(self.weights > 0, self.weights * x, 0.0).sum(axis=0)
        if not ((mesh := self.ev.world.mesh) and node and node.is_random):
            return mean
        jumps, size = not node.ops.isdisjoint(JUMPING), best(self.mean(np.abs(x)))
        deviation = 0.0 if node.ops.isdisjoint(ROUGH | JUMPING) else best(np.sqrt(self.mean((x - mean) ** 2)))
        expected = mesh * (deviation + 0.3) if jumps else mesh**2 * deviation
        if np.any(error(mean) > 3 * expected + 1e-6 * size):
            self.ev.doubts.add("search")
        # Where the rules differ much, the mass may lie beyond both.
        mean = np.where(error(mean) <= 3 * expected + 0.1 * size + 1e-14, mean, np.nan)
        return within(best(mean), error(mean) + expected)

    def chance(self, event: Node) -> Numbers:
        return self.mean(self.ev.decide(self.of(event)), Node("ind", event))

    def surely(self, grades: Numbers) -> Numbers:
        # The outermost nodes of a continuous law are too near its ends to tell `<` from `<=`.
        least = np.where(grades == -TIED, 1e-6, 0) if self.ev.world.mesh else 0
        worst = np.where(best(self.weights) > least, grades, TRUE).min(axis=0)
        return np.minimum(worst, SPOTTED) if self.ev.world.mesh else worst


@contextmanager
def outcomes(ev: Evaluator, node: Node, scope: Scope) -> Iterator[Outcomes]:
    weights = ev.world.weights(ev)
    with ev.axis(len(weights), node, scope) as places:
        shape = (len(weights),) + (1,) * (ev.axes - weights.ndim) + weights.shape[1:]
        yield Outcomes(ev, places, weights.reshape(shape), {**scope, OUTCOME: places})


@operator("E", "P", "Var", "Cov", "mean", "Pgiven", "Egiven", "surely", "finite")
def _average(ev: Evaluator, node: Node, scope: Scope) -> Value:
    with outcomes(ev, node, scope) as each:
        first = node.args[0]
        match node.op:
            case "E":
                return each.mean(number(each.of(first)), first)
            case "P":
                return each.chance(first)
            case "Var" | "Cov":
                x, y = (number(each.of(arg)) for arg in (first, node.args[-1]))
                return each.mean((x - each.mean(x)) * (y - each.mean(y)), Node("mul", *node.args))
            case "mean":
                array = each.of(first)
                means = [each.mean(x, first) for x in np.moveaxis(coordinates(array), -1, 0)]
                return shaped_like(array, joined(means))
            case "Pgiven" | "Egiven":
                x = ev.decide(each.of(first)) if node.op == "Pgiven" else number(each.of(first))
                given = ev.decide(each.of(node.args[1]))
                return each.mean(x * given, Node("ind", *node.args)) / each.chance(node.args[1])
            case "surely":
                return each.surely(each.of(first))
        size = each.mean(np.abs(number(each.of(first))))
        if ev.world.mesh:
            # At an extreme value of a bound variable, a mean may be finite and yet beyond the nodes.
            otherwise = -SPOTTED if node.free.isdisjoint(scope) else np.nan
            return np.where(error(size) <= 0.05 * best(size), SPOTTED, otherwise) + 0 * best(size)
        return TRUE + 0 * best(size)


def _sure_residuals(ev: Evaluator, node: Node, scope: Scope) -> list[Rows]:
    with outcomes(ev, node, scope) as each:
        rows = residuals(ev, node.args[0], each.scope)
        return folded(rows, best(each.weights) > 0)


def _regression(ev: Evaluator, g: Node, given: Node, point: Value, scope: Scope) -> Numbers:
    """The mean of g over the outcomes at which what is given has this value."""
    if ev.world.mesh:
        ev.doubts.add("search")
    marked = Node("vector", Node("regression", g, given), Node("name", name="#point"))
    with outcomes(ev, marked, {**scope, "#point": point}) as each:
        group = same(each.of(given), point, 1e-5 if ev.width > 1 else 1e-9)
        mean = each.mean(np.where(group, number(each.of(g)), 0.0)) / each.mean(group)
    # A node of one quadrature rule has no weight in the other.
    return np.where(np.isnan(mean), mean[..., ::-1], mean)


@operator("value")
def _value(ev: Evaluator, node: Node, scope: Scope) -> Value:
    f, point = node.args[0], ev.value(node.args[1], scope)
    if f.op == "regression":
        return _regression(ev, f.args[0], f.args[1], point, scope)
    return applied(ev, f, point, scope)


def _label_sides(ev: Evaluator, node: Node, each: Outcomes) -> list[tuple[Numbers, Numbers]]:
    label, chance, point = node.args
    mean = _regression(ev, label, point, each.of(point), each.scope)
    return [(np.abs(each.of(label)), np.float64(1)), (2 * each.of(chance) - 1, mean)]


@operator("label")
def _label(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    with outcomes(ev, node, scope) as each:
        return each.surely(np.minimum(*(equal(ev, *pair) for pair in _label_sides(ev, node, each))))


def _label_residuals(ev: Evaluator, node: Node, scope: Scope) -> list[Rows]:
    with outcomes(ev, node, scope) as each:
        rows = rows_of(ev, joined([a - b for a, b in _label_sides(ev, node, each)]), equations=True)
        return folded([rows], best(each.weights) > 0)


def _jointly(each: Outcomes, values: list[Value], test: Callable[..., float]) -> Numbers:
    """A test of the weights and of a table for each value, with a row for each outcome that has any."""
    ev = each.ev
    tables = [ev.along(coordinates(value), each.places, 1)[..., :1, :] for value in values]
    weights = best(each.weights)
    batch = np.broadcast_shapes(weights.shape, *(table.shape[:-1] for table in tables))
    grades = np.empty(batch[1:])
    for place in np.ndindex(*batch[1:]):
        here = (slice(None), *place)
        chances = np.broadcast_to(weights, batch)[here]
        rows = [np.broadcast_to(table, (*batch, table.shape[-1]))[here][chances > 0] for table in tables]
        ev.world.budget.spend(len(rows) * (8 + len(chances) / 40))
        defined = all(np.isfinite(table).all() for table in rows)
        grades[place] = test(chances[chances > 0], rows, bool(ev.world.mesh)) if defined else np.nan
    return grades


def _groups(table: Numbers) -> Numbers:
    """A number for each row, which equal rows share."""
    groups = np.zeros(len(table), dtype=int)
    for column in table.T:
        order = np.argsort(column)
        ranks = np.empty_like(groups)
        ranks[order] = np.cumsum(np.diff(column[order], prepend=column[order[0]]) > 1e-9)
        groups = np.unique(groups * len(table) + ranks, return_inverse=True)[1] if groups.any() else ranks
    return groups


def _features(weights: Numbers, table: Numbers) -> Numbers:
    """The first powers of the standardised columns, by which continuous laws are compared."""
    centred = table - weights @ table
    z = centred / (np.sqrt(weights @ centred**2) + 1e-12)
    return np.hstack([z, z**2])


def _independent(weights: Numbers, tables: list[Numbers], continuous: bool) -> float:
    if len(tables) < 2:
        return TRUE
    groups = [_groups(table) for table in tables]
    joint = _groups(np.stack(groups, axis=1).astype(float))
    product = np.prod([np.bincount(group, weights)[group] for group in groups], axis=0)
    gap = np.abs(np.bincount(joint, weights)[joint] - product)
    if (gap <= 1e-9 * product).all():
        return TIED
    if not continuous:
        return -TRUE if gap.max() > 1e-6 else -TIED
    features = [_features(weights, table) for table in tables]
    gaps = ((a.T * weights) @ b - np.outer(weights @ a, weights @ b) for a, b in combinations(features, 2))
    return SPOTTED if all(np.abs(gap).max() < 1e-3 for gap in gaps) else -SPOTTED


def _same_law(weights: Numbers, tables: list[Numbers], continuous: bool) -> float:
    if tables[0].shape != tables[1].shape:
        return -TIED
    groups = _groups(np.vstack(tables))
    gap = np.abs(np.bincount(groups, np.concatenate([weights, -weights]))).max()
    if gap < 1e-12 or not continuous:
        return TIED if gap < 1e-12 else -TRUE if gap > 1e-6 else -TIED
    a, b = (np.array([weights @ table**k for k in range(1, 5)]) for table in tables)
    return SPOTTED if np.allclose(a, b, rtol=1e-3, atol=1e-3) else -SPOTTED


def _determined(weights: Numbers, tables: list[Numbers], continuous: bool) -> float:
    found = _groups(np.hstack(tables)).max() == _groups(tables[1]).max()
    return (SPOTTED if continuous else TRUE) * (1 if found else -1)


_TESTS = {"independent": _independent, "same_law": _same_law, "determined": _determined}


@operator(*_TESTS)
def _joint_law(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    with outcomes(ev, node, scope) as each:
        return _jointly(each, [each.of(arg) for arg in node.args], _TESTS[node.op])


@operator("independent_family")
def _independent_family(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    if (family := one_by_one(ev, node.args[0], scope)) is None:
        raise OutOfReach("infinitely many variables are independent")
    with outcomes(ev, node, scope) as each:
        values = (ev.value(node.args[0].args[2], {**inner, OUTCOME: each.places}) for inner, _ in family)
        masks = (np.asarray(there)[..., None] for _, there in family)
        tables = (np.where(there, coordinates(x), 0.0) for x, there in zip(values, masks, strict=True))
        return _jointly(each, [Array(table[..., None]) for table in tables], _independent)


@operator("sample")
def _sample(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    count = ev.size(node.args[0], scope)
    with outcomes(ev, node, scope) as each:
        xs, x, ys, y = map(each.of, node.args[1:])
        pairs = [listed([xs.at(np.float64(k + 1)), ys.at(np.float64(k + 1))]) for k in range(count)]
        alike = (_jointly(each, [pair, listed([x, y])], _same_law) for pair in pairs)
        return reduce(np.minimum, alike, _jointly(each, pairs, _independent))


@operator("bernoulli", "rademacher")
def _two_valued(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    low, mean = (0.0, ev.value(node.args[1], scope)) if node.op == "bernoulli" else (-1.0, np.float64(0))
    with outcomes(ev, node, scope) as each:
        x = number(each.of(node.args[0]))
        either = np.maximum(equal(ev, x, np.float64(low)), equal(ev, x, np.float64(1)))
        return np.minimum(each.surely(either), equal(ev, best(each.mean(x)) + 1, best(mean) + 1))


def _has_moments(each: Outcomes, x: Numbers, variance: Numbers, ratios: tuple[float, ...]) -> Numbers:
    """Whether x has moments 1, 2, ... that are these multiples of the powers of its standard deviation."""
    deviation = np.sqrt(variance)
    gaps = (np.abs(each.mean(x**k) - r * deviation**k) - 1e-5 * deviation**k for k, r in enumerate(ratios, 1))
    found = best(reduce(np.maximum, gaps)) <= 1e-9
    return spotted(certain(found & (bool(each.ev.world.mesh) | (best(variance) < 1e-12))))


_GAUSSIAN = (0.0, 1.0, 0.0, 3.0, 0.0)


@operator("uniform", "gaussian", "gaussian_vector")
def _continuous_law(ev: Evaluator, node: Node, scope: Scope) -> Numbers:
    a, b = (ev.value(arg, scope) for arg in node.args[1:])
    with outcomes(ev, node, scope) as each:
        x = each.of(node.args[0])
        if node.op == "uniform":
            moments = _has_moments(each, x - (a + b) / 2, (b - a) ** 2 / 12, (0.0, 1.0, 0.0, 1.8, 0.0))
            return np.minimum(-ev.at_most(b, a), moments)
        if node.op == "gaussian":
            return _has_moments(each, x - a, b, _GAUSSIAN)
        size = x.shape[0]
        directions = np.vstack([np.eye(size), np.cos(np.outer(np.arange(size**2), 1 + np.arange(size)))])
        grades = [equal(ev, b, Array(transposed(b.data))), ev.at_most(1.0, 1 + eigenvalues(b)[..., 0])]
        for u in directions:
            variance = np.maximum(padded(b.data @ u @ u, ev.axes - 1), 0)
            grades.append(_has_moments(each, (x.data - a.data)[..., 0] @ u, variance, _GAUSSIAN))
        return reduce(np.minimum, grades)


RESIDUALS.update(surely=_sure_residuals, label=_label_residuals)
