"""Enclosures hold the true range, even at 16 bits, and are hardly wider."""

from fractions import Fraction

import pytest
from flint import arb, ctx

from derivations.kernel import goal_of
from derivations.kernel.analysis import holds_on, whole_box
from derivations.kernel.bounds import extent
from derivations.kernel.intervals import LINE, Enclosure, around, constant_truth, fraction, point
from derivations.terms import conjuncts, lift, var

#: The bounds on the variables, what else is known, a term, and its least and greatest values.
RANGES = """
| | 1/3 | 1/3 | 1/3
| | pi | pi | pi
| | e | e | e
| | 1 + 2^(-30) | 1 + 2^(-30) | 1 + 2^(-30)
| | -(1/3 + 0) | -1/3 | -1/3
| | x | -oo | oo
| | -x | -oo | oo
x <= 1 | | -x | -1 | oo
| | x^0 | 1 | 1
-2 <= x <= 1 and y >= 0 | | x*y | -oo | oo
| | h(1) | -oo | oo
1/3 < x <= 2/3 | | x | 1/3 | 2/3
x >= 1 and x > 2 and 5 >= x and 4 > x and x != 3 and x = y and x < x + 1 and y < 3 | | x | 2 | 4
1 <= x <= 2 and 3 <= y <= 5 | | x - y | -4 | -1
1 <= x <= 2 and 3 <= y <= 5 | | x*y | 3 | 10
1 <= x <= 2 and -3 <= y <= 5 | | x*y | -6 | 10
1 <= x <= 2 and -5 <= y <= -3 | | x*y | -10 | -3
-2 <= x <= -1 and 3 <= y <= 5 | | x*y | -10 | -3
-2 <= x <= 1 and -3 <= y <= 5 | | x*y | -10 | 6
-2 <= x <= 0 and 3 <= y <= 5 | | x*y | -10 | 0
0 <= x <= 1 and 0 <= y <= 5 | | x*y | 0 | 5
x >= 1 and y >= 0 | | x*y | 0 | oo
x >= 1 and y <= 0 | | x*y | -oo | 0
| | 0*x | 0 | 0
| | x*0 | 0 | 0
| | 1001*1001 | 1002001 | 1002001
2 <= x <= 3 | | 1/x | 1/3 | 1/2
3 <= x <= 4 | | 1/x | 1/4 | 1/3
x >= 3 | | 1/x | 0 | 1/3
-3 <= x <= -2 | | 1/x | -1/2 | -1/3
-1 <= x <= 1 | | 1/x | -oo | oo
0 <= x <= 1 | | 1/x | -oo | oo
-1 <= x <= 0 | | 1/x | -oo | oo
-1 <= x <= 2 | x > 0 | 1/x | 1/2 | oo
-2 <= x <= 1 | x < 0 | 1/x | -oo | -1/2
-2 <= x <= 1 | x <= 0 | 1/x | -oo | oo
-2 <= x <= 1 | x >= 0 | 1/x | -oo | oo
-3 <= x <= 2 | | x^2 | 0 | 9
-3 <= x <= 2 | | x^3 | -27 | 8
-3 <= x <= 2 | | x^1 | -3 | 2
-3 <= x <= 2 | | x^0 | 1 | 1
| | x^2 | 0 | oo
-4 <= x <= -2 | | x^(-2) | 1/16 | 1/4
-1 <= x <= 1 | | x^(-1) | -oo | oo
4 <= x <= 9 | | x^(1/2) | 2 | 3
0 <= x <= 9 | | x^(1/2) | 0 | 3
0 <= x <= 0 | | x^(1/2) | 0 | 0
-1 <= x <= 9 | | x^(1/2) | -oo | oo
0 <= x <= 9 | | x^(-1/2) | -oo | oo
2 <= x <= 3 and -1 <= y <= 2 | | x^y | 1/3 | 9
0 <= x <= 3 and 0 <= y <= 2 | | x^y | -oo | oo
-1 <= x <= 2 | | exp(x) | exp(-1) | exp(2)
| | exp(x) | 0 | oo
2 <= x <= 3 | | log(x) | log(2) | log(3)
0 <= x <= 3 | | log(x) | -oo | oo
0 <= x <= 3 | x > 0 | log(x) | -oo | log(3)
2 <= x <= 8 | | log2(x) | 1 | 3
0 <= x <= 8 | | log2(x) | -oo | oo
0 <= x <= 3 | | sqrt(x) | 0 | sqrt(3)
-1 <= x <= 3 | | sqrt(x) | -oo | oo
-1 <= x <= 3 | x >= 0 | sqrt(x) | 0 | sqrt(3)
-2 <= x <= 1 | | cosh(x) | 1 | cosh(2)
-2 <= x <= 1 | | sinh(x) | sinh(-2) | sinh(1)
-2 <= x <= 1 | | tanh(x) | tanh(-2) | tanh(1)
| | tanh(x) | -1 | 1
-2 <= x <= 1 | | atan(x) | atan(-2) | atan(1)
| | atan(x) | -pi/2 | pi/2
-2 <= x <= 1 | | abs(x) | 0 | 2
-1 <= x <= 2 | | abs(x) | 0 | 2
-2 <= x <= -1 | | abs(x) | 1 | 2
1 <= x <= 2 | | abs(x) | 1 | 2
-2 <= x <= 1 | | sign(x) | -1 | 1
0 <= x <= 1 | | sign(x) | 0 | 1
-1 <= x <= 0 | | sign(x) | -1 | 0
1 <= x <= 2 | | sign(x) | 1 | 1
-2 <= x <= -1 | | sign(x) | -1 | -1
1 <= x <= 4 and 2 <= y <= 3 | | min(x, y) | 1 | 3
1 <= x <= 4 and 2 <= y <= 3 | | max(x, y) | 2 | 4
0 <= x <= 1 | | ind(x > 0) | 0 | 1
0 <= x <= 1 | | ind(x >= 0) | 1 | 1
0 <= x <= 1 | | ind(x < 0) | 0 | 0
0 <= x <= 1 | | piecewise((7, x < 0), (3, x > 0), (5, true), (9, true)) | 3 | 5
0 <= x <= 1 | | piecewise((3, x > 0)) | -oo | oo
""".strip().splitlines()


