"""Claims about every loss of a kind: the true ones agree, and each weakening is caught."""

import numpy as np
import pytest
import sympy

from numeric import definitions
from numeric.excess_risks import check_calibration_theorem, check_conditional_risk, check_psi_bound
from numeric.surrogate_risks import check_margin_risk, check_surrogate_bound, check_surrogate_risk

pytestmark = pytest.mark.parametrize("seed", range(2))


def test_surrogate_risk(seed):
    phi, (eta, h) = sympy.Function("Phi"), sympy.symbols("eta h")
    assert check_surrogate_risk(eta * phi(-h) + (1 - eta) * phi(h), seed=seed)
    assert check_surrogate_risk(eta * phi(h) + (1 - eta) * phi(-h), seed=seed).agrees is False
    assert check_surrogate_risk(lambda f, eta, h: eta * f(-h) + (1 - eta) * f(h), seed=seed)
    assert check_surrogate_risk(lambda f, eta, h: f((1 - 2 * eta) * h), seed=seed).agrees is False
    assert check_surrogate_risk(eta * phi(-h) + (1 - eta) * phi(h), samples=5, seed=seed).agrees is None


def test_bounds_on_the_risk(seed):
    assert check_surrogate_bound(lambda risk: risk, seed=seed)
    assert check_surrogate_bound(lambda risk: 0.99 * risk, seed=seed).agrees is False
    assert check_surrogate_bound(lambda risk: risk, losses="convex", seed=seed).agrees is False
    assert check_margin_risk(definitions.margin_loss, seed=seed)
    assert check_margin_risk(lambda margin, rho: margin < 0, seed=seed).agrees is False


@pytest.mark.parametrize(
    ("losses", "claim", "holds"),
    [
        ("convex", {"shape": "convex"}, True),
        ("nondecreasing", {"shape": "convex"}, False),
        ("convex", {"minimiser": 0, "eta": 0.5}, True),
        ("convex", {"minimiser": 0, "eta": 0.51}, False),
        ("convex", {"minimiser": 0.01, "eta": 0.5}, False),
        ("nondecreasing", {"minimiser": 0, "eta": 0.5}, False),
        ("nondecreasing", {"shape": "nondecreasing", "eta": 0}, True),
        ("nondecreasing", {"shape": "nonincreasing", "eta": 1}, True),
        ("nondecreasing", {"shape": "nondecreasing", "eta": 1}, False),
        ("convex", {"shape": "nondecreasing", "eta": 0}, False),
    ],
)
def test_conditional_risk(losses, claim, holds, seed):
    assert check_conditional_risk(losses, **claim, seed=seed).agrees is holds


def test_calibration_theorem(seed):
    def bound(excess, s, c):
        return 2 * c * excess ** (1 / s)

    assert check_calibration_theorem(bound, seed=seed)
    assert check_calibration_theorem(lambda *args: 0.99 * bound(*args), seed=seed).agrees is False
    assert check_calibration_theorem(bound, losses="convex", seed=seed).agrees is False
    assert check_calibration_theorem(bound, losses="nondecreasing", seed=seed).agrees is False


@pytest.mark.parametrize(
    ("loss", "psi"),
    [
        (definitions.hinge, lambda t: t),
        (definitions.exponential, lambda t: 1 - np.sqrt(1 - t**2)),
        (definitions.logistic, lambda t: ((1 + t) * np.log2(1 + t) + (1 - t) * np.log2(1 - t)) / 2),
        (lambda u: (1 + u) ** 2, lambda t: t**2),
    ],
)
def test_psi_bound(loss, psi, seed):
    assert check_psi_bound(loss, psi, seed=seed)
    assert check_psi_bound(loss, lambda t: 1.01 * psi(t), seed=seed).agrees is False
