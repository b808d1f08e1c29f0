import operator

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.syntax import parse
from derivations.terms import NotDifferentiable, apply, continuous, derivative, lift, smooth, var

x, y = var("x"), var("y")
MEANING = {
    **{name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "cosh", "sinh", "tanh", "atan")},
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": operator.pow,
    "log2": lambda u: mpmath.log(u, 2),
    "add": lambda *parts: mpmath.fsum(parts),
    "mul": lambda *parts: mpmath.fprod(parts),
}


def value(term, at):
    if term.op == "num":
        return mpmath.mpf(term.value.numerator) / term.value.denominator
    if term.op == "var":
        return at if term is x else mpmath.mpf(3) / 7
    return MEANING[term.op](*(value(arg, at) for arg in term.args))


def larger(parts):
    """Terms that are smooth everywhere and of modest size."""
    positive = parts.map(lambda u: 1 + u**2)
    bounded = parts.map(lambda u: apply("atan", u))
    return st.one_of(
        *(st.builds(op, parts, parts) for op in (operator.add, operator.sub, operator.mul)),
        st.builds(operator.truediv, parts, positive),
        st.builds(operator.pow, positive, bounded | st.integers(-2, 3).map(lift) | st.just(lift(1) / 3)),
        st.builds(apply, st.sampled_from(["log", "log2", "sqrt"]), positive),
        st.builds(apply, st.sampled_from(["exp", "cosh", "sinh", "tanh"]), bounded),
    )


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.recursive(st.sampled_from([x, x, y, lift(2)]), larger, max_leaves=5), st.integers(-15, 15))
def test_derivative_agrees_with_mpmath(term, tenths):
    with mpmath.workdps(50):
        at = mpmath.mpf(tenths) / 10
        expected = mpmath.diff(lambda t: value(term, t), at)
        assert mpmath.almosteq(value(derivative(term, x), at), expected, 1e-25, 1e-25)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{name}(2*x)" for name in ("exp", "log", "log2", "sqrt", "cosh", "sinh", "tanh", "atan")),
        *(f"(2*x)^({power})" for power in (0, 1, 2, 3, -1, "1/3", "y", "x")),
        *("y - x", "x*y*exp(x)", "x^2/y", "x/(1 + x^2)"),
    ],
)
def test_each_rule_of_differentiation(text):
    with mpmath.workdps(30):
        term, at = parse(text), mpmath.mpf(7) / 10
        assert mpmath.almosteq(
            value(derivative(term, x), at), mpmath.diff(lambda t: value(term, t), at), 1e-20
        )


@pytest.mark.parametrize("text", ["abs(x)", "max(x, 0)", "sign(x)", "ind(x > 0)", "E[x*X]", "f(x)"])
def test_kinks_and_unknowns_have_no_derivative(text):
    term = parse(text, functions="f")
    assert [str(condition) for condition in smooth(term, x)][-1] == "false"
    with pytest.raises(NotDifferentiable):
        derivative(term, x)


@pytest.mark.parametrize(
    ("text", "where_smooth", "where_continuous"),
    [
        ("sqrt(x)", ["x > 0"], ["x >= 0"]),
        ("1/x + log(y)", ["x != 0"], ["x != 0"]),
        ("x*log(x)", ["x > 0"], ["x > 0"]),
        ("log2(exp(x))", ["exp(x) > 0"], ["exp(x) > 0"]),
        ("x^2 + x^0", [], []),
        ("log(x)^2", ["x > 0"], ["x > 0"]),
        ("log(x)^(-1)", ["x > 0", "log(x) != 0"], ["x > 0", "log(x) != 0"]),
        (
            "1/sqrt(log(x))",
            ["x > 0", "log(x) > 0", "sqrt(log(x)) != 0"],
            ["x > 0", "log(x) >= 0", "sqrt(log(x)) != 0"],
        ),
        ("log(1/x)", ["x != 0", "1/x > 0"], ["x != 0", "1/x > 0"]),
        ("x^(1/3)", ["x > 0"], ["x > 0 or x >= 0 and 1/3 > 0"]),
        ("y^(1/x)", ["x != 0", "y > 0"], ["x != 0", "y > 0 or y >= 0 and 1/x > 0"]),
        ("abs(x)", ["false"], []),
        ("sign(x)", ["false"], ["false"]),
    ],
)
def test_continuity_reaches_edges_and_kinks(text, where_smooth, where_continuous):
    assert list(map(str, smooth(parse(text), x))) == where_smooth
    assert list(map(str, continuous(parse(text), x))) == where_continuous
