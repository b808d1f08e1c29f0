"""One instance: a value for each unknown, built by the plan when it is first asked for."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from numpy.random import Generator

from numeric.instances.definitions import Case, indices
from numeric.instances.functions import Function
from numeric.instances.parameters import Kind, Parameters
from numeric.instances.plan import Plan
from numeric.instances.regions import Projection, draw_projection, region
from numeric.instances.scalars import reals
from numeric.instances.spaces import Key, Space
from numeric.meanings.chance import outcomes
from numeric.meanings.evaluator import Budget, Evaluator, number
from numeric.meanings.nodes import OMEGA
from numeric.meanings.sorts import Sort
from numeric.meanings.values import (
    Array,
    Finite,
    Numbers,
    OutOfReach,
    Terms,
    Value,
    best,
    gather,
    joined,
    padded,
    pick,
)

#: How many candidates the members of finite sets are drawn from, and how far a recurrence is followed.
_UNIVERSE, _MOST_STEPS = 4, 300
_DIFFERENTIAL = frozenset({"derivative", "gradient", "hessian", "differentiable_at", "subgradient"})


class Instance:
    def __init__(self, rng: Generator, plan: Plan, scalars: Mapping[str, float], budget: Budget) -> None:
        self.rng, self.plan, self.scalars, self.budget, self.sorts = rng, plan, scalars, budget, plan.sorts
        self.parameters = Parameters()
        self.computed = plan.definitions.names | plan.functions
        sizes = [abs(x) for name, x in scalars.items() if name in self.sorts.limits | self.sorts.dimensions]
        self.length = int(min(8, max(1, scalars.get("dim", max(sizes, default=2)))))
        #: Beyond this index a family stays as it is there, or dies away.
        self._last = int(min(60, max([5, *sizes]))) + 3
        self._fading = rng.random() < (0.7 if plan.ops & {"series", "limit_up", "tends_up"} else 0.1)
        self._round, self._centred = rng.random() < 0.3, rng.random() < 0.75
        counts = [c for c in self.sorts.constants if "card" in plan.ops and 0 < c <= 12]
        self._universe, self._density = (
            int(max([_UNIVERSE - 1, *counts])) + 1,
            rng.choice([0.3, 0.6, 0.6, 0.9]),
        )
        self._salt = int(rng.integers(1, 50))
        self._functions: dict[object, Function] = {}
        self._projections: dict[object, Projection] = {}
        self.mesh = 0.0

    @cached_property
    def space(self) -> Space:
        space = Space(self.rng, self.plan, Evaluator(self))
        self.mesh = space.mesh
        return space

    def weights(self, ev: Evaluator) -> Numbers:
        if "weights" not in ev.memo:
            ev.memo["weights"] = self.space.weights(ev, self.parameters)
        return ev.memo["weights"]

    def landmarks(self, size: int) -> list[Numbers]:
        """The unknowns of that size, and the problem's constants. There are always as many."""
        blocks = (
            b
            for key, b in self.parameters.blocks.items()
            if isinstance(key, tuple) and key[0] in self.plan.names
        )
        found = [row for b in blocks if b.values.shape[-1:] == (size,) for row in b.values.reshape(-1, size)]
        found += [np.array([c]) for c in sorted(self.sorts.constants) if size == 1]
        return (found + [np.full(size, k / 3 - 1) for k in range(12)])[:12]

    def unknown(self, ev: Evaluator, name: str, args: list[Value], outcome: Numbers) -> Value:
        if name == OMEGA:
            return outcome.astype(float)
        return self._value(ev, name, self.sorts.named(name), args, outcome)

    def _value(self, ev: Evaluator, name: str, sort: Sort, args: list[Value], outcome: Numbers) -> Value:
        if not (cases := self.plan.definitions.cases.get((name, len(args)))):
            return self._free(ev, name, sort, args, outcome)
        stepwise = name in self.plan.definitions.recursive or any(case.chosen for case in cases)
        if not (stepwise and all(indices(self.sorts, name, len(args))) and not (sort.term or sort.member)):
            return self._defined(ev, name, sort, cases, args, outcome)

        def step(places: tuple[int, ...]) -> Value:
            return _at_outcome(self._step(ev, name, sort, cases, places), outcome)

        return _by_index(args, -_MOST_STEPS - 1, _MOST_STEPS + 1, step)

    def _defined(
        self, ev: Evaluator, name: str, sort: Sort, cases: list[Case], args: list[Value], outcome: Numbers
    ) -> Value:
        """By the first case that applies, and where none does as if there were no definition."""
        if not cases:
            return self._free(ev, name, sort, args, outcome)
        scope, applies = cases[0].match(ev, args, outcome)
        if not applies.any():
            return self._defined(ev, name, sort, cases[1:], args, outcome)
        value = cases[0].value(ev, scope, self._salt + zlib.crc32(name.encode()) % 97)
        if applies.all():
            return value
        return pick(applies.astype(int), [self._defined(ev, name, sort, cases[1:], args, outcome), value])

    def _step(
        self, ev: Evaluator, name: str, sort: Sort, cases: list[Case], places: tuple[int, ...]
    ) -> Value:
        """One term of a recurrence; if it is random, with the outcomes before the base axes."""
        key, far = (name, places), max(map(abs, places), default=0)
        if key not in ev.memo:
            ev.memo[key] = None
            if far > 20:  # Work up to it, so that the stack stays shallow.
                nearer = (k - 10 * int(np.sign(k)) * (abs(k) == far) for k in places)
                earlier = self._step(ev, name, sort, cases, tuple(nearer))
            args: list[Value] = [np.float64(k) for k in places]
            with ev.at_base():
                if far > _MOST_STEPS:
                    found = Array(earlier.data * np.nan) if isinstance(earlier, Array) else earlier * np.nan
                elif name not in self.plan.random:
                    found = self._defined(ev, name, sort, cases, args, None)
                else:
                    with outcomes(ev, cases[0].body, {}) as each:
                        found = self._defined(ev, name, sort, cases, args, each.places)
                    wide = isinstance(found, Array)
                    found = (
                        Array(ev.along(found.data, each.places, 2)) if wide else ev.along(found, each.places)
                    )
            ev.memo[key] = found
        if ev.memo[key] is None:
            raise OutOfReach(f"{name} is defined by itself")
        return ev.memo[key]

    def _free(self, ev: Evaluator, name: str, sort: Sort, args: list[Value], outcome: Numbers) -> Value:
        if (term := sort.term) is not None:
            return Terms(lambda k: self._value(ev, name, term.root(), [*args, k], outcome), self.length)
        if sort.member:
            return self._set(ev, name, sort.member.root(), args, outcome)
        whole = indices(self.sorts, name, len(args))
        places = [arg for arg, is_index in zip(args, whole, strict=True) if is_index]
        if all(whole):
            value = _by_index(places, -3, self._last, lambda key: self._entry(ev, (name, key), sort, outcome))
            if self._fading and places and self._kind(name, sort) == "real" and not sort.shape:
                value = value * 0.5 ** np.clip(best(places[0]) - self._last, 0, 900)
            return value
        x = joined([arg for arg, is_index in zip(args, whole, strict=True) if not is_index])
        places += [] if outcome is None else [self.space.rows((name, ()))[outcome]]
        return _by_index(places, -3, self._last, lambda key: self._applied(ev, (name, key), sort, x))

    def _set(self, ev: Evaluator, name: str, member: Sort, args: list[Value], outcome: Numbers) -> Value:
        """All finite sets of one sort are drawn from the same few candidates, so that they overlap."""
        if name in self.plan.regions and member.shape and not args:
            shape = self._shape(ev, member)
            if name not in self._projections:
                self._projections[name] = draw_projection(self.rng, shape[0] * shape[1])
            return region(ev, self._projections[name], (shape[0], shape[1]))
        sorts = ((other, self.sorts.named(other).member) for other in self.plan.names)
        universe = next((other for other, sort in sorts if sort and sort.root() is member), name)
        candidates: list[tuple[Value, Numbers]] = []
        for k in map(np.float64, range(1, self._universe + 1)):
            if (member, k) not in ev.memo:
                ev.memo[member, k] = (
                    k if member.is_label else self._free(ev, f"a member of {universe}", member, [k], None)
                )
            there = self._free(ev, name, _MEMBERSHIP, [*args, k], outcome)
            candidates.append((ev.memo[member, k], best(there) != 0))
        return Finite(candidates)

    def _shape(self, ev: Evaluator, sort: Sort) -> tuple[int, ...]:
        return tuple(ev.size(size, {}) for size in sort.shape or ())

    def _kind(self, name: str, sort: Sort) -> Kind:
        if name in self.sorts.dimensions or (name in self.scalars and name in self.sorts.limits):
            return "fixed"
        discrete = "event" in sort.uses or sort.is_label or name in self.sorts.whole
        return "discrete" if discrete else "real"

    def _entry(self, ev: Evaluator, key: Key, sort: Sort, outcome: Numbers) -> Value:
        """A member of a family, or a variable."""
        if (key, "table") not in ev.memo:
            ev.memo[key, "table"] = self._table(ev, key, sort, outcome is not None)
        return _at_outcome(ev.memo[key, "table"], outcome)

    def _table(self, ev: Evaluator, key: Key, sort: Sort, random: bool) -> Value:
        name, shape, rows, owner = key[0], self._shape(ev, sort), None, key
        if random:
            variable, owner = self.space.variable(key)
            if variable.law:
                return self.space.by_law(ev, variable)
            rows = self.space.rows(key)
        count = 1 if rows is None else int(rows.max()) + 1
        block = self.parameters.read(
            ev, owner, lambda: self._draw(owner, sort, count, shape), self._kind(name, sort)
        )
        table = np.moveaxis(block.reshape((*block.shape[:-1], *shape)), 2, 0)[0 if rows is None else rows]
        if random and self._centred and self.plan.traits[owner[0]].other and self._kind(name, sort) == "real":
            table = table - (
                self.weights(ev).reshape((*self.weights(ev).shape, *(1 for _ in shape))) * table
            ).sum(0)
        return Array(table) if shape else table

    def _draw(self, key: Key, sort: Sort, count: int, shape: tuple[int, ...]) -> Numbers:
        """Rows of coordinates, within the bounds and with the symmetry that are asked for."""
        rng, name, traits = self.rng, key[0], self.plan.traits[key[0]]
        size = (count, int(np.prod(shape)))
        if name in self.scalars and key not in self.parameters.blocks:
            return np.full(size, self.scalars[name])
        if "event" in sort.uses:
            return rng.random(size) < self._density
        if "given" in sort.uses and "computed" not in sort.uses:
            return rng.permutation(size[0] * size[1]).reshape(size) + 1
        if sort.is_label or name in self.sorts.whole:
            return rng.integers(*((1, _UNIVERSE + 1) if sort.is_label else (-1, 5)), size)
        x = reals(rng, count).reshape(size) if size == (1, 1) and not self._round else rng.normal(size=size)
        x = np.round(1.3 * x) if self._round and "given" not in sort.uses else x
        if shape and shape[0] == shape[1] and traits.bounds.keys() & {"symmetric", "psd", "pd"}:
            a = x.reshape(count, *shape)
            if "psd" in traits or "pd" in traits:
                a = a[..., : shape[0] if "pd" in traits else rng.integers(1, shape[0] + 1)]
                return (a @ np.swapaxes(a, 1, 2) + 0.2 * ("pd" in traits) * np.eye(shape[0])).reshape(size)
            return (a + np.swapaxes(a, 1, 2)).reshape(size) / 2
        ev = Evaluator(self)
        low, high = (
            tightest([otherwise, *(float(np.ravel(ev.value(b, {}))[0]) for b in traits.bounds.get(end, ()))])
            for end, tightest, otherwise in (("low", max, -np.inf), ("high", min, np.inf))
        )
        if np.isfinite(high - low):
            ends = rng.permutation(np.arange(x.size) + rng.integers(2)).reshape(size) % 2
            return low + (high - low) * (ends if self._round else rng.random(size))
        return low + np.abs(x) if np.isfinite(low) else high - np.abs(x) if np.isfinite(high) else x

    def _applied(self, ev: Evaluator, key: Key, sort: Sort, x: Numbers) -> Value:
        """A function of points. One whose values are arrays has a function for each entry."""
        shape, entries = self._shape(ev, sort), []
        wishes = {"differentiable"} if self.plan.ops & _DIFFERENTIAL else set()
        wishes |= {"coercive", "differentiable"} if self.plan.ops & {"argmin", "inf"} else set()
        wishes |= {"fading"} if self.plan.ops & {"integrable", "integral", "tends_up", "limit_up"} else set()
        for entry in range(int(np.prod(shape))):
            if (place := (key, entry, x.shape[-1])) not in self._functions:
                self._functions[place] = Function(self.rng, self.plan.traits[key[0]], x.shape[-1], wishes)
            entries.append(self._functions[place].at(ev, self.parameters, x))
        if shape:
            values = joined(entries) / np.sqrt(len(entries))
            return Array(values.reshape((*values.shape[:-1], *shape)))
        if "event" in sort.uses:
            always = self.parameters.read(ev, (key, "always"), lambda: self.rng.random() < 0.4, "discrete")
            return np.maximum(entries[0] > 0, always)
        if self._kind(key[0], sort) == "discrete":
            return np.round(entries[0]) % _UNIVERSE + 1
        return entries[0]


_MEMBERSHIP = Sort(uses={"event"})


def _at_outcome(table: Value, outcome: Numbers) -> Value:
    if outcome is None:
        return table
    return Array(gather(table.data, outcome, 2)) if isinstance(table, Array) else gather(table, outcome)


def _by_index(places: list[Value], first: int, last: int, at: Callable[[tuple[int, ...]], Value]) -> Value:
    """The value at each point's indices, which are rounded and kept between two limits."""
    whole = [np.rint(np.fmin(np.fmax(best(number(k)), first), last)).astype(int) for k in places]
    if all(k.size == 1 for k in whole):
        return at(tuple(int(k.flat[0]) for k in whole))
    sizes = (last - first + 1,) * len(whole)
    codes = np.ravel_multi_index(tuple(k - first for k in whole), sizes)
    seen, which = np.unique(codes, return_inverse=True)
    keys = np.stack(np.unravel_index(seen, sizes), axis=1) + first
    return pick(padded(which.reshape(codes.shape), codes.ndim), [at(tuple(key)) for key in keys.tolist()])
