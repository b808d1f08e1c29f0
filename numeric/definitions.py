"""The witness's own definitions, written without reference to the formulas that it checks.

A score h predicts +1 where h >= 0. A surrogate loss is a function of u = -y h.
"""

import numpy as np

from numeric.functions import Floats

__all__ = ["error", "exponential", "hinge", "logistic", "margin_loss", "predict", "zero_one_loss"]


def predict(h: Floats) -> Floats:
    """The label that a score predicts; a tie goes to +1."""
    return np.where(h >= 0, 1.0, -1.0)


def error(h: Floats, y: Floats) -> Floats:
    """1 where the score h misclassifies the label y, else 0."""
    return np.where(predict(h) == y, 0.0, 1.0)


def zero_one_loss(margin: Floats) -> Floats:
    """1 where the margin y h is not positive, else 0."""
    return np.where(margin <= 0, 1.0, 0.0)


def margin_loss(margin: Floats, rho: Floats | float) -> Floats:
    """The ramp that falls from 1 at margin 0 to 0 at margin rho."""
    return np.asarray(np.clip((rho - margin) / rho, 0.0, 1.0))


def hinge(u: Floats) -> Floats:
    """max(0, 1 + u)."""
    return np.where(u > -1, 1 + u, 0.0)


def exponential(u: Floats) -> Floats:
    """exp(u)."""
    return np.exp(u)


def logistic(u: Floats) -> Floats:
    """log2(1 + exp(u)), without overflow."""
    return np.asarray(np.logaddexp(0.0, u) / np.log(2))
