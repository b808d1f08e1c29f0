"""Proving `finite(g)`: g is bounded, or is dominated by quantities that are known to be integrable."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import combinations
from math import inf

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.expectation.bounded import absolute, ends, magnitude
from derivations.search.expectation.moments import at_outcome, outer_moments, outside, random_parts, sources
from derivations.search.expectation.pointwise import (
    abstractly,
    at_one_outcome,
    first,
    from_only,
    named,
    plainly,
)
from derivations.search.expectation.span import Span, expand
from derivations.terms import ONE, ZERO, Term, apply, eq, lift, product, total

#: The constant, and the weight of each other quantity, in a bound on an absolute value; and its proof.
Domination = tuple[Term, dict[Term, Term], Tactic]
_DEPTH = 5
_GROWTH_TRIES = 4


def finite(goal: Goal) -> Proof:
    """The tactic for `finite(g)`."""
    if goal.claim in goal.hypotheses:
        return plainly(goal)
    narrow = _narrowed(goal)
    return Draft(goal).keep(narrow.hypotheses).by(partial(_prove, depth=_DEPTH))


def is_integrable(goal: Goal, quantity: Term) -> bool:
    """Whether `finite` is likely to succeed. This is much cheaper than the proof."""
    return _likely(_narrowed(goal.showing(apply("finite", quantity))), _DEPTH)


def _narrowed(goal: Goal) -> Goal:
    """Hypotheses on moments would only slow the search, and hide that it has been done before."""
    return goal.keeping(lambda h: not outer_moments(h))


@lru_cache(maxsize=4096)
def _likely(goal: Goal, depth: int) -> bool:
    return goal.claim in goal.hypotheses or next(_plans(goal, depth), None) is not None


def _plans(goal: Goal, depth: int) -> Iterator[Domination]:
    for plan in _dominations(goal) if depth else ():
        if all(_likely(goal.showing(apply("finite", other)), depth - 1) for other in plan[1]):
            yield plan


@lru_cache(maxsize=1024)
def _prove(goal: Goal, depth: int) -> Proof:
    if goal.claim in goal.hypotheses:
        return plainly(goal)
    for constant, weights, below in _plans(goal, depth):
        by: list[Tactic] = [*(partial(_prove, depth=depth - 1) for _ in weights), at_one_outcome(below)]
        with suppress(Stuck):
            return step(goal, "dominated", constant, tuple(weights.values()), tuple(weights), by=by)
    raise Stuck(goal)


def _dominations(goal: Goal) -> Iterator[Domination]:
    g, hypotheses = goal.claim.args[0], at_outcome(goal)
    known = [h.args[0] for h in goal.hypotheses if h.op == "finite" and {*sources(*h.args)} & {*sources(g)}]
    if (size := magnitude(hypotheses, g)) is not None:
        yield size, {}, first(plainly, lambda below: _stepwise(below, g))
    if not known:
        return
    yield from _by_structure(hypotheses, g)
    ring = algebra(hypotheses)
    coefficients = _span(ring, tuple(known)).express(g)
    if coefficients is None:
        coefficients = {monomial: ring.term(c) for monomial, c in expand(ring, g).items()}
    if g not in coefficients:
        yield _triangle(g, coefficients)
    yield from _by_growth(hypotheses, g, known)


_span = lru_cache(maxsize=256)(Span)


def _stepwise(goal: Goal, g: Term) -> Proof:
    """Bound each part of g by its `magnitude`, from the bounds on its own arguments alone."""
    hypotheses, draft = goal.hypotheses, Draft(goal)

    def bound(part: Term) -> Term | None:
        size = magnitude(hypotheses, part) if part.is_random else None
        return None if size is None else apply("abs", part) <= size

    for part in sorted(random_parts(g), key=lambda term: term.order):
        if (claim := bound(part)) is None:
            continue
        inner = {arg: found for arg in part.args if arg.is_number and (found := bound(arg)) is not None}
        routes = [from_only(*hypotheses), _by_order(part, hypotheses, inner)]
        if inner and part.op not in ("exp", "log"):
            terms = [*inner, *(found.args[1] for found in inner.values())]
            routes.insert(0, abstractly(inner.values(), terms, plainly))
        draft = draft.have(claim, first(*routes))
    return draft.by(plainly)


def _by_order(part: Term, hypotheses: tuple[Term, ...], inner: dict[Term, Term]) -> Tactic:
    """Arithmetic, knowing that exp and log are increasing."""

    def tactic(goal: Goal) -> Proof:
        draft = Draft(goal).keep((*(hypotheses if part.op != "exp" else ()), *inner.values()))
        for u, bound in inner.items():
            if part.op == "exp":
                draft = named(draft.then("fact", "exp_order", (u, bound.args[1])), [u, bound.args[1]])
            elif part.op == "log":
                draft = draft.then("fact", "log_tangent", (u, ONE))
                for low in ends(hypotheses, u, -1):
                    draft = draft.then("fact", "log_order", (low, u))
        return draft.by(lambda left: arith(left, 3, (False,)))

    return tactic


def _triangle(g: Term, coefficients: dict[Term, Term]) -> Domination:
    """A sum is dominated by its terms, each of which is a multiple of an integrable quantity."""
    parts = [
        Term("mul", (c, other)) if c is not ONE else other
        for other, c in coefficients.items()
        if other is not ONE
    ]
    constant = coefficients.get(ONE, ZERO)
    if len(parts) == 1:
        other, c = next(pair for pair in coefficients.items() if pair[0] is not ONE)
        weights, terms = {other: absolute(c)}, [g, other, *([] if c.op == "exp" else [c])]
    else:
        weights, terms = dict.fromkeys(parts, ONE), [g, *parts]
    terms += [] if constant.op in ("abs", "exp") else [constant]
    return absolute(constant), weights, abstractly([eq(g, total((constant, *parts)))], terms, _by_normal_form)


def _by_normal_form(goal: Goal) -> Proof:
    return arith(goal, 3, (True, False))


def _by_structure(hypotheses: tuple[Term, ...], g: Term) -> Iterator[Domination]:
    if g.op in ("add", "neg", "abs", "min", "max", "piecewise"):
        parts = [arg for arg in g.args if arg.is_number]
        weights = {part: lift(parts.count(part)) for part in parts if part.is_random}
        constant = total(absolute(part) for part in parts if not part.is_random)
        yield constant, weights, first(abstractly((), weights, plainly), plainly)
    if g.op == "div" and not g.args[1].is_random:
        yield ZERO, {g.args[0]: absolute(1 / g.args[1])}, abstractly((), [g.args[0]], plainly)
    if g.op == "mul":
        sizes = {factor: magnitude(hypotheses, factor) for factor in g.args}
        free = [factor for factor in g.args if sizes[factor] is None]
        fixed = [size for factor in g.args if (size := sizes[factor]) is not None]
        if free and fixed:
            limits = {f: apply("abs", f) <= s for f, s in sizes.items() if s is not None and f.is_random}
            terms = [*(f for f in g.args if f.op not in ("abs", "exp") or f.is_random)]
            terms += [limit.args[1] for limit in limits.values()]
            each = first(plainly, lambda left: _stepwise(left, left.claim.args[0].args[0]))
            yield (
                ZERO,
                {product(free): product(fixed)},
                first(abstractly(limits.values(), terms, each), plainly),
            )
        elif len(free) == 2:
            yield ZERO, {factor**2: lift(2) for factor in free}, abstractly((), free, plainly)


def _degree(term: Term) -> float:
    """How fast the term can grow with the random variables."""
    if not term.is_random or term.op in ("ind", "sign", "tanh", "atan"):
        return 0
    match term:
        case Term("rvar" | "call"):
            return 1
        case Term("mul", parts):
            return sum(map(_degree, parts))
        case Term("sqrt", (base,)):
            return _degree(base) / 2
        case Term("pow", (base, Term("num") as n)) if n.value > 0:
            return _degree(base) * float(n.value)
        case Term("add" | "neg" | "abs" | "min" | "max", parts):
            return max(map(_degree, parts))
        case Term("div", (above, _)):
            return _degree(above)
    return inf


def _by_growth(hypotheses: tuple[Term, ...], g: Term, known: list[Term]) -> Iterator[Domination]:
    """A lower power is at most a constant plus higher ones, wherever these are centred."""
    own, origin = set(sources(g)), dict.fromkeys(sources(g, *known), ZERO)
    higher = [k for k in known if _degree(g) <= _degree(k) < inf]
    higher.sort(key=lambda k: (len(set(sources(k)) - own), _degree(k), k.size))
    sets = [s for n in (1, 2) for s in combinations(higher, n) if own <= set(sources(*s))]
    sets.sort(
        key=lambda others: (any(set(sources(k)) != own for k in others) == (len(own) == 1), len(others))
    )
    for others in sets[:_GROWTH_TRIES]:
        centres = [algebra(()).simplify(outside(term, origin)) for term in (g, *others)]
        offsets = [absolute(centre) for centre in centres if centre is not ZERO]
        k = lift(8 if offsets else 1)
        constant = product((k, total((ONE, *offsets))))
        claim = apply("abs", g) <= total((constant, *(k * apply("abs", other) for other in others)))
        about = tuple(h for h in hypotheses if h.is_random and set(sources(h)) <= set(sources(g, *others)))
        tactic = from_only(*about, by=lambda left: arith(left, 3, (False,)))
        with suppress(Stuck):
            tactic(Goal(about, claim))
            yield constant, dict.fromkeys(others, k), tactic
