"""Vectors and matrices. `benchmarks/claims/linear.jsonl` has many more claims."""

import json
from pathlib import Path

import numpy as np
import pytest

from derivations.kernel import check, obligations
from derivations.search.drafts import Stuck
from derivations.search.linear.sdp import feasible_point
from derivations.search.prover import Prover
from derivations.syntax import read_problem

FILE = Path(__file__).parents[2] / "benchmarks/claims/linear.jsonl"
CASES = {case["id"]: case for case in map(json.loads, FILE.read_text().splitlines())}


def goals(name):
    case = CASES[name]
    return obligations(read_problem(case["claim"], case["given"], case["integer"], case["random"]))


@pytest.mark.parametrize(
    "name",
    [
        *("1-relaxed-triangle", "1-hinge-lipschitz", "1-polyak-step", "1-l1-class", "1-minkowski"),
        *("1-ogd-regret", "1-pairwise-distances", "1-weighted-jensen", "1-bessel", "1-holder-sequences"),
        *("1-ridge-optimal", "1-effective-dimension", "1-dual-norm", "1-leverage-formula", "1-gradient-map"),
        *("1-weyl", "1-determinant-lemma", "1-diagonal-entry", "1-concrete-eigenvalue", "2-momentum-bounded"),
    ],
)
def test_a_true_claim_is_proved_with_its_conditions(name):
    conditions, main = goals(name)
    for goal in (*conditions, main):
        check(goal, Prover().solve(goal))


@pytest.mark.parametrize("name", ["1-relaxed-triangle-wrong", "1-product-psd", "1-trace-swapped"])
def test_a_false_claim_is_not_proved(name):
    with pytest.raises(Stuck):
        Prover(100).solve(goals(name)[1])


@pytest.mark.parametrize(("corner", "feasible"), [(0.0, True), (-0.01, False)])
def test_a_semidefinite_program_with_one_solution_is_told_from_one_with_none(corner, feasible):
    # [[1, y], [y, 2y - 1]] has the determinant -(y - 1)^2.
    found = feasible_point(np.array([[1.0, 0], [0, corner - 1]]), np.array([[[0.0, 1], [1, 2]]]))
    assert found == pytest.approx([1], abs=1e-3) if feasible else found is None
