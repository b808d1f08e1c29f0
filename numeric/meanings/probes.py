"""Points of a range that cannot be listed: near and far, at its ends, and where the problem has numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from numeric.meanings.evaluator import Evaluator, Scope
from numeric.meanings.nodes import Node, bare
from numeric.meanings.ranges import Listing, listing, range_of, set_of
from numeric.meanings.residuals import matrix_of, residuals
from numeric.meanings.values import (
    SPOTTED,
    TRUE,
    Array,
    Numbers,
    OutOfReach,
    Region,
    Value,
    best,
    coordinates,
    gather,
    listed,
    padded,
    shaped_like,
)

#: How many points a quantifier gets, by how deeply quantifiers nest from it on; then, with care.
_COUNTS, _CAREFUL_COUNTS = (40, 16, 10, 6), (1_500, 70, 24, 10)
_STEP = 1e-7


@lru_cache(maxsize=500)
def scatter(count: int, size: int, salt: int) -> Numbers:
    """Points of all scales: the origin, round ones, middling ones, and tiny and large ones."""
    rng = np.random.default_rng([count, size, salt])
    points = rng.normal(size=(count, size)) * 1.5
    kinds = np.arange(count) % 4
    points[kinds == 1] = np.round(points[kinds == 1] * 2) / 2
    scales = np.geomspace(1e-5, 1e3, (kinds == 2).sum() + 2)[1:-1, None]
    signs = (-1.0) ** np.arange(len(scales))[:, None]
    points[kinds == 2] = (
        scales * signs * (np.abs(points[kinds == 2]) + 0.5 if size == 1 else points[kinds == 2])
    )
    points[0] = 0
    return points


class Domain:
    """The range of a binder as a set of points with `size` coordinates."""

    def __init__(self, ev: Evaluator, binder: Node, scope: Scope) -> None:
        self.ev, self.binder, self.scope, self.where = ev, binder, scope, range_of(binder)
        sort = ev.world.sorts.named(self.where.name)
        if sort.member or (sort.term and not sort.term.root().is_number):
            raise OutOfReach("a variable ranges over sets, or over sequences of more than numbers")
        shapes = [node.args for node in self.where.sets if node.op == "space"]
        self._model: Value = listed([np.float64(0)] * ev.world.length) if sort.term else np.float64(0)
        if shape := (shapes[0] if shapes else sort.shape):
            self._model = Array(np.zeros([max(1, ev.size(node, scope)) for node in shape]))
        self.size = coordinates(self._model).shape[-1]
        self.low, self.high = self.where.ends(ev, scope)
        regions = (set_of(ev, node, scope) for node in self.where.sets if node.op != "space")
        self._projections = [r.project for r in regions if isinstance(r, Region) and r.project]
        self._conditions = [c for c in self.where.others if c.op != "member" or c.args[1].op == "setof"]
        self._balls = [c for c in self._conditions if self._is_ball(c)]
        self._conditions = [c for c in self._conditions if c not in self._balls or self._conditions[1:]]
        if self.where.lows and self.where.highs:
            self._conditions = [
                c for c in self._conditions if c.op not in ("lt", "le") or c.args[0].op != "abs"
            ]

    def _is_ball(self, condition: Node) -> bool:
        """Whether it bounds or fixes a norm of the variable."""
        match condition:
            case Node("le" | "eq", (Node("norm" | "pnorm" | "maxnorm" | "opnorm", (x, *_)), radius)):
                return bare(x).name == self.where.name and self.where.name not in radius.free
        return False

    def value(self, points: Numbers) -> Value:
        return shaped_like(self._model, points)

    def at(self, points: Numbers) -> Scope:
        return {**self.scope, self.where.name: self.value(points)}

    def inside(self, points: Numbers) -> Numbers:
        return self.ev.value(self.binder.args[1], self.at(points))

    def spread(self, places: Numbers, salt: int = 0) -> Numbers:
        """A point for each place, which is in the range if it can be brought there."""
        ev, count = self.ev, len(places)
        table = scatter(count, self.size, ev.axes + 100 * (ev.salt + salt)).copy()
        if self.where.whole:
            return self._integers(places)[..., None]
        marks = ev.world.landmarks(self.size)[: count // 3]
        table[count - len(marks) :] = np.reshape(marks, (-1, self.size))
        points = table[places]
        if self.size > 1:
            points = self._beside_others(points, places)
        if self.where.lows or self.where.highs:
            low, high, x = best(self.low), best(self.high), points[..., 0]
            share = np.where(
                places < 2, places, np.where(places % 4 == 2, np.abs(x) / (1 + np.abs(x)), x * 7.3 % 1)
            )
            moved = np.where(low > -np.inf, low + np.abs(x), high - np.abs(x))
            moved = np.where(np.isfinite(high - low), low + (high - low) * share, moved)
            points = np.where((places >= count - len(marks)) & (low <= x) & (x <= high), x, moved)[..., None]
        return self.retract(points)

    def _integers(self, places: Numbers) -> Numbers:
        """The first few from an end or from 0, then some far off, unless those are much work to reach."""
        costly = not self.binder.ops.isdisjoint(("sum", "sums", "prod", "factorial", "binomial"))
        far = (
            3 * places % 61 if costly or self.binder.free & self.ev.world.computed else 11 ** (places % 8 + 1)
        )
        steps = np.where(places < 0.8 * len(places), places % 41, far).astype(float)
        either = (steps + 1) // 2 * (-1.0) ** steps
        return np.where(
            self.low > -np.inf, self.low + steps, np.where(self.high < np.inf, self.high - steps, either)
        )

    def _beside_others(self, points: Numbers, places: Numbers) -> Numbers:
        """Some points differ in one coordinate alone from that of an enclosing quantifier."""
        names = (name for name in reversed([*self.scope]) if name in self.binder.args[1].free)
        for other in (self.scope[name] for name in names):
            if type(other) is type(self._model) and coordinates(other).shape[-1] == self.size:
                kept = (places[..., None] % 2 == 1) & (
                    places[..., None] // 2 % self.size != np.arange(self.size)
                )
                return np.where(kept, coordinates(other), points)
        return points

    def retract(self, points: Numbers) -> Numbers:
        """Points of the range near these: by its limits, by projections, and by Newton's method."""
        if self.where.lows or self.where.highs:
            ends = ((self.low, self.where.lows, 1), (self.high, self.where.highs, -1))
            # The witness for a tiny epsilon is tinier than any probe.
            margin = 1e-2 if self.binder.op == "forall" and "exists" in self.binder.args[2].ops else _STEP
            room = (self.high - self.low) / 8
            low, high = (
                end + sign * np.fmin(margin * (1 + np.abs(end)), room)
                if any(strict for _, strict in limits)
                else end
                for end, limits, sign in ends
            )
            points = np.clip(points[..., 0], best(low), best(high))[..., None]
        for project in self._projections:
            points = coordinates(project(self.value(points)))
        for ball in self._balls:
            size, radius = (best(self.ev.value(side, self.at(points))) for side in ball.args)
            points = points * np.where((size > radius) | (ball.op == "eq"), radius / size, 1.0)[..., None]
        return self._newton(points) if self._conditions else points

    def _newton(self, points: Numbers) -> Numbers:
        ev, active = self.ev, np.False_
        for _ in range(6):
            with ev.axis(self.size + 1, self.binder.args[1], self.at(points)) as places:
                scope = self.at(points + _STEP * np.eye(self.size + 1, self.size, -1)[places])
                if not (rows := [r for c in self._conditions for r in residuals(ev, c, scope)]):
                    return points
            values, equations = matrix_of(rows)
            ev.world.budget.spend(values.size / 200)
            values = np.nan_to_num(
                np.broadcast_to(values, (len(values), len(places), *values.shape[2:])), posinf=0
            )
            missed = (values[:, 0] > 1e-11) | (
                equations.reshape((-1,) + (1,) * ev.axes) & (values[:, 0] < -1e-11)
            )
            if not missed.any():
                break
            active = active | missed
            slopes = np.moveaxis((values[:, 1:] - values[:, :1]) / _STEP * active[:, None], (0, 1), (-2, -1))
            gaps = np.moveaxis(values[:, 0] * active, 0, -1)[..., None]
            normal = np.swapaxes(slopes, -1, -2) @ slopes
            damping = 1e-10 * np.trace(normal, axis1=-2, axis2=-1)[..., None, None] + 1e-20
            step = np.linalg.solve(normal + damping * np.eye(self.size), np.swapaxes(slopes, -1, -2) @ gaps)
            points = points - step[..., 0]
        return points


