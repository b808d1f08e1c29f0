"""The empirical margin loss of drawn samples."""

import numpy as np

from numeric.definitions import margin_loss
from numeric.distributions import DISTRIBUTIONS
from numeric.functions import Formula, vectorise
from numeric.outcome import CrossCheck
from numeric.relations import Relation, fails, require_relation
from numeric.scenarios import scored_samples
from numeric.settings import DEFAULT_SAMPLES, require_sampling


def check_empirical_margin_loss(
    summand: Formula, relation: Relation, *, samples: int = DEFAULT_SAMPLES, seed: int = 0
) -> CrossCheck:
    """Check that the mean of summand(margin, rho) `relation` the empirical margin loss, on every sample.

    The drawn points are cut into samples of 1 to 50 points, each with its own rho.
    """
    require_relation(relation)
    require_sampling(samples, seed)
    claimed = vectorise(summand, (None, "rho"))
    rng = np.random.default_rng(seed)
    method = "empirical margin loss of drawn samples of 1 to 50 labelled points"
    labels, checked = samples * len(DISTRIBUTIONS), False
    for scenario, _, h, y in scored_samples(rng, samples):
        m = int(rng.integers(1, min(50, len(y)) + 1))
        count = len(y) // m
        margins = (y * h)[: count * m].reshape(count, m)
        # A margin of the stepped hypotheses is often exactly equal to a round rho.
        rho = np.where(rng.random(count) < 0.5, rng.integers(1, 5, count) / 2, rng.uniform(0.01, 3, count))
        left, right = (f(margins, rho[:, None]).mean(axis=1) for f in (claimed, margin_loss))
        checked |= bool(np.isfinite(left).any())
        if (wrong := fails(left, relation, right)).any():
            i = int(wrong.argmax())
            detail = (
                f"claimed {left[i]:.6g} {relation} the loss, which is {right[i]:.6g} at rho = {rho[i]:.6g}"
            )
            return CrossCheck(False, labels, method, f"{detail} on {m} points of {scenario}")
    if not checked:
        return CrossCheck(None, 0, method, "the summand is undefined on every sample")
    return CrossCheck(True, labels, method)
