"""The rules of calculus: the sign of a derivative, concavity, and enclosures over boxes."""

from functools import lru_cache, partial

from flint import ctx

from derivations.kernel import intervals
from derivations.kernel.bounds import ORDERINGS, Bound, bounds, extent
from derivations.kernel.context import follows
from derivations.kernel.goals import Goal, RuleError, gap, require
from derivations.kernel.intervals import Box, Enclosure, Interval
from derivations.kernel.limits import limit
from derivations.terms import (
    FALSE,
    ZERO,
    Term,
    all_of,
    apply,
    continuous,
    derivative,
    negate,
    smooth,
    substitute,
    variables,
)
from derivations.terms.approach import Approach


def _inequality(goal: Goal, x: Term, *anchors: Term) -> tuple[str, Term, Goal]:
    """The claim as `0 relation f`, and the goal without the hypotheses that mention x."""
    relation, f = gap(goal.claim)
    require(relation in ("lt", "le"), "the claim is not an inequality")
    require(x.op in ("var", "rvar"), "{} is not a variable", x)
    require(all(x not in anchor.free for anchor in anchors), "an endpoint must not mention {}", x)
    require(FALSE not in smooth(f, x), "{} has no derivative in {}", f, x)
    return relation, f, goal.keeping(lambda hypothesis: x not in hypothesis.free)


def _regular(base: Goal, f: Term, x: Term, ends: list[Bound], claim: Term) -> list[Goal]:
    """f is continuous between the ends, and strictly between them it is smooth and the claim holds."""
    inside = base.assuming(*(end._replace(strict=True).on(x) for end in ends))
    return [
        base.assuming(*(end.on(x) for end in ends)).showing(all_of(continuous(f, x))),
        inside.showing(all_of(smooth(f, x))),
        inside.assuming(*smooth(f, x)).showing(claim),
    ]


def slope(goal: Goal, x: Term, anchor: Term, side: int, strictly: bool) -> list[Goal]:
    """The mean value theorem: 0 <= f at an anchor, and f rises as x moves away from it.

    x lies to the right of the anchor if side = 1, to the left if side = -1; hypotheses that bound x on
    that side are kept. With `strictly`, x is off the anchor and f rises strictly, which gives 0 < f.
    The subgoals: x is on that side; continuity; smoothness; the derivative's sign; the anchor.
    """
    require(side in (-1, 1), "the side is 1 or -1")
    relation, f, base = _inequality(goal, x, anchor)
    near, far = Bound(anchor, -side, False), [b for b in bounds(goal.hypotheses, x) if b.side == side]
    rises = Bound(ZERO, -side, strictly).on(derivative(f, x))
    at_anchor = apply("le" if strictly else relation, ZERO, substitute(f, {x: anchor}))
    return [
        goal.showing(near._replace(strict=strictly).on(x)),
        *_regular(base, f, x, [near, *far], rises),
        base.assuming(*(end.on(anchor) for end in far)).showing(at_anchor),
    ]


def slope_from_limit(goal: Goal, x: Term, end: tuple[Term, ...], side: int, strictly: bool) -> list[Goal]:
    """As `slope`, from the limit of f at an open end: a term, or none for an infinite one.

    The subgoals: x is on that side of the end; continuity; smoothness; the derivative's sign; the limit.
    """
    require(side in (-1, 1) and len(end) <= 1, "the side is 1 or -1, and there is at most one end")
    relation, f, base = _inequality(goal, x, *end)
    near = [Bound(value, -side, True) for value in end]
    far = [b for b in bounds(goal.hypotheses, x) if b.side == side]
    region = base.assuming(*(b.on(x) for b in near + far))
    rises = Bound(ZERO, -side, strictly).on(derivative(f, x))
    value = limit(region, f, x, end[0] if end else None, side)
    apart = (b._replace(strict=True).on(start) for b in far for start in end)
    return [
        goal.showing(all_of(b.on(x) for b in near)),
        *_regular(base, f, x, near + far, rises),
        base.assuming(*apart).showing(apply("le" if strictly else relation, ZERO, value)),
    ]


def leading(goal: Goal, x: Term, f: Term, end: tuple[Term, ...], side: int) -> list[Goal]:
    """Use the limit that leading terms give for f, as x nears an end from one side, or with none grows."""
    require(side in (-1, 1) and len(end) <= 1, "the side is 1 or -1, and there is at most one end")
    goal.require_fresh(x, *end)
    way = Approach(x, Bound(end[0], -side, True).on(x), end[0]) if end else Approach(x, x > 0, None)
    value = limit(goal.assuming(way.where), f, x, way.point, side if end else -1)
    return [goal.assuming(way.tends(f, value))]


