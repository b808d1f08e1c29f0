"""Derivatives of functions of one number, and the values of functions that hypotheses define."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.kernel import Goal, Proof, gap, subgoals
from derivations.kernel.algebra import branches
from derivations.kernel.goals import RuleError
from derivations.kernel.polynomials import TooLarge
from derivations.search.calculus.nearby import arbitrary, eventually, near
from derivations.search.calculus.work import Found, Work, is_known, law, learnt, tidy
from derivations.search.drafts import Draft, Stuck, step
from derivations.search.scalar.forms import KINKS
from derivations.search.structures.atoms import atoms, evident, exposed, replaced
from derivations.search.structures.instances import Universal, match, opened, universals
from derivations.terms import (
    COMPARISONS,
    ONE,
    TRUE,
    Term,
    all_of,
    any_of,
    apply,
    conjuncts,
    domain,
    eq,
    substitute,
)
from derivations.terms.approach import Approach, has_slope, interval
from derivations.terms.binders import body_at, function, range_at
from derivations.terms.binding import alike
from derivations.terms.definitions import unfold

_DIFFERENTIABLE = ("smooth", "differentiable")


def _instance(work: Work, draft: Draft, universal: Universal, pattern: Term, term: Term) -> Found:
    found = match(pattern, term, {})
    if found is None or len(found) < len(universal.holes):
        raise Stuck(draft.goal)
    statement = universal.formula
    for hole in universal.holes:
        draft = draft.then("instance", statement, found[hole], by=work.needed)
        statement = body_at(statement, found[hole])
    return draft, statement


def _definitions(goal: Goal, term: Term) -> Iterator[tuple[Universal, int]]:
    """The hypotheses that give a formula for the term's function, each with the side that names it."""
    for universal in universals(goal):
        for side, head in enumerate(universal.body.args if universal.body.op == "eq" else ()):
            other = universal.body.args[1 - side]
            if (head.op, head.data) == (term.op, term.data) and set(universal.holes) <= set(head.args):
                circular = any((part.op, part.data) == (head.op, head.data) for part in other.walk())
                if not circular and not (side and other.op in ("call", "derivative")):
                    yield universal, side


def defined_value(work: Work, draft: Draft, term: Term) -> Found:
    for universal, side in _definitions(draft.goal, term):
        with suppress(Stuck):
            found, equation = _instance(work, draft, universal, universal.body.args[side], term)
            value = equation.args[1 - side]
            return found.have(eq(term, value), evident), value
    raise Stuck(draft.goal)


def applied_value(_: Work, draft: Draft, term: Term) -> Found:
    if (value := unfold(term, ["value"])) is term:
        raise Stuck(draft.goal)
    return draft.have(eq(term, value), lambda goal: step(goal, "unfold", "value", (goal.claim,))), value


def _supposed(work: Work, draft: Draft, f: Term, point: Term) -> Found:
    """An unknown function is differentiable where the hypotheses say so."""
    wanted, value = apply("differentiable_at", f, point), apply("derivative", f, point)
    if is_known(draft.goal, wanted):
        return draft, value
    for h in draft.goal.hypotheses:
        if (
            h.op == "differentiable_at"
            and alike(h.args[0], f)
            and work.holds(draft.goal, eq(h.args[1], point))
        ):
            return work.restated(draft, h, wanted), value
        stated = unfold(h, _DIFFERENTIABLE) if h.op in _DIFFERENTIABLE else h
        universal = opened(stated.args[0] if h.op == "smooth" else stated)
        if universal.holes and match(universal.body, wanted, {}) is not None:
            with suppress(Stuck):
                start = draft if stated is h else draft.then("unfold", " ".join(_DIFFERENTIABLE), (h,))
                return _instance(work, start, universal, universal.body, wanted)[0], value
    raise Stuck(draft.goal)


