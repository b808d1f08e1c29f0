"""Arguing at all points near enough to one, or far enough out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from derivations.kernel import Goal, Proof, gap
from derivations.kernel.bounds import bounds
from derivations.search.calculus.work import Work, for_all, law, proof_of
from derivations.search.drafts import Draft, Stuck, Tactic, step
from derivations.search.structures.atoms import evident, new
from derivations.terms import (
    COMPARISONS,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    conjuncts,
    log,
    ne,
    sqrt,
    substitute,
)
from derivations.terms.approach import Approach
from derivations.terms.binders import body_at, range_at

T = TypeVar("T")
_ROUNDS = 6
MAX_ORDER = 6


def by_law(draft: Draft, name: str, by: Tactic | Sequence[Tactic], way: Approach, /, **values: Term) -> Draft:
    """A law of limits, in the form for this approach."""
    at = {} if way.point is None else {"a": way.point}
    return law(draft, name + way.suffix, by, way.x, D=way.where, **at, **values)


def reaching(work: Work, draft: Draft, way: Approach) -> Draft:
    """Show that the range comes as near as one likes."""

    def by(goal: Goal) -> Proof:
        r = new("r", goal)
        ends = [end.value for end in bounds(conjuncts(way.where), way.x)]
        if way.point is None:
            points = [apply("ceil", apply("max", 1 / r, *ends) + 1)]
        else:
            room = [apply("abs", end - way.point) for end in ends if work.holds(goal, ne(end, way.point))]
            points = [way.point + side * apply("min", r, *room) / 2 for side in (1, -1)]
        for point in points:
            with suppress(Stuck):
                return Draft(goal).then("fix", r).by(partial(_witnessed, work, point))
        raise Stuck(goal)

    return draft.have(way.reached(), by)


def _witnessed(work: Work, point: Term, goal: Goal) -> Proof:
    return step(goal, "witness", point, by=work.show)


def _scales(way: Approach) -> Iterator[Term]:
    x = way.x
    yield ONE
    if way.point is None:
        yield from (x, x**2, 1 / x, x**3, 1 / x**2, sqrt(x), log(x), x**4)
    else:
        yield from ((x - way.point) ** order for order in range(1, MAX_ORDER))


def _establish(work: Work, draft: Draft, way: Approach, known: Term, wanted: Term) -> tuple[Draft, Term]:
    """From a condition that eventually holds, to a stronger one from which the wanted one follows."""
    if work.holds(draft.goal.assuming(way.where, known), wanted):
        return draft, known
    if way.x in wanted.free and wanted.op == "and":
        for part in wanted.args:
            draft, known = _establish(work, draft, way, known, part)
        return draft, known
    for part in wanted.args if wanted.op == "or" else ():
        with suppress(Stuck):
            return _establish(work, draft, way, known, part)
    if way.x not in wanted.free or wanted.op not in COMPARISONS or wanted.op == "eq":
        raise Stuck(draft.goal)
    relation, difference = gap(wanted)
    for scale in _scales(way):
        f = difference if scale is ONE else difference / scale
        try:
            found, value = work.methods.limit(work, draft, way, f)
        except Stuck:
            if way.point is None:
                continue
            raise
        if work.holds(found.goal, ne(value, 0) if relation == "ne" else value > 0):
            stronger = all_of((known, apply("mul", value, f) > 0))
            if work.holds(found.goal.assuming(way.where, stronger), wanted):
                return by_law(found, "calculus.sign", work.show, way, f=f, L=value, R=known), stronger
        if value is not ZERO:
            work.missed.append(ne(value, 0) if relation == "ne" else value > 0)
            break
    raise Stuck(draft.goal)


def near(
    work: Work, draft: Draft, way: Approach, argue: Callable[[Draft], tuple[Draft, Term, T]]
) -> tuple[Draft, T]:
    """Show that a statement eventually holds. `argue` finds it, with a result, at an arbitrary point.

    Where it fails for want of a condition that holds near enough, it is given that and tries again.
    """
    start = way.x > 1 if way.point is None else ne(way.x, way.point)
    draft, known, granted = by_law(draft, "calculus.start", evident, way), start, list[Term]()
    for _ in range(_ROUNDS):
        inside = Draft(draft.goal.showing(TRUE).assuming(way.where, known))
        kept = (*draft.goal.assuming(way.where, start, *granted).hypotheses,)
        inside, mark = work.have_all(inside, granted).keep(kept), len(work.missed)
        try:
            inside, statement, result = argue(inside)
        except Stuck:
            missed, before = dict.fromkeys(work.missed[mark:]), len(granted)
            visible = frozenset().union(*(f.free for f in (*kept, draft.goal.claim)))
            for wanted in missed:
                if (
                    way.x in wanted.free
                    and wanted not in granted
                    and not _has_strangers(wanted, visible, way)
                ):
                    with suppress(Stuck):
                        draft, known = _establish(work, draft, way, known, wanted)
                        granted.append(wanted)
            if len(granted) == before:
                raise
            continue
        del work.missed[mark:]
        proof = proof_of(inside, statement, work.show)
        draft = for_all(draft, way.x, apply("and", way.where, known), statement, proof)
        return by_law(draft, "calculus.weaken", evident, way, R=known, S=statement), result
    raise Stuck(draft.goal)


def _has_strangers(condition: Term, visible: frozenset[Term], way: Approach) -> bool:
    """Whether it speaks of the arbitrary point of an argument inside this one."""
    return any(v.name.startswith(POINT) and v is not way.x and v not in visible for v in condition.free)


#: The stem of the names of arbitrary points.
POINT = "u"


def arbitrary(goal: Goal, *others: Term) -> Term:
    return new(POINT, goal, *others)


def eventually(work: Work, draft: Draft, way: Approach, condition: Term) -> Draft:
    return near(work, draft, way, lambda inside: (work.have_all(inside, [condition]), condition, None))[0]


def prove_eventually(work: Work, goal: Goal) -> Proof:
    """A claim that a condition holds within some radius, as the conditions of a limit's body are stated."""
    r, x = new("r", goal), arbitrary(goal)
    each = body_at(goal.claim, r)
    if each.op != "forall":
        raise Stuck(goal)
    parts = conjuncts(range_at(each, x))
    match parts:
        case [*where, Term("ne", (_, point)), Term("lt")] if r in parts[-1].free:
            way = Approach(x, all_of(where), point)
        case [*where, Term("gt")] if parts[-1] is (x > 1 / r):
            way = Approach(x, all_of(where), None)
        case _:
            raise Stuck(goal)
    condition = body_at(each, x)
    if r in way.eventually(condition).free:
        raise Stuck(goal)
    fact = way.eventually(condition)
    draft = eventually(work, Draft(goal), way, condition).have(fact, evident)
    radius = new("r", draft.goal)
    draft = draft.then("obtain", fact, radius).then("witness", radius, by=evident)
    point = arbitrary(draft.goal)
    draft = draft.then("fix", point).then("instance", body_at(fact, radius), point, by=evident)
    return draft.have(substitute(condition, {x: point}), evident).by(evident)
