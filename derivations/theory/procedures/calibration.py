"""The calibration lemma of a loss: its minimiser, H, and the least (s, c), derived and proved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derivations.report import document as doc
from derivations.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    eq,
    substitute,
)
from derivations.theory.procedures.constants import HALF, Constants, least_constants
from derivations.theory.procedures.gaps import c, condition, failure, gap_at, nonnegative, power, s
from derivations.theory.procedures.minimiser import Phi, Region, eta, minimise, prove_minimum, with_loss
from derivations.theory.procedures.pieces import piecewise
from derivations.theory.procedures.sharpness import least_at, least_exponent, least_in_the_limit, near_half
from derivations.theory.procedures.symbolic import Workspace
from derivations.theory.witness import sampled, together
from derivations.theory.writing import Board, Lemma, forall
from derivations.theory.writing.tactics import formally
from numeric import check_calibration, check_minimiser


def about(constant: Term) -> doc.Text:
    """The equation for c, and its decimal value if it is irrational."""
    if constant.op == "num":
        return (eq(c, constant),)
    return eq(c, constant), f" (about {float(sampled(constant)):.4f})"


def calibration(formula: Term) -> Lemma:
    """For a convex loss, given as a formula in u."""
    notation, regions = with_loss(formula), minimise(formula)
    best = least_constants(Workspace().resolve(notation.unfold(Phi(ZERO))), regions)
    minimum = all_of(region.fact for region in regions)
    valid = condition(best.s, best.c)
    least_c = forall(c, failure(best.s, c), all_of((ZERO < c, c < best.c)))
    least_s = forall(s, forall(c, failure(s, c), c > 0), all_of((ONE <= s, s < best.s)))
    claims = [minimum, valid, least_c, *([] if best.s is ONE else [least_s])]
    board = Board(all_of(claims), notation=notation)
    board.in_short(
        "That is, the least exponent is ",
        eq(s, best.s),
        ", and the least constant for it is ",
        *about(best.c),
        ".",
    )

    board.number(1)
    prove_minimum(board, regions)
    board.number(2)
    with board.proving(valid) as part:
        _valid(part, regions, best)
    board.number(3)
    near = near_half(board, best) if best.tight is None else None
    if near is not None:
        board.show(doc.paragraph("Now"))
    with board.proving(least_c) as part:
        part.fix()
        if near is not None:
            least_in_the_limit(part, best, near)
        elif best.tight is not None:
            least_at(part, regions, best, best.tight)
    if best.s is not ONE:
        board.number(4)
        near = near_half(board, best) if near is None else near
        with board.proving(least_s) as part:
            least_exponent(part, best, near)
    board.conclude(using=claims)

    H_formula = piecewise([region.minimum for region in regions], eta)
    minimiser = piecewise([replace(r.minimum, value=r.score) for r in regions if r.score is not None], eta)
    check = together(
        partial(
            check_minimiser,
            sampled(formula),
            minimiser=sampled(minimiser),
            minimum=sampled(H_formula),
        ),
        partial(check_calibration, sampled(formula), sampled(best.s), sampled(best.c)),
    )
    return board.qed(check, floor=floor(formula), s=best.s, c=best.c, H=H_formula, minimiser=minimiser)


def floor(formula: Term) -> Term:
    """The infimum of the loss, which is H(0)."""
    return Workspace().tidy(substitute(minimise(formula)[0].minimum.value, {eta: ZERO}))


def _valid(board: Board, regions: Sequence[Region], best: Constants) -> None:
    board.fix()
    space, ends = Workspace(), []
    for case, region in zip(board.cases([r.minimum.holds_at(eta) for r in regions]), regions, strict=True):
        where = region.minimum.holds_at(eta)
        if region.minimum.is_point:
            case.put(eta, where.args[1])
            value, facts = gap_at(case, region, where.args[1])
            sides = [space.resolve(case.claim.args[0]), space.tidy(power(best.c, best.s) * value)]
            case.conclude(using=[*facts, case.have(sides[0] <= sides[1])])
            ends.append((where, sides[0] <= sides[1]))
            continue
        value, facts = gap_at(case, region, eta)
        distance = Workspace(case.hypotheses).resolve(case.claim.args[0])
        if best.s.value.denominator == 1 and best.s.value % 2 == 0:
            distance = (eta - HALF) ** best.s
        bound = space.tidy(power(best.c, best.s)) * value
        if space.tidy(distance - bound) is ZERO:
            case.say("For ", where, " both sides equal ", distance, ".")
            facts += [case.have(eq(side, distance)) for side in (case.claim.args[0], bound)]
        else:
            case.say("For ", where, " the right side less the left is")
            facts += [
                case.have(eq(case.claim.args[0], distance)),
                nonnegative(case, "g", distance, bound, eta, HALF, 0),
            ]
        scaled = case.have(eq(case.claim.args[1], bound), using=facts[:1])
        case.conclude(
            using=[scaled, *facts[1:]], by=formally(map(case.notation.unfold, (*case.claim.args, bound)))
        )
    if ends:
        board.say(
            "At ", *doc.listing([where for where, _ in ends]), " the inequality reads ", ends[0][1], "."
        )
