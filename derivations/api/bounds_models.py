"""What the bounds need of a fitted scikit-learn classifier. It is read by its attributes, never imported."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np

from derivations.errors import InputError
from derivations.theory.applied.margin import Width
from numeric.functions import Floats

_TESTED = 2000  # Points on which a kernel of the user's own is tested.
_NOISE = 1e-6  # Relative. A kernel may have been computed in single precision.
_LINEAR = "The features were fixed before seeing the data."


class Fitted(NamedTuple):
    """A score w·φ(x) + b on a sample."""

    scores: Floats
    norm: float
    intercept: float | None
    radius: float  # The largest ‖φ(x)‖ on the sample.
    dimension: int | str  # Or why there is none.
    features: str
    classes: tuple[Any, ...] = ()
    radius_known: bool = False
    width: Width | None = None


def is_model(subject: object) -> bool:
    return hasattr(type(subject), "fit") or (isinstance(subject, type) and hasattr(subject, "fit"))


def read_model(model: Any, x: Any) -> Fitted:
    name = model.__name__ if isinstance(model, type) else type(model).__name__
    if hasattr(model, "steps"):
        raise InputError(
            "a Pipeline learns its features from the data, which the bounds do not allow for: fit its "
            "transforms on other data, then pass its last step and the transformed points"
        )
    if hasattr(model, "best_estimator_"):
        raise InputError(f"pass the best_estimator_ of the {name}")
    unsupported = f"{name} is neither a linear classifier nor a kernel SVM"
    if not hasattr(model, "decision_function"):
        raise InputError(unsupported)
    if not hasattr(model, "classes_"):
        raise InputError(f"the {name} is not a fitted classifier")
    classes = tuple(np.asarray(model.classes_).tolist())
    if len(classes) != 2:
        raise InputError(f"the bounds are for two classes, but the {name} was fitted to {len(classes)}")
    if hasattr(model, "support_") and hasattr(model, "dual_coef_") and model.kernel != "linear":
        return _kernel_machine(model, x)._replace(classes=classes)
    if not (hasattr(model, "coef_") and hasattr(model, "intercept_")):
        raise InputError(unsupported)
    return _linear(model, x, name)._replace(classes=classes)


def _linear(model: Any, x: Any, name: str) -> Fitted:
    scores, w = _scores(model, x), _dense(model.coef_)
    radius, norm, b = math.sqrt(_squared_norms(x).max()), math.hypot(*w), float(_dense(model.intercept_)[0])
    points = x if hasattr(x, "tocsr") else np.asarray(x, dtype=float)
    if points.shape[1] != len(w) or np.abs(_dense(points @ w) + b - scores).max() > 100 * _NOISE * (
        radius * norm + abs(b)
    ):
        raise InputError(f"the scores of the {name} are not X @ coef_ + intercept_")
    intercept = abs(b) if b or getattr(model, "fit_intercept", True) else None
    return Fitted(scores, norm, intercept, radius, len(w), _LINEAR)


def _kernel_machine(model: Any, x: Any) -> Fitted:
    kernel = model.kernel
    if kernel == "sigmoid":
        raise InputError("the sigmoid kernel is indefinite: it defines no norm, so no bound applies")
    if kernel == "poly" and model.coef0 < 0 < model.degree:
        raise InputError(
            f"a polynomial kernel with coef0={model.coef0:g} < 0 is indefinite: it defines no norm, "
            "so no bound applies"
        )
    scores, alpha, b = _scores(model, x), _dense(model.dual_coef_), float(_dense(model.intercept_)[0])
    if kernel not in ("rbf", "poly"):
        return _own_kernel(model, x, scores, alpha, b)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        norm = _norm(alpha, _scores(model, model.support_vectors_) - b)
    gamma, inputs = float(model._gamma), int(model.n_features_in_)
    if kernel == "rbf":
        # By Fourier transform, a larger gamma' multiplies ‖w‖² by at most (gamma' / gamma)^(inputs/2).
        infinite = "the feature space of an RBF kernel has infinite dimension"
        features = "The inputs and the use of an RBF kernel were fixed before seeing the data."
        width = Width(gamma, inputs / 4) if gamma else None
        return Fitted(scores, norm, abs(b), 1.0, infinite, features, radius_known=True, width=width)
    # A larger gamma adds a positive semidefinite kernel, so the norm cannot grow; r does.
    degree, offset = int(model.degree), float(model.coef0)
    radius = abs(gamma * float(_squared_norms(x).max()) + offset) ** (degree / 2)
    monomials = math.comb(inputs + degree - (offset == 0), degree)
    features = (
        f"The inputs and the use of a polynomial kernel with degree {degree} and coef0 {offset:g} "
        "were fixed before seeing the data."
    )
    width = Width(gamma, degree / 2) if gamma and degree else None
    return Fitted(scores, norm, abs(b), radius, monomials, features, width=width)


def _own_kernel(model: Any, x: Any, scores: Floats, alpha: Floats, b: float) -> Fitted:
    """A precomputed or callable kernel. The model keeps only the positions of its support vectors."""
    m, support = len(scores), np.asarray(model.support_)
    needed = (
        "with a precomputed or callable kernel, pass the sample that the model was fitted to, in its order"
    )
    if m != model.shape_fit_[0]:
        raise InputError(needed)
    gram = _dense(x if model.kernel == "precomputed" else model.kernel(x, x)).reshape(m, m)
    noise = _NOISE * float(np.abs(gram).max())
    tested = np.concatenate([support, np.setdiff1d(np.arange(m), support)])[:_TESTED]
    block = gram[np.ix_(tested, tested)]
    if np.abs(gram - gram.T).max() > noise:
        raise InputError(f"the kernel matrix is not symmetric: {needed}")
    if (least := min(np.linalg.eigvalsh(block)[0], gram.diagonal().min())) < -noise * math.sqrt(len(block)):
        raise InputError(
            f"the kernel is indefinite, with an eigenvalue of {least:.3g} or less on the sample: "
            "it defines no norm, so no bound applies"
        )
    if np.abs(gram[:, support] @ alpha + b - scores).max() > noise * np.abs(alpha).sum() + _NOISE * abs(b):
        raise InputError(needed)
    features = (
        "The kernel was fixed before seeing the data, and is positive semidefinite everywhere. "
        f"That was tested on {len(tested)} points only."
    )
    unknown = "the dimension of this kernel's feature space is not known"
    radius = math.sqrt(max(0.0, gram.diagonal().max()))
    return Fitted(scores, _norm(alpha, scores[support] - b), abs(b), radius, unknown, features)


def _norm(alpha: Floats, at_support: Floats) -> float:
    """‖w‖² = Σ α_i w·φ(x_i), over the support vectors."""
    return math.sqrt(max(0.0, float(alpha @ at_support)))


def _scores(model: Any, x: Any) -> Floats:
    try:
        return _dense(model.decision_function(x))
    except (TypeError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(":")
        raise InputError(f"the model cannot score these points: {reason}") from None


def _squared_norms(x: Any) -> Floats:
    if hasattr(x, "tocsr"):
        return _dense(x.tocsr().astype(float).power(2).sum(axis=1))
    points = np.asarray(x, dtype=float)
    return np.asarray(np.einsum("ij,ij->i", points, points))


def _dense(values: Any) -> Floats:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=float).ravel()
