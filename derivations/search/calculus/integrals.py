"""The values of integrals."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus import ranges
from derivations.search.calculus.antiderivatives import antiderivatives, monomials, quotient, rate
from derivations.search.calculus.derivatives import prove_slopes
from derivations.search.calculus.layers import by_layers
from derivations.search.calculus.limits import limit
from derivations.search.calculus.totals import (
    by_formula,
    by_linearity,
    combined,
    exists,
    has_value,
    opened,
    with_body,
)
from derivations.search.calculus.work import Found, Work, law, learnt, simplified, tidy
from derivations.search.drafts import Draft, Stuck
from derivations.search.lemmas import use
from derivations.search.structures.atoms import atoms, evident, operators
from derivations.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    NotDifferentiable,
    Term,
    apply,
    eq,
    exp,
    sqrt,
    substitute,
    total,
)
from derivations.terms.approach import Approach


def _null(work: Work, draft: Draft, whole: Term) -> Found:
    x, where, body = opened(draft.goal, whole)
    low, high = ranges.ends(draft.goal, whole)
    empty = low is not None and high is not None and work.holds(draft.goal, high <= low)
    if not empty and simplified(draft.goal.assuming(where), body) is not ZERO:
        raise Stuck(draft.goal)
    return law(draft, "analysis.null_integral", work.show, x, D=where, f=body), ZERO


def _in_pieces(work: Work, draft: Draft, whole: Term) -> Found:
    """Cut the range where the body's formula changes, or first tell the cases apart."""
    goal, (low, high) = draft.goal, ranges.ends(draft.goal, whole)
    again, statement = partial(integral_value, work, whole=whole), partial(has_value, whole)
    if low is not None and high is not None and not work.holds(goal, low <= high):
        return work.either(draft, low < high, again, statement)
    for point in ranges.breaks(goal, whole):
        sides = ranges.is_inside(work, goal, whole, point)
        if all(sides):
            left, right = ranges.pieces(goal, whole, point)
            draft, first = integral_value(work, draft, left)
            draft, second = integral_value(work, draft, right)
            return ranges.cut(work, draft, whole, point), first + second
        if False not in sides:
            end = [end for end in (low, high) if end is not None][sides.index(None)]
            return work.either(draft, end < point, again, statement)
    raise Stuck(goal)


def _has_unknowns(x: Term, body: Term) -> bool:
    return any(x in part.free for part in atoms(("call", "P", "E"), body))


def _fundamental(work: Work, draft: Draft, whole: Term) -> Found:
    x, where, body = opened(draft.goal, whole)
    if _has_unknowns(x, body) and "derivative" not in operators(body):
        raise Stuck(draft.goal)
    work.search.spend(draft.goal, 2 + body.size / 4)
    for primitive in antiderivatives(draft.goal.assuming(where), body, x):
        with suppress(Stuck):
            return by_antiderivative(work, draft, whole, x, primitive)
    raise Stuck(draft.goal)


def by_antiderivative(work: Work, draft: Draft, whole: Term, x: Term, primitive: Term) -> Found:
    (low, high), body = ranges.ends(draft.goal, whole), substitute(whole.args[2], {whole.args[0]: x})
    by = partial(prove_slopes, work)
    if low is not None and high is not None:
        with suppress(Stuck):
            found = draft.have(exists(whole), work.show)
            found = law(found, "analysis.fundamental", by, x, F=primitive, f=body, a=low, b=high)
            return found, substitute(primitive, {x: high}) - substitute(primitive, {x: low})
        if not work.holds(draft.goal, low < high):
            again = partial(integral_value, work, whole=whole)
            return work.either(draft, low < high, again, partial(has_value, whole))
    far, values = Approach(x, x > 0, None), {"F": primitive, "f": body}
    if low is None:
        draft, values["A"] = limit(work, draft, far, substitute(primitive, {x: -x}))
    else:
        (draft, values["A"]), values["a"] = limit(work, draft, Approach(x, low < x, low), primitive), low
    draft, values["B"] = limit(work, draft, far if high is None else Approach(x, x < high, high), primitive)
    values |= {} if high is None else {"b": high}
    name = f"analysis.fundamental_{'inf' if low is None else 'a'}_{'inf' if high is None else 'b'}"
    return law(draft, name, partial(_tame, work, by), x, **values), values["B"] - values["A"]


def _tame(work: Work, by: Callable[[Goal], Proof], goal: Goal) -> Proof:
    """A sign is quicker to show than integrability."""
    for part in reversed(goal.claim.args) if goal.claim.op == "or" else ():
        with suppress(Stuck):
            return Draft(goal).have(part, work.show).by(evident)
    if goal.claim.op == "or":
        raise Stuck(goal)
    return by(goal)


