"""The ranges of integrals: their ends, their direction, cutting them, and changing the variable."""

from collections.abc import Iterator

from derivations.kernel import Goal
from derivations.kernel.bounds import bounds
from derivations.search.calculus.derivatives import joints
from derivations.search.calculus.nearby import arbitrary
from derivations.search.calculus.totals import opened
from derivations.search.calculus.work import Found, Work, law, ring, tidy
from derivations.search.drafts import Draft, Stuck
from derivations.search.scalar.roots import roots
from derivations.terms import ONE, ZERO, Term, apply, conjuncts, substitute
from derivations.terms.approach import interval
from derivations.terms.binders import body_at, range_at

End = Term | None


def ends(goal: Goal, whole: Term) -> tuple[End, End]:
    """The ends of an integral's range, if that is an interval. None is an infinite one."""
    x, where, _ = whole.args
    found = bounds(conjuncts(where), x)
    sides = {bound.side: bound.value for bound in found}
    if len(sides) != len(conjuncts(where)):
        raise Stuck(goal)
    return sides.get(-1), sides.get(1)


def between(x: Term, low: End, high: End, body: Term) -> Term:
    return apply("integral", x, interval(x, low, high), body)


def over_open_interval(goal: Goal, whole: Term) -> Term:
    x, where, body = opened(goal, whole)
    standard = between(x, *ends(goal, whole), body)
    return whole if standard.args[1] is where else standard


def same_range(work: Work, draft: Draft, known: Term, wanted: Term, low: End, high: End) -> Draft:
    """Two integrals of one body are equal, whose ranges differ at most at these points."""
    x, where, body = opened(draft.goal, known, wanted)
    points = {"c": ZERO if low is None else low, "d": ZERO if high is None else high}
    return law(draft, "calculus.same_range", work.show, x, R=where, D=range_at(wanted, x), f=body, **points)


def directed(work: Work, draft: Draft, whole: Term) -> Found:
    """An integral from one number to another as one over an interval, if their order is known."""
    f, a, b = whole.args
    x = arbitrary(draft.goal, whole)
    for name, low, high in (("forwards", a, b), ("backwards", b, a)):
        if work.holds(draft.goal, low <= high):
            value = between(x, low, high, body_at(f, x))
            draft = law(draft, f"calculus.{name}", work.show, x, f=body_at(f, x), a=a, b=b)
            return draft, value if name == "forwards" else -value
    raise Stuck(draft.goal)


def pieces(goal: Goal, whole: Term, point: Term) -> tuple[Term, Term]:
    (low, high), x = ends(goal, whole), arbitrary(goal, whole, point)
    return between(x, low, point, body_at(whole, x)), between(x, point, high, body_at(whole, x))


def cut(work: Work, draft: Draft, whole: Term, point: Term) -> Draft:
    """The integral exists and is the sum of its `pieces`."""
    x, where, body = opened(draft.goal, whole, point)
    left, right = (range_at(piece, x) for piece in pieces(draft.goal, whole, point))
    return law(draft, "analysis.split_integral", work.show, x, D=where, R=left, S=right, f=body, c=point)


def is_inside(work: Work, goal: Goal, whole: Term, point: Term) -> list[bool | None]:
    """For each end, whether the point is on its inner side, not being the end; None if that is open."""
    low, high = ends(goal, whole)
    pairs = [(a, b) for a, b in ((low, point), (point, high)) if a is not None and b is not None]
    return [False if work.holds(goal, b <= a) else work.holds(goal, a <= b) or None for a, b in pairs]


def breaks(goal: Goal, whole: Term) -> Iterator[Term]:
    """Points at which the body's formula may change."""
    x, where, body = opened(goal, whole)
    for joint in joints(x, body):
        for root in roots(ring(goal.assuming(where)), joint, x):
            yield tidy(goal, root)


def substituted(work: Work, draft: Draft, known: Term, wanted: Term, c: Term, d: Term) -> Found:
    """`wanted` has the body of `known` at c*x + d, on the matching range. Its value in terms of `known`."""
    x, where, body = opened(draft.goal, known, wanted, c, d)
    draft = law(draft, "analysis.affine_substitution", work.show, x, R=where, f=body, c=c, d=d)
    at = {x: apply("add", apply("mul", c, x), d)}
    moved = apply("integral", x, substitute(where, at), substitute(body, at))
    there = moved.rebuild(x, range_at(wanted, x), moved.args[2])
    draft = same_range(work, draft, moved, there, *ends(draft.goal, wanted))
    values = {"f": there.args[2], "g": there.args[2], "h": body_at(wanted, x), "c": ONE, "d": ZERO}
    draft = law(draft, "calculus.linear_integral", work.show, x, D=there.args[1], **values)
    return draft, known / apply("abs", c)
