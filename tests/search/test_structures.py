"""Sums, suprema, signs, norms and unknown functions. `benchmarks/structures.py` runs every claim."""

import json
from pathlib import Path

import pytest

from derivations import prove
from derivations.kernel import Refutation, Theorem, obligations
from derivations.report.explain import explain_theorem
from derivations.search.decide import decide
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.syntax import read_problem
from derivations.theory.claim_checks import confirm, sample

FILE = Path(__file__).parents[2] / "benchmarks/claims/structures.jsonl"
CASES = {case["id"]: case for case in map(json.loads, FILE.read_text().splitlines())}


def problem(name):
    case = CASES[name]
    names = {key: case.get(key, ()) for key in ("functions", "vectors")}
    return read_problem(case["claim"], case["given"], case["integer"], case["random"], **names)


@pytest.mark.parametrize(
    "name",
    [
        *("sum-triangle", "sum-mean-square", "sum-squares-closed", "sum-inverse-squares"),
        *("sum-weighted-below-bound", "sum-logsumexp", "sum-cubes", "sum-double-exchange"),
        *("sum-jensen", "product-logs", "sup-subadditive", "sup-minimax"),
        *("sup-erm", "sup-of-mean", "inf-tuning", "norm-parallelogram"),
        *("norm-cauchy-schwarz", "norm-centroid", "function-composed", "function-markov"),
        *(
            "function-midpoint-three",
            "function-lipschitz-means",
            "signs-mean-zero",
            "signs-rademacher-bounded",
        ),
    ],
)
def test_one_claim_for_each_strategy(name):
    stated = problem(name)
    conditions, main = obligations(stated)
    theorem = Theorem(stated, Prover().solve(main), (None,) * len(conditions))
    assert explain_theorem(theorem)
    assert sample(stated, samples=300).agrees is not False


@pytest.mark.parametrize("name", [n for n, case in CASES.items() if not case["truth"] and "slip" not in n])
def test_a_false_claim_has_a_small_counterexample(name):
    found = decide(problem(name))
    assert isinstance(found, Refutation) and confirm(found).agrees


@pytest.mark.parametrize("name", ["sum-weighted-signed", "sup-scaled-negative", "sup-conjugate-slip"])
def test_no_strategy_proves_a_false_claim(name):
    with pytest.raises(Stuck):
        Prover(400).solve(obligations(problem(name))[1])


def test_an_explanation_names_a_well_known_lemma_and_does_not_prove_it_again():
    text = str(prove("abs(inner(x, y)) <= norm(x)*norm(y)"))
    assert "By the Cauchy-Schwarz inequality" in text and "In general" not in text


def test_a_report_puts_properties_and_finite_suprema_into_words():
    text = " ".join(
        str(
            prove("f(sup(h, h in H, g(h))) >= f(g(k))", ["nondecreasing(f)", "k in H"], functions="g")
        ).split()
    )
    assert "f is non-decreasing" in text and "sup(h, h in H, g(h)) is finite" in text


def test_a_set_inside_an_expectation_is_not_random():
    assert not problem("sup-of-mean").claim.is_random
