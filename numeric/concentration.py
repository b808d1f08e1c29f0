"""How far drawn labels may stray before a difference counts."""

import math

FALSE_ALARM = 1e-9  # For one call of a check, so a thousand calls together stay within 1e-6.
USEFUL = 0.5  # With a wider tolerance than this, agreement on a risk in [0, 1] says nothing.


def hoeffding(squared_ranges: float, draws: int, comparisons: int = 1) -> float:
    """The distance from its expectation that a mean exceeds with probability FALSE_ALARM / comparisons.

    The mean is of `draws` independent terms, the squares of whose ranges add up to `squared_ranges`.
    """
    return math.sqrt(squared_ranges * math.log(2 * comparisons / FALSE_ALARM) / 2) / draws
