import math

import numpy as np
import pytest
import sympy

from numeric import check_calibration, check_minimiser, check_property
from numeric.definitions import exponential, hinge, logistic

LEAST = {
    "hinge": (hinge, 1, 1 / 2),
    "exponential": (exponential, 2, 1 / math.sqrt(2)),
    "logistic": (logistic, 2, math.sqrt(math.log(2) / 2)),
    "logistic, overflowing": (lambda u: np.log2(1 + np.exp(u)), 2, math.sqrt(math.log(2) / 2)),
    "scaled hinge": (lambda u: 3 * np.maximum(0, 1 + u / 2), 1, 1 / 6),
    "squared": (lambda u: (1 + u) ** 2, 2, 1 / 2),
    "slow tail": (lambda u: u + np.sqrt(1 + u * u), 2, 1 / math.sqrt(2)),
}


@pytest.mark.parametrize("name", LEAST)
def test_least_constants_agree_on_every_seed(name):
    for seed in range(6):
        check = check_calibration(*LEAST[name], seed=seed, samples=1 + 1000 * seed)
        assert check.agrees is True, check


@pytest.mark.parametrize("name", LEAST)
def test_c_five_percent_off_is_caught(name):
    loss, s, c = LEAST[name]
    assert check_calibration(loss, s, 0.95 * c, least=False).agrees is False
    too_large = check_calibration(loss, s, 1.05 * c)
    assert too_large.agrees is False
    assert "not the least" in too_large.detail


def test_printed_logistic_constant_is_valid_but_not_least():
    assert check_calibration(logistic, 2, 1 / sympy.sqrt(2), least=False).agrees is True
    assert check_calibration(logistic, 2, 1 / sympy.sqrt(2)).agrees is False


def test_wrong_exponent_is_caught():
    # For the hinge loss, c = 1/2 is the least constant for every s, so only the check of s can object.
    assert check_calibration(hinge, 2, 1 / 2, least=False).agrees is True
    assert "s = 2 is not the least" in check_calibration(hinge, 2, 1 / 2).detail
    assert check_calibration(exponential, 2.1, 0.7).agrees is False
    assert check_calibration(exponential, 1, 100, least=False).agrees is False


def test_exact_risks_catch_a_loss_that_meets_the_condition_but_not_the_bound():
    check = check_calibration(lambda u: np.exp(-u), 2, 1 / math.sqrt(2))
    assert check.agrees is False
    assert "excess risk" in check.detail


def log_odds(eta):
    return np.log(eta / (1 - eta))


@pytest.mark.parametrize(
    ("loss", "minimiser", "minimum"),
    [
        (hinge, lambda eta: np.sign(eta - 0.5), lambda eta: 2 * np.minimum(eta, 1 - eta)),
        (exponential, lambda eta: log_odds(eta) / 2, lambda eta: 2 * np.sqrt(eta * (1 - eta))),
        (logistic, log_odds, lambda eta: -eta * np.log2(eta) - (1 - eta) * np.log2(1 - eta)),
    ],
)
def test_minimiser_and_minimum(loss, minimiser, minimum):
    for seed in range(4):
        assert check_minimiser(loss, minimiser=minimiser, minimum=minimum, seed=seed).agrees is True
    assert check_minimiser(loss, minimiser=lambda eta: 0.95 * minimiser(eta)).agrees is False
    assert check_minimiser(loss, minimum=lambda eta: 0.999 * minimum(eta)).agrees is False
    assert check_minimiser(loss, minimiser=minimiser, minimum=np.nan).agrees is None


@pytest.mark.parametrize("name", ["convex", "nondecreasing", "dominates_01"])
@pytest.mark.parametrize("loss", [hinge, exponential, logistic])
def test_the_usual_surrogates_are_admissible(loss, name):
    assert all(check_property(loss, name, seed=seed, samples=1 + 500 * seed) for seed in range(8))
    assert check_property(loss, name, holds=False).agrees is None


@pytest.mark.parametrize(
    ("loss", "name"),
    [
        (lambda u: np.clip(1 + u, 0, 1), "convex"),
        (lambda u: (1 + u) ** 2, "nondecreasing"),
        (lambda u: np.logaddexp(0, u), "dominates_01"),
        (lambda u: u > 0, "dominates_01"),
        (lambda u: 1 + u, "dominates_01"),
    ],
)
def test_missing_property_is_seen(loss, name):
    assert check_property(loss, name).agrees is False
    assert check_property(loss, name, holds=False).agrees is True
