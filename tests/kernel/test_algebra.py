"""Normal forms: each rewrite is made where the hypotheses allow it, and nowhere else."""

import pytest

from derivations.kernel.algebra import Algebra
from derivations.kernel.arithmetic import polynomial_forms
from derivations.kernel.polynomials import TooLarge
from derivations.terms import lift, product, var

NORMAL_FORMS = """
|- (x + 1)^2 - 1 --> 2*x + x^2
|- 1 - x --> 1 - x
|- (x - y)*(x + y)/3 --> x^2/3 - y^2/3
|- 0*x + 0^2 --> 0
|- x/x --> x*(1/x)
x > 0 |- x/x --> 1
x < 0 |- 2*y/(3*x^2) --> 2*y/(3*x^2)
|- 3*(1/x)/2 --> 3/(2*x)
|- 1/0 + 0^0 + 0^(-1) --> 1/0 + 0^(-1) + 0^0
|- x^0 --> 1
x > 1 |- 1/(x - 1) - 1/(x + 1) --> 2/((1 + x)*(x - 1))
x > 1 |- (x^2 - 1)/(x - 1)^2 --> (1 + x)/(x - 1)
x > 1 |- 1/(x - 1)^2 + 1/(x - 1) --> x/(x - 1)^2
x > 1 |- 1/(x - 1) - 1/(x - 1) --> 0
x > 1 |- 1/(1/(x - 1)) --> x - 1
x > 1 |- 1/(2 - 2*x) --> (-1/2)/(x - 1)
x > 0 |- 1/(x*y) --> 1/(x*y)
x*y > 1 |- x*y/(x*y) --> 1
|- 1/(1 + exp(x)) --> 1/(1 + exp(x))
|- 1/(1 - exp(x)) --> 1/(1 - exp(x))
|- 1/(x + exp(x)) --> 1/(x + exp(x))
|- (2*x)^65 --> 36893488147419103232*x^65
|- (x + 1)^65 --> (x + 1)^65
|- sqrt(x)^2 --> sqrt(x)^2
x >= 0 |- sqrt(x)^2 --> x
x >= 0 |- sqrt(x)^3 --> x^(3/2)
x >= 0 |- 1/sqrt(x) --> 1/sqrt(x)
x >= 0 |- x^(-1/2) --> x^(-1/2)
x > 0 |- x^(-1/2)*x --> sqrt(x)
|- sqrt(x^2) --> abs(x)
x >= 0 |- sqrt(x^2) --> x
x <= 0 |- sqrt(x^2) --> -x
x <= 0 |- sqrt(-x)^2 --> -x
x < 0 |- sqrt(-x^3) --> -(x*sqrt(-x))
x < 0 |- sqrt(x) --> sqrt(x)
|- (x^3)^(1/3) --> (x^3)^(1/3)
|- sqrt(12) --> 2*sqrt(3)
|- sqrt(1/2) --> sqrt(2)/2
|- sqrt(2)*sqrt(3)*sqrt(6) --> 6
|- sqrt(-4) --> sqrt(-4)
|- sqrt(0) --> 0
x >= 0 |- sqrt(x + 1)^3 --> sqrt(1 + x) + x*sqrt(1 + x)
x >= 0 |- 1/sqrt(x + 1) --> sqrt(1 + x)/(1 + x)
x >= 0 |- 1/sqrt(x + 1)^2 --> 1/(1 + x)
x <= 0 |- 1/sqrt(1 - x) --> -sqrt(1 - x)/(x - 1)
x >= 0 |- sqrt(sqrt(x))^4 --> x
x >= 0 |- (sqrt(x) - 1)*(sqrt(x) + 1) --> x - 1
x >= 0 |- (x - 1)/(sqrt(x) + 1) --> (x - 1)/(1 + sqrt(x))
x*y >= 0 |- sqrt(x*y)^2 --> x*y
x*y >= 0 |- sqrt(4*x*y) --> 2*sqrt(x*y)
x > 0; y >= 0 |- sqrt(x*y) --> sqrt(x)*sqrt(y)
x^2*y >= 0 |- sqrt(x^2*y) --> sqrt(x^2*y)
x^2*y >= 0; x != 0 |- sqrt(x^2*y) --> sqrt(y)*abs(x)
y >= 0 |- sqrt(x^2*y) --> sqrt(y)*abs(x)
|- x^(y - y + 2) --> x^2
x > 0 |- x^y --> exp(y*log(x))
x >= 0 |- x^y --> x^y
|- 2^(x + 1) --> 2*exp(x*log(2))
y > 0 |- 0^y --> 0
y >= 0 |- 0^y --> 0^y
y > 0 |- x^y --> x^y
|- exp(x + y)/exp(y) --> exp(x)
|- exp(x)^2*exp(-y/2) --> exp(2*x - y/2)
|- exp(1) + exp(2) + exp(0) --> 1 + e + exp(2)
|- exp(log(x)) --> exp(log(x))
x > 0 |- exp(2*log(x)) --> x^2
x > 0 |- exp(log(x + 1)/2) --> sqrt(1 + x)
x > 0 |- exp(x/(x + 1)) --> e*exp(-(1/(1 + x)))
x > 0 |- exp(1/(x + 1)) --> exp(1/(1 + x))
x > 0 |- exp(1/(x*(x + 1))) --> exp(1/x/(1 + x))
x > 0 |- exp((x^121 + 1)/(x + 2)) --> exp(1/(2 + x) + x^121/(2 + x))
x > 0 |- 1/(2*x^121 + 4) --> (1/2)/(2 + x^121)
|- log(12/5) --> 2*log(2) + log(3) - log(5)
|- log(1) + log(e) --> 1
|- log(0) + log(-1) --> log(-1) + log(0)
|- log(exp(x)) --> x
|- log(exp(x)*exp(y) + 0) --> x + y
|- log(x) --> log(x)
x >= 0 |- log(2*x) --> log(2*x)
x > 0; y > 0 |- log(x^2/y) --> 2*log(x) - log(y)
x < 0; y < 0 |- log(x*y) --> log(-x) + log(-y)
x*y > 0 |- log(2*x*y) --> log(2) + log(x*y)
x != 0 |- log(x^2) --> 2*log(abs(x))
|- log(x^2) --> log(x^2)
y > 0 |- log(x^2*y) --> log(x^2*y)
x^2*y > 0 |- log(x^2*y) --> log(y) + 2*log(abs(x))
x > 0 |- log(sqrt(x)) --> log(x)/2
|- log(1 + exp(-x)) --> log(1 + exp(x)) - x
x > 0; y*z > 0 |- log(x*y*z) --> log(x) + log(y*z)
x > 0; y*z > 0 |- log(x^2*y*z) --> 2*log(x) + log(y*z)
x > 0; y*z > 0 |- log(sqrt(x)*y*z) --> log(x)/2 + log(y*z)
x*y < 0 |- log(-x*y) --> log(-(x*y))
x*y >= 0 |- log(2*x*y) --> log(2*x*y)
x <= 1 |- sqrt(x^2) --> abs(x)
x <= 1 |- abs(x) --> abs(x)
x > 0 |- 1/(x*(cosh(y) - sinh(y))) --> exp(y)/x
|- 1/(cosh(y) - sinh(y) + 1/2) --> 2*exp(y)/(2 + exp(y))
x*y > 0 |- log(x*y*(cosh(z) - sinh(z))) --> log(x*y) - z
x*y >= 0 |- sqrt(x*y*(cosh(z) - sinh(z))) --> sqrt(x*y)*exp(-(z/2))
h(x + x) != 0 |- h(x + x)/h(x + x) --> 1
h(x + x) > 0 |- log(h(x + x)) --> log(h(2*x))
h(x + x) >= 0 |- sqrt(sqrt(h(x + x))) --> h(2*x)^(1/4)
x > 1 |- (x^2 - 1)/(x - 1) --> 1 + x
|- (y*(x + 1))^65 --> (y*(x + 1))^65
|- log2(8) --> 3
|- log2(x) --> log2(x)
|- cosh(x) --> exp(-x)/2 + exp(x)/2
|- sinh(x) --> exp(x)/2 - exp(-x)/2
|- tanh(x) --> (exp(2*x) - 1)/(1 + exp(2*x))
|- atan(-x) + atan(y) --> atan(y) - atan(x)
|- atan(0) + atan(-1) --> -(pi/4)
|- atan(x - x + 2) --> atan(2)
|- h(x + x) + entry(s, 1 + 1) --> entry(s, 2) + h(2*x)
|- abs(x) + sign(x) + ind(x > 0) + min(x, 1) --> abs(x) + sign(x) + min(x, 1) + ind(x > 0)
x >= 0 |- abs(x) + sign(x) --> x + sign(x)
x <= 0 |- abs(x) + sign(x) --> sign(x) - x
x > 0 |- sign(x) --> 1
x < 0 |- sign(x) --> -1
x = 0 |- sign(x) --> 0
x <= y |- min(x, y) + 2*max(x, y) --> x + 2*y
x <= y |- min(x, y, z) --> min(x, y, z)
x > 0 |- ind(x > 0) + 2*ind(x < 0) --> 1
x < 0 |- piecewise((1, x > 0), (2, true)) --> 2
x > 0 |- piecewise((1, x > 1), (2, true)) --> piecewise((1, x > 1), (2, true))
x < 0 |- piecewise((1, x > 0), (2, x > -1)) --> piecewise((1, x > 0), (2, x > -1))
""".strip().splitlines()