class Members(NamedTuple):
    """A binder's variable along a new axis, with the grades of its being in the range."""

    places: Numbers
    value: Value
    inside: Numbers
    scope: Scope
    complete: bool


@contextmanager
def members(ev: Evaluator, binder: Node, scope: Scope, nesting: int = 0) -> Iterator[Members]:
    """Go through all of a range, or else through some of its points."""
    found = listing(ev, binder, scope)
    if found is None or not found.length:
        domain, counts = Domain(ev, binder, scope), _CAREFUL_COUNTS if ev.careful else _COUNTS
        enclosing = sum(np.size(coordinates(scope[name])) > 1 for name in binder.free if name in scope)
        count = counts[min(max(nesting, binder.nesting, 1) + enclosing, len(counts)) - 1]

        def probed(places: Numbers) -> tuple[Value, Numbers]:
            points = domain.spread(places)
            return domain.value(points), domain.inside(points)

        empty = Listing(1, lambda _: (domain.value(np.zeros(domain.size)), np.float64(-TRUE)))
        found = empty if found else Listing(count, probed, complete=False)
    with ev.axis(found.length, binder, scope) as places:
        value, inside = found.at(places)
        inside = ev.along(inside, places)
        ev.inhabited[binder] = ev.inhabited.get(binder, False) or bool((inside > 0).any())
        yield Members(places, value, inside, {**scope, binder.args[0].name: value}, found.complete)


def for_all(each: Members, grades: Numbers) -> Numbers:
    """The grade of a statement's holding throughout the range. Spot checks pass over what is beyond reach."""
    grades = np.where(each.inside < 0, np.fmax(-each.inside, grades), np.maximum(-each.inside, grades))
    if each.complete:
        return grades.min(axis=0)
    seen = ((each.inside > 0) & ~np.isnan(grades)).any(axis=0) | ~np.isnan(grades).any(axis=0)
    return np.where(seen, np.minimum(np.fmin.reduce(grades, axis=0), SPOTTED), np.nan)


def chosen(points: Numbers, place: Numbers, axes: int) -> Numbers:
    """Of points along a first axis, the one at this place."""
    return gather(padded(points, axes + 2), place if len(padded(points, axes + 2)) > 1 else 0 * place, 1)