def _gaussian(work: Work, draft: Draft, whole: Term) -> Found:
    """A polynomial times exp(q), with q quadratic, is a derivative plus a multiple of exp(q)."""
    goal, (low, high) = draft.goal, ranges.ends(draft.goal, whole)
    x, where, body = opened(goal, whole)
    inside = goal.assuming(where)
    growth = total(part.args[0] for part in atoms(["exp"], simplified(inside, body)) if x in part.free)
    change = rate(inside, growth, x)
    bend = rate(inside, change, x)
    if x in bend.free or (low is not None and high is not None) or not work.holds(goal, bend < 0):
        raise Stuck(goal)
    centre = tidy(goal, -substitute(change, {x: ZERO}) / bend)
    if not all(end is None or work.holds(goal, eq(end, centre)) for end in (low, high)):
        raise Stuck(goal)
    c = tidy(goal, sqrt(-bend / 2) if high is None else -sqrt(-bend / 2))
    bell = exp(-((c * (x - centre)) ** 2))
    weight, exact = quotient(inside, body, bell), ZERO
    while x in weight.free:
        factor, power = max(monomials(inside, weight, x), key=lambda part: _degree(goal, x, part[1]))
        part = factor * quotient(inside, power, x) / bend
        exact, weight = exact + part, simplified(inside, weight - rate(inside, part, x) - part * change)
    half = low is not None or high is not None
    standard = apply("integral", x, ZERO < x if half else TRUE, exp(-(x**2)))  # noqa: SIM300
    draft = use(draft, "calculus.half_gaussian" if half else "analysis.gaussian_integral")
    parts = [(weight, with_body(whole, x, bell))]
    draft, _ = ranges.substituted(work, draft, standard, parts[0][1], c, tidy(goal, -c * centre))
    value = tidy(goal, sqrt(PI) / (2 if half else 1) / (c if high is None else -c))
    draft, value = draft.have(eq(parts[0][1], value), work.show), weight * value
    if exact is not ZERO:
        exact = tidy(inside, exact)
        parts.append(
            (ONE, with_body(whole, x, simplified(inside, rate(inside, exact, x) + exact * change) * bell))
        )
        draft, rest = by_antiderivative(work, draft, parts[1][1], x, exact * bell)
        value += rest
    return combined(work, draft, whole, parts), value


def _degree(goal: Goal, x: Term, power: Term) -> int:
    match power:
        case Term("pow", (base, Term("num") as n)) if base is x and n.value.denominator == 1 and n.value > 0:
            return int(n.value)
        case _ if power in (x, ONE):
            return int(power is x)
    raise Stuck(goal)


def _odd(work: Work, draft: Draft, whole: Term) -> Found:
    """The body changes its sign under the reflection that keeps the range."""
    (low, high), (x, where, body) = ranges.ends(draft.goal, whole), opened(draft.goal, whole)
    symmetries = (h for h in draft.goal.hypotheses if h.op == "forall" and h.args[2].op == "eq")
    if (low is None) != (high is None) or (_has_unknowns(x, body) and next(symmetries, None) is None):
        raise Stuck(draft.goal)
    middle = ZERO if low is None or high is None else tidy(draft.goal, low + high)
    mirrored = substitute(body, {x: middle - x})
    if not work.holds(draft.goal.assuming(where), eq(body + mirrored, 0)):
        raise Stuck(draft.goal)
    other = with_body(whole, x, mirrored)
    draft = ranges.substituted(work, draft.have(exists(whole), work.show), whole, other, -ONE, middle)[0]
    return combined(work, draft, other, [(-ONE, whole)]), ZERO


def _standard(work: Work, draft: Draft, whole: Term) -> Found:
    standard = ranges.over_open_interval(draft.goal, whole)
    draft, value = integral_value(work, draft, standard)
    return ranges.same_range(work, draft, standard, whole, *ranges.ends(draft.goal, whole)), value


def integral_value(work: Work, draft: Draft, whole: Term) -> Found:
    """Show that an integral exists, and what it is."""
    methods = [_null, by_formula, _in_pieces, by_layers, _gaussian, _fundamental, _odd, by_linearity]
    with work.once(draft.goal, whole):
        for method in methods if ranges.over_open_interval(draft.goal, whole) is whole else [_standard]:
            with suppress(Stuck, TooLarge, NotDifferentiable):
                inner, value = method(work, Draft(draft.goal), whole)
                value = tidy(draft.goal, value)
                return learnt(draft, inner, has_value(whole, value), work.show), value
        raise Stuck(draft.goal)


def oriented_value(work: Work, draft: Draft, whole: Term) -> Found:
    _, a, b = whole.args
    try:
        draft, signed = ranges.directed(work, draft, whole)
    except Stuck:
        return work.either(draft, a <= b, partial(oriented_value, work, whole=whole), partial(eq, whole))
    draft, value = integral_value(work, draft, signed.args[0] if signed.op == "neg" else signed)
    return draft, tidy(draft.goal, -value) if signed.op == "neg" else value