def concave(goal: Goal, x: Term, low: Term, high: Term, strictly: bool, by_limits: bool) -> list[Goal]:
    """A concave f with 0 <= f at both ends of an interval has 0 <= f between them.

    With `strictly`, x is strictly inside and f'' < 0, which gives 0 < f. With `by_limits`, x is strictly
    inside and the limits of f stand for its values at the ends. The subgoals: x is between the ends;
    continuity; smoothness; the second derivative's sign; each end.
    """
    relation, f, base = _inequality(goal, x, low, high)
    ends = [Bound(low, -1, by_limits), Bound(high, 1, by_limits)]
    region = base.assuming(*(end.on(x) for end in ends))
    bends = Bound(ZERO, 1, strictly).on(derivative(derivative(f, x), x))
    values = [
        limit(region, f, x, e.value, -e.side) if by_limits else substitute(f, {x: e.value}) for e in ends
    ]
    apart = base.assuming(low < high if by_limits else low <= high)
    return [
        goal.showing(all_of(end._replace(strict=strictly or by_limits).on(x) for end in ends)),
        *_regular(base, f, x, ends, bends),
        *(apart.showing(apply("le" if strictly else relation, ZERO, value)) for value in values),
    ]


def boxes(goal: Goal, cuts: tuple[Term, ...], precision: int) -> list[Goal]:
    """Cut the box that the hypotheses give, until on each part the claim holds or a hypothesis fails.

    `cuts` lists the tree of parts depth first, lower part first: `x <= number` to cut, `true` to stop.
    """
    require(16 <= precision <= 4096, "the precision is between 16 and 4096 bits")
    with ctx.workprec(precision):
        parts = [whole_box(goal)]
        for cut in cuts:
            require(parts, "there are more cuts than parts")
            box = parts.pop()
            match cut:
                case Term("le", (x, Term("num") as at)) if x in box:
                    parts += reversed(halves(box, x, intervals.point(at.value)))
                case Term("true"):
                    require(holds_on(goal, box), "enclosures do not show {} on one part", goal.claim)
                case _:
                    raise RuleError(f"{cut} is not a cut")
    require(not parts, "a part of the box is left over")
    return []


def whole_box(goal: Goal) -> Box:
    return {x: extent(goal.hypotheses, x) for x in variables(goal.claim, *goal.hypotheses)}


def halves(box: Box, x: Term, at: Interval) -> list[Box]:
    return [{**box, x: (box[x][0], at[1])}, {**box, x: (at[0], box[x][1])}]


def holds_on(goal: Goal, box: Box) -> bool:
    """Whether enclosures show the goal on the box, at the current precision."""
    known = partial(follows, goal.hypotheses)
    enclosure = Enclosure(box, known)
    enough = [goal.claim, *map(negate, goal.hypotheses)]
    if any(enclosure.truth(formula) for formula in enough):
        return True
    sharp = [f for f in enough if f.op in ORDERINGS and f.size > 3 and enclosure.truth(f) is None]
    return any(_by_gradient(formula, box) for formula in sharp)


_derivative = lru_cache(maxsize=256)(derivative)


@lru_cache(maxsize=256)
def _gradient(f: Term) -> tuple[Term, dict[Term, Term]]:
    """The condition for f to be smooth in every variable, and its partial derivatives."""
    conditions = [condition for x in variables(f) for condition in smooth(f, x)]
    if FALSE in conditions:
        return FALSE, {}
    return all_of(conditions), {x: derivative(f, x) for x in variables(f)}


def _by_gradient(formula: Term, box: Box) -> bool:
    """The mean value form, centred at the worse end in each variable in which f is monotone."""
    relation, f = gap(formula)
    regular, partials = _gradient(f)
    enclosure = Enclosure(box)  # the whole box counts here, also where a hypothesis fails
    if not enclosure.truth(regular):
        return False
    centre, change = {}, intervals.point(ZERO.value)
    for x, partial_derivative in partials.items():
        low, high = box[x]
        rate = _sharpened(partial_derivative, x, enclosure, 2 if len(partials) == 1 else 0)
        middle = low if rate[0] >= 0 else high if rate[1] <= 0 else ((low + high) / 2).mid()
        if not (middle.is_finite() and low <= middle <= high):
            return False
        centre[x] = middle, middle
        change = intervals.add(change, intervals.mul(rate, intervals.add(box[x], intervals.neg(centre[x]))))
    least = intervals.add(Enclosure(centre)(f), change)[0]
    return bool(least > 0 if relation == "lt" else least >= 0)


def _sharpened(g: Term, x: Term, enclosure: Enclosure, order: int) -> Interval:
    """An enclosure of a smooth g in x alone, narrowed by nested mean value forms until it has a sign."""
    plain, (low, high) = enclosure(g), enclosure(x)
    middle = ((low + high) / 2).mid()
    if not (order and plain[0] < 0 < plain[1] and middle.is_finite() and low <= middle <= high):
        return plain
    rate = _sharpened(_derivative(g, x), x, enclosure, order - 1)
    change = intervals.mul(rate, intervals.add((low, high), intervals.neg((middle, middle))))
    narrow = intervals.add(Enclosure({x: (middle, middle)})(g), change)
    return max(plain[0], narrow[0]), min(plain[1], narrow[1])
