"""The points at which a goal speaks of its functions, and the instances of its hypotheses there."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product

from derivations.kernel import Goal
from derivations.kernel.words import words_of
from derivations.search.convexity.properties import PROPERTIES
from derivations.search.convexity.steps import (
    DERIVATIVES,
    differentiated_twice,
    instance,
    name_of,
    plainly,
    rewritten,
)
from derivations.search.drafts import Draft, Stuck, arith
from derivations.search.structures.atoms import exposed, ground, ring_of
from derivations.search.structures.instances import Universal, instance_of, universals
from derivations.terms import ZERO, Term, TermError
from derivations.terms.arrays import minus
from derivations.terms.binders import body_at

MAX_POINTS, MAX_INSTANCES = 5, 12
#: These take a function and a point.
_AT_A_POINT = (*DERIVATIVES, "subgradient")
#: Hypotheses that only say where something is defined.
_CONDITIONS = ("differentiable_at", "twice_differentiable_at", "integer", "finite_set", "exists")


def calls_in(*formulas: Term, slopes: bool = False) -> list[Term]:
    """The values of unknown functions that are spoken of, or with `slopes` those whose derivative is."""
    found = []
    for part in (part for f in formulas if f.op not in _CONDITIONS for part in exposed(f)):
        if part.op in (DERIVATIVES if slopes else _AT_A_POINT):
            found += calls_in(body_at(*part.args[:2]))
        elif part.op == "call" and not slopes:
            found.append(part)
    return list(dict.fromkeys(found))


def in_view(goal: Goal, *, slopes: bool = False) -> list[Term]:
    return calls_in(goal.claim, *ground(goal), slopes=slopes)


def arguments(pattern: Term, bound: Term, calls: Iterable[Term]) -> Iterator[Term]:
    """What the calls have where the same functions have a variable in the pattern."""
    probes = [part for part in pattern.walk() if part.op == "call"] + calls_in(pattern)
    for call, probe in product(calls, probes):
        if (call.data, len(call.args)) == (probe.data, len(probe.args)):
            yield from (
                a
                for a, p in zip(call.args, probe.args, strict=True)
                if name_of(p) is bound and a.sort == p.sort
            )


def distinct(goal: Goal, points: Iterable[Term]) -> list[Term]:
    """One of each set of points with the same normal form."""
    words, ring, found = words_of(goal), ring_of(goal), dict[Term, Term]()
    for point in points:
        found.setdefault(words.normal(point) if point.is_array else ring.simplify(point), point)
    return list(found.values())


def points_of(goal: Goal, f: Term, *, slopes: bool = False) -> list[Term]:
    """Where the goal speaks of the unknown functions in f, or else its variables of the right sort."""
    bound, _, body = f.args
    probes = [part for part in exposed(body) if part.op == "call" and bound in map(name_of, part.args)]
    if not probes:
        return [] if slopes else variables_like(goal, f)
    found = (
        point
        for call in in_view(goal, slopes=slopes)
        for probe in probes
        for point in arguments(probe, bound, [call])
        if all(a is p or name_of(p) is bound for a, p in zip(call.args, probe.args, strict=True))
    )
    return distinct(goal, found)[:MAX_POINTS]


def variables_like(goal: Goal, f: Term) -> list[Term]:
    """The claim's variables that a function could be applied to."""
    named = (part for part in exposed(goal.claim) if part.op == ("array" if f.sort.shape else "var"))
    return [part for part in named if part.sort.shape == f.sort.shape][:MAX_POINTS]


def value_of(goal: Goal, point: Term) -> Term:
    """What an equation says that a point is, or else the point."""
    equations = (
        sides for h in goal.hypotheses if h.op in ("eq", "equal") for sides in (h.args, h.args[::-1])
    )
    return next((b for a, b in equations if a is point), point)


def share_of(goal: Goal, p: Term, u: Term, v: Term) -> Term | None:
    """The t for which p is written as tu + (1 - t)v, if there is one."""
    words, ring = words_of(goal), ring_of(goal)
    if not p.is_array:
        return ring.simplify((p - v) / (u - v)) if p.size > 1 or ring.holds((p - u) * (v - p) > 0) else None
    part, span = words.combination(minus(p, v)), words.combination(minus(u, v))
    shares = {ring.simplify(part.get(word, ZERO) / c) for word, c in span.items()}
    return shares.pop() if len(shares) == 1 and set(part) <= set(span) else None


def members_of(goal: Goal, collection: Term) -> list[Term]:
    return distinct(
        goal, (h.args[0] for h in goal.hypotheses if h.op == "member" and h.args[1] is collection)
    )


def _candidates(goal: Goal, universal: Universal, hole: Term, where: Term, calls: list[Term]) -> list[Term]:
    found = list(arguments(universal.body, hole, calls))
    for part in exposed(where):
        if part.op == "member" and name_of(part.args[0]) is hole and part.args[1].op != "space":
            listed = [p for p in members_of(goal, part.args[1]) if p.sort == part.args[0].sort]
            found += listed if not found else []
    return distinct(goal, found)[:MAX_POINTS]


def _counts(universal: Universal) -> bool:
    """Whether it runs over the indices of a family."""
    return any(part.op == "integer" for where in universal.ranges for part in exposed(where))


def tidied(draft: Draft) -> Draft:
    """Write w(t - 1 + 1) as w(t)."""
    for call in in_view(draft.goal):
        if all(arg.is_number and not calls_in(arg) for arg in call.args):
            draft = rewritten(draft, call, ring_of(draft.goal).simplify(call), partial(arith, modes=(True,)))
    return draft


def with_instances(draft: Draft, wanted: Iterable[Universal]) -> Draft:
    """The hypotheses at the points and indices in view. Of an index, only those that bring the least news."""
    for universal in wanted:
        goal, calls = draft.goal, in_view(draft.goal)
        if universal.body.op in _CONDITIONS:
            continue
        choices = [
            _candidates(goal, universal, *pair, calls)
            for pair in zip(universal.holes, universal.ranges, strict=True)
        ]
        news = {}
        for values in islice((v for v in product(*choices) if len(set(v)) == len(v)), 2 * MAX_INSTANCES):
            with suppress(TermError):
                spoken = calls_in(instance_of(universal.formula, values))
                news[values] = sum(c not in calls and ring_of(goal).simplify(c) not in calls for c in spoken)
        least = None
        for values in sorted(news, key=news.__getitem__)[:MAX_INSTANCES]:
            if least is None or news[values] == least or not _counts(universal):
                with suppress(Stuck):
                    draft, least = instance(draft, universal.formula, *values, by=plainly), news[values]
    return draft


def at_indices(draft: Draft) -> Draft:
    """The hypotheses about families, for the members in view: first the equations, which bring others."""
    found = universals(draft.goal)
    families = [u for u in found if _counts(u) or any(part.op in PROPERTIES for part in exposed(u.body))]
    defining = [u for u in families if u.body.op in ("equal", "eq")]
    draft = tidied(with_instances(tidied(draft), defining)) if families else draft
    return tidied(with_instances(draft, [u for u in families if u not in defining])) if families else draft


def at_points(draft: Draft) -> Draft:
    """The hypotheses about all points, for those in view."""
    goal = draft.goal
    is_curved = any(map(_is_curved, (goal.claim, *ground(goal))))
    found = (u for u in universals(goal) if not _counts(u))
    return with_instances(draft, [u for u in found if is_curved or not _is_curved(u.body)])


def _is_curved(formula: Term) -> bool:
    return formula.op not in _CONDITIONS and any(
        differentiated_twice(t) is not None for t in exposed(formula)
    )
