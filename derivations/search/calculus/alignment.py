"""Writing the integrals and the series of a goal over common ranges, with plain variables."""

from collections.abc import Callable
from contextlib import suppress
from itertools import product

from derivations.kernel import Goal
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus import ranges, series
from derivations.search.calculus.antiderivatives import quotient, rate
from derivations.search.calculus.integrals import by_antiderivative
from derivations.search.calculus.totals import TOTALS, combined, exists, opened, with_body
from derivations.search.calculus.work import Found, Work, law, learnt, plain, simplified, tidy
from derivations.search.drafts import Draft, Stuck
from derivations.search.structures.atoms import (
    atoms,
    evident,
    indexed,
    new,
    one_name_each,
    replaced,
)
from derivations.terms import (
    ONE,
    TRUE,
    ZERO,
    NotDifferentiable,
    Term,
    apply,
    eq,
    substitute,
    total,
)
from derivations.terms.approach import series as series_of
from derivations.terms.binders import body_at, limits, over, range_at
from derivations.terms.binding import alike

ALL_TOTALS = (*TOTALS, "oriented")
_MOST_REWRITES = 24


def totals_in(goal: Goal, ops: tuple[str, ...] = TOTALS) -> list[Term]:
    return atoms(ops, goal.claim, *plain(goal))


def share_a_range(a: Term, b: Term) -> bool:
    return a.op == b.op and alike(*(whole.rebuild(*whole.args[:2], ZERO) for whole in (a, b)))


def _in_plain_form(work: Work, draft: Draft, whole: Term) -> Found:
    """Over an open interval, and with formulas for the functions that have them."""
    if whole.op == "oriented":
        return ranges.directed(work, draft, whole)
    with suppress(Stuck):
        if whole.op == "integral" and (standard := ranges.over_open_interval(draft.goal, whole)) is not whole:
            return ranges.same_range(work, draft, standard, whole, *ranges.ends(draft.goal, whole)), standard
    x, where, body = opened(draft.goal, whole)
    draft, formula = work.throughout(draft, x, where, body, kinks=True)
    if formula is body:
        raise Stuck(draft.goal)
    other = with_body(whole, x, formula)
    return combined(work, draft.have(exists(whole), work.show), other, [(ONE, whole)]), other


def _with_plain_argument(work: Work, draft: Draft, whole: Term) -> Found:
    """Take for the variable the argument that all unknown functions have."""
    goal = draft.goal
    x, where, body = opened(goal, whole)
    arguments = {arg for part in atoms(("call", "derivative"), body) for arg in part.args if x in arg.free}
    inner = max(arguments, key=lambda arg: arg.order, default=x)
    if inner is x or whole.op == "oriented" or not inner.is_number:
        raise Stuck(goal)
    inside = goal.assuming(where)
    speed = rate(inside, inner, x)
    if x in speed.free:
        return _by_substitution(work, draft, whole, x, inner, speed)
    if len(arguments) > 1:
        raise Stuck(goal)
    offset, y = tidy(goal, substitute(inner, {x: ZERO})), new("y", goal, whole, x)
    back = substitute(substitute(substitute(body, {inner: y}), {x: tidy(goal, (y - offset) / speed)}), {y: x})
    if whole.op == "series":
        known = series_of(x, tidy(goal, series.start(whole) + offset), back)
        if speed is not ONE:
            raise Stuck(goal)
        return series.shifted(work, draft, whole, known), known
    images = [
        None if end is None else tidy(goal, substitute(inner, {x: end})) for end in ranges.ends(goal, whole)
    ]
    low, high = images if work.holds(goal, speed > 0) else images[::-1]
    known = ranges.between(x, low, high, back)
    with suppress(Stuck):
        draft = ranges.substituted(
            work, draft, whole, known, tidy(goal, 1 / speed), tidy(goal, -offset / speed)
        )[0]
    draft, value = ranges.substituted(work, draft, known, whole, speed, offset)
    return draft, tidy(goal, value)


