"""How exact numbers are spelled. Going through `Decimal` avoids Python's limit on long integers."""

from decimal import Decimal
from fractions import Fraction

#: A whole number that ends in this many zeros is written with a power of ten.
MANY_ZEROS = 10


def digits(number: int) -> str:
    return str(Decimal(number))


def scientific(number: int) -> tuple[str, int]:
    """The digits of a natural number, and the power of ten taken out of it if that is large."""
    written = digits(number)
    zeros = len(written) - len(written.rstrip("0"))
    return (written[:-zeros], zeros) if zeros >= MANY_ZEROS else (written, 0)


def decimal(number: Fraction) -> str | None:
    """A positive fraction as a decimal, where that is exact and reads better: 0.684, but 3/4 and 1/1024."""
    if number.denominator < 20 or (number.numerator == 1 and number.denominator <= 1000):
        return None
    places = next((k for k in range(2, 41) if 10**k % number.denominator == 0), None)
    if places is None:
        return None
    written = digits(number.numerator * 10**places // number.denominator).rjust(places + 1, "0")
    top, bottom = scientific(number.numerator), scientific(number.denominator)
    if len(written) > len(top[0]) + len(bottom[0]) + (3 if bottom[1] else 0):
        return None
    return f"{written[:-places]}.{written[-places:]}"
