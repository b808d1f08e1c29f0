"""Turning an approximate solution of equations into an exact one, or an interval that provably holds one."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

from numeric.claims.reals import Arithmetic, Real, Undecided, length, middle

Residuals: TypeAlias = Callable[[Sequence[Real]], list[Real]]

_ITERATIONS = 10


def pin_down(residuals: Residuals, start: Sequence[Fraction], bits: int) -> list[Real]:
    """Unknowns near `start` at which every residual is 0. Raises Undecided if that cannot be proved.

    Newton's method in fractions lands exactly on the solution of linear equations. For a single equation of
    any kind, a change of sign across a tiny interval proves that the interval holds a root.
    """
    arithmetic, x = Arithmetic(bits), list(start)
    allowed = Fraction(1, 8)
    for _ in range(_ITERATIONS):
        values = residuals(x)
        if all(value == 0 for value in values):
            return list(x)
        scales = [abs(unknown) or Fraction(1) for unknown in x]
        slopes = [_slopes(residuals, x, i, scale, bits) for i, scale in enumerate(scales)]
        moves = _solve(
            [[*(column[k] for column in slopes), -middle(value)] for k, value in enumerate(values)]
        )
        largest = max(map(abs, moves.values()), default=Fraction(0))
        if largest > allowed:  # Near a simple root each move is far smaller than the last.
            break
        allowed = largest / 16
        for i, move in moves.items():
            x[i] += move * scales[i]
            if length(x[i]) > 4 * bits:
                x[i] = middle(arithmetic.enclose(x[i]))
        radius = Fraction(1, 2 ** (bits // 2))
        if largest < radius:
            if len(values) == len(moves) == 1:
                (i,) = moves
                return _bracket(residuals, x, i, radius * scales[i], arithmetic)
            break
    raise Undecided


def _slopes(residuals: Residuals, x: list[Fraction], i: int, scale: Fraction, bits: int) -> list[Fraction]:
    """Central differences, which are exact for quadratics, for each relative change of one unknown."""
    step = Fraction(1, 2 ** (bits // 4))
    above, below = (residuals(_replace(x, i, x[i] + sign * step * scale)) for sign in (1, -1))
    return [(middle(a) - middle(b)) / (2 * step) for a, b in zip(above, below, strict=True)]


def _solve(rows: list[list[Fraction]]) -> dict[int, Fraction]:
    """Gauss-Jordan elimination on an augmented matrix. Unknowns that are not needed are left out."""
    pivots: dict[int, int] = {}
    for k in range(len(rows)):
        sizes = [abs(entry) for entry in rows[k][:-1]]
        if not any(sizes):
            continue
        i = sizes.index(max(sizes))
        pivots[i] = k
        unit = [entry / rows[k][i] for entry in rows[k]]
        rows = [[a - row[i] * b for a, b in zip(row, unit, strict=True)] for row in rows]
        rows[k] = unit
    return {i: rows[k][-1] for i, k in pivots.items()}


def _bracket(
    residuals: Residuals, x: list[Fraction], i: int, radius: Fraction, arithmetic: Arithmetic
) -> list[Real]:
    ends = x[i] - radius, x[i] + radius
    below, above = (arithmetic.sign(residuals(_replace(x, i, end))[0]) for end in ends)
    if below * above >= 0:
        raise Undecided
    enclosure = _replace(x, i, arithmetic.between(*ends))
    residuals(enclosure)  # This raises at a pole or a jump, so the residual is continuous on the interval.
    return enclosure


def _replace(x: Sequence[Real], i: int, value: Real) -> list[Real]:
    return [*x[:i], value, *x[i + 1 :]]
