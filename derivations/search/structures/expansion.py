"""Multiplying sums out, so that arithmetic sees a few basic sums, with their signs and Cauchy-Schwarz.

Norms and inner products are sums, so for vectors this is reasoning with their Gram matrix.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, islice

from derivations.kernel import Goal, Proof
from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Ratio
from derivations.search.drafts import Draft, Stuck, Tactic, arith
from derivations.search.lemmas import Value, formula, use
from derivations.search.structures.atoms import (
    LINEAR,
    atoms,
    by_algebra,
    evident,
    exposed,
    ground,
    is_evident,
    new,
    one_name_each,
    replaced,
    ring_of,
    without_identities,
)
from derivations.search.structures.instances import instantiated, universals, with_discrete_facts
from derivations.search.structures.linearity import averaged, range_values, span, with_body
from derivations.terms import ONE, ZERO, Term, eq, lift, product, total
from derivations.terms.binders import body_at, range_at
from derivations.terms.binding import skeleton

MAX_BASIC, MAX_PAIRS = 40, 8
_PAIR_WORK = 8


def parts_of(goal: Goal, term: Term) -> dict[Term, Term]:
    """The basic sums of which a sum is a combination, each with its weight."""
    index = new(term.args[0].name, goal, term)
    inside = goal.assuming(range_at(term, index))
    body = body_at(term, index)
    inner = [part for part in atoms(LINEAR, body) if index in part.free]
    body = replaced(body, {part: _combination(parts_of(inside, part)) for part in inner})
    for hypothesis in universals(goal):  # a vector that is defined as a combination of others
        if len(hypothesis.holes) == 1 and hypothesis.body.op == "eq":
            old, value = body_at(hypothesis.formula, index).args
            if (
                old.op in ("entry", "call")
                and old not in value.walk()
                and is_evident(inside, range_at(hypothesis.formula, index))
            ):
                body = replaced(body, {old: value})
    return {with_body(term, index, part): weight for part, weight in by_index(inside, body, index).items()}


def by_index(goal: Goal, number: Term, index: Term) -> dict[Term, Term]:
    """A number as a combination of products that vary with the index, each with its constant weight."""
    ring = ring_of(goal)
    top, bottom = ring.cancelled(ring.normal(number))
    below = [{f: k for f, k in bottom.items() if (index in f.free) == varying} for varying in (False, True)]
    weights: dict[poly.Monomial, poly.Poly] = {}
    for monomial, c in top.items():
        own = frozenset(power for power in monomial if index in power[0].free)
        weights.setdefault(own, {})[monomial - own] = c
    parts = {ring.term(Ratio({own: poly.constant(1)[poly.UNIT]}, below[1])): w for own, w in weights.items()}
    return {part: ring.term(Ratio(parts[part], below[0])) for part in sorted(parts, key=lambda t: t.order)}


def _combination(parts: dict[Term, Term]) -> Term:
    return total(product((weight, part)) for part, weight in parts.items())


def _informed(goal: Goal) -> Proof:
    with suppress(Stuck):
        return by_algebra(goal)
    return with_discrete_facts(instantiated(Draft(goal))).by(by_algebra)


def _identity(goal: Goal) -> Proof:
    """An identity between terms, which may hold sums themselves."""
    if not atoms(LINEAR, goal.claim):
        return _informed(goal)
    with suppress(Stuck):
        return arith(goal, 1, (True,))
    return _multiplied_out(Draft(goal), atoms(LINEAR, goal.claim)).by(_informed)


def _multiplied_out(draft: Draft, terms: list[Term]) -> Draft:
    """Put for each sum its combination of basic sums."""
    values = {}
    for term in terms:
        parts = parts_of(draft.goal, term)
        if len(parts) > MAX_BASIC:
            raise Stuck(draft.goal)
        if [skeleton(part) for part in parts] == [skeleton(term)] and ONE in parts.values():
            continue

        def relation(whole: Term, *slots: Term, weights: tuple[Term, ...] = tuple(parts.values())) -> Term:
            return eq(whole, total(product(pair) for pair in zip(weights, slots, strict=True)))

        draft, values[term] = averaged(draft, [term, *parts], relation, _identity), _combination(parts)
        for part in parts:
            if part.op == "Esign" and part.args[2] is ONE:
                draft = averaged(draft, [part], lambda mean: eq(mean, 1), evident)
    for term in sorted(values, key=lambda term: term.order, reverse=True):
        draft = draft.then("rewrite", term, values[term], by=lambda same: arith(same, 3))
    return one_name_each(without_identities(draft))


def _with_signs(draft: Draft, terms: list[Term]) -> Draft:
    for term in terms:
        with suppress(Stuck):
            draft = averaged(draft, [term], lambda whole: whole >= 0, _informed)
    return draft


def _pairs(goal: Goal, terms: list[Term]) -> Iterator[tuple[Term, Term, Term, Term]]:
    """A range, an index, and two functions of it whose product has a sum that the goal knows about."""
    known = {skeleton(part) for term in terms for part in parts_of(goal, term)}
    index = new("i", goal)
    for like in {span(term): term for term in terms}.values():
        same = [term for term in terms if span(term) == span(like)]
        bodies = [
            body_at(part, index) for part in (*same, *(p for term in same for p in parts_of(goal, term)))
        ]
        roots = [body.args[0] for body in bodies if body.op == "pow" and body.args[1] is lift(2)]
        for f, g in combinations(dict.fromkeys((*roots, ONE)), 2):
            if {skeleton(part) for part in parts_of(goal, with_body(like, index, f * g))} <= known:
                yield like, index, f, g


def identity(goal: Goal) -> Proof:
    """An equation between polynomials in sums, of which some are nested or multiplied."""
    terms = atoms(LINEAR, goal.claim)
    multiplied = any(part.op == "pow" and atoms(LINEAR, part) for part in exposed(goal.claim))
    multiplied |= any(
        sum(bool(atoms(LINEAR, arg)) for arg in part.args) > 1 for part in atoms(["mul"], goal.claim)
    )
    if goal.claim.op != "eq" or not (multiplied or any(atoms(LINEAR, term.args[2]) for term in terms)):
        raise Stuck(goal)
    return _multiplied_out(Draft(goal), terms).by(by_algebra)


def expand(goal: Goal, closing: Tactic, spend: Callable[[float], None]) -> Proof:
    """Multiply out; then try the signs of the sums, one use of Cauchy-Schwarz, and several."""
    terms = atoms(LINEAR, goal.claim, *ground(goal))
    if not terms:
        raise Stuck(goal)
    spend(3 * len(terms))
    if goal.claim.op == "eq":
        with suppress(Stuck):
            return _multiplied_out(Draft(goal), terms).by(by_algebra)
    with suppress(Stuck):
        return _in_basic_sums(Draft(goal)).by(by_algebra)
    pairs = list(islice(_pairs(goal, terms), MAX_PAIRS))
    for pair in pairs:
        spend(_PAIR_WORK)
        with suppress(Stuck):
            return _related(_with_cauchy_schwarz(Draft(goal), [pair])).by(
                lambda left: arith(left, 4, (False,))
            )
    spend(_PAIR_WORK * len(pairs))
    return _in_basic_sums(_with_cauchy_schwarz(Draft(goal), pairs[:3])).by(closing)


def _in_basic_sums(draft: Draft) -> Draft:
    terms = atoms(LINEAR, draft.goal.claim, *ground(draft.goal))
    draft = _multiplied_out(_with_signs(draft, terms), terms)
    return _with_signs(
        draft, [t for t in atoms(LINEAR, draft.goal.claim, *ground(draft.goal)) if t not in terms]
    )


def _with_cauchy_schwarz(draft: Draft, pairs: list[tuple[Term, Term, Term, Term]]) -> Draft:
    for like, index, f, g in pairs:
        where: dict[str, Value] = (
            {"R": partial(range_at, like)} if like.op == "sum" else {**range_values(like, "a", "b")}
        )
        draft = use(
            draft, f"means.cauchy_schwarz_{like.op}", f=formula(f, index), g=formula(g, index), **where
        )
    return one_name_each(draft)


def _related(draft: Draft) -> Draft:
    """Z3 does better with the sums as they were written, and the linear relations between them."""
    goal = draft.goal
    every = atoms(LINEAR, goal.claim, *ground(goal))
    draft = _with_signs(draft, every)
    for relation in _relations(goal, every):
        draft = draft.have(relation, lambda same: Draft(same).keep(goal.hypotheses).by(_identity))
    return draft


def _relations(goal: Goal, terms: list[Term]) -> Iterator[Term]:
    """Equations that give some of the sums as combinations of earlier ones, by elimination."""
    ring = ring_of(goal)
    rows: list[tuple[object, dict[object, Term], Term]] = []
    for term in terms:
        row, rest = {skeleton(part): weight for part, weight in parts_of(goal, term).items()}, term
        for pivot, other, value in rows:
            if (share := row.get(pivot)) is not None:
                ratio = ring.simplify(share / other[pivot])
                row = {
                    key: ring.simplify(row.get(key, ZERO) - ratio * other.get(key, ZERO))
                    for key in row | other
                }
                row, rest = (
                    {key: weight for key, weight in row.items() if weight is not ZERO},
                    rest - ratio * value,
                )
        if not row:
            yield eq(ring.simplify(rest), 0)
        elif (pivot := next((key for key, weight in row.items() if weight.op == "num"), None)) is not None:
            rows.append((pivot, row, rest))