@pytest.mark.parametrize("line", RANGES)
def test_a_range_is_enclosed_tightly(read, line):
    given, known, text, *ends = (part.strip() for part in line.split("|"))
    with ctx.workprec(16):
        box = whole_box(goal_of([read(given or "true")], read("x < y")))
        found = Enclosure(box, conjuncts(read(known or "true")).__contains__)(read(text))
    for side, endpoint, end in zip((-1, 1), found, ends, strict=True):
        if end.endswith("oo"):
            assert endpoint == side * arb.pos_inf()
        else:
            excess = side * (lift(fraction(endpoint)) - read(end))
            assert constant_truth(excess >= 0) is not False
            assert constant_truth(excess < (1 + read(f"abs({end})")) / 1000)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        *[("x >= 0", True), ("x > 0", None), ("x < 0", False), ("x = 2", False), ("x != 2", True)],
        *[("not x >= 0", False), ("not x > 0", None), ("not x < 0", True), ("integer(x)", None)],
        *[("x >= 0 and true", True), ("x >= 0 and x > 0", None), ("x > 0 and false", False)],
        *[("x > 0 or true", True), ("x > 0 or false", None), ("x < 0 or false", False)],
    ],
)
def test_a_formula_is_decided_only_if_it_has_one_value_on_the_box(read, text, truth):
    x = var("x")
    assert Enclosure({x: extent(conjuncts(read("0 <= x <= 1")), x)}).truth(read(text)) is truth


@pytest.mark.parametrize("ball", [arb.nan(), arb(0) * arb.pos_inf(), arb(0, arb.pos_inf()), arb.neg_inf()])
def test_a_ball_that_is_not_finite_says_nothing(ball):
    assert around(ball) == LINE


def test_a_constant_is_tried_at_a_higher_precision(read):
    assert constant_truth(read("log(1 + exp(-100)) > 0")) is True


def test_an_endpoint_is_a_fraction_only_if_it_is_finite_and_short():
    assert fraction(point(Fraction(-3, 8))[0]) == Fraction(-3, 8)
    assert [fraction(end) for end in (arb.pos_inf(), arb(2) ** 30_000, arb(2) ** -30_000)] == [None] * 3


#: Goals that plain enclosures cannot decide, and whether the mean value form shows them. The rest are false,
#: or not smooth on the box.
BY_GRADIENT = """
0 <= x <= 1 |- 2*x - x >= 0 # shown
0 <= x <= 1 |- 2*x - x > 0
0 <= x <= 1 |- x - 2*x + 1 >= 0 # shown
0 <= x <= 1 |- x - 2*x + 1 > 0
0 <= x <= 1 |- x - 2*x + 2 > 0 # shown
0 <= x <= 1 |- x^2 - x + 0.76 > 0 # shown
0 <= x <= 1 |- x^2 - x + 0.24 > 0
2 <= x <= 4 |- x^2 - 6*x + 11 >= 0 # shown
2 <= x <= 4 |- 6*x - x^2 - 8.1 >= 0
1 <= x <= 3 |- x^3 - 6*x^2 + 19*x - 14 >= 0 # shown
1 <= x <= 3 |- 22 - x^3 + 6*x^2 - 19*x + 8 >= 0 # shown
1 <= x <= 3 |- x^3 - 6*x^2 + 10*x - 5 >= 0
1 <= x <= 3 |- x^3 - 6*x^2 + 11.9*x - 7.9 <= 0
0 <= x <= 1; 0 <= y <= 1 |- 2*x - x + y - 2*y + 1 >= 0 # shown
0 <= x <= 1; 0 <= y <= 1 |- 2*x - x + y - 2*y + 1/2 >= 0
x >= 0 |- 2*x - x >= 0 # shown
x >= 0 |- x - 2*x + 1 >= 0
|- x^2 - x >= 0
0 <= x <= 1 |- 2*x - x != 0
0 <= x <= 1 |- 2*x - x = 0
0 <= x <= 1 |- x - sign(x) >= 0
0 <= x <= 1 |- x^(3/2) + 2*x - x >= 0
0 <= x <= 1; 2*x - x < 0 |- false # shown
-1 <= x <= 1; x != 0 |- x - x + (1/x)^0 - sqrt(x)*0 > 1
-2 <= x <= 2; x != 0 |- atan(1/x) + 10*x < 0
""".strip().splitlines()


@pytest.mark.parametrize("line", BY_GRADIENT)
def test_the_mean_value_form(script, line):
    goal, _ = script(line.removesuffix(" # shown"))
    with ctx.workprec(64):
        assert holds_on(goal, whole_box(goal)) is line.endswith("shown")
