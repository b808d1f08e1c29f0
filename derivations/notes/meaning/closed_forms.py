"""Values of limits, series, integrals and extrema. Each is derived by a rule or checked by the kernel."""

from contextlib import suppress
from functools import lru_cache

from derivations.kernel import RuleError, check, goal_of, limits
from derivations.kernel.algebra import algebra
from derivations.kernel.polynomials import TooLarge
from derivations.notes.meaning.slopes import slope
from derivations.notes.meaning.values import Unsupported, add, folded
from derivations.search.drafts import Stuck
from derivations.search.prover import Prover
from derivations.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    conjuncts,
    continuous,
    domain,
    exp,
    log,
    smooth,
    substitute,
)

MAX_ORDER, MAX_SIZE = 4, 80
_WORK = 150
Known = tuple[Term, ...]


def _holds(known: Known, claim: Term) -> bool:
    goal = goal_of(known, claim)
    try:
        check(goal, Prover(_WORK).solve(goal))
    except (Stuck, RuleError):
        return False
    return True


def limit(
    body: Term, x: Term, end: Term | None, sides: tuple[int, ...], known: Known
) -> tuple[Term, list[Term]] | None:
    """A finite limit from each of the sides, and the conditions under which it is one."""
    if body.op == "pow" and x in body.args[1].free:
        inner = limit(log(body.args[0]) / (1 / body.args[1]), x, end, sides, known)
        return None if inner is None else (exp(inner[0]), inner[1])
    with suppress(TooLarge, Unsupported):
        if end is None and sides == (-1,) and (found := _by_derivatives(_inverted(body, x), x, ZERO, known)):
            return found
        if end is not None and (found := _by_derivatives(body, x, end, known)) is not None:
            return found
    with suppress(RuleError, TooLarge):
        near = [
            (x > 0 if side < 0 else x < 0) if end is None else (x > end if side > 0 else x < end)
            for side in sides
        ]
        values = [
            limits.limit(goal_of((*known, n), TRUE), body, x, end, side)
            for n, side in zip(near, sides, strict=True)
        ]
        if algebra(known).equal(values[0], values[-1]):
            return values[0], []
    return None


def _inverted(term: Term, x: Term) -> Term:
    """The term at 1/x, with a/x written as a x."""
    if term.op == "div" and term.args[1] is x:
        return _inverted(term.args[0], x) * x
    return 1 / x if term is x else term.rebuild(*(_inverted(arg, x) for arg in term.args))


def _by_derivatives(body: Term, x: Term, end: Term, known: Known) -> tuple[Term, list[Term]] | None:
    """L'Hôpital's rule, for a quotient of smooth functions."""
    top, bottom = body.args if body.op == "div" else (body, ONE)
    if body.op == "mul" and body.args[0].op == "div":
        top, bottom = body.rebuild(body.args[0].args[0], *body.args[1:]), body.args[0].args[1]
    needs = [substitute(c, {x: end}) for part in (top, bottom) for c in smooth(part, x)]
    ring = algebra((*known, *needs))
    if (
        FALSE in needs
        or ring.holds(FALSE)
        or not all(c.free or (ring.holds(c) and algebra(()).holds(c)) for c in needs)
    ):
        return None
    for _ in range(MAX_ORDER + 1):
        above, below = (ring.simplify(folded(part, {x: end})) for part in (top, bottom))
        if below is not ZERO:
            return above / below, needs
        if above is not ZERO:
            return None
        top, bottom = slope(top, x)[0], slope(bottom, x)[0]
    return None


