import pytest

from derivations.syntax import parse
from derivations.terms import domain


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("x/x", ["x != 0"]),
        ("0*log(x)", ["x > 0"]),
        ("sqrt(x)^2", ["x >= 0"]),
        ("1/log(sqrt(x))", ["x >= 0", "sqrt(x) > 0", "log(sqrt(x)) != 0"]),
        ("x^0 + y^(-1/2) + z^(1/3)", ["x != 0", "y > 0", "z >= 0"]),
        ("x^y", ["x > 0 or x = 0 and y > 0 or x < 0 and integer(y)"]),
        ("2^x/exp(x) + log(2)/pi", []),
        ("x > 0 and log(x) < 1", ["x <= 0 or x > 0"]),
        ("log(x) < 1 and x > 0", ["x > 0"]),
        ("x = 0 or 1/x > 1", ["x = 0 or x != 0"]),
        ("piecewise((0, x <= 0), (log(x), true))", ["x <= 0 or x > 0"]),
        ("piecewise((1, x < 0), (2, x > 0))", ["x < 0 or x > 0"]),
        ("E[log(X)]", ["surely(X > 0)", "finite(log(X))"]),
        ("P[X > 1/t]", ["t != 0"]),
        ("Var[X]", ["finite(X)", "finite((X - E[X])^2)"]),
        (
            "sum(i, 1, n, 1/i)",
            ["integer(1)", "integer(n)", "forall(i, 1, n, i != 0)"],
        ),
        ("sup(x, x > a, -x)", ["exists(x, x > a, true)", "forall(x, x > a, -x <= sup(x, x > a, -x))"]),
    ],
)
def test_conditions_come_innermost_first_and_left_to_right(text, conditions):
    assert [str(condition) for condition in domain(parse(text))] == conditions


def test_an_index_does_not_capture_its_own_limit():
    *_, condition = domain(parse("sum(i, 1, i, 1/i)"))
    assert str(condition) == "forall(i1, 1, i, i1 != 0)"
