"""Each scalar method proves a claim that needs it, and cannot prove that claim's false twin."""

import os
import subprocess
import sys

import pytest

from derivations.errors import InputError
from derivations.kernel import Refutation, Theorem, obligations
from derivations.search.decide import Open, decide, theorem
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.search.scalar.sampling import Samples
from derivations.syntax import read_problem

KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
UNIT = "0 < p < 1; 0 < q < 1"

# A rule that the proof uses, a true claim, a false twin, and the hypotheses of both.
TWINS = [
    ("arith", "sqrt(a + b) <= sqrt(a) + sqrt(b)", "sqrt(a + b) < sqrt(a) + sqrt(b)", "a >= 0; b >= 0"),
    ("slope", "cosh(x) <= exp(x^2/2)", "cosh(x) <= exp(0.4999*x^2)", ""),
    ("slope", f"{KL} >= 2*(p - q)^2", f"{KL} >= 2.001*(p - q)^2", UNIT),
    ("slope", "x*log(x) >= -1/e", "x*log(x) > -1/e", "x > 0"),
    ("slope_from_limit", "(1 + 1/x)^x < e", "(1 + 1/x)^x < 2.71828", "x > 0"),
    ("slope_from_limit", "pi/2 - atan(x) < 1/x", "pi/2 - atan(x) < 0.999/x", "x > 0"),
    ("concave", "exp(t*x) <= 1 - x + x*exp(t)", "exp(t*x) <= x + (1 - x)*exp(t)", "0 <= x <= 1"),
    ("boxes", "exp(x) - log(x) > 2.33", "exp(x) - log(x) > 2.331", "1/10 <= x <= 3"),
    (
        "boxes",
        "exp(exp(u)) + exp(exp(-u)) - 2*e <= (exp(exp(u)) - exp(exp(-u)))^2/(2*e)",
        "exp(exp(u)) + exp(exp(-u)) - 2*e <= (exp(exp(u)) - exp(exp(-u)))^2/5.44",
        "0 < u < 1/2",
    ),
    (
        "cases",
        "q*exp(-h) + (1 - q)*exp(h) >= 1",
        "q*exp(h) + (1 - q)*exp(-h) >= 1",
        "0 <= q <= 1; h*(2*q - 1) <= 0",
    ),
    ("let", "cosh(y^3 - x) >= 1 + (y^3 - x)^2/2", "cosh(y^3 - x) >= 1 + (y^3 - x)^2", ""),
    ("transform", "(1 - 1/x)^x <= 1/e", "(1 - 1/x)^x <= 0.3678", "x > 1"),
    ("transform", "t*log(1 + exp(1/t)) >= 1", "t*log(1 + exp(1/t)) >= 1.001", "t > 0"),
    ("let", "exp(a*x) <= 1 + a*x + (a*x)^2", "exp(a*x) <= 1 + a*x + (a*x)^2/2", "abs(a*x) <= 1"),
    ("rewrite", "exp(y) <= 1 - x", "exp(y) < 1 - x", "x < 1; (x - 1)*y = x"),
    ("rewrite", "log(1 + x) <= x/s", "log(1 + x) <= x/s^2", "x >= 0; s >= 0; s^2 = 1 + x"),
    ("cases", "log(x*y) = log(abs(x)) + log(abs(y))", "log(x*y) = log(abs(x)) - log(abs(y))", "x*y > 0"),
    ("cases", "log(1 + exp(x)) <= max(0, x) + log(2)", "log(1 + exp(x)) < max(0, x) + log(2)", ""),
    (
        "split",
        "max(exp(t), 1 - 1/y) <= max(1 + t + t^2, log(y))",
        "max(exp(t), y - 1) <= max(1 + t + t^2, log(y))",
        "y > 0; 0 <= t <= 1",
    ),
    (
        "split",
        "min(exp(x), y - 1) >= min(1 + x, log(y))",
        "min(exp(x), y - 1) >= max(1 + x, log(y))",
        "y > 0",
    ),
    ("contradiction", "q <= p + sqrt(c/2)", "q <= p + sqrt(c/3)", f"{UNIT}; c >= 0; {KL} <= c"),
    ("fact", "abs(n^2 - 3*m^2) >= 1", "abs(n^2 - 4*m^2) >= 1", "integer(n); integer(m); m >= 1"),
    ("fact", "(-1)^n/n <= 1/2", "(-1)^n/n < 1/2", "integer(n); n >= 1"),
    ("cases", "2^n >= n + 1", "2^n >= n^2", "integer(n); n >= 0"),
]


def problem(claim, given=""):
    return read_problem(claim, [part for part in given.split(";") if part])


def rules(proof):
    return {proof.rule}.union(*map(rules, proof.premises))


@pytest.mark.parametrize(("rule", "claim", "_twin", "given"), TWINS)
def test_true_claims_are_proved_outright(rule, claim, _twin, given):
    found = decide(problem(claim, given))
    assert isinstance(found, Theorem)
    assert found.assumes == ()
    assert rule in rules(found.proof)


@pytest.mark.parametrize(("_rule", "_claim", "twin", "given"), TWINS)
def test_false_twins_are_refuted(_rule, _claim, twin, given):
    assert isinstance(decide(problem(twin, given)), Refutation)


@pytest.mark.parametrize(("_rule", "_claim", "twin", "given"), TWINS)
def test_false_twins_stay_unproved_when_sampling_objects_to_nothing(monkeypatch, _rule, _claim, twin, given):
    monkeypatch.setattr(Samples, "allows", lambda self, formula: True)
    with pytest.raises(Stuck):
        theorem(problem(twin, given), Prover(60))


def test_a_condition_that_the_hypotheses_do_not_give_is_listed():
    found = decide(problem("log(1 + x) <= x"))
    assert [str(condition) for condition in found.assumes] == ["1 + x > 0"]


def test_a_condition_of_a_simplified_subterm_is_not_lost():
    assert [str(condition) for condition in decide(problem("x/x = 1")).assumes] == ["x != 0"]


@pytest.mark.parametrize("given", ["x > 1; x < 0", "exp(x) < x", "log(x) > x", "x^2 < 0"])
def test_contradictory_hypotheses_are_an_error(given):
    with pytest.raises(InputError, match="contradict"):
        decide(problem("x = 42", given))


def test_a_claim_that_is_nowhere_defined_is_an_error():
    with pytest.raises(InputError, match="nowhere defined"):
        decide(problem("log(x) <= 5", "x < 0"))


def test_running_out_of_work_is_unknown_and_says_so():
    found = decide(problem(f"{KL} >= 2*(p - q)^2", UNIT), work=3)
    assert isinstance(found, Open)
    assert "budget" in found.reason


def test_what_is_left_open_is_named():
    hard = problem("x^2 >= 0 and cosh(x) <= exp(x^2/2)")
    prover = Prover(30)
    with pytest.raises(Stuck):
        prover.scalar(obligations(hard)[1], depth=0)
    assert prover.left_open.claim is hard.claim.args[1]


def test_the_proof_does_not_depend_on_the_hash_seed():
    script = (
        "from derivations.search.decide import decide; from derivations.syntax import read_problem;"
        f"print(decide(read_problem('{KL} >= 2*(p - q)^2', ['0 < p < 1', '0 < q < 1'])).proof)"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
