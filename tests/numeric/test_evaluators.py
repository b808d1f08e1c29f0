"""The float screen and the exact evaluator are separate programs, so each tests the other."""

import random
from fractions import Fraction

import numpy as np
import pytest

from numeric.claims.exact import Evaluator, Point
from numeric.claims.floats import Screen
from numeric.claims.reals import Arithmetic, Interval, Undecided, Undefined, middle
from numeric.claims.roots import pin_down

X = ("var", "x")
UNARY = ["neg", "exp", "log", "log2", "sqrt", "abs", "cosh", "sinh", "tanh", "atan"]
BINARY = ["add", "mul", "div", "pow", "min", "max"]


def expression(rng, depth):
    if not depth:
        return rng.choice([X, X, ("pi",), ("e",), ("num", Fraction(rng.randint(-4, 4), 2))])
    op = rng.choice(UNARY + BINARY)
    return (op, *(expression(rng, depth - 1) for _ in range(1 + (op in BINARY))))


def exactly(expr, x, bits):
    return Evaluator(Point([Fraction(1)], {X: [x]}), Arithmetic(bits)).value(expr)


def test_evaluators_agree_on_random_expressions():
    rng, compared, undefined = random.Random(0), 0, 0
    for _ in range(1500):
        expr, x = expression(rng, rng.randint(1, 2)), Fraction(rng.randint(-12, 12), 4)
        with np.errstate(all="ignore"):
            screen = Screen({X: np.array(float(x))})
            value, error = screen.value(expr), 1e-14 * screen.sensitivity(expr)
        try:
            coarse, fine = exactly(expr, x, 30), exactly(expr, x, 200)
        except Undefined:
            undefined += 1
            assert np.isnan(value), (expr, x)
            continue
        except Undecided:
            continue
        compared += 1
        assert abs(float(middle(fine)) - value) <= error + 1e-50, (expr, x)
        if isinstance(coarse, Interval):
            low, high = (middle(Interval(end, end)) for end in coarse)
            assert low <= middle(fine) <= high, (expr, x)
    assert compared > 1000
    assert undefined > 100


@pytest.mark.parametrize(
    ("text", "value"),
    [("(8/27)**(-2/3)", Fraction(9, 4)), ("log2(1/8)", -3), ("(-1)**(10**30 + 1)", -1), ("0**pi", 0)],
)
def test_rational_values_stay_exact(read, text, value):
    assert exactly(read(text), Fraction(0), 64) == value


def test_root_is_enclosed_but_a_jump_is_not(read):
    def root(text, start):
        return pin_down(lambda x: [exactly(read(text), x[0], 256)], [Fraction(start)], 256)[0]

    assert root("3*x - 1", 0.33) == Fraction(1, 3)
    low, high = (middle(Interval(end, end)) for end in root("x**2 - 2", 1.41421))
    assert low**2 < 2 < high**2
    with pytest.raises(Undecided):
        root("x - pi + (2*ind(x > pi) - 1)/10**60", 3.14159)
