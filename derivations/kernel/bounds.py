"""The bounds that hypotheses put on one variable."""

from collections.abc import Iterable
from typing import NamedTuple

from derivations.kernel.intervals import LINE, Enclosure, Interval
from derivations.terms import Term, apply

ORDERINGS = ("lt", "le", "gt", "ge")


class Bound(NamedTuple):
    """x is above a value that is free of x (side = -1: the value is on its left), or below it."""

    value: Term
    side: int
    strict: bool

    def on(self, x: Term) -> Term:
        return apply("lt" if self.strict else "le", *((self.value, x) if self.side < 0 else (x, self.value)))


def bounds(hypotheses: Iterable[Term], x: Term) -> list[Bound]:
    """The hypotheses that compare x itself with something free of x."""
    found = []
    for formula in hypotheses:
        if formula.op in ORDERINGS:
            low, high = formula.args if formula.op in ("lt", "le") else reversed(formula.args)
            for near, far, side in ((low, high, 1), (high, low, -1)):
                if near is x and x not in far.free:
                    found.append(Bound(far, side, formula.op in ("lt", "gt")))
    return found


def extent(hypotheses: Iterable[Term], x: Term) -> Interval:
    """An interval that holds x, at the current precision."""
    ends = [(end.side, Enclosure({})(end.value)) for end in bounds(hypotheses, x)]
    low = max([LINE[0], *(value[0] for side, value in ends if side < 0)])
    return low, min([LINE[1], *(value[1] for side, value in ends if side > 0)])
