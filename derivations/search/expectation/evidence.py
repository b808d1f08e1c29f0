"""What sampled measures say about a goal, and about the facts offered for it."""

from fractions import Fraction
from math import floor

import numpy as np

from derivations.search.drafts import Stuck
from derivations.search.expectation.facts import Fact
from derivations.search.expectation.measures import Measures, draw
from derivations.search.expectation.setting import Setting
from derivations.search.refute.floats import Array
from derivations.terms import Term, all_of

_DRAWS = (800, 4000)
_ENOUGH, _RIVALS, _OTHERS = 50, 300, 100


class Evidence:
    """Measures that meet all that is known. The rivals are those that break the claim.

    Raises Stuck if a rival is a true distribution.
    """

    def __init__(self, setting: Setting) -> None:
        goal = setting.goal
        for count in _DRAWS:
            measures = draw(goal, [fact.statement for fact in setting.ranges], count)
            shares = [all_of((p >= 0, p <= 1)) for p in map(setting.mean, setting.events)]
            measures = measures.rows(measures.meets(shares))
            rivals = measures.breaks(goal.claim)
            if (measures.weights[rivals] >= 0).all(1).any():
                raise Stuck(goal)
            if rivals.sum() >= _ENOUGH or (goal.claim.op == "eq" and len(rivals) >= _OTHERS):
                break
        chosen = np.flatnonzero(rivals)[:_RIVALS], np.flatnonzero(~rivals)[:_OTHERS]
        self.measures: Measures = measures.rows(np.concatenate(chosen))
        self.rivals: Array = rivals[np.concatenate(chosen)]

    def ruled_out(self, statement: Term) -> Array:
        """For each rival, whether it breaks the statement."""
        return self.measures.breaks(statement)[self.rivals]

    def supports(self, fact: Fact) -> bool:
        """Whether the fact's pointwise form holds wherever it was sampled and its guard holds."""
        return not (self.measures.breaks(fact.pointwise) & self.measures.meets([fact.guard])).any()

    def values(self, term: Term) -> Array:
        """The term at every atom of every measure."""
        return self.measures.at_atoms(term).ravel()


def simplest_factor(floor_values: Array, unit: Array) -> Fraction | None:
    """A simple number r with floor_values <= r*unit throughout, if there is one."""
    usable = np.isfinite(floor_values) & np.isfinite(unit)
    floor_values, unit = floor_values[usable], unit[usable]
    if (floor_values[abs(unit) <= 1e-6] > 1e-4).any():
        return None
    ratios = (floor_values - 1e-9 * (1 + abs(floor_values))) / unit
    low, high = ratios[unit > 1e-6].max(initial=-100), ratios[unit < -1e-6].min(initial=100)
    for denominator in range(1, 13):
        least, most = -floor(-low * denominator), floor(high * denominator)
        if least <= most:
            return Fraction(min(max(0, least), most), denominator)
    return None