def _by_chain_rule(work: Work, draft: Draft, f: Term, point: Term) -> Found:
    try:
        *conditions, last = subgoals(Goal((), TRUE), "differentiate", f, point, ONE)
    except RuleError:
        raise Stuck(draft.goal) from None
    value, inner = last.hypotheses[-1].args[1], {}
    for condition in (each.claim for each in conditions):
        if condition.op == "differentiable_at" and condition.args[1].is_number:
            draft, inner[apply("derivative", *condition.args)] = slope(work, draft, *condition.args)
    draft = draft.then("differentiate", f, point, ONE, by=work.needed)
    stated, whole = last.hypotheses[-1], apply("derivative", f, point)
    draft = draft.have(eq(whole, value), lambda goal: step(goal, "factor", stated, ONE, by=evident))
    defined = [each.claim for each in conditions if each.claim.op != "differentiable_at"]
    return work.have_all(draft, defined), tidy(draft.goal, replaced(value, inner))


def _of_integral(work: Work, draft: Draft, x: Term, whole: Term, point: Term) -> Found:
    """The fundamental theorem, for an integral up to x."""
    g, start, _ = whole.args
    body = body_at(g, x)
    ranges = [range_at(h.args[0], x) for h in draft.goal.hypotheses if h.op == "continuous"]
    for where in dict.fromkeys((all_of(domain(body)), *ranges)):
        with suppress(Stuck):
            found = work.have_all(draft, [substitute(where, {x: point})])
            found = found.have(apply("continuous", function(x, body, where)), work.show)
            for ends in ((start, point), (point, start)):
                found = found.have(apply("integrable", x, interval(x, *ends), body), work.show)
            found = eventually(work, found, Approach(x, TRUE, point), where)
            found = law(found, "analysis.primitive", evident, x, f=body, R=where, a=point, c=start)
            return found, body_at(g, point)
    raise Stuck(draft.goal)


def _locally(work: Work, draft: Draft, x: Term, body: Term, point: Term) -> Found:
    """Near the point the function has a simpler formula, or one on each side of a joint."""

    def argue(inside: Draft) -> tuple[Draft, Term, tuple[Term, Term]]:
        mark = len(work.missed)
        inside, g = work.evaluated(inside, body, x, kinks=True)
        pieces = _pieces(work, inside.goal, x, g, point)
        if pieces[0] is body or (pieces[0] is g and any(x in c.free for c in work.missed[mark:])):
            raise Stuck(inside.goal)
        return inside, any_of(eq(body, piece) for piece in pieces), pieces

    draft, (g, h) = near(work, draft, Approach(x, TRUE, point), argue)
    there = substitute(body, {x: point})
    draft, value = slope(work, draft, function(x, g), point)
    draft, _ = slope(work, draft, function(x, h), point)
    draft = work.evaluated(draft, there)[0]
    return law(draft, "analysis.local_derivative", work.show, x, f=body, g=g, h=h, a=point, L=value), value


def joints(x: Term, body: Term) -> list[Term]:
    """The terms at whose zeros the body's formula changes."""
    tests = (test for kink in atoms(KINKS, body) for test, _ in branches(kink)[:-1] or branches(kink))
    parts = (part for test in tests for part in exposed(test))
    return list(dict.fromkeys(gap(part)[1] for part in parts if part.op in COMPARISONS and x in part.free))


def _pieces(work: Work, goal: Goal, x: Term, g: Term, point: Term) -> tuple[Term, Term]:
    for joint in joints(x, g):
        if work.holds(goal, eq(substitute(joint, {x: point}), 0)):
            sides = (goal.assuming(case) for case in (joint > 0, joint < 0))
            above, below = (work.evaluated(Draft(side), g, x, kinks=True)[1] for side in sides)
            if not joints(x, above + below):
                return above, below
    return g, g


def _by_cases(work: Work, draft: Draft, x: Term, body: Term, point: Term) -> Found:
    """The point may lie on either side of a joint, or on it."""
    f, g = function(x, body), work.evaluated(Draft(draft.goal), body, x)[1]
    for joint in (substitute(each, {x: point}) for each in sorted(joints(x, g), key=lambda each: each.size)):
        for test, other in ((joint > 0, joint <= 0), (joint < 0, joint >= 0)):
            if not (work.holds(draft.goal, test) or work.holds(draft.goal, other)):
                again = partial(slope, work, f=f, point=point)
                return work.either(draft, test, again, partial(has_slope, f, point))
    raise Stuck(draft.goal)


