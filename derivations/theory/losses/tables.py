"""H, psi and T in numbers: estimates for any loss."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from derivations.search.refute.floats import Array
from derivations.theory.losses.estimates import grid
from derivations.theory.losses.extremes import limit
from derivations.theory.losses.findings import TENTHS, Curves, Table
from derivations.theory.losses.surrogate import Cell, Surrogate
from derivations.theory.writing import StepError

_TENTHS = np.array([float(tenth) for tenth in TENTHS])


class Source(NamedTuple):
    """Where a least risk comes from: inside a cell (side 0), or at or near its low (-1) or high (1) end."""

    cell: Cell
    side: int
    attained: bool


class Least(NamedTuple):
    risk: Array
    score: Array
    source: Array


class Risks:
    """Minimises w*Phi(-u) + (1 - w)*Phi(u) over 0 <= u <= bound. For the scores u <= 0, w is 1 - eta."""

    def __init__(self, loss: Surrogate, bound: float = math.inf) -> None:
        self._loss, self.sources = loss, list[Source]()
        self._fixed: list[tuple[int, float, float, float]] = []
        self._inner = []
        number, values = loss.estimate.number, loss.estimate.values
        for cell in loss.cells:
            low, high = loss.ends(cell)
            if low > bound:
                break
            self._add(Source(cell, -1, True), low, number(loss(-cell.low)), number(loss(cell.low)))
            for side, end in ((-1, low), (1, high)) if low < bound else ():
                if end <= bound:
                    left, right = (limit(loss, cell.of(f), side).number for f in (cell.left, cell.right))
                    self._add(Source(cell, side, False), end, left, right)
            if low < bound < high:
                self._add(
                    Source(cell, 0, True),
                    bound,
                    *(number(f, Fraction(bound)) for f in (cell.left, cell.right)),
                )
            if low < bound and cell.is_smooth:
                points, slopes = grid(low, min(high, bound)), [s.value for s in loss.slopes(cell)]
                rates = [values(slope, points, exactly=False) for slope in slopes]
                self._inner.append((len(self.sources), cell, points, slopes, rates))
                self.sources.append(Source(cell, 0, True))
        self._fixed.sort(key=lambda fixed: not self.sources[fixed[0]].attained)  # the first wins a tie

    def _add(self, source: Source, place: float, left: float, right: float) -> None:
        self._fixed.append((len(self.sources), place, left, right))
        self.sources.append(source)

    def least(self, w: Array, *, without_zero: bool = False) -> Least:
        best = Least(np.full(len(w), np.inf), np.zeros(len(w)), np.zeros(len(w), int))
        values = self._loss.estimate.values

        def offer(rows: Array, source: int, score: Array, left: Array, right: Array) -> None:
            with np.errstate(all="ignore"):
                weight = w[rows]
                risk = np.where(weight > 0, weight * left, 0) + np.where(weight < 1, (1 - weight) * right, 0)
                order = np.argsort(-np.nan_to_num(risk, nan=np.inf))  # of two for one row, the later stays
                order = order[
                    risk[order] < best.risk[rows[order]] - 1e-14 * np.minimum(np.abs(risk[order]), 1e300)
                ]
            places = rows[order]
            best.risk[places], best.source[places] = risk[order], source
            best.score[places] = np.broadcast_to(score, rows.shape)[order]

        for source, place, left, right in self._fixed[without_zero:]:
            offer(np.arange(len(w)), source, place, left, right)
        for source, cell, points, slopes, rates in self._inner:
            with np.errstate(all="ignore"):
                rate = np.outer(1 - w, rates[0]) - np.outer(w, rates[1])
                rows, k = np.nonzero((rate[:, :-1] < 0) & (rate[:, 1:] >= 0))
                a, b, weight = points[k], points[k + 1], w[rows]
                for _ in range(22 if len(rows) else 0):
                    up, down = (values(slope, (a + b) / 2, exactly=False) for slope in slopes)
                    falls = (1 - weight) * up < weight * down
                    a, b = np.where(falls, (a + b) / 2, a), np.where(falls, b, (a + b) / 2)
            offer(rows, source, b, values(cell.left, b), values(cell.right, b))
        return best

    def H(self, chances: Array) -> Array:
        both = self.least(np.concatenate([chances, 1 - chances])).risk
        return np.minimum(*np.split(both, 2))

    def gap(self, thetas: Array, *, without_zero: bool = False) -> Array:
        """The least risk of a wrong score, less the least risk."""
        right, wrong = np.split(self.least(np.concatenate([1 + thetas, 1 - thetas]) / 2).risk, 2)
        strictly = self.least((1 - thetas) / 2, without_zero=True).risk if without_zero else wrong
        with np.errstate(invalid="ignore"):
            return np.maximum(strictly - np.minimum(right, wrong), 0)

    def hull(self, targets: Array, *, without_zero: bool = False) -> tuple[Array, Array]:
        """The corners of the convex hull of the gap, which are refined on both sides of each target."""
        thetas = np.unique(np.concatenate([np.arange(101) / 100, targets]))
        gaps = np.where(thetas > 0, self.gap(thetas, without_zero=without_zero), 0.0)
        for _ in range(8):
            corners = _lower_hull(thetas, gaps)
            after: Array = np.searchsorted(thetas[corners], targets)
            off = after[
                np.interp(targets, thetas[corners], gaps[corners]) < np.interp(targets, thetas, gaps) - 1e-12
            ]
            ends = np.unique(np.concatenate([corners[off - 1], corners[off]]))
            if not len(ends):
                break
            spans = zip(
                thetas[np.maximum(ends - 1, 0)], thetas[np.minimum(ends + 1, len(thetas) - 1)], strict=True
            )
            more = np.setdiff1d(np.concatenate([np.linspace(a, b, 20)[1:-1] for a, b in spans]), thetas)
            order = np.argsort(np.concatenate([thetas, more]))
            gaps = np.concatenate([gaps, self.gap(more, without_zero=without_zero)])[order]
            thetas = np.concatenate([thetas, more])[order]
        corners = _lower_hull(thetas, gaps)
        return thetas[corners], gaps[corners]


def lower_hull(x: Sequence[Any], y: Sequence[Any]) -> list[int]:
    """The positions of the corners, for rising x. It is exact for fractions."""
    kept: list[int] = []
    for k in range(len(x)):
        while len(kept) > 1:
            i, j = kept[-2:]
            if (y[j] - y[i]) * (x[k] - x[i]) <= (y[k] - y[i]) * (x[j] - x[i]):
                break
            kept.pop()
        kept.append(k)
    return kept


def _lower_hull(x: Array, y: Array) -> Array:
    finite = np.flatnonzero(np.isfinite(y))
    return finite[lower_hull(x[finite].tolist(), y[finite].tolist())]


def _table(values: Array) -> Table:
    return Table(tuple(float(f"{value:.12g}") if abs(value) > 1e-14 else 0.0 for value in values))


def estimates(loss: Surrogate, bounded_below: bool) -> tuple[Table, Table, Table, Curves]:
    """H, psi and the best score at the tenths, and curves to plot. Raises StepError if H is not finite."""
    risks = Risks(loss)
    chances = np.concatenate([_TENTHS, (1 + _TENTHS) / 2])
    right, wrong = risks.least(chances), risks.least(1 - chances)
    H = np.minimum(right.risk, wrong.risk)
    if not np.isfinite(H).all() or not (bounded_below or _turns_up(loss)):
        raise StepError("the conditional risk has no finite infimum for some eta")
    corners, thetas = risks.hull(_TENTHS), np.arange(101) / 100
    psi = np.interp(thetas, *corners, right=np.inf)
    curves = Curves(*(tuple(map(float, curve)) for curve in (thetas, risks.H((1 + thetas) / 2), psi)))
    scores = np.where(right.risk <= wrong.risk, right.score, -wrong.score)[: len(TENTHS)]
    best = Table(tuple(float(f"{score:.6g}") + 0.0 for score in scores))
    return _table(H[: len(TENTHS)]), _table(np.interp(_TENTHS, *corners)), best, curves


def _turns_up(loss: Surrogate) -> bool:
    """Whether the risk grows without bound both ways, for every eta from 1/100 to 99/100."""
    last = loss.cells[-1]
    risks = (last.of(a * last.left + b * last.right) for a, b in ((99, 1), (1, 99)))
    return all(limit(loss, risk, 1).number == math.inf for risk in risks)


def transform(loss: Surrogate, bound: float) -> Table:
    """The convex hull of T, for scores limited to [-bound, bound]."""
    return _table(np.interp(_TENTHS, *Risks(loss, bound).hull(_TENTHS, without_zero=True)))
