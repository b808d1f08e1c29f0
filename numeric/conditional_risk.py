"""The conditional surrogate risk L(eta, u), and its numerical minimisation over the score u."""

import numpy as np

from numeric.functions import Floats, Vectorised

_SCALES = np.concatenate([np.geomspace(1e-9, 0.1, 17), np.arange(1, 33) / 8, np.geomspace(5, 1e15, 40)])
_SCORES = np.concatenate([-_SCALES[::-1], [0.0], _SCALES])
_GOLDEN = (5**0.5 - 1) / 2
_STEPS = 64  # Shrinks the bracket by 4e-14: at a kink the error in the value is of first order.


def conditional_risk(loss: Vectorised, eta: Floats, u: Floats) -> Floats:
    """L(eta, u) = eta Φ(-u) + (1 - eta) Φ(u), where a label of probability 0 costs nothing."""
    with np.errstate(all="ignore"):
        return np.where(eta > 0, eta * loss(-u), 0.0) + np.where(eta < 1, (1 - eta) * loss(u), 0.0)


def minimise(loss: Vectorised, eta: Floats) -> tuple[Floats, Floats]:
    """For each eta, the best score found and its conditional risk, which is infinite if none is defined.

    A grid from -1e15 to 1e15 brackets the minimum, and golden-section search narrows all brackets at once.
    """

    def risk(eta: Floats, u: Floats) -> Floats:
        values = conditional_risk(loss, eta, u)
        return np.where(np.isfinite(values), values, np.inf)

    table = risk(eta[:, None], _SCORES)
    # Of scores that tie up to rounding, take the smallest: far out, a formula's rounding error is large.
    index = (table + 1e-15 * np.abs(_SCORES)).argmin(axis=1)
    best, least = _SCORES[index], table[np.arange(len(eta)), index]
    low, high = _SCORES[np.maximum(index - 1, 0)], _SCORES[np.minimum(index + 1, len(_SCORES) - 1)]
    for _ in range(_STEPS):
        upper = high - best > best - low
        trial = best + (1 - _GOLDEN) * (np.where(upper, high, low) - best)
        value = risk(eta, trial)
        better = value < least
        end = np.where(better, best, trial)  # The worse of the two becomes an end of the bracket.
        low, high = np.where(upper == better, end, low), np.where(upper == better, high, end)
        best, least = np.where(better, trial, best), np.where(better, value, least)
    return best, least
