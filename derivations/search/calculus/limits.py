"""Finite limits, at a point and at infinity."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations
from math import lcm

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.bounds import ORDERINGS
from derivations.kernel.context import radicals
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus.continuity import as_composition, as_join, continuous
from derivations.search.calculus.derivatives import slope
from derivations.search.calculus.estimates import guesses
from derivations.search.calculus.nearby import MAX_ORDER, arbitrary, by_law, eventually, near, reaching
from derivations.search.calculus.work import (
    Found,
    Work,
    in_like_names,
    law,
    learnt,
    plain,
    ring,
    simplified,
    tidy,
)
from derivations.search.drafts import Draft, Stuck
from derivations.search.scalar.roots import linear
from derivations.search.structures.atoms import atoms, evident, operators, replaced
from derivations.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    domain,
    eq,
    lift,
    ne,
    product,
    substitute,
)
from derivations.terms.approach import Approach, converges, has_slope, series
from derivations.terms.binders import body_at, function, is_indexed, limits, range_at
from derivations.terms.binding import alike
from derivations.terms.operators.analysis import first_index

Method = Callable[[Work, Draft, Approach, Term], Found]
_UNKNOWN = ("call", "value", "derivative", "oriented", "integral", "sum", "prod", "series", "P", "E")


def _is_concrete(x: Term, body: Term) -> bool:
    return not any(part.op in _UNKNOWN and x in part.free for part in body.walk())


def _defined(work: Work, inside: Draft, x: Term, *bodies: Term) -> Draft:
    """Where the bodies are defined, as far as that is a matter of signs."""
    conditions = (c for body in bodies for c in domain(body) if x in c.free)
    signs = (c.args[0] if c.op == "or" and c.args[0].op == "gt" else c for c in conditions)
    return work.have_all(inside, (c for c in signs if c.op in ("gt", "ge", "ne") and x in c.free))


def squeezed(work: Work, draft: Draft, way: Approach, body: Term, source: Approach, *known: Term) -> Found:
    """The body eventually lies between two terms that have a value as their limit, by another approach."""
    low, high, value = known
    statement = apply("and", source.where, low <= body, body <= high)

    def argue(inside: Draft) -> tuple[Draft, Term, None]:
        inside = work.have_all(inside, [source.where])
        if not ring(inside.goal).equal(*in_like_names(low, body)):
            inside = _defined(work, inside, way.x, body, low, high)
        return inside.have(statement, work.show), statement, None

    if (way, body) == (source, low) and low is high:
        return draft, value
    draft = reaching(work, near(work, draft, way, argue)[0], way)
    return by_law(
        draft, "calculus.squeeze", evident, way, R=source.where, f=low, g=high, h=body, L=value
    ), value


def _moved(work: Work, found: Found, source: Approach, known: Term, way: Approach, body: Term) -> Found:
    return squeezed(work, found[0], way, body, source, known, known, found[1])


def _supposed(work: Work, draft: Draft, way: Approach, body: Term, *, named: bool) -> Found:
    """A hypothesis gives the limit; or, if not `named`, says only that there is one."""
    x = way.x
    for h in draft.goal.hypotheses:
        if h.op == f"tends{way.suffix}" and (way.point is None or h.args[1] is way.point):
            f, value = h.args[0], h.args[-1]
            if named == (value.op in ("limit", "limit_up") and alike(value.args[0], f)):
                continue
            source, known = way._replace(where=range_at(f, x)), body_at(f, x)
            with suppress(Stuck):
                if alike(known, body):
                    return _moved(work, (draft, value), source, body, way, body)
                if way.point is None and x in known.free:
                    return _subsequence(work, draft, way, body, source, known, value)
    raise Stuck(draft.goal)


def _subsequence(
    work: Work, draft: Draft, way: Approach, body: Term, source: Approach, *known: Term
) -> Found:
    (f, value), x = known, way.x
    for index in (part for part in body.walk() if part.is_number and x in part.free and part is not x):
        if index.op in ("add", "mul", "pow") and f is not x and alike(substitute(f, {x: index}), body):
            grows = apply("and", substitute(source.where, {x: index}), apply("mul", 2, index) >= x)
            draft = reaching(work, eventually(work, draft, way, grows), way)
            values = {"D": way.where, "R": source.where, "f": f, "g": index, "c": lift(2), "L": value}
            return law(draft, "calculus.subsequence", work.show, x, **values), value
    raise Stuck(draft.goal)


def _smooth(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    if way.point is None or not operators(body).isdisjoint(("abs", "min", "max", "piecewise", "ind")):
        raise Stuck(draft.goal)
    draft = reaching(work, slope(work, draft, function(way.x, body), way.point)[0], way)
    draft = by_law(draft, "analysis.differentiable_limit", evident, way, f=body)
    return draft, substitute(body, {way.x: way.point})


def _standard(work: Work, goal: Goal, way: Approach) -> Approach:
    """The half-line or the line through which the approach goes."""
    x, point = way.x, way.point
    if point is None:
        return way._replace(where=x > 0)
    inside = goal.assuming(way.where, ne(x, point))
    sides = (side for side in (point < x, x < point) if way.where is not TRUE and work.holds(inside, side))
    return way._replace(where=next(sides, TRUE))


def _by_rule(goal: Goal, way: Approach, body: Term) -> Draft:
    """From the right, unless the range lies on the left."""
    end, side = () if way.point is None else (way.point,), -1 if way.where.args[:1] == (way.x,) else 1
    return Draft(goal).then("leading", way.x, body, end, side)


def _leading_value(goal: Goal, way: Approach, body: Term) -> Term:
    others = goal.keeping(lambda h: h.op not in ("tends", "tends_up"))
    return _by_rule(others, way, body).goal.hypotheses[-1].args[-1]


def _leading(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    source = _standard(work, draft.goal, way)
    if source.where is TRUE or not _is_concrete(way.x, body):
        raise Stuck(draft.goal)
    value = _leading_value(draft.goal, source, body)
    draft = learnt(draft, _by_rule(draft.goal, source, body), source.tends(body, value))
    return _moved(work, (draft, value), source, body, way, body)


def _by_formula(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    """Near enough, the body has a simpler formula."""

    def argue(inside: Draft) -> tuple[Draft, Term, Term]:
        inside, value = work.evaluated(inside, body, way.x, kinks=True)
        if value is body:
            raise Stuck(inside.goal)
        return inside, apply("and", way.where, value <= body, body <= value), value

    draft, formula = near(work, draft, way, argue)
    draft, value = limit(work, draft, way, formula)
    values = {"R": way.where, "f": formula, "g": formula, "h": body, "L": value}
    return by_law(reaching(work, draft, way), "calculus.squeeze", evident, way, **values), value


def _by_parts(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    x = way.x
    if (join := as_join(body)) is not None:
        f, g = join.args
        draft, first = limit(work, draft, way, f)
        draft, second = limit(work, draft, way, g)
        draft = by_law(draft, "analysis.algebra_of_limits", evident, way, f=f, g=g, A=first, B=second)
        value = join.rebuild(first, second)
        return work.restated(draft, way.tends(join, value), way.tends(body, value)), value
    for outer, on, inner in as_composition(draft.goal, x, body):
        if inner is x and way.point is None:
            break
        found, at = limit(work, draft, way, inner)
        with suppress(Stuck):
            found = found.have(substitute(on, {x: at}), work.show).have(continuous(x, on, outer), work.show)
            found = eventually(work, found, way, substitute(on, {x: inner}))
            found = by_law(found, "analysis.continuous_limit", evident, way, R=on, f=inner, h=outer, A=at)
            composed, value = (substitute(outer, {x: each}) for each in (inner, at))
            return _moved(work, (found, value), way, composed, way, body)
    raise Stuck(draft.goal)


def _by_reciprocal(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    x = way.x
    growing = any(part.op == "pow" and x in part.args[1].free for part in body.walk())
    if way.point is not None or not _is_concrete(x, body) or growing:
        raise Stuck(draft.goal)
    far = way._replace(where=x > 0)
    order = lcm(
        *(
            2 if root.op == "sqrt" else root.args[1].value.denominator
            for root in radicals(body)
            if x in root.free
        )
    )
    small = x ** Fraction(-1, order)
    inverted = simplified(draft.goal.assuming(x > 0), _at_reciprocal(body, x, order))
    draft, value = limit(work, draft, Approach(x, ZERO < x, ZERO), inverted)  # noqa: SIM300
    draft = law(draft, "calculus.vanishing", work.show, x, f=inverted, g=small, L=value)
    return _moved(work, (draft, value), far, substitute(inverted, {x: small}), way, body)


def _at_reciprocal(term: Term, x: Term, order: int) -> Term:
    """The term at 1/x^order, with no fraction in a denominator, where the normal form could not clear it."""
    if term.op == "div" and term.args[1] is x:
        return _at_reciprocal(term.args[0], x, order) * x**order
    return x**-order if term is x else term.rebuild(*(_at_reciprocal(arg, x, order) for arg in term.args))


def _over_power(work: Work, draft: Draft, way: Approach, f: Term, order: int) -> Found:
    """The limit of f / (x - point)^order, by L'Hôpital's rule and at last the definition of a derivative."""
    x, point = way.x, way.point
    assert point is not None
    if order == 1:
        draft, value = slope(work, draft, function(x, f), point)
        return by_law(draft, "analysis.derivative_limit", work.show, way, f=f, L=value), value
    power, rate = _power(way, order), order * _power(way, order - 1)

    def argue(inside: Draft) -> tuple[Draft, Term, tuple[Term, Term]]:
        inside, change = slope(work, inside, function(x, f), x)
        inside = slope(work, inside, function(x, power), x)[0]
        lower = tidy(inside.goal, change / order)
        ratio = lower / _power(way, order - 1)
        slopes = (has_slope(function(x, g), x, v) for g, v in ((f, apply("mul", ratio, rate)), (power, rate)))
        return inside, all_of((*slopes, ne(rate, 0))), (lower, ratio)

    draft, (lower, ratio) = near(work, draft, way, argue)
    draft, value = _over_power(work, draft, way, lower, order - 1)
    return by_law(draft, "analysis.lhopital", work.show, way, f=f, g=power, h=ratio, F=rate, L=value), value


def _power(way: Approach, order: int) -> Term:
    assert way.point is not None
    return way.x - way.point if order == 1 else (way.x - way.point) ** order


def _order(work: Work, goal: Goal, way: Approach, f: Term) -> int:
    """How many of the function's derivatives, itself first, are 0 at the point. 0 if it has none there."""
    x, point = way.x, way.point
    assert point is not None
    with suppress(Stuck):
        for order in range(MAX_ORDER + 1):
            if not work.holds(goal, eq(substitute(f, {x: point}), 0)):
                return order
            slope(work, Draft(goal), function(x, f), point)
            inside = goal.assuming(*(c for c in domain(f) if c.op != "ge"))
            inside = inside.assuming(*(c.args[0] > 0 for c in domain(f) if c.op == "ge"))
            f = slope(
                work, Draft(inside.assuming(apply("differentiable_at", function(x, f), x))), function(x, f), x
            )[1]
    return 0


