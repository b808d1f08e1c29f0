from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.syntax import parse
from derivations.terms import EULER, apply, lift, to_text, var

x, y = var("x"), var("y")


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.data())
def test_print_then_parse_returns_the_term(terms, data):
    for term in data.draw(terms):
        assert parse(to_text(term), random="X,Y", functions="f") is term


@pytest.mark.parametrize(
    "text",
    [
        *("1/rho", "sqrt(log(2)/2)", "x - 3", "0 <= x <= 1", "-x^2", "(-x)^2", "2^(-16)", "x - (y - 1)"),
        *("a/b*c", "a/(b*c)", "a*(b/c)", "1/2*x", "(1/2)/x", "-p*log(p)", "x*(-y)", "(x^y)^z", "0.684"),
        *("10^400", "3*10^400", "1/10^30", "x*(3*10^20)", "a < b and c < d or not (x = 1)"),
        *("0 < x < 1 and (y = 1 or y = -1)", "P[X >= t] <= E[X]/t", "piecewise((0, u <= -1), (u, true))"),
        *("sum(i, 1, n, i^2)", "sup(x, x > 0, -x)", "forall(x, exists(n, integer(n), n > x))"),
    ],
)
def test_natural_text_is_printed_as_typed(text):
    assert str(parse(text)) == text


@pytest.mark.parametrize(
    "term",
    [
        *(lift(7**6000), lift(Fraction(1, 7**6000)), lift(10**9000), lift(Fraction(3 * 10**20, 7))),
        *(lift(10) ** 400, EULER**x, lift(3) * 10**20, lift(-3) * 10**20, lift(3 * 10**20) * 10**20),
        *(apply("add", x + y, x), apply("mul", x * y, x), x + -2 * y, -(x * y), x - -y, lift(1) / 0),
    ],
    ids=lambda term: term.op,
)
def test_awkward_terms_read_back(term):
    assert parse(to_text(term)) is term


def test_a_sum_of_one_term_is_printed_as_that_term():
    assert to_text(apply("add", x + 1) * y) == "(x + 1)*y"
