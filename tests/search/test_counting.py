"""Finite sets, sums over parts of a range, factorials and rounding; and the engine's use of hypotheses."""

import json
from pathlib import Path

import pytest

from derivations.kernel import check, obligations
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.syntax import read_problem

FILE = Path(__file__).parents[2] / "benchmarks/claims/counting.jsonl"
CASES = {case["id"]: case for case in map(json.loads, FILE.read_text().splitlines())}


def goals(name):
    case = CASES[name]
    return obligations(read_problem(case["claim"], case["given"], case["integer"]))


@pytest.mark.parametrize(
    "name",
    [
        *("binomial-absorption", "binomial-mean", "binomial-upper", "factorial-ratio", "floor-superadditive"),
        *("ceiling-rounds", "size-difference", "size-subset", "average-below-maximum"),
        *("maximum-below-sum", "sum-over-subset", "square-off-diagonal", "count-pairs", "index-reflection"),
        *("range-split", "product-monotone"),
    ],
)
def test_a_true_claim_is_proved_with_its_conditions(name):
    conditions, main = goals(name)
    for goal in (*conditions, main):
        check(goal, Prover().solve(goal))


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case["truth"]])
def test_a_false_claim_is_not_proved(name):
    with pytest.raises(Stuck):
        Prover(100).solve(goals(name)[1])


@pytest.mark.parametrize(
    "text",
    [
        "x <= y; forall(t, t > 0, x <= y + t)",
        "x <= 0; a < 0; forall(t, t < 0, t*x > a)",
        "p <= exp(-t^2/(2*v)); t > 0; v > 0; forall(s, s > 0, p <= exp(-s*t + s^2*v/2))",
        "E[exp(t*X)] <= exp(t^2*(b - a)^2/8); a <= X <= b; a < b; E[X] = 0; t > 0",
    ],
)
def test_a_forall_is_used_at_its_best_and_an_extra_hypothesis_costs_no_proof(text):
    claim, *given = text.split(";")
    goal = obligations(read_problem(claim, given))[1]
    check(goal, Prover(500).solve(goal))
