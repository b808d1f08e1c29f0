import pytest

from derivations.syntax import parse
from derivations.terms import CaptureError
from derivations.terms.binding import alike, instantiate


def read(text):
    return parse(text, random="X Y", functions="g h")


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("sum(i, 1, n, h(i))", "sum(j, 1, n, h(j))", True),
        ("sup(s, s > 0, inf(t, s - t))", "sup(t, t > 0, inf(s, t - s))", True),
        ("sup(s, inf(t, s - t))", "sup(s, inf(t, t - s))", False),
        ("sum(i, i, 3, i)", "sum(j, i, 3, j)", True),
        ("sum(i, i, 3, i)", "sum(j, j, 3, j)", False),
        ("sum(i, 1, i, i)", "sum(j, 1, j, j)", False),
        ("sum(i, 1, n, i)", "sum(j, 1, n, i)", False),
        ("1 + sum(i, 1, n, i)", "1 + prod(i, 1, n, i)", False),
        ("h(x)", "g(x)", False),
    ],
)
def test_terms_are_alike_if_only_bound_names_differ(a, b, expected):
    assert alike(read(a), read(b)) is expected


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("h(x) - y", {"x": "y", "y": "x", "h(t)": "t*x"}, "y*x - x"),
        ("h(h(x)) + h(x, x) + g(x)", {"h(x)": "x^2"}, "(x^2)^2 + h(x, x) + g(x)"),
        ("g(t, s)", {"g(s, t)": "s - t"}, "t - s"),
        ("sum(i, 1, i, i)", {"i": "3"}, "sum(i1, 1, 3, i1)"),
        ("sum(i, 1, n, h(i))", {"h(i)": "i^2"}, "sum(i, 1, n, i^2)"),
        ("sum(i, 1, n, h(i))", {"h(t)": "t*i"}, "sum(i1, 1, n, i1*i)"),
        ("sum(i, 1, n, h(i)*i1)", {"h(t)": "t*i*i2"}, "sum(i3, 1, n, (i3*i*i2)*i1)"),
        ("sup(i, x*i)", {"x": "i", "i1": "0"}, "sup(i2, i*i2)"),
        ("h(i)", {"h(t)": "sum(i, 1, 2, t*i)"}, "sum(i1, 1, 2, i*i1)"),
        ("forall(t, t in H, t > 0)", {"s in H": "s > t"}, "forall(t1, t1 > t, t1 > 0)"),
        ("E[h(X)]", {"h(t)": "t*E[Y]*y"}, "E[X*E[Y]*y]"),
        ("x + 1", {"x": "X"}, "X + 1"),
    ],
)
def test_instantiation_never_captures(text, values, expected):
    assert str(instantiate(read(text), {read(old): read(new) for old, new in values.items()})) == expected


def test_two_renamed_variables_stay_apart():
    taken = " + ".join(f"i{k}" for k in range(1, 11))
    found = instantiate(read("sup(i, sup(i1, x*(i - i1)))"), {read("x"): read(f"i + {taken}")})
    assert alike(found, read(f"sup(s, sup(t, (i + {taken})*(s - t)))"))


def test_a_random_value_cannot_enter_an_expectation():
    with pytest.raises(CaptureError):
        instantiate(read("E[t*X] + 1"), {read("t"): read("Y + y")})
