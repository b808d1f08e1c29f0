"""Rademacher averages against closed forms and brute force, and the checks that stand on them."""

import math
from itertools import product

import numpy as np
import pytest

from numeric import check_contraction, rademacher_finite, rademacher_kernel, rademacher_linear
from numeric.complexity import check_label_absorption, check_linear_class, check_slack


def two_constants(m):
    """The average of {+1, -1}: E|sum of m signs| / m."""
    return sum(math.comb(m, k) * abs(m - 2 * k) for k in range(m + 1)) / 2**m / m


@pytest.mark.parametrize("m", [1, 2, 7, 13, 20])
def test_exact_up_to_twenty_points(m):
    average = rademacher_finite([np.ones(m), -np.ones(m)])
    assert average.exact
    assert average.low == average.high == pytest.approx(two_constants(m), rel=1e-12)


def test_a_random_class_against_brute_force():
    values = np.random.default_rng(0).normal(3, 1, (5, 6))
    expected = np.mean([max(values @ signs) for signs in product((-1, 1), repeat=6)]) / 6
    assert float(rademacher_finite(values)) == pytest.approx(expected)
    assert rademacher_finite(values[:1]).value == 0


@pytest.mark.parametrize("m", [21, 200])
def test_the_interval_holds_the_average_beyond(m):
    for average in rademacher_finite([np.ones(m), -np.ones(m)]), rademacher_linear(np.ones((m, 1))):
        assert not average.exact
        assert average.low < two_constants(m) < average.high < 1.2 * average.low


def test_the_interval_has_its_stated_coverage():
    values, truth = [np.ones(30), -np.ones(30)], two_constants(30)
    averages = [rademacher_finite(values, delta=0.2, samples=10, seed=seed) for seed in range(200)]
    assert sum(not a.low <= truth <= a.high for a in averages) <= 40


def test_linear_and_kernel_classes():
    assert rademacher_linear(3 * np.eye(9), 2).value == pytest.approx(3 * 2 / math.sqrt(9))
    x = np.random.default_rng(1).normal(size=(8, 2))
    angles = np.linspace(0, 2 * np.pi, 2000)
    circle = rademacher_finite(2 * np.c_[np.cos(angles), np.sin(angles)] @ x.T).value
    assert rademacher_linear(x, 2).value == pytest.approx(circle, rel=1e-5)
    assert rademacher_kernel(x @ x.T, 2).value == pytest.approx(circle, rel=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rademacher_finite([]), "non-empty"),
        (lambda: rademacher_finite([[1, 2], [3]]), "one length"),
        (lambda: rademacher_finite([[np.nan]]), "NaN"),
        (lambda: rademacher_finite([[1]], delta=1), "delta=1"),
        (lambda: rademacher_linear([[1]], -1), "norm_bound=-1"),
        (lambda: rademacher_kernel([[1, 2], [2, 1]]), "indefinite"),
        (lambda: rademacher_kernel([[1, 2], [0, 1]]), "symmetric"),
        (lambda: check_label_absorption(lambda a: a, labels=()), "labels"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("seed", range(3))
def test_contraction(seed):
    assert check_contraction(lambda L, average: L * average, seed=seed)
    assert check_contraction(lambda L, average: L / 2 * average, seed=seed).agrees is False
    assert check_contraction(lambda L, average: 0.99 * L * average, seed=seed).agrees is False
    assert check_contraction(lambda L, average: L * average, absolute=True, seed=seed).agrees is False


def test_an_undefined_formula_is_not_checked():
    assert check_contraction(math.nan).agrees is None


def test_label_absorption():
    assert check_label_absorption(lambda average: average)
    assert check_label_absorption(lambda average: average, labels=(0, 1)).agrees is False
    assert check_label_absorption(lambda average: 2 * average).agrees is False


def test_linear_class():
    assert check_linear_class(lambda r, norm, m: r * norm / np.sqrt(m))
    assert check_linear_class(lambda r, norm, m: 0.99 * r * norm / np.sqrt(m)).agrees is False
    assert check_linear_class(lambda r, norm, m: r * norm / m).agrees is False


def test_slack_must_be_additive():
    def relative(supremum, epsilon):
        return (1 - epsilon) * supremum

    assert check_slack(lambda supremum, epsilon: supremum - epsilon)
    assert check_slack(relative).agrees is False
    assert check_slack(relative, counterexample=([-1], 0.5))
    assert check_slack(relative, counterexample=([-1, 1], 0.5)).agrees is False
