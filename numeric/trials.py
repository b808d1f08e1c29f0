"""Turning a stream of computed pairs of sides into a verdict."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from numeric.functions import Floats
from numeric.outcome import CrossCheck
from numeric.relations import Relation, fails


class Trial(NamedTuple):
    """Both sides in a batch of cases, and a description of case i."""

    left: Floats
    right: Floats
    where: Callable[[int], str]


def judge(trials: Iterable[Trial], relation: Relation, method: str) -> CrossCheck:
    """Check `left relation right`, up to rounding, in every case where both sides are finite."""
    used = 0
    for left, right, where in trials:
        used += int((np.isfinite(left) & np.isfinite(right)).sum())
        if (wrong := fails(left, relation, right)).any():
            i = int(wrong.argmax())
            detail = f"{left[i]:.9g} {relation} {right[i]:.9g} is false {where(i)}"
            return CrossCheck(False, used, method, detail)
    if not used:
        return CrossCheck(None, 0, method, "the formula is undefined in every sampled case")
    return CrossCheck(True, used, method)
