"""How simple a number is to write down, and simple numbers near a given one."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor, log2, log10

SMALL = tuple(map(Fraction, ("0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "-3", "4", "1/4", "3/4", "1/3")))


def _whole_cost(n: int) -> float:
    zeros = 0
    for step in (256, 16, 1):
        while n and n % 10**step == 0:
            n, zeros = n // 10**step, zeros + step
    return log2(n + 1) + 2 * log2(1 + zeros) + zeros / 100


def cost(value: Fraction) -> float:
    """About the number of bits it takes to write the value as a fraction or as a decimal."""
    top, bottom = abs(value.numerator), value.denominator
    written = _whole_cost(top) + _whole_cost(bottom) - 1
    if bottom == 1:
        return written + 0.3 * (value < 0)
    if 10**24 % bottom:
        written += 0.8  # quarters come to mind before thirds
    places = next((k for k in range(2, 25) if 10**k % bottom == 0), None) if bottom > 10 else None
    if places is not None:
        written = min(written, _whole_cost(top * 10**places // bottom) + _whole_cost(10**places) - 1)
    return written + 0.5 + 0.3 * (value < 0)


def from_float(value: float) -> Fraction:
    """The simple number that a float stands for."""
    if 1e-3 < value < 1e3:
        guess = Fraction(value).limit_denominator(100)
        if float(guess) == value:
            return guess
    return Fraction(repr(float(value)))


def exponent(value: Fraction) -> int:
    """The power of ten at or below the size of a number that is not 0."""
    return floor(log10(abs(value.numerator)) - log10(value.denominator) + 1e-12)


def rounded(value: Fraction, digits: int) -> Fraction:
    unit = Fraction(10) ** (exponent(value) + 1 - digits) if value else Fraction(1)
    return round(value / unit) * unit


def convergents(value: Fraction, count: int) -> Iterator[Fraction]:
    """The first of the best approximations by fractions."""
    top, bottom, before, last = value.numerator, value.denominator, (0, 1), (1, 0)
    for _ in range(count):
        if not bottom:
            return
        whole, rest = divmod(top, bottom)
        top, bottom = bottom, rest
        before, last = last, (whole * last[0] + before[0], whole * last[1] + before[1])
        yield Fraction(*last)


def simpler(value: Fraction) -> list[Fraction]:
    """Small numbers, and numbers near the value in size or in digits, simplest first."""
    found = list(SMALL)
    if value:
        power, side = exponent(value), 1 if value > 0 else -1
        powers = {power * k // 8 for k in range(1, 8)} | {power - 1, power, power + 1, power + 2}
        found += [side * Fraction(10) ** k for k in sorted(powers)]
        for digits in (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 30):
            unit = Fraction(10) ** (power + 1 - digits)
            found += [floor(value / unit) * unit, ceil(value / unit) * unit]
            if found[-1] == value:
                break
        if abs(power) < 4:
            found += convergents(value, 5)
    return sorted(dict.fromkeys(found), key=cost)
