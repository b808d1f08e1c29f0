"""Counterexamples with arrays, sets, functions, laws and calculus."""

import json
from pathlib import Path

import pytest

from derivations.errors import InputError
from derivations.kernel.certificates import from_certificate, to_certificate
from derivations.search.decide import counterexample
from derivations.search.definedness import find_defect, require_consistent
from derivations.search.randomness import require_same_under_other_guesses
from derivations.search.refute import find_counterexample, find_example
from derivations.search.repair import repair
from derivations.syntax import read_problem

LINES = (Path(__file__).parents[2] / "benchmarks/claims/counterexamples.jsonl").read_text().splitlines()
ROWS = {row["id"]: row for row in map(json.loads, LINES)}
VECTOR, CONVEX = r"x \in \mathbb{R}^d", r"$f : \mathbb{R}^d \to \mathbb{R}$ is convex and differentiable"


def refutation(name):
    row = ROWS[name]
    problem = read_problem(row["claim"], row["given"], row["integer"], row["random"])
    return counterexample(problem, thorough=False) or counterexample(problem, thorough=True)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("ogd-regret-half-constant", {"T": 1, "d": 1}),
        ("contraction-for-all-steps", {"n": 1}),
        ("l1-below-twice-l2", {"d": 5}),
        ("product-of-psd-is-psd", {"d": 2}),
        ("union-of-family-size", {"n": 2}),
        ("idempotent-contracts", {"d": 2}),
        ("frobenius-within-root-two", {"d": 3}),
        ("long-step-descends", {"d": 1}),
        ("ridge-minimiser-factor", {"n": 1, "d": 1}),
        ("variance-of-mean-square", {"n": 2}),
        ("martingale-third-moment", {"n": 2}),
    ],
)
def test_the_sizes_are_the_least_at_which_the_claim_fails(name, sizes):
    values = {variable.name: value for variable, value in refutation(name).model.values}
    assert {size: values[size].value for size in sizes} == sizes


@pytest.mark.parametrize(
    ("name", "operator"),
    [
        ("composition-of-convex", "convex"),
        ("projection-shrinks-norm", "projection"),
        ("gaussian-scaling-variance", "gaussian"),
        ("integral-as-function-slope", "derivative"),
        ("conjugate-of-square", "sup"),
        ("gaussian-mgf-no-half", "E"),
        ("gaussian-sum-variance", "independent_family"),
        ("uniform-variance-quarter", "Var"),
        ("exponential-integral-rate", "integral"),
        ("geometric-series-from-one", "series"),
    ],
)
def test_what_the_kernel_cannot_work_out_is_proved_and_kept_in_the_certificate(name, operator):
    model = refutation(name).model
    assert operator in {fact.term.op for fact in model.facts}
    assert from_certificate(to_certificate(refutation(name))).model == model


@pytest.mark.parametrize(
    "name", ["pairwise-events-multiply", "conditional-variance-smaller", "massart-without-two"]
)
def test_finite_distributions_and_sets_need_no_proof(name):
    assert refutation(name).model.facts == ()


def test_an_estimate_alone_refutes_nothing():
    assert find_counterexample(read_problem(r"\int_0^1 e^x \, dx \le 1"), thorough=False) is None


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle", [CONVEX, VECTOR, r"y \in \mathbb{R}^d"]),
        (r"\int_0^1 x^2 \, dx = \frac{1}{3}", []),
        (r"\mathbb{E}[X^4] = 3 s^4", [r"X \sim \mathcal{N}(0, s^2)"]),
        (r"\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]", ["$X$ and $Y$ are independent"]),
    ],
)
def test_a_true_claim_costs_the_prover_no_question(claim, given):
    asked = []
    assert find_counterexample(read_problem(claim, given), thorough=False, prove=asked.append) is None
    assert asked == []


def test_an_example_gives_a_convex_function_a_formula():
    model = find_example(read_problem(r"f(x) \ge 0", [CONVEX, VECTOR, r"\nabla f(x) \ne 0"]))
    assert [head.name for head, _ in model.functions] == ["f"]


@pytest.mark.parametrize(
    "given",
    [
        [VECTOR, r"\|x\|_2 < 0"],
        [VECTOR, r"A \in \mathbb{R}^{d \times d}", r"A \succeq 0", r"x^\top A x < 0"],
        ["$A$ is an event", r"\mathbb{P}(A) > 1"],
    ],
)
def test_contradictory_hypotheses_are_an_error(given):
    with pytest.raises(InputError, match="contradict"):
        require_consistent(read_problem("1 = 2", given))


@pytest.mark.parametrize("side", [r"\int_0^1 \frac{1}{x} \, dx", r"\sum_{k=1}^\infty \frac{1}{k}"])
def test_what_diverges_leaves_no_claim(side):
    assert "nowhere defined" in find_defect(read_problem(side + r" \ge 0")).message


def test_what_converges_slowly_leaves_a_claim():
    assert find_defect(read_problem(r"\sum_{k=1}^\infty \frac{1}{k^2} \ge 0")) is None


@pytest.mark.parametrize("name", ["minimum-of-convex", "projection-shrinks-norm"])
def test_a_repair_stands_aside_where_no_small_edit_helps(name):
    assert repair(refutation(name)) is None


def test_what_has_a_law_is_random_by_no_guess():
    problem = read_problem(r"\mathbb{E}[XY] = 0", [r"X \sim \mathcal{N}(0, 1)", r"Y \sim \mathcal{N}(0, 1)"])
    found = counterexample(problem, thorough=False)
    assert len(found.model.sources) == 1
    require_same_under_other_guesses(found)


def test_a_repair_leaves_the_range_of_a_series_as_it_is():
    assert repair(refutation("geometric-series-from-one")).description == "`<=` in place of `=`"


def test_a_value_that_underflows_is_no_evidence_against_a_series():
    asked, problem = [], read_problem(r"\sum_{k=1}^\infty k q^k = \frac{q}{(1 - q)^2}", ["0 <= q < 1"])
    assert find_counterexample(problem, thorough=True, prove=asked.append) is None
    assert asked == []