def series(term: Term, index: Term, first: Term) -> tuple[Term, Term] | None:
    """The sum to infinity of a polynomial times a power, and the condition under which it converges."""
    powers = [part for part in term.walk() if part.op in ("pow", "exp") and index in part.args[-1].free]
    if len(powers) != 1 or (powers[0].op == "pow" and index in powers[0].args[0].free):
        return None
    power, ring = powers[0], algebra(())
    with suppress(TooLarge, Unsupported):
        step = ring.simplify(slope(power.args[-1], index)[0])
        if index in step.free:
            return None
        ratio = (
            power.rebuild(*power.args[:-1], step) if step is not ONE or power.op == "exp" else power.args[0]
        )
        weight = substitute(term, {power: ONE})
        marker = apply("abs", index)
        if not ring.equal(substitute(term, {power: marker}), marker * weight):
            return None
        start = folded(power.args[-1], {index: first})
        lead, parts = ONE if start is ZERO else power.rebuild(*power.args[:-1], start), []
        # Newton's expansion: the sum of C(k, j) r^k is r^j / (1 - r)^(j + 1).
        for order in range(MAX_ORDER):
            parts.append(
                folded(weight, {index: first}) * (ratio**order if order else ONE) / (1 - ratio) ** (order + 1)
            )
            weight = ring.simplify(substitute(weight, {index: index + 1}) - weight)
            if weight is ZERO:
                return lead * add(parts), apply("abs", ratio) < 1
    return None


def _is_plain(term: Term) -> bool:
    return term.size <= MAX_SIZE and not any(
        part.op in ("call", "sum", "prod", "sup", "inf", "E", "P", "Var", "rvar") for part in term.walk()
    )


@lru_cache(maxsize=256)
def integral(body: Term, x: Term, low: Term | None, high: Term | None, known: Known) -> Term | None:
    """SymPy proposes an antiderivative. The kernel shows that it is one all the way between the limits."""
    if not _is_plain(body):
        return None
    from derivations.notes.meaning.proposals import antiderivative

    primitive = antiderivative(body, x)
    if primitive is None:
        return None
    inside = (*known, *([] if low is None else [low <= x]), *([] if high is None else [x <= high]))
    ordered = low is None or high is None or _holds(known, low <= high)
    with suppress(TooLarge, Unsupported, RuleError):
        regular = all_of((*continuous(body, x), *smooth(primitive, x), *domain(primitive)))
        if ordered and _holds(inside, regular) and algebra(inside).equal(slope(primitive, x)[0], body):
            ends = [
                folded(primitive, {x: end})
                if end is not None
                else limits.limit(goal_of(known, TRUE), primitive, x, None, side)
                for end, side in ((high, -1), (low, 1))
            ]
            return ends[0] - ends[1]
    return None


@lru_cache(maxsize=256)
def extremum(op: str, objective: Term, x: Term, where: Term, known: Known) -> tuple[Term, Term] | None:
    """The only place where it is reached, and its value. SymPy proposes them and the kernel proves them."""
    if not _is_plain(objective) or x not in objective.free:
        return None
    from derivations.notes.meaning.proposals import stationary_points

    for point in stationary_points(objective, x):
        value = substitute(objective, {x: point})
        there = all_of((*domain(point), substitute(where, {x: point}), *domain(value)))
        best = objective > value if op == "inf" else objective < value
        inside = (*known, where, *domain(objective))
        if _holds(known, there) and (
            _bends(op, objective, x, point, where, inside) or _holds((*inside, apply("ne", x, point)), best)
        ):
            return point, value
    return None


def _bends(op: str, objective: Term, x: Term, point: Term, where: Term, inside: Known) -> bool:
    """Whether the point is stationary, and the objective strictly convex (or concave) on an interval."""
    bounds = [part for part in conjuncts(where) if part is not TRUE]
    if not all(
        b.op in ("lt", "le", "gt", "ge") and {x in a.free for a in b.args if a is not x} == {False}
        for b in bounds
    ):
        return False
    with suppress(TooLarge, Unsupported):
        first, kinks = slope(objective, x)
        second, interval = (
            slope(first, x)[0],
            tuple(f for f in inside if x not in f.free or f in (where, *bounds)),
        )
        return (
            not kinks
            and _holds(interval, all_of((*domain(objective), *smooth(objective, x), *smooth(first, x))))
            and _holds(interval, second > 0 if op == "inf" else second < 0)
            and _holds(
                tuple(f for f in inside if x not in f.free), apply("eq", substitute(first, {x: point}), ZERO)
            )
        )
    return False
