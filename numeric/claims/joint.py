"""The joint distribution of a claim's random variables: its draws, and what is known of its tails."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.random import Generator

from numeric.claims.expressions import Expr, arguments, walk
from numeric.claims.ranges import Range, enclose
from numeric.functions import Floats
from numeric.laws import LABELLED, WHOLE_LINE, Law, is_labelled, read_law
from numeric.means import Floor

#: The probabilities at which quantiles are taken.
_TAILS = 10.0 ** -np.concatenate([np.arange(1, 15, 0.5), np.arange(15, 101, 2.5)])
_NEGLIGIBLE = 1e-4  # The last layer of a tail that has died out, as a share of the heaviest.


def split(key: object) -> list[str]:
    """The names in a key such as "X, Y"."""
    names = key.replace(",", " ").split() if isinstance(key, str) else key
    if not (isinstance(names, list | tuple) and names and all(isinstance(name, str) for name in names)):
        raise ValueError(f"a key of the distribution is one or more names, as in 'X' or 'X,Y', not {key!r}")
    return list(names)


def copy_of(expr: Expr) -> Expr:
    """The same quantity on an independent draw."""
    if expr[0] == "rvar":
        return ("rvar", expr[1], "copy")
    return expr if expr[0] in ("E", "P", "Var") or not arguments(expr) else (expr[0], *map(copy_of, expr[1:]))


def random_variables(expr: Expr) -> set[Expr]:
    """Those that stand outside E, P and Var."""
    if expr[0] == "rvar":
        return {expr}
    return set() if expr[0] in ("E", "P", "Var") else set().union(*map(random_variables, arguments(expr)))


class Joint:
    """Independent groups of named variables."""

    def __init__(self, distribution: object, names: Sequence[str], seed: int) -> None:
        if is_labelled(distribution):
            distribution = {tuple(LABELLED): distribution}
        elif not isinstance(distribution, Mapping):
            if len(names) != 1:
                raise ValueError(
                    f"one distribution is given for the variables {', '.join(names)}: give each a value in "
                    f"`constants`, or a distribution as in {{{names[0]!r}: ...}}"
                )
            distribution = {names[0]: distribution}
        assert isinstance(distribution, Mapping)
        self.groups: list[tuple[list[str], Law]] = []
        self.supports: dict[str, tuple[float, float]] = {}
        for key, source in distribution.items():
            group, law = split(key), read_law(source, seed)
            labelled = is_labelled(source) and len(group) == len(LABELLED)
            ranges = LABELLED.values() if labelled else [law.support] * len(group)
            for name, support in zip(group, ranges, strict=True):
                if name in self.supports:
                    raise ValueError(f"{name} has two distributions")
                self.supports[name] = support
            self.groups.append((group, law))
        if missing := [name for name in names if name not in self.supports]:
            drawn = ", ".join(self.supports) or "nothing"
            raise ValueError(f"{missing[0]} has no value in `constants`, and the distribution draws {drawn}")
        self.name = " and ".join(dict.fromkeys(law.name for _, law in self.groups))

    def draw(self, expr: Expr, rng: Generator, size: int) -> dict[Expr, Range]:
        """Values for the random variables of an expression."""
        wanted = random_variables(expr)
        drawn: dict[Expr, Range] = {}
        for mark in ((), ("copy",)):
            for group, law in self.groups:
                variables = [("rvar", name, *mark) for name in group]
                if wanted.intersection(variables):
                    table = law.columns(rng, size)
                    if table.shape[1] != len(group):
                        raise ValueError(
                            f"{law.name} returned {table.shape[1]} column(s) for {', '.join(group)}: "
                            "name each column in the key, as in {'X,Y': sampler}"
                        )
                    drawn |= {x: (column, column) for x, column in zip(variables, table.T, strict=True)}
        return drawn

    def confine(self, hypothesis: Expr, known: Mapping[Expr, Range]) -> None:
        """Take the bounds that a hypothesis such as `X <= 1` or `abs(X) < c` puts on a variable."""
        op, *sides = hypothesis
        if op == "or":  # As in `y = 1 or y = -1`.
            before, found = self.supports, []
            for part in sides:
                self.supports = dict(before)
                self.confine(part, known)
                found.append(self.supports)
            self.supports = {x: (min(s[x][0] for s in found), max(s[x][1] for s in found)) for x in before}
        elif op == "and":
            for part in sides:
                self.confine(part, known)
        elif op in ("le", "lt", "ge", "gt", "eq"):
            small, large = sides if op in ("le", "lt") else sides[::-1]
            for left, right in [(small, large), (large, small)][: 1 + (op == "eq")]:
                self._at_most(left, right, known)

    def _at_most(self, small: Expr, large: Expr, known: Mapping[Expr, Range]) -> None:
        if any(node[0] in ("E", "P", "Var") for node in walk(("le", small, large))):
            return
        box = {**known, **{("rvar", x): tuple(np.array(ends)) for x, ends in self.supports.items()}}
        least, most = float(enclose(small, box)[0]), float(enclose(large, box)[1])
        bounds = [(small, -np.inf, most), (large, least, np.inf)]
        if small[0] == "abs":
            bounds.append((small[1], -most, most))
        if small[0] == "pow" and small[2] == ("num", 2):
            bounds.append((small[1], -np.sqrt(most), np.sqrt(most)))
        for variable, low, high in bounds:
            if variable[0] == "rvar":
                old = self.supports[variable[1]]
                self.supports[variable[1]] = float(np.fmax(old[0], low)), float(np.fmin(old[1], high))

    @cached_property
    def _quantiles(self) -> dict[str, tuple[Floats, Floats]]:
        found = {}
        for group, law in self.groups:
            if law.quantiles is not None:
                low, high = (np.asarray(q, dtype=float) for q in law.quantiles(_TAILS))
                found[group[0]] = (
                    np.minimum.accumulate(np.where(np.isfinite(low), low, -np.inf)),
                    np.maximum.accumulate(np.where(np.isfinite(high), high, np.inf)),
                )
        return found

    def far_points(self, expr: Expr) -> dict[Expr, Range] | None:
        """Values far out in both tails, which draws would not reach. None if the tails are not known."""
        points: dict[Expr, Range] = {}
        supports = {group[0]: law.support for group, law in self.groups}
        for variable in random_variables(expr):
            if variable[1] not in self._quantiles:
                return None
            values, (low, high) = np.concatenate(self._quantiles[variable[1]]), supports[variable[1]]
            values = np.where((low < values) & (values < high), values, np.nan)
            points[variable] = values, values
        return points

    def floors(self, integrand: Expr, known: Mapping[Expr, Range]) -> tuple[Floor, Floor]:
        """How low the integrand and its negative can go, on growing boxes that end with the support."""
        boxes, variables = dict(known), random_variables(integrand)
        for variable in variables:
            low, high = self.supports[variable[1]]
            below, above = self._quantiles.get(variable[1], [np.full(len(_TAILS), x) for x in WHOLE_LINE])
            boxes[variable] = (
                np.append(np.clip(below, low, high), low),
                np.append(np.clip(above, low, high), high),
            )
        chances = np.append(np.minimum(1, 2 * len(variables) * _TAILS), 0.0)
        least, most = (np.broadcast_to(ends, chances.shape) for ends in enclose(integrand, boxes))
        return _floor(least, chances), _floor(-most, chances)


def _floor(levels: Floats, chances: Floats) -> Floor:
    levels = np.minimum.accumulate(np.where(np.isnan(levels), -np.inf, levels))
    reached = int(np.isfinite(levels).sum())
    if reached < len(levels) and reached >= 20:
        layers = -np.diff(levels[:reached]) * chances[: reached - 1]
        if layers.max() > 0 and layers[-3:].max() <= _NEGLIGIBLE * layers.max():
            return Floor(levels[:reached], chances[:reached])
    elif reached == len(levels):
        return Floor(levels, chances)
    return Floor.at(-np.inf)
