"""The generalisation bounds cover, in settings where they say something, and their weakenings do not."""

from functools import partial

import numpy as np
import pytest

from numeric import check_coverage, rademacher_finite
from numeric.coverage import _mean_distances, _most_failures


def deviation(m, delta):
    return np.sqrt(np.log(1 / delta) / (2 * m))


def margin(loss, rademacher, rho, m, delta, complexity=1, confidence=1):
    return loss + complexity * 2 / rho * rademacher + confidence * deviation(m, delta)


def margin_empirical(loss, rademacher, rho, m, delta, complexity=1, confidence=1):
    return margin(loss, rademacher, rho, m, delta / 2, complexity, 3 * confidence)


def vc(loss, D, m, delta, complexity=1):
    return loss + complexity * np.sqrt(2 * (D + 1) * np.log(np.e * m / (D + 1)) / m) + deviation(m, delta)


def svm(loss, r, norm, rho, m, delta, complexity=1):
    return margin(loss, r * norm / np.sqrt(m), rho, m, delta, complexity)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("bound", [margin, margin_empirical, vc, svm])
def test_a_bound_needs_its_complexity_term(bound, seed):
    assert check_coverage(bound, bound.__name__, seed=seed)
    assert check_coverage(partial(bound, complexity=0), bound.__name__, seed=seed).agrees is False


@pytest.mark.parametrize("bound", [margin, margin_empirical])
@pytest.mark.parametrize("weakening", [{"complexity": 0.5}, {"confidence": 0}])
def test_a_margin_bound_needs_two_over_rho_and_its_last_term(bound, weakening):
    assert check_coverage(partial(bound, **weakening), bound.__name__).agrees is False


def test_a_vacuous_bound_or_too_few_samples_check_nothing():
    assert check_coverage(1.0, "vc").agrees is None
    assert check_coverage(np.nan, "svm").agrees is None
    assert check_coverage(margin, "margin", samples=100).agrees is None


def test_the_closed_form_of_the_average_agrees_with_enumeration():
    enumerated = [m * rademacher_finite([np.ones(m), -np.ones(m)]).value for m in range(1, 10)]
    assert _mean_distances(9) == pytest.approx([0, *enumerated])


def test_the_threshold_is_the_binomial_quantile():
    assert _most_failures(3, 0.002) == 2  # Three failures have probability 0.001, two or more 0.028.
    assert _most_failures(3, 0.0005) == 3
