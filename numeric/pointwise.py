"""Identities and inequalities that hold at every point, checked in floats with ties and kinks sampled."""

from collections.abc import Mapping, Sequence

import numpy as np

from numeric.domains import Domain, describe, points
from numeric.functions import Formula, vectorise
from numeric.outcome import CrossCheck
from numeric.relations import Relation, fails, require_relation
from numeric.settings import DEFAULT_SAMPLES, require_sampling


def check_pointwise(
    left: Formula,
    relation: Relation,
    right: Formula,
    *,
    over: Mapping[str, Domain],
    where: Formula = True,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check `left relation right` wherever the condition `where` holds and both sides are finite.

    All three are functions of the variables of `over`, in that order.
    """
    require_relation(relation)
    require_sampling(samples, seed)
    functions = [vectorise(formula, tuple(over)) for formula in (left, right, where)]
    method, used = "both sides at sampled points, ties and kinks among them", 0
    for columns in points(np.random.default_rng(seed), over, samples):
        a, b, wanted = (function(*columns) for function in functions)
        usable = (wanted > 0) & np.isfinite(a) & np.isfinite(b)
        used += int(usable.sum())
        if (wrong := usable & fails(a, relation, b)).any():
            i = int(wrong.argmax())
            detail = f"{a[i]:.12g} {relation} {b[i]:.12g} is false at {describe(over, columns, i)}"
            return CrossCheck(False, used, method, detail)
    if not used:
        return CrossCheck(None, 0, method, "no sampled point met the condition with both sides defined")
    return CrossCheck(True, used, method)


def check_pieces(
    function: Formula,
    pieces: Sequence[tuple[Formula, Formula]],
    *,
    over: Mapping[str, Domain],
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
) -> CrossCheck:
    """Check that `function`, where defined, equals the first (value, condition) piece that applies."""
    require_sampling(samples, seed)
    if not pieces:
        raise ValueError("pieces=[] must hold at least one pair (value, condition)")
    names = tuple(over)
    whole = vectorise(function, names)
    parts = [(vectorise(value, names), vectorise(condition, names)) for value, condition in pieces]
    method, used = "the pieces against the closed form at sampled points, kinks among them", 0
    for columns in points(np.random.default_rng(seed), over, samples):
        expected = whole(*columns)
        applies = [condition(*columns) > 0 for _, condition in parts]
        claimed = np.select(applies, [value(*columns) for value, _ in parts], default=np.nan)
        usable = np.isfinite(expected)
        used += int(usable.sum())
        if (wrong := usable & (~np.isfinite(claimed) | fails(claimed, "=", expected))).any():
            i = int(wrong.argmax())
            covered = any(mask[i] for mask in applies)
            found = f"the pieces give {claimed[i]:.12g}" if covered else "no piece applies"
            detail = f"the function is {expected[i]:.12g} but {found} at {describe(over, columns, i)}"
            return CrossCheck(False, used, method, detail)
    if not used:
        return CrossCheck(None, 0, method, "the function is undefined at every sampled point")
    return CrossCheck(True, used, method)
