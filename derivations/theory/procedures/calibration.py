"""The calibration lemma of a loss: its minimiser, H, and the least (s, c), derived and proved."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numeric
from derivations.kernel import Goal, Proof
from derivations.report import document as doc
from derivations.search.drafts import Draft, step
from derivations.terms import (
    ONE,
    ZERO,
    NotDifferentiable,
    Term,
    all_of,
    apply,
    call,
    eq,
    product,
    substitute,
    var,
)
from derivations.theory.procedures.constants import HALF, Constants, least_constants, t
from derivations.theory.procedures.minimiser import H, L, Phi, Region, eta, minimise, prove_minimum, with_loss
from derivations.theory.procedures.pieces import piecewise
from derivations.theory.procedures.shape import differentiate
from derivations.theory.procedures.symbolic import Workspace
from derivations.theory.witness import sampled, together
from derivations.theory.writing import Board, Definition, Lemma, StepError, at, between, exists, forall
from derivations.theory.writing.board import Use
from derivations.theory.writing.tactics import mean_value, routine

s, c = var("s"), var("c")
UNIT = between(0, eta, 1)


def gap(chance: Term) -> Term:
    return L(chance, 0) - H(chance)


def power(base: Term, exponent: Term) -> Term:
    return base if exponent is ONE else base**exponent


def condition(exponent: Term, constant: Term) -> Term:
    """The (s, c) condition."""
    return forall(
        eta, power(apply("abs", eta - HALF), exponent) <= power(constant, exponent) * gap(eta), UNIT
    )


def failure(exponent: Term, constant: Term) -> Term:
    return exists(eta, apply("gt", *condition(exponent, constant).args[2].args), UNIT)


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

    board.say("(1)")
    prove_minimum(board, regions)
    with board.proving(valid) as part:
        part.new_paragraph()
        part.say("(2)")
        _valid(part, regions, best)
    board.new_paragraph()
    board.say("(3)")
    near = _near_half(board, best) if best.tight is None else None
    with board.proving(least_c) as part:
        part.fix()
        if near is not None:
            _least_in_the_limit(part, best, near)
        elif best.tight is not None:
            _least_at(part, regions, best, best.tight)
    if best.s is not ONE:
        board.new_paragraph()
        board.say("(4)")
        near = _near_half(board, best) if near is None else near
        with board.proving(least_s) as part:
            _least_exponent(part, best, near)
    board.conclude(using=claims)

    H_formula = piecewise([region.minimum for region in regions], eta)
    minimiser = piecewise([replace(r.minimum, value=r.score) for r in regions if r.score is not None], eta)
    check = together(
        partial(
            numeric.check_minimiser,
            sampled(formula),
            minimiser=sampled(minimiser),
            minimum=sampled(H_formula),
        ),
        partial(numeric.check_calibration, sampled(formula), sampled(best.s), sampled(best.c)),
    )
    return board.qed(check, floor=floor(formula), s=best.s, c=best.c, H=H_formula, minimiser=minimiser)


def floor(formula: Term) -> Term:
    """The infimum of the loss, which is H(0)."""
    return Workspace().tidy(substitute(minimise(formula)[0].minimum.value, {eta: ZERO}))


def _gap_at(board: Board, region: Region, chance: Term) -> tuple[Term, list[Use]]:
    """The formula for the gap at an eta of the region, and the facts that give it."""
    start = Workspace().resolve(board.notation.unfold(Phi(ZERO)))
    minimum = region.fact if region.score is None else at(region.fact, chance)
    value = start - substitute(region.minimum.value, {eta: chance})
    return value, [board.have(eq(gap(chance), value), using=[minimum, board.have(eq(L(chance, 0), start))])]


def _valid(board: Board, regions: Sequence[Region], best: Constants) -> None:
    board.fix()
    space, ends = Workspace(), []
    for case, region in zip(board.cases([r.minimum.holds_at(eta) for r in regions]), regions, strict=True):
        where = region.minimum.holds_at(eta)
        if region.minimum.is_point:
            case.put(eta, where.args[1])
            value, facts = _gap_at(case, region, where.args[1])
            sides = [space.resolve(case.claim.args[0]), space.tidy(power(best.c, best.s) * value)]
            case.conclude(using=[*facts, case.have(sides[0] <= sides[1])])
            ends.append((where, sides[0] <= sides[1]))
            continue
        value, facts = _gap_at(case, region, eta)
        distance = Workspace(case.hypotheses).resolve(case.claim.args[0])
        if best.s.value.denominator == 1 and best.s.value % 2 == 0:
            distance = (eta - HALF) ** best.s
        bound = power(best.c, best.s) * value
        if space.tidy(distance - bound) is ZERO:
            case.say("For ", where, " both sides equal ", distance, ".")
            facts += [case.have(eq(side, distance)) for side in (case.claim.args[0], bound)]
        else:
            case.say("For ", where, " the right side less the left is")
            facts += [
                case.have(eq(case.claim.args[0], distance)),
                _nonnegative(case, "g", distance, bound, eta, HALF, 0),
            ]
        case.conclude(using=facts)
    if ends:
        board.say(
            "At ", *doc.listing([where for where, _ in ends]), " the inequality reads ", ends[0][1], "."
        )


def _nonnegative(board: Board, name: str, low: Term, high: Term, x: Term, anchor: Term, side: int) -> Term:
    """Show low <= high after "the difference is": by Taylor's theorem if that works, or else by the prover."""
    space = Workspace(board.hypotheses)
    g = Definition(call(name, x), _tidy_parts(space, high) - _tidy_parts(space, low))
    with suppress(StepError, NotDifferentiable):
        with board.proving(low <= high) as part:
            part.define(g)
            (first, _), (second, bend) = differentiate(part, g, 2)
            flat = all_of((eq(g(anchor), first(anchor)), eq(first(anchor), 0)))
            convex = all_of((eq(second.head, bend), bend >= 0))
            part.have(all_of((flat, convex)))
            positive = part.have(g.head >= 0, by=mean_value(x, anchor, side, order=2))
            part.conclude(using=[positive, part.have(eq(g.head, high - low))])
            part.show(doc.display(g.equation, end="."))
            part.say("Here ", flat, " and")
            part.show(doc.display(convex, end=","))
            part.say("so ", positive, " by Taylor's theorem.")
        return low <= high
    board.show(doc.display(g.body, end=","))
    board.say("which is not negative there.")
    return board.have(low <= high)