def slope(work: Work, draft: Draft, f: Term, point: Term) -> Found:
    """Show that a function is differentiable at a point, and what its derivative is."""
    goal, whole = draft.goal, apply("derivative", f, point)
    if is_known(goal, apply("differentiable_at", f, point)):
        for h in goal.hypotheses:
            if h.op == "eq" and alike(h.args[0], whole):
                return draft, h.args[1]
    x = arbitrary(goal, whole)
    body = body_at(f, x)
    direct = [arg for arg in body.args if x in arg.free] == [x]
    methods = [partial(method, work, x=x, body=body, point=point) for method in (_locally, _by_cases)]
    if direct and body.op in ("call", "derivative"):
        unknown = _is_unknown(goal, f)
        methods = [*([] if unknown else methods), partial(_supposed, work, f=f, point=point)]
    elif direct and body.op == "oriented" and body.args[2] is x:
        methods = [partial(_of_integral, work, x=x, whole=body, point=point)]
    elif direct and body.op == "oriented":
        methods = [partial(_of_reversed, work, x=x, whole=body, point=point)]
    else:
        methods.insert(0, partial(_by_chain_rule, work, f=f, point=point))
    with work.once(goal, whole):
        for method in methods:
            with suppress(Stuck, TooLarge):
                inner, value = method(Draft(goal))
                return learnt(draft, inner, has_slope(f, point, value), work.show), value
        raise Stuck(goal)


def _is_unknown(goal: Goal, f: Term) -> bool:
    """Whether the function is an unknown one with no formula, or a derivative of such a one."""
    body = f.args[2]
    if body.op not in ("call", "derivative") or f.args[0] not in body.args or any(_definitions(goal, body)):
        return False
    return body.op == "call" or _is_unknown(goal, body.args[0])


def _of_reversed(work: Work, draft: Draft, x: Term, whole: Term, point: Term) -> Found:
    g, _, end = whole.args
    f, opposite = function(x, whole), function(x, -apply("oriented", g, end, x))
    draft, value = slope(work, draft, opposite, point)

    def same(goal: Goal) -> Proof:
        if goal.claim.op == "forall":
            return step(goal, "fix", arbitrary(goal), by=same)
        return Draft(goal).then("unfold", "oriented", (goal.claim,)).by(work.show)

    for op in ("differentiable_at", "derivative"):
        draft = draft.then("extensionality", apply(op, opposite, point), apply(op, f, point), by=same)
    return draft.have(apply("differentiable_at", f, point), evident), value


def derivative_value(work: Work, draft: Draft, term: Term) -> Found:
    with suppress(Stuck):
        return defined_value(work, draft, term)
    if _is_unknown(draft.goal, term.args[0]):
        raise Stuck(draft.goal)
    draft, value = slope(work, draft, *term.args)
    if alike(value, term):
        raise Stuck(draft.goal)
    return draft, value


def prove_differentiable_at(work: Work, goal: Goal) -> Proof:
    if not goal.claim.args[1].is_number:
        raise Stuck(goal)
    return slope(work, Draft(goal), *goal.claim.args)[0].by(evident)


def prove_differentiable(work: Work, goal: Goal) -> Proof:
    return Draft(goal).then("unfold", "differentiable", (goal.claim,)).by(work.show)


def prove_slopes(work: Work, goal: Goal) -> Proof:
    """As `show`, but each function is differentiated once for all that the claim says of it."""
    if goal.claim.op == "forall":
        return step(goal, "fix", arbitrary(goal), by=partial(prove_slopes, work))
    draft = Draft(goal)
    for part in conjuncts(goal.claim):
        if part.op == "differentiable_at":
            draft = slope(work, draft, *part.args)[0]
    return draft.by(work.show)
