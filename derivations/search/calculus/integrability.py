"""Showing that an integral exists."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations_with_replacement, islice

from derivations.kernel import Goal, Proof
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus import ranges
from derivations.search.calculus.continuity import continuous
from derivations.search.calculus.estimates import guesses
from derivations.search.calculus.integrals import integral_value
from derivations.search.calculus.limits import limit
from derivations.search.calculus.totals import exists, exists_by_parts, opened
from derivations.search.calculus.work import Work, law
from derivations.search.drafts import Draft, Stuck
from derivations.search.structures.atoms import atoms, evident
from derivations.terms import ONE, ZERO, Term, all_of, apply, lift, substitute, total
from derivations.terms.approach import Approach
from derivations.terms.binders import body_at, range_at

_POWERS = (lift(2), lift(Fraction(9, 8)))


def _below(
    work: Work, draft: Draft, whole: Term, x: Term, on: Term, f: Term, g: Term, c: Term = ONE
) -> Draft:
    """The body is at most c * (|f| + |g|) in size, and those are integrable on a range that is as large."""
    where, body = range_at(whole, x), body_at(whole, x)
    size = apply("abs", body) <= c * apply("abs", f) + c * apply("abs", g)
    if not work.holds(draft.goal.assuming(where), all_of((on, size))):
        raise Stuck(draft.goal)
    return law(
        draft, "analysis.integrable_dominated", work.show, x, D=where, R=on, f=f, g=g, h=body, c=c, d=c
    )


def _unknowns(term: Term) -> set[object]:
    return {part.data for part in term.walk() if part.op in ("call", "rvar")}


def _supposed(work: Work, draft: Draft, whole: Term) -> Draft:
    """By comparison with what the hypotheses call integrable."""
    x, where, body = opened(draft.goal, whole)
    known = [
        (range_at(h, x), body_at(h, x))
        for h in draft.goal.hypotheses
        if h.op == "integrable" and _unknowns(h.args[2]) & _unknowns(body)
    ]
    known = [(on, f) for on, f in known if on is where or work.holds(draft.goal.assuming(where), on)]
    known.sort(key=lambda pair: pair[1] is not body)
    for (on, f), (other, g) in islice(combinations_with_replacement(known, 2), 10):
        with suppress(Stuck):
            if on is other:
                return _below(work, draft, whole, x, on, f, g, ONE if f is body else lift(2))
    raise Stuck(draft.goal)


def _by_continuity(work: Work, draft: Draft, whole: Term) -> Draft:
    (low, high), (x, where, body) = ranges.ends(draft.goal, whole), opened(draft.goal, whole)
    if low is not None and high is not None:
        if work.holds(draft.goal, high <= low):
            return law(draft, "analysis.null_integral", work.show, x, D=where, f=body)
        return law(draft, "analysis.integrable_continuous", work.show, x, f=body, a=low, b=high)
    if low is None and high is None:
        return ranges.cut(work, draft, whole, ZERO)
    end = high if low is None else low
    assert end is not None
    name, closed, at = ("left", x <= end, -x) if low is None else ("right", end <= x, x)
    draft = draft.have(continuous(x, closed, body), work.show)
    for p in _POWERS:
        with suppress(Stuck):
            found, value = limit(
                work, draft, Approach(x, x > 0, None), apply("mul", x**p, substitute(body, {x: at}))
            )
            return law(found, f"analysis.decay_{name}", evident, x, f=body, a=end, p=p, L=value)
    raise Stuck(draft.goal)


def _majorants(work: Work, goal: Goal, whole: Term, x: Term) -> Iterator[Term]:
    body, finite = body_at(whole, x), [end for end in ranges.ends(goal, whole) if end is not None]
    found = guesses(work, goal.assuming(range_at(whole, x)), x, body)
    yield from found
    if len(found) > 1:
        yield total(apply("abs", guess) for guess in found)
    if len(finite) == 2 and atoms(["call"], body):  # it may be monotone
        yield total(apply("abs", substitute(body, {x: end})) for end in finite)
    if body.op == "abs":
        yield body.args[0]


def _by_bounds(work: Work, draft: Draft, whole: Term) -> Draft:
    x, where, _ = opened(draft.goal, whole)
    for bound in _majorants(work, draft.goal, whole, x):
        with suppress(Stuck):
            return _below(work, draft, whole, x, where, bound, bound)
    raise Stuck(draft.goal)


def _by_value(work: Work, draft: Draft, whole: Term) -> Draft:
    return integral_value(work, draft, whole)[0]


def _in_pieces(work: Work, draft: Draft, whole: Term) -> Draft:
    """Cut the range where the formula changes, or where that of a hypothesis ends."""
    goal = draft.goal
    points = list(ranges.breaks(goal, whole))
    for h in (h for h in goal.hypotheses if h.op == "integrable" and _unknowns(h) & _unknowns(whole)):
        with suppress(Stuck):
            points += [end for end in ranges.ends(goal, h) if end is not None]
    if ranges.ends(goal, whole) == (ZERO, None):
        points.append(ONE)  # each end may need a method of its own
    for point in dict.fromkeys(points):
        if all(ranges.is_inside(work, goal, whole, point)):
            with suppress(Stuck):
                return ranges.cut(work, draft, whole, point)
    raise Stuck(goal)


def _standard(work: Work, draft: Draft, whole: Term) -> Draft:
    standard = ranges.over_open_interval(draft.goal, whole)
    return ranges.same_range(work, draft, standard, whole, *ranges.ends(draft.goal, whole))


def prove_integrable(work: Work, goal: Goal) -> Proof:
    whole = apply("integral", *goal.claim.args)
    methods = [_supposed, exists_by_parts]
    with suppress(Stuck):
        is_standard = ranges.over_open_interval(goal, whole) is whole
        rest = [_by_continuity, exists_by_parts, _by_bounds, _by_value, _in_pieces]
        if atoms(("ind", "sign", "piecewise"), whole.args[2]):
            rest = [_in_pieces, exists_by_parts, _by_bounds, _by_continuity, _by_value]
        methods = [_supposed, *(rest if is_standard else [_standard])]
    with work.once(goal, exists(whole)):
        for method in methods:
            with suppress(Stuck, TooLarge):
                return method(work, Draft(goal), whole).by(evident)
        raise Stuck(goal)
