"""That a function or a set is convex, and that a segment lies in a range."""

from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.search.convexity.chords import Segment, below, by_secants
from derivations.search.convexity.gradients import by_regularity, with_curvature, worked_out
from derivations.search.convexity.properties import in_range
from derivations.search.convexity.steps import (
    SLOPES,
    as_unknowns,
    at_point,
    by_expansion,
    defined_at,
    fixed,
    instance,
    invoke,
    is_share,
    is_unknown,
    last,
    plainly,
    point_like,
    rewritten,
    square,
    stated,
    unfolded,
    without_moduli,
)
from derivations.search.drafts import Draft, Stuck, Tactic, arith, step
from derivations.search.linear.combining import generally
from derivations.search.strategy import Search
from derivations.search.structures.atoms import evident, operators
from derivations.terms import ONE, ZERO, NotDifferentiable, Term, apply, eq, var
from derivations.terms.arrays import minus
from derivations.terms.binders import body_at, like_bound, restriction_at
from derivations.terms.definitions import unfold

#: Norms that are convex as sums or suprema of convex formulas.
BY_ENTRIES = "pnorm maxnorm opnorm eigmax eigmin"


def stays_within(search: Search, goal: Goal, where: Term, x: Term, u: Term, v: Term, t: Term) -> Proof:
    """The claim is a condition on x, taken between two points at which it holds."""
    ends = [at_point(where, x, end) for end in (u, v)]
    with suppress(Stuck):
        return plainly(goal)
    if where.op == "and":
        return step(
            goal, "split", by=[partial(stays_within, search, where=p, x=x, u=u, v=v, t=t) for p in where.args]
        )
    draft = Draft(goal)
    for end in ends:
        draft = draft.have(end, partial(in_range, search))
    if where.op == "forall":
        draft, (index,) = fixed(draft, 1)
        for end in ends:
            draft = instance(draft, end, index)
        return draft.by(partial(stays_within, search, where=body_at(where, index), x=x, u=u, v=v, t=t))
    if where.op == "member" and where.args[0] is x and x.is_array:
        convex = apply("convex_set", where.args[1], x.shape[0])
        return defined_at(draft.have(convex, partial(in_range, search)), convex, u, v, t).by(evident)
    if where.op not in ("le", "lt", "ge", "gt", "eq"):
        return draft.by(search.solve)
    segment, facts = Segment(search, draft.goal, x, u, v, t), []
    a, b, c, share = map(var, "abct")
    relation, size = gap(where)
    order = "lt" if relation == "lt" else "le"
    for side in (-size, size)[: 1 + (relation == "eq")]:
        chord = segment.flat(side)
        given = [*is_share(share).args, below(share, a, b, c), apply(order, b, 0), apply(order, c, 0)]
        values = dict(zip((a, b, c, share), (*chord.values, t), strict=True))
        by: list[Tactic] = [evident, evident, evident, *[lambda left: Draft(left).keep(ends).by()] * 2]
        draft = generally(segment.given(draft, chord), given, apply(order, a, 0), values, by)
        facts.append(apply(order, chord.values[0], 0))
    return draft.keep(facts).by()


def along_segment(search: Search, goal: Goal, f: Term, u: Term, v: Term) -> Proof:
    """The claim is that each point between v and u is in a function's range."""
    draft, (t,) = fixed(Draft(goal), 1)
    x = point_like(u, "x", draft.goal, f, t)
    return draft.by(partial(stays_within, search, where=restriction_at(f, x), x=x, u=u, v=v, t=t))


def convex_range(search: Search, goal: Goal, f: Term) -> Proof:
    draft, (v, u) = fixed(Draft(goal), 2)
    return draft.by(partial(along_segment, search, f=f, u=u, v=v))


def of_named_set(search: Search, goal: Goal) -> Proof:
    """A set is convex or closed if one with the same members is."""
    claim = goal.claim
    equations = (sides for h in goal.hypotheses if h.op == "same_set" for sides in (h.args, h.args[::-1]))
    for name, value in equations if claim.op in ("convex_set", "closed_set") else ():
        if name is claim.args[0] and name.is_number and not value.is_number:
            other = claim.rebuild(value, claim.args[1])
            return (
                Draft(goal)
                .have(other, search.solve)
                .then("extensionality", claim, other, by=search.solve)
                .by(evident)
            )
    raise Stuck(goal)


def convex_set(search: Search, goal: Goal) -> Proof:
    """A set that is built from convex conditions and convex sets."""
    if goal.claim.op != "convex_set" or goal.claim.args[0].is_number:
        raise Stuck(goal)
    draft, (u, v, t) = fixed(unfolded(Draft(goal), goal.claim)[0], 3)
    x = point_like(u, "x", draft.goal, v, t)
    stated_at = [apply("member", point, goal.claim.args[0]) for point in (u, v)]
    names = f"member {BY_ENTRIES}"
    draft = draft.then("unfold", names, (*stated_at, draft.goal.claim))
    where = unfold(apply("member", x, goal.claim.args[0]), names.split())
    return draft.by(partial(stays_within, search, where=where, x=x, u=u, v=v, t=t))


