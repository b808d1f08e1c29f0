import pytest

from derivations.syntax import parse
from derivations.terms import domain, integrand


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("x/x", ["x != 0"]),
        ("0*log(x)", ["x > 0"]),
        ("sqrt(x)^2", ["x >= 0"]),
        ("1/log(sqrt(x))", ["x >= 0", "sqrt(x) > 0", "log(sqrt(x)) != 0"]),
        ("x^0 + y^(-1/2) + z^(1/3)", ["x != 0", "y > 0", "z >= 0"]),
        ("x^y", ["x > 0 or x = 0 and y > 0 or x < 0 and integer(y)"]),
        ("2^x/exp(x) + log(2)/pi + sqrt(1/2)", []),
        ("x > 0 and log(x) < 1", ["x <= 0 or x > 0"]),
        ("log(x) < 1 and x > 0", ["x > 0"]),
        ("x = 0 or 1/x > 1", ["x = 0 or x != 0"]),
        ("piecewise((0, x <= 0), (log(x), true))", ["x <= 0 or x > 0"]),
        ("piecewise((1, x < 0), (2, x > 0))", ["x < 0 or x > 0"]),
        (
            "piecewise((1, x > 0), (1/y, 1/z > 0))",
            ["x > 0 or z != 0", "x > 0 or 1/z > 0", "(x > 0 or 1/z <= 0) or y != 0"],
        ),
        ("x^1 + y^(-1) + 1/0 + log(-1) + 1/(1/2)", ["y != 0", "0 != 0", "-1 > 0"]),
        ("P[1/X > 0]", ["surely(X != 0)"]),
        ("label(Y, 1/X, X)", ["surely(X != 0)"]),
        ("sum(i, 1/a, 1/b, i)", ["a != 0", "b != 0", "integer(1/a)", "integer(1/b)"]),
        ("forall(x, 1/x > 0, log(x) > 0)", ["forall(x, x != 0)", "forall(x, 1/x > 0, x > 0)"]),
        ("inf(x, x^2)", ["forall(x, inf(x, x^2) <= x^2)"]),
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(i, 1, i, 1/i)", "forall(i1, 1, i, i1 != 0)"),
        ("sum(i, i, i1, 1/(i + i2))", "forall(i3, i, i1, i3 + i2 != 0)"),
        ("sum(i, i1, i, 1/i)", "forall(i2, i1, i, i2 != 0)"),
    ],
)
def test_an_index_does_not_capture_its_own_limit(text, expected):
    assert str(domain(parse(text))[-1]) == expected


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("exists(x, log(x) = 0)", []),
        ("1 + sup(x, 1/x) > 0", ["forall(x, 1/x <= sup(x, 1/x))"]),
        ("Esign(s, 2, 1/entry(s, 1))", ["forall(s, signs(s, 2), entry(s, 1) != 0)"]),
    ],
)
def test_what_is_left_without_the_conditions_from_under_quantifiers(text, conditions):
    assert list(map(str, domain(parse(text), quantified=False))) == conditions


def test_only_a_moment_has_an_integrand():
    with pytest.raises(TypeError, match="not an expectation"):
        integrand(parse("exp(x)"))
