"""A match gives values at which the pattern is the term."""

import pytest

from derivations.library.matching import match
from derivations.terms import apply, call, over, rvar, var
from derivations.terms.arrays import array, at, norm, plus
from derivations.terms.binding import alike, instantiate
from derivations.terms.build import OUTCOME, holds, process

a, b, i, k, n, x = map(var, "abiknx")
HOLE = var("?0")
UNKNOWNS = {"a": a, "n": n, "f": call("f", HOLE), "R": holds("R", HOLE), "X": rvar("X")}
UNKNOWNS["W"] = call("W", HOLE, OUTCOME)
u, v = array("u", k), array("v", k)


@pytest.mark.parametrize(
    ("pattern", "term"),
    [
        (a * a, (x + 1) * (x + 1)),
        (apply("sum", i, holds("R", i), call("f", i) ** 2), over("sum", k, 1, b, (k + x) ** 2)),
        (call("f", a), call("g", x + 1)),
        (norm(array(a, n)), norm(plus(u, v))),
        (at(u, a), at(u, x + 1)),
        (apply("E", rvar("X") ** 2), apply("E", (rvar("Y") - x) ** 2)),
        (over("sum", i, 1, n, apply("E", process("W", i))), over("sum", k, 1, 3, apply("E", k * rvar("Y")))),
    ],
)
def test_a_match_gives_the_term(pattern, term):
    assert alike(instantiate(pattern, match(pattern, term, UNKNOWNS)), term)


@pytest.mark.parametrize(
    ("pattern", "term"),
    [
        (a * a, x * b),
        (a + b, a + x),
        (over("sum", i, 1, n, a), over("sum", i, 1, n, i)),
        (at(u, a), at(v, x)),
        (call("f", a), x + 1),
        (a, x > 0),
    ],
)
def test_what_is_no_instance_does_not_match(pattern, term):
    assert match(pattern, term, UNKNOWNS) is None
