"""Interval arithmetic in floats encloses what the plain evaluator finds inside the box."""

from fractions import Fraction

import numpy as np
import pytest

from numeric.claims.floats import Screen
from numeric.claims.ranges import enclose

X, Y = ("rvar", "X"), ("rvar", "Y")
UNARY = ("neg", "exp", "log", "log2", "sqrt", "abs", "sign", "cosh", "sinh", "tanh", "atan")
EXPRESSIONS = [
    *((op, X) for op in UNARY),
    *((op, X, Y) for op in ("add", "mul", "div", "pow", "min", "max")),
    *(("pow", X, ("num", Fraction(n))) for n in (-3, -2, -1, 0, "1/2", 2, 3)),
    *(("ind", (op, X, Y)) for op in ("lt", "le", "gt", "ge", "eq", "ne")),
    ("ind", ("or", ("integer", X), ("not", ("lt", ("log", X), Y)))),
    ("piecewise", ("log", X), ("gt", X, Y), Y, ("true",)),
]


@pytest.mark.parametrize("expr", EXPRESSIONS, ids=str)
def test_every_value_lies_in_the_range_and_a_point_gives_a_narrow_one(expr):
    rng = np.random.default_rng(0)
    marks = np.array([-np.inf, -7.3, -2, -1, -0.4, 0, 0.1, 0.5, 1, 2, 3, 9.7, np.inf])
    boxes = {x: np.sort(rng.choice(marks, (3, 4000)), axis=0) for x in (X, Y)}
    with np.errstate(all="ignore"):
        values = Screen({x: box[1] for x, box in boxes.items()}).value(expr)
        low, high = enclose(expr, {x: (box[0], box[2]) for x, box in boxes.items()})
        least, most = enclose(expr, {x: (box[1], box[1]) for x, box in boxes.items()})
    finite = np.isfinite(boxes[X][1]) & np.isfinite(boxes[Y][1])
    usable = finite & np.isfinite(values)
    assert usable.sum() > 1000
    assert ((low <= values) & (values <= high))[usable].all()
    np.testing.assert_allclose(least[usable], values[usable], rtol=1e-12, atol=1e-200)
    np.testing.assert_allclose(most[usable], values[usable], rtol=1e-12, atol=1e-200)
    assert np.isnan(least[finite & np.isnan(values)]).all()
