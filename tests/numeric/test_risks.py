import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import sympy

from numeric import check_risk
from numeric.distributions import DISTRIBUTIONS
from numeric.margins import check_empirical_margin_loss
from numeric.risks import check_bayes_optimal, check_refutation
from numeric.settings import DEFAULT_SAMPLES


def risk(eta, h):
    return eta * (h < 0) + (1 - eta) * (h >= 0)


def excess(eta, h):
    return 2 * abs(eta - 0.5) * ((h >= 0) != (eta >= 0.5))


def strict(eta, h):
    return 2 * abs(eta - 0.5) * (h * (eta - 0.5) < 0)


def weak(eta, h):
    return 2 * abs(eta - 0.5) * (h * (eta - 0.5) <= 0)


TRUE = [
    (risk, "=", "risk", False),
    (lambda eta, h: np.minimum(eta, 1 - eta), "=", "bayes_risk", False),
    (lambda eta, h: np.minimum(eta, 1 - eta), "<=", "risk", False),
    (excess, "=", "excess_risk", False),
    (strict, "<=", "excess_risk", False),
    (weak, ">=", "excess_risk", False),
    (strict, "=", "excess_risk", True),
    (weak, "=", "excess_risk", True),
]
FALSE = {
    "factor 2 dropped": (lambda eta, h: excess(eta, h) / 2, "=", "excess_risk"),
    "strict tie rule": (strict, "=", "excess_risk"),
    "weak tie rule": (weak, "=", "excess_risk"),
    "strict form as upper bound": (strict, ">=", "excess_risk"),
    "weak form as lower bound": (weak, "<=", "excess_risk"),
    "ties to -1": (lambda eta, h: eta * (h <= 0) + (1 - eta) * (h > 0), "=", "risk"),
    "wrong Bayes risk": (lambda eta, h: eta * (1 - eta), "=", "bayes_risk"),
}


@pytest.mark.parametrize(("integrand", "relation", "quantity", "without_ties"), TRUE)
def test_true_formulas_agree_and_few_samples_never_disagree(integrand, relation, quantity, without_ties):
    def outcomes(samples, seeds):
        options = {"without_ties": without_ties, "samples": samples}
        return {check_risk(integrand, relation, quantity, seed=seed, **options).agrees for seed in seeds}

    assert outcomes(DEFAULT_SAMPLES, [0]) == {True}
    assert outcomes(400, range(12)) == {True}
    assert outcomes(1, range(4)) == outcomes(30, range(4)) == {None}


@pytest.mark.parametrize("slip", FALSE)
def test_slips_are_caught_at_the_defaults(slip):
    for seed in range(3):
        check = check_risk(*FALSE[slip], seed=seed)
        assert check.agrees is False
        assert "distribution" in check.detail


def test_leaving_out_ties_does_not_hide_a_dropped_factor():
    assert check_risk(*FALSE["factor 2 dropped"], without_ties=True).agrees is False


def test_sympy_integrand_is_matched_by_name():
    eta, h = sympy.symbols("eta h")
    assert check_risk(sympy.Piecewise((eta, h < 0), (1 - eta, True)), "=", "risk").agrees is True
    with pytest.raises(ValueError, match="symbols z"):
        check_risk(eta + sympy.Symbol("z"), "=", "risk")


def test_undefined_integrand_is_not_checked():
    check = check_risk(lambda eta, h: np.log(-1 - eta), "=", "risk")
    assert (check.agrees, check.samples) == (None, 0)


def test_the_seed_determines_the_outcome():
    first, again, other = (check_risk(weak, "=", "excess_risk", samples=2000, seed=n) for n in (1, 1, 2))
    assert first == again != other


def test_more_samples_take_no_more_memory():
    def peak(samples):
        tracemalloc.start()
        try:
            check_risk(excess, "=", "excess_risk", samples=samples)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(10 * DEFAULT_SAMPLES) < 1.05 * peak(DEFAULT_SAMPLES)


@pytest.mark.parametrize("family", DISTRIBUTIONS)
def test_eta_is_the_probability_of_a_positive_label(family):
    rng = np.random.default_rng(0)
    _, eta, y = DISTRIBUTIONS[family](rng)(rng, 40_000)
    for low in np.arange(0, 1, 0.2):
        band = (eta >= low) & (eta <= low + 0.2)
        assert abs(((y > 0) - eta)[band].sum()) <= 2.5 * np.sqrt(band.sum())


def test_bayes_optimality():
    assert all(check_bayes_optimal(lambda eta: eta - 0.5, samples=500, seed=seed) for seed in range(10))
    assert check_bayes_optimal(lambda eta: np.where(eta > 0.5, 1, -1)).agrees is True
    assert check_bayes_optimal(lambda eta: 0.5 - eta).agrees is False
    assert check_bayes_optimal(lambda eta: eta - 0.501).agrees is False


@pytest.mark.parametrize(("integrand", "eta"), [(strict, Fraction(1, 4)), (weak, Fraction(3, 4))])
def test_refutation_shows_or_is_not_checked(integrand, eta):
    def outcomes(samples):
        claim = ([(1, eta, 0)], integrand, "=", "excess_risk")
        return {check_refutation(*claim, samples=samples, seed=seed).agrees for seed in range(20)}

    assert outcomes(DEFAULT_SAMPLES) == {True}
    assert all(False not in outcomes(samples) for samples in (1, 2, 10, 100))


def test_refutation_without_a_gap_disagrees():
    assert check_refutation([(1, 0.75, 0)], strict, "=", "excess_risk").agrees is False
    assert check_refutation([(1, 0.25, 0)], strict, "<=", "excess_risk").agrees is False
    assert check_refutation([(0.3, 0.1, 0), (0.7, 0.8, -1)], excess, "=", "excess_risk").agrees is False


def test_gap_below_the_noise_is_not_checked():
    assert check_refutation([(1, 0.4999, 0)], strict, "=", "excess_risk").agrees is None


@pytest.mark.parametrize("atoms", [[], [(0.5, 0.5, 0)], [(1, 2, 0)], [(1, 0.5)], [(1, 0.5, np.nan)]])
def test_bad_atoms_are_refused(atoms):
    with pytest.raises(ValueError, match="must"):
        check_refutation(atoms, strict, "=", "risk")


def test_empirical_margin_loss():
    for samples in (1, 7, DEFAULT_SAMPLES):
        assert check_empirical_margin_loss(lambda x, rho: x <= rho, ">=", samples=samples).agrees is True
    assert check_empirical_margin_loss(lambda x, rho: x <= 0, "<=").agrees is True
    assert check_empirical_margin_loss(lambda x, rho: x <= rho / 2, ">=").agrees is False
    assert check_empirical_margin_loss(lambda x, rho: x <= rho, "=").agrees is False
    assert check_empirical_margin_loss(np.nan, "=").agrees is None
