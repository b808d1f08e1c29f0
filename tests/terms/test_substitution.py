import pytest

from derivations.syntax import parse
from derivations.terms import CaptureError, rvar, substitute, var


def replaced(text, **values):
    def read(source):
        return parse(source, random="X,Y", functions="f")

    return str(substitute(read(text), {read(old): read(new) for old, new in values.items()}))


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("x - y", {"x": "y", "y": "x"}, "y - x"),
        ("f(x) + x", {"f(x)": "u"}, "u + x"),
        ("sum(i, 1, n, x*i)", {"x": "i"}, "sum(i1, 1, n, i*i1)"),
        ("sum(i, 1, n, x*i*i1)", {"x": "i"}, "sum(i2, 1, n, i*i2*i1)"),
        ("sum(i, 1, n, x*i)", {"x": "i + i1"}, "sum(i2, 1, n, (i + i1)*i2)"),
        ("sum(i, 1, n, x*i)", {"x": "i", "i1": "0"}, "sum(i2, 1, n, i*i2)"),
        ("sum(i, 1, n, x*i)", {"x": "y"}, "sum(i, 1, n, y*i)"),
        ("sum(i, 1, i, i)", {"i": "3"}, "sum(i1, 1, 3, i1)"),
        ("sup(x, x < y, x) + x", {"x": "1"}, "sup(x, x < y, x) + 1"),
        ("sup(x, x < y, x)", {"y": "x"}, "sup(x1, x1 < x, x1)"),
        ("forall(x, f(x) > 0) and f(x) > 0", {"f(x)": "1"}, "forall(x, f(x) > 0) and 1 > 0"),
        ("X - E[X]", {"X": "2"}, "2 - E[X]"),
        ("E[t*X]", {"t": "E[Y]"}, "E[E[Y]*X]"),
        ("Var[X - E[X]]", {"E[X]": "m"}, "Var[X - m]"),
    ],
)
def test_substitution_never_captures(text, values, expected):
    assert replaced(text, **values) == expected


def test_a_random_value_cannot_enter_an_expectation():
    with pytest.raises(CaptureError):
        substitute(parse("E[t*X]"), {var("t"): rvar("Y")})
