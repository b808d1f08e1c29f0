"""Estimates in floats of what runs over infinitely many values: quantifiers, extrema, integrals and limits.

A bound variable gets a new first axis. An estimate's error goes into its size, so that what is too close to
tell counts as a tie. One that does not settle is NaN.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache, reduce
from itertools import pairwise
from itertools import product as tuples

import numpy as np

from derivations.search.refute.floats import EPSILON, Array, Floats, Rounded
from derivations.search.refute.roots import edges, minus, solve
from derivations.terms import (
    COMPARISONS,
    PI,
    TRUE,
    ZERO,
    NotDifferentiable,
    Term,
    all_of,
    apply,
    conjuncts,
    derivative,
    exp,
    rvar,
    sqrt,
    substitute,
    var,
    variables,
)

#: The independent random variables over which an `E` is taken, with their standard laws.
SOURCES = {rvar(f"#{law}{k}"): law for law in ("gaussian", "uniform", "rademacher") for k in range(4)}
#: About how many floats one node may hold, and the most landmarks of one variable.
_FLOATS, _LANDMARKS = 12_000, 8
#: How far from a landmark a variable is tried. After these, the steps are random.
_STEPS = (
    0,
    1,
    -1,
    1 / 2,
    -1 / 2,
    1e-3,
    -1e-3,
    2,
    -2,
    10,
    -10,
    1e3,
    -1e3,
    1 / 4,
    -1 / 4,
    3,
    -3,
    0.1,
    -0.1,
    1e-6,
    -1e-6,
)


@lru_cache(maxsize=20_000)
def is_estimated(term: Term) -> bool:
    return term.operator.binds or term.op == "E" or any(map(is_estimated, term.args))


def layers(binder: Term) -> tuple[list[Term], Term, Term]:
    """The variables of nested binders of one kind, with their joint range and the innermost body."""
    names, ranges, body = [], [], binder
    while body.op == binder.op:
        names.append(body.args[0])
        ranges += conjuncts(body.args[1])
        body = body.args[2]
    return names, all_of(ranges), body


def _roots(name: Term, terms: list[Term], later: list[Term]) -> list[Term]:
    usable = (
        t
        for t in terms
        if name in t.free and t.size < 150 and t.free.isdisjoint(later) and not is_estimated(t)
    )
    return [root for term in usable for root in solve(term, name)]


def _own_edges(term: Term) -> list[Term]:
    """Those that speak of no variable of a binder within the term."""
    return [edge for edge in edges(term) if edge.free <= term.free]


@lru_cache(maxsize=512)
def landmarks(binder: Term) -> list[list[Term]]:
    """For each variable: the ends of its range, kinks, stationary points, and the other values in view."""
    names, where, body = layers(binder)
    gap = minus(*body.args) if body.op in COMPARISONS else body
    found = []
    for k, name in enumerate(names):
        vanishing = _own_edges(where) + (_own_edges(body) if len(names) < 3 else [])
        with suppress(NotDifferentiable):
            vanishing += [derivative(gap, name)] if len(names) < 3 and gap.is_number else []
        in_view = [*names[:k][::-1][:2], *(v for v in variables(binder) if v.op == "var")]
        bounded = (
            sum(name in part.free and part.op in ("le", "lt", "ge", "gt") for part in conjuncts(where)) > 1
        )
        marks = [
            *_roots(name, vanishing, names[k + 1 :]),
            ZERO,
            *([] if bounded and len(names) > 2 else in_view),
        ]
        found.append(list(dict.fromkeys(marks))[:_LANDMARKS])
    return found


@lru_cache(maxsize=256)
def _draws(marks: tuple[int, ...], count: int) -> list[tuple[Array, Array]]:
    """For each variable, which of its landmarks each point starts from, and the step from there."""
    rng = np.random.default_rng(0)
    if len(marks) == 1:
        steps = np.concatenate((_STEPS, rng.standard_normal(count) * rng.choice((0.3, 1, 3), count)))
        return [(np.arange(count) % marks[0], steps[np.arange(count) // marks[0]])]
    likely = np.concatenate((_STEPS[:5], _STEPS[:5], _STEPS[:7], _STEPS))
    # At every other point, most variables stay at their first landmark: a range may ask for ties.
    moves = [
        (np.arange(count) % 2 == 0) | (rng.random(count) < 0.5) | (k < len(marks) / 2)
        for k in range(len(marks))
    ]
    draws = ((rng.integers(number, size=count), rng.choice(likely, count)) for number in marks)
    return [(chosen * free, steps * free) for (chosen, steps), free in zip(draws, moves, strict=True)]


@cache
def _rule(law: str, count: int) -> tuple[Array, Array]:
    """The nodes and the weights of Gauss's rule for a standard law."""
    if law == "rademacher":
        return np.array([-1.0, 1.0]), np.array([0.5, 0.5])
    polynomials = np.polynomial
    nodes, weights = (
        polynomials.hermite_e.hermegauss if law == "gaussian" else polynomials.legendre.leggauss
    )(count)
    return (nodes if law == "gaussian" else (nodes + 1) / 2), weights / weights.sum()


