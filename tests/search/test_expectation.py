"""Each method proves the claims it is for, with a proof that the kernel accepts; false claims stay open."""

import os
import subprocess
import sys
from collections.abc import Iterator

import pytest

from derivations.kernel import Goal, Proof, check, obligations
from derivations.search.drafts import Stuck
from derivations.search.expectation import solve
from derivations.search.prover import Prover
from derivations.syntax import read_problem
from derivations.terms import FALSE

TRUE_CLAIMS = {
    "linear": "P[X >= t] <= E[X]/t; X >= 0; t > 0",
    "strict": "E[exp(X)] > 0",
    "almost sure": "X*Y <= 1; 0 <= X <= 1; Y <= 1",
    "two-sided": "0 <= E[X^2] <= 1; abs(X) <= 1",
    "not zero": "E[X^2] != 0; E[X] > 0",
    "markov with a bound": "P[X >= t] <= M*exp(-t); E[exp(X)] <= M",
    "union": "P[X <= a and Y <= b] >= 1 - d; P[X > a] <= d/2; P[Y > b] <= d/2",
    "identity": "E[(X - c)^2] = Var[X] + (E[X] - c)^2",
    "identity through a kink": "E[abs(X)] = 2*E[max(X, 0)]; E[X] = 0",
    "identity on two values": "Var[X] = 1 - E[X]^2; X = 1 or X = -1",
    "jensen": "E[log(X)] <= log(E[X]); X > 0",
    "jensen at a kink": "max(E[X], E[Y]) <= E[max(X, Y)]",
    "maximal": "exp(E[max(X, Y)]) <= E[exp(X)] + E[exp(Y)]",
    "cauchy-schwarz": "E[X*Y]^2 <= E[X^2]*E[Y^2]",
    "hölder": "E[X^2]^3 <= E[abs(X)]^2*E[X^4]",
    "minkowski": "sqrt(E[(X + Y)^2]) <= sqrt(E[X^2]) + sqrt(E[Y^2])",
    "cantelli": "P[X - E[X] >= t] <= Var[X]/(Var[X] + t^2); t > 0",
    "paley-zygmund": "P[X > E[X]/2] >= E[X]^2/(4*E[X^2]); X >= 0; E[X] > 0",
    "popoviciu": "Var[X] <= (b - a)^2/4; a <= X <= b",
    "association": "E[X]*E[X^2] <= E[X^3]; X >= 0",
    "contraction": "Var[max(X, 0)] <= Var[X]",
    "multiplier": "E[abs(X - m)] <= E[abs(X - c)]; P[X >= m] >= 1/2; P[X <= m] >= 1/2",
    "hoeffding": "E[exp(t*X)] <= exp(t^2*(b - a)^2/8); a <= X <= b; E[X] = 0",
    "bennett": "log(E[exp(t*X)]) <= E[X^2]*(exp(t) - 1 - t); X <= 1; E[X] = 0; t >= 0",
    "donsker-varadhan": "E[W*X] <= E[W*log(W)] + log(E[exp(X)]); W > 0; E[W] = 1",
    "pinsker": "E[abs(W - 1)]^2 <= 2*E[W*log(W)]; W > 0; E[W] = 1",
    "calibration": (
        "E[abs(2*Q - 1)*ind(H*(2*Q - 1) <= 0)]^2 <= 2*E[Q*exp(-H) + (1 - Q)*exp(H) - 2*sqrt(Q*(1 - Q))];"
        "0 <= Q <= 1"
    ),
}
FALSE_CLAIMS = [
    "P[X >= t] <= E[X]/t; t > 0",
    "P[X >= t] < E[X]/t; X >= 0; t > 0; E[X] > 0",
    "P[abs(X - E[X]) >= t] <= Var[X]/(Var[X] + t^2); t > 0",
    "Var[X + Y] = Var[X] + Var[Y]",
    "Var[X] <= (b - a)^2/5; a <= X <= b",
    "E[X]^3 <= E[X^3]; X = -1 or 0 <= X <= 1; E[X] >= 0",
    "E[X*Y]^2 <= Var[X]*Var[Y]",
    "E[W*log(W)] >= 0; W > 0",
    "E[exp(t*X)] <= exp(t^2/2); -1 <= X <= 1",
]


