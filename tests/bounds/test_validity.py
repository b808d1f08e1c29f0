"""Each step from the theorems to the reported number, and its coverage when everything is chosen late."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.svm import SVC

import numeric
from derivations import bounds
from derivations.api.bounds_models import read_model
from derivations.theory.applied.union import STEP, divisor, round_up


def test_the_shares_of_delta_add_up_to_at_most_one():
    divisors = [divisor(None), *map(divisor, range(-300, 301))]
    assert len(set(divisors)) == len(divisors)
    assert 0.99 < sum(Fraction(1, share) for share in divisors) < 1


def test_rounding_goes_up_by_at_most_one_step():
    powers = [STEP**k for k in range(-200, 200)]
    for number in [*powers, *np.nextafter(powers, np.inf), *np.geomspace(1e-90, 1e90, 500)]:
        assert number <= round_up(number).value <= STEP * number * (1 + 1e-9)


def test_an_intercept_adds_at_most_its_size_over_root_m():
    x = np.random.default_rng(0).uniform(-1, 1, 12)
    corners = [w * x + b for w in (-2, 2) for b in (-3, 3)]
    terms = bounds(x, x > 0, rho=2, norm_bound=2, intercept=3, radius=1).margin_terms
    assert terms["complexity"] < numeric.rademacher_finite(corners).value
    assert numeric.rademacher_finite(corners).value <= terms["complexity"] + terms["intercept"]


@pytest.mark.parametrize("inputs", [1, 2, 3])
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_a_larger_gamma_costs_at_most_one_step(kernel, inputs):
    """One kernel's ball lies in c times another's exactly when c² K' - K is positive semidefinite."""
    x = np.random.default_rng(0).uniform(-2, 2, (300, inputs))
    model = SVC(kernel=kernel, gamma=0.7, degree=3, coef0=1).fit(x, x[:, 0] > 0)
    gamma, power = read_model(model, x).width
    gram = rbf_kernel if kernel == "rbf" else polynomial_kernel
    before, after = gram(x, gamma=gamma), gram(x, gamma=gamma * STEP ** (1 / power))
    if kernel == "rbf":
        assert np.linalg.eigvalsh(STEP**2 * after - before)[0] > -1e-9
        assert np.linalg.eigvalsh(STEP * after - before)[0] < -1e-3
    else:
        assert np.linalg.eigvalsh(after - before)[0] > -1e-9
        assert STEP < (after.diagonal() / before.diagonal()).max() <= STEP**2


@pytest.mark.parametrize("fixed", [True, False, "radius", ("rho", "norm_bound", "intercept")])
def test_the_formula_shown_gives_the_number_reported(fixed):
    scores = np.linspace(-1, 1, 101)
    options = {"rho": 0.5, "norm_bound": 2, "intercept": 0.5, "radius": 3}
    result = bounds(scores, scores > 0.1, **options, dimension=4, fixed=fixed)
    u, v = round_up(4), round_up(1)
    values = {"rho": 0.5, "Lambda": 2, "B": 0.5, "r": 3, "D": 4, "m": 101, "delta": 0.05}
    values |= {"u": u.value, "v": v.value, "N": u.divisor * v.divisor}
    values |= {"L_hat": result.margin_loss, "E_hat": result.vc_terms["training_error"]}
    for part, reported in ("margin", result.margin_bound), ("vc", result.vc_bound):
        right = result.to_sympy(part).rhs
        assert float(right.subs({s: values[s.name] for s in right.free_symbols})) == pytest.approx(reported)


@pytest.mark.parametrize("fixed", [False, "radius"])
def test_coverage_when_rho_and_the_norm_are_chosen_late(fixed):
    """x is one of 400 orthonormal points and y = +1. The weights favour the k commonest, for several k."""
    rng, points, m, failures, without = np.random.default_rng(0), 400, 20000, 0, 0
    for _ in range(20):
        x = rng.integers(points, size=m)
        rank = (-np.bincount(x, minlength=points)).argsort().argsort()
        gaps = []
        for k in 150, 200, 300:
            w = np.where(rank < k, 10 ** rng.uniform(-3, 3), -1e-12)
            sizes = {"norm_bound": np.linalg.norm(w), "radius": 1}
            result = bounds(w[x], np.ones(m), **sizes, delta=0.1, fixed=fixed)
            assert result.margin_bound < 1
            gaps.append((1 - k / points - result.margin_bound, 1 - k / points - result.margin_loss))
        failures += max(gap for gap, _ in gaps) > 0
        without += max(gap for _, gap in gaps) > result.margin_terms["confidence"]
    assert failures <= 2
    assert without == 20


def test_coverage_for_fitted_machines():
    """Two Gaussian classes, on which a linear score's risk has a closed form."""
    rng, centre = np.random.default_rng(0), np.array([1.5, 0.5])
    for _ in range(10):
        y = rng.choice([-1, 1], 1000)
        x = rng.normal(size=(1000, 2)) + y[:, None] * centre + 0.5
        model = SVC(kernel="linear").fit(x, y)
        w, b = model.coef_[0], model.intercept_[0]
        means = [sign * (w @ (sign * centre + 0.5) + b) / np.linalg.norm(w) for sign in (-1, 1)]
        risk = sum(math.erfc(mean / math.sqrt(2)) / 4 for mean in means)
        result = bounds(model, x, y)
        assert risk < result.margin_bound < 1
        assert risk < result.vc_bound < 1


@pytest.mark.parametrize(("part", "theorem", "loss"), [("margin", "svm", "L_hat"), ("vc", "vc", "E_hat")])
def test_the_formulas_cover_and_need_their_complexity_terms(part, theorem, loss):
    result = bounds([1, 1], [0, 1], rho=1, norm_bound=1, radius=1, dimension=1, fixed=True)
    right = result.to_sympy(part).rhs
    right = right.subs({s: sympy.Symbol("loss") for s in right.free_symbols if s.name == loss})
    assert numeric.check_coverage(right, theorem)
    rest = sum(term for term in right.args if not {"r", "D"} & set(map(str, term.free_symbols)))
    assert numeric.check_coverage(rest, theorem).agrees is False
