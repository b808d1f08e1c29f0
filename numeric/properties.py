"""The shape of a surrogate loss: convex, non-decreasing, above the 0-1 loss."""

from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias

import numpy as np

from numeric.definitions import zero_one_loss
from numeric.domains import Domain, describe, points
from numeric.functions import Floats, Formula, Vectorised, vectorise
from numeric.outcome import CrossCheck
from numeric.relations import fails
from numeric.settings import DEFAULT_SAMPLES, require_choice, require_sampling

Property: TypeAlias = Literal["convex", "nondecreasing", "dominates_01"]
_Sides: TypeAlias = Callable[..., tuple[Floats, Floats]]


def _convex(loss: Vectorised, u: Floats, v: Floats, t: Floats) -> tuple[Floats, Floats]:
    with np.errstate(invalid="ignore"):
        return loss(t * u + (1 - t) * v), t * loss(u) + (1 - t) * loss(v)


def _nondecreasing(loss: Vectorised, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    return loss(np.minimum(u, v)), loss(np.maximum(u, v))


def _dominates(loss: Vectorised, u: Floats) -> tuple[Floats, Floats]:
    return zero_one_loss(-u), loss(u)


# Each property is an inequality, small side <= large side, for all values of some variables.
_DEFINITIONS: Mapping[str, tuple[str, Mapping[str, Domain], _Sides]] = {
    "convex": ("Φ(tu + (1-t)v) <= tΦ(u) + (1-t)Φ(v)", {"u": "real", "v": "real", "t": "unit"}, _convex),
    "nondecreasing": ("Φ(min(u, v)) <= Φ(max(u, v))", {"u": "real", "v": "real"}, _nondecreasing),
    "dominates_01": ("1[u >= 0] <= Φ(u)", {"u": "real"}, _dominates),
}


def check_property(
    loss: Formula, name: Property, *, holds: bool = True, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check that loss(u) has the named property or, with `holds=False`, that it lacks it.

    Sampling can miss a failure, so a lack that it does not see is "not checked".
    """
    require_choice("name", name, _DEFINITIONS)
    require_sampling(samples, seed)
    phi = vectorise(loss, (None,))
    inequality, over, sides = _DEFINITIONS[name]
    method, used = f"{inequality} at sampled points", 0
    for columns in points(np.random.default_rng(seed), over, samples):
        small, large = sides(phi, *columns)
        used += int((np.isfinite(small) & np.isfinite(large)).sum())
        if (wrong := fails(small, "<=", large)).any():
            i = int(wrong.argmax())
            detail = f"{inequality} fails at {describe(over, columns, i)}: {small[i]:.9g} > {large[i]:.9g}"
            return CrossCheck(not holds, used, method, detail)
    if not used:
        return CrossCheck(None, 0, method, "the loss is undefined at every sampled point")
    if not holds:
        return CrossCheck(None, used, method, "no sampled point shows the property failing")
    return CrossCheck(True, used, method)
