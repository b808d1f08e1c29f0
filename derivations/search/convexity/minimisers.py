"""What holds at a minimiser or a projection: Fermat's rule, also with constraints and convex terms."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from derivations.kernel import Goal, Proof
from derivations.library.matching import match
from derivations.search.convexity.chords import Segment
from derivations.search.convexity.gradients import by_regularity
from derivations.search.convexity.points import MAX_POINTS, distinct, members_of, points_of, variables_like
from derivations.search.convexity.properties import in_range
from derivations.search.convexity.shapes import BY_ENTRIES, stays_within
from derivations.search.convexity.steps import (
    at_point,
    derivatives_in,
    differentiated_twice,
    fixed,
    instance,
    invoke,
    is_share,
    mix,
    origin,
    plainly,
    point_like,
    rewritten,
    unfolded,
)
from derivations.search.drafts import Draft, Stuck, Tactic, step
from derivations.search.lemmas import Value, use
from derivations.search.strategy import Search
from derivations.search.structures.atoms import atoms, by_algebra, evident, ground, new
from derivations.search.structures.instances import universals
from derivations.terms import ONE, TRUE, ZERO, Term, all_of, apply, conjuncts, eq, substitute, total
from derivations.terms.binders import body_at, function, range_at
from derivations.terms.definitions import unfold

BEST = ("argmin", "argmax")


class Minimiser(NamedTuple):
    """A point that is no worse than any x in the range."""

    formula: Term
    point: Term
    x: Term
    where: Term
    objective: Term


def opened(search: Search, draft: Draft) -> Draft:
    """Say by comparisons what it is to be in an argmin, and that its chosen member is in it."""
    for chosen in atoms(["choice"], draft.goal.claim, *ground(draft.goal)):
        if chosen.args[0].op in BEST:
            with suppress(Stuck):
                name, known = (
                    new("best", draft.goal),
                    use(draft, "counting.choice", search.again, A=chosen.args[0]),
                )
                draft = rewritten(known.then("let", name, chosen), chosen, name)
    stated = tuple(h for h in draft.goal.hypotheses if h.op == "member" and h.args[1].op in (*BEST, "setof"))
    return draft.then("unfold", "member", stated) if stated else draft


def minimisers(goal: Goal) -> Iterator[Minimiser]:
    for formula, holes, _, body in universals(goal):
        if len(holes) != 1 or body.op not in ("le", "ge"):
            continue
        for best, other in (body.args, body.args[::-1]):
            found = match(other, best, {holes[0].name: holes[0]}) if holes[0] not in best.free else None
            if found and holes[0] in found:
                point = found[holes[0]]
                x = point_like(point, "x", goal)
                parts = conjuncts(range_at(formula, x))
                where = all_of(
                    p
                    for p in parts
                    if p is not eq(x, x) and not (p.op == "member" and p.args[1].op == "space")
                )
                objective = substitute(other, {holes[0]: x})
                is_least = (best is body.args[0]) == (body.op == "le")
                yield Minimiser(formula, point, x, where, objective if is_least else -objective)


def _summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in _summands(arg)] if term.op == "add" else [term]


def with_optimality(search: Search, draft: Draft, best: Minimiser, others: list[Term]) -> Draft:
    """The objective is a differentiable part plus a convex one. `others` are more points to compare with."""
    steps = [1 / h.args[1] for h in draft.goal.hypotheses if h.op == "smooth"]
    for y in (y for y in (*others, *steps) if y.sort == best.x.sort and y is not best.point):
        with suppress(Stuck):
            draft = instance(draft, best.formula, y)
    x, objective = best.x, best.objective**2 if best.objective.op == "norm" else best.objective

    def is_regular(part: Term) -> bool:
        with suppress(Stuck):
            return bool(
                by_regularity(
                    search, draft.goal.showing(apply("differentiable_at", function(x, part), best.point))
                )
            )
        return False

    parts = {part: is_regular(part) for part in _summands(objective)}
    regular, rest = (
        total(part for part in _summands(objective) if parts[part] == kind) for kind in (True, False)
    )
    values: dict[str, Value] = {"x": best.point, "f": partial(at_point, regular, x)}
    if rest is ZERO and best.where is TRUE:
        by: list[Tactic] = [partial(_is_least, best=best), partial(by_regularity, search), evident, evident]
        spoken = derivatives_in(draft.goal.claim, *ground(draft.goal))
        if any(differentiated_twice(term) is not None and term.args[1] is best.point for term in spoken):
            key, each = (
                ("least_hessian", [by[0], by[1], *by[1:]])
                if x.is_array
                else ("least_curvature", [by[0], by[1], by[1]])
            )
            with suppress(Stuck):
                draft = invoke(draft, key, x, each, w=ONE, **values)
        return invoke(draft, "fermat", x, by if x.is_array else by[:2], **values)
    goal, whole = draft.goal, function(x, objective)
    listed = [
        p for part in conjuncts(best.where) if part.op == "member" for p in members_of(goal, part.args[1])
    ]
    found = [*_claimed(goal, best.point), *listed, *points_of(goal, whole), *others]
    found += variables_like(goal, whole) if best.where is not TRUE and not listed else []
    for y in distinct(goal, [best.point, *(p for p in found if p.sort == x.sort)])[1:MAX_POINTS] or [
        origin(x)
    ]:
        with suppress(Stuck):
            search.spend(goal, 2)
            inside = draft.have(
                at_point(best.where, x, y), partial(_belongs, search, y in _claimed(goal, best.point))
            )
            draft = _towards(search, inside, best, y, rest, values)
    return draft


def _is_least(goal: Goal, best: Minimiser) -> Proof:
    draft, (z,) = fixed(Draft(goal), 1)
    draft = instance(draft, best.formula, z)
    return draft.keep([body_at(best.formula, z)]).by(by_algebra)


def _towards(
    search: Search, draft: Draft, best: Minimiser, y: Term, rest: Term, values: dict[str, Value]
) -> Draft:
    x, t = best.x, new("t", draft.goal, best.x, y)
    segment = Segment(search, draft.goal.assuming(is_share(t)), x, y, best.point, t, best.where)
    chord = segment.chord(unfold(rest, BY_ENTRIES.split()))
    plain = unfold(rest, BY_ENTRIES.split())

    def each(goal: Goal) -> Proof:
        within = partial(stays_within, search, where=best.where, x=x, u=y, v=best.point, t=t)
        inside = Draft(goal).then("fix", t).have(at_point(best.where, x, mix(t, y, best.point)), within)
        inside = instance(segment.given(inside, chord), best.formula, mix(t, y, best.point))
        facts = [body_at(best.formula, mix(t, y, best.point)), segment.statement(chord)]
        inside = inside.keep(facts)
        if plain is not rest:
            inside = inside.then("unfold", BY_ENTRIES, (inside.goal.claim, facts[0]))
        return inside.by(lambda both: step(both, "split", by=by_algebra))

    by: list[Tactic] = [partial(by_regularity, search), each]
    return invoke(draft, "optimality", x, by, y=y, h=lambda p: at_point(rest, x, p), q=chord.bend, **values)


def with_projections(search: Search, draft: Draft) -> Draft:
    """Each projection is in its set, and makes an obtuse angle with each other point of it."""
    found = sorted(atoms(["projection"], draft.goal.claim, *ground(draft.goal)), key=lambda term: term.size)
    usable = []
    for term in found:
        with suppress(Stuck):
            before = draft.goal.hypotheses
            draft = invoke(
                draft, "projection", term, partial(in_range, search), x=term.args[0], C=term.args[1]
            )
            draft = draft.keep(h for h in draft.goal.hypotheses if h in before or h.op != "forall")
            usable.append(term)
    named = {a: b for h in draft.goal.hypotheses if h.op == "equal" for a, b in (h.args, h.args[::-1])}
    for term in usable:
        x, collection = term.args
        others = [z for z in members_of(draft.goal, collection) if z not in (term, named.get(term))]
        claimed = _claimed(draft.goal, named.get(term, term)) or _claimed(draft.goal, term)
        if collection.op != "var":
            others += claimed
            others += [
                z
                for z in variables_like(draft.goal, function(point_like(x, "z", draft.goal), ZERO))
                if z is not named.get(term)
            ]
        for z in distinct(draft.goal, others)[:MAX_POINTS]:
            with suppress(Stuck):
                search.spend(draft.goal, 1)
                inside = draft.have(apply("member", z, collection), partial(_belongs, search, z in claimed))
                draft = invoke(
                    inside, "projection_obtuse", x, partial(in_range, search), x=x, C=collection, z=z
                )
    if built := tuple(h for h in draft.goal.hypotheses if h.op == "member" and h.args[1].op == "setof"):
        draft = draft.then("unfold", "member", built)
    for term in reversed(usable):
        if term in named and named[term].op == "array":
            draft = rewritten(draft, term, named[term])
    return draft


def _claimed(goal: Goal, point: Term) -> list[Term]:
    """What the claim says that a point is."""
    sides = goal.claim.args if goal.claim.op in ("eq", "equal") and point in goal.claim.args else ()
    return [side for side in sides if side is not point]


def _belongs(search: Search, is_expected: bool, goal: Goal) -> Proof:
    """A point is in a range. That gets little work, unless it is expected."""
    with suppress(Stuck):
        return plainly(goal)
    draft = unfolded(Draft(goal), goal.claim, "member")[0]
    return draft.keep(ground(draft.goal)).by(search.solve if is_expected else plainly)