def _settled(value: Array, error: Array, size: Array) -> Rounded:
    value = np.where(error < 0.3 * (1 + abs(value)), value, np.nan)
    return value, size + error / EPSILON + 64 * abs(value)


class Estimates(Floats):
    def _within(self, values: Mapping[Term, Array]) -> "Estimates":
        inner = Estimates()
        inner.found = {term: value for term, value in self.found.items() if term.free.isdisjoint(values)}
        inner.found |= {name: (x, abs(x)) for name, x in values.items()}
        return inner

    def _shape(self, term: Term) -> tuple[int, ...]:
        return np.broadcast_shapes(*(np.shape(self(v)[0]) for v in term.free))

    def _sampled(self, binder: Term) -> tuple["Estimates", Array, Array]:
        """Points for a binder's variables, whether each is in the range, and whether it is far out."""
        (names, where, _), shape, marks = layers(binder), self._shape(binder), landmarks(binder)
        count = int(np.clip(_FLOATS // np.prod(shape), 24, 800))
        inner, far, tall = (
            self._within(dict.fromkeys(names, np.nan)),
            np.zeros(count, bool),
            (count, *(1,) * len(shape)),
        )
        for name, own, (chosen, steps) in zip(
            names, marks, _draws(tuple(map(len, marks)), count), strict=True
        ):
            x = steps.reshape(tall)
            for k, mark in enumerate(own):
                x = x + np.where(chosen.reshape(tall) == k, inner(mark)[0], 0)
            x = np.rint(x) if apply("integer", name) in conjuncts(where) else x
            inner.found[name], far = (x, abs(x) + abs(steps.reshape(tall))), far | (abs(steps) > 100)
        inside = np.broadcast_to(inner.truth(where) == 1, (count, *shape))
        return (
            inner,
            inside & reduce(np.logical_and, (np.isfinite(inner(v)[0]) for v in names)),
            far.reshape(tall),
        )

    def truth(self, formula: Term) -> Array:
        if formula.op not in ("forall", "exists"):
            return super().truth(formula)
        inner, inside, _ = self._sampled(formula)
        values, decisive = inner.truth(layers(formula)[2]), float(formula.op == "exists")
        undefined = 4 * (inside & np.isnan(values)).sum(axis=0) > inside.sum(axis=0)
        return np.where(
            undefined, np.nan, np.where((inside & (values == decisive)).any(axis=0), decisive, 1 - decisive)
        )

    def _evaluate(self, term: Term) -> Rounded:
        match term.op:
            case "sup" | "inf":
                return self._extremum(term, 1 if term.op == "sup" else -1)
            case "integral":
                return self._integral(term)
            case "series":
                return self._series(term)
            case "limit" | "limit_up":
                return self._limit(term)
            case "E":
                return self._mean(term)
        return super()._evaluate(term)

    def _extremum(self, term: Term, side: int) -> Rounded:
        (inner, inside, far), (names, _, body) = self._sampled(term), layers(term)
        values = np.where(inside, side * inner(body)[0], np.nan)
        best, near = np.fmax.reduce(values), np.fmax.reduce(np.where(far, np.nan, values))
        slack = (2e-3 if len(names) == 1 else 0.1) * (1 + abs(best))
        return _settled(side * best, np.where(best - near > 1 + abs(near), np.inf, slack), 0)

    def _integral(self, term: Term) -> Rounded:
        """Gauss's rule between one kink and the next, and on the two tails."""
        (name, where, body), shape = term.args, self._shape(term)
        marks = dict.fromkeys([ZERO, *_roots(name, _own_edges(where) + _own_edges(body), [])])
        found = [np.broadcast_to(self(mark)[0], shape) for mark in list(marks)[:_LANDMARKS]]
        ends = np.sort(np.nan_to_num(found, posinf=0, neginf=0), axis=0)
        results = []
        for count in (64, 40) if np.prod(shape) == 1 else (12, 8):
            u, w = (column.reshape(-1, *(1,) * len(shape)) for column in _rule("uniform", count))
            pieces = [(a + (b - a) * u, (b - a) * w) for a, b in pairwise(ends)]
            pieces += [
                (end + side * u / (1 - u), w / (1 - u) ** 2) for end, side in ((ends[0], -1), (ends[-1], 1))
            ]
            x, weight = (
                np.concatenate([np.broadcast_to(a, (count, *shape)) for a in c])
                for c in zip(*pieces, strict=True)
            )
            inner = self._within({name: x})
            inside = (inner.truth(where) == 1) & (weight > 0)
            values, sizes = (np.where(inside, weight * column, 0) for column in inner(body))
            values = np.where(np.isnan(values) & (abs(x) > 30), 0, values)  # 0 times an overflow
            results.append((values.sum(axis=0), np.nan_to_num(sizes, posinf=0).sum(axis=0)))
        (fine, size), (coarse, _) = results
        return _settled(fine, 4 * abs(fine - coarse), size)

    def _series(self, term: Term) -> Rounded:
        (name, where, body), shape = term.args, self._shape(term)
        count = 600 if np.prod(shape) == 1 else 60
        k = self(conjuncts(where)[1].args[0])[0] + np.arange(count).reshape(-1, *(1,) * len(shape))
        values = np.broadcast_to(self._within({name: k})(body)[0], (count, *shape))
        values = np.where(np.isnan(values) & (k > 100), 0, values)
        sums = np.cumsum(values, axis=0)
        return _settled(sums[-1], 4 * np.ptp(sums[count // 2 :], axis=0), abs(values).sum(axis=0))

    def _limit(self, term: Term) -> Rounded:
        (name, where, body), shape = term.args[0].args, self._shape(term)
        tall = (-1, *(1,) * len(shape))
        if term.op == "limit":
            approaches = [
                self(term.args[1])[0] + np.reshape((h, -h, 2 * h, -2 * h), tall) for h in (1e-5, 1e-2)
            ]
        else:
            approaches = [np.reshape((2 * n + 1, 2 * n, n + 1, n), tall) for n in (1e6, 60.0)]
        value = error = np.full(shape, np.nan)
        for x in approaches:  # the second is for where the first overflows or cancels
            inner = self._within({name: x})
            values, sizes = (np.where(inner.truth(where) == 1, c, np.nan) + 0 * x for c in inner(body))
            high, low = np.fmax.reduce(values), np.fmin.reduce(values)
            spread = 6 * (high - low) + EPSILON * np.fmax.reduce(sizes)
            better = ~(error <= spread) & ~np.isnan(spread)
            value, error = np.where(better, (high + low) / 2, value), np.where(better, spread, error)
        return _settled(value, error, 0)

    def _mean(self, term: Term) -> Rounded:
        body, shape = term.args[0], self._shape(term)
        names = [v for v in variables(body) if v in SOURCES]
        if (
            len(names) == 1
            and SOURCES[names[0]] != "rademacher"
            and any(names[0] in e.free for e in _kinks(body))
        ):
            return self(as_integral(body, names[0]))
        results = []
        for more in (1, 0):
            count = max(3, min(30, int((200 if shape else 4000) ** (1 / max(1, len(names)))) - 1)) + more
            rules = [list(zip(*_rule(SOURCES[name], count), strict=True)) for name in names]
            table = np.array(list(tuples(*rules))).reshape(-1, len(names), 2, *(1,) * len(shape))
            inner = self._within({name: table[:, k, 0] for k, name in enumerate(names)})
            results.append([(table[:, :, 1].prod(axis=1) * column).sum(axis=0) for column in inner(body)])
        (fine, size), (coarse, _) = results
        return _settled(fine, 6 * abs(fine - coarse) + (0.01 if _kinks(body) else 0), size)


def _kinks(term: Term) -> list[Term]:
    return [
        part
        for part in term.walk()
        if part.op in ("ind", "abs", "min", "max", "piecewise", "sign") and part.is_random
    ]


def as_integral(body: Term, source: Term) -> Term:
    """The mean over one Gaussian or uniform source."""
    x = var(f"{source.name}#value")
    body = substitute(body, {source: x})
    if SOURCES[source] == "uniform":
        return apply("integral", x, all_of((x > 0, x < 1)), body)
    return apply("integral", x, TRUE, body * exp(-(x**2) / 2) / sqrt(2 * PI))


def estimate(term: Term, point: Mapping[Term, float]) -> tuple[float, float]:
    """A number's value with a bound on its error, or a formula's truth as 1, 0 or NaN, at one point."""
    at = Estimates()
    at.found = {name: (np.float64(x), np.float64(abs(x))) for name, x in point.items()}
    with np.errstate(all="ignore"):
        value, size = (at.truth(term), 0) if term.is_formula else at(term)
    return float(value), float(EPSILON * size)


@lru_cache(maxsize=512)
def closed_truth(formula: Term) -> bool | None:
    value, _ = estimate(formula, {})
    return None if np.isnan(value) else bool(value)
