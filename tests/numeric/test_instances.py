"""The witness on the whole language: it agrees with what is true, and it can fail."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from derivations import crosscheck
from derivations.api.claims import Claim
from derivations.theory.claim_checks import sample
from numeric.instances.counterexample import Counterexample, check_refutation

WIDE = Path(__file__).parents[2] / "benchmarks" / "claims" / "wide.jsonl"
CASES = [json.loads(line) for line in WIDE.read_text("utf-8").splitlines()]
VECTORS = r"x, y \in \mathbb{R}^d"
NORMAL = r"X \sim \mathcal{N}(0, 1)"


def check(claim, *given, integer=(), **options):
    return sample(Claim(claim, given, tuple(integer)).read(), **options)


def of_case(case, **options):
    return sample(
        Claim(case["claim"], *(tuple(case[key]) for key in ("given", "integer", "random"))).read(), **options
    )


def cases(truth):
    return [pytest.param(case, id=case["id"]) for case in CASES if case["truth"] is truth]


@pytest.mark.parametrize("case", cases(True))
def test_it_agrees_with_a_true_claim(case):
    assert of_case(case, samples=1).agrees


#: These fail only where a hypothesis about all points holds that is spot-checked, not built in.
SPOT_CHECKED = {"mcdiarmid-without-n", "sub-gaussian-absolute-maximum"}


@pytest.mark.parametrize("case", cases(False))
def test_it_does_not_pass_a_false_claim(case):
    found = of_case(case, samples=100_000)
    if case["id"] in SPOT_CHECKED:
        assert found.agrees is None and "seems to fail" in found.detail
    else:
        assert found.agrees is False and found.detail.startswith("the claim is false")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\sin(x)^2 + \cos(x)^2 + 10^{20} - 10^{20} = 1", ()),
        (r"\sum_{k=0}^{74} (-1)^k \binom{74}{k} = 0", ()),
        (r"\lceil e^{-1000 x^2} \rceil = 1", ()),
        (r"\lim_{n \to \infty} \frac{n}{n + 10^{12}} = 1", ()),
        (r"\lim_{n \to \infty} \frac{1}{\log n} = 0", ()),
        (r"\frac{d}{dx} \sin(1000000 x) = 1000000 \cos(1000000 x)", ()),
        (r"\int_{-\infty}^\infty e^{-10^8 (x - 3)^2} dx = \sqrt{\pi}/10^4", ()),
        (r"\mathbb{E}[e^{15 X}] = e^{225/2}", (NORMAL,)),
        (r"\mathbb{E}[X^{-0.99}] = 100", (r"X \sim \operatorname{Uniform}(0, 1)",)),
        (r"1000 x = 0", (VECTORS, r"\|x\|^8 \le 0")),
        (r"x = 0", (r"$|\sin x| + x^2 \le \epsilon$ for all $\epsilon > 0$",)),
    ],
)
def test_rounding_and_approximation_never_make_it_disagree(claim, given):
    assert check(claim, *given, samples=1).agrees is not False


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x = y", (VECTORS, r"\|x - y\|^2 \le 0")),
        (r"\|Qx\| = \|x\|", (VECTORS, r"Q \in \mathbb{R}^{n \times d}", r"Q^\top Q = I")),
        (
            r"\|A\|_{\mathrm{op}} \le c",
            (r"A \in \mathbb{R}^{d \times d}", r"$\|Ax\| \le c \|x\|$ for all $x \in \mathbb{R}^d$"),
        ),
        (r"\sup_{\|w\|_1 \le 1} \langle w, x \rangle = \|x\|_\infty", (VECTORS,)),
        (
            r"\lim_{n \to \infty} a_n = b/(1 - q)",
            ("0 < q < 1", r"$a_{k+1} = q a_k + b$ for all integers $k \ge 0$"),
        ),
        (r"\lim_{n \to \infty} a_n = 0", (r"$0 \le a_n \le C/n$ for all integers $n \ge 1$",)),
        (r"\mathbb{E}[\log X] = -1", (r"X \sim \operatorname{Uniform}(0, 1)",)),
    ],
)
def test_it_finds_instances_that_chance_would_not(claim, given):
    assert check(claim, *given, samples=1).agrees


def test_hypotheses_that_nothing_meets_leave_the_claim_unchecked():
    found = check(r"\|x\| \ge 0", VECTORS, r"\|x\| + \|y\| < \|x + y\|", samples=1)
    assert (found.agrees, found.samples) == (None, 0)


def test_a_seed_gives_one_result():
    results = [check(r"\|x\|_1 \le \|x\|_2", VECTORS, seed=seed) for seed in (3, 3, 4)]
    assert results[0] == results[1] != results[2]


@pytest.mark.parametrize(("point", "agrees"), [(-1, True), (1, False), (-5, False)])
def test_a_counterexample_must_meet_the_hypotheses_and_break_the_claim(point, agrees):
    x = ("var", "x")
    claim, given = ("le", ("sin", x), x), [("gt", x, ("num", Fraction(-2)))]
    assert check_refutation(claim, given, Counterexample([(x, ("num", Fraction(point)))])).agrees is agrees


def test_a_counterexample_on_atoms_gives_a_family_as_a_function_of_the_outcome():
    i, omega, one = ("var", "i"), ("rvar", "omega_"), ("num", Fraction(1))
    family = (("call", "X", i, ("var", "w")), ("mul", i, ("var", "w")))
    atoms = [(Fraction(1, 2), [(omega, ("num", Fraction(k)))]) for k in (3, 5)]
    for mean, agrees in ((4, False), (3, True)):
        claim = ("eq", ("E", ("call", "X", one, omega)), ("num", Fraction(mean)))
        assert bool(check_refutation(claim, (), Counterexample([family], atoms))) is agrees


@pytest.mark.parametrize(
    ("claim", "agrees"),
    [("E[cos(X)] = exp(-1/2)", True), ("E[cos(X)] = 1/2", False), ("E[floor(X)] = -1/2", True)],
)
def test_the_table_of_functions_serves_a_check_on_one_distribution(claim, agrees):
    assert crosscheck(claim, distribution="normal").agrees is agrees
