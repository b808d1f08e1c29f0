"""Counterexamples to scalar claims: the right ones for false claims, and none for true ones."""

import os
import subprocess
import sys
from fractions import Fraction

import pytest

from derivations.kernel import Evaluator, Model, goal_of
from derivations.search.refute import find_counterexample, find_example, is_plainly_false
from derivations.search.scalar.sampling import samples_of
from derivations.syntax import parse, read_problem
from derivations.terms import Problem, apply, eq, lift, var
from derivations.terms.tree import OPERATORS

EXACT = Evaluator(Model())
KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
OPEN_UNIT = ["0 < p < 1", "0 < q < 1"]


def point(claim, given=(), integer="", **options):
    refutation = find_counterexample(read_problem(claim, given, integer), **options)
    assert refutation is not None
    return {variable.name: value for variable, value in refutation.model.values}


def numbers(claim, given=(), integer="", **options):
    values = point(claim, given, integer, **options)
    return {name: EXACT.value(value, {}).value for name, value in values.items()}


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("1 + x < exp(x)", [], {"x": "0"}),
        ("exp(x - 2/7) > x + 5/7", [], {"x": "2/7"}),
        ("ind(x > 3) + ind(x < 3) = 1", [], {"x": "3"}),
        ("sqrt(x^2) = x", ["x >= -1/10^30"], {"x": "-1/10^30"}),
        ("x*(x - 3)^2 > 0", ["1/2 <= x <= 1 or 3 <= x <= 4"], {"x": "3"}),
        (f"{KL} > 0", OPEN_UNIT, {"p": "1/2", "q": "1/2"}),
        ("ind(sign(h) != y) = (1 - y*sign(h))/2", ["y = 1 or y = -1"], {"h": "0", "y": "1"}),
        ("abs(a) + abs(b) <= 1.414*sqrt(a^2 + b^2)", [], {"a": "1", "b": "1"}),
        ("log(1 + exp(x)) >= x + 1", ["x >= 1000"], {"x": "1000"}),
        ("pi <= 3.14159265358979", [], {}),
    ],
)
def test_the_quick_pass_finds_ties_kinks_and_endpoints(claim, given, expected):
    found = point(claim, given, thorough=False)
    assert {name: str(value) for name, value in found.items()} == expected


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("abs(exp(x) - 3) > 0", [], "log(3)"),
        ("exp(2*x) - 10*exp(x) + 25 > 0", [], "log(5)"),
        ("x + 2/x > 2*sqrt(2)", ["x > 0"], "sqrt(2)"),
        ("x*log(x) > -1/e", ["x > 0"], "1/e"),
        ("x^4 - 2*x^3 - x^2 + 2*x + 1 > 0", ["x > 0"], "(1 + sqrt(5))/2"),
        ("cosh(13*x - 5) + exp(13*x - 5) > 13*x - 3", [], "5/13"),
    ],
)
def test_a_single_bad_point_is_found_in_closed_form(claim, given, expected):
    assert EXACT.holds(eq(point(claim, given)["x"], parse(expected)), {})


@pytest.mark.parametrize(
    ("claim", "given", "low", "high"),
    [
        ("x*log(x) >= -0.3678794", ["x > 0"], "0.3677", "0.3681"),
        ("cosh(x) <= exp((1/2 - 1/10^20)*x^2)", ["x >= 0"], "1e-12", "3.5e-10"),
        ("log(x) >= x^(1/100)", ["x >= 3"], "1e281", "1e300"),
        ("x*log(1/x) <= 1000*x", ["0 < x < 1"], "1e-500", "1e-434"),
        ("tanh(x) <= 1 - 1/10^40", [], "46", "100"),
        ("sqrt(x + 1) - sqrt(x) >= 1/10^20", ["x >= 0"], "2.5e39", "1e41"),
    ],
)
def test_what_sampling_misses_is_found_and_not_overshot(claim, given, low, high):
    assert Fraction(low) <= numbers(claim, given)["x"] <= Fraction(high)


def test_a_sliver_at_an_endpoint_is_written_from_that_endpoint():
    assert str(point("log(1/(1 - x)) <= 200", ["0 < x < 1"])["x"]) == "1 - 1/10^87"


def test_a_failure_past_any_numeral_is_written_with_exp():
    assert point("log(x) <= 10^6", ["x > 0"])["x"].op == "exp"


def test_pinskers_constant_cannot_be_raised():
    found = numbers(f"{KL} >= (2 + 1/10^14)*(p - q)^2", OPEN_UNIT)
    assert found["p"] != found["q"]
    assert all(abs(value - Fraction(1, 2)) < Fraction(1, 10**6) for value in found.values())


