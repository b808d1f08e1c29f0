"""Relations between integrals, or between series, that have no closed form."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations, product

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.algebra import branches
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus import ranges, series
from derivations.search.calculus.alignment import ALL_TOTALS, aligned, put_value, share_a_range, totals_in
from derivations.search.calculus.antiderivatives import monomials, quotient, rate
from derivations.search.calculus.estimates import guesses
from derivations.search.calculus.integrals import by_antiderivative
from derivations.search.calculus.totals import TOTALS, combined, opened, ordered, with_body
from derivations.search.calculus.work import Found, Work, law, learnt, plain, simplified, tidy
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.scalar.forms import KINKS
from derivations.search.structures.atoms import (
    atoms,
    exposed,
    linear_in,
    new,
    one_name_each,
    replaced,
)
from derivations.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    NotDifferentiable,
    Term,
    apply,
    eq,
    ne,
    negate,
    substitute,
    total,
)
from derivations.terms.binders import body_at


def signed(work: Work, draft: Draft, whole: Term) -> Draft:
    """That a total has the sign of its body, if that has one."""
    x, where, _ = opened(draft.goal, whole)
    zero = with_body(whole, x, ZERO)
    for low, high in ((zero, whole), (whole, zero)):
        if work.holds(draft.goal.assuming(where), body_at(low, x) <= body_at(high, x)):
            inner = combined(work, Draft(draft.goal), zero, [(ZERO, whole)])
            return learnt(
                draft, ordered(work, inner, low, high), whole >= 0 if low is zero else whole <= 0, work.show
            )
    return draft


def _unknowns(term: Term) -> int:
    return len(atoms(["call"], term))


def bounded(work: Work, draft: Draft, whole: Term) -> Iterator[Draft]:
    """Ever more bounds on a total, from bounds on its body."""
    x, where, body = opened(draft.goal, whole)
    inside = draft.goal.assuming(where)
    found = [min(g, simplified(inside, g), key=_unknowns) for g in guesses(work, inside, x, body)]
    for guess in sorted(dict.fromkeys(found), key=_unknowns):
        other = with_body(whole, x, guess)
        for low, high in ((whole, other), (other, whole)):
            if work.holds(inside, body_at(low, x) <= body_at(high, x)):
                with suppress(Stuck):
                    inner, value = _reduced(work, Draft(draft.goal), other)
                    fact = whole <= value if low is whole else value <= whole
                    draft = learnt(draft, ordered(work, inner, low, high), fact, work.show)
                    yield draft


def _reduced(work: Work, draft: Draft, whole: Term) -> Found:
    """A total as a combination of those of its monomials, with values for those that have one."""
    with suppress(Stuck):
        return work.value_of(draft, whole)
    x, where, body = opened(draft.goal, whole)
    parts = [(c, with_body(whole, x, term)) for c, term in monomials(draft.goal.assuming(where), body, x)]
    if [part.args[2] for _, part in parts] in ([body], []):
        return draft, whole
    try:
        draft = combined(work, draft, whole, parts)
    except Stuck:
        return draft, whole
    values = []
    for c, part in parts:
        value = part
        with suppress(Stuck):
            draft, value = work.value_of(draft, part)
        values.append(c * value)
    return draft, total(values)


def _pointwise(work: Work, draft: Draft) -> Iterator[Draft]:
    """Join the totals over each range into one, less some multiple of each that a hypothesis speaks of."""
    goal = draft.goal
    own, difference = atoms(TOTALS, goal.claim), gap(goal.claim)[1]
    found = linear_in(goal, difference, own)
    weights = dict(zip(own, found[1], strict=True)) if found else _tangent_weights(goal, difference, own)
    joined = []
    for first in (
        whole for k, whole in enumerate(own) if not any(share_a_range(whole, other) for other in own[:k])
    ):
        parts = [(weights[whole], whole) for whole in own if share_a_range(whole, first)]
        x, where, _ = opened(goal, first, difference)
        rest = tidy(goal, difference - total(c * whole for c, whole in parts))
        for extra in _multiples(work, goal, first, own, rest):
            used = [*parts, *extra]
            body = tidy(goal.assuming(where), total(c * body_at(whole, x) for c, whole in used))
            whole = with_body(first, x, body)
            if not extra:
                more = combined(work, draft, whole, used)
                with suppress(Stuck):
                    draft = work.value_of(more, whole)[0]
                    break
                draft = more
                joined.append(whole)
            if work.holds(goal.assuming(where), body >= 0) or (
                not extra and work.holds(goal.assuming(where), body <= 0)
            ):
                for _, part in extra:
                    with suppress(Stuck):
                        draft = work.value_of(draft, part)[0]
                draft = signed(work, combined(work, draft, whole, used), whole)
                yield draft
    yield draft
    for whole in joined:
        for draft in bounded(work, draft, whole):  # noqa: B020
            yield draft


def _multiples(
    work: Work, goal: Goal, first: Term, own: list[Term], rest: Term
) -> Iterator[list[tuple[Term, Term]]]:
    """Multiples of totals with known values, which may stand for the rest of the claim."""
    yield []
    known = [(a, b) for h in plain(goal) if h.op == "eq" for a, b in (h.args, h.args[::-1]) if a.op in TOTALS]
    with suppress(Stuck):
        low, high = ranges.ends(goal, first) if first.op == "integral" else (None, None)
        known += [] if low is None or high is None else [(first.rebuild(*first.args[:2], ONE), high - low)]
    known = [(whole, value) for whole, value in known if whole not in own and share_a_range(whole, first)]
    for whole, value in known if rest is not ZERO else ():
        if work.holds(goal, ne(value, 0)):
            yield [(tidy(goal, rest / value), whole)]
    others = [whole for whole in totals_in(goal) if whole not in own and share_a_range(whole, first)][:2]
    for signs in product((ZERO, ONE, -ONE), repeat=len(others)):
        if found := [(c, whole) for c, whole in zip(signs, others, strict=True) if c is not ZERO]:
            yield found


def _by_endpoint(work: Work, draft: Draft) -> Iterator[Draft]:
    """The claim's bound on an integral, as a function of one end, may serve as an antiderivative."""
    goal = draft.goal
    own = atoms(["integral"], goal.claim)
    if len(own) != 1 or (found := linear_in(goal, gap(goal.claim)[1], own)) is None:
        return
    (whole,), bound = own, quotient(goal, -found[0], found[1][0])
    x, where, body = opened(goal, whole, bound)
    for end, side in zip(ranges.ends(goal, whole), (-1, 1), strict=True):
        if end is not None and end.op == "var" and end in bound.free - body.free:
            primitive = substitute(side * bound, {end: x})
            other = with_body(whole, x, rate(goal.assuming(where), primitive, x))
            for low, high in ((whole, other), (other, whole)):
                if work.holds(goal.assuming(where), body_at(low, x) <= body_at(high, x)):
                    more, value = by_antiderivative(work, draft, other, x, primitive)
                    yield ordered(work, work.evaluated(more, value)[0], low, high)


