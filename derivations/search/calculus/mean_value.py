"""Inequalities about unknown functions, from what is known of their derivatives."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof, gap
from derivations.search.calculus.derivatives import slope
from derivations.search.calculus.nearby import arbitrary, near
from derivations.search.calculus.ranges import ends
from derivations.search.calculus.work import Work, law, learnt, plain, proof_of, tidy
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.scalar.forms import KINKS
from derivations.search.structures.atoms import atoms, linear_in, new, operators, replaced
from derivations.terms import COMPARISONS, ONE, TRUE, ZERO, Term, all_of, apply, eq, ne, substitute
from derivations.terms.approach import Approach, has_slope
from derivations.terms.binders import body_at, function

MAX_ORDER = 4
_UNKNOWN = ("call", "derivative", "oriented")


def _arguments(*terms: Term) -> list[Term]:
    return list(dict.fromkeys(a for part in atoms(_UNKNOWN, *terms) for a in part.args if a.is_number))


def _moves(goal: Goal, f: Term) -> Iterator[tuple[Term, Term]]:
    """A variable, and a value of it at which two arguments of the unknown functions meet."""
    own = _arguments(f)
    for moving in own:
        for x in sorted(moving.free, key=lambda v: v.order):
            for other in dict.fromkeys((*own, *_arguments(*plain(goal)))):
                difference = tidy(goal, moving - other)
                anchor = tidy(goal, x - difference)
                if x.op == "var" and other is not moving:
                    yield from (
                        (x, a)
                        for a in (anchor, ZERO)
                        if x not in a.free and tidy(goal, substitute(difference, {x: a})) is ZERO
                    )


def _from_anchor(work: Work, goal: Goal, x: Term, anchor: Term, order: int) -> Proof:
    """The claim holds at the anchor, and its gap grows on the way from there to x."""
    if not (work.holds(goal, anchor <= x) or work.holds(goal, x <= anchor)):
        return step(
            goal, "cases", anchor <= x, by=partial(_from_anchor, work, x=x, anchor=anchor, order=order)
        )
    side = 1 if work.holds(goal, anchor <= x) else -1
    draft = work.rewritten(Draft(goal), [goal.claim], KINKS)
    relation, f = gap(draft.goal.claim)
    t = arbitrary(draft.goal)
    (low, high), body = (anchor, x)[::side], substitute(f if side > 0 else -f, {x: t})
    closed, inner = all_of((low <= t, t <= high)), all_of((low < t, t < high))
    inside, change = slope(work, Draft(draft.goal.assuming(closed)), function(t, body), t)
    sloped, strict = (
        has_slope(function(t, body), t, change),
        relation == "lt" and work.holds(goal, low < high),
    )
    sign = apply("lt" if strict else "le", 0, change)
    rises = by_slopes(work, draft.goal.assuming(inner).showing(sign), order - 1, (t, anchor))
    both = all_of((apply("forall", t, closed, sloped), apply("forall", t, inner, sign)))
    proofs = tuple(Proof("fix", (t,), (proof,)) for proof in (proof_of(inside, sloped), rises))
    draft = draft.have(both, lambda _: Proof("split", (), proofs))
    draft = law(
        draft, f"calculus.{'strictly_' * strict}rising", work.show, t, f=body, g=change, a=low, b=high
    )
    there = substitute(f, {x: anchor})
    return work.evaluated(draft, there)[0].by(work.show)


def by_slopes(work: Work, goal: Goal, order: int = MAX_ORDER, move: tuple[Term, Term] | None = None) -> Proof:
    if move is not None:
        with suppress(Stuck):
            return work.show(goal)
    if goal.claim.op not in COMPARISONS or goal.claim.op == "ne" or order == 0:
        raise Stuck(goal)
    relation, f = gap(goal.claim)
    sizes = [size for size in atoms(["abs"], f) if atoms(_UNKNOWN, size) and size.args[0].op == "add"]
    if relation == "eq" or sizes:
        draft = Draft(goal)
        for sign in (1, -1):
            half = replaced(f, {sizes[0]: sign * sizes[0].args[0]}) if sizes else sign * f
            draft = draft.have(
                apply("lt" if relation == "lt" else "le", 0, half), partial(by_slopes, work, order=order)
            )
        return draft.by(work.show)
    for x, anchor in [move] if move else dict.fromkeys(_moves(goal, f)):
        there = work.evaluated(Draft(goal), substitute(f, {x: anchor}))[1]
        for factor in (ONE, *(e for e in atoms(["exp"], f) if x in e.free and not move)):
            with suppress(Stuck):
                if work.holds(goal, there >= 0):
                    draft = (
                        Draft(goal)
                        if factor is ONE
                        else Draft(goal).then("factor", apply(relation, 0, f / factor), factor)
                    )
                    return draft.by(partial(_from_anchor, work, x=x, anchor=anchor, order=order))
    raise Stuck(goal)


def by_identities(work: Work, goal: Goal) -> Proof:
    """Differentiate both sides of an equation that holds at each point."""
    draft, x = Draft(goal), arbitrary(goal)
    points = [point for point in _arguments(goal.claim) if point.op == "var"][:2]
    for h in goal.hypotheses if atoms(["derivative"], goal.claim) else ():
        if h.op == "forall" and h.args[2].op == "eq" and "integer" not in operators(h.args[1]):
            left, right = body_at(h, x).args
            for point in points if left.op != "call" or x not in left.args else ():
                with suppress(Stuck):
                    draft = _differentiated(work, draft, h, x, left - right, point)
    if not draft.steps:
        raise Stuck(goal)
    return draft.by(work.show)


def _differentiated(
    work: Work, draft: Draft, identity: Term, x: Term, difference: Term, point: Term
) -> Draft:
    def argue(inside: Draft) -> tuple[Draft, Term, None]:
        vanishes = eq(difference, 0)
        return inside.then("instance", identity, x, by=work.needed), apply("or", vanishes, vanishes), None

    found, value = slope(work, Draft(draft.goal), function(x, difference), point)
    found = near(
        work, found.then("instance", identity, point, by=work.show), Approach(x, TRUE, point), argue
    )[0]
    values = {"f": difference, "g": ZERO, "h": ZERO, "a": point, "L": ZERO}
    found = law(found, "analysis.local_derivative", work.show, x, **values)
    return learnt(draft, found, eq(value, 0), lambda left: work.closed(Draft(left)))


def by_rolle(work: Work, goal: Goal) -> Proof:
    """Some point between two has a derivative that fits an equation, as in Taylor's theorem.

    With the value that fits put for that derivative, the equation holds at both ends. So a derivative of its
    gap vanishes between them, and the next one between that point and the fixed end.
    """
    claim = goal.claim
    if claim.op != "exists" or claim.args[2].op != "eq":
        raise Stuck(goal)
    (low, high), t = ends(goal, claim), arbitrary(goal)
    f = gap(body_at(claim, t))[1]
    unknown = [part for part in atoms(_UNKNOWN, f) if t in part.free]
    if low is None or high is None or len(unknown) != 1:
        raise Stuck(goal)
    fitting = new("value", goal, t)
    found = linear_in(goal, f, unknown)
    if found is None:
        raise Stuck(goal)
    draft = Draft(goal).have(ne(found[1][0], 0), work.show).then("let", fitting, -found[0] / found[1][0])
    for x, anchor in ((high, low), (low, high)):
        with suppress(Stuck):
            if x.op == "var":
                g = substitute(replaced(f, {unknown[0]: fitting}), {x: t})
                return _descend(work, draft, t, g, (anchor, x), rightwards=x is high)
    raise Stuck(goal)


def _descend(
    work: Work, draft: Draft, t: Term, g: Term, zeros: tuple[Term, Term], *, rightwards: bool
) -> Proof:
    anchor, end = zeros
    for _ in range(MAX_ORDER):
        a, b = (anchor, end) if rightwards else (end, anchor)
        for zero in (a, b):
            there = substitute(g, {t: zero})
            draft = work.evaluated(draft, there)[0]
            draft = draft.have(eq(there, 0), lambda left: work.closed(Draft(left)))
        draft = law(draft, "convexity.mean_value", work.show, t, g=g, a=a, b=b)
        end = new("point", draft.goal)
        draft = draft.then("obtain", draft.goal.hypotheses[-1], end)
        draft, change = slope(work, draft, function(t, g), end)
        draft = draft.have(eq(change, 0), lambda left: work.closed(Draft(left)))
        with suppress(Stuck):
            return draft.then("witness", end, by=work.show).by(work.show)
        g = substitute(change, {end: t})
    raise Stuck(draft.goal)
