"""Counterexamples with random variables and unknown functions."""

from fractions import Fraction

import pytest

from derivations.kernel import Evaluator
from derivations.search.refute import find_counterexample, find_example
from derivations.syntax import parse, read_problem


def law(model):
    """The probability of each value of the only random variable."""
    return {str(value): str(p) for p, ((_, value),) in model.atoms}


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("E[X]^2 < E[X^2]", [], {"0": "1"}),
        ("Var[X] < 1/4", ["0 <= X <= 1"], {"0": "1/2", "1": "1/2"}),
        ("P[X >= 7] < 1/50", ["E[X] = 0", "Var[X] <= 1"], {"7": "1/50", "-1/7": "49/50"}),
        ("P[abs(X) >= 3] < 1/9", ["E[X] = 0", "Var[X] = 1"], {"-3": "1/18", "0": "8/9", "3": "1/18"}),
    ],
)
def test_extremal_distributions_are_found_exactly(claim, given, expected):
    assert law(find_counterexample(read_problem(claim, given)).model) == expected


def test_a_rare_large_value_breaks_a_bound_on_a_higher_moment():
    model = find_counterexample(read_problem("E[X^4] <= 10^6", ["E[X] = 0", "E[X^2] = 1"])).model
    (rare, ((_, value),)), _ = sorted(model.atoms, key=lambda atom: atom[0])
    assert rare < Fraction(1, 10**6)
    assert abs(value.value) > 1000


def test_dependence_breaks_the_sum_of_variances():
    model = find_counterexample(read_problem("Var[X + Y] = Var[X] + Var[Y]")).model
    assert [p for p, _ in model.atoms] == [Fraction(1, 2)] * 2
    assert Evaluator(model).holds(parse("E[X*Y] != E[X]*E[Y]"), {})


@pytest.mark.parametrize(("tie", "eta"), [("<", "1/4"), ("<=", "3/4")])
def test_the_excess_risk_identity_fails_at_a_tie(tie, eta):
    def risk(score):
        return f"E[ind(piecewise((1, {score} >= 0), (-1, true)) != y)]"

    excess = f"2*E[abs(eta(x) - 1/2)*ind(h(x)*(eta(x) - 1/2) {tie} 0)]"
    claim = f"{risk('h(x)')} - {risk('eta(x) - 1/2')} = {excess}"
    problem = read_problem(claim, ["label(y, eta(x), x)"], random="x,y", functions="h,eta")
    model = find_counterexample(problem, thorough=False).model
    assert {head.name: str(body) for head, body in model.functions} == {"eta": eta, "h": "0"}
    assert len(model.atoms) == 2


def test_an_unknown_function_takes_equal_values_at_equal_arguments():
    assert find_counterexample(read_problem("f(x) = f(y)", ["x = y"], functions="f")) is None
    model = find_counterexample(read_problem("f(x) = f(y)", functions="f")).model
    assert len({value for _, value in model.values}) == 2


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("P[X >= t] <= E[X]/t", ["X >= 0", "t > 0"]),
        ("P[X - E[X] >= t] <= Var[X]/(Var[X] + t^2)", ["t > 0"]),
        ("E[exp(lam*X)] <= exp(lam^2/2)", ["-1 <= X <= 1", "E[X] = 0"]),
    ],
)
def test_true_claims_are_not_refuted(claim, given):
    assert find_counterexample(read_problem(claim, given)) is None


def test_an_example_meets_moment_hypotheses_exactly():
    model = find_example(read_problem("E[X^4] >= 1", ["E[X] = 0", "Var[X] = 1"]))
    assert law(model) == {"-1": "1/2", "1": "1/2"}