def _by_orders(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    """Each factor that vanishes at the point is a power of the distance to it, times one with a limit."""
    x, source = way.x, _standard(work, draft.goal, way)
    if way.point is None:
        raise Stuck(draft.goal)
    inside = draft.goal.assuming(source.where, ne(x, way.point), *(c for c in domain(body) if c.op != "or"))
    c, factors = ring(inside).factors(ring(inside).normal(simplified(inside, body)))
    tame, rest, excess = list[Term](), [lift(c)], Fraction(0)
    draft = reaching(work, draft, source)
    for factor, e in factors.items():
        line = linear(ring(inside), factor, x)
        order = _order(work, draft.goal, source, factor) if x in factor.free else 0
        if order and line is not None and x not in line[0].free:
            rest.append(line[0] ** lift(e))
        elif order:
            draft = _over_power(work, draft, source, factor, order)[0]
            ratio = factor / _power(source, order)
            tame.append(ratio if e == 1 else ratio ** lift(e))
        else:
            rest.append(factor ** lift(e))
        excess += order * e
    rest.append(_power(source, 1) ** lift(excess) if excess else ONE)
    other = simplified(inside, product(rest))
    if not tame and (other is body or (other is simplified(inside, body) and other.size >= body.size)):
        raise Stuck(draft.goal)
    regrouped = product((*tame, other))
    found = (_by_parts if len(tame) + (other is not ONE) > 1 else limit)(work, draft, source, regrouped)
    return _moved(work, found, source, regrouped, way, body)


def _by_sides(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    x, point = way.x, way.point
    if point is None or _standard(work, draft.goal, way).where is not TRUE:
        raise Stuck(draft.goal)
    right, left = (way._replace(where=side) for side in (point < x, x < point))
    draft, value = limit(work, draft, right, body)
    draft, other = limit(work, draft, left, body)
    draft = work.restated(draft, left.tends(body, other), left.tends(body, value))
    draft = law(draft, "calculus.both_sides", evident, x, f=body, a=point, L=value)
    return _moved(work, (draft, value), way._replace(where=TRUE), body, way, body)


def _by_bounds(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    x, values = way.x, dict[Term, list[Term]]()
    start = x > 1 if way.point is None else ne(x, way.point)
    for guess in guesses(work, draft.goal.assuming(way.where, start), x, body):
        if guess.size <= 3 * body.size + 20:
            with suppress(Stuck):
                draft, value = limit(work, draft, way, guess)
                values.setdefault(value, []).append(guess)
    for value, found in values.items():
        for low, high in permutations(found, 2) if len(found) == 2 else ():
            if work.holds(draft.goal.assuming(way.where, start), low <= high):
                with suppress(Stuck):
                    return squeezed(work, draft, way, body, way, low, high, value)
        if len(found) > 1:
            with suppress(Stuck):
                low, high = (apply(op, *found) for op in ("min", "max"))
                for each in (low, high):
                    draft, same = _by_parts(work, draft, way, each)
                    draft = work.restated(draft, way.tends(each, same), way.tends(each, value))
                return squeezed(work, draft, way, body, way, low, high, value)
    raise Stuck(draft.goal)


def _of_partial_sums(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    if way.point is not None or body.op != "sum" or not is_indexed(body) or limits(body)[1] is not way.x:
        raise Stuck(draft.goal)
    whole = series(body.args[0], limits(body)[0], body.args[2])
    if way.x in whole.free:
        raise Stuck(draft.goal)
    found = draft.have(converges(whole), work.show), whole
    return _moved(work, found, way._replace(where=apply("integer", way.x)), body, way, body)


def _of_terms(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    """The terms of a convergent series tend to 0."""
    x, sums = (
        way.x,
        [h.args[-1] for h in draft.goal.hypotheses if h.op == "tends_up" and h.args[-1].op == "series"],
    )
    wholes = [whole for whole in sums if alike(body_at(whole, x), body)]
    wholes += [series(x, 0, body)] if atoms(["factorial"], body) else []
    if way.point is not None or not wholes:
        raise Stuck(draft.goal)
    draft = law(draft, "calculus.vanishing_terms", work.show, x, f=body, a=first_index(*wholes[0].args[:2]))
    return _moved(work, (draft, ZERO), way._replace(where=apply("integer", x)), body, way, body)


def _is_unbounded(work: Work, goal: Goal, way: Approach, body: Term) -> bool:
    """Whether leading terms show that the reciprocal tends to 0, so that no other method need be tried."""
    source = _standard(work, goal, way)
    with suppress(Stuck, TooLarge):
        return _is_concrete(way.x, body) and simplified(goal, _leading_value(goal, source, 1 / body)) is ZERO
    return False


METHODS: tuple[Method, ...] = (
    partial(_supposed, named=True),
    _smooth,
    _leading,
    _by_formula,
    _by_orders,
    _by_parts,
    _by_reciprocal,
    _of_partial_sums,
    _of_terms,
    _by_bounds,
    _by_sides,
    partial(_supposed, named=False),
)


def limit(work: Work, draft: Draft, way: Approach, body: Term) -> Found:
    """Show that the body tends to a value. The variable must not be free in the goal."""
    goal, key = draft.goal, way.limit(body)
    with work.once(goal, key):
        for method in METHODS:
            if method is _by_formula and _is_unbounded(work, goal, way, body):
                break
            with suppress(Stuck, TooLarge):
                inner, found = method(work, Draft(goal), way, body)
                value = tidy(goal, found)
                inner = work.restated(inner, way.tends(body, found), way.tends(body, value))
                return learnt(draft, inner, way.tends(body, value)), value
        raise Stuck(goal)


def _opened(goal: Goal, term: Term) -> tuple[Approach, Term]:
    f, x = term.args[0], arbitrary(goal, term)
    return Approach(x, range_at(f, x), None if term.op.endswith("_up") else term.args[1]), body_at(f, x)


def limit_value(work: Work, draft: Draft, term: Term) -> Found:
    way, body = _opened(draft.goal, term)
    draft, value = limit(work, reaching(work, draft, way), way, body)
    if any(alike(part, term) for part in value.walk()):
        raise Stuck(draft.goal)
    return by_law(draft, "analysis.limit", evident, way, f=body, L=value), value


def prove_tends(work: Work, goal: Goal) -> Proof:
    way, body = _opened(goal, goal.claim)
    draft, value = limit(work, reaching(work, Draft(goal), way), way, body)
    if goal.claim.args[-1].op in ("limit", "limit_up"):
        draft = by_law(draft, "analysis.limit", evident, way, f=body, L=value)
    return work.restated(draft, way.tends(body, value), goal.claim).by(evident)


def by_order(work: Work, goal: Goal) -> Proof:
    """A weak relation between limits by one approach follows from that between their bodies."""
    found = atoms(("limit", "limit_up"), goal.claim, *plain(goal))
    if goal.claim.op not in ("le", "ge", "eq") or not found:
        raise Stuck(goal)
    way, draft = _opened(goal, found[0])[0], Draft(goal)
    # A name that a hypothesis gives to a limit stands for it.
    names = {
        b: a
        for h in plain(goal)
        if h.op == "eq"
        for a, b in (h.args, h.args[::-1])
        if a in found and b.op == "var"
    }
    bodies = {term: body_at(term.args[0], way.x) for term in found}
    f = replaced(replaced(gap(goal.claim)[1], names), bodies)
    for relation, difference in ((goal.claim.op, f), *map(gap, _termwise(goal, way.x))):
        with suppress(Stuck):
            for side in (difference, -difference) if relation == "eq" else (difference,):
                signed = near(work, draft, way, partial(_shown, work, side >= 0))[0]
                signed, value = limit(work, signed, way, side)
                draft = by_law(signed, "calculus.order", evident, way, f=side, L=value)
            return work.closed(draft)
    raise Stuck(goal)


def _shown(work: Work, statement: Term, inside: Draft) -> tuple[Draft, Term, None]:
    return inside.have(statement, work.show), statement, None


def _termwise(goal: Goal, x: Term) -> list[Term]:
    """The comparisons that hold at each point."""
    return [body_at(h, x) for h in goal.hypotheses if h.op == "forall" and h.args[2].op in (*ORDERINGS, "eq")]