#: Comparisons, as Z3 gets them.
POLYNOMIAL_FORMS = """
|- x < y --> x^1 + (-1*y^1) < 0
x != 0 |- 1/x < 2 --> x^1 + (-2*x^2) < 0
x != 0 |- 1/x^2 < 2 --> 1 + (-2*x^2) < 0
x > 0 |- 1/sqrt(x) < 2 --> 1 + (-2*sqrt(x)^1) < 0
x > 0 |- sqrt(x) < x --> sqrt(x)^1 + (-1*x^1) < 0
x > 0 |- x^(1/2) < x^(1/3) --> (x^(1/6))^3 + (-1*(x^(1/6))^2) < 0
x > 0 |- x^(2/17) < 1 --> x^(2/17) - 1 < 0
|- exp(-x) < 2 --> 1 + (-2*exp(x)^1) < 0
|- exp(x/17) < exp(x) --> exp(x/17)^1 + (-1*exp(x/17)^17) < 0
|- exp(65*x) < 1 --> exp(65*x) - 1 < 0
x != 1 |- 1/(x - 1) < 0 --> x^1 - 1 < 0
x != 1 |- 1/(x - 1)^2 < 0 --> 1 < 0
x > 0 |- x/x > 0 and forall(x, x/x > 0) --> 1 > 0 and forall(x, x/x > 0)
|- not (x < 0 or integer(x) and x > 1) --> not (x^1 < 0 or integer(x) and x^1 - 1 > 0)
""".strip().splitlines()


