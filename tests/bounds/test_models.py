"""`bounds` on fitted scikit-learn models, against their kernels and weights written out."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel, sigmoid_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC
from sklearn.tree import DecisionTreeClassifier

from derivations import InputError, bounds

RNG = np.random.default_rng(0)
SIGNS = RNG.choice([-1, 1], 200)
X = RNG.normal(size=(200, 3)) + SIGNS[:, None] + 1
Y = np.where(SIGNS > 0, "yes", "no")


@pytest.mark.parametrize("form", [np.asarray, csr_matrix, np.ndarray.tolist])
@pytest.mark.parametrize("model", [LinearSVC(), SVC(kernel="linear"), LogisticRegression()])
def test_a_linear_model_is_its_scores_and_sizes(model, form):
    result = bounds(model.fit(form(X), Y), form(X), Y)
    w, b = csr_matrix(model.coef_).toarray()[0], model.intercept_[0]
    sizes = {"norm_bound": np.linalg.norm(w), "intercept": b, "radius": np.linalg.norm(X, axis=1).max()}
    by_hand = bounds(X @ w + b, SIGNS, **sizes, dimension=3)
    assert result.margin_terms == pytest.approx(by_hand.margin_terms)
    assert result.vc_terms == pytest.approx(by_hand.vc_terms)
    assert result.vc_terms["training_error"] == pytest.approx(1 - model.score(form(X), Y))
    assert result.margin_terms["intercept"] > 0
    assert result.to_json()["from_data"] == ["rho", "norm_bound", "intercept", "radius"]


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
@pytest.mark.parametrize("machine", [SVC, NuSVC])
@pytest.mark.parametrize(
    ("kernel", "options", "dimension"),
    [
        ("rbf", {"gamma": 0.3}, None),
        ("poly", {"gamma": 0.3, "degree": 2, "coef0": 1}, 10),
        ("poly", {"gamma": 0.3, "degree": 2, "coef0": 0}, 6),
    ],
)
def test_a_kernel_machine_against_its_gram_matrix(machine, kernel, options, dimension, form):
    model = machine(kernel=kernel, **options).fit(form(X), Y)
    gram, alpha = pairwise_kernels(X, metric=kernel, **options), np.zeros(len(X))
    alpha[model.support_] = csr_matrix(model.dual_coef_).toarray()[0]
    read = bounds(model, form(X), Y).to_json()
    assert read["norm_bound"] == pytest.approx(np.sqrt(alpha @ gram @ alpha))
    assert read["radius"] == pytest.approx(np.sqrt(gram.diagonal().max()))
    assert read["intercept"] == abs(model.intercept_[0])
    assert read["dimension"] == dimension


def test_a_kernel_of_ones_own():
    built_in = bounds(SVC(gamma=1 / 3).fit(X, Y), X, Y).to_json()
    for kernel, points in ("precomputed", rbf_kernel(X)), (rbf_kernel, X):
        model = SVC(kernel=kernel).fit(points, Y)
        result = bounds(model, points, Y)
        assert result.to_json()["norm_bound"] == pytest.approx(built_in["norm_bound"], rel=1e-3)
        assert "positive semidefinite" in " ".join(str(result).split())
        for other in slice(50), slice(None, None, -1):
            with pytest.raises(InputError, match="the sample that the model was fitted to"):
                bounds(model, points[other], Y[other])


def test_an_rbf_kernel_has_a_known_radius_and_no_vc_bound():
    result = bounds(SVC().fit(X, Y), X, Y)
    assert result.margin_terms["confidence"] == pytest.approx(np.sqrt(np.log(20) / 400))
    assert "No VC bound" in str(result)
    with pytest.raises(InputError, match="RBF kernel has infinite dimension"):
        _ = result.vc_bound


def test_gamma_is_paid_for_unless_it_was_fixed():
    model = SVC(gamma=0.3).fit(X, Y)
    late, early = bounds(model, X, Y, rho=1), bounds(model, X, Y, rho=1, fixed="gamma")
    assert "gamma" in set(late.to_json()["from_data"]) - set(early.to_json()["from_data"])
    assert late.margin_bound - early.margin_bound > 0.1 * late.margin_terms["complexity"]
    scaled = SVC(gamma="scale").fit(X, Y)
    assert "gamma" in bounds(scaled, X, Y, fixed=True).to_json()["from_data"]
    with pytest.raises(InputError, match="'scale' depends on the data"):
        bounds(scaled, X, Y, fixed="gamma")


def test_bounds_fixed_beforehand_must_hold_for_the_model():
    model = LinearSVC(fit_intercept=False).fit(X, Y)
    assert bounds(model, X, Y, rho=1, norm_bound=5, radius=20, fixed=True).margin_terms["union_bound"] == 0
    assert bounds(model, X, Y, rho=1, fixed=True).margin_terms["union_bound"] > 0
    for name in "norm_bound", "radius":
        with pytest.raises(InputError, match=f"{name}=0.01 is too small"):
            bounds(model, X, Y, **{name: 0.01})


def test_more_features_than_points_leave_the_margin_bound():
    result = bounds(LinearSVC().fit(np.eye(4), [0, 1, 0, 1]), np.eye(4), [0, 1, 0, 1])
    assert result.margin_bound > 0
    with pytest.raises(InputError, match="m = 4 and D = 4"):
        _ = result.vc_terms


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds(SVC(kernel="sigmoid").fit(X, Y), X, Y), "indefinite"),
        (lambda: bounds(SVC(kernel="poly", coef0=-1).fit(X, Y), X, Y), "indefinite"),
        (lambda: bounds(SVC(kernel=sigmoid_kernel).fit(X, Y), X, Y), "indefinite"),
        (lambda: bounds(SVC(), X, Y), "not a fitted"),
        (lambda: bounds(SVC, X, Y), "not a fitted"),
        (lambda: bounds(SVC().fit(X, np.arange(200) % 3), X, Y), "fitted to 3"),
        (lambda: bounds(SVC().fit(X, Y), X, SIGNS), "not among the model's"),
        (lambda: bounds(SVC().fit(X, Y), X, Y[1:]), "200 points but 199 labels"),
        (lambda: bounds(SVC().fit(X, Y), X[:, :2], Y), "2 features"),
        (lambda: bounds(SVC().fit(X, Y), X * np.nan, Y), "NaN"),
        (lambda: bounds(SVC().fit(X, Y), X), r"bounds\(model, X, y\)"),
        (lambda: bounds(SVC().fit(X, Y), X, Y, dimension=3), "a model has its own"),
        (lambda: bounds(SVR().fit(X, SIGNS), X, SIGNS), "neither"),
        (lambda: bounds(DecisionTreeClassifier().fit(X, Y), X, Y), "neither"),
        (lambda: bounds(make_pipeline(StandardScaler(), SVC()).fit(X, Y), X, Y), "learns its features"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
