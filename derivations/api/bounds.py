"""`bounds`: the margin bound and the VC bound on a user's own model."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from derivations.api.bounds_arrays import read_labels, read_number, read_real, read_scores
from derivations.api.bounds_models import Fitted, is_model, read_model
from derivations.api.bounds_result import BoundsResult
from derivations.errors import InputError
from derivations.theory.applied.assessment import Assessment
from derivations.theory.applied.margin import MarginBound, Margins
from numeric.definitions import error

_FIXABLE = ("rho", "norm_bound", "intercept", "radius", "gamma")
_ROUNDING = 1e-6  # Scores may have been computed in single precision.


def bounds(
    subject: Any,
    /,
    *data: Any,
    rho: float | None = None,
    norm_bound: float | None = None,
    intercept: float | None = None,
    radius: float | None = None,
    dimension: int | None = None,
    delta: float = 0.05,
    fixed: bool | str | Iterable[str] = False,
    positive: object = None,
) -> BoundsResult:
    """Bound the risk of a binary classifier whose score is w·φ(x) + b.

        bounds(model, X, y)  # a fitted scikit-learn linear classifier or kernel SVM
        bounds(scores, y, norm_bound=2, radius=1, dimension=10)

    `norm_bound`, `intercept` and `radius` bound ‖w‖, |b| and ‖φ(x)‖; a model's are measured unless given.
    Scores without `intercept` must have none. Without `rho`, the best one is taken. Each bound holds with
    probability at least 1 - `delta`. `positive` is the label of a positive score, by default the greater.

    Every number is taken to depend on the data, and paid for, unless `fixed` names it: "rho", "norm_bound",
    "intercept" or the kernel's "gamma" if it was set before seeing the data, "radius" if it holds for every
    possible x. `fixed=True` names all that are given.
    """
    delta = read_real("delta", delta)
    if not 0 < delta < 1:
        raise InputError(f"delta={delta:g} must lie strictly between 0 and 1")
    intercept = None if intercept is None else abs(read_real("intercept", intercept))
    options = {"rho": rho, "norm_bound": norm_bound, "intercept": intercept, "radius": radius}
    given = {
        name: read_number(name, value, zero=name != "rho")
        for name, value in options.items()
        if value is not None
    }
    if from_model := is_model(subject):
        if len(data) != 2:
            raise InputError("a model needs its points and their labels: bounds(model, X, y)")
        if dimension is not None or positive is not None:
            raise InputError("dimension= and positive= are for scores: a model has its own")
        score = _within(read_model(subject, data[0]), given)
    elif len(data) == 1:
        score = _from_scores(subject, given, dimension)
    else:
        raise InputError("expected bounds(scores, y, ...), or bounds(model, X, y) with a scikit-learn model")
    y, shown = read_labels(data[-1], len(score.scores), positive, list(score.classes) or None)

    has_gamma = score.width is not None and subject.gamma != "scale"
    known = _read_fixed(fixed, {*given, "gamma"} if has_gamma else set(given))
    if "gamma" in known:
        score = score._replace(width=None, features=f"{score.features} So was gamma.")
    margins = y * score.scores
    margin = MarginBound(
        Margins(margins),
        delta,
        score.norm,
        score.intercept,
        score.radius,
        radius_measured=not (score.radius_known or "radius" in known),
        chosen=frozenset({"rho", "norm_bound", "intercept"} - known),
        width=score.width,
    )
    # Models differ in how they break a tie, so there it counts as an error.
    errors = float(np.mean(margins <= 0 if from_model else error(score.scores, y)))
    found = Assessment(
        margin, given.get("rho") or margin.best_rho(), errors, score.dimension, shown, score.features
    )
    if dimension is not None and found.vc_refusal:
        raise InputError(f"no VC bound: {found.vc_refusal}; leave out dimension= for the margin bound alone")
    return BoundsResult(found)


def _from_scores(subject: object, given: dict[str, float], dimension: object) -> Fitted:
    scores = read_scores(subject)
    if missing := [f"{name}=" for name in ("norm_bound", "radius") if name not in given]:
        raise InputError(f"scores need {' and '.join(missing)}: the bounds on the norms of w and of x")
    size: int | str = "it needs dimension=, that of the feature space"
    if dimension is not None:
        if isinstance(dimension, bool) or not isinstance(dimension, Integral) or int(dimension) < 1:
            raise InputError(f"dimension={dimension!r} must be a positive integer")
        size = int(dimension)
    norm, radius, intercept = given["norm_bound"], given["radius"], given.get("intercept")
    largest, possible = float(np.abs(scores).max()), norm * radius + (intercept or 0)
    if largest > possible * (1 + _ROUNDING):
        hint = "one of them is too small" if intercept else "one is too small, or intercept= is missing"
        raise InputError(
            f"a score has size {largest:.8g}, but norm_bound * radius + intercept is {possible:.8g}: {hint}"
        )
    features = "The scores are linear in features that were fixed before seeing the data."
    return Fitted(scores, norm, intercept, radius, size, features)


def _within(model: Fitted, given: dict[str, float]) -> Fitted:
    """The model, with the user's bounds in place of its measurements."""
    measured = {"norm_bound": model.norm, "intercept": model.intercept or 0.0, "radius": model.radius}
    for name, value in measured.items():
        read_number(f"the model's {name}", value and max(value, 1.0), zero=True)
        if given.get(name, value) * (1 + _ROUNDING) < value:
            raise InputError(f"{name}={given[name]:.8g} is too small: this model and sample need {value:.8g}")
    return model._replace(
        scores=read_scores(model.scores),
        norm=max(model.norm, given.get("norm_bound", 0)),
        intercept=max(measured["intercept"], given["intercept"]) if "intercept" in given else model.intercept,
        radius=max(model.radius, given.get("radius", 0)),
    )


def _read_fixed(fixed: object, available: set[str]) -> set[str]:
    if isinstance(fixed, bool | np.bool_):
        return available if fixed else set()
    names = [fixed] if isinstance(fixed, str) or not isinstance(fixed, Iterable) else list(fixed)
    for name in names:
        if not isinstance(name, str) or name not in _FIXABLE:
            raise InputError(f"fixed takes True or names among {', '.join(_FIXABLE)}, not {name!r}")
        if name == "gamma" and name not in available:
            raise InputError(
                "only an RBF or polynomial kernel has a gamma to fix, and 'scale' depends on the data"
            )
        if name not in available:
            raise InputError(f"fixed names {name!r}, so pass its value as {name}=")
    return set(map(str, names))
