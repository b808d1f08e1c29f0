"""Comparing two computed sides of a relation."""

from typing import Literal, TypeAlias, get_args

import numpy as np

from numeric.functions import Floats, Mask
from numeric.settings import require_choice

Relation: TypeAlias = Literal["=", "<=", ">="]

ROUNDING = 1e-9  # Far above the rounding error of a well-conditioned formula, far below any real slip.


def require_relation(relation: Relation) -> None:
    require_choice("relation", relation, get_args(Relation))


def violation(left: Floats | float, relation: Relation, right: Floats | float) -> Floats:
    """By how much `left relation right` fails: positive where it does."""
    with np.errstate(invalid="ignore"):
        difference = np.asarray(np.subtract(left, right))
    return np.abs(difference) if relation == "=" else difference if relation == "<=" else -difference


def fails(left: Floats, relation: Relation, right: Floats) -> Mask:
    """Where the relation fails by more than rounding explains. It never does where a side is not finite."""
    return np.asarray(violation(left, relation, right) > ROUNDING * (1 + np.abs(left) + np.abs(right)))
