"""Vectors and matrices."""

import pytest

from derivations.kernel import check, goal_of
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.terms import apply, call, eq, var
from derivations.terms.arrays import array, inner, minus, norm, scale

d, mu, L, eta = map(var, ("d", "mu", "L", "eta"))
x, y, g = (array(name, d) for name in "xyg")
STRONG = call("f", y) >= call("f", x) + inner(g, minus(y, x)) + mu / 2 * norm(minus(y, x)) ** 2
COERCIVE = inner(g, x) >= mu * L / (mu + L) * norm(x) ** 2 + norm(g) ** 2 / (mu + L)
STEP = [mu > 0, mu <= L, eta > 0, COERCIVE, eq(y, minus(x, scale(eta, g)))]
CONTRACTS = norm(y) ** 2 <= (1 - 2 * eta * mu * L / (mu + L)) * norm(x) ** 2


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        ([mu > 0, STRONG], call("f", x) - call("f", y) <= norm(g) ** 2 / (2 * mu)),
        ([*STEP, eta <= 2 / (mu + L)], CONTRACTS),
        ([], apply("abs", norm(x) - norm(y)) <= norm(minus(x, y))),
    ],
)
def test_multipliers_may_depend_on_parameters(given, claim):
    goal = goal_of(given, claim)
    check(goal, Prover().solve(goal))


def test_a_step_that_is_too_long_is_not_proved_to_contract():
    with pytest.raises(Stuck):
        Prover(200).solve(goal_of([*STEP, eta <= 3 / (mu + L)], CONTRACTS))
