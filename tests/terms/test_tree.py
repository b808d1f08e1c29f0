import pickle
from fractions import Fraction

import pytest

from derivations.syntax import parse
from derivations.terms import (
    TRUE,
    SortError,
    Term,
    apply,
    conjuncts,
    is_chain,
    lift,
    negate,
    rvar,
    var,
    variables,
)

x, y = var("x"), var("y")


def read(text):
    return parse(text, random="X Y U V")


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("sum(i, a, b, i*c)", "a b c"),
        ("sum(i, i, 2, i) + prod(j, 1, j, j)", "i j"),
        ("sup(t, t < a, t*X)", "X a"),
        ("E[t*X] + Y", "Y t"),
        ("label(Y, p*X, X) and sample(m, U, X, V, Y) and finite(X) and surely(X > 0)", "m p"),
    ],
)
def test_free_variables(text, free):
    assert " ".join(map(str, variables(read(text)))) == free


@pytest.mark.parametrize(
    "build",
    [
        lambda: Term("sine", (x,)),
        lambda: Term("exp", (x, y)),
        lambda: Term("exp", (TRUE,)),
        lambda: Term("exp", (x,), "name"),
        lambda: Term("add"),
        lambda: Term("num", (), 0.5),
        lambda: Term("piecewise", (x, TRUE, y)),
        lambda: apply("sup", rvar("X"), TRUE, x),
        lambda: apply("label", x, 1, rvar("X")),
        lambda: lift(0.5),
        lambda: lift(True),
        lambda: bool(x > 0),
        lambda: x.value,
        lambda: lift(1).name,
    ],
)
def test_what_is_of_the_wrong_sort_is_refused(build):
    with pytest.raises((TypeError, SortError)):
        build()


def test_a_term_is_one_object_that_cannot_change():
    term = read("x/2 + 1")
    assert pickle.loads(pickle.dumps(term)) is term is x / 2 + 1
    assert (term.size, len(list((term * term).walk()))) == (5, 6)
    with pytest.raises(AttributeError):
        term.op = "mul"


def test_operators_build_what_they_say():
    built = [x + y + 1, 1 + x, 1 - x, x * y * 2, 2 * x, 2 / x, 2**x, x <= 1, x >= 1, lift(1) / 0]
    assert "; ".join(map(str, built)) == "x + y + 1; 1 + x; 1 - x; x*y*2; 2*x; 2/x; 2^x; x <= 1; x >= 1; 1/0"
    assert -(lift(3) / 6) is lift(Fraction(-1, 2))


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("true", "false"),
        ("false", "true"),
        ("not integer(x)", "integer(x)"),
        ("x < 1 and (x = 2 or integer(x))", "x >= 1 or x != 2 and not integer(x)"),
        ("x <= 1 or x > 2 or x >= 3 or x != 4", "x > 1 and x <= 2 and x < 3 and x = 4"),
    ],
)
def test_negation(text, opposite):
    assert negate(read(text)) is read(opposite)


def test_the_parts_of_a_conjunction():
    assert conjuncts(read("x > 0 and (true and y > 0)")) == [x > 0, y > 0]


def test_a_chain_is_comparisons_that_go_on_from_each_other():
    assert is_chain(read("0 < x <= 1"))
    others = ["0 < x or x < 1", "0 < x and x < 1 and y < 2", "0 < x and x in H"]
    assert not any(map(is_chain, [*map(read, others), apply("and", x < 1)]))