def goals(text: str) -> tuple[list[Goal], Goal]:
    """The goals of a claim that is followed by its hypotheses, all separated by semicolons."""
    claim, *given = text.split(";")
    return obligations(read_problem(claim, given, random=() if "[" in text else "X,Y"))


def proof_of(goal: Goal, work: float = 2000) -> Proof | None:
    try:
        proof = solve(goal, Prover(work).share)
    except Stuck:
        return None
    check(goal, proof)
    return proof


def steps(proof: Proof) -> Iterator[Proof]:
    yield proof
    for premise in proof.premises:
        yield from steps(premise)


@pytest.mark.parametrize("method", TRUE_CLAIMS)
def test_true_claims_are_proved(method: str) -> None:
    assert proof_of(goals(TRUE_CLAIMS[method])[1]) is not None


@pytest.mark.parametrize("text", FALSE_CLAIMS)
def test_false_claims_stay_open(text: str) -> None:
    assert proof_of(goals(text)[1], work=100) is None


@pytest.mark.parametrize(
    ("text", "assumed"),
    [
        ("E[exp(t*X)] > 0; a <= X <= b", []),
        ("E[log(X)] <= E[1/X] + 2; 1 <= X <= 4", []),
        ("E[X^2] + E[Y^2] >= E[X*Y] + E[X] - E[(X - c)^2]", ["finite(X^2)", "finite(Y^2)"]),
        ("E[X] <= E[X^2] + 1", ["finite(X)", "finite(X^2)"]),
        ("E[(X - Y)^2] >= -E[X^2]", ["finite((X - Y)^2)", "finite(X^2)"]),
        ("E[1/X] > 0; 0 < X <= 1", ["finite(1/X)"]),
    ],
)
def test_only_what_may_be_infinite_is_left_to_assume(text: str, assumed: list[str]) -> None:
    assert [str(goal.claim) for goal in goals(text)[0] if proof_of(goal) is None] == assumed


@pytest.mark.parametrize(
    ("given", "contradictory"),
    [("X >= 0; E[X] < 0", True), ("E[X] = 2; E[X^2] = 1", True), ("X >= 0; E[X] = 1; E[X^2] = 2", False)],
)
def test_contradictory_hypotheses(given: str, contradictory: bool) -> None:
    goal = goals(f"P[X > 0] <= 1; {given}")[1].showing(FALSE)
    assert (proof_of(goal) is not None) == contradictory


def test_a_label_is_averaged_out() -> None:
    claim = "P[y*h(x) < 0] <= E[eta(x)*ind(h(x) < 0) + (1 - eta(x))*ind(h(x) >= 0)]"
    problem = read_problem(claim, ["label(y, eta(x), x)"], random="x,y", functions="h,eta")
    proof = proof_of(obligations(problem)[1])
    assert proof is not None
    assert "condition" in {step.rule for step in steps(proof)}


def test_unused_lemmas_are_dropped() -> None:
    proof = proof_of(goals("E[X]^2 <= E[X^2]; 0 <= X <= 1")[1])
    assert proof is not None
    assert [step.rule for step in steps(proof)].count("average") == 1


def test_the_proof_does_not_depend_on_the_hash_seed() -> None:
    script = (
        "from derivations.kernel import obligations\n"
        "from derivations.search.prover import Prover\n"
        "from derivations.syntax import read_problem\n"
        "print(Prover().solve(obligations(read_problem('(E[X*Y] - E[X]*E[Y])^2 <= Var[X]*Var[Y]'))[1]))"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
