"""Bounds on what an iteration does in T steps, from an inequality for one step.

A potential is a term in the step's number. Either it falls by at least each term of a sum, or it shrinks by a
constant factor. The potentials that are tried are read off the claim and the recurrence.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product as pairs

from derivations.kernel import Goal, Proof, gap
from derivations.kernel import polynomials as poly
from derivations.kernel.algebra import Ratio
from derivations.kernel.words import words_of
from derivations.search.convexity.estimates import by_inequalities
from derivations.search.convexity.points import calls_in, tidied
from derivations.search.convexity.steps import fixed, last, square
from derivations.search.drafts import Draft, Stuck, Tactic
from derivations.search.lemmas import formula, use
from derivations.search.linear.comparisons import compare
from derivations.search.linear.parameters import Field
from derivations.search.strategy import Search
from derivations.search.structures.atoms import (
    atoms,
    by_algebra,
    evident,
    exposed,
    ground,
    indexed,
    linear_in,
    new,
    replaced,
    ring_of,
)
from derivations.search.structures.instances import universals
from derivations.search.structures.linearity import averaged
from derivations.terms import ONE, ZERO, Term, apply, eq, substitute, total
from derivations.terms.arrays import minus
from derivations.terms.binders import body_at, limits


class Iteration:
    """The families that the hypotheses define step by step."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.ring = goal, ring_of(goal)
        #: For the name of each family: the index, the point before the step, and what the step gives.
        self.steps: dict[str, tuple[Term, Term, Term]] = {}
        for _, holes, _, body in universals(goal):
            sides = (
                (body.args, body.args[::-1])
                if body.op in ("eq", "equal", "member") and len(holes) == 1
                else ()
            )
            for after, value in sides:
                head = after.args[0] if after.op == "array" else after
                if head.op == "call" and len(head.args) == 1 and holes[0] in head.free:
                    earlier = [c for c in value.walk() if c.op == "call" and c.data == head.data]
                    if earlier:
                        self.steps[head.name] = holes[0], substitute(after, {head: earlier[0]}), value

    def members(self, term: Term) -> list[Term]:
        return [part for part in term.walk() if part.op == "call" and part.name in self.steps]

    def moved(self, term: Term, index: Term) -> Term:
        """The term with each member of a family taken at this index."""
        return substitute(term, {member: member.rebuild(index) for member in self.members(term)})

    def by_index(self, term: Term) -> dict[Term | None, Term]:
        """A number as a sum of parts, each of which speaks of one step or of none."""
        top, bottom = self.ring.cancelled(self.ring.normal(term))
        parts: dict[Term | None, poly.Poly] = {}
        for monomial, c in top.items():
            places = {self.ring.simplify(m.args[0]) for atom, _ in monomial for m in self.members(atom)}
            if len(places) > 1:
                raise Stuck(self.goal)
            parts.setdefault(places.pop() if places else None, {})[monomial] = c
        return {place: self.ring.term(Ratio(part, bottom)) for place, part in parts.items()}

    def distances(self, body: Term, index: Term) -> Iterator[tuple[Term, Term]]:
        """The squared distance from the iterate to each point in a term; and the size of the step before."""
        for hole, before, value in self.steps.values():
            value, point = value.args[0] if value.op == "projection" else value, self.moved(before, index)
            if not (point.is_array and value.is_array):
                continue
            sizes = [c for word, c in words_of(self.goal).combination(minus(before, value)).items()]
            others = (a for a in atoms(["array"], body) if a.shape == point.shape and index not in a.free)
            for other in others if len(sizes) == 1 else ():
                yield square(minus(point, other)), substitute(sizes[0], {hole: index - 1})


def _one_step(search: Search, goal: Goal) -> Proof:
    draft, _ = fixed(Draft(goal), 1)
    return tidied(draft).by(partial(by_inequalities, search))


def _side(search: Search, goal: Goal) -> Proof:
    with suppress(Stuck):
        return evident(goal)
    with suppress(Stuck):
        return by_inequalities(search, goal)
    return compare(search, goal)


def by_potential(search: Search, goal: Goal) -> Proof:
    if goal.claim.op not in ("le", "ge") or not (iteration := Iteration(goal)).steps:
        raise Stuck(goal)
    if least := [term for term in indexed(["inf"], goal.claim) if iteration.members(term)]:
        return _by_mean(search, goal, least[0])
    sums = indexed(["sum"], goal.claim)
    ways = _telescoping(search, iteration, sums) if sums else _last_iterate(search, iteration)
    for way in ways:
        search.spend(goal, 4)
        with suppress(Stuck):
            return way(goal)
    raise Stuck(goal)


def _by_mean(search: Search, goal: Goal, least: Term) -> Proof:
    """The least of some values is at most their mean."""
    first, final = limits(least)
    if final.free.isdisjoint(replaced(goal.claim, {least: ZERO}).free):
        raise Stuck(goal)
    count, whole = ring_of(goal).simplify(final - first + 1), apply("sum", *least.args)
    draft = Draft(goal).have(count * least <= whole, search.solve)
    draft = draft.have(replaced(goal.claim, {least: whole / count}), partial(by_potential, search))
    return draft.keep(ground(draft.goal)).by(by_algebra)


