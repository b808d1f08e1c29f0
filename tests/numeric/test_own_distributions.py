"""A user's claim or formula for a risk, on the user's distribution."""

import re
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from derivations import InputError, crosscheck
from numeric import check_risk_on
from numeric.claims.distributed import check_claim_on
from numeric.means import Floor, estimate


def gaussian(rng, size):
    return rng.normal(size=size)


def unit(rng, size):
    return rng.random(size)


def lottery(rng, size):
    """Its mean is 1, and no run of this size sees anything but 0."""
    return 1e9 * (rng.random(size) < 1e-9)


def two_gaussians(rng, size):
    y = rng.choice([-1, 1], size)
    return y + rng.normal(size=size), y


def posterior(x):
    return 1 / (1 + np.exp(-2 * x))


COINS = {"X": stats.bernoulli(0.5), "Y": stats.bernoulli(0.5)}
CORRELATED = {"X,Y": stats.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]])}


@pytest.mark.parametrize(
    ("side", "value", "distribution", "given"),
    [
        ("E[X^2]", "1", "normal", ()),
        ("E[exp(X)]", "exp(1/2)", stats.norm(), ()),
        ("E[abs(X)]", "sqrt(2/pi)", stats.Normal(), ()),
        ("Var[X]", "1", "exponential", "X > 0"),
        ("E[-log(X)]", "1", "uniform", ()),
        ("E[cosh(X)]", "cosh(1)", "rademacher", "E[X^2] <= 2"),
        ("Var[X]", "3", stats.poisson(3), ()),
        ("E[X]", "3", stats.binom(10, 0.3), ()),
        ("E[(X - E[X])^2]", "1/12", stats.uniform(), ()),
        ("E[X^3]", "1/4", unit, "0 <= X <= 1"),
        ("E[X^2]", "1/3", unit, "abs(X) <= 1"),
        ("P[X > 1]", "1/4", stats.cauchy(), ()),
        ("P[X + Y >= 1]", "3/4", COINS, ()),
        ("P[X*Y > 0]", "2/3", CORRELATED, ()),
        ("E[ind(y = 1) + 1 - eta]", "1", "Gaussian mixture", ()),
    ],
)
def test_a_true_value_agrees_and_a_slip_either_way_disagrees(side, value, distribution, given):
    found = [
        crosscheck(f"{side} = {factor}*{value}", given, distribution=distribution).agrees
        for factor in (1, 0.85, 1.15)
    ]
    assert found == [True, False, False]


@pytest.mark.parametrize(
    ("claim", "distribution", "given", "why"),
    [
        ("E[X] = 1", lottery, "X >= 0", "unbounded"),
        ("E[X] <= 1/2", lottery, "X >= 0", "unbounded"),
        ("E[X^2] = 1", gaussian, (), "unbounded"),
        ("E[X] = 0", stats.cauchy(), (), "heavy-tailed"),
        ("E[X] <= 1000", stats.pareto(1), (), "heavy-tailed"),
        ("E[X] >= 1", stats.alpha(3.6), (), "heavy-tailed"),  # Its mean is infinite.
        ("E[X] <= 100", stats.zipf(2), (), "heavy-tailed"),
        ("E[exp(X^2)] <= 10^6", "normal", (), "heavy-tailed"),
        ("E[exp(8*X)] = exp(32)", "normal", (), "too few"),
        ("E[X] = 101", stats.pareto(1.01), (), "heavy-tailed"),
        ("P[X > 5] <= 1e-9", "normal", (), "too few"),
        ("E[X] < 1/2", "uniform", (), "too few"),
        ("P[X >= 2] <= E[X]/2", "normal", "X >= 0", "hypothesis does not hold"),
        ("E[X] = 0", "normal", "X <= 10", "hypothesis does not hold"),
        ("Var[X] = E[X^2]", "uniform", "E[X] = 0", "hypothesis does not hold"),
        ("E[X] = 0", stats.norm(0.001), "E[X] = 0 and E[exp(X^2)] < 10^6", "cannot tell whether"),
        ("E[X^2] <= 1/2", "normal", "E[X] = 0", "so may a hypothesis"),
        ("E[log(X)] <= 0", "normal", (), "undefined at the draw X = -"),
    ],
)
def test_what_samples_cannot_tell_is_not_checked(claim, distribution, given, why):
    result = crosscheck(claim, given, distribution=distribution)
    assert result.agrees is None and why in result.detail