def _tangent_weights(goal: Goal, difference: Term, own: list[Term]) -> dict[Term, Term]:
    """The claim's rate of change in each total, as in Jensen's inequality."""
    slot = new("slot", goal)
    try:
        rates = {whole: rate(goal, replaced(difference, {whole: slot}), slot) for whole in own}
    except NotDifferentiable:
        raise Stuck(goal) from None
    return {whole: substitute(value, {slot: whole}) for whole, value in rates.items()}


def _cauchy_schwarz(work: Work, draft: Draft) -> Iterator[Draft]:
    goal = draft.goal
    found = totals_in(goal, ("integral",))
    for mixed, square in permutations(found, 2):
        x, where, body = opened(goal, mixed, square)
        f = body_at(square, x)
        if not share_a_range(mixed, square) or f.op != "pow" or f.args[1].data != 2:
            continue
        f, inside = f.args[0], goal.assuming(where)
        g = body if f.op == "abs" and f.args[0] is body else quotient(inside, body, f)
        if f.op == "abs" and g is not body:
            g = quotient(inside, body, f.args[0]) if "abs" not in {p.op for p in exposed(body)} else g
        if any(x in d.args[1].free for d in atoms(["div"], g)) and "call" in {p.op for p in exposed(g)}:
            continue
        if body.op == "abs":
            f, g = apply("abs", f), apply("abs", quotient(inside, body.args[0], f))
        with suppress(Stuck):
            ff, gg, fg = (with_body(mixed, x, each) for each in (f**2, g**2, apply("mul", f, g)))
            more = combined(work, combined(work, draft, ff, [(ONE, square)]), fg, [(ONE, mixed)])
            twins = (t for t in found if share_a_range(t, gg) and work.holds(inside, eq(body_at(t, x), g**2)))
            twin = next(twins, None)
            more = work.value_of(more, gg)[0] if twin is None else combined(work, more, gg, [(ONE, twin)])
            more = law(more, "means.cauchy_schwarz_integral", work.show, x, R=where, f=f, g=g)
            yield signed(work, signed(work, more, ff), gg)


