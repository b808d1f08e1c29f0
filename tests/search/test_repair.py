"""One-step repairs: the mended problem is proved, and is the one a person would write."""

import pytest

from derivations.search.refute import find_counterexample
from derivations.search.repair import repair
from derivations.syntax import read_problem


def mend(claim, given=()):
    return repair(find_counterexample(read_problem(claim, given)))


@pytest.mark.parametrize(
    ("claim", "given", "mended", "description"),
    [
        ("1 + x < exp(x)", [], "1 + x <= exp(x)", "`<=` in place of `<`"),
        ("(a + b)^2 <= 4*a*b", [], "(a + b)^2 >= 4*a*b", "`>=` in place of `<=`"),
        ("atan(x) <= 1.5707963", [], "atan(x) <= pi/2", "`pi/2` in place of `1.5707963`"),
        (
            "P[X + Y >= t] <= P[X > t/2] + P[Y > t/2]",
            [],
            "P[X + Y > t] <= P[X > t/2] + P[Y > t/2]",
            "`X + Y > t` in place of `X + Y >= t`",
        ),
    ],
)
def test_the_claim_is_changed_in_one_place(claim, given, mended, description):
    found = mend(claim, given)
    assert found.theorem.problem == read_problem(mended, given)
    assert found.description == description
    assert found.sharpness is None


@pytest.mark.parametrize(
    ("claim", "given", "condition"),
    [
        ("sqrt(x^2) = x", [], "x >= 0"),
        ("P[X >= t] <= E[X]/t", ["t > 0"], "X >= 0"),
        ("ind(sign(h) != y) = (1 - y*sign(h))/2", ["y = 1 or y = -1"], "h != 0"),
    ],
)
def test_a_missing_sign_condition_is_added(claim, given, condition):
    found = mend(claim, given)
    assert found.theorem.problem == read_problem(claim, [*given, condition])
    assert found.description == f"also given `{condition}`"


@pytest.mark.parametrize(
    ("claim", "given", "mended", "word"),
    [
        ("(a + b)^2 <= 1.999*(a^2 + b^2)", [], "(a + b)^2 <= 2*(a^2 + b^2)", "least"),
        ("(a + b)^2 <= a^2 + b^2", [], "(a + b)^2 <= 2*(a^2 + b^2)", "least"),
        ("a*b <= a^2/(4*t) + t*b^2/2", ["t > 0"], "a*b <= a^2/(2*t) + t*b^2/2", "greatest"),
    ],
)
def test_a_constant_is_called_best_with_a_proof_that_it_is(claim, given, mended, word):
    found = mend(claim, given)
    assert found.theorem.problem == read_problem(mended, given)
    assert found.description.endswith(f"the {word} constant that works")
    assert found.sharpness.problem.given[0].op == {"least": "lt", "greatest": "gt"}[word]


def test_a_constant_that_is_never_attained_is_not_called_best():
    found = mend("x/(1 + x) <= 0.99999", ["x >= 0"])
    assert found.description == "`1` in place of `0.99999`"


def test_a_range_that_is_slightly_too_wide_is_narrowed():
    found = mend("1 - x >= exp(-2*x)", ["0 <= x <= 0.797"])
    assert found.theorem.problem.given == read_problem("x > 0", ["0 <= x <= 0.796"]).given


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x >= 0", []),  # it would be its own hypothesis
        ("x*y = x", ["x >= 0", "-1 <= y <= 2"]),  # `x <= 0` leaves only x = 0
        ("E[X*Y] >= 0", ["0 <= X <= 1", "E[Y] = 0"]),  # `Y >= 0` leaves only Y = 0
        ("Var[X + Y] = Var[X] + Var[Y]", []),
    ],
)
def test_no_trivial_repair_is_offered(claim, given):
    assert mend(claim, given) is None