@pytest.mark.parametrize("line", NORMAL_FORMS)
def test_a_normal_form(script, line):
    statement, expected = line.split(" --> ")
    goal, _ = script(statement)
    assert str(Algebra(goal.hypotheses).simplify(goal.claim)) == expected


@pytest.mark.parametrize("line", POLYNOMIAL_FORMS)
def test_a_polynomial_form(script, line):
    statement, expected = line.split(" --> ")
    goal, _ = script(statement)
    assert [str(form) for form in polynomial_forms(Algebra(goal.hypotheses), [goal.claim])] == [expected]


@pytest.mark.parametrize(
    ("statement", "weakly", "strictly"),
    [
        ("|- x^2", True, False),
        ("|- -x^2", False, False),
        ("|- exp(x)*(pi + e)", True, True),
        ("|- exp(x) - e", False, False),
        ("|- exp(x) + x", False, False),
        ("x <= 0 |- -x^3", True, False),
        ("x < 0 |- x^2", True, True),
        ("x < 0 |- x^3", False, False),
        ("x >= 0; y > 0 |- sqrt(x)/y", True, False),
        ("x*y > 0 |- x*y*z^2", True, False),
    ],
)
def test_the_sign_of_a_product(script, statement, weakly, strictly):
    goal, _ = script(statement)
    found = [Algebra(goal.hypotheses).is_positive(goal.claim, strict=strict) for strict in (False, True)]
    assert found == [weakly, strictly]


@pytest.mark.parametrize("power", [(2 * var("x")) ** 60_000, (var("x") / 2) ** 60_000, lift(2**4000) ** 64])
def test_a_power_with_too_many_digits_stays_whole(power):
    assert Algebra(()).simplify(power) is power


def test_a_denominator_of_too_high_a_degree_is_not_multiplied_out(read):
    with pytest.raises(TooLarge):
        Algebra((read("x > 0"),)).normal(1 + product([read("(1/(x + 1))^60")] * 5))