def convex_function(search: Search, goal: Goal) -> Proof:
    claim = goal.claim
    if claim.op not in ("convex", "strongly_convex"):
        raise Stuck(goal)
    for way in (_by_chords, _on_line, _by_criteria, _by_definition):
        with suppress(Stuck, NotDifferentiable):
            return way(search, goal)
    raise Stuck(goal)


def _by_chords(search: Search, goal: Goal) -> Proof:
    if (plain := unfold(goal.claim, BY_ENTRIES.split())) is not goal.claim:
        return unfolded(Draft(goal), goal.claim, BY_ENTRIES)[0].by(partial(_by_chords, search))
    f, *modulus = plain.args
    draft, (u, v, t) = fixed(unfolded(Draft(goal), plain)[0], 3)
    draft, x = without_moduli(draft), point_like(u, "x", draft.goal, f, v, t)
    segment = Segment(search, draft.goal, x, u, v, t, restriction_at(f, x))
    bend = modulus[0] / 2 * square(minus(u, v)) if modulus else ZERO
    chord = segment.chord(body_at(f, x))
    chord = chord if chord.bend is bend else segment.weakened(chord, bend)
    return (
        segment.given(draft, chord)
        .keep([segment.statement(chord)])
        .by(lambda left: arith(left, 3, (True, False)))
    )


def _on_line(search: Search, goal: Goal) -> Proof:
    """A function of one number is strongly convex if it is convex after a square is taken off."""
    f, *modulus = goal.claim.args
    z, where, body = f.args
    if not modulus or f.sort.shape is not None or is_unknown(f) or z in modulus[0].free:
        raise Stuck(goal)
    less = apply("convex", f.rebuild(z, where, body - modulus[0] / 2 * z**2))
    draft = Draft(goal).have(less, partial(by_secants, search))
    draft, points = fixed(unfolded(draft, goal.claim)[0], 3)
    draft = without_moduli(defined_at(draft, less, *points))
    return draft.keep(draft.goal.hypotheses[-1:]).by(lambda left: arith(left, 3, (True,)))


def _by_definition(search: Search, goal: Goal) -> Proof:
    """From what the hypotheses say at the three points."""
    if not search.thorough or not _has_unknowns(goal.claim):
        raise Stuck(goal)
    return unfolded(Draft(goal), goal.claim)[0].by(search.solve)


def _has_unknowns(claim: Term) -> bool:
    bound, _, body = claim.args[0].args
    return any(part.op == "call" and bound in part.free for part in body.walk())


def _by_criteria(search: Search, goal: Goal) -> Proof:
    """By the function's tangents, the monotonicity of its gradient, or its second derivative."""
    f, *modulus = goal.claim.args
    like = like_bound(f, "x")
    spoken = frozenset().union(*map(operators, goal.hypotheses))
    criteria: dict[str, list[Tactic]] = {}
    if _has_unknowns(goal.claim) and not spoken.isdisjoint(("smooth", *SLOPES)):
        criteria["convex_by_tangents"] = [search.solve]
        criteria["convex_by_slopes"] = [partial(by_regularity, search), search.solve]
    if not like.is_array or like.shape[1] is ONE:
        criteria = {"convex_by_curvature": [partial(_curved, search)], **criteria}
    values = {"mu": modulus[0] if modulus else ZERO, **as_unknowns(f)}
    for key, by in criteria.items():
        with suppress(Stuck):
            draft = invoke(Draft(goal), key, like, [partial(convex_range, search, f=f), *by], **values)
            return (draft if modulus else invoke(draft, "convex_if_strongly", like, **values)).by(stated)
    raise Stuck(goal)


def _curved(search: Search, goal: Goal) -> Proof:
    draft, (x,) = fixed(Draft(goal), 1)

    def upwards(left: Goal) -> Proof:
        inside, (h,) = fixed(Draft(left), 1)
        f = draft.goal.claim.args[0].args[0]
        if not x.is_array or is_unknown(f):
            return worked_out(search, inside).by(search.solve)
        form = inside.goal.claim.args[0]
        inside, value = with_curvature(search, inside, f, x, h, h)
        inside = inside.have(eq(form, last(inside).args[0]), by_expansion)
        return rewritten(inside, form, value).keep(left.hypotheses).by(search.solve)

    regular = partial(by_regularity, search)
    return draft.by(lambda parts: step(parts, "split", by=[regular, regular, upwards]))
