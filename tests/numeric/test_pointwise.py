import math

import numpy as np
import pytest
import sympy

from numeric import check_lipschitz, check_pointwise, definitions
from numeric.pointwise import check_pieces

RAMP = {"x": "real", "rho": "positive"}
LABELLED = {"h": "real", "y": "label"}
RHO = {"rho": "positive"}


def ramp(x, rho):
    return np.minimum(1, np.maximum(0, 1 - x / rho))


def test_true_pointwise_claims_agree_on_every_seed():
    def split(h, y):
        return 1.0 * (y * h < 0) + ((h == 0) & (y == -1))

    for seed in range(20):
        options = {"seed": seed, "samples": 1 + 100 * seed}
        assert check_pointwise(lambda x, rho: x <= 0, "<=", definitions.margin_loss, over=RAMP, **options)
        assert check_pointwise(ramp, "<=", lambda x, rho: x < rho, over=RAMP, **options)
        assert check_pointwise(definitions.error, "=", split, over=LABELLED, **options)


def test_failures_only_at_ties_are_found():
    at_zero = check_pointwise(definitions.error, "=", lambda h, y: y * h < 0, over=LABELLED)
    assert at_zero.agrees is False
    assert "h = 0, y = -1" in at_zero.detail
    over = {"x": (10.1, 10.9), "rho": (10.2, 10.8)}
    assert check_pointwise(lambda x, rho: x < rho, "=", lambda x, rho: x <= rho, over=over).agrees is False


def test_condition_restricts_the_points():
    claim = (definitions.error, "=", lambda h, y: y * h < 0)
    assert check_pointwise(*claim, over=LABELLED, where=lambda h, y: h != 0).agrees is True
    assert check_pointwise(*claim, over=LABELLED, where=lambda h, y: h > h).agrees is None


def test_pieces():
    x, rho = sympy.symbols("x rho")
    pieces = [(1, x <= 0), (1 - x / rho, x <= rho), (0, True)]
    assert check_pieces(sympy.Min(1, sympy.Max(0, 1 - x / rho)), pieces, over=RAMP).agrees is True
    assert (
        check_pieces(ramp, [(1, x <= 0), (1 - x / rho, x <= 0.95 * rho), (0, True)], over=RAMP).agrees
        is False
    )
    gap = check_pieces(ramp, [(1, x <= 0), (1 - x / rho, x < rho), (0, x > rho)], over=RAMP)
    assert gap.agrees is False
    assert "no piece applies" in gap.detail
    assert check_pieces(np.nan, pieces, over=RAMP).agrees is None


def test_least_lipschitz_constant_agrees_on_every_seed():
    for seed in range(25):
        assert check_lipschitz(ramp, lambda rho: 1 / rho, parameters=RHO, seed=seed, samples=1 + 50 * seed)
        assert check_lipschitz(definitions.zero_one_loss, math.inf, seed=seed, samples=1 + 50 * seed)


@pytest.mark.parametrize(
    ("function", "constant", "on"),
    [
        (lambda x: ramp(2 * x, 0.3), 2 / 0.3, "real"),
        (lambda u: np.log2(1 + np.exp(u)), 1 / math.log(2), "real"),
        (lambda u: u + np.sqrt(1 + u * u), 2, "real"),
        (lambda u: np.exp(-u * u), math.sqrt(2 / math.e), "real"),
        (np.exp, math.e**2, (-2, 2)),
    ],
)
def test_lipschitz_constant_five_percent_off_is_caught(function, constant, on):
    assert check_lipschitz(function, constant, on=on).agrees is True
    assert "too small" in check_lipschitz(function, 0.95 * constant, on=on).detail
    assert check_lipschitz(function, 0.95 * constant, on=on, least=False).agrees is False
    assert check_lipschitz(function, 1.05 * constant, on=on).agrees is False
    assert check_lipschitz(function, 1.05 * constant, on=on, least=False).agrees is True


def test_symbolic_lipschitz_constant():
    x, rho = sympy.symbols("x rho")
    loss = sympy.Min(1, sympy.Max(0, 1 - x / rho))
    outcomes = [check_lipschitz(loss, k / rho, parameters=RHO).agrees for k in (0.95, 1, 1.05)]
    assert outcomes == [False, True, False]


def test_no_constant_works():
    assert check_lipschitz(np.square, sympy.oo).agrees is True
    assert check_lipschitz(lambda x: x > 0.3, math.inf).agrees is True
    assert check_lipschitz(definitions.zero_one_loss, 1e6, least=False).agrees is False
    assert check_lipschitz(definitions.hinge, math.inf).agrees is False
    assert check_lipschitz(lambda x: x * np.log(1 + x * x), math.inf).agrees is True
    assert check_lipschitz(lambda x: x * np.log(np.log(3 + x * x)), math.inf).agrees is None


def test_constant_and_undefined_functions():
    assert check_lipschitz(3.0, 0).agrees is True
    assert check_lipschitz(np.nan, 1).agrees is None
