"""One sample of a problem, on which many variants of it can be screened at little cost."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from derivations.search.refute.charts import Chart, orders
from derivations.search.refute.clouds import Cloud
from derivations.search.refute.continuum import Estimates
from derivations.search.refute.floats import Array, Floats
from derivations.search.refute.unfolding import Unsupported, unfoldings
from derivations.terms import Problem, Term, var

#: Stands in a variant for a number that is to be varied.
PARAMETER = var("#c")


class Survey:
    """Its answers come from floats at sampled points: they are guesses."""

    def __init__(self, problem: Problem) -> None:
        rng = np.random.default_rng(2)
        with np.errstate(all="ignore"):
            charts = [
                Chart(unfolding, orders(unfolding)[0]) for unfolding in islice(unfoldings(problem, 2), 6)
            ]
            self._clouds = [Cloud.random(chart, rng, 500) for chart in charts]

    def allows(self, claim: Term, extra: Sequence[Term] = ()) -> bool:
        """Whether, under extra hypotheses, the claim holds at some point sampled and fails at none."""
        holding = False
        with np.errstate(all="ignore"):
            for cloud in self._clouds:
                truth = self._truth(cloud, cloud.floats, claim, extra, cloud.feasible)
                if (truth == 0).any():
                    return False
                holding |= bool((truth == 1).any())
        return holding

    def allowed_values(self, variant: Problem, values: Sequence[float]) -> list[bool]:
        """For each value of PARAMETER, whether the variant holds at some point sampled and fails at none."""
        failing, holding = np.zeros(len(values), bool), np.zeros(len(values), bool)
        column = np.array(values)[:, None]
        with np.errstate(all="ignore"):
            for cloud in self._clouds:
                floats = Estimates()
                floats.found = {**cloud.floats.found, PARAMETER: (column, abs(column))}
                everywhere = np.ones((len(values), cloud.count), bool) & cloud.feasible
                truth = self._truth(cloud, floats, variant.claim, variant.given, everywhere)
                failing |= (truth == 0).any(axis=1)
                holding |= (truth == 1).any(axis=1)
        return list(map(bool, holding & ~failing))

    @staticmethod
    def _truth(cloud: Cloud, floats: Floats, claim: Term, given: Sequence[Term], where: Array) -> Array:
        unfold = cloud.chart.unfolding.unfold
        try:
            for hypothesis in given:
                where = where & (floats.truth(unfold(hypothesis)) == 1)
            return np.where(where, floats.truth(unfold(claim)), np.nan)
        except Unsupported:
            return np.where(where, np.nan, np.nan)
