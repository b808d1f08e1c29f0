"""A sample at which a claim says nothing does not count."""

import pytest

from derivations.syntax import read_problem
from derivations.theory.claim_checks import sample


@pytest.mark.parametrize(
    ("claim", "agrees"),
    [
        ("x*y = 7 and x + y = 6 implies x > 100", None),
        ("x - y = 7 and x + y = 6 implies x > 100", False),
        ("x - y = 7 and x + y = 6 implies x > 1", True),
        ("x > 100 or not (x - y = 7 and x + y = 6)", False),
        ("x^2 >= 0 and (x^3 + y = 7 and y = 2 implies x > 100)", False),
        ("x^2 < 0 implies x > 100", None),
        ("X*Y = 7.3 and X + Y = 6.1 implies X > 100", None),
        ("X > E[X] implies X - E[X] > 0", True),
        ("sum(i, 5, n, a_i^2) <= 0", False),
        ("sum(i, 5, n, a_i^2) >= 0", True),
        ("prod(i, 1, n - 6, a_i^2) = 1", False),
        ("forall(i, 4, n, a_i > 0)", False),
        ("sum(i, n + 1, n, a_i^2) <= 0", None),
    ],
)
def test_only_samples_that_test_the_claim_count(claim, agrees):
    problem = read_problem(claim, (), "n" if ", n" in claim else (), [v for v in "XY" if v in claim])
    assert sample(problem).agrees is agrees
