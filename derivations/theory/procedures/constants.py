"""From H: proposals for the least (s, c) with |eta - 1/2|^s <= c^s*(L(eta, 0) - H(eta))."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil
from typing import NamedTuple

import sympy as sp

from derivations.search.sympy_bridge import Expr
from derivations.terms import ONE, Term, lift, sqrt, var
from derivations.theory.procedures.minimiser import Region, eta
from derivations.theory.procedures.symbolic import Underivable, Workspace

HALF = ONE / 2
t = var("t")
_GRID = 32


class Constants(NamedTuple):
    s: Term
    c: Term
    #: An eta at which the inequality is an equation, or None if it only becomes one as eta nears 1/2.
    tight: Term | None
    #: The region just right of 1/2. There, for 0 < t <= reach, the gap at 1/2 + t is at most
    #: (t/c)^s*(1 + slack*t) if `tight` is None, and otherwise at most slack*(t/c)^s.
    near: Region
    reach: Term
    slack: Term


def least_constants(at_zero: Term, regions: Sequence[Region]) -> Constants:
    """s is the order to which the gap vanishes at 1/2, and c^s the supremum of t^s over the gap.

    The gap is symmetric about 1/2, so only eta = 1/2 + t with t > 0 is looked at.
    """
    space = Workspace([t > 0])
    step, half = space.expr(t), sp.S.Half
    spans = []
    for region in regions:
        low, high = (space.expr(end) - half for end in region.minimum.ends())
        if high > 0:
            gap = space.expr(at_zero - region.minimum.value).subs(space.expr(eta), half + step)
            spans.append((region, max(low, sp.S.Zero), high, gap))
    near, _, width, gap = spans[0]
    lead, order = _leading(gap, step)
    s = max(order, sp.S.One)
    candidates = []
    for region, low, high, piece in spans:
        ends = [high] if region.minimum.has_high else []
        for place in ends + _peaks(space, step**s / piece, low, high):
            candidates.append(((step**s / piece).subs(step, place), place))
    candidates += [(1 / lead, None)] * bool(order >= 1)
    power, place = max(candidates, key=lambda candidate: round(float(candidate[0]), 12))
    reach = width / 2
    ratios = _on_grid(gap * power / step**s, step, 0, reach)
    needed = max((ratio - 1) / at if place is None else ratio for at, ratio in ratios)
    slack = max(1, ceil(2 * needed))
    tight = None if place is None else space.term(half + place)
    return Constants(
        space.term(s), root_of(space, power, s), tight, near, space.term(reach), lift(Fraction(slack))
    )


def root_of(space: Workspace, power: Expr, s: Expr) -> Term:
    """The constant as a root of what was derived: sqrt(log(2)/2), and 1/sqrt(2) for sqrt(1/2)."""
    root = sp.Pow(sp.factor(power), 1 / s, evaluate=s == 1 or (power ** (1 / s)).is_Rational)
    if not root.is_Pow:
        return space.term(root)
    base, exponent = space.term(root.base), space.term(root.exp)
    if exponent is not HALF:
        return base**exponent
    return 1 / sqrt(1 / base) if base.op == "num" and base.value.numerator == 1 else sqrt(base)


def _leading(gap: Expr, step: Expr) -> tuple[Expr, Expr]:
    """The first term of the gap's expansion: by derivatives at 0 while these are finite."""
    if gap.expand() == 0:
        raise Underivable("the score 0 is optimal for some eta other than 1/2, so no (s, c) exists")
    derived = gap
    for order in range(1, 5):
        derived = sp.diff(derived, step)
        value = sp.factor(sp.expand_log(derived.subs(step, 0)).expand())
        if not value.is_finite:
            break
        if value != 0:
            return value / sp.factorial(order), sp.Integer(order)
    try:
        lead, order = gap.leadterm(step)
    except (ValueError, NotImplementedError, sp.PoleError):
        lead = step
    if lead.has(step):
        raise Underivable("SymPy finds no power to which the gap vanishes at eta = 1/2")
    return lead, order


def _peaks(space: Workspace, ratio: Expr, low: Expr, high: Expr) -> list[Expr]:
    """The stationary points of the ratio, which are solved for only if a grid shows it peak."""
    step = space.expr(t)
    values = [value for _, value in _on_grid(ratio, step, low, high)] if low < high else []
    if not values or max(values) <= max(values[0], values[-1]) * (1 + 1e-9):
        return []
    roots = space.solutions(sp.numer(sp.together(sp.diff(ratio, step))), step)
    return [root for root in roots if root.is_real and low < root < high]


def _on_grid(expr: Expr, step: Expr, low: Expr, high: Expr) -> list[tuple[float, float]]:
    """Points strictly between the ends, each with the value there."""
    function, start, width = sp.lambdify(step, expr, "math"), float(low), float(high - low)
    points = [start + width * k / _GRID for k in range(1, _GRID)]
    try:
        return [(point, float(function(point))) for point in points]
    except (ArithmeticError, TypeError, ValueError):
        raise Underivable(f"`{expr}` cannot be evaluated between {low} and {high}") from None
