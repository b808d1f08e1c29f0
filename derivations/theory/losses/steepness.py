"""The least Lipschitz constant: infinite at a jump, and otherwise the supremum of |Phi'| over the pieces."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations.terms import Term, all_of, apply, lift, ne
from derivations.theory.losses.estimates import decimal
from derivations.theory.losses.extremes import Reached, limit, supremum, value_at
from derivations.theory.losses.findings import Constant
from derivations.theory.losses.ledger import Ledger
from derivations.theory.losses.shape import MEAN_VALUE
from derivations.theory.losses.surrogate import Surrogate, at, inside
from derivations.theory.procedures.pieces import Piece


def lipschitz(loss: Surrogate, scores: tuple[Term, Term] | None, convex: bool) -> Iterator[Constant]:
    """An estimate, then the proved constant. Raises StepError or Underivable if the proof fails."""
    arcs, ledger = loss.within(*scores) if scores else loss.arcs, loss.ledger()
    ends = [limit(loss, arc, side) for arc in arcs for side in (-1, 1)]
    meetings = [(end, value_at(loss, end.place), end.place) for end in ends if end.place is not None]
    for end, value, place in meetings:
        if abs(end.number - value.number) > 1e-9 * (1 + abs(value.number)):
            jump = Constant(math.inf, "numeric", remark=("the loss jumps at ", place))
            yield jump
            ledger.say("The loss is not continuous: a limit differs from the value.")
            if math.isinf(end.number):
                ledger.include(end.derivation)
            else:
                ledger.prove(ne(end.proved(ledger), value.proved(ledger)))
            yield replace(jump, status="proved", derivation=ledger.lines)
            return

    slopes = [loss.slope(Piece(arc.low, arc.high, arc.value)) for arc in arcs]
    if convex:
        ledger.say("The slope of a convex function rises, so it is steepest at an end.")
        outer = [limit(loss, replace(slopes[0], value=-slopes[0].value), -1), limit(loss, slopes[-1], 1)]
        steepest = max(outer, key=lambda end: (math.isnan(end.number), end.number))
    else:
        steepest = supremum(loss, [*slopes, *(replace(s, value=-s.value) for s in slopes)])
    if math.isnan(steepest.number):
        return
    yield Constant(abs(steepest.number), "numeric")
    ledger.cite(MEAN_VALUE)
    if math.isinf(steepest.number):
        ledger.include(steepest.derivation)
        yield Constant(math.inf, "proved", remark=("the slope is unbounded",), derivation=ledger.lines)
    elif convex:
        for end in outer:
            ledger.prove(end.proved(ledger) <= steepest.proved(ledger))
        yield Constant(abs(steepest.number), "proved", steepest.exact, derivation=ledger.lines)
    else:
        if meetings:
            ledger.say("The loss is continuous.")
        for end, value, _ in meetings:
            ledger.prove(apply("eq", end.proved(ledger), value.proved(ledger)))
        yield _by_slopes(ledger, slopes, steepest)


def _by_slopes(ledger: Ledger, slopes: Sequence[Piece], steepest: Reached) -> Constant:
    def bound(constant: Term) -> None:
        ledger.say("No slope exceeds ", constant, " in absolute value.")
        for slope in slopes:
            ledger.prove(all_of((-constant <= slope.value, slope.value <= constant)), inside(slope))

    with ledger.attempt():
        ledger.say("The slope reaches this value, or tends to it.")
        bound(steepest.proved(ledger))
        return Constant(abs(steepest.number), "proved", steepest.exact, derivation=ledger.lines)
    low, high = decimal(steepest.number, -1), decimal(steepest.number, 1)
    ledger.say("The slope reaches ", lift(low), " in absolute value.")
    if steepest.side or steepest.place is None:
        ledger.prove(steepest.proved(ledger) >= low)
    else:
        ledger.prove(at(all_of((inside(steepest.piece), steepest.piece.value >= low)), steepest.place))
    bound(lift(high))
    return Constant(steepest.number, "proved", enclosure=(low, high), derivation=ledger.lines)
