"""Exact points that follow a plan: rebuilt from a row of floats, or drawn where floats cannot reach.

A value that was drawn on an anchor becomes that anchor exactly, so equalities and ties survive. Both
functions raise Undefined or Undecided when they cannot produce a point.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from numpy.random import Generator

from numeric.claims.exact import Evaluator, Point
from numeric.claims.expressions import WEIGHTS, Expr, minus
from numeric.claims.plan import Anchor, Equation, Step
from numeric.claims.reals import Arithmetic, Real, Undecided, Undefined, middle
from numeric.claims.roots import pin_down
from numeric.claims.sampler import Rows

_TRIES = 24


def rebuild(plan: Sequence[Step], rows: Rows, row: int, bits: int, digits: int = 17) -> Point:
    """The exact point that a row stands for, its free values rounded to this many digits."""
    point = Point([Fraction(1)] * rows.columns[WEIGHTS].shape[1])
    for step in plan:
        floats = rows.columns[step.variable][row].tolist()
        values = [Fraction(repr(x) if digits == 17 else f"{x:.{digits}g}") for x in floats]
        if step.variable == WEIGHTS:
            simple = [weight.limit_denominator(10 ** min(digits, 6)) or weight for weight in values]
            _place_weights(point, [weight / sum(simple) for weight in simple], step.equations, bits)
            continue
        point.values[step.variable] = list(values)
        for atom, origin in enumerate(rows.origins[step.variable][row].tolist()):
            if origin >= 0:
                _place(point, step.variable, atom, step.anchors[origin], bits)
    return point


def draw_point(rng: Generator, plan: Sequence[Step], bits: int) -> Point:
    """A point, or a point mass, in a range too far away or too narrow for floats."""
    point, arithmetic = Point([Fraction(1)]), Arithmetic(bits)
    for step in plan:
        if step.variable == WEIGHTS:
            continue
        anchors = [anchor for anchor in step.anchors[: step.bounds] if anchor.side == step.variable]
        places = []
        for anchor in anchors:
            with suppress(Undefined, Undecided):
                places.append(middle(Evaluator(point, arithmetic).value(anchor.target)))
        ties = frozenset(point.ties)
        for attempt in range(len(anchors) if step.equations else _TRIES):
            value = _near(rng, places or [Fraction(0)])
            point.values[step.variable], point.ties = (
                [Fraction(round(value)) if step.integer else value],
                set(ties),
            )
            with suppress(Undefined, Undecided):
                if anchors and (step.equations or attempt >= _TRIES - len(anchors)):
                    _place(point, step.variable, 0, anchors[attempt % len(anchors)], bits)
                if all(map(Evaluator(point, arithmetic).surely, step.hypotheses)):
                    break
        else:
            raise Undecided
    return point


def _near(rng: Generator, places: list[Fraction]) -> Fraction:
    a, b = (places[int(i)] for i in rng.integers(len(places), size=2))
    t = Fraction(int(rng.integers(1, 100)), 100)
    return a + t * (b - a) if a != b else a + (2 * t - 1) * 4 * (abs(a) or 1)


def _place(point: Point, variable: Expr, atom: int, anchor: Anchor, bits: int) -> None:
    """Move a value onto its anchor, and record the tie there if it can be proved."""
    values, arithmetic = point.values[variable], Arithmetic(bits)
    if anchor.side == variable:
        values[atom] = Evaluator(point, arithmetic).value(anchor.target, atom)
    if anchor.source not in ((variable, anchor.target), (anchor.target, variable)):
        start = middle(values[atom])

        def residuals(unknowns: Sequence[Real]) -> list[Real]:
            values[atom] = unknowns[0]
            return [Evaluator(point, arithmetic).value(minus(*anchor.source), atom)]

        try:
            (values[atom],) = pin_down(residuals, [start], bits)
        except (Undefined, Undecided):
            values[atom] = start
            return
    atoms = [atom] if variable[0] == "rvar" else range(len(point.weights))
    point.ties.update((*anchor.source, each) for each in atoms)


def _place_weights(point: Point, weights: list[Fraction], equations: Sequence[Equation], bits: int) -> None:
    """Set the weights, moving them until the equations hold. The heaviest makes the sum up to 1."""
    point.weights = list(weights)
    if not equations:
        return
    arithmetic, heaviest = Arithmetic(bits), weights.index(max(weights))

    def residuals(others: Sequence[Real]) -> list[Real]:
        rest = reduce(arithmetic.sub, [Fraction(1), *others])
        point.weights = [*others[:heaviest], rest, *others[heaviest:]]
        evaluator = Evaluator(point, arithmetic)
        return [evaluator.value(minus(*equation)) for equation in equations]

    residuals(pin_down(residuals, weights[:heaviest] + weights[heaviest + 1 :], bits))
    if any(arithmetic.sign(weight) <= 0 for weight in point.weights):
        raise Undefined
    point.ties.update((*equation, atom) for equation in equations for atom in range(len(weights)))
