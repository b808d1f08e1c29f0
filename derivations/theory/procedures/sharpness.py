"""The proofs that c and s are the least: for anything smaller, an eta at which the condition fails."""

from collections.abc import Sequence
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.report import document as doc
from derivations.search.drafts import Draft, arith, step
from derivations.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    apply,
    eq,
    product,
    substitute,
    var,
)
from derivations.theory.procedures.constants import HALF, Constants, t
from derivations.theory.procedures.gaps import c, gap, gap_at, nonnegative, power, s
from derivations.theory.procedures.minimiser import Region, eta
from derivations.theory.procedures.symbolic import Workspace
from derivations.theory.writing import Board, at, forall
from derivations.theory.writing.tactics import hiding, routine

DISTANCE = eq(apply("abs", eta - HALF), t)


def near_half(board: Board, best: Constants) -> Term:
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
        value, facts = gap_at(part, best.near, HALF + t)
        part.conclude(using=[*facts, nonnegative(part, "k", value, bound, t, ZERO, 1)])
    return near


def least_at(board: Board, regions: Sequence[Region], best: Constants, tight: Term) -> None:
    space = Workspace()
    region = next(r for r in regions if space.holds(r.minimum.holds_at(tight)))
    board.take(tight)
    value, facts = gap_at(board, region, tight)
    left, right = board.claim.args
    board.say("Let ", all_of((ZERO < c, c < best.c)), ", and take ", eq(eta, tight), ". Then")
    (
        board.chain(right)
        .eq(space.tidy(power(c, best.s) * value), "by (1)", using=facts)
        .lt(space.resolve(left), "as ", c < best.c)
        .eq(left)
        .conclude()
    )


def least_in_the_limit(board: Board, best: Constants, near: Term) -> None:
    scale = Workspace().tidy(1 / power(best.c, best.s))
    r = var("r")
    ratio = product((scale, power(c, best.s)))
    board.choose(r, ratio, all_of((eq(r, ratio), ZERO < r, r < 1)))
    small = apply("min", best.reach, (1 - r) if best.slack is ONE else (1 - r) / best.slack)
    board.choose(t, small, all_of((near.args[1], product((best.slack, t)) <= 1 - r)))
    board.take(HALF + t)
    board.say("let ", all_of((ZERO < c, c < best.c)), ", so that ", all_of((eq(r, ratio), ratio < 1)), ".")
    board.say("Take ", eq(eta, HALF + t), " with ", eq(t, small), ", so that ", DISTANCE, ". Then")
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


def least_exponent(board: Board, best: Constants, near: Term) -> None:
    board.fix()
    space, excess = Workspace(), best.s - s
    K = space.tidy(substitute(near.args[2].args[1] / power(t, best.s), {t: best.reach}))
    limit = space.tidy(1 / (2 * K * c**s))
    small = apply("min", best.reach, limit ** (1 / excess))

    board.choose(t, small, all_of((near.args[1], t**excess <= limit)), by=partial(_by_roots, excess, limit))
    board.take(HALF + t)
    board.say("Let ", all_of((ONE <= s, s < best.s)), " and ", c > 0, ". Take ", eq(eta, HALF + t), " with")
    board.say(near.args[1], " so small that ", t**excess <= limit, ". Then ", DISTANCE, " and")
    left, right = board.claim.args
    below = (
        board.chain(right)
        .le(
            K * c**s * t**best.s,
            "by the same bound" if best.tight is None else "by the bound",
            using=[at(near, t)],
        )
        .eq(K * c**s * t**excess * t**s, "splitting the power")
        .le(t**s / 2, "by the choice of ", t)
        .lt(t**s, "as ", t > 0)
        .end()
    )
    board.conclude(using=[below, board.have(eq(left, t**s))])


def _by_roots(exponent: Term, limit: Term, goal: Goal) -> Proof:
    """If t is positive and at most the root of the limit, then its power is at most the limit."""

    def shrink(inequality: Goal) -> Proof:
        rooted = Draft(inequality).then("transform", "pow", 1 / inequality.claim.args[0].args[1])
        return rooted.have(eq(rooted.goal.claim.args[0], t), routine).by(arith)

    draft = Draft(goal).have(exponent > 0, routine).have(limit > 0, routine)
    draft = draft.keep(h for h in draft.goal.hypotheses if t in h.free or h in (exponent > 0, limit > 0))
    return (
        hiding(draft, (exponent, limit)).have(t > 0).by(lambda left: step(left, "split", by=[arith, shrink]))
    )
