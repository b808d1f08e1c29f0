"""Limits from leading terms, and the signs that normal forms rely on."""

import pytest

from derivations.kernel import RuleError, goal_of
from derivations.kernel.algebra import algebra
from derivations.kernel.limits import limit
from derivations.terms import TRUE, ZERO, var

x = var("x")
ENDS = {
    "0+": (ZERO, 1, "x > 0"),
    "0-": (ZERO, -1, "x < 0"),
    "+oo": (None, -1, "true"),
    "-oo": (None, 1, "true"),
}


@pytest.fixture
def find(read):
    def find(f, where, given="true"):
        end, side, near = ENDS[where]
        return limit(goal_of([read(near), read(given)], TRUE), read(f), x, end, side)

    return find


@pytest.mark.parametrize(
    ("f", "where", "given", "expected"),
    [
        ("x*log(x)", "0+", "true", "0"),
        ("x^x", "0+", "true", "1"),
        ("exp(-1/x)/x^5", "0+", "true", "0"),
        ("atan(1/x)", "0+", "true", "pi/2"),
        ("atan(1/x)", "0-", "true", "-pi/2"),
        ("sqrt(x^2)/x", "0-", "true", "-1"),
        ("log(1 + exp(x)) - x", "+oo", "true", "0"),
        ("tanh(x)", "-oo", "true", "-1"),
        ("(a*x + 2)/(a*x + 1)", "+oo", "a > 0", "1"),
        ("exp(-a*x)", "+oo", "a > 0", "0"),
        ("atan(a/x)", "0+", "a < 0", "-pi/2"),
        ("1/(a + x)", "0+", "a != 0", "1/a"),
        ("atan(x)^2", "0+", "true", "0"),
        ("t + x", "0+", "true", "t"),
        ("1/(a + x)", "0+", "a < 0", "1/a"),
        ("1/(a + x)", "0+", "a > 0", "1/a"),
        ("(x + 2)^(1/3) - exp(x + 1)", "0+", "true", "2^(1/3) - e"),
        ("sqrt(4*x^2 + 1)/x", "+oo", "true", "2"),
        ("log(x + 2) + atan(x + 1)", "0+", "true", "log(2) + pi/4"),
        ("log(x^2 + 1)/log(x)", "+oo", "true", "2"),
        ("log(x + x^2)/log(x)", "0+", "x < 1", "1"),
        ("1/log(x)", "0+", "x < 1", "0"),
        ("exp(-log(x)^2)/x", "0+", "true", "0"),
        ("exp(-sqrt(-log(x)))", "0+", "x < 1", "0"),
    ],
)
def test_a_limit_is_found(find, read, f, where, given, expected):
    assert algebra((read(given),)).equal(find(f, where, given), read(expected))


@pytest.mark.parametrize(
    ("f", "where", "given"),
    [
        ("1/x", "0+", "true"),
        ("log(x)", "0+", "true"),
        ("exp(1/x)", "0+", "true"),
        ("sign(a*x)", "0+", "true"),
        ("h(x)", "0+", "true"),
        ("1/(a + x)", "0+", "a != 1"),
        ("(a + x)^b", "0+", "true"),
        ("sqrt(x - 1)", "0+", "true"),
        ("sqrt(a + x)", "0+", "true"),
        ("log(x)^2*x/(x + x^2)", "0+", "true"),
        ("exp(-1/x)/x^1001", "0+", "true"),
        ("exp(a*log(x))/x^2", "0+", "a > 0"),
        ("exp(-1/x)", "0-", "true"),
        ("exp(-a*x)", "+oo", "true"),
        ("atan(a*x)", "+oo", "a >= 0"),
        ("(a*x + 2)/(a*x + 1)", "+oo", "a >= 0"),
        ("log(a + x)", "0+", "a >= 0"),
        ("exp(-sqrt(-log(x)))/x", "0+", "x < 1"),
        ("exp(-1/x)*exp(1/x^2)", "0+", "true"),
    ],
)
def test_a_limit_that_is_infinite_or_depends_on_a_case_is_refused(find, f, where, given):
    with pytest.raises(RuleError, match="no finite limit"):
        find(f, where, given)


def test_a_factor_is_not_taken_as_positive_where_another_may_vanish(read):
    ring, root = algebra((read("x^2*y >= 0"),)), read("sqrt(x^2*y)")
    assert ring.simplify(root) is root
    assert algebra((read("x^2*y >= 0"), read("x > 0"))).equal(root, read("x*sqrt(y)"))


@pytest.mark.parametrize(("end", "given", "expected"), [("t", "true", "t"), ("0", "t < a", "0")])
def test_the_path_takes_no_variable_of_the_goal(read, end, given, expected):
    region = goal_of([read(given)], TRUE)
    assert algebra(()).equal(limit(region, read("atan(x)"), x, read(end), 1), read(f"atan({expected})"))
    with pytest.raises(RuleError, match="no finite limit"):
        limit(region, read("atan(a/x)"), x, ZERO, 1)