def _by_substitution(work: Work, draft: Draft, whole: Term, x: Term, inner: Term, speed: Term) -> Found:
    """The integral of g(inner) * inner' is one of g."""
    goal = draft.goal
    if whole.op != "integral":
        raise Stuck(goal)
    (low, high), y = ranges.ends(goal, whole), new("y", goal, whole, x)
    inside = goal.assuming(range_at(whole, x))
    outer = replaced(quotient(inside, body_at(whole, x), speed), {simplified(inside, inner): y, inner: y})
    if x in outer.free or low is None or high is None:
        raise Stuck(goal)
    first = tidy(goal, substitute(inner, {x: low}))
    primitive = apply("oriented", apply("lambda", y, TRUE, outer), first, inner)
    draft, value = by_antiderivative(work, draft, whole, x, primitive)
    return work.evaluated(draft, value)[0], value


def _at_common_points(work: Work, draft: Draft, whole: Term) -> Found:
    """Cut the range where that of another total ends."""
    goal = draft.goal
    for part in indexed(["sum"], goal.claim) if whole.op == "series" else ():
        first, last = limits(part)
        if first is series.start(whole) and work.holds(goal, first <= last + 1):
            x, _, body = opened(goal, whole, part)
            values = {"f": body, "a": first, "b": last + 1, "c": last}
            draft = law(draft.have(exists(whole), work.show), "calculus.first_terms", work.show, x, **values)
            return draft, over("sum", x, first, last, body) + series_of(x, last + 1, body)
    for other in totals_in(goal):
        if other.op == whole.op == "series":
            first, later = series.start(whole), series.start(other)
            if not work.holds(goal, later <= first) and work.holds(goal, first <= later):
                draft, head = series.split(work, draft.have(exists(whole), work.show), whole, later)
                return draft, head + series_of(whole.args[0], later, whole.args[2])
        elif other.op == whole.op == "integral":
            for point in (end for end in ranges.ends(goal, other) if end is not None):
                if all(ranges.is_inside(work, goal, whole, point)):
                    return ranges.cut(work, draft, whole, point), total(ranges.pieces(goal, whole, point))
    raise Stuck(goal)


def _reflected(work: Work, draft: Draft, whole: Term) -> Found:
    """An integral of an even or an odd function over negative numbers is one over positive numbers."""
    goal = draft.goal
    low, high = ranges.ends(goal, whole) if whole.op == "integral" else (None, None)
    x, where, body = opened(goal, whole)
    for sign in (ONE, -ONE) if high is not None and work.holds(goal, high <= 0) else ():
        if high is not None and work.holds(goal.assuming(where), eq(body, sign * substitute(body, {x: -x}))):
            image = ranges.between(
                x, tidy(goal, -high), None if low is None else tidy(goal, -low), sign * body
            )
            return ranges.substituted(work, draft, image, whole, -ONE, ZERO)[0], image
    raise Stuck(goal)


def _with_same_ends(work: Work, draft: Draft, whole: Term) -> Found:
    for other in totals_in(draft.goal, ("integral",)) if whole.op == "integral" else ():
        x, where, body = opened(draft.goal, whole, other)
        if (on := range_at(other, x)).order < where.order:
            pairs = list(zip(*(ranges.ends(draft.goal, each) for each in (whole, other)), strict=True))
            if all(
                a is b or (a is not None and b is not None and work.holds(draft.goal, eq(a, b)))
                for a, b in pairs
            ):
                moved = whole.rebuild(x, on, body)
                return ranges.same_range(work, draft, whole, moved, None, None), moved
    raise Stuck(draft.goal)


def put_value(work: Work, draft: Draft, old: Term, found: Found) -> Draft:
    inner, value = found
    return learnt(draft, inner, eq(old, value), work.show).then("rewrite", old, value, by=evident)


def aligned(work: Work, draft: Draft) -> Draft:
    tried = set[tuple[object, Term]]()
    methods: tuple[Callable[[Work, Draft, Term], Found], ...] = (
        _in_plain_form,
        Work.value_of,
        _with_plain_argument,
        _with_same_ends,
        _reflected,
        _at_common_points,
    )
    for _ in range(_MOST_REWRITES):
        draft = one_name_each(draft)
        for method, whole in product(methods, totals_in(draft.goal, ALL_TOTALS)):
            if (method, whole) not in tried:
                tried.add((method, whole))
                with suppress(Stuck, TooLarge, NotDifferentiable):
                    draft = put_value(work, draft, whole, method(work, Draft(draft.goal), whole))
                    break
        else:
            break
    return draft
