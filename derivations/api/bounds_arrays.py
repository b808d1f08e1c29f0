"""Reading the scores, labels and numbers that `bounds` is given."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derivations.errors import InputError
from numeric.functions import Floats

_RANGE = 1e100  # Products and ratios of three such numbers stay finite.


def read_number(name: str, value: object, *, zero: bool = False) -> float:
    """A positive number or, with `zero`, a non-negative one."""
    number = read_real(name, value)
    if number < 0 or (number == 0 and not zero):
        raise InputError(f"{name}={number:g} must be {'at least 0' if zero else 'positive'}")
    if number and not 1 / _RANGE <= number <= _RANGE:
        raise InputError(f"{name}={number:g} must lie between {1 / _RANGE:g} and {_RANGE:g}")
    return number


def read_real(name: str, value: object) -> float:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Real) or not _is_finite(value):
        raise InputError(f"{name}={_shown(value)} must be a finite number")
    return float(value)


def read_scores(given: object) -> Floats:
    values = _column("scores", given)
    if values.dtype.kind == "O" and all(isinstance(value, Real) for value in values):
        values = values.astype(float)
    if values.dtype.kind not in "fiu":
        raise InputError("scores must all be real numbers, such as the values of decision_function")
    scores = values.astype(float, copy=False)
    if not (finite := np.isfinite(scores)).all():
        first = int(finite.argmin())
        found = "NaN" if math.isnan(scores[first]) else "infinite"
        raise InputError(f"scores must be finite, but the one at position {first} is {found}")
    return scores


def read_labels(
    given: object, count: int, positive: object = None, classes: list[Any] | None = None
) -> tuple[Floats, str]:
    """The labels as ±1, and the positive one as it is shown. `classes` are those of a fitted model."""
    labels = _column("labels", given)
    if len(labels) != count:
        raise InputError(f"there are {count} {'points' if classes else 'scores'} but {len(labels)} labels")
    seen = _classes(labels)
    if classes is not None:
        if strays := [label for label in seen if label not in classes]:
            raise InputError(f"the label {_shown(strays[0])} is not among the model's: {_listed(classes)}")
        positive = classes[1]
    elif positive is None:
        positive = _usual_positive(seen)
    elif not isinstance(positive, str | Real | np.bool_) or (len(seen) == 2 and positive not in seen):
        raise InputError(f"positive={_shown(positive)} is not one of the labels: {_listed(seen)}")
    elif isinstance(positive, str) != isinstance(seen[0], str):
        raise InputError(f"positive={_shown(positive)} is not of the same type as the label {_listed(seen)}")
    return np.where(labels == positive, 1.0, -1.0), _shown(positive)


def _classes(labels: NDArray[Any]) -> list[Any]:
    """The one or two distinct labels, in order."""
    values = labels.tolist()
    try:
        seen = set(values)
    except TypeError:
        raise InputError("labels must be numbers, booleans or strings") from None
    if not all(map(_is_label, seen)):
        first = next(k for k, label in enumerate(values) if not _is_label(label))
        found = (
            "NaN" if isinstance(values[first], float) and math.isnan(values[first]) else _shown(values[first])
        )
        raise InputError(f"labels must be numbers, booleans or strings, but position {first} holds {found}")
    if len({isinstance(label, str) for label in seen}) > 1:
        raise InputError("labels must be all strings or all numbers, not a mixture")
    classes = sorted(seen)
    if len(classes) > 2:
        raise InputError(
            f"the bounds are for two classes, but the labels have {len(seen)}: {_listed(classes)}"
        )
    return classes


def _is_finite(value: Real) -> bool:
    try:
        return math.isfinite(value)
    except OverflowError:
        return False


def _is_label(label: object) -> bool:
    return isinstance(label, str | int | np.bool_) or (isinstance(label, Real) and math.isfinite(label))


def _usual_positive(seen: list[Any]) -> object:
    """The greater label, as in scikit-learn."""
    if len(seen) == 2:
        return seen[1]
    if seen[0] not in (-1, 0, 1):
        raise InputError(f"every label is {_listed(seen)}: pass positive=, the label of a positive score")
    return True if isinstance(seen[0], bool) else 1


def _column(name: str, given: Any) -> NDArray[Any]:
    if np.ma.is_masked(given):
        raise InputError(f"{name} must have no masked entries")
    try:
        values = np.asarray(given)
        if values.dtype.kind == "U" and not isinstance(given, np.ndarray):
            values = np.asarray(given, dtype=object)  # NumPy would turn a NaN among strings into "nan".
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a flat sequence, with one entry for each point") from None
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        found = f"the shape {values.shape}" if values.ndim else f"a {type(given).__name__}"
        raise InputError(f"{name} must be a flat sequence, with one entry for each point, not {found}")
    if not len(values):
        raise InputError(f"{name} must not be empty")
    return values


def _shown(value: object) -> str:
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 40 else f"{text[:37]}..."


def _listed(labels: list[Any]) -> str:
    return ", ".join(map(_shown, labels[:5])) + (", ..." if len(labels) > 5 else "")
