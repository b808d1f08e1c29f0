"""What it costs to choose a number after seeing the data.

List 0 and the powers of STEP as 0, STEP^0, STEP^1, STEP^-1, STEP^2, … and apply a theorem at the k-th with
delta / (k (k + 1)). Those add up to delta, so with probability 1 - delta it holds at all of them at once, and
a number that depends on the sample may be rounded up to the next. For several numbers the divisors multiply.
"""

import math
from typing import NamedTuple

STEP = 1.1
_GUARD = 1e-12  # Rounding must never land below the number.


class Rounded(NamedTuple):
    """A number to use in a theorem, with delta divided by `divisor`."""

    value: float
    divisor: int = 1


def round_up(number: float) -> Rounded:
    """The next listed value at or above a non-negative number."""
    if number == 0:
        return Rounded(0.0, divisor(None))
    exponent = exponent_above(math.log(number))
    return Rounded(STEP**exponent, divisor(exponent))


def exponent_above(logarithm: float) -> int:
    """The exponent of the next power of STEP above the number that has this logarithm."""
    exact = logarithm / math.log(STEP)
    return math.ceil(exact + _GUARD * abs(exact))


def divisor(exponent: int | None) -> int:
    """k (k + 1), where k is the place in the list of STEP^exponent, or of 0 for None."""
    place = 1 if exponent is None else 2 * exponent + 1 if exponent > 0 else 2 - 2 * exponent
    return place * (place + 1)