def _telescoping(search: Search, iteration: Iteration, sums: list[Term]) -> Iterator[Tactic]:
    """The claim is that a sum is at most some rest."""
    goal, ring = iteration.goal, iteration.ring
    found = linear_in(goal, gap(goal.claim)[1], sums)
    if found is None or len(set(map(limits, sums))) > 1:
        return
    (rest, weights), (first, final), t = found, limits(sums[0]), new("t", goal)
    term = total(-weight * body_at(s, t) for weight, s in zip(weights, sums, strict=True))
    parts = iteration.by_index(rest)
    start, end = parts.get(ring.simplify(first)), parts.get(ring.simplify(final + 1), ZERO)

    def attempt(potential: Term, most: Term, whole: Goal) -> Proof:
        """`most` bounds the potential's fall over all the steps."""
        spare = ring.simplify((rest - most) / (final - first + 1))
        fall = substitute(potential, {t: first}) - substitute(potential, {t: final + 1})
        draft = Draft(whole).have(fall <= most, lambda left: tidied(Draft(left)).by(partial(_side, search)))
        by: list[Tactic] = [evident, evident, by_algebra, partial(_one_step, search)]
        values = {"p": formula(term, t), "P": formula(potential, t)}
        draft = use(draft, "convexity.potential", by, a=first, b=final, c=spare, **values)
        added = last(draft)

        def relation(joined: Term, *each: Term) -> Term:
            return eq(joined, total(-weight * s for weight, s in zip(weights, each, strict=True)))

        draft = averaged(draft, [added.args[0], *sums], relation, by_algebra)
        numbers = (h for h in ground(whole) if not iteration.members(h))
        return draft.keep([*numbers, fall <= most, added, last(draft)]).by(by_algebra)

    if start is not None:
        potential = iteration.moved(start, t)
        for most in dict.fromkeys((ring.simplify(start + end), rest)):
            yield partial(attempt, potential, most)
        return
    radii = [h.args[1] for h in _bounds(goal) if h.args[0].op == "norm"]
    scales = [-w for w in weights if ring.holds(w < 0)][:1]
    for (distance, size), weight in pairs(iteration.distances(term + rest, t), scales):
        factor = Field(ground(goal)).simplify(weight / (2 * size))
        start = ring.simplify(substitute(factor, {t: first}))
        for most in dict.fromkeys([ZERO] if start is ZERO else (start * radius**2 for radius in radii)):
            yield partial(attempt, factor * distance, most)


def _bounds(goal: Goal) -> Iterator[Term]:
    """The upper bounds that do not hold step by step."""
    bodies = (u.body for u in universals(goal) if not calls_in(u.body))
    return (h for h in (*ground(goal), *bodies) if h.op == "le")


def _last_iterate(search: Search, iteration: Iteration) -> Iterator[Tactic]:
    """The claim compares a term of the last step with one of the first."""
    goal, ring = iteration.goal, iteration.ring
    low, high = goal.claim.args if goal.claim.op == "le" else goal.claim.args[::-1]
    places = [{m.args[0] for m in iteration.members(side)} for side in (low, high)]
    if list(map(len, places)) != [1, 1]:
        return
    (final,), (first,) = places
    counts = [v for v in final.free if apply("integer", v) in goal.hypotheses and v not in first.free]
    if len(counts) != 1 or ring.simplify(final - counts[0]).op != "num":
        return
    t = new("t", goal)
    at_step = {counts[0]: ring.simplify(t - final + counts[0])}

    def attempt(potential: Term, factor: Term, whole: Goal) -> Proof:
        by: list[Tactic] = [evident, evident, by_algebra, search.scalar, partial(_one_step, search)]
        draft = use(
            Draft(whole), "convexity.contraction", by, P=formula(potential, t), a=first, b=final, rho=factor
        )
        return _concluded(search, tidied(draft))

    varying = [p for p in exposed(high) if p.op in ("pow", "exp") and counts[0] in p.args[-1].free]
    if varying:
        ratio = ring.simplify(
            substitute(varying[0].args[-1], {counts[0]: counts[0] + 1}) - varying[0].args[-1]
        )
        factor = (
            varying[0].args[0]
            if varying[0].op == "pow" and ratio is ONE
            else varying[0].rebuild(*varying[0].args[:-1], ratio)
        )
        for side in dict.fromkeys(
            (iteration.moved(low, t), iteration.moved(replaced(high, {varying[0]: ONE}), t))
        ):
            yield partial(attempt, side, factor)
    elif counts[0] not in high.free:
        yield partial(attempt, iteration.moved(low, t), ONE)
    else:
        steps = final - first
        yield partial(
            attempt, substitute(steps * low, at_step) + iteration.moved(ring.simplify(steps * high), t), ONE
        )


def _concluded(search: Search, draft: Draft) -> Proof:
    """The claim follows from the last hypothesis, perhaps with what holds at the last iterate."""
    with suppress(Stuck):
        return draft.keep(ground(draft.goal)).by(by_algebra)
    return draft.by(search.solve)
