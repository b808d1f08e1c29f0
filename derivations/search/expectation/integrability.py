"""Proving `finite(g)`: g is bounded, or is dominated by quantities that are known to be integrable."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from derivations.kernel import Goal, Proof
from derivations.kernel.algebra import algebra
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.expectation.bounded import absolute, ends, magnitude
from derivations.search.expectation.moments import at_outcome, sources
from derivations.search.expectation.pointwise import abstractly, at_one_outcome, first, plainly
from derivations.search.expectation.span import Span
from derivations.terms import ONE, ZERO, Term, apply, eq, lift, product, substitute, total

#: The constant, and the weight of each other quantity, in a bound on an absolute value; and its proof.
Domination = tuple[Term, dict[Term, Term], Tactic]
_DEPTH = 4


def finite(goal: Goal) -> Proof:
    """The tactic for `finite(g)`."""
    if goal.claim in goal.hypotheses:
        return plainly(goal)
    # Hypotheses on moments would only slow the search, and hide that it has been done before.
    kept = [h for h in goal.hypotheses if h.op in ("finite", "surely", "label") or not _has_moment(h)]
    proof = _search(Goal(tuple(kept), goal.claim), _DEPTH)
    if proof is None:
        raise Stuck(goal)
    return Draft(goal).keep(kept).by(lambda _: proof)


def is_integrable(goal: Goal, quantity: Term) -> bool:
    with suppress(Stuck):
        return bool(finite(goal.showing(apply("finite", quantity))))
    return False


def _has_moment(formula: Term) -> bool:
    return any(part.op in ("E", "P", "Var") for part in formula.walk())


@lru_cache(maxsize=2048)
def _search(goal: Goal, depth: int) -> Proof | None:
    if goal.claim in goal.hypotheses:
        return plainly(goal)
    for constant, weights, below in _dominations(goal) if depth else ():
        parts = []
        for other in weights:
            if (proof := _search(goal.showing(apply("finite", other)), depth - 1)) is None:
                break
            parts.append(_given(proof))
        else:
            with suppress(Stuck):
                args = (constant, tuple(weights.values()), tuple(weights))
                return step(goal, "dominated", *args, by=[*parts, at_one_outcome(below)])
    return None


def _given(proof: Proof) -> Tactic:
    return lambda _: proof


def _dominations(goal: Goal) -> Iterator[Domination]:
    g, hypotheses = goal.claim.args[0], at_outcome(goal)
    if (size := magnitude(hypotheses, g)) is not None:
        yield size, {}, lambda below: _by_order(below, g, size)
    known = [h.args[0] for h in goal.hypotheses if h.op == "finite" and set(sources(*h.args)) & {*sources(g)}]
    if not known:
        return
    if (coefficients := Span(algebra(hypotheses), known).express(g)) is not None:
        yield _triangle(g, coefficients)
    yield from _by_structure(hypotheses, g)
    yield from _by_growth(g, known)


def _by_order(goal: Goal, g: Term, size: Term) -> Proof:
    """Arithmetic, knowing that exp and log are increasing."""
    draft = Draft(goal)
    for part in g.walk():
        if part.op == "exp" and part.is_random:
            if (inner := magnitude(goal.hypotheses, part.args[0])) is not None:
                draft = draft.then("fact", "exp_order", (part.args[0], inner))
        elif part.op == "log" and part.is_random:
            draft = draft.then("fact", "log_tangent", (part.args[0], ONE))
            for low in ends(goal.hypotheses, part.args[0], -1):
                draft = draft.then("fact", "log_order", (low, part.args[0]))
    return draft.by(lambda left: arith(left, 2, (False,)))


def _triangle(g: Term, coefficients: dict[Term, Term]) -> Domination:
    combination = total(product((c, other)) for other, c in coefficients.items())
    weights = {other: absolute(c) for other, c in coefficients.items() if other is not ONE}
    parts = [g, *coefficients, *(c for c in coefficients.values() if c.op not in ("abs", "exp"))]
    tactic = first(plainly, abstractly([eq(g, combination)], parts, arith))
    return absolute(coefficients.get(ONE, ZERO)), weights, tactic


def _by_structure(hypotheses: tuple[Term, ...], g: Term) -> Iterator[Domination]:
    if g.op in ("add", "neg", "abs", "min", "max", "piecewise"):
        parts = [arg for arg in g.args if not arg.is_formula]
        weights = {part: lift(parts.count(part)) for part in parts if part.is_random}
        constant = total(absolute(part) for part in parts if not part.is_random)
        yield constant, weights, first(plainly, abstractly((), weights, arith))
    if g.op == "div" and not g.args[1].is_random:
        yield ZERO, {g.args[0]: absolute(1 / g.args[1])}, _modestly
    if g.op == "mul":
        sizes = [magnitude(hypotheses, factor) for factor in g.args]
        free = [factor for factor, size in zip(g.args, sizes, strict=True) if size is None]
        if 0 < len(free) < len(sizes):
            weight = product(size for size in sizes if size is not None)
            yield ZERO, {product(free): weight}, lambda below: _by_order(below, g, weight)
        elif len(free) == 2:
            yield ZERO, {factor**2: ONE for factor in free}, first(plainly, abstractly((), free, arith))


def _modestly(goal: Goal) -> Proof:
    return arith(goal, 2)


def _by_growth(g: Term, known: list[Term]) -> Iterator[Domination]:
    """A lower power is at most a constant plus higher ones, wherever these are centred."""
    if any(part.op in ("exp", "log", "cosh") and part.is_random for part in g.walk()):
        return
    origin = dict.fromkeys(sources(g, *known), ZERO)
    algebraic = [k for k in known if not any(p.op in ("exp", "log") and p.is_random for p in k.walk())]
    for others in (*combinations(algebraic, 1), *combinations(algebraic, 2)):
        if set(sources(g)) <= set(sources(*others)):
            centres = [algebra(()).simplify(substitute(term, origin)) for term in (g, *others)]
            offsets = [absolute(centre) for centre in centres if centre is not ZERO]
            k = lift(8 if offsets else 1)
            yield product((k, total((ONE, *offsets)))), dict.fromkeys(others, k), plainly
