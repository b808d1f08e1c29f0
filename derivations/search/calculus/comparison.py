"""Relations between integrals, or between series, that have no closed form."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations, product

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.algebra import branches
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus import ranges, series
from derivations.search.calculus.antiderivatives import monomials, quotient, rate
from derivations.search.calculus.estimates import guesses
from derivations.search.calculus.integrals import by_antiderivative
from derivations.search.calculus.totals import TOTALS, combined, exists, opened, ordered, with_body
from derivations.search.calculus.work import Found, Work, law, learnt, plain, simplified, tidy
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.scalar.forms import KINKS
from derivations.search.structures.atoms import (
    atoms,
    evident,
    exposed,
    linear_in,
    new,
    one_name_each,
    replaced,
)
from derivations.terms import (
    COMPARISONS,
    ONE,
    TRUE,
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
from derivations.terms.approach import series as series_of
from derivations.terms.binders import body_at, limits, over, range_at
from derivations.terms.binding import alike

_ALL = (*TOTALS, "oriented")
_MOST_REWRITES = 24


def _totals(goal: Goal, ops: tuple[str, ...] = TOTALS) -> list[Term]:
    return atoms(ops, goal.claim, *plain(goal))


def _same_range(a: Term, b: Term) -> bool:
    return a.op == b.op and alike(*(whole.rebuild(*whole.args[:2], ZERO) for whole in (a, b)))


# Writing the totals over common ranges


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
    for other in _totals(goal):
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
    for other in _totals(draft.goal, ("integral",)) if whole.op == "integral" else ():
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


def _put(work: Work, draft: Draft, old: Term, found: Found) -> Draft:
    inner, value = found
    return learnt(draft, inner, eq(old, value), work.show).then("rewrite", old, value, by=evident)


def _aligned(work: Work, draft: Draft) -> Draft:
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
        for method, whole in product(methods, _totals(draft.goal, _ALL)):
            if (method, whole) not in tried:
                tried.add((method, whole))
                with suppress(Stuck, TooLarge, NotDifferentiable):
                    draft = _put(work, draft, whole, method(work, Draft(draft.goal), whole))
                    break
        else:
            break
    return draft


# Facts about the totals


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


def bounded(work: Work, draft: Draft, whole: Term) -> Iterator[Draft]:
    """Ever more bounds on a total, from bounds on its body."""
    x, where, body = opened(draft.goal, whole)
    inside = draft.goal.assuming(where)
    for guess in guesses(work, inside, x, body):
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
        whole for k, whole in enumerate(own) if not any(_same_range(whole, other) for other in own[:k])
    ):
        parts = [(weights[whole], whole) for whole in own if _same_range(whole, first)]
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
                break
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
    known = [(whole, value) for whole, value in known if whole not in own and _same_range(whole, first)]
    for whole, value in known if rest is not ZERO else ():
        if work.holds(goal, ne(value, 0)):
            yield [(tidy(goal, rest / value), whole)]
    others = [whole for whole in _totals(goal) if whole not in own and _same_range(whole, first)][:2]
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
    found = _totals(goal, ("integral",))
    for mixed, square in permutations(found, 2):
        x, where, body = opened(goal, mixed, square)
        f = body_at(square, x)
        if not _same_range(mixed, square) or f.op != "pow" or f.args[1].data != 2:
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
            twins = (t for t in found if _same_range(t, gg) and work.holds(inside, eq(body_at(t, x), g**2)))
            twin = next(twins, None)
            more = work.value_of(more, gg)[0] if twin is None else combined(work, more, gg, [(ONE, twin)])
            more = law(more, "means.cauchy_schwarz_integral", work.show, x, R=where, f=f, g=g)
            yield signed(work, signed(work, more, ff), gg)


def _expanded(work: Work, draft: Draft) -> Iterator[Draft]:
    """Multiply each body out, and then add the signs and the bounds of what is left."""
    for whole in _totals(draft.goal):
        if (
            whole in _totals(draft.goal)
            and (found := _reduced(work, Draft(draft.goal), whole))[1] is not whole
        ):
            draft = _put(work, draft, whole, found)
    draft = one_name_each(draft)
    for whole in _totals(draft.goal):
        with suppress(Stuck):
            draft = signed(work, draft, whole)
    yield draft
    yield from _cauchy_schwarz(work, draft)
    for whole in atoms(TOTALS, draft.goal.claim):
        for draft in bounded(work, draft, whole):  # noqa: B020
            yield draft


def _open_test(work: Work, goal: Goal) -> Term | None:
    """What has to be told apart first: the direction of an integral, or the branch of a kink around one."""
    for _, a, b in (whole.args for whole in _totals(goal, ("oriented",))):
        if not (work.holds(goal, a <= b) or work.holds(goal, b <= a)):
            return a <= b
    for kink in (kink for kink in atoms(KINKS, goal.claim) if atoms(_ALL, kink)):
        test = branches(kink)[0][0]
        if not (work.holds(goal, test) or work.holds(goal, negate(test))):
            return test
    return None


#: More facts about the totals of a goal, as ever longer drafts.
Facts = Callable[[Work, Draft], Iterator[Draft]]


def compare(work: Work, goal: Goal, *more: Facts) -> Proof:
    if goal.claim.op not in COMPARISONS or not atoms(_ALL, goal.claim, *plain(goal)):
        raise Stuck(goal)
    if (test := _open_test(work, goal)) is not None:
        return step(goal, "cases", test, by=lambda case: compare(work, case, *more))
    kinks = [kink for kink in atoms(KINKS, goal.claim) if atoms(_ALL, kink)]
    draft = work.rewritten(Draft(goal), kinks, KINKS)
    if bounded_slopes := tuple(h for h in draft.goal.hypotheses if h.op == "lipschitz"):
        draft = draft.then("unfold", "lipschitz", bounded_slopes)
    draft = _aligned(work, draft)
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
    if draft.steps and not _totals(draft.goal):
        return draft.by(work.search.solve)
    raise Stuck(goal)
