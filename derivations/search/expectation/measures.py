"""Signed measures on a few atoms, drawn at random and evaluated in floats.

A measure of total mass 1 obeys every identity between moments, but if some of its weights are negative it
need not obey the inequalities. Those that meet the hypotheses and break the claim are what a proof has to
rule out, so they show which facts are worth proving. Callers silence NumPy's warnings.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from derivations.kernel import Goal, gap
from derivations.kernel.bounds import bounds
from derivations.search.expectation.calculus import gradient
from derivations.search.expectation.moments import at_outcome, outer_moments, unique
from derivations.search.refute.floats import Array, Floats, Rounded, to_float
from derivations.terms import BINDERS, COMPARISONS, MOMENTS, Term, integrand

ATOMS = 6
_TRIES, _STEPS = 24, 6
#: Weights that solve an equation are this many roundings from exact.
_SLACK, _SLACK_OF_HYPOTHESES = 1e5, 1e2
_SIMPLE = np.array([0, 0, 0, 1, 1, 1, -1, -1, 2, -2, 0.5, -0.5, 3, -3])


class Measures(Floats):
    """A row for each measure, and a column for each of its atoms. Constants have one column."""

    def __init__(self, values: dict[Term, Array], weights: Array, slack: float = _SLACK) -> None:
        super().__init__()
        self.values, self.weights, self._slack = values, weights, slack

    def _evaluate(self, term: Term) -> Rounded:
        if term in self.values and term.op != "num":
            return self.values[term], abs(self.values[term])
        if term.op in MOMENTS:
            value, size = self(integrand(term))
            error = abs(self.weights) * (size + self._slack * (abs(value) + 0.1))
            return (self.weights * value).sum(1, keepdims=True), error.sum(1, keepdims=True)
        if _is_unknown(term):
            return np.float64(np.nan), np.float64(np.nan)
        return super()._evaluate(term)

    def at_atoms(self, term: Term) -> Array:
        return np.broadcast_to(self(term)[0], self.weights.shape)

    def meets(self, formulas: Iterable[Term]) -> Array:
        """The rows in which all the formulas hold, at every atom."""
        rows = np.ones(len(self.weights), bool)
        for formula in formulas:
            rows &= np.broadcast_to(self.truth(formula) == 1, self.weights.shape).all(1)
        return rows

    def breaks(self, formula: Term) -> Array:
        """The rows in which the formula fails, at some atom."""
        return np.broadcast_to(self.truth(formula) == 0, self.weights.shape).any(1)

    def rows(self, chosen: Array) -> Measures:
        return Measures({term: value[chosen] for term, value in self.values.items()}, self.weights[chosen])


def _is_unknown(term: Term) -> bool:
    return term.op in ("var", "rvar", "call") or (term.op in BINDERS and not term.is_formula)


def _unknowns(terms: Iterable[Term]) -> list[Term]:
    found: list[Term] = []
    for term in terms:
        found += [term] if _is_unknown(term) else _unknowns(term.args)
    return unique(found)


def _is_plain(formula: Term) -> bool:
    return not any(part.op in (*BINDERS, "finite", "surely", "label") for part in formula.walk())


def draw(goal: Goal, ranges: list[Term], count: int) -> Measures:
    """Up to `count` measures that meet the goal's hypotheses and the ranges. Some have no negative weight."""
    rng = np.random.default_rng(0)
    hypotheses = [h for h in at_outcome(goal) if _is_plain(h)]
    on_moments = [h for h in hypotheses if outer_moments(h)]
    on_values = [h for h in hypotheses if h not in on_moments]
    unknowns = _unknowns((*hypotheses, goal.claim))
    fixed, varying = ([x for x in unknowns if x.is_random == random] for random in (False, True))

    numbers = [p for f in (*hypotheses, goal.claim) for p in f.walk() if p.op in COMPARISONS]
    marks = unique(n for p in numbers if p.is_random for n in p.args if n.op == "num" and n.value)
    start = Measures({n: np.full((count, 1), to_float(n.value)) for n in marks}, np.ones((count, 1)))
    constants = _fill(start, fixed, on_values, rng)
    usable = np.flatnonzero(constants.meets(h for h in on_values if not h.is_random))
    constants = constants.rows(np.resize(usable, count // 4) if len(usable) else usable)
    tries = Measures(constants.values, np.ones((len(constants.weights), _TRIES)))
    atoms = _best_atoms(_fill(tries, varying, on_values, rng), on_values)
    atoms = atoms.rows(np.resize(np.arange(len(atoms.weights)), count if len(atoms.weights) else 0))
    measures = Measures(atoms.values, _weights(len(atoms.weights), rng))
    measures = _projected(measures, [h for h in on_moments if not h.is_random], ranges, goal.claim, rng)
    return measures.rows(
        Measures(measures.values, measures.weights, _SLACK_OF_HYPOTHESES).meets((*on_moments, *ranges))
    )


def _fill(known: Measures, unknowns: list[Term], hypotheses: list[Term], rng: Any) -> Measures:
    """Draw each unknown in turn, between the bounds that the earlier ones give it."""
    shape = known.weights.shape
    for x in unknowns:
        ready = [h for h in hypotheses if all(y is x or y in known.values for y in _unknowns([h]))]
        value = _free_value(known, shape, rng)
        sides = [[known(b.value)[0] for b in bounds(ready, x) if b.side == side] for side in (-1, 1)]
        if all(sides):
            share = np.clip(np.where(rng.random(shape) < 0.3, value, rng.random(shape)), 0, 1)
            inside = sides[0][0] * (1 - share) + sides[1][0] * share
            value = np.where(
                (sides[0][0] <= value) & (value <= sides[1][0]) & (share % 1 == 0), value, inside
            )
        elif any(sides):
            value = sides[0][0] + abs(value) if sides[0] else sides[1][0] - abs(value)
        if any(h.op == "integer" and h.args[0] is x for h in ready):
            value = np.round(value)
        for h in ready:
            if h.op == "eq" and x.op != "call" and x in h.free:
                value = _root(known, x, value, h)
        known = Measures({**known.values, x: value}, known.weights)
    return known


def _free_value(known: Measures, shape: tuple[int, ...], rng: Any) -> Array:
    """Simple numbers, numbers of several sizes, and ties with earlier values."""
    kind = rng.random(shape)
    value = rng.standard_normal(shape) * rng.choice([0.3, 1, 1, 2.5], (shape[0], 1))
    value = np.where(kind < 0.2, rng.choice(_SIMPLE, shape), value)
    for k, other in enumerate(known.values.values()):
        tied = (kind >= 0.8) & (np.floor((kind - 0.8) * 5 * len(known.values)) == k)
        value = np.where(tied, other * rng.choice([1, 1, 1, -1, 0.5, 1.3], shape), value)
    return value


def _root(known: Measures, x: Term, value: Array, equation: Term) -> Array:
    """Newton's method on an equation in x."""
    difference = equation.args[0] - equation.args[1]
    slope = gradient(difference, [x])[x]
    for _ in range(8):
        at = Measures({**known.values, x: value}, known.weights)
        value = value - at(difference)[0] / at(slope)[0]
    return value


def _best_atoms(tries: Measures, hypotheses: list[Term]) -> Measures:
    """In each row, the first atoms that meet the hypotheses."""
    good = np.ones(tries.weights.shape, bool)
    for hypothesis in hypotheses:
        good &= tries.truth(hypothesis) == 1
    found = good.sum(1, keepdims=True)
    columns = np.take_along_axis(np.argsort(~good, 1, kind="stable"), np.arange(ATOMS) % found.clip(1), 1)
    values = {x: np.take_along_axis(v, columns, 1) if x.is_random else v for x, v in tries.values.items()}
    return Measures(values, np.ones(columns.shape)).rows(found[:, 0] > 0)


def _weights(count: int, rng: Any) -> Array:
    """A distribution, often on few of the atoms, less a multiple of another."""

    def distribution() -> Array:
        masses = rng.random((count, ATOMS)) ** rng.choice([1, 4, 16], (count, 1))
        return masses / masses.sum(1, keepdims=True)

    share = 10 ** rng.uniform(-1.7, 0.5, (count, 1)) * (rng.random((count, 1)) < 0.9)
    return (1 + share) * distribution() - share * distribution()


def _projected(
    measures: Measures, hypotheses: list[Term], ranges: list[Term], claim: Term, rng: Any
) -> Measures:
    """Move the weights until the hypotheses hold, and until most rows just break the claim.

    In some rows the ranges are enforced as well, which puts moments at the ends of theirs.
    """
    count = len(measures.weights)

    def some(share: float) -> Array:
        return rng.random(count) < share

    conditions = []
    for formula in (*hypotheses, *ranges):
        if formula.op in COMPARISONS and formula.op != "ne":
            relation, f = gap(formula)
            room = 10 ** rng.uniform(-2, 0, count) * (relation == "lt")
            rows = some(1 if formula in hypotheses else 0.2)
            conditions.append(_Condition(f, room, rows, rows & (relation == "eq")))
    if claim.op in COMPARISONS and claim.op != "eq":
        relation, f = gap(claim)
        tied = some({"le": 0, "lt": 0.4, "ne": 0.9}[relation])
        margin = 10 ** rng.uniform(-2.5, 0, count) * np.nan_to_num(abs(measures.at_atoms(f)[:, 0])) + 1e-4
        conditions.append(_Condition(-f, np.where(tied, 0, margin), some(0.7) & (relation != "ne"), tied))
    return _solve(measures, conditions) if conditions and count else measures


class _Condition(NamedTuple):
    """In some rows a function of the moments is to be at least a target, and in some equal to it."""

    function: Term
    target: Array
    at_least: Array
    exactly: Array


def _solve(measures: Measures, conditions: list[_Condition]) -> Measures:
    """Newton's method on the conditions that fail, moving the small weights least."""
    slopes = [gradient(c.function, outer_moments(c.function)) for c in conditions]
    targets, at_least, active = (np.stack(column, 1) for column in list(zip(*conditions, strict=True))[1:])
    scale, zero = abs(measures.weights)[:, None, :] + 1e-3, 0 * measures.weights
    for _ in range(_STEPS):
        misses = np.stack([measures.at_atoms(c.function)[:, 0] for c in conditions], 1) - targets
        active = active | (at_least & (misses < 0))
        rates = [sum((measures.at_atoms(c * integrand(m)) for m, c in s.items()), zero) for s in slopes]
        jacobian = np.stack([zero + 1, *rates], 1)
        jacobian[:, 1:] = np.where(active[:, :, None] & (abs(jacobian[:, 1:]) < 1e6), jacobian[:, 1:], 0)
        errors = np.column_stack((measures.weights.sum(1) - 1, np.where(active, misses, 0)))
        scaled = jacobian * scale
        gram = scaled @ jacobian.transpose(0, 2, 1)
        gram += 1e-11 * np.eye(len(errors.T)) * (gram + 1)
        move = (np.linalg.solve(gram, errors[:, :, None]) * scaled).sum(1)
        measures = Measures(measures.values, measures.weights - move)
    mass, spread = measures.weights.sum(1), abs(measures.weights).sum(1)
    return measures.rows((abs(mass - 1) < 1e-13) & (spread < 100))