def test_one_bound_is_enough_for_one_side():
    assert crosscheck("E[X^2] <= 1/2", distribution=gaussian).agrees is False
    assert crosscheck("Var[X] >= 1/2", distribution=gaussian).agrees is True


@pytest.mark.parametrize(
    ("claim", "agrees"),
    [
        ("(X + 1)^2 = X^2 + 2X + 1", True),
        ("X^400 >= 0 and log(1 + exp(X)) >= X", True),
        ("X <= 0 or log(X) <= X - 1", True),
        ("X^2 >= X", False),
        ("X <= E[X] + 3", False),
        ("tanh(100*X) < 1", None),
    ],
)
def test_almost_sure_claims_are_never_contradicted_by_rounding(claim, agrees):
    assert crosscheck(claim, distribution="normal", samples=5000).agrees is agrees


def test_a_disagreement_says_how_to_repeat_it():
    def run(**options):
        return crosscheck("E[exp(t*X)] <= exp(t^2/4)", distribution=stats.norm, constants={"t": 1}, **options)

    first = run(seed=7, samples=30_000)
    samples, seed = map(int, re.search(r"samples=(\d+), seed=(\d+)$", first.detail).groups())
    assert first.agrees is False and run(samples=samples, seed=seed) == first != run(samples=samples)


def test_sympy_latex_greek_names_and_tuples():
    x, t = sp.symbols("x t")
    assert crosscheck(x <= t, distribution={x: "uniform"}, constants={t: Fraction(1, 2)}).agrees is False
    assert crosscheck(r"\mathbb{E}[\xi] \le \lambda", distribution={"ξ": "uniform"}, constants={"λ": 1})
    assert check_claim_on("uniform", ("eq", ("E", ("rvar", "X")), ("num", Fraction(1, 2))))


@pytest.mark.parametrize("samples", [1, 2, 30])
def test_few_samples_neither_agree_nor_disagree(samples):
    for seed in range(10):
        assert crosscheck("E[X] = 1", distribution="exponential", samples=samples, seed=seed).agrees is None
    assert (
        check_risk_on(two_gaussians, 0.1587, "=", "risk", score=lambda x: x, samples=samples).agrees is None
    )


@pytest.mark.parametrize("chance", [0.002, 0.05, 0.5])
def test_intervals_miss_no_more_often_than_stated(chance):
    """At the first chance, an interval from the central limit theorem would miss two times in three."""
    rng, floors, misses = np.random.default_rng(0), (Floor.at(0), Floor.at(-1)), 0
    for _ in range(300):
        pilot, values = 1.0 * (rng.random((2, 200)) < chance)
        found = estimate((pilot, pilot), [(values, values)], floors, 200, risk=0.05)
        misses += not found.low <= chance <= found.high
        assert found.high - found.low < 0.5
    assert misses <= 15