def _expanded(work: Work, draft: Draft) -> Iterator[Draft]:
    """Multiply each body out, and then add the signs and the bounds of what is left."""
    for whole in totals_in(draft.goal):
        if (
            whole in totals_in(draft.goal)
            and (found := _reduced(work, Draft(draft.goal), whole))[1] is not whole
        ):
            draft = put_value(work, draft, whole, found)
    draft = one_name_each(draft)
    for whole in totals_in(draft.goal):
        with suppress(Stuck):
            draft = signed(work, draft, whole)
    yield draft
    yield from _cauchy_schwarz(work, draft)
    for whole in atoms(TOTALS, draft.goal.claim):
        for draft in bounded(work, draft, whole):  # noqa: B020
            yield draft


def _open_test(work: Work, goal: Goal) -> Term | None:
    """What has to be told apart first: the direction of an integral, or the branch of a kink around one."""
    for _, a, b in (whole.args for whole in totals_in(goal, ("oriented",))):
        if not (work.holds(goal, a <= b) or work.holds(goal, b <= a)):
            return a <= b
    for kink in (kink for kink in atoms(KINKS, goal.claim) if atoms(ALL_TOTALS, kink)):
        test = branches(kink)[0][0]
        if not (work.holds(goal, test) or work.holds(goal, negate(test))):
            return test
    return None


#: More facts about the totals of a goal, as ever longer drafts.
Facts = Callable[[Work, Draft], Iterator[Draft]]


def compare(work: Work, goal: Goal, *more: Facts) -> Proof:
    if goal.claim.op not in COMPARISONS or not atoms(ALL_TOTALS, goal.claim, *plain(goal)):
        raise Stuck(goal)
    if (test := _open_test(work, goal)) is not None:
        return step(goal, "cases", test, by=lambda case: compare(work, case, *more))
    kinks = [kink for kink in atoms(KINKS, goal.claim) if atoms(ALL_TOTALS, kink)]
    draft = work.rewritten(Draft(goal), kinks, KINKS)
    if bounded_slopes := tuple(h for h in draft.goal.hypotheses if h.op == "lipschitz"):
        draft = draft.then("unfold", "lipschitz", bounded_slopes)
    draft = aligned(work, draft)
    if _open_test(work, draft.goal) is not None and draft.goal != goal:
        return draft.by(lambda left: compare(work, left, *more))
    for facts in (
        lambda *_: iter([draft]),
        *more,
        _pointwise,
        _cauchy_schwarz,
        _by_endpoint,
        series.with_telescopes,
        _expanded,
    ):
        with suppress(Stuck, TooLarge, NotDifferentiable):
            for informed in facts(work, draft):
                with suppress(Stuck):
                    return work.closed(informed)
    if draft.steps and not totals_in(draft.goal):
        return draft.by(work.search.solve)
    raise Stuck(goal)