def test_integers_are_whole():
    assert numbers("2^n >= n^2", ["n >= 0"], "n") == {"n": 3}
    assert sorted(numbers("n*m != 391", ["n >= 2", "m >= 2"], "n,m").values()) == [17, 23]


def test_equations_among_the_hypotheses_are_met_exactly():
    found = numbers("x*y^2*z^3 < 1/432", ["x + y + z = 1", "x > 0", "y > 0", "z > 0"])
    assert found == {"x": Fraction(1, 6), "y": Fraction(1, 3), "z": Fraction(1, 2)}


def test_an_isolated_solution_of_a_linear_system_is_found():
    found = numbers("ind(x + y = 7/13)*ind(x - y = 3/11) <= 0")
    assert found == {"x": Fraction(58, 143), "y": Fraction(19, 143)}


def test_sums_are_tried_at_several_lengths():
    assert numbers(r"\sum_{i=1}^n i = n^2", ["n >= 1"], "n") == {"n": 2}
    assert numbers(r"\sum_{i=1}^n 1/i <= 3", ["n >= 1"], "n")["n"] >= 11


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("tanh(x) < 1", []),
        ("exp(x) > 1 + x", ["x != 0"]),
        ("log(1 + x) <= x", ["0 <= x <= 1/10^15"]),
        ("sqrt(x + 1) - sqrt(x) > 0", ["x >= 10^16"]),
        ("sqrt(x)^2 >= 0", []),
        ("log(x*y) = log(abs(x)) + log(abs(y))", ["x*y > 0"]),
        (f"{KL} >= 2*(p - q)^2", OPEN_UNIT),
        ("x = 42", ["x > 1", "x < 0"]),
    ],
)
def test_true_claims_are_not_refuted(claim, given):
    problem = read_problem(claim, given)
    assert find_counterexample(problem) is None
    assert not is_plainly_false(problem, closely=True)


def test_the_passes_are_separate():
    problem = read_problem("log(x) >= x^(1/100)", ["x >= 3"])
    assert find_counterexample(problem, thorough=False) is None
    assert find_counterexample(problem, thorough=True) is not None


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("log(x - 5) <= x", ["x < 7"], "6"),
        ("x > 0", ["x^2 = 2", "x > 0"], "sqrt(2)"),
        ("x > 0", ["exp(x) = 3"], "log(3)"),
        ("log(1 + exp(x)) >= x", ["x >= 800"], "800"),
    ],
)
def test_an_example_meets_the_hypotheses_where_the_claim_is_defined(claim, given, expected):
    ((_, value),) = find_example(read_problem(claim, given)).values
    assert EXACT.holds(eq(value, parse(expected)), {})


@pytest.mark.parametrize(("claim", "given"), [("x > 0", ["x > 1", "x < 0"]), ("log(-1 - x^2) > 0", [])])
def test_an_empty_problem_has_no_example(claim, given):
    assert find_example(read_problem(claim, given)) is None


def test_the_outcome_does_not_depend_on_hashing():
    script = (
        "from derivations.search.refute import find_counterexample\n"
        "from derivations.syntax import read_problem\n"
        "for claim, given in [('a + 2*b + 3*c <= 3.741', ['a^2 + b^2 + c^2 <= 1']),"
        " ('P[X >= t] <= 0.99*v/(v + t^2)', ['E[X] = 0', 'Var[X] = v', 't > 3'])]:\n"
        "    print(find_counterexample(read_problem(claim, given)).model)"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_a_failure_that_floats_take_for_a_tie():
    assert numbers("cosh(sign(z)) + 1e-20 <= exp(sign(z)^2/2)") == {"z": 0}
    assert numbers("x + (1 + 1e-30)*ind(x = 0) <= exp(x)") == {"x": 0}


@pytest.mark.parametrize("name", [name for name, operator in OPERATORS.items() if operator.real])
def test_every_real_function_of_the_table_is_evaluated(name):
    n = var("n")
    given = (apply("integer", n), n >= 4)
    square = apply(name, *(n, lift(2))[: len(OPERATORS[name].takes)]) ** 2
    assert find_counterexample(Problem(square <= 0, given), thorough=False).model.values == ((n, lift(4)),)
    assert find_counterexample(Problem(square > 0, given), thorough=False) is None
    assert samples_of(goal_of(given, square > 0)).sign(square) == 1


def test_a_logarithm_that_is_whole_is_rounded_to_itself():
    n = var("n")
    claim = 2 ** apply("ceil", apply("log2", n)) > n
    assert find_counterexample(Problem(claim, (apply("integer", n), n >= 3))).model.values == ((n, lift(4)),)