def test_a_rare_large_value_is_covered_by_the_tail():
    """No draw of this size sees the atom that holds half of the mean."""
    skewed = stats.rv_discrete(values=([0, 1, 10**8], [0.5, 0.5 - 5e-9, 5e-9]))
    assert crosscheck("E[X] = 1", distribution=skewed).agrees is None


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        (lambda size: size, r"raised TypeError .* sampler\(rng, size\)"),
        (lambda rng, size: 1 / 0, "raised ZeroDivisionError"),
        (lambda rng, size: rng.random(), r"asked for 500 draws but returned the shape \(\)"),
        (lambda rng, size: rng.random(500), "asked for 1000 draws"),
        (lambda rng, size: rng.random((2, size)), "a row for each draw"),
        (lambda rng, size: rng.random((size, 2)), r"2 column\(s\) for X"),
        (lambda rng, size: None, "real numbers, not NoneType"),
        (lambda rng, size: 1j * rng.random(size), "real numbers, not complex"),
        (lambda rng, size: [[0], [0, 1]], "unequal lengths"),
        (lambda rng, size: np.where(rng.random(size) < 1e-4, np.nan, 0), "NaN"),
        (lambda rng, size: np.random.default_rng().random(size), "different draws for the same seed"),
        (lambda rng, size: np.random.default_rng(1).random(size), "not independent"),
        ("gauss", "the families are 'normal'"),
        ([1, 2], "not list"),
        ({"Y": "normal"}, "X has no value"),
        ({"X": "normal", "X,Y": "normal"}, "two distributions"),
    ],
)
def test_a_misbehaving_distribution_gets_one_clear_error(sampler, message):
    with pytest.raises(InputError, match=message):
        crosscheck("E[X] <= 1", distribution=sampler)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "variables X, t"),
        ({"constants": {"t": "soon"}}, "finite number"),
        ({"constants": {"s": 1}}, "s is no variable"),
        ({"constants": [1]}, "must map names"),
        ({"constants": {"t": 1}, "seed": -1}, "seed=-1"),
        ({"constants": {"t": 1}, "distribution": {"X": "normal", "t": "normal"}}, "t has both"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        crosscheck("E[X] <= t", **{"distribution": "normal", **options})


def excess(eta, h):
    return 2 * abs(eta - 0.5) * ((h >= 0) != (eta >= 0.5))


@pytest.mark.parametrize(
    ("distribution", "eta"), [("ties", None), (stats.uniform(), lambda x: x), (two_gaussians, posterior)]
)
def test_the_excess_risk_agrees_and_its_misprint_does_not(distribution, eta):
    def run(formula, relation="="):
        return check_risk_on(distribution, formula, relation, "excess_risk", eta=eta, samples=40_000, seed=3)

    def misprint(eta, h):
        return 2 * abs(eta - 0.5) * (h * (eta - 0.5) < 0)

    assert run(excess) and run(misprint, "<=")
    assert run(misprint).agrees is False and run(misprint).detail.endswith("samples=40000, seed=3")


def test_a_closed_form_for_one_distribution():
    def run(value, relation):
        return check_risk_on(two_gaussians, value, relation, "risk", score=lambda x: x).agrees

    assert [run(stats.norm.cdf(-1), "="), run(0.18, "="), run(0.18, ">="), run(0.14, ">=")] == [
        True,
        False,
    ] * 2


def test_a_formula_that_samples_cannot_judge():
    def run(formula, relation, eta=posterior):
        return check_risk_on(two_gaussians, formula, relation, "risk", eta=eta, score=lambda x: x)

    assert run(lambda eta, h: eta * np.exp(-h) + (1 - eta) * np.exp(h), ">=")
    assert "unbounded" in run(lambda eta, h: np.exp(h) / 100, ">=").detail
    assert "undefined" in run(lambda eta, h: np.log(h), "=").detail
    wrong_eta = run(lambda eta, h: np.minimum(eta, 1 - eta), "=", lambda x: posterior(x / 2))
    assert wrong_eta.agrees is None and "do not follow eta" in wrong_eta.detail


@pytest.mark.parametrize(
    ("distribution", "formula", "options", "message"),
    [
        (lambda rng, size: (rng.random(size), rng.integers(2, size=size)), 0.5, {}, "2 \\* y - 1"),
        (gaussian, 0.5, {}, "draws no labels"),
        (gaussian, 0.5, {"eta": lambda x: x}, r"must lie in \[0, 1\]"),
        (two_gaussians, lambda eta, h: 1.0 * (eta > 0.5), {}, "the formula needs eta="),
        (two_gaussians, 0.5, {"score": None}, "built-in scores need eta="),
        (two_gaussians, 0.5, {"score": lambda x: x[:, 1]}, "score raised IndexError"),
        (two_gaussians, 0.5, {"score": lambda x: x[:3]}, "a number for each row"),
        ("ties", 0.5, {"eta": posterior}, "its own eta"),
    ],
)
def test_bad_input_to_a_risk_check(distribution, formula, options, message):
    with pytest.raises(ValueError, match=message):
        check_risk_on(distribution, formula, "=", "risk", **{"score": lambda x: x, **options})
