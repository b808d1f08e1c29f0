"""The facts about functions: each is defined and true on a grid, exactly, and says what it is used for."""

from fractions import Fraction
from inspect import signature
from itertools import product

import pytest

from derivations.kernel import Evaluator, Model
from derivations.kernel.facts import FACTS, basic_facts
from derivations.terms import TRUE, all_of, lift, var, variables

GRID = [lift(Fraction(number)) for number in ("-2", "-1", "0", "1/2", "1", "3")]


def same_order(a, b, c, d):
    return f"({a} >= {b} or {c} < {d}) and ({a} != {b} or {c} = {d}) and ({a} <= {b} or {c} > {d})"


def power(n):
    return [f"a <= 0 or a^{n} > 0", f"(a != 0 or {n} <= 0) or a^{n} = 0"]


def any_power(n):
    order = same_order(f"(a - 1)*{n}", 0, f"a^{n}", 1)
    return [*power(n), f"a <= 0 or {order}", f"{n} != 1 or a^{n} = a"]


#: Stored certificates rely on no fact getting weaker.
NAMED = {
    "exp_order": same_order("a", "b", "exp(a)", "exp(b)"),
    "exp_tangent": "(a != b or exp(b)*(1 + a - b) = exp(a)) and (a = b or exp(b)*(1 + a - b) < exp(a))",
    "log_order": f"(a <= 0 or b <= 0) or {same_order('a', 'b', 'log(a)', 'log(b)')}",
    "log_tangent": "(a <= 0 or b <= 0) or "
    "(a != b or log(a) = log(b) + a/b - 1) and (a = b or log(a) < log(b) + a/b - 1)",
    "atan_order": same_order("a", "b", "atan(a)", "atan(b)"),
    "atan_reciprocal": "a <= 0 or atan(a) = pi/2 - atan(1/a)",
    "negative_base": "(a >= 0 or not integer(b)) or a^b = piecewise(((-a)^b, integer(b/2)), (-(-a)^b, true))",
    "square_root": "(a < 0 or a^2 != b) or a = sqrt(b)",
    "integer_gap": "(not integer(a) or not integer(b)) or (a <= b or a >= b + 1)",
    "irrational_root": "((not integer(a) or not integer(b)) or a^3 != 2*b^3) or b = 0",
    "sign_entry": "(not signs(a, b) or (not integer(c) or 1 > c or c > b)) or "
    "(entry(a, c) = 1 or entry(a, c) = -1)",
}
BASIC = {
    "exp(a)": ["exp(a) > 0", same_order("a", 0, "exp(a)", 1)],
    "log(a)": [f"a <= 0 or {same_order('a', 1, 'log(a)', 0)}"],
    "log2(a)": [f"a <= 0 or {same_order('a', 1, 'log2(a)', 0)}"],
    "sqrt(a)": ["a < 0 or sqrt(a) >= 0 and sqrt(a)^2 = a"],
    "cosh(a)": ["(a != 0 or 1 = cosh(a)) and (a = 0 or 1 < cosh(a))"],
    "sinh(a)": [same_order("a", 0, "sinh(a)", 0)],
    "tanh(a)": [same_order("a", 0, "tanh(a)", 0), "-1 < tanh(a)", "tanh(a) < 1"],
    "atan(a)": [same_order("a", 0, "atan(a)", 0), "-(pi/2) < atan(a)", "atan(a) < pi/2"],
    "a^b": any_power("b"),
    "a^(-2)": any_power("(-2)"),
    "a^(1/17)": any_power("(1/17)"),
    "a^(17/2)": any_power("(17/2)"),
    "a^(1/2)": [*power("(1/2)"), "a <= 0 or (a^(1/2))^2 = a^1"],
    "a^(3/16)": [*power("(3/16)"), "a <= 0 or (a^(3/16))^16 = a^3"],
    "a^(-3/2)": [*power("(-3/2)"), "a <= 0 or (a^(-3/2))^2*a^3 = 1"],
    "entry(vector(b, 5), a)": ["entry(vector(b, 5), a) = piecewise((b, a = 1), (5, a = 2), (0, true))"],
    "P[a > 0]": ["P[a > 0] >= 0", "P[a > 0] <= 1"],
    "sum(i, a, b, 5)": [
        "((not integer(a) or not integer(b)) or a > b + 1) or sum(i, a, b, 5) = (b - a + 1)*5"
    ],
    "sum(i, a, b, i)": [],
    "integer(a + b)": ["(not integer(a) or not integer(b)) or integer(a + b)"],
    "integer(a^b)": ["((not integer(a) or not integer(b)) or b <= 0) or integer(a^b)"],
    "integer(a/b)": [],
}


def stated(name):
    arity = len(signature(FACTS[name]).parameters)
    return FACTS[name](*(map(var, "abc"[:arity]) if arity < 4 else (var("a"), var("b"), lift(2), lift(3))))


def failures(formula):
    """Where the formula is false. Where it leans on an undefined value, this raises Undefined."""
    evaluator, names = Evaluator(Model()), variables(formula)
    points = (dict(zip(names, values, strict=True)) for values in product(GRID, repeat=len(names)))
    return [at for at in points if not evaluator.holds(formula, at)]


@pytest.mark.parametrize("name", FACTS)
def test_a_named_fact_says_this(read, name):
    assert stated(name) is read(NAMED[name])


@pytest.mark.parametrize("text", BASIC)
def test_the_basic_facts_say_this(read, text):
    assert list(map(str, basic_facts(read(text)))) == [str(read(fact)) for fact in BASIC[text]]


def test_without_its_equation_a_root_has_its_sign(read):
    assert basic_facts(read("sqrt(a)"), roots=False) == [read(f"a < 0 or {same_order('a', 0, 'sqrt(a)', 0)}")]
    assert basic_facts(read("a^(1/2)"), roots=False) == list(map(read, any_power("(1/2)")))


# The grid cannot hold the other two: one is a definition, and mpmath checks the other.
@pytest.mark.parametrize("name", sorted(FACTS.keys() - {"sign_entry", "atan_reciprocal"}))
def test_a_named_fact_is_true(name):
    assert failures(stated(name)) == []


@pytest.mark.parametrize("text", BASIC)
def test_the_basic_facts_are_true(read, text):
    assert failures(all_of(basic_facts(read(text)))) == []


@pytest.mark.parametrize(
    ("k", "n"),
    [
        ("4", "2"),
        ("1", "5"),
        ("0", "2"),
        ("-8", "3"),
        ("9/4", "2"),
        ("2", "1"),
        ("2", "0"),
        ("2", "5/2"),
        ("x", "2"),
        ("2", "x"),
        ("2", "65"),
    ],
)
def test_nothing_is_said_of_a_root_that_may_be_rational(read, k, n):
    assert FACTS["irrational_root"](var("a"), var("b"), read(k), read(n)) is TRUE
