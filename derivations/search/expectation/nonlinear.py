"""The strategies for claims that one pointwise inequality does not give, in the order they are tried."""

import numpy as np

from derivations.kernel import Goal, Proof
from derivations.kernel.polynomials import TooLarge
from derivations.search.drafts import Stuck, Tactic
from derivations.search.expectation import combinations, entropy, envelopes, linearising, products, tails
from derivations.search.expectation.evidence import Evidence
from derivations.search.expectation.holder import holder
from derivations.search.expectation.selection import Selection, Strategy
from derivations.search.expectation.setting import Setting
from derivations.search.expectation.tangents import maxima, tangents

STAGES: tuple[tuple[Strategy, ...], ...] = (
    (
        tangents,
        tails.markov,
        tails.cantelli,
        holder,
        envelopes.chords,
        entropy.log_sum,
        maxima,
        linearising.tangent_planes,
        envelopes.parabolas,
        products.signed_products,
        products.covariances,
    ),
    (combinations.small_combinations, products.contractions),
    (linearising.multipliers, entropy.remainders, entropy.affinities),
)


def by_facts(goal: Goal, scalar: Tactic) -> Proof:
    """Prove a few facts about the moments, and from them the claim, taking the moments as numbers."""
    try:
        with np.errstate(all="ignore"):
            setting = Setting(goal, scalar)
            return Selection(setting, Evidence(setting)).prove(STAGES)
    except TooLarge:
        raise Stuck(goal) from None
