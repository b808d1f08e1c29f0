"""What Z3 is told, and what is made of its answers."""

import pytest
import z3

from derivations.kernel import RuleError, smt
from derivations.kernel.context import follows
from derivations.terms import TRUE, apply, negate, var

#: Terms with their values where x = -2, y = 3 and z = 0.
VALUES = """
x + y - 1/2 = 1/2
x*y/4 = -3/2
y/x = -3/2
1/y = 1/3
x^3 = -8
x^1 = -2
x^0 = 1
x^(-2) = 1/4
x^6 = 64
(y + 1)^(3/2) = 8
abs(x) + 2*abs(y) = 8
sign(x) + 2*sign(y) + 4*sign(z) = 1
min(y, x, z) = -2
max(x, y, z) = 3
ind(x < z) + 2*ind(x > z) = 1
ind(z <= 0) + 2*ind(z >= 0) + 4*ind(z != 0) + 8*ind(z < 0 or z > 0) = 3
ind(not x = y and true) + 2*ind(false) = 1
piecewise((1, x > 0), (2, y > 0), (3, true)) = 2
piecewise((1, x > 0)) = 0
ind(integer(2)) + 2*ind(integer(1/2)) = 1
h(x + 2) - h(z) = 0
entry(vector(x, y), z + 2) = 3
""".strip().splitlines()


@pytest.mark.parametrize("text", VALUES)
def test_an_operator_has_its_meaning(read, text):
    point = read("x = -2 and y = 3 and z = 0")
    assert smt.contradictory((point, negate(read(text))), 1)
    assert not smt.contradictory((point, read(text)), 1)


@pytest.mark.parametrize(
    "text",
    [
        "x = 0 and 1/x = 7",
        "1/0 = 7",
        "x < 0 and sqrt(x) < 0",
        "h(1) != h(2)",
        "h(1) != g(1)",
        "h(1, 2) != h(1, 3)",
        "h(1, 2) != entry(1, 2)",
        "exp(x) != log(x)",
        "exp(h(1)) > 100 and sinh(-exp(h(2))) < -100",
        "0.69314718 < log(2) < 0.69314719",
        "exp(10^30) > 2 and exp(-10^30) < 1",
    ],
)
def test_what_can_hold_is_not_contradictory(read, text):
    assert not smt.contradictory((read(text),), 2)


def test_integers_have_gaps_only_where_a_hypothesis_says_so(read):
    assert smt.contradictory((read("integer(n)"), read("0 < n < 1")), 2)
    assert not smt.contradictory((read("integer(n)"), read("0 < n <= 1")), 2)
    assert not smt.contradictory((read("integer(m)"), read("0 < n < 1")), 2)


def test_a_constant_is_enclosed(read):
    assert smt.contradictory((read("log(2) < 0.693"),), 1)
    assert smt.contradictory((read("log(2) > 0.694"),), 1)


def test_only_unsat_is_a_proof(run, monkeypatch):
    monkeypatch.setattr(smt, "_answer", lambda *query: "unknown")
    with pytest.raises(RuleError, match="does not show"):
        run("integer(never) |- never^2 > never => arith no")


def test_an_error_in_a_script_is_no_answer():
    assert smt.run("(assert false)(assert undeclared)", 0) == "unknown"
    assert smt.run("", 0) == "sat"


def test_an_interrupted_query_leaves_nothing_behind(monkeypatch):
    evaluate = z3.Z3_eval_smtlib2_string

    def interrupted(context, commands):
        evaluate(context, commands.removesuffix("(pop)"))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(z3, "Z3_eval_smtlib2_string", interrupted)
        smt.run("(assert false)", 0)
    assert smt.run("", 0) == "sat"


def test_no_name_of_the_user_reaches_z3():
    script = smt.Encoding([apply("min", var("x) (assert false")) > 0, TRUE]).script
    assert script == "(declare-const v0 Real)(assert (> v0 (/ 0.0 1.0)))(assert true)"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("h(x)^2 + x*y > 1 + exp(x + y) |- h(x)^2 + x*y > 1 + exp(x + y)", True),
        ("x < y; y < z; z < w |- x < w", True),
        ("x + y + z + w + v + u > exp(x + y) |- x + y + z + w + v + u + exp(x + y) > 0", True),
        ("x^2 = 4; x > 0 |- sqrt(x + 2) = 2", True),
        ("|- log(2) < 1", True),
        ("|- log(2) > 1", False),
        ("x > 0 |- x < 0", False),
        ("x < y |- x < 0", False),
    ],
)
def test_a_side_condition(script, statement, expected):
    goal, _ = script(statement)
    assert follows(goal.hypotheses, goal.claim) is expected