def _tidy_parts(space: Workspace, term: Term) -> Term:
    return min(term, space.tidy(term), key=lambda form: form.size)


def _near_half(board: Board, best: Constants) -> Term:
    """An upper bound on the gap just to the right of 1/2."""
    scale = Workspace().tidy(1 / power(best.c, best.s))
    growth = 1 + product((best.slack, t)) if best.tight is None else best.slack
    bound = product((scale, power(t, best.s), growth))
    near = forall(t, gap(HALF + t) <= bound, all_of((ZERO < t, t <= best.reach)))
    with board.proving(near) as part:
        part.fix()
        part.say("First, for ", near.args[1], ",")
        part.show(doc.display(near.args[2], end="."))
        part.say("Indeed, the right side less the left is")
        value, facts = _gap_at(part, best.near, HALF + t)
        part.conclude(using=[*facts, _nonnegative(part, "k", value, bound, t, ZERO, 1)])
    return near


def _least_at(board: Board, regions: Sequence[Region], best: Constants, tight: Term) -> None:
    space = Workspace()
    region = next(r for r in regions if space.holds(r.minimum.holds_at(tight)))
    board.take(tight)
    value, facts = _gap_at(board, region, tight)
    left, right = board.claim.args
    board.say("Let ", all_of((ZERO < c, c < best.c)), ", and take ", eq(eta, tight), ". Then")
    (
        board.chain(right)
        .eq(space.tidy(power(c, best.s) * value), "by (1)", using=facts)
        .lt(space.resolve(left))
        .eq(left)
        .conclude()
    )


def _least_in_the_limit(board: Board, best: Constants, near: Term) -> None:
    scale = Workspace().tidy(1 / power(best.c, best.s))
    r = var("r")
    ratio = product((scale, power(c, best.s)))
    board.choose(r, ratio, all_of((eq(r, ratio), ZERO < r, r < 1)))
    small = apply("min", best.reach, (1 - r) if best.slack is ONE else (1 - r) / best.slack)
    board.choose(t, small, all_of((near.args[1], product((best.slack, t)) <= 1 - r)))
    board.take(HALF + t)
    board.say(
        "Now let ", all_of((ZERO < c, c < best.c)), ", so that ", all_of((eq(r, ratio), ratio < 1)), "."
    )
    board.say("Take ", eq(eta, HALF + t), " with ", eq(t, small), ". Then")
    left, right = board.claim.args
    size = power(t, best.s)
    below = (
        board.chain(right)
        .le(r * size * (1 + product((best.slack, t))), "by the bound", using=[at(near, t)])
        .le(r * (2 - r) * size, "by the choice of ", t)
        .lt(size, "as ", r < 1)
        .end()
    )
    board.conclude(using=[below, board.have(eq(left, size))])


def _least_exponent(board: Board, best: Constants, near: Term) -> None:
    board.fix()
    space, excess = Workspace(), best.s - s
    K = space.tidy(substitute(near.args[2].args[1] / power(t, best.s), {t: best.reach}))
    limit = 1 / (space.tidy(2 * K) * c**s)
    small = apply("min", best.reach, limit ** (1 / excess))

    def by_roots(goal: Goal) -> Proof:
        def shrink(inequality: Goal) -> Proof:
            rooted = Draft(inequality).then("transform", "pow", 1 / excess, by=routine)
            return rooted.have(eq(rooted.goal.claim.args[0], t), routine).by(routine)

        return step(goal, "split", by=[routine, shrink])

    board.choose(t, small, all_of((near.args[1], t**excess <= limit)), by=by_roots)
    board.take(HALF + t)
    board.say("Let ", all_of((ONE <= s, s < best.s)), " and ", c > 0, ". Take ", eq(eta, HALF + t), " with")
    board.say(near.args[1], " so small that ", t**excess <= limit, ". Then")
    left, right = board.claim.args
    below = (
        board.chain(right)
        .le(K * c**s * t**best.s, "by the bound near ", HALF, using=[at(near, t)])
        .eq(K * c**s * t**excess * t**s)
        .le(t**s / 2, "by the choice of ", t)
        .lt(t**s)
        .end()
    )
    board.conclude(using=[below, board.have(eq(left, t**s))])
