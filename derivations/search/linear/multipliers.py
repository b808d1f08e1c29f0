"""Multipliers that write a linear form as a combination of others, with signs and semidefinite blocks.

The coefficients are formulas in some parameters, and so are the multipliers. Floats at a few values of the
parameters say which multipliers can be 0, and suggest formulas for some more, until the equations leave no
choice. These are then solved exactly.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations_with_replacement, islice
from typing import TypeAlias

import numpy as np

from derivations.search.linear.parameters import Field, Form, Points
from derivations.search.linear.sdp import Floats, feasible_point
from derivations.terms import ONE, ZERO, Term, lift, product, sqrt

#: The unknowns at the places of a symmetric matrix that is to be semidefinite. One alone is not negative.
Block: TypeAlias = list[list[int]]
#: The values that some unknowns have been given.
Choice: TypeAlias = dict[int, Term]

MAX_ROUNDS, MAX_GUESSES, MAX_FACTORS = 3, 14, 7
_SMALL = 1e-7


@dataclass
class System:
    """Unknowns whose products with their columns add up to the target."""

    target: Form
    columns: list[Form] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    #: The unknowns that only take up room, and are never chosen.
    spare: set[int] = field(default_factory=set)

    def unknown(self, column: Form, *, signed: bool) -> int:
        self.columns.append(column)
        self.blocks += [[[len(self.columns) - 1]]] if signed else []
        return len(self.columns) - 1


def solve(system: System, ring: Field, points: Points, spend: Callable[[float], None]) -> list[Term] | None:
    """A formula for each unknown, which fits at all the points; or None."""
    if not points.size:
        return None
    solver, used = _Solver(system, ring, points, spend), list(range(min(2, points.size)))
    for _ in range(MAX_ROUNDS):
        choice = solver.choose(used)
        values = None if choice is None else solver.exactly(choice)
        if values is None:
            return None
        failing = [k for k in solver.failures(values) if k not in used]
        if not failing:
            return values
        used.insert(0, failing[0])
    return None


class _Solver:
    def __init__(self, system: System, ring: Field, points: Points, spend: Callable[[float], None]) -> None:
        self._system, self._ring, self._points, self._spend = system, ring, points, spend
        forms = [*system.columns, system.target]
        self._atoms = list(dict.fromkeys(atom for form in forms for atom in form))
        row = {atom: k for k, atom in enumerate(self._atoms)}
        table = np.zeros((points.size, len(row), len(forms)))
        for j, form in enumerate(forms):
            for atom, coefficient in form.items():
                table[:, row[atom], j] = points.values(coefficient)
        table = np.nan_to_num(table, posinf=0, neginf=0)
        self._matrix, self._target = table[:, :, :-1], table[:, :, -1]
        self._rows = {line[k]: line for block in system.blocks for k, line in enumerate(block)}

    def _with(self, choice: Choice, unknown: int, value: Term) -> Choice:
        """A semidefinite matrix with 0 on its diagonal has 0 all along that row."""
        return choice | dict.fromkeys(
            self._rows.get(unknown, [unknown]) if value is ZERO else [unknown], value
        )

    def _forced(self) -> Choice:
        """The unknowns that are 0 because nothing could cancel them."""
        choice: Choice = {}
        positive, negative = (np.asarray((sign * self._matrix > 0).any(axis=0)) for sign in (1, -1))
        while True:
            before = len(choice)
            for k in np.flatnonzero(~self._target.any(axis=0)):
                live = [int(j) for j in np.flatnonzero(positive[k] | negative[k]) if j not in choice]
                one_sign = not (positive[k, live].any() and negative[k, live].any())
                if len(live) == 1 or (one_sign and all(j in self._rows for j in live)):
                    for j in live:
                        choice = self._with(choice, j, ZERO)
            if len(choice) == before:
                return choice

    def _at(self, point: int, choice: Choice) -> tuple[Floats, Floats] | None:
        """A solution at one point, and how far each unknown is from being settled by the equations."""
        count = len(self._system.columns)
        free, values = [j for j in range(count) if j not in choice], np.zeros(count)
        for j, value in choice.items():
            values[j] = self._points.values(value)[point]
        matrix, rest = self._matrix[point][:, free], self._target[point] - self._matrix[point] @ values
        left, sizes, right = np.linalg.svd(matrix)
        rank = int((sizes > 1e-10 * max(1, sizes.max(initial=0))).sum())
        values[free] = right[:rank].T @ (left[:, :rank].T @ rest / sizes[:rank])
        if not np.allclose(self._matrix[point] @ values, self._target[point], rtol=1e-8, atol=1e-8):
            return None
        moves = np.zeros((len(free) - rank, count))
        moves[:, free] = right[rank:]
        places = self._places(choice)
        padded = np.hstack((moves, np.zeros((len(moves), 1))))
        turns, sizes, _ = np.linalg.svd(padded[:, np.unique(places)])
        felt = turns[:, : int((sizes > 1e-9).sum())].T @ padded
        self._spend(0.3 + (len(felt) > 0) * (2 + len(felt) * len(places) / 100))
        weights = feasible_point(np.append(values, 0)[places], felt[:, places])
        return None if weights is None else (values + weights @ felt[:, :-1], np.abs(moves).sum(axis=0))

    def _places(self, choice: Choice) -> np.ndarray:
        """All the blocks as one matrix of unknowns, with -1 between them, and without their rows of zeros."""
        kept = [[k for k in range(len(b)) if choice.get(b[k][k]) is not ZERO] for b in self._system.blocks]
        places, start = np.full((sum(map(len, kept)),) * 2, -1), 0
        for block, rows in zip(self._system.blocks, kept, strict=True):
            end = start + len(rows)
            places[start:end, start:end], start = np.array(block)[np.ix_(rows, rows)], end
        return places

    def _state(self, used: list[int], choice: Choice) -> tuple[Floats, list[int]] | None:
        """A solution at each point, and the unknowns that are still open."""
        found = []
        for point in used:
            if (one := self._at(point, choice)) is None:
                return None
            found.append(one)
        freedom = np.min([moves for _, moves in found], axis=0)
        still = [int(j) for j in np.flatnonzero(freedom > _SMALL) if j not in self._system.spare]
        return np.array([values for values, _ in found]), still

    def choose(self, used: list[int]) -> Choice | None:
        choice = self._forced()
        if (state := self._state(used, choice)) is None:
            return None
        idle = choice
        for j in map(int, np.flatnonzero(np.abs(state[0]).max(axis=0) < 1e-6)):
            idle = self._with(idle, j, ZERO) if j in state[1] else idle
        if idle is not choice and (fewer := self._state(used, idle)) is not None:
            choice, state = idle, fewer
        for j in sorted(state[1], key=lambda j: (j not in self._rows, -j)):
            if j in state[1] and (fewer := self._state(used, self._with(choice, j, ZERO))) is not None:
                choice, state = self._with(choice, j, ZERO), fewer
        while state[1]:
            for j, value in islice(self._guesses(used, *state), MAX_GUESSES):
                if (fewer := self._state(used, self._with(choice, j, value))) is not None:
                    choice, state = self._with(choice, j, value), fewer
                    break
            else:
                return None
        return choice

    def _monomials(self) -> list[Term]:
        """Short products and quotients of the factors of the coefficients."""
        forms = (self._system.target, *self._system.columns)
        coefficients = dict.fromkeys(c for form in forms for c in form.values() if c.op != "num")
        parts = (part for c in coefficients for part in self._ring.factors(self._ring.normal(c))[1].items())
        found = {f if e.denominator == 1 else sqrt(f) for f, e in parts}
        factors = sorted(found, key=lambda term: term.order)[:MAX_FACTORS]
        powers = [*factors, *(1 / f for f in factors)]
        chosen = (c for degree in range(4) for c in combinations_with_replacement(powers, degree))
        return [product(c) for c in chosen if not any(1 / f in c for f in c)]

    def _guesses(self, used: list[int], values: Floats, still: list[int]) -> Iterator[tuple[int, Term]]:
        """Formulas near the open unknowns' values, the best fits first."""
        fits = []
        for monomial in self._monomials():
            parts = monomial.args if monomial.op == "mul" else (monomial,)
            with np.errstate(all="ignore"):
                ratios = (
                    values[:, still] / np.prod([self._points.values(p)[used] for p in parts], axis=0)[:, None]
                )
                means = ratios.mean(axis=0)
                spreads = ratios.std(axis=0) / np.abs(means)
            for j, mean, spread in zip(still, means, spreads, strict=True):
                for rank, limit in enumerate((1, 4, 16, 200, 10_000) if spread < 0.5 else ()):
                    if near := Fraction(float(mean)).limit_denominator(limit):
                        misfit = spread + abs(float(near) / mean - 1) + 1e-3
                        cost = (
                            misfit * 4**rank * 2 ** (len(parts) * (monomial is not ONE)) * (1 + abs(near) / 8)
                        )
                        fits.append((cost, j, near, monomial))
        fits.sort(key=lambda fit: fit[0])
        return iter(dict.fromkeys((j, lift(near) * m) for _, j, near, m in fits[: 4 * MAX_GUESSES]))

    def exactly(self, choice: Choice) -> list[Term]:
        """All the unknowns, from the equations."""
        columns, target = self._system.columns, dict(self._system.target)
        for j, value in choice.items():
            for atom, c in columns[j].items() if value is not ZERO else ():
                target[atom] = target.get(atom, ZERO) - value * c
        self._spend(len(target) / 4)
        values = self._ring.weights([{} if j in choice else form for j, form in enumerate(columns)], target)
        return [choice.get(j, value) for j, value in enumerate(values)]

    def failures(self, values: list[Term]) -> list[int]:
        """The points at which a block is not semidefinite, the worst first."""
        table = np.nan_to_num(np.array([*map(self._points.values, (*values, ZERO))]).T, posinf=0, neginf=0)
        lowest = np.linalg.eigvalsh(table[:, self._places({})])[:, 0] / (1 + np.abs(table).max(axis=1))
        return [int(k) for k in np.argsort(lowest, kind="stable") if lowest[k] < -_SMALL]
